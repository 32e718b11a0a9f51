/* What the command line of q asks for. */
#ifndef Q_REQUEST_H
#define Q_REQUEST_H

#include "common/cli.h"
#include "common/selection.h"
#include "queue/format.h"

/* Starts as { 0 }. */
struct request {
    struct selection selection;
    bool all_users, piped_ids;

    const char *name, *pool;
    const char *file; /* of -jobads */
    lq_form file_form;

    bool whole_ads; /* print them in `form`, rather than as columns */
    lq_form form;
    lq_names attributes; /* those that are printed or read; none means all */
    lq_columns *columns;
};

extern const struct option_spec q_options[];

/* As cli_parse. */
int request_parse(struct request *request, struct cli *cli, lq_error *err);
void request_free(struct request *request);

/* Append the selected jobs, from the schedd or the file, in the order in which they are listed. */
int request_fetch(struct request *request, struct cli *cli, lq_store *store, lq_ads *jobs, lq_error *err);

#endif
