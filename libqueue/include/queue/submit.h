/* From a submit file to job ads, with no network. */
#ifndef QUEUE_SUBMIT_H
#define QUEUE_SUBMIT_H

#include "queue/keywords.h"

/*
 * Append the whole ad of each job that a submit file gives, as if its first cluster had this id. Nothing is
 * created or truncated. The warnings, each with its file and line, belong to the store.
 */
int lq_submit_ads(const lq_site *site, const char *path, int32_t cluster, lq_store *store, lq_ads *jobs,
                  lq_texts *warnings, lq_error *err);

#endif
