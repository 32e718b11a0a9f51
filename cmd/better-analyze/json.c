/* The report for programs: one object for each group, on a line of its own. */
#include <math.h>

#include "better-analyze/report.h"

static const char *const rank_keys[] = { "pre_job_rank", "job_rank", "post_job_rank", "tie" };

/* Start a member or an item. A comma is due unless it is the first. */
static void key(lq_buf *out, const char *name)
{
    if (out->len > 0 && !strchr("[{", out->data[out->len - 1]))
        lq_buf_text(out, ", ");
    if (name) {
        lq_buf_char(out, '"');
        lq_buf_text(out, name);
        lq_buf_text(out, "\": ");
    }
}

static void raw(lq_buf *out, const char *name, const char *text)
{
    key(out, name);
    lq_buf_text(out, text);
}

static void string(lq_buf *out, const char *name, const char *text)
{
    key(out, name);
    if (text)
        lq_buf_json(out, lq_str_of(text));
    else
        lq_buf_text(out, "null");
}

static void count(lq_buf *out, const char *name, size_t value)
{
    key(out, name);
    lq_buf_int(out, (int64_t)value);
}

static void flag(lq_buf *out, const char *name, bool value)
{
    raw(out, name, value ? "true" : "false");
}

static void draft(struct ba_page *page, const char *name)
{
    string(&page->out, name, lq_buf_cstr(&page->draft));
    page->out.failed |= page->draft.failed;
    page->draft.len = 0;
}

static void print_slots(lq_buf *out, const lq_analysis *a)
{
    raw(out, "slots", "{");
    count(out, "total", a->total);
    count(out, "fit_now", a->fit_now);
    count(out, "fit_when_empty", a->fit_when_empty);
    count(out, "busy", a->busy);
    count(out, "draining", a->draining);
    count(out, "offline", a->offline);
    lq_buf_char(out, '}');
}

static void print_conditions(struct ba_page *page, const lq_analysis *a)
{
    static const char *const sides[] = {
        [LQ_OF_JOB] = "job", [LQ_OF_SLOT] = "slot", [LQ_OF_CLAIM] = "claim", [LQ_OF_NEGOTIATOR] = "negotiator"
    };
    lq_buf *out = &page->out;

    raw(out, "conditions", "[");
    for (size_t i = 0; i < a->criteria.count; i++) {
        const lq_criterion *criterion = &a->criteria.items[i];

        raw(out, NULL, "{");
        string(out, "side", sides[criterion->origin]);
        ba_criterion(&page->draft, criterion);
        draft(page, "text");
        count(out, "now", criterion->now);
        count(out, "when_empty", criterion->when_empty);
        count(out, "undefined", criterion->undefined);
        count(out, "error", criterion->errors);
        flag(out, "blocks", criterion->blocks);
        lq_buf_char(out, '}');
    }
    lq_buf_char(out, ']');
}

static void print_suggestions(struct ba_report *r, const struct ba_case *c)
{
    lq_buf *out = &r->page.out, *words = &r->page.draft;

    raw(out, "suggestions", "[");
    for (size_t i = 0; i < c->fixes.count; i++) {
        const lq_fix *fix = &c->fixes.items[i];

        raw(out, NULL, ba_has_ids(r, c) ? "{\"argv\": [" : "{\"argv\": null, \"changes\": [");
        ba_fix_words(words, r, c, fix);
        for (size_t at = 0; at < words->len && !words->failed; at += strlen(words->data + at) + 1)
            string(out, NULL, words->data + at);
        out->failed |= words->failed;
        words->len = 0;
        lq_buf_char(out, ']');
        count(out, "fit_now", fix->fit_now);
        count(out, "fit_when_empty", fix->fit_when_empty);
        flag(out, "asks_for_less", fix->shrinks || fix->drops);
        flag(out, "may_drop_sites_clause", fix->perhaps_sites);
        lq_buf_char(out, '}');
    }
    lq_buf_char(out, ']');
}

