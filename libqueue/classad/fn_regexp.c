/* Functions of regular expressions. */
#include <ctype.h>

#include "classad/builtin.h"
#include "classad/regex.h"

static lq_value match_text(const lq_call *call, lq_str subject)
{
    const lq_regex *regex = lq_regex_get(call->ev, call->args[0].string.ptr, lq_text_arg(call, 2, ""));
    int groups = regex ? lq_regex_match(call->ev, regex, subject, 0, 0) : -1;

    return groups < 0 ? LQ_ERROR_VALUE : lq_bool(groups > 0);
}

static lq_value matches(const lq_call *call)
{
    return match_text(call, call->args[1].string);
}

static lq_value any_matches(const lq_call *call)
{
    lq_value otherwise = lq_bool(false);

    for (uint32_t i = 0; i < call->args[1].list.items->count; i++) {
        lq_value item = lq_evaluate_item(call->ev, &call->args[1], i);

        if (item.type == LQ_UNDEFINED) {
            otherwise = item;
            continue;
        }
        if (item.type != LQ_STRING)
            return LQ_ERROR_VALUE;
        item = match_text(call, item.string);
        if (lq_value_is_true(&item))
            return item;
    }
    return otherwise;
}

static void add_span(lq_evaluation *ev, lq_str subject, size_t start, size_t end)
{
    if (start < end && lq_spend_bytes(ev, end - start))
        lq_buf_add(&ev->text, subject.ptr + start, end - start);
}

/* \0 to \9 are the groups of the last match. False if one is past the last group that matched. */
static bool add_replacement(lq_evaluation *ev, lq_str replacement, lq_str subject, int group_count)
{
    const size_t *groups = lq_regex_groups();

    if (!lq_spend(ev, replacement.len))
        return false;
    for (const char *p = replacement.ptr; *p; p++) {
        if (*p != '\\' || !isdigit((unsigned char)p[1])) {
            lq_buf_char(&ev->text, *p);
            continue;
        }

        size_t group = (size_t)(*++p - '0');

        if (group >= (size_t)group_count)
            return false;
        add_span(ev, subject, groups[2 * group], groups[2 * group + 1]);
    }
    return true;
}

enum { KEEP_REST = 1, EVERY_MATCH = 2 };

static bool substitute_into_text(const lq_call *call, const lq_regex *regex, int mode)
{
    lq_evaluation *ev = call->ev;
    lq_str subject = call->args[1].string;
    size_t done = 0;
    uint32_t flags = 0;

    do {
        int groups = lq_regex_match(ev, regex, subject, done, flags);

        if (groups == 0 && flags == 0)
            break;
        /* An empty match at the very end is an error in HTCondor. */
        if (groups < 0 || (groups == 0 && done == subject.len))
            return false;
        if (groups == 0) {
            lq_buf_char(&ev->text, subject.ptr[done++]);
            flags = 0;
            continue;
        }

        const size_t *span = lq_regex_groups();

        if (mode & KEEP_REST)
            add_span(ev, subject, done, span[0]);
        if (!add_replacement(ev, call->args[2].string, subject, groups))
            return false;
        done = span[1];
        if (span[0] == span[1])
            flags = PCRE2_NOTEMPTY_ATSTART | PCRE2_ANCHORED;
    } while (mode & EVERY_MATCH);
    if (mode & KEEP_REST)
        add_span(ev, subject, done, subject.len);
    return true;
}

static lq_value substitute(const lq_call *call)
{
    const char *options = lq_text_arg(call, 3, "");
    int mode =
        call->variant | (strchr(options, 'f') ? KEEP_REST : 0) | (strchr(options, 'g') ? EVERY_MATCH : 0);
    const lq_regex *regex = lq_regex_get(call->ev, call->args[0].string.ptr, options);

    if (regex && substitute_into_text(call, regex, mode))
        return lq_take_text(call->ev);
    return lq_drop_text(call->ev);
}

const lq_builtin lq_regexp_builtins[] = {
    { "regexp", "ss?s", LQ_STRICT, 0, matches },
    { "regexpMember", "sl?s", LQ_STRICT, 0, any_matches },
    { "regexps", "sss?s", LQ_STRICT, 0, substitute },
    { "replace", "sss?s", LQ_STRICT, KEEP_REST, substitute },
    { "replaceAll", "sss?s", LQ_STRICT, KEEP_REST | EVERY_MATCH, substitute },
    { 0 },
};
