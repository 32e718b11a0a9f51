/* The smallest edits that would let a job run. */
#include "analyze/matcher.h"

enum { MOST_FIXES = 4, MOST_CHOICES = 200, MOST_KNOBS = 16, MOST_CLAUSES = 10, MOST_NUMBERS = 16 };

/* A job that outgrew a request is given this much more than it had or used, in steps of so many units. */
#define HEADROOM 1.5
enum { MEMORY_STEP = 128, DISK_STEP = 1024 };

/* Something that the user can change. In this order, each narrows the slots for those after it. */
typedef enum { CLAUSE, DEVICES, REQUEST } knob_kind;

typedef struct {
    knob_kind kind;
    const lq_criterion *clause;
    const lq_name *request;
} knob;

typedef struct {
    lq_matcher *m;
    const lq_ad *job; /* as it is queued */
    lq_analysis base; /* of the job, repaired if it needs that */
    bool repairs;
    knob knobs[MOST_KNOBS];
    size_t knob_count;
    lq_fixes *fixes;
} search;

static lq_fix new_fix(const search *s)
{
    lq_fix fix = { 0 };

    if (s->repairs)
        lq_add_step(s->m, &fix, LQ_STEP_REPAIR, NULL, NULL);
    return fix;
}

static void offer(search *s, lq_fix *fix)
{
    if (s->fixes->count < MOST_FIXES && lq_try_fix(s->m, fix, s->job))
        LQ_APPEND(&s->m->work, s->fixes, *fix);
}

static bool is_users(const lq_criterion *criterion)
{
    return criterion->origin == LQ_OF_JOB && criterion->author <= LQ_BY_USER_OR_SITE;
}

static void drop_clause(lq_matcher *m, lq_fix *fix, const lq_criterion *clause)
{
    lq_add_step(m, fix, LQ_STEP_UNREQUIRE, NULL, clause->text);
    fix->perhaps_sites |= clause->author == LQ_BY_USER_OR_SITE;
}

static const lq_names *named_of_job(const lq_criterion *criterion, size_t index)
{
    const lq_reads *reads = criterion->term->reads;

    return index > 0 ? &reads->bare : criterion->term->of_slot ? &reads->other : &reads->own;
}

static bool lifts(const knob *k, const lq_criterion *criterion)
{
    if (k->kind == REQUEST)
        return lq_names_has(named_of_job(criterion, 0), k->request) ||
               lq_names_has(named_of_job(criterion, 1), k->request);
    return k->kind == DEVICES ? criterion->filters_devices : k->clause == criterion;
}

static void add_knob(search *s, knob k, const lq_criterion *criterion)
{
    for (size_t i = 0; i < s->knob_count; i++)
        if (s->knobs[i].kind == k.kind &&
            (k.kind == REQUEST ? s->knobs[i].request->key == k.request->key : lifts(&s->knobs[i], criterion)))
            return;
    if (s->knob_count < (k.kind == CLAUSE ? MOST_CLAUSES : MOST_KNOBS))
        s->knobs[s->knob_count++] = k;
}

static void add_knobs(search *s, knob_kind kind, const lq_criterion *criterion)
{
    lq_str tag;

    if (kind == CLAUSE ? is_users(criterion) : kind == DEVICES && criterion->filters_devices)
        add_knob(s, (knob){ kind, criterion }, criterion);
    for (size_t list = 0; kind == REQUEST && list < 2; list++)
        for (size_t i = 0; i < named_of_job(criterion, list)->count; i++) {
            const lq_name *name = named_of_job(criterion, list)->items[i];

            if (lq_name_is_plain(lq_name_str(name)) && lq_request_tag(lq_name_str(name), &tag) &&
                (lq_request_is_basic(tag) || lq_ad_get(s->job, name)))
                add_knob(s, (knob){ kind, .request = name }, criterion);
        }
}

static void find_knobs(search *s)
{
    for (size_t i = 0; i < s->base.criteria.count; i++)
        if (s->base.criteria.items[i].blocks)
            add_knobs(s, CLAUSE, &s->base.criteria.items[i]);
    for (knob_kind kind = CLAUSE; kind <= REQUEST; kind++)
        for (size_t i = 0; i < s->base.criteria.count; i++) {
            const lq_criterion *criterion = &s->base.criteria.items[i];

            if (lq_set_count(s->m, criterion->outcome->yes, LQ_EMPTY) < s->m->count)
                add_knobs(s, kind, criterion);
        }
}

