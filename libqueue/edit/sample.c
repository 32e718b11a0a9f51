#include "edit/sample.h"

#include <stdlib.h>

#include "edit/factory.h"
#include "edit/inputs.h"
#include "edit/plan.h"
#include "edit/resolve.h"
#include "edit/value.h"

/* A cluster's ad costs the schedd about as much as eight jobs do in a walk. */
enum { SAMPLES = 32, MOST_CLUSTERS = 1000 };

typedef struct {
    lq_schedd *schedd;
    lq_edit *edit;
    const lq_target *target;
    lq_names inputs;
    lq_ads clusters, samples;
    int64_t present;
    lq_attrs own; /* values that jobs hold in place of their clusters' */
    lq_ads jobs;  /* one for each cluster, as all of its jobs are supposed to be */
} survey;

/* Each step returns 1 to go on, 0 to give up, or -1. */
typedef int step(survey *s, lq_error *err);

static int64_t present_in(const lq_ad *cluster)
{
    return lq_ad_int(cluster, "JobsPresent");
}

/* A new Requirements takes more sets than one, and the remarks that follow from the others name jobs. */
static int find_inputs(survey *s, lq_error *err)
{
    const lq_edit *edit = s->edit;

    if (!edit->only_counts || edit->all.count != 1 || edit->own || lq_edit_removes(edit) ||
        lq_edit_reads_all(edit) || lq_edit_needs_spelling(edit) || !s->target->owners || s->target->ids ||
        s->target->constraint)
        return 0;
    if (lq_edit_inputs(edit, s->target, &s->inputs, err) < 0)
        return -1;
    for (size_t i = 0; i < s->inputs.count; i++)
        if (lq_list_has(LQ_STR("Requirements JobStatus DAGManJobId"), lq_name_str(s->inputs.items[i])))
            return 0;
    return 1;
}

static int list_clusters(survey *s, lq_error *err)
{
    lq_names names = { 0 };
    lq_query query = { .constraint = s->target->owners, .projection = &names, .limit = MOST_CLUSTERS + 1 };
    bool ok = lq_edit_inputs(s->edit, s->target, &names, err) == 0 &&
              lq_names_add_list(&names, "JobsPresent TotalSubmitProcs " LQ_FACTORY_MARK, err) == 0 &&
              lq_schedd_clusters(s->schedd, &query, s->edit->store, &s->clusters, err) == 0;

    free(names.items);
    return ok ? s->clusters.count > 0 && s->clusters.count <= MOST_CLUSTERS : -1;
}

/* The journal needs the ServerTime. */
static int count_jobs(survey *s, lq_error *err)
{
    (void)err;
    for (size_t i = 0; i < s->clusters.count; i++) {
        const lq_ad *cluster = s->clusters.items[i];

        if (lq_is_factory(cluster) || !lq_ad_find(cluster, "ServerTime") || present_in(cluster) <= 0 ||
            present_in(cluster) > INT32_MAX)
            return 0;
        s->present += present_in(cluster);
    }
    return 1;
}

/* Evenly spread, from the first job to the last. Jobs tend to leave in order, so the last procs are tried. */
static int choose_samples(const survey *s, lq_ids *ids, lq_error *err)
{
    const lq_ad *const *cluster = s->clusters.items;
    int64_t passed = 0;
    lq_job_id id;

    for (int64_t i = 0; i < SAMPLES; i++) {
        int64_t place = i * (s->present - 1) / (SAMPLES - 1);

        while (place >= passed + present_in(*cluster))
            passed += present_in(*cluster++);

        int64_t later = passed + present_in(*cluster) - place,
                procs = lq_ad_int(*cluster, "TotalSubmitProcs");

        if (lq_ad_job_id(*cluster, &id) && procs >= later && procs <= INT32_MAX &&
            lq_ids_add_one(ids, (lq_job_id){ id.cluster, (int32_t)(procs - later) }, err) < 0)
            return -1;
    }
    lq_ids_normalize(ids);
    return 0;
}

static int read_samples(survey *s, lq_error *err)
{
    lq_ids ids = { 0 };
    lq_queue *queue = NULL;
    bool ok =
        choose_samples(s, &ids, err) == 0 && (queue = lq_queue_read(s->schedd, err)) &&
        lq_queue_jobs(queue, &(lq_query){ &ids, NULL, &s->inputs }, s->edit->store, &s->samples, err) == 0;

    lq_queue_close(queue);
    free(ids.items);
    return ok ? s->samples.count > 0 : -1;
}

