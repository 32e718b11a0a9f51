#include "job/advice.h"

#include <stdlib.h>

#include "job/request.h"
#include "job/rules.h"

enum { LONGEST_QUOTE = 200 };

/* Where submit keeps the sizes of retry_request_memory and retry_request_disk. */
static const char *const retries[LQ_OTHER_RESOURCE + 1] = {
    [LQ_DISK] = "TransformBody_RequestDisk",
    [LQ_MEMORY] = "TransformBody_RequestMemory",
};

static const char *const vm_sizes[LQ_OTHER_RESOURCE + 1] = {
    [LQ_MEMORY] = "JobVMMemory",
    [LQ_CPUS] = "JobVM_VCPUS",
};

int lq_advice_inputs(const lq_name *request, lq_names *inputs, lq_error *err)
{
    const char *retry = retries[lq_resource_of(lq_request_resource(request))];

    return retry ? lq_names_add(inputs, lq_str_of(retry), err) : 0;
}

typedef struct {
    lq_view *view;
    const lq_block *block;
    lq_str tag;
    bool no_gpus; /* then any test of a GPU holds the job back */
} review;

static bool concerns(const review *r, const lq_name *name)
{
    lq_str text = lq_name_str(name), tag;

    if (lq_str_casecmp(text, r->tag) == 0)
        return true;
    return r->no_gpus && !lq_request_tag(text, &tag) &&
           (strcasestr(name->text, "GPU") || lq_str_has_caseprefix(text, LQ_STR("CUDA")));
}

static int review_clause(const review *r, const lq_expr *clause, lq_error *err)
{
    lq_names refs = { 0 };
    lq_buf text = { 0 };
    int rc = lq_expr_refs(clause, LQ_REF_BARE | LQ_REF_TARGET, &refs, err);

    for (size_t i = 0; rc == 0 && i < refs.count && text.len == 0; i++)
        if (concerns(r, refs.items[i]))
            lq_expr_print(&text, clause, LQ_SYNTAX_OLD);
    if (text.len > 0)
        lq_view_note(r->view, "Requirements keeps a test of %.*s that did not come from the request: %.*s%s",
                     LQ_STR_ARG(r->tag), LONGEST_QUOTE, lq_buf_cstr(&text),
                     text.len > LONGEST_QUOTE ? " ..." : "");
    r->view->failed |= text.failed;
    free(refs.items);
    lq_buf_free(&text);
    return rc;
}

/* Review each clause outside the block, opening as many levels as lead down to it. */
static int review_around(const review *r, const lq_expr *expr, unsigned depth, lq_error *err)
{
    bool is_chain = expr == r->block->chain;
    lq_clauses operands = { 0 };

    if (depth > 0 && expr->kind == LQ_EXPR_PARENS)
        return review_around(r, expr->args[0], depth - 1, err);
    if (!is_chain && (depth == 0 || (expr->kind != LQ_EXPR_AND && expr->kind != LQ_EXPR_OR)))
        return review_clause(r, expr, err);

    int rc = lq_clauses_split(expr, expr->kind, &operands, err);

    for (size_t i = 0; rc == 0 && i < operands.count; i++)
        if (!is_chain || i < r->block->start || i >= r->block->end)
            rc = review_around(r, operands.items[i].expr, is_chain ? 0 : depth - 1, err);
    free(operands.items);
    return rc;
}

static int review_others(lq_view *view, const lq_block *block, const lq_name *request, lq_error *err)
{
    review r = { view, block, lq_request_resource(request), false };
    const lq_expr *top = lq_view_find(view, "Requirements"), *holder = lq_view_get(view, block->holder);

    r.no_gpus = lq_str_casecmp(r.tag, LQ_STR("GPUs")) == 0 &&
                lq_shape_wanted(view, request, false, LQ_SHAPE_NONE) == LQ_SHAPE_NONE;
    if (top && review_around(&r, top, block->depth, err) < 0)
        return -1;
    return holder && holder != top ? review_around(&r, holder, block->depth, err) : 0;
}

int lq_advise(lq_view *view, const lq_block *block, const lq_name *request, lq_error *err)
{
    lq_resource resource = lq_resource_of(lq_request_resource(request));

    if (retries[resource] && lq_view_find(view, retries[resource]))
        lq_view_note(view, "the sizes to retry with stay as submitted, and replace %s if the job outgrows it",
                     request->text);
    if (vm_sizes[resource] && lq_universe_is(view, LQ_UNIVERSE_VM))
        lq_view_note(view, "a virtual machine is sized by %s, which %s does not change", vm_sizes[resource],
                     request->text);
    return block->chain ? review_others(view, block, request, err) : 0;
}
