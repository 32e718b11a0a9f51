/* qedit: find out what is meant, plan it, carry it out, and say what was done. */
#include <inttypes.h>
#include <stdlib.h>

#include "common/commands.h"
#include "qedit/fit.h"
#include "qedit/report.h"
#include "queue/pool.h"

int qedit_connect(struct work *work, lq_error *err)
{
    const struct request *request = work->request;
    lq_config *config = cli_config(work->cli, err);

    if (!config || !(work->schedd = cli_schedd(work->cli, request->name, request->pool, err)))
        return -1;
    if (lq_venue_name(work->schedd, request->edit.store, &work->venue.schedd, err) < 0)
        return -1;
    return request->name || request->pool ? 0 : lq_config_string(config, "SPOOL", &work->venue.spool, err);
}

static int find_queue(struct work *work, lq_error *err)
{
    struct request *request = work->request;
    struct selection *selection = &request->selection;
    lq_target *target = &work->target;
    lq_config *config;

    *target = (lq_target){
        .ids = selection->ids.count > 0 ? &selection->ids : NULL,
        .owners = selection->owners.len > 0 ? lq_buf_cstr(&selection->owners) : NULL,
        .constraint = selection->constraint.len > 0 ? lq_buf_cstr(&selection->constraint) : NULL,
    };
    if (request->jobads)
        return lq_ads_load(request->edit.store, request->jobads, request->jobads_form, NULL, &work->file_jobs,
                           err);
    target->only_mine = !target->ids && !target->owners;
    if (!(config = cli_config(work->cli, err)) || lq_edit_check_policy(&request->edit, config, err) < 0 ||
        (target->only_mine && lq_config_bool(config, "CONDOR_Q_ONLY_MY_JOBS", &target->only_mine, err) < 0))
        return -1;
    return qedit_connect(work, err);
}

int qedit_read_jobs(struct work *work, lq_ads *jobs, lq_ads *clusters, lq_error *err)
{
    lq_store *store = work->request->edit.store;

    if (work->schedd)
        return lq_target_read(work->schedd, &work->target, store, jobs, clusters, err);
    if (lq_target_select(&work->target, store, &work->file_jobs, err) < 0)
        return -1;
    for (size_t i = 0; i < work->file_jobs.count; i++)
        if (!LQ_PUSH(jobs, work->file_jobs.items[i]))
            return lq_fail_memory(err);
    return 0;
}

int qedit_check_required(const struct work *work, lq_error *err)
{
    const lq_ids *required = &work->request->required;

    for (const lq_id_range *range = required->items; range < required->items + required->count; range++)
        for (int64_t proc = range->first; proc <= range->last; proc++)
            if (lq_ids_contain(&work->plan->missing, (lq_job_id){ range->cluster, (int32_t)proc }))
                return lq_fail(err, LQ_E_NO_MATCH,
                               "no such job in the queue: %d.%d; to skip jobs that have left, use -jobids",
                               range->cluster, (int32_t)proc);
    return 0;
}

static int find_site(struct work *work, lq_error *err)
{
    struct request *request = work->request;

    if (!request->from && !lq_edit_needs_site(&request->edit))
        return 0;
    work->site.version = work->schedd ? lq_schedd_version(work->schedd) : NULL;
    request->edit.site = &work->site;
    return (work->site.config = cli_submit_config(work->cli, err)) ? 0 : -1;
}

static int read_submit_file(struct work *work, lq_error *err)
{
    lq_ads jobs = { 0 }, clusters = { 0 };
    lq_texts notes = { 0 };
    bool ok = qedit_read_jobs(work, &jobs, &clusters, err) == 0 &&
              lq_edit_from(&work->request->edit, work->request->from, &jobs, &clusters, &notes, err) == 0;

    for (size_t i = 0; ok && i < notes.count; i++)
        cli_note(work->cli, "%s", notes.items[i]);
    free(jobs.items);
    free(clusters.items);
    free(notes.items);
    return ok ? 0 : -1;
}

static int make_plan(struct work *work, lq_error *err)
{
    struct request *request = work->request;
    lq_edit *edit = &request->edit;

    edit->is_unoffered = work->schedd ? qedit_is_unoffered : NULL;
    edit->context = work;
    edit->describes = request->dry_run || work->cli->interactive;
    edit->only_counts = !edit->describes && !qedit_shows_diff(work) && !request->json && request->chunk == 0;
    if (find_site(work, err) < 0 || (request->from && read_submit_file(work, err) < 0))
        return -1;
    work->plan = work->schedd ? lq_plan_from_schedd(work->schedd, edit, &work->target, err)
                              : lq_plan_from_ads(&work->file_jobs, edit, &work->target, err);
    if (!work->plan && request->undo && err->code == LQ_E_NO_MATCH)
        return lq_fail(err, LQ_E_NO_MATCH, "the jobs of edit %" PRId64 " have all left the queue",
                       work->undoes);
    return work->plan ? qedit_check_required(work, err) : -1;
}

