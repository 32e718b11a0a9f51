/* Which slots take a job, why the others do not, and what would help. docs/matching.md has the model. */
#ifndef QUEUE_ANALYZE_H
#define QUEUE_ANALYZE_H

#include "queue/expr.h"
#include "queue/job.h"
#include "queue/jobid.h"
#include "queue/keywords.h"

/* One of the negotiator's settings, to last as long as the store; NULL if it is not defined. */
typedef int lq_setting_source(void *context, const char *name, const char **value, lq_error *err);

typedef struct {
    const char *name;
    double cap, used;
} lq_limit;

/* How the negotiator is set up. Starts as { 0 }; free(limits.items) releases it. */
typedef struct {
    const lq_expr *slot_constraint, *job_constraint, *pre_job_rank, *post_job_rank; /* each may be NULL */
    bool preempts, depth_first, ignores_job_ranks;
    struct {
        lq_limit *items;
        size_t count, cap;
    } limits;
} lq_negotiation;

/* Read what decides whether a job matches, and what decides where. */
int lq_negotiation_gates(lq_negotiation *negotiation, lq_store *store, lq_setting_source *source,
                         void *context, lq_error *err);
int lq_negotiation_ranks(lq_negotiation *negotiation, lq_store *store, lq_setting_source *source,
                         void *context, lq_error *err);
/* Read the caps of the concurrency limits that the job names. */
int lq_negotiation_limits(lq_negotiation *negotiation, lq_store *store, const lq_ad *job,
                          lq_setting_source *source, void *context, lq_error *err);
/* Add what these slots hold to the use of those limits. */
void lq_negotiation_use(lq_negotiation *negotiation, const lq_ads *slots);

/* The attributes of one side that matching reads. Starts as { 0 }; free(names.items) releases it. */
typedef struct {
    lq_names names;
    bool all; /* something such as eval() may read any */
} lq_wanted;

/* What is said of a held job also rests on these, which would split other jobs needlessly. */
#define LQ_USAGE_ATTRIBUTES "MemoryUsage MemoryProvisioned DiskUsage DiskProvisioned"

typedef struct {
    const lq_ad *ad; /* of its first job */
    size_t count;
    lq_ids ids;
} lq_job_group;

/* Jobs that agree on all that matching reads, in the order of their first jobs. Starts as { 0 }. */
typedef struct {
    lq_job_group *items;
    size_t count, cap;
    uint32_t *group_of; /* each job */
} lq_job_groups;

/* Add what the analysis, the negotiator and the jobs themselves would read of any pool. */
int lq_wanted_at_first(const lq_negotiation *negotiation, lq_wanted *of_jobs, lq_wanted *of_slots,
                       lq_error *err);
/* Add what these slots read of jobs, and the sizes that go with the resources that are wanted of them. */
int lq_wanted_by_slots(const lq_ads *slots, lq_wanted *of_jobs, lq_wanted *of_slots, lq_error *err);
/* Group the jobs by what is wanted of them, and add what they read of slots. */
int lq_group_jobs(const lq_ads *jobs, const lq_wanted *of_jobs, lq_job_groups *groups, lq_wanted *of_slots,
                  lq_error *err);
void lq_job_groups_free(lq_job_groups *groups);

/* A set of slots, and what has been learnt about them. After a failure it can only be freed. */
typedef struct lq_matcher lq_matcher;

/* How this machine's submit is set up. Starts as { 0 }; free(appended.items) releases it. */
typedef struct {
    lq_site site;           /* for trying edits; its configuration may be NULL */
    lq_conditions appended; /* to each job's Requirements */
    bool knows_appended;
} lq_submit_setup;

/* Dynamic slots are left out. All that is given must outlive the matcher. */
lq_matcher *lq_matcher_new(lq_store *store, const lq_ads *slots, const lq_negotiation *negotiation,
                           const lq_submit_setup *submit, lq_error *err);
/* For the jobs that run on the access point itself. The schedd's ad may be NULL. */
lq_matcher *lq_matcher_of_schedd(lq_store *store, const lq_ad *schedd, const lq_submit_setup *submit,
                                 lq_error *err);
void lq_matcher_free(lq_matcher *matcher);
bool lq_runs_on_schedd(const lq_ad *job);
size_t lq_matcher_count(const lq_matcher *matcher);
const lq_ad *lq_matcher_slot(const lq_matcher *matcher, size_t index);
/* Whether advice was left out that whole slot ads might have given. */
bool lq_matcher_wants_whole_ads(const lq_matcher *matcher);

