/* Which criteria keep a job from the slots, and why. */
#include <stdlib.h>

#include "analyze/matcher.h"

enum { LARGEST_SEARCH = 4, MOST_CHOICES = 4000, HELD_BY_USER = 1, SUBMITTED_ON_HOLD = 15 };

/* Criteria that are one thing to the user: all that test one request, or all of one slot policy. */
typedef struct {
    lq_criterion *worst;
    lq_word64 *passing;
    bool blocks;
} bundle;

typedef struct {
    bundle *items;
    size_t count, cap;
} bundles;

static bool go_together(const lq_criterion *a, const lq_criterion *b)
{
    if (a->request || b->request)
        return a->request && b->request && a->request->key == b->request->key;
    return a->source && b->source && a->changing == b->changing && strcasecmp(a->source, b->source) == 0;
}

static int strictest_first(const void *first, const void *second)
{
    const lq_criterion *a = ((const bundle *)first)->worst, *b = ((const bundle *)second)->worst;

    return (a->when_empty != b->when_empty ? a->when_empty < b->when_empty : a < b) ? -1 : 1;
}

static bundles make_bundles(lq_matcher *m, lq_analysis *a)
{
    bundles all = { 0 };

    for (size_t i = 0; i < a->criteria.count; i++) {
        lq_criterion *criterion = &a->criteria.items[i];
        size_t k = 0;

        if (criterion->when_empty == m->count)
            continue;
        while (k < all.count && !go_together(all.items[k].worst, criterion))
            k++;
        if (k == all.count)
            LQ_APPEND(&m->work, &all, (bundle){ criterion, lq_set_copy(m, &m->work, m->real) });
        lq_set_keep(m, all.items[k].passing, criterion->outcome->yes);
        if (criterion->when_empty < all.items[k].worst->when_empty)
            all.items[k].worst = criterion;
    }
    if (all.count > 1)
        qsort(all.items, all.count, sizeof *all.items, strictest_first);
    return all;
}

static bool exclude_all(const lq_matcher *m, const bundles *all, const size_t *chosen, size_t size)
{
    for (size_t i = m->words; i < 2 * m->words; i++) {
        lq_word64 left = m->real[i];

        for (size_t k = 0; k < size && left != 0; k++)
            left &= all->items[chosen[k]].passing[i];
        if (left != 0)
            return false;
    }
    return true;
}

/* Leave in `chosen` the fewest bundles that exclude every slot, and return how many they are. */
static size_t smallest_conflict(const lq_matcher *m, const bundles *all, size_t *chosen)
{
    size_t budget = MOST_CHOICES, size;

    for (size = 2; size <= LARGEST_SEARCH && size < all->count; size++) {
        for (size_t i = 0; i < size; i++)
            chosen[i] = i;
        for (bool more = true; more && budget > 0; more = lq_next_choice(chosen, size, all->count), budget--)
            if (exclude_all(m, all, chosen, size))
                return size;
    }
    /* Too many to try: settle for a set from which none can be spared. */
    for (size = 0; size < all->count; size++)
        chosen[size] = size;
    while (size > 1 && exclude_all(m, all, chosen, size / 2))
        size /= 2;
    for (size_t i = size; i-- > 0;) {
        size_t spared = chosen[i];

        chosen[i] = chosen[size - 1];
        if (exclude_all(m, all, chosen, size - 1))
            size--;
        else
            chosen[i] = spared;
    }
    return size;
}

static void mark_blockers(lq_matcher *m, lq_analysis *a, bundles *all)
{
    size_t *chosen = lq_take(&m->work, all->count, sizeof *chosen);

    a->together = true;
    for (size_t i = 0; i < all->count; i++) {
        all->items[i].blocks = exclude_all(m, all, &i, 1);
        a->together &= !all->items[i].blocks;
    }
    for (size_t i = a->together ? smallest_conflict(m, all, chosen) : 0; i-- > 0;)
        all->items[chosen[i]].blocks = true;
}

const lq_result *lq_amounts_of(lq_matcher *m, const lq_name *request, const lq_ad *job)
{
    return lq_numbers_of(m, lq_term_from(m, false, "TARGET.'%s'", lq_request_resource(request).ptr), job);
}

