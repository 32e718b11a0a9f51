/* Verdicts and their reasons, in words. */
#include <math.h>

#include "better-analyze/report.h"

enum { NAMED_RANGES = 2, QUOTED = 160, KIB = 1024 };

const struct ba_verdict_words ba_verdicts[LQ_VERDICTS] = {
    [LQ_NEVER] = { "never", "can never run", "can never run", BA_RED },
    [LQ_HELD] = { "held", "is held", "are held", BA_RED },
    [LQ_MUST_WAIT] = { "must-wait", "must wait", "must wait", BA_YELLOW },
    [LQ_CAN_RUN] = { "can-run", "can run now", "can run now", BA_GREEN },
    [LQ_GRID] = { "grid", "is a grid job", "are grid jobs", BA_BOLD },
    [LQ_RUNNING] = { "running", "is running", "are running", BA_GREEN },
    [LQ_COMPLETED] = { "completed", "has completed", "have completed", BA_BOLD },
    [LQ_REMOVED] = { "removed", "is being removed", "are being removed", BA_BOLD },
};

void ba_amount(lq_buf *out, lq_str tag, double amount)
{
    static const char *const units[] = { "KB", "MB", "GB", "TB", "PB" };
    bool memory = lq_is_word(tag, "Memory");
    size_t unit = memory;

    if (!memory && !lq_is_word(tag, "Disk")) {
        lq_buf_printf(out, "%.15g", amount);
        return;
    }
    /* Memory stays in the unit of its request. */
    for (; !memory && unit + 1 < LQ_COUNT(units) && amount >= KIB; unit++)
        amount /= KIB;
    lq_buf_printf(out, "%.15g %s", floor(amount * 10) / 10, units[unit]);
}

void ba_name_jobs(lq_buf *out, const struct ba_report *r, const lq_ids *ids, size_t count)
{
    if (ids->count == 0 || (r->request->unqueued && r->study->groups.count == 1)) {
        lq_buf_printf(out, count == 1 ? "The job" : "All %zu jobs", count);
        return;
    }
    lq_ids_print(out, ids, r->request->verbose ? 0 : NAMED_RANGES);
    if (count > 1 && ids->count > 1)
        lq_buf_printf(out, " (%zu jobs)", count);
}

static void quote(lq_buf *out, const char *text)
{
    lq_buf_printf(out, "%.*s%s", QUOTED, text, strlen(text) > QUOTED ? "..." : "");
}

void ba_criterion(lq_buf *out, const lq_criterion *criterion)
{
    const char *source = criterion->source;

    if (source && !criterion->is_limit && strcasecmp(source, criterion->text) != 0 &&
        strcasecmp(source, "Requirements") != 0)
        lq_buf_printf(out, criterion->holders > 0 ? "%s of %zu: " : "%s: ", source, criterion->holders);
    lq_buf_text(out, criterion->text);
    if (criterion->is_limit &&
        !lq_request_is_basic(lq_str_from(lq_name_str(criterion->request), strlen("Request"))))
        lq_buf_text(out, ", if the slot has any");
}

void ba_slip(lq_buf *out, const lq_slip *slip)
{
    lq_buf_printf(out, "no slot defines %s", slip->name->text);
    if (slip->device_property)
        lq_buf_printf(out, "; each GPU now has its own %s, which RequireGPUs can test", slip->meant);
    else if (slip->meant)
        lq_buf_printf(out, "; did you mean %s?", slip->meant);
}

static const char *holders(const struct ba_case *c)
{
    return c->on_schedd           ? "the access point"
           : c->analysis.together ? "the largest slot that suits it"
                                  : "the largest slot";
}

static void request_cause(lq_buf *out, const struct ba_case *c, const lq_criterion *criterion)
{
    const char *request = criterion->request->text;
    lq_str tag = { 0 };

    lq_request_tag(lq_name_str(criterion->request), &tag);
    if (criterion->cause == LQ_REQUEST_MISSING) {
        lq_buf_printf(out, "%s is undefined, and must be a number", request);
    } else if (criterion->cause == LQ_REQUEST_NOT_NUMBER) {
        lq_buf_printf(out, "%s is not a number but ", request);
        quote(out, lq_attr_text(lq_ad_get(c->analysis.job, criterion->request)).ptr);
    } else if (criterion->cause == LQ_RESOURCE_ABSENT) {
        lq_buf_printf(out, "%s is %.15g, but %s %s", request, criterion->asked,
                      c->on_schedd           ? "the access point, where it would run, offers no"
                      : c->analysis.together ? "no slot that suits it has"
                                             : "no slot has",
                      tag.ptr);
        if (criterion->slip.meant)
            lq_buf_printf(out, "; did you mean %s?", criterion->slip.meant);
    } else {
        lq_buf_printf(out, "%s is ", request);
        ba_amount(out, tag, criterion->asked);
        lq_buf_printf(out, ", but %s has ", holders(c));
        ba_amount(out, tag, criterion->largest);
    }
}

