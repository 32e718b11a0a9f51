/* The lines of a submit file that have been read so far, as keywords see them. */
#ifndef SUBMIT_DESCRIPTION_H
#define SUBMIT_DESCRIPTION_H

#include "config/macros.h"
#include "queue/submit.h"

typedef struct lq_description lq_description;

/* One `key = value`. +Name is listed as MY.Name. It lasts as long as the description. */
typedef struct {
    lq_str key; /* as it was first spelt */
    lq_place place;
    bool used;     /* set by lq_description_value, also for each macro that the value names */
    bool varies;   /* its last value drew on the job's number, its item or chance */
    unsigned drew; /* the LQ_DREW_ bits of all its values so far */
    bool is_item;  /* a variable of the queue statement */
} lq_definition;

lq_description *lq_description_new(const lq_site *site, lq_error *err);
void lq_description_free(lq_description *description);
/* As the line `key = value`. */
int lq_description_set(lq_description *description, lq_str key, lq_str value, lq_place place, lq_error *err);

/* In any case; NULL if there is no such line. */
lq_definition *lq_description_find(lq_description *description, lq_str key);
/* The user's definitions, in no set order; NULL after the last. */
lq_definition *lq_description_at(lq_description *description, size_t index);
/* Append the value for the present job, expanded. Errors name the place. */
int lq_description_value(lq_description *description, lq_definition *definition, lq_buf *out, lq_error *err);

/* The value as it was written. */
lq_str lq_description_raw(const lq_definition *definition);
/* Append it, with only the macros that have a value expanded. */
int lq_description_expand_defined(lq_description *description, lq_definition *definition, lq_buf *out,
                                  lq_error *err);

/* The job's initial folder, where $Ff() starts from. It is copied. */
void lq_description_set_folder(lq_description *description, lq_str folder);
/* What $(Node) stands for. It is borrowed. */
void lq_description_set_node(lq_description *description, const char *node);

#endif
