/* Finding the resource block: the run of clauses that submit made from the requests. */
#ifndef JOB_LOCATE_H
#define JOB_LOCATE_H

#include "job/shape.h"
#include "job/view.h"

typedef enum {
    LQ_BLOCK_NONE,
    LQ_BLOCK_GUESSED, /* the clauses might as well be the site's or the user's */
    LQ_BLOCK_BARE,    /* a platform clause, and nothing of submit's after it */
    LQ_BLOCK_LIKELY,  /* the memory clause, or a platform clause and a request */
    LQ_BLOCK_FIRM
} lq_certainty;

typedef struct {
    lq_certainty certainty;
    const lq_name *holder; /* Requirements, or an attribute that it refers to */
    const lq_expr *chain;  /* NULL if there is no such place, or more than one */
    lq_clauses clauses;    /* of the chain */
    size_t start, end;
    unsigned depth;
    bool transfers; /* the transfer clause follows */
    bool several;   /* another place is just as good */
    lq_buf text;    /* of the holder */
    lq_str within;  /* the chain's part of that */
} lq_block;

/* The block must be freed, even on failure. */
int lq_block_find(lq_view *view, lq_block *block, lq_error *err);
/* Make the view's derivation hold the block's attribute with this text in place of the chain. */
int lq_block_replace(lq_view *view, const lq_block *block, lq_buf *chain, lq_error *err);
void lq_block_free(lq_block *block);

#endif
