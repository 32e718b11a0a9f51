#include "analyze/reads.h"

#include <ctype.h>
#include <stdlib.h>

#include "classad/tree.h"

static const struct {
    const char *name;
    unsigned trait;
} functions[] = {
    { "time", LQ_READS_CLOCK },
    { "random", LQ_READS_CHANCE },
    { "eval", LQ_READS_ANYTHING },
    { "countMatches", LQ_READS_IN_CONTEXT },
    { "evalInEachContext", LQ_READS_IN_CONTEXT },
};

void lq_tracer_init(lq_tracer *tracer)
{
    tracer->kept.guard = tracer->keys.guard = &tracer->guard;
}

void lq_tracer_free(lq_tracer *tracer)
{
    lq_arena_free(&tracer->kept.arena);
    lq_arena_free(&tracer->keys.arena);
    lq_table_free(&tracer->reads);
    lq_table_free(&tracer->classes);
    free(tracer->found.items);
}

static bool is_word_ref(const lq_expr *expr)
{
    return expr->kind == LQ_EXPR_REF && expr->count == 0 && lq_word_of(expr->name) != LQ_WORD_NONE;
}

static unsigned traits_of_call(const lq_expr *call)
{
    unsigned traits = 0;

    for (size_t i = 0; i < LQ_COUNT(functions); i++)
        if (lq_is_word(lq_name_str(call->name), functions[i].name))
            traits = functions[i].trait;
    if (traits == LQ_READS_IN_CONTEXT && call->count > 0 &&
        (call->args[0]->kind == LQ_EXPR_REF || call->args[0]->kind == LQ_EXPR_ROOT))
        traits |= LQ_MOVES_FORMULA;
    return traits;
}

/* Find what lq_expr_refs does not tell. */
static void scan(lq_tracer *tracer, const lq_expr *expr, lq_reads *reads)
{
    for (;; expr = expr->args[0]) {
        if (expr->kind == LQ_EXPR_CALL)
            reads->traits |= traits_of_call(expr);
        for (size_t i = 0; expr->kind == LQ_EXPR_AD && i < lq_ad_count(expr->ad); i++) {
            const lq_expr *formula = lq_formula_of(tracer, lq_ad_attr_at(expr->ad, i));

            if (formula)
                scan(tracer, formula, reads);
        }
        if (expr->count == 0)
            return;
        /* A name that a nested ad lacks is sought in the ad around it. */
        if (expr->kind == LQ_EXPR_REF && !is_word_ref(expr->args[0])) {
            lq_note_name(&tracer->kept, &reads->bare, expr->name);
            reads->traits |= LQ_READS_IN_CONTEXT;
        }
        for (uint32_t i = 1; i < expr->count; i++)
            scan(tracer, expr->args[i], reads);
    }
}

static void find_names(lq_tracer *tracer, lq_reads *reads, lq_ref_kind kind, lq_names *names)
{
    tracer->found.count = 0;
    lq_must(&tracer->guard, lq_expr_refs(reads->expr, kind, &tracer->found, tracer->guard.err) == 0);
    for (size_t i = 0; i < tracer->found.count; i++) {
        const lq_name *name = tracer->found.items[i];
        lq_word word = lq_word_of(name);

        LQ_APPEND(&tracer->kept, names, name);
        /* Any other word stands for a whole ad, as in TARGET[name]. */
        if (word != LQ_WORD_NONE)
            reads->traits |= word == LQ_WORD_NOW ? LQ_READS_CLOCK : LQ_READS_ANYTHING;
    }
}

static bool is_of_expr(const void *item, const void *key)
{
    return ((const lq_reads *)item)->expr == key;
}

const lq_reads *lq_reads_of(lq_tracer *tracer, const lq_expr *expr)
{
    uint32_t hash = lq_hash_pointer(0, expr);
    lq_reads *reads = lq_table_find(&tracer->reads, hash, is_of_expr, expr);

    if (reads)
        return reads;
    reads = lq_take(&tracer->kept, 1, sizeof *reads);
    reads->expr = expr;
    find_names(tracer, reads, LQ_REF_MY, &reads->own);
    find_names(tracer, reads, LQ_REF_TARGET, &reads->other);
    find_names(tracer, reads, LQ_REF_BARE, &reads->bare);
    scan(tracer, expr, reads);
    lq_must_have_memory(&tracer->guard, lq_table_add(&tracer->reads, hash, reads));
    return reads;
}

/* Most values that differ from ad to ad are of these two kinds, and need no parsing to be known as data. */
static bool is_number_or_string(lq_str text)
{
    if (text.ptr[0] == '"')
        return memchr(text.ptr + 1, '"', text.len - 1) == text.ptr + text.len - 1;
    while (text.len > 0 && (isdigit((unsigned char)text.ptr[text.len - 1]) || text.ptr[text.len - 1] == '.'))
        text.len--;
    return text.len == 0;
}

const lq_expr *lq_formula_of(lq_tracer *tracer, const lq_attr *attr)
{
    if (!attr || is_number_or_string(lq_attr_text(attr)))
        return NULL;
    const lq_expr *expr = lq_attr_expr(attr, tracer->guard.err);

    lq_must(&tracer->guard, expr || tracer->guard.err->code != LQ_E_MEMORY);
    return expr && expr->kind != LQ_EXPR_LITERAL ? expr : NULL;
}

