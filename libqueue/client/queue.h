/* A connection to the job queue. Requests are pipelined, and their replies come in order. */
#ifndef CLIENT_QUEUE_H
#define CLIENT_QUEUE_H

#include "client/schedd.h"

enum {
    LQ_ASK_GET = 10011,
    LQ_ASK_DELETE = 10012,
    LQ_ASK_AD = 10018,
    LQ_ASK_BEGIN = 10023,
    LQ_ASK_ABORT = 10024,
    LQ_ASK_JOBS = 10026,
    LQ_ASK_SET = 10027,
    LQ_ASK_CLOSE = 10028,
    LQ_ASK_COMMIT = 10031,
    LQ_ASK_SET_WHERE = 10032
};

/* How many requests may be ahead of their replies, which bounds the memory that those take. */
enum { LQ_WINDOW = 2048 };

/* A change whose reply has yet to be read. */
typedef struct {
    int request;
    lq_job_id id;
    const lq_name *name;
    int64_t matches; /* what a set by constraint must report */
} lq_pending;

struct lq_queue {
    lq_schedd *schedd;
    lq_stream *stream; /* NULL once committed */
    bool writes, changed, failed;
    int restarts; /* whose two replies are unread */

    struct {
        lq_pending *items;
        size_t count, cap;
    } pending;
    bool unconfirmed;      /* no reply is due that would show that the last set arrived */
    lq_names acknowledged; /* names that have been set with a reply */
    const char *subject;   /* what a refusal is of; NULL for "the change" */
    lq_str warning;        /* from the commit's reply; the schedd owns it */
};

/* A reply's first number, and the schedd's errno after a negative one. */
typedef struct {
    int64_t value, cause;
} lq_outcome;

/* Start a request about one ad. */
void lq_queue_ask(lq_queue *queue, int request, lq_job_id id);
lq_outcome lq_queue_outcome(lq_queue *queue);
/* The same, and skip the rest of the reply. */
lq_outcome lq_queue_reply(lq_queue *queue);
/* Drop the transaction and open a new one. The only place that sends Begin: a second one kills a schedd. */
void lq_queue_restart(lq_queue *queue);

/* Check a value and set it with no reply. Only the commit tells of a refusal. */
int lq_queue_put_quietly(lq_queue *queue, lq_job_id id, const lq_attr *attr, lq_error *err);

/* Every public call starts with one of these, and returns through lq_queue_leave. */
int lq_queue_enter_read(lq_queue *queue, lq_error *err);
int lq_queue_enter_write(lq_queue *queue, lq_error *err);
int lq_queue_leave(lq_queue *queue, int rc, lq_error *err);

/* The few listed jobs of a query, without a walk of the queue. 0 if it cannot be done that way, else 1. */
int lq_queue_pick(lq_queue *queue, const lq_query_text *text, lq_store *store, lq_ads *jobs, lq_error *err);
/* Append these ads whole, if they exist. Only cluster ads on a writer, where reading a job's changes it. */
void lq_queue_fetch(lq_queue *queue, const lq_job_id *ids, size_t count, lq_store *store, lq_ads *ads);

#endif
