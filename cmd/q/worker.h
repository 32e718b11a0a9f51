/* Fetching one schedd's jobs in a process of its own, so that many schedds are asked side by side. */
#ifndef Q_WORKER_H
#define Q_WORKER_H

#include <sys/types.h>

#include "q/request.h"

/* Starts as { 0 }. */
struct q_worker {
    pid_t pid;
    FILE *reply;
};

/* The worker has all the jobs, and has let the schedd go, before it waits for us to read them. */
int q_worker_start(struct q_worker *worker, struct q_request *request, struct cli *cli, lq_schedd *schedd,
                   lq_error *err);
/* As q_fetch. It ends the worker. */
int q_worker_collect(struct q_worker *worker, lq_store *store, struct q_listing *listing, lq_error *err);
/* End it unheard, if it is running. */
void q_worker_stop(struct q_worker *worker);

#endif
