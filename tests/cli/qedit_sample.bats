#!/usr/bin/env bats
# One value for all of an owner's jobs, which is planned from a sample. The journal shows which plans were.
# shellcheck disable=SC2016,SC2154 # quoted text is meant literally; `run` sets $stderr
# shellcheck disable=SC2030,SC2031 # each test has its own journal

load helpers
load qedit
export -f wait_until has_jobs values

setup() {
    export XDG_STATE_HOME=$SCRATCH/state$BATS_TEST_NUMBER
}

teardown() {
    assert_no_sanitizer_report
    condor_rm -all >/dev/null
    wait_until has_jobs "$USER1" 0
}

# assert_route WORDS: each plan of the last edit was "sampled" or "read", and then "made" or "not made".
assert_route() {
    assert_equal "$(jq -r '.outcome // (.plan | values | if .changes[0].jobs | endswith("-2147483647")
        then "sampled" else "read" end)' "$XDG_STATE_HOME/htq/edit-$(last_edit edit).jsonl" | xargs)" "$1"
}

# Of 300 jobs, the sample has the first, the tenth, the twentieth and so on, and none of procs 1 to 8.
misled='sampled not made read made'

@test "clusters that differ, or that jobs have left, are edited and restored without being read" {
    a=$(job 'priority = 1' 'request_gpus = 1' 'queue 200') b=$(job 'priority = 2' 'hold = true' 'queue 100')
    other=$(submit_as "$USER2" 'priority = 1' queue)
    condor_rm "$a".{0,1,2,150} "$b.99"
    wait_until has_jobs "$USER1" 295
    before=$(snapshot)
    run -0 --separate-stderr qedit "$USER1" JobPrio 7
    assert_equal "$output$stderr" 'Set attribute "JobPrio" for 295 matching jobs.'
    assert_route 'sampled made'
    assert_equal "$(last_edit count) $(tally "$USER1" JobPrio) $(values "$other" JobPrio)" '295 295 7 1'
    qedit "$USER1" JobPrio+=1
    assert_route 'sampled made'
    assert_equal "$(tally "$USER1" JobPrio)" '295 8'
    qedit -undo
    run -0 --separate-stderr qedit -undo
    assert_equal "$output$stderr" 'Set attribute "JobPrio" for 295 matching jobs.'
    assert_queue_is "$before"
    refute owns "$a.5" JobPrio
}

@test "the undo skips and counts jobs that have left since, and leaves later ones alone" {
    id=$(job 'queue 50')
    qedit "$USER1" New 1
    assert_route 'sampled made'
    condor_rm "$id.3"
    wait_until has_jobs "$id" 49
    later=$(job '+New = 1')
    as_user1 condor_qedit "$id.4" New 2
    refused 4 "job $id.4: New has changed since" -undo
    run -0 --separate-stderr qedit -undo -force
    assert_said 'skipped 1 job that had left'
    assert_equal "$(tally "$id" New) $(values "$later" New)" '49 undefined 1'
}

@test "a job unlike the sample gets its own old value back" {
    id=$(job '+Foo = 2' 'queue 300')
    for own in 3 '1 + 1' 2.0 '"2"' undefined; do
        as_user1 condor_qedit "$id.4" Foo "$own"
        before=$(snapshot)
        run -0 qedit "$USER1" Foo 9
        assert_output 'Set attribute "Foo" for 300 matching jobs.'
        assert_route "$misled"
        qedit -undo
        assert_queue_is "$before"
    done
}

@test "a job unlike the sample gets its own new value, clause or refusal" {
    id=$(job 'priority = 1' 'arguments = a' 'queue 300')
    as_user1 condor_qedit "$id.4" JobPrio 10
    qedit "$USER1" JobPrio+=1
    assert_route "$misled"
    assert_equal "$(tally "$id" JobPrio)" $'1 11\n299 2'
    as_user1 condor_qedit "$id.5" RequestGPUs Wanted
    qedit "$USER1" Wanted 1
    assert_route "$misled"
    assert_regex "$(values "$id.5" Requirements)" 'TARGET.GPUs >= RequestGPUs'
    as_user1 condor_qedit "$id.6" Arguments '"b"'
    refused 2 "job $id.6: the job has Arguments" "$USER1" Args '"c"'
}

@test "jobs that the sample shows to differ, formulas, factories and plans that are shown are read" {
    id=$(job '+Varied = $(Process)' '+Formula = ProcId' '+Same = 1' 'queue 40')
    for words in 'Varied 1' 'Formula 1' 'Same 1' 'Foo 1 Bar 1' 'Foo 2 -verbose' 'Foo 3 -json' 'Foo 4 -chunk 50' \
        'JobPrioo 1' 'request_cpus 2'; do
        # shellcheck disable=SC2086
        qedit "$USER1" $words
        assert_route 'read made'
    done
    factory=$(job 'max_materialize = 1' 'queue 3')
    wait_until has_job "$factory"
    qedit "$USER1" Foo 5
    condor_rm "$factory.0"
    wait_until has_job "$factory.1"
    assert_values 5 "$factory.1" Foo
}

@test "a change that comes between is not lost, and a sample that misleads uses up no try" {
    id=$(job 'priority = 1' 'queue 300')
    meanwhile "as_user1 condor_qedit $id.0 JobPrio 10" "$USER1" JobPrio+=1
    assert_route "$misled"
    assert_equal "$(tally "$id" JobPrio)" $'1 11\n299 2'
    echo 0 >count
    run -4 --separate-stderr through_proxy run write:2 \
        "n=\$((\$(<count) + 1)); echo \$n >count; as_user1 condor_qedit $id.1 Foo \$n >/dev/null" -- qedit "$USER1" Foo 100
    assert_route "sampled not made$(printf ' read not made%.0s' 1 2 3 4)"
    assert_equal "$(tally "$id" Foo)" $'1 5\n299 undefined'
}

