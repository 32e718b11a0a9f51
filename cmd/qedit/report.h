#ifndef CMD_QEDIT_REPORT_H
#define CMD_QEDIT_REPORT_H

#include "qedit/work.h"

/* How much is shown without -verbose or -dry-run. */
enum { MOST_TOPICS = 10, MOST_RANGES = 8 };

bool qedit_shows_diff(const struct work *work);
/* Say what the plan did, or would do. */
int qedit_report(struct work *work, lq_error *err);
/* Show its diff, ahead of a question. */
int qedit_preview(struct work *work, lq_error *err);
/* Append the owners of these jobs, or for NULL of all that change, and count them. */
size_t qedit_print_owners(lq_buf *out, const lq_plan *plan, const lq_ids *ids);
uint64_t qedit_count_jobs(const lq_ids *ids);

/* notes.c: all that goes to standard error. */
int qedit_notes(struct work *work, bool diff_shown, lq_error *err);

#endif
