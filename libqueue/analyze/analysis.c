/* The criteria that a job meets on its way to a slot, and the verdict. */
#include <time.h>

#include "analyze/matcher.h"
#include "queue/cancel.h"

enum { MEMO_BYTES = 128 << 20, GRID_UNIVERSE = 9, PARALLEL_UNIVERSE = 11 };

/* By JobStatus. An idle job's verdict is its outlook. */
static const lq_verdict statuses[] = {
    [2] = LQ_RUNNING, [3] = LQ_REMOVED, [4] = LQ_COMPLETED, [5] = LQ_HELD, [6] = LQ_RUNNING, [7] = LQ_RUNNING
};

void lq_start_work(lq_matcher *m)
{
    lq_must(&m->tracer.guard, lq_cancel_check(m->tracer.guard.err) == 0);
    lq_space_reset(&m->work);
    if (m->memo.used > MEMO_BYTES) {
        lq_space_reset(&m->memo);
        lq_table_free(&m->results);
        m->results = (lq_table){ 0 };
    }
}

static lq_criterion *add_known(lq_matcher *m, lq_analysis *a, lq_origin origin, lq_term *term,
                               const lq_outcome *outcome)
{
    LQ_APPEND(&m->work, &a->criteria,
              (lq_criterion){ .text = term->text,
                              .origin = origin,
                              .author = LQ_BY_SITE,
                              .request = origin == LQ_OF_CLAIM ? NULL : term->request,
                              .filters_devices = term->filters_devices,
                              .changing = term->changing,
                              .term = term,
                              .outcome = outcome });
    return &a->criteria.items[a->criteria.count - 1];
}

static lq_criterion *add(lq_matcher *m, lq_analysis *a, lq_origin origin, lq_term *term)
{
    return add_known(m, a, origin, term, lq_outcome_of(m, term, a->job));
}

/* The ad does not show who wrote a lone first clause, but the site's configuration does. */
static lq_author author_of(const lq_matcher *m, const lq_condition *condition)
{
    if (condition->author != LQ_BY_USER_OR_SITE)
        return condition->author;
    for (size_t i = 0; i < m->submit->appended.count; i++)
        if (lq_expr_same(m->submit->appended.items[i].expr, condition->expr))
            return LQ_BY_SITE;
    return m->submit->knows_appended ? LQ_BY_USER : LQ_BY_USER_OR_SITE;
}

/* The schedd knows these about its machine, but does not advertise them. */
static bool is_beyond_schedd_ad(lq_matcher *m, const lq_term *term, const lq_ad *job)
{
    lq_trace_term(m, term, job);
    for (size_t i = 0; i < m->trace.other.count; i++)
        if (!lq_some_slot_has(m, m->trace.other.items[i]) &&
            lq_list_has(LQ_STR("Arch OpSys OpSysVer OpSysAndVer Cpus Memory Disk"),
                        lq_name_str(m->trace.other.items[i])))
            return true;
    return !m->knows_schedd && !term->request;
}

static void add_jobs_criteria(lq_matcher *m, lq_analysis *a)
{
    lq_guard *guard = &m->tracer.guard;

    m->conditions.count = 0;
    lq_must(guard, lq_job_conditions(m->store, a->job, &m->conditions, guard->err) == 0);
    if (m->conditions.count == 0 && !m->of_schedd)
        add(m, a, LQ_OF_JOB, lq_term_from(m, false, "MY.Requirements"));
    for (size_t i = 0; i < m->conditions.count; i++) {
        lq_term *term = lq_term_of(m, m->conditions.items[i].expr, false);

        if (!m->of_schedd || !is_beyond_schedd_ad(m, term, a->job))
            add(m, a, LQ_OF_JOB, term)->author = author_of(m, &m->conditions.items[i]);
    }
}

static const lq_word64 *only_where(lq_matcher *m, const lq_word64 *set, const lq_word64 *applies)
{
    if (set == m->none)
        return set;

    lq_word64 *part = lq_set_copy(m, &m->work, set);

    lq_set_keep(m, part, applies);
    return part;
}

static const lq_outcome *outcome_of_clause(lq_matcher *m, const lq_slot_clause *clause, const lq_ad *job)
{
    const lq_outcome *all = lq_outcome_of(m, clause->term, job);

    if (all->yes == m->all || clause->everywhere)
        return all;

    lq_word64 *yes = lq_set_copy(m, &m->work, all->yes);

    for (size_t i = 0, end = 2 * m->words; i < end; i++)
        yes[i] |= ~clause->applies[i];

    const lq_outcome part = { yes, only_where(m, all->undefined, clause->applies),
                              only_where(m, all->error, clause->applies) };

    return lq_take_copy(&m->work, &part, sizeof part);
}

