/*
 * A plan for one value on all of an owner's jobs, made without the walk that reading them takes. It supposes
 * that each job is like its cluster's ad and a few sampled jobs. The guard then proves that, or the plan
 * fails.
 */
#ifndef EDIT_SAMPLE_H
#define EDIT_SAMPLE_H

#include "queue/plan.h"

/* *plan is NULL where the edit or the jobs do not allow of such a plan. */
int lq_plan_from_sample(lq_schedd *schedd, lq_edit *edit, const lq_target *target, lq_plan **plan,
                        lq_error *err);

#endif