/* For a request that is no number: the number that it spells, submit's default if it is absent, or NAN. */
static double meant_amount(lq_matcher *m, const lq_ad *job, const lq_name *request)
{
    static const double defaults[] = {
        [LQ_DISK] = 1 << 20, [LQ_MEMORY] = 128, [LQ_CPUS] = 1, [LQ_OTHER_RESOURCE] = 0
    };
    lq_str text = { 0 };

    if (lq_attr_string(lq_ad_get(job, request), &text))
        lq_request_number(lq_name_str(request), text, &m->text);
    if (m->text.len == 0 && (text.ptr || lq_formula_of(&m->tracer, lq_ad_get(job, request))))
        return lq_request_is_basic(lq_request_resource(request)) ? NAN : 0;
    if (m->text.len == 0)
        return defaults[lq_resource_of(lq_request_resource(request))];

    lq_value value = lq_value_of(m, lq_parse_text(m), NULL, NULL);

    return lq_number_of(&value);
}

/* Lower the request to what the largest of these slots has, and keep the slots that have as much. */
static double lower_request(search *s, lq_fix *fix, const lq_name *request, lq_word64 *slots)
{
    lq_matcher *m = s->m;
    const lq_result *amounts = lq_amounts_of(m, request, s->job);
    double asked = lq_number_in(m, s->job, request), largest = lq_largest_amount(m, amounts, slots);
    double wanted = isnan(asked) ? meant_amount(m, s->job, request) : asked;
    double amount = fmin(wanted, isnan(largest) ? 0 : floor(largest));

    if (isnan(wanted))
        return NAN;
    /* A default is a guess, and a low one. */
    fix->shrinks |=
        amount < wanted || (isnan(asked) && !lq_attr_string(lq_ad_get(s->job, request), &(lq_str){ 0 }));
    lq_add_step(m, fix, LQ_STEP_SET, request->text, lq_amount_text(m, amount));
    return amount;
}

static void keep_large_enough(search *s, const lq_name *request, double amount, lq_word64 *slots)
{
    lq_matcher *m = s->m;
    const lq_result *amounts = lq_amounts_of(m, request, s->job);
    lq_word64 *large = lq_set_new(m, &m->work);

    for (size_t i = 0; amount > 0 && (i = lq_set_next(m, slots, LQ_EMPTY, i)) < m->count; i++)
        if (lq_number_at(amounts, lq_view_index(m, i, LQ_EMPTY)) >= amount)
            lq_set_bit(large, lq_view_index(m, i, LQ_EMPTY));
    lq_set_keep(m, slots, amount > 0 ? large : m->all);
}

static lq_fix *with_last_amount(search *s, lq_fix *fix, double amount)
{
    if (fix->steps.items)
        fix->steps.items[fix->steps.count - 1].text = lq_amount_text(s->m, amount);
    return fix;
}

/* A slot's policy may allow less than the slot has, so look for the largest amount that works. */
static void bisect_last_step(search *s, lq_fix *fix, double fails)
{
    double works = 1;

    if (!lq_try_fix(s->m, with_last_amount(s, fix, works), s->job))
        return;
    while (fails - works > 1) {
        double middle = floor((works + fails) / 2);

        *(lq_try_fix(s->m, with_last_amount(s, fix, middle), s->job) ? &works : &fails) = middle;
    }
    fix->shrinks = true;
    offer(s, with_last_amount(s, fix, works));
}

typedef struct {
    lq_fix *fix;
    double asked, best;
    size_t budget;
} amount_search;

static void try_numbers_in(search *s, amount_search *at, const lq_expr *expr)
{
    for (; expr->count > 0; expr = expr->args[0])
        for (uint32_t i = 1; i < expr->count; i++)
            try_numbers_in(s, at, expr->args[i]);
    /* The second is for a bound that is strict. */
    for (int more = 0; expr->kind == LQ_EXPR_LITERAL && more <= 1 && at->budget > 0; more++) {
        double amount = floor(lq_number_of(&expr->literal)) + more;

        if (!(amount > 0) || fabs(amount - at->asked) >= fabs(at->best - at->asked))
            continue;
        at->budget--;
        at->best = lq_try_fix(s->m, with_last_amount(s, at->fix, amount), s->job) ? amount : at->best;
    }
}

