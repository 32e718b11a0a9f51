/* The inside of a store, for the files of this folder. */
#ifndef CLASSAD_STORE_H
#define CLASSAD_STORE_H

#include "queue/classad.h"
#include "util/table.h"

struct lq_store {
    lq_arena arena;
    lq_table lines;   /* of lq_attr */
    lq_table layouts; /* of lq_layout */
    lq_attr *last_line;
    const struct lq_layout *last_layout;
};

struct lq_attr {
    const lq_name *name;
    lq_store *store;
    const lq_expr *expr; /* NULL until it is parsed */
    lq_attr *follower;   /* the line that came next last time: the likeliest next line */
    uint32_t len;        /* of the line; 0 if it has yet to be printed from `expr` */
    uint32_t value;      /* where the value starts in the line */
    const char *line;
};

#endif