@test "planning again leaves new clusters alone, whether or not the first plan was sampled" {
    for option in -yes -verbose; do
        id=$(job '+Foo = 1' 'queue 50')
        meanwhile "[[ -e $id ]] || { touch $id; as_user1 condor_qedit $id.1 Foo 5; condor_rm $id.2
            wait_until has_jobs $id 49; submit_as $USER1 '+Foo = 1' 'queue 2'; }" "$USER1" Foo+=1 "$option"
        assert_line 'Set attribute "Foo" for 49 matching jobs.'
        assert_said 'skipped 1 job'
        assert_equal "$(tally "$USER1" Foo)" $'2 1\n48 2\n1 6'
        meanwhile "condor_rm -all; wait_until has_jobs $USER1 0" "$USER1" Bar 1 "$option"
        assert_failure 3
        assert_said 'the selected jobs have just left the queue'
    done
}

@test "what may not be set is refused in the same words" {
    job 'queue 3'
    submit_as "$USER2" 'queue 3'
    refused 1 'only its owner or a queue superuser may edit it' "$USER2" Foo 1
    refused 2 'JobPrio must be a whole number' "$USER1" JobPrio '"1"'
    # The schedd adds this to a cluster's ad when it lists it.
    refused 2 'the job has no attribute JobsPresent' "$USER1" JobPrio JobsPresent
}

@test "killed or cut at any step, all jobs change or none, and the journal says which" {
    local fault where priority=0 made=0 state
    id=$(job 'queue 10000')
    condor_rm "$id.0"
    wait_until has_jobs "$id" 9999
    for fault in cut cut-after kill; do
        for where in {1,2}:3 write:{2..14} write:commit; do
            rule=("$fault" "$where")
            [[ $fault != kill ]] || rule=(run "$where" 'kill -KILL "$(<pid)"')
            XDG_STATE_HOME=$PWD/$fault$where
            run through_proxy "${rule[@]}" -- as_user1 sh -c 'echo $$ >pid; exec qedit "$@"' - "$USER1" JobPrio+=1
            state=$(last_state)
            if [[ $state == made ]]; then
                made=$((made + 1)) priority=$((priority + 1))
                assert_route 'sampled made'
            else
                assert_regex "$state" '^(not made|null)$'
                assert_failure
            fi
            assert_equal "$fault $where $(as_user1 q "$id" -af JobPrio | uniq -c | xargs)" "$fault $where 9999 $priority"
        done
    done
    ((made >= 2 && made <= 20))
}

@test "whatever a few jobs hold, the edit does what one from a full read does, and is undone" {
    local round stray values=(1 2 '"a;b"' 1.5 ProcId undefined)
    local edits=('Foo=3' 'Foo+=1' 'Bar=Foo' 'Foo="x\y"' 'JobPrio-=2')
    RANDOM=${HTQ_SEED:-1}
    first=$(job '+Foo = 1' 'queue 150')
    job '+Foo = 1' 'request_gpus = 1' 'queue 90'
    job '+Foo = 2' 'priority = 4' 'queue 60'
    for ((round = 0; round < ${HTQ_ROUNDS:-12}; round++)); do
        stray=$((first + RANDOM % 3)).$((RANDOM % 60))
        case $((RANDOM % 4)) in
        0) as_user1 condor_qedit "$stray" Foo "${values[RANDOM % 6]}" || has_gone "$stray" ;;
        1) condor_rm "$stray" || true; wait_until has_gone "$stray" ;;
        2) as_user1 condor_qedit "${stray%.*}" Foo "${values[RANDOM % 4]}" ;;
        3) qedit "$USER1" Foo "${values[RANDOM % 4]}" ;;
        esac
        edit=${edits[RANDOM % 5]} before=$(snapshot)
        run qedit "$USER1" "$edit" -verbose
        expected="$status $(snapshot)"
        ((status != 0)) || qedit -undo
        run qedit "$USER1" "$edit"
        diff <(echo "$expected") <(echo "$status $(snapshot)")
        ((status != 0)) || qedit -undo
        assert_queue_is "$before"
    done
    grep -l 2147483647 "$XDG_STATE_HOME"/htq/*
}

# Last, since it leaves the schedd with few ids.
@test "a cluster whose id has wrapped round does not stand in for a job unlike the sample" {
    low=$(($(job) + 1))
    condor_rm -all
    wait_until has_jobs "$USER1" 0
    restart_schedd "SCHEDD_CLUSTER_INITIAL_VALUE = $low" "SCHEDD_CLUSTER_MAXIMUM_VALUE = $((low + 2))"
    for _ in 1 2 3; do last=$(job '+Foo = 1' 'queue 200'); done
    # The newcomer lands below the others, and then between them.
    for free in "$low" $((low + 1)); do
        condor_rm "$free"
        wait_until has_jobs "$free" 0
        as_user1 condor_qedit "$USER1" Foo 1
        as_user1 condor_qedit "$last.4" Foo 5
        meanwhile "submit_as $USER1 '+Foo = 1' queue" "$USER1" Foo 9
        assert_route "$misled"
        assert_equal "$(values "$free" Foo) $(values "$last.4" Foo)" '1 9'
    done
}
