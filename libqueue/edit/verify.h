#ifndef EDIT_VERIFY_H
#define EDIT_VERIFY_H

#include "queue/plan.h"

/*
 * Make the plan say what holds under a write connection: drop the jobs that have left, add a factory's new
 * ones, and fail with LQ_E_CONFLICT if any other would now get something else. `trusted` jobs, which may be
 * NULL, are not read.
 */
int lq_plan_verify(lq_plan *plan, const lq_ids *trusted, lq_queue *queue, lq_error *err);

#endif
