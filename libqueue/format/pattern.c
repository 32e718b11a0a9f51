/* The printf formats that users write. They are taken apart, and never reach printf as they came. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "format/column.h"

/* The character that the escape after a backslash stands for. */
static char take_escape(lq_str *rest)
{
    static const char letters[] = "abfnrtv", codes[] = "\a\b\f\n\r\t\v";
    const char *known = strchr(letters, rest->ptr[0]);
    bool hex = rest->ptr[0] == 'x';
    char digits[4] = "", *end;

    memcpy(digits, rest->ptr + hex, rest->len - hex < 3U - hex ? rest->len - hex : 3U - hex);

    long code = strtol(digits, &end, hex ? 16 : 8);
    char plain = rest->ptr[0];

    if (isxdigit((unsigned char)digits[0]) && end > digits) {
        *rest = lq_str_from(*rest, hex + (size_t)(end - digits));
        return (char)code;
    }
    *rest = lq_str_from(*rest, 1);
    if (known)
        plain = codes[known - letters];
    return plain;
}

const char *lq_format_unescape(lq_arena *arena, lq_str text)
{
    char *copy = lq_arena_alloc(arena, text.len + 1), *to = copy;

    while (copy && text.len > 0) {
        *to = text.ptr[0];
        text = lq_str_from(text, 1);
        if (*to == '\\' && text.len > 0)
            *to = take_escape(&text);
        to++;
    }
    if (copy)
        *to = '\0';
    return copy;
}

/* Copy the text up to a conversion or the end, with each %% as one. */
static const char *take_text(const char *at, lq_str *text, lq_arena *arena)
{
    char *copy = lq_arena_alloc(arena, strlen(at) + 1);

    *text = (lq_str){ copy, 0 };
    for (; copy && *at && (*at != '%' || at[1] == '%'); at += 1 + (*at == '%'))
        copy[text->len++] = *at;
    return copy ? at : "";
}

static size_t take_count(const char **at)
{
    size_t count = 0;

    for (; isdigit((unsigned char)**at); ++*at)
        if (count <= LQ_WIDEST_COLUMN)
            count = count * 10 + (size_t)(**at - '0');
    return count;
}

/* The end of the conversion whose % is at `at`; NULL if it is none that we know. */
static const char *take_conversion(const char *at, lq_pattern *pattern)
{
    static const struct {
        const char *letters;
        lq_conversion conversion;
    } known[] = {
        { "diouxX", LQ_AS_INT }, { "c", LQ_AS_CHAR },   { "eEfFgGaA", LQ_AS_REAL },
        { "T", LQ_AS_DURATION }, { "Y", LQ_AS_DATE },   { "s", LQ_AS_STRING },
        { "v", LQ_AS_VALUE },    { "V", LQ_AS_QUOTED }, { "rR", LQ_AS_RAW },
    };

    for (at++; *at && strchr("#0- +'", *at); at++)
        if (!strchr(pattern->flags, *at))
            pattern->flags[strlen(pattern->flags)] = *at;
    pattern->left = strchr(pattern->flags, '-') != NULL;
    pattern->width = take_count(&at);
    if (*at == '.') {
        at++;
        pattern->precision = (int)take_count(&at);
    }
    for (; *at && strchr("hlLqjzt", *at); at++)
        pattern->is_long = *at != 'h';
    pattern->letter = *at;
    for (size_t i = 0; *at && i < LQ_COUNT(known); i++)
        if (strchr(known[i].letters, *at)) {
            pattern->conversion = known[i].conversion;
            return at + 1;
        }
    return NULL;
}

int lq_pattern_parse(lq_pattern *pattern, lq_str text, lq_arena *arena, lq_error *err)
{
    const char *whole = lq_format_unescape(arena, text), *at;

    if (!whole)
        return lq_fail_memory(err);
    *pattern = (lq_pattern){ .precision = -1 };
    at = take_text(whole, &pattern->before, arena);
    if (!*at || !(at = take_conversion(at, pattern)))
        *pattern = (lq_pattern){ .conversion = LQ_AS_TEXT, .before = lq_str_of(whole), .precision = -1 };
    else if (*take_text(at, &pattern->after, arena))
        return lq_fail(err, LQ_E_INPUT, "the format \"%.*s\" has a second %%: write %%%% for a per cent sign",
                       LQ_STR_ARG(text));
    if (pattern->width > LQ_WIDEST_COLUMN || pattern->precision > LQ_WIDEST_COLUMN)
        return lq_fail(err, LQ_E_INPUT, "the format \"%.*s\" is wider than %d", LQ_STR_ARG(text),
                       LQ_WIDEST_COLUMN);
    return arena->failed ? lq_fail_memory(err) : 0;
}

int lq_pattern_label(lq_pattern *pattern, lq_str label, const char *separator, lq_arena *arena, lq_error *err)
{
    lq_buf text = { 0 };

    lq_buf_str(&text, label);
    lq_buf_text(&text, separator);
    lq_buf_str(&text, pattern->before);
    pattern->before = (lq_str){ text.failed ? NULL : lq_arena_text(arena, lq_buf_view(&text)), text.len };
    lq_buf_free(&text);
    return pattern->before.ptr ? 0 : lq_fail_memory(err);
}

