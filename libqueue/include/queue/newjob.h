/* A job on its way from a submit file to a schedd or a dump. */
#ifndef QUEUE_NEWJOB_H
#define QUEUE_NEWJOB_H

#include "queue/jobid.h"

typedef struct {
    const lq_name *name;
    lq_str text; /* NUL-terminated */
} lq_job_line;

/* In the order that stock sends them. */
typedef struct {
    lq_job_line *items;
    size_t count, cap;
} lq_job_lines;

/* What a schedd needs to make a cluster's jobs itself. */
typedef struct {
    int32_t jobs, limit; /* in all, and in the queue at one time */
    lq_str digest;       /* if there are rows, it ends where their file's name belongs */
    int64_t rows;
    /* Append the next row, with its line end. */
    int (*add_row)(void *context, lq_buf *out, lq_error *err);
    void *context;
} lq_factory;

/* Proc 0 starts a cluster. */
typedef struct {
    lq_job_id id;
    const lq_job_lines *cluster; /* the attributes that its cluster shares */
    const lq_job_lines *own;     /* ProcId, JobStatus, and whatever differs */
    const lq_factory *factory;   /* if not NULL, this stands for all jobs of the cluster */
} lq_new_job;

/* The whole ad. *cluster remembers its cluster's between calls: set it to NULL for each new store. */
const lq_ad *lq_new_job_ad(const lq_new_job *job, lq_store *store, const lq_ad **cluster, lq_error *err);
/* The text of one of these attributes, or NULL. */
const char *lq_job_lines_find(const lq_job_lines *lines, const char *name);

#endif
