/* The parts of qslots. Totals and devices are made into ads, and printed as any others are. */
#ifndef QSLOTS_QSLOTS_H
#define QSLOTS_QSLOTS_H

#include "q/output.h"

/* An ad that is being put together. Start with only `store`. Running out of memory is sticky. */
struct qslots_record {
    lq_store *store;
    lq_attrs lines;
    bool failed;
};

/* An undefined value is left out. */
void qslots_put(struct qslots_record *record, const char *name, lq_value value);
void qslots_put_string(struct qslots_record *record, const char *name, lq_str text);
/* Append the ad, and empty the record. */
int qslots_keep(struct qslots_record *record, lq_ads *ads, lq_error *err);

/* Whether stock would lay the tables out for a wide screen. */
bool qslots_is_wide(const struct q_output *output);

/* One ad for each platform, in order, and then one for all. *omitted counts the slots that fit no column. */
int qslots_count(const lq_ads *slots, lq_store *store, lq_ads *totals, size_t *omitted, lq_error *err);
int qslots_print_totals(struct q_output *output, const struct cli *cli, const lq_ads *totals, size_t omitted,
                        lq_error *err);

extern const char qslots_gpu_format[];

/* One ad for each GPU of the machines where some slot meets the constraint. The slots are sorted by machine.
 */
int qslots_gpus(const lq_ads *slots, const char *constraint, lq_store *store, lq_ads *gpus, lq_error *err);
/* What an admin should know before changing the form of the ids. */
void qslots_print_gpu_notes(struct q_output *output, const lq_ads *gpus);

#endif
