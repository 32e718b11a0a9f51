/* The built-in views, as print formats, and which of them a command line comes to. */
#include "q/request.h"

#define ID                                                                                                   \
    "ClusterId AS ' ID' WIDTH 5 PRINTF %4d. NOSUFFIX\n"                                                      \
    "ProcId AS ' ' WIDTH 3 PRINTF %-3d NOPREFIX\n"
#define OWNER "Owner AS OWNER WIDTH -14 PRINTAS OWNER OR ??\n"
#define SUBMITTED "QDate AS '  SUBMITTED' WIDTH 11 PRINTAS QDATE"
#define RUN_TIME "RemoteUserCpu AS '    RUN_TIME' WIDTH 12 PRINTAS CPU_TIME"
#define STATUS "JobStatus AS ST WIDTH -2 PRINTAS JOB_STATUS\n"
#define JOB_DETAILS                                                                                          \
    SUBMITTED "\n" RUN_TIME "\n" STATUS "JobPrio AS PRI\n"                                                   \
              "ImageSize AS SIZE WIDTH 4 PRINTAS MEMORY_USAGE\n"                                             \
              "Cmd AS CMD WIDTH 0 PRINTAS JOB_DESCRIPTION\n"
#define HOLD_CODE                                                                                            \
    "HoldReasonCode AS CODE PRINTF %4d OR ? NOSUFFIX\n"                                                      \
    "HoldReasonSubCode AS /SUB PRINTF /%-3d NOPREFIX\n"
#define HELD_SINCE "EnteredCurrentStatus AS HELD_SINCE WIDTH 11 PRINTAS QDATE OR ??\n"
#define HOLD_REASON "HoldReason AS HOLD_REASON WIDTH 0\n"
#define GRID_JOB                                                                                             \
    ID "Owner AS OWNER WIDTH -14 PRINTAS OWNER\n"                                                            \
       "GridJobStatus AS STATUS WIDTH -10 PRINTAS GRID_STATUS\n"
#define BATCH                                                                                                \
    "Owner AS OWNER PRINTAS DAG_OWNER OR ??\n"                                                               \
    "JobBatchName AS BATCH_NAME WIDTH -12 PRINTAS BATCH_NAME\n"
#define TOTALS "SUMMARY STANDARD\n"

