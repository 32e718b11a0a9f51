/* Ads: an array of lines, and a layout that all ads with the same sequence of names share. */
#include <stdlib.h>

#include "classad/name.h"
#include "classad/store.h"

typedef struct {
    const lq_name *name; /* NULL in a free slot */
    uint32_t line;
} field;

typedef struct lq_layout {
    const lq_name **names; /* of each line */
    size_t line_count;
    field *sorted;
    size_t count;
    field *slots; /* open addressing, at most half full */
    size_t mask;
} lq_layout;

struct lq_ad {
    const lq_layout *layout;
    const lq_attr *lines[];
};

typedef struct {
    const lq_attr *const *lines;
    size_t count;
} line_list;

static field *slot_for(const lq_layout *layout, const lq_name *name)
{
    size_t i = name->hash & layout->mask;

    while (layout->slots[i].name && layout->slots[i].name->key != name->key)
        i = (i + 1) & layout->mask;
    return &layout->slots[i];
}

static int by_name(const void *a, const void *b)
{
    return strcasecmp(((const field *)a)->name->text, ((const field *)b)->name->text);
}

static lq_layout *make_layout(lq_arena *arena, line_list list)
{
    size_t slots = 2;

    while (slots < list.count * 2)
        slots *= 2;

    lq_layout layout = { .names = lq_arena_alloc(arena, list.count * sizeof *layout.names),
                         .line_count = list.count,
                         .sorted = lq_arena_alloc(arena, list.count * sizeof *layout.sorted),
                         .slots = lq_arena_alloc(arena, slots * sizeof *layout.slots),
                         .mask = slots - 1 };

    if (!layout.names || !layout.sorted || !layout.slots)
        return NULL;
    memset(layout.slots, 0, slots * sizeof *layout.slots);
    for (size_t i = 0; i < list.count; i++) {
        field *slot = slot_for(&layout, layout.names[i] = list.lines[i]->name);

        *slot = (field){ slot->name ? slot->name : layout.names[i], (uint32_t)i };
    }
    for (size_t i = 0; i < slots; i++)
        if (layout.slots[i].name)
            layout.sorted[layout.count++] = layout.slots[i];
    qsort(layout.sorted, layout.count, sizeof *layout.sorted, by_name);
    return lq_arena_copy(arena, &layout, sizeof layout);
}

static bool fits(const void *item, const void *key)
{
    const lq_layout *layout = item;
    const line_list *list = key;

    if (layout->line_count != list->count)
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (layout->names[i] != list->lines[i]->name)
            return false;
    return true;
}

static const lq_layout *layout_for(lq_store *store, line_list list)
{
    if (store->last_layout && fits(store->last_layout, &list))
        return store->last_layout;

    uint32_t hash = 0;

    for (size_t i = 0; i < list.count; i++)
        hash = hash * 31 + list.lines[i]->name->hash;

    lq_layout *layout = lq_table_find(&store->layouts, hash, fits, &list);

    if (!layout) {
        layout = make_layout(&store->arena, list);
        if (!layout || !lq_table_add(&store->layouts, hash, layout))
            return NULL;
    }
    return store->last_layout = layout;
}

const lq_ad *lq_ad_new(lq_store *store, const lq_attr *const *lines, size_t count, lq_error *err)
{
    const lq_layout *layout = layout_for(store, (line_list){ lines, count });
    lq_ad *ad = layout ? lq_arena_alloc(&store->arena, sizeof *ad + count * sizeof *lines) : NULL;

    if (!ad) {
        lq_fail_memory(err);
        return NULL;
    }
    ad->layout = layout;
    if (count > 0)
        memcpy(ad->lines, lines, count * sizeof *lines);
    return ad;
}

const lq_ad *lq_ad_changed(lq_store *store, const lq_ad *ad, const lq_attr *const *set, size_t set_count,
                           const lq_name *const *drop, size_t drop_count, lq_error *err)
{
    lq_attrs lines = { 0 };
    const lq_ad *changed = NULL;
    bool ok = true;

    for (size_t i = 0; ok && i < ad->layout->line_count; i++) {
        size_t k = 0;

        while (k < drop_count && drop[k]->key != ad->lines[i]->name->key)
            k++;
        ok = k < drop_count || LQ_PUSH(&lines, ad->lines[i]);
    }
    for (size_t i = 0; ok && i < set_count; i++)
        ok = LQ_PUSH(&lines, set[i]);
    if (ok)
        changed = lq_ad_new(store, lines.items, lines.count, err);
    else
        lq_fail_memory(err);
    free(lines.items);
    return changed;
}

const lq_attr *lq_ad_get(const lq_ad *ad, const lq_name *name)
{
    const field *slot = slot_for(ad->layout, name);

    return slot->name ? ad->lines[slot->line] : NULL;
}

const lq_attr *lq_ad_find(const lq_ad *ad, const char *name)
{
    const lq_name *known = lq_name_known(lq_str_of(name));

    return known ? lq_ad_get(ad, known) : NULL;
}

size_t lq_ad_count(const lq_ad *ad)
{
    return ad->layout->count;
}

const lq_name *lq_ad_name_at(const lq_ad *ad, size_t index)
{
    return ad->layout->sorted[index].name;
}

const lq_attr *lq_ad_attr_at(const lq_ad *ad, size_t index)
{
    return ad->lines[ad->layout->sorted[index].line];
}

/* Each pass over the names gives those of one length, and finds the next length. */
bool lq_ad_walk_next(const lq_ad *ad, lq_ad_walk *walk)
{
    while (walk->visited < ad->layout->count) {
        if (walk->next == ad->layout->count)
            *walk = (lq_ad_walk){ .visited = walk->visited, .len = walk->longer };
        walk->index = walk->next++;

        uint32_t len = lq_ad_name_at(ad, walk->index)->len;

        if (len > walk->len && (walk->longer == 0 || len < walk->longer))
            walk->longer = len;
        if (len == walk->len) {
            walk->visited++;
            return true;
        }
    }
    return false;
}

int64_t lq_ad_int(const lq_ad *ad, const char *name)
{
    int64_t value = 0;

    lq_attr_int(lq_ad_find(ad, name), &value);
    return value;
}
