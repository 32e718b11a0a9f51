/* What submit prints: ads to a dump, and the account of what was done. */
#ifndef SUBMIT_REPORT_H
#define SUBMIT_REPORT_H

#include "queue/format.h"
#include "submit/request.h"

struct submit_report {
    struct cli *cli;
    const struct submit_request *request;
    bool brief; /* no heading and no dots */
    lq_buf screen, dump;
    lq_buf *ads; /* one of those two; NULL if no ads are wanted */
    FILE *file;  /* opened late, so that a fault in the submit file leaves an older dump alone */
    int64_t jobs;
    lq_ids ids; /* a range for each cluster */
    bool is_parallel;

    /* For whole ads. Replaced from time to time, since they remember every line. */
    lq_store *store;
    const lq_ad *cluster;
    lq_ad_printer *printer;
};

/* Refuses a dump that would overwrite a submit file. Free the report even then. */
int submit_report_start(struct submit_report *report, struct cli *cli, const struct submit_request *request,
                        lq_error *err);
/* For lq_submit_run, with the report as context. While jobs are really being queued it writes nothing. */
int submit_report_job(void *context, const lq_new_job *job, lq_error *err);
int submit_report_finish(struct submit_report *report, lq_error *err);
void submit_report_free(struct submit_report *report);

#endif
