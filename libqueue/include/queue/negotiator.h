/* Asking a negotiator for its settings, which are not in its ad. */
#ifndef QUEUE_NEGOTIATOR_H
#define QUEUE_NEGOTIATOR_H

#include "queue/classad.h"
#include "queue/config.h"

typedef struct lq_negotiator lq_negotiator;

/* The configuration must outlive it. */
lq_negotiator *lq_negotiator_from_ad(lq_config *config, const lq_ad *ad, lq_error *err);
void lq_negotiator_free(lq_negotiator *negotiator);

/*
 * The value belongs to the store, and is NULL if the setting is not defined. A negotiator answers nobody
 * during a cycle, so this gives up after a few seconds.
 */
int lq_negotiator_setting(lq_negotiator *negotiator, const char *name, lq_store *store, const char **value,
                          lq_error *err);

/* HTCondor's default for such a setting, or NULL. */
const char *lq_negotiator_default(const char *name);

#endif
