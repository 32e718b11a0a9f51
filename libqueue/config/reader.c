#include "config/reader.h"

#include <ctype.h>
#include <unistd.h>

#include "config/source.h"

enum { MAX_INCLUDE_DEPTH = 20, MAX_IF_DEPTH = 63, MAX_SOURCES = 10000, MAX_BYTES = 64 << 20 };

typedef struct {
    enum { TAKING, SEEKING, FINISHED } state; /* whether a branch is being, may yet be or has been taken */
    bool after_else;
    lq_place place;
    unsigned outer_doubt;
} conditional;

struct lq_lines {
    lq_str rest;
    lq_place next, place; /* of the last line cut off, and of the start of the last statement */
    bool is_one_line;     /* the whole text stands for the line at `place` */
    bool comments_continue;
    lq_buf joined;
    conditional open[MAX_IF_DEPTH];
    size_t depth;
};

lq_str lq_cut_word(lq_str *rest, const char *ends)
{
    lq_str word = lq_str_upto(*rest, lq_macro_name_span(*rest));

    while (word.len < rest->len && !isspace((unsigned char)word.ptr[word.len]) &&
           !strchr(ends, word.ptr[word.len]))
        word.len++;
    *rest = lq_str_trim(lq_str_from(*rest, word.len));
    return word;
}

static bool next_trimmed(lq_lines *lines, lq_str *line)
{
    if (!lq_str_next_line(&lines->rest, line))
        return false;
    lines->next.line += !lines->is_one_line;
    *line = lq_str_trim(*line);
    return true;
}

static bool ends_in_backslash(lq_str line)
{
    return line.len > 0 && line.ptr[line.len - 1] == '\\';
}

static bool is_comment(lq_str line)
{
    return line.len > 0 && line.ptr[0] == '#';
}

/* A comment among the continued lines is dropped, and ends them unless it has a backslash too. */
static lq_str join(lq_lines *lines, lq_str line)
{
    lq_buf *joined = &lines->joined;
    bool more;

    joined->len = 0;
    do {
        more = ends_in_backslash(line);
        if (!is_comment(line) || lines->comments_continue)
            lq_buf_add(joined, line.ptr, line.len - more);
    } while (more && next_trimmed(lines, &line));
    return lq_buf_view(joined);
}

/* The next line that is neither blank nor a comment, with its continuations. */
static bool next_line(lq_lines *lines, lq_str *line)
{
    while (next_trimmed(lines, line)) {
        lines->place = lines->next;
        if (!lines->is_one_line && ends_in_backslash(*line) &&
            (!is_comment(*line) || lines->comments_continue))
            *line = join(lines, *line);
        if (lq_is_word(*line, "#opt:oldcomment") || lq_is_word(*line, "#opt:newcomment"))
            lines->comments_continue = lq_is_word(*line, "#opt:oldcomment");
        if (line->len > 0 && !is_comment(*line))
            return true;
    }
    return false;
}

bool lq_lines_next(lq_lines *lines, lq_str *line, lq_place *place)
{
    bool found = next_line(lines, line);

    *place = lines->place;
    return found;
}

bool lq_lines_in_conditional(const lq_lines *lines)
{
    return lines->depth > 0;
}

/* The length of the operator at the start of `text`; 0 if there is none. */
static size_t parse_operator(lq_str text, lq_statement *s)
{
    size_t len = 1;

    if (text.ptr[0] == '=' || text.ptr[0] == ':') {
        s->op = text.ptr[0] == '=' ? LQ_OP_ASSIGN : LQ_OP_COLON;
        return len;
    }
    while (text.ptr[0] == '+' && len < 3 && len < text.len && strchr(",;|&*", text.ptr[len]) &&
           text.ptr[len] == text.ptr[1])
        len++;
    if (len == text.len || text.ptr[len] != '=')
        return 0;
    s->op = text.ptr[0] == '+' ? LQ_OP_APPEND : LQ_OP_BLOCK;
    s->joint = (lq_str){ text.ptr + 1, len - 1 };
    return len + 1;
}

static lq_statement parse(lq_str line, lq_place place)
{
    lq_statement s = { .line = line, .place = place };
    lq_str rest = line;
    size_t at = 0, len;

    s.name = lq_cut_word(&rest, "=:");
    while (at < rest.len && !strchr("=:+@", rest.ptr[at]))
        at++;
    if (at == rest.len || (len = parse_operator(lq_str_from(rest, at), &s)) == 0) {
        s.words = rest;
        return s;
    }
    s.words = lq_str_trim(lq_str_upto(rest, at));
    s.value = lq_str_trim(lq_str_from(rest, at + len));
    /* A blank line after a backslash leaves white space at the end, which HTCondor keeps. */
    if (s.value.len > 0)
        s.value.len = (size_t)(line.ptr + line.len - s.value.ptr);
    return s;
}

