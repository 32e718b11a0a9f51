/* The shared evaluation, against a plain one of each job beside each slot. */
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "analyze/matcher.h"
#include "queue/cancel.h"
#include "support/ads.h"
#include "support/grammar.h"

enum { SLOTS = 150, JOBS = 400, SEEDS = 3 };

#define PICK(w, list) ((list)[below(w, LQ_COUNT(list))])

typedef struct {
    lq_store *store;
    unsigned short random[3];
    lq_ads slots, emptied, jobs;
    lq_negotiation negotiation;
    lq_submit_setup submit;
    lq_arena scratch;
    lq_error err;
} world;

static size_t below(world *w, size_t limit)
{
    return (size_t)nrand48(w->random) % limit;
}

/* Each # becomes a number. */
static void add_pattern(world *w, lq_buf *out, const char *pattern)
{
    for (; *pattern; pattern++)
        if (*pattern == '#')
            lq_buf_int(out, (int64_t)below(w, 40));
        else
            lq_buf_char(out, *pattern);
}

static const char *const slot_lines[] = {
    "Score = #\n",
    "Score = #.5\n",
    "Host = \"n#\"\n",
    "Host = \"N#\"\n",
    "Mixed = #\n",
    "Mixed = \"#\"\n",
    "Mixed = true\n",
    "Mixed = error\n",
    "Back = TARGET.Size + #\n",
    "Back = Size * 2\n",
    "Back = Loop\n",
    "Size = #\n",
    "Nest = [ Deep = # ]\n",
    "Huge = 900719925474099#\n",
    "State = \"Claimed\"\n",
    "Offline = true\n",
    "Start = Size > #\n",
    "Start = Open && TARGET.Size != #\nOpen = Score < # || Wish\n",
    "Start = false\n",
    "Start = MY.Cpus >= 2 && (TARGET.Size < Score || Host == \"n#\")\n",
};

static const char *const job_clauses[] = {
    "TARGET.Score >= Size",
    "Score < Size",
    "Size <= Score",
    "Size > TARGET.Score",
    "Score == #",
    "# != Score",
    "Host != \"n#\"",
    "Host == Wish",
    "Host > Wish",
    "Mixed >= Size",
    "Score >= Wish",
    "Mixed || Score > Size",
    "Back > #",
    "Loop > #",
    "TARGET.Size >= Size",
    "Nest.Deep > Size",
    "Nest.Score > #",
    "Host =?= Wish",
    "Huge > 900719925474099#",
    "(Score > Size && Host != Wish) || Memory > Size * 200",
    "(Mixed > # && Score > #) || Back < Size || Disk > 500",
    "eval(strcat(\"Sco\", \"re\")) > Size",
    "TARGET[\"Sco\" + \"re\"] =!= # && TARGET[Wish] =!= 3",
    "time() > 5",
    "countMatches(Power > Size, TARGET.AvailableGPUs) == 1",
    "countMatches(MY.Filter, TARGET.AvailableGPUs) >= 1",
};

static const char *const job_lines[] = { "Size = #\n",
                                         "Size = #\n",
                                         "Size = #.5\n",
                                         "Wish = \"n#\"\n",
                                         "Wish = \"Score\"\n",
                                         "Loop = Size + TARGET.Score\n",
                                         "Filter = Power > Size\n",
                                         "Filter = Power < #\n" };

