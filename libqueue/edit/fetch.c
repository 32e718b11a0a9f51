/* Reading from the schedd as little as a plan needs. */
#include "edit/fetch.h"

#include <stdlib.h>

#include "edit/factory.h"
#include "edit/group.h"
#include "edit/guard.h"
#include "edit/inputs.h"
#include "edit/lend.h"
#include "edit/resolve.h"
#include "edit/sample.h"
#include "queue/expr.h"
#include "queue/listing.h"

/* Below this many jobs, setting them one by one beats any walk of the queue, whatever its length. */
enum { FEW_JOBS = 500 };
/* Reading a cluster's ad costs about as much as setting Requirements on this many jobs. */
enum { JOBS_PER_CLUSTER_AD = 16 };

typedef struct {
    lq_schedd *schedd;
    lq_edit *edit;
    const lq_target *target;
    const lq_ids *among; /* the only clusters to keep; NULL for all */
    lq_queue *queue;
    lq_queue_summary summary;
    lq_buf constraint;
    lq_names projection;
    lq_ids clusters; /* whose ads are wanted */
    lq_snapshot snapshot;
} reading;

static const char *text_or_null(lq_buf *constraint)
{
    return constraint->len > 0 ? lq_buf_cstr(constraint) : NULL;
}

static int add_cluster(lq_ids *clusters, int32_t cluster, lq_error *err)
{
    return lq_ids_add_one(clusters, (lq_job_id){ cluster, LQ_CLUSTER_AD }, err);
}

static int add_clusters_of(const lq_ads *ads, lq_ids *clusters, lq_error *err)
{
    lq_job_id id;

    for (size_t i = 0; i < ads->count; i++)
        if (lq_ad_job_id(ads->items[i], &id) && add_cluster(clusters, id.cluster, err) < 0)
            return -1;
    return 0;
}

static int read_clusters(lq_queue *queue, lq_ids *clusters, lq_store *store, lq_ads *ads, lq_error *err)
{
    struct {
        int32_t *items;
        size_t count, cap;
    } ids = { 0 };
    int rc = 0;

    lq_ids_normalize(clusters);
    for (size_t i = 0; rc == 0 && i < clusters->count; i++)
        rc = LQ_PUSH(&ids, clusters->items[i].cluster) ? 0 : lq_fail_memory(err);
    if (rc == 0 && ids.count > 0)
        rc = lq_queue_clusters(queue, ids.items, ids.count, store, ads, err);
    free(ids.items);
    return rc;
}

static int make_constraint(lq_schedd *schedd, const lq_target *target, lq_queue_summary *summary,
                           lq_buf *constraint, lq_error *err)
{
    if (target->only_mine && lq_schedd_summary(schedd, summary, err) < 0)
        return -1;
    lq_constraint_require(constraint, summary->my_jobs);
    lq_target_constraint(constraint, target);
    return lq_buf_check(constraint, err);
}

int lq_target_read(lq_schedd *schedd, const lq_target *target, lq_store *store, lq_ads *jobs,
                   lq_ads *clusters, lq_error *err)
{
    lq_buf constraint = { 0 };
    lq_ids ids = { 0 };
    lq_queue *queue = NULL;
    bool ok =
        make_constraint(schedd, target, &(lq_queue_summary){ 0 }, &constraint, err) == 0 &&
        (queue = lq_queue_read(schedd, err)) &&
        lq_queue_jobs(queue, &(lq_query){ target->ids, text_or_null(&constraint) }, store, jobs, err) == 0 &&
        (!clusters ||
         (add_clusters_of(jobs, &ids, err) == 0 && read_clusters(queue, &ids, store, clusters, err) == 0));

    lq_queue_close(queue);
    lq_buf_free(&constraint);
    free(ids.items);
    return ok ? 0 : -1;
}

