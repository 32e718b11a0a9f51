/* qedit's command line. */
#ifndef CMD_QEDIT_REQUEST_H
#define CMD_QEDIT_REQUEST_H

#include "common/cli.h"
#include "common/selection.h"
#include "queue/edit.h"

struct request {
    struct selection selection;
    lq_ids required;   /* jobs named one by one, which must exist */
    const char *owner; /* if given as a bare word */
    lq_edit edit;
    const char *name, *pool;
    const char *jobads;
    lq_form jobads_form;
    bool dry_run, verbose, json;
    enum { EXPECT_JOBS, EXPECT_IDS_OR_EDITS, EXPECT_EDITS } expect;
    bool input_taken;
};

extern const struct option_spec qedit_options[];

/* As cli_parse. The request starts as { 0 } and must be freed in any case. */
int qedit_request_parse(struct cli *cli, struct request *request, lq_error *err);
void qedit_request_free(struct request *request);

#endif
