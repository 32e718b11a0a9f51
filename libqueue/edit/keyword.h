/* Submit keywords in an edit. Those of requests need no job, and are taken care of with the units. */
#ifndef EDIT_KEYWORD_H
#define EDIT_KEYWORD_H

#include "queue/edit.h"

/* A keyword, and not that of a request. */
bool lq_is_plain_keyword(const lq_name *word);
int lq_keyword_attributes(const lq_name *keyword, lq_names *names, lq_error *err);
/* Add what the edit's keywords read from a job, unless `reads` is NULL, and what they may change. */
int lq_keyword_inputs(const lq_edit *edit, lq_names *reads, lq_names *writes, lq_error *err);
/* Put in what they come to for one job. */
int lq_keyword_assignments(const lq_edit *edit, const lq_ad *job, lq_assignments *list, lq_error *err);

#endif
