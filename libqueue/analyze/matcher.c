/* Making a matcher, and its small tools. */
#include "analyze/matcher.h"

#include <stdlib.h>

#include "job/author.h"

enum { SCHEDULER_UNIVERSE = 7, LOCAL_UNIVERSE = 12 };

static const char *const attribute_names[LQ_ATTRIBUTES] = {
    [LQ_A_NAME] = "Name",
    [LQ_A_STATE] = "State",
    [LQ_A_OFFLINE] = "Offline",
    [LQ_A_DRAINING] = "Draining",
    [LQ_A_DYNAMIC] = "DynamicSlot",
    [LQ_A_PARTITIONABLE] = "PartitionableSlot",
    [LQ_A_RESOURCES] = "MachineResources",
    [LQ_A_REQUIREMENTS] = "Requirements",
    [LQ_A_WITHIN_LIMITS] = "WithinResourceLimits",
    [LQ_A_RANK] = "Rank",
    [LQ_A_UNIVERSE] = "JobUniverse",
    [LQ_A_COOL_DOWN] = "JobCoolDownExpiration",
    [LQ_A_REQUEST_GPUS] = "RequestGPUs",
    [LQ_A_REQUIRE_GPUS] = "RequireGPUs",
    [LQ_A_AVAILABLE_GPUS] = "AvailableGPUs",
};

static int set_up(lq_matcher *m, const lq_ads *slots, lq_error *err)
{
    for (size_t i = 0; i < LQ_ATTRIBUTES; i++)
        if (!(m->names[i] = lq_name_of(lq_str_of(attribute_names[i]))))
            return lq_fail_memory(err);
    LQ_GUARD(&m->tracer.guard, err);
    lq_make_views(m, slots);
    lq_open_policies(m);
    return 0;
}

lq_matcher *lq_matcher_new(lq_store *store, const lq_ads *slots, const lq_negotiation *negotiation,
                           const lq_submit_setup *submit, lq_error *err)
{
    lq_matcher *m = calloc(1, sizeof *m);

    if (!m) {
        lq_fail_memory(err);
        return NULL;
    }
    lq_tracer_init(&m->tracer);
    m->memo.guard = m->work.guard = &m->tracer.guard;
    m->store = store;
    m->negotiation = negotiation;
    m->submit = submit;
    if (set_up(m, slots, err) == 0)
        return m;
    lq_matcher_free(m);
    return NULL;
}

/* A schedd tests jobs against more than it advertises. This is the part that can be made from its ad. */
static const lq_ad *schedd_as_slot(lq_store *store, const lq_ad *schedd, lq_error *err)
{
    static const char *const lines[] = {
        ("Requirements = (TARGET.JobUniverse == 12 ? MY.StartLocalUniverse : "
         "MY.StartSchedulerUniverse) ?: true"),
        "Memory = MY.DetectedMemory", "Cpus = MY.DetectedCpus"
    };
    const lq_attr *attrs[LQ_COUNT(lines)];

    for (size_t i = 0; i < LQ_COUNT(lines); i++)
        if (!(attrs[i] = lq_attr_from_line(store, lq_str_of(lines[i]), err)))
            return NULL;
    return schedd ? lq_ad_changed(store, schedd, attrs, LQ_COUNT(attrs), NULL, 0, err)
                  : lq_ad_new(store, attrs, 1, err);
}

lq_matcher *lq_matcher_of_schedd(lq_store *store, const lq_ad *schedd, const lq_submit_setup *submit,
                                 lq_error *err)
{
    static const lq_negotiation no_negotiation;
    const lq_ad *slot = schedd_as_slot(store, schedd, err);
    lq_matcher *m =
        slot ? lq_matcher_new(store, &(lq_ads){ &slot, 1, 1 }, &no_negotiation, submit, err) : NULL;

    if (m) {
        m->of_schedd = true;
        m->knows_schedd = schedd;
    }
    return m;
}

void lq_matcher_free(lq_matcher *m)
{
    if (!m)
        return;

    lq_table *tables[] = {
        &m->exprs, &m->terms, &m->parsed, &m->splits, &m->columns, &m->slips, &m->results
    };

    for (size_t i = 0; i < LQ_COUNT(tables); i++)
        lq_table_free(tables[i]);
    lq_tracer_free(&m->tracer);
    lq_arena_free(&m->memo.arena);
    lq_arena_free(&m->work.arena);
    lq_arena_free(&m->values);
    lq_buf_free(&m->text);
    free(m->conditions.items);
    free(m);
}

bool lq_runs_on_schedd(const lq_ad *job)
{
    int64_t universe = 0;

    lq_attr_int(lq_ad_find(job, "JobUniverse"), &universe);
    return universe == SCHEDULER_UNIVERSE || universe == LOCAL_UNIVERSE;
}

size_t lq_matcher_count(const lq_matcher *m)
{
    return m->count;
}

