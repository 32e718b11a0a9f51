#include "better-analyze/service.h"

#include <stdlib.h>

#include "better-analyze/report.h"

int analyze_counts(struct cli *cli, const struct slot_source *source, const lq_ads *jobs,
                   struct slot_counts *counts, lq_error *err)
{
    const struct ba_request request = { .source = *source };
    struct ba_study s = { cli, &request, err, .given = jobs };
    int rc = ba_gather(&s);

    for (size_t i = 0; rc == 0 && i < jobs->count; i++) {
        const lq_ad *job = jobs->items[i];
        lq_analysis a;

        if ((rc = lq_analyze(ba_matcher_for(&s, job), job, &a, err)) == 0)
            counts[i] = (struct slot_counts){ a.total, a.fit_now, a.fit_when_empty };
    }
    ba_study_free(&s);
    return rc;
}

/* Owner and User, which slots often test, and which the schedd would fill in. */
static int make_identity(struct ba_study *s, const lq_attr **identity)
{
    lq_config *config = cli_submit_config(s->cli, s->err);
    const char *user, *domain;
    lq_buf name = { 0 }, value = { 0 };
    int rc = 0;

    if (!config || lq_config_string(config, "USERNAME", &user, s->err) < 0 ||
        lq_config_string(config, "UID_DOMAIN", &domain, s->err) < 0)
        return -1;
    lq_buf_text(&name, user ? user : "");
    for (size_t i = 0; rc == 0 && i < 2; i++) {
        value.len = 0;
        lq_expr_print_string(&value, lq_buf_view(&name));
        lq_buf_printf(&name, "@%s", domain ? domain : "");
        if (name.failed || value.failed)
            rc = lq_fail_memory(s->err);
        else if (!(identity[i] = lq_attr_from_text(s->store, lq_str_of(i == 0 ? "Owner" : "User"),
                                                   lq_buf_view(&value), s->err)))
            rc = -1;
    }
    lq_buf_free(&name);
    lq_buf_free(&value);
    return rc;
}

static int add_owners(struct ba_study *s, const lq_ads *jobs, lq_ads *owned)
{
    const lq_attr *identity[2];

    if (!(s->store = lq_store_new(s->err)) || make_identity(s, identity) < 0)
        return -1;
    for (size_t i = 0; i < jobs->count; i++) {
        const lq_ad *job = jobs->items[i];

        if (!lq_attr_string(lq_ad_find(job, "Owner"), &(lq_str){ 0 }) &&
            !(job = lq_ad_changed(s->store, job, identity, LQ_COUNT(identity), NULL, 0, s->err)))
            return -1;
        if (!LQ_PUSH(owned, job))
            return lq_fail_memory(s->err);
    }
    return 0;
}

int analyze_unqueued(struct cli *cli, const struct slot_source *source, const lq_ads *jobs, bool json,
                     size_t *never, lq_error *err)
{
    const struct ba_request request = { .source = *source, .json = json, .unqueued = true };
    lq_ads owned = { 0 };
    struct ba_study s = { cli, &request, err, .given = &owned };
    int rc = add_owners(&s, jobs, &owned) < 0 || ba_gather(&s) < 0 ? -1 : ba_present(&s);

    *never = 0;
    for (size_t i = 0; rc == 0 && i < s.groups.count; i++) {
        lq_analysis a;

        if ((rc = ba_glance(&s, i, &a)) == 0 && a.outlook == LQ_NEVER)
            *never += s.groups.items[i].count;
    }
    ba_study_free(&s);
    free(owned.items);
    return rc;
}

int analyze_unmatchable(struct cli *cli, const struct slot_source *source, const lq_ads *jobs,
                        lq_schedd *schedd, const lq_query *query, lq_ids *ids, lq_error *err)
{
    const struct ba_request request = { .source = *source };
    struct ba_study s = { cli, &request, err, schedd, query ? *query : (lq_query){ 0 }, jobs };
    int rc = ba_gather(&s);

    for (size_t i = 0; rc == 0 && i < s.groups.count; i++) {
        const lq_ids *group = &s.groups.items[i].ids;
        lq_analysis a;

        rc = ba_glance(&s, i, &a);
        for (size_t k = 0; rc == 0 && a.outlook < LQ_GRID && a.fit_when_empty == 0 && k < group->count; k++)
            rc = lq_ids_add(ids, group->items[k], err);
    }
    ba_study_free(&s);
    return rc;
}
