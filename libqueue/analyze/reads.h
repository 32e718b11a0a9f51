/* What expressions read, and the sorting of ads by what is read of them. */
#ifndef ANALYZE_READS_H
#define ANALYZE_READS_H

#include "analyze/space.h"
#include "queue/expr.h"
#include "util/table.h"

enum {
    LQ_READS_CLOCK = 1,
    LQ_READS_CHANCE = 2,
    LQ_READS_ANYTHING = 4,
    LQ_READS_IN_CONTEXT = 8, /* inside a nested ad, from where a bare name may find either side first */
    LQ_MOVES_FORMULA = 16    /* into such a context, as countMatches(RequireGPUs, ...) does */
};

typedef struct {
    const lq_expr *expr;
    lq_names own, other, bare;
    unsigned traits;
} lq_reads;

/* The attributes of one ad that some names lead to. Its lists are used again for the next ad. */
typedef struct {
    const lq_ad *ad;
    lq_names names;
    lq_attrs attrs; /* one for each name; NULL where the ad lacks it */
    lq_names other; /* what they read of the other side */
    lq_names shadowed;
    size_t followed;
    unsigned traits;
} lq_trace;

/* Ads of one class give the same value to each of the names, beside any ad of the other side. */
typedef struct {
    lq_names names;
    uint32_t *class_of; /* each ad */
    struct {
        uint32_t *items; /* the first ad of each class */
        size_t count, cap;
    } classes;
    lq_names other;
    unsigned traits;
} lq_split;

typedef struct {
    lq_guard guard;
    lq_space kept;
    lq_table reads; /* of lq_reads */
    lq_names found;
    lq_trace trace; /* for splits, as are the next two */
    lq_table classes;
    lq_space keys;
} lq_tracer;

/* The tracer must be zeroed, and must not move. */
void lq_tracer_init(lq_tracer *tracer);
void lq_tracer_free(lq_tracer *tracer);

const lq_reads *lq_reads_of(lq_tracer *tracer, const lq_expr *expr);
/* NULL for an attribute that is absent or plain data. */
const lq_expr *lq_formula_of(lq_tracer *tracer, const lq_attr *attr);

void lq_trace_start(lq_trace *trace, const lq_ad *ad);
void lq_trace_names(lq_tracer *tracer, lq_trace *trace, const lq_names *names);
/* Add what an expression of the traced ad reads. */
void lq_trace_reads(lq_tracer *tracer, lq_trace *trace, const lq_reads *reads);
/* Add all that follows from what was added. */
void lq_trace_follow(lq_tracer *tracer, lq_trace *trace);

/* `apart` gives each ad a class of its own. */
lq_split *lq_split_ads(lq_tracer *tracer, const lq_ads *ads, const lq_names *names, bool apart);
/* Whether an lq_split is by these lq_names. */
bool lq_split_is_by(const void *item, const void *key);

/* For a walk over many ads, which lie far apart in memory: the ad, and a hint about one that is to come. */
static inline const lq_ad *lq_walk_to(const lq_ads *ads, size_t index)
{
    enum { AHEAD = 8, CACHE_LINE = 64, LINES = 4 };

    for (size_t i = 0; i < LINES && index + AHEAD < ads->count; i++)
        __builtin_prefetch((const char *)ads->items[index + AHEAD] + i * CACHE_LINE);
    return ads->items[index];
}

static inline uint32_t lq_hash_pointer(uint32_t hash, const void *pointer)
{
    return (uint32_t)(((uintptr_t)pointer + hash) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

uint32_t lq_hash_attrs(uint32_t hash, const lq_attrs *attrs);
bool lq_same_attrs(const lq_attrs *a, const lq_attrs *b);

#endif
