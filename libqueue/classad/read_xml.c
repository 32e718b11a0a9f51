/*
 * The XML form. The elements of each attribute are recorded as expat reports them, and a tree is built only
 * from a recording that is new. A recorded element is its tag as one byte, its text with a NUL, its
 * children, and END.
 */
#include <errno.h>
#include <expat.h>
#include <stdlib.h>

#include "classad/reader.h"

/* New releases of expat deprecate the calls for a position, in favour of ones that older releases lack. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

typedef enum {
    END = 1,
    DOCUMENT,
    ADS,
    ATTRIBUTE,
    AD, /* this and the rest are values */
    LIST,
    BOOLEAN,
    UNDEFINED,
    ERROR,
    STRING, /* this and the rest hold text */
    INTEGER,
    REAL,
    EXPRESSION,
    ABSTIME,
    RELTIME,
    TAG_COUNT
} tag;

static const char *const tag_names[TAG_COUNT] = {
    [ADS] = "classads", [ATTRIBUTE] = "a", [AD] = "c",       [LIST] = "l",    [BOOLEAN] = "b",
    [UNDEFINED] = "un", [ERROR] = "er",    [STRING] = "s",   [INTEGER] = "i", [REAL] = "r",
    [EXPRESSION] = "e", [ABSTIME] = "at",  [RELTIME] = "rt",
};

typedef struct {
    lq_reader *reader;
    const char *next; /* in the recording */
    lq_error *err;
} replay;

static lq_str next_text(replay *r)
{
    lq_str text = lq_str_of(r->next);

    r->next += text.len + 1;
    return text;
}

/* The text has the escapes of new syntax, but its quotes are bare. */
static const lq_expr *parse_quoted(replay *r, const char *before, lq_str text, const char *after)
{
    lq_buf *quoted = &r->reader->scratch;

    quoted->len = 0;
    lq_buf_printf(quoted, "%s\"", before);
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '"' || text.ptr[i] == '\\')
            lq_buf_char(quoted, '\\');
        i += text.ptr[i] == '\\' && i + 1 < text.len;
        lq_buf_char(quoted, text.ptr[i]);
    }
    lq_buf_printf(quoted, "\"%s", after);
    if (lq_buf_check(quoted, r->err) < 0)
        return NULL;
    return lq_expr_parse(r->reader->store, lq_buf_view(quoted), LQ_SYNTAX_NEW, r->err);
}

static const lq_expr *number_of(replay *r, tag kind, lq_str text)
{
    lq_value value = { .type = kind == INTEGER ? LQ_INT : LQ_REAL };
    lq_str digits = lq_str_trim(text);
    char *end;

    errno = 0;
    if (kind == INTEGER)
        value.integer = strtoll(digits.ptr, &end, 10);
    else
        value.real = strtod(digits.ptr, &end);
    if (digits.len > 0 && end == digits.ptr + digits.len && (kind == REAL || errno == 0))
        return lq_reader_literal(r->reader, value, r->err);
    lq_fail(r->err, LQ_E_INPUT, "\"%.40s\" is not %s", text.ptr,
            kind == INTEGER ? "a 64-bit integer" : "a number");
    return NULL;
}

static const lq_expr *boolean_of(replay *r, lq_str text)
{
    if (text.len == 1 && strchr("tTfF", text.ptr[0]))
        return lq_reader_literal(r->reader,
                                 (lq_value){ .type = LQ_BOOL, .boolean = strchr("tT", text.ptr[0]) }, r->err);
    lq_fail(r->err, LQ_E_INPUT, "<b> needs v=\"t\" or v=\"f\"");
    return NULL;
}

