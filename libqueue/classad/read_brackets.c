/*
 * The new form and JSON: ads in brackets, alone or in lists. This file only finds where each attribute ends.
 * The real parser then sees one attribute at a time, and only those that have not been seen before.
 */
#include <ctype.h>

#include "classad/reader.h"

typedef struct {
    char open_list, close_list, open_ad, close_ad, separator;
    bool is_classad; /* it has comments, and names in single quotes */
    lq_spelling_parser *parse;
} bracket_form;

/* In this file, a length of 0 means that the text ends before the thing does. */
static size_t quoted_length(lq_str text)
{
    for (size_t i = 1; i < text.len; i += text.ptr[i] == '\\' ? 2 : 1)
        if (text.ptr[i] == text.ptr[0])
            return i + 1;
    return 0;
}

/* The length of the comment that starts the text, or 1 for a slash that starts none. */
static size_t comment_length(lq_str text)
{
    if (text.len < 2)
        return 0;
    if (text.ptr[1] != '/' && text.ptr[1] != '*')
        return 1;

    lq_str closer = text.ptr[1] == '/' ? LQ_STR("\n") : LQ_STR("*/");
    const char *end = memmem(text.ptr + 2, text.len - 2, closer.ptr, closer.len);

    return end ? (size_t)(end - text.ptr) + closer.len : 0;
}

/* Up to and with the separator or the closing bracket that ends the attribute. */
static size_t attribute_length(const bracket_form *form, lq_str text)
{
    size_t depth = 0;

    for (size_t i = 0, step = 1; i < text.len && step > 0; i += step) {
        char c = text.ptr[i];

        step = 1;
        if (c == '"' || (c == '\'' && form->is_classad))
            step = quoted_length(lq_str_from(text, i));
        else if (c == '/' && form->is_classad)
            step = comment_length(lq_str_from(text, i));
        else if (c == '[' || c == '{')
            depth++;
        else if (depth == 0 && (c == form->separator || c == ']' || c == '}'))
            return i + 1;
        else if (c == ']' || c == '}')
            depth--;
    }
    return 0;
}

/* Skip white space and comments. The byte that follows, 0 at the end of the file, or -1. */
static int next_visible(lq_reader *reader, const bracket_form *form, lq_error *err)
{
    for (lq_str *rest = &reader->rest;;) {
        while (rest->len > 0 && isspace((unsigned char)rest->ptr[0]))
            *rest = lq_str_from(*rest, 1);

        size_t comment = rest->len == 0                            ? 0
                         : rest->ptr[0] == '/' && form->is_classad ? comment_length(*rest)
                                                                   : 1;

        if (comment == 1)
            return (unsigned char)rest->ptr[0];
        *rest = lq_str_from(*rest, comment);

        int more = comment > 0 ? 1 : lq_reader_more(reader, err);

        if (more == 0 && rest->len > 0 && !lq_str_has_caseprefix(*rest, LQ_STR("//")))
            return '/';
        if (more <= 0)
            return more < 0 ? -1 : lq_reader_check_skipped(*rest, err);
    }
}

static int unexpected(int found, const char *wanted, char bracket, lq_error *err)
{
    if (found < 0)
        return -1;
    if (found == 0)
        return lq_fail(err, LQ_E_INPUT, "expected %s'%c', but the file ends", wanted, bracket);
    return lq_fail(err, LQ_E_INPUT, "expected %s'%c', not '%c'", wanted, bracket, found);
}

/* Read one attribute, and return the byte that ended it, or -1. */
static int read_attribute(lq_reader *reader, const bracket_form *form, lq_error *err)
{
    const lq_spelling *guess = reader->last ? reader->last->follower : NULL;
    size_t len = 0;

    /* A spelling includes its last byte, so one that starts the text needs no scan. */
    if (guess && guess->len <= reader->rest.len && memcmp(guess->text, reader->rest.ptr, guess->len) == 0)
        len = guess->len;
    while (len == 0 && (len = attribute_length(form, reader->rest)) == 0) {
        int more = lq_reader_more(reader, err);

        if (more <= 0)
            return unexpected(more, "this attribute to end in ", form->close_ad, err);
    }

    char last = reader->rest.ptr[len - 1];

    if (last != form->separator && last != form->close_ad) {
        reader->rest = lq_str_from(reader->rest, len - 1);
        return unexpected(last, "", form->close_ad, err);
    }
    if (lq_reader_check_length(len, err) < 0 ||
        lq_reader_add_spelled(reader, (lq_str){ reader->rest.ptr, len }, form->parse, err) < 0)
        return -1;
    reader->rest = lq_str_from(reader->rest, len);
    return last;
}

