#include "qedit/request.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    CONSTRAINT = 1,
    OWNER,
    JOBIDS,
    HELD_FOR,
    EDITS,
    UNSET,
    REQUIRE,
    UNREQUIRE,
    CAP,
    EDITOR,
    UNDO,
    CHUNK,
    DEBUG,
    JOBADS,
    SLOTADS,
    FROM,
    NAME,
    POOL,
    REPAIR,
    EVAL,
    RELEASE,
    HISTORY,
    NO_DERIVE,
    NO_JOURNAL,
    FORCE,
    YES,
    DRY_RUN,
    VERBOSE,
    JSON,
    FORWARD,
    OPTIONS
};

const struct option_spec qedit_options[] = {
    { CONSTRAINT, "constraint", 1, "EXPR", false, "Edit your jobs for which EXPR is true",
      OFFER_JOB_ATTRIBUTE },
    { OWNER, "owner", 1, "OWNER", false, "Edit OWNER's jobs", OFFER_OWNER },
    { JOBIDS, "jobids", 1, "LIST", false, "Edit those of these jobs that exist; - reads the list",
      OFFER_JOB },
    { HELD_FOR, "held-for", 4, "memory|disk", false, "Edit your jobs that outgrew their request",
      OFFER_CHOICE },
    { EDITS, "edits", 2, "FILE", true, "Take the edits from FILE, a URL or -", OFFER_FILE },
    { UNSET, "unset", 3, "ATTR", false, "Remove ATTR", OFFER_JOB_ATTRIBUTE },
    { REQUIRE, "require", 3, "EXPR", false, "Add a clause of your own to Requirements",
      OFFER_SLOT_ATTRIBUTE },
    { UNREQUIRE, "unrequire", 3, "EXPR", false, "Take one away", OFFER_SLOT_ATTRIBUTE },
    { FROM, "from", 2, "FILE", false, "Bring the jobs in line with a corrected submit file", OFFER_FILE },
    { REPAIR, "repair", 3, NULL, false, "Make Requirements agree with the requests again" },
    { EDITOR, "editor", 5, NULL, true, "Edit the attributes in $VISUAL or $EDITOR" },
    { EVAL, "eval", 2, NULL, false, "Store each job's present value of a formula" },
    { CAP, "cap", 2, "VALUE", false, "Raise the value no further than this" },
    { RELEASE, "release", 3, NULL, false, "Release the held jobs that were edited" },
    { HISTORY, "history", 2, NULL, false, "List your edits" },
    { UNDO, "undo", 3, NULL, false, "Take back the last edit, or with a number that one", OFFER_EDIT },
    { DRY_RUN, "dry-run", 3, NULL, false, "Show the changes and check permission; change nothing" },
    { VERBOSE, "verbose", 4, NULL, false, "Show all changes, also when not on a terminal" },
    { JSON, "json", 2, NULL, false, "Answer in JSON" },
    { YES, "yes", 1, NULL, false, "Do not ask before a wide edit" },
    { FORCE, "force", 4, NULL, false, "Accept a likely slip, a guess, or a value that has changed" },
    { CHUNK, "chunk", 2, "N", false, "Edit N jobs at a time, with pauses" },
    { NO_DERIVE, "no-derive", 4, NULL, false, "Leave Requirements and RequireGPUs as they are" },
    { NO_JOURNAL, "no-journal", 4, NULL, false, "Keep no record, so that there is no undo" },
    { FORWARD, "forward", 3, NULL, false, "Pass the changes on to running jobs' shadows" },
    { NAME, "name", 1, "SCHEDD", false, "Use this schedd", OFFER_SCHEDD },
    { POOL, "pool", 1, "COLLECTOR", false, "Find the schedd through this collector" },
    { JOBADS, "jobads", 4, "FILE", true, "Show what the edit would do to the ads in FILE", OFFER_FILE },
    { SLOTADS, "slotads", 4, "FILE", true, "Count the slots in FILE for -dry-run", OFFER_FILE },
    { DEBUG, "debug", 1, NULL, true, "Trace the exchanges with the daemons" },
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
    lq_str name = { word, strcspn(word, "=") }, unit_of = name;

    unit_of.len -= name.len > 1 && strchr("+-", word[name.len - 1]);

    if (request->owner && lq_edit_is_empty(&request->edit) && !isalpha((unsigned char)word[0]) &&
        !strchr("_+", word[0]))
        return cli_usage_error(
            cli, err,
            "%s is taken for an owner, and %s is no attribute; the jobs come first, as in: 12 %s %s",
            request->owner, word, request->owner, word);
    request->expect = EXPECT_EDITS;
    if (!equals && (!value || cli_is_option(cli, value)))
        return cli_usage_error(cli, err, "%s needs a value", word);
    if (!equals && lq_list_has(LQ_STR("= += -= *= /="), lq_str_of(value)))
        return cli_usage_error(cli, err, "write %s%sVALUE as one word, with no spaces around %s", word, value,
                               value);
    cli->args += !equals;
    request->edit.origin = request->done + 1;
    if (*cli->args && is_split_size(unit_of, value, *cli->args))
        return cli_usage_error(cli, err, "write the size as one word: %s%s", value, *cli->args);
    return lq_edit_set(&request->edit, name, lq_str_of(value), err);
}

