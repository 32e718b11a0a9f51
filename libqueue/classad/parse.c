/* Tokens to trees. */
#include <stdlib.h>

#include "classad/builtin.h"
#include "classad/lexer.h"
#include "classad/store.h"
#include "classad/times.h"

/*
 * HTCondor's limit, counted in its way so that we accept nothing that it refuses: one each for an
 * expression, a prefixed operand and a plain operand. A bracket therefore costs three.
 */
enum { MAX_DEPTH = 500 };

typedef struct {
    lq_lexer lexer;
    lq_store *store;
    bool store_is_brief; /* it ends with the parse, and only its arena lives on */
    int depth;
    struct {
        const lq_expr **items;
        size_t count, cap;
    } pending; /* the items of each open list and call */
} parser;

static const lq_expr *parse_expression(parser *p);

static lq_expr *make_node(parser *p, lq_expr_kind kind, const lq_expr *const *args, size_t count)
{
    lq_expr *node =
        count < UINT32_MAX ? lq_arena_alloc(p->lexer.arena, sizeof *node + count * sizeof *args) : NULL;

    if (!node) {
        lq_lex_fail_memory(&p->lexer);
        return NULL;
    }

    const lq_expr **copies = (const lq_expr **)(node + 1);

    /* An operand that failed to parse is NULL, and fails its parent here. */
    for (size_t i = 0; i < count; i++)
        if (!(copies[i] = args[i]))
            return NULL;
    *node = (lq_expr){ .kind = kind, .count = (uint32_t)count, .args = copies };
    return node;
}

static const lq_expr *make_pair(parser *p, lq_expr_kind kind, const lq_expr *left, const lq_expr *right)
{
    return make_node(p, kind, (const lq_expr *[]){ left, right }, 2);
}

static const lq_expr *make_literal(parser *p, lq_value value)
{
    lq_expr *node = make_node(p, LQ_EXPR_LITERAL, NULL, 0);

    if (node)
        node->literal = value;
    return node;
}

static bool accept(parser *p, int token)
{
    if (p->lexer.token != token)
        return false;
    lq_lex(&p->lexer);
    return true;
}

static bool expect(parser *p, int token, const char *wanted)
{
    if (accept(p, token))
        return true;
    lq_lex_expected(&p->lexer, wanted);
    return false;
}

static bool at_operator(const parser *p, lq_expr_kind kind)
{
    return p->lexer.token == LQ_TOKEN_OPERATOR && p->lexer.operation == kind;
}

static const lq_expr *deeper(parser *p, const lq_expr *(*parse)(parser *))
{
    const lq_expr *expr = NULL;

    if (++p->depth > MAX_DEPTH)
        lq_lex_fail(&p->lexer, p->lexer.start, "nested too deeply");
    else
        expr = parse(p);
    p->depth--;
    return expr;
}

/* A whole expression and the token that must follow it. */
static const lq_expr *parse_until(parser *p, int token, const char *wanted)
{
    const lq_expr *expr = deeper(p, parse_expression);

    return expr && expect(p, token, wanted) ? expr : NULL;
}

static const lq_name *parse_name(parser *p)
{
    const lq_name *name = p->lexer.token == LQ_TOKEN_NAME ? p->lexer.name : NULL;

    return expect(p, LQ_TOKEN_NAME, "an attribute name") ? name : NULL;
}

static const lq_expr *make_ref(parser *p, lq_expr_kind kind, const lq_expr *scope, const lq_name *name)
{
    lq_expr *node = name ? make_node(p, kind, &scope, scope != NULL) : NULL;

    if (node)
        node->name = name;
    return node;
}

/* The rest of a list or a call. */
static lq_expr *parse_items(parser *p, lq_expr_kind kind)
{
    bool call = kind == LQ_EXPR_CALL;
    int close = call ? ')' : '}';
    size_t first = p->pending.count;

    for (bool more = p->lexer.token != close; more; more = accept(p, ',') || (call && accept(p, ';'))) {
        const lq_expr *item = deeper(p, parse_expression);

        if (!item)
            return NULL;
        if (!LQ_PUSH(&p->pending, item))
            lq_lex_fail_memory(&p->lexer);
    }
    if (!expect(p, close, call ? "',' or ')'" : "',' or '}'"))
        return NULL;

    size_t count = p->pending.count - first;

    p->pending.count = first;
    return make_node(p, kind, count > 0 ? p->pending.items + first : NULL, count);
}

