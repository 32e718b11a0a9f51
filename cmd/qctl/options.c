/* qctl's command line. Whatever looks like a slip that would widen the selection is refused. */
#include <ctype.h>
#include <stdlib.h>

#include "qctl/qctl.h"

enum {
    CONSTRAINT = 1,
    OWNER,
    JOBIDS,
    HELD_FOR,
    REASON,
    SUBCODE,
    NAME,
    POOL,
    DEBUG,
    ALL,
    HELD,
    FORCEX,
    DRY_RUN,
    YES,
    JSON,
    TOTALS
};

const struct option_spec qctl_options[] = {
    { CONSTRAINT, "constraint", 1, "EXPR", false, "Only jobs for which EXPR is true", OFFER_JOB_ATTRIBUTE },
    { OWNER, "owner", 1, "OWNER", false, "OWNER's jobs", OFFER_OWNER },
    { JOBIDS, "jobids", 1, "LIST", false, "Those of these jobs that exist; - reads the list", OFFER_JOB },
    { ALL, "all", 1, NULL, false, "Every job in the queue, as far as you may" },
    { HELD, "held", 3, NULL, false, "Only held jobs" },
    { HELD, "hold", 3, NULL, false, NULL },
    { HELD_FOR, "held-for", 5, "memory|disk", false, "Only jobs held for using too much", OFFER_CHOICE },
    { REASON, "reason", 1, "TEXT", false, "Record this reason in the jobs" },
    { SUBCODE, "subcode", 1, "NUMBER", false, "With hold: set HoldReasonSubCode" },
    { FORCEX, "forcex", 1, NULL, false, "With rm: drop removed jobs without cleaning up" },
    { DRY_RUN, "dry-run", 2, NULL, false, "Show what would happen; change nothing" },
    { YES, "yes", 1, NULL, false, "Ask no question" },
    { TOTALS, "totals", 3, NULL, false, "Add stock's line of totals" },
    { JSON, "json", 2, NULL, false, "Show the outcomes as JSON" },
    { NAME, "name", 1, "SCHEDD", false, "Use this schedd", OFFER_SCHEDD },
    { NAME, "addr", 2, "ADDRESS", false, "Use the schedd at <HOST:PORT>" },
    { POOL, "pool", 1, "COLLECTOR", false, "Find the schedd through this collector" },
    { DEBUG, "debug", 1, NULL, true, "Trace the exchanges with daemons" },
    { OPTION_LACKING, "long", 1, NULL, false, NULL },
    { OPTION_LACKING, "transfer", 2, NULL, false, NULL },
    { 0 },
};

/* The reasons are stock's, since policies and scripts match them. */
static const struct qctl_verb verbs[] = {
    [LQ_HOLD] = { "hold", "Hold", "hold", "held", "via condor_hold", { [LQ_ACT_ALREADY] = "already held" } },
    [LQ_RELEASE] = { "release",
                     "Release",
                     "release",
                     "released",
                     "via condor_release",
                     { [LQ_ACT_WRONG_STATE] = "not held to be released" } },
    [LQ_REMOVE] = { "rm",
                    "Remove",
                    "remove",
                    "marked for removal",
                    "via condor_rm",
                    { [LQ_ACT_ALREADY] = "already marked for removal" } },
    [LQ_FORCE_REMOVE] = { "rm",
                          "Drop",
                          "remove",
                          "removed locally (remote state unknown)",
                          "via condor_rm -forcex",
                          { [LQ_ACT_WRONG_STATE] = "not in `X' state to be forcibly removed" } },
};

static int push(lq_texts *texts, const char *text, lq_error *err)
{
    return LQ_PUSH(texts, text) ? 0 : lq_fail_memory(err);
}

static int take_verb(struct cli *cli, struct qctl_request *request, const char *word, lq_error *err)
{
    for (size_t i = 0; i < LQ_COUNT(verbs); i++)
        if (strcmp(word, verbs[i].name) == 0) {
            request->act.action = (lq_action)i;
            request->verb = &verbs[i];
            return 0;
        }
    return cli_usage_error(cli, err, "the first word must be hold, release or rm, not \"%s\"", word);
}

static int take_jobs(struct cli *cli, struct qctl_request *request, const char *word, lq_error *err)
{
    struct selection *selection = &request->selection;
    bool is_id = isdigit((unsigned char)word[0]);

    if (!is_id && !isalpha((unsigned char)word[0]) && word[0] != '_')
        return cli_usage_error(cli, err, "\"%s\" is neither a job id nor an owner", word);
    if ((is_id ? selection_add_ids(selection, word, err) : selection_add_owner(selection, word, err)) < 0)
        return -1;
    if (word[strspn(word, "0123456789.")] && (is_id || strchr(word, '@'))) {
        request->beyond_stock = true;
        return 0;
    }
    if (is_id && strchr(word, '.') && lq_ids_parse(&request->singles, lq_str_of(word), err) < 0)
        return -1;
    return is_id && strchr(word, '.') ? 0 : push(&request->sets, word, err);
}

