/*
 * Which attributes a submit file alone does not determine. Expansion shows which lines are in doubt. What
 * such a line decides is found by giving it other values and seeing what changes, so no keyword needs a list.
 */
#include <stdlib.h>

#include "submit/kw_table.h"
#include "submit/submission.h"

enum { MAX_SUSPECTS = 1000 };

typedef struct {
    lq_submission *submission;
    lq_submit_run run;
    lq_store *store;
    lq_ads plain;   /* the first job of each queue statement */
    lq_names found; /* for the suspect at hand */
} inquiry;

static const lq_suspect *find_suspect(const lq_submission *submission, lq_str key)
{
    for (size_t i = 0; i < submission->suspects.count; i++)
        if (lq_str_casecmp(submission->suspects.items[i].key, key) == 0)
            return &submission->suspects.items[i];
    return NULL;
}

static int add_suspect(lq_submission *submission, lq_suspect suspect, lq_error *err)
{
    if (find_suspect(submission, suspect.key))
        return 0;
    if (submission->suspects.count == MAX_SUSPECTS) {
        submission->has_more_suspects = true;
        return 0;
    }
    if (!(suspect.key.ptr = lq_macros_keep(submission->reader.macros, suspect.key, err)))
        return -1;
    return LQ_PUSH(&submission->suspects, suspect) ? 0 : lq_fail_memory(err);
}

int lq_submission_doubt(lq_reader *reader, const lq_statement *s, lq_error *err)
{
    lq_submission *submission = (lq_submission *)reader;
    lq_buf key = { 0 };

    if (s->op == LQ_OP_NONE || s->op == LQ_OP_COLON || s->name.len == 0)
        return 0;

    bool is_attribute = s->name.ptr[0] == '+' || s->name.ptr[0] == '-';

    lq_buf_printf(&key, "%s%.*s", is_attribute ? "MY." : "", LQ_STR_ARG(lq_str_from(s->name, is_attribute)));

    int rc = lq_buf_check(&key, err);

    if (rc == 0)
        rc = add_suspect(submission, (lq_suspect){ lq_buf_view(&key), s->place, reader->doubt }, err);
    lq_buf_free(&key);
    return rc;
}

static int gather(lq_submission *submission, lq_description *description, lq_error *err)
{
    const lq_definition *line;

    for (size_t i = 0; (line = lq_description_at(description, i)); i++) {
        lq_suspect suspect = { line->key, line->place, line->drew & LQ_DREW_DOUBTFUL };
        lq_str value = lq_description_raw(line);

        if (lq_list_has(LQ_STR("getenv get_env"), line->key) && value.len > 0 && !lq_is_word(value, "false"))
            suspect.doubt |= LQ_DREW_ENVIRONMENT;
        if (suspect.doubt != 0 && add_suspect(submission, suspect, err) < 0)
            return -1;
    }
    return 0;
}

/* Those of `ad` that `other` does not have alike. Requirements also changes with each request. */
static int add_differences(inquiry *in, const lq_ad *ad, const lq_ad *other, lq_error *err)
{
    for (size_t i = 0; i < lq_ad_count(ad); i++) {
        const lq_name *name = lq_ad_name_at(ad, i);

        if (lq_ad_attr_at(ad, i) != lq_ad_get(other, name) && lq_keyword_decides(name) &&
            !lq_is_word(lq_name_str(name), "Requirements") &&
            lq_names_add(&in->found, lq_name_str(name), err) < 0)
            return -1;
    }
    return 0;
}

/* A value that the keyword refuses shows nothing. */
static int try_value(inquiry *in, lq_str key, const char *value, lq_error *err)
{
    const lq_probe probe = { .first_only = true, .key = key, .value = lq_str_of(value) };
    lq_ads other = { 0 };
    int rc = lq_submission_probe_ads(in->submission, &in->run, &probe, in->store, &other, err);

    if (rc < 0 && err->code == LQ_E_INPUT)
        rc = 0;
    for (size_t i = 0; rc == 0 && i < other.count; i++)
        if ((rc = add_differences(in, in->plain.items[i], other.items[i], err)) == 0)
            rc = add_differences(in, other.items[i], in->plain.items[i], err);
    free(other.items);
    return rc;
}

static int examine(inquiry *in, lq_str key, lq_error *err)
{
    /* Between them, they are a value of each kind that a keyword takes. */
    static const char *const values[] = { "",  "7",     "true",      "false", "yes",        "no",
                                          "/", "a/b.c", "\"a=b c\"", "local", "docker://a", "always" };
    const lq_keyword *keyword = lq_keyword_find(key, true);
    bool is_attribute = lq_str_has_caseprefix(key, LQ_STR("MY."));
    lq_str own = is_attribute ? lq_str_from(key, strlen("MY."))
                              : lq_str_of(keyword && keyword->attr ? keyword->attr : "");

    if (own.len > 0 && lq_names_add(&in->found, own, err) < 0)
        return -1;
    for (size_t i = 0; i < LQ_COUNT(values); i++)
        if (try_value(in, key, values[i], err) < 0)
            return -1;
    return 0;
}

static int add_cause(const lq_suspect *suspect, lq_arena *arena, lq_texts *causes, lq_error *err)
{
    const char *source = suspect->doubt & LQ_DREW_MISSING       ? "a macro that the file does not define"
                         : suspect->doubt & LQ_DREW_ENVIRONMENT ? "the environment"
                         : suspect->doubt & LQ_DREW_CHANCE      ? "chance"
                         : suspect->doubt & LQ_DREW_CLOCK       ? "the date"
                                                                : "a pattern's matches or a command's output";
    lq_error text;

    lq_error_set(&text, LQ_E_INPUT, "%.*s depends on %s", LQ_STR_ARG(suspect->key), source);
    lq_place_fail(suspect->place, &text);

    const char *kept = lq_arena_text(arena, lq_str_of(text.message));

    return kept && LQ_PUSH(causes, kept) ? 0 : lq_fail_memory(err);
}

static int examine_all(inquiry *in, lq_arena *arena, lq_unsure *unsure, lq_error *err)
{
    if (in->submission->has_more_suspects)
        return lq_fail(err, LQ_E_INPUT, "more than %d lines depend on something outside the file",
                       MAX_SUSPECTS);
    for (size_t i = 0; i < in->submission->suspects.count; i++) {
        const lq_suspect *suspect = &in->submission->suspects.items[i];

        in->found.count = 0;
        if (examine(in, suspect->key, err) < 0 ||
            (in->found.count > 0 && add_cause(suspect, arena, &unsure->causes, err) < 0))
            return -1;
        for (size_t k = 0; k < in->found.count; k++)
            if (lq_names_add(&unsure->names, lq_name_str(in->found.items[k]), err) < 0)
                return -1;
    }
    return 0;
}

int lq_submission_unsure(lq_submission *submission, int32_t cluster, lq_arena *arena, lq_unsure *unsure,
                         lq_error *err)
{
    inquiry in = { submission,
                   { .first_cluster = cluster, .one_by_one = true, .allow_slips = true },
                   lq_store_new(err) };
    int rc = -1;

    if (in.store && lq_submission_probe(submission, &in.run, &(lq_probe){ .inspect = gather }, err) == 0 &&
        lq_submission_probe_ads(submission, &in.run, &(lq_probe){ .first_only = true }, in.store, &in.plain,
                                err) == 0)
        rc = examine_all(&in, arena, unsure, err);
    free(in.plain.items);
    free(in.found.items);
    lq_store_free(in.store);
    return rc;
}
