#!/usr/bin/env bats
# An edit is all or nothing, loses nobody else's change, and stays within what the schedd permits.
# shellcheck disable=SC2016,SC2154 # quoted text is meant literally; `run` sets $stderr

load helpers
load qedit

@test "a connection cut at any message before the commit leaves the queue as it was" {
    local message before
    id=$(job 'request_gpus = 1' '+Foo = 1' 'queue 40')
    before=$(whole_queue)
    for ((message = 2; ; message += message < 20 ? 1 : 13)); do
        run --separate-stderr through_proxy cut "write:$message" -- qedit "$id" request_gpus=0 request_cpus=2 -unset Foo
        [[ $status != 0 && $stderr != *'outcome was unknown'* ]] || break
        assert_failure 1
        assert_output ''
        assert_said 'nothing was changed'
        assert_equal "$(whole_queue)" "$before"
        # Nor does it leave an error behind for the next client.
        ((message > 20)) || as_user1 condor_qedit "$id.0" JobPrio 0
    done
    ((message > 200))
}

@test "a cut at the commit says that the outcome was unknown, and looks again" {
    id=$(job 'request_gpus = 1' 'queue 3')
    before=$(whole_queue)
    run -1 --separate-stderr through_proxy cut write:commit -- qedit "$id" request_gpus=0
    assert_said 'outcome was unknown; the jobs were read again, and it did not happen'
    refute_output
    assert_equal "$(whole_queue)" "$before"
    assert_equal "$(last_state)" 'not made'
    run -0 --separate-stderr through_proxy cut-after write:commit -- qedit "$id" request_gpus=0
    assert_said 'outcome was unknown; the jobs were read again, and the edit was made'
    assert_values $'0\n0\n0' "$id" RequestGPUs
    assert_like_submitted "$id.2"
    assert_equal "$(last_state)" made
}

@test "a value that the schedd itself refuses takes the other edits with it" {
    id=$(job 'leave_in_queue = true' 'queue 3')
    condor_rm "$id.2"
    # A removed job may not become idle again.
    refused 1 "removed job $id.2" "$id.0-2" Foo 1 JobStatus 1
    assert_said 'nothing was changed'
}

@test "a change to Requirements between our read and our write is kept" {
    for selection in '' .0; do
        id=$(job 'request_gpus = 1')
        theirs="(TARGET.HasCvmfs) && $(values "$id" Requirements)"
        meanwhile "as_user1 condor_qedit $id Requirements ${theirs@Q}" "$id$selection" request_gpus=0
        assert_success
        assert_like_submitted "$id" 'requirements = TARGET.HasCvmfs'
    done
}

@test "so is another qedit's change to another request, also among many jobs" {
    id=$(job 'request_gpus = 1' 'queue 600')
    meanwhile "as_user1 qedit $id.300 request_cpus=2" "$id" request_gpus=0
    assert_success
    assert_like_submitted "$id.299"
    assert_like_submitted "$id.300" 'request_cpus = 2'
    condor_rm "$id"
}

@test "a value that keeps changing ends in exit status 4, with the other's value in place" {
    id=$(job)
    echo 0 >count
    run -4 --separate-stderr through_proxy run write:2 \
        "n=\$((\$(<count) + 1)); echo \$n >count; as_user1 condor_qedit $id Foo \$n >/dev/null" -- qedit "$id" Foo 100 Bar 1
    assert_said 'someone else has just changed Foo'
    assert_values '4 undefined' "$id" Foo Bar
}

@test "jobs that leave or stop matching are skipped and counted; those that arrive are left alone" {
    id=$(job '+Pick = 1' 'queue 4')
    meanwhile "condor_rm $id.0; condor_rm -forcex $id.0; as_user1 condor_qedit $id.1 Pick 2; submit_as $USER1 +Pick=1 queue" \
        -constraint 'Pick == 1 && JobStatus == 1' Foo 1
    assert_success
    assert_output 'Set attribute "Foo" for 2 matching jobs.'
    assert_said 'skipped 2 jobs'
    run -0 condor_q -allusers -constraint 'Pick > 0 && JobStatus == 1' -af Pick Foo
    assert_output $'2 undefined\n1 1\n1 1\n1 undefined'
}

@test "a job that a factory makes in between gets the edit of its cluster" {
    id=$(job 'max_materialize = 1' 'request_gpus = 1 + $(Process)' 'queue 2')
    wait_until has_jobs "$id" 1
    export -f wait_until has_job has_jobs values
    meanwhile "condor_rm $id.0; wait_until has_job $id.1" "$id" request_gpus=0
    assert_success
    assert_values 0 "$id.1" RequestGPUs
    assert_like_submitted "$id.1"
}

@test "editors of different requests of one job, side by side, all leave their clause" {
    local tag pids=() requests=()
    id=$(job)
    for tag in aa bb cc dd ee ff; do
        requests+=("request_$tag = 1")
        (until qedit "$id" "request_$tag=1"; do (($? == 4)) || exit 1; done) &>/dev/null &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
    assert_like_submitted "$id" "${requests[@]}"
}

@test "another user's jobs cannot be edited, by any way of selecting them" {
    mine=$(job +Mixed=1) theirs=$(submit_as "$USER2" +Mixed=1 +Foo=1 'queue 600')
    for selection in "$theirs" "$theirs.0" "$USER2" "$mine $theirs.5" "-jobids $mine.0,$theirs.0-599"; do
        # shellcheck disable=SC2086
        refused 1 "not permitted: cluster $theirs belongs to" $selection Foo 1
    done
    refused 1 "belongs to $USER2" "$theirs.0" -unset Absent
    _CONDOR_CONDOR_Q_ONLY_MY_JOBS=false refused 1 "belongs to $USER2" -constraint Mixed Foo 2
    run -0 qedit -constraint 'Mixed || true && Mixed' Foo 2
    assert_output 'Set attribute "Foo" for 1 matching jobs.'
    run -0 as_admin qedit -constraint Mixed Foo 3
    assert_output 'Set attribute "Foo" for 601 matching jobs.'
    condor_rm "$theirs"
}

@test "where Requirements is protected, only edits that work without it go through" {
    id=$(job 'queue 2') gpu=$(job 'request_gpus = 1' 'gpus_minimum_memory = 1GB')
    before=$(values "$id.1" Requirements)
    reconfigure_schedd 'SCHEDD.PROTECTED_JOB_ATTRS = Requirements'
    run -0 --separate-stderr qedit "$id" RequestCpus 4
    assert_said 'this schedd protects Requirements'
    assert_values "4 $before" "$id.1" RequestCpus Requirements
    qedit "$gpu" RequestGPUs 2 GPUsMinCapability 8
    refused 1 'works only if Requirements changes with it' "$id" RequestGPUs 1
    refused 1 'works only if Requirements changes with it' "$id" request_foo 1 -dry-run
    refused 1 'works only if Requirements changes with it' "$gpu" RequestGPUs 0
    as_admin qedit "$id" RequestCpus 8
    assert_like_submitted "$id.1" 'request_cpus = 8'
}

@test "a command that also sets the protected Requirements sets nothing" {
    id=$(job)
    reconfigure_schedd 'SCHEDD.PROTECTED_JOB_ATTRS = Requirements'
    refused 1 'does not let you set Requirements' "$id" RequestCpus 4 Requirements true
}
