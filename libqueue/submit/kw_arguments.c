/*
 * Arguments and the environment, each in two syntaxes. The new one is in double quotes, where spaces
 * separate words and single quotes group them. In the old one nothing can be quoted.
 */
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/functions.h"
#include "submit/build.h"

enum { MOST_VARIABLES = 10000 };

#define SPECIAL LQ_SPACES "'"
#define IMPORTED ".Imported" /* what getenv asked for */

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

static bool is_new_syntax(lq_str text)
{
    text = lq_str_trim(text);
    return text.len > 0 && text.ptr[0] == '"';
}

/* What is between the double quotes, where two of them stand for one. */
static lq_str inside_quotes(lq_builder *b, const lq_given *given)
{
    lq_str text = lq_str_trim(given->text);
    size_t i = 1;

    if (!is_new_syntax(text))
        lq_refuse(b, given, "the value must be in double quotes");
    for (; i < text.len; i++) {
        if (text.ptr[i] == '"' && (i + 1 == text.len || text.ptr[i + 1] != '"'))
            break;
        i += text.ptr[i] == '"';
        lq_buf_char(&b->work, text.ptr[i]);
    }
    if (i >= text.len)
        lq_refuse(b, given, "the double quote at the start is never closed");
    else if (i + 1 < text.len)
        lq_refuse(b, given, "there is more after the closing double quote: %s (write \"\" for one inside)",
                  text.ptr + i + 1);
    return lq_build_take(b, &b->work);
}

/* Append the quoted part that starts here, and return what follows it. */
static const char *take_quoted(lq_builder *b, const lq_given *about, const char *at)
{
    for (;; lq_buf_char(&b->work, '\'')) {
        const char *end = strchrnul(at + 1, '\'');

        lq_buf_add(&b->work, at + 1, (size_t)(end - at - 1));
        if (!*end) {
            lq_refuse(b, about, "a single quote is never closed (write '' for one inside single quotes)");
            return end;
        }
        at = end + 1;
        if (*at != '\'')
            return at;
    }
}

static lq_strs split_words(lq_builder *b, const lq_given *about, const char *at)
{
    lq_strs words = { 0 };

    while (*(at += strspn(at, LQ_SPACES))) {
        lq_str plain = { at, strcspn(at, SPECIAL) };
        bool quoted = at[plain.len] == '\'';

        for (at += plain.len; *at == '\''; at += plain.len) {
            lq_buf_str(&b->work, plain);
            at = take_quoted(b, about, at);
            plain = (lq_str){ at, strcspn(at, SPECIAL) };
        }
        if (quoted)
            lq_buf_str(&b->work, plain);
        lq_strs_add(b, &words, quoted ? lq_build_take(b, &b->work) : plain);
    }
    return words;
}

/* HTCondor quotes each run of special characters, not the whole word. The word lies in a NUL-terminated text.
 */
static void add_word(lq_buf *out, lq_str word)
{
    lq_buf_text(out, word.len == 0 ? "''" : "");
    for (size_t at = 0; at < word.len;) {
        size_t plain = strcspn(word.ptr + at, SPECIAL);

        plain = plain < word.len - at ? plain : word.len - at;
        lq_buf_add(out, word.ptr + at, plain);
        if ((at += plain) == word.len)
            break;
        lq_buf_char(out, '\'');
        for (; at < word.len && (is_space(word.ptr[at]) || word.ptr[at] == '\''); at++)
            lq_buf_repeat(out, word.ptr[at], word.ptr[at] == '\'' ? 2 : 1);
        lq_buf_char(out, '\'');
    }
}

static lq_str join_words(lq_builder *b, const lq_strs *words)
{
    for (size_t i = 0; i < words->count; i++) {
        lq_buf_text(&b->work, i > 0 ? " " : "");
        add_word(&b->work, words->items[i]);
    }
    return lq_build_take(b, &b->work);
}

static lq_str new_arguments(lq_builder *b, const lq_given *given)
{
    lq_strs words = split_words(b, given, inside_quotes(b, given).ptr);

    return join_words(b, &words);
}

static lq_str old_arguments(lq_builder *b, const lq_given *given)
{
    lq_str text = lq_str_trim(given->text);

    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '"')
            lq_refuse(b, given,
                      "a double quote must be written \\\" unless the whole value is in double quotes");
        i += text.ptr[i] == '\\' && i + 1 < text.len && text.ptr[i + 1] == '"';
        if (!is_space(text.ptr[i]))
            lq_buf_char(&b->work, text.ptr[i]);
        else if (!is_space(text.ptr[i - 1]))
            lq_buf_char(&b->work, ' ');
    }
    return lq_build_take(b, &b->work);
}

typedef struct {
    const char *keyword, *new_keyword, *old_attr, *new_attr;
    bool always; /* even with no arguments */
} argument_list;

