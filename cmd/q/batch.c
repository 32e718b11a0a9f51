#include "q/batch.h"

#include <search.h>
#include <stdlib.h>

#include "q/request.h"
#include "queue/jobstatus.h"

typedef struct {
    lq_job_id id; /* of its first job */
    size_t batch;
} cluster;

typedef struct {
    lq_str name, owner;
    size_t batch;
} named_batch;

typedef struct {
    struct q_batches *batches;
    bool partial;
    const lq_name *status;
    struct {
        cluster *items;
        size_t count, cap;
    } clusters;
    void *names; /* a tree of named_batch */
    lq_arena arena;
} folder;

static int by_id(const void *id, const void *item)
{
    return lq_job_id_compare(*(const lq_job_id *)id, ((const cluster *)item)->id);
}

static int by_name(const void *first, const void *second)
{
    const named_batch *a = first, *b = second;
    int sign = strcmp(a->name.ptr, b->name.ptr);

    return sign != 0 ? sign : strcmp(a->owner.ptr, b->owner.ptr);
}

/* The batch that a cluster joins; the next free place if it starts one. */
static size_t batch_for(folder *state, const lq_ad *ad, int32_t dag, bool on_schedd)
{
    named_batch key = { .owner = LQ_STR(""), .batch = state->batches->count };

    if (dag > 0) {
        const cluster *parent = state->clusters.count == 0
                                    ? NULL
                                    : bsearch(&(lq_job_id){ dag, 0 }, state->clusters.items,
                                              state->clusters.count, sizeof *parent, by_id);

        return parent ? parent->batch : key.batch;
    }
    if (!lq_field_string(ad, "JobBatchName", &state->arena, &key.name))
        return key.batch;
    lq_field_string(ad, "Owner", &state->arena, &key.owner);

    const named_batch *kept = lq_arena_copy(&state->arena, &key, sizeof key);
    named_batch *const *found = kept ? tsearch(kept, &state->names, by_name) : NULL;

    state->arena.failed |= !found;
    return found && !on_schedd ? (*found)->batch : key.batch;
}

/* Counts from a file can be anything, and must not overflow their sum. */
static int64_t size_of(folder *state, const lq_ad *ad, const char *name, int64_t otherwise)
{
    int64_t size;

    return lq_field_number(ad, name, &state->arena, &size) && size >= 0 && size <= INT32_MAX ? size
                                                                                             : otherwise;
}

/* The number of jobs, as against cluster ads. */
static int64_t add_jobs(const folder *state, struct q_batch *batch, const lq_ads *jobs, bool on_schedd)
{
    int64_t present = 0;

    for (size_t i = on_schedd; i < jobs->count; i++) {
        int64_t status = 0;
        lq_job_id id;

        if (!lq_ad_job_id(jobs->items[i], &id) || id.proc < 0)
            continue;
        present++;
        lq_attr_int(lq_ad_get(jobs->items[i], state->status), &status);
        batch->counts[Q_ACTIVE] += status == LQ_JOB_RUNNING || status == LQ_JOB_SENDING;
        batch->counts[Q_WAITING] += status == LQ_JOB_IDLE || status == LQ_JOB_SUSPENDED;
        batch->counts[Q_HELD] += status == LQ_JOB_HELD;
        if (!on_schedd && batch->last.cluster == 0)
            batch->first = id;
        if (!on_schedd)
            batch->last = id;
    }
    return present;
}

static bool add_cluster(folder *state, const lq_ads *jobs, lq_job_id id)
{
    const lq_ad *ad = jobs->items[0];
    bool on_schedd = size_of(state, ad, "JobUniverse", 0) == LQ_JOB_ON_SCHEDD;
    int32_t dag = q_dag_of(ad, &state->arena);
    cluster added = { id, batch_for(state, ad, dag, on_schedd) };

    if (!LQ_PUSH(&state->clusters, added) || (added.batch == state->batches->count &&
                                              !LQ_PUSH(state->batches, ((struct q_batch){ ad, id.cluster }))))
        return false;

    struct q_batch *batch = &state->batches->items[added.batch];
    int64_t present = add_jobs(state, batch, jobs, on_schedd);
    int64_t total = size_of(state, ad, "DAG_NodesTotal", size_of(state, ad, "TotalSubmitProcs", 0));

    /* A DAG counts its own nodes. */
    if (dag > 0 && !on_schedd)
        return true;
    batch->counts[Q_TOTAL] += total;
    if (on_schedd)
        batch->counts[Q_DONE] += size_of(state, ad, "DAG_NodesDone", 0);
    else if (total == 0)
        batch->unsized = true;
    else if (!state->partial)
        batch->counts[Q_DONE] += size_of(state, ad, "JobMaterializeNextProcId", total) - present;
    return true;
}

static void keep(void *item)
{
    (void)item;
}

int q_fold(const lq_ads *jobs, bool partial, struct q_batches *batches, lq_ads *firsts, lq_error *err)
{
    folder state = { batches, partial, lq_name_of(LQ_STR("JobStatus")) };
    bool ok = state.status != NULL;

    for (size_t start = 0, end; ok && start < jobs->count; start = end) {
        lq_job_id first, id;

        if (!lq_ad_job_id(jobs->items[start], &first))
            break;
        for (end = start + 1; end < jobs->count; end++)
            if (!lq_ad_job_id(jobs->items[end], &id) || id.cluster != first.cluster)
                break;
        ok = LQ_PUSH(firsts, jobs->items[start]) &&
             add_cluster(&state, &(lq_ads){ jobs->items + start, end - start }, first) && !state.arena.failed;
    }
    for (size_t i = 0; i < batches->count; i++)
        if (batches->items[i].unsized)
            batches->items[i].counts[Q_DONE] = batches->items[i].counts[Q_TOTAL] = 0;
    tdestroy(state.names, keep);
    free(state.clusters.items);
    lq_arena_free(&state.arena);
    return ok ? 0 : lq_fail_memory(err);
}
