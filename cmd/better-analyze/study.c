/*
 * Fetching no more of the ads than matching reads. What is read of each side depends on the other, so a
 * sample of the jobs gives a first guess, and a side is fetched again if the other turns out to want more.
 */
#include "better-analyze/study.h"

#include <stdlib.h>

/* So few jobs are picked by id, and then come whole for the price of a part. */
enum { FEW_JOBS = 64, SAMPLED_CLUSTERS = 1000 };

#define ONLY_REPORTED LQ_USAGE_ATTRIBUTES " LastRejMatchReason"
#define BATCH_ATTRIBUTES "JobBatchName DAGManJobId"

/* What was asked for when a side was last fetched. */
enum { NOT_FETCHED = 0 };
#define WHOLE SIZE_MAX

static size_t extent(const lq_wanted *wanted)
{
    return wanted->all ? WHOLE : wanted->names.count;
}

static int ask_pool(struct ba_study *s, lq_ad_kind kind, const lq_query *query, lq_ads *ads)
{
    lq_config *config = cli_config(s->cli, s->err);

    return config ? lq_pool_ads(config, cli_pool(s->cli, s->request->source.pool), kind, query, s->store, ads,
                                s->err)
                  : -1;
}

int ba_ask_pool(struct ba_study *s, lq_ad_kind kind, const char *constraint, const char *names, lq_ads *ads)
{
    lq_wanted wanted = { 0 };
    int rc = names ? lq_names_add_list(&wanted.names, names, s->err) : 0;

    if (rc == 0)
        rc = ask_pool(s, kind,
                      &(lq_query){ .constraint = constraint, .projection = names ? &wanted.names : NULL },
                      ads);
    free(wanted.names.items);
    return rc;
}

const char *ba_slot_name(const lq_ad *slot)
{
    lq_str name = LQ_STR("(no name)");

    lq_attr_string(lq_ad_find(slot, "Name"), &name);
    return name.ptr;
}

typedef struct {
    const char *name;
    const lq_ad *ad;
    size_t place;
} named_slot;

static int by_name(const void *first, const void *second)
{
    const named_slot *a = first, *b = second;
    int order = strcmp(a->name, b->name);

    return order != 0 ? order : (a->place > b->place) - (a->place < b->place);
}

/* Sort the slots by name. One that comes after the first `earlier` replaces its namesake among them. */
static int sort_slots(lq_ads *slots, size_t earlier, lq_error *err)
{
    size_t count = slots->count;
    named_slot *named = malloc((count + 1) * sizeof *named);

    if (!named)
        return lq_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        named[i] = (named_slot){ ba_slot_name(slots->items[i]), slots->items[i], i };
    qsort(named, count, sizeof *named, by_name);
    slots->count = 0;
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count || named[i + 1].place < earlier || strcmp(named[i].name, named[i + 1].name) != 0)
            slots->items[slots->count++] = named[i].ad;
    free(named);
    return 0;
}

static const char *slot_constraint(const struct ba_study *s)
{
    return s->request->slots.constraint.len > 0 ? s->request->slots.constraint.data : NULL;
}

/* Nothing refers to the ads of devices that are in use, and their names vary, so such slots come whole. */
static int fetch_busy_devices(struct ba_study *s)
{
    const lq_str prefix = LQ_STR("Available");
    lq_buf busy = { 0 }, constraint = { 0 };
    int rc = 0;

    for (size_t i = 0; i < s->of_slots.names.count; i++) {
        lq_str name = lq_name_str(s->of_slots.names.items[i]);

        if (name.len > prefix.len && lq_str_has_caseprefix(name, prefix) && lq_name_is_plain(name))
            lq_buf_printf(&busy, "%ssize(%s) < TotalSlot%s", busy.len > 0 ? " || " : "", name.ptr,
                          name.ptr + prefix.len);
    }
    if (busy.len > 0 || busy.failed) {
        lq_constraint_require(&constraint, lq_buf_cstr(&busy));
        lq_constraint_require(&constraint, slot_constraint(s));
        rc = busy.failed || constraint.failed
                 ? lq_fail_memory(s->err)
                 : ba_ask_pool(s, LQ_SLOT_ADS, lq_buf_cstr(&constraint), NULL, &s->slots);
    }
    lq_buf_free(&busy);
    lq_buf_free(&constraint);
    return rc;
}