/* 0 at the end of the ad. With `to_envelope`, 1 on entering the ad that an envelope holds. */
static int read_attributes(lq_reader *reader, const bracket_form *form, bool to_envelope, lq_error *err)
{
    for (int last = 0, entered; last != form->close_ad;) {
        last = next_visible(reader, form, err);
        if (last <= 0)
            return unexpected(last, "an attribute or ", form->close_ad, err);
        if (last == form->close_ad || last == form->separator)
            reader->rest = lq_str_from(reader->rest, 1);
        else if (to_envelope && (entered = lq_envelope_open(reader, err)) != 0)
            return entered;
        else if ((last = read_attribute(reader, form, err)) < 0)
            return -1;
    }
    return 0;
}

static int read_enveloped(lq_reader *reader, const bracket_form *form, lq_error *err)
{
    size_t first = reader->attrs.count;

    if (read_attributes(reader, form, false, err) < 0)
        return -1;

    size_t end = reader->attrs.count;

    return read_attributes(reader, form, false, err) < 0 ? -1 : lq_envelope_close(reader, first, end, err);
}

static int read_ad(lq_reader *reader, const bracket_form *form, lq_error *err)
{
    int rc = read_attributes(reader, form, !form->is_classad, err);

    if (rc > 0)
        rc = read_enveloped(reader, form, err);
    return rc < 0 ? -1 : lq_reader_end_ad(reader, err);
}

static int read_ads(lq_reader *reader, const bracket_form *form, lq_error *err)
{
    for (bool in_list = false;;) {
        int next = next_visible(reader, form, err);
        char bracket = (char)(in_list ? form->close_list : form->open_list);

        if (next == 0 && !in_list)
            return 0;
        if (next != form->open_ad && next != ',' && next != bracket)
            return unexpected(next, "an ad or ", bracket, err);
        reader->rest = lq_str_from(reader->rest, 1);
        if (next == bracket)
            in_list = !in_list;
        else if (next == form->open_ad && read_ad(reader, form, err) < 0)
            return -1;
    }
}

/* The attribute as an ad of its own, until the scratch buffer is next used. */
static lq_str bracketed(lq_reader *reader, char open, lq_str spelling, char close)
{
    lq_buf *text = &reader->scratch;

    text->len = 0;
    lq_buf_char(text, open);
    lq_buf_add(text, spelling.ptr, spelling.len - 1);
    lq_buf_char(text, close);
    return lq_buf_view(text);
}

static const lq_attr *parse_new(lq_reader *reader, lq_str spelling, lq_error *err)
{
    lq_str text = bracketed(reader, '[', spelling, ']');

    if (lq_buf_check(&reader->scratch, err) < 0)
        return NULL;

    const lq_ad *ad = lq_ad_parse(reader->store, &text, err);

    if (!ad) {
        reader->rest = lq_str_from(reader->rest, text.len < spelling.len ? spelling.len - text.len : 0);
        lq_fail_prefix(err, "%.*s", (int)strcspn(spelling.ptr, "=;] \t\r\n"), spelling.ptr);
        return NULL;
    }
    return lq_ad_attr_at(ad, 0);
}

static const lq_attr *parse_json(lq_reader *reader, lq_str spelling, lq_error *err)
{
    lq_str text = bracketed(reader, '{', spelling, '}');

    return lq_buf_check(&reader->scratch, err) < 0 ? NULL : lq_json_member(reader, text, err);
}

int lq_read_new(lq_reader *reader, lq_error *err)
{
    return read_ads(reader, &(bracket_form){ '{', '}', '[', ']', ';', true, parse_new }, err);
}

int lq_read_json(lq_reader *reader, lq_error *err)
{
    return read_ads(reader, &(bracket_form){ '[', ']', '{', '}', ',', false, parse_json }, err);
}
