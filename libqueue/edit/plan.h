#ifndef EDIT_PLAN_H
#define EDIT_PLAN_H

#include "queue/plan.h"

/* Both sorted by id. Starts as { 0 }. */
typedef struct {
    lq_ads jobs, clusters;
} lq_snapshot;

void lq_snapshot_free(lq_snapshot *snapshot);

/* A walk by id, so that each cluster's ad comes before its jobs. Starts as { snapshot }. */
typedef struct {
    const lq_snapshot *snapshot;
    size_t job, cluster;
    const lq_ad *ad; /* the answer */
    lq_job_id id;
} lq_snapshot_walk;

/* 1, or 0 after the last. */
int lq_snapshot_next(lq_snapshot_walk *walk, lq_error *err);

/* Append the target's owners and constraint as one constraint; nothing if it has neither. */
void lq_target_constraint(lq_buf *out, const lq_target *target);

/* No network. An empty plan is not a failure here. */
lq_plan *lq_plan_new(lq_edit *edit, const lq_target *target, const lq_snapshot *snapshot, lq_error *err);
/* Work out the counts and the groups' ids from the entries. */
int lq_plan_count(lq_plan *plan, lq_error *err);
/* Note which listed ids are missing, and fail, freeing the plan, if it is empty. Accepts NULL. */
lq_plan *lq_plan_finish(lq_plan *plan, lq_error *err);

static inline const lq_entry *lq_plan_end(const lq_plan *plan)
{
    return plan->entries.items + plan->entries.count;
}

static inline int lq_ids_add_one(lq_ids *ids, lq_job_id id, lq_error *err)
{
    return lq_ids_add(ids, (lq_id_range){ id.cluster, id.proc, id.proc }, err);
}

#endif
