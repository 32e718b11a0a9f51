/* Lines that set one attribute each: most keywords, the schedd's extended commands, and +Name. */
#include <ctype.h>
#include <signal.h>
#include <stdlib.h>

#include "classad/tree.h"
#include "job/request.h"
#include "submit/build.h"

bool lq_size_of(lq_builder *b, lq_str text, lq_form form, int64_t *size)
{
    text = lq_str_from(text, text.len > 1 && text.ptr[0] == '+');
    if (!memchr(text.ptr, '"', text.len))
        lq_request_number(form == LQ_FORM_MIB ? LQ_STR("request_memory") : LQ_STR("request_disk"), text,
                          &b->value);

    lq_str number = lq_build_take(b, &b->value);

    *size = strtoll(number.ptr, NULL, 10);
    return number.len > 0;
}

bool lq_request_size(lq_builder *b, const lq_given *about, lq_str text, lq_form form, int64_t *size)
{
    /* Below these, a bare number was more likely meant in a larger unit. */
    const int64_t doubtful = form == LQ_FORM_MIB ? 100 : 10240;
    const char *unit = form == LQ_FORM_MIB ? "MB" : "KB";

    text = lq_str_trim(text);
    if (!lq_size_of(b, text, form, size))
        return false;
    if (isalpha((unsigned char)text.ptr[text.len - 1]) || !about->line)
        return true;

    lq_str policy = lq_given_setting(b, "SUBMIT_REQUEST_MISSING_UNITS").text;

    if (lq_is_word(policy, "error"))
        lq_refuse(b, about, "this site requires a unit, as in %.*s%s", LQ_STR_ARG(text), unit);
    else if (policy.ptr || (*size > 0 && *size < doubtful))
        lq_warn(b, about, "%.*s has no unit, so it means %.*s %s; write %.*s%s, or %.*s%s if you meant that",
                LQ_STR_ARG(text), LQ_STR_ARG(text), unit, LQ_STR_ARG(text), unit, LQ_STR_ARG(text),
                form == LQ_FORM_MIB || *size < 100 ? "GB" : "MB");
    return true;
}

static void set_request(lq_builder *b, const char *attr, lq_form form, const lq_given *given)
{
    int64_t size;

    if (form != LQ_FORM_REQUEST && lq_request_size(b, given, given->text, form, &size)) {
        lq_set_int(b, attr, size);
    } else if (!lq_is_word(given->text, "undefined")) {
        const lq_expr *expr = lq_given_expr(b, given);

        if (expr && expr->kind == LQ_EXPR_LITERAL && expr->literal.type == LQ_STRING)
            lq_warn(b, given, "in quotes it is text and not a number, so no slot will match");
        lq_set_expr(b, attr, expr);
    }
}

static void set_runtime(lq_builder *b, const char *attr, const lq_given *given)
{
    lq_request_number(LQ_STR("GPUsMinRuntime"), given->text, &b->value);

    lq_given number = *given;

    if (b->value.len > 0)
        number.text = lq_build_take(b, &b->value);
    lq_set_expr(b, attr, lq_given_expr(b, &number));
}

static void set_count(lq_builder *b, const char *attr, const lq_given *given)
{
    int64_t count = lq_given_int(b, given, 0);

    if (count < 0)
        lq_refuse(b, given, "it cannot be negative");
    lq_set_int(b, attr, count);
}

static void set_digits(lq_builder *b, const char *attr, const lq_given *given)
{
    char *end;
    long number = strtol(given->text.ptr, &end, 10);

    if (*end)
        lq_warn(b, given, "'%s' is read as %ld", given->text.ptr, number);
    lq_set_int(b, attr, number);
}

static void set_seconds(lq_builder *b, const char *attr, const lq_given *given)
{
    const lq_expr *expr = lq_given_expr(b, given);

    if (expr && expr->kind == LQ_EXPR_LITERAL && (expr->literal.type != LQ_INT || expr->literal.integer < 0))
        lq_refuse(b, given, "'%s' is not a number of seconds", given->text.ptr);
    lq_set_expr(b, attr, expr);
}

