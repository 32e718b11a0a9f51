/* The schedd takes jobs to act on either as a list of ids or as a constraint. */
#include "queue/action.h"

#include <stdlib.h>

#include "client/schedd.h"

enum {
    ACT_ON_JOBS = 478,
    MOST_LISTED = 1000000,
    LONGEST_ID_TEXT = 16 << 10, /* the schedd goes over a constraint's whole text for every job */
    LONGEST_REASON = 4096,
    MOST_RESULTS = 1 << 26,
    PATIENCE = 6 /* times the usual limit */
};

static const struct {
    int number;
    const char *reason_attribute;
} actions[] = {
    [LQ_HOLD] = { 1, "HoldReason" },
    [LQ_RELEASE] = { 2, "ReleaseReason" },
    [LQ_REMOVE] = { 3, "RemoveReason" },
    [LQ_FORCE_REMOVE] = { 4, "RemoveReason" },
};

int lq_act_report_add(lq_act_report *report, lq_job_id id, lq_act_outcome outcome, lq_error *err)
{
    lq_ids *ids = id.proc == LQ_CLUSTER_AD ? report->factories : report->jobs;

    return lq_ids_add(&ids[outcome], (lq_id_range){ id.cluster, id.proc, id.proc }, err);
}

void lq_act_report_normalize(lq_act_report *report)
{
    for (size_t i = 0; i < LQ_ACT_OUTCOMES; i++) {
        lq_ids_normalize(&report->jobs[i]);
        lq_ids_normalize(&report->factories[i]);
    }
}

void lq_act_report_free(lq_act_report *report)
{
    for (size_t i = 0; i < LQ_ACT_OUTCOMES; i++) {
        free(report->jobs[i].items);
        free(report->factories[i].items);
    }
}

int lq_schedd_factories(lq_schedd *schedd, const lq_query *query, lq_store *store, lq_ads *factories,
                        lq_error *err)
{
    lq_buf constraint = { 0 };

    lq_buf_text(&constraint, "JobMaterializeDigestFile =!= undefined");
    lq_constraint_require(&constraint, query->constraint);

    const lq_query narrowed = { query->ids, lq_buf_cstr(&constraint), query->projection };
    int rc = lq_buf_check(&constraint, err);

    if (rc == 0)
        rc = lq_schedd_clusters(schedd, &narrowed, store, factories, err);
    lq_buf_free(&constraint);
    return rc;
}

/* In a list, a bare cluster id is its factory and none of its jobs. */
static void list_id(lq_buf *list, lq_job_id id)
{
    lq_buf_text(list, list->len > 0 ? "," : "");
    lq_buf_int(list, id.cluster);
    if (id.proc != LQ_CLUSTER_AD) {
        lq_buf_char(list, '.');
        lq_buf_int(list, id.proc);
    }
}

static void list_ranges(lq_buf *list, const lq_ids *ids)
{
    for (const lq_id_range *range = ids->items; range < ids->items + ids->count; range++)
        for (int64_t proc = range->first; proc <= range->last; proc++)
            list_id(list, (lq_job_id){ range->cluster, (int32_t)proc });
}

static int list_matches(lq_buf *list, lq_schedd *schedd, const lq_query *query, lq_store *store,
                        lq_error *err)
{
    const lq_query ids_only = { query->ids, query->constraint, &(lq_names){ 0 } };
    lq_ads ads = { 0 };
    lq_queue *queue = NULL;
    lq_job_id id;
    int rc = -1;

    if (lq_schedd_factories(schedd, &ids_only, store, &ads, err) == 0 && (queue = lq_queue_read(schedd, err)))
        rc = lq_queue_jobs(queue, &ids_only, store, &ads, err);
    lq_queue_close(queue);
    for (size_t i = 0; i < ads.count; i++)
        if (lq_ad_job_id(ads.items[i], &id))
            list_id(list, id);
    free(ads.items);
    return rc;
}

/* Add the line that names the jobs. 0 if there are none, else 1. */
static int name_jobs(lq_buf *ad, lq_schedd *schedd, const lq_query *query, lq_store *store, lq_error *err)
{
    lq_buf list = { 0 }, constraint = { 0 };
    int rc = 0;

    if (query->ids && !query->constraint && lq_ids_size(query->ids) <= MOST_LISTED) {
        list_ranges(&list, query->ids);
    } else {
        if (query->ids)
            lq_ids_constraint(&constraint, query->ids);
        else
            lq_buf_text(&constraint, "ProcId =!= undefined");
        if (constraint.len > LONGEST_ID_TEXT) {
            rc = list_matches(&list, schedd, query, store, err);
        } else {
            lq_constraint_require(&constraint, query->constraint);
            lq_add_line(ad, "ActionConstraint = %s", lq_buf_cstr(&constraint));
            rc = lq_expr_parse(store, lq_buf_view(&constraint), LQ_SYNTAX_OLD, err) ? 1 : -1;
        }
    }
    if (rc == 0 && list.len > 0) {
        lq_add_line(ad, "ActionIds = \"%s\"", lq_buf_cstr(&list));
        rc = 1;
    }
    if (lq_buf_check(&list, err) < 0 || lq_buf_check(&constraint, err) < 0)
        rc = -1;
    lq_buf_free(&list);
    lq_buf_free(&constraint);
    return rc;
}

