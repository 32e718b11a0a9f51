/* Functions of strings and of versions. */
#include <ctype.h>

#include "classad/builtin.h"

/* Join the values that are not undefined. A separator comes only after some text. */
static lq_value concatenate(lq_evaluation *ev, const lq_value *strings, uint32_t count, lq_str separator)
{
    size_t room = 1, len = 0;

    for (uint32_t i = 0; i < count; i++)
        room += strings[i].type == LQ_STRING ? separator.len + strings[i].string.len : 0;

    char *text = lq_eval_alloc(ev, room);

    if (!text)
        return LQ_ERROR_VALUE;
    for (uint32_t i = 0; i < count; i++) {
        if (strings[i].type != LQ_STRING)
            continue;

        char *end = mempcpy(text + len, separator.ptr, len > 0 ? separator.len : 0);

        end = mempcpy(end, strings[i].string.ptr, strings[i].string.len);
        len = (size_t)(end - text);
    }
    text[len] = '\0';
    return lq_string((lq_str){ text, len });
}

static lq_value string_concatenate(const lq_call *call)
{
    for (uint32_t i = 0; i < call->count; i++)
        if ((call->args[i] = lq_to_string(call->ev, &call->args[i])).type != LQ_STRING)
            return call->args[i];
    return concatenate(call->ev, call->args, call->count, LQ_STR(""));
}

/* Undefined items are left out, and make the result undefined only if there is nothing else. */
static lq_value join_values(lq_evaluation *ev, const lq_value *between, lq_value *items, uint32_t count)
{
    lq_value separator = lq_to_string(ev, between);
    bool some_undefined = separator.type == LQ_UNDEFINED, some_defined = false;

    if (separator.type == LQ_ERROR)
        return separator;
    for (uint32_t i = 0; i < count; i++) {
        if ((items[i] = lq_to_string(ev, &items[i])).type == LQ_ERROR)
            return items[i];
        some_undefined |= items[i].type == LQ_UNDEFINED;
        some_defined |= items[i].type == LQ_STRING;
    }
    if (some_undefined && !some_defined)
        return LQ_UNDEFINED_VALUE;
    return concatenate(ev, items, count, separator.type == LQ_STRING ? separator.string : LQ_STR(""));
}

/* join(list), join(separator, list) or join(separator, item, ...). */
static lq_value join(const lq_call *call)
{
    lq_value nothing = lq_string(LQ_STR(""));

    if (call->count == 0)
        return nothing;

    const lq_value *list = &call->args[call->count - 1];

    if (call->count > 2 || list->type != LQ_LIST)
        return join_values(call->ev, &call->args[0], call->args + 1, call->count - 1);

    uint32_t count = list->list.items->count;
    lq_value *items = lq_eval_alloc(call->ev, count * sizeof *items);

    if (!items)
        return LQ_ERROR_VALUE;
    for (uint32_t i = 0; i < count; i++)
        items[i] = lq_evaluate_item(call->ev, list, i);
    return join_values(call->ev, call->count == 2 ? &call->args[0] : &nothing, items, count);
}

enum { LOWER, UPPER };

static lq_value change_case(const lq_call *call)
{
    lq_str text = call->args[0].string;
    char *changed = lq_eval_alloc(call->ev, text.len + 1);

    if (!changed)
        return LQ_ERROR_VALUE;
    for (size_t i = 0; i <= text.len; i++)
        changed[i] = (char)(call->variant == UPPER ? toupper : tolower)((unsigned char)text.ptr[i]);
    return lq_string((lq_str){ changed, text.len });
}

static int64_t clamp(int64_t number, int64_t most)
{
    return number < 0 ? 0 : number > most ? most : number;
}

/* Negative numbers count from the end. HTCondor takes their low 32 bits. */
static lq_value substring(const lq_call *call)
{
    lq_str text = call->args[0].string;
    int64_t whole = (int64_t)text.len, offset = (int32_t)call->args[1].integer;
    int64_t len = call->count > 2 ? (int32_t)call->args[2].integer : whole;

    offset = clamp(offset < 0 ? whole + offset : offset, whole);
    len = clamp(len < 0 ? whole - offset + len : len, whole - offset);
    return lq_make_string(call->ev, (lq_str){ text.ptr + offset, (size_t)len });
}

