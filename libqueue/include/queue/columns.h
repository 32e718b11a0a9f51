/*
 * Ads as rows of columns. The built-in views, -af, -format and -print-format files all make these.
 *
 * A column remembers its last cell, so the ads must outlive it. Running out of memory marks the output
 * buffer as failed.
 */
#ifndef QUEUE_COLUMNS_H
#define QUEUE_COLUMNS_H

#include "queue/expr.h"

enum { LQ_WIDEST_COLUMN = 10000 };

/* The attributes that some expressions read. Starts as { 0 }; free(names.items) releases it. */
typedef struct {
    lq_names names;
    bool any; /* they may also read others, as eval() does, and so need whole ads */
} lq_reads;

int lq_reads_add(lq_reads *reads, const lq_expr *expr, lq_error *err);
int lq_reads_merge(lq_reads *reads, const lq_reads *more, lq_error *err);

/* An attribute's value, which may be a formula's. Booleans and reals count as numbers. */
lq_value lq_field(const lq_ad *ad, const char *name, lq_arena *scratch);
/* These leave *value alone if the attribute has another type. */
bool lq_field_number(const lq_ad *ad, const char *name, lq_arena *scratch, int64_t *value);
bool lq_field_string(const lq_ad *ad, const char *name, lq_arena *scratch, lq_str *value);

typedef enum {
    LQ_AS_NOTHING, /* there is no pattern: only a string shows */
    LQ_AS_TEXT,    /* a pattern with no conversion */
    LQ_AS_INT,
    LQ_AS_CHAR,
    LQ_AS_REAL,
    LQ_AS_DURATION,
    LQ_AS_DATE,
    LQ_AS_STRING,
    LQ_AS_VALUE,
    LQ_AS_QUOTED,
    LQ_AS_RAW
} lq_conversion;

/* A printf format of at most one conversion, taken apart. */
typedef struct {
    lq_conversion conversion;
    lq_str before, after;
    char flags[8], letter;
    bool left, is_long;
    size_t width;
    int precision; /* -1 for none */
} lq_pattern;

typedef struct {
    const char *heading; /* NULL for none */
    size_t width;        /* 0 leaves cells as they are */
    bool left, grows, cuts, hidden, no_prefix, no_suffix, always;
    char filler; /* stands for a missing value, unless it is 0 */
    bool fills;  /* across the whole width */
    lq_pattern pattern;
    const struct lq_renderer *renderer;
    const lq_expr *expr;

    /* The cell of the current row. */
    lq_buf text;
    bool valid, is_number;
    size_t claim; /* the width that stock reserves for it, which is not always its length */
    size_t start; /* where it was printed, counted from the start of the row */

    /* The cell serves the next ad too, if that has the same literals for these. */
    lq_reads inputs;
    const lq_attr **seen;
    bool repeats, remembered;
} lq_column;

/* What renderers do differently on request. */
typedef enum {
    LQ_SHOW_CPU_TIME = 1,
    LQ_SHOW_ALL_RUNS = 2,
    LQ_SHOW_NODES = 4,
    LQ_SHOW_SUSPENSION = 8
} lq_show;

/* Starts as { 0 }. */
typedef struct {
    lq_column *items;
    size_t count, cap;
    lq_reads reads;
    const char *before_row, *before_column, *after_column, *after_row; /* NULL for nothing */
    bool headed;
    size_t limit;       /* rows are cut to this length, unless it is 0 */
    bool trims;         /* rows lose the white space at their end */
    bool visible;       /* control characters in values are spelled out, tabs and newlines too */
    unsigned show;      /* a mask of lq_show; set it before adding columns */
    lq_str schedd_host; /* where jobs of the local and scheduler universes run */
    lq_store *store;
    lq_arena scratch;
    lq_buf rendered;
} lq_columns;

/* One -af option: the letters after its colon, and its expressions. Its separators apply to all columns. */
int lq_columns_add_auto(lq_columns *columns, const char *letters, char *const *expressions, size_t count,
                        lq_error *err);
/* One -aaf option. Its words are lines of a print format. */
int lq_columns_append(lq_columns *columns, const char *letters, char *const *lines, size_t count,
                      lq_error *err);
/* One -format option. */
int lq_columns_add_printf(lq_columns *columns, const char *pattern, const char *expression, lq_error *err);
/* The first column that has this PRINTAS function, or NULL. */
lq_column *lq_columns_find(const lq_columns *columns, const char *renderer);
void lq_columns_free(lq_columns *columns);

/* Work out one cell for this ad. */
void lq_column_fill(lq_columns *columns, lq_column *column, const lq_ad *ad);
/* Give a cell a value that is not the ad's; undefined leaves it to the filler. */
void lq_column_set(const lq_columns *columns, lq_column *column, lq_value value);
/* Widen the columns that grow, for this ad. */
void lq_columns_fit(lq_columns *columns, const lq_ad *ad);
/* Append the headings, if there are any. */
void lq_columns_head(const lq_columns *columns, lq_buf *out);
/* Work out all cells, and append them as a row: in two steps, or in one. */
void lq_columns_fill(lq_columns *columns, const lq_ad *ad);
void lq_columns_print(lq_columns *columns, lq_buf *out);
void lq_columns_row(lq_columns *columns, lq_buf *out, const lq_ad *ad);

typedef struct {
    const lq_expr *expr;
    bool descending;
    bool as_text; /* compare what the values print as, as stock's GROUP BY does */
} lq_sort_key;

/* Starts as { 0 }. */
typedef struct {
    lq_sort_key *items;
    size_t count, cap;
    lq_reads reads;
    lq_store *store;
} lq_order;

int lq_order_add(lq_order *order, lq_str expression, bool descending, bool as_text, lq_error *err);
/*
 * Sort `count` items of `size` bytes, each of which starts with a pointer to its ad. Numbers come before
 * strings, whose digits compare as numbers, and other values come last. Ties keep their order.
 */
int lq_order_sort(const lq_order *order, void *items, size_t count, size_t size, lq_error *err);
void lq_order_free(lq_order *order);

/* A whole print format. Starts as { 0 }. */
typedef struct {
    lq_columns rows, summary;
    lq_order order;
    lq_buf where;    /* a constraint */
    lq_buf warnings; /* about words that mean nothing: one on each line, with its place */
    bool no_title, no_heading;
    enum { LQ_NO_SUMMARY, LQ_STANDARD_SUMMARY, LQ_OWN_SUMMARY } summary_kind;
    enum { LQ_FROM_ADS, LQ_FROM_AUTOCLUSTERS, LQ_FROM_UNIQUE } from;
} lq_print_format;

/* Add what the text says. `source` names it in messages. A WIDTH `cuts` in condor_q, not in condor_status. */
int lq_print_format_parse(lq_print_format *format, lq_str text, const char *source, bool cuts, lq_error *err);
/* The same for a file, or standard input for "-". */
int lq_print_format_read(lq_print_format *format, const char *path, bool cuts, lq_error *err);
void lq_print_format_free(lq_print_format *format);

#endif
