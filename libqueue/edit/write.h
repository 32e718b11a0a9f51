#ifndef EDIT_WRITE_H
#define EDIT_WRITE_H

#include "edit/guard.h"

/*
 * Send the plan's changes, and return 1. With a guard, return 0 instead, and leave the transaction empty,
 * unless the guard holds for all of its jobs.
 */
int lq_plan_write(const lq_plan *plan, lq_guard *guard, lq_queue *queue, lq_error *err);

#endif
