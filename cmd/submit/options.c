/* submit's command line. */
#include <errno.h>
#include <stdlib.h>

#include "queue/expr.h"
#include "submit/request.h"

enum {
    APPEND = 1,
    QUEUE,
    ITERATE,
    TABLE,
    BATCH_NAME,
    BATCH_ID,
    SOURCE,
    DUMP,
    DRY_RUN,
    CHECK,
    SLOTADS,
    FORCE,
    FACTORY,
    MAX_JOBS,
    SINGLE_CLUSTER,
    DISABLE,
    ALLOW_CRLF,
    UNUSED,
    NAME,
    REMOTE,
    POOL,
    SPOOL,
    INTERACTIVE,
    TERSE,
    VERBOSE,
    JSON,
    DEBUG
};

const struct option_spec submit_options[] = {
    { APPEND, "append", 1, "LINE", false, "Add this line before the queue statement", OFFER_KEYWORD },
    { QUEUE, "queue", 1, "WORDS...", false, "The queue statement, for a file that has none" },
    { ITERATE, "iterate", 2, "WORDS..." },
    { TABLE, "table", 5, "FILE", .offers = OFFER_FILE },
    { BATCH_NAME, "batch-name", 1, "NAME", false, "Name the batch" },
    { BATCH_ID, "batch-id", 7, "ID", false, "Give the batch an id" },
    { SOURCE, "file", 2, "FILE", false, "The submit file, whatever its name", OFFER_FILE },
    { DUMP, "dump", 2, "FILE", false, "Queue nothing: write the ads to FILE, or - for the screen",
      OFFER_FILE },
    { DRY_RUN, "dry-run", 3, "FILE", true, "The same, with the checks of a real submission", OFFER_FILE },
    { CHECK, "check", 2, NULL, false, "Queue nothing: say whether the jobs would run, and where" },
    { SLOTADS, "slotads", 2, "FILE", true, "With -check, read the slots from a file or URL", OFFER_FILE },
    { FORCE, "force", 2, NULL, false, "Queue jobs whose requests look mistyped" },
    { FACTORY, "factory", 2, NULL, false, "Let the schedd make the jobs" },
    { FACTORY, "generator", 1 },
    { MAX_JOBS, "maxjobs", 3, "N", false, "Refuse more than N jobs" },
    { SINGLE_CLUSTER, "single-cluster", 3, NULL, false, "Refuse more than one cluster" },
    { DISABLE, "disable", 1, NULL, false, "Do not check input and output files" },
    { ALLOW_CRLF, "allow-crlf-script", 8, NULL, false, "Accept a script with Windows line ends" },
    { UNUSED, "unused", 1, NULL, false, "Turn warnings of unused lines off, or on again" },
    { NAME, "name", 1, "SCHEDD", false, "Submit to this schedd", OFFER_SCHEDD },
    { NAME, "address", 2, "ADDRESS" },
    { POOL, "pool", 2, "HOST", false, "Find it through this collector" },
    { REMOTE, "remote", 1, "SCHEDD", .offers = OFFER_SCHEDD },
    { SPOOL, "spool", 1 },
    { INTERACTIVE, "interactive", 1 },
    { TERSE, "terse", 3, NULL, false, "Print only the ranges of job ids" },
    { VERBOSE, "verbose", 1, NULL, false, "Print each job's ad" },
    { JSON, "json", 1, NULL, false, "Print the ads, the ids or the check as JSON" },
    { DEBUG, "debug", 2, NULL, true, "Trace the exchanges with the daemons" },
    { OPTION_LACKING, "capabilities", 3 },
    { OPTION_LACKING, "digest", 6 },
    { OPTION_LACKING, "force-mpi-universe", 7 },
    { 0 },
};

/* Move the text into the request. */
static const char *keep(struct submit_request *request, lq_buf *text, lq_error *err)
{
    const char *kept = text->failed ? NULL : lq_arena_text(&request->texts, lq_buf_view(text));

    lq_buf_free(text);
    if (!kept)
        (void)lq_fail_memory(err);
    return kept;
}