static const lq_outcome *both(lq_matcher *m, const lq_outcome *a, const lq_outcome *b)
{
    if (a->yes == m->all || b->yes == m->all)
        return a->yes == m->all ? b : a;
    return lq_combine(m, a, b, false);
}

/* Each version of HTCondor words the test that a request fits in its own way. They make one criterion. */
static void add_slots_criterion(lq_matcher *m, lq_analysis *a, const lq_slot_clause *clause)
{
    const lq_outcome *outcome = outcome_of_clause(m, clause, a->job);

    for (size_t i = 0; clause->limits && i < a->criteria.count; i++) {
        lq_criterion *known = &a->criteria.items[i];

        if (known->is_limit && known->request->key == clause->limits->key) {
            known->outcome = both(m, known->outcome, outcome);
            return;
        }
    }

    lq_term *term = clause->term;

    if (clause->limits)
        term =
            lq_term_from(m, true, "%s <= %s", clause->limits->text, lq_request_resource(clause->limits).ptr);

    lq_criterion *criterion = add_known(m, a, LQ_OF_SLOT, term, outcome);

    criterion->source = clause->source;
    criterion->holders = clause->limits ? 0 : clause->holders;
    criterion->is_limit = clause->limits;
}

/* A startd that carves out a slot binds only GPUs that meet RequireGPUs, whatever was matched. */
static void add_claims_criterion(lq_matcher *m, lq_analysis *a)
{
    if (!lq_get(m, a->job, LQ_A_REQUIRE_GPUS) || !(lq_number_in(m, a->job, m->names[LQ_A_REQUEST_GPUS]) > 0))
        return;
    for (size_t i = 0; i < a->criteria.count; i++)
        if (a->criteria.items[i].filters_devices && a->criteria.items[i].author == LQ_BY_SUBMIT)
            return;
    add(m, a, LQ_OF_CLAIM,
        lq_term_from(m, false,
                     "TARGET.PartitionableSlot =!= true || TARGET.AvailableGPUs =?= undefined || "
                     "countMatches(MY.RequireGPUs,TARGET.AvailableGPUs) >= RequestGPUs"))
        ->text = "enough GPUs meet RequireGPUs when the slot is claimed";
}

lq_word64 *lq_passing(lq_matcher *m, const lq_analysis *a, const bool *lifted)
{
    lq_word64 *set = lq_set_copy(m, &m->work, m->real);

    for (size_t i = 0; i < a->criteria.count; i++)
        if (!lifted || !lifted[i])
            lq_set_keep(m, set, a->criteria.items[i].outcome->yes);
    return set;
}

/* Of the slots in `state`, how many are in this half of a set. */
static size_t count_in(const lq_matcher *m, const lq_word64 *half, const lq_word64 *state)
{
    size_t count = 0;

    for (size_t i = 0; i < m->words; i++)
        if (half[i] & state[i])
            count += (size_t)__builtin_popcountll(half[i] & state[i]);
    return count;
}

static void count_slots(lq_matcher *m, lq_analysis *a)
{
    lq_word64 *fits = lq_passing(m, a, NULL), *when_empty = fits + m->words;

    if (m->negotiation->preempts && count_in(m, fits, m->claimed) > 0) {
        const lq_outcome *prefers =
            lq_outcome_of(m, lq_term_from(m, true, "MY.Rank > MY.CurrentRank"), a->job);

        a->preemptible = count_in(m, only_where(m, prefers->yes, fits), m->claimed);
    }
    for (size_t i = 0; i < m->words; i++) {
        when_empty[i] |= fits[i];
        fits[i] &= ~(m->claimed[i] | m->draining[i] | m->offline[i]);
    }
    a->fits = fits;
    a->total = m->count;
    a->fit_now = lq_set_count(m, fits, LQ_NOW);
    a->fit_when_empty = lq_set_count(m, fits, LQ_EMPTY);
    a->draining = count_in(m, when_empty, m->draining);
    a->offline = count_in(m, when_empty, m->offline);
    a->busy = a->fit_when_empty - a->fit_now - a->draining - a->offline;
}

static bool may_fit_later(lq_matcher *m, const lq_analysis *a)
{
    lq_word64 *set = lq_set_copy(m, &m->work, m->real);

    for (size_t i = 0; i < a->criteria.count; i++) {
        const lq_outcome *outcome = a->criteria.items[i].outcome;

        if (!a->criteria.items[i].changing)
            lq_set_keep(m, set, outcome->yes);
        else /* Time mends neither of these. */
            for (size_t k = 0; k < 2 * m->words; k++)
                set[k] &= ~(outcome->undefined[k] | outcome->error[k]);
    }
    return lq_set_next(m, set, LQ_EMPTY, 0) < m->count;
}