/* A policy may also want more, or just so much. The numbers that it names are the ones to try. */
static void follow_policy(search *s, lq_fix *fix, const knob *k)
{
    amount_search at = { fix, lq_number_in(s->m, s->job, k->request), INFINITY, MOST_NUMBERS };

    for (size_t i = 0; i < s->base.criteria.count && at.asked > 0; i++) {
        const lq_criterion *criterion = &s->base.criteria.items[i];

        if (criterion->origin == LQ_OF_SLOT && lifts(k, criterion))
            try_numbers_in(s, &at, criterion->term->expr);
    }
    if (isinf(at.best))
        return;
    fix->shrinks |= at.best < at.asked;
    offer(s, with_last_amount(s, fix, at.best));
}

static lq_word64 *slots_with(search *s, const size_t *chosen, size_t size)
{
    bool *lifted = lq_take(&s->m->work, s->base.criteria.count, sizeof *lifted);

    for (size_t i = 0; i < s->base.criteria.count; i++)
        for (size_t k = 0; k < size; k++)
            lifted[i] |= lifts(&s->knobs[chosen[k]], &s->base.criteria.items[i]);
    return lq_passing(s->m, &s->base, lifted);
}

static void try_knobs(search *s, const size_t *chosen, size_t size)
{
    lq_word64 *slots = slots_with(s, chosen, size);
    lq_fix fix = new_fix(s);
    size_t before = s->fixes->count;
    double amount = 0;

    if (lq_set_next(s->m, slots, LQ_EMPTY, 0) == s->m->count)
        return;
    for (size_t i = 0; i < size; i++) {
        const knob *k = &s->knobs[chosen[i]];

        fix.drops |= k->kind == CLAUSE;
        if (k->kind == CLAUSE)
            drop_clause(s->m, &fix, k->clause);
        else if (k->kind == DEVICES)
            lq_relax_devices(s->m, &fix, s->job, slots);
        else
            amount = lower_request(s, &fix, k->request, slots);
        if (isnan(amount))
            return;
        if (k->kind == REQUEST && i + 1 < size)
            keep_large_enough(s, k->request, amount, slots);
    }
    offer(s, &fix);
    if (s->fixes->count == before && amount > 1 && amount < LQ_LARGEST_EXACT)
        bisect_last_step(s, &fix, amount);
    if (s->fixes->count == before && amount > 0)
        follow_policy(s, &fix, &s->knobs[chosen[size - 1]]);
}

static void turn_knobs(search *s)
{
    size_t chosen[MOST_KNOBS], before = s->fixes->count;

    find_knobs(s);
    for (size_t size = 1; size <= s->knob_count && s->fixes->count == before; size++) {
        size_t budget = MOST_CHOICES;

        for (size_t i = 0; i < size; i++)
            chosen[i] = i;
        do
            try_knobs(s, chosen, size);
        while (--budget > 0 && lq_next_choice(chosen, size, s->knob_count));
    }
}

static const char *added_to_filter(lq_matcher *m, const lq_ad *job, const char *test)
{
    const lq_attr *filter = lq_get(m, job, LQ_A_REQUIRE_GPUS);

    if (!filter)
        return test;
    lq_buf_printf(&m->text, "(%s) && (%s)", lq_attr_text(filter).ptr, test);
    return lq_take_buf(&m->work, &m->text);
}

static void mend_slip(search *s, const lq_criterion *criterion)
{
    lq_matcher *m = s->m;
    const lq_slip *slip = &criterion->slip;
    lq_fix fix = new_fix(s);

    if (!slip->meant)
        return;
    if (criterion->cause == LQ_RESOURCE_ABSENT) {
        lq_add_step(m, &fix, LQ_STEP_SET, slip->meant, lq_amount_text(m, criterion->asked));
        lq_add_step(m, &fix, LQ_STEP_SET, slip->name->text, "0");
    } else if (!is_users(criterion)) {
        return;
    } else if (!slip->device_property) {
        drop_clause(m, &fix, criterion);
        lq_add_step(m, &fix, LQ_STEP_REQUIRE, NULL, lq_renamed(m, criterion->text, slip));
    } else if (lq_number_in(m, s->job, m->names[LQ_A_REQUEST_GPUS]) > 0) {
        drop_clause(m, &fix, criterion);
        lq_add_step(m, &fix, LQ_STEP_SET, "RequireGPUs",
                    added_to_filter(m, s->job, lq_renamed(m, criterion->text, slip)));
    }
    offer(s, &fix);
}

