/*
 * From a plan to sets and deletes. A job inherits from its cluster ad, and no query says which of its values
 * it does inherit; and only a set on the job itself takes it out of its autocluster. So each job gets its
 * own set, whatever happens to the cluster ad. lend.c finds the one exception that pays.
 */
#include "edit/write.h"

#include <stdlib.h>

#include "edit/factory.h"
#include "edit/group.h"
#include "edit/plan.h"
#include "edit/value.h"

/* What the schedd spends, in tenths of a microsecond. */
enum {
    COST_SET = 150,
    COST_DELETE = 300,
    COST_SET_IN_WALK = 30,
    COST_WALK = 10,
    COST_RANGE = 200,
    COST_CHECK = 8
};

/*
 * In the order of sending. A delete does not clear a job's autocluster or reach a factory's later jobs,
 * so a set goes first; and on a job it only masks a value that the cluster still has, so a job can inherit
 * again only while the cluster's value is away.
 */
typedef enum { FACTORY_SET, CLUSTER_SET, CLUSTER_DELETE, JOB_SET, JOB_DELETE, CLUSTER_RESET, PHASES } phase;

typedef struct {
    phase phase;
    const lq_attr *attr;
    lq_ids ids;
} batch;

typedef struct {
    const lq_plan *plan;
    struct {
        batch **items;
        size_t count, cap;
    } batches;
    lq_table index;
} writer;

static bool is_batch(const void *item, const void *key)
{
    const batch *a = item, *b = key;

    return a->phase == b->phase && a->attr == b->attr;
}

static int enlist(writer *w, phase when, const lq_attr *attr, lq_job_id id, lq_error *err)
{
    batch key = { .phase = when, .attr = attr };
    uint32_t hash = lq_hash(&attr, sizeof attr) + when;
    batch *found = lq_table_find(&w->index, hash, is_batch, &key);

    if (!found && (!(found = lq_arena_copy(lq_store_arena(w->plan->edit->store), &key, sizeof key)) ||
                   !LQ_PUSH(&w->batches, found) || !lq_table_add(&w->index, hash, found)))
        return lq_fail_memory(err);
    return lq_ids_add(&found->ids, (lq_id_range){ id.cluster, id.proc, id.proc }, err);
}

/* What a job would inherit once the edit is done. */
static const lq_attr *inherited(const lq_entry *cluster, const lq_name *name)
{
    const lq_change *change = cluster->group ? lq_group_change(cluster->group, name) : NULL;

    return change ? change->after : lq_ad_get(cluster->ad, name);
}

static const lq_attr *undefined_as(writer *w, lq_str name, lq_error *err)
{
    return lq_attr_from_text(w->plan->edit->store, name, LQ_STR("undefined"), err);
}

/* `cluster` is NULL if its ad was not read. */
static int assign(writer *w, const lq_entry *entry, const lq_entry *cluster, const lq_name *name,
                  const lq_attr *value, lq_error *err)
{
    bool is_job = entry != cluster;
    phase sets = is_job ? JOB_SET : lq_is_factory(entry->ad) ? FACTORY_SET : CLUSTER_SET;

    if (value)
        return enlist(w, sets, value, entry->id, err);

    /* A mask left by a delete would not outlast a crash of the schedd; a stored undefined does. */
    const lq_attr *undefined = undefined_as(w, lq_name_str(name), err);

    if (!undefined || enlist(w, sets, undefined, entry->id, err) < 0)
        return -1;
    if (lq_is_cron_field(name) || (is_job && (!cluster || inherited(cluster, name))))
        return 0;
    return enlist(w, is_job ? JOB_DELETE : CLUSTER_DELETE, undefined, entry->id, err);
}

/*
 * Once a factory is edited, the schedd lists all that the transaction does to any factory's ad, and
 * HTCondor 23 to any cluster's, unless the transaction also touches that ad's list.
 */
