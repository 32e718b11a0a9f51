/* -editor. The text lies beside a copy of how it began, so that a second try still knows what was changed. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "qedit/work.h"
#include "queue/expr.h"

enum { SHOWN_RANGES = 8 };

typedef struct {
    lq_buf path, original;
    lq_ids ids;
} sheet;

static bool is_common(const lq_ads *jobs, const lq_attr *attr)
{
    for (size_t i = 1; i < jobs->count; i++) {
        const lq_attr *other = lq_ad_get(jobs->items[i], lq_attr_name(attr));

        if (other != attr && !(other && lq_str_equal(lq_attr_text(other), lq_attr_text(attr))))
            return false;
    }
    return true;
}

static void print_sheet(lq_buf *out, const lq_ads *jobs, const lq_ids *ids)
{
    const lq_ad *first = jobs->items[0];

    lq_buf_text(out, "# Jobs ");
    lq_ids_print(out, ids, SHOWN_RANGES);
    lq_buf_text(out, "\n# Change, add or delete lines. Strings need their quotes, sizes may have units,\n"
                     "# and Requirements follows the requests by itself.\n");
    for (size_t i = 0; i < lq_ad_count(first); i++) {
        const lq_name *name = lq_ad_name_at(first, i);
        const lq_attr *attr = lq_ad_attr_at(first, i);

        if (!lq_name_is_plain(lq_name_str(name)) || !lq_keyword_decides(name))
            continue;
        if (is_common(jobs, attr))
            lq_buf_printf(out, "%s = %s\n", name->text, lq_attr_text(attr).ptr);
        else
            lq_buf_printf(out, "# %s differs from job to job\n", name->text);
    }
}

static int save(lq_buf *text, const char *path, lq_error *err)
{
    FILE *file = fopen(path, "wxe");
    bool ok = file && fwrite(lq_buf_cstr(text), 1, text->len, file) == text->len;

    if ((file && fclose(file) != 0) || !ok)
        return lq_fail(err, LQ_E_FAILED, "cannot write %s: %s", path, strerror(errno));
    return 0;
}

static int name_files(sheet *s, const char *kept, lq_error *err)
{
    const char *folder = getenv("TMPDIR");

    if (kept) {
        lq_buf_text(&s->path, kept);
    } else {
        lq_buf_printf(&s->path, "%s/qedit.XXXXXX", folder && *folder ? folder : "/tmp");
        if (*lq_buf_cstr(&s->path) && !s->path.failed && !mkdtemp(s->path.data))
            return lq_fail(err, LQ_E_FAILED, "cannot make %s: %s", s->path.data, strerror(errno));
        lq_buf_text(&s->path, "/jobs.ad");
    }
    lq_buf_printf(&s->original, "%s.orig", lq_buf_cstr(&s->path));
    if (lq_buf_check(&s->path, err) < 0 || lq_buf_check(&s->original, err) < 0)
        return -1;
    if (kept && access(lq_buf_cstr(&s->original), R_OK) < 0)
        return lq_fail(err, LQ_E_INPUT, "%s is not a text that -editor has kept: there is no %s", kept,
                       s->original.data);
    return 0;
}

/* Jobs that arrive while the user types are left alone. */
static int pin_selection(struct work *work, sheet *s, const lq_ads *jobs, lq_error *err)
{
    lq_job_id id;

    for (size_t i = 0; i < jobs->count; i++) {
        if (!lq_ad_job_id(jobs->items[i], &id))
            return lq_fail(err, LQ_E_INPUT, "a job ad lacks its ClusterId or ProcId");

        bool whole = lq_target_has_cluster(&work->target, id.cluster);

        if (lq_ids_add(
                &s->ids,
                (lq_id_range){ id.cluster, whole ? LQ_CLUSTER_AD : id.proc, whole ? INT32_MAX : id.proc },
                err) < 0)
            return -1;
    }
    work->target.ids = &s->ids;
    return jobs->count > 0 ? 0
                           : lq_fail(err, LQ_E_NO_MATCH, "no job is selected, so there is nothing to edit");
}

