/* Between the two halves of completion: reading the line, and finding what may come next. */
#ifndef CMD_OFFERS_H
#define CMD_OFFERS_H

#include "common/selection.h"

enum { MOST_CANDIDATES = 1000 };

struct candidate {
    const char *text, *note;
    size_t typed;  /* how much of the text is at the end of the word already */
    bool any_case; /* which may be in another case there */
    bool open;
};

struct offers {
    struct cli *cli;
    lq_store *store;
    lq_str word; /* up to the cursor, without its quotes */

    /* From the words before it. */
    const char *name, *pool;
    struct selection selection;

    struct {
        struct candidate *items;
        size_t count, cap;
    } candidates;
    bool incomplete;  /* there are more than these */
    lq_error ignored; /* what cannot be found is not offered */
};

/* Keep the candidate if it starts with `stem`, which is an end of the word. Its texts are copied. */
void offer(struct offers *offers, lq_str stem, struct candidate candidate);

/* These ask the pool. */
void offer_jobs(struct offers *offers);
void offer_owners(struct offers *offers);
void offer_schedds(struct offers *offers);
void offer_machines(struct offers *offers);
void offer_job_attributes(struct offers *offers, lq_str stem, bool open);
void offer_slot_attributes(struct offers *offers, lq_str stem, bool open);
void offer_values(struct offers *offers, lq_str attribute, lq_str stem);

/* These do not. */
void offer_choices(struct offers *offers, const char *choices);
void offer_files(struct offers *offers);
/* With `edits`, those that qedit takes; else all, each with its "=". */
void offer_keywords(struct offers *offers, bool edits);
void offer_edits(struct offers *offers);

#endif
