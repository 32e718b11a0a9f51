/* Changing the queue. Nothing is committed until every reply that is due has said yes. */
#include "client/queue.h"

enum { NO_REPLY = 2, TRIAL = LQ_SET_TRIAL, PUBLIC_FLAGS = LQ_SET_FORWARD | LQ_SET_CLUSTER };
/* The schedd's errno values, which are these on every system that it runs on. */
enum { NO_SUCH_JOB = 2, NOT_ALLOWED = 13, INVALID = 22 };

static int check_name(const lq_name *name, lq_error *err)
{
    if (lq_name_is_plain(lq_name_str(name)))
        return 0;
    return lq_fail(err, LQ_E_INPUT, "\"%s\" cannot be the name of a job's attribute", name->text);
}

static int check_text(lq_str text, lq_error *err)
{
    lq_store *store = lq_store_new(err);
    bool ok = store && lq_expr_parse(store, text, LQ_SYNTAX_OLD, err);

    lq_store_free(store);
    return ok ? 0 : -1;
}

/* The schedd would store a value that does not parse as undefined, and hang up on an empty one. */
static int check_value(const lq_attr *attr, lq_error *err)
{
    const lq_name *name = lq_attr_name(attr);
    lq_str text = lq_attr_text(attr);

    if (check_name(name, err) < 0)
        return -1;
    if (text.len == 0 || strcspn(text.ptr, "\r\n") < text.len || text.len >= LQ_MAX_STRING / 2)
        return lq_fail(err, LQ_E_INPUT, "the value of %s must be one line, not empty and under %d MB",
                       name->text, LQ_MAX_STRING >> 21);
    /* A tree can print as text that does not parse, but only through a backslash in a string. */
    if (!lq_attr_expr(attr, err) || (memchr(text.ptr, '\\', text.len) && check_text(text, err) < 0))
        return lq_fail_prefix(err, "bad value for %s", name->text);
    return 0;
}

static void put_assignment(lq_queue *queue, const lq_name *name, lq_str value, unsigned flags)
{
    lq_put_string(queue->stream, value);
    lq_put_string(queue->stream, lq_name_str(name));
    lq_put_bytes(queue->stream, &(uint8_t){ (uint8_t)flags }, 1);
    lq_put_end(queue->stream);
}

static void put_set(lq_queue *queue, lq_job_id id, const lq_attr *attr, unsigned flags)
{
    lq_queue_ask(queue, LQ_ASK_SET, id);
    put_assignment(queue, lq_attr_name(attr), lq_attr_text(attr), flags);
}

int lq_queue_put_quietly(lq_queue *queue, lq_job_id id, const lq_attr *attr, lq_error *err)
{
    if (check_value(attr, err) < 0)
        return -1;
    put_set(queue, id, attr, NO_REPLY);
    return 0;
}

lq_outcome lq_queue_reply(lq_queue *queue)
{
    lq_outcome outcome = lq_queue_outcome(queue);

    lq_get_end(queue->stream);
    return outcome;
}

static void put_commit(lq_queue *queue)
{
    lq_put_int(queue->stream, LQ_ASK_COMMIT);
    lq_send_int(queue->stream, 0);
}

/* NULL if the commit took place, else the schedd's reason. Check the stream first. */
static const char *read_commit(lq_queue *queue)
{
    bool refused = lq_queue_outcome(queue).value < 0;
    const lq_ad *reply = lq_receive_ad(queue->stream, queue->schedd->peer.store);

    if (reply)
        queue->warning = lq_reply_text(reply, "WarningReason");
    return !refused ? NULL : reply ? lq_reply_text(reply, "ErrorReason").ptr : "";
}

static int refused(const lq_queue *queue, const char *reason, lq_error *err)
{
    return lq_fail(err, LQ_E_DENIED, "%s refused %s: %s", queue->schedd->peer.label.data,
                   queue->subject ? queue->subject : "the change", reason);
}

/*
 * Only a commit's reply has words. So drop the transaction, and commit one that holds nothing but a trial
 * of the refused change.
 */
static const char *ask_why(lq_queue *queue, const lq_pending *change)
{
    lq_queue_restart(queue);
    lq_queue_ask(queue, LQ_ASK_SET, change->id);
    put_assignment(queue, change->name, LQ_STR("undefined"), NO_REPLY | TRIAL);
    put_commit(queue);
    return read_commit(queue);
}