/* A constant stands where the view itself works out the cells. */
static const struct {
    const char *setting; /* may name a file to use instead */
    const char *format;
} views[] = {
    [Q_VIEW_JOBS] = { "Q_DEFAULT_PRINT_FORMAT_FILE", ID OWNER JOB_DETAILS TOTALS },
    [Q_VIEW_RUN] = { "Q_DEFAULT_RUN_PRINT_FORMAT_FILE",
                     ID OWNER SUBMITTED " OR ??\n" RUN_TIME " OR ??\n"
                                        "RemoteHost AS HOST(S) WIDTH 0 PRINTAS REMOTE_HOST\n" },
    [Q_VIEW_IDLE] = { "Q_DEFAULT_IDLE_PRINT_FORMAT_FILE",
                      ID OWNER "JobUniverse AS 'UNIVERSE ' PRINTAS JOB_UNIVERSE\n"
                               "RequestCpus AS CPUS PRINTF %4d\n"
                               "RequestMemory AS MEMORY PRINTF %6d\n"
                               "NumShadowStarts ?: 0 AS STARTS PRINTF %6d\n"
                               "LastRemoteHost AS LAST_HOST WIDTH 0\n" },
    [Q_VIEW_HOLD] = { "Q_DEFAULT_HOLD_PRINT_FORMAT_FILE", ID OWNER HELD_SINCE HOLD_CODE HOLD_REASON TOTALS },
    [Q_VIEW_IO] = { "Q_DEFAULT_IO_PRINT_FORMAT_FILE",
                    ID OWNER "NumJobStarts AS RUNS PRINTF %4d OR ?\n" STATUS "BytesRecvd AS ' INPUT'\n"
                             "BytesSent AS ' OUTPUT'\n"
                             "BytesRecvd + BytesSent AS ' RATE' WIDTH 10\n"
                             "JobUniverse AS MISC\n"
                             "WHERE TransferQueued is true || TransferringOutput is true || "
                             "TransferringInput is true\n" TOTALS },
    [Q_VIEW_DAG] = { "Q_DEFAULT_DAG_PRINT_FORMAT_FILE",
                     ID "Owner AS OWNER/NODENAME WIDTH -17 PRINTAS DAG_OWNER\n" JOB_DETAILS TOTALS },
    [Q_VIEW_FACTORY] = { "Q_DEFAULT_FACTORY_PRINT_FORMAT_FILE", ID OWNER SUBMITTED
                         "\n"
                         "JobMaterializeLimit AS ' LIMIT' WIDTH 6 PRINTF %6d FIT\n"
                         "JobsPresent AS PRESNT WIDTH 6 PRINTF %6d FIT\n"
                         "JobsRunning AS '  RUN ' WIDTH 6 PRINTF %6d FIT\n"
                         "JobsIdle AS '  IDLE' WIDTH 6 PRINTF %6d FIT\n"
                         "JobsHeld AS '  HOLD' WIDTH 6 PRINTF %6d FIT\n"
                         "JobMaterializeNextProcId AS NEXTID WIDTH 6 PRINTF %6d FIT\n"
                         "JobMaterializePaused ?: JobFactoryPaused AS MODE PRINTAS JOB_FACTORY_MODE\n"
                         "JobMaterializeDigestFile AS DIGEST\n" },
    [Q_VIEW_GRID] = { "Q_DEFAULT_GRID_PRINT_FORMAT_FILE",
                      GRID_JOB "GridResource AS 'GRID->MANAGER    HOST' WIDTH -27 PRINTAS GRID_RESOURCE\n"
                               "GridJobId AS GRID_JOB_ID WIDTH 0 PRINTAS GRID_JOB_ID\n" },
    [Q_VIEW_EC2] = { "Q_DEFAULT_GRID_EC2_PRINT_FORMAT_FILE",
                     GRID_JOB "GridJobId AS 'INSTANCE ID' PRINTAS GRID_JOB_ID\n"
                              "Cmd AS CMD PRINTF %s\n" },
    [Q_VIEW_USAGE] = { NULL, ID "Owner AS OWNER WIDTH -11 PRINTAS OWNER OR ??\n" STATUS
                                "RequestCpus AS ' CPUS' WIDTH 5 FIT PRINTF %5d OR '-'\n"
                                "CpusProvisioned AS GIVEN WIDTH 5 FIT PRINTF %5d OR '-'\n"
                                "CpusUsage AS ' USED' WIDTH 5 FIT PRINTF %5.2f OR '-'\n"
                                "RequestMemory AS ' MEMORY' WIDTH 7 PRINTAS BRIEF_MB OR '-'\n"
                                "MemoryProvisioned AS GIVEN WIDTH 5 PRINTAS BRIEF_MB OR '-'\n"
                                "MemoryUsage AS ' USED' WIDTH 5 PRINTAS BRIEF_MB OR '-'\n"
                                "RequestDisk AS '  DISK' WIDTH 6 PRINTAS BRIEF_KB OR '-'\n"
                                "DiskProvisioned AS GIVEN WIDTH 5 PRINTAS BRIEF_KB OR '-'\n"
                                /* Until a job has run, DiskUsage is submit's guess. */
                                "NumJobStarts > 0 ? DiskUsage : undefined AS ' USED' WIDTH 5 PRINTAS "
                                "BRIEF_KB OR '-'\n" TOTALS },
    [Q_VIEW_HOLD_CODES] = { "Q_DEFAULT_HOLDCODES_PRINT_FORMAT_FILE", OWNER HOLD_CODE
                            "0 AS '   COUNT ' PRINTF %9d\n"
                            "ClusterId AS OLDEST_JOB_ID PRINTAS JOB_ID\n" HELD_SINCE HOLD_REASON },
    [Q_VIEW_BATCH] = { "Q_DEFAULT_PROGRESS_PRINT_FORMAT_FILE",
                       BATCH "QDate AS '   SUBMITTED' WIDTH 12 PRINTAS QDATE\n"
                             "0 AS '  DONE' WIDTH 6 PRINTF %d OR _\n"
                             "0 AS '  RUN ' WIDTH 6 PRINTF %d OR _\n"
                             "0 AS '  IDLE' WIDTH 6 PRINTF %d OR _\n"
                             "0 AS '  HOLD' WIDTH 6 PRINTF %d OR _\n"
                             "0 AS ' TOTAL' WIDTH 6 PRINTF %d OR _\n"
                             "0 AS JOB_IDS WIDTH 0\n" TOTALS },
    [Q_VIEW_PROGRESS] = { NULL, BATCH "0 AS '#DONE =RUN .IDLE !HOLD' WIDTH -22\n"
                                      "0 AS DONE WIDTH 4 PRINTF %d OR _\n"
                                      "0 AS RUN WIDTH 3 PRINTF %d OR _\n"
                                      "0 AS IDLE WIDTH 4 PRINTF %d OR _\n"
                                      "0 AS HOLD WIDTH 4 PRINTF %d OR _\n"
                                      "0 AS TOTAL WIDTH 5 PRINTF %d OR _\n"
                                      "0 AS JOB_IDS WIDTH 0\n" TOTALS },
    [Q_VIEW_TOTALS] = { "Q_DEFAULT_TOTALS_PRINT_FORMAT_FILE", TOTALS },
    [Q_VIEW_AUTOCLUSTERS] = { "Q_DEFAULT_AUTOCLUSTER_PRINT_FORMAT_FILE",
                              "AutoClusterId AS '   ID' WIDTH 5 PRINTF %5d FIT\n"
                              "JobCount AS COUNT WIDTH 5 PRINTF %5d FIT\n"
                              "JobUniverse AS UNIVERSE WIDTH -8 PRINTAS JOB_UNIVERSE OR ??\n"
                              "RequestCpus AS CPUS WIDTH 4 PRINTF %4d OR ?? FIT\n"
                              "RequestMemory AS MEMORY WIDTH 6 PRINTF %6d OR ?? FIT\n"
                              "RequestDisk AS '    DISK' WIDTH 8 PRINTF %8d OR ?? FIT\n"
                              "Requirements AS REQUIREMENTS PRINTF %r\n" },
    [Q_VIEW_JOBSETS] = { "Q_DEFAULT_JOBSET_PRINT_FORMAT_FILE", "JobSetId AS JOBSETID PRINTF %8d\n"
                                                               "JobSetName AS NAME\n"
                                                               "Owner AS OWNER PRINTAS OWNER OR ??\n"
                                                               "NumCompleted AS COMPLETE PRINTF %8d\n"
                                                               "NumRemoved AS REMOVED PRINTF %7d\n"
                                                               "NumIdle AS '   IDLE' PRINTF %7d\n"
                                                               "NumRunning AS RUNNING PRINTF %7d\n"
                                                               "NumHeld AS '   HELD' PRINTF %7d\n" },
    [Q_VIEW_OWN] = { NULL, NULL },
};

