/* The jobs, the slots and the negotiator's settings, gathered for analysis. */
#ifndef BETTER_ANALYZE_STUDY_H
#define BETTER_ANALYZE_STUDY_H

#include "better-analyze/request.h"
#include "queue/analyze.h"
#include "queue/negotiator.h"

/* Starts with `cli`, `request` and `err`, and either `schedd` and `query` or the `given` jobs. */
struct ba_study {
    struct cli *cli;
    const struct ba_request *request;
    lq_error *err;
    lq_schedd *schedd;
    lq_query query;
    const lq_ads *given;

    lq_store *store;
    lq_ads jobs, slots;
    lq_wanted of_jobs, of_slots;
    lq_job_groups groups;
    lq_matcher *matcher, *on_schedd;

    lq_negotiation negotiation;
    lq_negotiator *negotiator;
    const char *assumed; /* why the defaults stand in for its settings, or NULL */
    size_t negotiators;
    bool knows_ranks;
    lq_submit_setup submit;
};

int ba_gather(struct ba_study *study);
/* Fetch whole slot ads if the analysis so far has missed them. 1 if it did, and reports must be made anew. */
int ba_gather_more(struct ba_study *study);
void ba_study_free(struct ba_study *study);
lq_matcher *ba_matcher_for(const struct ba_study *study, const lq_ad *job);
/* A job that is past matching gets only its verdict, since running jobs are many and all differ. */
int ba_glance(const struct ba_study *study, size_t group, lq_analysis *analysis);
const char *ba_slot_name(const lq_ad *slot);

/* Ask the collector. `names` are split by spaces. */
int ba_ask_pool(struct ba_study *study, lq_ad_kind kind, const char *constraint, const char *names,
                lq_ads *ads);

/* settings.c */
int ba_learn_gates(struct ba_study *study);
int ba_learn_ranks(struct ba_study *study);
int ba_learn_limits(struct ba_study *study);
int ba_learn_submit(struct ba_study *study);

#endif
