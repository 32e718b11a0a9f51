/* A text file that is read piece by piece, under the rules of lq_buf_read_text. */
#ifndef UTIL_FILE_H
#define UTIL_FILE_H

#include "queue/buf.h"

typedef struct {
    const char *name; /* for messages */
    int fd;
    bool is_input, started, ended;
} lq_text_file;

/* "-" is standard input. The path must outlive the file. */
int lq_text_open(lq_text_file *file, const char *path, lq_error *err);
/* Append at least `wanted` bytes, or all that is left. */
int lq_text_read(lq_text_file *file, lq_buf *buf, size_t wanted, lq_error *err);
/* Append all that is left, or refuse more than `limit` bytes. */
int lq_text_read_all(lq_text_file *file, lq_buf *buf, size_t limit, lq_error *err);
void lq_text_close(lq_text_file *file);

#endif
