/* Carrying out a plan: the question, the journal, planning again, chunks, and the release. */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "qedit/report.h"
#include "queue/cancel.h"
#include "queue/clock.h"

enum { REPLANS = 3, WIDE = 500, LONGEST_COMMAND = 1000, SHORTEST_PAUSE_MS = 250 };

static int ask(struct work *work, lq_error *err)
{
    const lq_plan *plan = work->plan;
    int64_t chunk = work->request->chunk;
    lq_buf text = { 0 }, owners = { 0 };
    double seconds;

    if (!work->cli->interactive || work->request->yes)
        return 0;

    int rc = 0;

    if (qedit_print_owners(&owners, plan, NULL) > 1 || plan->jobs >= WIDE) {
        rc = lq_plan_seconds(plan, &seconds, err) < 0 ? -1 : qedit_preview(work, err);
        lq_buf_printf(&text, "Change %zu jobs of %s? The schedd will be held for about %.1f s%s.", plan->jobs,
                      lq_buf_cstr(&owners), seconds + 0.1,
                      chunk > 0 && (size_t)chunk < plan->jobs ? " in all, with pauses" : "");
        if (rc == 0 && !(work->shown = cli_confirm(work->cli, lq_buf_cstr(&text))))
            rc = lq_fail(err, LQ_E_FAILED, "not confirmed");
    }
    lq_buf_free(&text);
    lq_buf_free(&owners);
    return rc;
}

/* A later edit would hide what became of one that was cut off. */
static void settle_last(struct work *work)
{
    lq_records last = { 0 };
    lq_error ignored;

    if (lq_journal_list(work->journal, 1, &last, &ignored) == 0 && last.count > 0 &&
        lq_record_is_at(last.items, &work->venue))
        lq_journal_settle(work->journal, last.items, work->schedd, &ignored);
    free(last.items);
}

static lq_recorder *open_recorder(struct work *work, lq_buf *command, lq_error *err)
{
    if (!work->journal && !(work->journal = lq_journal_open(err)))
        return NULL;
    settle_last(work);
    qedit_print_command(command, work->request, false);
    if (command->len > LONGEST_COMMAND) {
        memmove(command->data + LONGEST_COMMAND / 2, command->data + command->len - LONGEST_COMMAND / 2,
                LONGEST_COMMAND / 2);
        memcpy(command->data + LONGEST_COMMAND / 2, " ... ", sizeof " ... " - 1);
        command->len = LONGEST_COMMAND;
    }
    return lq_recorder_new(
        work->journal,
        &(lq_record){ .command = lq_buf_cstr(command), .venue = work->venue, .undoes = work->undoes }, err);
}

static int apply(struct work *work, lq_plan **plan, lq_recorder *recorder, bool more, lq_error *err)
{
    /* A sample that misled is not someone else's change. */
    for (int replans = (*plan)->sampled ? -1 : 0; (*plan)->jobs + (*plan)->factories > 0; replans++) {
        if (lq_plan_apply(*plan, work->schedd, recorder, more, err) == 0) {
            work->made = true;
            return 0;
        }
        if (err->code != LQ_E_CONFLICT || work->shown || replans == REPLANS ||
            lq_plan_again(plan, work->schedd, err) < 0 || qedit_check_required(work, err) < 0)
            return -1;
    }
    return 0;
}

/* The schedd gets at least as long to itself as the last chunk took. */
static int pause_for(int64_t ms, lq_error *err)
{
    ms = ms > SHORTEST_PAUSE_MS ? ms : SHORTEST_PAUSE_MS;
    nanosleep(&(struct timespec){ ms / 1000, ms % 1000 * 1000000 }, NULL);
    return lq_cancel_check(err);
}

static int apply_chunk(struct work *work, size_t *next, lq_plan **done, lq_recorder *recorder, lq_error *err)
{
    lq_plan *part = lq_plan_part(work->plan, next, (size_t)work->request->chunk, err);
    size_t jobs = part ? part->jobs : 0;
    int rc = part ? apply(work, &part, recorder, *next < work->plan->entries.count, err) : -1;

    if (rc < 0 && err->code == LQ_E_NO_MATCH) {
        work->plan->skipped += jobs;
        rc = 0;
    } else if (rc == 0 && !*done) {
        *done = part;
        return 0;
    } else if (rc == 0) {
        rc = lq_plan_join(*done, part, err);
    }
    lq_plan_free(part);
    return rc;
}

