/*
 * Comparing all slots with a value that differs from job to job, as in Memory >= RequestMemory. The views
 * are sorted by their side of the comparison once, and each job then finds its place among them.
 */
#include <stdlib.h>

#include "analyze/matcher.h"

enum { USES_BEFORE_SORTING = 8, LANDINGS = 128 };

typedef struct {
    double number;
    const char *string; /* NULL for a number */
    bool undefined;
    uint32_t view;
} rung;

typedef struct lq_ladder {
    bool usable; /* the values that are defined are all numbers, or all strings */
    bool of_strings;
    unsigned uses;
    rung *of_class;
    rung *rungs; /* NULL until it has had some use */
    size_t count, stride;
    lq_word64 *landings[LANDINGS + 1]; /* the views of the first i * stride rungs */
    lq_word64 *defined, *undefined;
} lq_ladder;

static int compare_rungs(const void *a, const void *b)
{
    const rung *x = a, *y = b;

    return x->string && y->string ? strcasecmp(x->string, y->string)
                                  : (x->number > y->number) - (x->number < y->number);
}

static bool make_rung(lq_space *space, lq_value value, rung *made)
{
    *made = (rung){ .number = lq_number_of(&value) };
    if (value.type == LQ_STRING)
        made->string = lq_take_copy(space, value.string.ptr, value.string.len + 1);
    return made->string || (value.type != LQ_BOOL && fabs(made->number) < LQ_LARGEST_EXACT);
}

static void make_landings(lq_matcher *m, lq_space *space, lq_ladder *ladder)
{
    ladder->stride = ladder->count / LANDINGS + 1;
    ladder->defined = lq_set_new(m, space);
    for (size_t i = 0; i <= ladder->count; i++) {
        if (i % ladder->stride == 0)
            ladder->landings[i / ladder->stride] = lq_set_copy(m, space, ladder->defined);
        if (i < ladder->count)
            lq_set_bit(ladder->defined, ladder->rungs[i].view);
    }
}

static lq_ladder *make_ladder(lq_matcher *m, const lq_result *result, const lq_ad *job)
{
    lq_ladder *ladder = lq_take(result->space, 1, sizeof *ladder);
    bool of_numbers = false;

    ladder->of_class = lq_take(result->space, result->split->classes.count, sizeof *ladder->of_class);
    for (size_t i = 0; i < result->split->classes.count; i++) {
        lq_value value = lq_class_value(m, result, job, i);

        if (value.type == LQ_UNDEFINED)
            ladder->of_class[i].undefined = true;
        else if (make_rung(result->space, value, &ladder->of_class[i]))
            *(value.type == LQ_STRING ? &ladder->of_strings : &of_numbers) = true;
        else
            return ladder;
    }
    ladder->usable = ladder->of_strings != of_numbers;
    return ladder;
}

static void sort_views(lq_matcher *m, const lq_result *result)
{
    lq_ladder *ladder = result->ladder;

    ladder->rungs = lq_take(result->space, m->views.count, sizeof *ladder->rungs);
    ladder->undefined = lq_set_new(m, result->space);
    for (uint32_t view = 0; view < m->views.count; view++) {
        rung own = ladder->of_class[result->split->class_of[view]];

        own.view = view;
        if (own.undefined)
            lq_set_bit(ladder->undefined, view);
        else
            ladder->rungs[ladder->count++] = own;
    }
    qsort(ladder->rungs, ladder->count, sizeof *ladder->rungs, compare_rungs);
    make_landings(m, result->space, ladder);
}

/* For a few jobs, sorting would cost more than it saves. */
static const lq_outcome *compare_each(lq_matcher *m, const lq_result *result, lq_expr_kind kind,
                                      const rung *mark)
{
    static const bool holds[][3] = {
        [LQ_EXPR_LESS] = { 1, 0, 0 },    [LQ_EXPR_LESS_EQUAL] = { 1, 1, 0 },
        [LQ_EXPR_GREATER] = { 0, 0, 1 }, [LQ_EXPR_GREATER_EQUAL] = { 0, 1, 1 },
        [LQ_EXPR_EQUAL] = { 0, 1, 0 },   [LQ_EXPR_NOT_EQUAL] = { 1, 0, 1 },
    };
    uint8_t *truths = lq_take(&m->work, result->split->classes.count, 1);

    for (size_t i = 0; i < result->split->classes.count; i++) {
        const rung *own = &result->ladder->of_class[i];
        int order = own->undefined ? 0 : compare_rungs(own, mark);

        truths[i] = own->undefined ? LQ_UNKNOWN : holds[kind][(order >= 0) + (order > 0)] ? LQ_YES : LQ_NO;
    }
    return lq_spread(m, &m->work, result->split, truths);
}

