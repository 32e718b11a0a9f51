/* Learning how the negotiator and the site's submit are set up. */
#include <stdlib.h>

#include "better-analyze/study.h"

static int ask(void *context, const char *name, const char **value, lq_error *err)
{
    struct ba_study *s = context;

    if (s->negotiator)
        return lq_negotiator_setting(s->negotiator, name, s->store, value, err);
    *value = lq_negotiator_default(name);
    return 0;
}

/* The analysis goes on without a negotiator that does not answer. */
static int give_up(struct ba_study *s)
{
    if (s->err->code == LQ_E_MEMORY || s->err->code == LQ_E_CANCELLED)
        return -1;
    lq_negotiator_free(s->negotiator);
    s->negotiator = NULL;
    s->assumed = "the negotiator did not answer";
    return 0;
}

typedef int settings_reader(lq_negotiation *, lq_store *, lq_setting_source *, void *, lq_error *);

static int learn(struct ba_study *s, settings_reader *read)
{
    if (s->negotiator && read(&s->negotiation, s->store, ask, s, s->err) == 0)
        return 0;
    return s->negotiator && give_up(s) < 0 ? -1 : read(&s->negotiation, s->store, ask, s, s->err);
}

static int find_negotiator(struct ba_study *s)
{
    lq_ads found = { 0 };
    int rc = ba_ask_pool(s, LQ_NEGOTIATOR_ADS, NULL, "MyAddress", &found);

    s->negotiators = found.count;
    if (rc == 0 && found.count == 0)
        s->assumed = "the collector lists no negotiator";
    else if (rc == 0 &&
             !(s->negotiator = lq_negotiator_from_ad(cli_config(s->cli, s->err), found.items[0], s->err)))
        rc = give_up(s);
    free(found.items);
    return rc;
}

int ba_learn_gates(struct ba_study *s)
{
    if (s->request->source.slotads)
        s->assumed = "the slots come from a file";
    else if (find_negotiator(s) < 0)
        return -1;
    if (learn(s, lq_negotiation_gates) < 0)
        return -1;
    /* Such constraints are how several negotiators share out a pool. */
    if (s->negotiators > 1)
        s->negotiation.slot_constraint = s->negotiation.job_constraint = NULL;
    return 0;
}

static int try_rank(struct ba_study *s, const char *option, const char *text, const lq_expr **rank)
{
    if (text && !*text)
        *rank = NULL;
    else if (text && !(*rank = lq_expr_parse(s->store, lq_str_of(text), LQ_SYNTAX_OLD, s->err)))
        return lq_fail_prefix(s->err, "bad %s \"%s\"", option, text);
    return 0;
}

int ba_learn_ranks(struct ba_study *s)
{
    const struct ba_request *request = s->request;

    s->knows_ranks = true;
    if (learn(s, lq_negotiation_ranks) < 0 ||
        try_rank(s, "-pre-job-rank", request->pre_job_rank, &s->negotiation.pre_job_rank) < 0)
        return -1;
    s->negotiation.depth_first |= request->depth_first;
    return try_rank(s, "-post-job-rank", request->post_job_rank, &s->negotiation.post_job_rank);
}

int ba_learn_limits(struct ba_study *s)
{
    lq_ads holders = { 0 };

    for (size_t i = 0; s->negotiator && i < s->groups.count; i++)
        if (lq_negotiation_limits(&s->negotiation, s->store, s->groups.items[i].ad, ask, s, s->err) < 0 &&
            give_up(s) < 0)
            return -1;
    if (s->negotiation.limits.count == 0)
        return 0;

    int rc = ba_ask_pool(s, LQ_SLOT_ADS, "isString(ConcurrencyLimits)", "ConcurrencyLimits", &holders);

    lq_negotiation_use(&s->negotiation, &holders);
    free(holders.items);
    return rc;
}

int ba_learn_submit(struct ba_study *s)
{
    static const char *const settings[] = { "APPEND_REQUIREMENTS", "APPEND_REQ_VANILLA", "APPEND_REQ_VM" };
    const struct ba_request *request = s->request;
    lq_config *config = s->submit.site.config = cli_submit_config(s->cli, s->err);

    if (!config)
        return request->jobads && s->err->code != LQ_E_MEMORY ? 0 : -1;
    /* Only this machine's own jobs are sure to have been submitted under its configuration. */
    s->submit.knows_appended = !request->jobads && !request->name && !cli_pool(s->cli, request->source.pool);
    for (size_t i = 0; i < LQ_COUNT(settings); i++) {
        const char *text;

        if (lq_config_string(config, settings[i], &text, s->err) < 0)
            return -1;

        const lq_expr *expr = text ? lq_expr_parse(s->store, lq_str_of(text), LQ_SYNTAX_OLD, s->err) : NULL;

        /* It may hold submit's macros. */
        s->submit.knows_appended &= !text || expr;
        if (expr && lq_head_edit_add(&s->submit.appended, expr, s->err) < 0)
            return -1;
    }
    return 0;
}
