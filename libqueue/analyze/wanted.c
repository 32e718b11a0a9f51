/* Which attributes must be fetched of each side, and which jobs can be analysed as one. */
#include <stdlib.h>

#include "analyze/reads.h"
#include "queue/analyze.h"

enum { HELD = 5 };

#define OF_ANY_JOB                                                                                           \
    "Requirements Rank RequestCpus RequestMemory RequestDisk RequestGPUs RequireGPUs GPUsMinCapability "     \
    "GPUsMaxCapability GPUsMinMemory GPUsMinRuntime Owner JobStatus JobUniverse GridResource "               \
    "OtherJobRemoveRequirements ConcurrencyLimits JobCoolDownExpiration HoldReason HoldReasonCode "          \
    "HoldReasonSubCode JobMaterializeDigestFile"

/* A daemon follows the references of each name anew, so those that Requirements brings are not listed. */
#define OF_ANY_SLOT                                                                                          \
    "Name State Offline Draining PartitionableSlot MachineResources Requirements Rank CurrentRank Cpus "     \
    "Memory Disk GPUs TotalSlotCpus TotalSlotMemory TotalSlotDisk TotalSlotGPUs DedicatedScheduler"

static void want(lq_tracer *tracer, lq_wanted *wanted, const lq_name *name)
{
    lq_must_have_memory(&tracer->guard, lq_names_has(&wanted->names, name) || LQ_PUSH(&wanted->names, name));
}

static void want_all(lq_tracer *tracer, lq_wanted *wanted, const lq_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        want(tracer, wanted, names->items[i]);
}

typedef struct {
    lq_tracer tracer;
    lq_wanted *of_jobs, *of_slots;
    const lq_negotiation *negotiation;
    const lq_ads *ads;
    lq_job_groups *groups;
} survey;

static int guarded(survey *s, void (*work)(survey *), lq_error *err)
{
    LQ_GUARD(&s->tracer.guard, err);
    work(s);
    return 0;
}

static int run(survey *s, void (*work)(survey *), lq_error *err)
{
    lq_tracer_init(&s->tracer);

    int rc = guarded(s, work, err);

    lq_tracer_free(&s->tracer);
    return rc;
}

static void want_for_setting(survey *s, const lq_expr *expr, lq_wanted *own, lq_wanted *other)
{
    if (!expr)
        return;

    const lq_reads *reads = lq_reads_of(&s->tracer, expr);

    want_all(&s->tracer, own, &reads->own);
    want_all(&s->tracer, own, &reads->bare);
    want_all(&s->tracer, other, &reads->other);
    want_all(&s->tracer, other, &reads->bare);
    if (reads->traits & LQ_READS_ANYTHING)
        own->all = other->all = true;
}

static void survey_negotiation(survey *s)
{
    want_for_setting(s, s->negotiation->job_constraint, s->of_jobs, s->of_jobs);
    want_for_setting(s, s->negotiation->slot_constraint, s->of_slots, s->of_slots);
    want_for_setting(s, s->negotiation->pre_job_rank, s->of_slots, s->of_jobs);
    want_for_setting(s, s->negotiation->post_job_rank, s->of_slots, s->of_jobs);
}

int lq_wanted_at_first(const lq_negotiation *negotiation, lq_wanted *of_jobs, lq_wanted *of_slots,
                       lq_error *err)
{
    if (lq_names_add_list(&of_jobs->names, OF_ANY_JOB, err) < 0 ||
        lq_names_add_list(&of_slots->names, OF_ANY_SLOT, err) < 0)
        return -1;
    return run(&(survey){ .of_jobs = of_jobs, .of_slots = of_slots, .negotiation = negotiation },
               survey_negotiation, err);
}

static void want_size(survey *s, lq_str tag)
{
    want(&s->tracer, s->of_slots, lq_joined_name(&s->tracer.kept, "", tag));
    want(&s->tracer, s->of_slots, lq_joined_name(&s->tracer.kept, "TotalSlot", tag));
}

static void survey_resources(survey *s, const lq_attr *resources)
{
    lq_str rest = { 0 }, tag;

    lq_attr_string(resources, &rest);
    while (rest.len > 0 && lq_str_next_item(&rest, ", ", &tag))
        if (lq_names_has(&s->of_slots->names, lq_joined_name(&s->tracer.kept, "", tag)))
            want_size(s, tag);
}

static void survey_formula(survey *s, const lq_ad *slot, const lq_name *name)
{
    lq_trace *trace = &s->tracer.trace;

    lq_trace_start(trace, slot);
    lq_trace_names(&s->tracer, trace, &(lq_names){ &name, 1, 1 });
    lq_trace_follow(&s->tracer, trace);
    want_all(&s->tracer, s->of_jobs, &trace->other);
    if (trace->traits & LQ_READS_ANYTHING)
        s->of_jobs->all = s->of_slots->all = true;
}

