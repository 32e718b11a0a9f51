#include "qedit/request.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    CONSTRAINT = 1,
    OWNER,
    JOBIDS,
    EDITS,
    UNSET,
    NO_DERIVE,
    FORCE,
    DRY_RUN,
    VERBOSE,
    JSON,
    FORWARD,
    NAME,
    POOL,
    JOBADS
};

const struct option_spec qedit_options[] = {
    { CONSTRAINT, "constraint", 1, "EXPR", false, "Edit your jobs for which EXPR is true" },
    { OWNER, "owner", 1, "OWNER", false, "Edit OWNER's jobs" },
    { JOBIDS, "jobids", 1, "LIST", false, "Edit those of these jobs that exist; - reads the list" },
    { EDITS, "edits", 2, "FILE", true, "Take the edits from FILE or -; -edits:FORM names its form" },
    { UNSET, "unset", 3, "ATTR", false, "Remove ATTR" },
    { NO_DERIVE, "no-derive", 4, NULL, false, "Leave Requirements and RequireGPUs as they are" },
    { FORCE, "force", 4, NULL, false, "Accept a likely slip, or a guess at submit's clauses" },
    { DRY_RUN, "dry-run", 3, NULL, false, "Show the changes and check permission; change nothing" },
    { VERBOSE, "verbose", 4, NULL, false, "Show all changes, also when not on a terminal" },
    { JSON, "json", 2, NULL, false, "Show the changes as JSON" },
    { FORWARD, "forward", 3, NULL, false, "Pass the changes on to running jobs' shadows" },
    { NAME, "name", 1, "SCHEDD", false, "Use this schedd" },
    { POOL, "pool", 1, "COLLECTOR", false, "Find the schedd through this collector" },
    { JOBADS, "jobads", 4, "FILE", true, "Show what the edit would do to the ads in FILE or -" },
    { OPTION_LACKING, "debug", 1, NULL, true, NULL },
    { OPTION_LACKING, "diagnostic", 4, NULL, true, NULL },
    { 0 },
};

/* As in stock, the first bare word is a job id or an owner, and all after the ids are edits. */
static int take_jobs(struct request *request, const char *word, lq_error *err)
{
    if (!isdigit((unsigned char)word[0])) {
        request->expect = EXPECT_EDITS;
        request->owner = word;
        return selection_add_owner(&request->selection, word, err);
    }
    request->expect = EXPECT_IDS_OR_EDITS;
    if (selection_add_ids(&request->selection, word, err) < 0)
        return -1;

    /* A range may have gaps, and so may a list; but one job that is not there is a slip. */
    const char *dot = strchr(word, '.');

    return dot && dot[1] && !strpbrk(word, "-, ") ? lq_ids_parse(&request->required, lq_str_of(word), err)
                                                  : 0;
}

/* As in `RequestMemory 4 GB`, where the unit would be taken for the next attribute. */
static bool is_split_size(lq_str name, const char *value, const char *next)
{
    lq_buf joined = { 0 }, number = { 0 };

    lq_buf_printf(&joined, "%s %s", value, next);
    lq_request_number(name, lq_buf_view(&joined), &number);

    bool split = *next && number.len > 0;

    lq_buf_free(&joined);
    lq_buf_free(&number);
    return split;
}

static int take_edit(struct cli *cli, struct request *request, const char *word, lq_error *err)
{
    const char *equals = strchr(word, '='), *value = equals ? equals + 1 : *cli->args;
    lq_str name = { word, strcspn(word, "=") };

    if (request->owner && request->edit.count == 0 && !isalpha((unsigned char)word[0]) &&
        !strchr("_+", word[0]))
        return cli_usage_error(
            cli, err,
            "%s is taken for an owner, and %s is no attribute; the jobs come first, as in: 12 %s %s",
            request->owner, word, request->owner, word);
    request->expect = EXPECT_EDITS;
    if (!equals && (!value || cli_is_option(cli, value)))
        return cli_usage_error(cli, err, "%s needs a value", word);
    if (!equals && strcmp(value, "=") == 0)
        return cli_usage_error(cli, err, "write %s VALUE or %s=VALUE, with no = between spaces", word, word);
    cli->args += !equals;
    if (*cli->args && is_split_size(name, value, *cli->args))
        return cli_usage_error(cli, err, "write the size as one word: %s%s", value, *cli->args);
    return lq_edit_set(&request->edit, name, lq_str_of(value), err);
}

