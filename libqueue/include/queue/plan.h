/* An edit is planned on a snapshot of the queue, and the plan is applied in one transaction. */
#ifndef QUEUE_PLAN_H
#define QUEUE_PLAN_H

#include "queue/client.h"
#include "queue/edit.h"

/* A job must meet each part that is not NULL. Without a constraint, whole clusters are edited as such. */
typedef struct {
    const lq_ids *ids;
    const char *owners; /* a constraint that is the same for all jobs of a cluster, and stays so */
    const char *constraint;
    bool only_mine;
} lq_target;

/* Append the whole ads of the target's jobs, and of their clusters unless that is NULL. */
int lq_target_read(lq_schedd *schedd, const lq_target *target, lq_store *store, lq_ads *jobs,
                   lq_ads *clusters, lq_error *err);
/* Keep the ads that it selects, sorted. */
int lq_target_select(const lq_target *target, lq_store *store, lq_ads *jobs, lq_error *err);
/* Whether an edit is meant for the cluster as a whole, with its own ad and any jobs to come. */
bool lq_target_has_cluster(const lq_target *target, int32_t cluster);

typedef struct {
    const lq_name *name;
    const lq_attr *before, *after; /* NULL where the job lacks the attribute */
    bool named;                    /* by the edit; otherwise it only follows from it */
    bool hidden;                   /* the schedd's bookkeeping */
    lq_texts dropped, added;       /* the clauses that were re-derived in it */
} lq_change;

/* Jobs to which the same things happen, perhaps nothing. */
typedef struct {
    struct {
        lq_change *items;
        size_t count, cap;
    } changes;
    lq_texts notes;
    bool essential; /* as in lq_derivation */
    bool at_cap;    /* some request could not be raised */
    lq_ids ids;     /* with the cluster ads of factories, which stand for the jobs to come */
} lq_group;

typedef struct {
    lq_job_id id;
    const lq_ad *ad;
    lq_group *group; /* NULL for a cluster ad that is only looked at */
    bool inherits;   /* its Requirements from its cluster, and may go on doing so */
} lq_entry;

typedef struct {
    lq_edit *edit;
    lq_target target;
    struct {
        lq_entry *items; /* by id, so each cluster ad comes before its jobs */
        size_t count, cap;
    } entries;
    struct {
        lq_group **items;
        size_t count, cap;
    } groups;
    size_t jobs, factories; /* that change */
    size_t untouched;       /* jobs that are selected, and do not */
    lq_ids missing;         /* listed in the target, but not in the queue */
    size_t skipped;         /* left the queue or the selection between planning and applying */
    bool recovered;         /* the reply to the commit was lost, and the jobs show that it happened */
    /* Each entry stands for all of its cluster's jobs, whose ids are unknown and whose values are supposed.
     */
    bool sampled;

    /* The rest is the library's own. */
    lq_names reads;        /* all that the groups rest on */
    lq_ids part;           /* the target's ids, if this is part of another plan */
    const lq_name *lender; /* a set of this lets a job keep an inherited Requirements; NULL if none do */
    bool revised;          /* it is no longer what was journalled */
    size_t first_selected; /* jobs, if this plan replaces another; else 0 */
    uint64_t queue_length; /* 0 if it was not worth asking */
} lq_plan;

#define LQ_ALL_GONE "the selected jobs have just left the queue or stopped matching"

/*
 * Both fail with LQ_E_NO_MATCH if nothing is selected, and with LQ_E_CONFLICT if a job lacks an expected
 * value. The edit and the target's parts must outlive the plan. The edit takes on the jobs' own spellings.
 */
lq_plan *lq_plan_from_schedd(lq_schedd *schedd, lq_edit *edit, const lq_target *target, lq_error *err);
lq_plan *lq_plan_from_ads(lq_ads *jobs, lq_edit *edit, const lq_target *target, lq_error *err);
/* Plan the same edit anew, in its place, and from no sample. */
int lq_plan_again(lq_plan **plan, lq_schedd *schedd, lq_error *err);
void lq_plan_free(lq_plan *plan);

/* NULL if the plan has no such job. */
const lq_entry *lq_plan_find(const lq_plan *plan, lq_job_id id);
/* An ad with the group's changes made. */
const lq_ad *lq_group_result(const lq_group *group, const lq_ad *ad, lq_store *store, lq_error *err);

/* The next jobs from entry *next on, as a plan of their own. A factory is never split. */
lq_plan *lq_plan_part(const lq_plan *whole, size_t *next, size_t jobs, lq_error *err);
/* Move a later part's jobs and groups into an earlier one. */
int lq_plan_join(lq_plan *plan, lq_plan *later, lq_error *err);

typedef enum {
    LQ_REMARK_RUNNING, /* their requests change, but they keep their slots */
    LQ_REMARK_DAG,     /* nodes of a DAG */
    LQ_REMARK_FACTORY, /* whole clusters, whose jobs to come miss the edit */
    LQ_REMARK_MEMORY,  /* they have used more than they now request */
    LQ_REMARK_DISK,
    LQ_REMARK_HELD, /* changed, held, and not at a cap */
    LQ_REMARKS
} lq_remark;

/* What the user should know about the jobs that change. Starts as { 0 }. */
typedef struct {
    lq_ids ids[LQ_REMARKS];
    int64_t most_used[LQ_REMARKS]; /* in the request's unit */
    lq_texts submit_files;         /* of the DAG nodes, where they say */
} lq_remarks;

int lq_plan_remarks(const lq_plan *plan, lq_remarks *remarks, lq_error *err);
void lq_remarks_free(lq_remarks *remarks);

/* About how long the schedd will serve nobody else. */
int lq_plan_seconds(const lq_plan *plan, double *seconds, lq_error *err);
/* Ask the schedd whether it would allow the plan, and change nothing. */
int lq_plan_check(lq_plan *plan, lq_schedd *schedd, lq_error *err);

struct lq_recorder;

/*
 * Journal the plan unless `recorder` is NULL, check the jobs again under a write connection, and commit; the
 * plan then says what was done. If someone has changed a value that the plan rests on, nothing is written
 * and the failure is LQ_E_CONFLICT. `more` says that another part is to follow.
 */
int lq_plan_apply(lq_plan *plan, lq_schedd *schedd, struct lq_recorder *recorder, bool more, lq_error *err);

#endif
