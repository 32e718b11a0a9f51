/*
 * Reading the selected jobs, foreseeing their outcomes, and acting on just those. The schedd's own trial run
 * is no use, since it holds up the schedd and stops factories.
 */
#include <stdlib.h>

#include "qctl/qctl.h"
#include "queue/expr.h"

enum { RUNNING = 2, REMOVED = 3, COMPLETED = 4, HELD = 5, TRANSFERRING = 6, SUSPENDED = 7 };
enum { HELD_BY_USER = 1, HELD_FOR_SPOOLING = 16, MPI_UNIVERSE = 8, PARALLEL_UNIVERSE = 11 };

#define ATTRIBUTES                                                                                           \
    "Owner User JobStatus JobStatusOnRelease HoldReasonCode JobUniverse WantParallelScheduling JobsPresent"

static lq_job_id id_of(const lq_ad *ad)
{
    lq_job_id id = { 0 };

    lq_ad_job_id(ad, &id);
    return id;
}

static lq_id_range range_of(lq_job_id id)
{
    return (lq_id_range){ id.cluster, id.proc, id.proc == LQ_CLUSTER_AD ? INT32_MAX : id.proc };
}

static int read_jobs(lq_schedd *schedd, const lq_query *query, lq_store *store, lq_ads *jobs, lq_error *err)
{
    lq_queue *queue = lq_queue_glance(schedd, query->constraint ? NULL : query->ids, err);
    int rc = queue ? lq_queue_jobs(queue, query, store, jobs, err) : -1;

    lq_queue_close(queue);
    return rc;
}

static bool reaches_factories(const lq_query *query)
{
    for (size_t i = 0; query->ids && i < query->ids->count; i++)
        if (lq_range_is_whole(query->ids->items[i]))
            return true;
    return !query->ids;
}

/*
 * A factory's ad holds the values of its first job, so a constraint that is meant for that job alone matches
 * it too. It is spared if the constraint passes over any of its jobs.
 */
static int add_factories(struct qctl_plan *plan, const lq_ads *factories, bool constrained, lq_error *err)
{
    size_t jobs = plan->ads.count, at = 0;

    for (size_t i = 0; i < factories->count; i++) {
        lq_job_id id = id_of(factories->items[i]);
        int64_t selected = 0;

        for (; at < jobs && id_of(plan->ads.items[at]).cluster <= id.cluster; at++)
            selected += id_of(plan->ads.items[at]).cluster == id.cluster;
        if (constrained && selected < lq_ad_int(factories->items[i], "JobsPresent")) {
            if (selected > 0 && lq_ids_add(&plan->spared, range_of(id), err) < 0)
                return -1;
        } else if (!LQ_PUSH(&plan->ads, factories->items[i])) {
            return lq_fail_memory(err);
        }
    }
    return 0;
}

static int read_selection(struct qctl_plan *plan, struct selection *selection, lq_schedd *schedd,
                          lq_error *err)
{
    lq_names names = { 0 };
    lq_ads factories = { 0 };
    lq_buf constraint = { 0 };
    lq_query query = { .ids = selection_describe(selection, &constraint), .projection = &names };
    int rc = lq_buf_check(&constraint, err);

    query.constraint = constraint.len > 0 ? lq_buf_cstr(&constraint) : NULL;
    if (rc == 0)
        rc = lq_names_add_list(&names, ATTRIBUTES, err);
    if (rc == 0 && reaches_factories(&query))
        rc = lq_schedd_factories(schedd, &query, plan->store, &factories, err);
    if (rc == 0 && (rc = read_jobs(schedd, &query, plan->store, &plan->ads, err)) == 0)
        rc = add_factories(plan, &factories, selection->constraint.len > 0, err);
    lq_buf_free(&constraint);
    free(factories.items);
    free(names.items);
    return rc;
}

static bool is_parallel(const lq_ad *job)
{
    int64_t universe = lq_ad_int(job, "JobUniverse");
    bool wanted = lq_ad_int(job, "WantParallelScheduling") != 0;

    lq_attr_bool(lq_ad_find(job, "WantParallelScheduling"), &wanted);
    return universe == MPI_UNIVERSE || universe == PARALLEL_UNIVERSE || wanted;
}

