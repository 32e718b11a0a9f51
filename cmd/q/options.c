/* The command line of q. */
#include <stdlib.h>

#include "q/request.h"

enum {
    Q_ADDRESS = Q_OUTPUT_OPTIONS,
    Q_ALL_USERS,
    Q_ANALYZE,
    Q_AUTOCLUSTER,
    Q_BATCH,
    Q_CONSTRAINT,
    Q_CPU_TIME,
    Q_CUMULATIVE,
    Q_CURRENT_RUN,
    Q_DAG,
    Q_DEBUG,
    Q_DIRECT,
    Q_FACTORY,
    Q_FOR_ANALYSIS,
    Q_GLOBAL,
    Q_GRID,
    Q_GROUP_BY,
    Q_HELD_FOR,
    Q_HOLD,
    Q_HOLD_CODES,
    Q_IDLE,
    Q_IO,
    Q_JOB_ADS,
    Q_JOB_IDS,
    Q_JOBSET,
    Q_NAME,
    Q_NO_BATCH,
    Q_NO_EFFECT,
    Q_POOL,
    Q_PROGRESS,
    Q_RUN,
    Q_SCHEDD_CONSTRAINT,
    Q_SLOT_ADS,
    Q_STREAM,
    Q_SUBMITTER,
    Q_TOTALS,
    Q_UNMATCHABLE,
    Q_USAGE
};

