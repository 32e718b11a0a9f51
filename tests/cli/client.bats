#!/usr/bin/env bats
# The library's reads and transactions on a real schedd, through tests/tools/probe.
# shellcheck disable=SC2016 # $$() is HTCondor's

load helpers

# Cluster 1 is for reading, 2 for editing, 3 is the other user's, 4 is large and 5 a factory with no jobs.
setup_file() {
    start_pool 'PROTECTED_JOB_ATTRS = Guarded'
    submit_as "$USER1" '+A = MY.B + C + TARGET.E' '+B = D' '+D = "a\b\"c"' '+E = 1' '+F = eval("E")' \
        '+G = { 1.50, [ x = E ] }' 'arguments = $$(Arch) $(Process)' 'queue 3'
    submit_as "$USER1" '+Colour = "red"' 'queue 3'
    submit_as "$USER2" queue
    submit_as "$USER1" 'queue 2500'
    submit_as "$USER1" 'max_materialize = 1' '+JobMaterializePaused = 1' 'queue 5'
}

# Less what changes with the clock, and in one order.
settled() {
    grep -v '^ServerTime = ' | awk -v RS= '{ n = split($0, line, "\n"); for (i = 1; i <= n; i++) print NR, line[i] }' |
        LC_ALL=C sort
}

ours() {
    as_user1 probe "$@" | settled
}

small_queue() {
    condor_q -allusers -long 1 2 3 | settled
}

ids() {
    as_user1 probe "$@" | sed -n 's/^ClusterId = //p; s/^ProcId = /./p' | paste -d '' - - | paste -s -d ' '
}

# refuses PATTERN STEP...: between two good changes, the steps fail the whole transaction.
refuses() {
    local pattern=$1
    shift
    run -1 as_user1 probe write set 2.0 Colour 0 "$@" set 2.1 Colour 0 commit
    assert_output --regexp "$pattern"
}

@test "whole ads are stock's, by a walk and by id" {
    expected=$(condor_q -allusers -long 1 | settled)
    assert_equal "$(ours read jobs 1 - -)" "$expected"
    assert_equal "$(ours read jobs 1.0-2 - -)" "$expected"
    assert_equal "$(ours write jobs 1.0-2 - -)" "$expected"
    run -0 as_user1 probe read jobs 1.1 - -
    assert_line --regexp '^ServerTime = [0-9]+$'
    assert_line 'Args = "$$(Arch) 1"'
}

@test "a projection brings what it refers to, by every route" {
    run -0 as_user1 probe read jobs 1 'ProcId == 1' A,Missing
    assert_equal "$(grep -v ServerTime <<<"$output")" \
        "$(printf '%s\n' 'A = MY.B + C + TARGET.E' 'B = D' 'ClusterId = 1' 'D = "a\b\"c"' 'ProcId = 1')"
    for names in A,Missing G,Args,Requirements; do
        expected=$(ours read jobs 1 - "$names")
        assert_equal "$(ours read jobs 1.0-9 - "$names")" "$expected"
        assert_equal "$(ours write jobs 1.0-9 - "$names")" "$expected"
    done
}

@test "reading on a writer changes nothing" {
    before=$(small_queue)
    run -0 as_user1 probe write jobs 1.0 - Args jobs 1.0 - - cluster-ad 1 cluster-ad 99 commit
    assert_equal "$(grep -c '^ClusterId = 1$' <<<"$output")" 3
    assert_equal "$(small_queue)" "$before"
}

@test "ids and a constraint both apply, by every route" {
    for mode in read write; do
        assert_equal "$(ids $mode jobs '3.0 1.2 1.7 99.0' - Owner)" '1.2 3.0'
        for listed in '1 3' '1.0-2 3.0'; do
            assert_equal "$(ids $mode jobs "$listed" 'ProcId == 2 || ClusterId > 1' Owner)" '1.2 3.0'
            assert_equal "$(ids $mode jobs "$listed" 'F == 1 && ProcId > 0' Owner)" '1.1 1.2'
            assert_equal "$(ids $mode jobs "$listed" 'ProcId == 1 && B != "C:\dir\"' Owner)" '1.1'
        done
    done
}

