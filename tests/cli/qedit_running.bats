#!/usr/bin/env bats
# Edits as a real negotiator and a machine without GPUs see them.

load helpers
load qedit

setup_file() {
    start_pool -d 'collector schedd negotiator startd' 'NUM_CPUS = 8' 'MEMORY = 4096'
}

was_refused() {
    [[ $(values "$1" LastRejMatchReason | grep -cv undefined) -gt 0 ]]
}

assert_runs() {
    wait_until -t 60 has_jobs "$1" "${2:-0}"
    wait_until bash -c "condor_history -af ExitCode -limit 1 $1 | grep -qx 0"
}

@test "the mistyped jobs are stuck, and run once they are edited" {
    id=$(job 'request_gpus = 1' 'queue 2')
    wait_until was_refused "$id"
    qedit "$id" RequestGPUs 0 RequestCpus 2
    assert_runs "$id"
}

@test "a job that now asks for a GPU does not run on a machine without one" {
    id=$(job 'hold = true')
    qedit "$id" RequestGPUs 1
    as_user1 condor_release "$id"
    wait_until was_refused "$id"
    assert_values '1 0' "$id" JobStatus NumJobStarts
    condor_rm "$id"
}

@test "edited jobs leave the autocluster of their twins, which stay stuck" {
    local twin by_cluster by_unset by_mask
    twin=$(job 'request_memory = 1TB') by_cluster=$(job 'request_memory = 1TB' 'queue 2')
    by_mask=$(job 'request_gpus = 1' 'gpus_minimum_memory = 1GB' 'queue 2')
    by_unset=$(job 'request_gpus = 1' 'gpus_minimum_memory = 1GB')
    wait_until was_refused "$twin"
    wait_until was_refused "$by_mask"
    qedit "$by_cluster" request_memory=100
    qedit "$by_unset" -unset RequestGPUs
    qedit "$by_mask.1" -unset RequestGPUs -unset GPUsMinMemory
    assert_runs "$by_cluster"
    assert_runs "$by_unset"
    assert_runs "$by_mask" 1
    assert_values 1 "$twin" JobStatus
}

@test "-name and -pool find the schedd through the collector" {
    id=$(job 'hold = true')
    name=$(condor_status -schedd -af Name)
    qedit -name "$name" "$id" Foo 1
    as_user1 _CONDOR_COLLECTOR_HOST= _CONDOR_SCHEDD_ADDRESS_FILE=/nonexistent \
        qedit -pool "127.0.0.1:$POOL_PORT" -n "$name" "$id" Bar 2
    assert_values '1 2' "$id" Foo Bar
    run -1 qedit -name absent@localhost "$id" Foo 3
    assert_output --partial absent@localhost
}

@test "-dry-run counts the slots that fit before and after" {
    id=$(job 'request_gpus = 1' 'hold = true' 'queue 2')
    wait_until bash -c 'condor_status -af Name | grep -q .'
    run -0 qedit "$id" request_gpus=0 -dry-run
    assert_line --regexp '^  Slots that fit: 0 -> 1 of [0-9]+ \(free now: 0 -> 1\)$'
    condor_q -allusers "$id" -long >jobs.ads
    condor_status -long >slots.ads
    run -0 --separate-stderr qedit -jobads jobs.ads -slotads slots.ads "$id" request_gpus=0 request_cpus=99 -json
    assert_equal "$(jq -c '.[0].slots | [.before.fit_when_empty, .after.fit_when_empty]' <<<"$output")" '[0,0]'
}

@test "a request that had no clause gets none where no slot offers such a thing" {
    id=$(job 'hold = true')
    wait_until bash -c 'condor_status -af Name | grep -q .'
    before=$(values "$id" Requirements)
    as_user1 condor_qedit "$id" RequestRuntime 100
    run -0 --separate-stderr qedit "$id" RequestRuntime 200
    assert_said 'RequestRuntime gets no clause'
    qedit "$id" -repair
    assert_values "200 $before" "$id" RequestRuntime Requirements
    qedit "$id" -repair -force
    assert_like_submitted "$id" 'request_Runtime = 1' 'hold = true'
}

@test "the schedd goes on running jobs after a cron field is taken back" {
    timed=$(job 'requirements = false')
    qedit "$timed" CronHour '"5"'
    assert_runs "$(job)"
    qedit -undo
    assert_runs "$(job)"
}
