/*
 * Holding, releasing and removing jobs. There is no trial run: the schedd stops a factory for good
 * before it asks whether to commit.
 */
#ifndef QUEUE_ACTION_H
#define QUEUE_ACTION_H

#include "queue/client.h"

typedef enum { LQ_HOLD, LQ_RELEASE, LQ_REMOVE, LQ_FORCE_REMOVE } lq_action;

typedef enum {
    LQ_ACT_FAILED,
    LQ_ACT_DONE,
    LQ_ACT_NOT_FOUND,
    LQ_ACT_WRONG_STATE,
    LQ_ACT_ALREADY,
    LQ_ACT_DENIED,
    LQ_ACT_AT_LIMIT, /* of SYSTEM_MAX_RELEASES */
    LQ_ACT_OUTCOMES
} lq_act_outcome;

/* How many jobs met each outcome. */
typedef struct {
    uint64_t jobs[LQ_ACT_OUTCOMES];
} lq_act_counts;

/*
 * Act on the jobs of a query, whose projection is not used, in one transaction. `reason` may be NULL.
 * A factory is reached only through a whole cluster among the ids. With a constraint or a whole cluster, jobs
 * in the wrong state may go uncounted. The schedd takes the id of one part of a parallel job for all of its
 * parts. LQ_E_UNSETTLED if it may or may not have happened.
 */
int lq_schedd_act(lq_schedd *schedd, lq_action action, const lq_query *query, const char *reason,
                  lq_act_counts *counts, lq_error *err);

typedef struct {
    lq_action action;
    const char *reason;
    int32_t subcode; /* of a hold */
} lq_act_request;

/* Which jobs met each outcome; a factory is its cluster's ad. Starts as { 0 }. */
typedef struct {
    lq_ids jobs[LQ_ACT_OUTCOMES], factories[LQ_ACT_OUTCOMES];
} lq_act_report;

/* The same, and add to the report. */
int lq_schedd_act_and_report(lq_schedd *schedd, const lq_act_request *request, const lq_query *query,
                             lq_act_report *report, lq_error *err);
int lq_act_report_add(lq_act_report *report, lq_job_id id, lq_act_outcome outcome, lq_error *err);
void lq_act_report_normalize(lq_act_report *report);
void lq_act_report_free(lq_act_report *report);

/* Append the cluster ads of a query's factories, with the JobsPresent of each. */
int lq_schedd_factories(lq_schedd *schedd, const lq_query *query, lq_store *store, lq_ads *factories,
                        lq_error *err);

#endif
