/* q: list jobs. Nothing of a schedd's is printed until all its jobs are in hand and it has been let go. */
#include "common/commands.h"

#include <stdlib.h>

#include "q/request.h"

static int list_file(struct q_request *request, struct cli *cli, lq_store *store, lq_error *err)
{
    struct q_listing listing = { 0 };
    lq_ads all = { 0 };
    int rc = -1;

    lq_buf_printf(&listing.title, "Jobads: %s", request->file);
    if (q_fetch_file(request, cli, store, &all, &listing, err) == 0 &&
        q_print(request, cli, &listing, store, err) == 0)
        rc = q_output_end(&request->output, cli, err);
    if (rc == 0 && listing.ads.count == 0)
        q_hint(request, cli, NULL, store, &all);
    q_listing_free(&listing);
    free(all.items);
    return rc;
}

static int list_jobs(struct q_request *request, struct cli *cli, size_t *failed, lq_error *err)
{
    /* A file needs no configuration, but its table follows the site's if there is one. */
    bool plain = request->file && (request->output.whole || request->output.own_columns);
    lq_config *config = plain ? NULL : cli_config(cli, err);
    lq_store *store = NULL;
    int rc = -1;

    if ((config || request->file) && q_choose_view(request, cli, config, err) == 0 &&
        q_plan(request, config, err) == 0 && (store = lq_store_new(err)))
        rc = request->file ? list_file(request, cli, store, err)
                           : q_list_schedds(request, cli, store, failed, err);
    lq_store_free(store);
    return rc;
}

static int run(struct cli *cli)
{
    struct q_request request = { 0 };
    size_t failed = 0;
    lq_error err;
    int rc = q_scan(*cli, &err);

    if (rc == 2)
        return EXIT_DONE;
    if (rc == 1)
        return cli_run(cli, &cmd_better_analyze, cli->args);
    if ((rc = q_parse(&request, cli, &err)) == 0)
        rc = list_jobs(&request, cli, &failed, &err);
    q_request_free(&request);
    return rc < 0 ? cli_report(cli, &err) : failed > 0 ? EXIT_FAILED : EXIT_DONE;
}

const struct command cmd_q = {
    .name = "q",
    .usage = "Usage: " HTQ_PROGRAM_PREFIX "q [JOBS] [OPTIONS]\n"
             "List HTCondor jobs, as condor_q does.\n"
             "\n"
             "JOBS  any of 12, 12.3, 12.0-199 and OWNER; by default, your own\n"
             "FORM  long, new, json, xml, newl or jsonl\n"
             "-af:  j job id, l labels, h headings, V quoted strings, r unevaluated,\n"
             "      T durations, Y dates; between values: , comma, t tab, n newline\n",
    .options = q_options,
    .run = run,
    .summary = "List jobs",
    .offers = OFFER_JOB | OFFER_OWNER,
};
