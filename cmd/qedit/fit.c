#include "qedit/fit.h"

#include <stdlib.h>

/* The count is an extra, which must not hold up the answer where the collector is behind a firewall. */
enum { PATIENCE_MS = 10000 };

static int add_edited(struct work *work, lq_ads *jobs, lq_error *err)
{
    size_t kept = 0;
    lq_job_id id;

    for (size_t i = 0; i < jobs->count; i++)
        if (lq_ad_job_id(jobs->items[i], &id) && lq_plan_find(work->plan, id))
            jobs->items[kept++] = jobs->items[i];
    jobs->count = kept;
    for (size_t i = 0; i < kept && lq_ad_job_id(jobs->items[i], &id); i++) {
        const lq_ad *edited = lq_group_result(lq_plan_find(work->plan, id)->group, jobs->items[i],
                                              work->request->edit.store, err);

        if (!edited)
            return -1;
        if (!LQ_PUSH(jobs, edited))
            return lq_fail_memory(err);
    }
    return 0;
}

int qedit_count_slots(struct work *work, struct fits *fits, lq_error *err)
{
    const struct request *request = work->request;
    struct slot_source source = { cli_pool(work->cli, request->pool), request->slotads,
                                  request->slotads_form };

    if (!request->dry_run || work->plan->jobs == 0 || (request->jobads && !request->slotads))
        return 0;
    if (qedit_read_jobs(work, &fits->jobs, NULL, err) < 0 || add_edited(work, &fits->jobs, err) < 0)
        return -1;
    if (!(fits->counts = calloc(fits->jobs.count + 1, sizeof *fits->counts)))
        return lq_fail_memory(err);
    lq_limit_waits(request->slotads ? 0 : PATIENCE_MS);

    int rc = analyze_counts(work->cli, &source, &fits->jobs, fits->counts, err);

    lq_limit_waits(0);
    if (rc < 0 || fits->counts->total == 0)
        fits->jobs.count = 0;
    return rc < 0 && (request->slotads || err->code == LQ_E_CANCELLED) ? -1 : 0;
}

typedef struct {
    size_t least, most;
} span;

static void widen(span *range, size_t count)
{
    range->least = count < range->least ? count : range->least;
    range->most = count > range->most ? count : range->most;
}

static void print_span(lq_buf *out, const char *before, span range)
{
    lq_buf_printf(out, "%s%zu", before, range.least);
    if (range.most > range.least)
        lq_buf_printf(out, "-%zu", range.most);
}

void qedit_print_fit(lq_buf *out, const struct fits *fits, const lq_ids *ids, bool json)
{
    size_t count = fits->jobs.count / 2;
    const lq_ads before = { fits->jobs.items, count, count };
    span now[2] = { { SIZE_MAX, 0 }, { SIZE_MAX, 0 } }, empty[2] = { now[0], now[0] };
    lq_job_id id;

    for (const lq_id_range *range = ids->items; range < ids->items + ids->count; range++) {
        for (size_t i = lq_ads_first_from(&before, (lq_job_id){ range->cluster, range->first });
             i < count && lq_ad_job_id(fits->jobs.items[i], &id) && id.cluster == range->cluster &&
             id.proc <= range->last;
             i++) {
            for (size_t after = 0; after < 2; after++) {
                widen(&now[after], fits->counts[after * count + i].fit_now);
                widen(&empty[after], fits->counts[after * count + i].fit_when_empty);
            }
        }
    }
    if (now[0].least == SIZE_MAX)
        return;
    if (json) {
        lq_buf_printf(
            out,
            ", \"slots\": {\"total\": %zu, \"before\": {\"fit_now\": %zu, \"fit_when_empty\": %zu}, "
            "\"after\": {\"fit_now\": %zu, \"fit_when_empty\": %zu}}",
            fits->counts->total, now[0].least, empty[0].least, now[1].least, empty[1].least);
        return;
    }
    print_span(out, "  Slots that fit: ", empty[0]);
    print_span(out, " -> ", empty[1]);
    lq_buf_printf(out, " of %zu", fits->counts->total);
    print_span(out, " (free now: ", now[0]);
    print_span(out, " -> ", now[1]);
    lq_buf_text(out, ")\n");
}

void qedit_fits_free(struct fits *fits)
{
    free(fits->jobs.items);
    free(fits->counts);
}

/* 1 if there is such a slot, 0 if there is none, -1 if the collector does not say. */
static int has_slot(struct work *work, const char *constraint)
{
    lq_error ignored;
    lq_config *config = cli_config(work->cli, &ignored);
    lq_names projection = { 0 };
    lq_ads slots = { 0 };
    lq_query query = { .constraint = constraint, .projection = &projection, .limit = 1 };
    bool ok = config && lq_names_add(&projection, LQ_STR("Name"), &ignored) == 0 &&
              lq_pool_ads(config, cli_pool(work->cli, work->request->pool), LQ_SLOT_ADS, &query,
                          work->request->edit.store, &slots, &ignored) == 0;

    free(projection.items);
    free(slots.items);
    return ok ? slots.count > 0 : -1;
}

bool qedit_is_unoffered(void *context, const lq_name *resource)
{
    struct work *work = context;
    lq_buf constraint = { 0 };

    /* The collector is not asked while the schedd waits for us. */
    if (work->plan || lq_names_has(&work->offered, resource) || lq_names_has(&work->unoffered, resource))
        return lq_names_has(&work->unoffered, resource);
    lq_buf_printf(&constraint, "%s =!= undefined", resource->text);
    lq_limit_waits(PATIENCE_MS);

    bool unoffered =
        !constraint.failed && has_slot(work, lq_buf_cstr(&constraint)) == 0 && has_slot(work, NULL) > 0;

    lq_limit_waits(0);
    lq_buf_free(&constraint);
    return LQ_PUSH(unoffered ? &work->unoffered : &work->offered, resource) && unoffered;
}
