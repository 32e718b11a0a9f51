/*
 * Submit writes: the user's and the site's clause, platform clauses, the block, then file transfer and the
 * like. The first two may look like any of the others, and transforms may add to either end or wrap the
 * whole, so position decides.
 */
#include "job/locate.h"

#include <stdlib.h>

#include "job/request.h"

enum { DEEPEST = 64, MOST_REFERENCES = 256 };

typedef struct {
    lq_view *view;
    lq_names followed;
    lq_block *best;
} search;

static bool is_for(const lq_clause *clause, lq_resource resource)
{
    return clause->request && lq_resource_of(lq_request_resource(clause->request)) == resource;
}

/* A first operand in parentheses can only be the user's or the site's. */
static bool is_platform(const lq_clauses *chain, size_t i)
{
    return i < chain->count && chain->items[i].shape == LQ_SHAPE_PLATFORM &&
           (i > 0 || chain->items[i].expr->kind != LQ_EXPR_PARENS);
}

/* From weak to strong. */
typedef enum {
    NO_SIGN,
    BEFORE_TRANSFER,
    OTHER_REQUEST,
    AFTER_PLATFORM,
    PLATFORM_AND_NEXT, /* a request or the transfer clause follows */
    MEMORY,
    DISK,
    PLATFORM_AND_SIZE
} sign;

/* What suggests that the block starts at this operand, which is not the first. */
static sign sign_at(const lq_clauses *chain, size_t i)
{
    static const lq_clause end = { 0 };
    const lq_clause *clause = i < chain->count ? &chain->items[i] : &end;
    sign size = is_for(clause, LQ_DISK) ? DISK : is_for(clause, LQ_MEMORY) ? MEMORY : NO_SIGN;

    if (is_platform(chain, i))
        return NO_SIGN;
    if (is_platform(chain, i - 1) && size != NO_SIGN)
        return PLATFORM_AND_SIZE;
    if (is_platform(chain, i - 1))
        return clause->request || clause->shape == LQ_SHAPE_TRANSFER ? PLATFORM_AND_NEXT : AFTER_PLATFORM;
    /* The site's clause stands right before the platform clauses. */
    if (is_platform(chain, i + 1) || (i > 1 && chain->items[i - 1].shape == LQ_SHAPE_VM))
        return NO_SIGN;
    if (clause->request)
        return size != NO_SIGN ? size : OTHER_REQUEST;
    return clause->shape == LQ_SHAPE_TRANSFER ? BEFORE_TRANSFER : NO_SIGN;
}

static bool continues(const lq_clause *before, const lq_clause *next)
{
    return next->request && (lq_clause_order(before, next) < 0 ||
                             (before->shape == LQ_SHAPE_VM && next->shape == LQ_SHAPE_VM));
}

static void place_in_chain(lq_block *block)
{
    const lq_clauses *chain = &block->clauses;
    sign best = NO_SIGN;

    for (size_t i = 1; i <= chain->count; i++) {
        sign found = sign_at(chain, i);

        /* The head's lookalikes come before a landmark; but of weak signs, the later are a transform's. */
        if (found > best || (found == best && found > AFTER_PLATFORM)) {
            best = found;
            block->start = i;
            block->transfers = false;
        }
        if (i == chain->count || chain->items[i].shape != LQ_SHAPE_TRANSFER)
            continue;
        block->transfers = true;
        /* Unless this was the site's clause, all that looks like a landmark from here on is a transform's. */
        if (best == PLATFORM_AND_SIZE || (best > AFTER_PLATFORM && !is_platform(chain, i + 1)))
            break;
    }
    block->end = block->start;
    if (block->end < chain->count && chain->items[block->end].request)
        while (++block->end < chain->count &&
               continues(&chain->items[block->end - 1], &chain->items[block->end]))
            ;
    if (best >= DISK || (best >= AFTER_PLATFORM && block->transfers))
        block->certainty = LQ_BLOCK_FIRM;
    else if (best > AFTER_PLATFORM)
        block->certainty = LQ_BLOCK_LIKELY;
    else if (best == AFTER_PLATFORM && block->depth == 0)
        block->certainty = LQ_BLOCK_BARE;
    else
        block->certainty = best == NO_SIGN ? LQ_BLOCK_NONE : LQ_BLOCK_GUESSED;
}

/*
 * A deeper place is either the user's lookalike or submit's inside a transform. It is taken for the second
 * only if it is complete, or if the outer place is next to nothing.
 */
static bool outdoes(const lq_block *deeper, const lq_block *outer)
{
    if (outer->certainty == LQ_BLOCK_BARE)
        return deeper->certainty >= LQ_BLOCK_LIKELY;
    return outer->certainty != LQ_BLOCK_FIRM && deeper->certainty == LQ_BLOCK_FIRM && deeper->transfers;
}

