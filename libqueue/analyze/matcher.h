/*
 * The inside of a matcher. Each slot has two views, as it is published and as it would be when empty, and a
 * set has one bit for each view: `words` words for the first kind, then as many for the second.
 */
#ifndef ANALYZE_MATCHER_H
#define ANALYZE_MATCHER_H

#include <math.h>

#include "analyze/reads.h"
#include "job/request.h"
#include "queue/analyze.h"

typedef uint64_t lq_word64;

enum { LQ_WORD_BITS = 64 };

/* Beyond this, a double does not hold every integer. */
#define LQ_LARGEST_EXACT 0x1p53

typedef enum { LQ_NOW, LQ_EMPTY } lq_view_kind;

/* The views for which an expression is true, undefined or neither of those nor false. */
typedef struct lq_outcome {
    const lq_word64 *yes, *undefined, *error;
} lq_outcome;

/* An expression of one side. There is one term for all that have the same text. */
typedef struct lq_term {
    const lq_expr *expr;
    const char *text;
    bool of_slot;
    const lq_reads *reads;
    const lq_name *request; /* that it compares with its resource */
    bool changing, filters_devices;
} lq_term;

typedef struct {
    lq_term *term;
    const char *source;
    lq_word64 *applies;
    const lq_name *limits; /* the request, if this is part of the test that it fits */
    bool everywhere;
    size_t holders; /* slots that have it, unless all do */
} lq_slot_clause;

/* Attributes that are looked up often. */
typedef enum {
    LQ_A_NAME,
    LQ_A_STATE,
    LQ_A_OFFLINE,
    LQ_A_DRAINING,
    LQ_A_DYNAMIC,
    LQ_A_PARTITIONABLE,
    LQ_A_RESOURCES,
    LQ_A_REQUIREMENTS,
    LQ_A_WITHIN_LIMITS,
    LQ_A_RANK,
    LQ_A_UNIVERSE,
    LQ_A_COOL_DOWN,
    LQ_A_REQUEST_GPUS,
    LQ_A_REQUIRE_GPUS,
    LQ_A_AVAILABLE_GPUS,
    LQ_ATTRIBUTES
} lq_attribute;

struct lq_matcher {
    lq_tracer tracer;
    lq_store *store;
    const lq_negotiation *negotiation;
    const lq_submit_setup *submit;
    const lq_name *names[LQ_ATTRIBUTES];
    bool of_schedd, knows_schedd, wants_whole_ads;

    size_t count, words;
    lq_ads views; /* each half is padded with its last ad */
    const lq_word64 *all, *none;
    const lq_word64 *real; /* all but the padding */
    lq_word64 *claimed, *draining, *offline;
    lq_outcome visible;
    struct {
        lq_slot_clause *items;
        size_t count, cap;
    } clauses;

    lq_table exprs, terms, parsed, splits, columns, slips;
    lq_split *each_view;
    lq_trace trace; /* of the job */
    lq_names slot_names;
    lq_space memo; /* emptied when it has grown large */
    lq_table results;
    lq_space work;   /* for one analysis */
    lq_arena values; /* for one evaluation */
    lq_buf text;
    lq_conditions conditions;
    struct lq_inventory *inventory;
};

static inline lq_space *lq_kept(lq_matcher *m)
{
    return &m->tracer.kept;
}

static inline size_t lq_view_index(const lq_matcher *m, size_t slot, lq_view_kind kind)
{
    return kind == LQ_EMPTY ? m->words * LQ_WORD_BITS + slot : slot;
}

static inline const lq_ad *lq_slot_view(const lq_matcher *m, size_t slot, lq_view_kind kind)
{
    return m->views.items[lq_view_index(m, slot, kind)];
}

static inline bool lq_bit(const lq_word64 *set, size_t index)
{
    return set[index / LQ_WORD_BITS] >> index % LQ_WORD_BITS & 1;
}

static inline void lq_set_bit(lq_word64 *set, size_t index)
{
    set[index / LQ_WORD_BITS] |= (lq_word64)1 << index % LQ_WORD_BITS;
}

/* NAN unless it is a number or a boolean. */
static inline double lq_number_of(const lq_value *value)
{
    return value->type == LQ_INT    ? (double)value->integer
           : value->type == LQ_REAL ? value->real
           : value->type == LQ_BOOL ? (double)value->boolean
                                    : (double)NAN;
}

static inline const lq_attr *lq_get(const lq_matcher *m, const lq_ad *ad, lq_attribute attribute)
{
    return lq_ad_get(ad, m->names[attribute]);
}

/* matcher.c */
lq_word64 *lq_set_new(const lq_matcher *m, lq_space *space);
lq_word64 *lq_set_copy(const lq_matcher *m, lq_space *space, const lq_word64 *set);
void lq_set_keep(const lq_matcher *m, lq_word64 *set, const lq_word64 *other);
size_t lq_set_count(const lq_matcher *m, const lq_word64 *set, lq_view_kind kind);
/* The first slot from `slot` on whose view is in the set; m->count if there is none. */
size_t lq_set_next(const lq_matcher *m, const lq_word64 *set, lq_view_kind kind, size_t slot);
/* The value lasts until the next one is asked for. */
lq_value lq_value_of(lq_matcher *m, const lq_expr *expr, const lq_ad *my, const lq_ad *target);
lq_value lq_attr_value(lq_matcher *m, const lq_attr *attr, const lq_ad *my, const lq_ad *target);
double lq_number_in(lq_matcher *m, const lq_ad *ad, const lq_name *name);
bool lq_is_set(const lq_matcher *m, const lq_ad *ad, lq_attribute attribute);
/* The tree of the text in m->text, which is left empty. */
const lq_expr *lq_parse_text(lq_matcher *m);
lq_conditions lq_split_at_and(lq_matcher *m, const lq_expr *expr);
/* Step to the next `size` rising numbers below `count`, starting from 0, 1, 2... False after the last. */
bool lq_next_choice(size_t *chosen, size_t size, size_t count);

