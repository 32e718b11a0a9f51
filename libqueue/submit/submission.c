/* Reading a submit file: the statements that it has beyond those of a configuration. */
#include "submit/submission.h"

#include <ctype.h>
#include <stdlib.h>

#include "config/functions.h"

enum { MAX_FILE = 64 << 20 };

static const lq_place command_line = { "the command line", 0 };

static bool holds(lq_str text, const char *part)
{
    return memmem(text.ptr, text.len, part, strlen(part)) != NULL;
}

/* What word processors and web pages put in place of plain characters. A lone ’ is an apostrophe. */
static void review(lq_reader *reader, const lq_statement *s)
{
    if (!memchr(s->line.ptr, '\xe2', s->line.len) && !memchr(s->line.ptr, '\xc2', s->line.len))
        return;
    if (holds(s->line, "“") || holds(s->line, "”") || holds(s->line, "„"))
        lq_macros_warn(reader->macros, s->place, "typographic quotes (“ ”) do not quote; type \" instead");
    if (holds(s->line, "‘") || holds(s->line, " ’") || holds(s->line, "=’"))
        lq_macros_warn(reader->macros, s->place, "typographic quotes (‘ ’) do not quote; type ' instead");
    if (holds(s->line, "\xc2\xa0") && !lq_str_has_caseprefix(s->value, LQ_STR("\xc2\xa0")))
        lq_macros_warn(reader->macros, s->place, "a non-breaking space does not count as a space");
}

static int read_limit(lq_description *description, const char *key, const char *other, int64_t *limit,
                      bool *given, lq_error *err)
{
    const lq_definition *found;
    lq_buf text = { 0 };
    int rc = lq_description_either(description, key, other, &text, &found, err);

    if (rc == 0 && found) {
        *given = true;
        rc = lq_text_to_int(lq_buf_cstr(&text), limit, err);
        if (rc == 0 || (rc > 0 && *limit > INT32_MAX))
            rc = lq_fail(err, LQ_E_INPUT, "%.*s must be a number of jobs, not '%s'", LQ_STR_ARG(found->key),
                         text.data);
    }
    lq_buf_free(&text);
    return rc < 0 ? -1 : 0;
}

static int decide_factory(lq_submission *submission, const lq_batch *batch, lq_error *err)
{
    lq_description *description = submission->description;
    lq_submit_size *size = &submission->size;
    bool by_default = false;
    int64_t idle;

    if (lq_config_bool(submission->site->config, "SUBMIT_FACTORY_JOBS_BY_DEFAULT", &by_default, err) < 0)
        return -1;
    size->factory = size->needs_factory =
        submission->source.factory || (by_default && lq_batch_jobs(batch) > 1);
    if (read_limit(description, "max_materialize", "JobMaterializeLimit", &submission->limit, &size->factory,
                   err) < 0 ||
        read_limit(description, "max_idle", "JobMaterializeMaxIdle", &idle, &size->factory, err) < 0)
        return -1;
    return read_limit(description, "materialize_max_idle", "JobMaterializeMaxIdle", &idle, &size->factory,
                      err);
}

/* Before HTCondor 25.14, a change of executable starts a new cluster. */
static int decide_cluster(lq_submission *submission, lq_batch *batch, lq_error *err)
{
    static const char *const keys[] = { "executable", "cmd" };
    lq_buf now = { 0 };

    for (size_t i = 0; i < LQ_COUNT(keys) && !lq_site_since(submission->site, 25, 14); i++) {
        const lq_definition *definition = lq_description_find(submission->description, lq_str_of(keys[i]));

        lq_buf_str(&now, definition ? lq_description_raw(definition) : LQ_STR(""));
        lq_buf_char(&now, '\n');
    }
    batch->starts_cluster = submission->size.clusters == 0 ||
                            !lq_str_equal(lq_buf_view(&now), lq_buf_view(&submission->executable));
    submission->size.clusters += batch->starts_cluster;
    submission->last_cluster = (batch->starts_cluster ? 0 : submission->last_cluster) + lq_batch_jobs(batch);
    if (submission->last_cluster > submission->size.largest_cluster)
        submission->size.largest_cluster = submission->last_cluster;
    lq_buf_free(&submission->executable);
    submission->executable = now;
    return lq_buf_check(&now, err);
}

/* They are read again for each of any number of statements, so they do not count against the reader's limits.
 */
static int read_appended(lq_submission *submission, lq_error *err)
{
    const lq_texts *lines = &submission->source.appended;
    lq_reader *reader = &submission->reader;
    size_t sources = reader->sources, bytes = reader->bytes;

    for (size_t i = 0; i < lines->count; i++)
        if (lq_reader_read_text(reader, lq_str_of(lines->items[i]), command_line, err) < 0)
            return -1;
    reader->sources = sources;
    reader->bytes = bytes;
    return 0;
}

