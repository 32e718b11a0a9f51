/*
 * One JSON member as an attribute. cJSON's tree loses two things that matter: whether a number is 1 or 1.0,
 * with its digits past 2^53, and the escaped slashes that mark "\/Expr(...)\/" as an expression. So the walk
 * of the tree keeps pace with the text, and takes both from there.
 */
#include <cJSON.h>

#include "classad/reader.h"

typedef struct {
    lq_reader *reader;
    const char *text; /* after the last string or number visited; cJSON has accepted it */
    lq_error *err;
} walk;

static lq_str next_number(walk *w)
{
    const char *start = w->text + strcspn(w->text, "-0123456789");

    w->text = start + strspn(start, "+-.0123456789Ee");
    return (lq_str){ start, (size_t)(w->text - start) };
}

/* What stands between the quotes. False if it spells a NUL, where cJSON would cut the string short. */
static bool next_string(walk *w, lq_str *raw)
{
    const char *start = strchr(w->text, '"') + 1, *end = start;

    for (; *(end += strcspn(end, "\\\"")) == '\\'; end += 2) {
        if (strncmp(end, "\\u0000", 6) == 0) {
            lq_fail(w->err, LQ_E_INPUT, "a string cannot hold \\u0000");
            return false;
        }
    }
    w->text = end + 1;
    *raw = (lq_str){ start, (size_t)(end - start) };
    return true;
}

static bool is_between(lq_str text, lq_str open, lq_str close)
{
    return lq_str_has_caseprefix(text, open) && lq_str_equal(lq_str_from(text, text.len - close.len), close);
}

static const lq_expr *string_of(walk *w, lq_str value)
{
    const lq_str open = LQ_STR("\\/Expr("), close = LQ_STR(")\\/");
    lq_str raw;

    if (!next_string(w, &raw))
        return NULL;
    if (is_between(raw, open, close) ||
        (w->reader->is_restd && is_between(value, LQ_STR("/Expr("), LQ_STR(")/")))) {
        lq_str inside = { value.ptr + strlen("/Expr("), value.len - strlen("/Expr()/") };

        return lq_expr_parse(w->reader->store, inside, LQ_SYNTAX_NEW, w->err);
    }
    return lq_reader_literal(w->reader, (lq_value){ .type = LQ_STRING, .string = value }, w->err);
}

static const lq_expr *value_of(walk *w, const cJSON *node, unsigned depth);

static const lq_attr *member_of(walk *w, const cJSON *node, unsigned depth)
{
    lq_str raw;

    if (!next_string(w, &raw))
        return NULL;
    return lq_reader_attr(w->reader, lq_str_of(node->string), value_of(w, node, depth), w->err);
}

static const lq_expr *container_of(walk *w, const cJSON *node, unsigned depth)
{
    lq_expr_kind kind = cJSON_IsObject(node) ? LQ_EXPR_AD : LQ_EXPR_LIST;
    lq_parts parts = { .failed = lq_reader_check_depth(depth, w->err) < 0 };

    for (const cJSON *child = node->child; child && !parts.failed; child = child->next) {
        if (kind == LQ_EXPR_AD)
            lq_parts_add_attr(&parts, member_of(w, child, depth), w->err);
        else
            lq_parts_add_item(&parts, value_of(w, child, depth), w->err);
    }
    return lq_parts_finish(&parts, w->reader->store, kind, w->err);
}

static const lq_expr *value_of(walk *w, const cJSON *node, unsigned depth)
{
    if (cJSON_IsString(node))
        return string_of(w, lq_str_of(node->valuestring));
    if (cJSON_IsNumber(node))
        return lq_expr_parse(w->reader->store, next_number(w), LQ_SYNTAX_NEW, w->err);
    if (cJSON_IsObject(node) || cJSON_IsArray(node))
        return container_of(w, node, depth + 1);

    lq_value value = { .type = cJSON_IsNull(node) ? LQ_UNDEFINED : LQ_BOOL, .boolean = cJSON_IsTrue(node) };

    return lq_reader_literal(w->reader, value, w->err);
}

const lq_attr *lq_json_member(lq_reader *reader, lq_str object, lq_error *err)
{
    enum { QUOTED = 40 };
    const char *fault = object.ptr;
    cJSON *tree = cJSON_ParseWithLengthOpts(object.ptr, object.len + 1, &fault, true);
    const lq_attr *attr = NULL;

    if (tree && tree->child) {
        attr = member_of(&(walk){ reader, object.ptr, err }, tree->child, 0);
    } else {
        /* The object is the unread text with a bracket before it. */
        size_t offset = (size_t)(fault - object.ptr), line = strcspn(reader->rest.ptr, "\r\n");

        lq_fail(err, LQ_E_INPUT, "this is not valid JSON: %.*s", line < QUOTED ? (int)line : QUOTED,
                reader->rest.ptr);
        reader->rest = lq_str_from(reader->rest, offset > 1 ? offset - 2 : 0);
    }
    cJSON_Delete(tree);
    return attr;
}
