/* Where a queue statement's items come from: the statement, the lines after it, a file or a command. */
#include "config/functions.h"
#include "config/source.h"
#include "queue/cancel.h"
#include "submit/batch.h"
#include "util/file.h"

enum { CHUNK = 1 << 16 };

typedef struct {
    lq_batch *batch;
    lq_macros *macros;
    lq_place place; /* of the line at hand */
    int64_t seen;   /* rows, with those that are no items */
    bool warn_short, refuse_short, warned_comment, warned_separator;
    lq_buf joined;
} loader;

int lq_description_flag(lq_description *description, const char *key, const char *other, bool *value,
                        lq_error *err)
{
    const lq_definition *found;
    lq_buf text = { 0 };
    int rc = lq_description_either(description, key, other, &text, &found, err);

    if (rc == 0 && found && (rc = lq_text_to_bool(lq_buf_cstr(&text), value, err)) == 0)
        rc = lq_fail(err, LQ_E_INPUT, "%.*s must be true or false, not '%s'", LQ_STR_ARG(found->key),
                     text.data);
    lq_buf_free(&text);
    return rc < 0 ? -1 : 0;
}

static int take_header(loader *load, lq_str row, lq_error *err)
{
    lq_batch *batch = load->batch;
    lq_str names[LQ_MAX_VARIABLES];

    if (!(row.ptr = lq_macros_keep(load->macros, row, err)))
        return -1;
    batch->variables.count = 0;
    for (size_t i = 0, count = lq_batch_split(batch, row, names, LQ_COUNT(names)); i < count; i++) {
        if (names[i].len == 0 || lq_macro_name_span(names[i]) < names[i].len)
            return lq_fail(err, LQ_E_INPUT, "the heading '%.*s' of column %zu cannot be a variable's name",
                           LQ_STR_ARG(names[i]), i + 1);
        if (!LQ_PUSH(&batch->variables, names[i]))
            return lq_fail_memory(err);
    }
    return 0;
}

static int check_fields(loader *load, lq_str row, lq_error *err)
{
    const lq_batch *batch = load->batch;
    lq_str fields[LQ_MAX_VARIABLES];
    size_t found = lq_batch_split(batch, row, fields, batch->variables.count);

    if (found == batch->variables.count)
        return 0;
    lq_error_set(err, LQ_E_INPUT, "the item '%.*s' has no value for %.*s", LQ_STR_ARG(row),
                 LQ_STR_ARG(batch->variables.items[found]));
    if (load->refuse_short)
        return -1;
    lq_macros_warn(load->macros, load->place, "%s", err->message);
    load->warn_short = false;
    return 0;
}

/* In `a , b` the blank ends one field and the comma an empty one. Gives the first such field, or 0. */
static size_t skipped_field(const lq_batch *batch, const lq_str *fields, size_t found)
{
    bool blanks_separate = batch->form.blanks_separate || batch->form.separator == '\0';

    for (size_t i = 1; blanks_separate && i + 1 < found; i++)
        if (fields[i].len == 0 && strchr(" \t", fields[i - 1].ptr[fields[i - 1].len]))
            return i;
    return 0;
}

/* Spreadsheets leave such commas. The last variable gets the rest of the row, so they would reach the job. */
static void check_commas(loader *load, lq_str row)
{
    lq_str fields[LQ_MAX_VARIABLES], rest = row, word;
    size_t count = load->batch->variables.count;
    size_t skipped = skipped_field(load->batch, fields, lq_batch_split(load->batch, row, fields, count));
    lq_str last = fields[count - 1];

    if (!lq_str_next_item(&rest, ", \t", &word))
        lq_macros_warn(load->macros, load->place, "a line of only commas makes a job too");
    else if (skipped > 0)
        lq_macros_warn(load->macros, load->place, "%.*s is left empty by the blank before the comma",
                       LQ_STR_ARG(load->batch->variables.items[skipped]));
    else if (last.len > 0 && (last.ptr[0] == ',' || last.ptr[last.len - 1] == ','))
        lq_macros_warn(load->macros, load->place, "%.*s gets '%.*s', with the comma",
                       LQ_STR_ARG(load->batch->variables.items[count - 1]), LQ_STR_ARG(last));
    else
        return;
    load->warned_separator = true;
}

