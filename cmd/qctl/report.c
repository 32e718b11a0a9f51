/* qctl's output. Standard output has stock's lines; the counts go to standard error. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "qctl/qctl.h"

enum { SHOWN_RANGES = 8 };

/* In the order in which they are shown. */
static const struct {
    lq_act_outcome outcome;
    const char *key, *words;
} outcomes[] = {
    { LQ_ACT_DONE, "done", NULL },
    { LQ_ACT_ALREADY, "already", "already so" },
    { LQ_ACT_WRONG_STATE, "wrong_state", "in the wrong state" },
    { LQ_ACT_NOT_FOUND, "not_found", "not found" },
    { LQ_ACT_DENIED, "denied", "not permitted" },
    { LQ_ACT_AT_LIMIT, "at_limit", "at the limit of SYSTEM_MAX_RELEASES" },
    { LQ_ACT_FAILED, "failed", "failed" },
};

static uint64_t total(const lq_act_report *report, lq_act_outcome outcome)
{
    return lq_ids_size(&report->jobs[outcome]) + report->factories[outcome].count;
}

void qctl_count(lq_buf *out, const lq_act_report *report, lq_act_outcome outcome)
{
    uint64_t jobs = lq_ids_size(&report->jobs[outcome]);
    size_t factories = report->factories[outcome].count;

    if (jobs > 0 || factories == 0)
        lq_buf_printf(out, "%" PRIu64 " job%s%s", jobs, jobs == 1 ? "" : "s", factories > 0 ? " and " : "");
    if (factories > 0)
        lq_buf_printf(out, "%zu factor%s", factories, factories == 1 ? "y" : "ies");
}

static void print_json(lq_buf *out, const lq_act_report *report)
{
    const char *separator = "";

    lq_buf_char(out, '[');
    for (size_t i = 0; i < LQ_COUNT(outcomes); i++) {
        const lq_ids *jobs = &report->jobs[outcomes[i].outcome];
        const lq_ids *factories = &report->factories[outcomes[i].outcome];

        if (jobs->count + factories->count == 0)
            continue;
        lq_buf_printf(out, "%s\n  {\"outcome\": \"%s\", \"count\": %" PRIu64 ", \"jobs\": [", separator,
                      outcomes[i].key, lq_ids_size(jobs));
        for (size_t k = 0; k < jobs->count; k++) {
            lq_buf_text(out, k > 0 ? ", \"" : "\"");
            lq_ids_print(out, &(lq_ids){ &jobs->items[k], 1, 1 }, 0);
            lq_buf_char(out, '"');
        }
        lq_buf_text(out, "], \"factories\": [");
        for (size_t k = 0; k < factories->count; k++)
            lq_buf_printf(out, "%s%d", k > 0 ? ", " : "", factories->items[k].cluster);
        lq_buf_text(out, "]}");
        separator = ",";
    }
    lq_buf_text(out, *separator ? "\n]\n" : "]\n");
}

/* One line for each outcome: on standard output for a dry run, else as notes. */
static void print_counts(struct cli *cli, lq_buf *out, const struct qctl_request *request,
                         const lq_act_report *report)
{
    lq_buf line = { 0 };

    for (size_t i = 0; i < LQ_COUNT(outcomes); i++, line.len = 0) {
        const lq_ids *jobs = &report->jobs[outcomes[i].outcome];

        if (total(report, outcomes[i].outcome) == 0)
            continue;
        qctl_count(&line, report, outcomes[i].outcome);
        if (outcomes[i].words)
            lq_buf_printf(&line, " %s", outcomes[i].words);
        else
            lq_buf_printf(&line, " %s%s", request->dry_run ? "would be " : "", request->verb->past);
        lq_buf_text(&line, jobs->count > 0 ? ": " : "");
        lq_ids_print(&line, jobs, request->dry_run ? 0 : SHOWN_RANGES);
        if (request->dry_run)
            lq_buf_printf(out, "%s\n", lq_buf_cstr(&line));
        else
            cli_note(cli, "%s", lq_buf_cstr(&line));
    }
    lq_buf_free(&line);
}

static void print_totals(lq_buf *out, const uint64_t *counts)
{
    lq_buf_printf(out,
                  "%" PRIu64 " Succeeded, %" PRIu64 " Failed, %" PRIu64 " Not Found, %" PRIu64
                  " Bad Status, %" PRIu64 " Already Done, %" PRIu64 " Permission Denied\n",
                  counts[LQ_ACT_DONE], counts[LQ_ACT_FAILED] + counts[LQ_ACT_AT_LIMIT],
                  counts[LQ_ACT_NOT_FOUND], counts[LQ_ACT_WRONG_STATE], counts[LQ_ACT_ALREADY],
                  counts[LQ_ACT_DENIED]);
}

static void print_single(struct cli *cli, lq_buf *out, const struct qctl_request *request, lq_job_id id,
                         lq_act_outcome outcome)
{
    const struct qctl_verb *verb = request->verb;
    const char *words = verb->job_lines[outcome];

    for (size_t i = 0; !words && i < LQ_COUNT(outcomes); i++)
        words = outcomes[i].outcome == outcome ? outcomes[i].words : NULL;
    if (outcome == LQ_ACT_DONE)
        lq_buf_printf(out, "Job %d.%d %s\n", id.cluster, id.proc, verb->past);
    else if (outcome == LQ_ACT_DENIED)
        fprintf(cli->err, "Permission denied to %s job %d.%d\n", verb->plain, id.cluster, id.proc);
    else
        fprintf(cli->err, "Job %d.%d %s\n", id.cluster, id.proc, words);
}

