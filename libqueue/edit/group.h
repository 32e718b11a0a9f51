/* What an edit does to one job, worked out once for all jobs that are like it. */
#ifndef EDIT_GROUP_H
#define EDIT_GROUP_H

#include "queue/edit.h"
#include "util/table.h"

/* Starts as { .plan = ... }. */
typedef struct {
    lq_plan *plan;
    lq_names relevant; /* all that was read so far to make a group */
    lq_attrs key;
    lq_table known;
    const struct lq_known *last;
} lq_grouper;

/* The job's group, which is added to the plan if it is new. */
lq_group *lq_group_for(lq_grouper *grouper, const lq_ad *job, lq_error *err);
void lq_grouper_free(lq_grouper *grouper);

void lq_group_free(lq_group *group);
/* NULL if the group leaves the attribute alone. */
lq_change *lq_group_change(const lq_group *group, const lq_name *name);
void lq_change_free(lq_change *change);

/* The same text, or both absent. Spellings of the name differ from one kind of query to another. */
bool lq_same_value(const lq_attr *a, const lq_attr *b);
int lq_edit_names(const lq_edit *edit, lq_names *names, lq_error *err);

#endif
