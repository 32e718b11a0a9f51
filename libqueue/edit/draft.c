#include "edit/draft.h"

#include <stdlib.h>

#include "edit/assign.h"
#include "edit/check.h"
#include "edit/derive.h"
#include "edit/factory.h"
#include "edit/group.h"
#include "edit/keyword.h"
#include "edit/value.h"

enum { LONGEST_QUOTES = 120 };

const lq_attr *lq_draft_read(lq_draft *draft, const lq_name *name)
{
    if (name && (lq_names_has(draft->reads, name) || LQ_PUSH(draft->reads, name)))
        return lq_ad_get(draft->job, name);
    lq_store_arena(draft->edit->store)->failed = true;
    return NULL;
}

int lq_draft_note(lq_draft *draft, lq_error *err, const char *format, ...)
{
    lq_buf text = { 0 };
    va_list args;

    va_start(args, format);
    lq_buf_vprintf(&text, format, args);
    va_end(args);

    const char *note =
        text.failed ? NULL : lq_arena_text(lq_store_arena(draft->edit->store), lq_buf_view(&text));

    lq_buf_free(&text);
    return note && LQ_PUSH(&draft->group->notes, note) ? 0 : lq_fail_memory(err);
}

/* Only a journal's values are as they were sent; others were read from the schedd. */
static bool is_as_expected(lq_draft *draft, const lq_assignment *wish, const lq_attr *now)
{
    if (lq_same_meaning(now, wish->expected))
        return true;
    return draft->edit->restores && lq_draft_read(draft, lq_unrounded_name(wish->name)) &&
           lq_holds_value(draft->job, wish->name, wish->expected);
}

static int check_expected(lq_draft *draft, const lq_assignment *wish, const lq_attr *now, lq_error *err)
{
    const char *name = wish->name->text, *found = now ? lq_attr_text(now).ptr : "unset",
               *expected = wish->expected ? lq_attr_text(wish->expected).ptr : "unset";

    /* What is expected of all jobs need not hold for their cluster's ad. */
    if (!wish->expects || (draft->is_cluster && !draft->edit->own) || lq_is_factory_list(wish->name) ||
        is_as_expected(draft, wish, now))
        return 0;
    if (draft->edit->force)
        return !lq_is_word(lq_name_str(wish->name), "Requirements")
                   ? 0
                   : lq_draft_note(draft, err,
                                   "a later change to Requirements is overwritten; -repair brings back the "
                                   "clauses that the requests need");
    if (strlen(found) + strlen(expected) > LONGEST_QUOTES)
        return lq_fail(err, LQ_E_CONFLICT,
                       "%s has changed since; undo the later edit first, or add -force, with -dry-run to see "
                       "what that would overwrite",
                       name);
    return lq_fail(err, LQ_E_CONFLICT, "%s has changed since: it is %s, not %s. -force overwrites it", name,
                   found, expected);
}

static int refresh_edited(lq_draft *draft, lq_error *err)
{
    return (draft->edited = lq_group_result(draft->group, draft->job, draft->edit->store, err)) ? 0 : -1;
}

static int add_change(lq_draft *draft, const lq_assignment *wish, lq_error *err)
{
    lq_change change = {
        .name = wish->name, .before = lq_draft_read(draft, wish->name), .after = wish->value, .named = true
    };

    if (check_expected(draft, wish, change.before, err) < 0 ||
        (wish->relative &&
         !(change.after = lq_substituted(draft->edit->store, wish->value, wish->name, change.before, err))))
        return -1;
    if (change.before && !change.after && lq_is_cron_field(wish->name) &&
        lq_draft_note(
            draft, err,
            "%s is stored as undefined, since removing it can hang the schedd; the job stays a cron "
            "job, so submit it again to end that",
            wish->name->text) < 0)
        return -1;
    return LQ_PUSH(&draft->group->changes, change) ? 0 : lq_fail_memory(err);
}

static int read_through(lq_draft *draft, const lq_attr *attr, const lq_ad *ad, bool *cycle, lq_error *err)
{
    lq_names refs = { 0 };
    int rc = lq_follow_refs(lq_expr_of(attr), ad, &refs, err);

    for (size_t i = 0; i < refs.count; i++)
        lq_draft_read(draft, refs.items[i]);
    *cycle = attr && lq_names_has(&refs, lq_attr_name(attr));
    free(refs.items);
    return rc;
}