/* No word matches two rows: where stock settles a clash by order, the later option needs more letters. */
const struct option_spec q_options[] = {
    { Q_CONSTRAINT, "constraint", 1, "EXPR", false, "Only jobs for which EXPR is true", OFFER_JOB_ATTRIBUTE },
    { Q_JOB_IDS, "jobids", 4, "LIST", false, "These ids; - reads them from standard input", OFFER_JOB },
    { Q_ALL_USERS, "allusers", 2, NULL, false, "Everyone's jobs, not only yours" },
    { Q_ALL_USERS, "all-users", 4, NULL, false, NULL },
    { Q_HELD_FOR, "held-for", 5, "memory|disk", false, "Only jobs held for using too much", OFFER_CHOICE },
    { Q_UNMATCHABLE, "unmatchable", 5, NULL, false, "Only jobs that no slot would ever take" },
    { Q_LIMIT, "limit", 3, "N", false, "At most N jobs" },
    { Q_SORT, "sort", 2, "EXPR", true, "Order by EXPR; -sort:desc puts the largest first",
      OFFER_JOB_ATTRIBUTE },

    { Q_NAME, "name", 1, "SCHEDD", false, "Ask this schedd", OFFER_SCHEDD },
    { Q_POOL, "pool", 1, "HOST[:PORT]", false, "Find schedds through this collector" },
    { Q_GLOBAL, "global", 1, NULL, false, "Ask every schedd of the pool" },
    { Q_SCHEDD_CONSTRAINT, "schedd-constraint", 5, "EXPR", false, "Ask those for which EXPR is true" },
    { Q_SUBMITTER, "submitter", 1, "NAME", false, "This submitter's jobs, on every schedd", OFFER_OWNER },
    { Q_ADDRESS, "address", 1, "ADDRESS", false, NULL },
    { Q_JOB_ADS, "jobads", 1, "FILE", true, "Read jobs from a file, a URL or -", OFFER_FILE },
    { Q_SLOT_ADS, "slotads", 2, "FILE", true, NULL, OFFER_FILE },

    { Q_BATCH, "batch", 2, NULL, false, "A line for each batch, as by default" },
    { Q_PROGRESS, "progress", 3, NULL, false, "The same, with a bar for each" },
    { Q_NO_BATCH, "nobatch", 3, NULL, false, "A line for each job" },
    { Q_DAG, "dag", 2, NULL, false, "With -nobatch: nodes under their DAG" },
    { Q_RUN, "run", 1, NULL, false, "Running jobs, and where" },
    { Q_IDLE, "idle", 3, NULL, false, "Idle jobs, and their requests" },
    { Q_HOLD, "hold", 2, NULL, true, "Held jobs, and why; -hold:CODE[/SUB],... picks some" },
    { Q_HOLD, "held", 4, NULL, true, NULL },
    { Q_HOLD_CODES, "hold-codes", 6, NULL, true, "A line for each kind of hold" },
    { Q_HOLD_CODES, "holdcodes", 5, NULL, true, NULL },
    { Q_USAGE, "usage", 3, NULL, false, "CPUs, memory and disk: asked for, given and used" },
    { Q_IO, "io", 2, NULL, false, "Jobs that are transferring files" },
    { Q_GRID, "grid", 3, NULL, true, NULL },
    { Q_FACTORY, "factory", 4, NULL, true, "Factories, which make their jobs late" },
    { Q_AUTOCLUSTER, "autocluster", 2, NULL, false, "The schedd's groups of like jobs" },
    { Q_GROUP_BY, "group-by", 2, NULL, false, NULL },
    { Q_JOBSET, "jobset", 5, NULL, false, NULL },
    { Q_TOTALS, "totals", 3, NULL, false, "Only the totals" },
    { Q_CPU_TIME, "cputime", 2, NULL, false, "CPU time in place of run time" },
    { Q_CUMULATIVE, "cumulative-time", 3, NULL, false, "The time of all runs, not only the last" },
    { Q_CURRENT_RUN, "currentrun", 3, NULL, false, NULL },
    { Q_WIDE, "wide", 1, NULL, true, "Do not cut lines; -wide:N cuts them at N" },

    { Q_AUTOFORMAT, "af", 2, NULL, true, "Print the expressions that follow", OFFER_JOB_ATTRIBUTE },
    { Q_AUTOFORMAT, "autoformat", 5, NULL, true, NULL, OFFER_JOB_ATTRIBUTE },
    { Q_APPEND, "aaf", 3, NULL, true, "Add them to a table as columns", OFFER_JOB_ATTRIBUTE },
    { Q_FORMAT, "format", 1, "FORMAT EXPR", false, "Print EXPR as printf would" },
    { Q_PRINT_FORMAT, "print-format", 2, "FILE", false, "Lay the table out as FILE says", OFFER_FILE },
    { Q_LONG, "long", 1, NULL, true, "Print whole ads; -long:FORM chooses the form" },
    { Q_JSON, "json", 2, NULL, false, "Print whole ads as JSON" },
    { Q_XML, "xml", 3, NULL, false, "Print whole ads as XML" },
    { Q_ATTRIBUTES, "attributes", 2, "LIST", false, "Of whole ads, print only these", OFFER_JOB_ATTRIBUTE },

    { Q_ANALYZE, "why", 2, NULL, false, "Say in one line why each batch waits" },
    { Q_ANALYZE, "better-analyze", 2, NULL, true, "Explain at length, as better-analyze does" },
    { Q_ANALYZE, "better-analyse", 13, NULL, true, NULL },
    { Q_ANALYZE, "analyze", 2, NULL, true, NULL },
    { Q_ANALYZE, "analyse", 6, NULL, true, NULL },
    { Q_ANALYZE, "reverse-analyze", 3, NULL, true, NULL },
    { Q_FOR_ANALYSIS, "machine", 2, "NAME", false, NULL, OFFER_MACHINE },
    { Q_FOR_ANALYSIS, "mconstraint", 2, "EXPR", false, NULL, OFFER_SLOT_ATTRIBUTE },
    { Q_FOR_ANALYSIS, "slotconstraint", 5, "EXPR", false, NULL, OFFER_SLOT_ATTRIBUTE },

    { Q_DEBUG, "debug", 3, NULL, true, "Trace the exchanges with daemons" },
    { Q_STREAM, "stream-results", 2, NULL, false, NULL },
    { Q_DIRECT, "direct", 1, "schedd", false, NULL },
    { Q_NO_EFFECT, "expert", 1, NULL, false, NULL },
    { Q_NO_EFFECT, "verbose", 4, NULL, false, NULL },
    Q_LACKING("capture-raw-results", 7),
    Q_LACKING("D", 1),
    Q_LACKING("dry-run", 3),
    Q_LACKING("nouserprios", 7),
    Q_LACKING("profile", 4),
    Q_LACKING("userlog", 1),
    Q_LACKING("userprios", 5),
    { 0 },
};