static int report_failure(struct work *work, const lq_error *err)
{
    const struct request *request = work->request;
    int status = cli_report(work->cli, err);
    lq_buf command = { 0 };

    if (request->edit.fix.name && request->edit.fix.origin > 0) {
        qedit_print_command(&command, request, true);
        cli_note(work->cli, "try: %s", lq_buf_cstr(&command));
    }
    /* A script that reads JSON gets some in any case. */
    command.len = 0;
    lq_buf_text(&command, request->json && !work->answered && status != EXIT_USAGE ? "[]\n" : "");
    cli_write(work->cli, &command, &(lq_error){ 0 });
    lq_buf_free(&command);
    return status;
}

static const char *aftermath(const struct work *work, const lq_error *err)
{
    if (err->code == LQ_E_UNSETTLED)
        return work->number > 0
                   ? "the outcome is unknown, and is the same for all of the jobs; " HTQ_PROGRAM_PREFIX
                     "qedit -history will look again"
                   : "the outcome is unknown, and is the same for all of the jobs; look at one to see";
    return work->partly ? "only the jobs above were changed"
           : work->made ? "the edit itself was made"
                        : "nothing was changed";
}

static int carry_out(struct work *work)
{
    const struct request *request = work->request;
    lq_error err, ignored;
    int rc = make_plan(work, &err);
    bool has_work = rc == 0 && work->plan->jobs + work->plan->factories > 0;

    if (has_work && work->schedd)
        rc = request->dry_run ? lq_plan_check(work->plan, work->schedd, &err) : qedit_commit(work, &err);
    if (work->partly)
        qedit_report(work, &ignored);
    if (rc == 0)
        rc = qedit_report(work, &err);
    /* Output that cannot be written must not keep the jobs held. */
    if (request->edit.releases && !work->partly && (work->made || rc == 0) &&
        qedit_release(work, rc < 0 ? &ignored : &err) < 0)
        rc = -1;
    if (rc == 0 && !has_work && request->edit.head.drop.count > 0)
        rc = lq_fail(&err, LQ_E_NO_MATCH, "no selected job has such a clause of its own");

    int status = rc < 0 ? report_failure(work, &err) : EXIT_DONE;

    if (rc < 0)
        cli_note(work->cli, "%s", aftermath(work, &err));
    lq_plan_free(work->plan);
    work->plan = NULL;
    return status;
}

static int do_work(struct work *work)
{
    const struct request *request = work->request;
    lq_error err;

    if (request->history)
        return qedit_history(work, &err) < 0 ? report_failure(work, &err) : EXIT_DONE;
    if (find_queue(work, &err) < 0 || (request->undo && qedit_prepare_undo(work, &err) < 0)) {
        int status = report_failure(work, &err);

        cli_note(work->cli, "nothing was changed");
        return status;
    }
    return request->editor ? qedit_with_editor(work, carry_out) : carry_out(work);
}

static int run(struct cli *cli)
{
    struct request request = { 0 };
    struct work work = { .cli = cli, .request = &request };
    lq_error err;
    int rc = qedit_request_parse(cli, &request, &err);
    int status = rc < 0 ? report_failure(&work, &err) : rc > 0 ? EXIT_DONE : do_work(&work);

    free(work.file_jobs.items);
    free(work.offered.items);
    free(work.unoffered.items);
    lq_undo_free(&work.undo);
    lq_journal_free(work.journal);
    qedit_request_free(&request);
    return status;
}

const struct command cmd_qedit = {
    .name = "qedit",
    .summary = "Change queued jobs, or undo a change",
    .usage = "Usage: " HTQ_PROGRAM_PREFIX "qedit [options] JOBS EDITS\n"
             "Change queued jobs, all of them or none. Requirements follows their requests.\n"
             "\n"
             "JOBS   ids (12, 12.3, 12.0-199) or an owner\n"
             "EDITS  ATTR VALUE, ATTR=VALUE or ATTR+=VALUE (also -= *= /=), as often as needed\n"
             "\n"
             "  " HTQ_PROGRAM_PREFIX "qedit 12 request_gpus=0 request_cpus=4\n"
             "  " HTQ_PROGRAM_PREFIX "qedit -held-for memory 'RequestMemory*=1.5' -cap 32GB -release\n"
             "  " HTQ_PROGRAM_PREFIX "qedit -undo\n",
    .options = qedit_options,
    .offers = OFFER_JOB | OFFER_OWNER | OFFER_JOB_ATTRIBUTE | OFFER_KEYWORD | OFFER_VALUE,
    .run = run,
};
