/* qslots: list the slots of a pool, as condor_status does, or its GPUs. */
#include "common/commands.h"

#include <stdlib.h>

#include "common/selection.h"
#include "qslots/qslots.h"
#include "queue/pool.h"

enum { ADS = Q_OUTPUT_OPTIONS, AVAILABLE, CONSTRAINT, DEBUG, GPUS, NO_EFFECT, POOL, TOTALS };

enum { WIDE_SCREEN = 100, FIXED_WIDTH = 65, LEAST_NAME = 12 };

/* No word matches two rows: where stock settles a clash by order, the later option needs more letters. */
static const struct option_spec options[] = {
    { CONSTRAINT, "constraint", 3, "EXPR", false, "Only slots for which EXPR is true", OFFER_SLOT_ATTRIBUTE },
    { AVAILABLE, "avail", 2, NULL, false, "Only unclaimed slots with CPUs and memory left" },
    { Q_LIMIT, "limit", 2, "N", false, "At most N slots" },
    { Q_SORT, "sort", 2, "EXPR", true, "Order by EXPR; -sort:desc puts the largest first",
      OFFER_SLOT_ATTRIBUTE },
    { POOL, "pool", 1, "HOST[:PORT]", false, "Ask this collector" },
    { ADS, "ads", 2, "FILE", true, "Read slots from a file, a URL or -", OFFER_FILE },
    { ADS, "slotads", 5, "FILE", true, NULL, OFFER_FILE },
    { GPUS, "gpus", 3, NULL, false, "A line for each GPU, and who holds it" },
    { TOTALS, "totals", 1, NULL, false, "Only the totals" },
    { Q_WIDE, "wide", 3, NULL, true, "Do not cut lines; -wide:N cuts them at N" },
    { Q_AUTOFORMAT, "af", 2, NULL, true, "Print the expressions that follow", OFFER_SLOT_ATTRIBUTE },
    { Q_AUTOFORMAT, "autoformat", 5, NULL, true, NULL, OFFER_SLOT_ATTRIBUTE },
    { Q_APPEND, "aaf", 3, NULL, true, "Add them to the table as columns", OFFER_SLOT_ATTRIBUTE },
    { Q_FORMAT, "format", 1, "FORMAT EXPR", false, "Print EXPR as printf would" },
    { Q_PRINT_FORMAT, "print-format", 2, "FILE", false, "Lay the table out as FILE says", OFFER_FILE },
    { Q_LONG, "long", 1, NULL, true, "Print whole ads; -long:FORM chooses the form" },
    { Q_JSON, "json", 2, NULL, false, "Print whole ads, GPUs or totals as JSON" },
    { Q_XML, "xml", 1, NULL, false, "Print whole ads as XML" },
    { Q_ATTRIBUTES, "attributes", 2, "LIST", false, "Of whole ads, print only these", OFFER_SLOT_ATTRIBUTE },
    { DEBUG, "debug", 2, NULL, true, "Trace the exchanges with the collector" },
    { NO_EFFECT, "slots", 2, NULL, false, NULL },
    { NO_EFFECT, "nocompact", 5, NULL, false, NULL },
    { NO_EFFECT, "expert", 1, NULL, false, NULL },
    Q_LACKING("absent", 2),
    Q_LACKING("annex-name", 7),
    Q_LACKING("annex-slots", 5),
    Q_LACKING("any", 2),
    Q_LACKING("broken", 4),
    Q_LACKING("ckptsrvr", 2),
    Q_LACKING("claimed", 2),
    Q_LACKING("cod", 3),
    Q_LACKING("collector", 3),
    Q_LACKING("compact", 3),
    Q_LACKING("data", 2),
    Q_LACKING("defrag", 3),
    Q_LACKING("diagnose", 3),
    Q_LACKING("direct", 3),
    Q_LACKING("generic", 2),
    Q_LACKING("grid", 1),
    Q_LACKING("group-by", 3),
    Q_LACKING("healthy", 4),
    Q_LACKING("java", 1),
    Q_LACKING("license", 3),
    Q_LACKING("lvm", 3),
    Q_LACKING("master", 1),
    Q_LACKING("merge", 5),
    Q_LACKING("multiple", 4),
    Q_LACKING("natural", 3),
    Q_LACKING("negotiator", 1),
    Q_LACKING("offline", 2),
    Q_LACKING("run", 1),
    Q_LACKING("schedd", 2),
    Q_LACKING("server", 2),
    Q_LACKING("snapshot", 4),
    Q_LACKING("startd", 4),
    Q_LACKING("state", 4),
    Q_LACKING("statistics", 5),
    Q_LACKING("storage", 3),
    Q_LACKING("submitters", 4),
    Q_LACKING("subsystem", 4),
    Q_LACKING("target", 4),
    Q_LACKING("vm", 2),
    Q_LACKING("world", 1),
    { 0 },
};

