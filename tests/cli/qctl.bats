#!/usr/bin/env bats
# Holding, releasing and removing jobs, beside the stock tools.

load helpers
load qedit

qctl() {
    as_user1 qctl "$@"
}

states() {
    values "$1" JobStatus | tr -d '\n'
}

# A removed job stays in the queue, so that its state can be seen.
lasting() {
    job 'leave_in_queue = true' "$@"
}

# like_stock VERB ARGUMENT...: on twin clusters, written as C#, both tools print and leave the same.
like_stock() {
    local verb=$1 tool cluster seen=() hold=false
    shift
    [[ $verb != release ]] || hold=true
    for tool in "$(stock25 "condor_$verb")" qctl; do
        cluster=$(lasting "hold = $hold" 'queue 3')
        if [[ $tool == qctl ]]; then
            run --separate-stderr qctl "$verb" "${@//C#/$cluster}"
        else
            run --separate-stderr as_user1 "$tool" "${@//C#/$cluster}"
        fi
        seen+=("$status $(sed -E "s/\\b$cluster\\b/C/g" <<<"$output")
$(values "$cluster" JobStatus HoldReason HoldReasonCode HoldReasonSubCode ReleaseReason RemoveReason)")
    done
    assert_equal "${seen[1]}" "${seen[0]}"
}

untouched() {
    local before
    before=$(values -allusers JobStatus)
    run "-$1" --separate-stderr qctl "${@:3}"
    assert_said "$2"
    assert_equal "$(values -allusers JobStatus)" "$before"
}

@test "stock's command lines print and do what stock's do" {
    like_stock hold C#
    like_stock hold C#.2 C#.0 C#.7
    like_stock hold -r 'a b c\ ' -s 42 C#.1
    like_stock release C#.1 C# -reason "ends in \\"
    like_stock release -held C# -totals
    like_stock rm -const 'ClusterId == C#' -c 'ProcId > 0'
    like_stock rm C# 9999 -constraint 'ProcId == 1'
    run -0 --separate-stderr qctl hold "$USER1"
    assert_output "All jobs of user \"$USER1\" have been held"
    run -0 --separate-stderr qctl release -all
    assert_output 'All jobs have been released'
}

@test "each outcome is counted, in a dry run as in a real one" {
    local mine theirs expected
    mine=$(lasting 'queue 6')
    theirs=$(submit_as "$USER2" 'queue 2')
    as_user1 condor_hold "$mine.1"
    as_user1 condor_rm "$mine.2"
    expected="[[\"done\",4,[\"$mine.0\",\"$mine.3-5\"]],[\"already\",1,[\"$mine.1\"]],[\"wrong_state\",1,[\"$mine.2\"]],"
    expected+="[\"not_found\",1,[\"$mine.9\"]],[\"denied\",2,[\"$theirs.0-1\"]]]"
    run -1 qctl hold "$mine" "$theirs" "$mine.9" -dry-run
    assert_line --index 0 "4 jobs would be held: $mine.0 $mine.3-5"
    run -1 qctl hold "$mine" "$theirs" "$mine.9" -dry-run -json
    assert_equal "$(jq -c 'map([.outcome, .count, .jobs])' <<<"$output")" "$expected"
    assert_equal "$(states "$mine")" 153111
    run -1 qctl hold "$mine" "$theirs" "$mine.9" -json
    assert_equal "$(jq -c 'map([.outcome, .count, .jobs])' <<<"$output")" "$expected"
    assert_equal "$(states "$mine") $(states "$theirs")" '553555 11'
    run -1 --separate-stderr qctl release "$mine" "$theirs.0"
    assert_said '5 jobs released'
    assert_said "Permission denied to release job $theirs.0"
}

@test "the exit status tells no match from failure" {
    local c
    c=$(job)
    untouched 3 'Job 9999.0 not found' rm 9999.0
    untouched 3 'found no job to release' release "$c"
    untouched 1 "Job $c.0 not held to be released" release "$c.0"
    run -3 --separate-stderr qctl rm -json -constraint false
    assert_output '[]'
}

@test "a slip never widens the selection" {
    local c
    c=$(job 'queue 2')
    untouched 2 'say which jobs' rm
    untouched 2 'neither a job id nor an owner' rm ''
    untouched 2 "lacks a job's number" rm "$c."
    untouched 2 "lacks a job's number" rm -jobids "$c.0,$c.-1"
    untouched 2 'neither a job id nor an owner' rm "$c" .1
    untouched 2 'list of job ids is empty' rm -jobids - </dev/null
    untouched 2 'bad constraint' rm "$c" -constraint ''
    untouched 2 'bad constraint' rm "$c.0" -constraint 'false) || (true'
    untouched 2 'needs an argument, not -dry-run' rm "$c" -reason -dry-run
    untouched 2 '-all goes with no other' rm -all "$c.0"
    untouched 2 'one line' hold "$c" -reason $'a\nb'
    untouched 2 'must be hold, release or rm' "$c"
    untouched 3 'found no job' rm 'x" || true || "'
    untouched 3 'found no job' rm "$c.0" -constraint 'ProcId == 1'
    untouched 3 'found no job' rm -held "$c" 9999
}

@test "a job that arrives or stops matching after the read is left alone" {
    local c
    c=$(lasting '+Doomed = true' 'queue 3')
    run -0 through_proxy run 3:2 "as_user1 condor_qedit $c.1 Doomed false; submit_as $USER1 '+Doomed = true' queue" -- \
        as_user1 qctl rm -constraint Doomed
    assert_equal "$(states "$c") $(states $((c + 1)))" '313 1'
}

@test "a long list of scattered ids is followed exactly" {
    local c
    c=$(job 'queue 3000')
    run -0 qctl hold -jobids - < <(seq -f "$c.%g" 0 2 3100)
    assert_equal "$(states "$c")" "$(printf '51%.0s' {1..1500})"
    run -0 qctl release -jobids - -constraint 'ProcId % 4 == 0 || ProcId == 2' < <(seq -f "$c.%g" 4 2 3100)
    assert_equal "$(states "$c")" "5151$(printf '1151%.0s' {1..749})"
    run -0 qctl hold "$c.0-2000000000" -constraint 'ProcId % 2 == 1'
    assert_equal "$(states "$c")" "5555$(printf '1555%.0s' {1..749})"
    qctl rm "$c"
}

@test "a factory is reached by its cluster, and not by some of its jobs" {
    local c
    # shellcheck disable=SC2016
    c=$(job 'max_materialize = 3' 'arguments = $(Process)' 'queue 50')
    wait_until has_jobs "$c" 3
    run -0 --separate-stderr qctl hold "$c" -constraint 'ProcId =!= 1'
    assert_said "the factory of cluster $c is left alone"
    run -0 qctl release "$c.0-99"
    refute_output --partial factor
    run -0 --separate-stderr qctl hold -constraint "ClusterId == $c"
    assert_said '3 jobs and 1 factory held'
    assert_equal "$(condor_q -allusers -factory "$c" -af JobMaterializePaused)" 1
    run -0 qctl rm "$c"
    wait_until has_jobs "$c" 0
}

@test "part of a parallel job is refused, since the schedd would take all of it" {
    local c
    c=$(job 'universe = parallel' 'machine_count = 1' 'queue 2')
    untouched 2 "$c.1 is not selected" hold "$c.0"
    run -0 qctl hold "$c"
    assert_equal "$(states "$c")" 55
}

@test "-forcex drops removed jobs only, where the site allows it" {
    local c
    c=$(lasting 'queue 2')
    qctl rm "$c.0"
    _CONDOR_ALLOW_FORCE_RM=false untouched 1 'forbids -forcex' rm -forcex "$c"
    run -0 --separate-stderr qctl rm -forcex "$c"
    assert_output "All jobs in cluster $c have been removed locally (remote state unknown)"
    wait_until has_jobs "$c" 1
    assert_equal "$(states "$c")" 1
}

@test "-held-for selects by the cause of the hold" {
    local c
    c=$(job 'hold = true' 'queue 2')
    as_admin condor_qedit "$c.1" HoldReasonCode 34 HoldReasonSubCode 102
    run -0 qctl release "$c" -held-for memory
    assert_equal "$(states "$c")" 51
}

@test "a cut at any step changes all jobs or none, and success is true" {
    local c step unknown=0
    c=$(job 'queue 2')
    for step in {1..9}; do
        run --separate-stderr through_proxy cut-after "2:$step" -- as_user1 qctl hold "$c.0-1"
        # shellcheck disable=SC2154
        case $status:$stderr in
        # A cut while the session is resumed leads to a new one.
        0:*) assert_equal "$(states "$c")" 55 ;;
        1:*'all of the jobs were changed or none'*)
            unknown=$((unknown + 1))
            assert_regex "$(states "$c")" '^(11|55)$'
            ;;
        *) assert_equal "$status $(states "$c")" '1 11' ;;
        esac
        qctl release "$c" || true
    done
    assert [ "$unknown" -gt 0 ]
}