/* What stock calls the jobs that are not named one by one. */
static void describe_sets(lq_buf *out, const struct qctl_request *request)
{
    const lq_texts *sets = &request->sets, *constraints = &request->constraints;
    size_t parts = constraints->count + (sets->count > 0);

    if (parts == 0)
        return;
    if (parts == 1 && sets->count == 1) {
        if (isdigit((unsigned char)sets->items[0][0]))
            lq_buf_printf(out, " in cluster %ld", strtol(sets->items[0], NULL, 10));
        else
            lq_buf_printf(out, " of user \"%s\"", sets->items[0]);
        return;
    }
    lq_buf_text(out, parts > 1 ? " matching constraint ((" : " matching constraint (");
    for (size_t i = 0; i < constraints->count; i++)
        lq_buf_printf(out, "%s%s", constraints->items[i], i + 1 < parts ? ") && (" : "");
    for (size_t i = 0; i < sets->count; i++) {
        lq_buf_text(out, i > 0 ? " || " : "");
        if (isdigit((unsigned char)sets->items[i][0]))
            lq_buf_printf(out, "ClusterId == %ld", strtol(sets->items[i], NULL, 10));
        else
            lq_buf_printf(out, "Owner == \"%s\"", sets->items[i]);
    }
    lq_buf_text(out, parts > 1 ? "))" : ")");
}

/* Others' jobs are bound to be among those of -all or of a bare constraint. */
static bool failed(const struct qctl_request *request, const uint64_t *counts)
{
    bool named = request->selection.ids.count > 0 || request->selection.owners.len > 0;

    return counts[LQ_ACT_FAILED] > 0 || counts[LQ_ACT_AT_LIMIT] > 0 ||
           (counts[LQ_ACT_DENIED] > 0 && (named || counts[LQ_ACT_DONE] == 0));
}

static void print_sets(lq_buf *out, const struct qctl_request *request, const uint64_t *counts)
{
    if (request->totals)
        print_totals(out, counts);
    if (counts[LQ_ACT_DONE] == 0 || failed(request, counts))
        return;
    lq_buf_printf(out, "All %s%sjobs", request->beyond_stock ? "selected " : "",
                  request->held ? "held " : "");
    if (!request->beyond_stock)
        describe_sets(out, request);
    lq_buf_printf(out, " have been %s\n", request->verb->past);
}

struct tally {
    uint64_t all[LQ_ACT_OUTCOMES], singles[LQ_ACT_OUTCOMES], sets[LQ_ACT_OUTCOMES];
};

static void subtract(uint64_t *counts, uint64_t *moved, const lq_ids *ids, const lq_act_report *report)
{
    for (const lq_id_range *range = ids->items; range < ids->items + ids->count; range++)
        for (int64_t proc = range->first; proc <= range->last; proc++) {
            lq_act_outcome outcome = qctl_outcome(report, (lq_job_id){ range->cluster, (int32_t)proc });

            counts[outcome]--;
            moved[outcome]++;
        }
}

static struct tally tally_of(const struct qctl_plan *plan, const lq_act_report *report)
{
    struct tally tally = { 0 };

    for (size_t i = 0; i < LQ_ACT_OUTCOMES; i++)
        tally.sets[i] = tally.all[i] = total(report, (lq_act_outcome)i);
    if (plan->named.count > 0)
        subtract(tally.sets, tally.singles, &plan->named, report);
    if (plan->passed.count > 0)
        subtract(tally.sets, (uint64_t[LQ_ACT_OUTCOMES]){ 0 }, &plan->passed, report);
    return tally;
}

static void print_stock_lines(struct cli *cli, lq_buf *out, const struct qctl_request *request,
                              const lq_act_report *report, const struct tally *tally)
{
    if (request->totals && request->singles.count > 0)
        print_totals(out, tally->singles);
    for (size_t i = 0; i < request->singles.count; i++) {
        lq_job_id id = { request->singles.items[i].cluster, request->singles.items[i].first };

        print_single(cli, out, request, id, qctl_outcome(report, id));
    }
    if (qctl_has_sets(request))
        print_sets(out, request, tally->sets);
}

static int status_of(const struct qctl_request *request, const struct tally *tally)
{
    if (failed(request, tally->all))
        return EXIT_FAILED;
    if (tally->all[LQ_ACT_DONE] > 0)
        return EXIT_DONE;
    return tally->singles[LQ_ACT_ALREADY] + tally->singles[LQ_ACT_WRONG_STATE] > 0 ? EXIT_FAILED
                                                                                   : EXIT_NO_MATCH;
}

int qctl_report(struct cli *cli, const struct qctl_request *request, const struct qctl_plan *plan,
                const lq_act_report *report)
{
    struct tally tally = tally_of(plan, report);
    int status = status_of(request, &tally);
    lq_buf out = { 0 };
    lq_error err;

    cli_progress_end(cli);
    if (request->json)
        print_json(&out, report);
    else if (request->dry_run)
        print_counts(cli, &out, request, report);
    else
        print_stock_lines(cli, &out, request, report, &tally);
    if (cli_write(cli, &out, &err) < 0)
        status = cli_report(cli, &err);
    if (!request->json && !request->dry_run && qctl_has_sets(request))
        print_counts(cli, &out, request, report);
    for (size_t i = 0; i < plan->spared.count; i++)
        cli_note(cli, "the factory of cluster %d is left alone, since only some of its jobs are selected",
                 plan->spared.items[i].cluster);
    if (status == EXIT_NO_MATCH && qctl_has_sets(request))
        cli_note(cli, "found no job to %s", request->verb->plain);
    lq_buf_free(&out);
    return status;
}
