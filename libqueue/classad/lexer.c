#include "classad/lexer.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "classad/tree.h"
#include "classad/value.h"

enum { QUOTED_TOKEN = 40 };

static const struct keyword {
    lq_str text;
    lq_expr_kind kind;
    lq_value literal;
} keywords[] = {
    { { "true", 4 }, LQ_EXPR_LITERAL, { .type = LQ_BOOL, .boolean = true } },
    { { "false", 5 }, LQ_EXPR_LITERAL, { .type = LQ_BOOL, .boolean = false } },
    { { "undefined", 9 }, LQ_EXPR_LITERAL, { .type = LQ_UNDEFINED } },
    { { "error", 5 }, LQ_EXPR_LITERAL, { .type = LQ_ERROR } },
    { { "is", 2 }, .kind = LQ_EXPR_IS },
    { { "isnt", 4 }, .kind = LQ_EXPR_ISNT },
};

/* What word processors and web pages put in place of ASCII. */
static const struct {
    const char *text, *what, *plain;
} lookalikes[] = {
    { "\u201c", "typographic quote", "\"" }, { "\u201d", "typographic quote", "\"" },
    { "\u201e", "typographic quote", "\"" }, { "\u00ab", "typographic quote", "\"" },
    { "\u00bb", "typographic quote", "\"" }, { "\u2018", "typographic quote", "\"" },
    { "\u2019", "typographic quote", "\"" }, { "\u2013", "typographic dash", "-" },
    { "\u2014", "typographic dash", "-" },   { "\u2212", "typographic dash", "-" },
    { "\u00a0", "no-break", "space" },
};

static bool is_continuation(char c)
{
    return ((unsigned char)c & 0xc0) == 0x80;
}

void lq_lex_fail(lq_lexer *lexer, const char *where, const char *format, ...)
{
    char what[sizeof lexer->err->message];
    size_t column = 1;
    va_list args;

    if (lexer->token == LQ_TOKEN_FAILED)
        return;
    for (const char *p = where; p > lexer->begin && p[-1] != '\n'; p--)
        column += !is_continuation(p[-1]);
    va_start(args, format);
    vsnprintf(what, sizeof what, format, args);
    va_end(args);
    lq_error_set(lexer->err, LQ_E_INPUT, "%s at column %zu", what, column);
    lexer->token = LQ_TOKEN_FAILED;
    lexer->start = where;
}

void lq_lex_fail_memory(lq_lexer *lexer)
{
    if (lexer->token != LQ_TOKEN_FAILED)
        lq_fail_memory(lexer->err);
    lexer->token = LQ_TOKEN_FAILED;
}

/* The current token, cut short for a message. */
static lq_str token_text(const lq_lexer *lexer)
{
    lq_str text = { lexer->start, (size_t)(lexer->next - lexer->start) };

    if (text.len > QUOTED_TOKEN)
        for (text.len = QUOTED_TOKEN; text.len > 1 && is_continuation(text.ptr[text.len]);)
            text.len--;
    return text;
}

void lq_lex_expected(lq_lexer *lexer, const char *wanted)
{
    if (lexer->token == LQ_TOKEN_END)
        lq_lex_fail(lexer, lexer->start, "expected %s but the text ends", wanted);
    else if (lexer->token != LQ_TOKEN_FAILED)
        lq_lex_fail(lexer, lexer->start, "expected %s but found '%.*s'", wanted,
                    LQ_STR_ARG(token_text(lexer)));
}

/* The byte at p, or 0 past the end. */
static int peek(const lq_lexer *lexer, const char *p)
{
    return p < lexer->end ? (unsigned char)*p : 0;
}

/* The length of `text` if it stands at p, otherwise 0. */
static size_t match(const lq_lexer *lexer, const char *p, const char *text)
{
    size_t len = 0;

    for (; text[len]; len++)
        if (peek(lexer, p + len) != (unsigned char)text[len])
            return 0;
    return len;
}

