/* Reading from the schedd as little as a plan needs. */
#include "edit/fetch.h"

#include <stdlib.h>

#include "edit/group.h"
#include "edit/plan.h"
#include "queue/expr.h"

/* Below this many jobs, setting them one by one beats any walk of the queue, whatever its length. */
enum { FEW_JOBS = 500 };
/* This many are read by id on any connection. */
enum { A_HANDFUL = 8 };

typedef struct {
    int32_t *items;
    size_t count, cap;
} cluster_ids;

static int make_projection(const lq_edit *edit, lq_names *projection, lq_error *err)
{
    lq_names names = { 0 }, inputs = { 0 };
    int rc = lq_edit_names(edit, &names, err);

    if (rc == 0 && !edit->no_derive)
        rc = lq_rederive_inputs(&names, &inputs, err);
    /* A new request may be a formula, whose value decides on its clause. */
    for (size_t i = 0; rc == 0 && inputs.count > 0 && i < edit->count; i++)
        if (edit->items[i].value)
            rc =
                lq_expr_refs(lq_attr_expr(edit->items[i].value, NULL), LQ_REF_BARE | LQ_REF_MY, &inputs, err);
    if (rc == 0)
        rc = lq_edit_names(edit, &inputs, err);
    if (rc == 0)
        rc = lq_names_add(&inputs, LQ_STR("User"), err);
    free(names.items);
    *projection = inputs;
    return rc;
}

static int fetch_jobs(lq_queue *queue, const lq_edit *edit, const lq_ids *ids, lq_buf *constraint,
                      lq_ads *jobs, lq_error *err)
{
    lq_names projection;
    lq_query query = { ids, constraint->len > 0 ? lq_buf_cstr(constraint) : NULL, &projection };
    bool ok = make_projection(edit, &projection, err) == 0 && lq_buf_check(constraint, err) == 0 &&
              lq_queue_jobs(queue, &query, edit->store, jobs, err) == 0;

    free(projection.items);
    return ok ? 0 : -1;
}

static bool removes_any(const lq_edit *edit)
{
    for (size_t i = 0; i < edit->count; i++)
        if (!edit->items[i].value)
            return true;
    return false;
}

static int add_clusters_of(const lq_ads *ads, lq_ids *clusters, lq_error *err)
{
    lq_job_id id;

    for (size_t i = 0; i < ads->count; i++)
        if (lq_ad_job_id(ads->items[i], &id) &&
            lq_ids_add(clusters, (lq_id_range){ id.cluster, 0, 0 }, err) < 0)
            return -1;
    return 0;
}

/* An owner's factory may have no job at the moment. */
static int add_owned_clusters(lq_schedd *schedd, const lq_edit *edit, const char *owners, lq_ids *clusters,
                              lq_error *err)
{
    lq_names projection = { 0 };
    lq_query query = { .constraint = owners, .projection = &projection };
    lq_ads ads = { 0 };
    bool ok = lq_names_add(&projection, LQ_STR("ClusterId"), err) == 0 &&
              lq_schedd_clusters(schedd, &query, edit->store, &ads, err) == 0 &&
              add_clusters_of(&ads, clusters, err) == 0;

    free(projection.items);
    free(ads.items);
    return ok ? 0 : -1;
}

/* Those that are edited; and to remove an attribute from a job, we must know if its cluster has it. */
static int fetch_clusters(lq_queue *queue, const lq_edit *edit, const lq_target *target, lq_ids *clusters,
                          lq_snapshot *snapshot, lq_error *err)
{
    cluster_ids ids = { 0 };
    int rc = removes_any(edit) ? add_clusters_of(&snapshot->jobs, clusters, err) : 0;

    for (size_t i = 0; rc == 0 && target->ids && i < target->ids->count; i++)
        if (lq_target_has_cluster(target, target->ids->items[i].cluster))
            rc = lq_ids_add(clusters, (lq_id_range){ target->ids->items[i].cluster, 0, 0 }, err);
    lq_ids_normalize(clusters);
    for (size_t i = 0; rc == 0 && i < clusters->count; i++)
        rc = LQ_PUSH(&ids, clusters->items[i].cluster) ? 0 : lq_fail_memory(err);
    if (rc == 0 && ids.count > 0)
        rc = lq_queue_clusters(queue, ids.items, ids.count, edit->store, &snapshot->clusters, err);
    free(ids.items);
    return rc;
}

static bool has_custom_request(const lq_edit *edit)
{
    lq_str tag;

    for (size_t i = 0; i < edit->count; i++)
        if (lq_request_tag(lq_name_str(edit->items[i].name), &tag) && !lq_request_is_basic(tag) &&
            !lq_is_gpus(tag))
            return true;
    return false;
}

