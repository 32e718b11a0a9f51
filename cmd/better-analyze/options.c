/* The command line, which may be one that q has handed on. */
#include <stdlib.h>

#include "better-analyze/request.h"
#include "queue/expr.h"

enum {
    ALL_USERS = 1,
    ANALYZE,
    CONSTRAINT,
    DEBUG,
    DEPTH_FIRST,
    HELD_FOR,
    HOLD,
    IDLE,
    JOB_ADS,
    JOB_IDS,
    JSON,
    MACHINE,
    NAME,
    NO_EFFECT,
    POOL,
    POST_JOB_RANK,
    PRE_JOB_RANK,
    RANK,
    REVERSE,
    RUN,
    SLOT_ADS,
    SLOT_CONSTRAINT,
    SUMMARY,
    VERBOSE,
    WHY,
    WIDE
};

enum { NARROWEST = 60, WIDEST = 1000 };

const struct option_spec ba_options[] = {
    { CONSTRAINT, "constraint", 1, "EXPR", false, "Only jobs for which EXPR is true", OFFER_JOB_ATTRIBUTE },
    { JOB_IDS, "jobids", 4, "LIST", false, "These ids; - reads them from standard input", OFFER_JOB },
    { HELD_FOR, "held-for", 5, "memory|disk", false, "Jobs that were held for outgrowing this",
      OFFER_CHOICE },
    { IDLE, "idle", 3, NULL, false, "Only idle jobs" },
    { HOLD, "hold", 2, NULL, false, "Only held jobs" },
    { HOLD, "held", 3, NULL, false, NULL },
    { RUN, "run", 1, NULL, false, NULL },
    { ALL_USERS, "allusers", 2, NULL, false, "Everyone's jobs, not only yours" },
    { ALL_USERS, "all-users", 4, NULL, false, NULL },
    { NAME, "name", 1, "SCHEDD", false, "Ask this schedd", OFFER_SCHEDD },
    { NAME, "address", 1, "ADDRESS", false, NULL },
    { POOL, "pool", 1, "HOST[:PORT]", false, "Ask this collector" },
    { JOB_ADS, "jobads", 1, "FILE", true, "Read jobs from a file, a URL or -", OFFER_FILE },

    { MACHINE, "machine", 2, "NAME", false, "Only this slot, or this machine's slots", OFFER_MACHINE },
    { SLOT_CONSTRAINT, "mconstraint", 2, "EXPR", false, "Only slots for which EXPR is true",
      OFFER_SLOT_ATTRIBUTE },
    { SLOT_CONSTRAINT, "slotconstraint", 5, "EXPR", false, NULL, OFFER_SLOT_ATTRIBUTE },
    { SLOT_ADS, "slotads", 2, "FILE", true, "Read slots from a file, a URL or -", OFFER_FILE },

    { RANK, "rank", 2, NULL, false, "Show where the jobs would go, and why" },
    { PRE_JOB_RANK, "pre-job-rank", 3, "EXPR", false, "Try this NEGOTIATOR_PRE_JOB_RANK",
      OFFER_SLOT_ATTRIBUTE },
    { POST_JOB_RANK, "post-job-rank", 3, "EXPR", false, "Try this NEGOTIATOR_POST_JOB_RANK",
      OFFER_SLOT_ATTRIBUTE },
    { DEPTH_FIRST, "depth-first", 3, NULL, false, "Try NEGOTIATOR_DEPTH_FIRST" },

    { REVERSE, "reverse-analyze", 3, NULL, true, NULL },
    { REVERSE, "reverse", 7, NULL, false, "Say why each slot takes or refuses the jobs" },
    { WHY, "why", 2, NULL, false, "One line for each idle or held batch" },
    { SUMMARY, "summary", 3, NULL, false, "A table with a line for each group of like jobs" },
    { VERBOSE, "verbose", 4, NULL, false, "Every group, condition and fix" },
    { WIDE, "wide", 1, NULL, true, "Use long lines; -wide:N uses N columns" },
    { JSON, "json", 2, NULL, false, "Print JSON" },
    { DEBUG, "debug", 3, NULL, true, "Trace the exchanges with daemons" },

    { ANALYZE, "better-analyze", 2, NULL, true, NULL },
    { ANALYZE, "better-analyse", 13, NULL, true, NULL },
    { ANALYZE, "analyze", 2, NULL, true, NULL },
    { ANALYZE, "analyse", 6, NULL, true, NULL },
    { NO_EFFECT, "nouserprios", 7, NULL, true, NULL },
    { NO_EFFECT, "nobatch", 3, NULL, false, NULL },
    { OPTION_LACKING, "global", 1 },
    { OPTION_LACKING, "limit", 3 },
    { OPTION_LACKING, "schedd-constraint", 5 },
    { OPTION_LACKING, "submitter", 1 },
    { OPTION_LACKING, "userlog", 1 },
    { OPTION_LACKING, "userprios", 5 },
    { 0 },
};