static void survey_slots(survey *s)
{
    lq_tracer *tracer = &s->tracer;
    const lq_name *resources = lq_joined_name(&tracer->kept, "MachineResources", LQ_STR(""));
    const lq_attr *last_resources = NULL;
    size_t count = s->of_slots->names.count;
    struct {
        const lq_attr *attr;
        bool is_formula;
    } *columns = lq_take(&tracer->kept, count, sizeof *columns);

    for (size_t i = 0; i < s->ads->count; i++) {
        const lq_ad *slot = lq_walk_to(s->ads, i);

        if (lq_ad_get(slot, resources) != last_resources)
            survey_resources(s, last_resources = lq_ad_get(slot, resources));
        for (size_t k = 0; k < count; k++) {
            const lq_attr *attr = lq_ad_get(slot, s->of_slots->names.items[k]);

            if (attr != columns[k].attr)
                columns[k].is_formula = lq_formula_of(tracer, columns[k].attr = attr);
            if (columns[k].is_formula)
                survey_formula(s, slot, s->of_slots->names.items[k]);
        }
    }
}

int lq_wanted_by_slots(const lq_ads *slots, lq_wanted *of_jobs, lq_wanted *of_slots, lq_error *err)
{
    return run(&(survey){ .of_jobs = of_jobs, .of_slots = of_slots, .ads = slots }, survey_slots, err);
}

/* A request is no formula, but it calls for the size of its resource, and a filter for the devices. */
static void survey_requests(survey *s, const lq_ad *job, const lq_names *read_of_slots)
{
    for (size_t i = 0; i < lq_ad_count(job); i++) {
        lq_str name = lq_name_str(lq_ad_name_at(job, i)), tag;

        if (lq_is_word(name, "RequireGPUs"))
            lq_must(&s->tracer.guard,
                    lq_names_add_list(&s->of_slots->names, "AvailableGPUs", s->tracer.guard.err) == 0);
        else if (lq_request_tag(name, &tag) && !lq_request_is_basic(tag) &&
                 lq_names_has(read_of_slots, lq_joined_name(&s->tracer.kept, "", tag)))
            want_size(s, tag);
    }
}

/* Give the held jobs new classes, by their usage too. Returns how many classes there then are. */
static size_t split_held(survey *s, lq_split *split)
{
    lq_space *space = &s->tracer.kept;
    const lq_name *status = lq_joined_name(space, "JobStatus", LQ_STR(""));
    lq_names names = { 0 };
    lq_ads held = { 0 };

    for (size_t i = 0; i < s->ads->count; i++) {
        int64_t value;

        if (lq_attr_int(lq_ad_get(lq_walk_to(s->ads, i), status), &value) && value == HELD)
            LQ_APPEND(space, &held, s->ads->items[i]);
    }
    for (size_t i = 0; i < s->of_jobs->names.count; i++)
        LQ_APPEND(space, &names, s->of_jobs->names.items[i]);
    for (lq_str rest = LQ_STR(LQ_USAGE_ATTRIBUTES), name; lq_str_next_item(&rest, " ", &name);)
        LQ_APPEND(space, &names, lq_joined_name(space, "", name));

    const lq_split *finer = lq_split_ads(&s->tracer, &held, &names, s->of_jobs->all);

    for (size_t i = 0, next = 0; next < held.count; i++)
        if (s->ads->items[i] == held.items[next])
            split->class_of[i] = (uint32_t)split->classes.count + finer->class_of[next++];
    return split->classes.count + finer->classes.count;
}

static void survey_jobs(survey *s)
{
    lq_split *split = lq_split_ads(&s->tracer, s->ads, &s->of_jobs->names, s->of_jobs->all);
    uint32_t *numbers = lq_take(&s->tracer.kept, split_held(s, split), sizeof *numbers); /* from 1 */
    lq_job_groups *groups = s->groups;
    lq_guard *guard = &s->tracer.guard;

    want_all(&s->tracer, s->of_slots, &split->other);
    s->of_slots->all |= (split->traits & LQ_READS_ANYTHING) != 0;
    groups->group_of = malloc((s->ads->count + 1) * sizeof *groups->group_of);
    lq_must_have_memory(guard, groups->group_of);
    for (size_t i = 0; i < s->ads->count; i++) {
        const lq_ad *job = lq_walk_to(s->ads, i);
        uint32_t *number = &numbers[split->class_of[i]];
        lq_job_id id;

        if (*number == 0) {
            *number = (uint32_t)groups->count + 1;
            lq_must_have_memory(guard, LQ_PUSH(groups, (lq_job_group){ .ad = job }));
            survey_requests(s, job, &split->other);
        }

        uint32_t index = groups->group_of[i] = *number - 1;

        groups->items[index].count++;
        if (lq_ad_job_id(job, &id))
            lq_must(guard, lq_ids_add(&groups->items[index].ids,
                                      (lq_id_range){ id.cluster, id.proc, id.proc }, guard->err) == 0);
    }
    for (size_t i = 0; i < groups->count; i++)
        lq_ids_normalize(&groups->items[i].ids);
}

int lq_group_jobs(const lq_ads *jobs, const lq_wanted *of_jobs, lq_job_groups *groups, lq_wanted *of_slots,
                  lq_error *err)
{
    lq_wanted wanted = *of_jobs;

    lq_job_groups_free(groups);
    return run(&(survey){ .of_jobs = &wanted, .of_slots = of_slots, .ads = jobs, .groups = groups },
               survey_jobs, err);
}

void lq_job_groups_free(lq_job_groups *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free(groups->items[i].ids.items);
    free(groups->items);
    free(groups->group_of);
    *groups = (lq_job_groups){ 0 };
}
