#ifndef EDIT_REMARKS_H
#define EDIT_REMARKS_H

#include "queue/plan.h"

/* Add what lq_plan_remarks reads from jobs in which these attributes change. */
int lq_remarks_inputs(const lq_edit *edit, const lq_target *target, const lq_names *changed, lq_names *inputs,
                      lq_error *err);

#endif
