#include "submit/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { FLUSH_AT = 1 << 16, ADS_PER_STORE = 1024 };

static bool is_dash(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

/* By its first lines. A dump names its cluster before it could have any of these. */
static bool looks_like_submit_file(const char *path)
{
    char start[FLUSH_AT];
    FILE *file = fopen(path, "re");
    lq_str rest = { start, file ? fread(start, 1, sizeof start, file) : 0 }, line, key;

    if (file)
        fclose(file);
    while (lq_str_next_line(&rest, &line)) {
        if (lq_is_queue_statement(line))
            return true;
        if (!lq_str_next_item(&line, " \t=\xef\xbb\xbf", &key))
            continue;
        if (lq_is_word(key, "ClusterId"))
            return false;
        if (lq_list_has(LQ_STR("executable universe shell container_image docker_image include"), key))
            return true;
    }
    return false;
}

static int check_target(const char *target, const char *source, lq_error *err)
{
    struct stat old, input;

    if (stat(target, &old) < 0 || !S_ISREG(old.st_mode))
        return 0;
    if ((source && (is_dash(source) ? fstat(0, &input) : stat(source, &input)) == 0 &&
         input.st_dev == old.st_dev && input.st_ino == old.st_ino) ||
        looks_like_submit_file(target))
        return lq_fail(err, LQ_E_INPUT,
                       "the ads would overwrite the submit file %s; the output comes first, as "
                       "in '-dump out.ads job.sub'",
                       target);
    return 0;
}

static bool is_dump_to_screen(const struct submit_request *request)
{
    return request->mode == SUBMIT_DUMP && is_dash(request->target);
}

int submit_report_start(struct submit_report *report, struct cli *cli, const struct submit_request *request,
                        lq_error *err)
{
    static const char *const headings[] = { [SUBMIT_QUEUE] = "Submitting job(s)",
                                            [SUBMIT_DUMP] = "Storing job ClassAd(s)",
                                            [SUBMIT_DRY_RUN] = "Dry-Run job(s)" };
    bool from_input = is_dash(request->source.path) && request->verbose;

    *report = (struct submit_report){ cli, request, .brief = request->terse || request->json || from_input };
    if (!is_dump_to_screen(request) &&
        (!report->brief || (request->mode == SUBMIT_DUMP && !request->terse && !request->json)))
        lq_buf_text(&report->screen, headings[request->mode]);
    if (!request->target)
        return 0;
    /* Stock prints whole ads after its account. */
    report->ads =
        is_dash(request->target) && (!request->whole_ads || request->json) ? &report->screen : &report->dump;
    return is_dash(request->target) ? 0 : check_target(request->target, request->source.path, err);
}

static int write_dump(struct submit_report *report, lq_error *err)
{
    const char *path = report->request->target;
    lq_str bytes = lq_buf_view(&report->dump);

    report->dump.len = 0;
    if (lq_buf_check(&report->dump, err) < 0)
        return -1;
    if ((!report->file && !(report->file = fopen(path, "we"))) ||
        fwrite(bytes.ptr, 1, bytes.len, report->file) != bytes.len || fflush(report->file) != 0)
        return lq_fail(err, LQ_E_FAILED, "cannot write %s: %s", path, strerror(errno));
    return 0;
}

static void add_lines(lq_buf *out, const lq_job_lines *lines)
{
    for (size_t i = 0; i < lines->count; i++) {
        lq_buf_str(out, lq_name_str(lines->items[i].name));
        lq_buf_char(out, '=');
        lq_buf_str(out, lines->items[i].text);
        lq_buf_char(out, '\n');
    }
}

/* With no line end after it. */
static int add_whole(struct submit_report *report, lq_buf *out, const lq_new_job *job, lq_error *err)
{
    lq_form form = report->request->json ? LQ_FORM_JSON_LINES : LQ_FORM_LONG;

    if (!report->printer || report->jobs % ADS_PER_STORE == 0) {
        lq_ad_printer_free(report->printer);
        lq_store_free(report->store);
        report->cluster = NULL;
        report->printer = (report->store = lq_store_new(err)) ? lq_ad_printer_new(form, NULL, err) : NULL;
    }

    const lq_ad *ad = report->printer ? lq_new_job_ad(job, report->store, &report->cluster, err) : NULL;

    if (!ad)
        return -1;
    lq_ad_printer_add(report->printer, out, ad);
    while (out->len > 0 && out->data[out->len - 1] == '\n')
        out->len--;
    return 0;
}

static int add_ad(struct submit_report *report, const lq_new_job *job, lq_error *err)
{
    const struct submit_request *request = report->request;
    lq_buf *out = report->ads;

    if (request->json) {
        lq_buf_text(out, report->jobs == 0 ? "[\n" : ",\n");
        return add_whole(report, out, job, err);
    }
    if (request->whole_ads) {
        lq_buf_text(out, report->jobs == 0 ? "" : "\n\n");
        return add_whole(report, out, job, err);
    }
    lq_buf_char(out, '\n');
    if (job->factory && request->show_digest)
        lq_buf_printf(&report->screen, "\n----- submit digest -----\n%.*s\n-----\n",
                      LQ_STR_ARG(job->factory->digest));
    if (job->id.proc == 0)
        add_lines(out, job->cluster);
    if (!job->factory)
        add_lines(out, job->own);
    return 0;
}

/* The procs of a parallel job count as one. */
static int count(struct submit_report *report, const lq_new_job *job, lq_error *err)
{
    if (job->id.proc == 0) {
        const char *universe = lq_job_lines_find(job->cluster, "JobUniverse");

        report->is_parallel = universe && strcmp(universe, "11") == 0;
        if (!LQ_PUSH(&report->ids, ((lq_id_range){ job->id.cluster, 0, 0 })))
            return lq_fail_memory(err);
    }
    if (job->factory || !report->is_parallel)
        report->ids.items[report->ids.count - 1].last = job->factory ? job->factory->jobs - 1 : job->id.proc;
    report->jobs++;
    return 0;
}

static int add_progress(struct submit_report *report, const lq_new_job *job, lq_error *err)
{
    const struct submit_request *request = report->request;

    if (job->factory || request->json || request->terse || is_dump_to_screen(request))
        return 0;
    if (!request->verbose) {
        lq_buf_char(&report->screen, '.');
        return 0;
    }
    lq_buf_printf(&report->screen, "\n** Proc %d.%d:\n", job->id.cluster, job->id.proc);
    if (add_whole(report, &report->screen, job, err) < 0)
        return -1;
    lq_buf_char(&report->screen, '\n');
    return 0;
}

int submit_report_job(void *context, const lq_new_job *job, lq_error *err)
{
    struct submit_report *report = context;

    if ((report->ads && add_ad(report, job, err) < 0) || add_progress(report, job, err) < 0 ||
        count(report, job, err) < 0)
        return -1;
    if (report->dump.len > FLUSH_AT && !is_dash(report->request->target) && write_dump(report, err) < 0)
        return -1;
    if (report->screen.len > FLUSH_AT && report->request->mode != SUBMIT_QUEUE)
        return cli_write(report->cli, &report->screen, err);
    return 0;
}

static void add_json_ids(lq_buf *out, const lq_ids *ids)
{
    lq_buf_char(out, '[');
    for (size_t i = 0; i < ids->count; i++)
        lq_buf_printf(out, "%s\n  {\"cluster\": %d, \"first\": 0, \"last\": %d, \"jobs\": %d}",
                      i > 0 ? "," : "", ids->items[i].cluster, ids->items[i].last, ids->items[i].last + 1);
    lq_buf_text(out, ids->count > 0 ? "\n]\n" : "]\n");
}

static void add_account(struct submit_report *report)
{
    const struct submit_request *request = report->request;
    lq_buf *out = &report->screen;

    lq_buf_repeat(out, '\n', !report->brief);
    for (size_t i = 0; i < report->ids.count && !request->verbose && !is_dump_to_screen(request); i++) {
        lq_id_range range = report->ids.items[i];

        if (request->terse)
            lq_buf_printf(out, "%d.0 - %d.%d\n", range.cluster, range.cluster, range.last);
        else if (request->mode == SUBMIT_DUMP)
            lq_buf_printf(out, "%d job(s) written to %s; nothing was queued.\n", range.last + 1,
                          request->target);
        else
            lq_buf_printf(out, "%d job(s) %s to cluster %d.\n", range.last + 1,
                          request->mode == SUBMIT_QUEUE ? "submitted" : "dry-run", range.cluster);
    }
}

int submit_report_finish(struct submit_report *report, lq_error *err)
{
    const struct submit_request *request = report->request;

    if (!request->json)
        add_account(report);
    else if (report->ads != &report->screen)
        add_json_ids(&report->screen, &report->ids);
    if (report->ads && request->json)
        lq_buf_text(report->ads, report->jobs > 0 ? "\n]\n" : "[]\n");
    else if (report->ads && request->whole_ads && report->jobs > 0)
        lq_buf_char(report->ads, '\n');

    if (report->ads == &report->dump && is_dash(request->target)) {
        lq_buf_char(&report->screen, '\n');
        return cli_write(report->cli, &report->screen, err) < 0 ? -1
                                                                : cli_write(report->cli, &report->dump, err);
    }
    if (report->ads == &report->dump && write_dump(report, err) < 0)
        return -1;
    lq_buf_repeat(&report->screen, '\n', request->verbose && !request->json && report->jobs > 0);
    return cli_write(report->cli, &report->screen, err);
}

void submit_report_free(struct submit_report *report)
{
    if (report->file)
        fclose(report->file);
    lq_ad_printer_free(report->printer);
    lq_store_free(report->store);
    lq_buf_free(&report->screen);
    lq_buf_free(&report->dump);
    free(report->ids.items);
}