static int take_subcode(struct cli *cli, struct qctl_request *request, const char *text, lq_error *err)
{
    char *end;
    long long number = strtoll(text, &end, 10);

    if (end == text || *end || number < INT32_MIN || number > INT32_MAX)
        return cli_usage_error(cli, err, "-subcode takes a whole number, not \"%s\"", text);
    request->act.subcode = (int32_t)number;
    request->has_subcode = true;
    return 0;
}

static int take_word(struct cli *cli, const struct word *word, void *context, lq_error *err)
{
    struct qctl_request *request = context;
    bool *const flags[] = {
        [ALL] = &request->all,       [HELD] = &request->held, [FORCEX] = &request->force,
        [YES] = &request->yes,       [JSON] = &request->json, [DRY_RUN] = &request->dry_run,
        [TOTALS] = &request->totals,
    };
    const char **const texts[] = {
        [REASON] = &request->act.reason, [NAME] = &request->name, [POOL] = &request->pool
    };
    const char *argument = word->value ? word->value : "";

    /* After an empty shell variable, an option such as -dry-run would be swallowed. */
    if (cli_is_option(cli, argument))
        return cli_usage_error(cli, err, "%s needs an argument, not %s", word->text, argument);
    request->beyond_stock |= word->id == OWNER || word->id == JOBIDS || word->id == HELD_FOR;
    switch (word->id) {
    case WORD_BARE:
        return (request->verb ? take_jobs : take_verb)(cli, request, word->text, err);
    case CONSTRAINT:
        if (push(&request->constraints, argument, err) < 0)
            return -1;
        return selection_add_constraint(&request->selection, argument, err);
    case OWNER:
        return selection_add_owner(&request->selection, argument, err);
    case JOBIDS:
        return selection_add_ids(&request->selection, argument, err);
    case HELD_FOR:
        return selection_add_held_for(&request->selection, argument, err);
    case SUBCODE:
        return take_subcode(cli, request, argument, err);
    case DEBUG:
        cli_debug(cli);
        return 0;
    default:
        if (word->value)
            *texts[word->id] = word->value;
        else
            *flags[word->id] = true;
        return 0;
    }
}

static int settle_verb(struct cli *cli, struct qctl_request *request, lq_error *err)
{
    if (!request->verb)
        return cli_usage_error(cli, err, "say what to do: hold, release or rm");
    if (request->force && request->act.action != LQ_REMOVE)
        return cli_usage_error(cli, err, "-forcex goes with rm only");
    if (request->has_subcode && request->act.action != LQ_HOLD)
        return cli_usage_error(cli, err, "-subcode goes with hold only");
    if (request->force)
        request->verb = &verbs[request->act.action = LQ_FORCE_REMOVE];
    if (!request->act.reason)
        request->act.reason = request->verb->reason;
    return 0;
}

static int settle_selection(struct cli *cli, struct qctl_request *request, lq_error *err)
{
    struct selection *selection = &request->selection;

    if (request->all && !selection_is_empty(selection))
        return cli_usage_error(cli, err, "-all goes with no other selection but -held");
    if (!request->all && selection_is_empty(selection) && selection_has_default(cli)) {
        request->beyond_stock = true;
        if (selection_default(selection, cli, err) < 0)
            return -1;
    }
    if (request->held && selection_add_constraint(selection, "JobStatus == 5", err) < 0)
        return -1;
    if (!request->all && selection_is_empty(selection))
        return cli_usage_error(cli, err, "say which jobs: ids, an owner, -constraint or -all");
    /* Among a constraint's jobs, one that is passed over is no failure. */
    if (selection->constraint.len > 0 && request->singles.count > 0) {
        request->singles.count = 0;
        request->beyond_stock = true;
    }
    lq_ids_normalize(&selection->ids);
    return 0;
}

int qctl_parse(struct cli *cli, struct qctl_request *request, lq_error *err)
{
    request->selection.whole_ids_only = true;

    int rc = cli_parse(cli, take_word, request, err);

    if (rc != 0)
        return rc;
    return settle_verb(cli, request, err) < 0 ? -1 : settle_selection(cli, request, err);
}

bool qctl_has_sets(const struct qctl_request *request)
{
    return request->singles.count == 0 || request->sets.count > 0 || request->beyond_stock;
}

void qctl_request_free(struct qctl_request *request)
{
    selection_free(&request->selection);
    free(request->singles.items);
    free(request->sets.items);
    free(request->constraints.items);
}
