#include "q/read.h"

#include <stdlib.h>

enum {
    PICKED_AT_ONCE = 256, /* so many ids are fetched without a walk */
    PICK_COST = 80        /* in jobs walked past */
};

static bool is_cheaper_to_pick(uint64_t count, uint64_t queue_size)
{
    return count <= PICKED_AT_ONCE || count * PICK_COST <= queue_size;
}

static int add_cluster(struct q_named *named, const lq_ad *cluster, lq_error *err)
{
    int64_t size = lq_ad_int(cluster, "TotalSubmitProcs");
    lq_job_id id;

    if (!lq_ad_job_id(cluster, &id))
        return 0;
    lq_attr_int(lq_ad_find(cluster, "JobMaterializeNextProcId"), &size);
    named->present += lq_ad_int(cluster, "JobsPresent");
    if (size > 0 && size <= INT32_MAX &&
        lq_ids_add(&named->likely, (lq_id_range){ id.cluster, 0, (int32_t)size - 1 }, err) < 0)
        return -1;
    return lq_ids_add(&named->ids, (lq_id_range){ id.cluster, LQ_CLUSTER_AD, INT32_MAX }, err);
}

int q_learn_named(struct q_named *named, const lq_ads *clusters, const lq_ids *given, lq_error *err)
{
    if (clusters->count > PICKED_AT_ONCE)
        return 0;
    for (size_t i = 0; i < clusters->count; i++)
        if (add_cluster(named, clusters->items[i], err) < 0)
            return -1;
    for (size_t i = 0; i < given->count; i++)
        if (!lq_range_is_whole(given->items[i]) && (lq_ids_add(&named->ids, given->items[i], err) < 0 ||
                                                    lq_ids_add(&named->likely, given->items[i], err) < 0))
            return -1;
    lq_ids_normalize(&named->ids);
    lq_ids_normalize(&named->likely);
    named->known = true;
    return 0;
}

bool q_names_clusters(const struct q_request *request)
{
    const lq_ids *given = &request->selection.ids;
    bool has_clusters = !request->ids;

    if (!request->only_ids || given->count > PICKED_AT_ONCE)
        return false;
    for (size_t i = 0; i < given->count; i++)
        has_clusters |= lq_range_is_whole(given->items[i]);
    return has_clusters;
}

int q_ask_for_clusters(struct q_request *request, lq_names *projection, lq_listing *question, lq_error *err)
{
    *question = (lq_listing){ { .ids = request->ids,
                                .constraint = request->ids ? NULL : lq_buf_cstr(&request->named),
                                .projection = projection,
                                .limit = PICKED_AT_ONCE + 1 },
                              LQ_LIST_CLUSTERS };
    return lq_names_add_list(projection, "JobsPresent TotalSubmitProcs JobMaterializeNextProcId", err);
}

void q_named_free(struct q_named *named)
{
    free(named->ids.items);
    free(named->likely.items);
}

static int pick(lq_queue *queue, const lq_ids *ids, const lq_names *projection, lq_store *store, lq_ads *jobs,
                lq_error *err)
{
    lq_id_range ranges[PICKED_AT_ONCE];
    lq_ids some = { ranges };
    const lq_query query = { .ids = &some, .projection = projection };
    size_t size = 0;

    for (size_t i = 0; i < ids->count; i++)
        for (int64_t proc = ids->items[i].first; proc <= ids->items[i].last; proc++) {
            if (some.count == 0 || proc == ids->items[i].first)
                ranges[some.count++] = (lq_id_range){ ids->items[i].cluster, (int32_t)proc };
            ranges[some.count - 1].last = (int32_t)proc;
            if (++size < PICKED_AT_ONCE)
                continue;
            if (lq_queue_jobs(queue, &query, store, jobs, err) < 0)
                return -1;
            size = some.count = 0;
        }
    return size > 0 ? lq_queue_jobs(queue, &query, store, jobs, err) : 0;
}

