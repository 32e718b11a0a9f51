#include "edit/lend.h"

#include <stdlib.h>

#include "edit/factory.h"
#include "edit/fetch.h"
#include "edit/group.h"
#include "edit/guard.h"
#include "queue/expr.h"

/* Scattered ids leave no cluster whole, and would make a long constraint. */
enum { RANGES_PER_CLUSTER = 2 };

/*
 * An ad prints without what it inherits. A set on the job itself must also take it out of its autocluster,
 * which a set on the cluster's ad does not.
 */
void lq_print_inherits(lq_buf *out, const lq_name *lender)
{
    lq_buf_printf(
        out,
        "(stringListIMember(\"Requirements\",string(self),\" \")=?=false&&(AutoClusterId=?=undefined||"
        "stringListIMember(\"%s\",AutoClusterAttrs)=?=true))",
        lender->text);
}

/* Another attribute that the first of these jobs has set, if enough get a new Requirements. */
static const lq_name *find_lender(const lq_plan *plan, const lq_name *requirements)
{
    const lq_name *lender = NULL;
    int32_t cluster = 0;
    size_t jobs = 0;

    for (const lq_entry *entry = plan->entries.items; entry < lq_plan_end(plan); entry++) {
        if (entry->id.proc == LQ_CLUSTER_AD) {
            cluster = entry->id.cluster;
            continue;
        }
        /* Whatever a job inherits must be checked somewhere. */
        if (cluster != entry->id.cluster)
            return NULL;
        if (!lq_group_change(entry->group, requirements))
            continue;
        jobs++;
        for (size_t i = 0; !lender && i < entry->group->changes.count; i++)
            if (entry->group->changes.items[i].name->key != requirements->key)
                lender = entry->group->changes.items[i].name;
    }
    return jobs >= LQ_MANY_JOBS ? lender : NULL;
}

/* The jobs of these clusters that are not selected, or have a Requirements of their own. */
static int list_others(const lq_plan *plan, const lq_ids *clusters, lq_queue *queue, lq_ids *others,
                       lq_error *err)
{
    lq_buf constraint = { 0 };

    lq_buf_text(&constraint, "(true");
    if (plan->target.ids) {
        lq_buf_text(&constraint, "&&");
        lq_ids_constraint(&constraint, plan->target.ids);
    }
    lq_constraint_require(&constraint, plan->target.constraint);
    lq_buf_text(&constraint, "&&");
    lq_print_inherits(&constraint, plan->lender);
    lq_buf_text(&constraint, ")=!=true");

    int rc = lq_list_ids(queue, clusters, &constraint, plan->edit->store, others, err);

    lq_buf_free(&constraint);
    return rc;
}

static int mark(lq_plan *plan, const lq_ids *others, lq_error *err)
{
    const lq_id_range *other = others->items, *end = other + others->count;
    lq_entry *last = plan->entries.items + plan->entries.count;
    lq_grouper grouper = { .plan = plan };
    int rc = 0;

    for (lq_entry *cluster = plan->entries.items, *job; rc == 0 && cluster < last; cluster = job) {
        int64_t unselected = 0;

        for (; other < end && other->cluster <= cluster->id.cluster; other++)
            unselected += (int64_t)other->last - other->first + 1;
        for (job = cluster + 1; job < last && job->id.proc != LQ_CLUSTER_AD; job++) {
            job->inherits = !lq_ids_contain(others, job->id);
            unselected -= !job->inherits;
        }
        if (!cluster->group && unselected == 0 && !lq_is_factory(cluster->ad) &&
            !(cluster->group = lq_group_for(&grouper, cluster->ad, cluster->id, err)))
            rc = -1;
    }
    lq_grouper_free(&grouper);
    return rc;
}

int lq_plan_lend(lq_plan *plan, lq_queue *queue, lq_error *err)
{
    const lq_name *requirements = lq_name_of(LQ_STR("Requirements"));
    lq_ids clusters = { 0 }, others = { 0 };
    int rc = requirements ? 0 : lq_fail_memory(err);

    for (const lq_entry *entry = plan->entries.items; rc == 0 && entry < lq_plan_end(plan); entry++)
        if (entry->id.proc == LQ_CLUSTER_AD)
            rc = lq_ids_add(&clusters, (lq_id_range){ entry->id.cluster, LQ_CLUSTER_AD, INT32_MAX }, err);
    if (rc == 0 && (!plan->target.ids || plan->target.ids->count <= clusters.count * RANGES_PER_CLUSTER) &&
        (plan->lender = find_lender(plan, requirements)))
        rc = list_others(plan, &clusters, queue, &others, err) < 0 ? -1 : mark(plan, &others, err);
    free(clusters.items);
    free(others.items);
    return rc;
}
