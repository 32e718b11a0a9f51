/* What the keywords of a submit file mean. */
#ifndef QUEUE_KEYWORDS_H
#define QUEUE_KEYWORDS_H

#include "queue/classad.h"
#include "queue/config.h"

/* Where jobs are going. Its parts must outlive whatever is made from it. */
typedef struct {
    lq_config *config;     /* loaded for "SUBMIT" */
    const char *version;   /* the schedd's "$CondorVersion: ... $"; NULL for the newest that we know */
    const lq_ad *extended; /* the schedd's extended submit commands, or NULL */
} lq_site;

/* Each keyword in its usual spelling; NULL after the last. */
const char *lq_keyword_at(size_t index);
/* In any case, but not in the spelling of its attribute. A request for a custom resource is one too. */
bool lq_keyword_exists(lq_str word);
/* The keyword that an unknown word is most likely a slip for, or NULL. */
const char *lq_keyword_meant(lq_str key);
/* Whether some keyword sets this attribute. False for measured sizes, and for what DAGMan adds. */
bool lq_keyword_sets(const lq_name *attribute);
/* The same, or it may be a custom one. False for a job's identity, state, counters and measured sizes. */
bool lq_keyword_decides(const lq_name *attribute);

typedef struct {
    lq_str keyword, value;
} lq_setting;

typedef struct {
    lq_setting *items;
    size_t count, cap;
} lq_settings;

/* Add the attributes of a queued job that lq_settings_apply reads, such as Iwd, and those it may change. */
int lq_settings_inputs(const lq_settings *settings, lq_names *reads, lq_names *writes, lq_error *err);
/*
 * Append what these lines would have set in a queued job, and the attributes that they would have kept out
 * of it. Generated clauses of Requirements and RequireGPUs are left to lq_rederive. A keyword that cannot be
 * changed by itself, because other attributes or clauses were built from it, is refused.
 */
int lq_settings_apply(const lq_settings *settings, const lq_site *site, const lq_ad *job, lq_store *store,
                      lq_attrs *set, lq_names *unset, lq_error *err);

#endif
