/* What the parts of qctl share. */
#ifndef CMD_QCTL_H
#define CMD_QCTL_H

#include "common/selection.h"
#include "queue/action.h"

struct qctl_verb {
    const char *name, *asking, *plain, *past, *reason;
    const char *job_lines[LQ_ACT_OUTCOMES]; /* stock's ends of "Job 12.3 ...", where they vary by verb */
};

struct qctl_request {
    const struct qctl_verb *verb;
    lq_act_request act;
    struct selection selection; /* a job of any id or owner, that meets the constraint */
    const char *name, *pool;
    bool all, held, force, has_subcode, dry_run, yes, json, totals;

    /* Stock reports on jobs that are named one by one, and then on the rest in its own words. */
    lq_ids singles; /* as typed */
    lq_texts sets;  /* the bare words that are clusters and owners */
    lq_texts constraints;
    bool beyond_stock; /* part of the selection has no such words */
};

extern const struct option_spec qctl_options[];

/* As cli_parse. Free the request even if this fails. */
int qctl_parse(struct cli *cli, struct qctl_request *request, lq_error *err);
void qctl_request_free(struct qctl_request *request);
/* Whether it selects anything but single jobs. */
bool qctl_has_sets(const struct qctl_request *request);

/* The selected jobs as they were read, and what should become of each. Starts as { 0 }. */
struct qctl_plan {
    lq_store *store;
    lq_ads ads;    /* jobs, then factories */
    lq_ids named;  /* the single jobs, normalized */
    lq_ids passed; /* jobs of a set whose state keeps them out of it, as in stock */
    lq_ids spared; /* factories of which only some jobs are selected */
    lq_act_report expected;
    lq_names owners; /* of the jobs that are expected to change */
    uint64_t running;
};

/* `check_permission` costs a query; without it, every job is taken to be the caller's. */
int qctl_plan(struct qctl_plan *plan, struct qctl_request *request, lq_schedd *schedd, bool check_permission,
              lq_error *err);
/* Act on the planned jobs that still meet the constraint: all, or those that are expected to change. */
int qctl_apply(const struct qctl_plan *plan, struct qctl_request *request, lq_schedd *schedd,
               bool only_expected, lq_act_report *report, lq_error *err);
lq_act_outcome qctl_outcome(const lq_act_report *report, lq_job_id id);
void qctl_plan_free(struct qctl_plan *plan);

/* As "200 jobs and 1 factory". */
void qctl_count(lq_buf *out, const lq_act_report *report, lq_act_outcome outcome);
/* Print the outcomes, and return the exit status for them. */
int qctl_report(struct cli *cli, const struct qctl_request *request, const struct qctl_plan *plan,
                const lq_act_report *report);

#endif
