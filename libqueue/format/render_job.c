/* The PRINTAS functions for jobs. Most ignore their column's expression, and look up what they need. */
#include <time.h>

#include "format/column.h"
#include "queue/jobstatus.h"

static int64_t number(const lq_rendering *r, const char *name)
{
    int64_t value = 0;

    lq_field_number(r->ad, name, r->scratch, &value);
    return value;
}

static bool string(const lq_rendering *r, const char *name, lq_str *value)
{
    return lq_field_string(r->ad, name, r->scratch, value);
}

static bool put(const lq_rendering *r, const char *before, const char *name)
{
    lq_str value;

    if (!string(r, name, &value))
        return false;
    lq_buf_text(r->out, before);
    lq_buf_str(r->out, value);
    return true;
}

static bool give(lq_rendering *r, double real)
{
    r->value = (lq_value){ .type = LQ_REAL, .real = real };
    return true;
}

static bool owner(lq_rendering *r)
{
    return put(r, "", "Owner");
}

static bool node_or_owner(lq_rendering *r)
{
    return (lq_ad_find(r->ad, "DAGManJobId") && put(r, "", "DAGNodeName")) || owner(r);
}

static bool batch_name(lq_rendering *r)
{
    if (put(r, "", "JobBatchName"))
        return true;
    if (number(r, "JobUniverse") != LQ_JOB_ON_SCHEDD)
        return lq_ad_find(r->ad, "DAGManJobId") && put(r, "NODE: ", "DAGNodeName");
    lq_buf_text(r->out, "DAG: ");
    lq_buf_int(r->out, number(r, "ClusterId"));
    return true;
}

static bool job_id(lq_rendering *r)
{
    int64_t cluster, proc = -1;

    if (!lq_field_number(r->ad, "ClusterId", r->scratch, &cluster))
        return put(r, "", "JobId");
    lq_field_number(r->ad, "ProcId", r->scratch, &proc);
    lq_buf_int(r->out, cluster);
    lq_buf_char(r->out, '.');
    lq_buf_int(r->out, proc);
    return true;
}

static bool cpu_time(lq_rendering *r)
{
    r->value = lq_field(r->ad, "RemoteUserCpu", r->scratch);
    return lq_format_real(&r->value, &(double){ 0 });
}

static bool run_time(lq_rendering *r)
{
    int64_t now = number(r, "ServerTime"), status = number(r, "JobStatus"), since = number(r, "ShadowBday");
    bool all_runs = r->columns->show & LQ_SHOW_ALL_RUNS;
    double earlier = all_runs ? (double)number(r, "RemoteWallClockTime") : 0;

    if (!cpu_time(r))
        return false;
    if (now == 0)
        return give(r, -1);
    if (since != 0 && (status == LQ_JOB_RUNNING || status == LQ_JOB_SENDING || status == LQ_JOB_SUSPENDED))
        return give(r, earlier + (double)now - (double)since);
    if (!all_runs && (status == LQ_JOB_IDLE || status == LQ_JOB_HELD || status == LQ_JOB_BLOCKED))
        return give(r, (double)number(r, "LastRemoteWallClockTime"));
    return give(r, earlier);
}

static bool status_letters(lq_rendering *r)
{
    static const char letters[] = " IRXCH>SFBP";
    int64_t status;

    if (!lq_field_number(r->ad, "JobStatus", r->scratch, &status))
        return false;

    char text[] = { letters[status > 0 && status <= LQ_JOB_PREPARING ? status : 0], ' ' };
    bool queued = number(r, "TransferQueued") != 0;

    if (status == LQ_JOB_RUNNING && r->columns->show & LQ_SHOW_SUSPENSION && number(r, "LastSuspensionTime"))
        text[0] = 'S';
    if (number(r, "TransferringInput"))
        memcpy(text, queued ? "<q" : "< ", sizeof text);
    if (number(r, "TransferringOutput") || status == LQ_JOB_SENDING)
        memcpy(text, queued ? "q>" : " >", sizeof text);
    if (number(r, "JobCoolDownExpiration") > time(NULL))
        text[1] = 'c';
    lq_buf_add(r->out, text, sizeof text);
    return true;
}