/* views.c */
/* Whether it is one of the attributes in which a partitionable slot sums up its dynamic ones. */
bool lq_is_about_children(lq_str name);
void lq_make_views(lq_matcher *m, const lq_ads *slots);

/* policy.c */
void lq_open_policies(lq_matcher *m);

/* terms.c */
lq_term *lq_term_of(lq_matcher *m, const lq_expr *expr, bool of_slot);
lq_term *lq_term_from(lq_matcher *m, bool of_slot, const char *format, ...) LQ_PRINTF(3, 4);
static inline lq_term *lq_operand(lq_matcher *m, const lq_term *term, size_t index)
{
    return lq_term_of(m, term->expr->args[index], term->of_slot);
}

bool lq_some_slot_has(lq_matcher *m, const lq_name *name);
/* Leave in m->trace what the term reads of this job, and as its `other` what it names of the slots. */
void lq_trace_term(lq_matcher *m, const lq_term *term, const lq_ad *job);

/* A term beside one job, or beside any other of which it reads the same. */
typedef struct {
    lq_term *term;
    lq_attrs key;
    const lq_split *split;
    lq_space *space; /* for what is learnt */
    unsigned traits;
    const lq_outcome *outcome;
    const double *numbers; /* of each class */
    struct lq_ladder *ladder;
} lq_result;

lq_result *lq_result_of(lq_matcher *m, lq_term *term, const lq_ad *job);
lq_value lq_class_value(lq_matcher *m, const lq_result *result, const lq_ad *job, size_t index);
const lq_result *lq_numbers_of(lq_matcher *m, lq_term *term, const lq_ad *job);

static inline double lq_number_at(const lq_result *result, size_t view)
{
    return result->numbers[result->split->class_of[view]];
}

/* outcome.c */
typedef enum { LQ_NO, LQ_YES, LQ_UNKNOWN, LQ_FAULT } lq_truth;

/* From the lq_truth of each class. */
const lq_outcome *lq_spread(lq_matcher *m, lq_space *space, const lq_split *split, const uint8_t *truths);
const lq_outcome *lq_outcome_of(lq_matcher *m, lq_term *term, const lq_ad *job);
/* The ClassAd || or &&, for all views at once. */
const lq_outcome *lq_combine(lq_matcher *m, const lq_outcome *left, const lq_outcome *right, bool is_or);

/* ladder.c: NULL if the comparison is not one that a ladder can answer. */
const lq_outcome *lq_compare_by_ladder(lq_matcher *m, const lq_term *term, const lq_ad *job);

/* negotiation.c: how many more such jobs the concurrency limits allow; -1 if they never allow one. */
double lq_limits_room(const lq_negotiation *negotiation, const lq_ad *job, const lq_limit **tightest,
                      double *asked);

/* analysis.c */
void lq_start_work(lq_matcher *m);
/* As lq_analyze, but earlier analyses stay valid. */
void lq_judge(lq_matcher *m, const lq_ad *job, lq_analysis *analysis);
/* The views that pass every criterion for which `lifted` is false. */
lq_word64 *lq_passing(lq_matcher *m, const lq_analysis *analysis, const bool *lifted);

/* explain.c */
/* How much of a request's resource each view has for this job. */
const lq_result *lq_amounts_of(lq_matcher *m, const lq_name *request, const lq_ad *job);
/* The most that an empty slot of the set has; NAN if none has any number. */
double lq_largest_amount(const lq_matcher *m, const lq_result *amounts, const lq_word64 *set);

/* offers.c */
lq_slip lq_slip_in(lq_matcher *m, const lq_term *term, const lq_ad *job);

/* devices.c: add the steps that make RequireGPUs admit the nearest kind of device in these slots. */
void lq_relax_devices(lq_matcher *m, lq_fix *fix, const lq_ad *job, const lq_word64 *slots);

/* trial.c */
void lq_add_step(lq_matcher *m, lq_fix *fix, lq_step_kind kind, const char *name, const char *text);
const char *lq_amount_text(lq_matcher *m, double amount);
/* The job after qedit -repair; NULL if qedit would refuse. */
const lq_ad *lq_repaired_job(lq_matcher *m, const lq_ad *job);
/* Fill in its counts. False if it changes nothing or leaves no slot. */
bool lq_try_fix(lq_matcher *m, lq_fix *fix, const lq_ad *job);
/* The text with the name that was meant. */
const char *lq_renamed(lq_matcher *m, const char *text, const lq_slip *slip);

/* rank.c: the best `limit` of the set, in order. */
void lq_order_slots(lq_matcher *m, const lq_ad *job, const lq_word64 *set, size_t limit, lq_ranking *ranking);

#endif
