/* Operators, words with a meaning of their own, and questions about trees. */
#include "classad/tree.h"

const lq_operator lq_operators[] = {
    [LQ_EXPR_PLUS] = { "+", 0 },         [LQ_EXPR_NEGATE] = { "-", 0 },
    [LQ_EXPR_NOT] = { "!", 0 },          [LQ_EXPR_BIT_NOT] = { "~", 0 },
    [LQ_EXPR_MULTIPLY] = { "*", 10 },    [LQ_EXPR_DIVIDE] = { "/", 10 },
    [LQ_EXPR_MODULUS] = { "%", 10 },     [LQ_EXPR_ADD] = { "+", 9 },
    [LQ_EXPR_SUBTRACT] = { "-", 9 },     [LQ_EXPR_SHIFT_LEFT] = { "<<", 8 },
    [LQ_EXPR_SHIFT_RIGHT] = { ">>", 8 }, [LQ_EXPR_SHIFT_RIGHT_UNSIGNED] = { ">>>", 8 },
    [LQ_EXPR_LESS] = { "<", 7 },         [LQ_EXPR_LESS_EQUAL] = { "<=", 7 },
    [LQ_EXPR_GREATER] = { ">", 7 },      [LQ_EXPR_GREATER_EQUAL] = { ">=", 7 },
    [LQ_EXPR_EQUAL] = { "==", 6 },       [LQ_EXPR_NOT_EQUAL] = { "!=", 6 },
    [LQ_EXPR_IS] = { "=?=", 6 },         [LQ_EXPR_ISNT] = { "=!=", 6 },
    [LQ_EXPR_BIT_AND] = { "&", 5 },      [LQ_EXPR_BIT_XOR] = { "^", 4 },
    [LQ_EXPR_BIT_OR] = { "|", 3 },       [LQ_EXPR_AND] = { "&&", 2 },
    [LQ_EXPR_OR] = { "||", 1 },          [LQ_EXPR_ELVIS] = { "?:", 0 }, /* binds as tightly as a subscript */
};

const char *lq_operator_text(lq_expr_kind kind, lq_syntax syntax)
{
    if (syntax == LQ_SYNTAX_NEW && (kind == LQ_EXPR_IS || kind == LQ_EXPR_ISNT))
        return kind == LQ_EXPR_IS ? "is" : "isnt";
    return lq_operators[kind].text;
}

static const struct {
    const char *text;
    lq_word word;
} words[] = {
    { "TARGET", LQ_WORD_TARGET }, { "MY", LQ_WORD_SELF },       { "CurrentTime", LQ_WORD_NOW },
    { "other", LQ_WORD_TARGET },  { "self", LQ_WORD_SELF },     { "parent", LQ_WORD_PARENT },
    { "root", LQ_WORD_ROOT },     { "toplevel", LQ_WORD_ROOT }, { "ad", LQ_WORD_OWN },
    { "LEFT", LQ_WORD_LEFT },     { "RIGHT", LQ_WORD_RIGHT },
};

static const lq_name *word_keys[LQ_COUNT(words)];

bool lq_words_ready(void)
{
    for (size_t i = 0; !word_keys[LQ_COUNT(words) - 1]; i++) {
        const lq_name *name = lq_name_of(lq_str_of(words[i].text));

        if (!name)
            return false;
        word_keys[i] = name->key;
    }
    return true;
}

lq_word lq_word_of(const lq_name *name)
{
    for (size_t i = 0; i < LQ_COUNT(words); i++)
        if (word_keys[i] == name->key)
            return words[i].word;
    return LQ_WORD_NONE;
}

const lq_expr *lq_expr_unwrap(const lq_expr *expr)
{
    while (expr->kind == LQ_EXPR_PARENS)
        expr = expr->args[0];
    return expr;
}

static bool same_literal(const lq_value *a, const lq_value *b)
{
    if (a->type != b->type)
        return false;
    switch (a->type) {
    case LQ_BOOL:
        return a->boolean == b->boolean;
    case LQ_INT:
        return a->integer == b->integer;
    case LQ_REAL:
    case LQ_RELTIME:
        return a->real == b->real;
    case LQ_STRING:
        return lq_str_equal(a->string, b->string);
    case LQ_ABSTIME:
        return a->abstime.seconds == b->abstime.seconds && a->abstime.offset == b->abstime.offset;
    default:
        return true;
    }
}

static bool same_ad(const lq_ad *a, const lq_ad *b)
{
    if (lq_ad_count(a) != lq_ad_count(b))
        return false;
    for (size_t i = 0; i < lq_ad_count(a); i++) {
        const lq_expr *ours = lq_attr_expr(lq_ad_attr_at(a, i), NULL);
        const lq_expr *theirs = lq_attr_expr(lq_ad_attr_at(b, i), NULL);

        if (lq_ad_name_at(a, i)->key != lq_ad_name_at(b, i)->key || !ours || !theirs ||
            !lq_expr_same(ours, theirs))
            return false;
    }
    return true;
}

