/* What the command line of q asks for, and the steps that answer it. */
#ifndef Q_REQUEST_H
#define Q_REQUEST_H

#include "better-analyze/service.h"
#include "common/selection.h"
#include "q/output.h"
#include "queue/listing.h"

enum q_view {
    Q_VIEW_UNSET,
    Q_VIEW_JOBS,
    Q_VIEW_RUN,
    Q_VIEW_IDLE,
    Q_VIEW_HOLD,
    Q_VIEW_IO,
    Q_VIEW_DAG,
    Q_VIEW_FACTORY,
    Q_VIEW_GRID,
    Q_VIEW_EC2,
    Q_VIEW_USAGE, /* up to here, a row is an ad and starts with its id and owner */
    Q_VIEW_HOLD_CODES,
    Q_VIEW_BATCH,
    Q_VIEW_PROGRESS,
    Q_VIEW_TOTALS,
    Q_VIEW_AUTOCLUSTERS,
    Q_VIEW_JOBSETS,
    Q_VIEW_OWN /* of -af, -format or -print-format */
};

enum { Q_CLUSTERS_ONLY = 1, Q_FACTORIES_ONLY = 2 };

/* Starts as { 0 }. */
struct q_request {
    struct selection selection;
    lq_buf narrowing; /* the constraints of options such as -hold */
    bool all_users, unmatchable;
    int readers;      /* of standard input */
    unsigned factory; /* a mask of the two above */
    lq_list_kind kind;

    lq_texts names, submitters;
    const char *pool;
    bool global;
    lq_buf addresses, schedd_constraint; /* constraints on the schedds' ads */
    const char *file;                    /* of -jobads */
    lq_form file_form;
    struct slot_source slots;

    struct q_output output;
    enum q_view view;
    enum q_view state;    /* the view of -run, -idle, -hold or -hold-codes */
    enum q_view batching; /* Q_VIEW_JOBS for -nobatch */
    bool dag, totals, stream, current_run;
    unsigned show; /* a mask of lq_show */

    /* Worked out by q_choose_view and q_plan. */
    bool batched, built_in, old_summary;
    bool only_ids;      /* jobs are named by id, and not by owner */
    bool mine, partial; /* the second: not all of a cluster's jobs may be listed */
    const lq_ids *ids;  /* NULL if `named` has them */
    lq_buf named;       /* a constraint for the ids and owners */
    lq_buf constraint;  /* the rest */
};

/* The jobs of one schedd or file. Starts as { 0 }. */
struct q_listing {
    lq_ads ads;           /* in the order of their ids */
    const lq_ad *summary; /* their totals, as a schedd names them */
    lq_buf title;
    lq_str host;
};

extern const struct option_spec q_options[];

/* 1 if the command line is one for better-analyze, and 2 after answering -help or -version. */
int q_scan(struct cli cli, lq_error *err);
int q_parse(struct q_request *request, struct cli *cli, lq_error *err);
void q_request_free(struct q_request *request);

/* Settle the view and fill in its format. `config` is NULL if there is none. */
int q_choose_view(struct q_request *request, struct cli *cli, lq_config *config, lq_error *err);
/* Then settle which jobs to ask for. */
int q_plan(struct q_request *request, lq_config *config, lq_error *err);

int q_fetch(struct q_request *request, struct cli *cli, lq_schedd *schedd, lq_store *store,
            struct q_listing *listing, lq_error *err);
/* `all` gets every ad of the file. */
int q_fetch_file(struct q_request *request, struct cli *cli, lq_store *store, lq_ads *all,
                 struct q_listing *listing, lq_error *err);
void q_listing_free(struct q_listing *listing);
/* After an empty listing, name the attributes of -constraint that no job has: of the schedd, or of `all`. */
void q_hint(struct q_request *request, struct cli *cli, lq_schedd *schedd, lq_store *store,
            const lq_ads *all);

/* List the schedds that the request names. *failed counts those that were reported as failures. */
int q_list_schedds(struct q_request *request, struct cli *cli, lq_store *store, size_t *failed,
                   lq_error *err);

int q_print(struct q_request *request, struct cli *cli, struct q_listing *listing, lq_store *store,
            lq_error *err);
/* The headings and rows of the views that join or nest jobs. */
int q_print_batches(struct q_request *request, struct cli *cli, const lq_ads *jobs, lq_error *err);
int q_print_tree(struct q_request *request, struct cli *cli, const lq_ads *jobs, lq_error *err);
/* Make room for the longest id and size, and for a name of this length. True if it came to that. */
bool q_widen(struct q_request *request, const lq_ads *jobs, size_t longest_name);
/* The cluster of the DAGMan job that submitted this one; 0 for none. */
int32_t q_dag_of(const lq_ad *job, lq_arena *scratch);

/* The summary, which may be NULL, plus the totals of these jobs. */
const lq_ad *q_count(const lq_ad *summary, const lq_ads *jobs, bool whole_queue, lq_store *store,
                     lq_error *err);
/* A brief summary, plus the totals of a query for all jobs, or all of the caller's. */
const lq_ad *q_count_all(const lq_ad *summary, lq_store *store, lq_error *err);
int q_print_summary(struct q_request *request, const lq_ad *summary, lq_store *store, lq_error *err);

#endif
