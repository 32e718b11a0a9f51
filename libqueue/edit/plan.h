#ifndef EDIT_PLAN_H
#define EDIT_PLAN_H

#include "queue/edit.h"

/* Both sorted by id. */
typedef struct {
    lq_ads jobs, clusters;
} lq_snapshot;

void lq_snapshot_free(lq_snapshot *snapshot);

/* Whether the edit is meant for the cluster as a whole, with its own ad and any jobs to come. */
bool lq_target_has_cluster(const lq_target *target, int32_t cluster);
bool lq_is_factory(const lq_ad *cluster);
/* Append the target's owners and constraint as one constraint; nothing if it has neither. */
void lq_target_constraint(lq_buf *out, const lq_target *target);

/* No network. An empty plan is not a failure here. */
lq_plan *lq_plan_new(const lq_edit *edit, const lq_target *target, const lq_snapshot *snapshot,
                     lq_error *err);
/* Note which listed ids are missing, and fail, freeing the plan, if it is empty. Accepts NULL. */
lq_plan *lq_plan_finish(lq_plan *plan, lq_error *err);
/* Spell each custom request as this job does, since its clause copies the spelling. */
int lq_edit_respell(lq_edit *edit, const lq_ad *job, lq_error *err);

#endif
