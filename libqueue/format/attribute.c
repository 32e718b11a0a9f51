#include "format/attribute.h"

#include <ctype.h>
#include <math.h>

#include "classad/store.h"

/* Most values are small integers or plain strings, which need no parsing to be printed. */
static bool print_as_given(lq_buf *out, const lq_attr *attr)
{
    enum { MOST_DIGITS = 18 };

    if (attr->expr)
        return false;

    lq_str text = lq_attr_text(attr);
    size_t end = 1;

    if (text.len > 0 && text.ptr[0] == '"') {
        while (text.ptr[end] >= ' ' && text.ptr[end] <= '~' && text.ptr[end] != '"' && text.ptr[end] != '\\')
            end++;
        if (text.ptr[end++] != '"')
            return false;
    } else if (text.len == 0 || text.ptr[0] != '0') {
        for (end = 0; end < MOST_DIGITS && isdigit((unsigned char)text.ptr[end]);)
            end++;
    }
    if (end == 0 || end != text.len)
        return false;
    lq_buf_str(out, text);
    return true;
}

void lq_print_value(lq_buf *out, const lq_attr *attr, lq_syntax syntax)
{
    if (print_as_given(out, attr))
        return;

    const lq_expr *expr = lq_attr_expr(attr, NULL);

    if (expr)
        lq_expr_print(out, expr, syntax);
    else
        lq_buf_str(out, lq_attr_text(attr));
}

void lq_print_long(lq_buf *out, const lq_name *name, const lq_attr *attr)
{
    lq_buf_str(out, lq_name_str(name));
    lq_buf_text(out, " = ");
    lq_print_value(out, attr, LQ_SYNTAX_OLD);
    lq_buf_char(out, '\n');
}

void lq_print_new(lq_buf *out, const lq_name *name, const lq_attr *attr)
{
    lq_expr_print(out, &(lq_expr){ .kind = LQ_EXPR_REF, .name = name }, LQ_SYNTAX_NEW);
    lq_buf_text(out, " = ");
    lq_print_value(out, attr, LQ_SYNTAX_NEW);
}

/* Move what was appended after `start` into a buffer of its own, to be escaped and put back. */
static lq_buf take_back(lq_buf *out, size_t start)
{
    lq_buf text = { 0 };

    lq_buf_str(&text, lq_str_from(lq_buf_view(out), start));
    out->len = start;
    out->failed |= text.failed;
    return text;
}

enum { ONE_LINE = -1, JSON_INDENT = 2, XML_INDENT = 4 };

static void json_break(lq_buf *out, int indent)
{
    if (indent != ONE_LINE) {
        lq_buf_char(out, '\n');
        lq_buf_repeat(out, ' ', (size_t)indent);
    }
}

/* Turn the text after `start` into "\/Expr(text)\/". */
static void json_formula(lq_buf *out, size_t start)
{
    lq_buf text = take_back(out, start), quoted = { 0 };

    lq_buf_json(&quoted, lq_buf_view(&text));
    lq_buf_text(out, "\"\\/Expr(");
    if (quoted.failed)
        out->failed = true;
    else
        lq_buf_add(out, quoted.data + 1, quoted.len - 2);
    lq_buf_text(out, ")\\/\"");
    lq_buf_free(&text);
    lq_buf_free(&quoted);
}

/* HTCondor 25 keeps a relative time as such only in text; anywhere else it is its seconds. */
static lq_value literal_of(const lq_expr *expr)
{
    lq_value value = expr->literal;

    if (value.type == LQ_RELTIME)
        value.type = LQ_REAL;
    return value;
}

static void json_literal(lq_buf *out, lq_value value)
{
    size_t start = out->len;

    if (value.type == LQ_STRING)
        lq_buf_json(out, value.string);
    else if (value.type == LQ_UNDEFINED)
        lq_buf_text(out, "null");
    else
        lq_value_print(out, &value, LQ_SYNTAX_OLD);
    if (value.type == LQ_ERROR || value.type == LQ_ABSTIME ||
        (value.type == LQ_REAL && !isfinite(value.real)))
        json_formula(out, start);
}

static void json_member(lq_buf *out, const lq_name *name, const lq_attr *attr, int indent);

static void json_value(lq_buf *out, const lq_expr *expr, int indent)
{
    bool is_ad = expr->kind == LQ_EXPR_AD;
    int inner = indent == ONE_LINE ? ONE_LINE : indent + JSON_INDENT;
    size_t start = out->len;
    lq_ad_walk walk = { 0 };

    if (expr->kind == LQ_EXPR_LITERAL) {
        json_literal(out, literal_of(expr));
        return;
    }
    if (!is_ad && expr->kind != LQ_EXPR_LIST) {
        lq_expr_print(out, expr, LQ_SYNTAX_NEW);
        json_formula(out, start);
        return;
    }
    lq_buf_char(out, is_ad ? '{' : '[');
    for (size_t i = 0; is_ad ? lq_ad_walk_next(expr->ad, &walk) : i < expr->count; i++) {
        lq_buf_text(out, i > 0 ? "," : "");
        json_break(out, inner);
        if (is_ad)
            json_member(out, lq_ad_name_at(expr->ad, walk.index), lq_ad_attr_at(expr->ad, walk.index), inner);
        else
            json_value(out, expr->args[i], inner);
    }
    json_break(out, indent);
    lq_buf_char(out, is_ad ? '}' : ']');
}

