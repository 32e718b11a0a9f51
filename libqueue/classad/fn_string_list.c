/* Functions of lists that are written as one string, such as "a, b, c". */
#include <ctype.h>
#include <float.h>
#include <stdlib.h>

#include "classad/builtin.h"
#include "classad/regex.h"

typedef struct {
    const char *rest; /* NUL-terminated */
    const char *separators;
    bool trimmed; /* items lose the white space around them */
} splitter;

/* Items are never empty. */
static bool next_item(lq_evaluation *ev, splitter *list, lq_str *item)
{
    while (*list->rest && lq_spend(ev, 1 + strlen(list->separators) / LQ_BYTES_PER_STEP)) {
        *item = (lq_str){ list->rest, strcspn(list->rest, list->separators) };
        list->rest += item->len + (list->rest[item->len] != '\0');
        lq_spend(ev, item->len / LQ_BYTES_PER_STEP);
        if (list->trimmed)
            *item = lq_str_trim(*item);
        if (item->len > 0)
            return true;
    }
    return false;
}

/* The list in one argument, whose separators may be given in another. */
static splitter list_arg(const lq_call *call, uint32_t list, uint32_t separators, const char *usual)
{
    return (splitter){ lq_text_arg(call, list, ""), lq_text_arg(call, separators, usual), true };
}

static bool contains(lq_evaluation *ev, splitter list, lq_str wanted, bool any_case)
{
    for (lq_str item; next_item(ev, &list, &item);)
        if (item.len == wanted.len &&
            (any_case ? lq_str_casecmp(item, wanted) == 0 : lq_str_equal(item, wanted)))
            return true;
    return false;
}

static lq_value count_items(const lq_call *call)
{
    splitter list = list_arg(call, 0, 1, ", ");
    int64_t count = 0;

    for (lq_str item; next_item(call->ev, &list, &item);)
        count++;
    return lq_int(count);
}

enum { SUM, MEAN, LEAST, GREATEST };

static double accumulate(int variant, double so_far, double number)
{
    if (variant == LEAST || variant == GREATEST)
        return (variant == LEAST ? number < so_far : number > so_far) ? number : so_far;
    return so_far + number;
}

/* The starting values are HTCondor's, so the greatest of negative numbers comes out as 0. */
static lq_value summarise(const lq_call *call)
{
    static const double starts[] = { [LEAST] = FLT_MAX, [GREATEST] = FLT_MIN };
    splitter list = list_arg(call, 0, 1, ", ");
    double result = starts[call->variant];
    uint32_t count = 0;
    bool whole = true;

    for (lq_str item; next_item(call->ev, &list, &item); count++) {
        lq_value text = lq_make_string(call->ev, item);
        lq_value number = lq_to_real(&text);

        if (number.type != LQ_REAL)
            return LQ_ERROR_VALUE;
        whole &= strspn(text.string.ptr, "+-0123456789") == item.len;
        result = accumulate(call->variant, result, number.real);
    }
    if (count == 0)
        return call->variant <= MEAN ? lq_real(0) : LQ_UNDEFINED_VALUE;
    if (call->variant == MEAN)
        result /= count;
    return whole ? lq_int(lq_whole(result)) : lq_real(result);
}

enum { ANY_CASE = 1, SUBSET = 2 };

/* An undefined list is an empty one, unless both arguments are undefined. */
static lq_value membership(const lq_call *call)
{
    splitter list = list_arg(call, 1, 2, ", \t\r\n");
    splitter wanted = { lq_text_arg(call, 0, ""), list.separators, true };
    bool any_case = call->variant & ANY_CASE;

    for (uint32_t i = 0; i < call->count; i++)
        if (call->args[i].type != LQ_STRING && call->args[i].type != LQ_UNDEFINED)
            return LQ_ERROR_VALUE;
    if (call->args[0].type == LQ_UNDEFINED && call->args[1].type == LQ_UNDEFINED)
        return LQ_UNDEFINED_VALUE;
    if (!(call->variant & SUBSET))
        return lq_bool(contains(call->ev, list, lq_str_of(wanted.rest), any_case));

    bool found = *wanted.rest == '\0';

    for (lq_str item; next_item(call->ev, &wanted, &item);)
        if (!(found = contains(call->ev, list, item, any_case)))
            break;
    return lq_bool(found);
}

