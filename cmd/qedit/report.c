#include "qedit/report.h"

#include <inttypes.h>
#include <stdlib.h>

#include "qedit/diff.h"
#include "qedit/digest.h"

/* How much is shown without -verbose or -dry-run. */
enum { MOST_TOPICS = 10, MOST_RANGES = 8, MOST_CLAUSES = 8 };

static int by_bytes(const void *a, const void *b)
{
    return strcmp((*(const lq_name *const *)a)->text, (*(const lq_name *const *)b)->text);
}

/* Stock's lines, in stock's order. It counts factories only when they have no job. */
static void add_counts(lq_buf *out, const lq_plan *plan, bool dry_run, bool removed)
{
    lq_names names = { 0 };

    for (size_t i = 0; i < plan->edit->count; i++)
        if (removed == !plan->edit->items[i].value)
            out->failed |= !LQ_PUSH(&names, plan->edit->items[i].typed);
    if (names.count > 1)
        qsort(names.items, names.count, sizeof *names.items, by_bytes);
    for (size_t i = 0; i < names.count; i++)
        lq_buf_printf(out, "%s%s attribute \"%s\" for %zu matching jobs.\n", dry_run ? "Can " : "",
                      removed ? "Unset" : "Set", names.items[i]->text,
                      plan->jobs > 0 ? plan->jobs : plan->factories);
    free(names.items);
}

static uint64_t count_jobs(const lq_ids *ids)
{
    uint64_t count = lq_ids_size(ids);

    for (size_t i = 0; i < ids->count; i++)
        count -= ids->items[i].first == LQ_CLUSTER_AD;
    return count;
}

static void add_heading(lq_buf *out, const lq_ids *ids, bool all)
{
    uint64_t jobs = count_jobs(ids);

    lq_ids_print(out, ids, all ? 0 : MOST_RANGES);
    if (ids->count > 1)
        lq_buf_printf(out, " (%" PRIu64 " jobs)", jobs);
    if (jobs < lq_ids_size(ids))
        lq_buf_text(out, jobs > 0 ? " and jobs to come" : ", jobs to come");
}

static int add_diff(lq_buf *out, const lq_plan *plan, bool colour, bool all, lq_error *err)
{
    struct digest digest = { 0 };
    lq_buf text = { 0 };

    for (size_t i = 0; i < plan->groups.count; i++) {
        diff_lines(&text, plan->groups.items[i], colour);
        digest_add(&digest, &text, &plan->groups.items[i]->ids);
    }

    int rc = digest_finish(&digest, err);
    size_t shown = all || digest.count <= MOST_TOPICS ? digest.count : MOST_TOPICS;

    for (size_t i = 0; rc == 0 && i < shown; i++) {
        add_heading(out, &digest.items[i].ids, all);
        lq_buf_printf(out, "\n%s", digest.items[i].text);
    }
    if (shown < digest.count)
        lq_buf_printf(out, "... and %zu more groups of jobs; -verbose shows all\n", digest.count - shown);
    lq_buf_free(&text);
    digest_free(&digest);
    return rc;
}

static int add_json(lq_buf *out, const lq_plan *plan, lq_error *err)
{
    struct digest digest = { 0 };
    lq_buf text = { 0 };

    for (size_t i = 0; i < plan->groups.count; i++) {
        diff_json(&text, plan->groups.items[i]);
        digest_add(&digest, &text, &plan->groups.items[i]->ids);
    }

    int rc = digest_finish(&digest, err);

    lq_buf_char(out, '[');
    for (size_t i = 0; rc == 0 && i < digest.count; i++) {
        const struct topic *topic = &digest.items[i];

        lq_buf_printf(out, "%s\n  {\"jobs\": [", i > 0 ? "," : "");
        for (size_t k = 0; k < topic->ids.count; k++) {
            lq_buf_text(out, k > 0 ? ", \"" : "\"");
            lq_ids_print(out, &(lq_ids){ &topic->ids.items[k], 1, 1 }, 0);
            lq_buf_char(out, '"');
        }
        lq_buf_printf(out, "], \"count\": %" PRIu64 ", %s}", count_jobs(&topic->ids), topic->text);
    }
    lq_buf_text(out, "\n]\n");
    lq_buf_free(&text);
    digest_free(&digest);
    return rc;
}

static void gather(lq_texts *all, const lq_texts *more, bool *failed)
{
    for (size_t i = 0; i < more->count && all->count < MOST_CLAUSES; i++) {
        size_t k = 0;

        while (k < all->count && strcmp(all->items[k], more->items[i]) != 0)
            k++;
        *failed |= k == all->count && !LQ_PUSH(all, more->items[i]);
    }
}