static const char *skip_space(const lq_lexer *lexer, const char *p)
{
    while (isspace(peek(lexer, p)))
        p++;
    return p;
}

static const char *skip_digits(const lq_lexer *lexer, const char *p)
{
    while (isdigit(peek(lexer, p)))
        p++;
    return p;
}

static const char *skip_word(const lq_lexer *lexer, const char *p)
{
    while (isalnum(peek(lexer, p)) || peek(lexer, p) == '_')
        p++;
    return p;
}

static bool fail_lookalike(lq_lexer *lexer, const char *p)
{
    for (size_t i = 0; i < LQ_COUNT(lookalikes); i++)
        if (match(lexer, p, lookalikes[i].text)) {
            lq_lex_fail(lexer, p, "expected a plain %s but found the %s '%s'", lookalikes[i].plain,
                        lookalikes[i].what, lookalikes[i].text);
            return true;
        }
    return false;
}

static void fail_character(lq_lexer *lexer)
{
    int byte = peek(lexer, lexer->start);

    if (fail_lookalike(lexer, lexer->start))
        return;
    lexer->next = lexer->start + 1;
    while (byte >= 0xc0 && lexer->next < lexer->end && is_continuation(*lexer->next))
        lexer->next++;
    if (isgraph(byte) || lexer->next > lexer->start + 1)
        lq_lex_fail(lexer, lexer->start, "unexpected character '%.*s'", LQ_STR_ARG(token_text(lexer)));
    else
        lq_lex_fail(lexer, lexer->start, "unexpected byte 0x%02x", (unsigned)byte);
}

static void set_literal(lq_lexer *lexer, lq_value literal)
{
    lexer->token = LQ_TOKEN_LITERAL;
    lexer->literal = literal;
}

static void set_operator(lq_lexer *lexer, lq_expr_kind kind)
{
    lexer->token = LQ_TOKEN_OPERATOR;
    lexer->operation = kind;
}

static void set_name(lq_lexer *lexer, lq_str text)
{
    lexer->token = LQ_TOKEN_NAME;
    lexer->name = lq_name_of(text);
    if (!lexer->name)
        lq_lex_fail_memory(lexer);
}

static void fail_number(lq_lexer *lexer, const char *why)
{
    lexer->next = skip_word(lexer, lexer->next);
    lq_lex_fail(lexer, lexer->start, "%s '%.*s'", why, LQ_STR_ARG(token_text(lexer)));
}

/* HTCondor reads an integer that is too large as 0. */
static void lex_integer(lq_lexer *lexer, const char *digits)
{
    bool negative = digits > lexer->start;
    int64_t value = 0;

    if (*digits == '0' && lexer->next > digits + 1) {
        fail_number(lexer, "leading zero in the number");
        return;
    }
    for (; digits < lexer->next; digits++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, negative ? '0' - *digits : *digits - '0', &value)) {
            fail_number(lexer, "more than 64 bits in the integer");
            return;
        }
    set_literal(lexer, lq_int(value));
}

static void lex_real(lq_lexer *lexer)
{
    const char *text =
        lq_arena_text(lexer->arena, (lq_str){ lexer->start, (size_t)(lexer->next - lexer->start) });

    if (text)
        set_literal(lexer, lq_real(strtod(text, NULL)));
    else
        lq_lex_fail_memory(lexer);
}

static void lex_number(lq_lexer *lexer, const char *digits)
{
    const char *whole_end = skip_digits(lexer, digits);
    const char *p = whole_end;

    if (peek(lexer, p) == '.')
        p = skip_digits(lexer, p + 1);
    if (isdigit((unsigned char)p[-1]) && tolower(peek(lexer, p)) == 'e') {
        p++;
        p = skip_digits(lexer, p + (peek(lexer, p) == '+' || peek(lexer, p) == '-'));
    }
    lexer->next = p;
    /* Of all words, only `is` and `isnt` can follow a number. */
    if (!isdigit((unsigned char)p[-1]) || (isalpha(peek(lexer, p)) && tolower(peek(lexer, p)) != 'i'))
        fail_number(lexer, "malformed number");
    else if (p == whole_end)
        lex_integer(lexer, digits);
    else
        lex_real(lexer);
}