/* The worst comes first. */
typedef enum {
    LQ_NEVER,
    LQ_HELD,
    LQ_MUST_WAIT,
    LQ_CAN_RUN,
    LQ_GRID,
    LQ_RUNNING,
    LQ_COMPLETED,
    LQ_REMOVED,
    LQ_VERDICTS
} lq_verdict;

typedef enum {
    LQ_NO_OBSTACLE,
    LQ_TAKEN, /* the slots that fit are busy, draining or offline */
    LQ_COOLING_DOWN,
    LQ_LIMIT_REACHED,
    LQ_LIMIT_TOO_LOW,
    LQ_NOT_YET, /* all that stands in the way can change with time */
    LQ_NOT_OFFERED,
    LQ_NO_SLOTS,
    LQ_EXCLUDED
} lq_obstacle;

typedef enum { LQ_OF_JOB, LQ_OF_SLOT, LQ_OF_CLAIM, LQ_OF_NEGOTIATOR } lq_origin;

/* Why a criterion keeps slots from a job. */
typedef enum {
    LQ_IS_FALSE,
    LQ_IS_UNDEFINED,
    LQ_IS_ERROR,
    LQ_UNKNOWN_NAME,
    LQ_REQUEST_MISSING,
    LQ_REQUEST_NOT_NUMBER,
    LQ_REQUEST_TOO_LARGE,
    LQ_RESOURCE_ABSENT,
    LQ_DEVICES_UNFIT
} lq_cause;

typedef struct {
    const lq_name *name;  /* that no slot defines; NULL if there is none */
    const char *meant;    /* or NULL */
    bool device_property; /* `meant` belongs in RequireGPUs */
} lq_slip;

/* One of the conditions that a match must meet. */
typedef struct {
    const char *text;
    lq_origin origin;
    lq_author author;       /* of a job's */
    const char *source;     /* the slot's attribute that it is part of */
    size_t holders;         /* the slots that have it there; 0 if all do */
    const lq_name *request; /* that it compares with the slot's resource, or NULL */
    bool is_limit;          /* it stands for the slots' tests that the request fits */
    bool filters_devices;
    bool changing; /* with the clock, chance or the machine's load */

    /* lq_explain fills these in. A slot that does not have the criterion passes. */
    size_t now, when_empty;
    size_t undefined, errors; /* when empty */
    bool blocks;
    lq_cause cause;
    lq_slip slip;
    double asked, largest; /* of a request */

    struct lq_term *term;
    const struct lq_outcome *outcome;
} lq_criterion;

/* All of it, and all that is made from it, lasts until the matcher's next lq_analyze. */
typedef struct {
    const lq_ad *job;
    lq_verdict verdict;
    lq_verdict outlook; /* the verdict if it were idle */
    lq_obstacle obstacle;
    size_t total, fit_now, fit_when_empty;
    size_t busy, draining, offline; /* of those that fit only when empty */
    size_t preemptible;             /* busy, but they rank this job above the one that they run */
    bool parallel;                  /* the counts are for one of its nodes */
    const lq_limit *limit;          /* that is the obstacle */
    double limit_asked;
    struct {
        lq_criterion *items;
        size_t count, cap;
    } criteria;

    /* lq_explain fills these in. */
    size_t reasons;                 /* that block it; the tests of one request or one policy count as one */
    bool together;                  /* the criteria that block do so only in combination */
    bool stale;                     /* Requirements disagrees with the requests */
    const char *leftover, *lacking; /* a clause that it should not have, and one that it should */
    bool stale_blocks;              /* and that is all that is wrong */
    const char *outgrew;            /* "Memory" or "Disk", if it is held for that */
    double used, had;               /* of that resource; NAN if not known */
    bool held_by_user;

    const uint64_t *fits;
} lq_analysis;

/* The verdict that follows from JobStatus alone. False for an idle job. */
bool lq_verdict_by_status(const lq_ad *job, lq_verdict *verdict);
int lq_analyze(lq_matcher *matcher, const lq_ad *job, lq_analysis *analysis, lq_error *err);
int lq_explain(lq_matcher *matcher, lq_analysis *analysis, lq_error *err);

typedef enum { LQ_FITS_NOW, LQ_FITS_WHEN_EMPTY, LQ_FITS_NEVER } lq_fit;

lq_fit lq_slot_fit(const lq_matcher *matcher, const lq_analysis *analysis, size_t slot);
/* "draining", "offline" or "claimed"; NULL for a slot that takes jobs. */
const char *lq_slot_hindrance(const lq_matcher *matcher, size_t slot);
/* "false", "undefined" or "error"; NULL if the slot passes. */
const char *lq_criterion_fails(const lq_matcher *matcher, const lq_criterion *criterion, size_t slot,
                               bool when_empty);