/* The views whose value is less than the mark, or with `inclusive` no greater. */
static lq_word64 *views_below(lq_matcher *m, const lq_ladder *ladder, const rung *mark, bool inclusive)
{
    size_t low = 0, high = ladder->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (compare_rungs(&ladder->rungs[middle], mark) < (int)inclusive)
            low = middle + 1;
        else
            high = middle;
    }

    lq_word64 *set = lq_set_copy(m, &m->work, ladder->landings[low / ladder->stride]);

    for (size_t i = low - low % ladder->stride; i < low; i++)
        lq_set_bit(set, ladder->rungs[i].view);
    return set;
}

static void toggle(const lq_matcher *m, lq_word64 *set, const lq_word64 *other)
{
    for (size_t i = 0, end = 2 * m->words; i < end; i++)
        set[i] ^= other[i];
}

/* The views for which `value KIND mark` holds. */
static const lq_word64 *climb(lq_matcher *m, const lq_ladder *ladder, lq_expr_kind kind, const rung *mark)
{
    lq_word64 *set = views_below(m, ladder, mark, kind != LQ_EXPR_LESS && kind != LQ_EXPR_GREATER_EQUAL);

    if (kind == LQ_EXPR_EQUAL || kind == LQ_EXPR_NOT_EQUAL)
        toggle(m, set, views_below(m, ladder, mark, false));
    if (kind == LQ_EXPR_GREATER || kind == LQ_EXPR_GREATER_EQUAL || kind == LQ_EXPR_NOT_EQUAL)
        toggle(m, set, ladder->defined);
    return set;
}

/* False unless every class gives the same. */
static bool find_mark(lq_matcher *m, const lq_result *result, const lq_ad *job, rung *mark)
{
    for (size_t i = 0; i < result->split->classes.count; i++) {
        rung next;

        if (!make_rung(&m->work, lq_class_value(m, result, job, i), &next) ||
            (i > 0 && (!next.string != !mark->string || compare_rungs(&next, mark) != 0)))
            return false;
        *mark = next;
    }
    return result->split->classes.count > 0;
}

static lq_expr_kind mirrored(lq_expr_kind kind)
{
    switch (kind) {
    case LQ_EXPR_LESS:
        return LQ_EXPR_GREATER;
    case LQ_EXPR_LESS_EQUAL:
        return LQ_EXPR_GREATER_EQUAL;
    case LQ_EXPR_GREATER:
        return LQ_EXPR_LESS;
    case LQ_EXPR_GREATER_EQUAL:
        return LQ_EXPR_LESS_EQUAL;
    default:
        return kind;
    }
}

const lq_outcome *lq_compare_by_ladder(lq_matcher *m, const lq_term *term, const lq_ad *job)
{
    lq_expr_kind kind = term->expr->kind;

    if (kind < LQ_EXPR_LESS || kind > LQ_EXPR_NOT_EQUAL)
        return NULL;

    lq_result *left = lq_result_of(m, lq_operand(m, term, 0), job);
    lq_result *right = lq_result_of(m, lq_operand(m, term, 1), job);
    bool swapped = right->split->classes.count > left->split->classes.count;
    lq_result *varied = swapped ? right : left;
    rung mark = { 0 };

    if (varied->split->classes.count <= 1 || left->space != &m->memo || right->space != &m->memo ||
        !find_mark(m, swapped ? left : right, job, &mark))
        return NULL;
    if (!varied->ladder)
        varied->ladder = make_ladder(m, varied, job);

    lq_ladder *ladder = varied->ladder;

    if (!ladder->usable || ladder->of_strings == !mark.string)
        return NULL;
    kind = swapped ? mirrored(kind) : kind;
    if (!ladder->rungs && ladder->uses++ < USES_BEFORE_SORTING)
        return compare_each(m, varied, kind, &mark);
    if (!ladder->rungs)
        sort_views(m, varied);

    const lq_outcome outcome = { climb(m, ladder, kind, &mark),
                                 ladder->count < m->views.count ? ladder->undefined : m->none, m->none };

    return lq_take_copy(&m->work, &outcome, sizeof outcome);
}
