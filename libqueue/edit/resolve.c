/* What only the selected jobs can say about the user's words. */
#include "edit/resolve.h"

#include <stdlib.h>

#include "edit/assign.h"
#include "edit/value.h"

static const lq_attr *first_with(const lq_ads *jobs, const lq_name *name)
{
    for (size_t i = 0; i < jobs->count; i++)
        if (lq_ad_get(jobs->items[i], name))
            return lq_ad_get(jobs->items[i], name);
    return NULL;
}

static bool any_has(const lq_ads *jobs, const lq_name *name)
{
    return first_with(jobs, name) != NULL;
}

static int ground(lq_assignment *assignment, const lq_ads *jobs, lq_error *err)
{
    const lq_expr *expr = lq_expr_of(assignment->value);
    lq_names refs = { 0 };
    int rc = expr ? lq_expr_refs(expr, LQ_REF_BARE | LQ_REF_MY, &refs, err) : 0;

    for (size_t i = 0; i < refs.count && !assignment->grounded; i++)
        assignment->grounded = any_has(jobs, refs.items[i]);
    free(refs.items);
    return rc;
}

static int refers_to_edited(const lq_edit *edit, const lq_ad *job, const lq_attr *request, bool *answer,
                            lq_error *err)
{
    lq_names refs = { 0 };
    int rc = lq_follow_refs(lq_expr_of(request), job, &refs, err);

    for (size_t i = 0; i < refs.count; i++)
        *answer |= lq_assignments_find(&edit->all, refs.items[i]) != NULL;
    free(refs.items);
    return rc;
}

/* For a repair, all of them. Else those whose clause depends on a value that the edit may change. */
static int gather_requests(lq_edit *edit, const lq_ad *job, lq_error *err)
{
    lq_str tag;

    for (size_t i = 0; i < lq_ad_count(job); i++) {
        const lq_name *name = lq_ad_name_at(job, i);
        bool counts = edit->repair;

        if ((name->text[0] | ' ') != 'r' || !lq_request_tag(lq_name_str(name), &tag) ||
            lq_names_has(&edit->requests, name))
            continue;
        if (!counts && !lq_request_is_basic(tag) &&
            refers_to_edited(edit, job, lq_ad_attr_at(job, i), &counts, err) < 0)
            return -1;
        if (counts && !LQ_PUSH(&edit->requests, name))
            return lq_fail_memory(err);
    }
    return 0;
}

int lq_edit_resolve(lq_edit *edit, const lq_ads *jobs, lq_error *err)
{
    size_t kept = 0;

    for (lq_assignment *item = edit->all.items; item < edit->all.items + edit->all.count; item++)
        if ((item->keyword && any_has(jobs, item->keyword) && lq_assignment_as_typed(edit, item, err) < 0) ||
            ground(item, jobs, err) < 0)
            return -1;
    for (size_t i = 0; i < edit->keywords.count; i++) {
        lq_assignment item = edit->keywords.items[i];

        if (!any_has(jobs, item.keyword))
            edit->keywords.items[kept++] = item;
        else if (lq_assignment_as_typed(edit, &item, err) < 0 ||
                 lq_assignments_put(&edit->all, &item, err) < 0)
            return -1;
    }
    edit->keywords.count = kept;
    for (size_t i = 0; !edit->no_derive && !edit->verbatim && i < jobs->count; i++)
        if (gather_requests(edit, jobs->items[i], err) < 0)
            return -1;
    return 0;
}

/* A custom request's clause copies its spelling, and an undo must bring back that of what was removed. */
static bool has_own_spelling(const lq_assignment *assignment)
{
    lq_str tag;

    return !assignment->value || (lq_request_tag(lq_name_str(assignment->name), &tag) &&
                                  !lq_request_is_basic(tag) && !lq_is_gpus(tag));
}

bool lq_edit_needs_spelling(const lq_edit *edit)
{
    for (size_t i = 0; i < edit->all.count; i++)
        if (has_own_spelling(&edit->all.items[i]))
            return true;
    return false;
}

int lq_edit_respell(lq_edit *edit, const lq_ads *jobs, lq_error *err)
{
    for (lq_assignment *item = edit->all.items; item < edit->all.items + edit->all.count; item++) {
        const lq_attr *own = has_own_spelling(item) ? first_with(jobs, item->name) : NULL;

        if (!own)
            continue;
        item->name = lq_attr_name(own);
        if (item->value && !(item->value = lq_attr_from_text(edit->store, lq_name_str(item->name),
                                                             lq_attr_text(item->value), err)))
            return -1;
    }
    return 0;
}
