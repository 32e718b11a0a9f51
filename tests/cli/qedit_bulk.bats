#!/usr/bin/env bats
# Edits of thousands of jobs, which the schedd checks by itself, and edits that are cut off.
# shellcheck disable=SC2016,SC2154 # quoted text is meant literally; `run` sets $stderr

load helpers
load qedit
export -f wait_until has_jobs values

teardown() {
    assert_no_sanitizer_report
    condor_rm -all >/dev/null
    wait_until has_jobs "$USER1" 0
}

@test "many jobs inherit their new Requirements, unless they have their own" {
    id=$(job 'request_gpus = 1' 'request_disk = max({ 1, 2 }) * 1024' '+Text = "a\b"' 'queue 2500')
    as_user1 condor_qedit "$id.7" Requirements "$(values "$id.7" Requirements)"
    qedit "$id.8" -require Own
    before=$(tally "$id" Requirements RequestGPUs)
    qedit "$USER1" request_gpus=0 request_disk+=1
    refute owns "$id.6" Requirements
    assert_like_submitted "$id.6"
    assert_like_submitted "$id.7"
    assert_like_submitted "$id.8" 'requirements = Own'
    qedit -undo
    assert_equal "$(tally "$id" Requirements RequestGPUs)" "$before"
}

@test "among many jobs, no change that comes between is lost, and jobs that leave are counted" {
    id=$(job 'request_gpus = 1' 'request_memory = 100' 'queue 2500')
    same=$(values "$id.3" Requirements)
    meanwhile "as_user1 condor_qedit $id.3 Requirements ${same@Q}; condor_rm $id.0; wait_until has_jobs $id 2499" "$id" request_gpus=0
    assert_said 'skipped 1 job'
    assert_equal "$(tally "$id" Requirements)" "2499 $(values "$(job)" Requirements)"
    meanwhile "as_user1 condor_qedit $id.5 RequestMemory '50 + 50'; as_user1 condor_qedit $id.6 RequestMemory 7" \
        "$id" RequestMemory+=1
    assert_equal "$(tally "$id" RequestMemory)" $'2498 101\n1 8'
    meanwhile "as_user1 condor_qedit $id.-1 Requirements 'Theirs && '${same@Q}" "$id" request_cpus=2
    assert_success
    qedit -undo
    assert_equal "$(tally "$id" RequestCpus)" '2499 1'
}

@test "a constraint edits a cluster's ad only while it takes in all of the cluster's jobs" {
    all=$(job '+Pick = true' 'queue 2100') some=$(job '+Pick = ProcId > 0' 'queue 50') late=$(job '+Pick = true' 'queue 50')
    meanwhile "as_user1 condor_qedit $late.9 Pick false" -constraint Pick request_gpus=1
    assert_said 'skipped 1 job'
    refute owns "$all.1" Requirements
    for id in "$all.1" "$some.1" "$late.1"; do assert_like_submitted "$id" 'request_gpus = 1'; done
    for id in "$some.0" "$late.9"; do
        assert_like_submitted "$id"
        assert_values undefined "$id" RequestGPUs
    done
    qedit -undo
    assert_equal "$(tally "$all" RequestGPUs Requirements)" "2100 $(values "$some.0" RequestGPUs Requirements)"
}

@test "jobs that arrive do not stand in for jobs that leave" {
    id=$(job 'queue 2100')
    meanwhile "condor_rm $id.9; wait_until has_jobs $id 2099; submit_as $USER1 queue" "$USER1" Foo 1
    assert_output 'Set attribute "Foo" for 2099 matching jobs.'
    assert_said 'skipped 1 job'
    assert_equal "$(tally "$USER1" Foo)" $'2099 1\n1 undefined'
    meanwhile "condor_rm $id.8; wait_until has_jobs $id 2098; submit_as $USER1 queue" "$USER1" Bar 1 Baz 2
    assert_said 'skipped 1 job'
    assert_equal "$(tally "$USER1" Bar Baz)" $'2099 1 2\n1 undefined undefined'
}

@test "-chunk makes one edit of several transactions, and one undo takes back those that were made" {
    a=$(job 'request_gpus = 1' 'priority = 1' 'queue 5') b=$(job 'priority = 2' 'queue 2')
    before=$(snapshot)
    run -0 --separate-stderr qedit "$a" "$b" JobPrio+=1 request_gpus=0 -chunk 3
    assert_line 'Set attribute "JobPrio" for 7 matching jobs.'
    assert_equal "$(tally "$USER1" JobPrio)" $'5 2\n2 3'
    assert_like_submitted "$a.4"
    assert_equal "$(last_edit count) $(last_state)" '7 made'
    qedit -undo
    condor_rm "$((b + 1))"
    wait_until has_jobs "$USER1" 7
    assert_queue_is "$before"
    run -1 --separate-stderr through_proxy cut write2:3 -- qedit "$a" "$b" JobPrio+=1 -chunk 3
    assert_line 'Set attribute "JobPrio" for 3 matching jobs.'
    assert_said 'only the jobs above were changed'
    assert_equal "$(last_edit count) $(last_state)" '3 partly made'
    qedit -undo
    assert_queue_is "$before"
    run --separate-stderr through_proxy run write2:2 'kill -INT "$(<pid)"' -- \
        as_user1 sh -c 'echo $$ >pid; exec qedit "$@"' - "$a" "$b" JobPrio+=1 -chunk 3
    assert_failure
    assert_line --regexp '^Undo with: qedit -undo [0-9]+$'
}

@test "killed or cut at any step of a 10,000-job edit, all jobs change or none, and the journal says which" {
    local fault where size=100 made=0 not_made=0 state
    id=$(job 'request_memory = 100' 'queue 10000')
    for fault in cut cut-after kill; do
        for where in 1:3 write:{2..14} write:commit; do
            rule=("$fault" "$where")
            [[ $fault != kill ]] || rule=(run "$where" 'kill -KILL "$(<pid)"')
            XDG_STATE_HOME=$PWD/$fault$where
            export XDG_STATE_HOME
            run through_proxy "${rule[@]}" -- as_user1 sh -c 'echo $$ >pid; exec qedit "$@"' - "$id" RequestMemory+=1
            state=$(last_state)
            if [[ $state == made ]]; then
                made=$((made + 1)) size=$((size + 1))
            else
                assert_regex "$state" '^(not made|null)$'
                assert_failure
                not_made=$((not_made + 1))
            fi
            assert_equal "$fault $where $(as_user1 q "$id" -af RequestMemory | uniq -c | xargs)" "$fault $where 10000 $size"
        done
    done
    ((made >= 2 && not_made >= 20))
}

@test "on a terminal a wide edit asks first, and a change after the answer is not planned again" {
    id=$(job 'priority = 1' 'queue 500')
    ask() { script -qec "$(declare -f as_user as_user1); as_user1 qedit $*" /dev/null; }
    export SHELL=/bin/bash
    run -1 ask "$id" JobPrio 2 <<<n
    assert_output --regexp "JobPrio .*1.* -> .*2.*Change 500 jobs of $USER1\\? The schedd will be held for about [0-9.]+ s"
    assert_equal "$(tally "$id" JobPrio)" '500 1'
    run -0 ask "$id" JobPrio 2 <<<y
    assert_output --partial 'Undo with: qedit -undo'
    run -0 ask "$id" JobPrio 3 -yes </dev/null
    run -4 through_proxy run write:2 "as_user1 condor_qedit $id.1 JobPrio 9" -- ask "$id" JobPrio 4 <<<y
    assert_equal "$(tally "$id" JobPrio)" $'499 3\n1 9'
}