static int compare_places(const lq_block *a, const lq_block *b)
{
    if (b->certainty == LQ_BLOCK_NONE)
        return 1;
    if (a->depth == b->depth)
        return (int)a->certainty - (int)b->certainty;
    if (a->depth > b->depth)
        return outdoes(a, b) ? 1 : -1;
    return outdoes(b, a) ? -1 : 1;
}

static const lq_name *job_reference(const lq_expr *expr)
{
    if (expr->kind != LQ_EXPR_REF)
        return NULL;

    const lq_expr *scope = expr->count > 0 ? expr->args[0] : NULL;

    return !scope || (scope->kind == LQ_EXPR_REF && scope->count == 0 &&
                      strcasecmp(scope->name->text, "MY") == 0)
               ? expr->name
               : NULL;
}

static int look_in(search *s, const lq_name *holder, const lq_expr *expr, unsigned depth, lq_error *err);

static int follow(search *s, const lq_name *name, unsigned depth, lq_error *err)
{
    if (lq_names_has(&s->followed, name) || s->followed.count >= MOST_REFERENCES)
        return 0;
    if (!LQ_PUSH(&s->followed, name))
        return lq_fail_memory(err);

    const lq_expr *expr = lq_view_get(s->view, name);

    return expr ? look_in(s, name, expr, depth, err) : 0;
}

static int look_in(search *s, const lq_name *holder, const lq_expr *expr, unsigned depth, lq_error *err)
{
    if (depth > DEEPEST)
        return 0;
    if (job_reference(expr))
        return follow(s, expr->name, depth + 1, err);

    lq_block here = { .holder = holder, .chain = expr, .depth = depth };
    int rc = lq_clauses_inside(expr, &here.clauses, err);

    if (rc == 0 && expr->kind == LQ_EXPR_AND && (rc = lq_clauses_recognise(&here.clauses, err)) == 0)
        place_in_chain(&here);
    for (size_t i = 0; rc == 0 && here.certainty != LQ_BLOCK_FIRM && i < here.clauses.count; i++)
        if (here.clauses.items[i].shape == LQ_SHAPE_NONE)
            rc = look_in(s, holder, here.clauses.items[i].expr, depth + 1, err);

    int order = here.certainty == LQ_BLOCK_NONE ? -1 : compare_places(&here, s->best);

    s->best->several |= order == 0;
    free(here.clauses.items);
    here.clauses = (lq_clauses){ 0 };
    if (order > 0)
        *s->best = here;
    return rc;
}

/* Printing adds nothing between an expression and its parts, so the chain's text is in its holder's. */
static int find_text(lq_view *view, lq_block *block, lq_error *err)
{
    const lq_expr *whole = lq_view_get(view, block->holder);
    lq_buf chain = { 0 };

    if (whole)
        lq_expr_print(&block->text, whole, LQ_SYNTAX_OLD);
    lq_expr_print(&chain, block->chain, LQ_SYNTAX_OLD);

    const char *found = chain.failed ? NULL : strstr(lq_buf_cstr(&block->text), lq_buf_cstr(&chain));

    block->within = (lq_str){ found, chain.len };
    block->several |= found && strstr(found + 1, lq_buf_cstr(&chain));
    lq_buf_free(&chain);
    return found && !block->text.failed ? 0 : lq_fail_memory(err);
}

int lq_block_find(lq_view *view, lq_block *block, lq_error *err)
{
    const lq_name *requirements = lq_name_of(LQ_STR("Requirements"));
    search s = { .view = view, .best = block };

    *block = (lq_block){ 0 };

    int rc = requirements ? follow(&s, requirements, 0, err) : lq_fail_memory(err);

    free(s.followed.items);
    if (rc < 0 || !block->chain)
        return rc;
    if (find_text(view, block, err) < 0)
        return -1;
    if (block->several) {
        block->chain = NULL;
        block->end = block->start;
        return 0;
    }
    return lq_clauses_inside(block->chain, &block->clauses, err) < 0
               ? -1
               : lq_clauses_recognise(&block->clauses, err);
}

int lq_block_replace(lq_view *view, const lq_block *block, lq_buf *chain, lq_error *err)
{
    lq_derived *derived = &view->out->requirements;
    lq_buf text = { .failed = chain->failed };

    lq_buf_add(&text, block->text.data, (size_t)(block->within.ptr - block->text.data));
    lq_buf_str(&text, lq_buf_view(chain));
    lq_buf_text(&text, block->within.ptr + block->within.len);
    if (lq_buf_check(&text, err) == 0)
        derived->value = lq_attr_from_text(view->store, lq_name_str(block->holder), lq_buf_view(&text), err);
    derived->name = block->holder;
    lq_buf_free(&text);
    return derived->value ? 0 : -1;
}

void lq_block_free(lq_block *block)
{
    free(block->clauses.items);
    lq_buf_free(&block->text);
}