static void set_arguments(lq_builder *b, const argument_list *list)
{
    lq_given given = lq_given_for(b, list->keyword), second = lq_given_for(b, list->new_keyword);
    bool allowed = lq_keyword_is_true(b, "allow_arguments_v1");
    bool old = given.text.ptr && !second.text.ptr && !is_new_syntax(given.text);
    lq_str text = LQ_STR("");

    if (given.text.ptr && second.text.ptr && !allowed)
        lq_refuse(b, &second, "with %s too, it needs allow_arguments_v1 = true", list->keyword);
    if (second.text.ptr)
        given = second;
    if (old) {
        text = old_arguments(b, &given);
    } else if (given.text.ptr) {
        text = new_arguments(b, &given);
    } else if (lq_job_get(b, list->old_attr) || lq_job_get(b, list->new_attr)) {
        return;
    }
    if (list->always && text.len == 0 && b->universe == LQ_UNIVERSE_JAVA)
        lq_refuse(b, &given, "a java job needs the name of its main class as the first of its arguments");
    if (list->always || text.len > 0)
        lq_set_string(b, old ? list->old_attr : list->new_attr, text);
}

/* An interactive job runs a program that only waits. */
static void set_waiting_arguments(lq_builder *b)
{
    lq_given given = lq_given_for(b, "interactive_args");
    bool old = !is_new_syntax(given.text) && lq_job_get(b, "Args");
    const char *attr = old ? "Args" : "Arguments";
    lq_str own = lq_job_string(b, attr);

    if (!given.text.ptr)
        return;
    if (own.ptr)
        lq_set_default(b, old ? "OrigArgs" : "OrigArguments", (lq_value){ LQ_STRING, .string = own });
    lq_set_string(b, attr, is_new_syntax(given.text) ? new_arguments(b, &given) : old_arguments(b, &given));
}

void lq_step_arguments(lq_builder *b)
{
    lq_str command[] = { LQ_STR("-c"), lq_given_for(b, "shell").text };

    if (command[1].ptr && !b->options.interactive)
        lq_set_string(b, "Arguments", join_words(b, &(lq_strs){ command, LQ_COUNT(command) }));
    else
        set_arguments(b, &(argument_list){ "arguments", "arguments2", "Args", "Arguments", true });
    if (b->options.interactive)
        set_waiting_arguments(b);
}

void lq_step_java_arguments(lq_builder *b)
{
    set_arguments(b,
                  &(argument_list){ "java_vm_args", "java_vm_arguments2", "JavaVMArgs", "JavaVMArguments" });
}

void lq_step_tool_arguments(lq_builder *b)
{
    if (lq_given_for(b, "tool_daemon_cmd").text.ptr)
        set_arguments(b, &(argument_list){ "tool_daemon_args", "tool_daemon_arguments2", "ToolDaemonArgs",
                                           "ToolDaemonArguments" });
}

static lq_str variable_of(lq_str entry)
{
    lq_str name;

    lq_str_cut(&entry, '=', &name);
    return name;
}

static int compare_variables(lq_str a, lq_str b)
{
    for (size_t i = 0;; i++) {
        int x = i == a.len || a.ptr[i] == '=' ? 0 : (unsigned char)a.ptr[i];
        int y = i == b.len || b.ptr[i] == '=' ? 0 : (unsigned char)b.ptr[i];

        if (x != y || x == 0)
            return x - y;
    }
}

/* Entries are NAME=VALUE, kept in the order of their names. */
static void set_variable(lq_builder *b, lq_strs *entries, lq_str entry, bool replace)
{
    size_t low = 0, count = entries->count;

    /* The cluster's variables come in order already. */
    if (count > 0 && compare_variables(entries->items[count - 1], entry) < 0)
        low = count;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;

        if (compare_variables(entries->items[middle], entry) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < count && compare_variables(entries->items[low], entry) == 0) {
        if (replace)
            entries->items[low] = entry;
        return;
    }
    lq_strs_add(b, entries, entry);
    if (entries->count > count) {
        memmove(entries->items + low + 1, entries->items + low, (count - low) * sizeof entry);
        entries->items[low] = entry;
    }
}

static void set_variables(lq_builder *b, const lq_given *about, lq_strs *entries, lq_strs more)
{
    if (more.count > MOST_VARIABLES)
        lq_refuse(b, about, "it has more than %d variables", MOST_VARIABLES);
    for (size_t i = 0; i < more.count && !b->failed; i++) {
        lq_str entry = more.items[i], name = variable_of(entry);

        /* $$() may become an assignment when the job is matched. */
        if (name.len == 0 || (name.len == entry.len && !memmem(entry.ptr, entry.len, "$$", 2)))
            lq_refuse(b, about, "'%.*s' is not of the form NAME=VALUE", LQ_STR_ARG(entry));
        set_variable(b, entries, entry, true);
    }
}

