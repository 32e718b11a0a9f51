/* Which clause submit writes for a request. */
#ifndef JOB_RULES_H
#define JOB_RULES_H

#include "job/shape.h"
#include "job/view.h"

typedef enum {
    LQ_UNIVERSE_VANILLA = 5,
    LQ_UNIVERSE_SCHEDULER = 7,
    LQ_UNIVERSE_MPI = 8,
    LQ_UNIVERSE_GRID = 9,
    LQ_UNIVERSE_JAVA = 10,
    LQ_UNIVERSE_PARALLEL = 11,
    LQ_UNIVERSE_LOCAL = 12,
    LQ_UNIVERSE_VM = 13
} lq_universe;

/* Releases of HTCondor as numbers that compare, and back to the two parts for "%d.%d". */
#define LQ_RELEASE(major, minor) ((major)*100 + (minor))
#define LQ_RELEASE_ARG(release) (release) / 100, (release) % 100

/* Of a text such as "$CondorVersion: 25.14.1 ... $". */
int lq_release_of(const char *version);
bool lq_universe_is(lq_view *view, lq_universe universe);
/* False for grid jobs that no HTCondor slot runs: submit generates nothing for those. */
bool lq_has_generated_clauses(lq_view *view);
/*
 * `mentioned` says that the user's or the site's clauses name the resource, and `present` is the shape of
 * the clause that the job has for it now.
 */
lq_shape lq_shape_wanted(lq_view *view, const lq_name *request, bool mentioned, lq_shape present);

#endif
