/* What an edit asks for: values, formulas and clauses, for all selected jobs or for each by itself. */
#ifndef QUEUE_EDIT_H
#define QUEUE_EDIT_H

#include "queue/adfile.h"
#include "queue/job.h"
#include "queue/jobid.h"
#include "queue/keywords.h"

typedef struct {
    const lq_name *name;
    const lq_attr *value;   /* NULL removes the attribute */
    const lq_name *typed;   /* the name to report: the user's spelling, unless that was a submit keyword */
    const lq_name *keyword; /* that submit keyword, or NULL */
    lq_str text;            /* the value as it was typed */
    char op;                /* of a short form such as +=, or 0 */
    bool relative;          /* the value names the attribute itself, which stands for the old value */
    bool grounded;          /* some selected job has an attribute that the value names */
    bool expects;           /* the job must still hold `expected`, which is NULL for absent */
    const lq_attr *expected;
    const lq_attr *cap; /* a number, or NULL */
    size_t origin;      /* see lq_edit */
} lq_assignment;

/* One for each name. */
typedef struct {
    lq_assignment *items;
    size_t count, cap;
} lq_assignments;

/* Starts as { .store = ... }. The store holds all that is read for the edit, and outlives its plans. */
typedef struct {
    lq_store *store;
    const lq_site *site; /* needed when lq_edit_needs_site says so */
    bool repair;         /* bring the generated clauses in line with every request */
    bool evaluate;       /* store each formula's present value */
    bool no_derive;
    bool force;     /* accept likely slips, a guess at submit's clauses, and values that were not expected */
    bool forward;   /* tell the shadows of running jobs */
    bool releases;  /* held jobs will be released, so note what they have used */
    bool describes; /* its plan will be shown with the jobs' owners */
    bool only_counts; /* its plan will be applied whole and at once, and no id in it will be shown */
    size_t origin;    /* the caller's tag for the assignments that follow, such as their place in argv */

    /* Whether the pool has slots, and none with this resource. NULL where that cannot be known. */
    bool (*is_unoffered)(void *context, const lq_name *resource);
    void *context;

    /* After a refusal: what was probably meant in place of one assignment. `name` is NULL if not known. */
    struct {
        size_t origin;
        const char *name, *text;
        char op;
    } fix;

    /* The rest is the library's to change. */
    lq_assignments all;      /* for every job */
    lq_assignments keywords; /* those whose attributes depend on the job */
    struct lq_recipes *own;  /* for single jobs; NULL if there are none */
    lq_head_edit head;
    lq_names requests; /* whose clauses may change though they are not named */
    size_t capped;     /* how many of `all` came before the last cap */
    bool verbatim;     /* the values are right as they are: no checks, and nothing derived */
    bool restores;     /* a job inherits again each value that equals its cluster's */
} lq_edit;

/* Release what the edit holds, but not its store. */
void lq_edit_free(lq_edit *edit);

/*
 * Names may be submit's keywords, and sizes may have units. A name that ends in one of + - * / is a short
 * form. A later value replaces an earlier.
 */
int lq_edit_set(lq_edit *edit, lq_str name, lq_str text, lq_error *err);
int lq_edit_unset(lq_edit *edit, lq_str name, lq_error *err);
/* Bound the assignments made since the last cap: the relative ones, or else all. */
int lq_edit_cap(lq_edit *edit, lq_str text, lq_error *err);
/* Add or remove one of the user's own clauses of Requirements. */
int lq_edit_require(lq_edit *edit, lq_str clause, lq_error *err);
int lq_edit_unrequire(lq_edit *edit, lq_str clause, lq_error *err);

/* Take the edits in a file: one ad for all jobs, or ads with a ClusterId and ProcId for their own jobs. */
int lq_edit_read(lq_edit *edit, const char *path, lq_form form, lq_error *err);
/* Take what was changed from one long-form file to the other, where jobs still hold the first's values. */
int lq_edit_read_changes(lq_edit *edit, const char *original, const char *path, lq_error *err);
/*
 * Bring jobs in line with a submit file. These are whole ads, sorted; a cluster's ad may be missing. The
 * notes belong to the store.
 */
int lq_edit_from(lq_edit *edit, const char *path, const lq_ads *jobs, const lq_ads *clusters, lq_texts *notes,
                 lq_error *err);
/* Add the ids that have edits of their own. */
int lq_edit_own_ids(const lq_edit *edit, lq_ids *ids, lq_error *err);

bool lq_edit_is_empty(const lq_edit *edit);
bool lq_edit_needs_site(const lq_edit *edit);
/* Refuse attributes that the configuration lists as immutable or secure. */
int lq_edit_check_policy(const lq_edit *edit, lq_config *config, lq_error *err);

/* The job as the edit would leave it: the same ad if nothing would change. */
const lq_ad *lq_edit_result(lq_edit *edit, const lq_ad *job, lq_error *err);

#endif
