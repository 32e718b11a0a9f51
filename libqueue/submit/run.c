/* From a submission to its jobs: each statement, each item and each copy in turn. */
#include <ctype.h>
#include <stdlib.h>

#include "queue/cancel.h"
#include "submit/builder.h"
#include "submit/submission.h"

typedef struct {
    lq_submission *submission;
    const lq_submit_run *run;
    const lq_probe *probe;
    bool factory;
    lq_description *description;
    lq_builder *builder;
    lq_job_id next;
    int32_t clusters;

    const lq_name *cluster_id, *proc_id, *status, *cluster_only[4];
    lq_arena texts; /* of the cluster's lines */
    lq_job_lines cluster, own;
    lq_str cluster_status;
    lq_buf proc;

    lq_macro *variables[LQ_MAX_VARIABLES];
    lq_buf digest, scratch;
    bool has_functions, item_has_macros; /* the digest, and the present item */
} runner;

typedef int job_action(runner *r, lq_error *err);

/* Stock sends shorter names first. Lines come sorted by name, and the first `fixed` stay where they are. */
static int add_line(lq_job_lines *lines, size_t fixed, lq_job_line line, lq_error *err)
{
    size_t at = lines->count;

    if (!line.text.ptr || !LQ_PUSH(lines, line))
        return lq_fail_memory(err);
    for (; at > fixed && lines->items[at - 1].name->len > line.name->len; at--)
        lines->items[at] = lines->items[at - 1];
    lines->items[at] = line;
    return 0;
}

static bool is_identity(const runner *r, const lq_name *name)
{
    return name->key == r->cluster_id->key || name->key == r->proc_id->key;
}

static lq_str kept(runner *r, lq_str text)
{
    return (lq_str){ lq_arena_text(&r->texts, text), text.len };
}

static int take_cluster(runner *r, const lq_lines_of_job *built, lq_error *err)
{
    char id[sizeof "-2147483648"];

    lq_arena_reset(&r->texts);
    r->cluster.count = 0;
    r->cluster_status = LQ_STR("1");
    snprintf(id, sizeof id, "%d", r->next.cluster);

    int rc = add_line(&r->cluster, 0, (lq_job_line){ r->cluster_id, kept(r, lq_str_of(id)) }, err);

    for (size_t i = 0; rc == 0 && i < built->count; i++) {
        const lq_line *line = &built->items[i];

        if (line->text.ptr && line->name->key == r->status->key)
            r->cluster_status = kept(r, line->text);
        else if (line->text.ptr && !is_identity(r, line->name))
            rc = add_line(&r->cluster, 1, (lq_job_line){ line->name, kept(r, line->text) }, err);
    }
    return rc;
}

static bool is_cluster_only(const runner *r, const lq_name *name)
{
    for (size_t i = 0; i < LQ_COUNT(r->cluster_only); i++)
        if (name->key == r->cluster_only[i]->key)
            return true;
    return is_identity(r, name);
}

/* The schedd counts jobs by the status in their own ads. */
static int take_proc(runner *r, const lq_lines_of_job *built, lq_error *err)
{
    r->own.count = r->proc.len = 0;
    lq_buf_int(&r->proc, r->next.proc);
    if (lq_buf_check(&r->proc, err) < 0 ||
        add_line(&r->own, 0, (lq_job_line){ r->proc_id, lq_buf_view(&r->proc) }, err) < 0 ||
        add_line(&r->own, 1, (lq_job_line){ r->status, r->cluster_status }, err) < 0)
        return -1;
    for (size_t i = 0; r->next.proc > 0 && i < built->count; i++) {
        const lq_line *line = &built->items[i];
        lq_str text = line->text.ptr ? line->text : LQ_STR("undefined");

        if (line->name->key == r->status->key)
            r->own.items[1].text = text;
        else if (!is_cluster_only(r, line->name) &&
                 add_line(&r->own, 2, (lq_job_line){ line->name, text }, err) < 0)
            return -1;
    }
    return 0;
}

static int build(runner *r, lq_error *err)
{
    const lq_lines_of_job *built = lq_builder_job(r->builder, r->next, err);
    const char *unsupported = built && r->run->to_queue ? lq_builder_unsupported(r->builder) : NULL;

    if (!built)
        return -1;
    if (unsupported)
        return lq_fail(err, LQ_E_INPUT, "htq cannot queue jobs that need %s; use condor_submit", unsupported);
    if (r->next.proc == 0 && take_cluster(r, built, err) < 0)
        return -1;
    return take_proc(r, built, err);
}

