/* A submit file that has been read. */
#ifndef SUBMIT_SUBMISSION_H
#define SUBMIT_SUBMISSION_H

#include "submit/batch.h"

struct lq_submission {
    lq_reader reader; /* first, so that the dialect can find the rest */
    const lq_site *site;
    lq_submit_source source;
    lq_description *description;
    struct {
        lq_batch *items;
        size_t count, cap;
    } batches;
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

/* Pass on the warnings that the macros have gathered. */
void lq_pass_warnings(lq_macros *macros, lq_warner warner);

#endif