int lq_list_ids(lq_queue *queue, const lq_ids *among, lq_buf *constraint, lq_store *store, lq_ids *ids,
                lq_error *err)
{
    lq_ads jobs = { 0 };
    lq_query query = { among, lq_buf_cstr(constraint), &(lq_names){ 0 } };
    lq_job_id id;
    int rc = lq_buf_check(constraint, err) < 0 ? -1 : lq_queue_jobs(queue, &query, store, &jobs, err);

    for (size_t i = 0; rc == 0 && i < jobs.count; i++)
        rc = lq_ad_job_id(jobs.items[i], &id) ? lq_ids_add_one(ids, id, err) : 0;
    free(jobs.items);
    return rc;
}

/* The journal needs a time on the schedd's clock: a walk gives its ServerTime, and listed jobs their QDate.
 */
static int make_projection(const lq_edit *edit, const lq_target *target, lq_names *names, lq_error *err)
{
    bool one_owner = target->owners && !target->ids && !edit->describes;

    if (lq_edit_inputs(edit, target, names, err) < 0 ||
        (!one_owner && lq_names_add(names, LQ_STR("User"), err) < 0))
        return -1;
    return target->ids && lq_ids_size(target->ids) <= FEW_JOBS ? lq_names_add(names, LQ_STR("QDate"), err)
                                                               : 0;
}

static bool may_lend(const reading *r, size_t clusters)
{
    const lq_ads *jobs = &r->snapshot.jobs;

    return jobs->count >= LQ_MANY_JOBS && jobs->count >= clusters * JOBS_PER_CLUSTER_AD &&
           lq_ad_find(jobs->items[0], "Requirements");
}

/*
 * Those that are named; and those of all the jobs, if we must know what a job would inherit, or if the
 * clusters could pass on a new Requirements.
 */
static int choose_clusters(reading *r, lq_error *err)
{
    const lq_ids *listed = r->target->ids;
    lq_ids all = { 0 };
    int rc = add_clusters_of(&r->snapshot.jobs, &all, err);

    if (rc == 0 && (r->edit->restores || lq_edit_removes(r->edit) || may_lend(r, all.count)))
        rc = add_clusters_of(&r->snapshot.jobs, &r->clusters, err);
    for (size_t i = 0; rc == 0 && listed && i < listed->count; i++)
        if (lq_target_has_cluster(r->target, listed->items[i].cluster))
            rc = add_cluster(&r->clusters, listed->items[i].cluster, err);
    free(all.items);
    return rc;
}

/* A projected ad spells names as the query did, so only a whole ad shows the job's own spelling. */
static bool needs_whole_ads(const lq_edit *edit)
{
    return lq_edit_needs_spelling(edit) || lq_edit_reads_all(edit);
}

static lq_queue *open_for_snapshot(const reading *r, lq_error *err)
{
    if (r->target->constraint || needs_whole_ads(r->edit))
        return lq_queue_read(r->schedd, err);
    return lq_queue_glance(r->schedd, r->target->ids, err);
}

static int keep_among(const reading *r, lq_ads *ads, lq_error *err)
{
    return r->among ? lq_ads_select(ads, r->among, NULL, r->edit->store, err) : 0;
}

/* An owner's factory may have no job at the moment. The reply also says how long the queue is. */
static int add_factories(reading *r, int (*meanwhile)(void *, lq_error *), lq_error *err)
{
    lq_buf constraint = { 0 };
    lq_names projection = { 0 };
    lq_ads ads = { 0 };

    lq_buf_text(&constraint, LQ_FACTORY_MARK " =!= undefined");
    lq_constraint_require(&constraint, text_or_null(&r->constraint));

    lq_listing listing = { { .constraint = lq_buf_cstr(&constraint), .projection = &projection },
                           LQ_LIST_CLUSTERS,
                           .meanwhile = meanwhile,
                           .context = r };
    const lq_ad *totals = NULL;
    int64_t jobs = 0;
    bool ok = lq_buf_check(&constraint, err) == 0 &&
              lq_names_add(&projection, LQ_STR("ClusterId"), err) == 0 &&
              (totals = lq_schedd_list(r->schedd, &listing, r->edit->store, &ads, err)) &&
              keep_among(r, &ads, err) == 0 && add_clusters_of(&ads, &r->clusters, err) == 0;

    if (ok && lq_attr_int(lq_ad_find(totals, "AllusersJobs"), &jobs) && jobs > 0)
        r->summary.jobs = (uint64_t)jobs;
    lq_buf_free(&constraint);
    free(projection.items);
    free(ads.items);
    return ok ? 0 : -1;
}

