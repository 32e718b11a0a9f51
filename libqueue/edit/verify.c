#include "edit/verify.h"

#include <stdlib.h>

#include "edit/factory.h"
#include "edit/fetch.h"
#include "edit/group.h"
#include "edit/value.h"

typedef struct {
    lq_plan *plan;
    lq_grouper grouper;
    struct {
        lq_entry *items;
        size_t count, cap;
    } entries;
    size_t cluster; /* the place after the last cluster ad among those */
} review;

/* An attribute of the first group to which something else happens in the second; or NULL. */
static const lq_name *first_difference(const lq_group *a, const lq_group *b)
{
    for (const lq_change *change = a->changes.items; change < a->changes.items + a->changes.count; change++) {
        const lq_change *other = lq_group_change(b, change->name);

        if (!other || !lq_same_value(change->before, other->before) ||
            !lq_same_value(change->after, other->after))
            return change->name;
    }
    return NULL;
}

static const lq_name *changed_input(const lq_plan *plan, const lq_entry *old, const lq_ad *now)
{
    for (size_t i = 0; i < plan->reads.count; i++)
        if (!lq_same_value(lq_ad_get(old->ad, plan->reads.items[i]), lq_ad_get(now, plan->reads.items[i])))
            return plan->reads.items[i];
    if (old->id.proc != LQ_CLUSTER_AD ||
        lq_same_value(lq_ad_find(old->ad, LQ_FACTORY_LIST), lq_ad_find(now, LQ_FACTORY_LIST)))
        return NULL;
    return lq_name_of(LQ_STR(LQ_FACTORY_LIST));
}

/* `old` is NULL for a job that a factory has just made. */
static int keep(review *r, const lq_entry *old, const lq_ad *ad, lq_job_id id, lq_error *err)
{
    const lq_name *changed = old && (old->group || r->plan->lender) ? changed_input(r->plan, old, ad) : NULL;
    lq_entry entry = { id, ad, old ? old->group : NULL, false };

    /* Where jobs were not checked for what they inherit, any change to their cluster may matter. */
    bool may_agree = changed && old->group && !(r->plan->lender && id.proc == LQ_CLUSTER_AD);

    if (id.proc == LQ_CLUSTER_AD)
        r->cluster = r->entries.count + 1;
    if ((!old || may_agree) && !(entry.group = lq_group_for(&r->grouper, ad, id, err)))
        return -1;
    if (may_agree && !(changed = first_difference(old->group, entry.group)))
        changed = first_difference(entry.group, old->group);
    if (changed)
        return lq_fail(err, LQ_E_CONFLICT, "someone else has just changed %s in cluster %d", changed->text,
                       id.cluster);
    r->plan->revised |= !old;
    return LQ_PUSH(&r->entries, entry) ? 0 : lq_fail_memory(err);
}

static int pass_over(review *r, const lq_entry *old, const lq_ids *trusted, lq_error *err)
{
    bool is_job = old->id.proc != LQ_CLUSTER_AD;

    if (is_job && trusted && lq_ids_contain(trusted, old->id))
        return LQ_PUSH(&r->entries, *old) ? 0 : lq_fail_memory(err);
    lq_entry *cluster = r->cluster > 0 ? &r->entries.items[r->cluster - 1] : NULL;

    /* It may only have stopped matching, and must then inherit nothing from the edit. */
    if (cluster && cluster->id.cluster == old->id.cluster &&
        !lq_target_has_cluster(&r->plan->target, old->id.cluster))
        cluster->group = NULL;
    r->plan->skipped += is_job && lq_entry_changes(old);
    r->plan->revised = true;
    return 0;
}

static int merge(review *r, const lq_ids *trusted, const lq_snapshot *snapshot, lq_error *err)
{
    const lq_entry *old = r->plan->entries.items, *end = lq_plan_end(r->plan);
    lq_snapshot_walk walk = { snapshot };
    int more = lq_snapshot_next(&walk, err), rc = 0;

    while (rc == 0 && more >= 0 && (more > 0 || old < end)) {
        int order = more == 0 ? -1 : old == end ? 1 : lq_job_id_compare(old->id, walk.id);

        if (order < 0) {
            rc = pass_over(r, old++, trusted, err);
        } else {
            rc = keep(r, order == 0 ? old++ : NULL, walk.ad, walk.id, err);
            more = lq_snapshot_next(&walk, err);
        }
    }
    return more < 0 ? -1 : rc;
}

int lq_plan_verify(lq_plan *plan, const lq_ids *trusted, lq_queue *queue, lq_error *err)
{
    review r = { .plan = plan, .grouper.plan = plan };
    lq_snapshot snapshot = { 0 };
    bool had_work = plan->jobs + plan->factories > 0;
    int rc =
        lq_fetch_again(plan, trusted, queue, &snapshot, err) < 0 ? -1 : merge(&r, trusted, &snapshot, err);

    if (rc == 0) {
        free(plan->entries.items);
        plan->entries.items = r.entries.items;
        plan->entries.count = r.entries.count;
        plan->entries.cap = r.entries.cap;
        rc = lq_plan_count(plan, err);
    } else {
        free(r.entries.items);
    }
    lq_grouper_free(&r.grouper);
    lq_snapshot_free(&snapshot);
    if (rc == 0 && had_work && plan->jobs + plan->factories == 0)
        return lq_fail(err, LQ_E_NO_MATCH, LQ_ALL_GONE);
    return rc;
}
