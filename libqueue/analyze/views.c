/* Each slot as it is published, and as it would be with no job on it. */
#include <ctype.h>

#include "analyze/matcher.h"

typedef struct {
    const lq_name *left, *size, *available;
} resource;

typedef struct {
    lq_matcher *m;
    const lq_attr *listed; /* the MachineResources that `resources` was made from */
    struct {
        resource *items;
        size_t count, cap;
    } resources;
    lq_attrs changes;
} emptier;

static void read_resources(emptier *e, const lq_attr *listed)
{
    lq_space *space = &e->m->work;
    lq_str rest = LQ_STR("Cpus Memory Disk GPUs"), tag;

    if (listed == e->listed && e->resources.count > 0)
        return;
    e->listed = listed;
    e->resources.count = 0;
    lq_attr_string(listed, &rest);
    while (lq_str_next_item(&rest, ", ", &tag))
        LQ_APPEND(space, &e->resources,
                  (resource){ lq_joined_name(space, "", tag), lq_joined_name(space, "TotalSlot", tag),
                              lq_joined_name(space, "Available", tag) });
}

static void change(emptier *e, const lq_name *name, lq_str text)
{
    lq_guard *guard = &e->m->tracer.guard;
    const lq_attr *attr = lq_attr_from_text(e->m->store, lq_name_str(name), text, guard->err);

    lq_must(guard, attr);
    LQ_APPEND(&e->m->work, &e->changes, attr);
}

/* Devices that are in use keep their nested ads, each named after its resource. */
static void free_devices(emptier *e, const lq_ad *slot, const resource *r)
{
    lq_matcher *m = e->m;
    size_t devices = 0;

    lq_buf_text(&m->text, "{ ");
    for (size_t i = 0; i < lq_ad_count(slot); i++) {
        lq_str name = lq_name_str(lq_ad_name_at(slot, i));

        if (lq_str_has_caseprefix(name, lq_name_str(r->left)) && name.ptr[r->left->len] == '_' &&
            lq_name_is_plain(name) && lq_attr_text(lq_ad_attr_at(slot, i)).ptr[0] == '[')
            lq_buf_printf(&m->text, "%s%s", devices++ > 0 ? "," : "", name.ptr);
    }
    lq_buf_text(&m->text, " }");
    change(e, r->available, lq_str_of(lq_take_buf(&m->work, &m->text)));
}

static void free_resource(emptier *e, const lq_ad *slot, const resource *r)
{
    const lq_attr *size = lq_ad_get(slot, r->size);
    lq_str text = size ? lq_attr_text(size) : LQ_STR("");

    /* The size of the disk is published as a real number, and what is left of it as a whole one. */
    if (text.len > 2 && strcmp(text.ptr + text.len - 2, ".0") == 0)
        text.len -= 2;

    const lq_attr *left = lq_ad_get(slot, r->left);

    if (!size || (left && lq_str_equal(text, lq_attr_text(left))))
        return;
    change(e, r->left, text);
    if (lq_ad_get(slot, r->available))
        free_devices(e, slot, r);
}

bool lq_is_about_children(lq_str name)
{
    return (tolower((unsigned char)name.ptr[0]) == 'c' && lq_str_has_caseprefix(name, LQ_STR("Child"))) ||
           lq_is_word(name, "NumDynamicSlots");
}

static void forget_children(emptier *e, const lq_ad *slot)
{
    for (size_t i = 0; i < lq_ad_count(slot); i++)
        if (lq_is_about_children(lq_name_str(lq_ad_name_at(slot, i))))
            change(e, lq_ad_name_at(slot, i),
                   lq_attr_text(lq_ad_attr_at(slot, i)).ptr[0] == '{' ? LQ_STR("{ }") : LQ_STR("0"));
}