static int read_jobs(reading *r, lq_error *err)
{
    lq_edit *edit = r->edit;
    lq_query query = { r->target->ids, text_or_null(&r->constraint),
                       needs_whole_ads(edit) ? NULL : &r->projection };
    size_t known;

    if (!(r->queue = open_for_snapshot(r, err)))
        return -1;
    /* The jobs may show that the edit bears on requests, and so that more must be read. */
    do {
        known = edit->requests.count;
        r->snapshot.jobs.count = 0;
        if (make_projection(edit, r->target, &r->projection, err) < 0 ||
            lq_queue_jobs(r->queue, &query, edit->store, &r->snapshot.jobs, err) < 0 ||
            keep_among(r, &r->snapshot.jobs, err) < 0 || lq_edit_resolve(edit, &r->snapshot.jobs, err) < 0)
            return -1;
    } while (query.projection && edit->requests.count > known);
    return lq_edit_respell(edit, &r->snapshot.jobs, err);
}

static void hang_up(reading *r)
{
    lq_queue_close(r->queue);
    r->queue = NULL;
}

static int read_jobs_and_hang_up(void *context, lq_error *err)
{
    int rc = read_jobs(context, err);

    hang_up(context);
    return rc;
}

/* Whether the jobs alone will do, unless there are factories. */
static int is_plain(reading *r, bool *plain, lq_error *err)
{
    const lq_name *requirements = lq_name_of(LQ_STR("Requirements"));

    if (!requirements || make_projection(r->edit, r->target, &r->projection, err) < 0)
        return requirements ? -1 : lq_fail_memory(err);
    *plain = !lq_edit_removes(r->edit) && !lq_edit_reads_all(r->edit) &&
             !lq_names_has(&r->projection, requirements);
    return 0;
}

static int take_snapshot(reading *r, lq_error *err)
{
    bool whole = !r->target->ids && !r->target->constraint, plain = false;

    if (whole &&
        (is_plain(r, &plain, err) < 0 || add_factories(r, plain ? read_jobs_and_hang_up : NULL, err) < 0))
        return -1;
    if (!plain && (read_jobs(r, err) < 0 || choose_clusters(r, err) < 0))
        return -1;
    if (r->clusters.count > 0 && !r->queue && !(r->queue = lq_queue_read(r->schedd, err)))
        return -1;
    return read_clusters(r->queue, &r->clusters, r->edit->store, &r->snapshot.clusters, err);
}

static lq_plan *read_and_plan(reading *r, lq_error *err)
{
    lq_plan *plan = NULL;

    if (make_constraint(r->schedd, r->target, &r->summary, &r->constraint, err) == 0 &&
        take_snapshot(r, err) == 0) {
        /* A handful were read on a writer, which must not wait for the plan. */
        if (r->snapshot.jobs.count < LQ_MANY_JOBS)
            hang_up(r);
        plan = lq_plan_finish(lq_plan_new(r->edit, r->target, &r->snapshot, err), err);
    }
    if (plan && r->queue && lq_plan_lend(plan, r->queue, err) < 0) {
        lq_plan_free(plan);
        plan = NULL;
    }
    hang_up(r);
    return plan;
}

static lq_plan *plan_from_jobs(lq_schedd *schedd, lq_edit *edit, const lq_target *target, const lq_ids *among,
                               lq_error *err)
{
    reading r = { .schedd = schedd, .edit = edit, .target = target, .among = among };
    lq_plan *plan = read_and_plan(&r, err);

    if (plan && r.summary.jobs == 0 && plan->jobs >= FEW_JOBS &&
        lq_schedd_summary(schedd, &r.summary, err) < 0) {
        lq_plan_free(plan);
        plan = NULL;
    }
    if (plan)
        plan->queue_length = r.summary.jobs;
    lq_buf_free(&r.constraint);
    free(r.projection.items);
    free(r.clusters.items);
    lq_snapshot_free(&r.snapshot);
    return plan;
}

