/* Writing a new job's Requirements, from the table and the rules that re-derivation uses. */
#ifndef JOB_GENERATE_H
#define JOB_GENERATE_H

#include "job/rules.h"

typedef enum { LQ_IMAGE_DOCKER, LQ_IMAGE_SIF, LQ_IMAGE_FOLDER } lq_image_kind;

lq_image_kind lq_image_kind_of(lq_str image);

/* Each gives the usual spelling of a choice that has several, or NULL if the text is none of them. */
const char *lq_transfer_mode_of(lq_str text);
const char *lq_transfer_time_of(lq_str text);

/* What the job's ad does not show. */
typedef struct {
    lq_str head; /* the user's and the site's clause, printed and in parentheses; may be empty */
    int release;
    lq_str arch, opsys;
    lq_str schemes; /* of the URLs that the slot must have plugins for, separated by commas */
    bool docker, container, deferred, cuda;
    bool custom_resources; /* get clauses, as GPUs always do */
} lq_recipe;

/* Fill `out` with the whole expression. *needs_plugins says that it tests for file transfer with those
 * schemes. */
int lq_requirements_generate(lq_view *view, const lq_recipe *recipe, lq_buf *out, bool *needs_plugins,
                             lq_error *err);
/* For a queued job: append " && clause" for each clause before, or after, those of its requests. */
void lq_platform_clauses(lq_view *view, const lq_names *mentions, const char *arch, const char *opsys,
                         lq_buf *out);
void lq_tail_clauses(lq_view *view, const lq_names *mentions, lq_buf *out);

#endif
