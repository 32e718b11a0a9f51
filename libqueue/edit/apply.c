/* The transaction. The schedd serves nobody else while it is open, so check and write is atomic. */
#include "edit/journal.h"
#include "edit/permit.h"
#include "edit/verify.h"
#include "edit/write.h"

int lq_plan_check(lq_plan *plan, lq_schedd *schedd, lq_error *err)
{
    lq_queue *queue = lq_queue_write(schedd, err);
    int rc = queue ? lq_plan_permit(plan, queue, err) : -1;

    lq_queue_close(queue);
    return rc;
}

/* Write on the chance that the guard holds for every job. Returns 0 if it does not. */
static int write_hopefully(lq_plan *plan, lq_guard *guard, lq_queue *queue, lq_error *err)
{
    if (lq_ids_size(&guard->ids) < plan->entries.count && lq_plan_verify(plan, &guard->ids, queue, err) < 0)
        return -1;
    /* The job that was asked about may have left. */
    if (lq_plan_permit(plan, queue, err) < 0)
        return err->code == LQ_E_DENIED ? 0 : -1;
    return lq_plan_write(plan, guard, queue, err);
}

static int write_checked(lq_plan *plan, lq_guard *guard, lq_queue *queue, lq_error *err)
{
    bool guarded = guard->ids.count > 0;
    int written = guarded ? write_hopefully(plan, guard, queue, err) : 0;

    if (written != 0)
        return written > 0 ? 0 : -1;
    if (plan->sampled)
        return lq_fail(err, LQ_E_CONFLICT, "the jobs are not all like those that were sampled");
    if ((guarded && lq_guard_narrow(guard, queue, plan->edit->store, err) < 0) ||
        lq_plan_verify(plan, &guard->ids, queue, err) < 0 || lq_plan_permit(plan, queue, err) < 0)
        return -1;
    return lq_plan_write(plan, NULL, queue, err) < 0 ? -1 : 0;
}

static int transact(lq_plan *plan, lq_schedd *schedd, lq_error *err)
{
    lq_guard guard = { 0 };
    lq_queue *queue = NULL;
    bool ok = lq_guard_make(plan, &guard, err) == 0 && (queue = lq_queue_write(schedd, err)) &&
              write_checked(plan, &guard, queue, err) == 0 && lq_queue_commit(queue, err) == 0;

    lq_queue_close(queue);
    lq_guard_free(&guard);
    return ok ? 0 : -1;
}

/* After a commit with no reply. `err` is that failure, and stays so unless the jobs show the outcome. */
static lq_edit_state look_again(lq_plan *plan, const lq_ledger *ledger, lq_schedd *schedd, lq_error *err)
{
    lq_edit_state state;
    lq_error ignored;

    if (lq_ledger_judge(ledger, schedd, plan->edit->store, &state, &ignored) < 0)
        return LQ_EDIT_UNSETTLED;
    plan->recovered = state == LQ_EDIT_MADE;
    if (state == LQ_EDIT_NOT_MADE)
        lq_fail(err, LQ_E_NETWORK,
                "the reply to the commit was lost, so its outcome was unknown; the jobs were read again, and "
                "it did "
                "not happen");
    return state;
}

int lq_plan_apply(lq_plan *plan, lq_schedd *schedd, lq_recorder *recorder, bool more, lq_error *err)
{
    lq_ledger ledger = { 0 };
    lq_error ignored;

    if (lq_ledger_of_plan(plan, &ledger, err) < 0 ||
        (recorder && lq_recorder_plan(recorder, &ledger, more, err) < 0)) {
        lq_ledger_free(&ledger);
        return -1;
    }

    lq_edit_state state = transact(plan, schedd, err) == 0 ? LQ_EDIT_MADE
                          : err->code == LQ_E_UNSETTLED    ? LQ_EDIT_UNSETTLED
                                                           : LQ_EDIT_NOT_MADE;
    lq_ledger done = { .as_of = ledger.as_of };
    bool revised =
        plan->revised && state != LQ_EDIT_NOT_MADE && lq_ledger_of_plan(plan, &done, &ignored) == 0;

    if (state == LQ_EDIT_UNSETTLED)
        state = look_again(plan, revised ? &done : &ledger, schedd, err);
    if (recorder && state != LQ_EDIT_UNSETTLED)
        lq_recorder_outcome(recorder, state, revised ? &done : NULL);
    lq_ledger_free(&ledger);
    lq_ledger_free(&done);
    return state == LQ_EDIT_MADE ? 0 : -1;
}