static bool is_offered(lq_matcher *m, const lq_ad *job)
{
    if (!m->negotiation->job_constraint)
        return true;

    lq_value value = lq_value_of(m, m->negotiation->job_constraint, job, NULL);

    return lq_value_is_true(&value);
}

static lq_obstacle find_obstacle(lq_matcher *m, lq_analysis *a)
{
    double room = lq_limits_room(m->negotiation, a->job, &a->limit, &a->limit_asked);

    if (m->count == 0)
        return LQ_NO_SLOTS;
    if (a->fit_when_empty == 0 && !may_fit_later(m, a))
        return LQ_EXCLUDED;
    if (!is_offered(m, a->job))
        return LQ_NOT_OFFERED;
    if (room < 1)
        return room < 0 ? LQ_LIMIT_TOO_LOW : LQ_LIMIT_REACHED;
    if (a->fit_when_empty == 0)
        return LQ_NOT_YET;
    if (lq_number_in(m, a->job, m->names[LQ_A_COOL_DOWN]) > (double)time(NULL))
        return LQ_COOLING_DOWN;
    return a->fit_now + a->preemptible > 0 ? LQ_NO_OBSTACLE : LQ_TAKEN;
}

static lq_verdict outlook_of(lq_obstacle obstacle)
{
    if (obstacle == LQ_NO_OBSTACLE)
        return LQ_CAN_RUN;
    return obstacle >= LQ_NOT_OFFERED || obstacle == LQ_LIMIT_TOO_LOW ? LQ_NEVER : LQ_MUST_WAIT;
}

bool lq_verdict_by_status(const lq_ad *job, lq_verdict *verdict)
{
    int64_t status = 0;

    if (!lq_attr_int(lq_ad_find(job, "JobStatus"), &status) || status <= 1 ||
        status >= (int64_t)LQ_COUNT(statuses))
        return false;
    *verdict = statuses[status];
    return true;
}

void lq_judge(lq_matcher *m, const lq_ad *job, lq_analysis *a)
{
    int64_t universe = 0;

    *a = (lq_analysis){ .job = job, .outlook = LQ_GRID, .fits = m->none, .used = NAN, .had = NAN };
    lq_attr_int(lq_get(m, job, LQ_A_UNIVERSE), &universe);
    a->parallel = universe == PARALLEL_UNIVERSE;
    if (universe != GRID_UNIVERSE) {
        add_jobs_criteria(m, a);
        add_claims_criterion(m, a);
        if (a->parallel)
            add(m, a, LQ_OF_CLAIM, lq_term_from(m, true, "isString(MY.DedicatedScheduler)"));
        for (size_t i = 0; i < m->clauses.count; i++)
            add_slots_criterion(m, a, &m->clauses.items[i]);
        if (m->negotiation->slot_constraint)
            add_known(m, a, LQ_OF_NEGOTIATOR, lq_term_of(m, m->negotiation->slot_constraint, true),
                      &m->visible);
        count_slots(m, a);
        a->obstacle = find_obstacle(m, a);
        a->outlook = outlook_of(a->obstacle);
    }
    if (!lq_verdict_by_status(job, &a->verdict))
        a->verdict = a->outlook;
}

int lq_analyze(lq_matcher *m, const lq_ad *job, lq_analysis *analysis, lq_error *err)
{
    LQ_GUARD(&m->tracer.guard, err);
    lq_start_work(m);
    lq_judge(m, job, analysis);
    return 0;
}

lq_fit lq_slot_fit(const lq_matcher *m, const lq_analysis *analysis, size_t slot)
{
    if (lq_bit(analysis->fits, slot))
        return LQ_FITS_NOW;
    return lq_bit(analysis->fits, lq_view_index(m, slot, LQ_EMPTY)) ? LQ_FITS_WHEN_EMPTY : LQ_FITS_NEVER;
}

const char *lq_criterion_fails(const lq_matcher *m, const lq_criterion *criterion, size_t slot,
                               bool when_empty)
{
    size_t view = lq_view_index(m, slot, when_empty ? LQ_EMPTY : LQ_NOW);

    if (lq_bit(criterion->outcome->yes, view))
        return NULL;
    if (lq_bit(criterion->outcome->undefined, view))
        return "undefined";
    return lq_bit(criterion->outcome->error, view) ? "error" : "false";
}
