#ifndef EDIT_ASSIGN_H
#define EDIT_ASSIGN_H

#include "queue/edit.h"

/* Parse one assignment. A `text` of { NULL } removes the attribute. Only request_* keywords are known. */
int lq_assignment_parse(lq_edit *edit, lq_str name, lq_str text, lq_assignment *assignment, lq_error *err);
/* In place of any with the same name. */
int lq_assignments_put(lq_assignments *list, const lq_assignment *assignment, lq_error *err);
lq_assignment *lq_assignments_find(const lq_assignments *list, const lq_name *name);

/* Every attribute that the edit may set by name. */
int lq_edit_names(const lq_edit *edit, lq_names *names, lq_error *err);
/* Note what was probably meant. `text` is copied. */
void lq_edit_suggest(lq_edit *edit, const lq_assignment *assignment, const char *name, char op, lq_str text);
/* Make its keyword the name of the attribute. */
int lq_assignment_as_typed(lq_edit *edit, lq_assignment *assignment, lq_error *err);

#endif
