#include "job/view.h"

#include <stdlib.h>

const lq_expr *lq_view_get(lq_view *view, const lq_name *name)
{
    lq_error err = { 0 };

    if (!name || lq_names_add(&view->out->reads, lq_name_str(name), &err) < 0) {
        view->failed = true;
        return NULL;
    }

    const lq_attr *attr = lq_ad_get(view->ad, name);
    const lq_expr *expr = attr ? lq_attr_expr(attr, &err) : NULL;

    view->failed |= err.code == LQ_E_MEMORY;
    if (expr && expr->kind == LQ_EXPR_LITERAL && expr->literal.type == LQ_UNDEFINED && !view->as_written)
        return NULL;
    return expr;
}

const lq_expr *lq_view_find(lq_view *view, const char *name)
{
    return lq_view_get(view, lq_name_of(lq_str_of(name)));
}

const lq_name *lq_view_name(lq_view *view, const char *prefix, lq_str tag)
{
    lq_buf text = { 0 };

    lq_buf_text(&text, prefix);
    lq_buf_str(&text, tag);

    const lq_name *name = text.failed ? NULL : lq_name_of(lq_buf_view(&text));

    view->failed |= !name;
    lq_buf_free(&text);
    return name;
}

lq_value lq_view_eval(lq_view *view, const lq_expr *expr)
{
    lq_arena *arena = lq_store_arena(view->store);
    lq_names refs = { 0 };
    lq_error err;

    view->failed |= lq_expr_refs(expr, LQ_REF_BARE | LQ_REF_MY, &refs, &err) < 0;
    for (size_t i = 0; i < refs.count; i++) {
        bool is_proc = strcasecmp(refs.items[i]->text, "ProcId") == 0;
        const lq_expr *next = lq_view_get(view, refs.items[i]);

        if (next)
            view->failed |= lq_expr_refs(next, LQ_REF_BARE | LQ_REF_MY, &refs, &err) < 0;
        else if (is_proc)
            lq_view_note(
                view, "the jobs to come all get the same Requirements, though the request depends on ProcId");
    }
    view->followed |= refs.count > 0;
    free(refs.items);

    lq_value value = lq_eval(expr, view->ad, NULL, arena);

    view->failed |= arena->failed;
    return value;
}

void lq_view_take(lq_view *view, lq_texts *texts, lq_buf *text)
{
    const char *copy = text->failed ? NULL : lq_arena_text(lq_store_arena(view->store), lq_buf_view(text));

    view->failed |= !copy || !LQ_PUSH(texts, copy);
    lq_buf_free(text);
}

void lq_view_take_clause(lq_view *view, lq_texts *texts, const lq_expr *clause)
{
    lq_buf text = { 0 };

    lq_expr_print(&text, clause, LQ_SYNTAX_OLD);
    lq_view_take(view, texts, &text);
}

void lq_view_note(lq_view *view, const char *format, ...)
{
    lq_buf text = { 0 };
    va_list args;

    va_start(args, format);
    lq_buf_vprintf(&text, format, args);
    va_end(args);
    lq_view_take(view, &view->out->notes, &text);
}