@test "a reason is recorded as it was typed" {
    local c reason
    for reason in '"a" b' 'x" || "y' 'a\"b\\"' "é %s \\"; do
        c=$(lasting)
        qctl hold "$c.0" -reason "$reason"
        assert_equal "$(condor_q -allusers "$c" -af HoldReason | sed 's/ (by user .*//')" "$reason"
        qctl release "$c.0" -reason "$reason"
        qctl rm "$c.0" -reason "$reason"
        assert_equal "$(condor_q -allusers "$c" -af ReleaseReason RemoveReason | sed 's/ (by user [^)]*)//g')" "$reason $reason"
    done
}

@test "many ids combine with an owner or a constraint, and reach their factories" {
    local clusters=() c
    for c in {1..5}; do
        clusters+=("$(job 'max_materialize = 9' 'queue 20')")
        job >/dev/null
    done
    wait_until has_jobs "${clusters[4]}" 9
    run -0 qctl hold "${clusters[@]}" nobody -json
    assert_equal "$(jq -r '.[0].factories | join(" ")' <<<"$output")" "${clusters[*]}"
    run -0 qctl release "${clusters[@]}" -constraint 'ProcId % 2 == 1'
    for c in "${clusters[@]}"; do assert_equal "$(states "$c")" 515151515; done
    run -0 qctl release "${clusters[0]}" -constraint 'ProcId % 2 == 0'
    assert_equal "$(states "${clusters[0]}")" 111111111
}
