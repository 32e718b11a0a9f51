/* Files of ads in HTCondor's four forms. */
#ifndef QUEUE_ADFILE_H
#define QUEUE_ADFILE_H

#include "queue/classad.h"

/* The last two have one ad on each line and no list around them. */
typedef enum {
    LQ_FORM_AUTO,
    LQ_FORM_LONG,
    LQ_FORM_NEW,
    LQ_FORM_JSON,
    LQ_FORM_XML,
    LQ_FORM_NEW_LINES,
    LQ_FORM_JSON_LINES
} lq_form;

/* "auto", "long", "new", "json", "xml", "newl" or "jsonl". */
int lq_form_parse(const char *word, lq_form *form, lq_error *err);

/*
 * May replace the text of a long-form value before it is parsed, by appending to `replacement`.
 * That is how `RequestMemory = 4GB` can be read.
 */
typedef void lq_value_hook(lq_str name, lq_str text, lq_buf *replacement);

/*
 * Append the ads of a file, or of standard input for "-". The file is parsed whole or refused with
 * LQ_E_INPUT, its name and the line. Empty ads are left out. `hook` may be NULL.
 */
int lq_ads_read(lq_store *store, const char *path, lq_form form, lq_value_hook *hook, lq_ads *ads,
                lq_error *err);

#endif