static int keep_list(writer *w, const lq_entry *cluster, lq_error *err)
{
    const lq_attr *list = lq_ad_find(cluster->ad, LQ_FACTORY_LIST),
                  *undefined = undefined_as(w, LQ_STR(LQ_FACTORY_LIST), err);

    if (!undefined)
        return -1;
    if (w->plan->factories == 0 ||
        (cluster->group && lq_group_change(cluster->group, lq_attr_name(undefined))))
        return 0;
    return enlist(w, list ? CLUSTER_RESET : CLUSTER_DELETE, list ? list : undefined, cluster->id, err);
}

/* The schedd wants a JobStatus of its own in each job. */
static int inherit_again(writer *w, const lq_entry *job, const lq_entry *cluster, const lq_change *change,
                         lq_error *err)
{
    const lq_attr *value = inherited(cluster, change->name);

    if (!value || !lq_same_value(value, change->after) || lq_is_word(lq_name_str(change->name), "JobStatus"))
        return 0;
    if (keep_list(w, cluster, err) < 0 || enlist(w, CLUSTER_DELETE, value, cluster->id, err) < 0 ||
        enlist(w, JOB_DELETE, value, job->id, err) < 0)
        return -1;
    return enlist(w, CLUSTER_RESET, value, cluster->id, err);
}

static bool gets_from_cluster(const lq_plan *plan, const lq_entry *job, const lq_entry *cluster,
                              const lq_change *change)
{
    if (!job->inherits || !cluster || !change->after ||
        !lq_is_word(lq_name_str(change->name), "Requirements"))
        return false;

    const lq_change *lender = lq_group_change(job->group, plan->lender);

    return lender && (lender->before || lender->after) &&
           lq_same_value(inherited(cluster, change->name), change->after);
}

/* A job that should keep a value must not get its cluster's new one. */
static int pin_unchanged(writer *w, const lq_entry *job, const lq_entry *cluster, lq_error *err)
{
    for (size_t i = 0; i < cluster->group->changes.count; i++) {
        const lq_change *change = &cluster->group->changes.items[i];
        const lq_attr *own = lq_ad_get(job->ad, change->name);

        if (!change->hidden && !lq_group_change(job->group, change->name) &&
            lq_same_value(own, change->before) && assign(w, job, cluster, change->name, own, err) < 0)
            return -1;
    }
    return 0;
}

static int enlist_entry(writer *w, const lq_entry *entry, const lq_entry *cluster, lq_error *err)
{
    bool is_job = entry != cluster;

    for (size_t i = 0; i < entry->group->changes.count; i++) {
        const lq_change *change = &entry->group->changes.items[i];

        if (is_job &&
            (!(change->before || change->after) || gets_from_cluster(w->plan, entry, cluster, change)))
            continue;
        if (assign(w, entry, cluster, change->name, change->after, err) < 0 ||
            (is_job && cluster && w->plan->edit->restores &&
             inherit_again(w, entry, cluster, change, err) < 0))
            return -1;
    }
    if (!is_job)
        return lq_entry_changes(entry) ? keep_list(w, entry, err) : 0;
    return cluster && cluster->group ? pin_unchanged(w, entry, cluster, err) : 0;
}

static int enlist_all(writer *w, lq_error *err)
{
    const lq_entry *cluster = NULL;

    for (const lq_entry *entry = w->plan->entries.items; entry < lq_plan_end(w->plan); entry++) {
        if (entry->id.proc == LQ_CLUSTER_AD)
            cluster = entry;
        else if (cluster && cluster->id.cluster != entry->id.cluster)
            cluster = NULL;
        if (entry->group && enlist_entry(w, entry, cluster, err) < 0)
            return -1;
    }
    return 0;
}

static void writer_free(writer *w)
{
    for (size_t i = 0; i < w->batches.count; i++)
        free(w->batches.items[i]->ids.items);
    free(w->batches.items);
    lq_table_free(&w->index);
}

static int send_by_constraint(const batch *b, lq_queue *queue, unsigned flags, lq_error *err)
{
    lq_buf constraint = { 0 };

    lq_ids_constraint(&constraint, &b->ids);

    bool ok =
        lq_buf_check(&constraint, err) == 0 &&
        lq_queue_set_where(queue, lq_buf_cstr(&constraint), lq_ids_size(&b->ids), b->attr, flags, err) == 0;

    lq_buf_free(&constraint);
    return ok ? 0 : -1;
}

