/* Trees and values to text. */
#include <math.h>

#include "classad/eval.h"
#include "classad/lexer.h"
#include "classad/times.h"

/* The parser and the evaluator make nothing this deep. */
enum { MAX_DEPTH = 4000, LIST_INDENT = 3, AD_INDENT = 4 };

typedef struct {
    lq_buf *out;
    lq_syntax syntax;
    bool indented;
    size_t margin;
    int depth;
} printer;

static void print_expr(printer *p, const lq_expr *expr);

static void print_escape(lq_buf *out, char c, char quote)
{
    static const char controls[] = "\a\b\f\n\r\t\v", letters[] = "abfnrtv";
    const char *control = memchr(controls, c, sizeof controls - 1);

    lq_buf_char(out, '\\');
    if (c == quote || c == '\\')
        lq_buf_char(out, c);
    else if (control)
        lq_buf_char(out, letters[control - controls]);
    else
        lq_buf_printf(out, "%03o", (unsigned char)c);
}

static void print_quoted(lq_buf *out, lq_str text, char quote, lq_syntax syntax)
{
    size_t done = 0;

    lq_buf_char(out, quote);
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];

        if (c == quote || (syntax == LQ_SYNTAX_NEW && (c == '\\' || c < ' ' || c > '~'))) {
            lq_buf_add(out, text.ptr + done, i - done);
            print_escape(out, c, quote);
            done = i + 1;
        }
    }
    if (done < text.len)
        lq_buf_str(out, lq_str_from(text, done));
    lq_buf_char(out, quote);
}

void lq_expr_print_string(lq_buf *out, lq_str text)
{
    if (text.len == 0 || (text.ptr[text.len - 1] != '\\' && !memchr(text.ptr, '\n', text.len))) {
        print_quoted(out, text, '"', LQ_SYNTAX_OLD);
        return;
    }

    /* Old syntax has no way to write these, but eval() reads new syntax. */
    lq_buf literal = { 0 };

    print_quoted(&literal, text, '"', LQ_SYNTAX_NEW);
    lq_buf_text(out, "eval(");
    print_quoted(out, lq_buf_view(&literal), '"', LQ_SYNTAX_OLD);
    lq_buf_char(out, ')');
    out->failed |= literal.failed;
    lq_buf_free(&literal);
}

static void print_name(printer *p, const lq_name *name)
{
    lq_str text = lq_name_str(name);

    if (lq_name_is_plain(text) && !lq_is_keyword(text))
        lq_buf_str(p->out, text);
    else
        print_quoted(p->out, text, '\'', p->syntax);
}

/* HTCondor also quotes `parent`, though not after a selecting dot. */
static void print_leading_name(printer *p, const lq_name *name)
{
    if (name->len == sizeof "parent" - 1 && strcasecmp(name->text, "parent") == 0)
        print_quoted(p->out, lq_name_str(name), '\'', p->syntax);
    else
        print_name(p, name);
}

static void print_real(lq_buf *out, double real, lq_syntax syntax)
{
    size_t start = out->len;

    if (isnan(real)) {
        lq_buf_text(out, "real(\"NaN\")");
    } else if (isinf(real)) {
        lq_buf_text(out, real < 0 ? "real(\"-INF\")" : "real(\"INF\")");
    } else if (syntax == LQ_SYNTAX_NEW && real != 0) {
        lq_buf_printf(out, "%.15E", real);
    } else {
        lq_buf_printf(out, "%.16G", real);
        if (!strpbrk(lq_buf_cstr(out) + start, ".E"))
            lq_buf_text(out, ".0");
    }
}

static void print_line_break(printer *p)
{
    lq_buf_char(p->out, '\n');
    /* Margins can dwarf the text, and past this length the evaluator refuses it anyway. */
    if (p->out->len <= LQ_MAX_EVAL_BYTES)
        lq_buf_repeat(p->out, ' ', p->margin);
}

static void print_opening(printer *p, char bracket, size_t indent)
{
    p->margin += indent;
    if (p->indented)
        print_line_break(p);
    lq_buf_char(p->out, bracket);
    if (!p->indented)
        lq_buf_char(p->out, ' ');
    p->margin += indent;
}

static void print_closing(printer *p, char bracket, size_t indent)
{
    p->margin -= indent;
    if (p->indented)
        print_line_break(p);
    else
        lq_buf_char(p->out, ' ');
    lq_buf_char(p->out, bracket);
    p->margin -= indent;
}

static void print_items(printer *p, const lq_expr *expr)
{
    for (uint32_t i = 0; i < expr->count; i++) {
        if (i > 0)
            lq_buf_char(p->out, ',');
        if (p->indented && expr->kind == LQ_EXPR_LIST)
            print_line_break(p);
        print_expr(p, expr->args[i]);
    }
}

