/* What a job is: its universe, its folder, its program, and what it has without asking. */
#include <limits.h>
#include <stdlib.h>

#include "submit/build.h"

enum { IDLE = 1, HELD = 5, SUBMITTED_ON_HOLD = 15, SPOOLING = 16 };

static void set_each(lq_builder *b, const char *names, lq_value value)
{
    lq_strs list = lq_strs_split(b, lq_str_of(names), " ");

    for (size_t i = 0; i < list.count; i++)
        lq_set_value(b, lq_build_copy(b, list.items[i]).ptr, value);
}

void lq_step_origin(lq_builder *b)
{
    if (b->id.proc == 0)
        lq_set_int(b, "ClusterId", b->id.cluster);
    if (b->has_cluster)
        return;
    lq_set_string(b, "MyType", LQ_STR("Job"));
    lq_set_string(b, "TargetType", LQ_STR("Machine"));
    lq_set_int(b, "QDate", b->time);
    if (lq_site_allows(b, "SUBMIT_SHOULD_SET_LOCAL_OWNER", false))
        lq_set_string(b, "Owner", lq_given_setting(b, "USERNAME").text);
    else
        lq_set_value(b, "Owner", (lq_value){ LQ_UNDEFINED });
    set_each(b,
             "RemoteWallClockTime RemoteUserCpu RemoteSysCpu CumulativeRemoteUserCpu CumulativeRemoteSysCpu",
             (lq_value){ LQ_REAL });
    set_each(b,
             "JobSubmitMethod ExitStatus NumCkpts NumJobStarts NumJobCompletions NumRestarts NumSystemHolds "
             "CommittedTime CommittedSlotTime CumulativeSlotTime TotalSuspensions LastSuspensionTime "
             "CumulativeSuspensionTime CommittedSuspensionTime",
             (lq_value){ LQ_INT });
    lq_set_bool(b, "ExitBySignal", false);
    lq_set_site_attributes(b, false);
    lq_set_string(b, "CondorVersion", lq_str_of(b->site.version));
    if (b->release >= LQ_RELEASE(25, 10))
        lq_set_string(b, "SubmitVersion", lq_str_of(b->site.version));

    lq_str arch = lq_given_setting(b, "ARCH").text, system = lq_given_setting(b, "OPSYS").text;

    lq_set_string(b, "CondorPlatform",
                  lq_build_format(b, "$CondorPlatform: %.*s-%.*s $", LQ_STR_ARG(arch), LQ_STR_ARG(system)));
}

static const struct universe {
    const char *name;
    lq_universe number;
} universes[] = {
    { "vanilla", LQ_UNIVERSE_VANILLA },   { "docker", LQ_UNIVERSE_VANILLA },
    { "container", LQ_UNIVERSE_VANILLA }, { "scheduler", LQ_UNIVERSE_SCHEDULER },
    { "local", LQ_UNIVERSE_LOCAL },       { "grid", LQ_UNIVERSE_GRID },
    { "java", LQ_UNIVERSE_JAVA },         { "parallel", LQ_UNIVERSE_PARALLEL },
    { "mpi", LQ_UNIVERSE_MPI },           { "vm", LQ_UNIVERSE_VM },
};

static lq_universe universe_of(lq_builder *b, const lq_given *given)
{
    for (size_t i = 0; given->text.ptr && i < LQ_COUNT(universes); i++)
        if (lq_is_word(given->text, universes[i].name) ||
            strtol(given->text.ptr, NULL, 10) == universes[i].number)
            return universes[i].number;
    if (given->text.ptr)
        lq_refuse(b, given,
                  "'%s' is not one of vanilla, container, docker, parallel, java, local, scheduler and grid",
                  given->text.ptr);
    return LQ_UNIVERSE_VANILLA;
}

static void choose_container(lq_builder *b, const lq_given *universe)
{
    lq_given image = lq_given_for(b, "container_image"), docker = lq_given_for(b, "docker_image");

    b->docker = lq_is_word(universe->text, "docker");
    b->container =
        !b->docker && (lq_is_word(universe->text, "container") || image.text.ptr || docker.text.ptr);
    if (image.text.ptr && (b->docker || docker.text.ptr))
        lq_refuse(b, &image, "it cannot be used with %s", b->docker ? "the docker universe" : "docker_image");
    if (b->container && docker.text.ptr)
        lq_set_bool(b, "WantDockerImage", true);
    if (b->docker || b->container)
        lq_set_bool(b, b->docker ? "WantDocker" : "WantContainer", true);
}

static void set_remote_universe(lq_builder *b, const char *keyword, const char *attr)
{
    lq_given given = lq_given_for(b, keyword);

    if (given.text.ptr)
        lq_set_int(b, attr, universe_of(b, &given));
}

