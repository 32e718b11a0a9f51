#!/usr/bin/env bats
# The verdicts, fixes and ranks of better-analyze come true, with a real negotiator and four startds.

load helpers
load analysis

startds=(cpu1 cpu2 gpu fixed)

setup_file() {
    start_pool -d 'collector schedd negotiator' 'CLAIM_WORKLIFE = 0' 'UPDATE_INTERVAL = 1' 'LIC_LIMIT = 1' \
        'MAX_NEGOTIATOR_LOG = 0' \
        'NEGOTIATOR_SLOT_CONSTRAINT = Colour =!= "hidden"' 'APPEND_REQUIREMENTS = Kind =!= "reserved"' \
        'NUM_CPUS = 8' 'MEMORY = 16000' 'STARTD_ATTRS = Kind Colour' 'Kind = "whole"'
    cat >"$POOL/gpus" <<'END'
DetectedGPUs = "GPU-aaaa0001, GPU-aaaa0002"
GPU_aaaa0001 = [ id = "GPU-aaaa0001"; DeviceName = "A100"; Capability = 8.0; GlobalMemoryMb = 40000; ]
GPU_aaaa0002 = [ id = "GPU-aaaa0002"; DeviceName = "V100"; Capability = 7.0; GlobalMemoryMb = 16000; ]
END
    start_startd cpu1
    start_startd cpu2 'MEMORY = 15000'
    start_startd gpu "MACHINE_RESOURCE_INVENTORY_GPUs = /bin/cat $POOL/gpus"
    start_startd fixed 'Kind = "fixed"' 'MEMORY = 250000' 'NUM_CPUS = 6' 'SLOT2_Colour = "green"' \
        'SLOT5_Colour = "hidden"' 'SLOT6_Kind = "reserved"' "$(fixed_slots 80222 64094 31892 31892 15779 1000)"
    wait_until -t 60 slots_are 9 true
}

fixed_slots() {
    local type=0 memory
    for memory; do
        type=$((type + 1))
        printf '%s\n' "SLOT_TYPE_$type = cpus=1, memory=$memory, disk=10%" "NUM_SLOTS_TYPE_$type = 1" \
            "SLOT_TYPE_${type}_PARTITIONABLE = false"
    done
}

# start_startd NAME SETTING...
start_startd() {
    mkdir -m 755 "$POOL/execute/$1"
    chown --reference "$POOL/execute" "$POOL/execute/$1"
    {
        cat "$CONDOR_CONFIG"
        echo "include : $POOL/local"
        printf '%s\n' 'LOCAL_CONFIG_FILE =' "STARTD_NAME = $1" "EXECUTE = $POOL/execute/$1" \
            "STARTD_LOG = $POOL/log/StartLog.$1" "STARTD_ADDRESS_FILE = $POOL/log/.$1_address" \
            "STARTD_CLAIM_ID_FILE = $POOL/log/.$1_claim" "${@:2}"
    } >"$POOL/$1.conf"
    CONDOR_CONFIG=$POOL/$1.conf pool_spawn "$1" "$POOL_PREFIX/sbin/condor_startd" -f -sock "startd_$1"
}

teardown_file() {
    local name
    for name in "${startds[@]}"; do pool_end_daemon "$name" QUIT; done
    stop_pool
}

setup() {
    cd "$SCRATCH" || return
}

teardown() {
    as_admin condor_rm -all &>/dev/null || true
    wait_until -t 60 all_is_free
    assert_no_sanitizer_report
}

# slots_are COUNT CONSTRAINT
slots_are() {
    (($(condor_status -constraint "$2" -af Name | wc -l) == $1))
}

all_is_free() {
    slots_are 0 'State != "Unclaimed" || Cpus < TotalSlotCpus' && slots_are 9 true
}

# sleeper LINE...: submit jobs that last, and print their cluster.
sleeper() {
    submit_as "$USER1" 'executable = /bin/sleep' 'arguments = 600' 'transfer_executable = false' \
        'request_memory = 128' 'request_disk = 1MB' "$@"
}

# run_count_is CLUSTER COUNT
run_count_is() {
    (($(as_user1 condor_q "$1" -constraint 'JobStatus == 2 && RemoteHost =!= undefined' -af ProcId | wc -l) == $2))
}

# The slots that a cluster runs on, with their parents in the place of dynamic ones.
hosts_of() {
    as_user1 condor_q "$1" -af RemoteHost | sed 's/_[0-9]*@/@/' | sort
}

negotiator_has() {
    [[ $(condor_config_val -negotiator POOL_GENERATION 2>/dev/null) == "$1" ]]
}

