/* The totals under a listing. They travel as an ad, with the names that a schedd gives them. */
#include <stdlib.h>

#include "q/request.h"
#include "queue/jobstatus.h"

/* In the order in which they are printed. The first is the sum of the rest. */
static const struct {
    const char *name, *words;
    int status;
} states[] = {
    { "Jobs", "jobs;", 0 },
    { "Completed", "completed,", LQ_JOB_COMPLETED },
    { "Removed", "removed,", LQ_JOB_REMOVED },
    { "Idle", "idle,", LQ_JOB_IDLE },
    { "Running", "running,", LQ_JOB_RUNNING },
    { "Held", "held,", LQ_JOB_HELD },
    { "Suspended", "suspended", LQ_JOB_SUSPENDED },
};

enum { STATES = LQ_COUNT(states), SUSPENDED = STATES - 1 };

/* Jobs of the scheduler universe, such as DAGMan, are counted apart, and never as suspended. */
static const char *const universes[] = { "", "Scheduler" };

typedef int64_t totals[LQ_COUNT(universes)][STATES];

static const lq_ad *publish(const lq_ad *summary, const char *prefix, totals counts, lq_store *store,
                            lq_error *err)
{
    const lq_attr *lines[2 * STATES] = { lq_attr_from_line(store, LQ_STR("MyType = \"Summary\""), err) };
    size_t count = 1;

    for (size_t u = 0; u < LQ_COUNT(universes); u++)
        for (size_t s = 0; s < STATES - u && lines[count - 1]; s++) {
            char line[64];

            snprintf(line, sizeof line, "%s%s%s = %lld", prefix, universes[u], states[s].name,
                     (long long)counts[u][s]);
            lines[count++] = lq_attr_from_line(store, lq_str_of(line), err);
        }
    if (!lines[count - 1])
        return NULL;
    return summary ? lq_ad_changed(store, summary, lines, count, NULL, 0, err)
                   : lq_ad_new(store, lines, count, err);
}

static void count_job(totals counts, bool on_schedd, int64_t status)
{
    status = status == LQ_JOB_SENDING ? LQ_JOB_RUNNING : status == LQ_JOB_FAILED ? LQ_JOB_COMPLETED : status;
    for (size_t s = 1; s < (size_t)STATES - on_schedd; s++) {
        counts[on_schedd][s] += states[s].status == status;
        counts[on_schedd][0] += states[s].status == status;
    }
}

const lq_ad *q_count(const lq_ad *summary, const lq_ads *jobs, bool whole_queue, lq_store *store,
                     lq_error *err)
{
    const lq_name *status_name = lq_name_of(LQ_STR("JobStatus"));
    const lq_name *universe_name = lq_name_of(LQ_STR("JobUniverse"));
    totals counts = { { 0 } };
    int64_t universe = 0;
    int32_t cluster = 0;

    if (!status_name || !universe_name) {
        lq_fail_memory(err);
        return NULL;
    }
    for (size_t i = 0; i < jobs->count; i++) {
        lq_job_id id;
        int64_t status = 0;

        if (!lq_ad_job_id(jobs->items[i], &id) || id.proc < 0)
            continue;
        /* Only the first job of a cluster need say. */
        if (!lq_attr_int(lq_ad_get(jobs->items[i], universe_name), &universe) && id.cluster != cluster)
            universe = 0;
        cluster = id.cluster;
        lq_attr_int(lq_ad_get(jobs->items[i], status_name), &status);
        count_job(counts, universe == LQ_JOB_ON_SCHEDD, status);
    }
    summary = publish(summary, "", counts, store, err);
    return summary && whole_queue ? publish(summary, "Allusers", counts, store, err) : summary;
}

const lq_ad *q_count_all(const lq_ad *summary, lq_store *store, lq_error *err)
{
    totals counts;

    for (size_t u = 0; u < LQ_COUNT(universes); u++)
        for (size_t s = 0; s < STATES; s++) {
            char name[64];

            snprintf(name, sizeof name, "%s%s%s", lq_ad_find(summary, "MyName") ? "My" : "Allusers",
                     universes[u], states[s].name);
            counts[u][s] = lq_ad_int(summary, name);
        }
    return publish(summary, "", counts, store, err);
}

/* A total that is missing leaves a gap as wide as its name. */
static void describe_line(lq_buf *format, const char *prefix, const char *start, bool both_universes)
{
    for (size_t s = 0; s < STATES; s++) {
        lq_buf_printf(format, "%s%s", prefix, states[s].name);
        if (both_universes && s != SUSPENDED)
            lq_buf_printf(format, " + Scheduler%s", states[s].name);
        lq_buf_printf(format, " AS %s PRINTF '%s%%d %s'\n", states[s].name, s == 0 ? start : "",
                      states[s].words);
    }
}

static int print_standard(struct q_request *request, const lq_ad *summary, lq_error *err)
{
    lq_print_format format = { .rows.visible = request->output.format.summary.visible };
    lq_buf text = { 0 };

    describe_line(&text, "", request->old_summary ? "" : "Total for query: ", request->old_summary);
    if (!request->old_summary && lq_ad_find(summary, "MyName")) {
        lq_buf_text(&text, "MyName PRINTF '\\nTotal for %s:'\n");
        describe_line(&text, "My", "", false);
    }
    if (!request->old_summary)
        describe_line(&text, "Allusers", "\\nTotal for all users: ", false);

    int rc = lq_buf_check(&text, err);

    if (rc == 0 && (rc = lq_print_format_parse(&format, lq_buf_view(&text), "the totals", true, err)) == 0)
        lq_columns_row(&format.rows, &request->output.text, summary);
    lq_print_format_free(&format);
    lq_buf_free(&text);
    return rc;
}

static int print_whole(struct q_output *output, const lq_ad *summary, lq_store *store, lq_error *err)
{
    /* It only marks the end of the reply. */
    const lq_name *owner = lq_name_of(LQ_STR("Owner"));

    if (!owner)
        return lq_fail_memory(err);
    if (!(summary = lq_ad_changed(store, summary, NULL, 0, &owner, 1, err)))
        return -1;
    lq_ad_printer_add(output->printer, &output->text, summary);
    return 0;
}

int q_print_summary(struct q_request *request, const lq_ad *summary, lq_store *store, lq_error *err)
{
    struct q_output *output = &request->output;
    lq_columns *own = output->own_columns ? &output->format.rows : &output->format.summary;
    bool standard = output->format.summary_kind == LQ_STANDARD_SUMMARY;

    if (output->format.summary_kind == LQ_NO_SUMMARY)
        return 0;
    if (output->whole)
        return print_whole(output, summary, store, err);
    if (!standard)
        lq_columns_head(own, &output->text);
    if (!request->totals || request->old_summary)
        lq_buf_char(&output->text, '\n');
    if (!standard)
        lq_columns_row(own, &output->text, summary);
    else if (print_standard(request, summary, err) < 0)
        return -1;
    lq_buf_char(&output->text, '\n');
    return 0;
}