static int parse_batch(lq_macros *macros, lq_batch *batch, lq_str arguments, lq_error *err)
{
    lq_buf text = { 0 };

    macros->drew = 0;

    int rc = lq_macros_expand(macros, arguments, &text, err);

    batch->doubt = macros->drew & LQ_DREW_DOUBTFUL;
    arguments = lq_buf_view(&text);
    if (rc == 0)
        rc = (arguments.ptr = lq_macros_keep(macros, arguments, err)) ? lq_batch_parse(batch, arguments, err)
                                                                      : -1;
    lq_buf_free(&text);
    return rc;
}

static int add_batch(lq_submission *submission, lq_str arguments, lq_place place, lq_lines *lines,
                     lq_error *err)
{
    const char *path = submission->source.path;
    lq_description *description = submission->description;

    if (!LQ_PUSH(&submission->batches,
                 ((lq_batch){ .place = place, .age = lq_description_age(description) })))
        return lq_fail_memory(err);

    lq_batch *batch = &submission->batches.items[submission->batches.count - 1];

    if (parse_batch(submission->reader.macros, batch, arguments, err) < 0 ||
        lq_batch_load(batch, description, lines, path && strcmp(path, "-") == 0, err) < 0 ||
        (submission->batches.count == 1 && decide_factory(submission, batch, err) < 0))
        return -1;
    if ((submission->size.jobs += lq_batch_jobs(batch)) >= INT32_MAX)
        return lq_fail(err, LQ_E_INPUT, "the jobs pass the limit of %d", INT32_MAX - 1);
    return lq_batch_jobs(batch) > 0 ? decide_cluster(submission, batch, err) : 0;
}

/* Where one queue statement is all that a file may have, it must also be the last line. */
static int check_rest(lq_submission *submission, lq_lines *lines, lq_error *err)
{
    lq_config *config = submission->site->config;
    bool prevented = false, allowed = true;
    lq_place place;
    lq_str line;

    if (lq_site_setting(submission->site, "SUBMIT_PREVENT_MULTI_QUEUE", &prevented, err) < 0 ||
        lq_config_bool(config, "SUBMIT_ALLOW_MULTIPLE_QUEUE_STATEMENTS", &allowed, err) < 0)
        return -1;
    if ((allowed && !prevented && !submission->size.factory) || !lq_lines_next(lines, &line, &place))
        return 0;
    lq_error_set(err, LQ_E_INPUT, "'%.*s' comes after the queue statement, which must be the last line%s",
                 LQ_STR_ARG(line),
                 submission->size.factory ? " when the schedd makes the jobs"
                 : allowed
                     ? "; to allow several, set _CONDOR_SUBMIT_PREVENT_MULTI_QUEUE=false in the environment"
                     : " while SUBMIT_ALLOW_MULTIPLE_QUEUE_STATEMENTS is false");
    submission->reader.placed = true;
    return lq_place_fail(place, err);
}

static int queue(lq_submission *submission, lq_lines *lines, lq_str arguments, lq_place place, lq_error *err)
{
    if (submission->reader.depth > 1)
        return lq_fail(err, LQ_E_INPUT, "a queue statement must be in the submit file itself");
    if (lq_lines_in_conditional(lines))
        return lq_fail(err, LQ_E_INPUT,
                       "a queue statement cannot be inside 'if'; set a macro there, and queue "
                       "after 'endif'");
    if (submission->source.queue)
        return lq_fail(err, LQ_E_INPUT,
                       "the file has a queue statement, so the command line cannot give one");
    if (read_appended(submission, err) < 0 || add_batch(submission, arguments, place, lines, err) < 0)
        return -1;
    return check_rest(submission, lines, err);
}

/* +Name = value sets an attribute, and -Name = takes one back. */
static int assign_attribute(lq_reader *reader, lq_lines *lines, lq_statement s, lq_error *err)
{
    lq_buf name = { 0 };

    if (s.name.ptr[0] == '-')
        s.value = LQ_STR("");
    lq_buf_printf(&name, "MY.%.*s", LQ_STR_ARG(lq_str_from(s.name, 1)));
    s.name = lq_buf_view(&name);

    int rc = lq_buf_check(&name, err) < 0 ? -1 : lq_reader_assign(reader, lines, &s, err);

    lq_buf_free(&name);
    return rc;
}

