/* The schedd allows a set by whose job it is and by which attribute, so one question about each will do. */
#include "edit/permit.h"

#include <stdlib.h>

#include "edit/group.h"
#include "edit/plan.h"
#include "edit/value.h"

typedef struct {
    struct {
        lq_permission *items; /* one for each owner, then two for each attribute */
        size_t count, cap;
    } checks;
    lq_attrs owners;
    lq_names names;
} questions;

/*
 * The schedd says yes to a change that it means to ignore before it even looks for the job. It is asked with
 * a delete: if we were cut off after a refused set, HTCondor 23 would fail its next client with our error.
 */
static const lq_job_id no_job = { INT32_MAX, INT32_MAX };

static bool is_among(const lq_attrs *attrs, const lq_attr *attr)
{
    for (size_t i = attrs->count; i-- > 0;)
        if (lq_same_value(attrs->items[i], attr))
            return true;
    return false;
}

static int ask_about_owners(questions *q, const lq_plan *plan, lq_error *err)
{
    /* No site protects a name that nothing uses. */
    const lq_attr *neutral = lq_attr_from_line(plan->edit->store, LQ_STR("PermissionCheck = true"), err);
    int32_t cluster = 0;

    if (!neutral)
        return -1;
    for (const lq_entry *entry = plan->entries.items; entry < plan->entries.items + plan->entries.count;
         entry++) {
        if (!lq_entry_changes(entry) || entry->id.cluster == cluster)
            continue;
        cluster = entry->id.cluster;

        const lq_attr *owner = lq_ad_find(entry->ad, "User");
        lq_job_id id = { cluster, plan->sampled ? LQ_CLUSTER_AD : entry->id.proc };

        if (!is_among(&q->owners, owner) &&
            (!LQ_PUSH(&q->owners, owner) || !LQ_PUSH(&q->checks, ((lq_permission){ id, neutral, false }))))
            return lq_fail_memory(err);
    }
    return 0;
}

static int ask_about_attributes(questions *q, const lq_plan *plan, lq_error *err)
{
    for (size_t i = 0; q->checks.count > 0 && i < plan->groups.count; i++) {
        const lq_group *group = plan->groups.items[i];

        for (const lq_change *change = group->changes.items;
             change < group->changes.items + group->changes.count; change++) {
            if (change->hidden || lq_names_has(&q->names, change->name))
                continue;

            lq_permission check = { q->checks.items[0].id, change->after, false };

            if (!check.attr && !(check.attr = lq_attr_from_text(plan->edit->store, lq_name_str(change->name),
                                                                LQ_STR("undefined"), err)))
                return -1;
            if (!LQ_PUSH(&q->names, change->name) || !LQ_PUSH(&q->checks, check) ||
                !LQ_PUSH(&q->checks, ((lq_permission){ no_job, check.attr, .way = LQ_TRY_DELETE })))
                return lq_fail_memory(err);
        }
    }
    return 0;
}

static int refuse_owner(const lq_permission *check, const lq_attr *owner, lq_error *err)
{
    lq_str user = LQ_STR("someone else");

    lq_attr_string(owner, &user);
    return lq_fail(
        err, LQ_E_DENIED,
        "not permitted: cluster %d belongs to %s, and only its owner or a queue superuser may edit it",
        check->id.cluster, user.ptr);
}

static int do_without(lq_group *group, const lq_name *name, lq_error *err)
{
    lq_change *change = lq_group_change(group, name);

    if (!change)
        return 0;
    if (change->named)
        return lq_fail(err, LQ_E_DENIED, "not permitted: this schedd does not let you set %s", name->text);
    if (group->essential || strcasecmp(name->text, "RequireGPUs") == 0)
        return lq_fail(
            err, LQ_E_DENIED,
            "not permitted: the edit works only if %s changes with it, and this schedd does not let "
            "you change that; submit the job again, or ask an administrator",
            name->text);
    lq_change_free(change);
    group->changes.count--;
    memmove(change, change + 1,
            (size_t)(group->changes.items + group->changes.count - change) * sizeof *change);
    return LQ_PUSH(&group->notes,
                   "this schedd protects Requirements, so it stays as it is; slots enforce cpus, "
                   "memory and disk themselves")
               ? 0
               : lq_fail_memory(err);
}

static int heed(const questions *q, lq_plan *plan, lq_error *err)
{
    for (size_t i = 0; i < q->checks.count; i++) {
        const lq_permission *check = &q->checks.items[i];
        bool is_probe = lq_job_id_compare(check->id, no_job) == 0;

        if (check->allowed != is_probe)
            continue;
        if (is_probe)
            return lq_fail(err, LQ_E_DENIED, "%s cannot be edited: it is set by the schedd alone",
                           lq_attr_name(check->attr)->text);
        plan->revised = true;
        if (i < q->owners.count)
            return refuse_owner(check, q->owners.items[i], err);
        for (size_t g = 0; g < plan->groups.count; g++)
            if (do_without(plan->groups.items[g], lq_attr_name(check->attr), err) < 0)
                return -1;
    }
    return 0;
}

/*
 * A schedd that keeps project records holds ProjectName for a whole cluster, and says yes to a set on one job
 * while it ignores it or gives it to all. Only such a schedd refuses a name that is no string.
 */
static int check_project(const lq_plan *plan, const lq_names *names, lq_queue *queue, lq_error *err)
{
    const lq_attr *number = lq_attr_from_line(plan->edit->store, LQ_STR("ProjectName = 1"), err);
    const lq_change *whole = NULL;
    int32_t cluster = 0;

    if (!number || !lq_names_has(names, lq_attr_name(number)))
        return number ? 0 : -1;
    for (const lq_entry *entry = plan->entries.items; entry < lq_plan_end(plan); entry++) {
        const lq_change *change = entry->group ? lq_group_change(entry->group, lq_attr_name(number)) : NULL;
        lq_permission check = { entry->id, number, .way = LQ_TRY_IN_EARNEST };

        if (entry->id.proc == LQ_CLUSTER_AD) {
            cluster = entry->id.cluster;
            whole = change;
        } else if (change &&
                   !(cluster == entry->id.cluster && whole && lq_same_value(whole->after, change->after))) {
            if (lq_queue_permitted(queue, &check, 1, err) < 0)
                return -1;
            return check.allowed ? 0
                                 : lq_fail(err, LQ_E_DENIED,
                                           "this schedd keeps one ProjectName for each cluster; name whole "
                                           "clusters, such as %d",
                                           entry->id.cluster);
        }
    }
    return 0;
}

int lq_plan_permit(lq_plan *plan, lq_queue *queue, lq_error *err)
{
    questions q = { 0 };
    bool ok = ask_about_owners(&q, plan, err) == 0 && ask_about_attributes(&q, plan, err) == 0 &&
              lq_queue_permitted(queue, q.checks.items, q.checks.count, err) == 0 &&
              heed(&q, plan, err) == 0 && check_project(plan, &q.names, queue, err) == 0;

    free(q.checks.items);
    free(q.owners.items);
    free(q.names.items);
    return ok ? 0 : -1;
}