static lq_value intersect(const lq_call *call)
{
    const char *given = lq_text_arg(call, 2, "");
    splitter first = { call->args[0].string.ptr, *given ? given : ", ", false };
    splitter second = { call->args[1].string.ptr, first.separators, false };

    for (lq_str item; next_item(call->ev, &first, &item);)
        if (contains(call->ev, second, item, false))
            return lq_bool(true);
    return lq_bool(false);
}

/* Alone among these functions, it takes its options in either case. */
static lq_value any_matches(const lq_call *call)
{
    splitter list = list_arg(call, 1, 2, ", ");
    lq_value result = LQ_UNDEFINED_VALUE;
    char options[] = "imsx";

    for (char *option = options; *option; option++)
        if (!strcasestr(lq_text_arg(call, 3, ""), (char[]){ *option, '\0' }))
            *option = ' ';

    const lq_regex *regex = lq_regex_get(call->ev, call->args[0].string.ptr, options);

    if (!regex)
        return LQ_ERROR_VALUE;
    for (lq_str item; !lq_value_is_true(&result) && next_item(call->ev, &list, &item);)
        result = lq_bool(lq_regex_match(call->ev, regex, item, 0, 0) > 0);
    return result;
}

/* Only a repeat of the last separator that was not white space makes an empty item. */
static lq_value split(const lq_call *call)
{
    const char *separators = lq_text_arg(call, 1, ", \t");
    size_t cost = 1 + strlen(separators) / LQ_BYTES_PER_STEP;
    lq_list_maker items = { 0 };
    char last = '\0';

    for (const char *p = call->args[0].string.ptr; *p && lq_spend(call->ev, cost);) {
        lq_str item = { p, strcspn(p, separators) };

        p += item.len;
        if (item.len > 0 || *p == last)
            lq_list_add(call->ev, &items, lq_make_string(call->ev, item));
        if (*p && !isspace((unsigned char)*p))
            last = *p;
        p += *p != '\0';
    }
    return lq_list_finish(call->ev, &items, &lq_no_scope);
}

/* The variant says which half gets a name that has no @. */
static lq_value split_at_sign(const lq_call *call)
{
    lq_str text = call->args[0].string;
    size_t at = strcspn(text.ptr, "@");
    lq_str halves[2] = { 0 };
    lq_list_maker items = { 0 };

    if (at < text.len) {
        halves[0] = (lq_str){ text.ptr, at };
        halves[1] = lq_str_from(text, at + 1);
    } else {
        halves[call->variant] = text;
    }
    for (size_t i = 0; i < LQ_COUNT(halves); i++)
        lq_list_add(call->ev, &items, lq_make_string(call->ev, halves[i]));
    return lq_list_finish(call->ev, &items, &lq_no_scope);
}

const lq_builtin lq_string_list_builtins[] = {
    { "stringListMember", "vv?v", LQ_PLAIN, 0, membership },
    { "stringListIMember", "vv?v", LQ_PLAIN, ANY_CASE, membership },
    { "stringListSubsetMatch", "vv?v", LQ_PLAIN, SUBSET, membership },
    { "stringListISubsetMatch", "vv?v", LQ_PLAIN, SUBSET | ANY_CASE, membership },
    { "stringListsIntersect", "ss?s", LQ_STRICT, 0, intersect },
    { "stringList_regexpMember", "ss?ss", LQ_PLAIN, 0, any_matches },
    { "stringListSize", "s?s", LQ_PLAIN, 0, count_items },
    { "stringListSum", "s?s", LQ_PLAIN, SUM, summarise },
    { "stringListAvg", "s?s", LQ_PLAIN, MEAN, summarise },
    { "stringListMin", "s?s", LQ_PLAIN, LEAST, summarise },
    { "stringListMax", "s?s", LQ_PLAIN, GREATEST, summarise },
    { "split", "s?s", LQ_PLAIN, 0, split },
    { "splitUserName", "s", LQ_PLAIN, 0, split_at_sign },
    { "splitSlotName", "s", LQ_PLAIN, 1, split_at_sign },
    { 0 },
};
