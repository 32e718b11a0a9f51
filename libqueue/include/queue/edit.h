/* Editing queued jobs. An edit is planned on a snapshot, and the plan is applied in one transaction. */
#ifndef QUEUE_EDIT_H
#define QUEUE_EDIT_H

#include "queue/adfile.h"
#include "queue/client.h"
#include "queue/job.h"

typedef struct {
    const lq_name *name;
    const lq_attr *value; /* NULL removes the attribute */
    const lq_name *typed; /* the name to report: the user's spelling, unless that was a submit keyword */
} lq_assignment;

/* Starts as { .store = ... }. The store holds all that is read for the edit, and outlives its plans. */
typedef struct {
    lq_store *store;
    lq_assignment *items; /* one for each name; free(items) releases them */
    size_t count, cap;
    bool repair; /* bring the generated clauses in line with every request */
    bool no_derive;
    bool force;   /* accept likely slips in names and values, and a guess at submit's clauses */
    bool forward; /* tell the shadows of running jobs */
} lq_edit;

/* Names may be submit's request_* keywords, and sizes may have units. A later value replaces an earlier. */
int lq_edit_set(lq_edit *edit, lq_str name, lq_str text, lq_error *err);
int lq_edit_unset(lq_edit *edit, lq_str name, lq_error *err);
/* Add or remove one of the user's own clauses of Requirements. */
int lq_edit_require(lq_edit *edit, lq_str clause, lq_error *err);
int lq_edit_unrequire(lq_edit *edit, lq_str clause, lq_error *err);
/* The job as the edit would leave it: the same ad if nothing would change. */
const lq_ad *lq_edit_result(lq_edit *edit, const lq_ad *job, lq_error *err);
/* Release what the edit holds, but not its store. */
void lq_edit_free(lq_edit *edit);
/* Set each attribute of the one ad in a file. */
int lq_edit_read(lq_edit *edit, const char *path, lq_form form, lq_error *err);
/* Unless the edit is forced, refuse values with which no job can run. */
int lq_edit_check(const lq_edit *edit, lq_error *err);
/* Refuse attributes that the configuration lists as immutable or secure; the schedd ignores the latter. */
int lq_edit_check_policy(const lq_edit *edit, lq_config *config, lq_error *err);

/* A job must meet each part that is not NULL. Without a constraint, whole clusters are edited as such. */
typedef struct {
    const lq_ids *ids;
    const char *owners; /* a constraint that is the same for all jobs of a cluster */
    const char *constraint;
    bool only_mine;
} lq_target;

typedef struct {
    const lq_name *name;
    const lq_attr *before, *after; /* NULL where the job lacks the attribute */
    bool named;                    /* by the edit; otherwise it only follows from it */
    lq_texts dropped, added;       /* the clauses that were re-derived in it */
} lq_change;

/* Jobs to which the same things happen. */
typedef struct {
    struct {
        lq_change *items;
        size_t count, cap;
    } changes;
    lq_texts notes;
    bool essential; /* as in lq_derivation */
    lq_ids ids;     /* with the cluster ads of factories, which stand for the jobs to come */
} lq_group;

typedef struct {
    lq_job_id id;
    const lq_ad *ad;
    lq_group *group; /* NULL for a cluster ad that is only looked at */
} lq_entry;

typedef struct {
    const lq_edit *edit;
    const lq_target *target;
    struct {
        lq_entry *items; /* by id, so each cluster ad comes before its jobs */
        size_t count, cap;
    } entries;
    struct {
        lq_group **items; /* by their first id */
        size_t count, cap;
    } groups;
    size_t jobs, factories;
    lq_ids missing;        /* listed in the target, but not in the queue */
    size_t skipped;        /* left the queue or the selection between planning and applying */
    uint64_t queue_length; /* 0 if it was not worth asking */
} lq_plan;

/*
 * Both fail with LQ_E_NO_MATCH if there is nothing to edit. The edit and the target must outlive the plan.
 * The edit takes on the jobs' own spelling of custom requests.
 */
lq_plan *lq_plan_from_schedd(lq_schedd *schedd, lq_edit *edit, const lq_target *target, lq_error *err);
lq_plan *lq_plan_from_ads(lq_ads *jobs, lq_edit *edit, const lq_target *target, lq_error *err);
void lq_plan_free(lq_plan *plan);

/* Ask the schedd whether it would allow the plan, and change nothing. */
int lq_plan_check(lq_plan *plan, lq_schedd *schedd, lq_error *err);
/*
 * Read the jobs again under a write connection, and commit; the plan then says what was done. If someone
 * has changed a value that the plan rests on, nothing is written and the failure is LQ_E_CONFLICT.
 */
int lq_plan_apply(lq_plan *plan, lq_schedd *schedd, lq_error *err);

#endif
