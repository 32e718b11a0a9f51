#ifndef EDIT_DERIVE_H
#define EDIT_DERIVE_H

#include "edit/draft.h"

/* Add the changes to the user's clauses, and then those that follow in Requirements and RequireGPUs. */
int lq_draft_derive(lq_draft *draft, lq_error *err);

#endif
