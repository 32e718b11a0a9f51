/* New jobs as whole ads. */
#include <stdlib.h>

#include "submit/submission.h"

typedef struct {
    lq_store *store;
    const lq_ad *cluster;
    lq_ads *jobs;
} ad_list;

typedef struct {
    lq_arena *arena;
    lq_texts *texts;
    bool failed;
} warning_list;

const char *lq_job_lines_find(const lq_job_lines *lines, const char *name)
{
    for (size_t i = 0; i < lines->count; i++)
        if (lq_is_word(lq_name_str(lines->items[i].name), name))
            return lines->items[i].text.ptr;
    return NULL;
}

/* `base` may be NULL. */
static const lq_ad *with_lines(const lq_ad *base, const lq_job_lines *lines, lq_store *store, lq_error *err)
{
    lq_attrs attrs = { 0 };
    const lq_ad *ad = NULL;

    for (size_t i = 0; i == attrs.count && i < lines->count; i++) {
        const lq_job_line *line = &lines->items[i];
        const lq_attr *attr = lq_attr_from_text(store, lq_name_str(line->name), line->text, err);

        if (attr && !LQ_PUSH(&attrs, attr))
            (void)lq_fail_memory(err);
    }
    if (attrs.count == lines->count)
        ad = base ? lq_ad_changed(store, base, attrs.items, attrs.count, NULL, 0, err)
                  : lq_ad_new(store, attrs.items, attrs.count, err);
    free(attrs.items);
    return ad;
}

const lq_ad *lq_new_job_ad(const lq_new_job *job, lq_store *store, const lq_ad **cluster, lq_error *err)
{
    if (!*cluster || job->id.proc == 0)
        *cluster = with_lines(NULL, job->cluster, store, err);
    return *cluster ? with_lines(*cluster, job->own, store, err) : NULL;
}

static int keep_ad(void *context, const lq_new_job *job, lq_error *err)
{
    ad_list *list = context;
    const lq_ad *ad = lq_new_job_ad(job, list->store, &list->cluster, err);

    return !ad ? -1 : LQ_PUSH(list->jobs, ad) ? 0 : lq_fail_memory(err);
}

int lq_submission_ads(lq_submission *submission, const lq_submit_run *run, lq_store *store, lq_ads *jobs,
                      lq_error *err)
{
    return lq_submission_probe_ads(submission, run, &(lq_probe){ 0 }, store, jobs, err);
}

int lq_submission_probe_ads(lq_submission *submission, const lq_submit_run *run, const lq_probe *probe,
                            lq_store *store, lq_ads *jobs, lq_error *err)
{
    ad_list list = { .store = store, .jobs = jobs };
    lq_submit_run own = *run;

    own.one_by_one = true;
    own.job = keep_ad;
    own.context = &list;
    return lq_submission_probe(submission, &own, probe, err);
}

static void keep_warning(void *context, const char *warning)
{
    warning_list *list = context;
    const char *copy = lq_arena_text(list->arena, lq_str_of(warning));

    if (!copy || !LQ_PUSH(list->texts, copy))
        list->failed = true;
}

int lq_submit_ads(const lq_site *site, const char *path, int32_t cluster, lq_store *store, lq_ads *jobs,
                  lq_texts *warnings, lq_unsure *unsure, lq_error *err)
{
    warning_list list = { lq_store_arena(store), warnings };
    const lq_warner warner = { keep_warning, &list };
    const lq_submit_run run = { .first_cluster = cluster, .warn_unused = true, .warner = warner };
    lq_submission *submission = lq_submission_read(site, &(lq_submit_source){ path, .warner = warner }, err);
    int rc = submission ? lq_submission_ads(submission, &run, store, jobs, err) : -1;

    if (rc == 0 && unsure)
        rc = lq_submission_unsure(submission, cluster, list.arena, unsure, err);
    lq_submission_free(submission);
    return rc == 0 && list.failed ? lq_fail_memory(err) : rc;
}