/* Returns 1 if the job is at the cap already, and keeps its value. */
static int apply_cap(lq_draft *draft, lq_change *change, const lq_attr *cap, lq_error *err)
{
    double limit = 0, old = 0, wanted = 0;
    bool cycle, is_fixed = lq_expr_is_constant(lq_expr_of(change->after));

    if (read_through(draft, change->before, draft->job, &cycle, err) < 0)
        return -1;
    lq_attr_number(cap, NULL, &limit);

    bool has_old = lq_attr_number(change->before, draft->job, &old),
         has_new = lq_attr_number(change->after, draft->edited, &wanted);

    bool lowers = has_old && has_new && wanted < old;

    if (lowers && (is_fixed || wanted > limit))
        return 0;
    if (!lowers && has_old && old >= limit) {
        draft->group->at_cap = true;
        return lq_draft_note(draft, err, "%s is already at or above the cap of %s, and stays as it is",
                             change->name->text, lq_attr_text(cap).ptr) < 0
                   ? -1
                   : 1;
    }
    if (is_fixed) {
        change->after = has_new && wanted > limit ? cap : change->after;
        return 0;
    }

    lq_buf text = { 0 };

    lq_buf_printf(&text, "min({ %s,%s })", lq_attr_text(change->after).ptr, lq_attr_text(cap).ptr);
    change->after =
        lq_buf_check(&text, err) < 0
            ? NULL
            : lq_attr_from_text(draft->edit->store, lq_name_str(change->name), lq_buf_view(&text), err);
    lq_buf_free(&text);
    return change->after ? 0 : -1;
}

/* Turn a formula into a value where that is called for. Returns 1 if the change is to be dropped. */
static int settle(lq_draft *draft, const lq_assignment *wish, lq_change *change, lq_error *err)
{
    const lq_expr *expr = lq_expr_of(change->after);
    bool cycle;

    if (!expr)
        return 0;
    if (read_through(draft, change->after, draft->edited, &cycle, err) < 0)
        return -1;
    if (cycle)
        return lq_fail(err, LQ_E_INPUT,
                       "%s would refer to itself through other attributes, and have no value",
                       change->name->text);
    if (draft->edit->evaluate && lq_expr_calls(expr, "random")) {
        lq_draft_read(draft, lq_name_of(LQ_STR("ClusterId")));
        lq_draft_read(draft, lq_name_of(LQ_STR("ProcId")));
    }
    if (expr->kind != LQ_EXPR_LITERAL &&
        (draft->edit->evaluate || (wish->relative && lq_expr_is_constant(expr))) &&
        !(change->after = lq_present_value(draft->edit->store, change->after, draft->edited, err))) {
        /* What only its jobs have, a cluster's ad cannot work out. */
        if (!draft->is_cluster || err->code != LQ_E_INPUT)
            return -1;
        return lq_draft_note(draft, err, "the jobs to come do not get the new %s, which differs for each job",
                             change->name->text) < 0
                   ? -1
                   : 1;
    }
    return wish->cap ? apply_cap(draft, change, wish->cap, err) : 0;
}

static int add_named(lq_draft *draft, const lq_assignments *wishes, lq_error *err)
{
    lq_group *group = draft->group;
    size_t kept = 0;

    for (size_t i = 0; i < wishes->count; i++)
        if (add_change(draft, &wishes->items[i], err) < 0)
            return -1;
    if (draft->edit->verbatim)
        return 0;
    if (refresh_edited(draft, err) < 0)
        return -1;
    for (size_t i = 0; i < wishes->count; i++) {
        lq_change change = group->changes.items[i];
        int dropped = settle(draft, &wishes->items[i], &change, err);

        if (dropped < 0 || (!dropped && lq_check_change(draft, &wishes->items[i], &change, err) < 0))
            return -1;
        if (!dropped)
            group->changes.items[kept++] = change;
    }
    group->changes.count = kept;
    return refresh_edited(draft, err);
}

static int gather(lq_draft *draft, const lq_assignments *recipe, lq_assignments *wishes, lq_error *err)
{
    const lq_edit *edit = draft->edit;

    if (lq_keyword_inputs(edit, draft->reads, draft->reads, err) < 0 ||
        lq_keyword_assignments(edit, draft->job, wishes, err) < 0)
        return -1;
    for (size_t i = 0; i < edit->all.count; i++)
        if (lq_assignments_put(wishes, &edit->all.items[i], err) < 0)
            return -1;
    for (size_t i = 0; recipe && i < recipe->count; i++)
        if (lq_assignments_put(wishes, &recipe->items[i], err) < 0)
            return -1;
    return 0;
}

int lq_draft_fill(lq_draft *draft, const lq_assignments *recipe, lq_error *err)
{
    lq_assignments wishes = { 0 };
    bool ok = gather(draft, recipe, &wishes, err) == 0 && add_named(draft, &wishes, err) == 0 &&
              (draft->edit->verbatim || lq_draft_derive(draft, err) == 0) &&
              (!draft->is_cluster || lq_draft_factory(draft, recipe, err) == 0);

    free(wishes.items);
    return !ok ? -1 : lq_store_arena(draft->edit->store)->failed ? lq_fail_memory(err) : 0;
}