static int report(lq_queue *queue, const lq_pending *change, lq_outcome outcome, lq_error *err)
{
    const char *name = change->name->text;
    const char *reason = outcome.cause == NO_SUCH_JOB   ? "there is no such job"
                         : outcome.cause == NOT_ALLOWED ? "permission denied"
                         : outcome.cause == INVALID     ? "it is not valid"
                                                        : "the attribute is not one that users may change";

    if (change->request == LQ_ASK_SET_WHERE && (outcome.value >= 0 || outcome.cause == NO_SUCH_JOB))
        return lq_fail(err, LQ_E_CONFLICT, "%s would have been set for %lld jobs, not %lld", name,
                       outcome.value > 0 ? (long long)outcome.value : 0, (long long)change->matches);
    if (change->request == LQ_ASK_SET_WHERE) {
        refused(queue, reason, err);
        return lq_fail_prefix(err, "cannot set %s", name);
    }

    const char *words = outcome.cause == NOT_ALLOWED ? ask_why(queue, change) : NULL;

    refused(queue, words && words[0] ? words : reason, err);
    return lq_fail_prefix(err, "cannot %s %s of job %d.%d", change->request == LQ_ASK_SET ? "set" : "remove",
                          name, change->id.cluster, change->id.proc);
}

static bool went_well(const lq_pending *change, lq_outcome outcome)
{
    switch (change->request) {
    case LQ_ASK_SET:
        return outcome.value >= 0;
    case LQ_ASK_DELETE:
        /* 0 means that it was ignored. */
        return outcome.value > 0;
    case LQ_ASK_SET_WHERE:
        if (outcome.value < 0)
            return outcome.cause == NO_SUCH_JOB && change->matches <= 0;
        return outcome.value > 0 && outcome.value == change->matches;
    default:
        return true;
    }
}

/* Read every reply that is due, and report the first refusal. */
static int settle(lq_queue *queue, lq_error *err)
{
    const lq_pending *first_bad = NULL;
    lq_outcome bad = { 0 };

    for (size_t i = 0; i < queue->pending.count; i++) {
        lq_outcome outcome = lq_queue_reply(queue);

        if (!first_bad && !went_well(&queue->pending.items[i], outcome)) {
            first_bad = &queue->pending.items[i];
            bad = outcome;
        }
    }
    queue->pending.count = 0;
    if (lq_peer_check(&queue->schedd->peer, queue->stream, err) < 0)
        return -1;
    return first_bad ? report(queue, first_bad, bad, err) : 0;
}

static int expect(lq_queue *queue, lq_pending change, lq_error *err)
{
    queue->changed = true;
    queue->unconfirmed = false;
    if (!LQ_PUSH(&queue->pending, change))
        return lq_fail_memory(err);
    return queue->pending.count < LQ_WINDOW ? 0 : settle(queue, err);
}

static void put_about(lq_queue *queue, int request, lq_job_id id, const lq_name *name)
{
    lq_queue_ask(queue, request, id);
    lq_put_string(queue->stream, lq_name_str(name));
    lq_put_end(queue->stream);
}

static int try_window(lq_queue *queue, lq_permission *checks, size_t count, lq_error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (check_value(checks[i].attr, err) < 0)
            return -1;
        if (checks[i].way == LQ_TRY_DELETE)
            put_about(queue, LQ_ASK_DELETE, checks[i].id, lq_attr_name(checks[i].attr));
        else
            put_set(queue, checks[i].id, checks[i].attr, checks[i].way == LQ_TRY_SET ? TRIAL : 0);
    }
    for (size_t i = 0; i < count; i++)
        checks[i].allowed = lq_queue_reply(queue).value >= 0;
    return 0;
}

int lq_queue_permitted(lq_queue *queue, lq_permission *checks, size_t count, lq_error *err)
{
    int rc = 0;

    if (lq_queue_enter_write(queue, err) < 0 || lq_queue_enter_read(queue, err) < 0)
        return -1;
    for (size_t done = 0; rc == 0 && done < count; done += LQ_WINDOW)
        rc = try_window(queue, checks + done, count - done < LQ_WINDOW ? count - done : LQ_WINDOW, err);
    /* HTCondor 23 would hold a refused trial against the commit. */
    lq_queue_restart(queue);
    return lq_queue_leave(queue, rc, err);
}

/*
 * A set that asks for no reply is twice as fast, and its refusal fails the commit. But the schedd forgets
 * to note its refusal of certain names and ids, so those, and the first set of each name, do ask.
 */
