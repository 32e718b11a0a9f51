/* The user's journal of edits. docs/journal.md gives its place and its format. */
#ifndef QUEUE_JOURNAL_H
#define QUEUE_JOURNAL_H

#include "queue/plan.h"

typedef struct lq_journal lq_journal;
typedef struct lq_recorder lq_recorder;

lq_journal *lq_journal_open(lq_error *err);
void lq_journal_free(lq_journal *journal);

/* Which queue. The spool tells apart two schedds of one name on this host; it is NULL if not known. */
typedef struct {
    const char *schedd, *spool;
} lq_venue;

/* The name that a schedd goes by, even if it was given by its address. It lasts as long as both arguments. */
int lq_venue_name(lq_schedd *schedd, lq_store *store, const char **name, lq_error *err);

typedef enum {
    LQ_EDIT_MADE,
    LQ_EDIT_PARTLY_MADE, /* some of its chunks */
    LQ_EDIT_NOT_MADE,
    LQ_EDIT_UNSETTLED, /* under way, or cut off and not looked into yet */
    LQ_EDIT_UNKNOWN,   /* cut off, and the jobs no longer show what happened */
    LQ_EDIT_UNREADABLE /* `command` says why */
} lq_edit_state;

/* Its texts belong to the journal. */
typedef struct {
    int64_t number, time;
    const char *command;
    lq_venue venue;
    int64_t undoes, undone_by; /* numbers, or 0 */
    lq_edit_state state;
    uint64_t jobs;
} lq_record;

/* Starts as { 0 }; free(items) releases it. */
typedef struct {
    lq_record *items;
    size_t count, cap;
} lq_records;

/* Append the newest records, newest first. */
int lq_journal_list(lq_journal *journal, size_t most, lq_records *records, lq_error *err);
/* Work out `undone_by` again, as after settling. */
void lq_records_link(lq_records *records);
bool lq_record_is_at(const lq_record *record, const lq_venue *venue);
/* If an unsettled edit is no longer under way, look at its jobs and write down what became of it. */
int lq_journal_settle(lq_journal *journal, lq_record *record, lq_schedd *schedd, lq_error *err);

/* Of the header it takes the command, the venue and `undoes`. It writes nothing until it gets a plan. */
lq_recorder *lq_recorder_new(lq_journal *journal, const lq_record *header, lq_error *err);
/* 0 until then. */
int64_t lq_recorder_number(const lq_recorder *recorder);
void lq_recorder_free(lq_recorder *recorder);

/* The jobs of an undo. Starts as { 0 }. */
typedef struct {
    lq_target target;
    lq_ids ids;
    lq_buf same_jobs;
    uint64_t jobs; /* that the edit changed */
} lq_undo;

/* Make an empty edit the inverse of a journalled one. */
int lq_journal_undo(lq_journal *journal, const lq_record *record, lq_edit *edit, lq_undo *undo,
                    lq_error *err);
/* Add the jobs that factories have made since the edit, which keep its values. */
int lq_undo_newcomers(const lq_plan *plan, lq_ids *ids, lq_error *err);
void lq_undo_free(lq_undo *undo);

#endif
