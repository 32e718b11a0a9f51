#include "common/words.h"

#include <stdlib.h>

static char take(lq_str *text)
{
    *text = lq_str_from(*text, 1);
    return text->ptr[-1];
}

static bool next_is(lq_str text, const char *set)
{
    return text.len > 0 && text.ptr[0] && strchr(set, text.ptr[0]);
}

/* After a backslash. An escaped newline only joins two lines. */
static void take_escaped(lq_str *text, lq_buf *word)
{
    char c = take(text);

    if (c != '\n')
        lq_buf_char(word, c);
}

/* After the backslash in $'...', which is how printed commands spell control characters. */
static void take_c_escape(lq_str *text, lq_buf *word)
{
    static const char letters[] = "abefnrtv\\'\"", meanings[] = "\a\b\033\f\n\r\t\v\\'\"";
    unsigned code = 0;

    if (next_is(*text, letters)) {
        lq_buf_char(word, meanings[strchr(letters, take(text)) - letters]);
        return;
    }
    for (int i = 0; i < 3 && next_is(*text, "01234567"); i++)
        code = code * 8 + (unsigned)(take(text) - '0');
    lq_buf_char(word, (char)(code % 256 ? code : '\\'));
}

/* After the opening quote, which is as in `open`. False if the text ends first. */
static bool take_quoted(lq_str *text, char quote, lq_buf *word)
{
    while (text->len > 0) {
        char c = take(text);

        if (c == (quote == '"' ? '"' : '\''))
            return true;
        if (c == '\\' && quote == '$')
            take_c_escape(text, word);
        else if (c == '\\' && quote == '"' && next_is(*text, "\"\\$`\n"))
            take_escaped(text, word);
        else
            lq_buf_char(word, c);
    }
    return false;
}

static void take_word(struct words *words, lq_str *text, lq_buf *word)
{
    const char *home = getenv("HOME");

    if (home && lq_str_has_caseprefix(*text, LQ_STR("~/"))) {
        take(text);
        lq_buf_text(word, home);
    }
    while (text->len > 0 && !next_is(*text, " \t\n;")) {
        char c = take(text);

        if (c == '\'' || c == '"' || (c == '$' && next_is(*text, "'") && take(text))) {
            if (!take_quoted(text, c, word))
                words->open = c;
        } else if (c != '\\') {
            if (!words->special && c && strchr("|&<>`", c))
                words->special = c;
            lq_buf_char(word, c);
        } else if (text->len == 0) {
            words->open = c;
        } else {
            take_escaped(text, word);
        }
    }
    words->in_word = text->len == 0;
}

/* False at the end of the command. */
static bool find_word(struct words *words, lq_str *text)
{
    for (;;) {
        if (lq_str_has_caseprefix(*text, LQ_STR("\\\n")))
            take(text);
        else if (!next_is(*text, " \t"))
            break;
        take(text);
    }
    if (next_is(*text, "#")) {
        while (text->len > 0 && !next_is(*text, "\n"))
            take(text);
        words->open = text->len == 0 ? '#' : '\0';
    }
    return text->len > 0 && !(next_is(*text, ";\n") && take(text));
}

int words_split(struct words *words, lq_str *text, lq_error *err)
{
    lq_buf word = { 0 };
    bool ok = true;

    lq_arena_reset(&words->arena);
    *words = (struct words){ .items = words->items, .cap = words->cap, .arena = words->arena };
    for (; ok && find_word(words, text); word.len = 0) {
        take_word(words, text, &word);
        ok = LQ_PUSH(words, lq_arena_text(&words->arena, lq_buf_view(&word))) && !word.failed;
    }
    lq_buf_free(&word);
    if (!ok || words->arena.failed || !LQ_PUSH(words, NULL))
        return lq_fail_memory(err);
    words->count--;
    return 0;
}

void words_free(struct words *words)
{
    free(words->items);
    lq_arena_free(&words->arena);
}
