/* The table of batches. As in stock, its columns are known by their places, whatever format they came from.
 */
#include <stdlib.h>

#include "q/batch.h"
#include "q/request.h"

enum { OWNER, NAME, BAR, FIRST_COUNTER, IDS = FIRST_COUNTER + Q_COUNTERS, COLUMNS };

/* What the other columns take, and the least that these three are given. */
enum { FIXED_WIDTH = 50, LEAST_OWNER = 8, LEAST_NAME = 10, LEAST_IDS = 9 };

static const char marks[Q_TOTAL + 1] = "#=.!";

static void set_text(const lq_columns *rows, lq_column *column, const char *text)
{
    lq_column_set(rows, column, (lq_value){ .type = LQ_STRING, .string = lq_str_of(text) });
}

/* Each state that has a job gets a mark. What is left of the bar stands for jobs that are not yet queued. */
static void set_bar(const lq_columns *rows, lq_column *column, const int64_t *counts)
{
    enum { LENGTH = 20 };
    int64_t known = 0, sum = 0, spare = LENGTH;
    char bar[LENGTH + 3];
    size_t len = 1;

    for (int i = 0; i < Q_TOTAL; i++) {
        known += counts[i] > 0 ? counts[i] : 0;
        spare -= counts[i] > 0;
    }

    int64_t total = counts[Q_TOTAL] > known ? counts[Q_TOTAL] : known;

    snprintf(bar, sizeof bar, "[%*s]", LENGTH, "");
    for (int i = 0, shown = 0; i < Q_TOTAL; i++) {
        if (counts[i] <= 0)
            continue;
        sum += counts[i];
        for (int64_t end = ++shown + (sum * spare + total / 2) / total; (int64_t)len <= end; len++)
            bar[len] = marks[i];
    }
    set_text(rows, column, bar);
}

static void fill(const struct q_request *request, lq_columns *rows, const struct q_batch *batch)
{
    lq_job_id first = batch->first, last = batch->last;
    char text[64];

    lq_columns_fill(rows, batch->ad);
    if (!rows->items[NAME].valid) {
        snprintf(text, sizeof text, "ID: %d", batch->cluster);
        set_text(rows, &rows->items[NAME], text);
    }
    if (request->view == Q_VIEW_PROGRESS)
        set_bar(rows, &rows->items[BAR], batch->counts);
    for (int i = 0; i < Q_COUNTERS; i++)
        lq_column_set(
            rows, &rows->items[FIRST_COUNTER + i],
            (lq_value){ .type = batch->counts[i] > 0 ? LQ_INT : LQ_UNDEFINED, .integer = batch->counts[i] });
    if (first.cluster != last.cluster)
        snprintf(text, sizeof text, "%d.%d ... %d.%d", first.cluster, first.proc, last.cluster, last.proc);
    else if (first.proc != last.proc)
        snprintf(text, sizeof text, "%d.%d-%d", first.cluster, first.proc, last.proc);
    else
        snprintf(text, sizeof text, "%d.%d", first.cluster, first.proc);
    set_text(rows, &rows->items[IDS], text);
}

static long least(long a, long b)
{
    return a < b ? a : b;
}

/* Owners, names and ids each get a third of what is spare, and pass on what they do not need. */
static void share(long room, long *longest)
{
    long third = (room - LEAST_OWNER - LEAST_NAME - LEAST_IDS) / 3;
    long owner = LEAST_OWNER + third, name = LEAST_NAME + third, ids = longest[IDS];

    if (longest[OWNER] + longest[NAME] + ids <= room)
        return;
    /* Ids are the first to be cut, where names would lose much. */
    if (third < ids && third < LEAST_NAME && longest[OWNER] + longest[NAME] - owner - name >= LEAST_OWNER)
        ids /= 2;

    long unused = LEAST_IDS + third - ids;

    if (unused > 0) {
        owner += unused / 2;
        name += unused - unused / 2;
    }
    if (name > longest[NAME])
        owner = least(owner + name - longest[NAME], longest[OWNER]);
    if (owner > longest[OWNER])
        name += owner - longest[OWNER];
    longest[NAME] = least(longest[NAME], name);
    longest[OWNER] = least(longest[OWNER], owner);
}

