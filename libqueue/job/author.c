#include "job/author.h"

#include <stdlib.h>

/* Submit puts the user's clause and then the site's in parentheses, ahead of all that it generates. */
static bool is_head(const lq_block *block, size_t index)
{
    const lq_clause *clause = &block->clauses.items[index];

    return index < block->start && clause->expr->kind == LQ_EXPR_PARENS && clause->shape != LQ_SHAPE_PLATFORM;
}

lq_author lq_block_author(const lq_block *block, size_t index)
{
    const lq_clause *clause = &block->clauses.items[index];

    if (is_head(block, index))
        return index > 0 ? LQ_BY_SITE : is_head(block, 1) ? LQ_BY_USER : LQ_BY_USER_OR_SITE;
    if (index < block->start)
        return clause->shape == LQ_SHAPE_PLATFORM ? LQ_BY_SUBMIT : LQ_BY_SITE;
    if (index < block->end || (clause->shape >= LQ_SHAPE_TRANSFER && !clause->request))
        return LQ_BY_SUBMIT;
    return LQ_BY_SITE;
}

typedef struct {
    lq_view *view;
    const lq_block *block; /* NULL where there is none to look for */
    lq_conditions *conditions;
    bool followed;
} listing;

static int list(listing *l, const lq_expr *expr, lq_condition as, lq_error *err);

static int list_chain(const listing *l, lq_error *err)
{
    const lq_block *block = l->block;
    listing inner = { .conditions = l->conditions };

    for (size_t i = 0; i < block->clauses.count; i++) {
        const lq_clause *clause = &block->clauses.items[i];
        lq_condition as = { .author = lq_block_author(block, i) };

        as.request = as.author == LQ_BY_SUBMIT ? clause->request : NULL;
        if (list(&inner, clause->expr, as, err) < 0)
            return -1;
    }
    return 0;
}

static int list(listing *l, const lq_expr *expr, lq_condition as, lq_error *err)
{
    const lq_expr *bare = lq_expr_unwrap(expr), *held;
    lq_clauses parts = { 0 };

    if (l->block && bare == l->block->chain)
        return list_chain(l, err);
    if (l->block && !l->followed && bare->kind == LQ_EXPR_REF && bare->name->key == l->block->holder->key &&
        (held = lq_view_get(l->view, bare->name))) {
        l->followed = true;
        return list(l, held, as, err);
    }
    if (bare->kind != LQ_EXPR_AND) {
        as.expr = bare;
        return LQ_PUSH(l->conditions, as) ? 0 : lq_fail_memory(err);
    }

    int rc = lq_clauses_inside(bare, &parts, err);

    for (size_t i = 0; rc == 0 && i < parts.count; i++)
        rc = list(l, parts.items[i].expr, as, err);
    free(parts.items);
    return rc;
}

int lq_conjuncts(const lq_expr *expr, lq_author author, lq_conditions *conditions, lq_error *err)
{
    return list(&(listing){ .conditions = conditions }, expr, (lq_condition){ .author = author }, err);
}

int lq_job_conditions(lq_store *store, const lq_ad *job, lq_conditions *conditions, lq_error *err)
{
    lq_derivation reads = { 0 };
    lq_view view = { .store = store, .ad = job, .out = &reads };
    lq_block block;
    int rc = lq_block_find(&view, &block, err);
    const lq_attr *attr = lq_ad_find(job, "Requirements");
    const lq_expr *whole = attr ? lq_attr_expr(attr, NULL) : NULL;

    if (rc == 0 && whole)
        rc = list(&(listing){ &view, block.chain ? &block : NULL, conditions, false }, whole,
                  (lq_condition){ .author = block.chain ? LQ_BY_SITE : LQ_BY_USER_OR_SITE }, err);
    lq_block_free(&block);
    lq_derivation_free(&reads);
    return rc == 0 && view.failed ? lq_fail_memory(err) : rc;
}

void lq_print_operand(lq_buf *chain, const lq_expr *expr)
{
    bool wraps = expr->kind > LQ_EXPR_AND;

    lq_buf_printf(chain, "%s%s", chain->len > 0 ? " && " : "", wraps ? "(" : "");
    lq_expr_print(chain, expr, LQ_SYNTAX_OLD);
    lq_buf_text(chain, wraps ? ")" : "");
}