static int push(lq_texts *texts, const char *text, lq_error *err)
{
    return !text ? -1 : LQ_PUSH(texts, text) ? 0 : lq_fail_memory(err);
}

static int set_queue(struct cli *cli, struct submit_request *request, const char *statement, lq_error *err)
{
    if (request->source.queue)
        return cli_usage_error(cli, err, "the command line can give only one queue statement");
    return (request->source.queue = statement) ? 0 : -1;
}

/* It takes words up to the next option, so that the shell may expand patterns; a lone - is the last. */
static int take_queue(struct cli *cli, struct submit_request *request, const struct word *word, lq_error *err)
{
    lq_buf text = { 0 };
    bool more = word->id != TABLE;

    if (word->value[0] == '-' || word->value[0] == '\0')
        return cli_usage_error(cli, err, "%s needs the rest of a queue statement", word->text);
    lq_buf_printf(&text, "queue %s%s", more ? "" : "from table ", word->value);
    while (more && *cli->args && ((more = (*cli->args)[0] != '-') || (*cli->args)[1] == '\0'))
        lq_buf_printf(&text, " %s", *cli->args++);
    return set_queue(cli, request, keep(request, &text, err), err);
}

static bool parse_number(const char *text, size_t len, int64_t least, int64_t *value)
{
    char *end;

    *value = strtoll(text, &end, 10);
    return len > 0 && end == text + len && *value >= least && *value <= INT32_MAX / 2;
}

static int take_qualifiers(struct submit_request *request, const char *suffix, lq_error *err)
{
    const lq_str cluster = LQ_STR("cluster=");
    int64_t id;

    for (lq_str rest = lq_str_of(suffix), word; lq_str_next_item(&rest, ",", &word);) {
        if (lq_is_word(word, "full"))
            request->whole_ads = true;
        else if (lq_is_word(word, "digest"))
            request->show_digest = true;
        else if (lq_str_has_caseprefix(word, cluster) &&
                 parse_number(word.ptr + cluster.len, word.len - cluster.len, 1, &id))
            request->run.first_cluster = (int32_t)id;
        else
            return lq_fail(err, LQ_E_INPUT, "htq lacks -dry-run:%.*s; it has full, digest and cluster=N",
                           LQ_STR_ARG(word));
    }
    return 0;
}

static int take_mode(struct cli *cli, struct submit_request *request, const struct word *word, lq_error *err)
{
    enum submit_mode mode = word->id == DUMP    ? SUBMIT_DUMP
                            : word->id == CHECK ? SUBMIT_CHECK
                                                : SUBMIT_DRY_RUN;

    if (request->mode != SUBMIT_QUEUE && request->mode != mode)
        return cli_usage_error(cli, err, "give only one of -dump, -dry-run and -check");
    if (word->value && word->value[0] == '-' && word->value[1] != '\0')
        return cli_usage_error(cli, err, "a file, or - for standard output, must follow %s", word->text);
    request->mode = mode;
    request->target = word->value;
    return word->suffix ? take_qualifiers(request, word->suffix, err) : 0;
}

static int take_source(struct cli *cli, struct submit_request *request, const char *path, lq_error *err)
{
    if (request->source.path)
        return cli_usage_error(cli, err, "%s and %s are both submit files; give one at a time",
                               request->source.path, path);
    request->source.path = path;
    return 0;
}

/* The options that only set a field. */
static void take_plain(struct submit_request *request, const struct word *word)
{
    bool *const flags[] = {
        [FORCE] = &request->run.allow_slips,
        [FACTORY] = &request->source.factory,
        [SINGLE_CLUSTER] = &request->single_cluster,
        [DISABLE] = &request->run.skip_data_files,
        [ALLOW_CRLF] = &request->run.allow_crlf,
        [REMOTE] = &request->run.spool,
        [SPOOL] = &request->run.spool,
        [INTERACTIVE] = &request->run.interactive,
        [JSON] = &request->json,
        [DEBUG] = NULL,
    };
    const char **const texts[] = {
        [BATCH_NAME] = &request->batch_name,
        [BATCH_ID] = &request->batch_id,
        [NAME] = &request->name,
        [REMOTE] = &request->name,
        [POOL] = &request->slots.pool,
        [SLOTADS] = &request->slots.slotads,
        [DEBUG] = NULL,
    };

    if (flags[word->id])
        *flags[word->id] = true;
    if (texts[word->id])
        *texts[word->id] = word->value;
    if (word->id == TERSE || word->id == VERBOSE) {
        request->terse = word->id == TERSE;
        request->verbose = word->id == VERBOSE;
    }
    request->toggle_unused = request->toggle_unused != (word->id == UNUSED);
}

