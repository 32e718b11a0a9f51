#include "edit/recipe.h"

#include <stdlib.h>

#include "util/table.h"

typedef struct {
    lq_job_id id;
    const lq_assignments *recipe;
} owner;

struct lq_recipes {
    struct {
        owner *items;
        size_t count, cap;
    } owners;
    struct {
        const lq_assignments **items;
        size_t count, cap;
    } distinct;
    lq_table index;
    lq_names names;
};

static uint32_t hash_of(const lq_assignments *recipe)
{
    uint32_t hash = 0;

    for (size_t i = 0; i < recipe->count; i++) {
        const void *parts[] = { recipe->items[i].name, recipe->items[i].value, recipe->items[i].expected };

        hash = hash * 31 + lq_hash(parts, sizeof parts);
    }
    return hash;
}

static bool is_same(const void *item, const void *key)
{
    const lq_assignments *a = item, *b = key;

    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (a->items[i].name != b->items[i].name || a->items[i].value != b->items[i].value ||
            a->items[i].expected != b->items[i].expected)
            return false;
    return a->count == b->count;
}

static const lq_assignments *intern(lq_edit *edit, const lq_assignments *recipe)
{
    lq_recipes *own = edit->own;
    lq_arena *arena = lq_store_arena(edit->store);
    uint32_t hash = hash_of(recipe);
    lq_assignments *kept = lq_table_find(&own->index, hash, is_same, recipe);

    if (kept || !(kept = lq_arena_copy(arena, recipe, sizeof *recipe)))
        return kept;
    if (!(kept->items = lq_arena_copy(arena, recipe->items, recipe->count * sizeof *recipe->items)))
        return NULL;
    for (size_t i = 0; i < kept->count; i++)
        if (!lq_names_has(&own->names, kept->items[i].name) && !LQ_PUSH(&own->names, kept->items[i].name))
            return NULL;
    return lq_table_add(&own->index, hash, kept) && LQ_PUSH(&own->distinct, kept) ? kept : NULL;
}

static bool start(lq_edit *edit)
{
    return edit->own || (edit->own = calloc(1, sizeof *edit->own));
}

int lq_recipe_add(lq_edit *edit, lq_job_id id, const lq_assignments *assignments, lq_error *err)
{
    if (assignments->count == 0)
        return 0;

    const lq_assignments *recipe = start(edit) ? intern(edit, assignments) : NULL;

    return recipe && LQ_PUSH(&edit->own->owners, ((owner){ id, recipe })) ? 0 : lq_fail_memory(err);
}

static int by_id(const void *a, const void *b)
{
    return lq_job_id_compare(((const owner *)a)->id, ((const owner *)b)->id);
}

int lq_recipes_finish(lq_edit *edit, lq_error *err)
{
    if (!start(edit))
        return lq_fail_memory(err);

    owner *items = edit->own->owners.items;
    size_t count = edit->own->owners.count;

    if (count > 1)
        qsort(items, count, sizeof *items, by_id);
    for (size_t i = 1; i < count; i++)
        if (by_id(&items[i - 1], &items[i]) == 0)
            return lq_fail(err, LQ_E_INPUT, "there are two ads for job %d.%d", items[i].id.cluster,
                           items[i].id.proc);
    return 0;
}

const lq_assignments *lq_recipe_for(const lq_recipes *recipes, lq_job_id id)
{
    if (!recipes || recipes->owners.count == 0)
        return NULL;

    const owner *found =
        bsearch(&(owner){ id, NULL }, recipes->owners.items, recipes->owners.count, sizeof *found, by_id);

    if (found || id.proc == LQ_CLUSTER_AD || id.proc == LQ_ANY_PROC)
        return found ? found->recipe : NULL;
    return lq_recipe_for(recipes, (lq_job_id){ id.cluster, LQ_ANY_PROC });
}

const lq_assignments *lq_recipe_at(const lq_recipes *recipes, size_t index)
{
    return recipes && index < recipes->distinct.count ? recipes->distinct.items[index] : NULL;
}

int lq_recipes_names(const lq_recipes *recipes, lq_names *names, lq_error *err)
{
    for (size_t i = 0; recipes && i < recipes->names.count; i++)
        if (lq_names_add(names, lq_name_str(recipes->names.items[i]), err) < 0)
            return -1;
    return 0;
}

int lq_edit_own_ids(const lq_edit *edit, lq_ids *ids, lq_error *err)
{
    for (size_t i = 0; edit->own && i < edit->own->owners.count; i++) {
        lq_job_id id = edit->own->owners.items[i].id;

        if (lq_ids_add(ids, (lq_id_range){ id.cluster, id.proc, id.proc }, err) < 0)
            return -1;
    }
    return 0;
}

void lq_recipes_free(lq_recipes *recipes)
{
    if (!recipes)
        return;
    free(recipes->owners.items);
    free(recipes->distinct.items);
    free(recipes->names.items);
    lq_table_free(&recipes->index);
    free(recipes);
}
