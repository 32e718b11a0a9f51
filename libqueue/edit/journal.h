/*
 * One file for each edit, named by its number. Making a file exclusively is atomic on NFS, where appending to
 * a shared one is not.
 */
#ifndef EDIT_JOURNAL_H
#define EDIT_JOURNAL_H

#include "edit/ledger.h"

enum { LQ_JOURNAL_VERSION = 1 };

typedef struct {
    int64_t *items; /* newest first */
    size_t count, cap;
} lq_edit_numbers;

struct lq_journal {
    lq_buf folder;
    int fd;
    lq_store *store;
    lq_edit_numbers numbers;
};

/* Find the numbers anew. */
int lq_journal_scan(lq_journal *journal, lq_error *err);
/* As open(2). */
int lq_journal_file(const lq_journal *journal, int64_t number, int flags);
/* Make the file of the next edit, locked, and remove those that have aged out. Returns its descriptor. */
int lq_journal_next(lq_journal *journal, int64_t *number, lq_error *err);
/* Fail with errno, and the file's path. */
int lq_journal_fail(const lq_journal *journal, int64_t number, const char *verb, lq_error *err);

/* An edit's file, as read. Starts as { 0 }. */
typedef struct {
    lq_record record;
    lq_ledger made, open; /* the transactions that were committed, and a last one with no outcome */
    size_t whole;         /* bytes up to the last line break: the rest is a write that was cut off */
} lq_story;

/* Without a store, the ledgers are left empty. */
int lq_story_read(lq_journal *journal, int64_t number, lq_store *store, lq_story *story, lq_error *err);
void lq_story_free(lq_story *story);

/* Write and flush what is about to be done. */
int lq_recorder_plan(lq_recorder *recorder, const lq_ledger *ledger, bool more, lq_error *err);
/* `revised` is what was done, if that is not what was planned. It can be settled later if this fails. */
void lq_recorder_outcome(lq_recorder *recorder, lq_edit_state state, const lq_ledger *revised);
/* The same for an open file. */
int lq_outcome_append(int fd, lq_edit_state state, const lq_ledger *revised);
/* "made", "not made" or "unknown"; NULL for other states. */
const char *lq_outcome_word(lq_edit_state state);

#endif
