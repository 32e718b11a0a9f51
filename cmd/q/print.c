/* Printing the jobs of one schedd or file: the title, the table and the totals. */
#include <stdlib.h>
#include <time.h>

#include "q/request.h"

enum { CLUSTER_COLUMN, PROC_COLUMN, NAME_COLUMN, COUNT_COLUMN };

static void widen_to(lq_column *column, size_t width)
{
    if (column->width < width)
        column->width = width;
}

static size_t longest_cell(lq_columns *rows, lq_column *column, const lq_ads *jobs)
{
    size_t longest = 0;

    for (size_t i = 0; column && i < jobs->count; i++) {
        lq_column_fill(rows, column, jobs->items[i]);
        if (column->valid && column->text.len > longest)
            longest = column->text.len;
    }
    return longest;
}

bool q_widen(struct q_request *request, const lq_ads *jobs, size_t longest_name)
{
    enum { USUAL_NAME = 14, USUAL_LINE = 79, DAG_INDENT = 3 };
    lq_columns *rows = &request->output.format.rows;
    lq_column *size = lq_columns_find(rows, "MEMORY_USAGE");
    lq_job_id most = { 0, 0 }, id;

    if (!request->built_in || request->view > Q_VIEW_USAGE)
        return false;
    for (size_t i = 0; i < jobs->count; i++)
        if (lq_ad_job_id(jobs->items[i], &id))
            most = (lq_job_id){ id.cluster > most.cluster ? id.cluster : most.cluster,
                                id.proc > most.proc ? id.proc : most.proc };

    bool crowded = most.cluster >= 9999 || most.proc >= 999 || longest_name > USUAL_NAME;
    size_t longest_size = longest_cell(rows, size, jobs);
    size_t room = rows->limit + USUAL_NAME + (request->dag ? (size_t)DAG_INDENT : 0);

    /* Stock lets a size lose its fraction, but a digit would be too much. */
    if (size && (crowded || longest_size > size->width + strlen(".0")))
        widen_to(size, longest_size);
    widen_to(&rows->items[CLUSTER_COLUMN], (size_t)snprintf(NULL, 0, "%d.", most.cluster));
    widen_to(&rows->items[PROC_COLUMN], (size_t)snprintf(NULL, 0, "%d", most.proc));
    rows->items[PROC_COLUMN].pattern.width = rows->items[PROC_COLUMN].width;
    rows->items[PROC_COLUMN].remembered = false;
    if (rows->limit > 0 && longest_name > USUAL_NAME && room > USUAL_LINE)
        widen_to(&rows->items[NAME_COLUMN],
                 longest_name < room - USUAL_LINE ? longest_name : room - USUAL_LINE);
    return crowded;
}

static int print_rows(struct q_request *request, struct cli *cli, lq_ads *jobs, lq_error *err)
{
    struct q_output *output = &request->output;
    lq_columns *rows = &output->format.rows;

    if (request->built_in && !output->whole)
        q_widen(request, jobs, longest_cell(rows, lq_columns_find(rows, "OWNER"), jobs));
    if (lq_order_sort(&output->format.order, jobs->items, jobs->count, sizeof *jobs->items, err) < 0)
        return -1;
    q_output_head(output, jobs);
    return q_output_ads(output, cli, jobs, err);
}

typedef struct {
    const lq_ad *first;
    int64_t code, subcode, count;
} hold;

typedef struct {
    hold *items;
    size_t count, cap;
} holds;