static const char usual_format[] = "Name WIDTH -34 WIDTH AUTO PRINTF %s OR ??\n"
                                   "OpSys WIDTH -10 PRINTF %s\n"
                                   "Arch WIDTH -8 PRINTF %s\n"
                                   "State\n"
                                   "Activity WIDTH -8 PRINTAS ACTIVITY_OR_OCU\n"
                                   "CondorLoadAvg AS LoadAv WIDTH 6 TRUNCATE PRINTAS LOAD_AVG OR ??\n"
                                   "Memory AS Mem WIDTH 6 PRINTF %6d OR ??\n"
                                   "EnteredCurrentActivity AS ActivityTime PRINTAS ACTIVITY_TIME OR -\n"
                                   "SUMMARY STANDARD\n";

struct request {
    struct q_output output;
    struct selection selection; /* only its constraint */
    lq_buf names;               /* a constraint: any of them */
    const char *pool, *file;
    lq_form file_form;
    bool available, gpus, totals;
    bool table, usual; /* there is a table of slots; it is not the site's own */
    bool devices;      /* the table is of GPUs */
    lq_store *store;
};

/* A slot's name, a machine's, or either without its domain. */
static void add_name(lq_buf *any, const char *name)
{
    bool is_slot = strchr(name, '@') != NULL;

    lq_buf_printf(any, "%sName == ", any->len > 0 ? " || " : "");
    lq_expr_print_string(any, lq_str_of(name));
    lq_buf_printf(any, " || substr(strcat(%s, \".\"), 0, %zu) == strcat(", is_slot ? "Name" : "Machine",
                  strlen(name) + 1);
    lq_expr_print_string(any, lq_str_of(name));
    lq_buf_text(any, ", \".\")");
}

static int handle(struct cli *cli, const struct word *word, void *context, lq_error *err)
{
    struct request *request = context;

    request->available |= word->id == AVAILABLE;
    request->gpus |= word->id == GPUS;
    request->totals |= word->id == TOTALS;
    switch (word->id) {
    case WORD_BARE:
        add_name(&request->names, word->text);
        return lq_buf_check(&request->names, err);
    case ADS:
        if (word->suffix && lq_form_parse(word->suffix, &request->file_form, err) < 0)
            return -1;
        return q_set_once(&request->file, cli, word, err);
    case CONSTRAINT:
        return selection_add_constraint(&request->selection, word->value, err);
    case DEBUG:
        cli_debug(cli);
        return 0;
    case POOL:
        request->pool = word->value;
        return 0;
    case Q_SORT:
        /* Stock's words for no order at all. */
        if (lq_list_has(LQ_STR("false 0 no none"), lq_str_of(word->value)))
            return 0;
        break;
    default:
        break;
    }
    return word->id < Q_OUTPUT_OPTIONS ? q_output_option(&request->output, cli, word, err) : 0;
}

static bool is_wide(const struct q_output *output)
{
    return output->wide && (output->width == 0 || output->width > WIDE_SCREEN);
}

bool qslots_is_wide(const struct q_output *output)
{
    return output->appended.count > 0 || is_wide(output);
}

static int use_usual_format(struct request *request, size_t width, lq_error *err)
{
    struct q_output *output = &request->output;

    if (lq_print_format_parse(&output->format, lq_str_of(usual_format), "the table", false, err) < 0)
        return -1;
    request->usual = true;

    lq_column *time = lq_columns_find(&output->format.rows, "ACTIVITY_TIME");

    if (width <= WIDE_SCREEN && !is_wide(output)) {
        time->heading = "  ActvtyTime";
        time->no_prefix = time->cuts = true;
        time->grows = time->left = false;
    }
    return 0;
}