/* A sample whose value is not its cluster's, or NULL. */
static const lq_ad *first_unlike(const survey *s, const lq_name *name)
{
    size_t cluster = 0;

    for (size_t i = 0; i < s->samples.count; i++) {
        const lq_ad *job = s->samples.items[i];

        while (cluster + 1 < s->clusters.count &&
               lq_ad_int(s->clusters.items[cluster], "ClusterId") < lq_ad_int(job, "ClusterId"))
            cluster++;
        if (!lq_same_value(lq_ad_get(job, name), lq_ad_get(s->clusters.items[cluster], name)))
            return job;
    }
    return NULL;
}

/* An attribute is either inherited by all, or the same in all, as an earlier edit would leave it. */
static int find_own_values(survey *s, lq_error *err)
{
    for (size_t i = 0; i < s->inputs.count; i++) {
        const lq_ad *unlike = first_unlike(s, s->inputs.items[i]);
        const lq_attr *own = unlike ? lq_ad_get(unlike, s->inputs.items[i]) : NULL;

        for (size_t k = 0; unlike && k < s->samples.count; k++)
            if (!own || !lq_same_value(own, lq_ad_get(s->samples.items[k], s->inputs.items[i])))
                return 0;
        if (own && !LQ_PUSH(&s->own, own))
            return lq_fail_memory(err);
    }
    return 1;
}

/* A formula would make the plan rest on more than the inputs. */
static bool has_only_constants(const lq_ad *job, const lq_names *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const lq_attr *attr = lq_ad_get(job, inputs->items[i]);

        if (attr && !(lq_expr_of(attr) && lq_expr_is_constant(lq_expr_of(attr))))
            return false;
    }
    return true;
}

static int suppose_jobs(survey *s, lq_error *err)
{
    lq_store *store = s->edit->store;
    const lq_attr *first = lq_attr_from_line(store, LQ_STR("ProcId = 0"), err);

    if (!first || !LQ_PUSH(&s->own, first))
        return lq_fail_memory(err);
    for (size_t i = 0; i < s->clusters.count; i++) {
        const lq_ad *job =
            lq_ad_changed(store, s->clusters.items[i], s->own.items, s->own.count, NULL, 0, err);

        if (!job || !LQ_PUSH(&s->jobs, job))
            return lq_fail_memory(err);
        if (!has_only_constants(job, &s->inputs))
            return 0;
    }
    return lq_edit_resolve(s->edit, &s->jobs, err) < 0 ? -1 : 1;
}

/*
 * Only the guard's own set can reach jobs whose ids are not known. Where old and new are the same, the jobs
 * could not show whether an edit that was cut off had been made.
 */
static bool is_one_set(const lq_plan *plan)
{
    for (size_t i = 0; i < plan->groups.count; i++) {
        const lq_group *group = plan->groups.items[i];
        const lq_change *change = group->changes.items;

        if (group->changes.count != 1 || group->notes.count > 0 ||
            lq_same_meaning(change->before, change->after) ||
            change->after != plan->groups.items[0]->changes.items->after)
            return false;
    }
    return true;
}

/* A refusal that rests on supposed values is for the real ones to repeat. */
static int make_plan(const survey *s, lq_plan **plan, lq_error *err)
{
    lq_error ignored;
    lq_plan *made = lq_plan_new(s->edit, s->target, &(lq_snapshot){ .jobs = s->jobs }, &ignored);

    s->edit->fix.name = NULL;
    if (!made || !is_one_set(made)) {
        lq_plan_free(made);
        return 0;
    }
    made->sampled = true;
    made->jobs = (size_t)s->present;
    /* The guard must cover all that was supposed. */
    for (size_t i = 0; i < s->inputs.count; i++) {
        if (lq_names_add(&made->reads, lq_name_str(s->inputs.items[i]), err) < 0) {
            lq_plan_free(made);
            return -1;
        }
    }
    *plan = made;
    return 1;
}

int lq_plan_from_sample(lq_schedd *schedd, lq_edit *edit, const lq_target *target, lq_plan **plan,
                        lq_error *err)
{
    static step *const steps[] = { find_inputs,  list_clusters,   count_jobs,
                                   read_samples, find_own_values, suppose_jobs };
    survey s = { .schedd = schedd, .edit = edit, .target = target };
    int rc = 1;

    *plan = NULL;
    for (size_t i = 0; rc > 0 && i < LQ_COUNT(steps); i++)
        rc = steps[i](&s, err);
    if (rc > 0)
        rc = make_plan(&s, plan, err);
    free(s.inputs.items);
    free(s.clusters.items);
    free(s.samples.items);
    free(s.own.items);
    free(s.jobs.items);
    return rc < 0 ? -1 : 0;
}
