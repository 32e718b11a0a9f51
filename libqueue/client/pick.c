/* A few listed jobs, fetched by id and made to look as a walk of the queue would have given them. */
#include <stdlib.h>
#include <time.h>

#include "client/queue.h"

/* Each request costs the schedd about as much as walking past a hundred jobs. */
enum { MAX_REQUESTS = 256 };

typedef struct {
    lq_queue *queue;
    const lq_query_text *text;
    lq_store *store;
    lq_job_id ids[MAX_REQUESTS];
    size_t count;
    lq_names wanted; /* empty for whole ads */
    lq_error *err;
} picker;

static bool list_ids(picker *state, const lq_ids *ids, size_t requests_each)
{
    if (lq_ids_size(ids) > MAX_REQUESTS || lq_ids_size(ids) * requests_each > MAX_REQUESTS)
        return false;
    for (size_t i = 0; i < ids->count; i++)
        for (int64_t proc = ids->items[i].first; proc <= ids->items[i].last; proc++)
            if (proc >= 0 && ids->items[i].cluster > 0)
                state->ids[state->count++] = (lq_job_id){ ids->items[i].cluster, (int32_t)proc };
    return true;
}

static int add_references(const lq_attr *attr, lq_names *names, lq_error *err)
{
    const lq_expr *expr = lq_attr_expr(attr, NULL);

    return expr ? lq_expr_refs(expr, LQ_REF_BARE | LQ_REF_MY, names, err) : 0;
}

static int add_names(lq_names *names, const lq_names *more, lq_error *err)
{
    for (size_t i = 0; i < more->count; i++)
        if (lq_names_add(names, lq_name_str(more->items[i]), err) < 0)
            return -1;
    return 0;
}

static int keep_line(lq_attrs *lines, const lq_attr *attr, lq_error *err)
{
    return !attr ? -1 : LQ_PUSH(lines, attr) ? 0 : lq_fail_memory(err);
}

/* Read the replies about names[first] to names[end - 1] of one job, and add what those refer to. */
static int read_values(picker *state, lq_names *names, size_t first, size_t end, lq_attrs *lines)
{
    lq_stream *stream = state->queue->stream;

    for (size_t i = first; i < end; i++) {
        if (lq_queue_outcome(state->queue).value >= 0) {
            const lq_attr *attr = lq_attr_from_text(state->store, lq_name_str(names->items[i]),
                                                    lq_get_string(stream), state->err);

            if (keep_line(lines, attr, state->err) < 0 || add_references(attr, names, state->err) < 0)
                return -1;
        }
        lq_get_end(stream);
    }
    return 0;
}

/* On a writer jobs are put together attribute by attribute, one round trip for each level of references. */
static int assemble(picker *state, lq_ads *ads)
{
    lq_attrs lines[MAX_REQUESTS] = { 0 };
    lq_names names = { 0 };
    int rc = add_names(&names, &state->wanted, state->err);

    if (rc == 0 && state->text->parsed)
        rc = lq_expr_refs(state->text->parsed, LQ_REF_BARE | LQ_REF_MY, &names, state->err);
    for (size_t first = 0, end; rc == 0 && first < (end = names.count); first = end) {
        for (size_t job = 0; job < state->count; job++)
            for (size_t i = first; i < end; i++) {
                lq_queue_ask(state->queue, LQ_ASK_GET, state->ids[job]);
                lq_put_string(state->queue->stream, lq_name_str(names.items[i]));
                lq_put_end(state->queue->stream);
            }
        for (size_t job = 0; rc == 0 && job < state->count; job++)
            rc = read_values(state, &names, first, end, &lines[job]);
    }
    for (size_t job = 0; job < state->count; job++) {
        /* A job that exists has a ProcId at least. */
        if (rc == 0 && lines[job].count > 0) {
            const lq_ad *ad = lq_ad_new(state->store, lines[job].items, lines[job].count, state->err);

            lq_keep_ad(state->queue->stream, ads, ad);
            rc = ad ? 0 : -1;
        }
        free(lines[job].items);
    }
    free(names.items);
    return rc;
}

/* eval() can read attributes that nothing names, and that we have therefore not fetched. */
static bool may_call_eval(const picker *state, const lq_ads *ads)
{
    bool found = strcasestr(state->text->query->constraint, "eval");

    for (size_t i = 0; i < ads->count; i++)
        for (size_t k = 0; k < lq_ad_count(ads->items[i]) && !found; k++)
            found = strcasestr(lq_attr_text(lq_ad_attr_at(ads->items[i], k)).ptr, "eval");
    return found;
}

/* The wanted attributes and, as the schedd would add them, those that they refer to. */
static const lq_ad *project(picker *state, const lq_ad *job, const lq_attr *server_time)
{
    lq_names names = { 0 };
    lq_attrs lines = { 0 };
    int rc = add_names(&names, &state->wanted, state->err);

    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        const lq_attr *attr = lq_ad_get(job, names.items[i]);

        if (!attr)
            continue;
        attr = lq_attr_from_text(state->store, lq_name_str(names.items[i]), lq_attr_text(attr), state->err);
        rc = keep_line(&lines, attr, state->err) < 0 ? -1 : add_references(attr, &names, state->err);
    }
    job = rc == 0 && keep_line(&lines, server_time, state->err) == 0
              ? lq_ad_new(state->store, lines.items, lines.count, state->err)
              : NULL;
    free(names.items);
    free(lines.items);
    return job;
}

static int keep_matches(picker *state, lq_ads *ads, lq_ads *jobs)
{
    lq_buf line = { 0 };

    lq_buf_printf(&line, "ServerTime = %lld", (long long)time(NULL));

    const lq_attr *now = lq_buf_check(&line, state->err) < 0
                             ? NULL
                             : lq_attr_from_line(state->store, lq_buf_view(&line), state->err);
    int rc = now ? lq_ads_select(ads, NULL, state->text->query->constraint, state->store, state->err) : -1;

    for (size_t i = 0; rc == 0 && i < ads->count; i++) {
        const lq_ad *job = ads->items[i];

        job = state->wanted.count > 0 ? project(state, job, now)
                                      : lq_ad_changed(state->store, job, &now, 1, NULL, 0, state->err);
        lq_keep_ad(state->queue->stream, jobs, job);
        rc = job ? 0 : -1;
    }
    lq_buf_free(&line);
    return rc;
}

static int pick(picker *state, lq_ads *jobs)
{
    bool writes = state->queue->writes;
    lq_ads ads = { 0 };
    int rc = 0;

    if (!list_ids(state, state->text->query->ids, writes ? state->wanted.count : 1))
        return 0;
    if (writes)
        rc = assemble(state, &ads);
    else
        lq_queue_fetch(state->queue, state->ids, state->count, state->store, &ads);
    if (rc == 0 && !(writes && state->text->parsed && may_call_eval(state, &ads)))
        rc = keep_matches(state, &ads, jobs) < 0 ? -1 : 1;
    free(ads.items);
    return rc;
}

int lq_queue_pick(lq_queue *queue, const lq_query_text *text, lq_store *store, lq_ads *jobs, lq_error *err)
{
    picker state = { .queue = queue, .text = text, .store = store, .err = err };
    lq_str names = { text->projection.data, text->projection.len };
    int rc = 0;

    if (!text->query->ids || (queue->writes && names.len == 0))
        return 0;
    for (lq_str name; rc == 0 && names.len > 0 && lq_str_next_item(&names, " ", &name);)
        rc = lq_names_add(&state.wanted, name, err);
    if (rc == 0)
        rc = pick(&state, jobs);
    free(state.wanted.items);
    return rc;
}
