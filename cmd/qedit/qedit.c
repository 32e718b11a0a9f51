/* qedit: plan, apply, and plan again if someone else came between. */
#include "common/commands.h"

#include <stdlib.h>

#include "qedit/report.h"
#include "qedit/request.h"

enum { REPLANS = 3 };

static lq_target target_of(struct selection *selection)
{
    return (lq_target){
        .ids = selection->ids.count > 0 ? &selection->ids : NULL,
        .owners = selection->owners.len > 0 ? lq_buf_cstr(&selection->owners) : NULL,
        .constraint = selection->constraint.len > 0 ? lq_buf_cstr(&selection->constraint) : NULL,
    };
}

static int check_required(const struct request *request, const lq_plan *plan, lq_error *err)
{
    for (const lq_id_range *range = request->required.items;
         range < request->required.items + request->required.count; range++)
        for (int64_t proc = range->first; proc <= range->last; proc++)
            if (lq_ids_contain(&plan->missing, (lq_job_id){ range->cluster, (int32_t)proc }))
                return lq_fail(err, LQ_E_NO_MATCH,
                               "no such job in the queue: %d.%d; to skip jobs that have left, use -jobids",
                               range->cluster, (int32_t)proc);
    return 0;
}

static int edit_file(struct request *request, const lq_target *target, lq_plan **plan, lq_error *err)
{
    lq_ads jobs = { 0 };

    if (lq_ads_read(request->edit.store, request->jobads, request->jobads_form, NULL, &jobs, err) == 0)
        *plan = lq_plan_from_ads(&jobs, &request->edit, target, err);
    free(jobs.items);
    return *plan ? check_required(request, *plan, err) : -1;
}

static int attempt(struct request *request, const lq_target *target, lq_schedd *schedd, lq_plan **plan,
                   lq_error *err)
{
    lq_plan_free(*plan);
    *plan = lq_plan_from_schedd(schedd, &request->edit, target, err);
    if (!*plan || check_required(request, *plan, err) < 0)
        return -1;
    return request->dry_run ? lq_plan_check(*plan, schedd, err) : lq_plan_apply(*plan, schedd, err);
}

static int edit_queue(struct cli *cli, struct request *request, lq_target *target, lq_plan **plan,
                      lq_error *err)
{
    lq_config *config = cli_config(cli, err);
    bool only_mine = true;

    if (!config || lq_config_bool(config, "CONDOR_Q_ONLY_MY_JOBS", &only_mine, err) < 0 ||
        lq_edit_check_policy(&request->edit, config, err) < 0)
        return -1;
    target->only_mine = only_mine && !target->ids && !target->owners;

    lq_schedd *schedd = lq_schedd_locate(config, request->name, request->pool, err);
    int rc = schedd ? attempt(request, target, schedd, plan, err) : -1;

    for (int i = 0; i < REPLANS && rc < 0 && err->code == LQ_E_CONFLICT; i++)
        rc = attempt(request, target, schedd, plan, err);
    if (rc == 0 && !request->dry_run)
        lq_schedd_reschedule(schedd);
    lq_schedd_free(schedd);
    return rc;
}

static int edit(struct cli *cli, struct request *request)
{
    lq_target target = target_of(&request->selection);
    lq_plan *plan = NULL;
    lq_error err;
    int status = EXIT_DONE;

    if ((request->jobads ? edit_file(request, &target, &plan, &err)
                         : edit_queue(cli, request, &target, &plan, &err)) < 0) {
        status = cli_report(cli, &err);
        cli_note(cli, err.code == LQ_E_UNSETTLED
                          ? "the edit was made to all of the jobs or to none; look at one to see"
                          : "nothing was changed");
    } else if (report_plan(cli, request, plan, &err) < 0) {
        status = cli_report(cli, &err);
        cli_note(cli, request->dry_run ? "nothing was changed" : "the edit itself was made");
    }
    lq_plan_free(plan);
    return status;
}

static int run(struct cli *cli)
{
    struct request request = { 0 };
    lq_error err;
    int rc = qedit_request_parse(cli, &request, &err);
    int status = rc < 0 ? cli_report(cli, &err) : rc > 0 ? EXIT_DONE : edit(cli, &request);

    qedit_request_free(&request);
    return status;
}

const struct command cmd_qedit = {
    .name = "qedit",
    .usage = "Usage: " HTQ_PROGRAM_PREFIX "qedit [options] JOBS EDITS\n"
             "Change queued jobs, all of them or none. Requirements follows their requests.\n"
             "\n"
             "JOBS   ids (12, 12.3, 12.0-199) or an owner; or -constraint, -owner, -jobids\n"
             "EDITS  ATTR VALUE or ATTR=VALUE, as often as needed; or -edits, -unset\n"
             "\n"
             "  " HTQ_PROGRAM_PREFIX "qedit 12 request_gpus=0 request_cpus=4\n"
             "  " HTQ_PROGRAM_PREFIX "qedit -constraint 'JobStatus == 5' RequestMemory 4GB\n",
    .options = qedit_options,
    .run = run,
};