lq_plan *lq_plan_from_schedd(lq_schedd *schedd, lq_edit *edit, const lq_target *target, lq_error *err)
{
    lq_plan *plan;

    if (lq_plan_from_sample(schedd, edit, target, &plan, err) < 0)
        return NULL;
    return plan ? plan : plan_from_jobs(schedd, edit, target, NULL, err);
}

/* The clusters stay those of the old plan, so that later ones are left alone. */
static lq_plan *plan_among(const lq_plan *old, lq_schedd *schedd, lq_error *err)
{
    lq_ids clusters = { 0 };
    int rc = 0;

    for (const lq_entry *entry = old->entries.items; rc == 0 && entry < lq_plan_end(old); entry++)
        if (entry == old->entries.items || entry[-1].id.cluster != entry->id.cluster)
            rc = lq_ids_add(&clusters, (lq_id_range){ entry->id.cluster, LQ_CLUSTER_AD, INT32_MAX }, err);

    lq_plan *plan = rc < 0 ? NULL : plan_from_jobs(schedd, old->edit, &old->target, &clusters, err);

    if (plan) {
        plan->first_selected = old->first_selected > 0 ? old->first_selected : old->jobs + old->untouched;
        if (plan->first_selected > plan->jobs + plan->untouched)
            plan->skipped = plan->first_selected - plan->jobs - plan->untouched;
    } else if (err->code == LQ_E_NO_MATCH) {
        lq_fail(err, LQ_E_NO_MATCH, LQ_ALL_GONE);
    }
    free(clusters.items);
    return plan;
}

int lq_plan_again(lq_plan **plan, lq_schedd *schedd, lq_error *err)
{
    lq_plan *old = *plan, *again = old->target.ids
                                       ? plan_from_jobs(schedd, old->edit, &old->target, NULL, err)
                                       : plan_among(old, schedd, err);

    if (!again)
        return -1;
    if (old->target.ids == &old->part) {
        again->part = old->part;
        again->target.ids = &again->part;
        old->part = (lq_ids){ 0 };
    }
    lq_plan_free(old);
    *plan = again;
    return 0;
}

static int planned_ids(const lq_plan *plan, const lq_ids *trusted, lq_ids *jobs, lq_ids *clusters,
                       lq_error *err)
{
    for (const lq_entry *entry = plan->entries.items; entry < lq_plan_end(plan); entry++) {
        lq_id_range range = { entry->id.cluster, entry->id.proc, entry->id.proc };

        if (entry->id.proc == LQ_CLUSTER_AD) {
            if (add_cluster(clusters, entry->id.cluster, err) < 0)
                return -1;
            if (!lq_entry_is_edited_factory(entry))
                continue;
            range.last = INT32_MAX;
        }
        if (!(trusted && lq_ids_contain(trusted, entry->id)) && lq_ids_add(jobs, range, err) < 0)
            return -1;
    }
    return 0;
}

int lq_fetch_again(const lq_plan *plan, const lq_ids *trusted, lq_queue *queue, lq_snapshot *snapshot,
                   lq_error *err)
{
    lq_store *store = plan->edit->store;
    lq_ids jobs = { 0 }, clusters = { 0 };
    lq_names projection = { 0 };
    int rc = make_projection(plan->edit, &plan->target, &projection, err);

    for (size_t i = 0; rc == 0 && i < plan->reads.count; i++)
        rc = lq_names_add(&projection, lq_name_str(plan->reads.items[i]), err);

    /* A job's owner never changes, so the ids stand for that part of the selection. */
    lq_query query = { &jobs, plan->target.constraint, &projection };
    bool ok = rc == 0 && planned_ids(plan, trusted, &jobs, &clusters, err) == 0 &&
              (jobs.count == 0 || lq_queue_jobs(queue, &query, store, &snapshot->jobs, err) == 0) &&
              read_clusters(queue, &clusters, store, &snapshot->clusters, err) == 0;

    free(jobs.items);
    free(clusters.items);
    free(projection.items);
    return ok ? 0 : -1;
}