static void set_signal(lq_builder *b, const char *attr, const lq_given *given)
{
    long number = strtol(given->text.ptr, NULL, 10);

    for (int i = 1; i < SIGRTMIN; i++) {
        /* HTCondor knows SIGPOLL as SIGIO. */
        const char *name = i == SIGIO ? "IO" : sigabbrev_np(i);

        if (name && (i == number || (lq_str_has_caseprefix(given->text, LQ_STR("SIG")) &&
                                     lq_is_word(lq_str_from(given->text, 3), name)))) {
            lq_set_string(b, attr, lq_build_format(b, "SIG%s", name));
            return;
        }
    }
    lq_refuse(b, given, "'%s' is not a signal; give a number or a name such as SIGTERM", given->text.ptr);
}

static void set_notification(lq_builder *b, const char *attr, const lq_given *given)
{
    static const char *const occasions[] = { "never", "always", "complete", "error", "start" };
    bool has_start = b->release >= LQ_RELEASE(24, 10);

    for (size_t i = 0; i < LQ_COUNT(occasions) - !has_start; i++) {
        if (lq_is_word(given->text, occasions[i])) {
            lq_set_int(b, attr, (int64_t)i);
            return;
        }
    }
    lq_refuse(b, given, "'%s' is not one of never, always, complete%s and error", given->text.ptr,
              has_start ? ", start" : "");
}

/* Each is NAME or GROUP.NAME, and perhaps :AMOUNT. */
static void set_limits(lq_builder *b, const char *attr, const lq_given *given)
{
    for (size_t i = 0; i < given->text.len; i++)
        lq_buf_char(&b->work, (char)tolower((unsigned char)given->text.ptr[i]));

    lq_strs limits = lq_strs_split(b, lq_build_take(b, &b->work), "," LQ_SPACES);

    for (size_t i = 0; i < limits.count; i++) {
        lq_str rest = limits.items[i], name, group;

        lq_str_cut(&rest, ':', &name);
        if ((lq_str_cut(&name, '.', &group) && !lq_name_is_plain(name)) || !lq_name_is_plain(group))
            lq_refuse(b, given, "'%.*s' is not the name of a limit", LQ_STR_ARG(limits.items[i]));
    }
    lq_strs_sort(&limits);
    if (limits.count > 0)
        lq_set_string(b, attr, lq_strs_join(b, &limits, ","));
}

static void set_list(lq_builder *b, const char *attr, lq_str text, const char *separators)
{
    lq_strs items = lq_strs_split(b, text, separators);

    lq_set_string(b, attr, lq_strs_join(b, &items, ","));
}

void lq_set_given(lq_builder *b, const char *attr, lq_form form, const lq_given *given)
{
    if (!given->text.ptr)
        return;
    if (form == LQ_FORM_INPUT)
        lq_check_input(b, given, given->text);
    if (form == LQ_FORM_LOG)
        lq_check_output(b, given, given->text);
    switch (form) {
    case LQ_FORM_OWN:
    case LQ_FORM_TEXT:
        lq_set_string(b, attr, given->text);
        break;
    case LQ_FORM_WORDS:
    case LQ_FORM_ITEMS:
        set_list(b, attr, given->text, form == LQ_FORM_WORDS ? "," LQ_SPACES : ",");
        break;
    case LQ_FORM_PATH:
    case LQ_FORM_INPUT:
    case LQ_FORM_LOG:
        lq_set_string(b, attr, lq_job_path(b, given->text));
        break;
    case LQ_FORM_BOOL:
        lq_set_bool(b, attr, lq_given_bool(b, given, false));
        break;
    case LQ_FORM_INT:
        lq_set_int(b, attr, lq_given_int(b, given, 0));
        break;
    case LQ_FORM_COUNT:
        set_count(b, attr, given);
        break;
    case LQ_FORM_DIGITS:
        set_digits(b, attr, given);
        break;
    case LQ_FORM_EXPR:
        lq_set_expr(b, attr, lq_given_expr(b, given));
        break;
    case LQ_FORM_SECONDS:
        set_seconds(b, attr, given);
        break;
    case LQ_FORM_REQUEST:
    case LQ_FORM_MIB:
    case LQ_FORM_KIB:
        set_request(b, attr, form, given);
        break;
    case LQ_FORM_RUNTIME:
        set_runtime(b, attr, given);
        break;
    case LQ_FORM_SIGNAL:
        set_signal(b, attr, given);
        break;
    case LQ_FORM_NOTIFY:
        set_notification(b, attr, given);
        break;
    case LQ_FORM_LIMITS:
        set_limits(b, attr, given);
        break;
    }
}