static enum q_view view_for(const struct q_request *request, bool batch_by_default)
{
    const struct q_output *output = &request->output;

    if (request->view == Q_VIEW_TOTALS || (request->totals && !output->own_columns && !output->file))
        return Q_VIEW_TOTALS;
    if (output->own_columns || output->file)
        return Q_VIEW_OWN;
    if (request->view)
        return request->view;
    if (request->batching > Q_VIEW_JOBS)
        return request->batching;
    if (request->kind == LQ_LIST_AUTOCLUSTERS || request->kind == LQ_LIST_JOBSETS)
        return request->kind == LQ_LIST_JOBSETS ? Q_VIEW_JOBSETS : Q_VIEW_AUTOCLUSTERS;
    if (request->state >= Q_VIEW_HOLD)
        return request->state;
    if (batch_by_default && !request->batching && !request->state && !request->factory && !request->kind &&
        !request->unmatchable && !request->stream && !output->sorted && output->appended.count == 0)
        return Q_VIEW_BATCH;
    if (request->dag)
        return Q_VIEW_DAG;
    return request->state ? request->state : request->factory ? Q_VIEW_FACTORY : Q_VIEW_JOBS;
}

static int use_built_in(struct q_request *request, lq_error *err)
{
    lq_print_format *format = &request->output.format;

    request->built_in = true;
    if (lq_print_format_parse(format, lq_str_of(views[request->view].format), "the view", true, err) < 0)
        return -1;

    lq_column *time = lq_columns_find(&format->rows, "CPU_TIME");

    if (time && request->show & LQ_SHOW_CPU_TIME)
        time->heading = "    CPU_TIME";
    return 0;
}

