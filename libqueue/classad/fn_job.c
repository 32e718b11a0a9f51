/* Functions of a job's arguments, environment and owner. */
#include <pwd.h>
#include <stdlib.h>

#include "classad/builtin.h"

#define BLANKS " \t\r\n"

enum { PASSWD_STEPS = 10000 };

/* Read one word into ev->text. In version 2, single quotes protect blanks and are doubled inside. */
static bool read_word(lq_evaluation *ev, const char **cursor, int version)
{
    const char *p = *cursor;
    bool quoted = false;

    for (; *p && (quoted || !strchr(BLANKS, *p)); p++) {
        if (version == 1 || *p != '\'')
            lq_buf_char(&ev->text, *p);
        else if (quoted && p[1] == '\'')
            lq_buf_char(&ev->text, *++p);
        else
            quoted = !quoted;
    }
    *cursor = p;
    return !quoted;
}

static bool split_words(lq_evaluation *ev, const char *text, int version, lq_list_maker *words)
{
    while (*(text += strspn(text, BLANKS)) && ev->steps >= 0) {
        if (!read_word(ev, &text, version)) {
            lq_drop_text(ev);
            return false;
        }
        lq_list_add(ev, words, lq_take_text(ev));
    }
    return ev->steps >= 0;
}

/* Append to ev->text in version 2, with each run of special characters in quotes. */
static void write_word(lq_buf *out, const char *word)
{
    if (out->len > 0)
        lq_buf_char(out, ' ');
    if (!*word)
        lq_buf_text(out, "''");
    for (bool quoted = false; *word || quoted; word += *word != '\0') {
        if ((*word && strchr(BLANKS "'", *word)) != quoted) {
            lq_buf_char(out, '\'');
            quoted = !quoted;
        }
        lq_buf_repeat(out, *word, *word == '\'' ? 2 : *word != '\0');
    }
}

/* 1, 2, or 0 if the argument is neither. */
static int version_arg(const lq_call *call)
{
    int32_t version = call->count > 1 ? (int32_t)call->args[1].integer : 2;

    return version == 1 || version == 2 ? version : 0;
}

static lq_value args_to_list(const lq_call *call)
{
    lq_list_maker words = { 0 };
    int version = version_arg(call);

    if (!version || !split_words(call->ev, call->args[0].string.ptr, version, &words))
        return LQ_ERROR_VALUE;
    return lq_list_finish(call->ev, &words, &lq_no_scope);
}

static lq_value list_to_args(const lq_call *call)
{
    lq_evaluation *ev = call->ev;
    lq_list_maker words = { 0 };
    int version = version_arg(call);

    for (uint32_t i = 0; i < call->args[0].list.items->count; i++) {
        lq_value word = lq_evaluate_item(ev, &call->args[0], i);

        if (word.type != LQ_STRING || (version == 1 && strpbrk(word.string.ptr, BLANKS)))
            return LQ_ERROR_VALUE;
        lq_list_add(ev, &words, word);
    }
    if (!version || ev->steps < 0)
        return LQ_ERROR_VALUE;
    for (uint32_t i = 0; i < words.count; i++) {
        lq_str word = words.items[i]->literal.string;

        if (version == 2) {
            write_word(&ev->text, word.ptr);
        } else {
            lq_buf_repeat(&ev->text, ' ', ev->text.len > 0);
            lq_buf_str(&ev->text, word);
        }
    }
    return lq_take_text(ev);
}

typedef struct {
    const char *text; /* NAME=value */
    size_t name_len;
    uint32_t place;
} setting;

static int by_name(const setting *a, const setting *b)
{
    int order = memcmp(a->text, b->text, a->name_len < b->name_len ? a->name_len : b->name_len);

    return order != 0 ? order : (a->name_len > b->name_len) - (a->name_len < b->name_len);
}

static int by_name_and_place(const void *a, const void *b)
{
    const setting *first = a, *second = b;
    int order = by_name(first, second);

    return order != 0 ? order : (first->place > second->place) - (first->place < second->place);
}

/* Sorted by name, with the last setting of each. Only a word with a $$() macro may lack a value. */
static lq_value write_environment(lq_evaluation *ev, const lq_list_maker *words)
{
    setting *settings = lq_eval_alloc(ev, words->count * sizeof *settings);

    if (!settings)
        return LQ_ERROR_VALUE;
    for (uint32_t i = 0; i < words->count; i++) {
        const char *text = words->items[i]->literal.string.ptr;

        settings[i] = (setting){ text, strcspn(text, "="), i };
        if (settings[i].name_len == 0 || (!text[settings[i].name_len] && !strstr(text, "$$")))
            return LQ_ERROR_VALUE;
    }
    qsort(settings, words->count, sizeof *settings, by_name_and_place);
    for (uint32_t i = 0; i < words->count; i++)
        if (i + 1 == words->count || by_name(&settings[i], &settings[i + 1]) != 0)
            write_word(&ev->text, settings[i].text);
    return lq_take_text(ev);
}

/* Semicolons separate the settings, unless the text starts with another separator. */
static lq_value upgrade_environment(const lq_call *call)
{
    const char *text = call->args[0].string.ptr;
    char separators[] = ";\n";
    lq_list_maker words = { 0 };

    if (*text && strchr("!#$%&*+,-/:;<>?@^`|~\x1f", *text))
        separators[0] = *text++;
    while (*(text += strspn(text, BLANKS)) && call->ev->steps >= 0) {
        lq_str word = { text, strcspn(text, separators) };

        if (word.len > 0)
            lq_list_add(call->ev, &words, lq_make_string(call->ev, word));
        text += word.len + (text[word.len] != '\0');
    }
    return write_environment(call->ev, &words);
}

static lq_value merge_environments(const lq_call *call)
{
    lq_list_maker words = { 0 };

    for (uint32_t i = 0; i < call->count; i++) {
        const char *text = lq_text_arg(call, i, call->args[i].type == LQ_UNDEFINED ? "" : NULL);

        if (!text || !split_words(call->ev, text, 2, &words))
            return LQ_ERROR_VALUE;
    }
    return write_environment(call->ev, &words);
}

static lq_value user_home(const lq_call *call)
{
    const char *user = lq_text_arg(call, 0, NULL);
    const struct passwd *account = user && lq_spend(call->ev, PASSWD_STEPS) ? getpwnam(user) : NULL;

    if (account)
        return lq_make_string(call->ev, lq_str_of(account->pw_dir));
    if (*lq_text_arg(call, 1, ""))
        return call->args[1];
    return user || call->args[0].type == LQ_UNDEFINED ? LQ_UNDEFINED_VALUE : LQ_ERROR_VALUE;
}

/* Maps belong to daemons. A client has none, so every user gets the default. */
static lq_value user_map(const lq_call *call)
{
    if (call->args[0].type == LQ_ERROR || call->args[1].type == LQ_ERROR)
        return LQ_ERROR_VALUE;
    return call->count > 3 ? call->args[3] : LQ_UNDEFINED_VALUE;
}

const lq_builtin lq_job_builtins[] = {
    { "argsToList", "s?i", LQ_PLAIN, 0, args_to_list },
    { "listToArgs", "l?i", LQ_PLAIN, 0, list_to_args },
    { "envV1ToV2", "s", LQ_UNDEFINING, 0, upgrade_environment },
    { "mergeEnvironment", "*v", LQ_PLAIN, 0, merge_environments },
    { "userHome", "v?v", LQ_PLAIN, 0, user_home },
    { "userMap", "vv?vv", LQ_PLAIN, 0, user_map },
    { 0 },
};
