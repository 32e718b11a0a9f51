/* The schedd's query command. It is slower than reading the queue, but can count, limit and group. */
#ifndef QUEUE_LISTING_H
#define QUEUE_LISTING_H

#include "queue/client.h"

typedef enum {
    LQ_LIST_JOBS,
    LQ_LIST_NOTHING, /* only count the jobs */
    LQ_LIST_CLUSTERS,
    LQ_LIST_CLUSTERS_AND_JOBS,
    LQ_LIST_JOBSETS,
    LQ_LIST_AUTOCLUSTERS,
    LQ_LIST_GROUPS /* an ad for each combination of the projected values, which the constraint then sees */
} lq_list_kind;

typedef struct lq_listing {
    lq_query query;
    lq_list_kind kind;
    bool mine;  /* only the caller's jobs, unless the schedd takes the caller for a superuser */
    bool brief; /* count no job, which spares the schedd a walk of its queue; the other totals stand */
    /* Asked in its place if the schedd proves far. Its `mine` must be the same. */
    const struct lq_listing *from_afar;

    /* Work to do while the schedd prepares a short reply. It must leave no queue open. */
    int (*meanwhile)(void *context, lq_error *err);
    void *context;
} lq_listing;

/*
 * Append the ads in the schedd's order, and return the ad that ends the reply. That counts the jobs, as Jobs,
 * Idle, AllusersJobs, MyJobs and so on. `ads` may be NULL if nothing is listed.
 */
const lq_ad *lq_schedd_list(lq_schedd *schedd, const lq_listing *listing, lq_store *store, lq_ads *ads,
                            lq_error *err);
/* Whether the last connection took so long to open that another would cost more than most replies. */
bool lq_schedd_is_far(const lq_schedd *schedd);
/* Add the condition that `mine` came to, if any, to a constraint. */
void lq_require_my_jobs(lq_buf *constraint, const lq_ad *summary);

#endif
