/* A job as one derivation sees it. Each attribute read is noted, so that like jobs can share the result. */
#ifndef JOB_VIEW_H
#define JOB_VIEW_H

#include "queue/expr.h"
#include "queue/job.h"

typedef struct {
    lq_store *store;
    const lq_ad *ad;
    lq_derivation *out;
    bool as_written; /* a new job, in which a literal undefined is a value like any other */
    bool followed;   /* some formula was evaluated that refers to other attributes */
    bool failed;     /* memory ran out; sticky */
} lq_view;

/* NULL if the attribute is absent or a literal undefined, which is how one job drops its cluster's value. */
const lq_expr *lq_view_get(lq_view *view, const lq_name *name);
const lq_expr *lq_view_find(lq_view *view, const char *name);
/* The name made of a prefix and a resource, such as RequireGPUs. NULL when memory runs out. */
const lq_name *lq_view_name(lq_view *view, const char *prefix, lq_str tag);
/* Its value with no slot in sight, noting all that it refers to. */
lq_value lq_view_eval(lq_view *view, const lq_expr *expr);
/* Add to one of the derivation's lists a copy of the text, which is freed. */
void lq_view_take(lq_view *view, lq_texts *texts, lq_buf *text);
void lq_view_take_clause(lq_view *view, lq_texts *texts, const lq_expr *clause);
void lq_view_note(lq_view *view, const char *format, ...) LQ_PRINTF(2, 3);

#endif
