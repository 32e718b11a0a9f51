/* Changes that are well-formed, but would ruin a job or be ignored. */
#ifndef EDIT_CHECK_H
#define EDIT_CHECK_H

#include "edit/draft.h"

/* Refuse a likely slip, unless the edit is forced, and note a possible one. */
int lq_check_change(lq_draft *draft, const lq_assignment *wish, const lq_change *change, lq_error *err);
/* If the attribute holds a string, suggest the value in quotes. */
void lq_suggest_quotes(lq_edit *edit, const lq_assignment *wish);
/* Add what lq_check_change reads for an attribute, apart from what its value refers to. */
int lq_check_inputs(const lq_name *name, lq_names *inputs, lq_error *err);

#endif