/* Where no diff is shown, what the user did not ask for is still said, in one line. */
static void note_derived(const struct cli *cli, const lq_plan *plan)
{
    lq_texts dropped = { 0 }, added = { 0 }, names = { 0 };
    lq_buf text = { 0 };
    uint64_t jobs = 0;

    for (size_t i = 0; i < plan->groups.count; i++) {
        const lq_group *group = plan->groups.items[i];
        bool derived = false;

        for (size_t k = 0; group->ids.count > 0 && k < group->changes.count; k++) {
            const lq_change *change = &group->changes.items[k];

            if (change->named)
                continue;
            derived = true;
            gather(&names, &(lq_texts){ &(const char *){ change->name->text }, 1, 1 }, &text.failed);
            gather(&dropped, &change->dropped, &text.failed);
            gather(&added, &change->added, &text.failed);
        }
        jobs += derived ? count_jobs(&group->ids) : 0;
    }
    for (size_t i = 0; i < names.count; i++)
        lq_buf_printf(&text, "%s%s", i > 0 ? " and " : "", names.items[i]);
    lq_buf_printf(&text, " re-derived for %" PRIu64 " job%s: ", jobs, jobs == 1 ? "" : "s");
    diff_clauses(&text, &dropped, &added);
    if (names.count > 0)
        cli_note(cli, "%s", lq_buf_cstr(&text));
    lq_buf_free(&text);
    free(dropped.items);
    free(added.items);
    free(names.items);
}

static void digest_notes(struct digest *digest, const lq_group *group)
{
    lq_buf text = { 0 };

    for (const lq_change *change = group->changes.items; change < group->changes.items + group->changes.count;
         change++) {
        if (!change->named || change->dropped.count + change->added.count == 0)
            continue;
        lq_buf_printf(&text,
                      "the given %s was re-derived (-no-derive takes it as written): ", change->name->text);
        diff_clauses(&text, &change->dropped, &change->added);
        digest_add(digest, &text, &group->ids);
    }
    for (size_t i = 0; i < group->notes.count; i++) {
        lq_buf_text(&text, group->notes.items[i]);
        digest_add(digest, &text, &group->ids);
    }
    lq_buf_free(&text);
}

static int print_notes(const struct cli *cli, const lq_plan *plan, bool all, lq_error *err)
{
    struct digest digest = { 0 };
    lq_buf ids = { 0 };

    for (size_t i = 0; i < plan->groups.count; i++)
        digest_notes(&digest, plan->groups.items[i]);

    int rc = digest_finish(&digest, err);

    for (size_t i = 0; rc == 0 && i < digest.count && (all || i < MOST_TOPICS); i++, ids.len = 0) {
        lq_ids_print(&ids, &digest.items[i].ids, MOST_RANGES);
        cli_note(cli, "%s: %s", lq_buf_cstr(&ids), digest.items[i].text);
    }
    if (!all && digest.count > MOST_TOPICS)
        cli_note(cli, "%zu more notes; -verbose shows all", digest.count - MOST_TOPICS);
    lq_ids_print(&ids, &plan->missing, all ? 0 : MOST_RANGES);
    if (ids.len > 0)
        cli_note(cli, "skipped, since not in the queue: %s", lq_buf_cstr(&ids));
    if (plan->skipped > 0)
        cli_note(cli, "skipped %zu job%s that had just left the queue or stopped matching", plan->skipped,
                 plan->skipped == 1 ? "" : "s");
    lq_buf_free(&ids);
    digest_free(&digest);
    return rc;
}

int report_plan(struct cli *cli, const struct request *request, const lq_plan *plan, lq_error *err)
{
    bool all = request->verbose || request->dry_run, diff = all || cli->terminal;
    lq_buf out = { 0 };
    int rc = 0;

    if (request->json) {
        rc = add_json(&out, plan, err);
    } else {
        add_counts(&out, plan, request->dry_run, false);
        add_counts(&out, plan, request->dry_run, true);
        if (diff)
            rc = add_diff(&out, plan, cli->colour, all, err);
    }
    if (rc == 0)
        rc = cli_write_styled(cli, &out, err);
    lq_buf_free(&out);
    if (!request->json && !diff)
        note_derived(cli, plan);
    return rc < 0 ? -1 : print_notes(cli, plan, all, err);
}
