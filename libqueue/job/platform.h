/* The clauses around the resource block, some of which submit leaves out when the user's own name them. */
#ifndef JOB_PLATFORM_H
#define JOB_PLATFORM_H

#include "job/locate.h"

/*
 * Append the block's chain with `head` in place of the user's clause `old`. Either may be empty. The view's
 * derivation learns which of submit's clauses go and come.
 */
int lq_chain_with_head(lq_view *view, const lq_block *block, const lq_expr *old, lq_str head,
                       const lq_head_edit *edit, lq_buf *out, lq_error *err);

#endif
