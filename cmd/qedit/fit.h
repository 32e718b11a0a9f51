/* What the pool's slots say about an edit. */
#ifndef CMD_QEDIT_FIT_H
#define CMD_QEDIT_FIT_H

#include "better-analyze/service.h"
#include "qedit/work.h"

/* Starts as { 0 }, and stays empty where no slots are to be had. */
struct fits {
    lq_ads jobs;                /* sorted; then each once more, as edited */
    struct slot_counts *counts; /* for each of those */
};

int qedit_count_slots(struct work *work, struct fits *fits, lq_error *err);
/* Append a line of the diff, or a member for a JSON object, about these jobs. */
void qedit_print_fit(lq_buf *out, const struct fits *fits, const lq_ids *ids, bool json);
void qedit_fits_free(struct fits *fits);

/* For lq_edit; the context is the work. */
bool qedit_is_unoffered(void *context, const lq_name *resource);

#endif