static int stop_at_analysis(struct cli *cli, const struct word *word, void *found, lq_error *err)
{
    (void)cli;
    (void)err;
    *(bool *)found = word->id == Q_ANALYZE;
    return word->id == Q_ANALYZE ? -1 : 0;
}

/* A word that we do not know may be an option of better-analyze, so the search goes on after it. */
int q_scan(struct cli cli, lq_error *err)
{
    bool found = false;
    int rc = -1;

    while (rc < 0 && !found && *cli.args)
        rc = cli_parse(&cli, stop_at_analysis, &found, err);
    return found ? 1 : rc > 0 ? 2 : 0;
}

static int add_hold_codes(struct q_request *request, struct cli *cli, const char *list, lq_error *err)
{
    lq_buf any = { 0 };
    int rc = 0;

    for (lq_str rest = lq_str_of(list), item; rc == 0 && lq_str_next_item(&rest, ",", &item);) {
        size_t code = strspn(item.ptr, "0123456789");
        size_t subcode = item.ptr[code] == '/' ? strspn(item.ptr + code + 1, "0123456789") : 0;

        if (code == 0 || item.len != code + (subcode > 0) + subcode)
            rc = cli_usage_error(cli, err, "\"%.*s\" is not a hold code, such as 34 or 21/102",
                                 LQ_STR_ARG(item));
        lq_buf_printf(&any, "%sHoldReasonCode == %lld", any.len > 0 ? " || " : "",
                      strtoll(item.ptr, NULL, 10));
        if (subcode > 0)
            lq_buf_printf(&any, " && HoldReasonSubCode == %lld", strtoll(item.ptr + code + 1, NULL, 10));
    }
    lq_constraint_require(&request->narrowing, lq_buf_cstr(&any));
    request->narrowing.failed |= any.failed;
    lq_buf_free(&any);
    return rc;
}

static int set_state(struct q_request *request, struct cli *cli, const struct word *word, lq_error *err)
{
    static const struct {
        int id;
        enum q_view view;
        const char *constraint;
    } states[] = {
        { Q_RUN, Q_VIEW_RUN, "JobStatus == 2 || JobStatus == 6 || JobStatus == 7" },
        { Q_IDLE, Q_VIEW_IDLE, "JobStatus == 1" },
        { Q_HOLD, Q_VIEW_HOLD, "JobStatus == 5" },
        { Q_HOLD_CODES, Q_VIEW_HOLD_CODES, "JobStatus == 5" },
    };
    size_t i = 0;

    while (states[i].id != word->id)
        i++;
    if (request->state && request->state != states[i].view &&
        (request->state < Q_VIEW_HOLD || states[i].view < Q_VIEW_HOLD))
        return cli_usage_error(cli, err, "choose one of -run, -idle and -hold");
    request->state = states[i].view;
    lq_constraint_require(&request->narrowing, states[i].constraint);
    return word->suffix ? add_hold_codes(request, cli, word->suffix, err) : 0;
}

static int set_factory(struct q_request *request, struct cli *cli, const char *qualifiers, lq_error *err)
{
    for (lq_str rest = lq_str_of(qualifiers ? qualifiers : ""), item; lq_str_next_item(&rest, ",", &item);) {
        if (lq_str_has_caseprefix(LQ_STR("clusters_only"), item))
            request->factory |= Q_CLUSTERS_ONLY;
        else if (lq_str_has_caseprefix(LQ_STR("late_materialize"), item))
            request->factory |= Q_FACTORIES_ONLY;
        else
            return cli_usage_error(cli, err, "-factory takes clusters_only or late_materialize, not %.*s",
                                   LQ_STR_ARG(item));
    }
    if (!request->factory)
        request->factory = Q_CLUSTERS_ONLY | Q_FACTORIES_ONLY;
    return 0;
}

