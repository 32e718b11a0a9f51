/* Putting new jobs into a schedd's queue. */
#ifndef QUEUE_ENQUEUE_H
#define QUEUE_ENQUEUE_H

#include "queue/client.h"
#include "queue/newjob.h"

/* What a schedd offers to those who submit. It lasts as long as the schedd. */
typedef struct {
    bool factories;
    const lq_ad *commands; /* its extended submit commands, or NULL */
} lq_schedd_offer;

/* Ask on a connection that only reads. The schedd's version is known afterwards. */
int lq_schedd_ask_offer(lq_schedd *schedd, lq_schedd_offer *offer, lq_error *err);

/*
 * One pipelined transaction, during which the schedd serves nobody else. A refusal may be reported by a
 * later call, at the latest by the commit. After any failure, all that is left is to close it.
 */
typedef struct lq_enqueuer lq_enqueuer;

lq_enqueuer *lq_enqueue_open(lq_schedd *schedd, lq_schedd_offer *offer, lq_error *err);
int lq_enqueue_cluster(lq_enqueuer *enqueuer, int32_t *id, lq_error *err);
/* It must be the next proc of the latest cluster. A value that does not parse is never sent. */
int lq_enqueue_job(lq_enqueuer *enqueuer, const lq_new_job *job, lq_error *err);
/* Commit and hang up. The schedd owns its warning, which may be empty. */
int lq_enqueue_commit(lq_enqueuer *enqueuer, lq_str *warning, lq_error *err);
/* Unless it was committed, nothing stays queued. */
void lq_enqueue_close(lq_enqueuer *enqueuer);

#endif