static void add_slot(world *w, size_t index)
{
    size_t cpus = 1 + below(w, 8), memory = 1 + below(w, 8000), disk = 1 + below(w, 1000);
    lq_buf text = { 0 };

    lq_buf_printf(&text,
                  "Name = \"s%zu\"\nPartitionableSlot = true\nMachineResources = \"Cpus Memory Disk GPUs\"\n",
                  index);
    lq_buf_text(
        &text,
        "Start = true\nRequirements = Start && WithinResourceLimits\nWithinResourceLimits = MY.Cpus > 0 && "
        "TARGET.RequestCpus <= MY.Cpus && TARGET.RequestMemory <= MY.Memory\n");
    /* More policies than are opened up. */
    add_pattern(w, &text, index % 2 ? "Start = TARGET.Size =!= # || Score > #\n" : "");
    for (size_t i = 0; i < 6; i++)
        add_pattern(w, &text, PICK(w, slot_lines));
    add_pattern(w, &text, "GPUs_a = [ Power = # ]\nGPUs_b = [ Power = # ]\nTotalSlotGPUs = 2\nGPUs = 2\n");
    lq_buf_printf(&text, "TotalSlotCpus = %zu\nTotalSlotMemory = %zu\nTotalSlotDisk = %zu.0\n", cpus, memory,
                  disk);
    lq_buf_printf(&text, "Cpus = %zu\nMemory = %zu\nDisk = %zu\nAvailableGPUs = { GPUs_a,GPUs_b }\n", cpus,
                  memory, disk);
    assert_true(LQ_PUSH(&w->emptied, ad_of(w->store, lq_buf_cstr(&text))));
    if (below(w, 3) > 0)
        lq_buf_printf(&text, "Cpus = %zu\nMemory = %zu\nDisk = %zu\nGPUs = 1\nAvailableGPUs = { GPUs_b }\n",
                      cpus / 2, memory / 3, disk / 2);
    assert_true(LQ_PUSH(&w->slots, ad_of(w->store, lq_buf_cstr(&text))));
    lq_buf_free(&text);
}

static void add_job(world *w, size_t index)
{
    lq_buf text = { 0 };

    lq_buf_printf(&text, "ClusterId = 1\nProcId = %zu\nRequestCpus = %zu\nRequestMemory = %zu\n", index,
                  1 + below(w, 3), below(w, 3000));
    for (size_t i = 0; i < 5; i++)
        add_pattern(w, &text, PICK(w, job_lines));
    lq_buf_text(&text, "Requirements = TARGET.Memory >= RequestMemory");
    for (size_t i = 1 + below(w, 2); i > 0; i--) {
        lq_buf_text(&text, " && (");
        add_pattern(w, &text, PICK(w, job_clauses));
        lq_buf_char(&text, ')');
    }
    assert_true(LQ_PUSH(&w->jobs, ad_of(w->store, lq_buf_cstr(&text))));
    lq_buf_free(&text);
}

static lq_matcher *start(world *w, unsigned short seed)
{
    *w = (world){ .store = w->store, .random = { seed, 1, 2 } };
    for (size_t i = 0; i < SLOTS; i++)
        add_slot(w, i);
    for (size_t i = 0; i < JOBS; i++)
        add_job(w, i);

    lq_matcher *m = lq_matcher_new(w->store, &w->slots, &w->negotiation, &w->submit, &w->err);

    assert_non_null(m);
    return m;
}

static void finish(world *w, lq_matcher *m)
{
    lq_matcher_free(m);
    lq_arena_free(&w->scratch);
    free(w->slots.items);
    free(w->emptied.items);
    free(w->jobs.items);
}

static const char *truth_of(world *w, const lq_expr *expr, const lq_ad *my, const lq_ad *target)
{
    lq_arena_reset(&w->scratch);

    lq_value value = lq_eval(expr, my, target, &w->scratch);

    if (value.type >= LQ_BOOL && value.type <= LQ_REAL)
        return lq_value_is_true(&value) ? "true" : "false";
    return value.type == LQ_UNDEFINED ? "undefined" : "error";
}

static bool accepts(world *w, const lq_ad *my, const lq_ad *target)
{
    return strcmp(truth_of(w, lq_attr_expr(lq_ad_find(my, "Requirements"), NULL), my, target), "true") == 0;
}

static lq_fit plain_fit(world *w, const lq_ad *job, size_t index)
{
    const lq_ad *now = w->slots.items[index], *empty = w->emptied.items[index];

    if (accepts(w, job, now) && accepts(w, now, job))
        return lq_ad_find(now, "State") || lq_ad_find(now, "Offline") ? LQ_FITS_WHEN_EMPTY : LQ_FITS_NOW;
    return accepts(w, job, empty) && accepts(w, empty, job) ? LQ_FITS_WHEN_EMPTY : LQ_FITS_NEVER;
}