static void print_attribute(printer *p, const lq_ad *ad, size_t index)
{
    const lq_attr *attr = lq_ad_attr_at(ad, index);
    lq_error err;
    const lq_expr *expr = lq_attr_expr(attr, &err);

    if (p->indented)
        print_line_break(p);
    print_leading_name(p, lq_ad_name_at(ad, index));
    lq_buf_text(p->out, " = ");
    if (expr)
        print_expr(p, expr);
    else if (err.code == LQ_E_MEMORY)
        p->out->failed = true;
    else
        lq_buf_str(p->out, lq_attr_text(attr));
}

static void print_ad(printer *p, const lq_ad *ad)
{
    print_opening(p, '[', AD_INDENT);
    for (lq_ad_walk walk = { 0 }; lq_ad_walk_next(ad, &walk);) {
        if (walk.visited > 1)
            lq_buf_text(p->out, "; ");
        print_attribute(p, ad, walk.index);
    }
    print_closing(p, ']', AD_INDENT);
}

static void print_value(printer *p, const lq_value *value)
{
    switch (value->type) {
    case LQ_UNDEFINED:
        lq_buf_text(p->out, "undefined");
        break;
    case LQ_ERROR:
        lq_buf_text(p->out, "error");
        break;
    case LQ_BOOL:
        lq_buf_text(p->out, value->boolean ? "true" : "false");
        break;
    case LQ_INT:
        lq_buf_int(p->out, value->integer);
        break;
    case LQ_REAL:
        print_real(p->out, value->real, p->syntax);
        break;
    case LQ_STRING:
        print_quoted(p->out, value->string, '"', p->syntax);
        break;
    case LQ_ABSTIME:
    case LQ_RELTIME:
        lq_buf_text(p->out, value->type == LQ_ABSTIME ? "absTime(\"" : "relTime(\"");
        lq_time_print(p->out, value);
        lq_buf_text(p->out, "\")");
        break;
    case LQ_LIST:
        print_expr(p, value->list.items);
        break;
    case LQ_AD:
        print_ad(p, value->ad.ad);
        break;
    }
}

static void print_operator(printer *p, lq_expr_kind kind)
{
    lq_buf_char(p->out, ' ');
    lq_buf_text(p->out, lq_operator_text(kind, p->syntax));
}

static void print_between(printer *p, const char *before, const lq_expr *expr, const char *after)
{
    lq_buf_text(p->out, before);
    print_expr(p, expr);
    lq_buf_text(p->out, after);
}

/* All that comes after the link's first operand. */
static void print_link(printer *p, const lq_expr *link)
{
    if (link->kind == LQ_EXPR_REF) {
        lq_buf_char(p->out, '.');
        print_name(p, link->name);
    } else if (link->kind == LQ_EXPR_SUBSCRIPT) {
        print_between(p, "[", link->args[1], "]");
    } else if (link->kind == LQ_EXPR_TERNARY) {
        print_between(p, " ? ", link->args[1], " : ");
        print_expr(p, link->args[2]);
    } else {
        print_operator(p, link->kind);
        print_between(p, " ", link->args[1], "");
    }
}

static void print_operand(printer *p, const lq_expr *expr)
{
    switch (expr->kind) {
    case LQ_EXPR_LITERAL:
        print_value(p, &expr->literal);
        break;
    case LQ_EXPR_ROOT:
        lq_buf_char(p->out, '.');
        print_leading_name(p, expr->name);
        break;
    case LQ_EXPR_REF:
        print_leading_name(p, expr->name);
        break;
    case LQ_EXPR_CALL:
        print_name(p, expr->name);
        lq_buf_char(p->out, '(');
        print_items(p, expr);
        lq_buf_char(p->out, ')');
        break;
    case LQ_EXPR_LIST:
        print_opening(p, '{', LIST_INDENT);
        print_items(p, expr);
        print_closing(p, '}', LIST_INDENT);
        break;
    case LQ_EXPR_AD:
        print_ad(p, expr->ad);
        break;
    case LQ_EXPR_PARENS:
        print_between(p, "(", expr->args[0], ")");
        break;
    default:
        print_operator(p, expr->kind);
        print_expr(p, expr->args[0]);
    }
}

static void print_expr(printer *p, const lq_expr *expr)
{
    lq_chain chain;

    if (p->depth == MAX_DEPTH) {
        p->out->failed = true;
        return;
    }
    p->depth++;
    print_operand(p, lq_chain_start(&chain, expr));
    while ((expr = lq_chain_next(&chain)))
        print_link(p, expr);
    p->depth--;
}

void lq_expr_print(lq_buf *out, const lq_expr *expr, lq_syntax syntax)
{
    print_expr(&(printer){ .out = out, .syntax = syntax }, expr);
}

void lq_expr_print_indented(lq_buf *out, const lq_expr *expr)
{
    print_expr(&(printer){ .out = out, .syntax = LQ_SYNTAX_NEW, .indented = true }, expr);
}

void lq_value_print(lq_buf *out, const lq_value *value, lq_syntax syntax)
{
    print_value(&(printer){ .out = out, .syntax = syntax }, value);
}
