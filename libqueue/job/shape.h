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
    LQ_SHAPE_TRANSFER,
    LQ_SHAPE_FEATURE /* something else that the slot must offer */
} lq_shape;

/* What it is about a job that brings a clause of fixed text. Clauses are written in this order. */
typedef enum {
    LQ_TRAIT_NONE,
    LQ_TRAIT_BINARY,
    LQ_TRAIT_NATIVE,
    LQ_TRAIT_JAVA,
    LQ_TRAIT_DOCKER,
    LQ_TRAIT_DOCKER_NETWORK,
    LQ_TRAIT_CONTAINER,
    LQ_TRAIT_DOCKER_IMAGE,
    LQ_TRAIT_SIF_IMAGE,
    LQ_TRAIT_FOLDER_IMAGE,
    LQ_TRAIT_TOOL_DAEMON, /* after the requests */
    LQ_TRAIT_ENCRYPTED_FOLDER,
    LQ_TRAIT_MPI,
    LQ_TRAIT_ENCRYPTED_FILES, /* inside the transfer clause */
    LQ_TRAIT_NEWER_TRANSFER,
    LQ_TRAIT_COMMON_FILES,
    LQ_TRAIT_DEFERRED_ON_SLOT, /* after it */
    LQ_TRAIT_DEFERRED,
    LQ_TRAIT_CHECKPOINTS,
    LQ_TRAIT_CUDA,
    LQ_TRAIT_OCU
} lq_trait;

/* The parts of the transfer clause. */
#define LQ_SAME_FILE_SYSTEM "(TARGET.FileSystemDomain == MY.FileSystemDomain)"
#define LQ_HAS_TRANSFER "TARGET.HasFileTransfer"
#define LQ_HAS_PLUGINS "TARGET.HasJobTransferPlugins"

typedef struct {
    lq_shape shape;
    const char *text;
    const char *request; /* where the text has no @ */
    lq_trait trait;
    const char *unless; /* it is left out if the user's or the site's clause names one of these */
} lq_clause_row;

/* Ends in a row with no text. */
extern const lq_clause_row lq_clause_rows[];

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
