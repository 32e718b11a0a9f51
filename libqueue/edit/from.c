/* Bringing queued jobs in line with a corrected submit file. */
#include <stdlib.h>

#include "edit/assign.h"
#include "edit/factory.h"
#include "edit/recipe.h"
#include "edit/value.h"
#include "queue/submit.h"

/* One cluster, and what the file gives for it. */
typedef struct {
    lq_edit *edit;
    const char *path;
    int32_t id;
    const lq_ad *const *jobs;
    size_t count;
    const lq_ad *submitted; /* the cluster's ad, which transforms leave as submit wrote it */
    const lq_ad *sibling;   /* the first selected job, if that is of another cluster */
    lq_ads wanted;          /* by proc */
    lq_names spared;
    lq_texts *notes;
} comparison;

static int note(comparison *c, lq_error *err, const char *format, ...) LQ_PRINTF(3, 4);

static int note(comparison *c, lq_error *err, const char *format, ...)
{
    lq_buf text = { 0 };
    va_list args;

    lq_buf_printf(&text, "cluster %d: ", c->id);
    va_start(args, format);
    lq_buf_vprintf(&text, format, args);
    va_end(args);

    const char *kept = text.failed ? NULL : lq_arena_text(lq_store_arena(c->edit->store), lq_buf_view(&text));
    bool is_new = kept && (c->notes->count == 0 || strcmp(c->notes->items[c->notes->count - 1], kept) != 0);

    lq_buf_free(&text);
    return kept && (!is_new || LQ_PUSH(c->notes, kept)) ? 0 : lq_fail_memory(err);
}

static int32_t proc_of(const lq_ad *job)
{
    lq_job_id id = { 0 };

    lq_ad_job_id(job, &id);
    return id.proc;
}

static const lq_ad *wanted_for(const comparison *c, const lq_ad *job)
{
    return c->wanted.items[proc_of(job) < 0 ? 0 : proc_of(job)];
}

static bool is_requirements(const lq_name *name)
{
    return lq_is_word(lq_name_str(name), "Requirements");
}

/* The file says what it said when it was submitted, and yet no job holds that. */
static bool is_overridden(const comparison *c, const lq_name *name)
{
    const lq_attr *original = lq_ad_get(c->submitted, name);

    if (!lq_same_meaning(lq_ad_get(c->wanted.items[0], name), original))
        return false;
    for (size_t i = 0; i < c->count; i++) {
        const lq_attr *wanted = lq_ad_get(wanted_for(c, c->jobs[i]), name);

        if (lq_same_meaning(lq_ad_get(c->jobs[i], name), wanted) ||
            (proc_of(c->jobs[0]) > 0 && !lq_same_meaning(wanted, original)))
            return false;
    }
    return true;
}

static int find_spared(comparison *c, lq_error *err)
{
    const lq_ad *first = c->wanted.items[0];

    for (size_t i = 0; i < lq_ad_count(first); i++) {
        const lq_name *name = lq_ad_name_at(first, i);

        if (!lq_keyword_decides(name) || is_requirements(name) || lq_names_has(&c->spared, name) ||
            !is_overridden(c, name))
            continue;
        if (!LQ_PUSH(&c->spared, name))
            return lq_fail_memory(err);
        if (note(c, err,
                 "%s stays: the file gives what was submitted, and the site or an edit has changed it since",
                 name->text) < 0)
            return -1;
    }
    return 0;
}

/*
 * The file no longer sets it. But a custom attribute may be the site's or an edit's, a batch name may be from
 * submit's command line, and in a factory's ad even a standard one may be a transform's.
 */
static bool was_dropped(const comparison *c, const lq_name *name)
{
    lq_str text = lq_name_str(name), tag;

    if (!lq_ad_get(c->submitted, name) || !lq_keyword_decides(name))
        return false;
    if (lq_request_tag(text, &tag) || lq_is_word(text, "RequireGPUs") ||
        lq_str_has_caseprefix(text, LQ_STR("GPUsM")))
        return true;
    return !lq_is_factory(c->submitted) && lq_keyword_sets(name) &&
           !lq_str_has_caseprefix(text, LQ_STR("JobBatch"));
}

/* What varies from job to job cannot go into a factory's ad, which would give it to all that are to come. */
static bool varies(const comparison *c, const lq_name *name)
{
    for (size_t i = 1; i < c->wanted.count; i++)
        if (!lq_same_value(lq_ad_get(c->wanted.items[i], name), lq_ad_get(c->wanted.items[0], name)))
            return true;
    return false;
}

static int put(const lq_ad *job, const lq_name *name, const lq_attr *value, lq_assignments *recipe,
               lq_error *err)
{
    lq_assignment assignment = {
        .name = name, .typed = name, .value = value, .expects = true, .expected = lq_ad_get(job, name)
    };

    return lq_assignments_put(recipe, &assignment, err);
}

