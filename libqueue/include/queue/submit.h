/* From a submit file to job ads, with no network. */
#ifndef QUEUE_SUBMIT_H
#define QUEUE_SUBMIT_H

#include "queue/keywords.h"
#include "queue/newjob.h"

/* A submit file that has been read whole, with its includes and its items. */
typedef struct lq_submission lq_submission;

/* Gets each warning, with its file and line. */
typedef struct {
    void (*warn)(void *context, const char *warning);
    void *context;
} lq_warner;

/* Its texts must outlive the submission. */
typedef struct {
    const char *path;     /* "-" is standard input; NULL if the rest is all there is */
    lq_texts assignments; /* name=value, carried out before the file */
    lq_texts appended;    /* lines, carried out before each queue statement */
    const char *queue;    /* a queue statement, for a file that has none; or NULL */
    bool factory;         /* the schedd must make the jobs */
    lq_warner warner;
} lq_submit_source;

typedef struct {
    int64_t jobs, clusters, largest_cluster;
    bool factory;       /* the schedd should make the jobs */
    bool needs_factory; /* and they must not be submitted one by one instead */
} lq_submit_size;

/* Commands are run and patterns are matched here, and never again. The site must outlive the result. */
lq_submission *lq_submission_read(const lq_site *site, const lq_submit_source *source, lq_error *err);
const lq_submit_size *lq_submission_size(const lq_submission *submission);
void lq_submission_free(lq_submission *submission);

/* Whether a line is a queue statement. */
bool lq_is_queue_statement(lq_str line);
/* Whether the site runs this release of HTCondor or a later one. */
bool lq_site_since(const lq_site *site, int major, int minor);
/* As lq_config_bool, for a default that came with HTCondor 25.14: before that, *value is the default. */
int lq_site_setting(const lq_site *site, const char *name, bool *value, lq_error *err);

typedef struct {
    bool one_by_one;  /* make every job, even of a factory */
    bool to_queue;    /* refuse jobs that only stock can queue */
    bool check_files; /* as a real submission does */
    bool skip_data_files, allow_crlf, allow_slips, spool, interactive;
    bool warn_unused;
    lq_warner warner;

    /* Gives each cluster its id. If it is NULL they count up from `first_cluster`. */
    int (*new_cluster)(void *context, int32_t *id, lq_error *err);
    int32_t first_cluster;
    /* Gets each job, which lasts until it returns; may be NULL. */
    int (*job)(void *context, const lq_new_job *job, lq_error *err);
    void *context;
} lq_submit_run;

/* Make the jobs, any number of times. Nothing is created or truncated, and memory does not grow. */
int lq_submission_run(lq_submission *submission, const lq_submit_run *run, lq_error *err);
/* Append the whole ad of each job. The run's `job`, `context` and `one_by_one` are not looked at. */
int lq_submission_ads(lq_submission *submission, const lq_submit_run *run, lq_store *store, lq_ads *jobs,
                      lq_error *err);

/*
 * The attributes, present or absent, that a file alone does not determine: they draw on a macro that it
 * leaves undefined, the environment, chance, the date, a pattern or a command. Requirements is one only if
 * the user's own clause is. Starts as { 0 }; free(items) releases each list.
 */
typedef struct {
    lq_names names;
    lq_texts causes; /* each with its file and line; they belong to the store */
} lq_unsure;

/*
 * Append the whole ad of each job that a submit file gives, as if its first cluster had this id. Nothing is
 * created or truncated. The warnings, each with its file and line, belong to the store. `unsure` may be NULL.
 */
int lq_submit_ads(const lq_site *site, const char *path, int32_t cluster, lq_store *store, lq_ads *jobs,
                  lq_texts *warnings, lq_unsure *unsure, lq_error *err);

#endif
