/* The description from the language's side: what sets its macros, job after job. */
#ifndef SUBMIT_LIVE_H
#define SUBMIT_LIVE_H

#include "queue/jobid.h"
#include "submit/description.h"

lq_macros *lq_description_macros(lq_description *description);
/* What $(SUBMIT_FILE) stands for. It is borrowed. */
void lq_description_set_file(lq_description *description, const char *path);
void lq_description_set_job(lq_description *description, lq_job_id id, int64_t row, int64_t step);

/* Make this name a queue variable, which is empty until its macro is given a value. */
lq_macro *lq_description_bind(lq_description *description, lq_str name, lq_place place, lq_error *err);

/* How many assignments there have been. */
size_t lq_description_age(const lq_description *description);
/* Repeat those of `original` up to that age, without reading anything. The original must outlive the copy. */
int lq_description_follow(lq_description *copy, const lq_description *original, size_t age, lq_error *err);

/* Put the value of `key`, or else of `other`, in `text`. *found is NULL if that leaves it empty. */
int lq_description_either(lq_description *description, const char *key, const char *other, lq_buf *text,
                          const lq_definition **found, lq_error *err);

#endif
