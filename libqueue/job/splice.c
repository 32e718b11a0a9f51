#include "job/splice.h"

#include <stdlib.h>

#include "job/request.h"
#include "job/rules.h"

typedef struct {
    lq_view *view;
    const lq_block *block;
    const lq_names *requests;
    lq_names mentions;
    lq_clauses clauses; /* of the new block; those not written yet have no `expr` */
} splice;

/* What the user's and the site's clauses name. Submit puts each of the two in parentheses. */
static int gather_mentions(splice *s, lq_error *err)
{
    for (size_t i = 0; i < s->block->start; i++) {
        const lq_expr *expr = s->block->clauses.items[i].expr;

        if (expr->kind == LQ_EXPR_PARENS && lq_expr_refs(expr, LQ_REF_ANY, &s->mentions, err) < 0)
            return -1;
    }
    return 0;
}

static void print_clause(lq_buf *out, const lq_clause *clause)
{
    if (clause->expr)
        lq_expr_print(out, clause->expr, LQ_SYNTAX_OLD);
    else
        lq_shape_print(out, clause->shape, clause->request);
}

static void record(splice *s, lq_texts *texts, const lq_clause *clause)
{
    lq_buf text = { 0 };

    print_clause(&text, clause);
    lq_view_take(s->view, texts, &text);
    s->view->out->essential |= lq_names_has(s->requests, clause->request) &&
                               !lq_request_is_basic(lq_request_resource(clause->request));
}

static lq_shape shape_for(splice *s, const lq_clause *now)
{
    const lq_name *resource = lq_view_name(s->view, "", lq_request_resource(now->request));

    if (!resource || now->shape == LQ_SHAPE_VM)
        return now->shape;
    if (lq_names_has(s->requests, now->request))
        return lq_shape_wanted(s->view, now->request, lq_names_has(&s->mentions, resource), now->shape);

    /* A request that the edit does not name only loses a clause that an earlier edit plainly left behind. */
    const lq_expr *value = lq_view_get(s->view, now->request);

    if (now->shape == LQ_SHAPE_DISK_USAGE || now->shape == LQ_SHAPE_TOTAL_DISK ||
        (value && value->kind != LQ_EXPR_LITERAL))
        return now->shape;
    if (lq_shape_wanted(s->view, now->request, lq_names_has(&s->mentions, resource), now->shape) ==
        LQ_SHAPE_NONE)
        return LQ_SHAPE_NONE;
    return now->shape;
}

/* Put into the new block what `now` should become. Its shape is LQ_SHAPE_NONE if there is no clause yet. */
static void renew(splice *s, const lq_clause *now)
{
    lq_derived *derived = &s->view->out->requirements;
    lq_clause next = { .shape = shape_for(s, now), .request = now->request };

    if (next.shape == now->shape)
        next = *now;
    else if (now->shape != LQ_SHAPE_NONE)
        record(s, &derived->dropped, now);
    if (next.shape == LQ_SHAPE_NONE)
        return;
    if (next.shape != now->shape)
        record(s, &derived->added, &next);
    if (!LQ_PUSH(&s->clauses, next)) {
        s->view->failed = true;
        return;
    }

    lq_clause *place = &s->clauses.items[s->clauses.count - 1];

    for (; place > s->clauses.items && lq_clause_order(place - 1, &next) > 0; place--)
        place[0] = place[-1];
    *place = next;
}

static void renew_all(splice *s)
{
    const lq_clause *first = s->block->clauses.items + s->block->start;
    const lq_clause *end = s->block->clauses.items + s->block->end;

    for (const lq_clause *clause = first; clause < end; clause++)
        renew(s, clause);
    for (size_t i = 0; i < s->requests->count; i++) {
        const lq_clause *clause = first;

        while (clause < end && clause->request->key != s->requests->items[i]->key)
            clause++;
        if (clause == end)
            renew(s, &(lq_clause){ .request = s->requests->items[i] });
    }
}

static void print_chain(const splice *s, lq_buf *out)
{
    const lq_block *block = s->block;

    /* The block never starts a chain, so something always comes before it. */
    for (size_t i = 0; i <= block->clauses.count; i++) {
        for (size_t k = 0; i == block->start && k < s->clauses.count; k++) {
            lq_buf_text(out, " && ");
            print_clause(out, &s->clauses.items[k]);
        }
        if (i < block->start || (i >= block->end && i < block->clauses.count)) {
            lq_buf_text(out, i > 0 ? " && " : "");
            print_clause(out, &block->clauses.items[i]);
        }
    }
}

int lq_block_rederive(lq_view *view, const lq_block *block, const lq_names *requests, lq_error *err)
{
    const lq_derived *derived = &view->out->requirements;
    splice s = { .view = view, .block = block, .requests = requests };
    int rc = gather_mentions(&s, err);

    if (rc == 0)
        renew_all(&s);
    if (rc == 0 && derived->dropped.count + derived->added.count > 0) {
        lq_buf chain = { 0 };

        print_chain(&s, &chain);
        rc = lq_block_replace(view, block, &chain, err);
        lq_buf_free(&chain);
    }
    free(s.mentions.items);
    free(s.clauses.items);
    return rc;
}