/* A projected ad spells names as the query did, so only a whole ad shows the job's own spelling. */
static int respell(lq_queue *queue, lq_edit *edit, const lq_ads *jobs, lq_error *err)
{
    lq_job_id id;

    if (jobs->count == 0 || !has_custom_request(edit) || !lq_ad_job_id(jobs->items[0], &id))
        return 0;

    lq_ids first = { &(lq_id_range){ id.cluster, id.proc, id.proc }, 1, 1 };
    lq_ads whole = { 0 };
    int rc = lq_queue_jobs(queue, &(lq_query){ .ids = &first }, edit->store, &whole, err);

    if (rc == 0 && whole.count > 0)
        rc = lq_edit_respell(edit, whole.items[0], err);
    free(whole.items);
    return rc;
}

/* For a reader the schedd forks, which stops it for longer than a writer that asks for a few values. */
static lq_queue *open_for_snapshot(lq_schedd *schedd, const lq_edit *edit, const lq_target *target,
                                   lq_error *err)
{
    if (target->ids && lq_ids_size(target->ids) <= A_HANDFUL && !target->constraint &&
        !has_custom_request(edit))
        return lq_queue_write(schedd, err);
    return lq_queue_read(schedd, err);
}

static int take_snapshot(lq_schedd *schedd, lq_edit *edit, const lq_target *target, const char *mine,
                         lq_snapshot *snapshot, lq_error *err)
{
    lq_buf constraint = { 0 };
    lq_ids clusters = { 0 };
    lq_queue *queue = NULL;

    lq_constraint_require(&constraint, mine);
    lq_target_constraint(&constraint, target);

    bool ok = (target->ids || target->constraint ||
               add_owned_clusters(schedd, edit, target->owners, &clusters, err) == 0) &&
              (queue = open_for_snapshot(schedd, edit, target, err)) &&
              fetch_jobs(queue, edit, target->ids, &constraint, &snapshot->jobs, err) == 0 &&
              fetch_clusters(queue, edit, target, &clusters, snapshot, err) == 0 &&
              respell(queue, edit, &snapshot->jobs, err) == 0;

    lq_queue_close(queue);
    lq_buf_free(&constraint);
    free(clusters.items);
    return ok ? 0 : -1;
}

lq_plan *lq_plan_from_schedd(lq_schedd *schedd, lq_edit *edit, const lq_target *target, lq_error *err)
{
    lq_queue_summary summary = { 0 };
    lq_snapshot snapshot = { 0 };
    lq_plan *plan = NULL;

    if ((!target->only_mine || lq_schedd_summary(schedd, &summary, err) == 0) &&
        take_snapshot(schedd, edit, target, summary.my_jobs, &snapshot, err) == 0 &&
        (target->only_mine || snapshot.jobs.count < FEW_JOBS ||
         lq_schedd_summary(schedd, &summary, err) == 0))
        plan = lq_plan_finish(lq_plan_new(edit, target, &snapshot, err), err);
    if (plan)
        plan->queue_length = summary.jobs;
    lq_snapshot_free(&snapshot);
    return plan;
}

static int planned_ids(const lq_plan *plan, lq_ids *jobs, cluster_ids *clusters, lq_error *err)
{
    for (const lq_entry *entry = plan->entries.items; entry < plan->entries.items + plan->entries.count;
         entry++) {
        lq_id_range range = { entry->id.cluster, entry->id.proc, entry->id.proc };

        if (entry->id.proc == LQ_CLUSTER_AD) {
            if (!LQ_PUSH(clusters, entry->id.cluster))
                return lq_fail_memory(err);
            if (!entry->group || !lq_is_factory(entry->ad))
                continue;
            range.last = INT32_MAX;
        }
        if (lq_ids_add(jobs, range, err) < 0)
            return -1;
    }
    return 0;
}

lq_plan *lq_plan_again(const lq_plan *plan, lq_queue *queue, lq_error *err)
{
    const lq_edit *edit = plan->edit;
    lq_ids jobs = { 0 };
    cluster_ids clusters = { 0 };
    lq_buf constraint = { 0 };
    lq_snapshot snapshot = { 0 };
    lq_plan *again = NULL;

    /* A job's owner never changes, so the ids stand for that part of the selection. */
    if (plan->target->constraint)
        lq_buf_text(&constraint, plan->target->constraint);
    if (planned_ids(plan, &jobs, &clusters, err) == 0 &&
        fetch_jobs(queue, edit, &jobs, &constraint, &snapshot.jobs, err) == 0 &&
        (clusters.count == 0 ||
         lq_queue_clusters(queue, clusters.items, clusters.count, edit->store, &snapshot.clusters, err) == 0))
        again = lq_plan_new(edit, plan->target, &snapshot, err);
    free(jobs.items);
    free(clusters.items);
    lq_buf_free(&constraint);
    lq_snapshot_free(&snapshot);
    return again;
}
