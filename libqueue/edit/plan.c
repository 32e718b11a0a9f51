/* From a snapshot of ads to a plan. */
#include "edit/plan.h"

#include <stdlib.h>

#include "edit/factory.h"
#include "edit/group.h"
#include "edit/resolve.h"
#include "edit/value.h"
#include "queue/cancel.h"

enum { QUOTED_RANGES = 10 };

void lq_snapshot_free(lq_snapshot *snapshot)
{
    free(snapshot->jobs.items);
    free(snapshot->clusters.items);
}

int lq_snapshot_next(lq_snapshot_walk *walk, lq_error *err)
{
    const lq_ads *jobs = &walk->snapshot->jobs, *clusters = &walk->snapshot->clusters;
    bool has_job = walk->job < jobs->count, has_cluster = walk->cluster < clusters->count;
    lq_job_id job = { INT32_MAX, INT32_MAX }, cluster = job;

    if ((has_job && (!lq_ad_job_id(jobs->items[walk->job], &job) || job.proc == LQ_CLUSTER_AD)) ||
        (has_cluster && !lq_ad_job_id(clusters->items[walk->cluster], &cluster)))
        return lq_fail(err, LQ_E_INPUT, "a job ad lacks its ClusterId or ProcId");
    if (has_cluster && cluster.cluster <= job.cluster) {
        walk->ad = clusters->items[walk->cluster++];
        walk->id = (lq_job_id){ cluster.cluster, LQ_CLUSTER_AD };
    } else if (has_job) {
        walk->ad = jobs->items[walk->job++];
        walk->id = job;
    }
    return has_job || has_cluster;
}

bool lq_target_has_cluster(const lq_target *target, int32_t cluster)
{
    return !target->constraint &&
           (!target->ids || lq_ids_contain(target->ids, (lq_job_id){ cluster, LQ_CLUSTER_AD }));
}

void lq_target_constraint(lq_buf *out, const lq_target *target)
{
    lq_constraint_require(out, target->owners);
    lq_constraint_require(out, target->constraint);
}

void lq_plan_free(lq_plan *plan)
{
    if (!plan)
        return;
    for (size_t i = 0; i < plan->groups.count; i++)
        lq_group_free(plan->groups.items[i]);
    free(plan->groups.items);
    free(plan->entries.items);
    free(plan->missing.items);
    free(plan->reads.items);
    free(plan->part.items);
    free(plan);
}

static int by_id(const void *id, const void *entry)
{
    return lq_job_id_compare(*(const lq_job_id *)id, ((const lq_entry *)entry)->id);
}

const lq_entry *lq_plan_find(const lq_plan *plan, lq_job_id id)
{
    if (plan->entries.count == 0)
        return NULL;
    return bsearch(&id, plan->entries.items, plan->entries.count, sizeof(lq_entry), by_id);
}

int lq_plan_count(lq_plan *plan, lq_error *err)
{
    plan->jobs = plan->factories = plan->untouched = 0;
    for (size_t i = 0; i < plan->groups.count; i++)
        plan->groups.items[i]->ids.count = 0;
    for (const lq_entry *entry = plan->entries.items; entry < lq_plan_end(plan); entry++) {
        bool is_job = entry->id.proc != LQ_CLUSTER_AD, changes = lq_entry_changes(entry);

        if (!entry->group || (!is_job && !lq_is_factory(entry->ad)))
            continue;
        if (lq_ids_add_one(&entry->group->ids, entry->id, err) < 0)
            return -1;
        plan->jobs += is_job && changes;
        plan->untouched += is_job && !changes;
        plan->factories += !is_job && changes;
    }
    return 0;
}

static int add_entry(lq_grouper *grouper, const lq_ad *ad, lq_job_id id, lq_error *err)
{
    lq_plan *plan = grouper->plan;
    lq_entry entry = { .id = id, .ad = ad };

    if (lq_cancel_check(err) < 0 ||
        ((id.proc != LQ_CLUSTER_AD || lq_target_has_cluster(&plan->target, id.cluster)) &&
         !(entry.group = lq_group_for(grouper, ad, id, err))))
        return -1;
    return LQ_PUSH(&plan->entries, entry) ? 0 : lq_fail_memory(err);
}

static int add_entries(lq_plan *plan, const lq_snapshot *snapshot, lq_error *err)
{
    lq_grouper grouper = { .plan = plan };
    lq_snapshot_walk walk = { snapshot };
    int rc;

    while ((rc = lq_snapshot_next(&walk, err)) > 0 && (rc = add_entry(&grouper, walk.ad, walk.id, err)) == 0)
        ;
    lq_grouper_free(&grouper);
    return rc < 0 ? -1 : lq_plan_count(plan, err);
}