/* The schedd puts a hold's reason between quotes as it is, and parses the result. */
static void add_reason(lq_buf *ad, lq_action action, const char *reason)
{
    lq_buf text = { 0 };

    for (; *reason; reason++) {
        lq_buf_text(&text, *reason == '"' && action == LQ_HOLD ? "\\" : "");
        lq_buf_char(&text, *reason);
    }
    lq_buf_printf(ad, "%s = ", actions[action].reason_attribute);
    lq_expr_print_string(ad, lq_buf_view(&text));
    lq_buf_char(ad, '\0');
    ad->failed |= text.failed;
    lq_buf_free(&text);
}

static int compose(lq_buf *ad, lq_schedd *schedd, const lq_act_request *request, const lq_query *query,
                   lq_error *err)
{
    const char *reason = request->reason;

    if (reason && (strpbrk(reason, "\r\n") || strlen(reason) > LONGEST_REASON))
        return lq_fail(err, LQ_E_INPUT, "a reason must be one line of at most %d bytes", LONGEST_REASON);
    lq_add_line(ad, "JobAction = %d", actions[request->action].number);
    lq_add_line(ad, "ActionResultType = 1"); /* one result for each job */
    lq_add_line(ad, "HoldReasonSubCode = %d", request->subcode);
    if (reason)
        add_reason(ad, request->action, reason);

    lq_store *store = lq_store_new(err);
    /* Parsed alone too, so that stray parentheses cannot take it out of the ids. */
    bool parses = store && (!query->constraint ||
                            lq_expr_parse(store, lq_str_of(query->constraint), LQ_SYNTAX_OLD, err));
    int rc = parses ? name_jobs(ad, schedd, query, store, err) : -1;

    lq_store_free(store);
    return rc < 0 || lq_buf_check(ad, err) < 0 ? -1 : rc;
}

static bool take_number(const char **text, const char *before, int32_t *number)
{
    size_t skip = strlen(before);
    char *end;

    if (strncasecmp(*text, before, skip) != 0)
        return false;

    long value = strtol(*text + skip, &end, 10);

    if (end == *text + skip || value < 0 || value > INT32_MAX)
        return false;
    *text = end;
    *number = (int32_t)value;
    return true;
}

/*
 * Whether the schedd waits to commit. The reply is read as lines: it has an attribute for each job, and
 * the names of an ad would last as long as the process.
 */
static bool read_results(lq_stream *stream, lq_act_report *report)
{
    int64_t count = lq_get_int(stream);
    int32_t waits = -1, code;
    lq_error err;

    for (int64_t i = 0; i < count && count <= MOST_RESULTS && !stream->failed; i++) {
        const char *line = lq_get_string(stream).ptr;
        lq_job_id id = { .proc = LQ_CLUSTER_AD };

        if (take_number(&line, "ActionResult = ", &waits))
            continue;
        if ((take_number(&line, "cluster_", &id.cluster) ||
             (take_number(&line, "job_", &id.cluster) && take_number(&line, "_", &id.proc))) &&
            take_number(&line, " = ", &code) &&
            lq_act_report_add(report, id, code < LQ_ACT_OUTCOMES ? (lq_act_outcome)code : LQ_ACT_FAILED,
                              &err) < 0)
            lq_stream_fail(stream, err.code, "%s", err.message);
    }
    lq_get_end(stream);
    if (waits < 0 && !stream->failed)
        lq_stream_fail(stream, LQ_E_DENIED, "it refused the request");
    return waits > 0 && !stream->failed;
}

static int exchange(lq_peer *peer, lq_buf *ad, lq_act_report *report, lq_error *err)
{
    lq_stream *stream = lq_peer_command(peer, ACT_ON_JOBS, true, err);

    if (!stream)
        return -1;
    /* The schedd is silent until it has been through all of the jobs, which takes seconds for 100,000. */
    stream->timeout_ms *= PATIENCE;
    lq_put_ad(stream, ad);
    lq_put_end(stream);

    bool commits = read_results(stream, report);

    if (commits) {
        lq_send_int(stream, 1);
        if (lq_receive_int(stream) != 1 && !stream->failed)
            lq_stream_fail(stream, LQ_E_FAILED, "it did not confirm the change");
    }

    int rc = lq_peer_check(peer, stream, err);

    if (rc < 0 && commits)
        err->code = LQ_E_UNSETTLED;
    lq_stream_free(stream);
    return rc;
}

int lq_schedd_act_and_report(lq_schedd *schedd, const lq_act_request *request, const lq_query *query,
                             lq_act_report *report, lq_error *err)
{
    lq_buf ad = { 0 };
    int rc = query->ids && query->ids->count == 0 ? 0 : compose(&ad, schedd, request, query, err);

    if (rc > 0)
        rc = exchange(&schedd->peer, &ad, report, err);
    lq_act_report_normalize(report);
    lq_buf_free(&ad);
    return rc;
}

int lq_schedd_act(lq_schedd *schedd, lq_action action, const lq_query *query, const char *reason,
                  lq_act_counts *counts, lq_error *err)
{
    lq_act_report report = { 0 };
    int rc = lq_schedd_act_and_report(schedd, &(lq_act_request){ action, reason, 0 }, query, &report, err);

    for (size_t i = 0; i < LQ_ACT_OUTCOMES; i++)
        counts->jobs[i] = rc == 0 ? lq_ids_size(&report.jobs[i]) : 0;
    lq_act_report_free(&report);
    return rc;
}
