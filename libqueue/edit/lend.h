/* Letting many jobs inherit a new Requirements from their cluster, which spares the schedd a set for each. */
#ifndef EDIT_LEND_H
#define EDIT_LEND_H

#include "queue/plan.h"

/*
 * If that pays, find the jobs that can, and edit the ad of each cluster whose jobs are all selected. The
 * queue is the one that the plan was read from.
 */
int lq_plan_lend(lq_plan *plan, lq_queue *queue, lq_error *err);
/* Append a condition that holds for a job that can. */
void lq_print_inherits(lq_buf *out, const lq_name *lender);

#endif
