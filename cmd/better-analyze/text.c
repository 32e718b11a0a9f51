/* The report on one group, and the overview of many. Each is cut down until it fits a screen. */
#include "better-analyze/report.h"

enum { USUAL_FIXES = 2, USUAL_NOTES = 4, FEWEST_ROWS = 3, LONGEST_PASTE = 8 };

static void print_headline(struct ba_report *r, const struct ba_case *c)
{
    lq_buf *draft = &r->page.draft;

    ba_name_jobs(draft, r, &c->group->ids, c->group->count);
    lq_buf_char(draft, ' ');
    ba_verdict(draft, r, c, c->group->count);
    ba_paragraph(&r->page, 0, ba_verdicts[c->analysis.verdict].style);
}

static void print_outlook(struct ba_report *r, const struct ba_case *c, size_t indent)
{
    lq_buf_printf(&r->page.draft, "If released as it is, it %s%s: ", ba_verdicts[c->analysis.outlook].of_one,
                  r->request->slots.constraint.len > 0 ? " on the selected slots" : "");
    ba_outlook(&r->page.draft, r, c);
    ba_paragraph(&r->page, indent, BA_PLAIN);
}

static void print_remarks(struct ba_report *r, const struct ba_case *c)
{
    const lq_analysis *a = &c->analysis;
    lq_str refusal;

    ba_print_stale(r, c, 0);
    if (a->parallel && a->fit_when_empty > 0 && a->verdict < LQ_GRID)
        ba_say(&r->page, 0,
               "This is for one node. A parallel job needs room for all at once, which is not checked.");
    if (r->request->unqueued && a->verdict < LQ_GRID)
        ba_say(&r->page, 0, "The schedd's transforms and submit requirements are not applied to this check.");
    if (c->whole_factory)
        ba_say(&r->page, 0, "The cluster makes its jobs late; the fix also reaches those to come.");
    ba_rank_note(&r->page.draft, r, c, false);
    ba_paragraph(&r->page, 0, BA_PLAIN);
    if (r->request->unqueued && c->ranking.count > 0)
        ba_say(&r->page, 0, "The negotiator's first choice%s is %s.",
               c->ranking.when_empty ? " of empty slots" : "", ba_name_of(c, c->ranking.best[0].slot));
    if (a->verdict != LQ_CAN_RUN || c->on_schedd || r->request->unqueued || r->request->rank)
        return;
    /* Shares and quotas show in no ad, but the negotiator leaves word of them. */
    if (lq_attr_string(lq_ad_find(a->job, "LastRejMatchReason"), &refusal))
        ba_say(&r->page, 0, "The negotiator's last refusal was: %.160s", refusal.ptr);
    ba_say(&r->page, 0, "It starts at the next negotiation, if its owner's share of the pool allows.");
    if (r->study->assumed && !r->request->source.slotads)
        ba_say(&r->page, 0, "Note that %s, so its settings are assumed.", r->study->assumed);
}

/* For a job that no slot takes and no fix was found for. */
static const char *last_resort(const lq_analysis *a)
{
    for (size_t i = 0; i < a->criteria.count; i++) {
        const lq_criterion *criterion = &a->criteria.items[i];

        if (criterion->cause == LQ_REQUEST_NOT_NUMBER)
            return "Set that request to the number that the job needs.";
        if (criterion->blocks && criterion->source && !criterion->is_limit)
            return "The marked conditions are your site's policy. Give the job what one of them asks for, or "
                   "ask the "
                   "pool's administrator.";
    }
    return "No change to its requests or to your own clauses was found to help. Ask the pool's "
           "administrator.";
}

static void print_remedy(struct ba_report *r, const struct ba_case *c, size_t fixes)
{
    const lq_analysis *a = &c->analysis;

    ba_print_fixes(r, c, 0, fixes);
    if (c->fixes.count > 0)
        return;
    if (a->outgrew)
        ba_say(&r->page, 0, "No slot that suits it has more to give.");
    else if (a->obstacle == LQ_EXCLUDED && a->verdict < LQ_GRID)
        ba_say(&r->page, 0, "%s", last_resort(a));
    else if (a->verdict == LQ_HELD && a->outlook != LQ_NEVER)
        ba_print_release(r, c);
}

static bool wants_evidence(const struct ba_report *r, const struct ba_case *c)
{
    const lq_analysis *a = &c->analysis;

    if (a->total == 0 || r->request->verbose)
        return a->total > 0;
    return a->verdict < LQ_GRID && !c->on_schedd && (!r->request->rank || a->fit_when_empty == 0);
}

typedef struct {
    size_t rows, notes, fixes;
} allowance;

