/* Every wait for the network: each has a time limit, and ends when the work is cancelled. */
#ifndef CEDAR_WAIT_H
#define CEDAR_WAIT_H

#include <poll.h>

#include "queue/buf.h"
#include "queue/clock.h"

/* Fails if the work is cancelled, or has used the time that lq_limit_waits gave it. */
int lq_may_wait(lq_error *err);
/* As poll: how many are ready, 0 when the time ran out, or -1 for the causes of lq_may_wait. */
int lq_wait(struct pollfd *watched, size_t count, int timeout_ms, lq_error *err);

typedef void lq_task(void *argument);

/*
 * Wait for work that cannot be interrupted. It runs on another thread, so it may touch only its argument.
 * After a failure the argument is no longer the caller's: it is discarded whenever the work ends.
 */
int lq_wait_for_call(lq_task *work, lq_task *discard, void *argument, int timeout_ms, lq_error *err);

#endif
