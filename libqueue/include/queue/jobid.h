/* Job ids, and sets of them. */
#ifndef QUEUE_JOBID_H
#define QUEUE_JOBID_H

#include "queue/classad.h"

enum { LQ_CLUSTER_AD = -1 }; /* the proc of a cluster's own ad */

typedef struct {
    int32_t cluster, proc;
} lq_job_id;

/* A whole cluster is the range from LQ_CLUSTER_AD to INT32_MAX. */
typedef struct {
    int32_t cluster, first, last;
} lq_id_range;

static inline bool lq_range_is_whole(lq_id_range range)
{
    return range.first == LQ_CLUSTER_AD && range.last == INT32_MAX;
}

/* Starts as { 0 }; free(items) releases it. Call lq_ids_normalize between adding and reading. */
typedef struct {
    lq_id_range *items;
    size_t count, cap;
} lq_ids;

int lq_job_id_compare(lq_job_id a, lq_job_id b);
/* False if the ad has no ClusterId. With no ProcId it is a cluster ad. */
bool lq_ad_job_id(const lq_ad *ad, lq_job_id *id);
/* Keep the ads that have one of the ids and meet the constraint. Either may be NULL, and the second empty. */
int lq_ads_select(lq_ads *ads, const lq_ids *ids, const char *constraint, lq_store *store, lq_error *err);
/* Sort by id, stably; ads that have none come last, as in stock. */
int lq_ads_sort_by_id(lq_ads *ads, lq_error *err);
/* The place of the first of these sorted ads that does not come before `id`. */
size_t lq_ads_first_from(const lq_ads *ads, lq_job_id id);

int lq_ids_add(lq_ids *ids, lq_id_range range, lq_error *err);
/* Add "12", "12.3" and "12.0-199", any number of them, split by commas or white space. */
int lq_ids_parse(lq_ids *ids, lq_str text, lq_error *err);
/* Sort, and merge ranges that touch. */
void lq_ids_normalize(lq_ids *ids);
bool lq_ids_contain(const lq_ids *ids, lq_job_id id);
/* How many ids there are; a whole cluster counts as 2^31 + 1. */
uint64_t lq_ids_size(const lq_ids *ids);
/* As lq_ids_parse reads them. Past `limit` ranges, unless that is 0, it ends in " ...". */
void lq_ids_print(lq_buf *out, const lq_ids *ids, size_t limit);
/* A constraint that is true for exactly these ids, cluster ads too, and stays cheap however many. */
void lq_ids_constraint(lq_buf *out, const lq_ids *ids);
/* The same with no nested ad, for the query command, in which a nested ad of HTCondor 23 cannot see the job.
 */
void lq_ids_flat_constraint(lq_buf *out, const lq_ids *ids);

#endif