static int print_case(struct ba_report *r, const struct ba_case *c, allowance most)
{
    const lq_analysis *a = &c->analysis;

    print_headline(r, c);
    if (a->outgrew)
        print_remedy(r, c, most.fixes);
    if (a->verdict == LQ_HELD && (!a->outgrew || a->outlook == LQ_NEVER))
        print_outlook(r, c, 0);
    if (wants_evidence(r, c)) {
        ba_end_line(&r->page);
        if (ba_print_evidence(r, c, most.rows, most.notes) < 0)
            return -1;
    }

    struct ba_mark end = ba_mark(&r->page);

    ba_end_line(&r->page);
    print_remarks(r, c);
    if (!a->outgrew)
        print_remedy(r, c, most.fixes);
    if (r->page.lines == end.lines + 1)
        ba_rewind(&r->page, end);
    return 0;
}

/* False when there is nothing more to give up. */
static bool cut_down(allowance *most)
{
    if (most->rows > FEWEST_ROWS)
        most->rows--;
    else if (most->fixes > 1)
        most->fixes--;
    else if (most->notes > 0)
        most->notes--;
    else
        return false;
    return true;
}

int ba_print_group(struct ba_report *r, size_t group)
{
    struct ba_mark start = ba_mark(&r->page);
    allowance most = { BA_SCREEN_LINES, USUAL_NOTES, USUAL_FIXES };
    struct ba_case c;

    if (ba_open_case(r, group, true, &c) < 0)
        return -1;
    if (r->request->verbose)
        most = (allowance){ SIZE_MAX, SIZE_MAX, SIZE_MAX };
    do {
        ba_rewind(&r->page, start);
        if (print_case(r, &c, most) < 0)
            return -1;
    } while (!r->request->verbose && r->page.lines - start.lines > BA_SCREEN_LINES && cut_down(&most));
    if (r->request->rank)
        ba_print_ranking(r, &c);
    return 0;
}

typedef struct {
    size_t first, groups, jobs; /* of the entries with one verdict */
} tally;

static void print_totals(struct ba_report *r, const tally *tallies)
{
    const char *separator = ": ";

    lq_buf_printf(&r->page.draft, "Of %zu jobs", r->study->jobs.count);
    for (lq_verdict v = LQ_NEVER; v < LQ_VERDICTS; v++)
        if (tallies[v].jobs > 0) {
            lq_buf_printf(&r->page.draft, "%s%zu %s", separator, tallies[v].jobs,
                          tallies[v].jobs == 1 ? ba_verdicts[v].of_one : ba_verdicts[v].of_many);
            separator = ", ";
        }
    ba_paragraph(&r->page, 0, BA_BOLD);
    ba_end_line(&r->page);
}

static int print_entry(struct ba_report *r, size_t group)
{
    struct ba_case c;

    if (ba_open_case(r, group, true, &c) < 0)
        return -1;
    print_headline(r, &c);
    if (c.analysis.verdict == LQ_HELD && c.analysis.outlook == LQ_NEVER)
        print_outlook(r, &c, 2);
    ba_print_stale(r, &c, 2);
    if (c.analysis.verdict < LQ_GRID)
        ba_rank_note(&r->page.draft, r, &c, true);
    ba_paragraph(&r->page, 2, BA_PLAIN);
    ba_print_fixes(r, &c, 2, c.group->ids.count <= LONGEST_PASTE);
    return 0;
}

/* As many as end by the line `last`, and then a line for the rest. */
static int print_entries(struct ba_report *r, lq_verdict verdict, tally left, size_t last)
{
    size_t all = left.groups;

    for (; left.groups > 0; left.groups--, left.jobs -= r->entries[left.first++].jobs) {
        struct ba_mark before = ba_mark(&r->page);

        if (print_entry(r, r->entries[left.first].group) < 0)
            return -1;
        if (r->page.lines + (left.groups > 1) > last) {
            ba_rewind(&r->page, before);
            ba_say(&r->page, 0, "%zu %sjob%s in %zu group%s %s", left.jobs, left.groups < all ? "more " : "",
                   ba_plural(left.jobs), left.groups, ba_plural(left.groups),
                   left.jobs == 1 ? ba_verdicts[verdict].of_one : ba_verdicts[verdict].of_many);
            break;
        }
    }
    return 0;
}

int ba_print_overview(struct ba_report *r)
{
    tally tallies[LQ_VERDICTS] = { 0 };
    size_t later = 0;

    for (size_t i = r->study->groups.count; i-- > 0;) {
        tally *t = &tallies[r->entries[i].verdict];

        later += t->groups == 0;
        *t = (tally){ i, t->groups + 1, t->jobs + r->entries[i].jobs };
    }
    print_totals(r, tallies);
    /* Two lines are kept for the ending, and one for each verdict that is still to come. */
    for (lq_verdict v = LQ_NEVER; v < LQ_VERDICTS; v++)
        if (tallies[v].groups > 0 && print_entries(r, v, tallies[v], BA_SCREEN_LINES - 2 - --later) < 0)
            return -1;
    if (!r->request->unqueued) {
        ba_end_line(&r->page);
        ba_say(&r->page, 0,
               "Name a job for the evidence. -summary lists every group; -verbose explains each.");
    }
    return 0;
}