static int prepare(struct work *work, sheet *s, lq_error *err)
{
    const char *kept = work->request->kept_text;
    lq_ads jobs = { 0 };
    lq_buf text = { 0 };
    bool ok = qedit_read_jobs(work, &jobs, NULL, err) == 0 && pin_selection(work, s, &jobs, err) == 0 &&
              name_files(s, kept, err) == 0;

    if (ok && !kept && jobs.count > 0) {
        print_sheet(&text, &jobs, &s->ids);
        ok = lq_buf_check(&text, err) == 0 && save(&text, lq_buf_cstr(&s->original), err) == 0 &&
             save(&text, lq_buf_cstr(&s->path), err) == 0;
    }
    lq_buf_free(&text);
    free(jobs.items);
    return ok ? 0 : -1;
}

static int run_editor(struct cli *cli, sheet *s, lq_error *err)
{
    const char *visual = getenv("VISUAL"), *editor = getenv("EDITOR");
    lq_buf command = { 0 };

    editor = visual && *visual ? visual : editor && *editor ? editor : "vi";
    lq_buf_printf(&command, "%s ", editor);
    cli_quote(&command, lq_buf_view(&s->path));
    cli_progress_end(cli);

    int rc = lq_buf_check(&command, err);

    /* NOLINTNEXTLINE(cert-env33-c): these variables hold shell commands */
    if (rc == 0 && system(lq_buf_cstr(&command)) != 0)
        rc = lq_fail(err, LQ_E_FAILED, "the editor failed: %s", editor);
    lq_buf_free(&command);
    return rc;
}

static int try_once(struct work *work, sheet *s, int (*carry_out)(struct work *work))
{
    lq_edit *edit = &work->request->edit;
    lq_error err;

    if (run_editor(work->cli, s, &err) < 0 ||
        lq_edit_read_changes(edit, lq_buf_cstr(&s->original), lq_buf_cstr(&s->path), &err) < 0)
        return cli_report(work->cli, &err);
    if (!lq_edit_is_empty(edit))
        return carry_out(work);

    lq_buf answer = { 0 };

    cli_note(work->cli, "the text is as it was, so nothing was changed");
    lq_buf_text(&answer, work->request->json ? "[]\n" : "");

    int status = cli_write(work->cli, &answer, &err) < 0 ? cli_report(work->cli, &err) : EXIT_DONE;

    lq_buf_free(&answer);
    return status;
}

static void put_away(struct work *work, sheet *s, bool keep)
{
    lq_buf option = { 0 };

    if (keep) {
        lq_buf_text(&option, "-editor:");
        cli_quote(&option, lq_buf_view(&s->path));
        cli_note(work->cli, "your text is kept; to go on with it, run the command again with %s",
                 lq_buf_cstr(&option));
        lq_buf_free(&option);
        return;
    }

    char *slash = strrchr(s->path.data, '/');

    unlink(s->original.data);
    unlink(s->path.data);
    if (slash && strcmp(slash, "/jobs.ad") == 0) {
        *slash = '\0';
        rmdir(s->path.data);
    }
}

int qedit_with_editor(struct work *work, int (*carry_out)(struct work *work))
{
    lq_edit *edit = &work->request->edit, empty = *edit;
    sheet s = { 0 };
    lq_error err;
    int status;

    if (prepare(work, &s, &err) < 0) {
        status = cli_report(work->cli, &err);
    } else {
        while ((status = try_once(work, &s, carry_out)) == EXIT_USAGE && work->cli->interactive &&
               cli_confirm(work->cli, "Edit it again?")) {
            lq_edit_free(edit);
            *edit = empty;
        }
        put_away(work, &s, status != EXIT_DONE || (work->request->dry_run && !lq_edit_is_empty(edit)));
    }
    lq_buf_free(&s.path);
    lq_buf_free(&s.original);
    free(s.ids.items);
    return status;
}
