/* One run of qedit, from its request to its report. */
#ifndef CMD_QEDIT_WORK_H
#define CMD_QEDIT_WORK_H

#include "qedit/request.h"
#include "queue/action.h"
#include "queue/journal.h"

struct work {
    struct cli *cli;
    struct request *request;
    lq_schedd *schedd; /* NULL with -jobads */
    lq_ads file_jobs;  /* then these are the queue */
    lq_venue venue;
    lq_site site;
    lq_target target;
    lq_names offered, unoffered; /* resources that the collector was asked about */
    lq_journal *journal;
    int64_t undoes;
    lq_undo undo;

    lq_plan *plan;     /* once it is applied, what was done */
    bool shown;        /* the user has seen the diff, and agreed */
    bool answered;     /* standard output has the report */
    bool made, partly; /* it was applied; only some of its chunks were */
    int64_t number;    /* in the journal */
};

/* commit.c: ask if need be, journal the plan and apply it. */
int qedit_commit(struct work *work, lq_error *err);
/* Release the held jobs that were edited, and say so. */
int qedit_release(struct work *work, lq_error *err);

/* history.c */
int qedit_history(struct work *work, lq_error *err);
/* Fill the edit and the target from the journal. */
int qedit_prepare_undo(struct work *work, lq_error *err);

/* editor.c: have the user edit a text, and pass its changes to `carry_out`, which returns an exit status. */
int qedit_with_editor(struct work *work, int (*carry_out)(struct work *work));

/* qedit.c */
int qedit_connect(struct work *work, lq_error *err);
/* Append the whole ads of the selected jobs, and of their clusters unless that is NULL. */
int qedit_read_jobs(struct work *work, lq_ads *jobs, lq_ads *clusters, lq_error *err);
/* Fail if the plan lacks a job that was named by itself. */
int qedit_check_required(const struct work *work, lq_error *err);

#endif