void lq_step_universe(lq_builder *b)
{
    lq_given given = lq_given_for(b, "universe");

    if (!given.text.ptr)
        given = lq_given_setting(b, "DEFAULT_UNIVERSE");
    if (b->id.proc > 0) {
        if (universe_of(b, &given) != b->universe)
            lq_warn(b, &given, "ignored for job %d.%d: a cluster has one universe", b->id.cluster,
                    b->id.proc);
        return;
    }
    b->universe = universe_of(b, &given);
    b->docker = b->container = false;
    if (b->universe == LQ_UNIVERSE_VM)
        lq_refuse(b, &given, "the vm universe is not supported; use condor_submit");
    if (b->universe == LQ_UNIVERSE_VANILLA || b->universe == LQ_UNIVERSE_LOCAL)
        choose_container(b, &given);
    lq_description_set_node(b->description, b->universe == LQ_UNIVERSE_PARALLEL ? LQ_NODE_MARK
                                            : b->universe == LQ_UNIVERSE_MPI    ? "#MpInOdE#"
                                                                                : "");
    lq_set_int(b, "JobUniverse", b->universe);
    set_remote_universe(b, "remote_universe", "Remote_JobUniverse");
    set_remote_universe(b, "remote_remote_universe", "Remote_Remote_JobUniverse");
    if (lq_keyword_is_true(b, "WantParallelScheduling"))
        lq_set_bool(b, "WantParallelScheduling", true);
}

void lq_step_folder(lq_builder *b)
{
    lq_given given = lq_given_for(b, "initialdir");
    lq_str folder = lq_str_of(b->folder);

    if (given.text.ptr)
        folder = lq_path_in(b, folder, given.text);
    lq_check_folder(b, &given, folder);
    lq_set_string(b, "Iwd", folder);
    lq_description_set_folder(b->description, folder);
    if (b->options.submit_file && b->release >= LQ_RELEASE(23, 6))
        lq_set_string(b, "JobSubmitFile", lq_str_of(b->options.submit_file));
}

static bool transfers_executable(lq_builder *b, lq_str program)
{
    lq_given given = lq_given_for(b, "transfer_executable");

    if (lq_is_cloud_job(b) || !program.ptr)
        return false;
    if (given.text.ptr) {
        /* HTCondor goes by the first letter alone. */
        bool transfers = given.text.ptr[0] != 'f' && given.text.ptr[0] != 'F';

        if (transfers && lq_list_has(LQ_STR("no n 0 off"), given.text))
            lq_warn(b, &given, "'%s' counts as true here; write false", given.text.ptr);
        return transfers;
    }
    if (!(b->docker || b->container) || program.ptr[0] != '/')
        return true;
    return b->release >= LQ_RELEASE(23, 10) &&
           !lq_site_allows(b, "SUBMIT_CONTAINER_NEVER_XFER_ABSOLUTE_CMD", false);
}

void lq_step_executable(lq_builder *b)
{
    if (lq_given_for(b, "shell").text.ptr && !b->options.interactive) {
        lq_set_string(b, "Cmd", LQ_STR("/bin/sh"));
        lq_set_bool(b, "TransferExecutable", false);
        return;
    }

    lq_given given = lq_given_for(b, "executable");
    lq_str waiter = b->options.interactive ? lq_given_for(b, "interactive_executable").text : (lq_str){ 0 };
    lq_str program = given.text.ptr ? given.text : waiter;

    if (!program.ptr && lq_job_get(b, "Cmd"))
        return;
    if (!program.ptr && !b->docker && !b->container)
        lq_refuse(b, &given, "the job has no executable");
    if (transfers_executable(b, program)) {
        program = lq_path_in(b, lq_str_of(b->folder), program);
        lq_check_program(b, &given, program);
    } else {
        lq_set_bool(b, "TransferExecutable", false);
    }
    if (waiter.ptr && given.text.ptr && lq_job_bool(b, "TransferExecutable", true))
        lq_set_string(b, "OrigCmd", program);
    if (waiter.ptr)
        lq_set_bool(b, "TransferExecutable", false);
    lq_set_string(b, "Cmd", waiter.ptr ? waiter : program);
}

void lq_step_parallel(lq_builder *b)
{
    if (b->universe != LQ_UNIVERSE_PARALLEL && b->universe != LQ_UNIVERSE_MPI &&
        !lq_job_bool(b, "WantParallelScheduling", false))
        return;

    lq_given count = lq_given_for(b, "machine_count"), about = lq_about(b, "universe");

    lq_set_given(b, "MinHosts", LQ_FORM_DIGITS, &count);
    lq_set_given(b, "MaxHosts", LQ_FORM_DIGITS, &count);
    if (!lq_job_get(b, "MaxHosts"))
        lq_refuse(b, &about, "a parallel job needs machine_count");
    lq_set_int(b, "RequestCpus", 1);
    if (b->universe == LQ_UNIVERSE_PARALLEL)
        set_each(b, "WantIOProxy JobRequiresSandbox", (lq_value){ LQ_BOOL, .boolean = true });
}