static const lq_ad *emptied(emptier *e, const lq_ad *slot)
{
    lq_matcher *m = e->m;

    e->changes.count = 0;
    if (lq_is_set(m, slot, LQ_A_PARTITIONABLE)) {
        read_resources(e, lq_get(m, slot, LQ_A_RESOURCES));
        for (size_t i = 0; i < e->resources.count; i++)
            free_resource(e, slot, &e->resources.items[i]);
        forget_children(e, slot);
    }
    /* Draining hides the slot's usual policy, so only its size is known. */
    if (lq_is_set(m, slot, LQ_A_DRAINING)) {
        change(e, m->names[LQ_A_REQUIREMENTS], lq_name_str(m->names[LQ_A_WITHIN_LIMITS]));
        change(e, m->names[LQ_A_WITHIN_LIMITS],
               LQ_STR("TARGET.RequestCpus <= MY.Cpus && TARGET.RequestMemory <= MY.Memory && "
                      "TARGET.RequestDisk <= MY.Disk"));
    }
    if (e->changes.count > 0)
        slot =
            lq_ad_changed(m->store, slot, e->changes.items, e->changes.count, NULL, 0, m->tracer.guard.err);
    lq_must(&m->tracer.guard, slot);
    return slot;
}

static void note_state(lq_matcher *m, size_t index)
{
    const lq_ad *slot = lq_walk_to(&m->views, index);
    lq_str state = LQ_STR("");

    lq_attr_string(lq_get(m, slot, LQ_A_STATE), &state);
    if (lq_is_set(m, slot, LQ_A_OFFLINE))
        lq_set_bit(m->offline, index);
    else if (lq_is_set(m, slot, LQ_A_DRAINING) || lq_is_word(state, "Drained"))
        lq_set_bit(m->draining, index);
    else if (lq_is_word(state, "Claimed") || lq_is_word(state, "Preempting") || lq_is_word(state, "Matched"))
        lq_set_bit(m->claimed, index);
}

static void make_sets(lq_matcher *m)
{
    const lq_expr *constraint = m->negotiation->slot_constraint;
    lq_word64 *all = lq_set_new(m, lq_kept(m)), *real = lq_set_new(m, lq_kept(m)),
              *visible = lq_set_new(m, lq_kept(m));

    m->all = memset(all, UINT8_MAX, 2 * m->words * sizeof *all);
    m->real = real;
    m->none = lq_set_new(m, lq_kept(m));
    m->claimed = lq_set_new(m, lq_kept(m));
    m->draining = lq_set_new(m, lq_kept(m));
    m->offline = lq_set_new(m, lq_kept(m));
    m->visible = (lq_outcome){ visible, m->none, m->none };
    for (size_t i = 0; i < m->count; i++) {
        note_state(m, i);
        for (lq_view_kind kind = LQ_NOW; kind <= LQ_EMPTY; kind++) {
            lq_value seen = { .type = LQ_BOOL, .boolean = true };

            if (constraint)
                seen = lq_value_of(m, constraint, lq_slot_view(m, i, kind), NULL);
            if (lq_value_is_true(&seen))
                lq_set_bit(visible, lq_view_index(m, i, kind));
            lq_set_bit(real, lq_view_index(m, i, kind));
        }
    }
}

void lq_make_views(lq_matcher *m, const lq_ads *slots)
{
    emptier e = { .m = m };
    const lq_ad **views = lq_take(lq_kept(m), 2 * (slots->count + LQ_WORD_BITS), sizeof *views);

    for (size_t i = 0; i < slots->count; i++)
        if (!lq_is_set(m, lq_walk_to(slots, i), LQ_A_DYNAMIC))
            views[m->count++] = slots->items[i];
    m->words = (m->count + LQ_WORD_BITS - 1) / LQ_WORD_BITS;

    size_t half = m->words * LQ_WORD_BITS;

    for (size_t i = 0; i < half; i++) {
        views[i] = i < m->count ? views[i] : views[i - 1];
        views[half + i] =
            i < m->count ? emptied(&e, lq_walk_to(&(lq_ads){ views, m->count }, i)) : views[half + i - 1];
    }
    m->views = (lq_ads){ views, 2 * half, 2 * half };
    make_sets(m);
}

const char *lq_slot_hindrance(const lq_matcher *m, size_t slot)
{
    if (lq_bit(m->offline, slot))
        return "offline";
    return lq_bit(m->draining, slot) ? "draining" : lq_bit(m->claimed, slot) ? "claimed" : NULL;
}
