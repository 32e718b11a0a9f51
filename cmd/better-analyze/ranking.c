/* Where the jobs would go, and what decides that. */
#include <math.h>

#include "better-analyze/report.h"

enum { KEY_WIDTH = 14, WIDEST_NAME = 78, USUAL_PLACEMENTS = 4 };

static const char *const key_names[] = { "pre-job rank", "job's Rank", "post-job rank" };

void ba_rank_note(lq_buf *out, const struct ba_report *r, const struct ba_case *c, bool brief)
{
    const lq_ranking *ranking = &c->ranking;
    const lq_candidate *best = ranking->best, *favourite = &ranking->favourite;
    bool ignored =
        ranking->count > 0 && r->study->negotiation.ignores_job_ranks && lq_has_rank(c->analysis.job);
    bool is_string = lq_attr_string(lq_ad_find(c->analysis.job, "Rank"), &(lq_str){ 0 });

    if (!ranking->slip.name && !ignored && !ranking->overruled && !is_string)
        return;
    lq_buf_printf(out, "Rank = %.100s %s: ", lq_attr_text(lq_ad_find(c->analysis.job, "Rank")).ptr,
                  ranking->slip.name || is_string ? "does not work" : "gets no say");
    if (is_string) {
        lq_buf_text(out, "it is a string; leave out the quotes.");
    } else if (ranking->slip.name) {
        ba_slip(out, &ranking->slip);
        lq_buf_text(out, ranking->slip.meant && !ranking->slip.device_property ? "" : ".");
    } else if (ignored || brief) {
        lq_buf_text(out, ignored ? "NEGOTIATOR_IGNORE_JOB_RANKS is on." : "the pre-job rank decides.");
    } else {
        lq_buf_printf(
            out,
            "the %spre-job rank decides for %s (pre-job %.10g, Rank %.10g) over %s (pre-job %.10g, Rank "
            "%.10g). To keep off a slot, exclude it in Requirements.",
            r->study->assumed && !r->request->pre_job_rank ? "assumed " : "", ba_name_of(c, best->slot),
            best->keys[LQ_PRE_JOB_RANK], best->keys[LQ_JOB_RANK], ba_name_of(c, favourite->slot),
            favourite->keys[LQ_PRE_JOB_RANK], favourite->keys[LQ_JOB_RANK]);
    }
}

static size_t name_width(const struct ba_page *page)
{
    size_t room = page->width - (size_t)LQ_RANK_KEYS * KEY_WIDTH;

    return room < WIDEST_NAME ? room : WIDEST_NAME;
}

static void print_candidate(struct ba_page *page, const struct ba_case *c, const lq_candidate *candidate)
{
    ba_put(page, name_width(page), "%c %s", candidate == c->ranking.best ? '>' : ' ',
           ba_name_of(c, candidate->slot));
    for (lq_rank_key key = LQ_PRE_JOB_RANK; key < LQ_RANK_KEYS; key++) {
        if (candidate->keys[key] == -INFINITY)
            lq_buf_printf(&page->draft, "%*s", KEY_WIDTH, "undefined");
        else
            lq_buf_printf(&page->draft, " %*.10g", KEY_WIDTH - 1, candidate->keys[key]);
        ba_cell(page, 0, key == c->ranking.decided_by ? BA_BOLD : BA_PLAIN);
    }
    ba_end_line(page);
}

static void print_candidates(struct ba_page *page, const struct ba_case *c)
{
    const lq_ranking *ranking = &c->ranking;
    bool has_favourite = !ranking->overruled;

    ba_put(page, name_width(page), "  %zu slot%s%s, best first", ranking->candidates,
           ba_plural(ranking->candidates), ranking->when_empty ? " if empty" : "");
    for (lq_rank_key key = LQ_PRE_JOB_RANK; key < LQ_RANK_KEYS; key++)
        ba_put(page, 0, "%*s", KEY_WIDTH, key_names[key]);
    ba_end_line(page);
    for (size_t i = 0; i < ranking->count; i++) {
        print_candidate(page, c, &ranking->best[i]);
        has_favourite |= ranking->best[i].slot == ranking->favourite.slot;
    }
    if (ranking->count < ranking->candidates)
        ba_say(page, 2, "...");
    if (!has_favourite)
        print_candidate(page, c, &ranking->favourite);
}