/* Whether the whole clusters have as many jobs here as the schedd said. */
static bool is_complete(const struct q_named *named, const lq_ads *jobs)
{
    int64_t found = 0;
    lq_job_id id;

    for (size_t i = 0; i < jobs->count; i++)
        found += lq_ad_job_id(jobs->items[i], &id) &&
                 lq_ids_contain(&named->ids, (lq_job_id){ id.cluster, LQ_CLUSTER_AD });
    return found == named->present;
}

static int add_first_jobs(const lq_ads *jobs, lq_ids *firsts, lq_error *err)
{
    for (size_t i = 0; i < jobs->count; i++) {
        lq_job_id id;

        if (lq_ad_job_id(jobs->items[i], &id) &&
            (firsts->count == 0 || firsts->items[firsts->count - 1].cluster != id.cluster) &&
            lq_ids_add(firsts, (lq_id_range){ id.cluster, id.proc, id.proc }, err) < 0)
            return -1;
    }
    return 0;
}

/* Put each of `full` in the place of the job with its id. Both are sorted. */
static void replace_jobs(lq_ads *jobs, const lq_ads *full)
{
    lq_job_id have, wanted;

    for (size_t i = 0, k = 0; i < jobs->count && k < full->count; i++)
        if (lq_ad_job_id(jobs->items[i], &have) && lq_ad_job_id(full->items[k], &wanted) &&
            lq_job_id_compare(have, wanted) == 0)
            jobs->items[i] = full->items[k++];
}

static uint64_t queue_size(const struct q_listing *listing)
{
    return listing->summary ? (uint64_t)lq_ad_int(listing->summary, "AllusersJobs") : listing->ads.count;
}

/* A batch needs the status of every job, but the rest only from the first job of each cluster. */
static int read_batches(lq_queue *queue, const lq_query *query, lq_store *store, struct q_listing *listing,
                        lq_error *err)
{
    lq_names status = { 0 };
    lq_ids firsts = { 0 };
    lq_ads full = { 0 };
    const lq_query every = { query->ids, query->constraint, &status },
                   rest = { &firsts, NULL, query->projection };
    int rc = -1;

    if (lq_names_add(&status, LQ_STR("JobStatus"), err) == 0 &&
        lq_queue_jobs(queue, &every, store, &listing->ads, err) == 0 &&
        add_first_jobs(&listing->ads, &firsts, err) == 0)
        rc = is_cheaper_to_pick(firsts.count, queue_size(listing))
                 ? pick(queue, &firsts, query->projection, store, &full, err)
                 : lq_queue_jobs(queue, &rest, store, &full, err);
    replace_jobs(&listing->ads, &full);
    free(full.items);
    free(status.items);
    free(firsts.items);
    return rc;
}

static int read_queue(lq_queue *queue, const lq_query *query, const struct q_named *named, bool for_batches,
                      lq_store *store, struct q_listing *listing, lq_error *err)
{
    if (query->ids == &named->ids && !query->constraint &&
        is_cheaper_to_pick(lq_ids_size(&named->likely), queue_size(listing))) {
        if (pick(queue, &named->likely, query->projection, store, &listing->ads, err) < 0)
            return -1;
        if (is_complete(named, &listing->ads))
            return 0;
        listing->ads.count = 0;
    }
    if (for_batches && (!query->ids || lq_ids_size(query->ids) > PICKED_AT_ONCE))
        return read_batches(queue, query, store, listing, err);
    return lq_queue_jobs(queue, query, store, &listing->ads, err);
}

int q_read(lq_schedd *schedd, const lq_query *query, const struct q_named *named, bool for_batches,
           lq_store *store, struct q_listing *listing, lq_error *err)
{
    if (query->ids && query->ids->count == 0)
        return 0;

    lq_queue *queue = lq_queue_read(schedd, err);
    int rc = queue ? read_queue(queue, query, named, for_batches, store, listing, err) : -1;

    lq_queue_close(queue);
    return rc;
}
