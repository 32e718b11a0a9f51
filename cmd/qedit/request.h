/* qedit's command line. */
#ifndef CMD_QEDIT_REQUEST_H
#define CMD_QEDIT_REQUEST_H

#include "common/selection.h"
#include "queue/edit.h"

struct request {
    char **words; /* all of them */
    struct selection selection;
    lq_ids required;   /* jobs named one by one, which must exist */
    const char *owner; /* if given as a bare word */
    lq_edit edit;
    lq_buf rest; /* the words that do not select, quoted */
    const char *name, *pool;
    const char *jobads, *slotads;
    lq_form jobads_form, slotads_form;
    const char *from, *kept_text, *late_cap;
    int64_t chunk, undo_number;
    bool editor, undo, history, dry_run, verbose, json, yes, no_journal;
    enum { EXPECT_JOBS, EXPECT_IDS_OR_EDITS, EXPECT_EDITS } expect;
    bool input_taken;
    size_t done; /* words read */
};

extern const struct option_spec qedit_options[];

/* As cli_parse. The request starts as { 0 } and must be freed in any case. */
int qedit_request_parse(struct cli *cli, struct request *request, lq_error *err);
void qedit_request_free(struct request *request);

/* Append the command line, quoted; with the edit's suggestion in place of what it refused, if `fixed`. */
void qedit_print_command(lq_buf *out, const struct request *request, bool fixed);

#endif