@test "thousands of scattered ids give just those jobs" {
    listed=$(seq -f '4.%g' -s ' ' 0 2 2498)
    assert_equal "$(ids read jobs "$listed" - Owner)" "$listed"
    assert_equal "$(ids read jobs "1.1 4.7 $(seq -f '%g.1' -s ' ' 10 2 3000)" - Owner)" '1.1 4.7'
}

@test "a constraint that does not parse is not taken for an empty queue" {
    run -1 as_user1 probe read jobs - '1 +' -
    assert_output --regexp '^input: bad constraint'
}

@test "cluster ads include a factory that has no jobs" {
    run -0 as_user1 probe clusters '2 5' - Cmd
    assert_equal "$(grep -E '^(Cluster|Proc)Id' <<<"$output")" $'ClusterId = 2\nClusterId = 5'
}

@test "the summary counts the queue, and knows whose jobs are whose" {
    run -0 as_user2 probe summary
    assert_line 'jobs 2507'
    assert_line "name $(sed -n 's/^Name = "\(.*\)"/\1/p' "$POOL/spool/.schedd_classad")"
    assert_equal "$(ids read jobs - "$(sed -n 's/^edits //p' <<<"$output")" Owner)" 3.0
    assert_equal "$(ids read jobs - "$(sed -n 's/^lists //p' <<<"$output")" Owner)" 3.0
    run -0 as_admin probe summary
    assert_line 'edits true'
    assert_equal "$(condor_q -allusers -constraint "$(sed -n 's/^lists //p' <<<"$output")" -af ClusterId | wc -l)" \
        "$(condor_q -af ClusterId | wc -l)"
}

@test "sets, deletes and sets by constraint commit together" {
    as_user1 probe write set 2.0-2 Size '1 + 2' set 2 Shared 7 where 'ClusterId == 2 && ProcId > 0' 2 Path '"C:\dir\"' \
        commit write delete 2.1 Size commit reschedule
    assert_equal "$(condor_q 2 -af Size Shared 'size(Path)')" $'3 7 undefined\nundefined 7 7\n3 7 7'
    as_admin probe write set 3.0 Guarded 1 commit
    assert_equal "$(condor_q 3 -af Guarded)" 1
}

@test "thousands of changes are pipelined" {
    as_user1 probe write set 4.0-2499 Bulk 1 set 4.0-2499 Gone 1 commit write delete 4.0-2499 Gone commit
    assert_equal "$(condor_q 4 -af Bulk Gone | uniq -c | xargs)" '2500 1 undefined'
}

@test "each kind of refusal leaves the queue as it was" {
    before=$(small_queue)
    refuses '^denied: .*do not own \(job 3.0\)' set 3.0 Colour 1
    refuses '^denied: cannot set Size of job 3.0: .*do not own' set 3.0 Size 1
    refuses '^denied: cannot remove Cmd of job 3.0: .*do not own' delete 3.0 Cmd
    refuses '^denied: .*immutable attribute Owner' set 2.0 Owner '"someone"'
    refuses '^denied: .*protected attribute Guarded' set 2.0 Guarded 1
    refuses '^denied: .*nonexistent job 99.0' set 99.0 Colour 1
    refuses '^denied: .*no such job' delete 99.0 Colour
    refuses '^denied: cannot set Colour of job 0.0' set 0.0 Colour 1
    refuses '^denied: cannot set MyProxyPassword' set 2.0-2 MyProxyPassword 1
    refuses '^denied: cannot remove x509userProxySubject' delete 2.0 x509userProxySubject
    refuses '^denied: cannot set Size: .*permission denied' where 'ClusterId == 2 || ClusterId == 3' 4 Size 1
    refuses '^conflict: Size would have been set for 3 jobs, not 2' where 'ClusterId == 2' 2 Size 1
    refuses '^conflict: .* 0 jobs, not 1' where false 1 Size 1
    refuses '^input: bad constraint' where '1 +' 1 Size 1
    refuses '^input: bad value for Size' set 2.0 Size 4GB
    refuses '^input: .*one line' set 2.0 Size ''
    refuses '^input: .*one line' set 2.0 Size $'1 +\n2'
    refuses '^input: "a b" cannot be' set 2.0 'a b' 1
    refuses '^failed: .*after a change' jobs 2.0 - Colour
    run -1 as_user1 probe read set 2.0 Colour 0
    assert_equal "$(small_queue)" "$before"
}

