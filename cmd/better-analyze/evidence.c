/* The table of criteria, and what stands under those that block. */
#include <math.h>

#include "better-analyze/report.h"

enum {
    LABEL_WIDTH = 8,
    USUAL_TEXT_WIDTH = 64,
    COUNTS_WIDTH = 16,
    BAR_WIDTH = 10,
    NOTE_INDENT = 6,
    USUAL_OFFERS = 2
};

typedef enum { PASSES_ALL, EXCLUDES_NOW, EXCLUDES, BLOCKS } weight;

typedef struct {
    struct ba_report *r;
    const struct ba_case *c;
    struct ba_page *page;
    size_t notes, text_width;
    bool bars, opened_devices;
} table;

static weight weight_of(const lq_analysis *a, const lq_criterion *criterion)
{
    /* While a job only waits, what keeps it from slots now is the news. */
    bool waits = a->obstacle == LQ_TAKEN;

    if (criterion->blocks || (waits && criterion->now == 0))
        return BLOCKS;
    if (criterion->when_empty < a->total)
        return EXCLUDES;
    return criterion->now < a->total ? EXCLUDES_NOW : PASSES_ALL;
}

/* On a wide page, the counts stay near their conditions. */
static size_t text_width(const table *t)
{
    size_t room = t->page->width - COUNTS_WIDTH - (t->bars ? BAR_WIDTH + 2 : 0), needed = USUAL_TEXT_WIDTH;
    lq_buf *draft = &t->page->draft;

    for (size_t i = 0; i < t->c->analysis.criteria.count && needed < room; i++) {
        ba_criterion(draft, &t->c->analysis.criteria.items[i]);
        needed = draft->len + LABEL_WIDTH > needed ? draft->len + LABEL_WIDTH : needed;
        draft->len = 0;
    }
    return needed < room ? needed : room;
}

/* Any slot at all gets a mark, and only all of them fill the bar. */
static size_t bar_length(size_t slots, size_t total)
{
    return slots == 0 || slots == total ? (slots > 0 ? BAR_WIDTH : 0) : 1 + slots * (BAR_WIDTH - 1) / total;
}

static void print_counts(table *t, size_t now, size_t when_empty)
{
    struct ba_page *page = t->page;
    size_t solid = bar_length(now, t->c->analysis.total), all = bar_length(when_empty, t->c->analysis.total);

    all = all > solid ? all : solid;
    ba_put(page, 0, "%7zu%9zu  ", now, when_empty);
    if (t->bars) {
        lq_buf_repeat(&page->draft, '#', solid);
        ba_cell(page, 0, BA_GREEN);
        lq_buf_repeat(&page->draft, '+', all - solid);
        ba_cell(page, 0, BA_YELLOW);
        lq_buf_repeat(&page->draft, '.', BAR_WIDTH - all);
        ba_cell(page, 0, BA_PLAIN);
    }
    ba_end_line(page);
}

static void print_offer(table *t, const lq_offer *offer)
{
    lq_buf *draft = &t->page->draft;
    lq_str name = lq_name_str(offer->name);

    lq_buf_printf(draft, "%s is ", name.ptr);
    if (!isnan(offer->most) && (offer->distinct > LQ_COMMON_VALUES || lq_request_is_basic(name))) {
        if (offer->least < offer->most) {
            ba_amount(draft, name, offer->least);
            lq_buf_text(draft, " to ");
        }
        ba_amount(draft, name, offer->most);
        lq_buf_text(draft, " in the pool");
    } else {
        for (size_t i = 0; i < offer->distinct && i < LQ_COMMON_VALUES; i++)
            lq_buf_printf(draft, "%s%.60s on %zu%s%s", i > 0 ? ", " : "", offer->common[i].text,
                          offer->common[i].slots, i > 0 ? "" : " slot",
                          i > 0 ? "" : ba_plural(offer->common[i].slots));
        if (offer->distinct > LQ_COMMON_VALUES)
            lq_buf_printf(draft, ", and %zu more values", offer->distinct - LQ_COMMON_VALUES);
    }
    if (offer->lacking > 0)
        lq_buf_printf(draft, ", undefined on %zu", offer->lacking);
    if (t->c->analysis.obstacle == LQ_TAKEN && offer->most_now < offer->most) {
        lq_buf_text(draft, "; the most free now is ");
        ba_amount(draft, name, offer->most_now);
    }
    ba_paragraph(t->page, NOTE_INDENT, BA_PLAIN);
}

