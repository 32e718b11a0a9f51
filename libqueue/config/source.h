/* Where lines come from: files and the output of commands. */
#ifndef CONFIG_SOURCE_H
#define CONFIG_SOURCE_H

#include "queue/buf.h"

/* A name that ends in | is a command. */
bool lq_source_is_command(lq_str name);
int lq_source_read_file(lq_buf *text, const char *path, lq_error *err);
/*
 * Run a command without a shell and append its output. 0 if it succeeded, 1 if it ran and failed, which
 * `err` then describes, or -1.
 */
int lq_source_run(lq_buf *text, lq_str command, lq_error *err);
/* Readers see the whole file or none of it. */
int lq_source_save(lq_str text, const char *path, lq_error *err);

#endif
