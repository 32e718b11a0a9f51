/* What a submit command line asks for. */
#ifndef SUBMIT_REQUEST_H
#define SUBMIT_REQUEST_H

#include "better-analyze/service.h"
#include "queue/enqueue.h"
#include "queue/submit.h"

enum submit_mode { SUBMIT_QUEUE, SUBMIT_DUMP, SUBMIT_DRY_RUN, SUBMIT_CHECK };

/* Starts as { 0 }. */
struct submit_request {
    enum submit_mode mode;
    const char *target; /* of -dump and -dry-run; "-" is standard output */
    bool whole_ads, show_digest;
    bool terse, verbose, json;
    int64_t max_jobs;
    bool single_cluster, toggle_unused;
    const char *name;
    struct slot_source slots; /* with the pool */

    lq_submit_source source;
    lq_submit_run run;
    const char *batch_name, *batch_id;
    lq_arena texts;
};

extern const struct option_spec submit_options[];

/* 1 after answering -help or -version, else 0 or -1. */
int submit_parse(struct cli *cli, struct submit_request *request, lq_error *err);
void submit_request_free(struct submit_request *request);

/* Queue the jobs. The schedd may add its extended commands to the site. */
int submit_send(struct cli *cli, const struct submit_request *request, lq_schedd *schedd, lq_site *site,
                lq_submission *submission, lq_error *err);

#endif
