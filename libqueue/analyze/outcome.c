/* The outcome of a term for all views, from as few evaluations as will do. */
#include "analyze/matcher.h"

enum { MAX_DEPTH = 12 };

static lq_truth truth_of(lq_value value)
{
    if (value.type == LQ_BOOL || value.type == LQ_INT || value.type == LQ_REAL)
        return lq_value_is_true(&value) ? LQ_YES : LQ_NO;
    return value.type == LQ_UNDEFINED ? LQ_UNKNOWN : LQ_FAULT;
}

static const lq_word64 *views_with(lq_matcher *m, lq_space *space, const lq_split *split,
                                   const uint8_t *truths, lq_truth wanted)
{
    const uint32_t *class_of = split->class_of;
    size_t count = 0;

    for (size_t i = 0; i < split->classes.count; i++)
        count += truths[i] == wanted;
    if (count == 0 || count == split->classes.count)
        return count == 0 ? m->none : m->all;

    lq_word64 *set = lq_set_new(m, space);

    for (size_t i = 0; i < 2 * m->words; i++) {
        lq_word64 word = 0;

        for (unsigned bit = 0; bit < LQ_WORD_BITS; bit++)
            word |= (lq_word64)(truths[*class_of++] == wanted) << bit;
        set[i] = word;
    }
    return set;
}

const lq_outcome *lq_spread(lq_matcher *m, lq_space *space, const lq_split *split, const uint8_t *truths)
{
    const lq_outcome outcome = { views_with(m, space, split, truths, LQ_YES),
                                 views_with(m, space, split, truths, LQ_UNKNOWN),
                                 views_with(m, space, split, truths, LQ_FAULT) };

    return lq_take_copy(space, &outcome, sizeof outcome);
}

static const lq_outcome *evaluate_whole(lq_matcher *m, lq_term *term, const lq_ad *job)
{
    lq_result *result = lq_result_of(m, term, job);

    if (result->outcome)
        return result->outcome;

    uint8_t *truths = lq_take(&m->work, result->split->classes.count, 1);

    for (size_t i = 0; i < result->split->classes.count; i++)
        truths[i] = (uint8_t)truth_of(lq_class_value(m, result, job, i));
    return result->outcome = lq_spread(m, result->space, result->split, truths);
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

/* The parts of a term read less than the whole does, so more slots and jobs share them. */
static const lq_outcome *outcome_at(lq_matcher *m, lq_term *term, const lq_ad *job, unsigned depth)
{
    lq_expr_kind kind = term->expr->kind;

    if ((kind == LQ_EXPR_OR || kind == LQ_EXPR_AND) && depth < MAX_DEPTH) {
        const lq_outcome *left = outcome_at(m, lq_operand(m, term, 0), job, depth + 1);

        if (kind == LQ_EXPR_OR && left->yes == m->all)
            return left;
        return lq_combine(m, left, outcome_at(m, lq_operand(m, term, 1), job, depth + 1), kind == LQ_EXPR_OR);
    }

    const lq_outcome *outcome = lq_compare_by_ladder(m, term, job);

    return outcome ? outcome : evaluate_whole(m, term, job);
}

const lq_outcome *lq_outcome_of(lq_matcher *m, lq_term *term, const lq_ad *job)
{
    return outcome_at(m, term, job, 0);
}