static void fit(struct q_request *request, const struct cli *cli, const struct q_batches *batches)
{
    lq_columns *rows = &request->output.format.rows;
    lq_column *owner = &rows->items[OWNER];
    size_t width = q_output_width(&request->output, cli);
    long longest[COLUMNS] = { 0 };

    for (size_t i = 0; i < batches->count; i++) {
        fill(request, rows, &batches->items[i]);
        for (size_t k = 0; k < COLUMNS; k++)
            if (rows->items[k].valid && (long)rows->items[k].text.len > longest[k])
                longest[k] = (long)rows->items[k].text.len;
    }
    if (width > 0)
        share((long)width - FIXED_WIDTH, longest);
    if (longest[OWNER] < (long)owner->width) {
        owner->grows = false;
        owner->cuts = true;
        longest[OWNER] = longest[OWNER] > LEAST_OWNER ? longest[OWNER] : LEAST_OWNER;
    }
    owner->width = (size_t)longest[OWNER];
    rows->items[NAME].width = (size_t)(longest[NAME] > LEAST_NAME ? longest[NAME] : LEAST_NAME);
    rows->items[NAME].left = true;
    for (size_t k = FIRST_COUNTER; k < IDS; k++)
        if ((size_t)longest[k] > rows->items[k].width)
            rows->items[k].width = (size_t)longest[k];
    rows->items[FIRST_COUNTER + Q_HELD].hidden |= longest[FIRST_COUNTER + Q_HELD] == 0 && !request->global;
}

/* Write the one row in `text`, whose bar starts at `start`. */
static int write_coloured(struct cli *cli, lq_buf *text, size_t start, size_t width, lq_error *err)
{
    static const char *const colours[] = { "\033[32m", "\033[36m", "\033[33m", "\033[31m" };
    lq_str row = lq_buf_view(text);
    lq_buf out = { .failed = text->failed };
    size_t at = start < row.len ? start : row.len;

    lq_buf_visible(&out, (lq_str){ row.ptr, at });
    for (size_t len; at < row.len && at < start + width; at += len) {
        const char *mark = strchr(marks, row.ptr[at]);

        len = mark ? strspn(row.ptr + at, (char[]){ *mark, '\0' }) : 1;
        lq_buf_printf(&out, "%s%.*s%s", mark ? colours[mark - marks] : "", (int)len, row.ptr + at,
                      mark ? "\033[m" : "");
    }
    lq_buf_visible(&out, lq_str_from(row, at));
    text->len = 0;

    int rc = cli_write_styled(cli, &out, err);

    lq_buf_free(&out);
    return rc;
}

static int print_table(struct q_request *request, struct cli *cli, struct q_batches *batches,
                       const lq_ads *firsts, lq_error *err)
{
    struct q_output *output = &request->output;
    lq_columns *rows = &output->format.rows;
    bool coloured = cli->colour && request->view == Q_VIEW_PROGRESS;

    for (size_t i = 0; i < firsts->count; i++)
        lq_columns_fit(rows, firsts->items[i]);
    if (batches->count > 0)
        fit(request, cli, batches);
    q_output_head(output, &(lq_ads){ 0 });
    if (lq_order_sort(&output->format.order, batches->items, batches->count, sizeof *batches->items, err) <
            0 ||
        (coloured && cli_write(cli, &output->text, err) < 0))
        return -1;
    for (size_t i = 0; i < batches->count; i++) {
        fill(request, rows, &batches->items[i]);
        lq_columns_print(rows, &output->text);
        if ((coloured
                 ? write_coloured(cli, &output->text, rows->items[BAR].start, rows->items[BAR].width, err)
                 : q_output_flush(output, cli, err)) < 0)
            return -1;
    }
    return 0;
}

int q_print_batches(struct q_request *request, struct cli *cli, const lq_ads *jobs, lq_error *err)
{
    struct q_batches batches = { 0 };
    lq_ads firsts = { 0 };

    if (request->output.format.rows.count < COLUMNS)
        return lq_fail(err, LQ_E_INPUT,
                       "a format for batches needs %d columns, in the order of the usual one", COLUMNS);

    int rc = q_fold(jobs, request->partial, &batches, &firsts, err);

    if (rc == 0)
        rc = print_table(request, cli, &batches, &firsts, err);
    free(batches.items);
    free(firsts.items);
    return rc;
}