static bool deletes(const batch *b)
{
    return b->phase == CLUSTER_DELETE || b->phase == JOB_DELETE;
}

static uint64_t cost_one_by_one(const batch *b)
{
    return lq_ids_size(&b->ids) * (deletes(b) ? COST_DELETE : COST_SET);
}

static uint64_t cost_by_walk(const batch *b, const lq_plan *plan)
{
    if (b->phase != JOB_SET || plan->queue_length == 0)
        return UINT64_MAX;
    return plan->queue_length * COST_WALK + b->ids.count * COST_RANGE +
           lq_ids_size(&b->ids) * COST_SET_IN_WALK;
}

int lq_plan_seconds(const lq_plan *plan, double *seconds, lq_error *err)
{
    writer w = { .plan = plan };
    uint64_t cost = plan->queue_length * COST_WALK + plan->entries.count * plan->reads.count * COST_CHECK;
    int rc = enlist_all(&w, err);

    for (size_t i = 0; rc == 0 && i < w.batches.count; i++) {
        uint64_t singly = cost_one_by_one(w.batches.items[i]),
                 walking = cost_by_walk(w.batches.items[i], plan);

        cost += walking < singly ? walking : singly;
    }
    *seconds = (double)cost / 1e7;
    writer_free(&w);
    return rc;
}

static unsigned flags_of(const batch *b, const lq_plan *plan)
{
    return (plan->edit->forward ? LQ_SET_FORWARD : 0U) | (b->phase == FACTORY_SET ? LQ_SET_CLUSTER : 0U);
}

static int send_batch(const batch *b, const lq_plan *plan, lq_queue *queue, lq_error *err)
{
    unsigned flags = flags_of(b, plan);

    if (cost_by_walk(b, plan) < cost_one_by_one(b))
        return send_by_constraint(b, queue, flags, err);
    for (const lq_id_range *range = b->ids.items; range < b->ids.items + b->ids.count; range++) {
        for (int64_t proc = range->first; proc <= range->last; proc++) {
            lq_job_id id = { range->cluster, (int32_t)proc };

            if ((deletes(b) ? lq_queue_delete(queue, id, lq_attr_name(b->attr), err)
                            : lq_queue_set(queue, id, b->attr, flags, err)) < 0)
                return -1;
        }
    }
    return 0;
}

static bool covers(const batch *b, const lq_ids *ids)
{
    return b->phase == JOB_SET && b->ids.count == ids->count &&
           memcmp(b->ids.items, ids->items, ids->count * sizeof *ids->items) == 0;
}

/* Where one value goes to all the guarded jobs, the walk that checks them can also set it. */
static int send_guard(writer *w, lq_guard *guard, lq_queue *queue, lq_error *err)
{
    const char *constraint = lq_buf_cstr(&guard->constraint);
    uint64_t jobs = w->plan->sampled ? w->plan->jobs : lq_ids_size(&guard->ids);

    for (size_t i = 0; i < w->batches.count; i++) {
        batch *b = w->batches.items[i];

        if (covers(b, &guard->ids)) {
            b->ids.count = 0;
            return lq_queue_set_if(queue, constraint, jobs, b->attr, flags_of(b, w->plan), err);
        }
    }
    return lq_queue_set_if(queue, constraint, jobs, w->batches.items[0]->attr, LQ_SET_TRIAL, err);
}

int lq_plan_write(const lq_plan *plan, lq_guard *guard, lq_queue *queue, lq_error *err)
{
    writer w = { .plan = plan };
    int rc = enlist_all(&w, err) < 0        ? -1
             : guard && w.batches.count > 0 ? send_guard(&w, guard, queue, err)
                                            : 1;

    for (phase when = FACTORY_SET; when < PHASES; when++)
        for (size_t i = 0; rc > 0 && i < w.batches.count; i++)
            if (w.batches.items[i]->phase == when && send_batch(w.batches.items[i], plan, queue, err) < 0)
                rc = -1;
    writer_free(&w);
    return rc;
}