/* Given one part of a parallel job, the schedd acts on all of its parts. */
static int check_parallel_jobs(struct qctl_plan *plan, lq_schedd *schedd, lq_error *err)
{
    lq_ids clusters = { 0 }, parts = { 0 };
    lq_ads all = { 0 };
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < plan->ads.count; i++) {
        lq_job_id id = id_of(plan->ads.items[i]);

        if (is_parallel(plan->ads.items[i]) && (rc = lq_ids_add(&parts, range_of(id), err)) == 0)
            rc = lq_ids_add(&clusters, range_of((lq_job_id){ id.cluster, LQ_CLUSTER_AD }), err);
    }
    lq_ids_normalize(&clusters);
    lq_ids_normalize(&parts);
    if (rc == 0 && clusters.count > 0)
        rc = read_jobs(schedd, &(lq_query){ &clusters, NULL, &(lq_names){ 0 } }, plan->store, &all, err);
    for (size_t i = 0; rc == 0 && i < all.count; i++) {
        lq_job_id id = id_of(all.items[i]);

        if (!lq_ids_contain(&parts, id))
            rc = lq_fail(
                err, LQ_E_INPUT,
                "%d.%d is not selected, and would go with the rest of its parallel job; name all of %d",
                id.cluster, id.proc, id.cluster);
    }
    free(clusters.items);
    free(parts.items);
    free(all.items);
    return rc;
}

static lq_act_outcome outcome_by_state(lq_action action, const lq_ad *job)
{
    int64_t status = lq_ad_int(job, "JobStatus"),
            code = status == HELD ? lq_ad_int(job, "HoldReasonCode") : 0;

    if (id_of(job).proc == LQ_CLUSTER_AD)
        return LQ_ACT_DONE;
    switch (action) {
    case LQ_HOLD:
        if (status == REMOVED || status == COMPLETED)
            return LQ_ACT_WRONG_STATE;
        return code == HELD_BY_USER || code == HELD_FOR_SPOOLING ? LQ_ACT_ALREADY : LQ_ACT_DONE;
    case LQ_RELEASE:
        return status == HELD && code != HELD_FOR_SPOOLING ? LQ_ACT_DONE : LQ_ACT_WRONG_STATE;
    case LQ_REMOVE:
        return status == REMOVED ? LQ_ACT_ALREADY : LQ_ACT_DONE;
    default:
        return status == REMOVED || (status == HELD && lq_ad_int(job, "JobStatusOnRelease") == REMOVED)
                   ? LQ_ACT_DONE
                   : LQ_ACT_WRONG_STATE;
    }
}

/* `mine` is NULL if all jobs are. */
static int foresee(struct qctl_plan *plan, lq_action action, const lq_ad *job, const lq_expr *mine,
                   lq_error *err)
{
    lq_job_id id = id_of(job);
    lq_act_outcome outcome = outcome_by_state(action, job);
    int64_t status = lq_ad_int(job, "JobStatus");
    lq_str owner;

    if ((outcome == LQ_ACT_WRONG_STATE || (outcome == LQ_ACT_ALREADY && action == LQ_REMOVE)) &&
        !lq_ids_contain(&plan->named, id)) {
        if (lq_ids_add(&plan->passed, range_of(id), err) < 0)
            return -1;
    } else if (mine) {
        lq_value is_mine = lq_eval(mine, job, NULL, lq_store_arena(plan->store));

        outcome = lq_value_is_true(&is_mine) ? outcome : LQ_ACT_DENIED;
    }
    if (outcome == LQ_ACT_DONE) {
        plan->running += status == RUNNING || status == TRANSFERRING || status == SUSPENDED;
        if (lq_attr_string(lq_ad_find(job, "Owner"), &owner) && lq_names_add(&plan->owners, owner, err) < 0)
            return -1;
    }
    return lq_act_report_add(&plan->expected, id, outcome, err);
}

static bool find_outcome(const lq_act_report *report, lq_job_id id, lq_act_outcome *outcome)
{
    for (size_t i = 0; i < LQ_ACT_OUTCOMES; i++)
        if (lq_ids_contain(&report->jobs[i], id) || lq_ids_contain(&report->factories[i], id)) {
            *outcome = (lq_act_outcome)i;
            return true;
        }
    return false;
}