static int read_block(lq_reader *reader, lq_lines *lines, const lq_statement *s, lq_buf *value, lq_error *err)
{
    /* The statement's own text may be overwritten by the lines that follow. */
    const char *tag = lq_macros_keep(reader->macros, s->value, err);
    lq_str line;

    if (!tag)
        return -1;
    while (next_line(lines, &line)) {
        if (line.ptr[0] == '@' && lq_str_equal(lq_str_from(line, 1), lq_str_of(tag)))
            return 0;
        lq_buf_repeat(value, '\n', value->len > 0);
        lq_buf_str(value, line);
    }
    return lq_fail(err, LQ_E_INPUT, "no line '@%s' ends this block", tag);
}

static int append(lq_reader *reader, lq_str name, const lq_statement *s, lq_buf *value, lq_error *err)
{
    lq_macro *old;

    if (lq_macros_find(reader->macros, name, &old, err) < 0)
        return -1;
    if (old && old->value.len > 0) {
        lq_buf_str(value, old->value);
        lq_buf_repeat(value, ' ', s->joint.len != 1);
        lq_buf_str(value, s->joint);
        lq_buf_repeat(value, ' ', s->joint.len == 2);
    }
    lq_buf_str(value, s->value);
    return 0;
}

static bool is_name(lq_str text)
{
    return text.len > 0 && lq_macro_name_span(text) == text.len;
}

static int assign_to(lq_reader *reader, lq_lines *lines, lq_str name, const lq_statement *s, lq_error *err)
{
    lq_buf value = { 0 };

    if (!is_name(name))
        return lq_fail(err, LQ_E_INPUT, "'%.*s' is not a valid name", LQ_STR_ARG(name));

    int rc = s->op == LQ_OP_BLOCK    ? read_block(reader, lines, s, &value, err)
             : s->op == LQ_OP_APPEND ? append(reader, name, s, &value, err)
                                     : (lq_buf_str(&value, s->value), 0);

    if (rc == 0 && (rc = lq_buf_check(&value, err)) == 0)
        rc = lq_macros_assign(reader->macros, name, lq_buf_view(&value), s->place, err);
    lq_buf_free(&value);
    return rc;
}

int lq_reader_assign(lq_reader *reader, lq_lines *lines, const lq_statement *statement, lq_error *err)
{
    lq_buf name = { 0 };
    int rc = lq_macros_expand(reader->macros, statement->name, &name, err);

    if (rc == 0)
        rc = assign_to(reader, lines, lq_buf_view(&name), statement, err);
    lq_buf_free(&name);
    return rc;
}

static int read_lines(lq_reader *reader, lq_str text, lq_place place, bool is_one_line, lq_error *err);

int lq_reader_read_named(lq_reader *reader, lq_buf *text, const char *name, lq_error *err)
{
    const char *kept = lq_macros_keep(reader->macros, lq_str_of(name), err);
    lq_str inner = lq_str_trim(lq_buf_view(text));

    if (!strchr(lq_buf_cstr(text), '\n') && memchr(inner.ptr, '\r', inner.len))
        return lq_fail(err, LQ_E_INPUT, "the lines of %s end in CR alone; save it with LF or CRLF", name);
    return kept ? read_lines(reader, lq_buf_view(text), (lq_place){ kept, 0 }, false, err) : -1;
}

typedef struct {
    bool optional, is_command;
    lq_buf name, cache, text;
} inclusion;

/* include [ifexist] [command [into FILE]] */
static int parse_inclusion(lq_reader *reader, const lq_statement *s, inclusion *what, lq_error *err)
{
    lq_str rest = s->words, word = lq_cut_word(&rest, "");

    what->optional = lq_is_word(word, "ifexist") || lq_is_word(word, "ifexists");
    if (what->optional)
        word = lq_cut_word(&rest, "");
    what->is_command = lq_is_word(word, "command") || lq_is_word(word, "output");
    if (what->is_command)
        word = lq_cut_word(&rest, "");
    if (what->is_command && lq_is_word(word, "into")) {
        if (lq_macros_expand(reader->macros, lq_cut_word(&rest, ""), &what->cache, err) < 0)
            return -1;
        if (what->cache.len == 0)
            return lq_fail(err, LQ_E_INPUT, "a file's name must follow 'into'");
        word = rest;
    }
    if (word.len > 0)
        return lq_fail(err, LQ_E_INPUT, "'%.*s' is not an option of include", LQ_STR_ARG(word));
    if (lq_macros_expand(reader->macros, s->value, &what->name, err) < 0)
        return -1;
    what->is_command = what->is_command || lq_source_is_command(lq_buf_view(&what->name));
    return 0;
}

