#ifndef EDIT_FETCH_H
#define EDIT_FETCH_H

#include "edit/plan.h"

/* Read again the plan's cluster ads, and those of its jobs that `trusted` lacks. It may be NULL. */
int lq_fetch_again(const lq_plan *plan, const lq_ids *trusted, lq_queue *queue, lq_snapshot *snapshot,
                   lq_error *err);

/* Append the ids of the jobs that meet a constraint; `among` may be NULL. */
int lq_list_ids(lq_queue *queue, const lq_ids *among, lq_buf *constraint, lq_store *store, lq_ids *ids,
                lq_error *err);

#endif