const lq_ad *lq_matcher_slot(const lq_matcher *m, size_t index)
{
    return lq_slot_view(m, index, LQ_NOW);
}

bool lq_matcher_wants_whole_ads(const lq_matcher *m)
{
    return m->wants_whole_ads;
}

lq_word64 *lq_set_new(const lq_matcher *m, lq_space *space)
{
    return lq_take(space, 2 * m->words, sizeof(lq_word64));
}

lq_word64 *lq_set_copy(const lq_matcher *m, lq_space *space, const lq_word64 *set)
{
    return lq_take_copy(space, set, 2 * m->words * sizeof *set);
}

void lq_set_keep(const lq_matcher *m, lq_word64 *set, const lq_word64 *other)
{
    for (size_t i = 0, end = other == m->all ? 0 : 2 * m->words; i < end; i++)
        set[i] &= other[i];
}

size_t lq_set_count(const lq_matcher *m, const lq_word64 *set, lq_view_kind kind)
{
    const lq_word64 *half = set + (kind == LQ_EMPTY ? m->words : 0);
    size_t count = 0;

    if (set == m->all || set == m->none)
        return set == m->all ? m->count : 0;
    for (size_t i = 0; i < m->words; i++)
        if (half[i] != 0)
            count += (size_t)__builtin_popcountll(half[i] & m->real[i]);
    return count;
}

size_t lq_set_next(const lq_matcher *m, const lq_word64 *set, lq_view_kind kind, size_t slot)
{
    const lq_word64 *half = set + (kind == LQ_EMPTY ? m->words : 0);

    for (; slot < m->count; slot += LQ_WORD_BITS - slot % LQ_WORD_BITS) {
        lq_word64 rest = half[slot / LQ_WORD_BITS] >> slot % LQ_WORD_BITS;

        if (rest != 0) {
            slot += (size_t)__builtin_ctzll(rest);
            break;
        }
    }
    return slot < m->count ? slot : m->count;
}

lq_value lq_value_of(lq_matcher *m, const lq_expr *expr, const lq_ad *my, const lq_ad *target)
{
    lq_arena_reset(&m->values);

    lq_value value = lq_eval(expr, my, target, &m->values);

    lq_must_have_memory(&m->tracer.guard, !m->values.failed);
    return value;
}

lq_value lq_attr_value(lq_matcher *m, const lq_attr *attr, const lq_ad *my, const lq_ad *target)
{
    const lq_expr *expr = attr ? lq_attr_expr(attr, NULL) : NULL;

    return expr ? lq_value_of(m, expr, my, target) : (lq_value){ .type = attr ? LQ_ERROR : LQ_UNDEFINED };
}

double lq_number_in(lq_matcher *m, const lq_ad *ad, const lq_name *name)
{
    lq_value value = lq_attr_value(m, lq_ad_get(ad, name), ad, NULL);

    return lq_number_of(&value);
}

bool lq_is_set(const lq_matcher *m, const lq_ad *ad, lq_attribute attribute)
{
    bool value = false;

    return lq_attr_bool(lq_get(m, ad, attribute), &value) && value;
}

typedef struct {
    const char *text;
    const lq_expr *expr;
} parsed_text;

static bool has_text(const void *item, const void *key)
{
    return strcmp(((const parsed_text *)item)->text, key) == 0;
}

const lq_expr *lq_parse_text(lq_matcher *m)
{
    lq_guard *guard = &m->tracer.guard;
    lq_str text = lq_buf_view(&m->text);
    uint32_t hash = lq_hash(text.ptr, text.len);
    parsed_text *known = lq_table_find(&m->parsed, hash, has_text, text.ptr);

    lq_must_have_memory(guard, !m->text.failed);
    if (!known) {
        known = lq_take(lq_kept(m), 1, sizeof *known);
        known->expr = lq_expr_parse(m->store, text, LQ_SYNTAX_NEW, guard->err);
        known->text = lq_take_buf(lq_kept(m), &m->text);
        lq_must(guard, known->expr);
        lq_must_have_memory(guard, lq_table_add(&m->parsed, hash, known));
    }
    m->text.len = 0;
    return known->expr;
}

lq_conditions lq_split_at_and(lq_matcher *m, const lq_expr *expr)
{
    lq_conditions *parts = &m->conditions;

    parts->count = 0;
    lq_must(&m->tracer.guard, lq_conjuncts(expr, LQ_BY_USER, parts, m->tracer.guard.err) == 0);
    return (lq_conditions){ lq_take_copy(&m->work, parts->items, parts->count * sizeof *parts->items),
                            parts->count, parts->count };
}

bool lq_next_choice(size_t *chosen, size_t size, size_t count)
{
    size_t i = size;

    while (i > 0 && chosen[i - 1] == count - size + i - 1)
        i--;
    if (i == 0)
        return false;
    for (chosen[i - 1]++; i < size; i++)
        chosen[i] = chosen[i - 1] + 1;
    return true;
}
