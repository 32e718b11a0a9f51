/* Reaching a pool: its collectors, its schedds, and ads that are served over HTTP. */
#ifndef QUEUE_POOL_H
#define QUEUE_POOL_H

#include "queue/adfile.h"
#include "queue/client.h"

typedef enum { LQ_SLOT_ADS, LQ_SCHEDD_ADS, LQ_SUBMITTER_ADS, LQ_NEGOTIATOR_ADS } lq_ad_kind;

/* Append ads from the first of the pool's collectors that answers. The query's `ids` must be NULL. */
int lq_pool_ads(lq_config *config, const char *pool, lq_ad_kind kind, const lq_query *query, lq_store *store,
                lq_ads *ads, lq_error *err);

/* The schedd that a schedd ad or a submitter ad stands for. */
lq_schedd *lq_schedd_from_ad(lq_config *config, const lq_ad *ad, lq_error *err);
/* Its address as it gave it: "<HOST:PORT?...>". */
const char *lq_schedd_address(const lq_schedd *schedd);
/* Its "$CondorVersion: ... $", from its address file, its ad or a handshake; NULL if none has told. */
const char *lq_schedd_version(const lq_schedd *schedd);

/* As lq_ads_read, and the source may also be an http or https URL. */
int lq_ads_load(lq_store *store, const char *source, lq_form form, lq_value_hook *hook, lq_ads *ads,
                lq_error *err);

/* Pass each step of every exchange, less its secrets, to `trace`. NULL stops that. */
void lq_trace_to(void (*trace)(void *context, const char *line), void *context);
/* Let all network waits from now on take this long together, for completion. 0 lifts the limit. */
void lq_limit_waits(int milliseconds);

#endif
