/* Telling the forms of ad files apart, and reading the long one. */
#include <ctype.h>

#include "classad/reader.h"

static const struct {
    const char *word;
    int (*read)(lq_reader *reader, lq_error *err);
} forms[] = {
    [LQ_FORM_AUTO] = { "auto", NULL },
    [LQ_FORM_LONG] = { "long", lq_read_long },
    [LQ_FORM_NEW] = { "new", lq_read_new },
    [LQ_FORM_JSON] = { "json", lq_read_json },
    [LQ_FORM_XML] = { "xml", lq_read_xml },
    [LQ_FORM_NEW_LINES] = { "newl", lq_read_new },
    [LQ_FORM_JSON_LINES] = { "jsonl", lq_read_json },
};

int lq_form_parse(const char *word, lq_form *form, lq_error *err)
{
    for (size_t i = 0; i < LQ_COUNT(forms); i++) {
        if (strcmp(word, forms[i].word) == 0) {
            *form = (lq_form)i;
            return 0;
        }
    }
    return lq_fail(err, LQ_E_INPUT,
                   "\"%s\" is not a form of ads: use auto, long, new, json, xml, newl or jsonl", word);
}

/* Find the next line, with its end, and leave it unread. 0 at the end of the file. */
static int peek_line(lq_reader *reader, lq_str *line, lq_error *err)
{
    const char *end;
    int more = 1;

    while (!(end = memchr(reader->rest.ptr, '\n', reader->rest.len)) && more > 0)
        more = lq_reader_more(reader, err);
    *line = (lq_str){ reader->rest.ptr, end ? (size_t)(end + 1 - reader->rest.ptr) : reader->rest.len };
    return more < 0 || lq_reader_check_length(line->len, err) < 0 ? -1 : line->len > 0;
}

/* A blank line, or what condor_history, user logs and condor_q put between ads. */
static bool is_divider(lq_str line)
{
    static const char marks[][4] = { "***", "...", "-- " };

    for (size_t i = 0; line.len >= 3 && i < LQ_COUNT(marks); i++)
        if (memcmp(line.ptr, marks[i], 3) == 0)
            return true;
    return line.len == 0;
}

static const lq_attr *hooked(lq_reader *reader, const lq_attr *attr, lq_error *err)
{
    lq_str name = lq_name_str(lq_attr_name(attr));

    reader->scratch.len = 0;
    reader->hook(name, lq_attr_text(attr), &reader->scratch);
    if (lq_buf_check(&reader->scratch, err) < 0)
        return NULL;
    if (reader->scratch.len == 0)
        return attr;
    return lq_attr_from_text(reader->store, name, lq_buf_view(&reader->scratch), err);
}

static int add_attribute(lq_reader *reader, lq_str line, lq_error *err)
{
    const lq_attr *attr = lq_attr_from_line(reader->store, line, err);

    if (!attr || (reader->hook && !(attr = hooked(reader, attr, err))))
        return -1;

    const lq_name *name = lq_attr_name(attr);

    if (!lq_name_is_plain(lq_name_str(name)))
        return lq_fail(err, LQ_E_INPUT, "\"%.60s\" is not an attribute name", name->text);
    if (!lq_attr_expr(attr, err))
        return lq_fail_prefix(err, "%s", name->text);
    return lq_reader_add(reader, attr, err);
}

static int take_line(lq_reader *reader, lq_str line, lq_error *err)
{
    bool divides = is_divider(line);
    bool holds_attribute = !divides && line.ptr[0] != '#';

    if (holds_attribute && add_attribute(reader, line, err) == 0)
        return 0;
    /* Bare CRs are the likelier cause of a line that does not parse. */
    if (lq_reader_check_skipped(line, err) < 0 || holds_attribute)
        return -1;
    return divides ? lq_reader_end_ad(reader, err) : 0;
}

int lq_read_long(lq_reader *reader, lq_error *err)
{
    lq_str line;
    int found;

    while ((found = peek_line(reader, &line, err)) > 0) {
        if (take_line(reader, lq_str_trim(line), err) < 0)
            return -1;
        reader->rest = lq_str_from(reader->rest, line.len);
    }
    return found < 0 ? -1 : lq_reader_end_ad(reader, err);
}

/* The first byte at or after this offset that is not white space; 0 at the end of the file, or -1. */
static int peek_visible(lq_reader *reader, size_t *offset, lq_error *err)
{
    for (;; ++*offset) {
        int more = *offset < reader->rest.len ? 1 : lq_reader_more(reader, err);

        if (more <= 0)
            return more;
        if (!isspace((unsigned char)reader->rest.ptr[*offset]))
            return (unsigned char)reader->rest.ptr[*offset];
    }
}

/* Skip white space and # lines, and return the byte that follows as peek_visible does. */
static int skip_preamble(lq_reader *reader, lq_error *err)
{
    for (;;) {
        size_t offset = 0;
        int first = peek_visible(reader, &offset, err);
        lq_str comment;

        reader->rest = lq_str_from(reader->rest, offset);
        if (first != '#')
            return first;
        if (peek_line(reader, &comment, err) < 0 || lq_reader_check_skipped(comment, err) < 0)
            return -1;
        reader->rest = lq_str_from(reader->rest, comment.len);
    }
}

/* The new form and JSON use the same two brackets, the other way round. `[]` and `{}` are empty in both. */
static int detect(lq_reader *reader, int first, lq_form *form, lq_error *err)
{
    size_t offset = 1;
    int second = first == '[' || first == '{' ? peek_visible(reader, &offset, err) : 0;

    if (first == '[')
        *form = second == '{' ? LQ_FORM_JSON : LQ_FORM_NEW;
    else if (first == '{')
        *form = second == '[' || second == '/' ? LQ_FORM_NEW : LQ_FORM_JSON;
    else if (first == '/')
        *form = LQ_FORM_NEW;
    else
        *form = first == '<' ? LQ_FORM_XML : LQ_FORM_LONG;
    return second < 0 ? -1 : 0;
}

static int read_file(lq_reader *reader, lq_form form, lq_error *err)
{
    int first = skip_preamble(reader, err);

    if (first <= 0)
        return first;
    if (form == LQ_FORM_AUTO && detect(reader, first, &form, err) < 0)
        return -1;
    return forms[form].read(reader, err);
}

int lq_ads_read_open(lq_store *store, const lq_text_file *file, lq_form form, lq_value_hook *hook,
                     lq_ads *ads, lq_error *err)
{
    lq_reader reader = { .store = store, .hook = hook, .ads = ads, .file = *file };
    size_t count = ads->count;

    reader.rest = lq_buf_view(&reader.window);

    int rc = read_file(&reader, form, err);

    if (rc < 0) {
        ads->count = count;
        if (!reader.located)
            lq_reader_locate(&reader, lq_reader_line(&reader), err);
    }
    lq_reader_close(&reader);
    return rc;
}

int lq_ads_read(lq_store *store, const char *path, lq_form form, lq_value_hook *hook, lq_ads *ads,
                lq_error *err)
{
    lq_text_file file;

    return lq_text_open(&file, path, err) < 0 ? -1 : lq_ads_read_open(store, &file, form, hook, ads, err);
}
