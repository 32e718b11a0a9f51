/* `queue matching`: the files and folders whose names fit some patterns. */
#include <glob.h>

#include "queue/cancel.h"
#include "submit/batch.h"

typedef struct {
    lq_batch *batch;
    lq_macros *macros;
    bool warn_empty, refuse_empty, warn_repeats, allow_repeats;
    lq_arena names;
    lq_table taken;
} matcher;

static int read_settings(matcher *match, lq_description *description, lq_error *err)
{
    const struct {
        const char *key, *other;
        bool *value;
    } flags[] = {
        { "SubmitWarnEmptyMatches", "submit_warn_empty_matches", &match->warn_empty },
        { "SubmitFailEmptyMatches", "submit_fail_empty_matches", &match->refuse_empty },
        { "SubmitWarnDuplicateMatches", "submit_warn_duplicate_matches", &match->warn_repeats },
        { "SubmitAllowDuplicateMatches", "submit_allow_duplicate_matches", &match->allow_repeats },
    };
    const lq_definition *found;
    lq_buf text = { 0 };

    for (size_t i = 0; i < LQ_COUNT(flags); i++)
        if (lq_description_flag(description, flags[i].key, flags[i].other, flags[i].value, err) < 0)
            return -1;

    int rc = lq_description_either(description, "SubmitMatchDirectories", "submit_match_directories", &text,
                                   &found, err);
    lq_str word = lq_buf_view(&text);
    lq_match_kind kind = lq_list_has(LQ_STR("never no false"), word) ? LQ_MATCH_FILES
                         : lq_is_word(word, "only")                  ? LQ_MATCH_FOLDERS
                                                                     : LQ_MATCH_ANY;

    if (rc == 0 && found && kind == LQ_MATCH_ANY && !lq_list_has(LQ_STR("yes true"), word))
        rc = lq_fail(err, LQ_E_INPUT, "%.*s must be yes, no or only, not '%s'", LQ_STR_ARG(found->key),
                     word.ptr);
    if (match->batch->match == LQ_MATCH_DEFAULT)
        match->batch->match = kind;
    lq_buf_free(&text);
    return rc;
}

static bool same_name(const void *taken, const void *name)
{
    return strcmp(taken, name) == 0;
}

static int take(matcher *match, lq_str name, lq_error *err)
{
    uint32_t hash = lq_hash(name.ptr, name.len);
    char *copy;

    if (memchr(name.ptr, '\n', name.len))
        return lq_fail(err, LQ_E_INPUT, "the name '%s' has a line break, so it cannot be an item", name.ptr);
    if (!lq_table_find(&match->taken, hash, same_name, name.ptr)) {
        if (!(copy = lq_arena_text(&match->names, name)) || !lq_table_add(&match->taken, hash, copy))
            return lq_fail_memory(err);
    } else if (!match->allow_repeats) {
        if (match->warn_repeats)
            lq_macros_warn(match->macros, match->batch->place, "%s matches twice, and is queued once",
                           name.ptr);
        return 0;
    }
    return lq_rows_add(&match->batch->rows, name, err);
}

static int expand(matcher *match, const char *pattern, lq_error *err)
{
    glob_t found = { 0 };
    int rc = glob(pattern, GLOB_MARK, NULL, &found) == GLOB_NOSPACE ? lq_fail_memory(err) : 0;
    bool any = false;

    for (size_t i = 0; rc == 0 && i < found.gl_pathc; i++) {
        lq_str name = lq_str_of(found.gl_pathv[i]);

        if (match->batch->match != (name.ptr[name.len - 1] == '/' ? LQ_MATCH_FILES : LQ_MATCH_FOLDERS)) {
            any = true;
            rc = take(match, name, err);
        }
    }
    globfree(&found);
    if (rc < 0 || any)
        return rc;
    lq_error_set(err, LQ_E_INPUT, "nothing matches '%s'", pattern);
    if (match->warn_empty && !match->refuse_empty)
        lq_macros_warn(match->macros, match->batch->place, "%s", err->message);
    return match->refuse_empty ? -1 : 0;
}

int lq_batch_match(lq_batch *batch, lq_description *description, lq_error *err)
{
    matcher match = { batch, lq_description_macros(description), .warn_empty = true, .warn_repeats = true };
    lq_rows patterns = batch->rows;
    lq_str row;

    batch->rows = (lq_rows){ 0 };
    batch->doubt |= LQ_DREW_LISTING;

    int rc = read_settings(&match, description, err) < 0 ? -1 : lq_rows_rewind(&patterns, err);

    for (int64_t i = 0; rc == 0 && i < patterns.count; i++) {
        if (lq_cancel_check(err) < 0 || lq_rows_next(&patterns, &row, err) < 0)
            rc = -1;
        else
            rc = (row.ptr = lq_arena_text(&match.names, row)) ? expand(&match, row.ptr, err)
                                                              : lq_fail_memory(err);
    }
    lq_rows_free(&patterns);
    lq_table_free(&match.taken);
    lq_arena_free(&match.names);
    return rc;
}