/* Beside -long, stock takes columns to mean the attributes that they name, and the id. */
static int choose_attributes(struct q_request *request, lq_error *err)
{
    struct q_output *output = &request->output;

    if (request->kind >= LQ_LIST_AUTOCLUSTERS || request->totals || output->format.rows.count == 0)
        return 0;
    if (lq_reads_merge(&output->attributes, &(lq_reads){ output->format.rows.reads.names }, err) < 0)
        return -1;
    return lq_names_add_list(&output->attributes.names, "ClusterId ProcId", err);
}

static int fill_format(struct q_request *request, struct cli *cli, lq_config *config, lq_error *err)
{
    struct q_output *output = &request->output;
    lq_print_format *format = &output->format;
    bool tabular = !output->whole && request->view != Q_VIEW_OWN;

    /* As in stock, the last of -totals and -af decides. */
    if (request->view == Q_VIEW_TOTALS) {
        lq_print_format_free(format);
        *format = (lq_print_format){ 0 };
        output->own_columns = false;
        output->file = NULL;
    }
    format->rows.show = request->show | (request->dag ? LQ_SHOW_NODES : 0);

    int loaded = q_output_load(output, cli, config, tabular ? views[request->view].setting : NULL, true, err);

    if (loaded < 0 ||
        (!loaded && (tabular || request->view == Q_VIEW_USAGE) && use_built_in(request, err) < 0))
        return -1;
    format->no_title |= output->whole || output->own_columns;
    format->no_heading |= request->totals;
    if (output->whole || output->own_columns)
        format->summary_kind = request->totals ? LQ_OWN_SUMMARY : LQ_NO_SUMMARY;
    if (format->from != LQ_FROM_ADS)
        request->kind = format->from == LQ_FROM_UNIQUE ? LQ_LIST_GROUPS : LQ_LIST_AUTOCLUSTERS;
    output->grouped = request->kind >= LQ_LIST_AUTOCLUSTERS;
    return output->whole ? choose_attributes(request, err) : 0;
}

/* Hold reasons are never cut, and nor is a table that has been added to. */
static void set_width(struct q_request *request, const struct cli *cli)
{
    struct q_output *output = &request->output;
    bool standard = request->view != Q_VIEW_OWN;

    if (standard && output->appended.count > 0)
        output->wide = true;

    size_t width = q_output_width(output, cli);
    bool holds = request->view == Q_VIEW_HOLD || request->view == Q_VIEW_HOLD_CODES;

    output->format.rows.trims = width == 0 && (standard || output->wide);
    if (width > 0 && (output->file || (request->built_in && !holds)))
        output->format.rows.limit = width - 1;
}

int q_choose_view(struct q_request *request, struct cli *cli, lq_config *config, lq_error *err)
{
    struct q_output *output = &request->output;
    bool batch_by_default = true, suspension = false;

    if (config && (lq_config_bool(config, "CONDOR_Q_DASH_BATCH_IS_DEFAULT", &batch_by_default, err) < 0 ||
                   lq_config_bool(config, "CONDOR_Q_SHOW_OLD_SUMMARY", &request->old_summary, err) < 0 ||
                   lq_config_bool(config, "REAL_TIME_JOB_SUSPEND_UPDATES", &suspension, err) < 0))
        return -1;
    request->show |= suspension ? LQ_SHOW_SUSPENSION : 0;
    request->view = view_for(request, batch_by_default && !output->whole);
    request->batched = !output->whole && !request->totals &&
                       (request->view == Q_VIEW_BATCH || request->view == Q_VIEW_PROGRESS ||
                        (output->file && request->batching > Q_VIEW_JOBS));
    if (request->view == Q_VIEW_FACTORY && !output->whole)
        request->factory = Q_CLUSTERS_ONLY | Q_FACTORIES_ONLY;
    if (fill_format(request, cli, config, err) < 0)
        return -1;
    set_width(request, cli);
    return q_output_prepare(output, cli, err);
}
