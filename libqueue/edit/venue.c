/* Telling one schedd from another. An address will not do, since it changes with every restart. */
#include <stdlib.h>

#include "queue/journal.h"

enum { SOME_CLUSTERS = 8 };

/* Any job's GlobalJobId starts with the name. */
static int read_samples(lq_schedd *schedd, lq_store *store, lq_ads *jobs, lq_error *err)
{
    lq_names projection = { 0 };
    lq_ads clusters = { 0 };
    lq_ids ids = { 0 };
    lq_queue *queue = NULL;
    lq_job_id id;
    bool ok = lq_names_add(&projection, LQ_STR("GlobalJobId"), err) == 0 &&
              lq_schedd_clusters(schedd, &(lq_query){ .projection = &projection, .limit = SOME_CLUSTERS },
                                 store, &clusters, err) == 0;

    for (size_t i = 0; ok && i < clusters.count; i++)
        ok = !lq_ad_job_id(clusters.items[i], &id) ||
             lq_ids_add(&ids, (lq_id_range){ id.cluster, 0, INT32_MAX }, err) == 0;
    ok = ok && (ids.count == 0 ||
                ((queue = lq_queue_read(schedd, err)) &&
                 lq_queue_jobs(queue, &(lq_query){ &ids, NULL, &projection }, store, jobs, err) == 0));
    lq_queue_close(queue);
    free(projection.items);
    free(clusters.items);
    free(ids.items);
    return ok ? 0 : -1;
}

int lq_venue_name(lq_schedd *schedd, lq_store *store, const char **name, lq_error *err)
{
    lq_ads jobs = { 0 };
    lq_str id;

    *name = lq_schedd_name(schedd);

    int rc = strchr(*name, ':') ? read_samples(schedd, store, &jobs, err) : 0;

    if (rc == 0 && jobs.count > 0 && lq_attr_string(lq_ad_find(jobs.items[0], "GlobalJobId"), &id) &&
        !(*name = lq_arena_text(lq_store_arena(store), (lq_str){ id.ptr, strcspn(id.ptr, "#") })))
        rc = lq_fail_memory(err);
    free(jobs.items);
    return rc;
}

bool lq_record_is_at(const lq_record *record, const lq_venue *venue)
{
    return strcasecmp(record->venue.schedd, venue->schedd) == 0 &&
           (!record->venue.spool || !venue->spool || strcmp(record->venue.spool, venue->spool) == 0);
}
