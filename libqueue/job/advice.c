#include "job/advice.h"

#include <stdlib.h>

#include "job/request.h"
#include "job/rules.h"

enum { LONGEST_QUOTE = 200, ALL_LEVELS = 16 };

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
    const lq_name *request;
    lq_str tag;
    lq_shape wanted;
    bool tested; /* some clause outside the block names the resource */
} review;

static bool concerns(const review *r, const lq_name *name)
{
    lq_str text = lq_name_str(name), tag;

    if (lq_str_casecmp(text, r->tag) == 0)
        return true;
    /* Any test of a GPU holds back a job that wants none. */
    return lq_is_gpus(r->tag) && r->wanted == LQ_SHAPE_NONE && !lq_request_tag(text, &tag) &&
           (strcasestr(name->text, "GPU") || lq_str_has_caseprefix(text, LQ_STR("CUDA")));
}

static int review_clause(review *r, const lq_expr *clause, lq_error *err)
{
    lq_names refs = { 0 };
    lq_buf text = { 0 };
    int rc = lq_expr_refs(clause, LQ_REF_ANY, &refs, err);
    bool follows =
        lq_names_has(&refs, r->request) && (lq_request_is_basic(r->tag) || r->wanted != LQ_SHAPE_NONE);

    for (size_t i = 0; rc == 0 && !follows && i < refs.count && text.len == 0; i++)
        if (concerns(r, refs.items[i]))
            lq_expr_print(&text, clause, LQ_SYNTAX_OLD);
    if (text.len > 0)
        lq_view_note(r->view, "whatever is requested, Requirements keeps this test of %.*s: %.*s%s",
                     LQ_STR_ARG(r->tag), LONGEST_QUOTE, lq_buf_cstr(&text),
                     text.len > LONGEST_QUOTE ? " ..." : "");
    r->tested |= follows || text.len > 0;
    r->view->failed |= text.failed;
    free(refs.items);
    lq_buf_free(&text);
    return rc;
}

/* Review each clause outside the block, opening as many levels as lead down to it. */
static int review_around(review *r, const lq_expr *expr, unsigned depth, lq_error *err)
{
    bool is_chain = expr == r->block->chain;
    lq_clauses parts = { 0 };
    int rc = is_chain || depth > 0 ? lq_clauses_inside(expr, &parts, err) : 0;

    if (rc == 0 && parts.count == 0)
        rc = review_clause(r, expr, err);
    for (size_t i = 0; rc == 0 && i < parts.count; i++)
        if (!is_chain || i < r->block->start || i >= r->block->end)
            rc = review_around(r, parts.items[i].expr, is_chain ? 0 : depth - 1, err);
    free(parts.items);
    return rc;
}

static int review_others(review *r, lq_error *err)
{
    const lq_block *block = r->block;
    const lq_expr *top = lq_view_find(r->view, "Requirements");
    const lq_expr *holder = block->chain ? lq_view_get(r->view, block->holder) : NULL;
    unsigned depth = block->chain ? block->depth : ALL_LEVELS;

    if (top && review_around(r, top, depth, err) < 0)
        return -1;
    return holder && holder != top ? review_around(r, holder, depth, err) : 0;
}

/* Whether the job had no clause for the request, and now gets one. */
static bool is_newly_tested(const review *r)
{
    for (size_t i = r->block->start; i < r->block->end; i++)
        if (r->block->clauses.items[i].request->key == r->request->key)
            return false;
    return r->block->chain && r->wanted != LQ_SHAPE_NONE && !r->tested;
}

static void advise_on_clause(review *r)
{
    lq_view *view = r->view;
    bool basic = lq_request_is_basic(r->tag);
    lq_buf clause = { 0 };

    if (!r->block->chain && !basic && r->wanted != LQ_SHAPE_NONE && !r->tested) {
        lq_shape_print(&clause, r->wanted, r->request);
        lq_view_note(view, "the job may run where there are no %.*s, unless Requirements gets %s",
                     LQ_STR_ARG(r->tag), lq_buf_cstr(&clause));
        lq_buf_free(&clause);
    }
    if (!is_newly_tested(r))
        return;
    if (lq_universe_is(view, LQ_UNIVERSE_SCHEDULER) || lq_universe_is(view, LQ_UNIVERSE_LOCAL))
        lq_view_note(view, "the job runs on the access point, and now only if the schedd's ad offers %.*s",
                     LQ_STR_ARG(r->tag));
    else if (!basic && !lq_is_gpus(r->tag))
        lq_view_note(view, "the job now needs a slot with a custom resource named %.*s", LQ_STR_ARG(r->tag));
}

int lq_advise(lq_view *view, const lq_block *block, const lq_name *request, lq_error *err)
{
    review r = { .view = view,
                 .block = block,
                 .request = request,
                 .tag = lq_request_resource(request),
                 .wanted = lq_shape_wanted(view, request, false, LQ_SHAPE_NONE) };
    lq_resource resource = lq_resource_of(r.tag);

    if (retries[resource] && lq_view_find(view, retries[resource]))
        lq_view_note(view, "the sizes to retry with stay as submitted, and replace %s if the job outgrows it",
                     request->text);
    if (vm_sizes[resource] && lq_universe_is(view, LQ_UNIVERSE_VM))
        lq_view_note(view, "a virtual machine is sized by %s, which %s does not change", vm_sizes[resource],
                     request->text);
    if (review_others(&r, err) < 0)
        return -1;
    advise_on_clause(&r);
    return 0;
}