static bool set_keyword(lq_builder *b, const lq_keyword *keyword)
{
    lq_given given = lq_given_keyword(b, keyword);

    if (given.text.ptr && (keyword->flags & LQ_KW_QUOTABLE))
        given.text = lq_build_copy(b, lq_unquoted(given.text));
    lq_set_given(b, keyword->attr, keyword->form, &given);
    return given.text.ptr != NULL;
}

bool lq_set_keyword(lq_builder *b, const char *name)
{
    return set_keyword(b, lq_keyword_find(lq_str_of(name), false));
}

void lq_step_keyword(lq_builder *b)
{
    const lq_keyword *keyword = b->step->subject;

    if ((keyword->audience == LQ_FOR_GRID && b->universe != LQ_UNIVERSE_GRID) ||
        (keyword->audience == LQ_FOR_GPUS && !lq_job_get(b, "RequestGPUs")) ||
        (keyword->audience == LQ_FOR_TOOL && !lq_given_for(b, "tool_daemon_cmd").text.ptr))
        return;
    set_keyword(b, keyword);
}

/* The schedd shows the form of each of its commands by an example. */
static lq_form form_like(const lq_value *example)
{
    switch (example->type) {
    case LQ_BOOL:
        return LQ_FORM_BOOL;
    case LQ_INT:
        return example->integer < 0 ? LQ_FORM_INT : LQ_FORM_COUNT;
    case LQ_STRING:
        if (strchr(example->string.ptr, ','))
            return LQ_FORM_WORDS;
        return lq_str_has_caseprefix(example->string, LQ_STR("file")) ? LQ_FORM_PATH : LQ_FORM_TEXT;
    default:
        return LQ_FORM_EXPR;
    }
}

void lq_step_extended(lq_builder *b)
{
    const lq_name *name = lq_attr_name(b->step->subject);
    const lq_expr *expr = lq_attr_expr(b->step->subject, NULL);
    lq_value example = expr && expr->kind == LQ_EXPR_LITERAL ? expr->literal : (lq_value){ LQ_AD };

    if (example.type == LQ_UNDEFINED)
        return;

    lq_given given = lq_given_key(b, lq_name_str(name));

    if (given.text.ptr && example.type == LQ_ERROR)
        lq_refuse(b, &given, "the schedd's administrator has disabled this command");
    if (given.text.ptr && example.type == LQ_STRING)
        given.text = lq_build_copy(b, lq_unquoted(given.text));
    lq_set_given(b, name->text, form_like(&example), &given);
}

void lq_step_forced(lq_builder *b)
{
    lq_given given = lq_given_line(b, (lq_definition *)b->step->subject);
    lq_str name = lq_build_copy(b, lq_str_from(given.line->key, LQ_STR("MY.").len));

    if (!lq_name_is_plain(name))
        lq_refuse(b, &given, "an attribute's name has only letters, digits and underscores");
    lq_check_forced(b, &given, name);
    if (!given.text.ptr)
        given.text = LQ_STR("undefined");
    lq_set_given(b, name.ptr, LQ_FORM_EXPR, &given);
}

/* A plain name is a default, which keywords replace. +Name replaces them. */
void lq_set_site_attributes(lq_builder *b, bool forced)
{
    static const char *const lists[] = { "SUBMIT_ATTRS", "SUBMIT_EXPRS", "SYSTEM_SUBMIT_ATTRS" };
    lq_error ignored;

    for (size_t i = 0; i < LQ_COUNT(lists); i++) {
        lq_strs names = lq_strs_split(b, lq_given_setting(b, lists[i]).text, "," LQ_SPACES);

        for (size_t k = 0; k < names.count; k++) {
            lq_str name = names.items[k];
            size_t mark = name.ptr[0] == '+' ? 1 : lq_str_has_caseprefix(name, LQ_STR("MY.")) ? 3 : 0;

            if ((mark > 0) != forced)
                continue;

            lq_given given = lq_given_setting(b, lq_build_copy(b, lq_str_from(name, mark)).ptr);

            if (!forced && given.text.ptr &&
                !lq_expr_parse_scratch(&b->scratch, given.text, LQ_SYNTAX_OLD, &ignored))
                lq_warn(b, &given, "ignored: it is not an expression; text needs quotes");
            else
                lq_set_given(b, given.setting, LQ_FORM_EXPR, &given);
        }
    }
}

void lq_step_site_forced(lq_builder *b)
{
    lq_set_site_attributes(b, true);
}