static lq_value compare_strings(const lq_call *call)
{
    int order = (call->variant ? strcasecmp : strcmp)(call->args[0].string.ptr, call->args[1].string.ptr);

    return lq_int((order > 0) - (order < 0));
}

static int count_digits(const char *text)
{
    return (int)strspn(text, "0123456789");
}

/* The last digit of a number never counts. */
static int count_leading_zeros(const char *text)
{
    int zeros = (int)strspn(text, "0");

    return zeros - (zeros > 0 && zeros == count_digits(text));
}

/* Runs of digits compare as numbers, except that those with more leading zeros come first. */
static int version_order(const char *a, const char *b)
{
    size_t differ = 0;

    while (a[differ] && a[differ] == b[differ])
        differ++;

    size_t number = differ;
    int by_character = (signed char)a[differ] - (signed char)b[differ];

    while (number > 0 && isdigit((unsigned char)a[number - 1]))
        number--;
    a += number;
    b += number;
    if (!isdigit((unsigned char)*a) || !isdigit((unsigned char)*b))
        return by_character;
    if (count_leading_zeros(a) != count_leading_zeros(b))
        return count_leading_zeros(b) - count_leading_zeros(a);
    if (count_leading_zeros(a) == 0 && count_digits(a) != count_digits(b))
        return count_digits(a) - count_digits(b);
    return by_character;
}

static lq_value version_difference(const lq_call *call)
{
    return lq_int(version_order(call->args[0].string.ptr, call->args[1].string.ptr));
}

/* The variant is the comparison. */
static lq_value compare_versions(const lq_call *call)
{
    lq_value order = version_difference(call), zero = lq_int(0);

    return lq_operate((lq_expr_kind)call->variant, &order, &zero);
}

static lq_value version_in_range(const lq_call *call)
{
    const char *texts[3];

    if (call->args[1].type == LQ_UNDEFINED || call->args[2].type == LQ_UNDEFINED)
        return LQ_UNDEFINED_VALUE;
    for (size_t i = 0; i < LQ_COUNT(texts); i++) {
        lq_value text = lq_to_string(call->ev, &call->args[i]);

        if (text.type != LQ_STRING)
            return LQ_ERROR_VALUE;
        texts[i] = text.string.ptr;
    }
    return lq_bool(version_order(texts[1], texts[0]) <= 0 && version_order(texts[0], texts[2]) <= 0);
}

const lq_builtin lq_string_builtins[] = {
    { "strcat", "*v", LQ_PLAIN, 0, string_concatenate },
    { "join", "*v", LQ_PLAIN, 0, join },
    { "toLower", "S", LQ_UNDEFINING, LOWER, change_case },
    { "toUpper", "S", LQ_UNDEFINING, UPPER, change_case },
    { "substr", "si?i", LQ_UNDEFINING, 0, substring },
    { "strcmp", "SS", LQ_UNDEFINING, false, compare_strings },
    { "stricmp", "SS", LQ_UNDEFINING, true, compare_strings },
    { "versioncmp", "SS", LQ_UNDEFINING, 0, version_difference },
    { "versionLT", "SS", LQ_UNDEFINING, LQ_EXPR_LESS, compare_versions },
    { "versionLE", "SS", LQ_UNDEFINING, LQ_EXPR_LESS_EQUAL, compare_versions },
    { "versionEQ", "SS", LQ_UNDEFINING, LQ_EXPR_EQUAL, compare_versions },
    { "versionGE", "SS", LQ_UNDEFINING, LQ_EXPR_GREATER_EQUAL, compare_versions },
    { "versionGT", "SS", LQ_UNDEFINING, LQ_EXPR_GREATER, compare_versions },
    { "version_in_range", "vvv", LQ_PLAIN, 0, version_in_range },
    { 0 },
};