/* The shell's selection, and options that select, leave the bare words to the edits. */
static bool names_jobs(const struct cli *cli, const struct request *request, const char *word)
{
    if (isdigit((unsigned char)word[0]))
        return request->expect != EXPECT_EDITS;
    return request->expect == EXPECT_JOBS && !strchr(word, '=') && !selection_has_default(cli);
}

static int check_argument(struct cli *cli, struct request *request, const struct word *word, lq_error *err)
{
    if (!word->value || word->value[0] != '-' || word->id == CONSTRAINT || word->id == CAP)
        return 0;
    if (word->value[1] ||
        (word->id != JOBIDS && word->id != EDITS && word->id != JOBADS && word->id != SLOTADS))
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
    if (word->id == HELD_FOR)
        return selection_add_held_for(&request->selection, word->value, err);
    if (word->id == JOBIDS)
        return selection_add_ids(&request->selection, word->value, err);
    /* Stock wants jobs that belong to both, and so edits none; we must not edit those of either. */
    if (request->selection.owners.len > 0)
        return cli_usage_error(cli, err, "name one owner only");
    return selection_add_owner(&request->selection, word->value, err);
}

static int take_number(struct cli *cli, const char *option, const char *text, int64_t *number, lq_error *err)
{
    char *end;

    *number = strtoll(text, &end, 10);
    if (*end || *number <= 0 || *number > INT32_MAX)
        return cli_usage_error(cli, err, "%s takes a whole number above 0, not %s", option, text);
    return 0;
}

static int take_cap(struct request *request, const char *value, lq_error *err)
{
    if (request->edit.all.count > 0 || request->late_cap)
        return lq_edit_cap(&request->edit, lq_str_of(value), err);
    request->late_cap = value;
    return 0;
}

static int take_option(struct cli *cli, struct request *request, const struct word *word, lq_error *err)
{
    lq_edit *edit = &request->edit;
    lq_form form = LQ_FORM_AUTO;

    switch (word->id) {
    case EDITS:
        return word->suffix && lq_form_parse(word->suffix, &form, err) < 0
                   ? -1
                   : lq_edit_read(edit, word->value, form, err);
    case UNSET:
        return lq_edit_unset(edit, lq_str_of(word->value), err);
    case REQUIRE:
        return lq_edit_require(edit, lq_str_of(word->value), err);
    case UNREQUIRE:
        return lq_edit_unrequire(edit, lq_str_of(word->value), err);
    case CAP:
        return take_cap(request, word->value, err);
    case CHUNK:
        return take_number(cli, word->text, word->value, &request->chunk, err);
    case UNDO:
        return *cli->args && **cli->args != '-'
                   ? take_number(cli, word->text, *cli->args++, &request->undo_number, err)
                   : 0;
    case EDITOR:
        request->kept_text = word->suffix;
        return 0;
    case JOBADS:
    case SLOTADS:
        request->dry_run = true;
        return word->suffix
                   ? lq_form_parse(word->suffix,
                                   word->id == JOBADS ? &request->jobads_form : &request->slotads_form, err)
                   : 0;
    case DEBUG:
        cli_debug(cli);
        return 0;
    default:
        return 0;
    }
}

static void add_words(lq_buf *out, char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        lq_buf_char(out, ' ');
        cli_quote(out, lq_str_of(words[i]));
    }
}

