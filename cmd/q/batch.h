/* Jobs folded into batches: a DAG with its nodes, one owner's clusters of one name, or a cluster alone. */
#ifndef Q_BATCH_H
#define Q_BATCH_H

#include "queue/jobid.h"

enum q_counter { Q_DONE, Q_ACTIVE, Q_WAITING, Q_HELD, Q_TOTAL, Q_COUNTERS };

struct q_batch {
    const lq_ad *ad; /* of its first job */
    int32_t cluster;
    int64_t counts[Q_COUNTERS];
    bool unsized;          /* some cluster does not say how many jobs it had */
    lq_job_id first, last; /* of the jobs other than DAGMan's own */
};

/* Starts as { 0 }; free(items) releases it. */
struct q_batches {
    struct q_batch *items;
    size_t count, cap;
};

/*
 * The jobs are sorted by id, and all but the first of a cluster need only JobStatus. If they are `partial`, a
 * job that is missing is not taken to be done. `firsts` gets the first job of each cluster.
 */
int q_fold(const lq_ads *jobs, bool partial, struct q_batches *batches, lq_ads *firsts, lq_error *err);

#endif