static bool is_about_amount(const lq_criterion *criterion)
{
    return criterion->cause >= LQ_REQUEST_MISSING && criterion->cause <= LQ_RESOURCE_ABSENT;
}

void ba_cause(lq_buf *out, const struct ba_case *c, const lq_criterion *criterion)
{
    const char *which = c->analysis.together ? "slots that suit it" : "slots";

    if (is_about_amount(criterion)) {
        request_cause(out, c, criterion);
    } else if (criterion->cause == LQ_DEVICES_UNFIT) {
        lq_buf_printf(out, "no slot%s has enough GPUs that meet its RequireGPUs",
                      c->analysis.together ? " that suits it" : "");
    } else if (criterion->cause == LQ_UNKNOWN_NAME) {
        ba_slip(out, &criterion->slip);
    } else if (criterion->origin == LQ_OF_CLAIM) {
        lq_buf_printf(out, "none of the %s is set aside for parallel jobs", which);
    } else if (criterion->origin == LQ_OF_NEGOTIATOR) {
        lq_buf_printf(out, "NEGOTIATOR_SLOT_CONSTRAINT hides the %s from the negotiator", which);
    } else if (criterion->origin == LQ_OF_SLOT && c->on_schedd) {
        lq_buf_text(out, "the schedd's START_LOCAL_UNIVERSE or START_SCHEDULER_UNIVERSE holds it back");
    } else if (criterion->origin == LQ_OF_SLOT) {
        lq_buf_printf(out, "the %s refuse it by their own %s", which, criterion->source);
    } else {
        if (criterion->cause == LQ_IS_FALSE)
            lq_buf_text(out, c->on_schedd ? "the access point, where it would run, does not meet "
                                          : "no slot meets ");
        quote(out, criterion->text);
        lq_buf_text(out, criterion->cause == LQ_IS_ERROR ? " gives an error; check the types of its values"
                         : criterion->cause == LQ_IS_UNDEFINED ? " is undefined for every slot"
                                                               : "");
    }
}

/* Of criteria that block together, the one that says most when the others are taken as given. */
static int tellingness(const lq_criterion *criterion)
{
    if (is_about_amount(criterion) || (criterion->origin == LQ_OF_JOB && criterion->filters_devices))
        return 1;
    return criterion->origin == LQ_OF_JOB ? 0 : 1 + (int)criterion->origin;
}

static void list_blockers(lq_buf *out, const lq_analysis *a, size_t count)
{
    lq_buf_text(out, count == 2 ? "no slot meets both " : "no slot meets all of ");
    for (size_t i = 0, said = 0; i < a->criteria.count; i++)
        if (a->criteria.items[i].blocks) {
            lq_buf_text(out, said == 0 ? "" : said + 1 == count ? " and " : ", ");
            quote(out, a->criteria.items[i].text);
            said++;
        }
}

void ba_staleness(lq_buf *out, const lq_analysis *a)
{
    lq_buf_text(out, "Requirements is stale for its requests");
    if (a->leftover || a->lacking) {
        lq_buf_text(out, a->lacking ? ", and lacks " : ", and still has ");
        quote(out, a->lacking ? a->lacking : a->leftover);
    }
}

static void say_blockers(lq_buf *out, const struct ba_case *c)
{
    const lq_analysis *a = &c->analysis;
    const lq_criterion *lead = NULL;
    size_t count = 0;

    for (size_t i = 0; i < a->criteria.count; i++) {
        const lq_criterion *criterion = &a->criteria.items[i];

        count += criterion->blocks;
        if (criterion->blocks && (!lead || (a->together && tellingness(criterion) > tellingness(lead))))
            lead = criterion;
    }
    if (a->stale_blocks) {
        lq_buf_text(out, "its ");
        ba_staleness(out, a);
    } else if (a->together && (!lead || tellingness(lead) == 0)) {
        list_blockers(out, a, count);
    } else if (lead) {
        ba_cause(out, c, lead);
        if (!a->together && a->reasons > 1)
            lq_buf_printf(out, " (and %zu more reason%s)", a->reasons - 1, ba_plural(a->reasons - 1));
    }
}

static void say_taken(lq_buf *out, const lq_analysis *a)
{
    const size_t counts[] = { a->busy, a->draining, a->offline };
    const char *const states[] = { "busy", "draining", "offline" };

    if (a->fit_when_empty == 1)
        lq_buf_text(out, "the only slot that fits is ");
    else
        lq_buf_printf(out, "the %zu slots that fit are ", a->fit_when_empty);
    for (size_t i = 0, said = 0; i < LQ_COUNT(counts); i++) {
        if (counts[i] == 0)
            continue;
        lq_buf_printf(out, "%s%s",
                      said == 0                              ? ""
                      : said + counts[i] < a->fit_when_empty ? ", "
                                                             : " or ",
                      states[i]);
        if (counts[i] < a->fit_when_empty)
            lq_buf_printf(out, " (%zu)", counts[i]);
        said += counts[i];
    }
}