void lq_step_status(lq_builder *b)
{
    lq_given given = lq_given_for(b, "hold");
    bool hold = lq_given_bool(b, &given, false);

    if (hold && b->options.spool)
        lq_refuse(b, &given, "a job that is spooled cannot be submitted on hold");
    lq_set_int(b, "JobStatus", hold || b->options.spool ? HELD : IDLE);
    lq_set_int(b, "EnteredCurrentStatus", b->time);
    if (hold || b->options.spool) {
        lq_set_int(b, "HoldReasonCode", hold ? SUBMITTED_ON_HOLD : SPOOLING);
        lq_set_string(b, "HoldReason",
                      hold ? LQ_STR("submitted on hold at user's request")
                           : LQ_STR("Spooling input data files"));
    }
}

bool lq_set_measure(lq_builder *b, const char *keyword, const char *attr)
{
    lq_given given = lq_given_for(b, keyword);
    int64_t size = 0;

    if (!given.text.ptr)
        return false;
    if (!lq_size_of(b, given.text, LQ_FORM_KIB, &size) || size < 1)
        lq_refuse(b, &given, "'%s' is not a size above 0", given.text.ptr);
    lq_set_int(b, attr, size);
    return true;
}

void lq_step_image_size(lq_builder *b)
{
    if (b->id.proc == 0)
        lq_set_int(b, "ExecutableSize", lq_is_cloud_job(b) ? 0 : lq_file_kib(b, lq_job_string(b, "Cmd")));
    if (!lq_set_measure(b, "image_size", "ImageSize") && !lq_job_get(b, "ImageSize"))
        lq_set_int(b, "ImageSize", lq_job_int(b, "ExecutableSize", 0));
}

void lq_set_default(lq_builder *b, const char *name, lq_value literal)
{
    if (!lq_job_get(b, name))
        lq_set_value(b, name, literal);
}

void lq_step_defaults(lq_builder *b)
{
    bool reconnects = b->universe == LQ_UNIVERSE_VANILLA || b->universe == LQ_UNIVERSE_JAVA ||
                      b->universe == LQ_UNIVERSE_PARALLEL;

    if (!lq_job_get(b, "MaxHosts"))
        set_each(b, "MinHosts MaxHosts", (lq_value){ LQ_INT, .integer = 1 });
    lq_set_default(b, "CurrentHosts", (lq_value){ LQ_INT });
    lq_set_default(b, "JobPrio", (lq_value){ LQ_INT });
    lq_set_default(b, "LeaveJobInQueue", (lq_value){ LQ_BOOL });
    if (b->options.interactive)
        lq_set_default(b, "JobDescription", (lq_value){ LQ_STRING, .string = LQ_STR("interactive job") });
    if (lq_job_get(b, "SuccessCheckpointExitCode"))
        lq_set_bool(b, "WantFTOnCheckpoint", true);
    if (lq_job_bool(b, "NiceUser", false))
        lq_set_default(b, "MaxJobRetirementTime", (lq_value){ LQ_INT });
    if (b->release >= LQ_RELEASE(25, 6) &&
        lq_job_bool(b, "OCUWanted", false) == lq_job_bool(b, "OCUWanted", true))
        lq_set_int(b, "MaxJobRetirementTime", INT_MAX);
    if (lq_job_get(b, "JobStarterLog"))
        lq_set_default(b, "JobStarterDebug", (lq_value){ LQ_BOOL, .boolean = true });
    if (reconnects && !lq_job_get(b, "JobLeaseDuration")) {
        lq_given lease = lq_given_setting(b, "JOB_DEFAULT_LEASE_DURATION");

        lq_set_given(b, "JobLeaseDuration", LQ_FORM_EXPR, &lease);
    }
}

void lq_step_number(lq_builder *b)
{
    b->step->repeatable = false;
    lq_set_int(b, "ProcId", b->id.proc);
}

void lq_step_jobset(lq_builder *b)
{
    lq_given about = lq_about(b, "jobset");
    const lq_cell *name = lq_job_get(b, "JobSetName");
    const lq_slot *slot = lq_slot_of(b, LQ_STR("JobSetName"));

    if (b->id.proc > 0 && slot && name != slot->first)
        lq_refuse(b, &about, "the jobs of a cluster must be in one set");
    for (size_t i = 0; b->id.proc == 0 && i < b->lines.count; i++) {
        if (!lq_str_has_caseprefix(b->lines.items[i]->key, LQ_STR("JOBSET.")) ||
            !lq_given_line(b, b->lines.items[i]).text.ptr)
            continue;

        lq_str own = lq_given_key(b, LQ_STR("JOBSET.name")).text;

        b->unsupported = "attributes of a job set";
        own = own.ptr ? lq_unquoted(own) : lq_build_format(b, "%d", b->id.cluster);
        lq_set_default(b, "JobSetName", (lq_value){ LQ_STRING, .string = own });
    }
}