/* With `a;b` the last variable gets nothing, which is told. With `a; b` the first gets the semicolon. */
static void check_semicolons(loader *load, lq_str row)
{
    lq_str fields[LQ_MAX_VARIABLES];
    size_t found = lq_batch_split(load->batch, row, fields, load->batch->variables.count);

    for (size_t i = 0; i + 1 < found && !load->warned_separator; i++)
        if ((load->warned_separator = fields[i].len > 0 && fields[i].ptr[fields[i].len - 1] == ';'))
            lq_macros_warn(load->macros, load->place, "%.*s gets '%.*s', since a semicolon separates nothing",
                           LQ_STR_ARG(load->batch->variables.items[i]), LQ_STR_ARG(fields[i]));
}

static int add_row(loader *load, lq_str row, lq_error *err)
{
    lq_batch *batch = load->batch;
    int64_t after_header = load->seen++ - batch->form.header;

    if (after_header == 0)
        return take_header(load, row, err);
    if (after_header <= batch->form.skip)
        return 0;
    if (batch->variables.count > 1 && (load->warn_short || load->refuse_short) &&
        check_fields(load, row, err) < 0)
        return -1;
    if (!load->warned_separator && memchr(row.ptr, ',', row.len))
        check_commas(load, row);
    if (!load->warned_separator && memchr(row.ptr, ';', row.len))
        check_semicolons(load, row);
    return lq_rows_add(&batch->rows, row, err);
}

/* A blank line is no item. */
static int add_line(loader *load, lq_str line, lq_error *err)
{
    lq_str word;

    if (load->batch->source == LQ_ITEMS_FROM)
        return (line = lq_str_trim(line)).len > 0 ? add_row(load, line, err) : 0;
    while (lq_str_next_item(&line, ", \t\r\n", &word))
        if (add_row(load, word, err) < 0)
            return -1;
    return 0;
}

static int add_file_line(loader *load, lq_str line, lq_error *err)
{
    bool is_comment = lq_str_has_caseprefix(line = lq_str_trim(line), LQ_STR("#"));
    bool continues = line.len > 0 && line.ptr[line.len - 1] == '\\';

    load->place.line++;
    if (memchr(line.ptr, '\r', line.len))
        return lq_fail(err, LQ_E_INPUT, "the lines end in CR alone; save the file with LF or CRLF");
    if (is_comment && load->joined.len == 0 && !load->warned_comment) {
        lq_macros_warn(load->macros, load->place,
                       "a file of items has no comments, so this line makes a job");
        load->warned_comment = true;
    }
    if (!is_comment || load->joined.len == 0)
        lq_buf_add(&load->joined, line.ptr, line.len - continues);
    if (load->joined.len > LQ_MACRO_MAX_VALUE)
        return lq_fail(err, LQ_E_INPUT, "the line passes the limit of %d MiB", LQ_MACRO_MAX_VALUE >> 20);
    if (continues && !(is_comment && load->joined.len == line.len - 1))
        return 0;
    line = lq_buf_view(&load->joined);
    load->joined.len = 0;
    return lq_buf_check(&load->joined, err) < 0 ? -1 : add_line(load, line, err);
}

/* Take the whole lines out of `text`; at the end, or if it is too long to wait for, the last one too. */
static int add_text(loader *load, lq_buf *text, bool ended, lq_error *err)
{
    lq_str rest = lq_buf_view(text), line;

    while ((ended || rest.len > LQ_MACRO_MAX_VALUE || memchr(rest.ptr, '\n', rest.len)) &&
           lq_str_next_line(&rest, &line))
        if (add_file_line(load, line, err) < 0)
            return lq_place_fail(load->place, err);
    if (rest.len > 0)
        memmove(text->data, rest.ptr, rest.len);
    text->len = rest.len;
    return ended ? add_line(load, lq_buf_view(&load->joined), err) : lq_cancel_check(err);
}

