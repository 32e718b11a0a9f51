/* Opening and closing the queue, and reading from it. */
#include "client/queue.h"

#include <stdlib.h>

enum { READ_QUEUE = 1111, WRITE_QUEUE = 1112 };

static lq_queue *open_queue(lq_schedd *schedd, bool writes, lq_error *err)
{
    lq_queue *queue = calloc(1, sizeof *queue);

    if (!queue) {
        lq_fail_memory(err);
        return NULL;
    }
    queue->schedd = schedd;
    queue->writes = writes;
    queue->stream = lq_peer_command(&schedd->peer, writes ? WRITE_QUEUE : READ_QUEUE, writes, err);
    if (!queue->stream) {
        free(queue);
        return NULL;
    }
    /* HTCondor 23 loses errors, or reports another client's, in the transaction that it opens by itself. */
    if (writes)
        lq_queue_restart(queue);
    return queue;
}

lq_queue *lq_queue_read(lq_schedd *schedd, lq_error *err)
{
    return open_queue(schedd, false, err);
}

lq_queue *lq_queue_write(lq_schedd *schedd, lq_error *err)
{
    return open_queue(schedd, true, err);
}

/* For a reader the schedd forks, which stops it for longer than a writer that asks for a few values. */
lq_queue *lq_queue_glance(lq_schedd *schedd, const lq_ids *ids, lq_error *err)
{
    enum { A_HANDFUL = 8 };

    return open_queue(schedd, ids && lq_ids_size(ids) <= A_HANDFUL, err);
}

void lq_queue_close(lq_queue *queue)
{
    if (!queue)
        return;
    if (queue->stream && queue->writes) {
        lq_send_int(queue->stream, LQ_ASK_ABORT);
        lq_send_int(queue->stream, LQ_ASK_CLOSE);
        lq_stream_finish(queue->stream);
    } else if (queue->stream) {
        lq_send_int(queue->stream, LQ_ASK_CLOSE);
        lq_stream_flush(queue->stream);
    }
    lq_stream_free(queue->stream);
    free(queue->pending.items);
    free(queue->acknowledged.items);
    free(queue);
}

void lq_queue_restart(lq_queue *queue)
{
    lq_send_int(queue->stream, LQ_ASK_ABORT);
    lq_send_int(queue->stream, LQ_ASK_BEGIN);
    queue->restarts++;
}

void lq_queue_ask(lq_queue *queue, int request, lq_job_id id)
{
    lq_put_int(queue->stream, request);
    lq_put_int(queue->stream, id.cluster);
    lq_put_int(queue->stream, id.proc);
}

lq_outcome lq_queue_outcome(lq_queue *queue)
{
    lq_stream *stream = queue->stream;

    for (; queue->restarts > 0; queue->restarts--)
        for (int reply = 0; reply < 2; reply++)
            if (lq_receive_int(stream) < 0)
                lq_stream_fail(stream, LQ_E_DENIED, "it will not begin a transaction");

    lq_outcome outcome = { lq_get_int(stream), 0 };

    if (outcome.value < 0)
        outcome.cause = lq_get_int(stream);
    return stream->failed ? (lq_outcome){ -1, 0 } : outcome;
}

static int enter(lq_queue *queue, const char *misuse, lq_error *err)
{
    if (queue->failed || !queue->stream)
        misuse = "the connection to the queue can only be closed";
    if (!misuse)
        return 0;
    queue->failed = true;
    return lq_fail(err, LQ_E_FAILED, "%s", misuse);
}

int lq_queue_enter_read(lq_queue *queue, lq_error *err)
{
    return enter(queue, queue->changed ? "the queue cannot be read after a change" : NULL, err);
}

int lq_queue_enter_write(lq_queue *queue, lq_error *err)
{
    return enter(queue, queue->writes ? NULL : "the queue was opened for reading", err);
}

int lq_queue_leave(lq_queue *queue, int rc, lq_error *err)
{
    if (rc >= 0)
        rc = lq_peer_check(&queue->schedd->peer, queue->stream, err);
    queue->failed = rc < 0;
    return rc;
}

void lq_queue_fetch(lq_queue *queue, const lq_job_id *ids, size_t count, lq_store *store, lq_ads *ads)
{
    for (size_t i = 0; i < count; i++) {
        lq_queue_ask(queue, LQ_ASK_AD, ids[i]);
        lq_put_end(queue->stream);
    }
    for (size_t i = 0; i < count; i++) {
        if (lq_queue_outcome(queue).value >= 0)
            lq_keep_ad(queue->stream, ads, lq_get_ad(queue->stream, store));
        lq_get_exact_end(queue->stream);
    }
}

int lq_queue_clusters(lq_queue *queue, const int32_t *ids, size_t count, lq_store *store, lq_ads *clusters,
                      lq_error *err)
{
    lq_job_id window[LQ_WINDOW];

    if (lq_queue_enter_read(queue, err) < 0)
        return -1;
    for (size_t done = 0; done < count;) {
        size_t size = 0;

        while (size < LQ_WINDOW && done < count)
            window[size++] = (lq_job_id){ ids[done++], LQ_CLUSTER_AD };
        lq_queue_fetch(queue, window, size, store, clusters);
    }
    return lq_queue_leave(queue, 0, err);
}

/* The reply is one long message, which is taken apart as it arrives. */
static void walk(lq_queue *queue, lq_query_text *text, lq_store *store, lq_ads *jobs)
{
    lq_stream *stream = queue->stream;
    const lq_ad *job;

    lq_put_int(stream, LQ_ASK_JOBS);
    /* The schedd takes even "true" through its evaluator for every job. */
    lq_put_string(stream, text->query->ids || text->parsed ? lq_buf_view(&text->constraint) : LQ_STR(""));
    lq_put_string(stream, lq_buf_view(&text->projection));
    lq_put_end(stream);
    while (lq_queue_outcome(queue).value >= 0 && (job = lq_get_ad(stream, store)))
        if (lq_query_takes(text->query, job))
            lq_keep_ad(stream, jobs, job);
    lq_get_exact_end(stream);
}

int lq_queue_jobs(lq_queue *queue, const lq_query *query, lq_store *store, lq_ads *jobs, lq_error *err)
{
    size_t before = jobs->count;
    lq_query_text text = { 0 };

    if (lq_queue_enter_read(queue, err) < 0)
        return -1;

    int rc = lq_query_prepare(&text, query, "ClusterId ProcId", store, err);

    if (rc == 0 && (rc = lq_queue_pick(queue, &text, store, jobs, err)) == 0) {
        walk(queue, &text, store, jobs);
        rc = lq_sort_from(jobs, before, err);
    }
    lq_query_text_free(&text);
    if (lq_queue_leave(queue, rc, err) == 0)
        return 0;
    jobs->count = before;
    return -1;
}