void lq_trace_start(lq_trace *trace, const lq_ad *ad)
{
    trace->ad = ad;
    trace->names.count = trace->attrs.count = trace->other.count = trace->shadowed.count = 0;
    trace->followed = 0;
    trace->traits = 0;
}

static void trace_name(lq_tracer *tracer, lq_trace *trace, const lq_name *name)
{
    if (lq_names_has(&trace->names, name))
        return;
    LQ_APPEND(&tracer->kept, &trace->names, name);
    LQ_APPEND(&tracer->kept, &trace->attrs, lq_ad_get(trace->ad, name));
}

void lq_trace_names(lq_tracer *tracer, lq_trace *trace, const lq_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        trace_name(tracer, trace, names->items[i]);
}

void lq_trace_reads(lq_tracer *tracer, lq_trace *trace, const lq_reads *reads)
{
    lq_trace_names(tracer, trace, &reads->own);
    lq_trace_names(tracer, trace, &reads->bare);
    for (size_t i = 0; i < reads->other.count; i++)
        lq_note_name(&tracer->kept, &trace->other, reads->other.items[i]);
    for (size_t i = 0; i < reads->bare.count; i++) {
        const lq_name *name = reads->bare.items[i];
        bool is_own = lq_ad_get(trace->ad, name) && !(reads->traits & LQ_READS_IN_CONTEXT);

        lq_note_name(&tracer->kept, is_own ? &trace->shadowed : &trace->other, name);
    }
    trace->traits |= reads->traits;
}

void lq_trace_follow(lq_tracer *tracer, lq_trace *trace)
{
    while (trace->followed < trace->attrs.count) {
        const lq_expr *formula = lq_formula_of(tracer, trace->attrs.items[trace->followed++]);

        if (formula)
            lq_trace_reads(tracer, trace, lq_reads_of(tracer, formula));
    }
    for (size_t i = 0; trace->traits & LQ_MOVES_FORMULA && i < trace->shadowed.count; i++)
        lq_note_name(&tracer->kept, &trace->other, trace->shadowed.items[i]);
}

uint32_t lq_hash_attrs(uint32_t hash, const lq_attrs *attrs)
{
    for (size_t i = 0; i < attrs->count; i++)
        hash = lq_hash_pointer(hash, attrs->items[i]);
    return hash;
}

bool lq_same_attrs(const lq_attrs *a, const lq_attrs *b)
{
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

typedef struct {
    lq_attrs attrs;
    uint32_t index;
} class_key;

static bool has_attrs(const void *item, const void *key)
{
    return lq_same_attrs(&((const class_key *)item)->attrs, key);
}

/* Whether the trace holds for this ad too. */
static bool agrees(const lq_trace *trace, const lq_ad *ad)
{
    for (size_t i = 0; i < trace->names.count; i++)
        if (lq_ad_get(ad, trace->names.items[i]) != trace->attrs.items[i])
            return false;
    return true;
}

/* The class of the ad that has just been traced. */
static uint32_t classify(lq_tracer *tracer, lq_split *split, size_t index, bool apart)
{
    const lq_trace *trace = &tracer->trace;
    uint32_t hash = lq_hash_attrs(0, &trace->attrs);
    const class_key *known = apart ? NULL : lq_table_find(&tracer->classes, hash, has_attrs, &trace->attrs);
    class_key key = { .attrs.count = trace->attrs.count, .index = (uint32_t)split->classes.count };

    if (known)
        return known->index;
    LQ_APPEND(&tracer->kept, &split->classes, (uint32_t)index);
    for (size_t i = 0; i < trace->other.count; i++)
        lq_note_name(&tracer->kept, &split->other, trace->other.items[i]);
    split->traits |= trace->traits;
    if (apart)
        return key.index;
    key.attrs.items =
        lq_take_copy(&tracer->keys, trace->attrs.items, key.attrs.count * sizeof *key.attrs.items);
    lq_must_have_memory(&tracer->guard,
                        lq_table_add(&tracer->classes, hash, lq_take_copy(&tracer->keys, &key, sizeof key)));
    return key.index;
}

lq_split *lq_split_ads(lq_tracer *tracer, const lq_ads *ads, const lq_names *names, bool apart)
{
    lq_split *split = lq_take(&tracer->kept, 1, sizeof *split);
    lq_trace *trace = &tracer->trace;
    bool alone = true;

    split->names.items = lq_take_copy(&tracer->kept, names->items, names->count * sizeof *names->items);
    split->names.count = names->count;
    split->class_of = lq_take(&tracer->kept, ads->count, sizeof *split->class_of);
    for (size_t i = 0; i < ads->count; i++) {
        const lq_ad *ad = lq_walk_to(ads, i);

        if (!alone && agrees(trace, ad)) {
            split->class_of[i] = split->class_of[i - 1];
            continue;
        }
        lq_trace_start(trace, ad);
        lq_trace_names(tracer, trace, names);
        lq_trace_follow(tracer, trace);
        alone = apart || trace->traits & LQ_READS_ANYTHING;
        split->class_of[i] = classify(tracer, split, i, alone);
    }
    lq_table_free(&tracer->classes);
    tracer->classes = (lq_table){ 0 };
    lq_space_reset(&tracer->keys);
    return split;
}

bool lq_split_is_by(const void *item, const void *key)
{
    const lq_names *ours = &((const lq_split *)item)->names, *theirs = key;

    for (size_t i = 0; ours->count == theirs->count && i < ours->count; i++)
        if (!lq_names_has(theirs, ours->items[i]))
            return false;
    return ours->count == theirs->count;
}