static int change(comparison *c, const lq_ad *job, const lq_name *name, const lq_attr *value,
                  lq_assignments *recipe, lq_error *err)
{
    if (lq_same_meaning(lq_ad_get(job, name), value) || lq_names_has(&c->spared, name) ||
        is_requirements(name))
        return 0;
    if (proc_of(job) < 0 && lq_is_factory(job) && varies(c, name))
        return note(c, err, "the jobs to come still get %s from the old file, since it varies", name->text);
    return put(job, name, value, recipe, err);
}

/* The file's Requirements follows the file's requests, of which the job may be keeping its own. */
static int fit_to_spared(comparison *c, const lq_ad *job, const lq_attr **requirements, lq_error *err)
{
    const lq_ad *ad = wanted_for(c, job);
    lq_derivation derived = { 0 };
    lq_attrs kept = { 0 };
    int rc = 0;

    if (c->spared.count == 0)
        return 0;
    for (size_t i = 0; rc == 0 && i < c->spared.count; i++)
        if (lq_ad_get(job, c->spared.items[i]) && !LQ_PUSH(&kept, lq_ad_get(job, c->spared.items[i])))
            rc = lq_fail_memory(err);
    if (rc == 0 && (ad = lq_ad_changed(c->edit->store, ad, kept.items, kept.count, c->spared.items,
                                       c->spared.count, err)))
        rc = lq_rederive(c->edit->store, ad, &c->spared, &derived, err);
    if (derived.requirements.value)
        *requirements = derived.requirements.value;
    lq_derivation_free(&derived);
    free(kept.items);
    return ad ? rc : -1;
}

/* Where the user's own clause must stay, all that can follow the file is the clauses of its requests. */
static int rederive_requirements(comparison *c, const lq_ad *job, const lq_assignments *recipe,
                                 lq_derivation *out, lq_error *err)
{
    lq_names names = { 0 };
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < recipe->count; i++) {
        const lq_assignment *item = &recipe->items[i];

        if (!(job =
                  lq_ad_changed(c->edit->store, job, &item->value, item->value != NULL, &item->name, 1, err)))
            rc = -1;
        else
            rc = lq_names_add(&names, lq_name_str(item->name), err);
    }
    if (rc == 0)
        rc = lq_rederive(c->edit->store, job, &names, out, err);
    free(names.items);
    return rc;
}

static int renew_requirements(comparison *c, const lq_ad *job, lq_assignments *recipe, lq_error *err)
{
    const lq_attr *wanted = lq_ad_find(wanted_for(c, job), "Requirements");
    lq_derivation renewed = { 0 };
    const lq_derived *result = &renewed.requirements;
    int rc = 0;

    if (!lq_expr_of(wanted))
        return 0;
    if (lq_names_has(&c->spared, lq_attr_name(wanted)))
        rc = rederive_requirements(c, job, recipe, &renewed, err);
    else if ((rc = fit_to_spared(c, job, &wanted, err)) == 0 &&
             !lq_same_value(lq_ad_find(job, "Requirements"), wanted))
        rc = lq_requirements_renew(c->edit->store, job, c->submitted, lq_expr_of(wanted), &renewed, err);
    if (rc == 0 && result->name)
        rc = put(job, result->name, result->value, recipe, err);
    for (size_t i = 0; rc == 0 && i < renewed.notes.count; i++)
        rc = note(c, err, "%s", renewed.notes.items[i]);
    lq_derivation_free(&renewed);
    return rc;
}

static int compare_job(comparison *c, const lq_ad *job, lq_error *err)
{
    const lq_ad *wanted = wanted_for(c, job);
    lq_assignments recipe = { 0 };
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < lq_ad_count(wanted); i++) {
        const lq_name *name = lq_ad_name_at(wanted, i);
        const lq_attr *value = lq_ad_attr_at(wanted, i);

        if (!lq_same_value(lq_ad_get(job, name), value) && lq_keyword_decides(name))
            rc = change(c, job, name, value, &recipe, err);
    }
    for (size_t i = 0; rc == 0 && i < lq_ad_count(job); i++)
        if (!lq_ad_get(wanted, lq_ad_name_at(job, i)) && was_dropped(c, lq_ad_name_at(job, i)))
            rc = change(c, job, lq_ad_name_at(job, i), NULL, &recipe, err);
    if (rc == 0 && (rc = renew_requirements(c, job, &recipe, err)) == 0)
        rc = lq_recipe_add(c->edit, (lq_job_id){ c->id, proc_of(job) }, &recipe, err);
    free(recipe.items);
    return rc;
}

