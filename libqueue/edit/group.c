#include "edit/group.h"

#include <stdlib.h>

typedef struct lq_known {
    lq_group *group;
    const lq_attr *key[];
} known;

bool lq_same_value(const lq_attr *a, const lq_attr *b)
{
    return a == b || (a && b && lq_str_equal(lq_attr_text(a), lq_attr_text(b)));
}

int lq_edit_names(const lq_edit *edit, lq_names *names, lq_error *err)
{
    for (size_t i = 0; i < edit->count; i++)
        if (lq_names_add(names, lq_name_str(edit->items[i].name), err) < 0)
            return -1;
    return 0;
}

lq_change *lq_group_change(const lq_group *group, const lq_name *name)
{
    for (size_t i = 0; i < group->changes.count; i++)
        if (group->changes.items[i].name->key == name->key)
            return &group->changes.items[i];
    return NULL;
}

void lq_change_free(lq_change *change)
{
    free(change->dropped.items);
    free(change->added.items);
}

void lq_group_free(lq_group *group)
{
    if (!group)
        return;
    for (size_t i = 0; i < group->changes.count; i++)
        lq_change_free(&group->changes.items[i]);
    free(group->changes.items);
    free(group->notes.items);
    free(group->ids.items);
    free(group);
}

/* A mistyped request would get a clause that no slot meets, and the job would never run. */
static int check_new_name(const lq_edit *edit, const lq_assignment *assignment, lq_error *err)
{
    const char *meant = lq_request_near_miss(lq_name_str(assignment->name));

    if (!meant || !assignment->value || edit->force)
        return 0;
    return lq_fail(err, LQ_E_INPUT,
                   "%s would request a resource of that name, which no slot is likely to have; did you mean "
                   "%s? If not, add -force",
                   assignment->name->text, meant);
}

/* Note the named changes, and return the job as they leave it. */
static const lq_ad *add_named(lq_group *group, const lq_edit *edit, const lq_ad *job, const lq_names *names,
                              lq_error *err)
{
    lq_attrs values = { 0 };
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < edit->count; i++) {
        const lq_assignment *assignment = &edit->items[i];
        lq_change change = { .name = assignment->name,
                             .before = lq_ad_get(job, assignment->name),
                             .after = assignment->value,
                             .named = true };

        if (!change.before && check_new_name(edit, assignment, err) < 0)
            rc = -1;
        else if (!LQ_PUSH(&group->changes, change) || (change.after && !LQ_PUSH(&values, change.after)))
            rc = lq_fail_memory(err);
    }

    const lq_ad *edited =
        rc < 0 ? NULL
               : lq_ad_changed(edit->store, job, values.items, values.count, names->items, names->count, err);

    free(values.items);
    return edited;
}

/* Takes the lists of clauses. */
static int add_derived(lq_group *group, const lq_ad *job, lq_derived *derived, lq_error *err)
{
    if (!derived->name)
        return 0;
    if (!lq_group_change(group, derived->name) &&
        !LQ_PUSH(&group->changes,
                 ((lq_change){ .name = derived->name, .before = lq_ad_get(job, derived->name) })))
        return lq_fail_memory(err);

    lq_change *change = lq_group_change(group, derived->name);

    change->after = derived->value;
    change->dropped = derived->dropped;
    change->added = derived->added;
    *derived = (lq_derived){ 0 };
    return 0;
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

static int derive(lq_group *group, const lq_edit *edit, const lq_ad *job, const lq_ad *edited,
                  const lq_names *names, lq_names *relevant, lq_error *err)
{
    lq_derivation derivation;
    int rc = lq_rederive(edit->store, edited, names, &derivation, err);

    if (rc == 0 && derivation.guessed && !edit->force)
        rc = refuse_guess(&derivation.requirements, err);
    if (rc == 0 && (add_derived(group, job, &derivation.gpu_filter, err) < 0 ||
                    add_derived(group, job, &derivation.requirements, err) < 0))
        rc = -1;
    for (size_t i = 0; rc == 0 && i < derivation.reads.count; i++)
        rc = lq_names_add(relevant, lq_name_str(derivation.reads.items[i]), err);
    group->essential = derivation.essential;
    group->notes = derivation.notes;
    derivation.notes = (lq_texts){ 0 };
    lq_derivation_free(&derivation);
    return rc;
}

static lq_group *make_group(lq_grouper *grouper, const lq_ad *job, lq_error *err)
{
    const lq_edit *edit = grouper->plan->edit;
    lq_group *group = calloc(1, sizeof *group);
    lq_names names = { 0 };
    const lq_ad *edited = NULL;

    if (!group || !LQ_PUSH(&grouper->plan->groups, group)) {
        free(group);
        lq_fail_memory(err);
        return NULL;
    }

    bool ok = lq_edit_names(edit, &names, err) == 0 && lq_edit_names(edit, &grouper->relevant, err) == 0 &&
              (edited = add_named(group, edit, job, &names, err)) &&
              (edit->no_derive || derive(group, edit, job, edited, &names, &grouper->relevant, err) == 0);

    free(names.items);
    return ok ? group : NULL;
}

static bool make_key(lq_grouper *grouper, const lq_ad *job)
{
    grouper->key.count = 0;
    for (size_t i = 0; i < grouper->relevant.count; i++)
        if (!LQ_PUSH(&grouper->key, lq_ad_get(job, grouper->relevant.items[i])))
            return false;
    return true;
}

static size_t key_size(const lq_attrs *key)
{
    return key->count * sizeof *key->items;
}

static bool has_key(const void *item, const void *key)
{
    return memcmp(((const known *)item)->key, ((const lq_attrs *)key)->items, key_size(key)) == 0;
}

static bool remember(lq_grouper *grouper, const lq_ad *job, lq_group *group)
{
    const lq_attrs *key = &grouper->key;

    /* Once more attributes matter, the keys so far are too short. */
    if (key->count != grouper->relevant.count) {
        lq_table_free(&grouper->known);
        if (!make_key(grouper, job))
            return false;
    }

    known *entry = lq_arena_alloc(lq_store_arena(grouper->plan->edit->store), sizeof *entry + key_size(key));

    if (!entry || !key->items)
        return false;
    entry->group = group;
    memcpy(entry->key, key->items, key_size(key));
    grouper->last = entry;
    return lq_table_add(&grouper->known, lq_hash(key->items, key_size(key)), entry);
}

lq_group *lq_group_for(lq_grouper *grouper, const lq_ad *job, lq_error *err)
{
    const lq_attrs *key = &grouper->key;

    if (!make_key(grouper, job)) {
        lq_fail_memory(err);
        return NULL;
    }
    if (grouper->last && !has_key(grouper->last, key))
        grouper->last = lq_table_find(&grouper->known, lq_hash(key->items, key_size(key)), has_key, key);
    if (grouper->last)
        return grouper->last->group;

    lq_group *group = make_group(grouper, job, err);

    if (group && !remember(grouper, job, group)) {
        lq_fail_memory(err);
        return NULL;
    }
    return group;
}

void lq_grouper_free(lq_grouper *grouper)
{
    free(grouper->relevant.items);
    free(grouper->key.items);
    lq_table_free(&grouper->known);
}
