/* ClassAd expressions: their trees, parsing, printing and evaluation. */
#ifndef QUEUE_EXPR_H
#define QUEUE_EXPR_H

#include "queue/classad.h"

/*
 * Old: the wire, -long files and command lines, where \" is a string's only escape.
 * New: bracketed ads, with C-like escapes.
 */
typedef enum { LQ_SYNTAX_OLD, LQ_SYNTAX_NEW } lq_syntax;

typedef enum {
    LQ_UNDEFINED,
    LQ_ERROR,
    LQ_BOOL,
    LQ_INT,
    LQ_REAL,
    LQ_STRING,
    LQ_ABSTIME,
    LQ_RELTIME,
    LQ_LIST,
    LQ_AD
} lq_type;

/* Where the names inside a list or a nested ad are looked up. */
typedef struct lq_scope lq_scope;

typedef struct {
    lq_type type;
    union {
        bool boolean;
        int64_t integer;
        double real;   /* also the seconds of LQ_RELTIME */
        lq_str string; /* NUL-terminated */
        struct {
            int64_t seconds;
            int32_t offset;
        } abstime;
        struct {
            const lq_expr *items; /* an LQ_EXPR_LIST node */
            const lq_scope *scope;
        } list;
        struct {
            const lq_ad *ad;
            const lq_scope *scope;
        } ad;
    };
} lq_value;

typedef enum {
    LQ_EXPR_LITERAL,
    LQ_EXPR_REF,  /* name; or args[0].name */
    LQ_EXPR_ROOT, /* .name */
    LQ_EXPR_CALL, /* name(args) */
    LQ_EXPR_LIST, /* { args } */
    LQ_EXPR_AD,
    LQ_EXPR_PARENS,
    LQ_EXPR_SUBSCRIPT,
    LQ_EXPR_PLUS,
    LQ_EXPR_NEGATE,
    LQ_EXPR_NOT,
    LQ_EXPR_BIT_NOT,
    LQ_EXPR_MULTIPLY,
    LQ_EXPR_DIVIDE,
    LQ_EXPR_MODULUS,
    LQ_EXPR_ADD,
    LQ_EXPR_SUBTRACT,
    LQ_EXPR_SHIFT_LEFT,
    LQ_EXPR_SHIFT_RIGHT,
    LQ_EXPR_SHIFT_RIGHT_UNSIGNED,
    LQ_EXPR_LESS,
    LQ_EXPR_LESS_EQUAL,
    LQ_EXPR_GREATER,
    LQ_EXPR_GREATER_EQUAL,
    LQ_EXPR_EQUAL,
    LQ_EXPR_NOT_EQUAL,
    LQ_EXPR_IS,
    LQ_EXPR_ISNT,
    LQ_EXPR_BIT_AND,
    LQ_EXPR_BIT_XOR,
    LQ_EXPR_BIT_OR,
    LQ_EXPR_AND, /* binary, like the rest: a && b && c is (a && b) && c */
    LQ_EXPR_OR,
    LQ_EXPR_ELVIS,
    LQ_EXPR_TERNARY
} lq_expr_kind;

struct lq_expr {
    lq_expr_kind kind;
    uint32_t count; /* of args */
    const lq_expr *const *args;
    union {
        lq_value literal; /* never a list or an ad */
        const lq_ad *ad;
        struct {
            const lq_name *name;
            const struct lq_builtin *builtin; /* of a call; NULL if there is no such function */
        };
    };
};

/* A word such as true or isnt, which cannot stand as a name. */
bool lq_is_keyword(lq_str word);

/* Parse the whole text or fail with LQ_E_INPUT. The tree belongs to the store. */
const lq_expr *lq_expr_parse(lq_store *store, lq_str text, lq_syntax syntax, lq_error *err);
/* Parse the new-syntax ad `[ ... ]` at the start of *text and advance past it; on failure, to the fault. */
const lq_ad *lq_ad_parse(lq_store *store, lq_str *text, lq_error *err);

/* Append the text that HTCondor 25 prints. Parentheses are nodes, so none are added or lost. */
void lq_expr_print(lq_buf *out, const lq_expr *expr, lq_syntax syntax);
void lq_value_print(lq_buf *out, const lq_value *value, lq_syntax syntax);
/* Append an old-syntax expression that has exactly this string as its value, wherever it is placed. */
void lq_expr_print_string(lq_buf *out, lq_str text);

/* Add one more condition that must hold, in parentheses. NULL or "" adds none. */
void lq_constraint_require(lq_buf *all, const char *condition);

/* The same tree, apart from the case of names. */
bool lq_expr_same(const lq_expr *a, const lq_expr *b);
/* The expression inside any number of parentheses. */
const lq_expr *lq_expr_unwrap(const lq_expr *expr);

typedef enum { LQ_REF_BARE = 1, LQ_REF_MY = 2, LQ_REF_TARGET = 4, LQ_REF_ANY = 7 } lq_ref_kind;

/* Add each attribute that the expression itself names in one of these ways (a mask of lq_ref_kind). */
int lq_expr_refs(const lq_expr *expr, unsigned kinds, lq_names *names, lq_error *err);

/*
 * Either ad may be NULL. The value lasts until `scratch` is reset and borrows from the ads and the
 * expression. Running out of memory gives LQ_ERROR and sets scratch->failed.
 */
lq_value lq_eval(const lq_expr *expr, const lq_ad *my, const lq_ad *target, lq_arena *scratch);
/* True as a constraint is: true, or a number other than 0. */
bool lq_value_is_true(const lq_value *value);

#endif
