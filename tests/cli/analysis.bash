# shellcheck shell=bash
# Slot and job ads for the analysis, in the shapes that a startd and submit give them.

# slot NAME CPUS MEMORY [LINE...]: an empty partitionable slot. Later lines replace earlier ones.
slot() {
    printf '%s\n' 'MyType = "Machine"' "Name = \"slot1@$1\"" "Machine = \"$1\"" "MyAddress = \"<127.0.0.1:9?sock=$1>\"" \
        'State = "Unclaimed"' 'PartitionableSlot = true' 'SlotID = 1' 'Rank = 0.0' 'CurrentRank = 0.0' \
        'Arch = "X86_64"' 'OpSys = "LINUX"' 'HasFileTransfer = true' 'CondorVersion = "Version: 24.0.10"' \
         'MachineResources = "Cpus Memory Disk GPUs"' \
        "Cpus = $2" "TotalSlotCpus = $2" "Memory = $3" "TotalSlotMemory = $3" 'Disk = 104857600' \
        'TotalSlotDisk = 104857600.0' 'Start = true' 'Requirements = Start && WithinResourceLimits' \
        "WithinResourceLimits = MY.Cpus > 0 && TARGET.RequestCpus <= MY.Cpus && MY.Memory > 0 && \
TARGET.RequestMemory <= MY.Memory && MY.Disk > 0 && TARGET.RequestDisk <= MY.Disk" "${@:4}" ''
}

# gpu_slot NAME [LINE...]: a slot with two GPUs, of which the better is in use.
gpu_slot() {
    slot "$1" 8 32768 'Cpus = 7' 'GPUs = 1' 'TotalSlotGPUs = 2' 'AvailableGPUs = { GPUs_GPU_b }' \
        'GPUs_GPU_a = [ Id = "GPU-a"; DeviceName = "A100"; Capability = 8.0; GlobalMemoryMb = 40000 ]' \
        'GPUs_GPU_b = [ Id = "GPU-b"; DeviceName = "V100"; Capability = 7.0; GlobalMemoryMb = 16000 ]' "${@:2}"
}

# job ID USERS_CLAUSE MORE_CLAUSES [LINE...]: an idle job. MORE_CLAUSES are those that follow from requests.
job() {
    printf '%s\n' "ClusterId = ${1%.*}" "ProcId = ${1#*.}" 'Owner = "ann"' 'JobStatus = 1' 'JobUniverse = 5' \
        'RequestCpus = 1' 'RequestMemory = 1024' 'RequestDisk = 1048576' 'Rank = 0.0' \
        "Requirements = ${2:+($2) && }(TARGET.Arch == \"X86_64\") && (TARGET.OpSys == \"LINUX\") && \
(TARGET.Disk >= RequestDisk) && (TARGET.Memory >= RequestMemory) && ${3:+($3) && }(TARGET.HasFileTransfer)" "${@:4}" ''
}

# assert_json FILTER EXPECTED: of the last run's output, in jq's compact form.
# shellcheck disable=SC2154 # bats sets $output
assert_json() {
    assert_equal "$(jq -c "$1" <<<"$output")" "$2"
}
