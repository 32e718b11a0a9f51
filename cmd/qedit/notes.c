/* What the user should know besides the diff. */
#include <inttypes.h>
#include <stdlib.h>

#include "qedit/diff.h"
#include "qedit/digest.h"
#include "qedit/report.h"

enum { MOST_CLAUSES = 8 };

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

            if (change->named || change->hidden)
                continue;
            derived = true;
            gather(&names, &(lq_texts){ &(const char *){ change->name->text }, 1, 1 }, &text.failed);
            gather(&dropped, &change->dropped, &text.failed);
            gather(&added, &change->added, &text.failed);
        }
        jobs += derived ? qedit_count_jobs(&group->ids) : 0;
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

static void note_jobs(const struct cli *cli, const lq_ids *ids, const char *text)
{
    lq_buf list = { 0 };

    lq_ids_print(&list, ids, MOST_RANGES);
    if (ids->count > 0)
        cli_note(cli, "%s: %s", lq_buf_cstr(&list), text);
    lq_buf_free(&list);
}

static void note_usage(const struct cli *cli, const lq_remarks *remarks, lq_remark which, const char *request,
                       const char *unit)
{
    lq_buf text = { 0 };

    lq_buf_printf(&text, "the new %s is still below what was used, %s%" PRId64 " %s", request,
                  lq_ids_size(&remarks->ids[which]) > 1 ? "up to " : "", remarks->most_used[which], unit);
    note_jobs(cli, &remarks->ids[which], lq_buf_cstr(&text));
    lq_buf_free(&text);
}

static void note_dag(const struct cli *cli, const lq_remarks *remarks)
{
    const lq_texts *files = &remarks->submit_files;
    lq_buf text = { 0 };

    lq_buf_text(&text,
                "part of a DAG, whose later nodes and retries are submitted from their files; correct ");
    for (size_t i = 0; i < files->count; i++)
        lq_buf_printf(&text, "%s%s", i > 0 ? ", " : "", files->items[i]);
    lq_buf_text(&text, files->count > 0 ? " too" : "those too");
    note_jobs(cli, &remarks->ids[LQ_REMARK_DAG], lq_buf_cstr(&text));
    lq_buf_free(&text);
}

static void note_factories(const struct work *work, const lq_ids *factories)
{
    lq_buf text = { 0 };

    lq_buf_text(&text,
                "a factory, whose jobs to come miss this edit. Naming the cluster reaches them and all of "
                "its jobs, so use it in place of this edit: " HTQ_PROGRAM_PREFIX "qedit ");
    lq_ids_print(&text, factories, 0);
    lq_buf_str(&text, lq_buf_view(&work->request->rest));
    note_jobs(work->cli, factories, lq_buf_cstr(&text));
    lq_buf_free(&text);
}

static int note_undo(const struct work *work, lq_error *err)
{
    uint64_t gone = work->undo.jobs - work->plan->jobs - work->plan->skipped;
    lq_ids newcomers = { 0 };
    int rc = lq_undo_newcomers(work->plan, &newcomers, err);

    if (work->undo.jobs > work->plan->jobs + work->plan->skipped && !work->partly)
        cli_note(work->cli, "skipped %" PRIu64 " job%s that had left the queue", gone, gone == 1 ? "" : "s");
    note_jobs(work->cli, &newcomers, "made by the factory since the edit, and left with the edited values");
    free(newcomers.items);
    return rc;
}

static int note_remarks(const struct work *work, lq_error *err)
{
    const struct cli *cli = work->cli;
    lq_remarks remarks = { 0 };
    int rc = lq_plan_remarks(work->plan, &remarks, err);

    note_jobs(cli, &remarks.ids[LQ_REMARK_RUNNING], "running; the change applies from the next start");
    note_usage(cli, &remarks, LQ_REMARK_MEMORY, "RequestMemory", "MB");
    note_usage(cli, &remarks, LQ_REMARK_DISK, "RequestDisk", "KB");
    if (!work->request->undo) {
        note_dag(cli, &remarks);
        note_factories(work, &remarks.ids[LQ_REMARK_FACTORY]);
    }
    lq_remarks_free(&remarks);
    return rc;
}

/* Ads in an -edits file whose jobs the command line does not select. */
static int note_unselected(const struct work *work, lq_error *err)
{
    lq_ids own = { 0 }, unused = { 0 };
    int rc =
        work->request->edit.verbatim || work->partly ? 0 : lq_edit_own_ids(&work->request->edit, &own, err);

    for (const lq_id_range *range = own.items; rc == 0 && range < own.items + own.count; range++) {
        for (int64_t proc = range->first; rc == 0 && proc <= range->last; proc++) {
            lq_job_id id = { range->cluster, (int32_t)proc };

            if (!lq_plan_find(work->plan, id) && !lq_ids_contain(&work->plan->missing, id))
                rc = lq_ids_add(&unused, (lq_id_range){ id.cluster, id.proc, id.proc }, err);
        }
    }
    note_jobs(work->cli, &unused, "in the file, but not among the selected jobs; skipped");
    free(own.items);
    free(unused.items);
    return rc;
}

int qedit_notes(struct work *work, bool diff_shown, lq_error *err)
{
    const struct request *request = work->request;
    const lq_plan *plan = work->plan;

    if (plan->recovered)
        cli_note(work->cli, "the reply to the commit was lost, so its outcome was unknown; the jobs were "
                            "read again, and the edit was made");
    if (!diff_shown)
        note_derived(work->cli, plan);
    if (plan->jobs + plan->factories == 0 && (request->edit.repair || request->from))
        cli_note(work->cli, "%zu job%s looked at, and none needs a change", plan->untouched,
                 plan->untouched == 1 ? "" : "s");
    if (print_notes(work->cli, plan, request->verbose || request->dry_run, err) < 0 ||
        note_remarks(work, err) < 0)
        return -1;
    return request->undo ? note_undo(work, err) : note_unselected(work, err);
}
