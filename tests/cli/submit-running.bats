#!/usr/bin/env bats
# Jobs that submit queues really run.
# shellcheck disable=SC2016 # macros are not the shell's

load helpers
load submit

setup_file() {
    start_pool -d 'collector schedd negotiator startd' 'NUM_CPUS = 4' 'MEMORY = 1024'
}

setup() {
    cd "$(mktemp -d "$SCRATCH/test.XXXXXX")" && chmod 777 .
}

@test "jobs run, transfer their files and write their log, from a factory too" {
    local way name
    printf '%s\n' '#!/bin/sh' 'tr a-z A-Z <"$1.in" >"$1.$2.result"' 'echo "$GREETING $1"' >shout
    chmod 755 shout
    echo apple >a.in
    echo berry >b.in
    write_job 'executable = shout' 'arguments = $(name) $(way)' 'environment = GREETING=hello' \
        'should_transfer_files = yes' 'transfer_input_files = $(name).in' 'output = $(name).$(way).out' \
        'log = $(way).log' 'request_memory = 32M' 'request_disk = 1M' 'queue name in a b'
    as_user1 submit job.sub way=plain
    as_user1 submit job.sub way=factory -factory
    for way in plain factory; do
        as_user1 condor_wait -wait 120 -num 2 "$way.log"
        assert_equal "$(cat {a,b}."$way".result | xargs)" 'APPLE BERRY'
        for name in a b; do assert_equal "$(<"$name.$way.out")" "hello $name"; done
    done
}

@test "-name and -pool find the schedd" {
    write_job 'hold = true' 'queue'
    name=$(condor_status -schedd -af Name)
    run -0 as_user1 _CONDOR_SCHEDD_ADDRESS_FILE=/absent submit -name "$name" -pool "127.0.0.1:$POOL_PORT" -terse job.sub
    assert_equal "$(as_user1 condor_q "${output%% *}" -af JobStatus)" 5
    run -1 as_user1 submit -name nobody@pool.test job.sub
    assert_output --partial 'knows no schedd named'
}

@test "-check says whether the jobs would run, and queues nothing" {
    write_job 'request_cpus = $(cpus)' 'request_memory = 32M' 'batch_name = checked' 'queue 2'
    run -0 as_user1 submit -check job.sub cpus=2
    run -1 as_user1 submit -check job.sub cpus=5
    assert_output --partial never
    condor_status -long >slots
    run -1 --separate-stderr submit -check -json -slotads slots job.sub cpus=5
    jq -e 'length > 0' <<<"$output"
    assert_equal "$(as_user1 condor_q -constraint 'JobBatchName == "checked"' -af ProcId)" ''
}