static int deliver(runner *r, const lq_factory *factory, lq_error *err)
{
    const lq_new_job job = { r->next, &r->cluster, &r->own, factory };

    return r->run->job ? r->run->job(r->run->context, &job, err) : 0;
}

static int next_item(runner *r, lq_batch *batch, lq_error *err)
{
    lq_str row, fields[LQ_MAX_VARIABLES];

    if (batch->source == LQ_ITEMS_NONE)
        return 0;
    if (lq_rows_next(&batch->rows, &row, err) < 0)
        return -1;
    r->item_has_macros = memchr(row.ptr, '$', row.len) != NULL;
    lq_batch_split(batch, row, fields, batch->variables.count);
    for (size_t i = 0; i < batch->variables.count; i++)
        r->variables[i]->value = fields[i];
    return 0;
}

static int for_each_job(runner *r, lq_batch *batch, job_action *action, lq_error *err)
{
    int64_t end = batch->source == LQ_ITEMS_NONE ? 1 : batch->end;

    if (lq_rows_rewind(&batch->rows, err) < 0)
        return -1;
    for (int64_t row = 0, wanted = batch->start; wanted < end; row++) {
        if (next_item(r, batch, err) < 0)
            return -1;
        if (row < wanted)
            continue;
        wanted += batch->step;
        for (int64_t step = 0; step < batch->copies; step++, r->next.proc++) {
            lq_description_set_job(r->description, r->next, row, step);
            if (action(r, err) < 0 || lq_cancel_check(err) < 0)
                return -1;
            if (r->probe->first_only)
                step = wanted = INT32_MAX;
        }
    }
    return 0;
}

static int make_job(runner *r, lq_error *err)
{
    const lq_probe *probe = r->probe;

    if (probe->key.len > 0) {
        if (lq_description_set(r->description, probe->key, probe->value, (lq_place){ "a trial", 0 }, err) < 0)
            return -1;
        lq_builder_refresh(r->builder);
    }
    return build(r, err) < 0 ? -1 : deliver(r, NULL, err);
}

/* A macro function that fails, or an item that refers to itself, brings down the schedd that expands it. */
static int try_macros(runner *r, lq_error *err)
{
    lq_definition *definition;

    if (!r->has_functions && !r->item_has_macros)
        return 0;
    for (size_t i = 0; (definition = lq_description_at(r->description, i)); i++) {
        r->scratch.len = 0;
        if (definition->varies && lq_description_value(r->description, definition, &r->scratch, err) < 0)
            return lq_fail_prefix(err, "job %d of the factory", r->next.proc);
    }
    return 0;
}

static bool has_functions(const char *text)
{
    while ((text = strchr(text, '$')) && !isupper((unsigned char)text[1]))
        text++;
    return text != NULL;
}

/* As in stock, the cluster's ad comes from the first item, whatever the slice. */
static int make_factory(runner *r, lq_batch *batch, lq_error *err)
{
    int64_t jobs = lq_batch_jobs(batch), limit = r->submission->limit;

    lq_description_set_job(r->description, r->next, 0, 0);
    if (lq_rows_rewind(&batch->rows, err) < 0 || next_item(r, batch, err) < 0 || build(r, err) < 0 ||
        lq_digest_write(&r->digest, r->description, batch, &r->cluster, err) < 0)
        return -1;
    r->has_functions = has_functions(lq_buf_cstr(&r->digest));
    if (r->run->check_files && (r->has_functions || batch->rows.count > 0) &&
        for_each_job(r, batch, try_macros, err) < 0)
        return -1;
    r->next.proc = 0;

    const lq_factory factory = { .jobs = (int32_t)jobs,
                                 .limit = (int32_t)(limit > 0 && limit < jobs ? limit : jobs),
                                 .digest = lq_buf_view(&r->digest),
                                 .rows = batch->rows.count,
                                 .add_row = lq_digest_add_row,
                                 .context = batch };

    return lq_rows_rewind(&batch->rows, err) < 0 ? -1 : deliver(r, &factory, err);
}

static int start_cluster(runner *r, lq_error *err)
{
    r->next = (lq_job_id){ r->run->first_cluster + r->clusters++, 0 };
    return r->run->new_cluster ? r->run->new_cluster(r->run->context, &r->next.cluster, err) : 0;
}

/* From HTCondor 23.10 on, a statement without items empties the user's own Item. */
static int hide_item(runner *r, const lq_batch *batch, lq_error *err)
{
    if (batch->source != LQ_ITEMS_NONE || !lq_site_since(r->submission->site, 23, 10) ||
        !lq_description_find(r->description, LQ_STR("Item")))
        return 0;
    return lq_description_set(r->description, LQ_STR("Item"), LQ_STR(""), batch->place, err);
}