/* absTime("...") and relTime("...") are how times are written, so they are literals. */
static const lq_expr *fold_time(parser *p, const lq_expr *call, const char *where)
{
    bool absolute = strcasecmp(call->name->text, "absTime") == 0;

    if ((!absolute && strcasecmp(call->name->text, "relTime") != 0) || call->count != 1 ||
        call->args[0]->kind != LQ_EXPR_LITERAL || call->args[0]->literal.type != LQ_STRING)
        return call;

    lq_value time = (absolute ? lq_abstime_parse : lq_reltime_parse)(call->args[0]->literal.string);

    if (time.type != LQ_ERROR)
        return make_literal(p, time);
    lq_lex_fail(&p->lexer, where, "malformed time in the %s", call->name->text);
    return NULL;
}

static const lq_expr *parse_named(parser *p)
{
    const char *where = p->lexer.start;
    const lq_name *name = parse_name(p);

    if (!name || !accept(p, '('))
        return make_ref(p, LQ_EXPR_REF, NULL, name);

    lq_expr *call = parse_items(p, LQ_EXPR_CALL);

    if (!call)
        return NULL;
    call->name = name;
    call->builtin = lq_builtin_named(name);
    return fold_time(p, call, where);
}

static bool parse_attribute(parser *p, lq_attrs *attrs)
{
    const char *where = p->lexer.start;
    const lq_name *name = parse_name(p);

    if (name && name->len == 0)
        lq_lex_fail(&p->lexer, where, "empty attribute name");

    const lq_expr *expr = name && expect(p, '=', "'='") ? deeper(p, parse_expression) : NULL;

    if (!expr || p->lexer.token == LQ_TOKEN_FAILED)
        return false;

    const lq_attr *attr = lq_attr_from_expr(p->store, name, expr, p->lexer.err);

    /* An attribute asks its store for room when its text is first wanted. */
    if (!attr || !LQ_PUSH(attrs, attr) || (p->store_is_brief && lq_attr_text(attr).len == 0))
        lq_lex_fail_memory(&p->lexer);
    else if (p->lexer.token != ';' && p->lexer.token != ']')
        lq_lex_expected(&p->lexer, "';' or ']'");
    return p->lexer.token != LQ_TOKEN_FAILED;
}

/* Stops on the closing bracket: what follows an ad in a file need not be a token. */
static const lq_ad *parse_ad(parser *p)
{
    lq_attrs attrs = { 0 };
    const lq_ad *ad = NULL;
    bool ok = expect(p, '[', "'['");

    while (ok && p->lexer.token != ']') {
        while (accept(p, ';'))
            continue;
        if (attrs.count == 0 || p->lexer.token != ']')
            ok = parse_attribute(p, &attrs);
    }
    if (ok && !(ad = lq_ad_new(p->store, attrs.items, attrs.count, p->lexer.err)))
        lq_lex_fail_memory(&p->lexer);
    free(attrs.items);
    return ad;
}

static const lq_expr *parse_nested_ad(parser *p)
{
    const lq_ad *ad = parse_ad(p);
    lq_expr *node = ad ? make_node(p, LQ_EXPR_AD, NULL, 0) : NULL;

    if (node)
        node->ad = ad;
    lq_lex(&p->lexer);
    return node;
}

static const lq_expr *parse_primary(parser *p)
{
    const lq_expr *expr = NULL;

    if (p->lexer.token == LQ_TOKEN_LITERAL) {
        expr = make_literal(p, p->lexer.literal);
        lq_lex(&p->lexer);
    } else if (p->lexer.token == LQ_TOKEN_NAME) {
        expr = parse_named(p);
    } else if (p->lexer.token == '[') {
        expr = parse_nested_ad(p);
    } else if (accept(p, '(')) {
        expr = parse_until(p, ')', "an operator or ')'");
        expr = make_node(p, LQ_EXPR_PARENS, &expr, 1);
    } else if (accept(p, '{')) {
        expr = parse_items(p, LQ_EXPR_LIST);
    } else if (accept(p, '.')) {
        expr = make_ref(p, LQ_EXPR_ROOT, NULL, parse_name(p));
    } else {
        lq_lex_expected(&p->lexer, "a value");
    }
    return expr;
}

