/* Bringing the resource block in line with the requests, and leaving all around it as it is. */
#ifndef JOB_SPLICE_H
#define JOB_SPLICE_H

#include "job/locate.h"

/* Fill view->out->requirements if the block changes. Clauses are added only for `requests`. */
int lq_block_rederive(lq_view *view, const lq_block *block, const lq_names *requests, lq_error *err);

#endif
