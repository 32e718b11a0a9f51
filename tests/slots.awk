# Print seeded slot ads in the long form, as large and as varied as a real pool's.
#
#   awk -v slots=N -v seed=N [-v shape=SHAPE] [-v prefix=OF_HOSTS] -f slots.awk
#
# A tenth of the machines have GPUs, and some have a policy of their own. The shapes:
#   partitionable  one slot a machine, most of them partly used (the default)
#   dynamic        the same with their dynamic slots, which come to about four in five
#   static         eight slots a machine, most of them claimed

function below(n) { return int(rand() * n) }
function one_of(list,    items) { return items[1 + below(split(list, items, " "))] }
function hex(digits,    text) {
    while (digits-- > 0) text = text sprintf("%x", below(16))
    return text
}
function put(name, value) { print name " = " value }
function put_number(name, value) { printf "%s = %.0f\n", name, value }
function put_string(name, value) { print name " = \"" value "\"" }
function put_each(names, value,    items, i, n) {
    n = split(names, items, " ")
    for (i = 1; i <= n; i++) put(items[i], value)
}
function put_varied(names, base, spread,    items, i, n) {
    n = split(names, items, " ")
    for (i = 1; i <= n; i++) put_number(items[i], base + below(spread))
}

function choose_machine(    model, i) {
    host = sprintf("%s%06d.pool.test", prefix == "" ? "e" : prefix, ++machines)
    address = sprintf("<127.0.0.1:9?addrs=127.0.0.1-9&alias=%s&noUDP&sock=startd_%d_%s>", host, below(30000), hex(4))
    cpus = one_of("8 16 32 32 64 128")
    memory = cpus * one_of("2000 4000 4000 8000") - below(400)
    disk = one_of("200 400 900 1800") * 1048576 - below(20000000)
    release = one_of("8 9 9 9 7")
    version = one_of("25.14.1 25.14.1 25.14.1 24.0.10 23.9.6")
    cvmfs = one_of("true true true false absent")
    mips = 20000 + below(25000)
    gpus = below(10) == 0 ? one_of("1 2 4 8") + 0 : 0
    split(one_of("T4:7.5:14931 V100:7.0:16151 A100:8.0:40384 H100:9.0:81008"), model, ":")
    for (i = 1; i <= gpus; i++) {
        gpu_id[i] = hex(8)
        gpu_ad[i] = sprintf("[ Id = \"GPU-%s\"; Capability = %s; DeviceName = \"NVIDIA %s\"; " \
            "DeviceUuid = \"%s-%s-%s-%s-%s\"; DriverVersion = 12.4; GlobalMemoryMb = %d; " \
            "MaxSupportedVersion = 12040 ]", gpu_id[i], model[2], model[1], gpu_id[i], hex(4), hex(4), hex(4),
            hex(12), model[3])
    }
    start = "true"
    if (gpus > 0 && below(2) == 0) start = "TARGET.RequestGPUs > 0"
    else if (below(8) == 0) start = "TARGET.ProjectName =?= \"" one_of("physics genomics") "\" && TARGET.RequestCpus <= 4"
}

function put_identity(name) {
    put_string("MyType", "Machine"); put_string("TargetType", "Job")
    put_string("Name", name "@" host); put_string("Machine", host); put_string("UtsnameNodename", host)
    put_string("MyAddress", address); put_string("StartdIpAddr", address)
    put_string("AddressV1", "{[ p=\\\"primary\\\"; a=\\\"127.0.0.1\\\"; port=9; n=\\\"Internet\\\"; alias=\\\"" host "\\\"; ]}")
    put_string("Arch", "X86_64"); put_string("UtsnameMachine", "x86_64"); put_string("Microarch", "x86_64-v3")
    put_each("OpSys OpSysLegacy", "\"LINUX\""); put_each("OpSysName OpSysShortName", "\"AlmaLinux\"")
    put("OpSysMajorVer", release); put("OpSysVer", release * 100 + 4); put_string("OpSysAndVer", "AlmaLinux" release)
    put_string("OpSysLongName", "AlmaLinux release " release ".4"); put_string("UtsnameSysname", "Linux")
    put_string("UtsnameRelease", "5.14.0-427.el" release ".x86_64"); put_string("UtsnameVersion", "#1 SMP PREEMPT_DYNAMIC")
    put_string("CondorVersion", "$CondorVersion: " version " 2026-01-01 BuildID: 1 $")
    put_string("CondorPlatform", "$CondorPlatform: x86_64_AlmaLinux" release " $")
    put_each("FileSystemDomain UidDomain COLLECTOR_HOST_STRING", "\"pool.test\"")
    put_string("HardwareAddress", "02:00:00:" hex(2) ":" hex(2) ":" hex(2)); put_string("SubnetMask", "255.0.0.0")
    put("Mips", mips); put("KFlops", mips * 61)
    if (cvmfs != "absent") put("HasCvmfs", cvmfs)
}

