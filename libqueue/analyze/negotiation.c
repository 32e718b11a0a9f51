/* The negotiator's settings, and concurrency limits. */
#include <ctype.h>
#include <stdlib.h>

#include "analyze/matcher.h"

typedef struct {
    lq_store *store;
    lq_setting_source *source;
    void *context;
    lq_error *err;
} settings;

static int read_expr(const settings *s, const char *name, const lq_expr **expr)
{
    const char *text = NULL;

    if (s->source(s->context, name, &text, s->err) < 0)
        return -1;
    *expr = text ? lq_expr_parse(s->store, lq_str_of(text), LQ_SYNTAX_OLD, s->err) : NULL;
    return text && !*expr ? lq_fail_prefix(s->err, "the negotiator's %s", name) : 0;
}

/* It leaves *number alone if the setting gives none. */
static int read_number(const settings *s, const char *name, double *number)
{
    const lq_expr *expr;

    if (read_expr(s, name, &expr) < 0)
        return -1;
    if (expr) {
        lq_value value = lq_eval(expr, NULL, NULL, lq_store_arena(s->store));

        *number = isnan(lq_number_of(&value)) ? *number : lq_number_of(&value);
    }
    return 0;
}

static int read_flag(const settings *s, const char *name, bool *flag)
{
    double number = 0;
    int rc = read_number(s, name, &number);

    *flag = number != 0;
    return rc;
}

int lq_negotiation_gates(lq_negotiation *negotiation, lq_store *store, lq_setting_source *source,
                         void *context, lq_error *err)
{
    const settings s = { store, source, context, err };

    if (read_expr(&s, "NEGOTIATOR_SLOT_CONSTRAINT", &negotiation->slot_constraint) < 0 ||
        read_expr(&s, "NEGOTIATOR_JOB_CONSTRAINT", &negotiation->job_constraint) < 0)
        return -1;
    return read_flag(&s, "NEGOTIATOR_CONSIDER_PREEMPTION", &negotiation->preempts);
}

int lq_negotiation_ranks(lq_negotiation *negotiation, lq_store *store, lq_setting_source *source,
                         void *context, lq_error *err)
{
    const settings s = { store, source, context, err };

    if (read_expr(&s, "NEGOTIATOR_PRE_JOB_RANK", &negotiation->pre_job_rank) < 0 ||
        read_expr(&s, "NEGOTIATOR_POST_JOB_RANK", &negotiation->post_job_rank) < 0 ||
        read_flag(&s, "NEGOTIATOR_DEPTH_FIRST", &negotiation->depth_first) < 0)
        return -1;
    return read_flag(&s, "NEGOTIATOR_IGNORE_JOB_RANKS", &negotiation->ignores_job_ranks);
}

static lq_str limits_of(const lq_ad *ad)
{
    lq_str list = LQ_STR("");

    lq_attr_string(lq_ad_find(ad, "ConcurrencyLimits"), &list);
    return list;
}

static bool is_limit_name(lq_str name)
{
    for (size_t i = 0; i < name.len; i++)
        if (!isalnum((unsigned char)name.ptr[i]) && name.ptr[i] != '_' && name.ptr[i] != '.')
            return false;
    return name.len > 0;
}

/* Cut the next NAME[:AMOUNT] off the list, which ends in a NUL. The negotiator ignores bad names too. */
static bool next_limit(lq_str *list, lq_str *name, double *amount)
{
    while (lq_str_next_item(list, ", \t", name)) {
        const char *colon = memchr(name->ptr, ':', name->len);

        *amount = colon ? strtod(colon + 1, NULL) : 1;
        *amount = *amount > 0 ? *amount : 1;
        name->len = colon ? (size_t)(colon - name->ptr) : name->len;
        if (is_limit_name(*name))
            return true;
    }
    return false;
}

static lq_limit *find_limit(const lq_negotiation *negotiation, lq_str name)
{
    for (size_t i = 0; i < negotiation->limits.count; i++)
        if (lq_is_word(name, negotiation->limits.items[i].name))
            return &negotiation->limits.items[i];
    return NULL;
}

/* The most particular setting that is defined. */
static int read_cap(const settings *s, lq_limit *limit)
{
    const char *dot = strrchr(limit->name, '.');
    lq_buf own = { 0 }, family = { 0 };
    int rc;

    lq_buf_printf(&own, "%s_LIMIT", limit->name);
    lq_buf_printf(&family, "CONCURRENCY_LIMIT_DEFAULT_%.*s", dot ? (int)(dot - limit->name) : 0, limit->name);
    limit->cap = NAN;
    rc =
        own.failed || family.failed ? lq_fail_memory(s->err) : read_number(s, lq_buf_cstr(&own), &limit->cap);
    if (rc == 0 && isnan(limit->cap) && dot)
        rc = read_number(s, lq_buf_cstr(&family), &limit->cap);
    if (rc == 0 && isnan(limit->cap)) {
        limit->cap = INFINITY;
        rc = read_number(s, "CONCURRENCY_LIMIT_DEFAULT", &limit->cap);
    }
    lq_buf_free(&own);
    lq_buf_free(&family);
    return rc;
}

int lq_negotiation_limits(lq_negotiation *negotiation, lq_store *store, const lq_ad *job,
                          lq_setting_source *source, void *context, lq_error *err)
{
    double amount;

    for (lq_str list = limits_of(job), name; next_limit(&list, &name, &amount);) {
        if (find_limit(negotiation, name))
            continue;

        lq_limit limit = { .name = lq_arena_text(lq_store_arena(store), name) };

        if (limit.name && read_cap(&(settings){ store, source, context, err }, &limit) < 0)
            return -1;
        if (!limit.name || !LQ_PUSH(&negotiation->limits, limit))
            return lq_fail_memory(err);
    }
    return 0;
}

void lq_negotiation_use(lq_negotiation *negotiation, const lq_ads *slots)
{
    double amount;

    for (size_t i = 0; i < slots->count; i++)
        for (lq_str list = limits_of(slots->items[i]), name; next_limit(&list, &name, &amount);) {
            lq_limit *limit = find_limit(negotiation, name);

            if (limit)
                limit->used += amount;
        }
}

double lq_limits_room(const lq_negotiation *negotiation, const lq_ad *job, const lq_limit **tightest,
                      double *asked)
{
    double least = INFINITY, amount;

    for (lq_str list = limits_of(job), name; next_limit(&list, &name, &amount);) {
        const lq_limit *limit = find_limit(negotiation, name);
        double room = !limit                ? INFINITY
                      : amount > limit->cap ? -1
                                            : fmax(floor((limit->cap - limit->used) / amount), 0);

        if (room < least) {
            least = room;
            *tightest = limit;
            *asked = amount;
        }
    }
    return least;
}
