/* New clusters, procs and factories. The queue's handle stays inside, so only this order can be sent. */
#include "queue/enqueue.h"

#include <stdlib.h>

#include "client/queue.h"
#include "queue/expr.h"

enum { NEW_CLUSTER = 10002, NEW_PROC = 10003, OFFER = 10036, SET_FACTORY = 10037, SEND_ITEMS = 10039 };
enum { ITEMS_AT_ONCE = 1 << 16 };

struct lq_enqueuer {
    lq_queue *queue;
    lq_store *store;   /* for values that are being checked */
    lq_job_id next;    /* the job that may come; its proc is -1 if none may */
    int32_t confirmed; /* how many procs of the cluster the schedd has granted */
    bool is_empty;     /* the latest cluster has nothing yet */
};

static void ask_offer(lq_queue *queue)
{
    lq_put_int(queue->stream, OFFER);
    lq_send_int(queue->stream, 0);
}

static int read_offer(lq_queue *queue, lq_schedd_offer *offer, lq_error *err)
{
    const lq_ad *ad = lq_receive_ad(queue->stream, queue->schedd->peer.store);
    const lq_attr *commands = ad ? lq_ad_find(ad, "ExtendedSubmitCommands") : NULL;
    const lq_expr *nested = commands ? lq_attr_expr(commands, NULL) : NULL;

    *offer = (lq_schedd_offer){ .commands = nested && nested->kind == LQ_EXPR_AD ? nested->ad : NULL };
    if (ad)
        lq_attr_bool(lq_ad_find(ad, "LateMaterialize"), &offer->factories);
    return lq_queue_leave(queue, 0, err);
}

int lq_schedd_ask_offer(lq_schedd *schedd, lq_schedd_offer *offer, lq_error *err)
{
    lq_queue *queue = lq_queue_read(schedd, err);

    if (!queue)
        return -1;
    ask_offer(queue);

    int rc = read_offer(queue, offer, err);

    lq_queue_close(queue);
    return rc;
}

/* Any question will do to draw the replies before it. This one is about a job that cannot exist. */
static void put_marker(lq_queue *queue)
{
    lq_queue_ask(queue, LQ_ASK_GET, (lq_job_id){ INT32_MAX, 0 });
    lq_put_string(queue->stream, LQ_STR("ProcId"));
    lq_put_end(queue->stream);
}

lq_enqueuer *lq_enqueue_open(lq_schedd *schedd, lq_schedd_offer *offer, lq_error *err)
{
    lq_enqueuer *enqueuer = calloc(1, sizeof *enqueuer);

    if (!enqueuer) {
        (void)lq_fail_memory(err);
        return NULL;
    }
    enqueuer->next.proc = -1;
    if ((enqueuer->queue = lq_queue_write(schedd, err))) {
        enqueuer->queue->subject = "the jobs";
        put_marker(enqueuer->queue);
        ask_offer(enqueuer->queue);
        lq_queue_reply(enqueuer->queue);
        if (read_offer(enqueuer->queue, offer, err) == 0)
            return enqueuer;
    }
    lq_enqueue_close(enqueuer);
    return NULL;
}

void lq_enqueue_close(lq_enqueuer *enqueuer)
{
    if (!enqueuer)
        return;
    lq_queue_close(enqueuer->queue);
    lq_store_free(enqueuer->store);
    free(enqueuer);
}

/* For a limit, the schedd gives only a number. */
static int refused(const lq_queue *queue, int64_t code, const char *words, lq_error *err)
{
    static const char *const reasons[] = {
        [2] = "the queue would pass its limit, MAX_JOBS_SUBMITTED",
        [3] = "your jobs would pass the limit for one owner, MAX_JOBS_PER_OWNER",
        [4] = "they would pass the limit for one submission, MAX_JOBS_PER_SUBMISSION",
        [5] = "your account is disabled",
        [6] = "it does not know your account",
        [7] = "your account may not own jobs",
    };
    const char *reason = code < -1 && code > -(int64_t)LQ_COUNT(reasons) ? reasons[-code] : "";

    if (lq_peer_check(&queue->schedd->peer, queue->stream, err) < 0)
        return -1;
    return lq_fail(err, LQ_E_DENIED, "%s refused the jobs: %s%s%s", queue->schedd->peer.label.data, words,
                   *words && *reason ? ": " : "", *words || *reason ? reason : "it gave no reason");
}

/* Read the replies for all but the last `ahead` procs. */
static int confirm(lq_enqueuer *enqueuer, int32_t ahead, lq_error *err)
{
    for (; enqueuer->confirmed < enqueuer->next.proc - ahead; enqueuer->confirmed++) {
        int64_t proc = lq_queue_reply(enqueuer->queue).value;

        if (proc != enqueuer->confirmed)
            return refused(enqueuer->queue, proc, "", err);
    }
    return 0;
}

static int end_cluster(lq_enqueuer *enqueuer, lq_error *err)
{
    if (enqueuer->is_empty)
        return lq_fail(err, LQ_E_FAILED, "a cluster needs a job or a factory");
    return confirm(enqueuer, 0, err);
}

static int new_cluster(lq_enqueuer *enqueuer, int32_t *id, lq_error *err)
{
    lq_queue *queue = enqueuer->queue;

    if (end_cluster(enqueuer, err) < 0)
        return -1;
    lq_send_int(queue->stream, NEW_CLUSTER);

    int64_t cluster = lq_queue_outcome(queue).value;

    if (cluster <= 0 || cluster > INT32_MAX) {
        const lq_ad *reply = lq_receive_ad(queue->stream, queue->schedd->peer.store);

        return refused(queue, cluster, reply ? lq_reply_text(reply, "ErrorReason").ptr : "", err);
    }
    lq_get_end(queue->stream);
    enqueuer->next = (lq_job_id){ *id = (int32_t)cluster, 0 };
    enqueuer->confirmed = 0;
    enqueuer->is_empty = true;
    return 0;
}

