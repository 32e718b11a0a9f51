/* A plan in parts, for a schedd that is too busy for one long transaction. */
#include <stdlib.h>

#include "edit/factory.h"
#include "edit/group.h"
#include "edit/plan.h"

static size_t cluster_end(const lq_plan *plan, size_t index)
{
    int32_t cluster = plan->entries.items[index].id.cluster;

    while (index < plan->entries.count && plan->entries.items[index].id.cluster == cluster)
        index++;
    return index;
}

/*
 * Jobs inherit from their cluster's ad, so it is edited only together with all of them. Returns the index
 * after those that were taken.
 */
static size_t take_cluster(const lq_plan *whole, size_t index, size_t *room, lq_snapshot *snapshot,
                           lq_ids *ids, lq_error *err)
{
    const lq_entry *entries = whole->entries.items;
    int32_t number = entries[index].id.cluster;
    const lq_entry *cluster = lq_plan_find(whole, (lq_job_id){ number, LQ_CLUSTER_AD });
    size_t end = cluster_end(whole, index);
    bool entire = cluster == &entries[index] && lq_target_has_cluster(&whole->target, number) &&
                  (end - index - 1 <= *room || lq_is_factory(cluster->ad) || whole->edit->restores);
    bool ok = (!cluster || LQ_PUSH(&snapshot->clusters, cluster->ad)) &&
              (!entire || lq_ids_add(ids, (lq_id_range){ number, LQ_CLUSTER_AD, INT32_MAX }, err) == 0);

    for (index += cluster == &entries[index]; ok && index < end && (entire || *room > 0); index++) {
        ok = LQ_PUSH(&snapshot->jobs, entries[index].ad) &&
             (entire || lq_ids_add_one(ids, entries[index].id, err) == 0);
        *room -= *room > 0;
    }
    if (!ok)
        lq_fail_memory(err);
    return ok ? index : SIZE_MAX;
}

lq_plan *lq_plan_part(const lq_plan *whole, size_t *next, size_t jobs, lq_error *err)
{
    lq_snapshot snapshot = { 0 };
    lq_ids ids = { 0 };
    lq_target target = { &ids, whole->target.owners, whole->target.constraint, false };

    while (*next < whole->entries.count && jobs > 0)
        *next = take_cluster(whole, *next, &jobs, &snapshot, &ids, err);

    lq_plan *part = *next == SIZE_MAX ? NULL : lq_plan_new(whole->edit, &target, &snapshot, err);

    lq_snapshot_free(&snapshot);
    if (!part) {
        free(ids.items);
        return NULL;
    }
    part->part = ids;
    part->target.ids = &part->part;
    part->queue_length = whole->queue_length;
    return part;
}

int lq_plan_join(lq_plan *plan, lq_plan *later, lq_error *err)
{
    for (; later->groups.count > 0; later->groups.count--)
        if (!LQ_PUSH(&plan->groups, later->groups.items[later->groups.count - 1]))
            return lq_fail_memory(err);
    for (const lq_entry *entry = later->entries.items; entry < lq_plan_end(later); entry++)
        if (entry->group && !LQ_PUSH(&plan->entries, *entry))
            return lq_fail_memory(err);
    plan->jobs += later->jobs;
    plan->factories += later->factories;
    plan->untouched += later->untouched;
    plan->skipped += later->skipped;
    plan->recovered |= later->recovered;
    return 0;
}