lq_act_outcome qctl_outcome(const lq_act_report *report, lq_job_id id)
{
    lq_act_outcome outcome = LQ_ACT_NOT_FOUND;

    find_outcome(report, id, &outcome);
    return outcome;
}

/* Give an outcome to each planned job that the report lacks, and to single jobs that were never there. */
static int complete(const struct qctl_plan *plan, const lq_ids *singles, lq_act_report *report, lq_error *err)
{
    lq_act_report rest = { 0 };
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < plan->ads.count + singles->count; i++) {
        const lq_id_range *single = i < plan->ads.count ? NULL : &singles->items[i - plan->ads.count];
        lq_job_id id = single ? (lq_job_id){ single->cluster, single->first } : id_of(plan->ads.items[i]);
        lq_act_outcome expected = qctl_outcome(&plan->expected, id);

        if (!find_outcome(report, id, &(lq_act_outcome){ 0 }))
            rc = lq_act_report_add(&rest, id, expected == LQ_ACT_DONE ? LQ_ACT_NOT_FOUND : expected, err);
    }
    for (size_t i = 0; i < LQ_ACT_OUTCOMES; i++)
        for (size_t k = 0; rc == 0 && k < rest.jobs[i].count; k++)
            rc = lq_ids_add(&report->jobs[i], rest.jobs[i].items[k], err);
    lq_act_report_normalize(report);
    lq_act_report_free(&rest);
    return rc;
}

int qctl_plan(struct qctl_plan *plan, struct qctl_request *request, lq_schedd *schedd, bool check_permission,
              lq_error *err)
{
    lq_queue_summary summary = { 0 };
    const lq_expr *mine = NULL;

    for (size_t i = 0; i < request->singles.count; i++)
        if (lq_ids_add(&plan->named, request->singles.items[i], err) < 0)
            return -1;
    lq_ids_normalize(&plan->named);
    if (!(plan->store = lq_store_new(err)) || read_selection(plan, &request->selection, schedd, err) < 0 ||
        check_parallel_jobs(plan, schedd, err) < 0 ||
        (check_permission && lq_schedd_summary(schedd, &summary, err) < 0) ||
        (summary.my_jobs &&
         !(mine = lq_expr_parse(plan->store, lq_str_of(summary.my_jobs), LQ_SYNTAX_OLD, err))))
        return -1;
    for (size_t i = 0; i < plan->ads.count; i++)
        if (foresee(plan, request->act.action, plan->ads.items[i], mine, err) < 0)
            return -1;
    lq_ids_normalize(&plan->passed);
    lq_act_report_normalize(&plan->expected);
    return complete(plan, &request->singles, &plan->expected, err);
}

int qctl_apply(const struct qctl_plan *plan, struct qctl_request *request, lq_schedd *schedd,
               bool only_expected, lq_act_report *report, lq_error *err)
{
    lq_buf *constraint = &request->selection.constraint;
    lq_ids ids = { 0 };
    int rc = 0;

    /* A factory stands for its whole cluster, which takes in the jobs that it has made meanwhile. */
    for (size_t i = 0; rc == 0 && i < plan->ads.count; i++) {
        lq_job_id id = id_of(plan->ads.items[i]);

        if (only_expected ? qctl_outcome(&plan->expected, id) == LQ_ACT_DONE
                          : !lq_ids_contain(&plan->passed, id))
            rc = lq_ids_add(&ids, range_of(id), err);
    }
    lq_ids_normalize(&ids);

    const lq_query query = { &ids, constraint->len > 0 ? lq_buf_cstr(constraint) : NULL, NULL };

    if (rc == 0 && (rc = lq_schedd_act_and_report(schedd, &request->act, &query, report, err)) == 0)
        rc = complete(plan, &request->singles, report, err);
    free(ids.items);
    return rc;
}

void qctl_plan_free(struct qctl_plan *plan)
{
    free(plan->ads.items);
    free(plan->named.items);
    free(plan->passed.items);
    free(plan->spared.items);
    free(plan->owners.items);
    lq_act_report_free(&plan->expected);
    lq_store_free(plan->store);
}
