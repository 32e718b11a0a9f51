/* What the parser, the printer and the evaluator all know about trees. */
#ifndef CLASSAD_TREE_H
#define CLASSAD_TREE_H

#include "queue/expr.h"

typedef struct {
    const char *text;
    int precedence; /* of an infix operator, from 1, the loosest; otherwise 0 */
} lq_operator;

/* By kind, from LQ_EXPR_PLUS to LQ_EXPR_ELVIS. */
extern const lq_operator lq_operators[LQ_EXPR_ELVIS + 1];

const char *lq_operator_text(lq_expr_kind kind, lq_syntax syntax);

/* A link is written after its first operand: `a + b`, `a[b]`, `a.b`, `a ? b : c`. */
static inline bool lq_is_link(const lq_expr *expr)
{
    return expr->kind >= LQ_EXPR_MULTIPLY || expr->kind == LQ_EXPR_SUBSCRIPT ||
           (expr->kind == LQ_EXPR_REF && expr->count > 0);
}

/*
 * Links nest to the left without limit, so nothing may recurse on their first operand. A chain gives
 * them innermost first, without allocating: it halves the stretch that is left until one link remains.
 */
typedef struct {
    const lq_expr *tops[32];
    uint32_t lengths[32];
    unsigned count;
} lq_chain;

/* Returns the leftmost operand, which is `expr` itself if that is no link. */
static inline const lq_expr *lq_chain_start(lq_chain *chain, const lq_expr *expr)
{
    uint32_t length = 0;

    chain->tops[0] = expr;
    for (; lq_is_link(expr); expr = expr->args[0])
        length++;
    chain->lengths[0] = length;
    chain->count = length > 0;
    return expr;
}

/* NULL after the outermost link. */
static inline const lq_expr *lq_chain_next(lq_chain *chain)
{
    if (chain->count == 0)
        return NULL;

    const lq_expr *link = chain->tops[--chain->count];

    for (uint32_t length = chain->lengths[chain->count]; length > 1;) {
        uint32_t outer = length / 2;

        chain->tops[chain->count] = link;
        chain->lengths[chain->count++] = outer;
        for (length -= outer; outer > 0; outer--)
            link = link->args[0];
    }
    return link;
}

/* What a name means where no attribute has it. */
typedef enum {
    LQ_WORD_NONE,
    LQ_WORD_SELF,
    LQ_WORD_PARENT,
    LQ_WORD_ROOT,
    LQ_WORD_NOW,
    LQ_WORD_TARGET, /* from here on, only in a match */
    LQ_WORD_OWN,
    LQ_WORD_LEFT,
    LQ_WORD_RIGHT
} lq_word;

/* Must have succeeded once before lq_word_of is called. False when memory runs out. */
bool lq_words_ready(void);
lq_word lq_word_of(const lq_name *name);

/* Parse into an arena that belongs to no store. */
const lq_expr *lq_expr_parse_scratch(lq_arena *scratch, lq_str text, lq_syntax syntax, lq_error *err);
/* New syntax, with each item of a list or an ad on a line of its own. */
void lq_expr_print_indented(lq_buf *out, const lq_expr *expr);

#endif
