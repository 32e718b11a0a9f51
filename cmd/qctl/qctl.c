/* qctl: read the selected jobs, ask if that is called for, and act on just those. */
#include "qctl/qctl.h"

#include <inttypes.h>

#include "common/commands.h"

enum { WIDE = 100, NAMED_OWNERS = 4 };

static int check_force(struct cli *cli, lq_error *err)
{
    lq_config *config = cli_config(cli, err);
    bool allowed = true;
    lq_error needs_job;

    if (!config)
        return -1;
    /* An expression about the job is left to the schedd. */
    if (lq_config_bool(config, "ALLOW_FORCE_RM", &allowed, &needs_job) == 0 && !allowed)
        return lq_fail(err, LQ_E_DENIED, "this site forbids -forcex (ALLOW_FORCE_RM)");
    return 0;
}

/* Whether the user agrees, or has no need to. */
static bool confirm(struct cli *cli, const struct qctl_request *request, const struct qctl_plan *plan)
{
    uint64_t jobs = lq_ids_size(&plan->expected.jobs[LQ_ACT_DONE]);
    size_t owners = plan->owners.count;
    bool destroys = request->act.action >= LQ_REMOVE || (request->act.action == LQ_HOLD && plan->running > 0);
    lq_buf question = { 0 };

    if (owners == 0 || (jobs < WIDE && owners == 1 && !(destroys && qctl_has_sets(request))))
        return true;
    lq_buf_printf(&question, "%s ", request->verb->asking);
    qctl_count(&question, &plan->expected, LQ_ACT_DONE);
    for (size_t i = 0; i < owners && i < NAMED_OWNERS; i++)
        lq_buf_printf(&question, "%s%s", i > 0 ? ", " : " of ", plan->owners.items[i]->text);
    if (owners > NAMED_OWNERS)
        lq_buf_printf(&question, " and %zu more", owners - NAMED_OWNERS);
    if (plan->running > 0)
        lq_buf_printf(&question, " (%" PRIu64 " running)", plan->running);
    lq_buf_char(&question, '?');

    bool yes = !question.failed && cli_confirm(cli, lq_buf_cstr(&question));

    lq_buf_free(&question);
    return yes;
}

static int act(struct cli *cli, struct qctl_request *request, struct qctl_plan *plan, lq_act_report *report,
               lq_error *err)
{
    bool asks = cli->interactive && !request->yes;
    lq_schedd *schedd = cli_schedd(cli, request->name, request->pool, err);

    cli_progress(cli, "Reading the jobs...");
    if (!schedd || (request->force && check_force(cli, err) < 0) ||
        qctl_plan(plan, request, schedd, asks || request->dry_run, err) < 0)
        return -1;
    if (request->dry_run)
        return 0;
    if (asks && !confirm(cli, request, plan))
        return lq_fail(err, LQ_E_CANCELLED, "nothing was changed");
    cli_progress(cli, "Waiting for the schedd to %s the jobs...", request->verb->plain);
    if (qctl_apply(plan, request, schedd, asks, report, err) < 0)
        return -1;
    if (request->act.action == LQ_RELEASE && report->jobs[LQ_ACT_DONE].count > 0)
        lq_schedd_reschedule(schedd);
    return 0;
}

static int run(struct cli *cli)
{
    struct qctl_request request = { 0 };
    struct qctl_plan plan = { 0 };
    lq_act_report report = { 0 };
    lq_error err;
    int rc = qctl_parse(cli, &request, &err), status = EXIT_DONE;

    if (rc == 0 && (rc = act(cli, &request, &plan, &report, &err)) == 0)
        status = qctl_report(cli, &request, &plan, request.dry_run ? &plan.expected : &report);
    if (rc < 0)
        status = cli_report(cli, &err);
    if (rc < 0 && err.code == LQ_E_UNSETTLED)
        cli_note(cli, "all of the jobs were changed or none; look at one to see");
    lq_act_report_free(&report);
    qctl_plan_free(&plan);
    qctl_request_free(&request);
    return status;
}

const struct command cmd_qctl = {
    .name = "qctl",
    .usage = "Usage: " HTQ_PROGRAM_PREFIX "qctl hold|release|rm JOBS [OPTIONS]\n"
             "Hold, release or remove jobs.\n"
             "\n"
             "JOBS  any of 12, 12.3, 12.0-199 and OWNER, which -constraint narrows\n"
             "\n"
             "  " HTQ_PROGRAM_PREFIX "qctl hold 12 -reason 'wrong input'\n"
             "  " HTQ_PROGRAM_PREFIX "qctl rm -held-for disk -dry-run\n",
    .options = qctl_options,
    .run = run,
    .summary = "Hold, release or remove jobs",
    .offers = OFFER_JOB | OFFER_OWNER,
    .verbs = "hold|release|rm",
};
