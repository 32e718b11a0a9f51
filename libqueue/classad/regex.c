#include "classad/regex.h"

#include <stdlib.h>

#include "util/table.h"

enum {
    CACHE_SIZE = 256,
    GROUPS = 10,
    MATCH_LIMIT = 1000 * 1000,
    HEAP_LIMIT_KB = 32 * 1024,
    COMPILE_STEPS = 1000
};

/* Like names, these last as long as the process. A pattern displaces any other with its hash. */
static struct cached {
    char *pattern;
    uint32_t flags;
    pcre2_code *code; /* NULL if it is malformed */
} cache[CACHE_SIZE];

static pcre2_match_data *match_data;
static pcre2_match_context *context;

typedef struct {
    lq_evaluation *ev;
    size_t position;
} progress;

static void fail_memory(lq_evaluation *ev)
{
    ev->scratch->failed = true;
    lq_give_up(ev);
}

static uint32_t flags_for(const char *options)
{
    static const char letters[] = "imsx";
    static const uint32_t meanings[] = { PCRE2_CASELESS, PCRE2_MULTILINE, PCRE2_DOTALL, PCRE2_EXTENDED };
    uint32_t flags = 0;

    for (; *options; options++)
        for (size_t i = 0; i < LQ_COUNT(meanings); i++)
            if (*options == letters[i])
                flags |= meanings[i];
    return flags;
}

static bool compile(struct cached *entry, const char *pattern, uint32_t flags)
{
    PCRE2_SPTR text = (PCRE2_SPTR)pattern;
    PCRE2_SIZE offset;
    int error;
    pcre2_code *code =
        pcre2_compile(text, PCRE2_ZERO_TERMINATED, flags | PCRE2_AUTO_CALLOUT, &error, &offset, NULL);

    /* Callouts take room; a pattern that only fits without them has the match limit alone. */
    if (!code && error == PCRE2_ERROR_PATTERN_TOO_LARGE)
        code = pcre2_compile(text, PCRE2_ZERO_TERMINATED, flags, &error, &offset, NULL);
    free(entry->pattern);
    pcre2_code_free(entry->code);
    *entry = (struct cached){ .flags = flags, .code = code };
    if (code || error != PCRE2_ERROR_HEAP_FAILED)
        entry->pattern = strdup(pattern);
    return entry->pattern != NULL;
}

const lq_regex *lq_regex_get(lq_evaluation *ev, const char *pattern, const char *options)
{
    size_t len = strlen(pattern);
    uint32_t flags = flags_for(options);
    struct cached *entry = &cache[(lq_hash(pattern, len) + flags) % CACHE_SIZE];

    if (!lq_spend(ev, (len + strlen(options)) / LQ_BYTES_PER_STEP))
        return NULL;
    if (entry->pattern && entry->flags == flags && strcmp(entry->pattern, pattern) == 0)
        return entry->code;
    lq_spend(ev, COMPILE_STEPS + len);
    if (compile(entry, pattern, flags))
        return entry->code;
    fail_memory(ev);
    return NULL;
}

/* PCRE2's own limit starts afresh at each place in the subject, so the work is counted here. */
static int count_work(pcre2_callout_block *block, void *data)
{
    progress *so_far = data;
    size_t position = block->current_position;
    size_t scanned = position > so_far->position ? position - so_far->position : 0;

    so_far->position = position;
    return lq_spend(so_far->ev, 1 + scanned / LQ_BYTES_PER_STEP) ? 0 : PCRE2_ERROR_MATCHLIMIT;
}

static bool prepare(void)
{
    if (!match_data)
        match_data = pcre2_match_data_create(GROUPS, NULL);
    if (!context && (context = pcre2_match_context_create(NULL))) {
        pcre2_set_match_limit(context, MATCH_LIMIT);
        pcre2_set_heap_limit(context, HEAP_LIMIT_KB);
    }
    return match_data && context;
}

int lq_regex_match(lq_evaluation *ev, const lq_regex *regex, lq_str subject, size_t start, uint32_t flags)
{
    progress so_far = { ev, start };
    int rc = PCRE2_ERROR_NOMEMORY;

    if (!lq_spend(ev, 1))
        return -1;
    if (prepare()) {
        pcre2_set_callout(context, count_work, &so_far);
        rc = pcre2_match(regex, (PCRE2_SPTR)subject.ptr, subject.len, start, flags, match_data, context);
    }
    if (rc == PCRE2_ERROR_NOMEMORY)
        fail_memory(ev);
    else if (rc == PCRE2_ERROR_MATCHLIMIT || rc == PCRE2_ERROR_HEAPLIMIT)
        lq_give_up(ev);
    return rc > 0 ? rc : rc == 0 ? GROUPS : rc == PCRE2_ERROR_NOMATCH ? 0 : -1;
}

const size_t *lq_regex_groups(void)
{
    return pcre2_get_ovector_pointer(match_data);
}
