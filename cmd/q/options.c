/* The command line of q. */
#include <stdlib.h>

#include "q/request.h"

enum {
    Q_ALL_USERS = 1,
    Q_ATTRIBUTES,
    Q_AUTOFORMAT,
    Q_CONSTRAINT,
    Q_JOB_ADS,
    Q_JOB_IDS,
    Q_JSON,
    Q_LONG,
    Q_NAME,
    Q_POOL,
    Q_XML
};

#define LACKING(word, letters)                                                                               \
    {                                                                                                        \
        .id = OPTION_LACKING, .name = (word), .shortest = (letters)                                          \
    }

/* No word matches two rows: where stock settles a clash by order, the later option needs more letters. */
const struct option_spec q_options[] = {
    { Q_CONSTRAINT, "constraint", 1, "EXPR", false, "Only jobs for which EXPR is true" },
    { Q_JOB_IDS, "jobids", 4, "LIST", false, "These ids; - reads them from standard input" },
    { Q_ALL_USERS, "allusers", 2, NULL, false, "Everyone's jobs, not only yours" },
    { Q_ALL_USERS, "all-users", 4, NULL, false, NULL },
    { Q_NAME, "name", 1, "SCHEDD", false, "Ask this schedd" },
    { Q_POOL, "pool", 1, "HOST[:PORT]", false, "Find that schedd through this collector" },
    { Q_JOB_ADS, "jobads", 1, "FILE", true, "Read jobs from FILE or -; -jobads:FORM names its form" },
    { Q_AUTOFORMAT, "af", 2, NULL, true, "Print the expressions that follow, a job to a line" },
    { Q_AUTOFORMAT, "autoformat", 5, NULL, true, NULL },
    { Q_LONG, "long", 1, NULL, true, "Print whole ads; -long:FORM chooses the form" },
    { Q_JSON, "json", 2, NULL, false, "Print whole ads as JSON" },
    { Q_XML, "xml", 3, NULL, false, "Print whole ads as XML" },
    { Q_ATTRIBUTES, "attributes", 2, "LIST", false, "Of whole ads, print only these attributes" },
    LACKING("aaf", 3),
    LACKING("address", 1),
    LACKING("analyse", 6),
    LACKING("analyze", 2),
    LACKING("autocluster", 2),
    LACKING("batch", 2),
    LACKING("better-analyse", 13),
    LACKING("better-analyze", 2),
    LACKING("capture-raw-results", 7),
    LACKING("cputime", 2),
    LACKING("cumulative-time", 3),
    LACKING("currentrun", 3),
    LACKING("D", 1),
    LACKING("dag", 2),
    LACKING("debug", 3),
    LACKING("direct", 1),
    LACKING("dry-run", 3),
    LACKING("expert", 1),
    LACKING("factory", 4),
    LACKING("format", 1),
    LACKING("global", 1),
    LACKING("grid", 3),
    LACKING("group-by", 2),
    LACKING("held", 4),
    LACKING("hold", 2),
    LACKING("hold-codes", 6),
    LACKING("holdcodes", 5),
    LACKING("idle", 3),
    LACKING("io", 2),
    LACKING("jobset", 5),
    LACKING("limit", 3),
    LACKING("machine", 2),
    LACKING("mconstraint", 2),
    LACKING("nobatch", 3),
    LACKING("nouserprios", 7),
    LACKING("print-format", 2),
    LACKING("profile", 4),
    LACKING("progress", 3),
    LACKING("reverse-analyze", 3),
    LACKING("run", 1),
    LACKING("schedd-constraint", 5),
    LACKING("slotads", 2),
    LACKING("slotconstraint", 5),
    LACKING("stream-results", 2),
    LACKING("submitter", 1),
    LACKING("totals", 3),
    LACKING("unmatchable", 5),
    LACKING("userlog", 1),
    LACKING("userprios", 5),
    LACKING("verbose", 4),
    LACKING("wide", 1),
    { 0 },
};

#define LIST_SEPARATORS ", \t\r\n"

static int add_bare_word(struct selection *selection, const char *word, lq_error *err)
{
    /* An account name may start with a digit, but it is not made of digits and punctuation alone. */
    if (*word && !word[strspn(word, "0123456789.-" LIST_SEPARATORS)])
        return selection_add_ids(selection, word, err);
    return selection_add_owner(selection, word, err);
}

static int add_attributes(struct request *request, struct cli *cli, const char *list, lq_error *err)
{
    lq_str rest = lq_str_of(list), name;

    if (!list[strspn(list, LIST_SEPARATORS)])
        return cli_usage_error(cli, err, "-attributes needs at least one name");
    while (lq_str_next_item(&rest, LIST_SEPARATORS, &name))
        if (lq_names_add(&request->attributes, name, err) < 0)
            return -1;
    return 0;
}