static const struct keyword *keyword_for(lq_str word)
{
    for (size_t i = 0; i < LQ_COUNT(keywords); i++)
        if (word.len == keywords[i].text.len && lq_str_casecmp(word, keywords[i].text) == 0)
            return &keywords[i];
    return NULL;
}

bool lq_is_keyword(lq_str word)
{
    return keyword_for(word) != NULL;
}

static void lex_word(lq_lexer *lexer)
{
    lexer->next = skip_word(lexer, lexer->start);

    lq_str word = { lexer->start, (size_t)(lexer->next - lexer->start) };
    const struct keyword *keyword = keyword_for(word);

    if (!keyword)
        set_name(lexer, word);
    else if (keyword->kind == LQ_EXPR_LITERAL)
        set_literal(lexer, keyword->literal);
    else
        set_operator(lexer, keyword->kind);
}

/* The quote that closes the string opened at `open`, or NULL. */
static const char *closing_quote(const lq_lexer *lexer, const char *open)
{
    for (const char *p = open + 1; (p = memchr(p, *open, (size_t)(lexer->end - p))); p++) {
        size_t backslashes = 0;

        while (*(p - backslashes - 1) == '\\')
            backslashes++;
        /* Old syntax cannot escape a backslash, so \" closes a string where it ends a line. */
        if (lexer->syntax == LQ_SYNTAX_NEW ? backslashes % 2 == 0
                                           : backslashes == 0 || p + 1 == lexer->end || p[1] == '\n')
            return p;
    }
    return NULL;
}

static void fail_unclosed(lq_lexer *lexer, const char *open)
{
    for (const char *p = open; p < lexer->end && *p != '\n'; p++)
        if (match(lexer, p, "\u201d") && fail_lookalike(lexer, p))
            return;
    lq_lex_fail(lexer, open, "no closing quote for the %c", *open);
}

/* Read the escape after a backslash, and advance past it. */
static char new_escape(const char **cursor)
{
    static const char letters[] = "abfnrtv", controls[] = "\a\b\f\n\r\t\v";
    const char *p = *cursor;
    const char *letter = memchr(letters, *p, sizeof letters - 1);
    int code = 0;

    while (p < *cursor + 3 && *p >= '0' && *p <= '7' && code < 040)
        code = code * 8 + *p++ - '0';
    if (p == *cursor)
        code = (unsigned char)(letter ? controls[letter - letters] : *p), p++;
    *cursor = p;
    return (char)code;
}

/* Resolve escapes in place, and return the new length. */
static size_t unescape(char *text, size_t len, char quote, lq_syntax syntax)
{
    char *to = memchr(text, '\\', len);

    if (!to)
        return len;
    for (const char *from = to; from < text + len;) {
        char c = *from++;

        if (c == '\\' && syntax == LQ_SYNTAX_NEW)
            c = new_escape(&from);
        else if (c == '\\' && *from == quote)
            c = *from++;
        *to++ = c;
    }
    *to = '\0';
    return (size_t)(to - text);
}

/* Set `next` past the string, which in new syntax takes in the strings that follow it directly. */
static bool find_string_end(lq_lexer *lexer)
{
    const char *open = lexer->start;

    do {
        const char *close = closing_quote(lexer, open);

        if (!close) {
            fail_unclosed(lexer, open);
            return false;
        }
        lexer->next = close + 1;
        open = skip_space(lexer, lexer->next);
    } while (lexer->syntax == LQ_SYNTAX_NEW && peek(lexer, open) == *lexer->start);
    return true;
}

