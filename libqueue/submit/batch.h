/* One queue statement: how many jobs it makes, and of which items. */
#ifndef SUBMIT_BATCH_H
#define SUBMIT_BATCH_H

#include "config/reader.h"
#include "submit/live.h"
#include "submit/rows.h"

enum { LQ_MAX_VARIABLES = 999, LQ_UNIT_SEPARATOR = 0x1f };

typedef enum { LQ_ITEMS_NONE, LQ_ITEMS_IN, LQ_ITEMS_FROM, LQ_ITEMS_MATCHING } lq_item_source;
typedef enum { LQ_MATCH_DEFAULT, LQ_MATCH_FILES, LQ_MATCH_FOLDERS, LQ_MATCH_ANY } lq_match_kind;

/* How rows are taken apart. */
typedef struct {
    int64_t header, skip; /* the row that names the columns, or -1; and how many after it are no items */
    char separator;       /* may be NUL */
    bool blanks_separate, trim;
} lq_table_form;

typedef struct {
    lq_place place;
    size_t age; /* of the description, when the statement was read */
    bool starts_cluster;
    unsigned doubt; /* the LQ_DREW_DOUBTFUL bits of its items */

    int64_t copies; /* of each item */
    struct {
        lq_str *items;
        size_t count, cap;
    } variables;
    lq_item_source source;
    lq_match_kind match;
    lq_table_form form;
    int64_t start, end, step; /* once the items are loaded, the first two lie within the rows */
    lq_str list;              /* what is left of the statement: the items, or where they are */
    lq_rows rows;
} lq_batch;

/* What follows the keyword, if the line is a queue statement. */
bool lq_queue_arguments(lq_str line, lq_str *arguments);
/* Fill a zeroed batch from expanded arguments, which must outlive it. */
int lq_batch_parse(lq_batch *batch, lq_str arguments, lq_error *err);
/* `lines` are those after the statement, or NULL; `are_input` if they come from standard input. */
int lq_batch_load(lq_batch *batch, lq_description *description, lq_lines *lines, bool are_input,
                  lq_error *err);
void lq_batch_free(lq_batch *batch);

int64_t lq_batch_jobs(const lq_batch *batch);
/* Take a row apart into exactly `count` fields, of which the last gets the rest. Returns how many it had. */
size_t lq_batch_split(const lq_batch *batch, lq_str row, lq_str *fields, size_t count);

/* For items.c: replace the rows, which are patterns, with the names that they match. */
int lq_batch_match(lq_batch *batch, lq_description *description, lq_error *err);
/* A yes-or-no line under either of its names. *value stays as it is if there is none. */
int lq_description_flag(lq_description *description, const char *key, const char *other, bool *value,
                        lq_error *err);

#endif