static const char *in_quotes(lq_matcher *m, const lq_name *word)
{
    lq_expr_print_string(&m->text, lq_name_str(word));
    return lq_take_buf(&m->work, &m->text);
}

/* A word that names nothing, in a clause or as the value of an attribute, may be a string without quotes. */
static void quote_words(search *s, const lq_criterion *criterion)
{
    lq_matcher *m = s->m;
    lq_fix fix = new_fix(s);

    if (criterion->cause == LQ_UNKNOWN_NAME && is_users(criterion)) {
        const lq_slip quoted = { criterion->slip.name, in_quotes(m, criterion->slip.name) };

        drop_clause(m, &fix, criterion);
        lq_add_step(m, &fix, LQ_STEP_REQUIRE, NULL, lq_renamed(m, criterion->text, &quoted));
    }
    for (size_t list = 0; list < 2 && !criterion->request; list++)
        for (size_t i = 0; i < named_of_job(criterion, list)->count; i++) {
            const lq_name *name = named_of_job(criterion, list)->items[i];
            const lq_expr *value = lq_formula_of(&m->tracer, lq_ad_get(s->job, name));

            if (value && value->kind == LQ_EXPR_REF && value->count == 0 && !lq_ad_get(s->job, value->name) &&
                !lq_some_slot_has(m, value->name))
                lq_add_step(m, &fix, LQ_STEP_SET, name->text, in_quotes(m, value->name));
        }
    offer(s, &fix);
}

static void raise_request(search *s, const lq_analysis *a)
{
    lq_matcher *m = s->m;
    const lq_name *request = lq_joined_name(&m->work, "Request", lq_str_of(a->outgrew));
    double step = lq_resource_of(lq_str_of(a->outgrew)) == LQ_MEMORY ? MEMORY_STEP : DISK_STEP;
    double needed = fmax(a->used, a->had);
    lq_fix fix = new_fix(s);

    s->knobs[0] = (knob){ REQUEST, .request = request };

    double largest =
        lq_largest_amount(m, lq_amounts_of(m, request, s->job), slots_with(s, &(size_t){ 0 }, 1));
    double amount = fmin(ceil(needed * HEADROOM / step) * step, largest);

    if (amount > needed) {
        lq_add_step(m, &fix, LQ_STEP_SET, request->text, lq_amount_text(m, amount));
        offer(s, &fix);
    }
}

static void offer_repair(search *s)
{
    lq_fix fix = new_fix(s);

    offer(s, &fix);
}

LQ_GUARDED static void find_fixes(lq_matcher *m, const lq_analysis *a, lq_fixes *fixes)
{
    search s = { .m = m, .job = a->job, .base = *a, .repairs = a->stale, .fixes = fixes };

    *fixes = (lq_fixes){ 0 };
    if (a->stale)
        lq_judge(m, lq_repaired_job(m, a->job), &s.base);
    if (a->outgrew) {
        raise_request(&s, a);
    } else if (s.base.obstacle != LQ_EXCLUDED) {
        offer_repair(&s);
    } else if (a->verdict < LQ_GRID) {
        for (size_t i = 0; i < a->criteria.count; i++)
            if (a->criteria.items[i].blocks) {
                quote_words(&s, &a->criteria.items[i]);
                mend_slip(&s, &a->criteria.items[i]);
            }
        turn_knobs(&s);
    }
    for (size_t i = 0; i < fixes->count; i++)
        fixes->items[i].releases = a->outgrew || a->held_by_user;
}

int lq_find_fixes(lq_matcher *m, const lq_analysis *analysis, lq_fixes *fixes, lq_error *err)
{
    LQ_GUARD(&m->tracer.guard, err);
    find_fixes(m, analysis, fixes);
    return 0;
}