function put_ballast(    now) {
    now = 1790000000
    put_each("has_avx has_avx2 has_sse4_1 has_sse4_2 has_ssse3 HasFileTransfer HasIOProxy HasJICLocalConfig " \
        "HasJICLocalStdin HasJobDeferral HasJobNetworking HasJobTransferPlugins HasOsUser HasPerFileEncryption " \
        "HasReconnect HasSelfCheckpointTransfers HasSshd HasTDP HasTransferInputRemaps HasUserNamespaces " \
        "HasContainer HasSIF HasSingularity HasDockerURL HasSandboxImage", "true")
    put_each("AcceptedWhileDraining CanHibernate CpuBusy HasRotationalScratch HasVM IsLocalStartd IsWakeAble " \
        "IsWakeOnLanEnabled IsWakeOnLanSupported", "false")
    put_each("HibernationLevel JobPreemptions JobRankPreemptions JobUserPrioPreemptions LastFetchWorkCompleted " \
        "LastFetchWorkSpawned MaxJobRetirementTime NewDSlotNotMatch NumPids RecentJobPreemptions SlotTypeID " \
        "RecentJobRankPreemptions RecentJobUserPrioPreemptions RecentNewDSlotNotMatch RetirementTimeRemaining " \
        "MonitorSelfRegisteredSocketCount", 0)
    put_each("HibernationState WakeOnLanEnabledFlags WakeOnLanSupportedFlags", "\"NONE\"")
    put_each("Rank CurrentRank CondorLoadAvg TotalCondorLoadAvg MonitorSelfCPUUsage", "0.0")
    put_each("DaemonCoreDutyCycle RecentDaemonCoreDutyCycle", sprintf("%.12f", rand() / 100))
    put_each("LoadAvg TotalLoadAvg", sprintf("%.2f", rand() * cpus))
    put_varied("ActivationRequests ClaimRequests JobStarts RecentJobStarts RecentClaimRequests " \
        "RecentActivationRequests UpdateSequenceNumber MonitorSelfSecuritySessions", 1, 200)
    put_varied("KeyboardIdle ConsoleIdle MonitorSelfAge MonitorSelfImageSize MonitorSelfResidentSetSize " \
        "TotalTimeUnclaimedIdle ExpectedMachineGracefulDrainingBadput ExpectedMachineQuickDrainingBadput", 1000, 900000)
    put_varied("DaemonStartTime DaemonLastReconfigTime EnteredCurrentActivity EnteredCurrentState LastBenchmark " \
        "ExpectedMachineGracefulDrainingCompletion ExpectedMachineQuickDrainingCompletion", now - 900000, 900000)
    put_varied("MyCurrentTime MonitorSelfTime", now, 300)
    put("ClockDay", 3); put("ClockMin", 600); put("CpuCacheSize", 1024); put("CpuFamily", 25); put("CpuModelNumber", 17)
    put_each("HasCommonFilesTransfer DetectedSockets", 2); put_number("DetectedDisk", disk)
    put_each("VirtualMemory TotalVirtualMemory", memory * 1024); put("ExecuteVolume", "\"65024\"")
    put_string("CondorScratchDir", "#CoNdOrScRaTcHdIr#"); put_string("HibernationSupportedStates", "")
    put("NextFetchWorkDelay", -1); put("TimeToLive", 2147483647); put("MachineMaxVacateTime", "10 * 60")
    put("SlotWeight", "Cpus"); put("Unhibernate", "MY.MachineLastMatchTime =!= undefined")
    put_string("HasFileTransferPluginMethods", "box,dav,davs,file,ftp,gdrive,http,https,onedrive,osdf,s3")
    put_string("StarterAbilityList", "HasTDP,HasSshd,HasOsUser,HasReconnect,HasJobDeferral,HasFileTransfer," \
        "HasJICLocalStdin,HasJICLocalConfig,HasPerFileEncryption,HasTransferInputRemaps,HasSelfCheckpointTransfers")
}

