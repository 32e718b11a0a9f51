/* What an edit does to one job is worked out once for all jobs that are like it. */
#ifndef EDIT_GROUP_H
#define EDIT_GROUP_H

#include "queue/plan.h"
#include "util/table.h"

/* Starts as { .plan = ... }. */
typedef struct {
    lq_plan *plan;
    struct {
        const void **items;
        size_t count, cap;
    } key;
    lq_table known;
    const struct lq_known *last;
} lq_grouper;

/* The job's group, which is added to the plan if it is new. Errors name the job. */
lq_group *lq_group_for(lq_grouper *grouper, const lq_ad *job, lq_job_id id, lq_error *err);
void lq_grouper_free(lq_grouper *grouper);

void lq_group_free(lq_group *group);
/* NULL if the group leaves the attribute alone. */
lq_change *lq_group_change(const lq_group *group, const lq_name *name);
void lq_change_free(lq_change *change);

static inline bool lq_entry_changes(const lq_entry *entry)
{
    return entry->group && entry->group->changes.count > 0;
}

#endif