static bool memory_usage(lq_rendering *r)
{
    int64_t size;

    if (lq_field_number(r->ad, "MemoryUsage", r->scratch, &size))
        return give(r, (double)size);
    return lq_field_number(r->ad, "ImageSize", r->scratch, &size) && give(r, (double)size / 1024);
}

static bool command(lq_rendering *r)
{
    if (!put(r, "", "Cmd"))
        return false;
    if (!put(r, " ", "Args"))
        put(r, " ", "Arguments");
    return true;
}

static bool description(lq_rendering *r)
{
    lq_str program, text = { 0 };

    if (!string(r, "Cmd", &program))
        return false;
    if ((string(r, "MATCH_EXP_JobDescription", &text) || string(r, "JobDescription", &text)) &&
        text.len > 0) {
        lq_buf_printf(r->out, "(%s)", text.ptr);
        return true;
    }

    const char *slash = strrchr(program.ptr, '/');

    lq_buf_text(r->out, slash ? slash + 1 : program.ptr);
    if ((string(r, "Arguments", &text) || string(r, "Args", &text)) && text.len > 0) {
        lq_buf_char(r->out, ' ');
        lq_buf_str(r->out, text);
    }
    return true;
}

static bool remote_host(lq_rendering *r)
{
    int64_t universe = number(r, "JobUniverse");

    if ((universe == LQ_JOB_ON_SCHEDD || universe == LQ_JOB_LOCAL) && r->columns->schedd_host.len > 0) {
        lq_buf_str(r->out, r->columns->schedd_host);
        return true;
    }
    if (universe == LQ_JOB_ON_GRID)
        return put(r, "", "EC2RemoteVirtualMachineName") || put(r, "", "GridResource");
    return put(r, "", "RemoteHost");
}

static bool transfers(lq_rendering *r)
{
    static const char *const kinds[][2] = { { "TransferringInput", "in" },
                                            { "TransferringOutput", "out" },
                                            { "TransferQueued", "queued" } };

    for (size_t i = 0; i < LQ_COUNT(kinds); i++)
        if (number(r, kinds[i][0]))
            lq_buf_printf(r->out, "%s%s", r->out->len > 0 ? "," : " transfer=", kinds[i][1]);
    return true;
}

/* The word at the value's place in a list that starts at `first`. */
static bool spell(lq_rendering *r, const char *const *words, size_t count, int64_t first, const char *other)
{
    int64_t code = 0;

    lq_format_int(&r->value, &code);
    lq_buf_text(r->out, code >= first && code < first + (int64_t)count ? words[code - first] : other);
    return true;
}

static bool status_word(lq_rendering *r)
{
    static const char *const words[] = { "Idle   ", "Running", "Removed", "Complet", "Held   ",
                                         "XFerOut", "Suspend", "Failed ", "Blocked", "Preparing" };

    return spell(r, words, LQ_COUNT(words), LQ_JOB_IDLE, "Unk    ");
}

static bool universe_word(lq_rendering *r)
{
    static const char *const words[] = { "Standard", "Pipe",      "Linda", "PVM",  "Vanilla",
                                         "PVMD",     "Scheduler", "MPI",   "Grid", "Java",
                                         "Parallel", "Local",     "VM" };

    return spell(r, words, LQ_COUNT(words), 1, "Unknown");
}

static bool factory_mode(lq_rendering *r)
{
    static const char *const words[] = { "Errs", "Norm", "Held", "Done", "Gone" };

    if (lq_format_real(&r->value, &(double){ 0 }))
        return spell(r, words, LQ_COUNT(words), -1, "Unk");
    lq_buf_text(r->out, r->value.type == LQ_UNDEFINED ? "" : "????");
    return true;
}

static bool grid_status(lq_rendering *r)
{
    static const char *const words[] = { "IDLE",     "RUNNING",   "REMOVED", "COMPLETED", "HELD",
                                         "XFER_OUT", "SUSPENDED", "FAILED",  "BLOCKED",   "PREPARING" };
    int64_t status;

    r->value = lq_field(r->ad, "GridJobStatus", r->scratch);
    if (!lq_format_int(&r->value, &status))
        return put(r, "", "GridJobStatus");
    if (status < LQ_JOB_IDLE || status > LQ_JOB_PREPARING)
        lq_buf_int(r->out, status);
    return spell(r, words, LQ_COUNT(words), LQ_JOB_IDLE, "");
}

