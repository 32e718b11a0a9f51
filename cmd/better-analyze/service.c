#include "better-analyze/service.h"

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

int analyze_unqueued(struct cli *cli, const struct slot_source *source, const lq_ads *jobs, bool json,
                     size_t *never, lq_error *err)
{
    const struct ba_request request = { .source = *source, .json = json, .unqueued = true };
    struct ba_study s = { cli, &request, err, .given = jobs };
    int rc = ba_gather(&s) < 0 ? -1 : ba_present(&s);

    *never = 0;
    for (size_t i = 0; rc == 0 && i < s.groups.count; i++) {
        lq_analysis a;

        if ((rc = ba_glance(&s, i, &a)) == 0 && a.outlook == LQ_NEVER)
            *never += s.groups.items[i].count;
    }
    ba_study_free(&s);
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
        for (size_t k = 0; rc == 0 && a.outlook == LQ_NEVER && k < group->count; k++)
            rc = lq_ids_add(ids, group->items[k], err);
    }
    ba_study_free(&s);
    return rc;
}