static const lq_expr *parse_postfix(parser *p)
{
    const lq_expr *expr = parse_primary(p);

    while (expr) {
        if (accept(p, '.'))
            expr = make_ref(p, LQ_EXPR_REF, expr, parse_name(p));
        else if (accept(p, '['))
            expr = make_pair(p, LQ_EXPR_SUBSCRIPT, expr, parse_until(p, ']', "an operator or ']'"));
        else if (at_operator(p, LQ_EXPR_ELVIS) && accept(p, LQ_TOKEN_OPERATOR))
            expr = make_pair(p, LQ_EXPR_ELVIS, expr, deeper(p, parse_postfix));
        else
            break;
    }
    return expr;
}

static const lq_expr *parse_prefix(parser *p)
{
    static const lq_expr_kind prefixes[][2] = { { LQ_EXPR_NOT, LQ_EXPR_NOT },
                                                { LQ_EXPR_SUBTRACT, LQ_EXPR_NEGATE },
                                                { LQ_EXPR_ADD, LQ_EXPR_PLUS },
                                                { LQ_EXPR_BIT_NOT, LQ_EXPR_BIT_NOT } };

    for (size_t i = 0; i < LQ_COUNT(prefixes); i++)
        if (at_operator(p, prefixes[i][0]) && accept(p, LQ_TOKEN_OPERATOR)) {
            const lq_expr *operand = deeper(p, parse_prefix);

            return make_node(p, prefixes[i][1], &operand, 1);
        }
    return deeper(p, parse_postfix);
}

/* Operands joined by operators that bind more tightly than `floor`. */
static const lq_expr *parse_infix(parser *p, int floor)
{
    const lq_expr *expr = deeper(p, parse_prefix);

    while (expr && p->lexer.token == LQ_TOKEN_OPERATOR &&
           lq_operators[p->lexer.operation].precedence > floor) {
        lq_expr_kind kind = p->lexer.operation;

        lq_lex(&p->lexer);
        expr = make_pair(p, kind, expr, parse_infix(p, lq_operators[kind].precedence));
    }
    return expr;
}

static const lq_expr *parse_expression(parser *p)
{
    const lq_expr *parts[3] = { parse_infix(p, 0) };

    if (!parts[0] || !accept(p, '?'))
        return parts[0];
    parts[1] = parse_until(p, ':', "an operator or ':'");
    parts[2] = parts[1] ? deeper(p, parse_expression) : NULL;
    return make_node(p, LQ_EXPR_TERNARY, parts, 3);
}

static void start(parser *p, lq_store *store, lq_str text, lq_syntax syntax, lq_error *err)
{
    const char *begin = text.len > 0 ? text.ptr : "";

    *p = (parser){ .store = store,
                   .lexer = { .begin = begin,
                              .end = begin + text.len,
                              .next = begin,
                              .syntax = syntax,
                              .arena = &store->arena,
                              .err = err } };
    lq_lex(&p->lexer);
}

static const lq_expr *parse_whole(parser *p)
{
    /* Most values are one literal. */
    if (p->lexer.token == LQ_TOKEN_LITERAL && p->lexer.next == p->lexer.end)
        return make_literal(p, p->lexer.literal);

    const lq_expr *expr = parse_until(p, LQ_TOKEN_END, "an operator or the end");

    free(p->pending.items);
    return expr;
}

const lq_expr *lq_expr_parse(lq_store *store, lq_str text, lq_syntax syntax, lq_error *err)
{
    parser p;

    start(&p, store, text, syntax, err);
    return parse_whole(&p);
}

const lq_expr *lq_expr_parse_scratch(lq_arena *scratch, lq_str text, lq_syntax syntax, lq_error *err)
{
    lq_store store = { .arena = *scratch };
    parser p;

    start(&p, &store, text, syntax, err);
    p.store_is_brief = true;

    const lq_expr *expr = parse_whole(&p);

    lq_table_free(&store.layouts);
    *scratch = store.arena;
    return expr;
}

const lq_ad *lq_ad_parse(lq_store *store, lq_str *text, lq_error *err)
{
    parser p;

    start(&p, store, *text, LQ_SYNTAX_NEW, err);

    const lq_ad *ad = parse_ad(&p);

    free(p.pending.items);
    if (text->len > 0)
        *text = lq_str_from(*text, (size_t)((ad ? p.lexer.next : p.lexer.start) - text->ptr));
    return ad;
}
