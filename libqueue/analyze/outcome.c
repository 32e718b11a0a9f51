/* The outcome of a term for all views, from as few evaluations as will do. */
#include "analyze/matcher.h"

/* With so few classes, evaluating a term whole costs less than taking it apart. */
enum { FEW_CLASSES = 32, MAX_DEPTH = 12 };

typedef enum { NO, YES, UNDEFINED, ERROR, TRUTHS } truth;

static truth truth_of(lq_value value)
{
    if (value.type == LQ_BOOL || value.type == LQ_INT || value.type == LQ_REAL)
        return lq_value_is_true(&value) ? YES : NO;
    return value.type == LQ_UNDEFINED ? UNDEFINED : ERROR;
}

static const lq_word64 *views_with(lq_matcher *m, const lq_result *result, const uint8_t *truths,
                                   const size_t *counts, truth wanted)
{
    if (counts[wanted] == 0 || counts[wanted] == result->split->classes.count)
        return counts[wanted] == 0 ? m->none : m->all;

    lq_word64 *set = lq_set_new(m, result->space);
    const uint32_t *class_of = result->split->class_of;

    for (size_t i = 0; i < 2 * m->words; i++) {
        lq_word64 word = 0;

        for (unsigned bit = 0; bit < LQ_WORD_BITS; bit++)
            word |= (lq_word64)(truths[*class_of++] == wanted) << bit;
        set[i] = word;
    }
    return set;
}

static const lq_outcome *evaluate_classes(lq_matcher *m, lq_result *result, const lq_ad *job)
{
    uint8_t *truths = lq_take(&m->work, result->split->classes.count, 1);
    size_t counts[TRUTHS] = { 0 };

    for (size_t i = 0; i < result->split->classes.count; i++) {
        truths[i] = (uint8_t)truth_of(lq_class_value(m, result, job, i));
        counts[truths[i]]++;
    }

    const lq_outcome outcome = { views_with(m, result, truths, counts, YES),
                                 views_with(m, result, truths, counts, UNDEFINED),
                                 views_with(m, result, truths, counts, ERROR) };

    return result->outcome = lq_take_copy(result->space, &outcome, sizeof outcome);
}

/* Each operator is settled by one truth, unless an error comes first. */
const lq_outcome *lq_combine(lq_matcher *m, const lq_outcome *left, const lq_outcome *right, bool is_or)
{
    lq_word64 *yes = lq_set_new(m, &m->work), *undefined = lq_set_new(m, &m->work),
              *error = lq_set_new(m, &m->work);

    for (size_t i = 0, end = 2 * m->words; i < end; i++) {
        lq_word64 left_settles = is_or ? left->yes[i] : ~(left->yes[i] | left->undefined[i] | left->error[i]);
        lq_word64 right_settles =
            is_or ? right->yes[i] : ~(right->yes[i] | right->undefined[i] | right->error[i]);
        lq_word64 settled = left_settles | (~left->error[i] & right_settles);

        error[i] = left->error[i] | (~left_settles & right->error[i]);
        undefined[i] = ~settled & ~error[i] & (left->undefined[i] | right->undefined[i]);
        yes[i] = is_or ? settled : left->yes[i] & right->yes[i];
    }
    return lq_take_copy(&m->work, &(lq_outcome){ yes, undefined, error }, sizeof(lq_outcome));
}

static const lq_outcome *outcome_at(lq_matcher *m, lq_term *term, const lq_ad *job, unsigned depth)
{
    lq_result *result = lq_result_of(m, term, job);
    const lq_expr *expr = term->expr;

    if (result->outcome)
        return result->outcome;
    if ((expr->kind == LQ_EXPR_OR || expr->kind == LQ_EXPR_AND) && depth < MAX_DEPTH &&
        result->split->classes.count > FEW_CLASSES) {
        bool is_or = expr->kind == LQ_EXPR_OR;
        const lq_outcome *left = outcome_at(m, lq_term_of(m, expr->args[0], term->of_slot), job, depth + 1);

        if (is_or && left->yes == m->all)
            return left;
        return lq_combine(m, left, outcome_at(m, lq_term_of(m, expr->args[1], term->of_slot), job, depth + 1),
                          is_or);
    }

    const lq_outcome *outcome = result->space == &m->memo ? lq_compare_by_ladder(m, term, job) : NULL;

    return outcome ? outcome : evaluate_classes(m, result, job);
}

const lq_outcome *lq_outcome_of(lq_matcher *m, lq_term *term, const lq_ad *job)
{
    return outcome_at(m, term, job, 0);
}