static int fetch_slots(struct ba_study *s)
{
    lq_buf constraint = { 0 };

    cli_progress(s->cli, "Reading the slots");
    s->slots.count = 0;
    lq_constraint_require(&constraint, "DynamicSlot =!= true");
    lq_constraint_require(&constraint, slot_constraint(s));

    const lq_query query = { .constraint = lq_buf_cstr(&constraint),
                             .projection = s->of_slots.all ? NULL : &s->of_slots.names };
    int rc = lq_buf_check(&constraint, s->err) < 0 ? -1 : ask_pool(s, LQ_SLOT_ADS, &query, &s->slots);
    size_t projected = s->slots.count;

    lq_buf_free(&constraint);
    if (rc < 0 || (!s->of_slots.all && fetch_busy_devices(s) < 0))
        return -1;
    return sort_slots(&s->slots, projected, s->err);
}

static int read_slots(struct ba_study *s)
{
    const struct slot_source *source = &s->request->source;

    s->of_slots.all = true;
    if (lq_ads_load(s->store, source->slotads, source->form, NULL, &s->slots, s->err) < 0 ||
        lq_ads_select(&s->slots, NULL, slot_constraint(s), s->store, s->err) < 0)
        return -1;
    return sort_slots(&s->slots, s->slots.count, s->err);
}

static int fetch_jobs(struct ba_study *s, bool whole)
{
    lq_wanted wanted = { 0 };
    lq_query query = s->query;
    lq_queue *queue = NULL;
    int rc = lq_names_add_list(&wanted.names,
                               s->request->why ? ONLY_REPORTED " " BATCH_ATTRIBUTES : ONLY_REPORTED, s->err);

    cli_progress(s->cli, "Reading the jobs");
    for (size_t i = 0; rc == 0 && i < s->of_jobs.names.count; i++)
        rc = lq_names_add(&wanted.names, lq_name_str(s->of_jobs.names.items[i]), s->err);
    query.projection = whole ? NULL : &wanted.names;
    s->jobs.count = 0;
    if (rc == 0)
        rc = (queue = lq_queue_read(s->schedd, s->err))
                 ? lq_queue_jobs(queue, &query, s->store, &s->jobs, s->err)
                 : -1;
    lq_queue_close(queue);
    free(wanted.names.items);
    return rc;
}

static int group(struct ba_study *s, const lq_ads *jobs)
{
    bool ranks = s->request->rank || s->request->unqueued;

    if (lq_group_jobs(jobs, &s->of_jobs, &s->groups, &s->of_slots, s->err) < 0)
        return -1;
    for (size_t i = 0; i < s->groups.count && !ranks; i++)
        ranks = lq_has_rank(s->groups.items[i].ad);
    if (!ranks || s->knows_ranks)
        return 0;
    return ba_learn_ranks(s) < 0 ? -1
                                 : lq_wanted_at_first(&s->negotiation, &s->of_jobs, &s->of_slots, s->err);
}

static int sample_clusters(struct ba_study *s)
{
    lq_query query = s->query;
    lq_ads clusters = { 0 };

    query.projection = &s->of_jobs.names;
    query.limit = SAMPLED_CLUSTERS;

    int rc =
        lq_schedd_clusters(s->schedd, &query, s->store, &clusters, s->err) < 0 ? -1 : group(s, &clusters);

    free(clusters.items);
    return rc;
}

/* Leaves in *fetched how much of the jobs is in hand. */
static int first_look(struct ba_study *s, size_t *fetched)
{
    if (!s->given && (!s->query.ids || lq_ids_size(s->query.ids) > FEW_JOBS))
        return sample_clusters(s);
    *fetched = WHOLE;
    for (size_t i = 0; s->given && i < s->given->count; i++)
        if (!LQ_PUSH(&s->jobs, s->given->items[i]))
            return lq_fail_memory(s->err);
    return !s->given && fetch_jobs(s, true) < 0 ? -1 : group(s, &s->jobs);
}

