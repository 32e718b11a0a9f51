/* The values of JobStatus, and those of JobUniverse that listings treat apart. */
#ifndef QUEUE_JOBSTATUS_H
#define QUEUE_JOBSTATUS_H

enum {
    LQ_JOB_IDLE = 1,
    LQ_JOB_RUNNING,
    LQ_JOB_REMOVED,
    LQ_JOB_COMPLETED,
    LQ_JOB_HELD,
    LQ_JOB_SENDING, /* its output */
    LQ_JOB_SUSPENDED,
    LQ_JOB_FAILED,
    LQ_JOB_BLOCKED,
    LQ_JOB_PREPARING
};

enum { LQ_JOB_ON_SCHEDD = 7, LQ_JOB_ON_GRID = 9, LQ_JOB_LOCAL = 12 };

#endif