static int gather_holds(lq_ads *jobs, holds *kinds, lq_arena *scratch, lq_error *err)
{
    lq_order order = { 0 };
    int rc = -1;

    if (lq_order_add(&order, LQ_STR("HoldReasonCode"), false, true, err) == 0 &&
        lq_order_add(&order, LQ_STR("HoldReasonSubCode ?: 0"), false, true, err) == 0)
        rc = lq_order_sort(&order, jobs->items, jobs->count, sizeof *jobs->items, err);
    for (size_t i = 0; rc == 0 && i < jobs->count; i++) {
        hold one = { jobs->items[i], -1, 0, 1 },
             *last = kinds->count > 0 ? &kinds->items[kinds->count - 1] : NULL;

        lq_field_number(one.first, "HoldReasonCode", scratch, &one.code);
        lq_field_number(one.first, "HoldReasonSubCode", scratch, &one.subcode);
        if (last && last->code == one.code && last->subcode == one.subcode)
            last->count++;
        else if (!LQ_PUSH(kinds, one))
            rc = lq_fail_memory(err);
    }
    lq_order_free(&order);
    return rc;
}

static int print_holds(struct q_request *request, struct cli *cli, lq_ads *jobs, lq_error *err)
{
    struct q_output *output = &request->output;
    lq_columns *rows = &output->format.rows;
    holds kinds = { 0 };
    int rc = gather_holds(jobs, &kinds, &rows->scratch, err);

    if (rc == 0)
        rc = lq_order_sort(&output->format.order, kinds.items, kinds.count, sizeof *kinds.items, err);
    q_output_head(output, jobs);
    for (size_t i = 0; rc == 0 && i < kinds.count; i++) {
        lq_columns_fill(rows, kinds.items[i].first);
        if (rows->count > COUNT_COLUMN)
            lq_column_set(rows, &rows->items[COUNT_COLUMN],
                          (lq_value){ .type = LQ_INT, .integer = kinds.items[i].count });
        lq_columns_print(rows, &output->text);
        rc = q_output_flush(output, cli, err);
    }
    free(kinds.items);
    return rc;
}

/* The time is the schedd's, where it has told us. */
static void print_title(lq_buf *out, struct q_listing *listing)
{
    int64_t now = listing->summary ? lq_ad_int(listing->summary, "ServerTime") : 0;
    char text[64] = "";
    struct tm date;

    if (now == 0 && listing->ads.count > 0)
        now = lq_ad_int(listing->ads.items[0], "ServerTime");
    if (localtime_r(&(time_t){ now != 0 ? now : time(NULL) }, &date))
        snprintf(text, sizeof text, "%02d/%02d/%02d %02d:%02d:%02d", date.tm_mon + 1, date.tm_mday,
                 date.tm_year % 100, date.tm_hour, date.tm_min, date.tm_sec);
    lq_buf_printf(out, "\n\n-- %s @ %s\n", lq_buf_cstr(&listing->title), text);
    out->failed |= listing->title.failed;
}

static bool is_empty(const struct q_request *request, const struct q_listing *listing)
{
    const lq_ad *summary = listing->summary;

    return listing->ads.count == 0 &&
           (!summary || (lq_ad_int(summary, "Jobs") == 0 && lq_ad_int(summary, "SchedulerJobs") == 0 &&
                         (request->old_summary || lq_ad_int(summary, "AllusersJobs") == 0)));
}

int q_print(struct q_request *request, struct cli *cli, struct q_listing *listing, lq_store *store,
            lq_error *err)
{
    struct q_output *output = &request->output;
    lq_columns *rows = &output->format.rows;
    int rc = 0;

    if (request->global && !output->whole && is_empty(request, listing))
        return 0;
    if (!output->format.no_title)
        print_title(&output->text, listing);
    rows->schedd_host = listing->host;
    for (size_t i = 0; i < rows->count; i++)
        rows->items[i].remembered = false;
    if (request->batched)
        rc = q_print_batches(request, cli, &listing->ads, err);
    else if (request->view == Q_VIEW_HOLD_CODES && !output->whole)
        rc = print_holds(request, cli, &listing->ads, err);
    else if (request->dag && !request->totals && !output->whole)
        rc = q_print_tree(request, cli, &listing->ads, err);
    else if (!request->totals)
        rc = print_rows(request, cli, &listing->ads, err);
    return rc < 0 ? -1 : q_print_summary(request, listing->summary, store, err);
}
