/* From a snapshot of ads to a plan. */
#include "edit/plan.h"

#include <stdlib.h>

#include "edit/group.h"
#include "queue/expr.h"

enum { QUOTED_RANGES = 10 };

void lq_snapshot_free(lq_snapshot *snapshot)
{
    free(snapshot->jobs.items);
    free(snapshot->clusters.items);
}

bool lq_target_has_cluster(const lq_target *target, int32_t cluster)
{
    return !target->constraint &&
           (!target->ids || lq_ids_contain(target->ids, (lq_job_id){ cluster, LQ_CLUSTER_AD }));
}

bool lq_is_factory(const lq_ad *cluster)
{
    return lq_ad_find(cluster, "JobMaterializeDigestFile") != NULL;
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
    free(plan);
}

static int add_entry(lq_grouper *grouper, const lq_ad *ad, lq_job_id id, lq_error *err)
{
    lq_plan *plan = grouper->plan;
    lq_entry entry = { id, ad, NULL };
    bool is_job = id.proc != LQ_CLUSTER_AD;

    if (is_job || lq_target_has_cluster(plan->target, id.cluster)) {
        bool shown = is_job || lq_is_factory(ad);

        if (!(entry.group = lq_group_for(grouper, ad, err)))
            return is_job ? lq_fail_prefix(err, "job %d.%d", id.cluster, id.proc)
                          : lq_fail_prefix(err, "cluster %d", id.cluster);
        if (shown && lq_ids_add(&entry.group->ids, (lq_id_range){ id.cluster, id.proc, id.proc }, err) < 0)
            return -1;
        plan->jobs += is_job;
        plan->factories += shown && !is_job;
    }
    return LQ_PUSH(&plan->entries, entry) ? 0 : lq_fail_memory(err);
}

static int add_entries(lq_plan *plan, const lq_ads *jobs, const lq_ads *clusters, lq_error *err)
{
    lq_grouper grouper = { .plan = plan };
    int rc = 0;

    for (size_t j = 0, c = 0; rc == 0 && (j < jobs->count || c < clusters->count);) {
        lq_job_id job = { INT32_MAX, INT32_MAX }, cluster = job;

        if ((j < jobs->count && (!lq_ad_job_id(jobs->items[j], &job) || job.proc == LQ_CLUSTER_AD)) ||
            (c < clusters->count && !lq_ad_job_id(clusters->items[c], &cluster)))
            rc = lq_fail(err, LQ_E_INPUT, "a job ad lacks its ClusterId or ProcId");
        else if (c < clusters->count && cluster.cluster <= job.cluster)
            rc =
                add_entry(&grouper, clusters->items[c++], (lq_job_id){ cluster.cluster, LQ_CLUSTER_AD }, err);
        else
            rc = add_entry(&grouper, jobs->items[j++], job, err);
    }
    lq_grouper_free(&grouper);
    return rc;
}

lq_plan *lq_plan_new(const lq_edit *edit, const lq_target *target, const lq_snapshot *snapshot, lq_error *err)
{
    lq_plan *plan = calloc(1, sizeof *plan);
    lq_ads clusters = snapshot->clusters;

    if (!plan) {
        lq_fail_memory(err);
        return NULL;
    }
    *plan = (lq_plan){ .edit = edit, .target = target };
    if (lq_ads_select(&clusters, NULL, target->owners, edit->store, err) == 0 &&
        add_entries(plan, &snapshot->jobs, &clusters, err) == 0)
        return plan;
    lq_plan_free(plan);
    return NULL;
}

static int find_missing(lq_plan *plan, lq_error *err)
{
    const lq_entry *entry = plan->entries.items, *end = entry + plan->entries.count;
    const lq_ids *listed = plan->target->ids;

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

    const lq_target *target = plan->target;

    if (plan->jobs + plan->factories == 0)
        explain_no_match(target, err);
    else if (!target->ids || target->owners || target->constraint || find_missing(plan, err) == 0)
        return plan;
    lq_plan_free(plan);
    return NULL;
}

int lq_edit_respell(lq_edit *edit, const lq_ad *job, lq_error *err)
{
    for (lq_assignment *assignment = edit->items; assignment < edit->items + edit->count; assignment++) {
        const lq_attr *own = lq_ad_get(job, assignment->name);
        lq_str tag;

        if (!own || !lq_request_tag(lq_name_str(assignment->name), &tag))
            continue;
        assignment->name = lq_attr_name(own);
        if (assignment->value &&
            !(assignment->value = lq_attr_from_text(edit->store, lq_name_str(assignment->name),
                                                    lq_attr_text(assignment->value), err)))
            return -1;
    }
    return 0;
}

lq_plan *lq_plan_from_ads(lq_ads *jobs, lq_edit *edit, const lq_target *target, lq_error *err)
{
    lq_buf constraint = { 0 };

    lq_target_constraint(&constraint, target);

    bool ok = lq_buf_check(&constraint, err) == 0 &&
              lq_ads_select(jobs, target->ids, lq_buf_cstr(&constraint), edit->store, err) == 0 &&
              lq_ads_sort_by_id(jobs, err) == 0 &&
              (jobs->count == 0 || lq_edit_respell(edit, jobs->items[0], err) == 0);

    lq_buf_free(&constraint);
    return ok ? lq_plan_finish(lq_plan_new(edit, target, &(lq_snapshot){ .jobs = *jobs }, err), err) : NULL;
}
