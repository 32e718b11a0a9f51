#ifndef EDIT_PERMIT_H
#define EDIT_PERMIT_H

#include "queue/plan.h"

/*
 * Fail, saying why, unless the schedd allows the whole plan. Where the site protects Requirements and the
 * edit works without the new clauses, they are taken out of the plan instead.
 */
int lq_plan_permit(lq_plan *plan, lq_queue *queue, lq_error *err);

#endif