static void print_candidate(lq_buf *out, const struct ba_case *c, const lq_candidate *candidate)
{
    raw(out, NULL, "{");
    string(out, "name", ba_name_of(c, candidate->slot));
    for (lq_rank_key k = LQ_PRE_JOB_RANK; k < LQ_RANK_KEYS; k++) {
        key(out, rank_keys[k]);
        if (isfinite(candidate->keys[k]))
            lq_buf_printf(out, "%.17g", candidate->keys[k]);
        else
            lq_buf_text(out, "null");
    }
    lq_buf_char(out, '}');
}

static void print_rank(struct ba_report *r, const struct ba_case *c)
{
    const lq_ranking *ranking = &c->ranking;
    lq_buf *out = &r->page.out;
    size_t places = c->on_schedd ? 0 : ranking->count;

    raw(out, "rank", "{");
    string(out, "best", places > 0 ? ba_name_of(c, ranking->best[0].slot) : NULL);
    string(out, "decided_by", places > 0 ? rank_keys[ranking->decided_by] : NULL);
    flag(out, "job_rank_overruled", ranking->overruled);
    flag(out, "when_empty", ranking->when_empty);
    flag(out, "assumed", r->study->assumed);
    raw(out, "candidates", "[");
    for (size_t i = 0; i < places; i++)
        print_candidate(out, c, &ranking->best[i]);
    lq_buf_char(out, ']');
    raw(out, "forecast", "[");
    for (size_t i = 0; i < c->forecast->count; i++) {
        raw(out, NULL, "{");
        string(out, "name", ba_name_of(c, c->forecast->items[i].slot));
        count(out, "jobs", c->forecast->items[i].jobs);
        lq_buf_char(out, '}');
    }
    lq_buf_text(out, "]}");
}

static void print_by_slot(struct ba_page *page, const struct ba_case *c)
{
    static const char *const fits[] = { "now", "when-empty", "never" };
    const lq_analysis *a = &c->analysis;
    lq_buf *out = &page->out;

    raw(out, "by_slot", "[");
    for (size_t i = 0; !c->on_schedd && i < a->total; i++) {
        lq_fit fit = lq_slot_fit(c->matcher, a, i);

        raw(out, NULL, "{");
        string(out, "name", ba_name_of(c, i));
        string(out, "fits", fits[fit]);
        raw(out, "fails", "[");
        for (size_t k = 0; k < a->criteria.count; k++)
            if (lq_criterion_fails(c->matcher, &a->criteria.items[k], i, fit == LQ_FITS_NEVER))
                count(out, NULL, k);
        lq_buf_text(out, "]}");
    }
    lq_buf_char(out, ']');
}

static void print_group(struct ba_report *r, const struct ba_case *c)
{
    const lq_analysis *a = &c->analysis;
    struct ba_page *page = &r->page;
    lq_buf *out = &page->out;

    lq_buf_text(out, "{\"jobs\": [");
    for (size_t i = 0; i < c->group->ids.count; i++) {
        lq_ids_print(&page->draft, &(lq_ids){ &c->group->ids.items[i], 1, 1 }, 0);
        draft(page, NULL);
    }
    lq_buf_char(out, ']');
    count(out, "count", c->group->count);
    string(out, "verdict", ba_verdicts[a->verdict].key);
    string(out, "if_idle", ba_verdicts[a->outlook].key);
    ba_reason(&page->draft, r, c);
    draft(page, "reason");
    print_slots(out, a);
    flag(out, "stale_requirements", a->stale);
    ba_rank_note(&page->draft, r, c, false);
    if (page->draft.len > 0)
        draft(page, "rank_warning");
    print_suggestions(r, c);
    if (r->request->rank)
        print_rank(r, c);
    print_conditions(page, a);
    if (r->request->reverse)
        print_by_slot(page, c);
    lq_buf_char(out, '}');
}

int ba_print_json(struct ba_report *r)
{
    size_t groups = r->study->groups.count;

    lq_buf_char(&r->page.out, '[');
    for (size_t i = 0; i < groups; i++) {
        struct ba_case c;

        if (ba_open_case(r, r->entries[i].group, true, &c) < 0)
            return -1;
        lq_buf_text(&r->page.out, i > 0 ? ",\n" : "\n");
        print_group(r, &c);
    }
    lq_buf_text(&r->page.out, groups > 0 ? "\n]\n" : "]\n");
    return 0;
}
