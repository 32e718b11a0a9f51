#ifndef EDIT_INPUTS_H
#define EDIT_INPUTS_H

#include "queue/plan.h"

/* Add the attributes that a plan of this edit reads, apart from those that they refer to. */
int lq_edit_inputs(const lq_edit *edit, const lq_target *target, lq_names *inputs, lq_error *err);
/* Whether it may read any attribute at all. */
bool lq_edit_reads_all(const lq_edit *edit);
bool lq_edit_removes(const lq_edit *edit);

#endif
