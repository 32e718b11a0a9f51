/* Submit's clauses are generated for the old head and for the new, and the job gets the difference. */
#include "job/platform.h"

#include <stdlib.h>

#include "job/author.h"
#include "job/generate.h"
#include "job/request.h"

enum { BEFORE, AFTER, HEADS };

/* The clauses on one side of the resource block. */
typedef struct {
    lq_clauses generated[HEADS];
    size_t next; /* of generated[AFTER], the first that has not had its turn */
} side;

/* The submit host's Arch and OpSys need not be ours. */
static bool is_alike(const lq_expr *a, const lq_expr *b)
{
    const lq_expr *x = lq_expr_unwrap(a), *y = lq_expr_unwrap(b);

    if (x->kind == LQ_EXPR_EQUAL && y->kind == LQ_EXPR_EQUAL && x->args[1]->kind == LQ_EXPR_LITERAL &&
        y->args[1]->kind == LQ_EXPR_LITERAL)
        return lq_expr_same(x->args[0], y->args[0]);
    return lq_expr_same(a, b);
}

static size_t place_in(const lq_clauses *clauses, const lq_expr *expr)
{
    size_t i = 0;

    while (i < clauses->count && !is_alike(clauses->items[i].expr, expr))
        i++;
    return i;
}

static bool is_in(const lq_clauses *clauses, const lq_expr *expr)
{
    return place_in(clauses, expr) < clauses->count;
}

/* `text` is " && a && b", after a first operand that is only there to make a chain. */
static int split(lq_view *view, lq_buf *text, lq_clauses *clauses, lq_error *err)
{
    const lq_expr *expr = lq_buf_check(text, err) < 0
                              ? NULL
                              : lq_expr_parse(view->store, lq_buf_view(text), LQ_SYNTAX_OLD, err);

    lq_buf_free(text);
    return expr ? lq_clauses_inside(expr, clauses, err) : -1;
}

static int generate(lq_view *view, const lq_block *block, size_t first, const lq_expr *head,
                    const lq_head_edit *edit, lq_names *mentions, lq_clauses *platform, lq_clauses *tail,
                    lq_error *err)
{
    lq_buf before = { 0 }, after = { 0 };
    int rc = head ? lq_expr_refs(head, LQ_REF_ANY, mentions, err) : 0;

    for (size_t i = first; rc == 0 && i < block->start; i++)
        if (block->clauses.items[i].expr->kind == LQ_EXPR_PARENS && lq_block_author(block, i) != LQ_BY_SUBMIT)
            rc = lq_expr_refs(block->clauses.items[i].expr, LQ_REF_ANY, mentions, err);
    if (rc == 0) {
        lq_buf_text(&before, "true");
        lq_buf_text(&after, "true");
        lq_platform_clauses(view, mentions, edit->arch ? edit->arch : "", edit->opsys ? edit->opsys : "",
                            &before);
        lq_tail_clauses(view, mentions, &after);
        rc = split(view, &before, platform, err) | split(view, &after, tail, err);
    }
    return rc;
}

/* Print the clauses that only the new head brings, up to this one. */
static void add_new(lq_view *view, side *s, size_t end, bool knows_platform, lq_buf *out)
{
    for (; s->next < end; s->next++) {
        const lq_expr *expr = s->generated[AFTER].items[s->next].expr;

        if (s->next == 0 || is_in(&s->generated[BEFORE], expr) || !knows_platform)
            continue;
        lq_print_operand(out, expr);
        lq_view_take_clause(view, &view->out->requirements.added, expr);
    }
}

static void print_side(lq_view *view, const lq_block *block, size_t first, size_t end, side *s, bool known,
                       lq_buf *out)
{
    const lq_clauses *wanted = &s->generated[AFTER];

    for (size_t i = first; i < end; i++) {
        const lq_expr *expr = block->clauses.items[i].expr;
        bool is_submits = lq_block_author(block, i) == LQ_BY_SUBMIT;

        if (is_submits && is_in(&s->generated[BEFORE], expr) && !is_in(wanted, expr)) {
            lq_view_take_clause(view, &view->out->requirements.dropped, expr);
            continue;
        }
        /* New clauses go after the site's part of the head, and before what a transform appended. */
        if (is_submits || i >= block->end)
            add_new(view, s, place_in(wanted, expr), known, out);
        lq_print_operand(out, expr);
    }
    add_new(view, s, wanted->count, known, out);
}

/* A resource that the head has only now come to name. lq_rederive sees to those that it no longer does. */
static void print_resource(lq_view *view, const lq_clause *clause, const lq_names mentions[HEADS],
                           lq_buf *out)
{
    const lq_name *resource = lq_view_name(view, "", lq_request_resource(clause->request));
    lq_derived *derived = &view->out->requirements;
    lq_shape shape = clause->shape;
    lq_buf text = { 0 };

    if (resource && shape != LQ_SHAPE_VM && lq_names_has(&mentions[AFTER], resource) &&
        !lq_names_has(&mentions[BEFORE], resource))
        shape = lq_shape_wanted(view, clause->request, true, LQ_SHAPE_NONE);
    if (shape == clause->shape) {
        lq_print_operand(out, clause->expr);
        return;
    }
    lq_view_take_clause(view, &derived->dropped, clause->expr);
    if (shape == LQ_SHAPE_NONE)
        return;
    lq_shape_print(&text, shape, clause->request);
    lq_buf_printf(out, " && %s", lq_buf_cstr(&text));
    lq_view_take(view, &derived->added, &text);
}

int lq_chain_with_head(lq_view *view, const lq_block *block, const lq_expr *old, lq_str head,
                       const lq_head_edit *edit, lq_buf *out, lq_error *err)
{
    const lq_expr *heads[HEADS] = { old, head.len > 0 ? lq_expr_parse(view->store, head, LQ_SYNTAX_OLD, err)
                                                      : NULL };
    side platform = { 0 }, tail = { 0 };
    lq_names mentions[HEADS] = { 0 };
    size_t first = old != NULL;
    int rc = head.len > 0 && !heads[AFTER] ? -1 : 0;

    for (size_t i = 0; rc == 0 && i < HEADS; i++)
        rc = generate(view, block, first, heads[i], edit, &mentions[i], &platform.generated[i],
                      &tail.generated[i], err);
    if (rc == 0) {
        lq_buf_printf(out, head.len > 0 ? "(%.*s)" : "%.*s", LQ_STR_ARG(head));
        print_side(view, block, first, block->start, &platform, edit->arch && edit->opsys, out);
        for (size_t i = block->start; i < block->end; i++)
            print_resource(view, &block->clauses.items[i], mentions, out);
        print_side(view, block, block->end, block->clauses.count, &tail, true, out);
    }
    for (size_t i = 0; i < HEADS; i++) {
        free(platform.generated[i].items);
        free(tail.generated[i].items);
        free(mentions[i].items);
    }
    return rc;
}