double lq_largest_amount(const lq_matcher *m, const lq_result *amounts, const lq_word64 *set)
{
    double largest = -INFINITY;

    for (size_t i = m->words; i < 2 * m->words; i++)
        for (lq_word64 word = set[i] & m->real[i]; word != 0; word &= word - 1) {
            double amount = lq_number_at(amounts, i * LQ_WORD_BITS + (size_t)__builtin_ctzll(word));

            largest = amount > largest ? amount : largest;
        }
    return largest == -INFINITY ? NAN : largest;
}

static lq_cause plain_cause(lq_matcher *m, const lq_analysis *a, lq_criterion *criterion)
{
    size_t failures = m->count - criterion->when_empty;

    if (criterion->filters_devices)
        return LQ_DEVICES_UNFIT;
    if (criterion->origin == LQ_OF_JOB && criterion->when_empty == 0)
        criterion->slip = lq_slip_in(m, criterion->term, a->job);
    /* Submit does not misspell its own clauses. */
    if (criterion->author == LQ_BY_SUBMIT)
        criterion->slip.meant = NULL;
    if (criterion->slip.name)
        return LQ_UNKNOWN_NAME;
    if (criterion->errors > 0 && criterion->errors + criterion->undefined == failures)
        return LQ_IS_ERROR;
    return criterion->undefined == failures ? LQ_IS_UNDEFINED : LQ_IS_FALSE;
}

/* `others` are the views that the rest of a conflict leaves. */
static lq_cause request_cause(lq_matcher *m, const lq_analysis *a, lq_criterion *criterion,
                              const lq_word64 *others)
{
    const lq_name *request = criterion->request;
    lq_value asked = lq_attr_value(m, lq_ad_get(a->job, request), a->job, lq_slot_view(m, 0, LQ_EMPTY));

    if (asked.type == LQ_UNDEFINED)
        return lq_formula_of(&m->tracer, lq_ad_get(a->job, request)) ? LQ_REQUEST_NOT_NUMBER
                                                                     : LQ_REQUEST_MISSING;
    criterion->asked = lq_number_of(&asked);
    /* A custom request may be a pattern. */
    if (isnan(criterion->asked))
        return criterion->errors > 0 ? LQ_REQUEST_NOT_NUMBER : plain_cause(m, a, criterion);
    criterion->largest = lq_largest_amount(m, lq_amounts_of(m, request, a->job), others);
    if (!(criterion->largest > 0)) {
        criterion->slip = (lq_slip){ request, lq_request_near_miss(lq_name_str(request)) };
        return LQ_RESOURCE_ABSENT;
    }
    return criterion->asked > criterion->largest ? LQ_REQUEST_TOO_LARGE : plain_cause(m, a, criterion);
}

/* The member of the bundle that leaves the fewest of these slots; NULL if none excludes any. */
static lq_criterion *strictest_for(lq_matcher *m, lq_analysis *a, const bundle *b, const lq_word64 *slots)
{
    size_t fewest = lq_set_count(m, slots, LQ_EMPTY);
    lq_criterion *strictest = NULL;

    for (size_t i = 0; i < a->criteria.count && fewest > 0; i++) {
        lq_criterion *criterion = &a->criteria.items[i];

        if (criterion->blocks || (criterion != b->worst && !go_together(b->worst, criterion)))
            continue;

        lq_word64 *left = lq_set_copy(m, &m->work, slots);

        lq_set_keep(m, left, criterion->outcome->yes);
        if (lq_set_count(m, left, LQ_EMPTY) < fewest) {
            fewest = lq_set_count(m, left, LQ_EMPTY);
            strictest = criterion;
        }
    }
    return strictest;
}

/* Slots differ in their policies, so blame goes to the members that exclude what the other bundles leave. */
static void blame(lq_matcher *m, lq_analysis *a, const bundle *b, const lq_word64 *others)
{
    lq_word64 *left = lq_set_copy(m, &m->work, others);

    for (lq_criterion *criterion; (criterion = strictest_for(m, a, b, left));) {
        criterion->blocks = true;
        criterion->cause =
            criterion->request ? request_cause(m, a, criterion, others) : plain_cause(m, a, criterion);
        lq_set_keep(m, left, criterion->outcome->yes);
    }
}