static const lq_expr *scalar_of(replay *r, tag kind, lq_str text)
{
    switch (kind) {
    case BOOLEAN:
        return boolean_of(r, text);
    case INTEGER:
    case REAL:
        return number_of(r, kind, text);
    case STRING:
        return parse_quoted(r, "", text, "");
    case ABSTIME:
    case RELTIME:
        return parse_quoted(r, kind == ABSTIME ? "absTime(" : "relTime(", text, ")");
    case EXPRESSION:
        return lq_expr_parse(r->reader->store, text, LQ_SYNTAX_NEW, r->err);
    default:
        return lq_reader_literal(r->reader, (lq_value){ .type = kind == ERROR ? LQ_ERROR : LQ_UNDEFINED },
                                 r->err);
    }
}

static const lq_attr *replay_attribute(replay *r);

static const lq_expr *replay_value(replay *r)
{
    tag kind = (tag)*r->next++;
    lq_str text = next_text(r);
    lq_parts parts = { 0 };

    while (!parts.failed && *r->next != END) {
        if (kind == AD)
            lq_parts_add_attr(&parts, replay_attribute(r), r->err);
        else
            lq_parts_add_item(&parts, replay_value(r), r->err);
    }
    r->next++;
    if (kind != AD && kind != LIST)
        return scalar_of(r, kind, text);
    return lq_parts_finish(&parts, r->reader->store, kind == AD ? LQ_EXPR_AD : LQ_EXPR_LIST, r->err);
}

static const lq_attr *replay_attribute(replay *r)
{
    r->next++;

    lq_str name = next_text(r);
    const lq_expr *value = NULL;

    if (!lq_name_is_plain(name)) {
        const lq_expr *unescaped = parse_quoted(r, "", name, "");

        if (!unescaped)
            return NULL;
        name = unescaped->literal.string;
    }
    if (*r->next == END || ((value = replay_value(r)) && *r->next++ != END)) {
        value = NULL;
        lq_fail(r->err, LQ_E_INPUT, "<a> must hold exactly one value");
    }
    return lq_reader_attr(r->reader, name, value, r->err);
}

static const lq_attr *parse_recording(lq_reader *reader, lq_str recording, lq_error *err)
{
    return replay_attribute(&(replay){ reader, recording.ptr, err });
}

typedef struct {
    lq_reader *reader;
    XML_Parser parser;
    lq_buf recording;
    tag open[LQ_DEEPEST_VALUE + 1];
    unsigned depth;
    unsigned attribute_depth; /* of the attribute being recorded; 0 outside one */
    bool failed;
    lq_error *err;
} recorder;

/* Expat may still call a handler or two after this. */
static void stop_if(recorder *r, int rc)
{
    if (rc < 0) {
        r->failed = true;
        XML_StopParser(r->parser, XML_FALSE);
    }
}

static bool may_hold(tag parent, tag child)
{
    if (parent == DOCUMENT || parent == ADS)
        return child == AD || (child == ADS && parent == DOCUMENT);
    if (parent == AD)
        return child == ATTRIBUTE;
    return (parent == ATTRIBUTE || parent == LIST) && child >= AD && child < TAG_COUNT;
}

static const char *property(const char **properties, const char *name)
{
    for (; properties[0]; properties += 2)
        if (strcmp(properties[0], name) == 0)
            return properties[1];
    return "";
}

static int open_element(recorder *r, const char *name, const char **properties)
{
    tag kind = ADS;

    while (kind < TAG_COUNT && (name[0] != tag_names[kind][0] || strcmp(name, tag_names[kind]) != 0))
        kind++;
    if (!may_hold(r->open[r->depth], kind))
        return lq_fail(r->err, LQ_E_INPUT, "<%.40s> does not belong here", name);
    if (lq_reader_check_depth(r->depth + 1, r->err) < 0)
        return -1;
    r->open[++r->depth] = kind;
    if (kind == ATTRIBUTE && r->attribute_depth == 0)
        r->attribute_depth = r->depth;
    if (r->attribute_depth == 0)
        return 0;
    lq_buf_char(&r->recording, (char)kind);
    if (kind == ATTRIBUTE || kind == BOOLEAN)
        lq_buf_text(&r->recording, property(properties, kind == BOOLEAN ? "v" : "n"));
    if (kind < STRING)
        lq_buf_char(&r->recording, '\0');
    return lq_reader_check_length(r->recording.len, r->err);
}