static int settle(struct ba_study *s, size_t of_jobs, size_t of_slots)
{
    do {
        if (of_slots < extent(&s->of_slots)) {
            of_slots = extent(&s->of_slots);
            if (fetch_slots(s) < 0)
                return -1;
        }
        if (lq_wanted_by_slots(&s->slots, &s->of_jobs, &s->of_slots, s->err) < 0)
            return -1;
        if (of_jobs < extent(&s->of_jobs)) {
            of_jobs = extent(&s->of_jobs);
            if (fetch_jobs(s, s->of_jobs.all) < 0)
                return -1;
        }
        if (group(s, &s->jobs) < 0)
            return -1;
    } while (of_jobs < extent(&s->of_jobs) || of_slots < extent(&s->of_slots));
    return 0;
}

static int match_on_schedd(struct ba_study *s)
{
    lq_buf constraint = { 0 };
    lq_ads found = { 0 };
    int rc = 0;

    if (s->schedd && !s->request->source.slotads) {
        lq_buf_text(&constraint, "Name == ");
        lq_expr_print_string(&constraint, lq_str_of(lq_schedd_name(s->schedd)));
        rc = lq_buf_check(&constraint, s->err) < 0
                 ? -1
                 : ba_ask_pool(s, LQ_SCHEDD_ADS, lq_buf_cstr(&constraint), NULL, &found);
    }
    if (rc == 0 && !(s->on_schedd = lq_matcher_of_schedd(s->store, found.count > 0 ? found.items[0] : NULL,
                                                         &s->submit, s->err)))
        rc = -1;
    lq_buf_free(&constraint);
    free(found.items);
    return rc;
}

static int make_matchers(struct ba_study *s)
{
    cli_progress(s->cli, "Analysing %zu jobs", s->jobs.count);
    lq_matcher_free(s->matcher);
    s->matcher = lq_matcher_new(s->store, &s->slots, &s->negotiation, &s->submit, s->err);
    for (size_t i = 0; s->matcher && !s->on_schedd && i < s->groups.count; i++)
        if (lq_runs_on_schedd(s->groups.items[i].ad) && match_on_schedd(s) < 0)
            return -1;
    return s->matcher ? 0 : -1;
}

int ba_gather(struct ba_study *s)
{
    size_t of_jobs = NOT_FETCHED;

    if ((!s->store && !(s->store = lq_store_new(s->err))) || ba_learn_gates(s) < 0 ||
        lq_wanted_at_first(&s->negotiation, &s->of_jobs, &s->of_slots, s->err) < 0 ||
        first_look(s, &of_jobs) < 0)
        return -1;
    if (of_jobs == WHOLE && s->jobs.count == 0)
        return 0;
    if ((s->request->source.slotads && read_slots(s) < 0) ||
        settle(s, of_jobs, s->request->source.slotads ? WHOLE : NOT_FETCHED) < 0 || ba_learn_limits(s) < 0)
        return -1;
    if (s->slots.count == 0 && slot_constraint(s))
        return lq_fail(s->err, LQ_E_INPUT,
                       "no slot meets -machine or -mconstraint; a dynamic slot counts as part of its parent");
    return ba_learn_submit(s) < 0 ? -1 : make_matchers(s);
}

int ba_gather_more(struct ba_study *s)
{
    if (!s->matcher || s->of_slots.all || !lq_matcher_wants_whole_ads(s->matcher))
        return 0;
    s->of_slots.all = true;
    return fetch_slots(s) < 0 || make_matchers(s) < 0 ? -1 : 1;
}

lq_matcher *ba_matcher_for(const struct ba_study *s, const lq_ad *job)
{
    return s->on_schedd && lq_runs_on_schedd(job) ? s->on_schedd : s->matcher;
}

int ba_glance(const struct ba_study *s, size_t group, lq_analysis *analysis)
{
    const lq_ad *job = s->groups.items[group].ad;
    lq_verdict verdict;

    if (!lq_verdict_by_status(job, &verdict) || verdict == LQ_HELD)
        return lq_analyze(ba_matcher_for(s, job), job, analysis, s->err);
    *analysis = (lq_analysis){ .job = job, .verdict = verdict, .outlook = verdict };
    return 0;
}

void ba_study_free(struct ba_study *s)
{
    lq_matcher_free(s->matcher);
    lq_matcher_free(s->on_schedd);
    lq_negotiator_free(s->negotiator);
    lq_job_groups_free(&s->groups);
    free(s->negotiation.limits.items);
    free(s->submit.appended.items);
    free(s->of_jobs.names.items);
    free(s->of_slots.names.items);
    free(s->jobs.items);
    free(s->slots.items);
    lq_store_free(s->store);
}
