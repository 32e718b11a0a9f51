#ifndef EDIT_RESOLVE_H
#define EDIT_RESOLVE_H

#include "queue/edit.h"

/* Take a keyword for an attribute if any of these jobs has one of that very name; note their requests. */
int lq_edit_resolve(lq_edit *edit, const lq_ads *jobs, lq_error *err);
/* Whether only a whole ad can show how a name should be spelt. */
bool lq_edit_needs_spelling(const lq_edit *edit);
int lq_edit_respell(lq_edit *edit, const lq_ads *jobs, lq_error *err);

#endif