static int take_word(struct cli *cli, const struct word *word, void *context, lq_error *err)
{
    struct submit_request *request = context;

    switch (word->id) {
    case WORD_BARE:
        if (strchr(word->text, '='))
            return push(&request->source.assignments, word->text, err);
        return take_source(cli, request, word->text, err);
    case SOURCE:
        return take_source(cli, request, word->value, err);
    case APPEND:
        if (lq_is_queue_statement(lq_str_of(word->value)))
            return set_queue(cli, request, word->value, err);
        return push(&request->source.appended, word->value, err);
    case QUEUE:
    case ITERATE:
    case TABLE:
        return take_queue(cli, request, word, err);
    case DUMP:
    case DRY_RUN:
    case CHECK:
        return take_mode(cli, request, word, err);
    case MAX_JOBS:
        if (!parse_number(word->value, strlen(word->value), -1, &request->max_jobs))
            return cli_usage_error(cli, err, "-maxjobs needs a number, not '%s'", word->value);
        return 0;
    case DEBUG:
        cli_debug(cli);
        return 0;
    default:
        take_plain(request, word);
        return word->suffix ? lq_form_parse(word->suffix, &request->slots.form, err) : 0;
    }
}

/* These come last, so that they win over the file. */
static int append_string(struct submit_request *request, const char *attribute, const char *value,
                         lq_error *err)
{
    lq_buf line = { 0 };

    if (!value)
        return 0;
    if (strpbrk(value, "\r\n"))
        return lq_fail(err, LQ_E_INPUT, "a batch's name or id must be one line");
    lq_buf_printf(&line, "MY.%s = ", attribute);
    if (value[0] == '"')
        lq_buf_text(&line, value);
    else
        lq_value_print(&line, &(lq_value){ .type = LQ_STRING, .string = lq_str_of(value) }, LQ_SYNTAX_OLD);
    return push(&request->source.appended, keep(request, &line, err), err);
}

/* `submit -dump job.sub` can only mean that job.sub is the input. */
static void settle_files(struct submit_request *request)
{
    lq_submit_source *source = &request->source;

    if (!source->path && request->target && strcmp(request->target, "-") != 0) {
        source->path = request->target;
        request->target = "-";
    }
    if (source->path && strcmp(source->path, "-") == 0 && !request->terse)
        request->verbose = true;
    if (!source->path && !(source->queue && source->assignments.count + source->appended.count > 0))
        source->path = "-";
}

int submit_parse(struct cli *cli, struct submit_request *request, lq_error *err)
{
    request->run.first_cluster = 1;

    int rc = cli_parse(cli, take_word, request, err);

    if (rc != 0)
        return rc;
    if (request->mode == SUBMIT_QUEUE && (request->run.spool || request->run.interactive))
        return lq_fail(err, LQ_E_INPUT, "htq cannot queue %s; use condor_submit",
                       request->run.spool ? "spooled jobs (-spool, -remote)" : "interactive jobs");
    if (request->slots.slotads && request->mode != SUBMIT_CHECK)
        return cli_usage_error(cli, err, "-slotads is for -check");
    settle_files(request);
    if (request->run.interactive && push(&request->source.appended, "MY.InteractiveJob = true", err) < 0)
        return -1;
    if (append_string(request, "JobBatchName", request->batch_name, err) < 0)
        return -1;
    return append_string(request, "JobBatchId", request->batch_id, err);
}

void submit_request_free(struct submit_request *request)
{
    free(request->source.assignments.items);
    free(request->source.appended.items);
    lq_arena_free(&request->texts);
}
