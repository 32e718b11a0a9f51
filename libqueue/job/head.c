/* Adding and removing the user's own clauses, which stand in the first operand of submit's chain. */
#include <stdlib.h>

#include "job/author.h"
#include "job/platform.h"

typedef struct {
    lq_view *view;
    const lq_head_edit *edit;
    lq_block block;
    const lq_expr *head; /* NULL if the user has no clause yet */
    lq_buf text;         /* of the new head, without its parentheses */
} rewrite;

static bool is_among(const lq_conditions *conditions, const lq_expr *expr)
{
    for (size_t i = 0; i < conditions->count; i++)
        if (lq_expr_same(conditions->items[i].expr, lq_expr_unwrap(expr)))
            return true;
    return false;
}

int lq_head_edit_add(lq_conditions *clauses, const lq_expr *expr, lq_error *err)
{
    return lq_conjuncts(expr, LQ_BY_USER, clauses, err);
}

/* Print an expression less the clauses to drop; nothing if no clause is left. */
static int print_kept(rewrite *r, const lq_expr *expr, lq_error *err)
{
    lq_buf *out = &r->text;
    size_t start = out->len;
    lq_clauses parts = { 0 };

    if (is_among(&r->edit->drop, expr)) {
        lq_view_take_clause(r->view, &r->view->out->requirements.dropped, expr);
        return 0;
    }
    if (lq_expr_unwrap(expr)->kind != LQ_EXPR_AND) {
        lq_expr_print(out, expr, LQ_SYNTAX_OLD);
        return 0;
    }

    bool wrapped = expr->kind == LQ_EXPR_PARENS, any = false;
    int rc = lq_clauses_inside(expr, &parts, err);

    for (size_t i = 0; rc == 0 && i < parts.count; i++) {
        size_t before = out->len;

        lq_buf_text(out, any ? " && " : wrapped ? "(" : "");

        size_t after = out->len;

        rc = print_kept(r, parts.items[i].expr, err);
        any |= out->len > after;
        out->len = out->len > after ? out->len : before;
    }
    lq_buf_text(out, wrapped && out->len > start ? ")" : "");
    free(parts.items);
    return rc;
}

static int write_head(rewrite *r, lq_error *err)
{
    lq_conditions present = { 0 }, wanted = { 0 };
    int rc = r->head ? lq_conjuncts(r->head, LQ_BY_USER, &present, err) : 0;

    for (size_t i = 0; rc == 0 && i < r->edit->add.count; i++) {
        lq_condition clause = r->edit->add.items[i];

        if ((!is_among(&present, clause.expr) || is_among(&r->edit->drop, clause.expr)) &&
            !is_among(&wanted, clause.expr) && !LQ_PUSH(&wanted, clause))
            rc = lq_fail_memory(err);
    }

    bool wraps =
        r->head && wanted.count > 0 && r->head->kind > LQ_EXPR_AND && !is_among(&r->edit->drop, r->head);

    lq_buf_text(&r->text, wraps ? "(" : "");
    if (rc == 0 && r->head)
        rc = print_kept(r, r->head, err);
    lq_buf_text(&r->text, wraps ? ")" : "");
    for (size_t i = 0; i < wanted.count; i++) {
        const lq_expr *expr = wanted.items[i].expr;

        if (r->text.len > 0 || wanted.count > 1)
            lq_print_operand(&r->text, expr);
        else
            lq_expr_print(&r->text, expr, LQ_SYNTAX_OLD);
        lq_view_take_clause(r->view, &r->view->out->requirements.added, expr);
    }
    free(present.items);
    free(wanted.items);
    return rc;
}

/* A user's test of Arch or OpSys can print just like submit's; asking to drop it shows whose it is. */
static const lq_expr *find_head(const rewrite *r)
{
    const lq_block *block = &r->block;

    if (!block->chain)
        return lq_view_find(r->view, "Requirements");

    const lq_expr *first = block->clauses.items[0].expr;

    return lq_block_author(block, 0) <= LQ_BY_USER_OR_SITE ||
                   (first->kind == LQ_EXPR_PARENS && is_among(&r->edit->drop, first))
               ? first->args[0]
               : NULL;
}