static void say_room(lq_buf *out, const struct ba_case *c)
{
    const lq_analysis *a = &c->analysis;

    if (c->on_schedd)
        lq_buf_text(out, "it runs on the access point and needs no slot");
    else if (a->fit_now == 0)
        lq_buf_printf(out, "%zu busy slot%s would give up a job for it", a->preemptible,
                      ba_plural(a->preemptible));
    else
        lq_buf_printf(out, "%zu of %zu slot%s %s room", a->fit_now, a->total, ba_plural(a->total),
                      a->fit_now == 1 ? "has" : "have");
}

static void say_not_yet(lq_buf *out, const struct ba_case *c)
{
    const lq_analysis *a = &c->analysis;
    for (size_t i = 0; i < a->criteria.count; i++)
        if (a->criteria.items[i].changing && a->criteria.items[i].when_empty < a->total) {
            if (c->on_schedd && a->criteria.items[i].origin == LQ_OF_SLOT) {
                ba_cause(out, c, &a->criteria.items[i]);
                return;
            }
            lq_buf_text(out, "it needs ");
            quote(out, a->criteria.items[i].text);
            lq_buf_text(out, ", which may come true with time");
            return;
        }
}

void ba_outlook(lq_buf *out, const struct ba_report *r, const struct ba_case *c)
{
    const lq_analysis *a = &c->analysis;

    switch (a->obstacle) {
    case LQ_NO_OBSTACLE:
        if (a->outlook == LQ_GRID)
            lq_buf_text(out, "it goes to another system and needs no slot here");
        else
            say_room(out, c);
        break;
    case LQ_TAKEN:
        say_taken(out, a);
        break;
    case LQ_COOLING_DOWN:
        lq_buf_text(out, "it is cooling down after a failed start");
        break;
    case LQ_LIMIT_REACHED:
        lq_buf_printf(out, "the concurrency limit %s is used up (%.15g of %.15g)", a->limit->name,
                      a->limit->used, a->limit->cap);
        break;
    case LQ_LIMIT_TOO_LOW:
        lq_buf_printf(out, "it needs %.15g of the concurrency limit %s, which is %.15g", a->limit_asked,
                      a->limit->name, a->limit->cap);
        break;
    case LQ_NOT_YET:
        say_not_yet(out, c);
        break;
    case LQ_NOT_OFFERED:
        lq_buf_text(out, "it fails NEGOTIATOR_JOB_CONSTRAINT, which is ");
        lq_expr_print(out, r->study->negotiation.job_constraint, LQ_SYNTAX_OLD);
        break;
    case LQ_NO_SLOTS:
        lq_buf_text(out, "the pool has no slots at the moment");
        break;
    default:
        say_blockers(out, c);
    }
}

static void say_hold(lq_buf *out, const struct ba_report *r, const lq_analysis *a)
{
    lq_str reason = LQ_STR("no reason is recorded");

    if (a->outgrew && !isnan(a->had)) {
        lq_str tag = lq_str_of(a->outgrew);

        lq_buf_text(out, isnan(a->used) ? "it outgrew" : "it used ");
        if (!isnan(a->used))
            ba_amount(out, tag, a->used);
        lq_buf_text(out, isnan(a->used) ? " its " : " of its ");
        ba_amount(out, tag, a->had);
        lq_buf_text(out, lq_is_word(tag, "Memory") ? " of memory" : " of disk");
        return;
    }
    lq_attr_string(lq_ad_find(a->job, "HoldReason"), &reason);

    size_t most = r->study->groups.count == 1 ? 4 * QUOTED : QUOTED;

    /* The end usually names the file and the fault. */
    if (r->request->verbose || r->request->json || reason.len <= most)
        lq_buf_str(out, reason);
    else
        lq_buf_printf(out, "%.*s ... %s", (int)(most / 4), reason.ptr,
                      reason.ptr + reason.len - (most - most / 4));
}

void ba_reason(lq_buf *out, const struct ba_report *r, const struct ba_case *c)
{
    if (c->analysis.verdict == LQ_HELD)
        say_hold(out, r, &c->analysis);
    else if (c->analysis.verdict == c->analysis.outlook)
        ba_outlook(out, r, c);
}

void ba_verdict(lq_buf *out, const struct ba_report *r, const struct ba_case *c, size_t jobs)
{
    const struct ba_verdict_words *words = &ba_verdicts[c->analysis.verdict];

    lq_buf_text(out, jobs == 1 ? words->of_one : words->of_many);
    if ((c->analysis.verdict == LQ_NEVER || c->analysis.verdict == LQ_MUST_WAIT) &&
        r->request->slots.constraint.len > 0)
        lq_buf_text(out, " on the selected slots");
    if (c->analysis.verdict < LQ_RUNNING)
        lq_buf_text(out, ": ");
    ba_reason(out, r, c);
}