static int set_grid(struct q_request *request, struct cli *cli, const char *kind, lq_error *err)
{
    if (kind && strcmp(kind, "ec2") != 0)
        return cli_usage_error(cli, err, "-grid takes only :ec2, not :%s", kind);
    request->view = kind ? Q_VIEW_EC2 : Q_VIEW_GRID;
    lq_constraint_require(&request->narrowing, "JobUniverse == 9");
    return 0;
}

static int set_ad_file(struct q_request *request, struct cli *cli, const struct word *word, lq_error *err)
{
    bool jobs = word->id == Q_JOB_ADS;

    if (word->suffix &&
        lq_form_parse(word->suffix, jobs ? &request->file_form : &request->slots.form, err) < 0)
        return -1;
    return q_set_once(jobs ? &request->file : &request->slots.slotads, cli, word, err);
}

static int add_schedd_constraint(struct q_request *request, const char *text, lq_error *err)
{
    struct selection checked = { .constraint = request->schedd_constraint };
    int rc = selection_add_constraint(&checked, text, err);

    request->schedd_constraint = checked.constraint;
    request->global = true;
    return rc;
}

/* Where the jobs come from. */
static int handle_source(struct q_request *request, struct cli *cli, const struct word *word, lq_error *err)
{
    switch (word->id) {
    case Q_ADDRESS:
        lq_buf_printf(&request->addresses, "%sMyAddress == ", request->addresses.len > 0 ? " || " : "");
        lq_expr_print_string(&request->addresses, lq_str_of(word->value));
        return 0;
    case Q_DIRECT:
        return strcasecmp(word->value, "schedd") == 0
                   ? 0
                   : cli_usage_error(cli, err, "-direct takes only schedd");
    case Q_JOB_ADS:
    case Q_SLOT_ADS:
        return set_ad_file(request, cli, word, err);
    case Q_NAME:
        return LQ_PUSH(&request->names, word->value) ? 0 : lq_fail_memory(err);
    case Q_POOL:
        request->pool = word->value;
        return 0;
    case Q_SCHEDD_CONSTRAINT:
        return add_schedd_constraint(request, word->value, err);
    case Q_SUBMITTER:
        return LQ_PUSH(&request->submitters, word->value) ? 0 : lq_fail_memory(err);
    default:
        return 0;
    }
}

static void set_flag(struct q_request *request, int id)
{
    request->all_users |= id == Q_ALL_USERS;
    request->current_run |= id == Q_CURRENT_RUN;
    request->dag |= id == Q_DAG;
    request->global |= id == Q_GLOBAL;
    request->stream |= id == Q_STREAM;
    request->totals |= id == Q_TOTALS;
    request->unmatchable |= id == Q_UNMATCHABLE;
    request->show |= id == Q_CPU_TIME ? LQ_SHOW_CPU_TIME : id == Q_CUMULATIVE ? LQ_SHOW_ALL_RUNS : 0;
    if (id == Q_AUTOCLUSTER || id == Q_GROUP_BY || id == Q_JOBSET)
        request->kind = id == Q_JOBSET     ? LQ_LIST_JOBSETS
                        : id == Q_GROUP_BY ? LQ_LIST_GROUPS
                                           : LQ_LIST_AUTOCLUSTERS;
    if (id == Q_BATCH || id == Q_PROGRESS || id == Q_NO_BATCH)
        request->batching = id == Q_BATCH ? Q_VIEW_BATCH : id == Q_PROGRESS ? Q_VIEW_PROGRESS : Q_VIEW_JOBS;
    if (id == Q_IO || id == Q_USAGE || id == Q_TOTALS)
        request->view = id == Q_IO ? Q_VIEW_IO : id == Q_USAGE ? Q_VIEW_USAGE : Q_VIEW_TOTALS;
    if (id == Q_AUTOFORMAT || id == Q_FORMAT)
        request->view = Q_VIEW_OWN;
}

