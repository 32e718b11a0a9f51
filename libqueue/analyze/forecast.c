/*
 * One negotiation cycle. The negotiator matches each slot once, to the next job in line. The schedd then
 * deals the jobs that are left among the partitionable slots that their owner has been given, whatever their
 * rank. Depth-first, the negotiator counts on that, and leaves each slot all the jobs that it will hold.
 */
#include "analyze/matcher.h"

/* The startd rounds each request up to a multiple of these. */
static const double quanta[] = {
    [LQ_DISK] = 1024, [LQ_MEMORY] = 128, [LQ_CPUS] = 1, [LQ_OTHER_RESOURCE] = 1
};

typedef struct {
    const lq_name *resource;
    double amount;
} share;

typedef struct {
    share *items;
    size_t count, cap;
} shares;

typedef struct {
    size_t slot;
    const lq_attr *owner;
    shares used;
} claim;

typedef struct {
    lq_matcher *m;
    lq_word64 *unmatched;
    struct {
        claim *items; /* in the order of their matches */
        size_t count, cap;
    } claims;
} cycle;

/* What one group can put on one claim. */
typedef struct {
    size_t claim, room, jobs;
} hand;

typedef struct {
    hand *items;
    size_t count, cap;
} hands;

static shares needs_of(lq_matcher *m, const lq_ad *job)
{
    shares needs = { 0 };

    for (size_t i = 0; i < lq_ad_count(job); i++) {
        const lq_name *name = lq_ad_name_at(job, i);
        lq_str tag;

        if (!lq_request_tag(lq_name_str(name), &tag))
            continue;

        double quantum = quanta[lq_resource_of(tag)], asked = lq_number_in(m, job, name);

        if (asked > 0)
            LQ_APPEND(&m->work, &needs,
                      (share){ lq_joined_name(&m->work, "", tag), ceil(asked / quantum) * quantum });
    }
    return needs;
}

static double *used_of(lq_matcher *m, claim *c, const lq_name *resource)
{
    size_t i = 0;

    while (i < c->used.count && c->used.items[i].resource->key != resource->key)
        i++;
    if (i == c->used.count)
        LQ_APPEND(lq_kept(m), &c->used, (share){ resource, 0 });
    return &c->used.items[i].amount;
}

/* How many more such jobs the slot holds, up to `most`. */
static size_t room_in(lq_matcher *m, claim *c, const shares *needs, size_t most)
{
    const lq_ad *slot = lq_slot_view(m, c->slot, LQ_NOW);
    double room = lq_is_set(m, slot, LQ_A_PARTITIONABLE) ? (double)most : 0;

    for (size_t i = 0; i < needs->count && room >= 1; i++) {
        const share *need = &needs->items[i];

        room = fmin(room,
                    (lq_number_in(m, slot, need->resource) - *used_of(m, c, need->resource)) / need->amount);
    }
    return room >= 1 ? (size_t)room : 0;
}

/* Returns how many jobs are left. */
static size_t negotiate(cycle *c, const lq_analysis *a, const shares *needs, size_t left, hands *dealt)
{
    lq_matcher *m = c->m;
    lq_word64 *open = lq_set_copy(m, &m->work, a->fits);
    lq_ranking ranking = { 0 };

    lq_set_keep(m, open, c->unmatched);
    lq_order_slots(m, a->job, open, left, &ranking);
    for (size_t i = 0; i < ranking.count && left > 0; i++) {
        claim made = { ranking.best[i].slot, lq_ad_find(a->job, "Owner") };
        /* A request that fits only without rounding is granted as it is. */
        size_t room = room_in(m, &made, needs, left);
        hand h = { c->claims.count, room + !room, m->negotiation->depth_first ? room + !room : 1 };

        c->unmatched[made.slot / LQ_WORD_BITS] &= ~((lq_word64)1 << made.slot % LQ_WORD_BITS);
        LQ_APPEND(lq_kept(m), &c->claims, made);
        LQ_APPEND(&m->work, dealt, h);
        left -= h.jobs;
    }
    return left;
}

