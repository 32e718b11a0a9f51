#include "job/platform.h"

int lq_chain_with_head(lq_view *view, const lq_block *block, const lq_expr *old, lq_str head,
                       const lq_head_edit *edit, lq_buf *out, lq_error *err)
{
    (void)view, (void)edit;
    if (head.len > 0)
        lq_buf_printf(out, "(%.*s)", LQ_STR_ARG(head));
    for (size_t i = old != NULL; i < block->clauses.count; i++) {
        lq_buf_text(out, out->len > 0 ? " && " : "");
        lq_expr_print(out, block->clauses.items[i].expr, LQ_SYNTAX_OLD);
    }
    return lq_buf_check(out, err);
}