int lq_enqueue_cluster(lq_enqueuer *enqueuer, int32_t *id, lq_error *err)
{
    if (lq_queue_enter_write(enqueuer->queue, err) < 0)
        return -1;
    return lq_queue_leave(enqueuer->queue, new_cluster(enqueuer, id, err), err);
}

static int put_lines(lq_enqueuer *enqueuer, lq_job_id id, const lq_job_lines *lines, lq_error *err)
{
    for (size_t i = 0; i < lines->count; i++) {
        const lq_job_line *line = &lines->items[i];
        const lq_attr *attr = lq_attr_from_text(enqueuer->store, lq_name_str(line->name), line->text, err);

        if (!attr || lq_queue_put_quietly(enqueuer->queue, id, attr, err) < 0)
            return -1;
    }
    return 0;
}

/* Append the name under which the schedd keeps the rows. */
static int send_items(lq_queue *queue, int32_t cluster, const lq_factory *factory, lq_buf *name,
                      lq_error *err)
{
    lq_buf rows = { 0 };
    int rc = 0;

    lq_queue_ask(queue, SEND_ITEMS, (lq_job_id){ cluster, 0 });
    for (int64_t left = factory->rows; rc == 0 && left-- > 0;) {
        if ((rc = factory->add_row(factory->context, &rows, err)) == 0 &&
            (left == 0 || rows.len > ITEMS_AT_ONCE)) {
            lq_put_bytes(queue->stream, rows.data, rows.len);
            rows.len = 0;
        }
    }
    lq_buf_free(&rows);
    /* Even after a failure, so that the abort is read as a request and not as an item. */
    lq_put_end(queue->stream);
    lq_buf_str(name, lq_get_string(queue->stream));

    int64_t taken = lq_get_int(queue->stream);

    if (lq_queue_reply(queue).value < 0 || taken != factory->rows)
        return rc < 0 ? -1 : refused(queue, -1, "it could not store the factory's items", err);
    return rc;
}

static int send_factory(lq_queue *queue, int32_t cluster, const lq_factory *factory, lq_error *err)
{
    lq_buf digest = { 0 };

    lq_buf_str(&digest, factory->digest);

    int rc = factory->rows > 0 ? send_items(queue, cluster, factory, &digest, err) : 0;

    lq_buf_char(&digest, '\n');
    if (rc == 0 && (rc = lq_buf_check(&digest, err)) == 0) {
        lq_queue_ask(queue, SET_FACTORY, (lq_job_id){ cluster, factory->limit });
        lq_put_string(queue->stream, LQ_STR(""));
        lq_put_string(queue->stream, lq_buf_view(&digest));
        lq_put_end(queue->stream);
        if (lq_queue_reply(queue).value < 0)
            rc = refused(queue, -1, "it could not read or store the factory's digest", err);
    }
    lq_buf_free(&digest);
    return rc;
}

static int new_job(lq_enqueuer *enqueuer, const lq_new_job *job, lq_error *err)
{
    lq_queue *queue = enqueuer->queue;
    const lq_job_id id = job->id, shared = { id.cluster, LQ_CLUSTER_AD };

    if (id.proc < 0 || lq_job_id_compare(id, enqueuer->next) != 0 || (job->factory && id.proc > 0))
        return lq_fail(err, LQ_E_FAILED, "job %d.%d is out of turn", id.cluster, id.proc);
    if (id.proc % LQ_WINDOW == 0) {
        lq_store_free(enqueuer->store);
        if (!(enqueuer->store = lq_store_new(err)) || confirm(enqueuer, LQ_WINDOW, err) < 0)
            return -1;
    }
    enqueuer->is_empty = false;
    enqueuer->next.proc = job->factory ? -1 : id.proc + 1;
    if (job->factory)
        return send_factory(queue, id.cluster, job->factory, err) < 0
                   ? -1
                   : put_lines(enqueuer, shared, job->cluster, err);
    lq_put_int(queue->stream, NEW_PROC);
    lq_send_int(queue->stream, id.cluster);
    if (id.proc == 0 && put_lines(enqueuer, shared, job->cluster, err) < 0)
        return -1;
    return put_lines(enqueuer, id, job->own, err);
}

int lq_enqueue_job(lq_enqueuer *enqueuer, const lq_new_job *job, lq_error *err)
{
    if (lq_queue_enter_write(enqueuer->queue, err) < 0)
        return -1;
    return lq_queue_leave(enqueuer->queue, new_job(enqueuer, job, err), err);
}

int lq_enqueue_commit(lq_enqueuer *enqueuer, lq_str *warning, lq_error *err)
{
    lq_queue *queue = enqueuer->queue;

    if (lq_queue_enter_write(queue, err) < 0)
        return -1;
    /* A connection that breaks before its answer has surely queued nothing. */
    put_marker(queue);

    int rc = end_cluster(enqueuer, err);

    if (rc == 0)
        lq_queue_reply(queue);
    if (lq_queue_leave(queue, rc, err) < 0 || lq_queue_commit(queue, err) < 0)
        return -1;
    /* The schedd starts it with the name of one of its parts, and a code. */
    const lq_str origin = LQ_STR("QMGMT:0:");

    *warning = lq_str_from(queue->warning, lq_str_has_caseprefix(queue->warning, origin) ? origin.len : 0);
    return 0;
}
