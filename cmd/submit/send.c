/*
 * A real submission makes its jobs twice. A rehearsal finds faults and does the slow looking at files before
 * the schedd is held. The jobs themselves can only be made once it has named their cluster.
 */
#include <stdlib.h>

#include "submit/report.h"

/* Stands for the cluster in the rehearsal. A message that holds it may be no more than an effect of that. */
#define MADE_UP_ID "987654321"

enum { PROGRESS_EVERY = 4096, MAX_COMPARED = 1 << 16 };

struct sender {
    struct cli *cli;
    struct submit_report report;
    lq_enqueuer *enqueuer;
    int64_t checked;
    lq_buf warnings; /* each between line ends; printing could block, so it waits until we have hung up */
};

static void keep_warning(void *context, const char *warning)
{
    lq_buf *all = &((struct sender *)context)->warnings;
    size_t start = all->len;

    lq_buf_char(all, '\n');
    for (const char *id; (id = strstr(warning, MADE_UP_ID)); warning = id + strlen(MADE_UP_ID))
        lq_buf_printf(all, "%.*s$(Cluster)", (int)(id - warning), warning);
    lq_buf_printf(all, "%s\n", warning);
    if (!all->failed &&
        memmem(all->data, start < MAX_COMPARED ? start : MAX_COMPARED, all->data + start, all->len - start))
        all->len = start;
}

static int show_progress(void *context, const lq_new_job *job, lq_error *err)
{
    struct sender *sender = context;

    (void)job;
    (void)err;
    if (++sender->checked % PROGRESS_EVERY == 0)
        cli_progress(sender->cli, "Checked %lld jobs", (long long)sender->checked);
    return 0;
}

/* Afterwards, `run` asks only for the checks that could not be made yet. */
static int rehearse(lq_submission *submission, lq_submit_run *run, lq_error *err)
{
    lq_submit_run rehearsal = *run;

    rehearsal.first_cluster = (int32_t)strtol(MADE_UP_ID, NULL, 10);
    rehearsal.job = show_progress;
    /* The schedd has yet to name its own keywords. */
    rehearsal.warn_unused = false;
    run->check_files = lq_submission_run(submission, &rehearsal, err) < 0;
    return run->check_files && !strstr(err->message, MADE_UP_ID) ? -1 : 0;
}

static int new_cluster(void *context, int32_t *id, lq_error *err)
{
    return lq_enqueue_cluster(((struct sender *)context)->enqueuer, id, err);
}

static int send_job(void *context, const lq_new_job *job, lq_error *err)
{
    struct sender *sender = context;

    return lq_enqueue_job(sender->enqueuer, job, err) < 0 ? -1 : submit_report_job(&sender->report, job, err);
}

static int transact(struct sender *sender, lq_schedd *schedd, lq_site *site, lq_submission *submission,
                    lq_submit_run *run, lq_error *err)
{
    lq_schedd_offer offer;
    lq_str warning;

    if (!(sender->enqueuer = lq_enqueue_open(schedd, &offer, err)))
        return -1;
    if (!offer.factories && lq_submission_size(submission)->needs_factory)
        return lq_fail(err, LQ_E_DENIED, "the schedd does not allow late materialization");
    site->extended = offer.commands;
    run->one_by_one = !offer.factories;
    run->new_cluster = new_cluster;
    run->job = send_job;
    if (lq_submission_run(submission, run, err) < 0 || lq_enqueue_commit(sender->enqueuer, &warning, err) < 0)
        return -1;
    if (warning.len > 0)
        lq_buf_printf(&sender->warnings, "the schedd says: %.*s\n", LQ_STR_ARG(warning));
    return 0;
}

/* HTCondor 25.14 asks for a cycle by itself. */
static void reschedule(lq_schedd *schedd, const lq_site *site)
{
    bool wanted = true;
    lq_error ignored;

    if (lq_site_setting(site, "SUBMIT_SEND_RESCHEDULE", &wanted, &ignored) == 0 && wanted)
        lq_schedd_reschedule(schedd);
}

int submit_send(struct cli *cli, const struct submit_request *request, lq_schedd *schedd, lq_site *site,
                lq_submission *submission, lq_error *err)
{
    struct sender sender = { cli };
    lq_submit_run run = request->run;
    bool has_jobs = lq_submission_size(submission)->jobs > 0;
    int rc = submit_report_start(&sender.report, cli, request, err);

    run.to_queue = true;
    run.context = &sender;
    run.warner = (lq_warner){ keep_warning, &sender };
    if (rc == 0 && has_jobs && (rc = rehearse(submission, &run, err)) == 0)
        rc = transact(&sender, schedd, site, submission, &run, err);
    lq_enqueue_close(sender.enqueuer);
    for (lq_str rest = lq_buf_view(&sender.warnings), line; lq_str_next_item(&rest, "\n", &line);)
        cli_note(cli, "warning: %.*s", LQ_STR_ARG(line));
    if (rc == 0 && submit_report_finish(&sender.report, err) < 0)
        rc = has_jobs ? lq_fail_prefix(err, "cluster %d was queued", sender.report.ids.items[0].cluster) : -1;
    if (rc == 0 && has_jobs)
        reschedule(schedd, site);
    submit_report_free(&sender.report);
    lq_buf_free(&sender.warnings);
    return rc;
}