/* Stock's words after the colon. Those that ask it for more of its working ask us for everything. */
static const struct {
    const char *word;
    size_t shortest;
    int id;
} qualifiers[] = {
    { "summary", 1, SUMMARY },    { "reverse", 1, REVERSE },    { "priority", 2, OPTION_LACKING },
    { "noprune", 3, VERBOSE },    { "diagnostic", 4, VERBOSE }, { "show-work", 4, VERBOSE },
    { "slot-exprs", 4, VERBOSE }, { "ifthenelse", 2, VERBOSE }, { "memory", 3, OPTION_LACKING },
};

static bool *flag_of(struct ba_request *request, int id)
{
    bool *const flags[WIDE + 1] = {
        [ALL_USERS] = &request->all_users, [DEPTH_FIRST] = &request->depth_first,
        [JSON] = &request->json,           [RANK] = &request->rank,
        [REVERSE] = &request->reverse,     [SUMMARY] = &request->summary,
        [VERBOSE] = &request->verbose,     [WHY] = &request->why,
    };

    return flags[id];
}

static int add_qualifier(struct ba_request *request, struct cli *cli, lq_str word, lq_error *err)
{
    if (strspn(word.ptr, "0123456789+") >= word.len) {
        request->verbose = true;
        return 0;
    }
    for (size_t i = 0; i < LQ_COUNT(qualifiers); i++) {
        if (word.len < qualifiers[i].shortest || strncmp(qualifiers[i].word, word.ptr, word.len) != 0)
            continue;
        if (qualifiers[i].id == OPTION_LACKING)
            return lq_fail(err, LQ_E_INPUT, ":%s is a qualifier of the stock tool that htq lacks",
                           qualifiers[i].word);
        *flag_of(request, qualifiers[i].id) = true;
        return 0;
    }
    return cli_usage_error(cli, err, ":%.*s is not a qualifier; try :summary or :reverse", LQ_STR_ARG(word));
}

static int add_qualifiers(struct ba_request *request, struct cli *cli, const char *list, lq_error *err)
{
    for (lq_str rest = lq_str_of(list ? list : ""), word; lq_str_next_item(&rest, ",:", &word);)
        if (add_qualifier(request, cli, word, err) < 0)
            return -1;
    return 0;
}

/* A slot's name, a machine's, or the first part of a machine's. */
static int add_machine(struct ba_request *request, const char *name, lq_error *err)
{
    lq_buf constraint = { 0 }, quoted = { 0 };

    lq_expr_print_string(&quoted, lq_str_of(name));

    const char *text = lq_buf_cstr(&quoted);

    lq_buf_printf(&constraint, "Name == %s || Machine == %s || split(Machine, \".\")[0] == %s", text, text,
                  text);

    int rc = quoted.failed || constraint.failed
                 ? lq_fail_memory(err)
                 : selection_add_constraint(&request->slots, constraint.data, err);

    lq_buf_free(&constraint);
    lq_buf_free(&quoted);
    return rc;
}