static int set(lq_queue *queue, lq_job_id id, const lq_attr *attr, unsigned flags, lq_error *err)
{
    const lq_name *name = lq_attr_name(attr);

    if (check_value(attr, err) < 0)
        return -1;
    if (id.cluster > 0 && id.proc >= LQ_CLUSTER_AD && lq_names_has(&queue->acknowledged, name)) {
        put_set(queue, id, attr, flags | NO_REPLY);
        queue->unconfirmed = true;
        return 0;
    }
    if (lq_names_add(&queue->acknowledged, lq_name_str(name), err) < 0)
        return -1;
    put_set(queue, id, attr, flags);
    return expect(queue, (lq_pending){ .request = LQ_ASK_SET, .id = id, .name = name }, err);
}

int lq_queue_set(lq_queue *queue, lq_job_id id, const lq_attr *attr, unsigned flags, lq_error *err)
{
    if (lq_queue_enter_write(queue, err) < 0)
        return -1;
    return lq_queue_leave(queue, set(queue, id, attr, flags & PUBLIC_FLAGS, err), err);
}

static int ask_about(lq_queue *queue, int request, lq_job_id id, const lq_name *name, lq_error *err)
{
    put_about(queue, request, id, name);
    return expect(queue, (lq_pending){ .request = request, .id = id, .name = name }, err);
}

int lq_queue_delete(lq_queue *queue, lq_job_id id, const lq_name *name, lq_error *err)
{
    if (lq_queue_enter_write(queue, err) < 0)
        return -1;
    return lq_queue_leave(
        queue, check_name(name, err) < 0 ? -1 : ask_about(queue, LQ_ASK_DELETE, id, name, err), err);
}

static int set_where(lq_queue *queue, const char *constraint, uint64_t jobs, const lq_attr *attr,
                     unsigned flags, lq_error *err)
{
    lq_pending change = { .request = LQ_ASK_SET_WHERE,
                          .name = lq_attr_name(attr),
                          .matches = (int64_t)(jobs & INT64_MAX) };

    if (check_value(attr, err) < 0)
        return -1;
    if (check_text(lq_str_of(constraint), err) < 0)
        return lq_fail_prefix(err, "bad constraint");
    lq_put_int(queue->stream, LQ_ASK_SET_WHERE);
    lq_put_string(queue->stream, lq_str_of(constraint));
    put_assignment(queue, change.name, lq_attr_text(attr), flags & (LQ_SET_FORWARD | TRIAL));
    return expect(queue, change, err);
}

int lq_queue_set_where(lq_queue *queue, const char *constraint, uint64_t jobs, const lq_attr *attr,
                       unsigned flags, lq_error *err)
{
    if (lq_queue_enter_write(queue, err) < 0)
        return -1;
    return lq_queue_leave(queue, set_where(queue, constraint, jobs, attr, flags, err), err);
}

int lq_queue_set_if(lq_queue *queue, const char *constraint, uint64_t jobs, const lq_attr *attr,
                    unsigned flags, lq_error *err)
{
    if (lq_queue_enter_write(queue, err) < 0 || lq_queue_enter_read(queue, err) < 0)
        return -1;

    int rc = set_where(queue, constraint, jobs, attr, flags, err) == 0 && settle(queue, err) == 0 ? 1 : -1;

    if (rc < 0 && err->code == LQ_E_CONFLICT) {
        lq_queue_restart(queue);
        queue->changed = false;
        rc = 0;
    }
    return lq_queue_leave(queue, rc, err) < 0 ? -1 : rc;
}

static int commit(lq_queue *queue, lq_error *err)
{
    lq_stream *stream = queue->stream;

    /* Any question will do: its answer shows that the connection has carried all that came before. */
    if ((queue->unconfirmed &&
         ask_about(queue, LQ_ASK_GET, (lq_job_id){ INT32_MAX, 0 }, queue->acknowledged.items[0], err) < 0) ||
        settle(queue, err) < 0)
        return -1;
    put_commit(queue);
    lq_send_int(stream, LQ_ASK_CLOSE);
    lq_stream_flush(stream);
    if (lq_peer_check(&queue->schedd->peer, stream, err) < 0)
        return -1;

    const char *reason = read_commit(queue);
    int rc = reason ? refused(queue, reason, err) : 0;

    if (lq_peer_check(&queue->schedd->peer, stream, err) < 0) {
        err->code = LQ_E_UNSETTLED;
        rc = lq_fail_prefix(err, "the commit was sent but not answered, so it may or may not have happened");
    }
    lq_stream_free(stream);
    queue->stream = NULL;
    return rc;
}

int lq_queue_commit(lq_queue *queue, lq_error *err)
{
    if (lq_queue_enter_write(queue, err) < 0)
        return -1;
    queue->failed = commit(queue, err) < 0;
    return queue->failed ? -1 : 0;
}
