/* Putting the groups in order, and choosing the report. */
#include <stdlib.h>

#include "better-analyze/report.h"

enum { USUAL_WIDTH = 80, NARROWEST = 60, WIDEST = 120, PLACES = 5, VERBOSE_PLACES = 100 };

/* Each factory has its own digest, so its jobs share a group with no others. */
static bool is_whole_factory(const struct ba_study *s, const lq_job_group *group)
{
    const lq_attr *digest = lq_ad_find(group->ad, "JobMaterializeDigestFile");
    const struct selection *chosen = &s->request->jobs;

    if (!digest || group->ids.count == 0 || chosen->constraint.len > 0 ||
        (chosen->ids.count > 0 &&
         !lq_ids_contain(&chosen->ids, (lq_job_id){ group->ids.items[0].cluster, LQ_CLUSTER_AD })))
        return false;
    for (size_t i = 0; i < s->groups.count; i++)
        if (&s->groups.items[i] != group && lq_ad_get(s->groups.items[i].ad, lq_attr_name(digest)) == digest)
            return false;
    return true;
}

int ba_open_case(struct ba_report *r, size_t group, bool in_depth, struct ba_case *c)
{
    const struct ba_study *s = r->study;
    const lq_ad *job = s->groups.items[group].ad;

    *c = (struct ba_case){ .group = &s->groups.items[group], .matcher = ba_matcher_for(s, job) };
    c->on_schedd = c->matcher == s->on_schedd;
    c->forecast = r->forecasts ? &r->forecasts[group] : NULL;
    if (lq_analyze(c->matcher, job, &c->analysis, r->err) < 0 ||
        lq_explain(c->matcher, &c->analysis, r->err) < 0)
        return -1;
    if (!in_depth)
        return 0;
    if (lq_find_fixes(c->matcher, &c->analysis, &c->fixes, r->err) < 0)
        return -1;
    c->whole_factory = c->fixes.count > 0 && is_whole_factory(s, c->group);
    if (!r->request->rank &&
        (c->analysis.verdict >= LQ_GRID || c->on_schedd || !(r->request->unqueued || lq_has_rank(job))))
        return 0;
    return lq_rank(c->matcher, &c->analysis, r->request->verbose ? VERBOSE_PLACES : PLACES, &c->ranking,
                   r->err);
}

static int worst_first(const void *first, const void *second)
{
    const struct ba_entry *a = first, *b = second;

    if (a->verdict != b->verdict)
        return a->verdict < b->verdict ? -1 : 1;
    if (a->outlook != b->outlook)
        return a->outlook < b->outlook ? -1 : 1;
    if (a->jobs != b->jobs)
        return a->jobs > b->jobs ? -1 : 1;
    return a->group < b->group ? -1 : 1;
}

static int order_groups(struct ba_report *r)
{
    const struct ba_study *s = r->study;

    if (!(r->entries = malloc((s->groups.count + 1) * sizeof *r->entries)))
        return lq_fail_memory(r->err);
    for (size_t i = 0; i < s->groups.count; i++) {
        const lq_job_group *group = &s->groups.items[i];
        lq_analysis analysis;

        if (ba_glance(s, i, &analysis) < 0)
            return -1;
        r->entries[i] = (struct ba_entry){ i, group->count, analysis.verdict, analysis.outlook };
    }
    qsort(r->entries, s->groups.count, sizeof *r->entries, worst_first);
    return r->request->rank && s->matcher ? lq_forecast_cycle(s->matcher, &s->groups, &r->forecasts, r->err)
                                          : 0;
}

static int print_each_group(struct ba_report *r)
{
    for (size_t i = 0; i < r->study->groups.count; i++) {
        if (i > 0)
            ba_end_line(&r->page);
        if (ba_print_group(r, r->entries[i].group) < 0)
            return -1;
    }
    return 0;
}

static int print_report(struct ba_report *r)
{
    const struct ba_request *request = r->request;
    size_t groups = r->study->groups.count;

    if (request->json)
        return ba_print_json(r);
    if (groups == 0) {
        cli_note(r->study->cli, request->why ? "no job is idle or held" : "there is no such job to analyse");
        return 0;
    }
    if (request->why)
        return ba_print_why(r);
    if (request->reverse)
        return ba_print_reverse(r);
    if (request->summary)
        return ba_print_summary(r);
    return groups == 1 || request->verbose || request->rank ? print_each_group(r) : ba_print_overview(r);
}

static size_t width_for(const struct ba_study *s)
{
    unsigned width = s->cli->width > 0 ? s->cli->width : USUAL_WIDTH;

    if (s->request->width > 0)
        return s->request->width;
    return width < NARROWEST ? NARROWEST : width > WIDEST ? WIDEST : width;
}

int ba_present(struct ba_study *s)
{
    int rc;

    do {
        struct ba_report r = { s, s->request, s->err, { .width = width_for(s), .colour = s->cli->colour } };

        rc = order_groups(&r) < 0 || print_report(&r) < 0 ? -1 : ba_gather_more(s);
        if (rc == 0)
            rc = cli_write_styled(s->cli, &r.page.out, s->err);
        ba_page_free(&r.page);
        free(r.entries);
    } while (rc > 0);
    return rc;
}
