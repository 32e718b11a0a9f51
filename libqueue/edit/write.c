/*
 * From a plan to sets and deletes. A job inherits from its cluster ad, and nothing shows which of its values
 * it does inherit; and only a set on the job itself takes it out of its autocluster. So each job gets its
 * own set, whatever happens to the cluster ad.
 */
#include "edit/write.h"

#include <stdlib.h>

#include "edit/group.h"
#include "edit/plan.h"

/* What the schedd spends, in tenths of a microsecond. */
enum { COST_SET = 150, COST_SET_IN_WALK = 30, COST_WALK = 10, COST_RANGE = 200 };

/*
 * In the order of sending. A delete does not clear a job's autocluster or reach a factory's later jobs,
 * so a set goes first; and on a job it only masks a value that the cluster still has.
 */
typedef enum { CLUSTER_SET, CLUSTER_DELETE, JOB_SET, JOB_DELETE, PHASES } phase;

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

/* What a job would inherit once the edit is done. `cluster` is NULL if its ad was not read. */
static bool may_inherit(const lq_entry *cluster, const lq_name *name)
{
    const lq_change *change = cluster && cluster->group ? lq_group_change(cluster->group, name) : NULL;

    return !cluster || (change ? change->after : lq_ad_get(cluster->ad, name));
}

static int assign(writer *w, const lq_entry *entry, const lq_entry *cluster, const lq_name *name,
                  const lq_attr *value, lq_error *err)
{
    bool is_job = entry != cluster;

    if (value)
        return enlist(w, is_job ? JOB_SET : CLUSTER_SET, value, entry->id, err);

    /* A mask left by a delete would not outlast a crash of the schedd; a stored undefined does. */
    const lq_attr *undefined =
        lq_attr_from_text(w->plan->edit->store, lq_name_str(name), LQ_STR("undefined"), err);

    if (!undefined || enlist(w, is_job ? JOB_SET : CLUSTER_SET, undefined, entry->id, err) < 0)
        return -1;
    if (is_job && may_inherit(cluster, name))
        return 0;
    return enlist(w, is_job ? JOB_DELETE : CLUSTER_DELETE, undefined, entry->id, err);
}

/* A job that should keep a value must not get its cluster's new one. */
static int pin_unchanged(writer *w, const lq_entry *job, const lq_entry *cluster, lq_error *err)
{
    for (size_t i = 0; i < cluster->group->changes.count; i++) {
        const lq_change *change = &cluster->group->changes.items[i];
        const lq_attr *own = lq_ad_get(job->ad, change->name);

        if (!lq_group_change(job->group, change->name) && lq_same_value(own, change->before) &&
            assign(w, job, cluster, change->name, own, err) < 0)
            return -1;
    }
    return 0;
}

/*
 * The schedd lists each attribute that is set on a factory in EditedClusterAttrs, and later jobs then take
 * the cluster's value over their own. But their own require_gpus may vary, and the factory adds the terms
 * for GPUsMinMemory and its kin to that by itself. So a RequireGPUs that we only derived stays off the list.
 */
static int list_edited(writer *w, const lq_entry *factory, lq_error *err)
{
    const lq_change *first = factory->group->changes.items, *end = first + factory->group->changes.count;
    lq_str listed = LQ_STR("");
    lq_buf text = { 0 };
    bool spared = false, given = false;

    lq_attr_string(lq_ad_find(factory->ad, "EditedClusterAttrs"), &listed);
    lq_buf_printf(&text, "\"%s", listed.ptr);
    for (const lq_change *change = first; change < end; change++) {
        given |= strcasecmp(change->name->text, "EditedClusterAttrs") == 0;
        if (!change->named && change->after && strcasecmp(change->name->text, "RequireGPUs") == 0)
            spared = true;
        else if (!lq_list_has(listed, lq_name_str(change->name)))
            lq_buf_printf(&text, "%s%s", text.len > 1 ? "," : "", change->name->text);
    }
    lq_buf_char(&text, '"');

    const lq_attr *list =
        lq_buf_check(&text, err) < 0
            ? NULL
            : lq_attr_from_text(w->plan->edit->store, LQ_STR("EditedClusterAttrs"), lq_buf_view(&text), err);

    lq_buf_free(&text);
    return !list ? -1 : spared && !given ? enlist(w, CLUSTER_SET, list, factory->id, err) : 0;
}

static int enlist_entry(writer *w, const lq_entry *entry, const lq_entry *cluster, lq_error *err)
{
    for (size_t i = 0; i < entry->group->changes.count; i++) {
        const lq_change *change = &entry->group->changes.items[i];

        if ((change->before || change->after || entry == cluster) &&
            assign(w, entry, cluster, change->name, change->after, err) < 0)
            return -1;
    }
    if (entry == cluster)
        return lq_is_factory(entry->ad) ? list_edited(w, entry, err) : 0;
    return cluster && cluster->group ? pin_unchanged(w, entry, cluster, err) : 0;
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

static bool walk_is_cheaper(const batch *b, uint64_t queue_length)
{
    return b->phase == JOB_SET && queue_length > 0 &&
           queue_length * COST_WALK + b->ids.count * COST_RANGE <
               lq_ids_size(&b->ids) * (COST_SET - COST_SET_IN_WALK);
}

static int send_batch(const batch *b, const lq_plan *plan, lq_queue *queue, lq_error *err)
{
    bool deletes = b->phase == CLUSTER_DELETE || b->phase == JOB_DELETE;
    unsigned flags =
        (plan->edit->forward ? LQ_SET_FORWARD : 0U) | (b->phase == CLUSTER_SET ? LQ_SET_CLUSTER : 0U);

    if (walk_is_cheaper(b, plan->queue_length))
        return send_by_constraint(b, queue, flags, err);
    for (const lq_id_range *range = b->ids.items; range < b->ids.items + b->ids.count; range++) {
        for (int64_t proc = range->first; proc <= range->last; proc++) {
            lq_job_id id = { range->cluster, (int32_t)proc };

            if ((deletes ? lq_queue_delete(queue, id, lq_attr_name(b->attr), err)
                         : lq_queue_set(queue, id, b->attr, flags, err)) < 0)
                return -1;
        }
    }
    return 0;
}

int lq_plan_write(const lq_plan *plan, lq_queue *queue, lq_error *err)
{
    writer w = { .plan = plan };
    const lq_entry *cluster = NULL;
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < plan->entries.count; i++) {
        const lq_entry *entry = &plan->entries.items[i];

        if (entry->id.proc == LQ_CLUSTER_AD)
            cluster = entry;
        else if (cluster && cluster->id.cluster != entry->id.cluster)
            cluster = NULL;
        if (entry->group)
            rc = enlist_entry(&w, entry, cluster, err);
    }
    for (phase when = CLUSTER_SET; when < PHASES; when++)
        for (size_t i = 0; rc == 0 && i < w.batches.count; i++)
            if (w.batches.items[i]->phase == when)
                rc = send_batch(w.batches.items[i], plan, queue, err);
    for (size_t i = 0; i < w.batches.count; i++)
        free(w.batches.items[i]->ids.items);
    free(w.batches.items);
    lq_table_free(&w.index);
    return rc;
}