bool lq_format_real(const lq_value *value, double *real)
{
    if (value->type == LQ_REAL)
        *real = value->real;
    else if (value->type == LQ_INT || value->type == LQ_BOOL)
        *real = value->type == LQ_INT ? (double)value->integer : value->boolean;
    else
        return false;
    return true;
}

bool lq_format_int(const lq_value *value, int64_t *integer)
{
    double real;

    if (value->type == LQ_INT)
        *integer = value->integer;
    else if (lq_format_real(value, &real) && fabs(real) < 0x1p63)
        *integer = (int64_t)real;
    else
        return false;
    return true;
}

void lq_format_duration(lq_buf *out, int64_t seconds)
{
    lq_buf_printf(out, "%3lld+%02d:%02d:%02d", (long long)(seconds / 86400), (int)(seconds % 86400 / 3600),
                  (int)(seconds % 3600 / 60), (int)(seconds % 60));
}

void lq_format_date(lq_buf *out, int64_t seconds)
{
    struct tm date;

    if (seconds >= 0 && localtime_r(&(time_t){ seconds }, &date))
        lq_buf_printf(out, "%2d/%-2d %02d:%02d", date.tm_mon + 1, date.tm_mday, date.tm_hour, date.tm_min);
    else
        lq_buf_text(out, "    ???    ");
}

/* Stock prints these two without the text around them. */
static bool print_time(const lq_pattern *pattern, lq_buf *out, const lq_value *value)
{
    int64_t seconds;

    if (value->type == LQ_ABSTIME && pattern->conversion == LQ_AS_DATE)
        seconds = value->abstime.seconds;
    else if (!lq_format_int(value, &seconds))
        return false;
    (pattern->conversion == LQ_AS_DATE ? lq_format_date : lq_format_duration)(out, seconds);
    return true;
}

/* Bring what was appended after `start` to the pattern's width. */
static void pad(const lq_pattern *pattern, lq_buf *out, size_t start)
{
    size_t len = out->len - start, more = len < pattern->width ? pattern->width - len : 0;

    lq_buf_repeat(out, ' ', more);
    if (more > 0 && !pattern->left && !out->failed) {
        memmove(out->data + start + more, out->data + start, len);
        memset(out->data + start, ' ', more);
    }
}

/* The format is made of a checked letter and checked flags. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static void print_by_printf(const lq_pattern *pattern, lq_buf *out, int64_t integer, double real)
{
    bool is_real = pattern->conversion == LQ_AS_REAL;
    bool is_long = !is_real && (pattern->is_long || integer < INT32_MIN || integer > INT32_MAX);
    char format[32];

    snprintf(format, sizeof format, "%%%s*.*%s%c", pattern->flags, is_long ? "ll" : "", pattern->letter);
    if (is_real)
        lq_buf_printf(out, format, (int)pattern->width, pattern->precision, real);
    else if (is_long)
        lq_buf_printf(out, format, (int)pattern->width, pattern->precision, (long long)integer);
    else
        lq_buf_printf(out, format, (int)pattern->width, pattern->precision, (int)integer);
}
#pragma GCC diagnostic pop

static bool print_number(const lq_pattern *pattern, lq_buf *out, const lq_value *value)
{
    int64_t integer = 0;
    double real = 0;

    if (pattern->conversion == LQ_AS_REAL ? !lq_format_real(value, &real) : !lq_format_int(value, &integer))
        return false;
    if (pattern->conversion == LQ_AS_CHAR)
        lq_buf_add(out, &(char){ (char)integer }, (char)integer != '\0');
    else if (pattern->letter == 'd' && !pattern->flags[pattern->left] && pattern->precision < 0)
        lq_buf_int(out, integer);
    else
        print_by_printf(pattern, out, integer, real);
    return true;
}

static bool print_string(const lq_pattern *pattern, lq_buf *out, const lq_value *value)
{
    size_t start = out->len;

    if (value->type == LQ_STRING && pattern->conversion != LQ_AS_QUOTED)
        lq_buf_str(out, value->string);
    else if (pattern->conversion == LQ_AS_STRING)
        return false;
    else if (pattern->conversion != LQ_AS_NOTHING)
        lq_value_print(out, value, LQ_SYNTAX_OLD);
    if (pattern->letter && pattern->precision >= 0 && out->len - start > (size_t)pattern->precision)
        out->len = start + (size_t)pattern->precision;
    return true;
}

bool lq_pattern_print(const lq_pattern *pattern, lq_buf *out, const lq_value *value)
{
    lq_conversion conversion = pattern->conversion;
    bool is_number = conversion == LQ_AS_INT || conversion == LQ_AS_CHAR || conversion == LQ_AS_REAL;
    size_t start = out->len;

    if (conversion == LQ_AS_DURATION || conversion == LQ_AS_DATE)
        return print_time(pattern, out, value);
    lq_buf_str(out, pattern->before);

    size_t middle = out->len;

    if (conversion != LQ_AS_TEXT && !(is_number ? print_number : print_string)(pattern, out, value)) {
        out->len = start;
        return false;
    }
    pad(pattern, out, middle);
    lq_buf_str(out, pattern->after);
    return true;
}
