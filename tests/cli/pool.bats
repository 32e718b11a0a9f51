#!/usr/bin/env bats
# The harness itself: what the other files take for granted.

load helpers

setup_file() {
    start_pool -d 'collector schedd negotiator startd'
}

@test "a job runs" {
    submit_as "$USER1" 'log = ran.log' queue
    as_user1 condor_wait -wait 60 ran.log
    grep -q 'return value 0' ran.log
}

@test "the users are ordinary and the administrator is not" {
    id=$(submit_as "$USER1" 'hold = true' queue)
    assert_equal "$(condor_q "$id" -af Owner)" "$USER1"
    run ! as_user2 condor_qedit "$id.0" Colour 1
    as_user1 condor_qedit "$id.0" Colour 2
    as_admin "$(stock25 condor_qedit)" "$id.0" Colour 3
    assert_equal "$(condor_q "$id" -af Colour)" 3
}

@test "the schedd takes new settings and keeps its queue over a restart" {
    id=$(submit_as "$USER2" 'hold = true' queue)
    reconfigure_schedd 'PROTECTED_JOB_ATTRS = Colour'
    run ! as_user2 condor_qedit "$id.0" Colour 1
    restart_schedd 'PROTECTED_JOB_ATTRS ='
    as_user2 condor_qedit "$id.0" Colour 1
}

@test "a pool whose owner is killed goes away" {
    # shellcheck disable=SC2016 # the inner shell expands them
    POOL_DAEMONS=schedd run "$POOL_SCRIPTS/pool" "$HTQ_CONDOR" \
        bash -c 'echo "$POOL $(<"$POOL/pids/schedd")" >inner; kill -KILL $PPID'
    read -r folder schedd <inner
    wait_until test ! -e "$folder"
    pool_session_ended "$schedd"
}