static void find_blockers(lq_matcher *m, lq_analysis *a)
{
    bundles all = make_bundles(m, a);

    mark_blockers(m, a, &all);
    for (size_t i = 0; i < all.count; i++) {
        if (!all.items[i].blocks)
            continue;

        lq_word64 *others = lq_set_copy(m, &m->work, m->real);

        for (size_t k = 0; a->together && k < all.count; k++)
            if (k != i && all.items[k].blocks)
                lq_set_keep(m, others, all.items[k].passing);
        blame(m, a, &all.items[i], others);
        a->reasons++;
    }
}

static bool meets(lq_matcher *m, const lq_ad *job, const char *constraint)
{
    lq_buf_text(&m->text, constraint);

    lq_value value = lq_value_of(m, lq_parse_text(m), job, NULL);

    return lq_value_is_true(&value);
}

static double number_named(lq_matcher *m, const lq_ad *job, const char *first, const char *second)
{
    return lq_number_in(m, job, lq_joined_name(&m->work, first, lq_str_of(second)));
}

static void explain_hold(lq_matcher *m, lq_analysis *a)
{
    static const char *const resources[] = { "Memory", "Disk" };
    double code = number_named(m, a->job, "HoldReasonCode", "");

    a->held_by_user = code == HELD_BY_USER || code == SUBMITTED_ON_HOLD;
    for (size_t i = 0; i < LQ_COUNT(resources) && !a->outgrew; i++) {
        if (!meets(m, a->job, lq_held_for(lq_str_of(resources[i]))))
            continue;

        const lq_name *request = lq_joined_name(&m->work, "Request", lq_str_of(resources[i]));

        a->outgrew = resources[i];
        a->used = number_named(m, a->job, resources[i], "Usage");
        /* A formula has moved on since the job started. */
        if (lq_formula_of(&m->tracer, lq_ad_get(a->job, request)))
            a->had = number_named(m, a->job, resources[i], "Provisioned");
        if (isnan(a->had))
            a->had = lq_number_in(m, a->job, request);
    }
}

/* The first clause of the job's own that one analysis has and the other lacks. */
static const char *only_in(const lq_analysis *a, const lq_analysis *other)
{
    for (size_t i = 0; i < a->criteria.count && a->criteria.items[i].origin == LQ_OF_JOB; i++) {
        size_t k = 0;

        while (k < other->criteria.count && other->criteria.items[k].term != a->criteria.items[i].term)
            k++;
        if (k == other->criteria.count)
            return a->criteria.items[i].text;
    }
    return NULL;
}

/* Without a number for such a request no slot will do, whatever the clauses are. */
static bool lacks_basic_request(const lq_analysis *a)
{
    for (size_t i = 0; i < a->criteria.count; i++)
        if ((a->criteria.items[i].cause == LQ_REQUEST_MISSING ||
             a->criteria.items[i].cause == LQ_REQUEST_NOT_NUMBER) &&
            lq_request_is_basic(lq_request_resource(a->criteria.items[i].request)))
            return true;
    return false;
}

static void look_for_stale_clauses(lq_matcher *m, lq_analysis *a)
{
    const lq_ad *repaired = lacks_basic_request(a) ? NULL : lq_repaired_job(m, a->job);
    lq_analysis after;

    if (!repaired || repaired == a->job)
        return;
    lq_judge(m, repaired, &after);
    a->stale = true;
    a->stale_blocks = a->obstacle == LQ_EXCLUDED && after.obstacle != LQ_EXCLUDED;
    a->leftover = only_in(a, &after);
    a->lacking = only_in(&after, a);
}

LQ_GUARDED static void explain(lq_matcher *m, lq_analysis *a)
{
    for (size_t i = 0; i < a->criteria.count; i++) {
        lq_criterion *criterion = &a->criteria.items[i];

        criterion->now = lq_set_count(m, criterion->outcome->yes, LQ_NOW);
        criterion->when_empty = lq_set_count(m, criterion->outcome->yes, LQ_EMPTY);
        criterion->undefined = lq_set_count(m, criterion->outcome->undefined, LQ_EMPTY);
        criterion->errors = lq_set_count(m, criterion->outcome->error, LQ_EMPTY);
    }
    if (a->fit_when_empty == 0 && a->total > 0)
        find_blockers(m, a);
    if (a->verdict == LQ_HELD)
        explain_hold(m, a);
    if (a->verdict < LQ_GRID)
        look_for_stale_clauses(m, a);
}

int lq_explain(lq_matcher *m, lq_analysis *analysis, lq_error *err)
{
    LQ_GUARD(&m->tracer.guard, err);
    explain(m, analysis);
    return 0;
}
