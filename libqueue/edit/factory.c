#include "edit/factory.h"

#include <stdlib.h>

#include "edit/assign.h"
#include "edit/group.h"
#include "edit/plan.h"
#include "edit/value.h"

bool lq_is_factory(const lq_ad *ad)
{
    return lq_ad_find(ad, LQ_FACTORY_MARK) != NULL;
}

bool lq_entry_is_edited_factory(const lq_entry *entry)
{
    return entry->id.proc == LQ_CLUSTER_AD && entry->group && lq_is_factory(entry->ad);
}

bool lq_is_factory_list(const lq_name *name)
{
    return lq_is_word(lq_name_str(name), LQ_FACTORY_LIST);
}

static lq_str words_of(const lq_attr *list)
{
    lq_str words = LQ_STR("");

    lq_attr_string(list, &words);
    return words;
}

/* Add the words of one list that another lacks or a third has. */
static int add_words(lq_names *names, const lq_attr *from, const lq_attr *unless, const lq_attr *but,
                     lq_error *err)
{
    for (lq_str rest = words_of(from), word; lq_str_next_item(&rest, ", ", &word);)
        if ((!lq_list_has(words_of(unless), word) || lq_list_has(words_of(but), word)) &&
            lq_names_add(names, word, err) < 0)
            return -1;
    return 0;
}

static int by_name(const void *a, const void *b)
{
    return strcasecmp((*(const lq_name *const *)a)->text, (*(const lq_name *const *)b)->text);
}

/* In the schedd's own form; no attribute if there are no names. */
static int make_list(lq_store *store, lq_names *names, const lq_attr **list, lq_error *err)
{
    lq_buf text = { 0 };

    *list = NULL;
    if (names->count == 0)
        return 0;
    qsort(names->items, names->count, sizeof *names->items, by_name);
    for (size_t i = 0; i < names->count; i++)
        lq_buf_printf(&text, "%c%s", i > 0 ? ',' : '"', names->items[i]->text);
    lq_buf_char(&text, '"');
    if (lq_buf_check(&text, err) == 0)
        *list = lq_attr_from_text(store, LQ_STR(LQ_FACTORY_LIST), lq_buf_view(&text), err);
    lq_buf_free(&text);
    return *list ? 0 : -1;
}

/*
 * Later jobs' own require_gpus may vary, and the factory adds the terms for GPUsMinMemory and its kin to
 * that by itself. So a RequireGPUs that we only derived stays off the list.
 */
static int add_changed(lq_names *names, const lq_group *group, lq_error *err)
{
    for (size_t i = 0; i < group->changes.count; i++) {
        const lq_change *change = &group->changes.items[i];
        bool spared = !change->named && change->after && strcasecmp(change->name->text, "RequireGPUs") == 0;

        if (!spared && lq_names_add(names, lq_name_str(change->name), err) < 0)
            return -1;
    }
    return 0;
}

int lq_draft_factory(lq_draft *draft, const lq_assignments *recipe, lq_error *err)
{
    const lq_name *name = lq_name_of(LQ_STR(LQ_FACTORY_LIST));

    if (!name)
        return lq_fail_memory(err);
    if (!lq_is_factory(draft->job) || draft->group->changes.count == 0)
        return 0;

    const lq_assignment *undone = draft->edit->restores && recipe ? lq_assignments_find(recipe, name) : NULL;
    lq_change *given = lq_group_change(draft->group, name);
    lq_change change = { .name = name, .before = lq_ad_get(draft->job, name), .hidden = true };
    lq_names names = { 0 };
    bool ok = true;

    if (given && undone) {
        *given = (lq_change){ .name = name, .before = change.before, .after = given->after, .hidden = true };
        /* Later edits have added to the list, and an undo takes back only its own part. */
        if (!lq_same_meaning(change.before, undone->expected))
            ok = add_words(&names, change.before, undone->expected, undone->value, err) == 0 &&
                 add_words(&names, undone->value, undone->expected, NULL, err) == 0 &&
                 make_list(draft->edit->store, &names, &given->after, err) == 0;
    } else if (!given) {
        ok = add_words(&names, change.before, NULL, NULL, err) == 0 &&
             add_changed(&names, draft->group, err) == 0 &&
             make_list(draft->edit->store, &names, &change.after, err) == 0 &&
             (LQ_PUSH(&draft->group->changes, change) || lq_fail_memory(err) == 0);
    }
    free(names.items);
    return ok ? 0 : -1;
}

static bool has_varied(const lq_plan *plan, const lq_entry *factory, const lq_change *change)
{
    if (lq_list_has(words_of(lq_ad_find(factory->ad, LQ_FACTORY_LIST)), lq_name_str(change->name)))
        return false;
    for (const lq_entry *job = factory + 1; job < lq_plan_end(plan) && job->id.cluster == factory->id.cluster;
         job++)
        if (!lq_same_value(lq_ad_get(job->ad, change->name), change->before))
            return true;
    return false;
}

int lq_plan_check_factories(lq_plan *plan, lq_error *err)
{
    for (const lq_entry *factory = plan->entries.items; factory < lq_plan_end(plan); factory++) {
        for (size_t i = 0; lq_entry_is_edited_factory(factory) && i < factory->group->changes.count; i++) {
            const lq_change *change = &factory->group->changes.items[i];
            const lq_assignment *wish = lq_assignments_find(&plan->edit->all, change->name);
            lq_draft draft = { .edit = plan->edit, .group = factory->group };

            if (!wish || !has_varied(plan, factory, change))
                continue;
            if (wish->relative && !plan->edit->force)
                return lq_fail(
                    err, LQ_E_INPUT,
                    "cluster %d is a factory whose %s differs from job to job, but its jobs to come would "
                    "all "
                    "get the result for the first. Name the present jobs, as in %d.0-999999, or add -force",
                    factory->id.cluster, change->name->text, factory->id.cluster);
            if (lq_draft_note(&draft, err,
                              "%s has differed from job to job, and is the same in all the jobs to come",
                              change->name->text) < 0)
                return -1;
        }
    }
    return 0;
}
