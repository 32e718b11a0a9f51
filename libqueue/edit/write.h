#ifndef EDIT_WRITE_H
#define EDIT_WRITE_H

#include "queue/edit.h"

/* Send the plan's changes, but no commit. */
int lq_plan_write(const lq_plan *plan, lq_queue *queue, lq_error *err);

#endif
