/* better-analyze: why jobs do not run, or not where their owners want. */
#include "common/commands.h"

#include <stdlib.h>

#include "better-analyze/report.h"

static int read_jobs(struct ba_study *s, const lq_ids *ids, lq_buf *constraint, lq_ads *jobs)
{
    const struct ba_request *request = s->request;

    s->given = jobs;
    if (!(s->store = lq_store_new(s->err)) ||
        lq_ads_load(s->store, request->jobads, request->jobads_form, NULL, jobs, s->err) < 0 ||
        lq_ads_select(jobs, ids, lq_buf_cstr(constraint), s->store, s->err) < 0)
        return -1;
    return lq_ads_sort_by_id(jobs, s->err);
}

/* As in condor_q, naming no id and no owner means the caller's own jobs. */
static int choose_jobs(struct ba_study *s, const lq_ids *ids, lq_buf *constraint)
{
    const struct ba_request *request = s->request;
    bool mine = !request->all_users && request->jobs.ids.count == 0 && request->jobs.owners.len == 0;
    lq_config *config = cli_config(s->cli, s->err);
    lq_queue_summary summary = { 0 };

    if (!config || !(s->schedd = cli_schedd(s->cli, request->name, request->source.pool, s->err)) ||
        (mine && lq_config_bool(config, "CONDOR_Q_ONLY_MY_JOBS", &mine, s->err) < 0) ||
        (mine && lq_schedd_summary(s->schedd, &summary, s->err) < 0))
        return -1;
    lq_constraint_require(constraint, summary.listed_jobs);
    s->query = (lq_query){ .ids = ids, .constraint = constraint->len > 0 ? lq_buf_cstr(constraint) : NULL };
    return lq_buf_check(constraint, s->err);
}

static int analyze(struct ba_request *request, struct cli *cli, lq_error *err)
{
    struct ba_study study = { cli, request, err };
    lq_buf constraint = { 0 };
    lq_ads jobs = { 0 };
    const lq_ids *ids = selection_describe(&request->jobs, &constraint);
    int rc = lq_buf_check(&constraint, err);

    if (rc == 0)
        rc = request->jobads ? read_jobs(&study, ids, &constraint, &jobs)
                             : choose_jobs(&study, ids, &constraint);
    if (rc == 0)
        rc = ba_gather(&study) < 0 ? -1 : ba_present(&study);
    ba_study_free(&study);
    lq_buf_free(&constraint);
    free(jobs.items);
    return rc;
}

static int run(struct cli *cli)
{
    struct ba_request request = { 0 };
    lq_error err;
    int rc = ba_parse(&request, cli, &err);

    if (rc == 0)
        rc = analyze(&request, cli, &err);
    ba_request_free(&request);
    return rc < 0 ? cli_report(cli, &err) : EXIT_DONE;
}

const struct command cmd_better_analyze = {
    .name = "better-analyze",
    .usage = "Usage: " HTQ_PROGRAM_PREFIX "better-analyze [JOBS] [OPTIONS]\n"
             "Say why jobs are not running, or not where you want, and what would help.\n"
             "\n"
             "JOBS  any of 12, 12.3, 12.0-199 and OWNER; by default, your own\n",
    .options = ba_options,
    .run = run,
    .summary = "Say why jobs are not running, and what would help",
    .offers = OFFER_JOB | OFFER_OWNER,
};