static void check_criterion(world *w, lq_matcher *m, const lq_ad *job, const lq_criterion *criterion,
                            size_t slot)
{
    for (int empty = 0; criterion->origin == LQ_OF_JOB && empty < 2; empty++) {
        const char *shared = lq_criterion_fails(m, criterion, slot, empty);
        const char *plain =
            truth_of(w, criterion->term->expr, job, (empty ? w->emptied : w->slots).items[slot]);

        if (strcmp(shared ? shared : "true", plain) != 0)
            fail_msg("%s is %s for slot %zu, not %s", criterion->text, plain, slot, shared ? shared : "true");
    }
}

/* Returns how many slots fit when empty. */
static size_t check_job(world *w, lq_matcher *m, const lq_ad *analysed, const lq_ad *job)
{
    size_t fits[LQ_FITS_NEVER + 1] = { 0 };
    lq_analysis a;

    assert_int_equal(lq_analyze(m, analysed, &a, &w->err), 0);
    for (size_t i = 0; i < SLOTS; i++) {
        for (size_t k = 0; k < a.criteria.count; k++)
            check_criterion(w, m, job, &a.criteria.items[k], i);
        assert_int_equal(lq_slot_fit(m, &a, i), plain_fit(w, job, i));
        fits[lq_slot_fit(m, &a, i)]++;
    }
    assert_int_equal(a.fit_now, fits[LQ_FITS_NOW]);
    assert_int_equal(a.fit_when_empty, SLOTS - fits[LQ_FITS_NEVER]);
    return a.fit_when_empty;
}

static void agrees_with_plain_evaluation(void **state)
{
    world w = { *state };

    for (int seed = 1; seed <= SEEDS; seed++) {
        lq_matcher *m = start(&w, (unsigned short)seed);
        size_t matching = 0;

        for (size_t i = 0; i < JOBS; i++)
            matching += check_job(&w, m, w.jobs.items[i], w.jobs.items[i]) > 0;
        assert_in_range(matching, JOBS / 3, JOBS - 10);
        finish(&w, m);
    }
}

static void a_group_fares_as_its_first_job(void **state)
{
    world w = { *state };
    lq_matcher *m = start(&w, 7);
    lq_wanted of_jobs = { 0 }, of_slots = { 0 };
    lq_job_groups groups = { 0 };

    w.jobs.count = 0;
    for (size_t i = 0; i < JOBS; i++) {
        char text[256];

        /* Only the slots read Size, and only some jobs read their ProcId. */
        snprintf(text, sizeof text,
                 "ClusterId = 1\nProcId = %zu\nRequestCpus = 1\nRequestMemory = 1\nOut = \"%zu\"\n"
                 "Size = %zu\nRequirements = %s",
                 i, i, i % 5, i < 10 ? "Score > ProcId" : "true");
        assert_true(LQ_PUSH(&w.jobs, ad_of(w.store, text)));
    }
    assert_int_equal(lq_wanted_at_first(&w.negotiation, &of_jobs, &of_slots, &w.err), 0);
    assert_int_equal(lq_wanted_by_slots(&w.slots, &of_jobs, &of_slots, &w.err), 0);
    assert_int_equal(lq_group_jobs(&w.jobs, &of_jobs, &groups, &of_slots, &w.err), 0);
    assert_int_equal(groups.count, 15);
    assert_true(lq_names_has(&of_slots.names, lq_name_of(LQ_STR("Score"))));
    for (size_t i = 0; i < JOBS; i += 7)
        check_job(&w, m, groups.items[groups.group_of[i]].ad, w.jobs.items[i]);
    lq_job_groups_free(&groups);
    free(of_jobs.names.items);
    free(of_slots.names.items);
    finish(&w, m);
}