reconfigure_negotiator() {
    local generation=$EPOCHREALTIME
    printf '%s\n' "$@" "POOL_GENERATION = $generation" >>"$POOL/local"
    kill -HUP "$(<"$POOL/pids/negotiator")"
    wait_until negotiator_has "$generation"
}

analyze() {
    run -0 --separate-stderr as_user1 better-analyze "$@"
}

# Run the first command that the last analysis suggested.
follow_advice() {
    local argv
    mapfile -t argv < <(jq -r '.[0].suggestions[0].argv[]' <<<"$output")
    as_user1 "${argv[@]}"
}

# lands_as_ranked CLUSTER DECIDED_BY SLOT: analyse a held job, and release it.
lands_as_ranked() {
    analyze "$1" -rank -json
    assert_json '.[0] | [.verdict, .if_idle, .rank.decided_by, .rank.best, .rank.assumed]' \
        "[\"held\",\"can-run\",\"$2\",\"$3\",false]"
    as_user1 condor_release "$1"
    wait_until run_count_is "$1" 1
    assert_equal "$(hosts_of "$1")" "$3"
}

@test "jobs that can never run stay idle, and start once their suggested commands are run" {
    local never=() cluster witness
    never+=("$(sleeper 'request_memory = 1TB' queue)")
    never+=("$(sleeper 'request_disk = 900T' 'requirements = Name == "slot3@fixed@localhost"' queue)")
    never+=("$(sleeper 'requirements = Colur == "green"' queue)")
    never+=("$(sleeper 'request_gpus = 1' 'gpus_minimum_capability = 9' queue)")
    never+=("$(sleeper 'request_gpus = 1' 'requirements = Name == "slot4@fixed@localhost"' queue)")
    as_user1 condor_qedit "${never[-1]}" RequestGPUs 0
    never+=("$(sleeper 'requirements = Name == "slot1@cpu1@localhost"' 'hold = true' queue)")
    as_user1 condor_qedit "${never[-1]}" RequestCpus 64
    as_user1 condor_release "${never[-1]}"
    never+=("$(sleeper 'requirements = Colour == "hidden"' queue)")
    never+=("$(sleeper 'universe = local' 'request_gpus = 1' queue)")
    # It comes last in line, so the others have had their turn once it runs.
    witness=$(sleeper 'priority = -1' 'requirements = Name == "slot1@cpu2@localhost"' queue)
    wait_until run_count_is "$witness" 1
    analyze -json
    assert_json 'map(.verdict)' '["never","never","never","never","never","never","never","never","running"]'
    assert_equal "$(as_user1 condor_q -constraint 'JobStatus == 1' -af ClusterId)" "$(printf '%s\n' "${never[@]}")"
    analyze "${never[6]}"
    assert_line --index 0 --partial 'NEGOTIATOR_SLOT_CONSTRAINT hides'

    for cluster in "${never[@]}"; do
        analyze "$cluster" -json
        follow_advice
    done
    wait_until eval "[[ -z \$(as_user1 condor_q -constraint 'JobStatus != 2' -af ClusterId) ]]"
    assert_equal "$(hosts_of "${never[2]}")" slot2@fixed@localhost
}

@test "the site's clause is never offered for dropping" {
    cluster=$(sleeper 'request_memory = 1TB' 'hold = true' queue)
    analyze "$cluster" -json -machine slot6@fixed@localhost
    assert_json '.[0] | [.if_idle, .suggestions]' '["never",[]]'
}

@test "a job waits for a busy GPU or a used-up limit, and starts when that is free" {
    first=$(sleeper 'request_gpus = 1' 'require_gpus = Capability >= 8' 'concurrency_limits = lic' queue)
    wait_until run_count_is "$first" 1
    wait_until slots_are 2 '(PartitionableSlot && GPUs == 1) || isString(ConcurrencyLimits)'
    gpu=$(sleeper 'request_gpus = 1' 'require_gpus = Capability >= 8' queue)
    limited=$(sleeper 'concurrency_limits = LIC' queue)
    greedy=$(sleeper 'concurrency_limits = lic:2' queue)
    analyze "$gpu"
    assert_line --index 0 "$gpu.0 must wait: the only slot that fits is busy"
    assert_line --partial 'Capability >= 8: 1 of 2 GPUs, 0 free'
    analyze "$limited"
    assert_line --index 0 "$limited.0 must wait: the concurrency limit lic is used up (1 of 1)"
    analyze "$greedy"
    assert_line --index 0 "$greedy.0 can never run: it needs 2 of the concurrency limit lic, which is 1"
    run -0 as_user1 q -why
    assert_equal "${#lines[@]}" 3
    large=$(sleeper 'request_cpus = 99' queue)
    run -0 as_user1 q -unmatchable -af ClusterId
    assert_output "$large"
    # One at a time: the negotiator may go on charging a limit to a slot that is claimed again at once.
    as_user1 condor_hold "$gpu"
    as_user1 condor_rm "$first" "$greedy"
    wait_until -t 60 run_count_is "$limited" 1
    as_user1 condor_release "$gpu"
    wait_until -t 60 run_count_is "$gpu" 1
}