static int include_output(lq_reader *reader, const lq_statement *s, inclusion *what, lq_error *err)
{
    int rc = lq_source_run(&what->text, lq_buf_view(&what->name), err);

    if (what->cache.len > 0) {
        rc = rc != 0 ? -1 : lq_source_save(lq_buf_view(&what->text), lq_buf_cstr(&what->cache), err);
    } else if (rc > 0) {
        /* HTCondor goes on with what the command did print. */
        lq_macros_warn(reader->macros, s->place, "%s", err->message);
    }
    if (rc < 0)
        return what->optional && err->code == LQ_E_INPUT ? 0 : -1;
    return lq_reader_read_named(reader, &what->text, lq_buf_cstr(&what->name), err);
}

static int include_source(lq_reader *reader, const lq_statement *s, inclusion *what, lq_error *err)
{
    const char *path = lq_buf_cstr(what->is_command ? &what->cache : &what->name);
    bool is_there = access(path, R_OK) == 0;

    if (what->is_command && !is_there)
        return include_output(reader, s, what, err);
    if (what->optional && !is_there)
        return 0;
    return lq_source_read_file(&what->text, path, err) < 0
               ? -1
               : lq_reader_read_named(reader, &what->text, path, err);
}

static int include(lq_reader *reader, const lq_statement *s, lq_error *err)
{
    inclusion what = { 0 };
    unsigned outer_doubt = reader->doubt;

    reader->macros->drew = 0;

    int rc = parse_inclusion(reader, s, &what, err);

    reader->doubt |= (reader->macros->drew & LQ_DREW_DOUBTFUL) | (what.is_command ? LQ_DREW_LISTING : 0);
    if (rc == 0)
        rc = include_source(reader, s, &what, err);
    reader->doubt = outer_doubt;
    lq_buf_free(&what.name);
    lq_buf_free(&what.cache);
    lq_buf_free(&what.text);
    return rc;
}

static int report(lq_reader *reader, const lq_statement *s, bool is_error, lq_error *err)
{
    lq_buf message = { 0 };
    int rc = lq_macros_expand(reader->macros, s->value, &message, err);

    if (rc == 0 && is_error)
        rc = lq_fail(err, LQ_E_INPUT, "error: %s", lq_buf_cstr(&message));
    else if (rc == 0)
        lq_macros_warn(reader->macros, s->place, "%s", lq_buf_cstr(&message));
    lq_buf_free(&message);
    return rc;
}

static int run_statement(lq_reader *reader, lq_lines *lines, lq_statement s, lq_error *err)
{
    if (lq_str_has_caseprefix(s.value, LQ_STR("\xc2\xa0")))
        lq_macros_warn(reader->macros, s.place, "the value starts with a non-breaking space");
    if (reader->dialect->review)
        reader->dialect->review(reader, &s);
    if (s.op == LQ_OP_COLON) {
        /* An old spelling puts @ before these keywords. */
        s.name = lq_str_from(s.name, s.line.ptr[0] == '@');
        if (lq_is_word(s.name, "include"))
            return include(reader, &s, err);
        if (lq_is_word(s.name, "error") || lq_is_word(s.name, "warning"))
            return report(reader, &s, lq_is_word(s.name, "error"), err);
    } else if (s.op != LQ_OP_NONE && s.words.len == 0 && is_name(s.name)) {
        return s.op == LQ_OP_ASSIGN ? lq_macros_assign(reader->macros, s.name, s.value, s.place, err)
                                    : lq_reader_assign(reader, lines, &s, err);
    }
    return reader->dialect->statement(reader, lines, &s, err);
}

static bool is_taking(const lq_lines *lines)
{
    return lines->depth == 0 || lines->open[lines->depth - 1].state == TAKING;
}

static int meet_statement(lq_reader *reader, lq_lines *lines, lq_str line, lq_error *err)
{
    lq_statement s = parse(line, lines->place);

    if (reader->doubt != 0 && reader->dialect->doubted && reader->dialect->doubted(reader, &s, err) < 0)
        return -1;
    return is_taking(lines) ? run_statement(reader, lines, s, err) : 0;
}

static int next_branch(lq_reader *reader, conditional *open, lq_str condition, lq_error *err)
{
    bool holds = open->after_else;

    if (open->state != SEEKING) {
        open->state = FINISHED;
        return 0;
    }
    reader->macros->drew = 0;
    if (!holds && lq_reader_test(reader, condition, &holds, err) < 0)
        return -1;
    reader->doubt |= reader->macros->drew & LQ_DREW_DOUBTFUL;
    open->state = holds ? TAKING : SEEKING;
    return 0;
}

