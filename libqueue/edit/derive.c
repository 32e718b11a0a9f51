#include "edit/derive.h"

#include <stdlib.h>

#include "edit/group.h"
#include "edit/value.h"

static bool append(lq_texts *to, const lq_texts *from)
{
    for (size_t i = 0; i < from->count; i++)
        if (!LQ_PUSH(to, from->items[i]))
            return false;
    return true;
}

static int add_derived(lq_draft *draft, const lq_derived *derived, lq_error *err)
{
    lq_group *group = draft->group;

    if (!derived->name)
        return 0;
    if (!lq_group_change(group, derived->name) &&
        !LQ_PUSH(&group->changes,
                 ((lq_change){ .name = derived->name, .before = lq_draft_read(draft, derived->name) })))
        return lq_fail_memory(err);

    lq_change *change = lq_group_change(group, derived->name);

    change->after = derived->value;
    return append(&change->dropped, &derived->dropped) && append(&change->added, &derived->added)
               ? 0
               : lq_fail_memory(err);
}

static int refuse_guess(const lq_derived *proposal, lq_error *err)
{
    lq_buf text = { 0 };

    for (size_t i = 0; i < proposal->dropped.count; i++)
        lq_buf_printf(&text, "\n  - %s", proposal->dropped.items[i]);
    for (size_t i = 0; i < proposal->added.count; i++)
        lq_buf_printf(&text, "\n  + %s", proposal->added.items[i]);
    lq_error_set(
        err, LQ_E_INPUT,
        "the clauses that submit generated in %s cannot be told from the others for sure. Add -force "
        "to make this change, or -no-derive to leave it alone:%s",
        proposal->name->text, lq_buf_cstr(&text));
    lq_buf_free(&text);
    return -1;
}

/* `asked` says that the user named what was derived from; else one doubtful job must not stop the rest. */
static int take(lq_draft *draft, const lq_derivation *derivation, bool asked, lq_error *err)
{
    bool changes = derivation->gpu_filter.name || derivation->requirements.name;

    for (size_t i = 0; i < derivation->reads.count; i++)
        lq_draft_read(draft, derivation->reads.items[i]);
    if (derivation->guessed && !draft->edit->force)
        return asked
                   ? refuse_guess(&derivation->requirements, err)
                   : lq_draft_note(draft, err,
                                   "not repaired: the clauses that submit generated cannot be told from the "
                                   "others for sure; -force -dry-run shows the best guess");
    if (add_derived(draft, &derivation->gpu_filter, err) < 0 ||
        add_derived(draft, &derivation->requirements, err) < 0)
        return -1;
    draft->group->essential |= changes && (derivation->essential || !asked);
    if ((asked || changes) && !append(&draft->group->notes, &derivation->notes))
        return lq_fail_memory(err);
    return (draft->edited = lq_group_result(draft->group, draft->job, draft->edit->store, err)) ? 0 : -1;
}

static int add_present(lq_draft *draft, const lq_names *requests, lq_names *names, lq_error *err)
{
    for (size_t i = 0; i < requests->count; i++) {
        const lq_attr *attr = lq_draft_read(draft, requests->items[i]);

        if (attr && lq_names_add(names, lq_name_str(lq_attr_name(attr)), err) < 0)
            return -1;
    }
    return 0;
}

static int add_unnamed(lq_draft *draft, lq_names *names, lq_error *err)
{
    const lq_names *requests = &draft->edit->requests;
    lq_names refs = { 0 };
    size_t named = names->count;
    int rc = 0;

    if (draft->edit->repair)
        return add_present(draft, requests, names, err);
    for (size_t i = 0; rc == 0 && i < requests->count; i++, refs.count = 0) {
        bool follows = false;

        rc = lq_follow_refs(lq_expr_of(lq_draft_read(draft, requests->items[i])), draft->job, &refs, err);
        for (size_t k = 0; k < refs.count; k++) {
            lq_draft_read(draft, refs.items[k]);
            follows |= lq_names_has(&(lq_names){ names->items, named, named }, refs.items[k]);
        }
        if (rc == 0 && follows)
            rc = lq_names_add(names, lq_name_str(requests->items[i]), err);
    }
    free(refs.items);
    return rc;
}

/* Adds to `names` the requests that the clauses mention. */
static int change_head(lq_draft *draft, lq_names *names, lq_error *err)
{
    const lq_edit *edit = draft->edit;
    lq_head_edit head = edit->head;
    lq_derivation derivation = { 0 };
    lq_names requests = { 0 };
    bool ok = (!edit->site || (lq_config_string(edit->site->config, "ARCH", &head.arch, err) == 0 &&
                               lq_config_string(edit->site->config, "OPSYS", &head.opsys, err) == 0)) &&
              lq_head_change(edit->store, draft->edited, &head, &derivation, err) == 0 &&
              take(draft, &derivation, true, err) == 0 &&
              (!derivation.requirements.name || (lq_head_edit_requests(&head, &requests, err) == 0 &&
                                                 add_present(draft, &requests, names, err) == 0));

    lq_derivation_free(&derivation);
    free(requests.items);
    return ok ? 0 : -1;
}

/*
 * Sites keep such things as a wall time in attributes named Request*, which their transforms set with no
 * clause. One would stop the job for good.
 */
static int is_no_resource(lq_draft *draft, const lq_name *name, bool *answer, lq_error *err)
{
    const lq_edit *edit = draft->edit;
    lq_names tested = { 0 };
    lq_str tag;
    double amount;

    *answer = false;
    if (edit->force || !edit->is_unoffered || !lq_request_tag(lq_name_str(name), &tag) ||
        lq_request_is_basic(tag) || lq_is_gpus(tag) ||
        !lq_attr_number(lq_draft_read(draft, name), draft->job, &amount) || amount <= 0)
        return 0;

    const lq_name *resource = lq_name_of(tag);
    int rc = lq_follow_refs(lq_expr_of(lq_draft_read(draft, lq_name_of(LQ_STR("Requirements")))), draft->job,
                            &tested, err);

    *answer =
        rc == 0 && resource && !lq_names_has(&tested, name) && edit->is_unoffered(edit->context, resource);
    free(tested.items);
    return rc;
}

static int keep_resources(lq_draft *draft, lq_names *names, lq_error *err)
{
    size_t kept = 0;

    for (size_t i = 0; i < names->count; i++) {
        const lq_name *name = names->items[i];
        bool is_other;

        if (is_no_resource(draft, name, &is_other, err) < 0 ||
            (is_other &&
             lq_draft_note(
                 draft, err,
                 "%s gets no clause: it had none, and no slot offers such a resource; -force adds one",
                 name->text) < 0))
            return -1;
        if (!is_other)
            names->items[kept++] = name;
    }
    names->count = kept;
    return 0;
}

int lq_draft_derive(lq_draft *draft, lq_error *err)
{
    const lq_edit *edit = draft->edit;
    lq_derivation derivation = { 0 };
    lq_names names = { 0 };
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < draft->group->changes.count; i++)
        rc = lq_names_add(&names, lq_name_str(draft->group->changes.items[i].name), err);

    bool asked = names.count > 0;

    if (rc == 0 && edit->head.add.count + edit->head.drop.count > 0)
        rc = change_head(draft, &names, err);
    if (rc == 0 && !edit->no_derive &&
        (add_unnamed(draft, &names, err) < 0 || keep_resources(draft, &names, err) < 0 ||
         lq_rederive(edit->store, draft->edited, &names, &derivation, err) < 0 ||
         take(draft, &derivation, asked, err) < 0))
        rc = -1;
    lq_derivation_free(&derivation);
    free(names.items);
    return rc;
}