@test "nothing can follow a commit" {
    run -1 as_user1 probe write commit set 2.0 Late 1
    assert_output --partial 'can only be closed'
    assert_equal "$(condor_q 2.0 -af Late)" undefined
}

@test "a trial changes nothing, and a refused one does not spoil the commit" {
    run -0 as_user1 probe write permitted 2.0 Tried 1 permitted 2.0 Guarded 1 permitted 3.0 Tried 1 \
        set 2.0-1 After 1 commit
    assert_output $'allowed\nnot allowed\nnot allowed'
    assert_equal "$(condor_q 2.1 -af After) $(condor_q 2.0 -af Tried)" '1 undefined'
}

@test "closing without a commit leaves nothing behind, not even an error" {
    as_user1 probe write set 2.0 Dropped 1 set 3.0 Dropped 1
    as_user1 condor_qedit 2.0 Next 1
    assert_equal "$(condor_q 2.0 -af Dropped Next)" 'undefined 1'
}

@test "a connection cut at any message before the commit changes nothing" {
    steps=(as_user1 probe write set 2.0-1 Cut 1 commit)
    for methods in FS,IDTOKENS IDTOKENS; do
        # Without root, FS would make the user the administrator, which does no harm here.
        for ((message = 1; ; message++)); do
            _CONDOR_SEC_CLIENT_AUTHENTICATION_METHODS=$methods run -1 through_proxy cut "1:$message" -- "${steps[@]}"
            [[ $output != unsettled:* ]] || break
            assert_output --regexp '^network: the schedd at 127.0.0.1:[0-9]+: .*closed the connection'
        done
        assert [ "$message" -gt 8 ]
    done
    run -1 through_proxy cut write:commit -- "${steps[@]}"
    assert_output --regexp '^unsettled: '
    assert_equal "$(condor_q 2.0 -af Cut)" undefined
    run -1 through_proxy cut-after write:commit -- "${steps[@]}"
    assert_output --regexp '^unsettled: '
    assert_equal "$(condor_q 2.0 -af Cut)" 1
}

@test "a reply that is cut short is an error, not a shorter list" {
    run -1 through_proxy cut-reply 1:2 50000 -- as_user1 probe read jobs 4 - Owner
    assert_output --regexp '^network: the schedd at [0-9.:]+: it closed the connection$'
}

@test "a session is resumed, and one that the schedd has forgotten is replaced" {
    export -f restart_schedd pool_end_daemon pool_session_ended pool_start_daemon pool_spawn wait_until
    as_user1 probe write commit write set 2.0 Resumed 1 commit
    # A resumed connection has no messages for authentication, so its sixth is the commit.
    run -1 through_proxy cut 2:6 -- as_user1 probe write commit write delete 2.0 Resumed commit
    assert_output --regexp '^unsettled: '
    through_proxy run 2:1 restart_schedd -- as_user1 probe write commit write set 2.0 Resumed 2 commit
    assert_equal "$(condor_q 2.0 -af Resumed)" 2
}

@test "the schedd has survived all this" {
    run -1 grep -E 'ERROR "|Stack dump|Caught signal' "$POOL/log/SchedLog"
    condor_q -totals
}
