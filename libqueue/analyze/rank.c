/* The order in which the negotiator prefers a job's slots. */
#include <stdlib.h>

#include "analyze/matcher.h"

/* For so few places, keeping the best so far is quicker than sorting all. */
enum { FEW_PLACES = 16 };

bool lq_has_rank(const lq_ad *job)
{
    const lq_attr *attr = lq_ad_find(job, "Rank");
    const lq_expr *rank = attr ? lq_attr_expr(attr, NULL) : NULL;

    return rank && lq_expr_unwrap(rank)->kind != LQ_EXPR_LITERAL;
}

/* LQ_RANK_KEYS if none does. */
static lq_rank_key key_that_differs(const lq_candidate *a, const lq_candidate *b)
{
    lq_rank_key key = LQ_PRE_JOB_RANK;

    while (key < LQ_RANK_KEYS && a->keys[key] == b->keys[key])
        key++;
    return key;
}

static int by_rank(const void *first, const void *second)
{
    const lq_candidate *a = first, *b = second;
    lq_rank_key key = key_that_differs(a, b);

    if (key == LQ_RANK_KEYS)
        return (a->slot > b->slot) - (a->slot < b->slot);
    return a->keys[key] > b->keys[key] ? -1 : 1;
}

static const lq_expr *rank_of(lq_matcher *m, const lq_ad *job)
{
    return lq_has_rank(job) ? lq_attr_expr(lq_get(m, job, LQ_A_RANK), NULL) : NULL;
}

static lq_candidate candidate_at(const lq_result *const *ranks, size_t slot, size_t view)
{
    lq_candidate candidate = { .slot = slot };

    for (lq_rank_key key = LQ_PRE_JOB_RANK; key < LQ_RANK_KEYS; key++) {
        double value = ranks[key] ? lq_number_at(ranks[key], view) : 0;

        /* The negotiator keeps its own two ranks in single precision, so near values tie. */
        if (key == LQ_JOB_RANK)
            candidate.keys[key] = isnan(value) ? 0 : value;
        else
            candidate.keys[key] = isnan(value) ? -INFINITY : (float)value;
    }
    return candidate;
}

static void insert(lq_ranking *ranking, size_t limit, lq_candidate candidate)
{
    size_t at = ranking->count;

    for (; at > 0 && by_rank(&candidate, &ranking->best[at - 1]) < 0; at--)
        if (at < limit)
            ranking->best[at] = ranking->best[at - 1];
    if (at < limit)
        ranking->best[at] = candidate;
    ranking->count += ranking->count < limit;
}

void lq_order_slots(lq_matcher *m, const lq_ad *job, const lq_word64 *set, size_t limit, lq_ranking *ranking)
{
    const lq_negotiation *negotiation = m->negotiation;
    const lq_expr *exprs[] = { negotiation->pre_job_rank,
                               negotiation->ignores_job_ranks ? NULL : rank_of(m, job),
                               negotiation->post_job_rank };
    const lq_result *ranks[LQ_RANK_KEYS] = { 0 };
    lq_view_kind kind = ranking->when_empty ? LQ_EMPTY : LQ_NOW;

    ranking->candidates = lq_set_count(m, set, kind);
    ranking->best =
        lq_take(&m->work, limit > FEW_PLACES ? ranking->candidates : limit, sizeof *ranking->best);
    for (lq_rank_key key = LQ_PRE_JOB_RANK; key < LQ_RANK_KEYS && ranking->candidates > 0; key++)
        if (exprs[key])
            ranks[key] = lq_numbers_of(m, lq_term_of(m, exprs[key], key != LQ_JOB_RANK), job);
    for (size_t i = 0; (i = lq_set_next(m, set, kind, i)) < m->count; i++) {
        lq_candidate candidate = candidate_at(ranks, i, lq_view_index(m, i, kind));

        if (ranking->count == 0 || candidate.keys[LQ_JOB_RANK] > ranking->favourite.keys[LQ_JOB_RANK])
            ranking->favourite = candidate;
        if (limit > FEW_PLACES)
            ranking->best[ranking->count++] = candidate;
        else
            insert(ranking, limit, candidate);
    }
    if (limit > FEW_PLACES)
        qsort(ranking->best, ranking->count, sizeof *ranking->best, by_rank);
    ranking->count = ranking->count < limit ? ranking->count : limit;
}

/* A Rank may ask about a name that no slot has, and work all the same. */
static lq_slip slip_in_rank(lq_matcher *m, const lq_ad *job)
{
    lq_term *term = lq_term_of(m, rank_of(m, job), false);
    const lq_result *ranks = lq_numbers_of(m, term, job);

    for (size_t i = 0; i < ranks->split->classes.count; i++)
        if (!isnan(ranks->numbers[i]) && ranks->numbers[i] != ranks->numbers[0])
            return (lq_slip){ 0 };
    return lq_slip_in(m, term, job);
}

LQ_GUARDED static void rank(lq_matcher *m, const lq_analysis *a, size_t limit, lq_ranking *ranking)
{
    *ranking = (lq_ranking){ .when_empty = a->fit_now == 0, .decided_by = LQ_RANK_KEYS };
    if (rank_of(m, a->job) && m->count > 0)
        ranking->slip = slip_in_rank(m, a->job);
    lq_order_slots(m, a->job, a->fits, limit > 2 ? limit : 2, ranking);
    if (ranking->count < 2)
        return;
    ranking->overruled = ranking->favourite.keys[LQ_JOB_RANK] > ranking->best[0].keys[LQ_JOB_RANK];
    /* The rival that matters is the one that the job would have chosen. */
    ranking->decided_by =
        key_that_differs(&ranking->best[0], ranking->overruled ? &ranking->favourite : &ranking->best[1]);
}

int lq_rank(lq_matcher *m, const lq_analysis *analysis, size_t limit, lq_ranking *ranking, lq_error *err)
{
    LQ_GUARD(&m->tracer.guard, err);
    rank(m, analysis, limit, ranking);
    return 0;
}
