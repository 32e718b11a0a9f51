/* Print formats: the sections of the language that -print-format files and the built-in views are in. */
#include "format/column.h"

enum { LONGEST_FILE = 1 << 20, MOST_COLUMNS = 1000 };

typedef struct reader reader;
typedef int line_reader(reader *state, lq_str line, lq_error *err);

struct reader {
    lq_print_format *format;
    lq_column_style style;
    line_reader *section;
    lq_str stray;
};

static int add_column(reader *state, lq_columns *columns, lq_str line, lq_error *err)
{
    if (columns->count == MOST_COLUMNS)
        return lq_fail(err, LQ_E_INPUT, "there are more than %d columns", MOST_COLUMNS);
    return lq_columns_add_line(columns, line, &state->style, &state->stray, err);
}

static int read_column(reader *state, lq_str line, lq_error *err)
{
    return add_column(state, &state->format->rows, line, err);
}

static int read_summary_column(reader *state, lq_str line, lq_error *err)
{
    return add_column(state, &state->format->summary, line, err);
}

static int read_condition(reader *state, lq_str line, lq_error *err)
{
    lq_buf *where = &state->format->where;
    size_t start = where->len + (where->len > 0 ? strlen(" && ") : 0);

    lq_buf_printf(where, "%s(%.*s)", where->len > 0 ? " && " : "", LQ_STR_ARG(line));
    if (lq_buf_check(where, err) < 0)
        return -1;
    /* In parentheses too, since a string may end in a backslash only at the very end. */
    if (!lq_expr_parse(state->format->rows.store, line, LQ_SYNTAX_OLD, err) ||
        !lq_expr_parse(state->format->rows.store, lq_str_from(lq_buf_view(where), start), LQ_SYNTAX_OLD, err))
        return lq_fail_prefix(err, "bad constraint \"%.*s\"", LQ_STR_ARG(line));
    return 0;
}

static int read_key(reader *state, lq_str line, lq_error *err)
{
    lq_line_words words = { .rest = line };
    lq_str expression = line;
    bool descending = false;

    if (state->format->order.count == MOST_COLUMNS)
        return lq_fail(err, LQ_E_INPUT, "there are more than %d keys", MOST_COLUMNS);
    while (lq_line_next(&words)) {
        descending |= lq_line_at(&words, "DESCENDING");
        if (expression.len == line.len &&
            (descending || lq_line_at(&words, "ASCENDING") || lq_line_at(&words, "AS")))
            expression.len = (size_t)(words.start - line.ptr);
    }
    return lq_order_add(&state->format->order, expression, descending, true, err);
}

/* The setting that takes the next word, if this word names one. */
static const char **separator_named(reader *state, const lq_line_words *words)
{
    lq_columns *rows = &state->format->rows;
    const struct {
        const char *word, **setting;
    } separators[] = {
        { "RECORDPREFIX", &rows->before_row },   { "RECORDSUFFIX", &rows->after_row },
        { "FIELDPREFIX", &rows->before_column }, { "FIELDSUFFIX", &rows->after_column },
        { "SEPARATOR", &state->style.label },
    };

    for (size_t i = 0; i < LQ_COUNT(separators); i++)
        if (lq_line_at(words, separators[i].word))
            return separators[i].setting;
    return NULL;
}

static void read_select_word(reader *state, lq_line_words *words)
{
    lq_print_format *format = state->format;
    bool bare = lq_line_at(words, "BARE");

    format->no_title |= bare || lq_line_at(words, "NOTITLE");
    format->no_heading |= bare || lq_line_at(words, "NOHEADER");
    if (lq_line_at(words, "FROM") && lq_line_next(words))
        format->from = lq_line_at(words, "AUTOCLUSTER") ? LQ_FROM_AUTOCLUSTERS : LQ_FROM_ADS;
    else if (lq_line_at(words, "UNIQUE"))
        format->from = LQ_FROM_UNIQUE;
    else if (lq_line_at(words, "LABEL"))
        state->style.label = " = ";
    else if (!bare && !lq_line_at(words, "NOTITLE") && !lq_line_at(words, "NOHEADER") &&
             !lq_line_at(words, "NOSUMMARY"))
        state->stray = words->word;
}

static int start_select(reader *state, lq_str rest, lq_error *err)
{
    for (lq_line_words words = { .rest = rest }; lq_line_next(&words);) {
        const char **separator = separator_named(state, &words);
        lq_str keyword = words.word;

        if (!separator)
            read_select_word(state, &words);
        else if (!lq_line_next(&words))
            return lq_fail(err, LQ_E_INPUT, "%.*s needs a word after it", LQ_STR_ARG(keyword));
        else if (!(*separator = lq_format_unescape(lq_store_arena(state->format->rows.store), words.word)))
            return lq_fail_memory(err);
    }
    return 0;
}

