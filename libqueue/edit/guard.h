/*
 * Letting the schedd check that many jobs are still as planned, which holds it for less time than sending
 * their values to us would.
 */
#ifndef EDIT_GUARD_H
#define EDIT_GUARD_H

#include "queue/plan.h"

enum { LQ_MANY_JOBS = 2000 };

/* Starts as { 0 }. */
typedef struct {
    lq_buf constraint; /* true for just those of `ids` that are selected and hold the planned values */
    lq_ids ids;        /* none where a guard would not pay */
} lq_guard;

int lq_guard_make(const lq_plan *plan, lq_guard *guard, lq_error *err);
/* Narrow its ids to those for which it holds. */
int lq_guard_narrow(lq_guard *guard, lq_queue *queue, lq_store *store, lq_error *err);
void lq_guard_free(lq_guard *guard);

#endif
