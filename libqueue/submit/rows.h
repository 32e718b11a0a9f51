/* The lines of an item list. A long list goes to a temporary file, so that memory does not grow with it. */
#ifndef SUBMIT_ROWS_H
#define SUBMIT_ROWS_H

#include <stdio.h>

#include "queue/buf.h"

/* Starts as { 0 }. Add all rows before reading any. */
typedef struct {
    int64_t count;
    FILE *spilled; /* the earlier rows */
    lq_buf held;   /* the later ones */

    bool in_file;
    lq_str unread;
    char *line;
    size_t line_cap;
} lq_rows;

/* The row must hold no line end. */
int lq_rows_add(lq_rows *rows, lq_str row, lq_error *err);
int lq_rows_rewind(lq_rows *rows, lq_error *err);
/* One of `count` rows. It lasts until the next call. */
int lq_rows_next(lq_rows *rows, lq_str *row, lq_error *err);
void lq_rows_free(lq_rows *rows);

#endif
