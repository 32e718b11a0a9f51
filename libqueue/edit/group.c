#include "edit/group.h"

#include <stdlib.h>

#include "edit/draft.h"
#include "edit/factory.h"
#include "edit/recipe.h"

typedef struct lq_known {
    lq_group *group;
    const void *key[];
} known;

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

const lq_ad *lq_group_result(const lq_group *group, const lq_ad *ad, lq_store *store, lq_error *err)
{
    lq_attrs values = { 0 };
    lq_names names = { 0 };
    bool ok = true;

    for (size_t i = 0; ok && i < group->changes.count; i++) {
        const lq_change *change = &group->changes.items[i];

        ok = LQ_PUSH(&names, change->name) && (!change->after || LQ_PUSH(&values, change->after));
    }
    if (!ok)
        lq_fail_memory(err);
    if (!ok || names.count > 0)
        ad = ok ? lq_ad_changed(store, ad, values.items, values.count, names.items, names.count, err) : NULL;
    free(values.items);
    free(names.items);
    return ad;
}

static lq_group *make_group(lq_plan *plan, const lq_ad *job, lq_job_id id, lq_error *err)
{
    lq_draft draft = { plan->edit,  job, id.proc == LQ_CLUSTER_AD, job, calloc(1, sizeof(lq_group)),
                       &plan->reads };

    if (!draft.group || !LQ_PUSH(&plan->groups, draft.group)) {
        free(draft.group);
        lq_fail_memory(err);
        return NULL;
    }
    if (lq_draft_fill(&draft, lq_recipe_for(plan->edit->own, id), err) == 0)
        return draft.group;
    if (draft.is_cluster)
        lq_fail_prefix(err, "cluster %d", id.cluster);
    else
        lq_fail_prefix(err, "job %d.%d", id.cluster, id.proc);
    return NULL;
}

/* Equal lines are the same pointer, so ads with the same key agree on all that was read so far. */
static bool make_key(lq_grouper *grouper, const lq_ad *job, lq_job_id id)
{
    const lq_plan *plan = grouper->plan;

    grouper->key.count = 0;
    if (!LQ_PUSH(&grouper->key, id.proc == LQ_CLUSTER_AD ? plan : NULL) ||
        !LQ_PUSH(&grouper->key, lq_recipe_for(plan->edit->own, id)))
        return false;
    for (size_t i = 0; i < plan->reads.count; i++)
        if (!LQ_PUSH(&grouper->key, lq_ad_get(job, plan->reads.items[i])))
            return false;
    return true;
}

static size_t key_size(const lq_grouper *grouper)
{
    return grouper->key.count * sizeof *grouper->key.items;
}

static bool has_key(const void *item, const void *grouper)
{
    return memcmp(((const known *)item)->key, ((const lq_grouper *)grouper)->key.items, key_size(grouper)) ==
           0;
}

static bool remember(lq_grouper *grouper, lq_group *group)
{
    known *entry =
        lq_arena_alloc(lq_store_arena(grouper->plan->edit->store), sizeof *entry + key_size(grouper));

    if (!entry || !grouper->key.items)
        return false;
    entry->group = group;
    memcpy(entry->key, grouper->key.items, key_size(grouper));
    grouper->last = entry;
    return lq_table_add(&grouper->known, lq_hash(entry->key, key_size(grouper)), entry);
}

lq_group *lq_group_for(lq_grouper *grouper, const lq_ad *job, lq_job_id id, lq_error *err)
{
    lq_plan *plan = grouper->plan;
    size_t reads = plan->reads.count;
    bool shares = id.proc != LQ_CLUSTER_AD || !lq_is_factory(job);

    if (!make_key(grouper, job, id)) {
        lq_fail_memory(err);
        return NULL;
    }
    if (shares && !(grouper->last && has_key(grouper->last, grouper)))
        grouper->last =
            lq_table_find(&grouper->known, lq_hash(grouper->key.items, key_size(grouper)), has_key, grouper);
    if (shares && grouper->last)
        return grouper->last->group;

    lq_group *group = make_group(plan, job, id, err);

    /* Once more attributes matter, the keys so far are too short. */
    if (plan->reads.count > reads) {
        lq_table_free(&grouper->known);
        grouper->last = NULL;
    }
    if (group && shares && !(make_key(grouper, job, id) && remember(grouper, group))) {
        lq_fail_memory(err);
        return NULL;
    }
    return group;
}

void lq_grouper_free(lq_grouper *grouper)
{
    free(grouper->key.items);
    lq_table_free(&grouper->known);
}
