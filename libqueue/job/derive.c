/* Re-derivation: from the attributes that were edited to the generated ones that must follow. */
#include <stdlib.h>

#include "job/advice.h"
#include "job/gpus.h"
#include "job/request.h"
#include "job/rules.h"
#include "job/splice.h"

/* The resource whose clause this attribute bears on. */
static bool tag_of(const lq_name *name, lq_str *tag)
{
    *tag = LQ_STR("GPUs");
    return lq_is_gpu_limit(name) || lq_request_tag(lq_name_str(name), tag) ||
           lq_filter_tag(lq_name_str(name), tag);
}

static int add_resource_inputs(lq_str tag, lq_names *inputs, lq_error *err)
{
    static const char *const always[] = { "Requirements", "JobUniverse", "GridResource",
                                          "OtherJobRemoveRequirements" };
    lq_view view = { 0 };
    const lq_name *request = lq_view_name(&view, "Request", tag),
                  *filter = lq_view_name(&view, "Require", tag);

    if (!request || !filter)
        return lq_fail_memory(err);
    for (size_t i = 0; i < LQ_COUNT(always); i++)
        if (lq_names_add(inputs, lq_str_of(always[i]), err) < 0)
            return -1;
    if (lq_names_add(inputs, lq_name_str(request), err) < 0 ||
        (!lq_request_is_basic(tag) && lq_names_add(inputs, lq_name_str(filter), err) < 0) ||
        (lq_resource_of(tag) == LQ_DISK && lq_names_add(inputs, LQ_STR("SubmitVersion"), err) < 0) ||
        (lq_is_gpus(tag) && lq_gpu_limits_add(inputs, err) < 0))
        return -1;
    return lq_advice_inputs(request, inputs, err);
}

int lq_rederive_inputs(const lq_names *edited, lq_names *inputs, lq_error *err)
{
    lq_str tag;

    for (size_t i = 0; i < edited->count; i++)
        if (tag_of(edited->items[i], &tag) && add_resource_inputs(tag, inputs, err) < 0)
            return -1;
    return 0;
}

/* The requests whose clauses the edit bears on, and whether it bears on RequireGPUs. */
static int requests_edited(lq_view *view, const lq_names *edited, lq_names *requests, bool *gpus,
                           lq_error *err)
{
    lq_str tag;

    for (size_t i = 0; i < edited->count; i++) {
        const lq_name *name = edited->items[i];

        if (!tag_of(name, &tag) || lq_is_word_ending(tag))
            continue;

        bool is_request = lq_request_tag(lq_name_str(name), &tag);
        const lq_name *request = is_request ? name : lq_view_name(view, "Request", tag);

        *gpus |= lq_is_gpus(tag);
        if (!is_request && (!request || lq_request_is_basic(tag)))
            continue;
        if (!is_request && lq_is_gpus(tag) && lq_view_get(view, name) &&
            lq_shape_wanted(view, request, false, LQ_SHAPE_NONE) == LQ_SHAPE_NONE)
            lq_view_note(view, "%s has no effect while the job requests no GPU", name->text);
        if ((is_request || lq_view_get(view, request)) &&
            lq_names_add(requests, lq_name_str(request), err) < 0)
            return -1;
    }
    return 0;
}

/* The clause for GPUs depends on whether there is a RequireGPUs, so the view moves on to the new one. */
static int rederive_gpu_filter(lq_view *view, const lq_names *edited, lq_error *err)
{
    const lq_derived *filter = &view->out->gpu_filter;

    if (lq_gpu_filter_rederive(view, edited, err) < 0)
        return -1;
    if (filter->name)
        view->ad = lq_ad_changed(view->store, view->ad, &filter->value, filter->value != NULL, &filter->name,
                                 1, err);
    return view->ad ? 0 : -1;
}

static int rederive_requirements(lq_view *view, const lq_names *requests, lq_error *err)
{
    lq_derivation *out = view->out;
    lq_block block = { 0 };

    if (!lq_has_generated_clauses(view)) {
        lq_view_note(view, "Requirements is left alone: submit derives none for this kind of grid job");
        return 0;
    }
    /* An edit of an owner's jobs takes in their DAGMan, which a clause for a slot would stop. */
    if (lq_universe_is(view, LQ_UNIVERSE_SCHEDULER) && lq_view_find(view, "OtherJobRemoveRequirements")) {
        lq_view_note(view, "Requirements is left alone: this is DAGMan itself, which runs in no slot");
        return 0;
    }

    int rc = lq_block_find(view, &block, err);

    if (rc == 0 && block.chain)
        rc = lq_block_rederive(view, &block, requests, err);
    else if (rc == 0)
        lq_view_note(view, "Requirements is left alone: the clauses that submit generates %s",
                     block.several ? "are in it more than once" : "are not in it as submit writes them");
    out->guessed = out->requirements.name && block.certainty == LQ_BLOCK_GUESSED;
    if (out->requirements.name && strcasecmp(out->requirements.name->text, "Requirements") != 0)
        lq_view_note(view, "the generated clauses are in %s, which Requirements refers to",
                     out->requirements.name->text);
    for (size_t i = 0; rc == 0 && i < requests->count; i++)
        rc = lq_advise(view, &block, requests->items[i], err);
    lq_block_free(&block);
    return rc;
}

int lq_rederive(lq_store *store, const lq_ad *job, const lq_names *edited, lq_derivation *out, lq_error *err)
{
    lq_view view = { .store = store, .ad = job, .out = out };
    lq_names requests = { 0 };
    bool gpus = false;

    *out = (lq_derivation){ 0 };

    int rc = requests_edited(&view, edited, &requests, &gpus, err);

    if (rc == 0 && gpus)
        rc = rederive_gpu_filter(&view, edited, err);
    if (rc == 0 && requests.count > 0)
        rc = rederive_requirements(&view, &requests, err);
    free(requests.items);
    return rc == 0 && view.failed ? lq_fail_memory(err) : rc;
}

void lq_derivation_free(lq_derivation *derivation)
{
    free(derivation->gpu_filter.dropped.items);
    free(derivation->gpu_filter.added.items);
    free(derivation->requirements.dropped.items);
    free(derivation->requirements.added.items);
    free(derivation->notes.items);
    free(derivation->reads.items);
    *derivation = (lq_derivation){ 0 };
}
