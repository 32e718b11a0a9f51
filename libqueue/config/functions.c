/* The macro functions, apart from those for paths. Their arguments end at the first `)`. */
#include "config/functions.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/random.h>

#include "queue/classad.h"

enum { MAX_FORMAT_DIGITS = 4 };

#define refuse(call, err, ...) ((call)->refused = true, lq_fail(err, LQ_E_INPUT, __VA_ARGS__))

int lq_call_operand(lq_call *call, lq_str argument, lq_error *err)
{
    lq_macro *macro;

    call->scratch->len = 0;
    if (lq_macros_find(call->macros, argument, &macro, err) < 0)
        return -1;
    if (macro)
        return lq_macros_expand_macro(call->macros, macro, call->scratch, err);
    if (lq_name_is_plain(argument))
        call->macros->drew |= LQ_DREW_MISSING;
    return lq_macros_expand(call->macros, argument, call->scratch, err);
}

static int integer_operand(lq_call *call, lq_str argument, int64_t *value, lq_error *err)
{
    if (lq_call_operand(call, argument, err) < 0)
        return -1;

    const char *text = lq_buf_cstr(call->scratch);
    int rc = lq_text_to_int(text, value, err);

    if (rc == 0)
        return refuse(call, err, "'%s' is not an integer", text);
    return rc < 0 ? -1 : 0;
}

static int env(lq_call *call, lq_error *err)
{
    lq_str fallback = call->body, name;
    bool has_fallback = lq_str_cut(&fallback, ':', &name);

    call->macros->drew |= LQ_DREW_ENVIRONMENT;
    lq_buf_str(call->scratch, name);

    const char *value = getenv(lq_buf_cstr(call->scratch));

    lq_buf_str(call->out, value ? lq_str_of(value) : has_fallback ? fallback : LQ_STR("UNDEFINED"));
    return lq_buf_check(call->out, err);
}

static int random_upto(lq_call *call, uint64_t last, uint64_t *value, lq_error *err)
{
    call->macros->drew |= LQ_DREW_CHANCE;
    if (getrandom(value, sizeof *value, 0) != (ssize_t)sizeof *value)
        return lq_fail(err, LQ_E_FAILED, "cannot get a random number: %s", strerror(errno));
    if (last < UINT64_MAX)
        *value %= last + 1;
    return 0;
}

/* The arguments are the list, or one argument names it. */
static int random_choice(lq_call *call, lq_error *err)
{
    lq_str list = lq_str_trim(call->body), item = { 0 };
    const char *separators = ",";
    uint64_t count = 0, chosen;
    lq_macro *macro;

    if (lq_macros_find(call->macros, list, &macro, err) < 0)
        return -1;
    if (macro) {
        if (lq_macros_expand_macro(call->macros, macro, call->scratch, err) < 0)
            return -1;
        list = lq_buf_view(call->scratch);
        separators = ", \t\n";
    }
    for (lq_str rest = list; lq_str_next_item(&rest, separators, &item);)
        count += lq_str_trim(item).len > 0;
    if (count == 0)
        return refuse(call, err, "there is nothing to choose from");
    if (random_upto(call, count - 1, &chosen, err) < 0)
        return -1;
    while (lq_str_next_item(&list, separators, &item) && (lq_str_trim(item).len == 0 || chosen-- > 0))
        continue;
    lq_buf_str(call->out, lq_str_trim(item));
    return 0;
}

static int random_integer(lq_call *call, lq_error *err)
{
    lq_str rest = call->body, first, second;
    int64_t min, max, step = 1;
    uint64_t steps;

    if (!lq_str_cut(&rest, ',', &first))
        return refuse(call, err, "it needs a minimum and a maximum");
    lq_str_cut(&rest, ',', &second);
    if (integer_operand(call, first, &min, err) < 0 || integer_operand(call, second, &max, err) < 0 ||
        (lq_str_trim(rest).len > 0 && integer_operand(call, rest, &step, err) < 0))
        return -1;
    if (min > max)
        return refuse(call, err, "the minimum is above the maximum");
    if (step < 1)
        return refuse(call, err, "the step must be at least 1");
    if (random_upto(call, ((uint64_t)max - (uint64_t)min) / (uint64_t)step, &steps, err) < 0)
        return -1;
    lq_buf_int(call->out, (int64_t)((uint64_t)min + steps * (uint64_t)step));
    return 0;
}