static int choose_format(struct request *request, struct cli *cli, lq_config *config, lq_error *err)
{
    struct q_output *output = &request->output;
    bool own = output->own_columns || output->file, json = output->form == LQ_FORM_JSON;
    bool table = !own && !output->whole && !request->gpus && !request->totals;
    const char *setting = request->available ? "STATUS_Slots_Avail_PRINT_FORMAT_FILE"
                                             : "STATUS_DEFAULT_Slots_PRINT_FORMAT_FILE";
    size_t width = q_output_width(output, cli);

    if (request->totals && (own || request->gpus || (output->whole && !json)))
        return cli_usage_error(cli, err, "-totals goes with no other layout but -json");
    if (request->file && output->file && strcmp(request->file, "-") == 0 && strcmp(output->file, "-") == 0)
        return cli_usage_error(cli, err, "two options cannot both read standard input");
    request->devices = request->gpus && !own && (!output->whole || json);
    request->table = table;

    int loaded = q_output_load(output, cli, config, table ? setting : NULL, false, err);

    if (loaded < 0 || (table && !loaded && use_usual_format(request, width, err) < 0) ||
        (request->devices &&
         lq_print_format_parse(&output->format, lq_str_of(qslots_gpu_format), "the table", false, err) < 0))
        return -1;
    output->format.rows.trims = request->devices;
    if (width > 0 && (output->wide || (!output->own_columns && !request->devices)))
        output->format.rows.limit = width - 1;
    if (output->format.from != LQ_FROM_ADS)
        return lq_fail(err, LQ_E_INPUT,
                       "only a schedd can group ads: take UNIQUE or AUTOCLUSTER out of the format");
    if (!request->devices && (lq_order_add(&output->format.order, LQ_STR("Machine"), false, false, err) < 0 ||
                              lq_order_add(&output->format.order, LQ_STR("Name"), false, false, err) < 0))
        return -1;
    if (q_output_prepare(output, cli, err) < 0)
        return -1;
    if (output->printer)
        lq_ad_printer_space(output->printer);
    output->needed.any = request->devices || (output->needed.any && !request->totals);
    return lq_names_add_list(&output->needed.names, "Arch OpSys State", err);
}

static int fetch(struct request *request, struct cli *cli, const char *constraint, lq_ads *slots,
                 lq_error *err)
{
    const struct q_output *output = &request->output;
    const lq_query query = { .constraint = *constraint ? constraint : NULL,
                             .projection = q_output_projection(output),
                             .limit = output->sorted || request->devices ? 0 : output->limit };

    if (!request->file)
        return lq_pool_ads(cli_config(cli, err), cli_pool(cli, request->pool), LQ_SLOT_ADS, &query,
                           request->store, slots, err);
    if (lq_ads_load(request->store, request->file, request->file_form, NULL, slots, err) < 0 ||
        lq_ads_select(slots, NULL, constraint, request->store, err) < 0)
        return -1;
    if (query.limit > 0 && slots->count > query.limit)
        slots->count = query.limit;
    return 0;
}

/* Who holds a GPU can be told only from all of its machine's slots, so the constraint chooses machines. */
static int fetch_gpus(struct request *request, struct cli *cli, const char *constraint, lq_ads *gpus,
                      lq_error *err)
{
    lq_order order = { 0 };
    lq_ads slots = { 0 };
    int rc = -1;

    if (fetch(request, cli, "TotalGPUs > 0 || (DetectedGPUs ?: AssignedGPUs) isnt undefined", &slots, err) ==
            0 &&
        lq_order_add(&order, LQ_STR("Machine"), false, false, err) == 0 &&
        lq_order_add(&order, LQ_STR("Name"), false, false, err) == 0 &&
        lq_order_sort(&order, slots.items, slots.count, sizeof *slots.items, err) == 0)
        rc = qslots_gpus(&slots, constraint, request->store, gpus, err);
    lq_order_free(&order);
    free(slots.items);
    return rc;
}

