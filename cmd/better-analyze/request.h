/* What the command line asks for. */
#ifndef BETTER_ANALYZE_REQUEST_H
#define BETTER_ANALYZE_REQUEST_H

#include "better-analyze/service.h"
#include "common/selection.h"

/* Starts as { 0 }. */
struct ba_request {
    struct selection jobs;
    struct selection slots; /* only its constraint */
    struct slot_source source;
    const char *name, *jobads;
    lq_form jobads_form;
    const char *pre_job_rank, *post_job_rank;
    unsigned width; /* 0 for the terminal's */
    bool all_users, json, verbose, summary, why, reverse, rank, depth_first;
    bool unqueued; /* the jobs have no ids that qedit would take */
};

extern const struct option_spec ba_options[];

/* As cli_parse. */
int ba_parse(struct ba_request *request, struct cli *cli, lq_error *err);
void ba_request_free(struct ba_request *request);

#endif
