/* A submit file that has been read. */
#ifndef SUBMIT_SUBMISSION_H
#define SUBMIT_SUBMISSION_H

#include "submit/batch.h"

/* A name whose value may have been another when the jobs were submitted. */
typedef struct {
    lq_str key;
    lq_place place;
    unsigned doubt; /* LQ_DREW_DOUBTFUL bits */
} lq_suspect;

struct lq_submission {
    lq_reader reader; /* first, so that the dialect can find the rest */
    const lq_site *site;
    lq_submit_source source;
    lq_description *description;
    struct {
        lq_batch *items;
        size_t count, cap;
    } batches;
    struct {
        lq_suspect *items;
        size_t count, cap;
    } suspects;
    bool has_more_suspects; /* than are listed */
    lq_submit_size size;
    int64_t limit;        /* max_materialize, or 0 */
    int64_t last_cluster; /* its jobs so far */
    lq_buf executable;    /* as it was written there */
};

/* `use CATEGORY : NAME(ARGUMENTS), ...`, for a reader that is a submission's. */
int lq_submit_use(lq_reader *reader, const lq_statement *statement, lq_error *err);

/* Append the lines from which a schedd makes the jobs of this batch, whose variables must be bound. */
int lq_digest_write(lq_buf *out, lq_description *description, const lq_batch *batch,
                    const lq_job_lines *cluster, lq_error *err);
/* Append the next row as the schedd reads it. The context is the batch. */
int lq_digest_add_row(void *context, lq_buf *out, lq_error *err);

/* A run that is looked into or tampered with. */
typedef struct {
    bool first_only;   /* make one job for each queue statement */
    lq_str key, value; /* unless the key is empty, a line that overrides the file and its items */
    int (*inspect)(lq_submission *submission, lq_description *description,
                   lq_error *err); /* at the end, or NULL */
} lq_probe;

/* As lq_submission_run and lq_submission_ads. */
int lq_submission_probe(lq_submission *submission, const lq_submit_run *run, const lq_probe *probe,
                        lq_error *err);
int lq_submission_probe_ads(lq_submission *submission, const lq_submit_run *run, const lq_probe *probe,
                            lq_store *store, lq_ads *jobs, lq_error *err);

/* For the dialect: note the name that a statement sets, or would have set. */
int lq_submission_doubt(lq_reader *reader, const lq_statement *statement, lq_error *err);
/* The texts go to the arena. */
int lq_submission_unsure(lq_submission *submission, int32_t cluster, lq_arena *arena, lq_unsure *unsure,
                         lq_error *err);

/* Pass on the warnings that the macros have gathered. */
void lq_pass_warnings(lq_macros *macros, lq_warner warner);

#endif