static int statement(lq_reader *reader, lq_lines *lines, const lq_statement *s, lq_error *err)
{
    const lq_str dag_words = LQ_STR("JOB PARENT VARS SCRIPT SUBDAG SPLICE FINAL SERVICE SUBMIT-DESCRIPTION");
    lq_str arguments;

    if (s->op == LQ_OP_COLON && lq_is_word(s->name, "use"))
        return lq_submit_use(reader, s, err);
    if (lq_queue_arguments(s->line, &arguments))
        return queue((lq_submission *)reader, lines, arguments, s->place, err);
    /* Stock needs no = in a line of -append. */
    if (s->op == LQ_OP_NONE && s->words.len > 0 && s->place.file == command_line.file)
        return lq_description_set(((lq_submission *)reader)->description, s->name, s->words, s->place, err);
    if (s->op == LQ_OP_NONE || s->op == LQ_OP_COLON || s->words.len > 0 || s->name.len == 0)
        return lq_fail(err, LQ_E_INPUT, "expected NAME = VALUE or a queue statement, not '%.*s'%s",
                       LQ_STR_ARG(s->line),
                       lq_list_has(dag_words, s->name) ? "; a DAG is for condor_submit_dag" : "");
    if (s->name.len > 1 && (s->name.ptr[0] == '+' || s->name.ptr[0] == '-'))
        return assign_attribute(reader, lines, *s, err);
    return lq_reader_assign(reader, lines, s, err);
}

static int read_assignments(lq_submission *submission, lq_error *err)
{
    const lq_texts *assignments = &submission->source.assignments;

    for (size_t i = 0; i < assignments->count; i++) {
        lq_str value = lq_str_of(assignments->items[i]), name;

        lq_str_cut(&value, '=', &name);
        review(&submission->reader,
               &(lq_statement){ .line = lq_str_of(assignments->items[i]), .place = command_line });
        if (lq_description_set(submission->description, lq_str_trim(name), lq_str_trim(value), command_line,
                               err) < 0)
            return lq_place_fail(command_line, err);
    }
    return 0;
}

/* From HTCondor 23.10 on, a file with no queue statement makes one job. */
static int add_missing_batch(lq_submission *submission, const char *name, lq_error *err)
{
    const char *given = submission->source.queue;
    lq_place place = given ? command_line : (lq_place){ name, 0 };
    lq_str arguments = LQ_STR("");

    if (given)
        lq_queue_arguments(lq_str_of(given), &arguments);
    else if (!lq_site_since(submission->site, 23, 10))
        return lq_fail(err, LQ_E_INPUT, "%s has no queue statement", name);
    if (read_appended(submission, err) < 0)
        return -1;
    return add_batch(submission, arguments, place, NULL, err) < 0 ? lq_place_fail(place, err) : 0;
}

static int read_all(lq_submission *submission, lq_error *err)
{
    const char *path = submission->source.path;
    bool is_file = path && strcmp(path, "-") != 0;
    const char *name = is_file ? path : "standard input";
    lq_buf text = { 0 };

    lq_description_set_file(submission->description, is_file ? path : "");

    int rc = read_assignments(submission, err);

    if (rc == 0 && path && (rc = lq_buf_read_text(&text, path, MAX_FILE, err)) == 0)
        rc = lq_reader_read_named(&submission->reader, &text, name, err);
    lq_buf_free(&text);
    return rc == 0 && submission->batches.count == 0 ? add_missing_batch(submission, name, err) : rc;
}

/* What `if version` compares with. */
static int find_version(const lq_site *site, const char **version, lq_error *err)
{
    *version = site->version ? strpbrk(site->version, "0123456789") : NULL;
    return *version ? 0 : lq_config_string(site->config, "CONDOR_VERSION", version, err);
}

void lq_pass_warnings(lq_macros *macros, lq_warner warner)
{
    lq_str rest = lq_buf_view(&macros->warnings), line;

    while (warner.warn && lq_str_next_line(&rest, &line)) {
        macros->warnings.data[line.ptr + line.len - macros->warnings.data] = '\0';
        warner.warn(warner.context, line.ptr);
    }
    macros->warnings.len = 0;
}

lq_submission *lq_submission_read(const lq_site *site, const lq_submit_source *source, lq_error *err)
{
    static const lq_dialect dialect = { statement, review, lq_submission_doubt };
    lq_submission *submission = calloc(1, sizeof *submission);
    int rc = -1;

    if (!submission) {
        (void)lq_fail_memory(err);
        return NULL;
    }
    submission->site = site;
    submission->source = *source;
    if ((submission->description = lq_description_new(site, err))) {
        submission->reader = (lq_reader){ lq_description_macros(submission->description), &dialect };
        rc = find_version(site, &submission->reader.version, err) < 0 ? -1 : read_all(submission, err);
        lq_pass_warnings(submission->reader.macros, source->warner);
    }
    if (rc == 0)
        return submission;
    lq_submission_free(submission);
    return NULL;
}

const lq_submit_size *lq_submission_size(const lq_submission *submission)
{
    return &submission->size;
}

void lq_submission_free(lq_submission *submission)
{
    if (!submission)
        return;
    for (size_t i = 0; i < submission->batches.count; i++)
        lq_batch_free(&submission->batches.items[i]);
    free(submission->batches.items);
    free(submission->suspects.items);
    lq_buf_free(&submission->executable);
    lq_description_free(submission->description);
    free(submission);
}