static int add_file(loader *load, lq_buf *text, lq_error *err)
{
    lq_text_file file;
    int rc = 0;

    if (lq_text_open(&file, load->place.file, err) < 0)
        return -1;
    load->place.file = file.name;
    while (rc == 0 && !file.ended)
        if ((rc = lq_text_read(&file, text, CHUNK, err)) == 0)
            rc = add_text(load, text, file.ended, err);
    lq_text_close(&file);
    return rc;
}

/* Part of a failed command's output would pass for the whole list. */
static int add_source(loader *load, lq_str name, lq_error *err)
{
    lq_buf text = { 0 };
    int rc;

    load->place = (lq_place){ lq_macros_keep(load->macros, name, err), 0 };
    if (!load->place.file)
        return -1;
    if (lq_source_is_command(name) || lq_is_word(name, "-"))
        load->batch->doubt |= LQ_DREW_LISTING;
    if (lq_source_is_command(name))
        rc = lq_source_run(&text, name, err) != 0 ? -1 : add_text(load, &text, true, err);
    else
        rc = add_file(load, &text, err);
    lq_buf_free(&text);
    return rc;
}

static int add_following(loader *load, lq_lines *lines, bool in_parentheses, lq_error *err)
{
    lq_str line;

    while (lines && lq_lines_next(lines, &line, &load->place)) {
        if (in_parentheses && line.ptr[0] == ')')
            return 0;
        if (add_line(load, line, err) < 0)
            return -1;
    }
    return in_parentheses ? lq_fail(err, LQ_E_INPUT, "no line that starts with ')' ends the list of items")
                          : 0;
}

static int add_all(loader *load, lq_lines *lines, bool are_input, lq_error *err)
{
    lq_str list = load->batch->list;

    if (list.len > 0 && list.ptr[0] == '(') {
        bool closed = list.ptr[list.len - 1] == ')';

        if (add_line(load, (lq_str){ list.ptr + 1, list.len - 1 - closed }, err) < 0)
            return -1;
        return closed ? 0 : add_following(load, lines, true, err);
    }
    if (load->batch->source != LQ_ITEMS_FROM)
        return add_line(load, list, err);
    if (list.len == 0)
        return lq_fail(err, LQ_E_INPUT, "a file, a command or a list in ( ) must follow 'from'");
    if (are_input && lines && lq_str_equal(list, LQ_STR("-")))
        return add_following(load, lines, false, err);
    return add_source(load, list, err);
}

/* A negative bound counts from the end. */
static int64_t within(int64_t bound, int64_t least, int64_t count)
{
    bound += bound < 0 ? count : 0;
    return bound < least ? least : bound > count ? count : bound;
}

int lq_batch_load(lq_batch *batch, lq_description *description, lq_lines *lines, bool are_input,
                  lq_error *err)
{
    loader load = { batch, lq_description_macros(description), batch->place, .warn_short = true };

    if (batch->source == LQ_ITEMS_NONE)
        return 0;
    if (lq_description_flag(description, "SubmitWarnEmptyFields", "submit_warn_empty_fields",
                            &load.warn_short, err) < 0 ||
        lq_description_flag(description, "SubmitFailEmptyFields", "submit_fail_empty_fields",
                            &load.refuse_short, err) < 0)
        return -1;
    if (batch->variables.count == 0 && !LQ_PUSH(&batch->variables, LQ_STR("Item")))
        return lq_fail_memory(err);

    int rc = add_all(&load, lines, are_input, err);

    lq_buf_free(&load.joined);
    if (rc == 0 && batch->source == LQ_ITEMS_MATCHING)
        rc = lq_batch_match(batch, description, err);
    batch->start = within(batch->start, 0, batch->rows.count);
    batch->end = within(batch->end, batch->start, batch->rows.count);
    return rc;
}