/* The expressions run up to the next word with a dash. A dash alone only ends them. */
static int add_columns(struct request *request, struct cli *cli, const char *modifiers, lq_error *err)
{
    if (!*cli->args || **cli->args == '-')
        return cli_usage_error(cli, err, "-af needs at least one attribute or expression");
    if (!request->columns && !(request->columns = lq_columns_new(err)))
        return -1;
    if (lq_columns_set_modifiers(request->columns, modifiers ? modifiers : "", err) < 0)
        return -1;
    while (*cli->args && **cli->args != '-')
        if (lq_columns_add(request->columns, *cli->args++, err) < 0)
            return -1;
    if (*cli->args && strcmp(*cli->args, "-") == 0)
        cli->args++;
    return 0;
}

static int set_long(struct request *request, const char *qualifiers, lq_error *err)
{
    lq_str rest = lq_str_of(qualifiers ? qualifiers : ""), item;

    request->whole_ads = true;
    while (lq_str_next_item(&rest, LIST_SEPARATORS, &item)) {
        char word[32];

        snprintf(word, sizeof word, "%.*s", LQ_STR_ARG(item));
        /* nosort allows any order, and the sorted one costs nothing here. */
        if (strcmp(word, "nosort") != 0 && lq_form_parse(word, &request->form, err) < 0)
            return -1;
    }
    return 0;
}

static int set_markup(struct request *request, struct cli *cli, lq_form form, lq_error *err)
{
    if (request->form == (form == LQ_FORM_JSON ? LQ_FORM_XML : LQ_FORM_JSON))
        return cli_usage_error(cli, err, "choose either -json or -xml");
    request->whole_ads = true;
    request->form = form;
    return 0;
}

static int set_once(const char **setting, struct cli *cli, const struct word *word, lq_error *err)
{
    if (*setting)
        return cli_usage_error(cli, err, "%s can be given only once", word->text);
    *setting = word->value;
    return 0;
}

static int handle(struct cli *cli, const struct word *word, void *context, lq_error *err)
{
    struct request *request = context;

    switch (word->id) {
    case Q_ALL_USERS:
        request->all_users = true;
        return 0;
    case Q_ATTRIBUTES:
        return add_attributes(request, cli, word->value, err);
    case Q_AUTOFORMAT:
        return add_columns(request, cli, word->suffix, err);
    case Q_CONSTRAINT:
        return selection_add_constraint(&request->selection, word->value, err);
    case Q_JOB_ADS:
        if (word->suffix && lq_form_parse(word->suffix, &request->file_form, err) < 0)
            return -1;
        return set_once(&request->file, cli, word, err);
    case Q_JOB_IDS:
        request->piped_ids |= strcmp(word->value, "-") == 0;
        return selection_add_ids(&request->selection, word->value, err);
    case Q_JSON:
    case Q_XML:
        return set_markup(request, cli, word->id == Q_JSON ? LQ_FORM_JSON : LQ_FORM_XML, err);
    case Q_LONG:
        return set_long(request, word->suffix, err);
    case Q_NAME:
        return set_once(&request->name, cli, word, err);
    case Q_POOL:
        request->pool = word->value;
        return 0;
    default:
        return add_bare_word(&request->selection, word->text, err);
    }
}

/* Beside -long, stock takes -af to mean the attributes that it names, and the id. */
static int add_column_names(struct request *request, lq_error *err)
{
    const lq_names *names = lq_columns_names(request->columns);

    for (size_t i = 0; i < names->count; i++)
        if (lq_names_add(&request->attributes, lq_name_str(names->items[i]), err) < 0)
            return -1;
    if (lq_names_add(&request->attributes, LQ_STR("ClusterId"), err) < 0)
        return -1;
    return lq_names_add(&request->attributes, LQ_STR("ProcId"), err);
}

int request_parse(struct request *request, struct cli *cli, lq_error *err)
{
    int rc = cli_parse(cli, handle, request, err);

    if (rc != 0)
        return rc;
    if (!request->whole_ads && !request->columns)
        return cli_usage_error(cli, err, "say what to print: -af ATTRIBUTE..., -long, -json or -xml");
    if (request->piped_ids && request->file && strcmp(request->file, "-") == 0)
        return cli_usage_error(cli, err, "-jobids and -jobads cannot both read standard input");
    lq_ids_normalize(&request->selection.ids);
    return request->columns ? add_column_names(request, err) : 0;
}

void request_free(struct request *request)
{
    selection_free(&request->selection);
    free(request->attributes.items);
    lq_columns_free(request->columns);
}