function put_policy(has_gpus,    disk_wanted) {
    disk_wanted = "TARGET.RequestDisk"
    if (version ~ /^25/) {
        put_string("MappingMethod", "Hardlink")
        disk_wanted = "(TARGET.RequestDisk - ifthenelse(MappingMethod ?: \"\" != \"Copy\",ifthenelse(RequestedCatalogs " \
            "=?= undefined || catalogs =?= undefined,0,sum(evalInEachContext(member(CatalogID,RequestedCatalogIDs) ? " \
            "CatalogSize : 0,catalogs))),0))"
    }
    put("Requirements", "Start && WithinResourceLimits"); put("Start", start)
    put("WithinResourceLimits", "MY.Cpus > 0 && TARGET.RequestCpus <= MY.Cpus && MY.Memory > 0 && " \
        "TARGET.RequestMemory <= MY.Memory && MY.Disk > 0 && " disk_wanted " <= MY.Disk" \
        (has_gpus ? " && (TARGET.RequestGPUs =?= undefined || MY.GPUs >= TARGET.RequestGPUs)" : ""))
}

# The slot owns devices first to last, of which those from `free` on are not in use.
function put_gpus(first, free, last,    i, assigned, available) {
    for (i = first; i <= last; i++) {
        put("GPUs_GPU_" gpu_id[i], gpu_ad[i])
        assigned = assigned (i > first ? "," : "") "GPU-" gpu_id[i]
        if (i >= free) available = available (i > free ? "," : "") "GPUs_GPU_" gpu_id[i]
    }
    if (last >= first) put_string("AssignedGPUs", assigned)
    put("AvailableGPUs", "{ " available " }")
    put("GPUs", last - free + 1); put("TotalSlotGPUs", last - first + 1); put("TotalGPUs", gpus)
}

# The slot has `share` of the machine, and `left` of that is free.
function put_slot(name, id, type, share, left, claimed) {
    put_identity(name); put_ballast(); put_policy(gpus > 0)
    put("SlotID", id); put_string("SlotType", type)
    if (type != "Static") put(type "Slot", "true")
    put_string("State", claimed ? "Claimed" : "Unclaimed"); put_string("Activity", claimed ? "Busy" : "Idle")
    if (claimed) {
        put_each("RemoteOwner RemoteUser", "\"" one_of("games news") "@pool.test\"")
        put_string("JobId", 1000 + below(400) "." below(200))
        put_varied("ImageSize DiskUsage", 1000, 2000000)
    }
    put_string("MachineResources", "Cpus Memory Disk Swap" (gpus > 0 ? " GPUs" : ""))
    put_each("TotalCpus DetectedCpus", cpus); put_each("TotalMemory DetectedMemory", memory); put_number("TotalDisk", disk)
    put_number("TotalSlotCpus", cpus * share); put_number("Cpus", cpus * share * left)
    put_number("TotalSlotMemory", memory * share); put_number("Memory", memory * share * left)
    printf "TotalSlotDisk = %.0f.0\n", disk * share; put_number("Disk", disk * share * left)
    printed++
}

function put_partitionable(    used, busy, i) {
    used = one_of("0 2 4 6 7 8")
    busy = used > 0 ? below((gpus < used + 0 ? gpus : used) + 1) : 0
    put_slot("slot1", 1, "Partitionable", 1, 1 - used / 8, 0)
    put("NumDynamicSlots", used)
    if (gpus > 0) put_gpus(1, busy + 1, gpus)
    print ""
    for (i = 1; shape == "dynamic" && i <= used + 0 && printed < slots; i++) {
        put_slot("slot1_" i, 1, "Dynamic", 1 / 8, 1, 1)
        put("DSlotId", i); put("ParentSlotId", 1)
        if (gpus > 0) put_gpus(i, i, i <= busy ? i : i - 1)
        print ""
    }
}

function put_static(    i) {
    for (i = 1; i <= 8 && printed < slots; i++) {
        put_slot("slot" i, i, "Static", 1 / 8, 1, below(4) > 0)
        if (gpus > 0) put_gpus(i, i, i <= gpus ? i : i - 1)
        print ""
    }
}

BEGIN {
    srand(seed)
    while (printed < slots) {
        choose_machine()
        if (shape == "static") put_static(); else put_partitionable()
    }
}