/* So that the keywords which draw on a doubted macro, defined or not, are in doubt themselves. */
static int mark_suspects(runner *r, lq_error *err)
{
    lq_macros *macros = lq_description_macros(r->description);

    for (size_t i = 0; i < r->submission->suspects.count; i++) {
        const lq_suspect *suspect = &r->submission->suspects.items[i];
        lq_macro *macro = lq_macros_peek(macros, suspect->key);

        if (!macro && !(macro = lq_macros_set(macros, suspect->key, LQ_STR(""), suspect->place, err)))
            return -1;
        macro->draws |= suspect->doubt;
    }
    return 0;
}

static int run_batch(runner *r, lq_batch *batch, lq_error *err)
{
    size_t count = batch->variables.count;

    if (lq_description_follow(r->description, r->submission->description, batch->age, err) < 0 ||
        hide_item(r, batch, err) < 0 || (batch->starts_cluster && start_cluster(r, err) < 0))
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (!(r->variables[i] =
                  lq_description_bind(r->description, batch->variables.items[i], batch->place, err)))
            return -1;
        r->variables[i]->draws |= batch->doubt;
    }
    if (r->probe->inspect && mark_suspects(r, err) < 0)
        return -1;
    lq_builder_refresh(r->builder);

    int rc = r->factory ? make_factory(r, batch, err) : for_each_job(r, batch, make_job, err);

    for (size_t i = 0; i < count; i++)
        r->variables[i]->value = LQ_STR("");
    return rc;
}

static void ignore(void *context, const char *warning)
{
    (void)context;
    (void)warning;
}

static int prepare(runner *r, lq_error *err)
{
    static const char *const cluster_only[] = { "JobUniverse", "Owner", "JobSetName", "JobSetId" };
    const lq_submit_run *run = r->run;
    const char *path = r->submission->source.path;
    const lq_builder_options options = {
        .skip_file_checks = run->skip_data_files,
        .allow_crlf = run->allow_crlf,
        .spool = run->spool,
        .interactive = run->interactive,
        .check_files = run->check_files,
        .allow_slips = run->allow_slips,
        .submit_file = path && strcmp(path, "-") != 0 ? path : NULL,
        .warn = run->warner.warn ? run->warner.warn : ignore,
        .context = run->warner.context,
    };

    for (size_t i = 0; i < LQ_COUNT(cluster_only); i++)
        if (!(r->cluster_only[i] = lq_name_of(lq_str_of(cluster_only[i]))))
            return lq_fail_memory(err);
    if (!(r->cluster_id = lq_name_of(LQ_STR("ClusterId"))) || !(r->proc_id = lq_name_of(LQ_STR("ProcId"))) ||
        !(r->status = lq_name_of(LQ_STR("JobStatus"))))
        return lq_fail_memory(err);
    if (!(r->description = lq_description_new(r->submission->site, err)))
        return -1;
    lq_description_set_file(r->description, options.submit_file ? options.submit_file : "");
    return (r->builder = lq_builder_new(r->submission->site, r->description, &options, err)) ? 0 : -1;
}

static int run_all(runner *r, lq_error *err)
{
    const lq_submission *submission = r->submission;
    const lq_description *original = submission->description;
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < submission->batches.count; i++)
        if (lq_batch_jobs(&submission->batches.items[i]) > 0)
            rc = run_batch(r, &submission->batches.items[i], err);
    lq_pass_warnings(lq_description_macros(r->description), r->run->warner);
    if (rc < 0 || lq_description_follow(r->description, original, lq_description_age(original), err) < 0)
        return -1;
    if (r->run->warn_unused && r->clusters > 0)
        lq_builder_finish(r->builder);
    return r->probe->inspect ? r->probe->inspect(r->submission, r->description, err) : 0;
}

int lq_submission_run(lq_submission *submission, const lq_submit_run *run, lq_error *err)
{
    return lq_submission_probe(submission, run, &(lq_probe){ 0 }, err);
}

int lq_submission_probe(lq_submission *submission, const lq_submit_run *run, const lq_probe *probe,
                        lq_error *err)
{
    runner r = { submission, run, probe, .factory = submission->size.factory && !run->one_by_one };
    int rc = prepare(&r, err) < 0 ? -1 : run_all(&r, err);

    lq_builder_free(r.builder);
    lq_description_free(r.description);
    lq_arena_free(&r.texts);
    lq_buf_free(&r.proc);
    lq_buf_free(&r.digest);
    lq_buf_free(&r.scratch);
    free(r.cluster.items);
    free(r.own.items);
    return rc;
}