/* Semicolons separate, unless the text starts with another mark. Spaces at the end of a value are kept. */
static lq_strs split_old_environment(lq_builder *b, lq_str text)
{
    char separators[] = ";\n";
    lq_strs entries = { 0 };
    lq_str entry;

    if (text.len > 0 && strchr("!#$%&*+,-/:<>?@^`|~\x1f", text.ptr[0]))
        separators[0] = text.ptr[0];
    while (text.len > 0 && lq_str_next_item(&text, separators, &entry)) {
        while (entry.len > 0 && is_space(entry.ptr[0]))
            entry = lq_str_from(entry, 1);
        if (entry.len > 0)
            lq_strs_add(b, &entries, entry);
    }
    return entries;
}

static bool is_listed(lq_builder *b, const lq_strs *patterns, lq_str name)
{
    bool included = false, selective = false;

    name = lq_build_copy(b, name);
    for (size_t i = 0; i < patterns->count; i++) {
        const char *pattern = patterns->items[i].ptr;
        bool excludes = pattern[0] == '!', matches = fnmatch(pattern + excludes, name.ptr, FNM_CASEFOLD) == 0;

        if (excludes && matches)
            return false;
        selective |= !excludes;
        included |= matches;
    }
    return included || !selective;
}

static void import_variables(lq_builder *b, lq_strs *entries, const char *unsafe)
{
    lq_given given = lq_given_for(b, "getenv");
    lq_strs patterns = { 0 };
    bool all = false;
    int rc = given.text.ptr && !b->failed ? lq_text_to_bool(given.text.ptr, &all, &b->error) : 1;

    if (!lq_build_ok(b, rc) || (rc > 0 && !all))
        return;
    if (all && !lq_site_allows(b, "SUBMIT_ALLOW_GETENV", true))
        lq_refuse(b, &given,
                  "this site does not allow true (SUBMIT_ALLOW_GETENV); list the variables instead");

    lq_str asked = lq_build_format(b, "%s%s", unsafe, given.text.ptr);

    /* The cluster has them already. */
    if (lq_str_equal(asked, lq_job_string(b, IMPORTED)))
        return;
    lq_set_string(b, IMPORTED, asked);
    if (!all)
        patterns = lq_strs_split(b, given.text, ",;" LQ_SPACES);
    for (size_t i = 0; i < patterns.count; i++)
        patterns.items[i] = lq_build_copy(b, patterns.items[i]);
    for (char **entry = environ; *entry; entry++) {
        lq_str text = lq_str_of(*entry), name = variable_of(text);

        if (name.len > 0 && name.len < text.len && !strpbrk(*entry + name.len, unsafe) &&
            (all || is_listed(b, &patterns, name)))
            set_variable(b, entries, text, false);
    }
}

static void set_old_environment(lq_builder *b, const lq_given *about, const lq_strs *entries)
{
    for (size_t i = 0; i < entries->count; i++)
        if (memchr(entries->items[i].ptr, ';', entries->items[i].len))
            lq_refuse(b, about, "the old syntax cannot hold the semicolon in %.*s; use environment",
                      LQ_STR_ARG(entries->items[i]));
    lq_set_string(b, "Env", lq_strs_join(b, entries, ";"));
    lq_set_string(b, "EnvDelim", LQ_STR(";"));
}

static lq_strs cluster_environment(lq_builder *b)
{
    lq_str text = lq_job_string(b, "Environment");
    lq_strs entries = { 0 };

    set_variables(b, NULL, &entries,
                  text.ptr ? split_words(b, NULL, text.ptr)
                           : split_old_environment(b, lq_job_string(b, "Env")));
    return entries;
}

void lq_step_environment(lq_builder *b)
{
    lq_given given = lq_given_for(b, "environment"), env = lq_given_for(b, "env");
    lq_given second = lq_given_for(b, "environment2");
    bool allowed = lq_keyword_is_true(b, "allow_environment_v1");
    bool old = env.text.ptr && !second.text.ptr && !is_new_syntax(env.text);

    if (!given.text.ptr)
        given = env;
    if (given.text.ptr && second.text.ptr && !allowed)
        lq_refuse(b, &second, "with environment too, it needs allow_environment_v1 = true");
    if (second.text.ptr)
        given = second;
    if (b->has_cluster && !given.text.ptr)
        return;

    lq_strs entries = b->has_cluster ? cluster_environment(b) : (lq_strs){ 0 };
    bool has_old = lq_job_get(b, "Env"), has_new = lq_job_get(b, "Environment");

    if (second.text.ptr || is_new_syntax(given.text))
        set_variables(b, &given, &entries, split_words(b, &given, inside_quotes(b, &given).ptr));
    else
        set_variables(b, &given, &entries, split_old_environment(b, given.text));
    import_variables(b, &entries, given.text.ptr && !second.text.ptr ? ";\n" : "\n");
    if (!given.text.ptr && entries.count == 0 && (has_old || has_new))
        return;
    if (old || has_old)
        set_old_environment(b, &given, &entries);
    if (!old || has_new)
        lq_set_string(b, "Environment", join_words(b, &entries));
}