lq_plan *lq_plan_new(lq_edit *edit, const lq_target *target, const lq_snapshot *snapshot, lq_error *err)
{
    lq_plan *plan = calloc(1, sizeof *plan);
    lq_snapshot owned = *snapshot;

    if (!plan) {
        lq_fail_memory(err);
        return NULL;
    }
    *plan = (lq_plan){ .edit = edit, .target = *target };
    if (lq_ads_select(&owned.clusters, NULL, target->owners, edit->store, err) == 0 &&
        add_entries(plan, &owned, err) == 0)
        return plan;
    lq_plan_free(plan);
    return NULL;
}

static int find_missing(lq_plan *plan, lq_error *err)
{
    const lq_entry *entry = plan->entries.items, *end = entry + plan->entries.count;
    const lq_ids *listed = plan->target.ids;

    for (size_t i = 0; i < listed->count; i++) {
        lq_id_range rest = listed->items[i];
        bool whole = rest.first == LQ_CLUSTER_AD, done = false;

        for (; entry < end && lq_job_id_compare(entry->id, (lq_job_id){ rest.cluster, rest.last }) <= 0;
             entry++) {
            if (done || entry->id.cluster != rest.cluster || entry->id.proc < rest.first)
                continue;
            if (!whole && entry->id.proc > rest.first &&
                lq_ids_add(&plan->missing, (lq_id_range){ rest.cluster, rest.first, entry->id.proc - 1 },
                           err) < 0)
                return -1;
            done = whole || entry->id.proc == rest.last;
            rest.first = done ? rest.first : entry->id.proc + 1;
        }
        if (!done && lq_ids_add(&plan->missing, rest, err) < 0)
            return -1;
    }
    return 0;
}

static void explain_no_match(const lq_target *target, lq_error *err)
{
    lq_buf ids = { 0 }, constraint = { 0 };

    if (target->ids)
        lq_ids_print(&ids, target->ids, QUOTED_RANGES);
    lq_target_constraint(&constraint, target);
    if (constraint.len == 0)
        lq_error_set(err, LQ_E_NO_MATCH, "no such job in the queue: %s", lq_buf_cstr(&ids));
    else
        lq_error_set(err, LQ_E_NO_MATCH, "no job%s%s matches %s",
                     target->ids         ? " among "
                     : target->only_mine ? " of yours"
                                         : "",
                     lq_buf_cstr(&ids),
                     target->owners && target->constraint ? lq_buf_cstr(&constraint)
                     : target->owners                     ? target->owners
                                                          : target->constraint);
    lq_buf_free(&ids);
    lq_buf_free(&constraint);
}

lq_plan *lq_plan_finish(lq_plan *plan, lq_error *err)
{
    if (!plan)
        return NULL;

    const lq_target *target = &plan->target;
    size_t selected = 0;

    for (size_t i = 0; i < plan->groups.count; i++)
        selected += plan->groups.items[i]->ids.count;
    if (selected == 0)
        explain_no_match(target, err);
    else if (lq_plan_check_factories(plan, err) == 0 &&
             (!target->ids || target->owners || target->constraint || find_missing(plan, err) == 0))
        return plan;
    lq_plan_free(plan);
    return NULL;
}

int lq_target_select(const lq_target *target, lq_store *store, lq_ads *jobs, lq_error *err)
{
    lq_buf constraint = { 0 };

    lq_target_constraint(&constraint, target);

    bool ok = lq_buf_check(&constraint, err) == 0 &&
              lq_ads_select(jobs, target->ids, lq_buf_cstr(&constraint), store, err) == 0 &&
              lq_ads_sort_by_id(jobs, err) == 0;

    lq_buf_free(&constraint);
    return ok ? 0 : -1;
}

lq_plan *lq_plan_from_ads(lq_ads *jobs, lq_edit *edit, const lq_target *target, lq_error *err)
{
    if (lq_target_select(target, edit->store, jobs, err) < 0 || lq_edit_resolve(edit, jobs, err) < 0 ||
        lq_edit_respell(edit, jobs, err) < 0)
        return NULL;
    return lq_plan_finish(lq_plan_new(edit, target, &(lq_snapshot){ .jobs = *jobs }, err), err);
}

const lq_ad *lq_edit_result(lq_edit *edit, const lq_ad *job, lq_error *err)
{
    lq_plan *plan = lq_plan_new(edit, &(lq_target){ 0 }, &(lq_snapshot){ 0 }, err);
    lq_grouper grouper = { .plan = plan };
    lq_job_id id = { 0, 0 };
    const lq_ads jobs = { &job, 1, 1 };
    const lq_group *group = NULL;
    bool changes = false;

    lq_ad_job_id(job, &id);
    id.proc = id.proc < 0 ? 0 : id.proc;
    if (plan && lq_edit_resolve(edit, &jobs, err) == 0 && lq_edit_respell(edit, &jobs, err) == 0)
        group = lq_group_for(&grouper, job, id, err);
    for (size_t i = 0; group && i < group->changes.count; i++)
        changes |= !lq_same_value(group->changes.items[i].before, group->changes.items[i].after);
    job = !group ? NULL : changes ? lq_group_result(group, job, edit->store, err) : job;
    lq_grouper_free(&grouper);
    lq_plan_free(plan);
    return job;
}
