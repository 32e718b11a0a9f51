#ifndef EDIT_FETCH_H
#define EDIT_FETCH_H

#include "queue/edit.h"

/* Plan the same edit for what has become of the planned jobs, and for any that edited factories have made. */
lq_plan *lq_plan_again(const lq_plan *plan, lq_queue *queue, lq_error *err);

#endif