static void a_job_with_no_slot_has_blockers_and_each_fix_gains_some(void **state)
{
    world w = { *state };
    lq_matcher *m = start(&w, 11);
    size_t blocked = 0;

    for (size_t i = 0; i < JOBS; i++) {
        lq_analysis a;
        lq_fixes fixes;
        size_t blockers = 0;

        assert_int_equal(lq_analyze(m, w.jobs.items[i], &a, &w.err), 0);
        assert_int_equal(lq_explain(m, &a, &w.err), 0);
        assert_int_equal(lq_find_fixes(m, &a, &fixes, &w.err), 0);
        for (size_t k = 0; k < a.criteria.count; k++)
            blockers += a.criteria.items[k].blocks;
        assert_int_equal(blockers > 0, a.fit_when_empty == 0);
        assert_true(!a.together || blockers > 1);
        for (size_t k = 0; k < fixes.count; k++)
            assert_true(fixes.items[k].fit_when_empty > 0);
        blocked += blockers > 0;
    }
    assert_true(blocked > 10);
    finish(&w, m);
}

static void chance_is_drawn_for_each_slot(void **state)
{
    world w = { *state };
    lq_matcher *m = start(&w, 1);
    lq_analysis a;

    assert_int_equal(lq_analyze(m, ad_of(w.store, "Requirements = random(2) == 0"), &a, &w.err), 0);
    assert_int_equal(lq_explain(m, &a, &w.err), 0);
    assert_in_range(a.criteria.items[0].now, SLOTS / 10, SLOTS - SLOTS / 10);
    finish(&w, m);
}

static void stops_when_cancelled(void **state)
{
    world w = { *state };
    lq_matcher *m = start(&w, 1);
    lq_analysis a;

    lq_cancel(true);
    assert_int_equal(lq_analyze(m, w.jobs.items[0], &a, &w.err), -1);
    lq_cancel(false);
    assert_int_equal(w.err.code, LQ_E_CANCELLED);
    finish(&w, m);
}

/* Whatever the language can say, as one clause of a job. */
static void agrees_on_random_expressions(void **state)
{
    world w = { *state };
    grammar g = { .random = { 3, 1, 4 } };
    lq_buf text = { 0 };

    for (size_t i = 0; i < 3; i++) {
        text.len = 0;
        lq_buf_printf(&text, "%sRequirements = true",
                      i == 0   ? grammar_target_ad
                      : i == 1 ? grammar_my_ad
                               : "A = 1\n");
        assert_true(LQ_PUSH(&w.slots, ad_of(w.store, lq_buf_cstr(&text))));
    }

    lq_matcher *m = lq_matcher_new(w.store, &w.slots, &w.negotiation, &w.submit, &w.err);

    for (size_t i = 0; i < 5000; i++) {
        lq_analysis a;

        text.len = 0;
        lq_buf_printf(&text, "%sRequirements = ", grammar_my_ad);
        grammar_expression(&g, &text);
        if (strcasestr(lq_buf_cstr(&text), "random"))
            continue;

        const lq_ad *job = ad_of(w.store, lq_buf_cstr(&text));

        if (!lq_attr_expr(lq_ad_find(job, "Requirements"), NULL))
            continue;
        assert_int_equal(lq_analyze(m, job, &a, &w.err), 0);
        for (size_t k = 0; k < w.slots.count; k++)
            if ((lq_slot_fit(m, &a, k) == LQ_FITS_NOW) != accepts(&w, job, w.slots.items[k]))
                fail_msg("slot %zu: %s", k, lq_attr_text(lq_ad_find(job, "Requirements")).ptr);
    }
    lq_buf_free(&text);
    finish(&w, m);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_plain_evaluation),
        cmocka_unit_test(agrees_on_random_expressions),
        cmocka_unit_test(a_group_fares_as_its_first_job),
        cmocka_unit_test(a_job_with_no_slot_has_blockers_and_each_fix_gains_some),
        cmocka_unit_test(chance_is_drawn_for_each_slot),
        cmocka_unit_test(stops_when_cancelled),
    };

    return cmocka_run_group_tests(tests, open_store, close_store);
}