static int print_devices(table *t)
{
    lq_devices devices;
    size_t all = 0;

    t->opened_devices = true;
    if (lq_explain_devices(t->c->matcher, &t->c->analysis, &devices, t->r->err) < 0)
        return -1;
    for (size_t i = 0; i < devices.kinds.count; i++)
        all += devices.kinds.items[i].total;
    for (size_t i = 0; i < devices.tests.count && i < t->notes; i++) {
        const lq_device_test *test = &devices.tests.items[i];

        if (test->unknown)
            ba_say(t->page, NOTE_INDENT, "%s: undefined for every GPU", test->text);
        else
            ba_say(t->page, NOTE_INDENT, "%s: %zu of %zu GPUs, %zu free", test->text, test->total, all,
                   test->free);
    }
    for (size_t i = 0; i < devices.kinds.count && i < t->notes; i++) {
        const lq_device_kind *kind = &devices.kinds.items[i];

        ba_say(t->page, NOTE_INDENT, "%s %zu x %s (%zu free)",
               kind->failures > 0 ? "unfit:" : "fit:  ", kind->total, kind->text, kind->free);
    }
    return 0;
}

static int print_jobs_values(table *t, const lq_criterion *criterion)
{
    lq_buf *draft = &t->page->draft;

    lq_buf_text(draft, "the job has ");

    size_t start = draft->len;

    if (lq_criterion_values(t->c->matcher, &t->c->analysis, criterion, -1, true, draft, t->r->err) < 0)
        return -1;
    draft->len = draft->len > start ? draft->len : 0;
    ba_paragraph(t->page, NOTE_INDENT, BA_PLAIN);
    return 0;
}

static bool is_first_blocker(const lq_analysis *a, const lq_criterion *criterion)
{
    while (criterion > a->criteria.items)
        if ((--criterion)->blocks)
            return false;
    return true;
}

static void print_failures(table *t, const lq_criterion *criterion)
{
    lq_buf *draft = &t->page->draft;
    const lq_analysis *a = &t->c->analysis;

    if (criterion->undefined > 0)
        lq_buf_printf(draft, "this is undefined for %zu slot%s", criterion->undefined,
                      ba_plural(criterion->undefined));
    if (criterion->errors > 0)
        lq_buf_printf(draft, "%s an error for %zu slot%s", draft->len > 0 ? " and" : "this is",
                      criterion->errors, ba_plural(criterion->errors));
    /* The first line has given the first cause, unless it had something better to say. */
    if (criterion->blocks && !a->together && criterion->cause > LQ_IS_ERROR &&
        (a->stale_blocks || !is_first_blocker(a, criterion))) {
        lq_buf_text(draft, draft->len > 0 ? "; " : "");
        ba_cause(draft, t->c, criterion);
    }
    ba_paragraph(t->page, NOTE_INDENT, BA_PLAIN);
}

/* The job's and the slots' tests of one request need only one set of notes. */
static bool repeats_request(const lq_analysis *a, const lq_criterion *criterion, weight least)
{
    for (const lq_criterion *earlier = a->criteria.items; criterion->request && earlier < criterion;
         earlier++)
        if (earlier->request && earlier->request->key == criterion->request->key &&
            weight_of(a, earlier) >= least)
            return true;
    return false;
}

