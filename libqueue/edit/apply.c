/* The transaction. The schedd serves nobody else while it is open, so read, compare and write is atomic. */
#include "edit/fetch.h"
#include "edit/group.h"
#include "edit/permit.h"
#include "edit/write.h"

/* An attribute of the first group to which something else happens in the second; or NULL. */
static const lq_name *first_difference(const lq_group *a, const lq_group *b)
{
    for (const lq_change *change = a->changes.items; change < a->changes.items + a->changes.count; change++) {
        const lq_change *other = lq_group_change(b, change->name);

        if (!other || !lq_same_value(change->before, other->before) ||
            !lq_same_value(change->after, other->after))
            return change->name;
    }
    return NULL;
}

/* Count the jobs that are gone, and fail if the rest would not get what was planned. */
static int compare(const lq_plan *planned, lq_plan *now, lq_error *err)
{
    const lq_entry *fresh = now->entries.items, *end = fresh + now->entries.count;
    const lq_group *alike[2] = { 0 };

    for (const lq_entry *old = planned->entries.items; old < planned->entries.items + planned->entries.count;
         old++) {
        while (fresh < end && lq_job_id_compare(fresh->id, old->id) < 0)
            fresh++;
        if (fresh == end || lq_job_id_compare(fresh->id, old->id) > 0) {
            now->skipped += old->id.proc != LQ_CLUSTER_AD;
            continue;
        }
        if (!old->group || (old->group == alike[0] && fresh->group == alike[1]))
            continue;

        const lq_name *name = first_difference(old->group, fresh->group);

        if (name || (name = first_difference(fresh->group, old->group)))
            return lq_fail(err, LQ_E_CONFLICT, "someone else keeps changing %s in cluster %d", name->text,
                           old->id.cluster);
        alike[0] = old->group;
        alike[1] = fresh->group;
    }
    if (now->jobs + now->factories == 0)
        return lq_fail(err, LQ_E_NO_MATCH, "the selected jobs have just left the queue or stopped matching");
    return 0;
}

/* Make the plan say what holds under the write connection. */
static int refresh(lq_plan *plan, lq_queue *queue, lq_error *err)
{
    lq_plan *now = lq_plan_again(plan, queue, err);
    int rc = now ? compare(plan, now, err) : -1;

    if (rc == 0) {
        lq_plan old = *plan;

        *plan = *now;
        plan->queue_length = old.queue_length;
        plan->missing = old.missing;
        old.missing = (lq_ids){ 0 };
        *now = old;
    }
    lq_plan_free(now);
    return rc;
}

int lq_plan_check(lq_plan *plan, lq_schedd *schedd, lq_error *err)
{
    lq_queue *queue = lq_queue_write(schedd, err);
    int rc = queue ? lq_plan_permit(plan, queue, err) : -1;

    lq_queue_close(queue);
    return rc;
}

int lq_plan_apply(lq_plan *plan, lq_schedd *schedd, lq_error *err)
{
    lq_queue *queue = lq_queue_write(schedd, err);
    bool ok = queue && refresh(plan, queue, err) == 0 && lq_plan_permit(plan, queue, err) == 0 &&
              lq_plan_write(plan, queue, err) == 0 && lq_queue_commit(queue, err) == 0;

    lq_queue_close(queue);
    return ok ? 0 : -1;
}