static int run_line(lq_reader *reader, lq_lines *lines, lq_str line, lq_error *err)
{
    /* An old spelling puts a colon before each line of a conditional. */
    if (line.len > 1 && line.ptr[0] == ':' &&
        (lines->depth > 0 || lq_str_has_caseprefix(line, LQ_STR(":if"))))
        line = lq_str_from(line, 1);

    lq_str rest = line, word = lq_cut_word(&rest, "");

    if (lq_is_word(word, "if")) {
        conditional opened = { is_taking(lines) ? SEEKING : FINISHED, false, lines->place, reader->doubt };

        if (lines->depth == MAX_IF_DEPTH)
            return lq_fail(err, LQ_E_INPUT, "'if' is nested more than %d deep", MAX_IF_DEPTH);
        lines->open[lines->depth] = opened;
        return next_branch(reader, &lines->open[lines->depth++], rest, err);
    }
    if (!lq_is_word(word, "elif") && !lq_is_word(word, "else") && !lq_is_word(word, "endif"))
        return meet_statement(reader, lines, line, err);
    if (lines->depth == 0)
        return lq_fail(err, LQ_E_INPUT, "'%.*s' has no 'if'", LQ_STR_ARG(word));
    if (lq_is_word(word, "endif")) {
        reader->doubt = lines->open[--lines->depth].outer_doubt;
        return 0;
    }

    conditional *open = &lines->open[lines->depth - 1];

    if (open->after_else)
        return lq_fail(err, LQ_E_INPUT, "'%.*s' comes after 'else'", LQ_STR_ARG(word));
    open->after_else = lq_is_word(word, "else");
    if (open->after_else && rest.len > 0 && !is_comment(rest))
        lq_macros_warn(reader->macros, lines->place, "ignoring '%.*s' after 'else'", LQ_STR_ARG(rest));
    return next_branch(reader, open, rest, err);
}

static int run_lines(lq_reader *reader, lq_lines *lines, lq_place *place, lq_error *err)
{
    lq_str line;

    while (next_line(lines, &line) && !lines->joined.failed) {
        *place = lines->place;
        if (run_line(reader, lines, line, err) < 0)
            return -1;
    }
    if (lines->joined.failed || lines->depth == 0)
        return lq_buf_check(&lines->joined, err);
    *place = lines->open[lines->depth - 1].place;
    return lq_fail(err, LQ_E_INPUT, "'if' has no 'endif'");
}

static int check_limits(lq_reader *reader, size_t bytes, lq_error *err)
{
    if (reader->depth == MAX_INCLUDE_DEPTH)
        return lq_fail(err, LQ_E_INPUT, "includes are nested more than %d deep; does a file include itself?",
                       MAX_INCLUDE_DEPTH);
    reader->bytes += bytes;
    if (++reader->sources > MAX_SOURCES || reader->bytes > MAX_BYTES)
        return lq_fail(err, LQ_E_INPUT, "the files pass the limit of %d readings or %d MiB in all",
                       MAX_SOURCES, MAX_BYTES >> 20);
    return 0;
}

static int read_lines(lq_reader *reader, lq_str text, lq_place place, bool is_one_line, lq_error *err)
{
    lq_lines lines = { .rest = text, .next = place, .is_one_line = is_one_line };
    const lq_place *outer = reader->macros->lenient;

    if (check_limits(reader, text.len, err) < 0)
        return -1;
    reader->macros->lenient = reader->dialect->lenient ? &place : NULL;
    reader->depth++;

    int rc = run_lines(reader, &lines, &place, err);

    reader->depth--;
    reader->macros->lenient = outer;
    lq_buf_free(&lines.joined);
    if (rc < 0 && !reader->placed)
        lq_place_fail(place, err);
    reader->placed = rc < 0 && reader->depth > 0;
    return rc;
}

int lq_reader_read_text(lq_reader *reader, lq_str text, lq_place place, lq_error *err)
{
    return read_lines(reader, text, place, true, err);
}

int lq_reader_read(lq_reader *reader, const char *name, lq_error *err)
{
    lq_buf text = { 0 };
    int rc = lq_source_is_command(lq_str_of(name)) ? lq_source_run(&text, lq_str_of(name), err)
                                                   : lq_source_read_file(&text, name, err);

    rc = rc != 0 ? -1 : lq_reader_read_named(reader, &text, name, err);
    lq_buf_free(&text);
    return rc;
}
