/* The clauses that submit generates, as one table for writing them and for recognising them. */
#ifndef JOB_SHAPE_H
#define JOB_SHAPE_H

#include "queue/expr.h"

typedef enum {
    LQ_SHAPE_NONE, /* the user's or the site's; or no clause at all */
    LQ_SHAPE_AMOUNT,
    LQ_SHAPE_DEVICES,
    LQ_SHAPE_PATTERN,
    LQ_SHAPE_DISK_IF_OLD,
    LQ_SHAPE_DISK_USAGE,
    LQ_SHAPE_TOTAL_DISK,
    LQ_SHAPE_VM, /* in the place of the memory clause; no request changes these */
    LQ_SHAPE_PLATFORM,
    LQ_SHAPE_TRANSFER
} lq_shape;

/* One operand of a chain of &&. */
typedef struct {
    const lq_expr *expr;
    lq_shape shape;
    const lq_name *request; /* the attribute that a resource clause is for; else NULL */
} lq_clause;

typedef struct {
    lq_clause *items;
    size_t count, cap;
} lq_clauses;

/*
 * List the conditions one level down, left to right: the operands of a chain of && or ||, the inside of
 * parentheses, or the parts of a choice. Any other expression has none. Shapes are not named yet.
 */
int lq_clauses_inside(const lq_expr *expr, lq_clauses *clauses, lq_error *err);
/* Name the shape of each clause, by its text alone. */
int lq_clauses_recognise(lq_clauses *clauses, lq_error *err);
/* Compare two resource clauses by the order in which submit writes them. */
int lq_clause_order(const lq_clause *a, const lq_clause *b);
/* Append the clause of this shape for a request. */
void lq_shape_print(lq_buf *out, lq_shape shape, const lq_name *request);

#endif