static void print_decision(struct ba_page *page, const lq_ranking *ranking)
{
    static const char *const decisions[] = {
        [LQ_PRE_JOB_RANK] = "The pre-job rank decides; the others count only when it ties.",
        [LQ_JOB_RANK] = "The job's Rank decides, since the pre-job rank ties.",
        [LQ_POST_JOB_RANK] = "The post-job rank decides, since the other two tie.",
        [LQ_RANK_KEYS] = "All three ranks tie, so the negotiator takes whichever it sees first.",
    };

    ba_say(page, 0, "%s",
           ranking->candidates == 1 ? "There is no other slot to choose." : decisions[ranking->decided_by]);
}

static void print_setting(struct ba_report *r, const char *name, const lq_expr *expr, bool tried)
{
    lq_buf_printf(&r->page.draft, "%s (%s) = ", name,
                  tried               ? "on trial"
                  : r->study->assumed ? "assumed"
                                      : "the negotiator's");
    if (expr)
        lq_expr_print(&r->page.draft, expr, LQ_SYNTAX_OLD);
    ba_say(&r->page, 0, "%s", expr ? "" : "none");
}

static void print_settings(struct ba_report *r, const lq_ranking *ranking)
{
    const struct ba_study *s = r->study;

    r->gave_settings = true;
    print_setting(r, "Pre-job rank", s->negotiation.pre_job_rank, r->request->pre_job_rank);
    if (ranking->decided_by >= LQ_POST_JOB_RANK || r->request->post_job_rank || r->request->verbose)
        print_setting(r, "Post-job rank", s->negotiation.post_job_rank, r->request->post_job_rank);
    if (s->assumed)
        ba_say(&r->page, 0, "HTCondor's defaults are assumed, since %s.", s->assumed);
    else if (s->negotiators > 1)
        ba_say(&r->page, 0, "These are the settings of the first of %zu negotiators.", s->negotiators);
}

static void print_forecast(struct ba_report *r, const struct ba_case *c)
{
    const lq_forecast *forecast = c->forecast;
    bool depth_first = r->study->negotiation.depth_first;
    size_t shown =
        r->request->verbose || forecast->count < USUAL_PLACEMENTS ? forecast->count : USUAL_PLACEMENTS;

    ba_end_line(&r->page);
    ba_say(&r->page, 0, "One negotiation cycle would start %zu of %zu job%s, %s%s", forecast->placed,
           c->group->count, ba_plural(c->group->count),
           depth_first ? "filling each slot in turn" : "matching each slot once", shown > 0 ? ":" : ".");
    for (size_t i = 0; i < shown; i++)
        ba_say(&r->page, 2, "%zu on %s", forecast->items[i].jobs, ba_name_of(c, forecast->items[i].slot));
    if (shown < forecast->count)
        ba_say(&r->page, 2, "and the rest on %zu more slot%s", forecast->count - shown,
               ba_plural(forecast->count - shown));
    if (forecast->on_gpus > 0)
        ba_say(&r->page, 0, "%zu would take room on slots with GPUs, though the job asks for none.%s",
               forecast->on_gpus,
               depth_first ? ""
                           : " Rank only orders the slots that have had no match yet; try -depth-first.");
}

void ba_print_ranking(struct ba_report *r, const struct ba_case *c)
{
    if (c->ranking.count == 0 || c->on_schedd)
        return;
    ba_end_line(&r->page);
    print_candidates(&r->page, c);
    print_decision(&r->page, &c->ranking);
    if (!r->gave_settings)
        print_settings(r, &c->ranking);
    if (c->analysis.verdict == LQ_CAN_RUN && r->study->jobs.count > 1)
        print_forecast(r, c);
}