static int start_summary(reader *state, lq_str rest, lq_error *err)
{
    (void)err;
    state->format->summary_kind = LQ_OWN_SUMMARY;
    for (lq_line_words words = { .rest = rest }; lq_line_next(&words);) {
        if (lq_line_at(&words, "STANDARD"))
            state->format->summary_kind = LQ_STANDARD_SUMMARY;
        else if (lq_line_at(&words, "NONE"))
            state->format->summary_kind = LQ_NO_SUMMARY;
        else
            state->stray = words.word;
    }
    return 0;
}

static int start_group(reader *state, lq_str rest, lq_error *err)
{
    lq_line_words words = { .rest = rest };

    if (lq_line_next(&words) && lq_line_at(&words, "BY"))
        rest = lq_str_trim(words.rest);
    return rest.len > 0 ? read_key(state, rest, err) : 0;
}

static int refuse_join(reader *state, lq_str rest, lq_error *err)
{
    (void)state;
    return lq_fail(err, LQ_E_INPUT, "cannot JOIN %.*s: a format reads one kind of ad", LQ_STR_ARG(rest));
}

static int read_line(reader *state, lq_str line, lq_error *err)
{
    static const struct {
        const char *word;
        line_reader *start; /* for the rest of its first line */
        line_reader *body;
    } sections[] = {
        { "SELECT", start_select, read_column },   { "WHERE", read_condition, read_condition },
        { "AND", read_condition, read_condition }, { "GROUP", start_group, read_key },
        { "JOIN", refuse_join, refuse_join },      { "SUMMARY", start_summary, read_summary_column },
    };
    lq_line_words words = { .rest = line };

    if (!lq_line_next(&words))
        return 0;
    for (size_t i = 0; i < LQ_COUNT(sections); i++) {
        if (!lq_line_at(&words, sections[i].word))
            continue;
        line = lq_str_trim(words.rest);
        state->section = sections[i].body;
        return line.len == 0 && sections[i].start == read_condition ? 0 : sections[i].start(state, line, err);
    }
    return state->section(state, line, err);
}

/* The next line that is no comment, with those that its backslashes join to it. */
static bool next_statement(lq_str *rest, lq_buf *statement, size_t *number)
{
    lq_str line;

    statement->len = 0;
    while (lq_str_next_line(rest, &line)) {
        ++*number;
        line = lq_str_trim(line);
        if (line.len > 0 && line.ptr[0] == '#')
            continue;

        bool goes_on = line.len > 0 && line.ptr[line.len - 1] == '\\';

        lq_buf_add(statement, line.ptr, line.len - goes_on);
        if (!goes_on)
            return true;
    }
    return statement->len > 0;
}

int lq_print_format_parse(lq_print_format *format, lq_str text, const char *source, bool cuts, lq_error *err)
{
    reader state = { format, { .pattern = "%v", .headed = true, .cuts = cuts }, read_column };
    lq_buf line = { 0 };
    size_t number = 0;
    int rc = lq_columns_arena(&format->rows, err) ? 0 : -1;

    format->rows.before_column = " ";
    format->rows.after_row = "\n";
    while (rc == 0 && next_statement(&text, &line, &number)) {
        state.stray.len = 0;
        if (lq_buf_check(&line, err) < 0)
            rc = -1;
        else
            rc = read_line(&state, lq_buf_view(&line), err);
        if (rc < 0)
            lq_error_add_prefix(err, "%s, line %zu", source, number);
        else if (state.stray.len > 0)
            lq_buf_printf(&format->warnings, "%s, line %zu: %.*s means nothing here\n", source, number,
                          LQ_STR_ARG(state.stray));
    }
    lq_buf_free(&line);
    return rc;
}

int lq_print_format_read(lq_print_format *format, const char *path, bool cuts, lq_error *err)
{
    const char *source = strcmp(path, "-") == 0 ? "standard input" : path;
    lq_buf text = { 0 };
    int rc = lq_buf_read_text(&text, path, LONGEST_FILE, err);

    for (const char *at = lq_buf_cstr(&text); rc == 0 && (at = strchr(at, '\r')); at++)
        if (at[1] && !strchr("\r\n", at[1]))
            rc = lq_fail(err, LQ_E_INPUT, "%s has lines that end in CR alone: save it with LF or CRLF",
                         source);
    if (rc == 0)
        rc = lq_print_format_parse(format, lq_buf_view(&text), source, cuts, err);
    if (rc == 0 && format->rows.count == 0 && format->summary_kind == LQ_NO_SUMMARY)
        rc = lq_fail(err, LQ_E_INPUT, "%s has no column and no summary", source);
    lq_buf_free(&text);
    return rc;
}

void lq_print_format_free(lq_print_format *format)
{
    lq_columns_free(&format->rows);
    lq_columns_free(&format->summary);
    lq_order_free(&format->order);
    lq_buf_free(&format->where);
    lq_buf_free(&format->warnings);
}
