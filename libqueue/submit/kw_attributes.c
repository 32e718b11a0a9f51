/* Which attributes of a queued job came from its submit file. */
#include <fnmatch.h>

#include "job/request.h"
#include "queue/keywords.h"
#include "submit/kw_table.h"

/* What steps set besides their keywords' own attributes. */
static const char *const derived[] = { "Arguments",
                                       "EnvDelim",
                                       "JavaVMArguments",
                                       "ToolDaemonArguments",
                                       "AcctGroup",
                                       "MinHosts",
                                       "MaxHosts",
                                       "JobRequiresSandbox",
                                       "WantDocker",
                                       "WantContainer",
                                       "WantDockerImage",
                                       "WantSIF",
                                       "WantSandboxImage",
                                       "ContainerImageSource",
                                       "ContainerImageFullPath",
                                       "CommonInputCatalogs",
                                       "_x_catalog_*",
                                       "*_ContainerPort",
                                       "WantFTOnCheckpoint",
                                       "WantTransferPluginMethods",
                                       "ScheddInterval",
                                       "FileSystemDomain",
                                       "RetryRequestMemory",
                                       "RetryRequestDisk",
                                       "NextRequestMemory",
                                       "MaxRequestMemory",
                                       "TransformBody_*",
                                       NULL };

/* Keywords can set these, but mostly a measurement, DAGMan or the schedd does. */
static const char *const taken_over[] = { "ImageSize",   "DiskUsage",       "DAGManJobId",
                                          "DAGNodeName", "DAGManNodesLog",  "SubmitEventNotes",
                                          "JobBatchId",  "JobMaterialize*", NULL };

/* What submit or a daemon gives a job of its own accord. */
static const char *const recorded[] = {
    /* Who and what it is */
    "ClusterId", "ProcId", "GlobalJobId", "MyType", "TargetType", "Owner", "User", "OsUser", "NTDomain",
    "QDate", "AuthToken*", "x509UserProxy?*", "CondorVersion", "CondorPlatform", "SubmitVersion",
    "JobSubmit*", "JobSetId", "TotalSubmitProcs", "AutoCluster*", "EditedClusterAttrs", "ServerTime",
    "CurrentTime", "DAGMan*", "DAG_*", "DAGParentNodeNames", "OtherJobRemoveRequirements", "Managed*",
    "GridJob*", "OrigMaxHosts", "OrigCmd", "OrigIwd", "OrigArg*", "SUBMIT_*",
    /* Its state */
    "JobStatus*", "EnteredCurrentStatus", "HoldReason*", "ReleaseReason", "RemoveReason", "VacateReason*",
    "VacateTime", "CurrentHosts", "ExitBySignal", "ExitCode", "ExitSignal", "ExitStatus", "ExitReason", "ToE",
    "CompletionDate", "TerminationPending", "JobCoreDumped", "SpooledOutputFiles", "StageIn*", "StageOut*",
    "Transferring*", "TransferQueued", "RetryRequest*Index", "JobCoolDownExpiration", "JobPid", "JobState",
    /* Where and when it ran */
    "RemoteHost*", "RemoteSlotID", "RemotePool", "*ClaimId", "*ClaimIds", "Startd*", "Starter*", "ShadowBday",
    "MATCH_*", "MachineAttr*", "*Provisioned", "Assigned*", "WantMatchDiagnostics", "First*Date",
    "JobStartDate", "JobCurrent*", "JobLast*", "JobFinished*", "JobDisconnectedDate", "JobRunCount",
    "JobDuration", "Activation*", "InitialWaitDuration", "ExecuteDirWasEncrypted", "LastMatch*", "LastRej*",
    "LastJob*", "LastRemote*", "LastHold*", "LastVacate*", "LastRelease*", "LastSuspensionTime", "LastCkpt*",
    "LastCheckpoint*",
    /* What it used */
    "NumJob*", "NumShadow*", "NumHolds*", "NumVacates*", "NumCkpts*", "NumRestarts", "NumSystemHolds",
    "NumPids", "Num*TransferStarts", "TotalSuspensions", "TotalJobReconnect*", "Cumulative*", "Committed*",
    "Uncommitted*", "Remote*Cpu", "RemoteWallClockTime", "LocalSysCpu", "LocalUserCpu", "WallClockCheckpoint",
    "*_RAW", "MemoryUsage", "CpusUsage", "GPUs*Usage", "ResidentSetSize", "ProportionalSetSize*",
    "ExecutableSize", "ScratchDirFileCount", "TransferInputSizeMB", "TransferInputFileCounts",
    "Transfer*Stats", "Transfer*Queued", "Transfer*Started", "Transfer*Finished", "BytesSent", "BytesRecvd",
    "BlockRead*", "BlockWrite*", "RecentBlock*", "RecentStats*", "Stats*Starter", "IOWait", "NetworkIn",
    "NetworkOut", "JobCpuInstructions", NULL
};

static bool is_among(const lq_name *name, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name->text, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

bool lq_keyword_sets(const lq_name *attribute)
{
    lq_str name = lq_name_str(attribute), tag;

    if (is_among(attribute, taken_over))
        return false;
    for (size_t i = 0; i < lq_keyword_count; i++)
        if (lq_keywords[i].attr && lq_is_word(name, lq_keywords[i].attr))
            return true;
    return is_among(attribute, derived) || (lq_request_tag(name, &tag) && !lq_is_word_ending(tag));
}

bool lq_keyword_decides(const lq_name *attribute)
{
    return lq_keyword_sets(attribute) || (!is_among(attribute, taken_over) && !is_among(attribute, recorded));
}
