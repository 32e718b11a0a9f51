/* What the other commands ask of the analysis. */
#ifndef BETTER_ANALYZE_SERVICE_H
#define BETTER_ANALYZE_SERVICE_H

#include "common/cli.h"
#include "queue/pool.h"

/* Starts as { 0 }, which is the local pool. */
struct slot_source {
    const char *pool;
    const char *slotads; /* a file or a URL, in place of the collector */
    lq_form form;
};

struct slot_counts {
    size_t total, fit_now, fit_when_empty;
};

/* Count the slots for each of these whole job ads. */
int analyze_counts(struct cli *cli, const struct slot_source *source, const lq_ads *jobs,
                   struct slot_counts *counts, lq_error *err);
/* Report on whole ads of jobs that are not queued, and count those that can never run. */
int analyze_unqueued(struct cli *cli, const struct slot_source *source, const lq_ads *jobs, bool json,
                     size_t *never, lq_error *err);
/* Add the ids of the jobs that no slot would take even when empty. They are `jobs`, or else the query's. */
int analyze_unmatchable(struct cli *cli, const struct slot_source *source, const lq_ads *jobs,
                        lq_schedd *schedd, const lq_query *query, lq_ids *ids, lq_error *err);

#endif