static int print_notes(table *t, const lq_criterion *criterion)
{
    const lq_analysis *a = &t->c->analysis;
    weight least = t->r->request->verbose ? EXCLUDES : BLOCKS;
    lq_offers offers;

    if (t->notes == 0 || (weight_of(a, criterion) < least && criterion->errors == 0))
        return 0;
    if (criterion->blocks || !repeats_request(a, criterion, least))
        print_failures(t, criterion);
    if (criterion->filters_devices)
        return t->opened_devices ? 0 : print_devices(t);
    if (repeats_request(a, criterion, least))
        return 0;
    if (lq_criterion_offers(t->c->matcher, a, criterion, &offers, t->r->err) < 0 ||
        (!criterion->request && t->notes > 1 && print_jobs_values(t, criterion) < 0))
        return -1;
    for (size_t i = 0; i < offers.count && i < t->notes && (i < USUAL_OFFERS || t->r->request->verbose); i++)
        print_offer(t, &offers.items[i]);
    return 0;
}

static int print_row(table *t, const lq_criterion *criterion)
{
    static const char *const origins[] = {
        [LQ_OF_JOB] = "job", [LQ_OF_SLOT] = "slot", [LQ_OF_CLAIM] = "slot", [LQ_OF_NEGOTIATOR] = "pool"
    };
    struct ba_page *page = t->page;
    bool blocks = weight_of(&t->c->analysis, criterion) == BLOCKS;

    lq_buf_printf(&page->draft, "%c %-4s  ", blocks ? '>' : ' ', origins[criterion->origin]);
    ba_criterion(&page->draft, criterion);

    bool cut = page->draft.len > t->text_width;

    ba_cell(page, t->text_width, criterion->blocks ? BA_RED : blocks ? BA_YELLOW : BA_PLAIN);
    print_counts(t, criterion->now, criterion->when_empty);
    if (cut && t->r->request->verbose)
        ba_say(page, NOTE_INDENT, "in full: %s", criterion->text);
    return print_notes(t, criterion);
}

/* Whether it is among the first `rows` by weight, and then by how few slots pass. */
static bool is_shown(const lq_analysis *a, const lq_criterion *criterion, size_t rows)
{
    weight own = weight_of(a, criterion);
    size_t ahead = 0;

    if (own == PASSES_ALL && rows < SIZE_MAX && criterion->origin != LQ_OF_JOB)
        return false;
    for (size_t i = 0; i < a->criteria.count && ahead < rows; i++) {
        const lq_criterion *other = &a->criteria.items[i];

        if (weight_of(a, other) != own)
            ahead += weight_of(a, other) > own;
        else if (other->when_empty != criterion->when_empty)
            ahead += other->when_empty < criterion->when_empty;
        else
            ahead += other < criterion;
    }
    return ahead < rows;
}

int ba_print_evidence(struct ba_report *r, const struct ba_case *c, size_t rows, size_t notes)
{
    const lq_analysis *a = &c->analysis;
    table t = { r, c, &r->page, notes, .bars = r->study->cli->terminal };
    size_t hidden = 0, harmless = 0;

    t.text_width = text_width(&t);
    ba_put(t.page, t.text_width, "  Whose Condition, and how many of %zu slot%s pass", a->total,
           ba_plural(a->total));
    ba_put(t.page, 0, "%7s%9s%s", "now", "if empty", t.bars ? "  #now +then" : "");
    ba_end_line(t.page);
    for (size_t i = 0; i < a->criteria.count; i++) {
        const lq_criterion *criterion = &a->criteria.items[i];

        if (!is_shown(a, criterion, rows)) {
            hidden++;
            harmless += weight_of(a, criterion) == PASSES_ALL;
        } else if (print_row(&t, criterion) < 0) {
            return -1;
        }
    }
    lq_buf_text(&t.page->draft, "        All of them");
    if (hidden > harmless)
        lq_buf_printf(&t.page->draft, " (-verbose shows %zu more)", hidden);
    ba_cell(t.page, t.text_width, BA_BOLD);
    print_counts(&t, a->fit_now, a->fit_when_empty);
    return 0;
}