static int close_element(recorder *r)
{
    tag kind = r->open[r->depth--];

    if (r->attribute_depth == 0)
        return lq_reader_end_ad(r->reader, r->err);
    if (kind >= STRING)
        lq_buf_char(&r->recording, '\0');
    lq_buf_char(&r->recording, END);
    if (r->depth >= r->attribute_depth)
        return 0;

    lq_str recording = lq_buf_view(&r->recording);

    r->recording.len = r->attribute_depth = 0;
    if (lq_buf_check(&r->recording, r->err) < 0)
        return -1;
    return lq_reader_add_spelled(r->reader, recording, parse_recording, r->err);
}

static int add_text(recorder *r, lq_str text)
{
    if (r->open[r->depth] >= STRING) {
        lq_buf_str(&r->recording, text);
        return lq_reader_check_length(r->recording.len, r->err);
    }
    return lq_str_trim(text).len > 0 ? lq_fail(r->err, LQ_E_INPUT, "text does not belong here") : 0;
}

static void on_start(void *context, const char *name, const char **properties)
{
    recorder *r = context;

    if (!r->failed)
        stop_if(r, open_element(r, name, properties));
}

static void on_end(void *context, const char *name)
{
    recorder *r = context;

    (void)name;
    if (!r->failed)
        stop_if(r, close_element(r));
}

static void on_text(void *context, const char *text, int len)
{
    recorder *r = context;

    if (!r->failed)
        stop_if(r, add_text(r, (lq_str){ text, (size_t)len }));
}

/* Expat would drop such an entity silently, since the definition that it never loads might declare it. */
static void on_unknown_entity(void *context, const char *name, int is_parameter)
{
    recorder *r = context;

    (void)is_parameter;
    stop_if(r, lq_fail(r->err, LQ_E_INPUT, "&%.40s; is not an entity of XML", name));
}

static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_subset)
{
    recorder *r = context;

    (void)name, (void)system, (void)public;
    if (has_subset)
        stop_if(r, lq_fail(r->err, LQ_E_INPUT, "a file of ads cannot make declarations in its DOCTYPE"));
}

static int feed(recorder *r)
{
    lq_reader *reader = r->reader;
    size_t lines_ahead = lq_reader_line(reader) - 1;
    XML_Index fed = 0;

    for (int more = 1; more > 0;) {
        if ((more = lq_reader_more(reader, r->err)) < 0)
            return -1;
        fed += (XML_Index)reader->rest.len;
        if (XML_Parse(r->parser, reader->rest.ptr, (int)reader->rest.len, more == 0) != XML_STATUS_OK)
            stop_if(r, r->failed ? -1
                                 : lq_fail(r->err, LQ_E_INPUT, "bad XML: %s",
                                           XML_ErrorString(XML_GetErrorCode(r->parser))));
        else /* Expat holds on to a tag or a comment until it ends. */
            stop_if(r, lq_reader_check_length((size_t)(fed - XML_GetCurrentByteIndex(r->parser)), r->err));
        if (r->failed)
            return lq_reader_locate(reader, lines_ahead + XML_GetCurrentLineNumber(r->parser), r->err);
        reader->rest = lq_str_from(reader->rest, reader->rest.len);
    }
    return 0;
}

int lq_read_xml(lq_reader *reader, lq_error *err)
{
    recorder r = { .reader = reader, .parser = XML_ParserCreate(NULL), .open = { DOCUMENT }, .err = err };

    if (!r.parser)
        return lq_fail_memory(err);
    XML_SetUserData(r.parser, &r);
    XML_SetElementHandler(r.parser, on_start, on_end);
    XML_SetCharacterDataHandler(r.parser, on_text);
    XML_SetSkippedEntityHandler(r.parser, on_unknown_entity);
    XML_SetStartDoctypeDeclHandler(r.parser, on_doctype);

    int rc = feed(&r);

    XML_ParserFree(r.parser);
    lq_buf_free(&r.recording);
    return rc;
}
