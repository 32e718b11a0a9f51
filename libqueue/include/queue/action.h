/* Holding, releasing and removing jobs. */
#ifndef QUEUE_ACTION_H
#define QUEUE_ACTION_H

#include "queue/client.h"

typedef enum { LQ_HOLD, LQ_RELEASE, LQ_REMOVE } lq_action;

typedef enum {
    LQ_ACT_FAILED,
    LQ_ACT_DONE,
    LQ_ACT_NOT_FOUND,
    LQ_ACT_WRONG_STATE,
    LQ_ACT_ALREADY,
    LQ_ACT_DENIED,
    LQ_ACT_OUTCOMES
} lq_act_outcome;

/* How many jobs met each outcome. */
typedef struct {
    uint64_t jobs[LQ_ACT_OUTCOMES];
} lq_act_counts;

/* Act on the jobs of a query, whose projection is not used. `reason` may be NULL. */
int lq_schedd_act(lq_schedd *schedd, lq_action action, const lq_query *query, const char *reason,
                  lq_act_counts *counts, lq_error *err);

#endif