static int get_ads(struct request *request, struct cli *cli, lq_ads *ads, lq_error *err)
{
    struct q_output *output = &request->output;
    lq_buf *constraint = &request->selection.constraint;

    lq_constraint_require(constraint, lq_buf_cstr(&request->names));
    lq_constraint_require(constraint, lq_buf_cstr(&output->format.where));
    if (request->available)
        lq_constraint_require(constraint, "State == \"Unclaimed\" && Cpus > 0 && Memory > 0");
    if (request->gpus && !request->devices)
        lq_constraint_require(constraint, "(PartitionableSlot && AssignedGPUs isnt undefined) ?: GPUs");
    if (lq_buf_check(constraint, err) < 0 ||
        (request->devices ? fetch_gpus : fetch)(request, cli, lq_buf_cstr(constraint), ads, err) < 0 ||
        lq_order_sort(&output->format.order, ads->items, ads->count, sizeof *ads->items, err) < 0)
        return -1;
    if (output->limit > 0 && ads->count > output->limit)
        ads->count = output->limit;
    return 0;
}

/* On a narrow screen, names give way to the other columns. */
static void print_heading(struct request *request, const lq_ads *ads)
{
    lq_columns *rows = &request->output.format.rows;

    for (size_t i = 0; i < ads->count; i++)
        lq_columns_fit(rows, ads->items[i]);
    if (request->usual && rows->limit > 0 && !qslots_is_wide(&request->output) &&
        rows->items[0].width + FIXED_WIDTH > rows->limit) {
        rows->items[0].width =
            rows->limit > FIXED_WIDTH + LEAST_NAME ? rows->limit - FIXED_WIDTH : LEAST_NAME;
        rows->items[0].grows = false;
        rows->items[0].cuts = true;
    }
    if (ads->count > 0 || !(request->table || request->devices))
        q_output_head(&request->output, &(lq_ads){ 0 });
    if (ads->count > 0 && request->table)
        lq_buf_char(&request->output.text, '\n');
}

static int print(struct request *request, struct cli *cli, const lq_ads *ads, lq_error *err)
{
    struct q_output *output = &request->output;
    bool counted = request->totals || (!output->file && output->format.summary_kind != LQ_NO_SUMMARY);
    lq_ads totals = { 0 };
    size_t omitted = 0;
    int rc = counted && ads->count > 0 ? qslots_count(ads, request->store, &totals, &omitted, err) : 0;

    if (!request->totals)
        print_heading(request, ads);
    if (rc == 0)
        rc = q_output_ads(output, cli, request->totals ? &totals : ads, err);
    if (rc == 0 && !output->whole && totals.count > 0)
        rc = qslots_print_totals(output, cli, &totals, omitted, err);
    if (request->devices && !output->whole)
        qslots_print_gpu_notes(output, ads);
    free(totals.items);
    return rc < 0 ? -1 : q_output_end(output, cli, err);
}

static int list_slots(struct request *request, struct cli *cli, lq_error *err)
{
    lq_config *config = cli_config(cli, err);
    lq_ads ads = { 0 };
    int rc = -1;

    if ((config || request->file) && choose_format(request, cli, config, err) == 0 &&
        (request->store = lq_store_new(err)) && get_ads(request, cli, &ads, err) == 0)
        rc = print(request, cli, &ads, err);
    free(ads.items);
    return rc;
}

static int run(struct cli *cli)
{
    struct request request = { 0 };
    lq_error err;
    int rc = cli_parse(cli, handle, &request, &err);

    if (rc == 0)
        rc = list_slots(&request, cli, &err);
    q_output_free(&request.output);
    selection_free(&request.selection);
    lq_buf_free(&request.names);
    lq_store_free(request.store);
    return rc < 0 ? cli_report(cli, &err) : EXIT_DONE;
}

const struct command cmd_qslots = {
    .name = "qslots",
    .usage = "Usage: " HTQ_PROGRAM_PREFIX "qslots [MACHINE | SLOT]... [OPTIONS]\n"
             "List the slots of a pool, as condor_status does.\n",
    .options = options,
    .run = run,
    .summary = "List slots and GPUs",
    .offers = OFFER_MACHINE,
};
