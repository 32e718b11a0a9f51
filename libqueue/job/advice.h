/* What an edit of a request cannot reach, and the user should hear of. */
#ifndef JOB_ADVICE_H
#define JOB_ADVICE_H

#include "job/locate.h"

/* Add the attributes that lq_advise reads for this request. */
int lq_advice_inputs(const lq_name *request, lq_names *inputs, lq_error *err);
int lq_advise(lq_view *view, const lq_block *block, const lq_name *request, lq_error *err);

#endif
