/* q: list jobs. Nothing is printed until all of them are in hand and the schedd has been let go. */
#include "common/commands.h"

#include <stdlib.h>

#include "q/request.h"

enum { WRITE_SIZE = 1 << 16 };

static int print_jobs(const struct request *request, struct cli *cli, const lq_ads *jobs, lq_error *err)
{
    const lq_names *only = request->attributes.count > 0 ? &request->attributes : NULL;
    lq_ad_printer *printer = NULL;
    lq_buf out = { 0 };
    int rc = 0;

    if (!request->whole_ads)
        lq_columns_head(request->columns, &out, jobs);
    else if (!(printer = lq_ad_printer_new(request->form, only, err)))
        return -1;
    for (size_t i = 0; rc == 0 && i < jobs->count; i++) {
        if (printer)
            lq_ad_printer_add(printer, &out, jobs->items[i]);
        else
            lq_columns_row(request->columns, &out, jobs->items[i]);
        if (out.len >= WRITE_SIZE)
            rc = cli_write(cli, &out, err);
    }
    if (printer)
        lq_ad_printer_end(printer, &out);
    if (rc == 0)
        rc = cli_write(cli, &out, err);
    lq_ad_printer_free(printer);
    lq_buf_free(&out);
    return rc;
}

static int list_jobs(struct request *request, struct cli *cli, lq_error *err)
{
    lq_store *store = lq_store_new(err);
    lq_ads jobs = { 0 };
    int rc = store ? request_fetch(request, cli, store, &jobs, err) : -1;

    if (rc == 0)
        rc = print_jobs(request, cli, &jobs, err);
    free(jobs.items);
    lq_store_free(store);
    return rc;
}

static int run(struct cli *cli)
{
    struct request request = { 0 };
    lq_error err;
    int rc = request_parse(&request, cli, &err);

    if (rc == 0)
        rc = list_jobs(&request, cli, &err);
    request_free(&request);
    return rc < 0 ? cli_report(cli, &err) : EXIT_DONE;
}

const struct command cmd_q = {
    .name = "q",
    .usage = "Usage: " HTQ_PROGRAM_PREFIX "q [JOBS] [OPTIONS] -af[:MODIFIERS] EXPR...\n"
             "       " HTQ_PROGRAM_PREFIX "q [JOBS] [OPTIONS] -long | -json | -xml\n"
             "List HTCondor jobs.\n"
             "\n"
             "JOBS       any of 12, 12.3, 12.0-199 and OWNER; by default, your own\n"
             "MODIFIERS  j job id, l labels, h headings, V quoted strings, r unevaluated,\n"
             "           T durations, Y dates; between values: , comma, t tab, n newline;\n"
             "           g blank line before each job\n"
             "FORM       long, new, json, xml, newl or jsonl\n",
    .options = q_options,
    .run = run,
};