static int check_fit(const comparison *c, lq_error *err)
{
    const lq_ad *first = c->jobs[0], *last = c->jobs[c->count - 1];
    lq_job_id id = { 0 };
    int64_t total;

    if (c->wanted.count > 0 && lq_ad_job_id(c->wanted.items[c->wanted.count - 1], &id) && id.cluster != c->id)
        return lq_fail(err, LQ_E_INPUT, "%s makes several clusters; keep the part that made cluster %d",
                       c->path, c->id);
    if ((size_t)proc_of(last) >= c->wanted.count)
        return lq_fail(err, LQ_E_INPUT, "%s gives %zu job%s, so it says nothing about job %d.%d", c->path,
                       c->wanted.count, c->wanted.count == 1 ? "" : "s", c->id, proc_of(last));
    if (c->edit->force)
        return 0;
    if (lq_attr_int(lq_ad_find(c->submitted, "TotalSubmitProcs"), &total) && (size_t)total != c->wanted.count)
        return lq_fail(
            err, LQ_E_INPUT,
            "%s gives %zu jobs, but cluster %d was submitted with %lld, so they may not line up; add "
            "-force to match them by number",
            c->path, c->wanted.count, c->id, (long long)total);
    if (lq_ad_find(first, "StageInStart") || lq_ad_find(first, "SUBMIT_Iwd"))
        return lq_fail(
            err, LQ_E_INPUT,
            "cluster %d was spooled, which changed its files and when it leaves the queue; edit the "
            "attributes by name",
            c->id);
    if (c->sibling &&
        !(lq_same_value(lq_ad_find(first, "Cmd"), lq_ad_find(c->sibling, "Cmd")) &&
          lq_same_value(lq_ad_find(first, "JobSubmitFile"), lq_ad_find(c->sibling, "JobSubmitFile"))))
        return lq_fail(err, LQ_E_INPUT,
                       "cluster %d came from another submit file or program than the first that is selected; "
                       "name the clusters of %s, or add -force",
                       c->id, c->path);
    if (lq_ad_find(first, "DAGManJobId"))
        return lq_fail(
            err, LQ_E_INPUT,
            "cluster %d is a node of a DAG, whose VARS and log the file alone does not give; edit the "
            "attributes by name, or add -force",
            c->id);

    const lq_attr *here = lq_ad_find(wanted_for(c, first), "Iwd"), *there = lq_ad_find(first, "Iwd");

    if (here && there && !lq_names_has(&c->spared, lq_attr_name(here)) && !lq_same_meaning(here, there) &&
        !lq_same_meaning(here, lq_ad_find(c->submitted, "Iwd")))
        return lq_fail(
            err, LQ_E_INPUT,
            "cluster %d works in %s, but from here the file gives %s. Run this where the jobs were "
            "submitted, or add -force to move them",
            c->id, lq_attr_text(there).ptr, lq_attr_text(here).ptr);
    return 0;
}

static int compare_cluster(comparison *c, const lq_ad *cluster, lq_error *err)
{
    lq_texts warnings = { 0 };
    lq_unsure unsure = { 0 };
    int rc =
        lq_submit_ads(c->edit->site, c->path, c->id, c->edit->store, &c->wanted, &warnings, &unsure, err);

    c->submitted = cluster ? cluster : c->jobs[0];
    for (size_t i = 0; rc == 0 && i < warnings.count; i++)
        rc = note(c, err, "%s", warnings.items[i]);
    if (!c->edit->force) {
        c->spared = unsure.names;
        unsure.names = (lq_names){ 0 };
    }
    for (size_t i = 0; rc == 0 && !c->edit->force && i < unsure.causes.count; i++)
        rc = note(c, err, "%s, so the jobs keep what they have; -force takes today's value",
                  unsure.causes.items[i]);
    if (rc == 0 &&
        (check_fit(c, err) < 0 || find_spared(c, err) < 0 || (cluster && compare_job(c, cluster, err) < 0)))
        rc = -1;
    for (size_t i = 0; rc == 0 && i < c->count; i++)
        rc = compare_job(c, c->jobs[i], err);
    free(warnings.items);
    free(unsure.names.items);
    free(unsure.causes.items);
    free(c->wanted.items);
    free(c->spared.items);
    return rc;
}

static int32_t cluster_of(const lq_ad *ad)
{
    lq_job_id id = { 0 };

    lq_ad_job_id(ad, &id);
    return id.cluster;
}

int lq_edit_from(lq_edit *edit, const char *path, const lq_ads *jobs, const lq_ads *clusters, lq_texts *notes,
                 lq_error *err)
{
    edit->verbatim = true;
    for (size_t first = 0, end = 0, k = 0; first < jobs->count; first = end) {
        int32_t id = cluster_of(jobs->items[first]);

        for (; end < jobs->count && cluster_of(jobs->items[end]) == id; end++)
            if (id == 0 || proc_of(jobs->items[end]) < 0)
                return lq_fail(err, LQ_E_INPUT, "a job ad lacks its ClusterId or ProcId");
        while (k < clusters->count && cluster_of(clusters->items[k]) < id)
            k++;

        comparison c = { .edit = edit,
                         .path = path,
                         .id = id,
                         .jobs = jobs->items + first,
                         .count = end - first,
                         .sibling = first > 0 ? jobs->items[0] : NULL,
                         .notes = notes };

        if (compare_cluster(
                &c, k < clusters->count && cluster_of(clusters->items[k]) == id ? clusters->items[k] : NULL,
                err) < 0)
            return -1;
    }
    return lq_recipes_finish(edit, err);
}