@test "a job picks one slot of a machine by a per-slot attribute" {
    cluster=$(sleeper 'requirements = Colour == "green"' 'hold = true' queue)
    lands_as_ranked "$cluster" tie slot2@fixed@localhost
    cluster=$(sleeper 'requirements = Colour == "blue"' queue)
    analyze "$cluster"
    assert_line --partial 'Colour is "green" on 1 slot, "hidden" on 1, undefined on 7'
}

@test "Rank = Memory loses to the default pre-job rank, and wins under a neutral one" {
    local lines_of_job=('requirements = Kind == "fixed"' 'rank = Memory' 'hold = true' queue)
    cluster=$(sleeper "${lines_of_job[@]}")
    analyze "$cluster"
    assert_line --partial 'Rank = Memory gets no say: the pre-job rank decides for'
    analyze "$cluster" -json -pre-job-rank 'RemoteOwner =?= undefined'
    assert_json '.[0].rank | [.best, .decided_by]' '["slot1@fixed@localhost","job_rank"]'
    lands_as_ranked "$cluster" pre_job_rank slot3@fixed@localhost
    reconfigure_negotiator 'NEGOTIATOR.NEGOTIATOR_PRE_JOB_RANK = (RemoteOwner =?= undefined)'
    lands_as_ranked "$(sleeper "${lines_of_job[@]}")" job_rank slot1@fixed@localhost
}

# spread_as_forecast JOBS EXPECTED
spread_as_forecast() {
    local cluster forecast
    # This keeps the jobs idle while they are analysed.
    reconfigure_negotiator 'NEGOTIATOR_JOB_CONSTRAINT = Go =?= true'
    cluster=$(sleeper 'requirements = Kind == "whole"' "queue $1")
    analyze "$cluster"
    assert_line --index 0 --partial 'can never run: it fails NEGOTIATOR_JOB_CONSTRAINT'
    as_user1 condor_q "$cluster" -long | sed 's/^ProcId.*/&\nGo = true/' >jobs.ads
    forecast=$(as_user1 better-analyze -jobads jobs.ads -rank -json |
        jq -r '.[0].rank.forecast[] | "\(.jobs) \(.name)"' | sort -k 2 | xargs)
    assert_equal "$forecast" "$2"
    as_user1 condor_qedit "$cluster" Go true
    wait_until run_count_is "$cluster" "$1"
    # On a slow machine a later cycle may overtake a claim, so the first cycle's matches are what is compared.
    assert_equal "$(awk -v job="^${cluster}[.]" '
        { for (i = 1; i < NF; i++) if ($i == "Matched" && $(i + 1) ~ job) { print $NF; seen = 1 } }
        seen && /Finished Negotiation Cycle/ { exit }' "$POOL/log/NegotiatorLog" | sort | xargs)" \
        "$(sed -E 's/[0-9]+ slot/slot/g' <<<"$2")"
    teardown
}

@test "plain jobs spill onto a penalised GPU machine, unless negotiation is depth-first" {
    reconfigure_negotiator \
        'NEGOTIATOR.NEGOTIATOR_PRE_JOB_RANK = -10e6 * (!isUndefined(MY.TotalGPUs) && MY.TotalGPUs > 0) - Memory'
    spread_as_forecast 2 '1 slot1@cpu1@localhost 1 slot1@cpu2@localhost'
    spread_as_forecast 6 '2 slot1@cpu1@localhost 2 slot1@cpu2@localhost 2 slot1@gpu@localhost'
    reconfigure_negotiator 'NEGOTIATOR_DEPTH_FIRST = true'
    spread_as_forecast 6 '6 slot1@cpu2@localhost'
    reconfigure_negotiator 'NEGOTIATOR_JOB_CONSTRAINT ='
}

@test "a draining machine makes a job wait, and is not said to refuse it" {
    first=$(sleeper 'request_gpus = 1' queue)
    wait_until run_count_is "$first" 1
    as_admin condor_drain -fast slot1@gpu@localhost
    wait_until slots_are 1 'PartitionableSlot && Draining'
    analyze "$(sleeper 'request_gpus = 2' queue)"
    assert_line --index 0 --partial 'must wait: the only slot that fits is draining'
    as_admin condor_drain -cancel slot1@gpu@localhost
}
