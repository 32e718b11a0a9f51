/* Talking to the schedd and the collector. Every network wait has a time limit. */
#ifndef QUEUE_CLIENT_H
#define QUEUE_CLIENT_H

#include "queue/config.h"
#include "queue/jobid.h"

typedef struct lq_schedd lq_schedd;
typedef struct lq_queue lq_queue;

/* `name` and `pool` are the arguments of -name and -pool, or NULL. The configuration must outlive it. */
lq_schedd *lq_schedd_locate(lq_config *config, const char *name, const char *pool, lq_error *err);
const char *lq_schedd_name(const lq_schedd *schedd);
void lq_schedd_free(lq_schedd *schedd);

typedef struct {
    const lq_ids *ids;          /* normalized; NULL for any id */
    const char *constraint;     /* NULL for none. Text that does not parse is refused before it is sent */
    const lq_names *projection; /* NULL for whole ads. Replies hold at least these, and what they refer to */
    size_t limit;               /* daemons may stop after so many ads; 0 for all */
} lq_query;

/* Append the matching cluster ads, sorted. They include factories that have no job at the moment. */
int lq_schedd_clusters(lq_schedd *schedd, const lq_query *query, lq_store *store, lq_ads *clusters,
                       lq_error *err);

typedef struct {
    /* Constraints for the caller's jobs, owned by the schedd; NULL for all jobs, as for a superuser. */
    const char *my_jobs;     /* those that condor_qedit would edit */
    const char *listed_jobs; /* those that condor_q would list */
    uint64_t jobs;           /* in the whole queue */
} lq_queue_summary;

/* Ask who the schedd takes us for and how long its queue is. It does not walk the queue. */
int lq_schedd_summary(lq_schedd *schedd, lq_queue_summary *summary, lq_error *err);

/* Ask for a negotiation cycle. It is a hint that newer schedds ignore, so it cannot fail. */
void lq_schedd_reschedule(lq_schedd *schedd);

/*
 * A connection to the job queue. A reader sees one snapshot. A writer is one transaction, and the schedd
 * serves nobody else until it is closed: plan first, and never wait for the user. Reads see committed
 * values only, and must come before the first change. After any failure, all that is left is to close it.
 */
lq_queue *lq_queue_read(lq_schedd *schedd, lq_error *err);
lq_queue *lq_queue_write(lq_schedd *schedd, lq_error *err);
/* Whichever costs less, for a caller who may write, to read a projection of these jobs. NULL means any. */
lq_queue *lq_queue_glance(lq_schedd *schedd, const lq_ids *ids, lq_error *err);
/* Abort whatever was not committed, and hang up. */
void lq_queue_close(lq_queue *queue);

/*
 * Append the matching jobs, sorted by id, each with its ClusterId and ProcId. It takes the cheapest route:
 * a few listed jobs are fetched without a walk of the queue. A reply that is cut short is a failure.
 * The case of a projected name may differ from one call to the next.
 */
int lq_queue_jobs(lq_queue *queue, const lq_query *query, lq_store *store, lq_ads *jobs, lq_error *err);
/* Append the whole ad of each of these clusters that exists, in the order given. */
int lq_queue_clusters(lq_queue *queue, const int32_t *ids, size_t count, lq_store *store, lq_ads *clusters,
                      lq_error *err);

typedef enum {
    LQ_SET_FORWARD = 4,  /* tell a running job's shadow */
    LQ_SET_TRIAL = 32,   /* only check and count */
    LQ_SET_CLUSTER = 128 /* on a factory's own ad: its later jobs get the value */
} lq_set_flag;

typedef struct {
    lq_job_id id;
    const lq_attr *attr;
    bool allowed; /* the answer */
    enum {
        LQ_TRY_SET,
        LQ_TRY_IN_EARNEST, /* set it and take that back, for what a mere trial does not check */
        LQ_TRY_DELETE      /* likewise */
    } way;
} lq_permission;

/* Ask, in one round trip, whether each of these sets would be allowed. It changes nothing. */
int lq_queue_permitted(lq_queue *queue, lq_permission *checks, size_t count, lq_error *err);

/*
 * Changes are pipelined, so a refusal may be reported by a later call, at the latest by the commit, which
 * then applies nothing. A value that does not parse, or that the wire cannot carry, is never sent.
 */
int lq_queue_set(lq_queue *queue, lq_job_id id, const lq_attr *attr, unsigned flags, lq_error *err);
int lq_queue_delete(lq_queue *queue, lq_job_id id, const lq_name *name, lq_error *err);
/* Set it on each matching job, and fail with LQ_E_CONFLICT unless there are `jobs`. It walks the queue. */
int lq_queue_set_where(lq_queue *queue, const char *constraint, uint64_t jobs, const lq_attr *attr,
                       unsigned flags, lq_error *err);
/* The same as the first change, but 1 if so many matched, and else 0 with the transaction empty again. */
int lq_queue_set_if(lq_queue *queue, const char *constraint, uint64_t jobs, const lq_attr *attr,
                    unsigned flags, lq_error *err);
/* Commit and hang up; the queue must still be closed. LQ_E_UNSETTLED if it may or may not have happened. */
int lq_queue_commit(lq_queue *queue, lq_error *err);

#endif