static const char *after_scheme(const char *text)
{
    const char *mark = strstr(text, "://");

    return mark ? mark + strlen("://") : text;
}

/* "TYPE HOST MANAGER..." as "TYPE->MANAGER HOST". */
static bool grid_resource(lq_rendering *r)
{
    lq_str text;

    if (!string(r, "GridResource", &text))
        return false;

    const char *space = strchr(text.ptr, ' '), *place = space ? space + 1 : text.ptr;
    const char *manager = strchr(place, ' '), *start = after_scheme(place);
    lq_str type = space ? (lq_str){ text.ptr, (size_t)(space - text.ptr) } : LQ_STR("globus");
    lq_str host = { start, strcspn(start, manager && start > manager ? ":/" : ":/ ") };

    lq_buf_str(r->out, type);
    if (lq_str_equal(type, LQ_STR("ec2"))) {
        string(r, "EC2RemoteVirtualMachineName", &host);
    } else {
        lq_buf_text(r->out, manager ? "->" : "->[?]");
        while (manager && *++manager)
            lq_buf_add(r->out, *manager == ' ' ? "/" : manager, 1);
    }
    lq_buf_printf(r->out, " %.*s", LQ_STR_ARG(host));
    return true;
}

/* The last word of the id, less the host of a URL. */
static bool grid_job_id(lq_rendering *r)
{
    lq_str text;

    if (!string(r, "GridJobId", &text))
        return false;

    const char *space = strrchr(text.ptr, ' '), *last = after_scheme(space ? space + 1 : text.ptr);
    const char *path = strchr(last, '/');

    lq_buf_text(r->out, path ? path : last);
    return true;
}

#define CLOCK "RemoteUserCpu JobStatus ServerTime ShadowBday "
#define TRANSFERS "TransferringInput TransferringOutput TransferQueued "
#define STATUS TRANSFERS "JobStatus JobCoolDownExpiration "

const lq_renderer lq_job_renderers[] = {
    { "BATCH_NAME", batch_name, .reads = "JobBatchName JobUniverse ClusterId DAGManJobId DAGNodeName" },
    { "BUFFER_IO_MISC", transfers, .reads = TRANSFERS },
    { "CPU_TIME", cpu_time, LQ_GIVES_NUMBER, "%T", "RemoteUserCpu", LQ_SHOW_CPU_TIME },
    { "CPU_TIME", run_time, LQ_GIVES_NUMBER, "%T", CLOCK "RemoteWallClockTime", LQ_SHOW_ALL_RUNS },
    { "CPU_TIME", run_time, LQ_GIVES_NUMBER, "%T", CLOCK "LastRemoteWallClockTime" },
    { "DAG_OWNER", node_or_owner, .reads = "Owner DAGManJobId DAGNodeName", .when = LQ_SHOW_NODES },
    { "DAG_OWNER", owner, .reads = "Owner" },
    { "GRID_JOB_ID", grid_job_id, .reads = "GridJobId" },
    { "GRID_RESOURCE", grid_resource, .reads = "GridResource EC2RemoteVirtualMachineName" },
    { "GRID_STATUS", grid_status, .reads = "GridJobStatus" },
    { "JOB_COMMAND", command, .reads = "Cmd Args Arguments" },
    { "JOB_DESCRIPTION", description, .reads = "Cmd Args Arguments JobDescription MATCH_EXP_JobDescription" },
    { "JOB_FACTORY_MODE", factory_mode, LQ_SPELLS_VALUE },
    { "JOB_ID", job_id, .reads = "ClusterId ProcId JobId" },
    { "JOB_STATUS", status_letters, .reads = STATUS "LastSuspensionTime", .when = LQ_SHOW_SUSPENSION },
    { "JOB_STATUS", status_letters, .reads = STATUS },
    { "JOB_STATUS_RAW", status_word, LQ_SPELLS_NUMBER },
    { "JOB_UNIVERSE", universe_word, LQ_SPELLS_NUMBER },
    { "MEMORY_USAGE", memory_usage, LQ_GIVES_NUMBER, "%.1f", "MemoryUsage ImageSize" },
    { "OWNER", owner, .reads = "Owner" },
    { "REMOTE_HOST", remote_host,
      .reads = "JobUniverse RemoteHost EC2RemoteVirtualMachineName GridResource" },
    { 0 },
};