static void json_member(lq_buf *out, const lq_name *name, const lq_attr *attr, int indent)
{
    lq_buf_json(out, lq_name_str(name));
    lq_buf_text(out, ": ");
    if (print_as_given(out, attr))
        return;

    const lq_expr *expr = lq_attr_expr(attr, NULL);

    if (expr) {
        json_value(out, expr, indent);
        return;
    }

    size_t start = out->len;

    lq_buf_str(out, lq_attr_text(attr));
    json_formula(out, start);
}

void lq_print_json(lq_buf *out, const lq_name *name, const lq_attr *attr)
{
    json_break(out, JSON_INDENT);
    json_member(out, name, attr, JSON_INDENT);
}

void lq_print_json_line(lq_buf *out, const lq_name *name, const lq_attr *attr)
{
    json_member(out, name, attr, ONE_LINE);
}

/* Escape the text after `start`. Bytes that XML cannot hold come only from text that did not parse. */
static void xml_escape(lq_buf *out, size_t start)
{
    lq_buf text = take_back(out, start);

    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.data[i];

        if (c == '&' || c == '<' || c == '>')
            lq_buf_text(out, c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;");
        else if (c < ' ' || c > '~')
            lq_buf_printf(out, "\\%03o", c);
        else
            lq_buf_char(out, (char)c);
    }
    lq_buf_free(&text);
}

/* What new syntax puts between the quotes of a string or a time, with each \" spelled as `quote`. */
static void xml_quoted(lq_buf *out, const lq_value *value, const char *quote)
{
    size_t start = out->len;

    lq_value_print(out, value, LQ_SYNTAX_NEW);
    xml_escape(out, start);

    lq_buf text = take_back(out, start);

    for (const char *at = strchr(lq_buf_cstr(&text), '"'); at && *++at && *at != '"';) {
        size_t len = at[0] == '\\' && at[1] ? 2 : 1;

        if (len == 2 && at[1] == '"')
            lq_buf_text(out, quote);
        else
            lq_buf_add(out, at, len);
        at += len - 1;
    }
    lq_buf_free(&text);
}

static void xml_real(lq_buf *out, double real)
{
    if (real == 0 || isnan(real))
        lq_buf_text(out, real == 0 ? "<r>0.0</r>" : "<r>NaN</r>");
    else
        lq_buf_printf(out, "<r>%1.15E</r>", real);
}

static void xml_literal(lq_buf *out, lq_value value)
{
    switch (value.type) {
    case LQ_STRING:
    case LQ_ABSTIME:
        lq_buf_text(out, value.type == LQ_STRING ? "<s>" : "<at>");
        xml_quoted(out, &value, "\"");
        lq_buf_text(out, value.type == LQ_STRING ? "</s>" : "</at>");
        break;
    case LQ_INT:
        lq_buf_text(out, "<i>");
        lq_buf_int(out, value.integer);
        lq_buf_text(out, "</i>");
        break;
    case LQ_REAL:
        xml_real(out, value.real);
        break;
    case LQ_BOOL:
        lq_buf_text(out, value.boolean ? "<b v=\"t\"/>" : "<b v=\"f\"/>");
        break;
    default:
        lq_buf_text(out, value.type == LQ_UNDEFINED ? "<un/>" : "<er/>");
    }
}

/* Turn the text after `start` into <e>text</e>. */
static void xml_formula(lq_buf *out, size_t start)
{
    lq_buf text = take_back(out, start);

    lq_buf_text(out, "<e>");
    start = out->len;
    lq_buf_str(out, lq_buf_view(&text));
    xml_escape(out, start);
    lq_buf_text(out, "</e>");
    lq_buf_free(&text);
}

static void xml_attribute(lq_buf *out, const lq_name *name, const lq_attr *attr, size_t indent);

static void xml_value(lq_buf *out, const lq_expr *expr, size_t indent)
{
    size_t start = out->len;

    if (expr->kind == LQ_EXPR_LITERAL) {
        xml_literal(out, literal_of(expr));
    } else if (expr->kind == LQ_EXPR_LIST) {
        lq_buf_text(out, "<l>");
        for (size_t i = 0; i < expr->count; i++)
            xml_value(out, expr->args[i], indent);
        lq_buf_text(out, "</l>");
    } else if (expr->kind == LQ_EXPR_AD) {
        lq_buf_text(out, "<c>\n");
        for (lq_ad_walk walk = { 0 }; lq_ad_walk_next(expr->ad, &walk);)
            xml_attribute(out, lq_ad_name_at(expr->ad, walk.index), lq_ad_attr_at(expr->ad, walk.index),
                          indent + XML_INDENT);
        lq_buf_repeat(out, ' ', indent);
        lq_buf_text(out, "</c>");
    } else {
        lq_expr_print(out, expr, LQ_SYNTAX_NEW);
        xml_formula(out, start);
    }
}

static void xml_attribute(lq_buf *out, const lq_name *name, const lq_attr *attr, size_t indent)
{
    const lq_expr *expr = lq_attr_expr(attr, NULL);

    lq_buf_repeat(out, ' ', indent);
    lq_buf_text(out, "<a n=\"");
    if (lq_name_is_plain(lq_name_str(name)))
        lq_buf_str(out, lq_name_str(name));
    else
        xml_quoted(out, &(lq_value){ .type = LQ_STRING, .string = lq_name_str(name) }, "&quot;");
    lq_buf_text(out, "\">");

    size_t start = out->len;

    if (expr) {
        xml_value(out, expr, indent);
    } else {
        lq_buf_str(out, lq_attr_text(attr));
        xml_formula(out, start);
    }
    lq_buf_text(out, "</a>\n");
}

void lq_print_xml(lq_buf *out, const lq_name *name, const lq_attr *attr)
{
    xml_attribute(out, name, attr, XML_INDENT);
}