static int set_file(const char **file, lq_form *form, struct cli *cli, const struct word *word, lq_error *err)
{
    if (*file)
        return cli_usage_error(cli, err, "%s can be given only once", word->text);
    *file = word->value;
    return word->suffix ? lq_form_parse(word->suffix, form, err) : 0;
}

static int set_width(struct ba_request *request, struct cli *cli, const char *text, lq_error *err)
{
    char *end = NULL;
    long width = text ? strtol(text, &end, 10) : WIDEST;

    if ((end && *end) || width < NARROWEST || width > WIDEST)
        return cli_usage_error(cli, err, "-wide takes a width from %d to %d", NARROWEST, WIDEST);
    request->width = (unsigned)width;
    return 0;
}

static int handle_selection(struct selection *jobs, const struct word *word, lq_error *err)
{
    switch (word->id) {
    case CONSTRAINT:
        return selection_add_constraint(jobs, word->value, err);
    case HELD_FOR:
        return selection_add_held_for(jobs, word->value, err);
    case HOLD:
        return selection_add_constraint(jobs, "JobStatus == 5", err);
    case IDLE:
        return selection_add_constraint(jobs, "JobStatus == 1", err);
    case RUN:
        return selection_add_constraint(jobs, "JobStatus == 2 || JobStatus >= 6", err);
    case JOB_IDS:
        return selection_add_ids(jobs, word->value, err);
    default:
        return selection_add_word(jobs, word->text, err);
    }
}

static int handle(struct cli *cli, const struct word *word, void *context, lq_error *err)
{
    struct ba_request *request = context;

    if (flag_of(request, word->id) || word->id == ANALYZE || word->id == NO_EFFECT) {
        if (flag_of(request, word->id))
            *flag_of(request, word->id) = true;
        return add_qualifiers(request, cli, word->suffix, err);
    }
    switch (word->id) {
    case DEBUG:
        cli_debug(cli);
        return 0;
    case JOB_ADS:
        return set_file(&request->jobads, &request->jobads_form, cli, word, err);
    case SLOT_ADS:
        return set_file(&request->source.slotads, &request->source.form, cli, word, err);
    case MACHINE:
        return add_machine(request, word->value, err);
    case SLOT_CONSTRAINT:
        return selection_add_constraint(&request->slots, word->value, err);
    case NAME:
    case POOL:
        *(word->id == NAME ? &request->name : &request->source.pool) = word->value;
        return 0;
    case PRE_JOB_RANK:
    case POST_JOB_RANK:
        *(word->id == PRE_JOB_RANK ? &request->pre_job_rank : &request->post_job_rank) = word->value;
        return 0;
    case WIDE:
        return set_width(request, cli, word->suffix, err);
    default:
        return handle_selection(&request->jobs, word, err);
    }
}

static bool is_input(const char *file)
{
    return file && strcmp(file, "-") == 0;
}

int ba_parse(struct ba_request *request, struct cli *cli, lq_error *err)
{
    int rc = cli_parse(cli, handle, request, err);

    if (rc != 0)
        return rc;
    request->rank |= request->pre_job_rank || request->post_job_rank || request->depth_first;
    if (is_input(request->jobads) && is_input(request->source.slotads))
        return cli_usage_error(cli, err, "-jobads and -slotads cannot both read standard input");
    if (request->rank + request->why + (request->reverse || request->summary) > 1)
        return cli_usage_error(cli, err, "-rank and -why each make a report of their own; choose one report");
    if (!request->all_users && !request->jobads && selection_default(&request->jobs, cli, err) < 0)
        return -1;
    lq_ids_normalize(&request->jobs.ids);
    return request->why ? selection_add_constraint(&request->jobs, "JobStatus == 1 || JobStatus == 5", err)
                        : 0;
}

void ba_request_free(struct ba_request *request)
{
    selection_free(&request->jobs);
    selection_free(&request->slots);
}
