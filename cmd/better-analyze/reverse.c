/* The slots' side: which jobs each takes, and why not the others. */
#include <stdlib.h>

#include "better-analyze/report.h"

enum { FEW_SLOTS = 8, USUAL_GROUPS = 10, NAME_WIDTH = 40 };

typedef struct {
    size_t jobs[LQ_FITS_NEVER + 1];
} fit_counts;

static int count_fits(struct ba_report *r, fit_counts **counts, size_t *slots)
{
    const struct ba_study *s = r->study;

    *slots = lq_matcher_count(s->matcher);
    if (!(*counts = calloc(*slots + 1, sizeof **counts)))
        return lq_fail_memory(r->err);
    for (size_t i = 0; i < s->groups.count; i++) {
        const lq_job_group *group = &s->groups.items[i];
        lq_analysis analysis;

        if (lq_analyze(s->matcher, group->ad, &analysis, r->err) < 0)
            return -1;
        for (size_t k = 0, apart = lq_runs_on_schedd(group->ad); k < *slots; k++)
            (*counts)[k].jobs[apart ? LQ_FITS_NEVER : lq_slot_fit(s->matcher, &analysis, k)] += group->count;
    }
    return 0;
}

static void print_table(struct ba_report *r, const fit_counts *counts, size_t slots)
{
    struct ba_page *page = &r->page;
    const lq_matcher *matcher = r->study->matcher;

    ba_put(page, 0, "%-*s %-9s %9s %9s %9s", NAME_WIDTH, "SLOT", "STATE", "TAKES_NOW", "IF_EMPTY", "REFUSES");
    ba_end_line(page);
    for (size_t i = 0; i < slots; i++) {
        const char *hindrance = lq_slot_hindrance(matcher, i);
        const size_t *jobs = counts[i].jobs;

        ba_put(page, 0, "%-*s %-9s %9zu %9zu %9zu", NAME_WIDTH, ba_slot_name(lq_matcher_slot(matcher, i)),
               hindrance ? hindrance : "open", jobs[LQ_FITS_NOW],
               jobs[LQ_FITS_NOW] + jobs[LQ_FITS_WHEN_EMPTY], jobs[LQ_FITS_NEVER]);
        ba_end_line(page);
    }
}

static int print_failures(struct ba_report *r, const struct ba_case *c, size_t slot, bool when_empty)
{
    static const char *const origins[] = { [LQ_OF_JOB] = "the job's",
                                           [LQ_OF_SLOT] = "the slot's",
                                           [LQ_OF_CLAIM] = "the slot's test that",
                                           [LQ_OF_NEGOTIATOR] = "the negotiator's" };
    lq_buf *draft = &r->page.draft;

    for (size_t i = 0; i < c->analysis.criteria.count; i++) {
        const lq_criterion *criterion = &c->analysis.criteria.items[i];
        const char *truth = lq_criterion_fails(c->matcher, criterion, slot, when_empty);

        if (!truth)
            continue;
        lq_buf_printf(draft, "%s ", origins[criterion->origin]);
        ba_criterion(draft, criterion);
        ba_say(&r->page, 4, " is %s%s", strcmp(truth, "error") == 0 ? "an " : "", truth);
        if (lq_criterion_values(c->matcher, &c->analysis, criterion, (ptrdiff_t)slot, when_empty, draft,
                                r->err) < 0)
            return -1;
        ba_paragraph(&r->page, 6, BA_PLAIN);
    }
    return 0;
}

static int print_pair(struct ba_report *r, size_t slot, size_t group)
{
    static const char *const openings[] = { "takes ", "would take ", "refuses " };
    static const char *const styles[] = { BA_GREEN, BA_YELLOW, BA_RED };
    const char *hindrance = lq_slot_hindrance(r->study->matcher, slot);
    lq_buf *draft = &r->page.draft;
    struct ba_case c;

    if (ba_open_case(r, group, false, &c) < 0)
        return -1;

    bool apart = c.on_schedd || c.analysis.outlook == LQ_GRID;
    lq_fit fit = apart ? LQ_FITS_NEVER : lq_slot_fit(c.matcher, &c.analysis, slot);

    lq_buf_text(draft, openings[fit]);
    ba_name_jobs(draft, r, &c.group->ids, c.group->count);
    if (fit == LQ_FITS_WHEN_EMPTY)
        lq_buf_printf(draft, " if it were %s%s", hindrance ? "not " : "", hindrance ? hindrance : "empty");
    else if (fit == LQ_FITS_NEVER)
        lq_buf_text(draft, apart ? ": that universe uses no slot" : ", even when empty");
    ba_paragraph(&r->page, 2, styles[fit]);
    if (apart || (fit == LQ_FITS_WHEN_EMPTY && hindrance))
        return 0;
    return print_failures(r, &c, slot, fit == LQ_FITS_NEVER);
}

static int print_slot(struct ba_report *r, size_t slot, const size_t *jobs)
{
    size_t groups = r->study->groups.count, all = r->study->jobs.count;
    size_t shown = r->request->verbose || groups < USUAL_GROUPS ? groups : USUAL_GROUPS;

    lq_buf_printf(&r->page.draft, "%s takes %zu of %zu job%s now, and %zu when it is free and empty",
                  ba_slot_name(lq_matcher_slot(r->study->matcher, slot)), jobs[LQ_FITS_NOW], all,
                  ba_plural(all), jobs[LQ_FITS_NOW] + jobs[LQ_FITS_WHEN_EMPTY]);
    ba_paragraph(&r->page, 0, BA_BOLD);
    for (size_t i = 0; i < shown; i++)
        if (print_pair(r, slot, r->entries[i].group) < 0)
            return -1;
    if (shown < groups)
        ba_say(&r->page, 2, "-verbose shows %zu more group%s", groups - shown, ba_plural(groups - shown));
    return 0;
}

int ba_print_reverse(struct ba_report *r)
{
    fit_counts *counts = NULL;
    size_t slots = 0;
    int rc = count_fits(r, &counts, &slots);
    bool as_table = r->request->summary || slots == 0 || (slots > FEW_SLOTS && !r->request->verbose);

    if (rc == 0 && as_table)
        print_table(r, counts, slots);
    for (size_t i = 0; rc == 0 && !as_table && i < slots; i++) {
        if (i > 0)
            ba_end_line(&r->page);
        rc = print_slot(r, i, counts[i].jobs);
    }
    free(counts);
    return rc;
}
