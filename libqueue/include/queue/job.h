/* What a job's resource requests mean: their names and units, and the clauses that follow from them. */
#ifndef QUEUE_JOB_H
#define QUEUE_JOB_H

#include "queue/classad.h"

/* Append the attribute that a name stands for: RequestMemory for request_memory or for REQUESTMEMORY. */
void lq_request_spelling(lq_buf *out, lq_str name);
/* The resource of an attribute such as RequestGPUs. False for any other attribute. */
bool lq_request_tag(lq_str name, lq_str *tag);
/* Cpus, Memory and Disk: every job needs these requests, and slots enforce them without any clause. */
bool lq_request_is_basic(lq_str tag);
bool lq_is_gpus(lq_str tag);
/* The standard attribute that this request is most likely a slip for, or NULL. */
const char *lq_request_near_miss(lq_str name);
/*
 * If the text is a number as people write it for this attribute, such as 4GB, 4 GiB, "2" or the runtime
 * 12.1, append it as the attribute holds it. The name may have any spelling.
 */
void lq_request_number(lq_str name, lq_str text, lq_buf *number);

/* A constraint for the jobs that are held because they outgrew "memory" or "disk"; NULL for other words. */
const char *lq_held_for(lq_str resource);

typedef enum {
    LQ_BY_USER,
    LQ_BY_USER_OR_SITE, /* the ad does not show which: the first clause may be APPEND_REQUIREMENTS */
    LQ_BY_SITE,
    LQ_BY_SUBMIT
} lq_author;

typedef struct {
    const lq_expr *expr;
    lq_author author;
    const lq_name *request; /* that submit made it from, or NULL */
} lq_condition;

/* Starts as { 0 }; free(items) releases it. */
typedef struct {
    lq_condition *items;
    size_t count, cap;
} lq_conditions;

/* Append the conditions that make up the job's Requirements, all of which must hold, left to right. */
int lq_job_conditions(lq_store *store, const lq_ad *job, lq_conditions *conditions, lq_error *err);

typedef struct {
    const lq_name *name;     /* NULL if nothing changes */
    const lq_attr *value;    /* NULL removes the attribute */
    lq_texts dropped, added; /* clauses */
} lq_derived;

/* Its texts and attributes belong to the store. */
typedef struct {
    lq_derived gpu_filter;   /* RequireGPUs */
    lq_derived requirements; /* or the attribute that a transform moved it to */
    bool essential;          /* without the new Requirements, the edit would not work */
    bool guessed;            /* submit's clauses could not be told from the site's for sure */
    lq_texts notes;
    lq_names reads; /* ads that agree on these attributes have the same derivation */
} lq_derivation;

/* Add what lq_rederive reads, apart from attributes that these refer to. Nothing, if it has no work. */
int lq_rederive_inputs(const lq_names *edited, lq_names *inputs, lq_error *err);
/*
 * Work out what submit would have generated for `job`, whose attributes `edited` have just been set or
 * removed. Only clauses that submit generates from requests can change. Free *out even on failure.
 */
int lq_rederive(lq_store *store, const lq_ad *job, const lq_names *edited, lq_derivation *out, lq_error *err);
/* Clauses that the user adds to Requirements or takes back. Starts as { 0 }. */
typedef struct {
    lq_conditions add, drop;
    const char *arch, *opsys; /* what submit would require here; NULL if not known */
} lq_head_edit;

/* Put an expression, split at each &&, into one of those two lists. */
int lq_head_edit_add(lq_conditions *clauses, const lq_expr *expr, lq_error *err);
/* Add the requests whose clauses submit might write otherwise because of it, for lq_rederive. */
int lq_head_edit_requests(const lq_head_edit *edit, lq_names *requests, lq_error *err);
/* Requirements with the edit made, and platform and transfer clauses to suit. Free *out even on failure. */
int lq_head_change(lq_store *store, const lq_ad *job, const lq_head_edit *edit, lq_derivation *out,
                   lq_error *err);
/*
 * Requirements as `wanted`, which submit has just written, inside what the site has added to the job's own.
 * `submitted` is the job's cluster ad. Free *out even on failure.
 */
int lq_requirements_renew(lq_store *store, const lq_ad *job, const lq_ad *submitted, const lq_expr *wanted,
                          lq_derivation *out, lq_error *err);
void lq_derivation_free(lq_derivation *derivation);

#endif