static bool same_node(const lq_expr *a, const lq_expr *b)
{
    if (a->kind != b->kind || a->count != b->count)
        return false;
    switch (a->kind) {
    case LQ_EXPR_LITERAL:
        return same_literal(&a->literal, &b->literal);
    case LQ_EXPR_REF:
    case LQ_EXPR_ROOT:
    case LQ_EXPR_CALL:
        return a->name->key == b->name->key;
    case LQ_EXPR_AD:
        return same_ad(a->ad, b->ad);
    default:
        return true;
    }
}

bool lq_expr_same(const lq_expr *a, const lq_expr *b)
{
    for (; a != b; a = a->args[0], b = b->args[0]) {
        if (!same_node(a, b))
            return false;
        if (a->count == 0)
            break;
        for (uint32_t i = 1; i < a->count; i++)
            if (!lq_expr_same(a->args[i], b->args[i]))
                return false;
    }
    return true;
}

/* The nested ads around a node, innermost first: their attributes hide those of the outer ad. */
typedef struct nesting {
    const lq_ad *ad;
    const struct nesting *outer;
} nesting;

typedef struct {
    unsigned kinds;
    lq_names *names;
    lq_error *err;
} ref_search;

static int add_ref(const ref_search *search, lq_str name, lq_ref_kind kind, const nesting *inside)
{
    for (; inside && kind != LQ_REF_TARGET; inside = inside->outer)
        if (lq_ad_find(inside->ad, name.ptr))
            return 0;
    return search->kinds & kind ? lq_names_add(search->names, name, search->err) : 0;
}

/* `link` is what follows the bare name, if anything does. */
static int add_named(const ref_search *search, const lq_name *name, const lq_expr *link,
                     const nesting *inside)
{
    lq_word word = lq_word_of(name);
    lq_ref_kind kind = word == LQ_WORD_TARGET ? LQ_REF_TARGET : LQ_REF_MY;

    if (!link || word == LQ_WORD_NONE || word == LQ_WORD_NOW || word > LQ_WORD_TARGET)
        return add_ref(search, lq_name_str(name), LQ_REF_BARE, inside);
    if (word == LQ_WORD_ROOT)
        inside = NULL;
    else if (word == LQ_WORD_PARENT && inside)
        inside = inside->outer;
    if (link->kind == LQ_EXPR_REF)
        return add_ref(search, lq_name_str(link->name), kind, inside);
    if (link->kind == LQ_EXPR_SUBSCRIPT && link->args[1]->kind == LQ_EXPR_LITERAL &&
        link->args[1]->literal.type == LQ_STRING)
        return add_ref(search, link->args[1]->literal.string, kind, inside);
    return add_ref(search, lq_name_str(name), LQ_REF_BARE, inside);
}

static int find_refs(const ref_search *search, const lq_expr *expr, const nesting *inside);

static int find_in_args(const ref_search *search, const lq_expr *expr, uint32_t first, const nesting *inside)
{
    for (uint32_t i = first; i < expr->count; i++)
        if (find_refs(search, expr->args[i], inside) < 0)
            return -1;
    return 0;
}

static int find_in_ad(const ref_search *search, const nesting *inside)
{
    for (size_t i = 0; i < lq_ad_count(inside->ad); i++) {
        const lq_expr *expr = lq_attr_expr(lq_ad_attr_at(inside->ad, i), search->err);

        if (!expr || find_refs(search, expr, inside) < 0)
            return -1;
    }
    return 0;
}

static int find_refs(const ref_search *search, const lq_expr *expr, const nesting *inside)
{
    lq_chain chain;
    const lq_expr *first = lq_chain_start(&chain, expr);
    const lq_expr *link = lq_chain_next(&chain);
    int rc;

    if (first->kind == LQ_EXPR_REF)
        rc = add_named(search, first->name, link, inside);
    else if (first->kind == LQ_EXPR_ROOT)
        rc = add_ref(search, lq_name_str(first->name), LQ_REF_MY, NULL);
    else if (first->kind == LQ_EXPR_AD)
        rc = find_in_ad(search, &(nesting){ first->ad, inside });
    else
        rc = find_in_args(search, first, 0, inside);
    for (; link && rc == 0; link = lq_chain_next(&chain))
        rc = find_in_args(search, link, 1, inside);
    return rc;
}

int lq_expr_refs(const lq_expr *expr, unsigned kinds, lq_names *names, lq_error *err)
{
    return lq_words_ready() ? find_refs(&(ref_search){ kinds, names, err }, expr, NULL) : lq_fail_memory(err);
}