static int take_bare(struct cli *cli, struct request *request, const char *word, lq_error *err)
{
    if (request->expect == EXPECT_JOBS && strchr(word, '='))
        return cli_usage_error(cli, err, "say which jobs to edit before %s", word);
    if (request->expect == EXPECT_JOBS ||
        (request->expect == EXPECT_IDS_OR_EDITS && isdigit((unsigned char)word[0])))
        return take_jobs(request, word, err);
    return take_edit(cli, request, word, err);
}

static int check_argument(struct cli *cli, struct request *request, const struct word *word, lq_error *err)
{
    if (!word->value || word->value[0] != '-' || word->id == CONSTRAINT)
        return 0;
    if (word->value[1] || (word->id != JOBIDS && word->id != EDITS && word->id != JOBADS))
        return cli_usage_error(cli, err, "%s needs an argument, not %s", word->text, word->value);
    if (request->input_taken)
        return cli_usage_error(cli, err, "only one option can read standard input");
    request->input_taken = true;
    return 0;
}

static int take_selection(struct cli *cli, struct request *request, const struct word *word, lq_error *err)
{
    request->expect = EXPECT_EDITS;
    if (word->id == CONSTRAINT)
        return selection_add_constraint(&request->selection, word->value, err);
    if (word->id == JOBIDS)
        return selection_add_ids(&request->selection, word->value, err);
    /* Stock wants jobs that belong to both, and so edits none; we must not edit those of either. */
    if (request->selection.owners.len > 0)
        return cli_usage_error(cli, err, "name one owner only");
    return selection_add_owner(&request->selection, word->value, err);
}

static int take_word(struct cli *cli, const struct word *word, void *context, lq_error *err)
{
    struct request *request = context;
    bool *const flags[JOBADS + 1] = {
        [NO_DERIVE] = &request->edit.no_derive, [FORCE] = &request->edit.force,
        [FORWARD] = &request->edit.forward,     [DRY_RUN] = &request->dry_run,
        [VERBOSE] = &request->verbose,          [JSON] = &request->json,
    };
    lq_form form = LQ_FORM_AUTO;

    if (check_argument(cli, request, word, err) < 0 ||
        (word->suffix && lq_form_parse(word->suffix, &form, err) < 0))
        return -1;
    switch (word->id) {
    case WORD_BARE:
        return take_bare(cli, request, word->text, err);
    case CONSTRAINT:
    case OWNER:
    case JOBIDS:
        return take_selection(cli, request, word, err);
    case EDITS:
        return lq_edit_read(&request->edit, word->value, form, err);
    case UNSET:
        return lq_edit_unset(&request->edit, lq_str_of(word->value), err);
    case NAME:
        request->name = word->value;
        return 0;
    case POOL:
        request->pool = word->value;
        return 0;
    case JOBADS:
        request->jobads = word->value;
        request->jobads_form = form;
        request->dry_run = true;
        return 0;
    default:
        *flags[word->id] = true;
        return 0;
    }
}

int qedit_request_parse(struct cli *cli, struct request *request, lq_error *err)
{
    if (!(request->edit.store = lq_store_new(err)))
        return -1;

    int rc = cli_parse(cli, take_word, request, err);

    if (rc != 0)
        return rc;
    if (request->expect == EXPECT_JOBS)
        return cli_usage_error(cli, err, "say which jobs to edit: ids, an owner or -constraint");
    if (request->edit.count == 0)
        return cli_usage_error(cli, err, "say what to change after the jobs, as in: 12 request_memory=4GB");
    lq_ids_normalize(&request->selection.ids);
    return lq_edit_check(&request->edit, err);
}

void qedit_request_free(struct request *request)
{
    selection_free(&request->selection);
    free(request->required.items);
    free(request->edit.items);
    lq_store_free(request->edit.store);
}
