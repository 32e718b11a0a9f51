/* What one transaction does, as the journal keeps it: each distinct change once, with its jobs. */
#ifndef EDIT_LEDGER_H
#define EDIT_LEDGER_H

#include <cJSON.h>

#include "queue/journal.h"

/* Whichever jobs the cluster had. */
static inline bool lq_range_is_open(lq_id_range range)
{
    return range.first == 0 && range.last == INT32_MAX;
}

typedef struct {
    const lq_name *name;
    const lq_attr *before, *after;
    lq_ids jobs, clusters;
} lq_posting;

/* Starts as { 0 }. */
typedef struct {
    lq_posting **items; /* in the store */
    size_t count, cap;
    int64_t as_of; /* on the schedd's clock: a job that was queued later is another job with the same id */
    uint64_t jobs;
} lq_ledger;

int lq_ledger_of_plan(const lq_plan *plan, lq_ledger *ledger, lq_error *err);
/* NULL when memory runs out. */
cJSON *lq_ledger_to_json(const lq_ledger *ledger);
/* Adds to the ledger. */
int lq_ledger_from_json(const cJSON *json, lq_store *store, lq_ledger *ledger, lq_error *err);
void lq_ledger_free(lq_ledger *ledger);

/* Append a constraint that no later job with one of the same ids meets. */
void lq_ledger_same_jobs(const lq_ledger *ledger, lq_buf *out);
/* Look at the jobs, to tell whether the transaction was made, not made, or that this is unknown. */
int lq_ledger_judge(const lq_ledger *ledger, lq_schedd *schedd, lq_store *store, lq_edit_state *state,
                    lq_error *err);

#endif
