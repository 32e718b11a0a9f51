/* From a description to the attributes of one job after another. Memory does not grow with their number. */
#ifndef SUBMIT_BUILDER_H
#define SUBMIT_BUILDER_H

#include "queue/jobid.h"
#include "submit/description.h"

typedef struct lq_builder lq_builder;

typedef struct {
    bool check_files;      /* look for the executable, inputs and folders, as a real submission does */
    bool skip_file_checks; /* but for the executable alone */
    bool allow_crlf;       /* a script with CRLF line endings is a warning, not an error */
    bool spool, interactive;
    bool allow_slips;        /* a near miss of a standard request is a warning, not an error */
    const char *submit_file; /* its path, or NULL */
    /* Gets each distinct warning once, with its file and line. */
    void (*warn)(void *context, const char *warning);
    void *context;
} lq_builder_options;

typedef struct {
    const lq_name *name;
    lq_str text; /* as HTCondor prints it, and NUL-terminated */
} lq_line;

/* Sorted by name without regard to case. They last until the next job is built. */
typedef struct {
    lq_line *items;
    size_t count, cap;
} lq_lines_of_job;

lq_builder *lq_builder_new(const lq_site *site, lq_description *description,
                           const lq_builder_options *options, lq_error *err);
void lq_builder_free(lq_builder *builder);

/* Say that lines were read since the last job, as before each queue statement. */
void lq_builder_refresh(lq_builder *builder);
/* Proc 0 gets all of its attributes. A later proc gets JobStatus and those that differ from proc 0's. */
const lq_lines_of_job *lq_builder_job(lq_builder *builder, lq_job_id id, lq_error *err);
/* What keeps the jobs built so far from being queued by us, such as "OAuth services"; or NULL. */
const char *lq_builder_unsupported(const lq_builder *builder);
/* After the last job: warn of lines that nothing used, naming the keyword that was probably meant. */
void lq_builder_finish(lq_builder *builder);

/* Whether a factory's digest can do without this key when its value does not vary. */
bool lq_key_is_prunable(lq_str key);

#endif