static int choice(lq_call *call, lq_error *err)
{
    lq_str list = call->body, item;
    int64_t index;

    if (!lq_str_cut(&list, ',', &item))
        return refuse(call, err, "it needs an index and a list");
    if (integer_operand(call, lq_str_trim(item), &index, err) < 0)
        return -1;
    if (!memchr(list.ptr, ',', list.len)) {
        lq_macro *macro;

        call->scratch->len = 0;
        if (lq_macros_find(call->macros, lq_str_trim(list), &macro, err) < 0)
            return -1;
        if (!macro)
            return refuse(call, err, "the list is not defined");
        if (lq_macros_expand_macro(call->macros, macro, call->scratch, err) < 0)
            return -1;
        list = lq_buf_view(call->scratch);
    }

    int64_t at = 0;

    while (lq_str_cut(&list, ',', &item) && at != index)
        at++;
    if (at != index)
        return refuse(call, err, "the list has no item %" PRId64, index);
    lq_buf_str(call->out, lq_str_trim(item));
    return 0;
}

/* A negative position counts from the end. */
static size_t clamp(int64_t position, size_t len)
{
    if (position < 0)
        position += (int64_t)len;
    if (position < 0)
        return 0;
    return (uint64_t)position < len ? (size_t)position : len;
}

static int substring(lq_call *call, lq_error *err)
{
    lq_str rest = call->body, name, first;
    int64_t start, len = INT64_MAX;

    if (!lq_str_cut(&rest, ',', &name))
        return refuse(call, err, "it needs a name and a position");

    bool has_len = lq_str_cut(&rest, ',', &first);

    if (integer_operand(call, first, &start, err) < 0 ||
        (has_len && integer_operand(call, rest, &len, err) < 0))
        return -1;
    call->scratch->len = 0;
    if (lq_macros_expand_name(call->macros, name, call->scratch, err) < 0)
        return -1;

    lq_str text = lq_buf_view(call->scratch);

    text = lq_str_from(text, clamp(start, text.len));
    lq_buf_add(call->out, text.ptr, clamp(len, text.len));
    return 0;
}

/* A printf format with exactly one conversion. */
typedef struct {
    lq_str head; /* up to the end of the conversion's precision */
    lq_str tail; /* from its letter on */
    bool is_long;
} format;

static size_t span(lq_str text, size_t at, const char *set, size_t limit)
{
    for (; limit > 0 && at < text.len && strchr(set, text.ptr[at]); limit--)
        at++;
    return at;
}

static size_t next_conversion(lq_str text, size_t at)
{
    for (; at < text.len; at++)
        if (text.ptr[at] == '%' && (++at == text.len || text.ptr[at] != '%'))
            return at - 1;
    return text.len;
}

/* The format follows the first comma; without one it is `standard`. */
static int take_format(lq_call *call, const char *letters, lq_str standard, lq_str *operand, format *fmt,
                       lq_error *err)
{
    lq_str text = call->body;

    if (!lq_str_cut(&text, ',', operand))
        text = standard;

    size_t at = span(text, next_conversion(text, 0) + 1, "-+ #0'", SIZE_MAX);

    at = span(text, at, "0123456789", MAX_FORMAT_DIGITS);
    if (at < text.len && text.ptr[at] == '.')
        at = span(text, at + 1, "0123456789", MAX_FORMAT_DIGITS);

    size_t letter = span(text, at, "l", 2);

    if (letter >= text.len || !strchr(letters, text.ptr[letter]) || next_conversion(text, letter) < text.len)
        return refuse(call, err, "the format needs exactly one conversion, one of '%s'", letters);
    *fmt = (format){ lq_str_upto(text, at), lq_str_from(text, letter), letter > at };
    return 0;
}