static void add_earlier_claims(cycle *c, const lq_analysis *a, const shares *needs, size_t count, size_t left,
                               hands *dealt)
{
    const lq_attr *owner = lq_ad_find(a->job, "Owner");

    for (size_t i = 0, found = 0; i < count && found < left; i++) {
        claim *earlier = &c->claims.items[i];
        size_t room = earlier->owner == owner && lq_bit(a->fits, earlier->slot)
                          ? room_in(c->m, earlier, needs, left)
                          : 0;

        if (room > 0)
            LQ_APPEND(&c->m->work, dealt, (hand){ i, room, 0 });
        found += room > 0;
    }
}

static void deal_leftovers(hands *dealt, size_t left)
{
    for (size_t before = 0; left > 0 && left != before;) {
        before = left;
        for (size_t i = 0; i < dealt->count && left > 0; i++)
            if (dealt->items[i].jobs < dealt->items[i].room) {
                dealt->items[i].jobs++;
                left--;
            }
    }
}

static void record(cycle *c, const lq_ad *job, const shares *needs, const hands *dealt, lq_forecast *forecast)
{
    lq_matcher *m = c->m;
    const lq_name *gpus = lq_joined_name(&m->work, "GPUs", LQ_STR(""));
    bool plain = !(lq_number_in(m, job, m->names[LQ_A_REQUEST_GPUS]) > 0);

    for (size_t i = 0; i < dealt->count; i++) {
        claim *taken = &c->claims.items[dealt->items[i].claim];
        size_t jobs = dealt->items[i].jobs;

        if (jobs == 0)
            continue;
        for (size_t k = 0; k < needs->count; k++)
            *used_of(m, taken, needs->items[k].resource) += needs->items[k].amount * (double)jobs;
        LQ_APPEND(lq_kept(m), forecast, (lq_placement){ taken->slot, jobs });
        forecast->placed += jobs;
        if (plain && lq_number_in(m, lq_slot_view(m, taken->slot, LQ_EMPTY), gpus) > 0)
            forecast->on_gpus += jobs;
    }
}

static void place_group(cycle *c, const lq_job_group *group, lq_forecast *forecast)
{
    lq_matcher *m = c->m;
    size_t earlier = c->claims.count;
    lq_analysis a;
    hands dealt = { 0 };

    if (lq_verdict_by_status(group->ad, &a.verdict) || lq_runs_on_schedd(group->ad))
        return;
    lq_start_work(m);
    lq_judge(m, group->ad, &a);
    if (a.verdict != LQ_CAN_RUN)
        return;

    const shares needs = needs_of(m, group->ad);
    double allowed = lq_limits_room(m->negotiation, group->ad, &a.limit, &a.limit_asked);
    size_t left = negotiate(c, &a, &needs, (size_t)fmin((double)group->count, allowed), &dealt);

    add_earlier_claims(c, &a, &needs, earlier, left, &dealt);
    deal_leftovers(&dealt, left);
    record(c, group->ad, &needs, &dealt, forecast);
}

LQ_GUARDED static lq_forecast *run_cycle(lq_matcher *m, const lq_job_groups *groups)
{
    cycle c = { m, lq_set_copy(m, lq_kept(m), m->real) };
    lq_forecast *forecasts = lq_take(lq_kept(m), groups->count, sizeof *forecasts);

    for (size_t i = 0; i < groups->count; i++)
        place_group(&c, &groups->items[i], &forecasts[i]);
    return forecasts;
}

int lq_forecast_cycle(lq_matcher *m, const lq_job_groups *groups, lq_forecast **forecasts, lq_error *err)
{
    LQ_GUARD(&m->tracer.guard, err);
    *forecasts = run_cycle(m, groups);
    return 0;
}