/* Append "NAME = VALUE, ..." for what the criterion names: of the job, and of the slot unless it is -1. */
int lq_criterion_values(lq_matcher *matcher, const lq_analysis *analysis, const lq_criterion *criterion,
                        ptrdiff_t slot, bool when_empty, lq_buf *out, lq_error *err);

enum { LQ_COMMON_VALUES = 4 };

/* The values that the slots have for one attribute when they are empty. */
typedef struct {
    const lq_name *name;
    size_t distinct, lacking;
    struct {
        const char *text;
        size_t slots;
    } common[LQ_COMMON_VALUES];
    double least, most, most_now; /* NAN unless all are numbers */
} lq_offer;

typedef struct {
    lq_offer *items;
    size_t count, cap;
} lq_offers;

/* For the attributes that the criterion reads and some slot has. */
int lq_criterion_offers(lq_matcher *matcher, const lq_analysis *analysis, const lq_criterion *criterion,
                        lq_offers *offers, lq_error *err);

typedef struct {
    const lq_expr *expr;
    const char *text;
    size_t free, total; /* devices that meet it */
    bool unknown;       /* it is undefined for every device */
} lq_device_test;

typedef struct {
    const lq_ad *ad;
    const char *text; /* its model, and the properties that the job asks about */
    size_t free, total;
    size_t failures; /* of the tests */
} lq_device_kind;

/* RequireGPUs opened up. Both are empty if the job has none. */
typedef struct {
    struct {
        lq_device_test *items;
        size_t count, cap;
    } tests;
    struct {
        lq_device_kind *items; /* those with the fewest failures first */
        size_t count, cap;
    } kinds;
} lq_devices;

int lq_explain_devices(lq_matcher *matcher, const lq_analysis *analysis, lq_devices *devices, lq_error *err);

typedef enum { LQ_STEP_REPAIR, LQ_STEP_SET, LQ_STEP_UNREQUIRE, LQ_STEP_REQUIRE } lq_step_kind;

typedef struct {
    lq_step_kind kind;
    const char *name; /* that is set */
    const char *text; /* its value, or the clause */
} lq_step;

/* An edit that has been tried in memory. */
typedef struct {
    struct {
        lq_step *items;
        size_t count, cap;
    } steps;
    size_t fit_now, fit_when_empty;
    bool shrinks;       /* it asks for less */
    bool drops;         /* a clause, with none in its place */
    bool perhaps_sites; /* it drops a clause that may be the site's */
    bool releases;      /* the hold has no other cause */
} lq_fix;

typedef struct {
    lq_fix *items; /* the smallest first */
    size_t count, cap;
} lq_fixes;

/* The analysis must have been explained. */
int lq_find_fixes(lq_matcher *matcher, const lq_analysis *analysis, lq_fixes *fixes, lq_error *err);

typedef enum { LQ_PRE_JOB_RANK, LQ_JOB_RANK, LQ_POST_JOB_RANK, LQ_RANK_KEYS } lq_rank_key;

typedef struct {
    size_t slot;
    double keys[LQ_RANK_KEYS]; /* -INFINITY where the negotiator's expression gives no number */
} lq_candidate;

typedef struct {
    lq_candidate *best; /* in the negotiator's order */
    size_t count, candidates;
    bool when_empty;        /* none fits now, so these are the slots that would */
    lq_rank_key decided_by; /* LQ_RANK_KEYS for a tie */
    lq_candidate favourite; /* of the job's Rank */
    bool overruled;         /* the best is not as good by the job's Rank */
    lq_slip slip;           /* in Rank */
} lq_ranking;

/* Whether the job has a Rank that can tell slots apart. */
bool lq_has_rank(const lq_ad *job);
int lq_rank(lq_matcher *matcher, const lq_analysis *analysis, size_t limit, lq_ranking *ranking,
            lq_error *err);

typedef struct {
    size_t slot, jobs;
} lq_placement;

/* It lasts as long as the matcher. */
typedef struct {
    lq_placement *items;
    size_t count, cap;
    size_t placed;
    size_t on_gpus; /* of those, on slots with GPUs that they do not ask for */
} lq_forecast;

/* Where one negotiation cycle would put the jobs: one forecast for each group, empty if it cannot start. */
int lq_forecast_cycle(lq_matcher *matcher, const lq_job_groups *groups, lq_forecast **forecasts,
                      lq_error *err);

#endif
