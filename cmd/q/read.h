/* Reading the queue with as little work for the schedd as the listing allows. */
#ifndef Q_READ_H
#define Q_READ_H

#include "q/request.h"

/* The jobs that a few ids come to, with the nodes of their DAGs. Starts as { 0 }. */
struct q_named {
    bool known;
    lq_ids ids;
    lq_ids likely;   /* the same, with each whole cluster cut down to the jobs that were submitted */
    int64_t present; /* the jobs that those clusters have, by which `likely` is checked */
};

/* Whether it pays to find them from the clusters' ads, which the schedd walks far faster than its jobs. */
bool q_names_clusters(const struct q_request *request);
/* The question for those ads, and what follows from its answer. */
int q_ask_for_clusters(struct q_request *request, lq_names *projection, lq_listing *question, lq_error *err);
int q_learn_named(struct q_named *named, const lq_ads *clusters, const lq_ids *given, lq_error *err);
void q_named_free(struct q_named *named);

/* Fill in the listing's ads. Those `for_batches` are as q_fold needs them. */
int q_read(lq_schedd *schedd, const lq_query *query, const struct q_named *named, bool for_batches,
           lq_store *store, struct q_listing *listing, lq_error *err);

#endif