static int explain(rewrite *r, lq_error *err)
{
    const lq_derived *derived = &r->view->out->requirements;
    lq_conditions own = { 0 }, all = { 0 };
    lq_buf text = { 0 };
    int rc = r->head ? lq_conjuncts(r->head, LQ_BY_USER, &own, err) : 0;

    if (rc == 0)
        rc = lq_job_conditions(r->view->store, r->view->ad, &all, err);
    for (size_t i = 0; rc == 0 && i < r->edit->drop.count; i++, text.len = 0) {
        const lq_expr *expr = r->edit->drop.items[i].expr;

        lq_expr_print(&text, expr, LQ_SYNTAX_OLD);
        if (!is_among(&own, expr))
            lq_view_note(
                r->view,
                is_among(&all, expr)
                    ? "%s stays: it is outside the first operand, which alone is taken for the user's"
                    : "Requirements has no clause %s",
                lq_buf_cstr(&text));
    }
    if (r->head && derived->dropped.count + derived->added.count > 0 &&
        (!r->block.chain || lq_block_author(&r->block, 0) == LQ_BY_USER_OR_SITE))
        lq_view_note(r->view, "the first clause of Requirements is taken for the user's; if the submit file "
                              "had no requirements, it is the site's APPEND_REQUIREMENTS");
    r->view->failed |= text.failed;
    lq_buf_free(&text);
    free(own.items);
    free(all.items);
    return rc;
}

static int store_result(rewrite *r, lq_error *err)
{
    lq_derived *derived = &r->view->out->requirements;
    lq_str head = lq_buf_view(&r->text);
    lq_buf chain = { 0 };

    if (lq_buf_check(&r->text, err) < 0)
        return -1;
    if (!r->block.chain) {
        derived->value = lq_attr_from_text(r->view->store, LQ_STR("Requirements"),
                                           head.len > 0 ? head : LQ_STR("true"), err);
        derived->name = derived->value ? lq_attr_name(derived->value) : NULL;
        return derived->value ? 0 : -1;
    }

    int rc = lq_chain_with_head(r->view, &r->block, r->head, head, r->edit, &chain, err);

    if (rc == 0)
        rc = lq_block_replace(r->view, &r->block, &chain, err);
    lq_buf_free(&chain);
    return rc;
}

int lq_head_change(lq_store *store, const lq_ad *job, const lq_head_edit *edit, lq_derivation *out,
                   lq_error *err)
{
    lq_view view = { .store = store, .ad = job, .out = out };
    rewrite r = { .view = &view, .edit = edit };

    *out = (lq_derivation){ .essential = true };

    int rc = lq_block_find(&view, &r.block, err);

    if (rc == 0) {
        r.head = find_head(&r);
        rc = write_head(&r, err) < 0 ? -1 : explain(&r, err);
    }
    if (rc == 0 && out->requirements.dropped.count + out->requirements.added.count > 0)
        rc = store_result(&r, err);
    out->guessed = out->requirements.name && r.block.certainty == LQ_BLOCK_GUESSED;
    lq_block_free(&r.block);
    lq_buf_free(&r.text);
    return rc == 0 && view.failed ? lq_fail_memory(err) : rc;
}

int lq_head_edit_requests(const lq_head_edit *edit, lq_names *requests, lq_error *err)
{
    const lq_conditions *lists[] = { &edit->add, &edit->drop };
    lq_view view = { 0 };
    lq_names refs = { 0 };
    int rc = 0;

    for (size_t i = 0; i < LQ_COUNT(lists); i++)
        for (size_t k = 0; rc == 0 && k < lists[i]->count; k++)
            rc = lq_expr_refs(lists[i]->items[k].expr, LQ_REF_ANY, &refs, err);
    for (size_t i = 0; rc == 0 && i < refs.count; i++) {
        const lq_name *request = lq_view_name(&view, "Request", lq_name_str(refs.items[i]));

        rc = request ? lq_names_add(requests, lq_name_str(request), err) : lq_fail_memory(err);
    }
    free(refs.items);
    return rc;
}