static int take_word(struct cli *cli, const struct word *word, void *context, lq_error *err)
{
    struct request *request = context;
    lq_edit *edit = &request->edit;
    bool *const flags[OPTIONS] = {
        [REPAIR] = &edit->repair,       [EVAL] = &edit->evaluate,
        [RELEASE] = &edit->releases,    [FORCE] = &edit->force,
        [NO_DERIVE] = &edit->no_derive, [FORWARD] = &edit->forward,
        [UNDO] = &request->undo,        [HISTORY] = &request->history,
        [EDITOR] = &request->editor,    [YES] = &request->yes,
        [DRY_RUN] = &request->dry_run,  [VERBOSE] = &request->verbose,
        [JSON] = &request->json,        [NO_JOURNAL] = &request->no_journal,
    };
    const char **const texts[OPTIONS] = {
        [FROM] = &request->from,     [NAME] = &request->name,       [POOL] = &request->pool,
        [JOBADS] = &request->jobads, [SLOTADS] = &request->slotads,
    };
    bool bare = word->id == WORD_BARE,
         selects = bare ? names_jobs(cli, request, word->text) : word->id <= HELD_FOR;
    int rc = check_argument(cli, request, word, err);

    edit->origin = 0;
    if (flags[word->id])
        *flags[word->id] = true;
    if (texts[word->id])
        *texts[word->id] = word->value;
    if (rc == 0 && bare)
        rc = selects ? take_jobs(request, word->text, err) : take_edit(cli, request, word->text, err);
    else if (rc == 0)
        rc = (selects ? take_selection : take_option)(cli, request, word, err);

    size_t read = (size_t)(cli->args - request->words);

    if (!selects && word->id != DRY_RUN)
        add_words(&request->rest, request->words + request->done, read - request->done);
    request->done = read;
    return rc;
}

static int check_modes(struct cli *cli, const struct request *request, lq_error *err)
{
    const lq_edit *edit = &request->edit;
    int modes = !lq_edit_is_empty(edit) + (request->from != NULL) + request->editor + request->undo +
                request->history;

    if (modes == 0)
        return cli_usage_error(cli, err,
                               selection_is_empty(&request->selection) && !selection_has_default(cli)
                                   ? "say which jobs to edit: ids, an owner or -constraint"
                                   : "say what to change after the jobs, as in: 12 request_memory=4GB");
    if (modes > 1)
        return cli_usage_error(cli, err,
                               "-from, -editor, -undo and -history each stand alone, with no other edit");
    if (edit->repair && edit->no_derive)
        return cli_usage_error(cli, err, "-repair is all about deriving, so it cannot go with -no-derive");
    if ((request->undo || request->history) && (!selection_is_empty(&request->selection) || request->jobads))
        return cli_usage_error(cli, err, "-undo and -history take no jobs: the journal says which they are");
    return 0;
}

static int complete_selection(struct cli *cli, struct request *request, lq_error *err)
{
    struct selection *selection = &request->selection;

    if (request->undo || request->history)
        return 0;
    if (selection_is_empty(selection) && request->edit.all.count == 0 &&
        lq_edit_own_ids(&request->edit, &selection->ids, err) < 0)
        return -1;
    if (selection_default(selection, cli, err) < 0)
        return -1;
    lq_ids_normalize(&selection->ids);
    /* Only a repair, which finds its jobs by itself, may look at them all. */
    if (!selection_is_empty(selection) ||
        (request->edit.repair && request->edit.all.count == 0 && !lq_edit_needs_site(&request->edit)))
        return 0;
    return cli_usage_error(cli, err, "say which jobs to edit: ids, an owner or -constraint");
}

int qedit_request_parse(struct cli *cli, struct request *request, lq_error *err)
{
    request->words = cli->args;
    if (!(request->edit.store = lq_store_new(err)))
        return -1;

    int rc = cli_parse(cli, take_word, request, err);

    if (rc != 0)
        return rc;
    if (check_modes(cli, request, err) < 0 || complete_selection(cli, request, err) < 0 ||
        (request->late_cap && lq_edit_cap(&request->edit, lq_str_of(request->late_cap), err) < 0))
        return -1;
    return lq_buf_check(&request->rest, err);
}

void qedit_request_free(struct request *request)
{
    selection_free(&request->selection);
    free(request->required.items);
    lq_buf_free(&request->rest);
    lq_edit_free(&request->edit);
    lq_store_free(request->edit.store);
}

void qedit_print_command(lq_buf *out, const struct request *request, bool fixed)
{
    const char *name = request->edit.fix.name, *text = request->edit.fix.text;
    char op = request->edit.fix.op;

    lq_buf_text(out, HTQ_PROGRAM_PREFIX "qedit");
    for (size_t i = 0; request->words[i]; i++) {
        if (!fixed || i + 1 != request->edit.fix.origin) {
            add_words(out, &request->words[i], 1);
            continue;
        }

        bool is_pair = !strchr(request->words[i], '=');

        lq_buf_printf(out, " %s", name);
        if (op)
            lq_buf_printf(out, op == '*' ? "\\%c" : "%c", op);
        lq_buf_char(out, is_pair && !op ? ' ' : '=');
        cli_quote(out, lq_str_of(text));
        i += is_pair;
    }
}