static void lex_quoted(lq_lexer *lexer)
{
    if (!find_string_end(lexer))
        return;

    char *text = lq_arena_alloc(lexer->arena, (size_t)(lexer->next - lexer->start) - 1);
    size_t len = 0;

    if (!text) {
        lq_lex_fail_memory(lexer);
        return;
    }
    for (const char *open = lexer->start; open < lexer->next;) {
        const char *close = lexer->syntax == LQ_SYNTAX_NEW ? closing_quote(lexer, open) : lexer->next - 1;

        memcpy(text + len, open + 1, (size_t)(close - open) - 1);
        len += (size_t)(close - open) - 1;
        open = skip_space(lexer, close + 1);
    }
    text[len] = '\0';
    len = unescape(text, len, *lexer->start, lexer->syntax);
    if (strlen(text) < len)
        lq_lex_fail(lexer, lexer->start, "a NUL byte in the string");
    else if (*lexer->start == '"')
        set_literal(lexer, lq_string((lq_str){ text, len }));
    else
        set_name(lexer, (lq_str){ text, len });
}

static void lex_symbol(lq_lexer *lexer)
{
    const char *p = lexer->start;
    size_t longest = 0;

    if (*p == '?' && peek(lexer, skip_space(lexer, p + 1)) == ':') {
        lexer->next = skip_space(lexer, p + 1) + 1;
        set_operator(lexer, LQ_EXPR_ELVIS);
        return;
    }
    for (lq_expr_kind kind = LQ_EXPR_NOT; kind <= LQ_EXPR_OR; kind++) {
        size_t len = lq_operators[kind].text[0] == *p ? match(lexer, p, lq_operators[kind].text) : 0;

        if (len > longest) {
            longest = len;
            set_operator(lexer, kind);
        }
    }
    lexer->next = p + (longest > 0 ? longest : 1);
    if (longest == 0 && *p && strchr("()[]{},;.?:=", *p))
        lexer->token = (unsigned char)*p;
    else if (longest == 0)
        fail_character(lexer);
}

/* Set `start` past white space and comments. */
static void skip_blanks(lq_lexer *lexer)
{
    const char *p = skip_space(lexer, lexer->next);

    while (peek(lexer, p) == '/' && (peek(lexer, p + 1) == '/' || peek(lexer, p + 1) == '*')) {
        bool block = p[1] == '*';
        const char *close = memmem(p + 2, (size_t)(lexer->end - p) - 2, block ? "*/" : "\n", block ? 2 : 1);
        const char *past = close ? close + 1 + block : lexer->end;

        /* In a one-line value it is more often a path or a division than a comment. */
        if (!block && lexer->syntax == LQ_SYNTAX_OLD)
            lq_lex_fail(lexer, p, "HTCondor would ignore everything after the '//'");
        else if (block && !close)
            lq_lex_fail(lexer, p, "no end to the comment");
        else if (memchr(p, '\0', (size_t)(past - p)))
            lq_lex_fail(lexer, p, "a NUL byte in the comment");
        if (lexer->token == LQ_TOKEN_FAILED)
            return;
        p = skip_space(lexer, past);
    }
    lexer->start = lexer->next = p;
}

static bool ends_operand(int token)
{
    return token == LQ_TOKEN_LITERAL || token == LQ_TOKEN_NAME || token == ')' || token == ']' ||
           token == '}';
}

void lq_lex(lq_lexer *lexer)
{
    if (lexer->token != LQ_TOKEN_FAILED)
        skip_blanks(lexer);
    if (lexer->token == LQ_TOKEN_FAILED)
        return;

    int c = peek(lexer, lexer->start);
    const char *digits = lexer->start + (c == '-' && !ends_operand(lexer->token));

    if (lexer->start == lexer->end)
        lexer->token = LQ_TOKEN_END;
    else if (isdigit(peek(lexer, digits + (peek(lexer, digits) == '.'))))
        lex_number(lexer, digits);
    else if (c == '"' || c == '\'')
        lex_quoted(lexer);
    else if (isalpha(c) || c == '_')
        lex_word(lexer);
    else
        lex_symbol(lexer);
}
