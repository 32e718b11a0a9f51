/* Every keyword of a submit file. */
#ifndef SUBMIT_KW_TABLE_H
#define SUBMIT_KW_TABLE_H

#include "queue/buf.h"

/* How a value becomes its attribute. */
typedef enum {
    LQ_FORM_OWN, /* only its step knows */
    LQ_FORM_TEXT,
    LQ_FORM_WORDS, /* split at commas and spaces */
    LQ_FORM_ITEMS, /* split at commas */
    LQ_FORM_PATH,  /* made absolute */
    LQ_FORM_INPUT, /* a path that must be readable */
    LQ_FORM_LOG,   /* a path that must be writable */
    LQ_FORM_BOOL,
    LQ_FORM_INT,
    LQ_FORM_COUNT,
    LQ_FORM_DIGITS, /* the number that it starts with */
    LQ_FORM_EXPR,
    LQ_FORM_SECONDS, /* a count or a formula */
    LQ_FORM_REQUEST, /* a formula, or `undefined` for none */
    LQ_FORM_MIB,     /* a request that may have a unit */
    LQ_FORM_KIB,
    LQ_FORM_RUNTIME,
    LQ_FORM_SIGNAL,
    LQ_FORM_NOTIFY,
    LQ_FORM_LIMITS
} lq_form;

/* Which jobs a keyword is for. */
typedef enum {
    LQ_FOR_ALL,
    LQ_FOR_STEP, /* a step reads it by name, and decides */
    LQ_FOR_GRID,
    LQ_FOR_GPUS,
    LQ_FOR_TOOL,
    LQ_FOR_VM, /* which we do not build */
    LQ_FOR_NONE
} lq_audience;

enum {
    LQ_KW_KEY_ONLY = 1, /* the attribute is not a spelling of the keyword */
    LQ_KW_VARIABLE = 2, /* a factory's digest keeps it even when it is constant */
    LQ_KW_FIXED = 4,    /* other attributes or clauses are built from it */
    LQ_KW_RESETS = 8,   /* a later job that leaves it empty gets the default, not the first job's value */
    LQ_KW_NEEDED = 16,  /* no job is without its attribute */
    LQ_KW_QUOTABLE = 32 /* quotes around its value are dropped */
};

typedef struct {
    const char *name;
    const char *attr; /* or NULL */
    lq_form form;
    lq_audience audience;
    unsigned flags;
    int since;           /* the first release that has it, as LQ_RELEASE; 0 for all that we support */
    const char *aliases; /* separated by spaces; or NULL */
} lq_keyword;

extern const lq_keyword lq_keywords[];
extern const size_t lq_keyword_count;

/* By its name or an alias, or with `or_attr` by its attribute-style spelling; in any case. */
const lq_keyword *lq_keyword_find(lq_str word, bool or_attr);

#endif
