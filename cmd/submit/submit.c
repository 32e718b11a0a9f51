/* submit: find out which HTCondor the jobs are for, read their file, and queue, dump or check them. */
#include <stdlib.h>
#include <unistd.h>

#include "common/commands.h"
#include "submit/report.h"

struct submit {
    struct cli *cli;
    struct submit_request request;
    lq_store *store;
    lq_schedd *schedd; /* NULL if nothing is to be queued and none is in reach */
    lq_site site;
    lq_submission *submission;
};

static void print_warning(void *cli, const char *warning)
{
    cli_note(cli, "warning: %s", warning);
}

/* The commands of this machine's schedd are in the configuration, which saves asking it. */
static int read_extended(struct submit *submit, lq_error *err)
{
    const char *text;
    lq_attrs attrs = { 0 };
    int rc = lq_config_string(submit->site.config, "EXTENDED_SUBMIT_COMMANDS", &text, err);

    for (lq_str rest = lq_str_of(rc == 0 && text ? text : ""), line;
         rc == 0 && lq_str_next_item(&rest, "\n", &line);) {
        const lq_attr *attr = lq_attr_from_line(submit->store, lq_str_trim(line), err);

        rc = !attr                   ? lq_fail_prefix(err, "EXTENDED_SUBMIT_COMMANDS")
             : LQ_PUSH(&attrs, attr) ? 0
                                     : lq_fail_memory(err);
    }
    if (rc == 0 && attrs.count > 0 &&
        !(submit->site.extended = lq_ad_new(submit->store, attrs.items, attrs.count, err)))
        rc = -1;
    free(attrs.items);
    return rc;
}

static int ask_schedd(struct submit *submit, bool for_commands, lq_error *err)
{
    lq_schedd_offer offer = { 0 };

    if (!(submit->schedd = cli_schedd(submit->cli, submit->request.name, submit->request.slots.pool, err)) ||
        ((for_commands || !lq_schedd_version(submit->schedd)) &&
         lq_schedd_ask_offer(submit->schedd, &offer, err) < 0))
        return -1;
    submit->site.version = lq_schedd_version(submit->schedd);
    submit->site.extended = offer.commands;
    return 0;
}

/* A dump for this machine's schedd takes its version from its address file, and never waits for a network. */
static int find_site(struct submit *submit, lq_error *err)
{
    const struct submit_request *request = &submit->request;
    const char *host, *address_file;

    if (request->mode == SUBMIT_QUEUE)
        return ask_schedd(submit, false, err);
    if (lq_config_string(submit->site.config, "SCHEDD_HOST", &host, err) < 0 ||
        lq_config_string(submit->site.config, "SCHEDD_ADDRESS_FILE", &address_file, err) < 0)
        return -1;

    bool is_named = request->name || host;

    if ((is_named || (address_file && access(address_file, R_OK) == 0)) &&
        ask_schedd(submit, is_named, err) < 0) {
        if (err->code == LQ_E_CANCELLED)
            return -1;
        cli_note(submit->cli, "warning: following the newest HTCondor, since %s", err->message);
    }
    return is_named && submit->site.version ? 0 : read_extended(submit, err);
}

/* Stock runs a shell that waits in place of the user's program. */
static int override_command(struct submit *submit, lq_error *err)
{
    static const char *const overrides[][2] = { { "INTERACTIVE_SUBMIT_CMD_OVERRIDE",
                                                  "interactive_executable" },
                                                { "INTERACTIVE_SUBMIT_ARGS_OVERRIDE", "interactive_args" } };

    for (size_t i = 0; i < LQ_COUNT(overrides) && submit->request.run.interactive; i++) {
        const char *value, *kept;
        lq_buf text = { 0 };

        if (lq_config_string(submit->site.config, overrides[i][0], &value, err) < 0)
            return -1;
        lq_buf_printf(&text, "%s=%s", overrides[i][1], value ? value : "");
        kept = text.failed ? NULL : lq_arena_text(&submit->request.texts, lq_buf_view(&text));
        lq_buf_free(&text);
        if (!kept || !LQ_PUSH(&submit->request.source.assignments, kept))
            return lq_fail_memory(err);
    }
    return 0;
}