/* The caller passes one value, of the type that `size` and the format's letter call for. */
static void print(lq_buf *out, const format *fmt, const char *size, ...)
{
    lq_buf spec = { 0 };
    va_list args;

    lq_buf_str(&spec, fmt->head);
    lq_buf_text(&spec, size);
    lq_buf_str(&spec, fmt->tail);
    va_start(args, size);
    if (spec.failed)
        out->failed = true;
    else
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        lq_buf_vprintf(out, lq_buf_cstr(&spec), args);
#pragma GCC diagnostic pop
    va_end(args);
    lq_buf_free(&spec);
}

static int integer(lq_call *call, lq_error *err)
{
    lq_str operand;
    format fmt;
    int64_t value;

    if (take_format(call, "diouxXc", LQ_STR("%d"), &operand, &fmt, err) < 0 ||
        integer_operand(call, operand, &value, err) < 0)
        return -1;
    if (fmt.tail.ptr[0] == 'c' && (value < 1 || value > UCHAR_MAX))
        return refuse(call, err, "%" PRId64 " is not a character", value);
    if (fmt.tail.ptr[0] == 'c' || (!fmt.is_long && value >= INT_MIN && value <= INT_MAX))
        print(call->out, &fmt, "", (int)value);
    else
        print(call->out, &fmt, "ll", (long long)value);
    return 0;
}

static int real(lq_call *call, lq_error *err)
{
    lq_str operand;
    format fmt;
    double value;

    if (take_format(call, "eEfgG", LQ_STR("%.16G"), &operand, &fmt, err) < 0 ||
        lq_call_operand(call, operand, err) < 0)
        return -1;

    const char *text = lq_buf_cstr(call->scratch);
    int rc = lq_text_to_real(text, &value, err);

    if (rc <= 0)
        return rc < 0 ? -1 : refuse(call, err, "'%s' is not a number", text);
    print(call->out, &fmt, "", value);
    if (operand.len < call->body.len && !strchr(lq_buf_cstr(call->out), '.'))
        lq_buf_text(call->out, ".0");
    return 0;
}

/* Text that is not a string expression stays as it is. */
static int string(lq_call *call, lq_error *err)
{
    lq_str operand;
    lq_buf value = { 0 };
    format fmt;

    if (take_format(call, "s", LQ_STR("%s"), &operand, &fmt, err) < 0 ||
        lq_call_operand(call, operand, err) < 0)
        return -1;

    int rc = lq_text_to_string(lq_buf_cstr(call->scratch), false, &value, err);

    if (rc >= 0) {
        print(call->out, &fmt, "", lq_buf_cstr(rc > 0 ? &value : call->scratch));
        rc = lq_buf_check(&value, err);
    }
    lq_buf_free(&value);
    return rc;
}

/* As in HTCondor, text that does not parse gives nothing, unless it held macros: then it is the result. */
static int eval(lq_call *call, lq_error *err)
{
    lq_macro *macro;

    if (lq_macros_find(call->macros, call->body, &macro, err) < 0 ||
        lq_call_operand(call, call->body, err) < 0)
        return -1;

    lq_str raw = macro ? macro->value : call->body;
    int rc = lq_text_to_string(lq_buf_cstr(call->scratch), true, call->out, err);

    if (rc == 0 && memchr(raw.ptr, '$', raw.len))
        lq_buf_str(call->out, lq_buf_view(call->scratch));
    return rc < 0 ? -1 : 0;
}

lq_function *lq_function_find(lq_str name)
{
    static const struct {
        const char *name;
        lq_function *function;
    } functions[] = {
        { "BASENAME", lq_function_basename },
        { "CHOICE", choice },
        { "DIRNAME", lq_function_dirname },
        { "ENV", env },
        { "EVAL", eval },
        { "INT", integer },
        { "RANDOM_CHOICE", random_choice },
        { "RANDOM_INTEGER", random_integer },
        { "REAL", real },
        { "STRING", string },
        { "SUBSTR", substring },
    };

    if (name.ptr[0] == 'F' && span(name, 1, "abdfnpquwxABDFNPQUWX", SIZE_MAX) == name.len)
        return lq_function_path;
    for (size_t i = 0; i < LQ_COUNT(functions); i++)
        if (lq_str_equal(name, lq_str_of(functions[i].name)))
            return functions[i].function;
    return NULL;
}