static int handle(struct cli *cli, const struct word *word, void *context, lq_error *err)
{
    struct q_request *request = context;
    bool names_file = word->id == Q_JOB_IDS || word->id == Q_JOB_ADS || word->id == Q_SLOT_ADS ||
                      word->id == Q_PRINT_FORMAT;

    if (names_file && strcmp(word->value, "-") == 0 && ++request->readers > 1)
        return cli_usage_error(cli, err, "two options cannot both read standard input");
    set_flag(request, word->id);
    switch (word->id) {
    case WORD_BARE:
        return selection_add_word(&request->selection, word->text, err);
    case Q_CONSTRAINT:
        return selection_add_constraint(&request->selection, word->value, err);
    case Q_DEBUG:
        cli_debug(cli);
        return 0;
    case Q_FACTORY:
        return set_factory(request, cli, word->suffix, err);
    case Q_FOR_ANALYSIS:
        return cli_usage_error(cli, err, "%s goes with -better-analyze or -why", word->text);
    case Q_GRID:
        return set_grid(request, cli, word->suffix, err);
    case Q_HELD_FOR:
        return selection_add_held_for(&request->selection, word->value, err);
    case Q_HOLD:
    case Q_HOLD_CODES:
    case Q_IDLE:
    case Q_RUN:
        return set_state(request, cli, word, err);
    case Q_JOB_IDS:
        return selection_add_ids(&request->selection, word->value, err);
    default:
        return word->id < Q_OUTPUT_OPTIONS ? q_output_option(&request->output, cli, word, err)
                                           : handle_source(request, cli, word, err);
    }
}

int q_parse(struct q_request *request, struct cli *cli, lq_error *err)
{
    if (cli_parse(cli, handle, request, err) < 0)
        return -1;

    const struct q_output *output = &request->output;
    bool batch = request->batching > Q_VIEW_JOBS;
    bool by_schedd = request->global || request->names.count > 0 || request->addresses.len > 0;
    const struct {
        bool given;
        const char *message;
    } conflicts[] = {
        { request->submitters.count > 0 && by_schedd,
          "-submitter cannot go with -name, -address or -global" },
        { request->names.count > 0 && (request->addresses.len > 0 || request->schedd_constraint.len > 0),
          "-name cannot go with -address or -schedd-constraint" },
        { request->current_run && request->show & LQ_SHOW_ALL_RUNS,
          "choose either -currentrun or -cumulative-time" },
        { batch && (output->own_columns || output->appended.count > 0),
          "-batch and -progress cannot go with -af, -aaf or -format" },
        { batch && request->kind, "-batch and -progress cannot go with -autocluster, -group-by or -jobset" },
        { request->stream && (batch || request->dag), "-stream-results cannot go with -batch or -dag" },
        { request->slots.slotads && !request->unmatchable,
          "-slotads goes with -unmatchable or -better-analyze" },
    };

    for (size_t i = 0; i < LQ_COUNT(conflicts); i++)
        if (conflicts[i].given)
            return cli_usage_error(cli, err, "%s", conflicts[i].message);
    request->slots.pool = cli_pool(cli, request->pool);
    return request->file ? 0 : selection_default(&request->selection, cli, err);
}

void q_request_free(struct q_request *request)
{
    lq_buf *const buffers[] = { &request->narrowing, &request->addresses, &request->schedd_constraint,
                                &request->named, &request->constraint };

    for (size_t i = 0; i < LQ_COUNT(buffers); i++)
        lq_buf_free(buffers[i]);
    selection_free(&request->selection);
    free(request->names.items);
    free(request->submitters.items);
    q_output_free(&request->output);
}