static void interrupt(int signal)
{
    (void)signal;
    lq_cancel(true);
}

static int apply_in_chunks(struct work *work, lq_recorder *recorder, lq_error *err)
{
    lq_plan *whole = work->plan, *done = NULL;
    struct sigaction former;
    int rc = 0;

    /* Ctrl-C must leave the user knowing how far it got. */
    sigaction(SIGINT, &(struct sigaction){ .sa_handler = interrupt }, &former);
    for (size_t next = 0; rc == 0 && next < whole->entries.count;) {
        int64_t start = lq_now_ms();

        cli_progress(work->cli, "%zu of %zu jobs changed", done ? done->jobs : 0, whole->jobs);
        if ((rc = apply_chunk(work, &next, &done, recorder, err)) == 0 && next < whole->entries.count)
            rc = pause_for(lq_now_ms() - start, err);
    }
    sigaction(SIGINT, &former, NULL);
    lq_cancel(false);
    if (!done)
        return rc < 0 ? -1 : lq_fail(err, LQ_E_NO_MATCH, LQ_ALL_GONE);

    lq_ids missing = done->missing;

    done->missing = whole->missing;
    done->skipped += whole->skipped;
    whole->missing = missing;
    lq_plan_free(whole);
    work->plan = done;
    work->partly = rc < 0 && work->made;
    return rc;
}

int qedit_commit(struct work *work, lq_error *err)
{
    const struct request *request = work->request;
    lq_recorder *recorder = NULL;
    lq_buf command = { 0 };
    int rc = ask(work, err);

    if (rc == 0 && !request->no_journal && !(recorder = open_recorder(work, &command, err)))
        rc = lq_fail_prefix(err, "cannot keep a journal (-no-journal goes without)");
    if (rc == 0 && request->chunk > 0 && (size_t)request->chunk < work->plan->jobs)
        rc = apply_in_chunks(work, recorder, err);
    else if (rc == 0)
        rc = apply(work, &work->plan, recorder, false, err);
    work->number = recorder ? lq_recorder_number(recorder) : 0;
    if (work->made && !request->edit.releases)
        lq_schedd_reschedule(work->schedd);
    lq_recorder_free(recorder);
    lq_buf_free(&command);
    return rc;
}

int qedit_release(struct work *work, lq_error *err)
{
    const struct request *request = work->request;
    lq_remarks remarks = { 0 };
    const lq_ids *held = &remarks.ids[LQ_REMARK_HELD];
    lq_act_counts counts = { 0 };
    lq_buf text = { 0 };
    int rc = lq_plan_remarks(work->plan, &remarks, err);

    if (rc == 0 && held->count > 0 && !request->dry_run &&
        lq_schedd_act(work->schedd, LQ_RELEASE, &(lq_query){ .ids = held }, "released after an edit", &counts,
                      err) < 0)
        rc = lq_fail_prefix(err, "cannot release the jobs");

    uint64_t released = request->dry_run ? lq_ids_size(held) : counts.jobs[LQ_ACT_DONE],
             refused = counts.jobs[LQ_ACT_FAILED] + counts.jobs[LQ_ACT_DENIED];

    lq_buf_printf(&text, "%s %" PRIu64 " held job%s.\n", request->dry_run ? "Would release" : "Released",
                  released, released == 1 ? "" : "s");
    if (rc == 0 && request->json)
        cli_note(work->cli, "%.*s", (int)text.len - 2, lq_buf_cstr(&text));
    else if (rc == 0)
        rc = cli_write(work->cli, &text, err);
    if (rc == 0 && refused > 0)
        rc = lq_fail(err, LQ_E_DENIED, "the schedd would not release %" PRIu64 " of the jobs", refused);
    if (work->made)
        lq_schedd_reschedule(work->schedd);
    lq_buf_free(&text);
    lq_remarks_free(&remarks);
    return rc;
}