static int read_submission(struct submit *submit, lq_error *err)
{
    struct submit_request *request = &submit->request;
    bool warn_unused = true;

    if (lq_config_bool(submit->site.config, "WARN_ON_UNUSED_SUBMIT_FILE_MACROS", &warn_unused, err) < 0 ||
        override_command(submit, err) < 0)
        return -1;
    request->source.warner = request->run.warner = (lq_warner){ print_warning, submit->cli };
    request->run.warn_unused = warn_unused != request->toggle_unused;
    request->run.check_files = request->mode != SUBMIT_DUMP;
    request->run.allow_slips = request->run.allow_slips || request->mode == SUBMIT_DUMP;
    request->run.skip_data_files =
        request->run.skip_data_files || request->run.spool || request->source.factory;
    request->run.one_by_one = request->target && (request->json || request->whole_ads);
    if (request->source.path && strcmp(request->source.path, "-") == 0 && isatty(STDIN_FILENO))
        cli_note(submit->cli, "reading the submit file from the terminal; end it with Ctrl-D");
    return (submit->submission = lq_submission_read(&submit->site, &request->source, err)) ? 0 : -1;
}

static int check_size(const struct submit *submit, lq_error *err)
{
    const struct submit_request *request = &submit->request;
    const lq_submit_size *size = lq_submission_size(submit->submission);
    int64_t most = 0;

    if (lq_config_int(submit->site.config, "SUBMIT_MAX_PROCS_IN_CLUSTER", &most, err) < 0)
        return -1;
    if (most > 0 && size->largest_cluster > most && !size->factory)
        return lq_fail(err, LQ_E_FAILED,
                       "a cluster of %lld jobs passes SUBMIT_MAX_PROCS_IN_CLUSTER, which is %lld",
                       (long long)size->largest_cluster, (long long)most);
    if (request->max_jobs > 0 && size->jobs > request->max_jobs)
        return lq_fail(err, LQ_E_FAILED, "%lld jobs are more than -maxjobs allows", (long long)size->jobs);
    if (request->single_cluster && size->clusters > 1)
        return lq_fail(err, LQ_E_FAILED, "%lld clusters are more than -single-cluster allows",
                       (long long)size->clusters);
    if (size->jobs == 0)
        cli_note(submit->cli, "warning: the queue statement makes no jobs");
    return 0;
}

static int dump(struct submit *submit, lq_error *err)
{
    struct submit_report report;
    lq_submit_run run = submit->request.run;

    run.job = submit_report_job;
    run.context = &report;

    int rc = submit_report_start(&report, submit->cli, &submit->request, err);

    if (rc == 0 && (rc = lq_submission_run(submit->submission, &run, err)) == 0)
        rc = submit_report_finish(&report, err);
    submit_report_free(&report);
    return rc;
}

/* 1 if some job could never run. */
static int check(struct submit *submit, lq_error *err)
{
    const struct submit_request *request = &submit->request;
    lq_ads jobs = { 0 };
    size_t never = 0;
    int rc = lq_submission_ads(submit->submission, &request->run, submit->store, &jobs, err);

    if (rc == 0)
        rc = analyze_unqueued(submit->cli, &request->slots, &jobs, request->json, &never, err);
    free(jobs.items);
    return rc < 0 ? -1 : never > 0;
}

static int carry_out(struct submit *submit, lq_error *err)
{
    if (!(submit->store = lq_store_new(err)) ||
        !(submit->site.config = cli_submit_config(submit->cli, err)) || find_site(submit, err) < 0 ||
        read_submission(submit, err) < 0 || check_size(submit, err) < 0)
        return -1;
    if (submit->request.mode == SUBMIT_QUEUE)
        return submit_send(submit->cli, &submit->request, submit->schedd, &submit->site, submit->submission,
                           err);
    return submit->request.mode == SUBMIT_CHECK ? check(submit, err) : dump(submit, err);
}

static int run(struct cli *cli)
{
    struct submit submit = { cli };
    lq_error err;
    int rc = submit_parse(cli, &submit.request, &err);

    rc = rc == 0 ? carry_out(&submit, &err) : rc < 0 ? -1 : 0;
    lq_submission_free(submit.submission);
    lq_store_free(submit.store);
    submit_request_free(&submit.request);
    return rc < 0 ? cli_report(cli, &err) : rc > 0 ? EXIT_FAILED : EXIT_DONE;
}

const struct command cmd_submit = {
    .name = "submit",
    .usage = "Usage: " HTQ_PROGRAM_PREFIX "submit [OPTION...] [NAME=VALUE...] [FILE | -]\n"
             "Queue the jobs of a submit file, after checking it for mistyped requests.\n"
             "With no FILE, it is read from standard input.\n",
    .options = submit_options,
    .run = run,
    .summary = "Queue the jobs of a submit file, or show or check them",
    .offers = OFFER_FILE | OFFER_KEYWORD,
};
