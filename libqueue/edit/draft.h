/* One group in the making: what an edit does to one job, and what that rests on. */
#ifndef EDIT_DRAFT_H
#define EDIT_DRAFT_H

#include "queue/plan.h"

typedef struct {
    lq_edit *edit;
    const lq_ad *job;
    bool is_cluster;
    const lq_ad *edited; /* with the changes so far */
    lq_group *group;
    lq_names *reads;
} lq_draft;

/* Fill the group with the edit's assignments, those of `recipe` unless it is NULL, and what follows. */
int lq_draft_fill(lq_draft *draft, const lq_assignments *recipe, lq_error *err);

/* From the job as it was; the name is noted. NULL also when memory runs out, which fails the draft later. */
const lq_attr *lq_draft_read(lq_draft *draft, const lq_name *name);
int lq_draft_note(lq_draft *draft, lq_error *err, const char *format, ...) LQ_PRINTF(3, 4);

#endif
