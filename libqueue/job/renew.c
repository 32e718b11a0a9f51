/* A new Requirements from a corrected submit file, keeping the clauses that the site put in the old one. */
#include <stdlib.h>

#include "job/author.h"

static bool has_clause(const lq_clauses *clauses, const lq_expr *expr)
{
    for (size_t i = 0; i < clauses->count; i++)
        if (lq_expr_same(clauses->items[i].expr, expr))
            return true;
    return false;
}

static int operands(const lq_expr *expr, lq_clauses *clauses, lq_error *err)
{
    if (expr->kind == LQ_EXPR_AND)
        return lq_clauses_inside(expr, clauses, err);
    return LQ_PUSH(clauses, ((lq_clause){ .expr = expr })) ? 0 : lq_fail_memory(err);
}

/*
 * A transform leaves the cluster ad as submit wrote it. So where that has a clause of the user's, it shows
 * which operand of the job's chain is the user's, even behind one that a transform put first.
 */
static size_t find_users_clause(const lq_block *job, const lq_block *cluster)
{
    if (!cluster->chain || lq_block_author(cluster, 0) > LQ_BY_USER_OR_SITE)
        return SIZE_MAX;
    for (size_t i = 0; i < job->start; i++)
        if (lq_expr_same(job->clauses.items[i].expr, cluster->clauses.items[0].expr))
            return i;
    return lq_block_author(job, 0) <= LQ_BY_USER_OR_SITE ? 0 : SIZE_MAX;
}

static int merge(lq_view *view, const lq_block *block, size_t users, const lq_clauses *wanted, lq_error *err)
{
    lq_derived *derived = &view->out->requirements;
    lq_buf chain = { 0 };

    for (size_t i = 0; i <= block->clauses.count; i++) {
        for (size_t k = 0; i == block->start && k < wanted->count; k++) {
            const lq_expr *expr = wanted->items[k].expr;

            lq_print_operand(&chain, expr);
            if (!has_clause(&block->clauses, expr))
                lq_view_take_clause(view, &derived->added, expr);
        }
        if (i == block->clauses.count || has_clause(wanted, block->clauses.items[i].expr))
            continue;
        if (i == users || lq_block_author(block, i) == LQ_BY_SUBMIT)
            lq_view_take_clause(view, &derived->dropped, block->clauses.items[i].expr);
        else
            lq_print_operand(&chain, block->clauses.items[i].expr);
    }

    int rc =
        derived->dropped.count + derived->added.count > 0 ? lq_block_replace(view, block, &chain, err) : 0;

    lq_buf_free(&chain);
    return rc;
}

/* With no generated clauses to go by, only a text that no transform has touched can be replaced. */
static int replace_whole(lq_view *view, const lq_ad *submitted, const lq_expr *wanted, lq_error *err)
{
    const lq_attr *original = lq_ad_find(submitted, "Requirements");
    const lq_expr *now = lq_view_find(view, "Requirements"),
                  *then = original ? lq_attr_expr(original, NULL) : NULL;
    lq_derived *derived = &view->out->requirements;
    lq_buf text = { 0 };

    if (now && lq_expr_same(now, wanted))
        return 0;
    if (now && (!then || !lq_expr_same(now, then))) {
        lq_view_note(view,
                     "Requirements is left alone: the file's part of it cannot be told from the site's");
        return 0;
    }
    lq_expr_print(&text, wanted, LQ_SYNTAX_OLD);
    if (lq_buf_check(&text, err) == 0)
        derived->value = lq_attr_from_text(view->store, LQ_STR("Requirements"), lq_buf_view(&text), err);
    derived->name = derived->value ? lq_attr_name(derived->value) : NULL;
    lq_buf_free(&text);
    return derived->value ? 0 : -1;
}

int lq_requirements_renew(lq_store *store, const lq_ad *job, const lq_ad *submitted, const lq_expr *wanted,
                          lq_derivation *out, lq_error *err)
{
    lq_view view = { .store = store, .ad = job, .out = out }, original = view;
    lq_block block = { 0 }, cluster = { 0 };
    lq_clauses clauses = { 0 };

    *out = (lq_derivation){ .essential = true };
    original.ad = submitted;

    bool ok = lq_block_find(&view, &block, err) == 0 && lq_block_find(&original, &cluster, err) == 0 &&
              operands(wanted, &clauses, err) == 0 &&
              (block.chain ? merge(&view, &block, find_users_clause(&block, &cluster), &clauses, err)
                           : replace_whole(&view, submitted, wanted, err)) == 0;

    free(clauses.items);
    lq_block_free(&block);
    lq_block_free(&cluster);
    return !ok ? -1 : view.failed || original.failed ? lq_fail_memory(err) : 0;
}
