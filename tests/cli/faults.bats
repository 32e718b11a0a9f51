#!/usr/bin/env bats
# Reading over a link that is cut, stalls or corrupts; cancelling; and a schedd that restarts under a client.
# shellcheck disable=SC2016 # the proxy's shell expands them

load helpers

setup_file() {
    start_pool -d 'collector schedd'
    submit_as "$USER1" 'queue 3'
    submit_as "$USER1" 'queue 2'
}

setup() {
    export _CONDOR_SEC_CLIENT_AUTHENTICATION_METHODS=IDTOKENS
}

# Our programs reach the collector too through the proxy that stands before the schedd.
reads() {
    as_user1 _CONDOR_COLLECTOR_HOST="${_CONDOR_SCHEDD_HOST:+${_CONDOR_SCHEDD_HOST%%\?*}>}" probe "$@" | grep -av '^ServerTime'
    return "${PIPESTATUS[0]}"
}

# whole_or_nothing STEP...: under $rule, the steps give $whole or fail with one line. Counts $failures.
# Where the stream is $clear, a damaged value cannot be noticed, but the number of ads must hold.
whole_or_nothing() {
    run --separate-stderr through_proxy "${rule[@]}" -- reads -limit "${limit:-0}" "$@"
    if ((status == 0)); then
        [[ $output == "$whole" || -n ${clear:-} && $(grep -ac '^$' <<<"$output") == $(grep -c '^$' <<<"$whole") ]] ||
            fail "${rule[*]}: $output"
    else
        # shellcheck disable=SC2154 # run sets it
        [[ $status == 1 && $output == '' && $stderr =~ ^(network|denied): ]] || fail "${rule[*]}: $status $output $stderr"
        failures=$((failures + 1))
    fi
}

# sweep CONNECTION STEP...: harm each request, and the replies at places spread over all of them.
sweep() {
    local connection=$1 size offset message failures=0 tries=0 limit=
    shift
    whole=$(through_proxy -- reads "$@")
    size=$(through_proxy -- reads -debug "$@" 2>&1 | sed -n 's/.* out, \([0-9]*\) bytes in.*/\1/p' | sed -n "${connection}p")
    # A damaged length makes us wait for bytes that never come. A limit that strikes early is a failure too.
    limit=400
    for ((offset = 1; offset < size - 40; offset += size / ${HTQ_FAULT_PLACES:-8} + 1, tries++)); do
        for fault in cut corrupt; do
            rule=("$fault-reply" "$connection:1" "$offset")
            whole_or_nothing "$@"
        done
    done
    for ((message = 1; message <= 6; message++)); do
        for fault in cut corrupt; do
            rule=("$fault" "$connection:$message")
            whole_or_nothing "$@"
        done
    done
    limit=150
    for ((offset = 1; offset < size; offset += size / ${HTQ_FAULT_PLACES:-3} + 1)); do
        rule=(stall-reply "$connection:1" "$offset")
        whole_or_nothing "$@"
    done
    assert [ "$failures" -ge "${least:-$tries}" ]
    assert_equal "$(through_proxy -- reads "$@")" "$whole"
}

@test "an authenticated walk of the queue is whole or fails" {
    _CONDOR_SEC_CLIENT_AUTHENTICATION=REQUIRED sweep 1 read jobs - - Owner,Cmd
}

@test "jobs by id on a resumed session are whole or fail" {
    # A session that cannot be resumed is replaced, so fewer faults show.
    _CONDOR_SEC_CLIENT_AUTHENTICATION=REQUIRED least=4 sweep 2 read read jobs '1.1 2.0' - Owner
}

@test "cluster ads are whole or fail, and so is a walk in the clear" {
    _CONDOR_SEC_CLIENT_ENCRYPTION=REQUIRED sweep 1 clusters - - Cmd
    clear=1 sweep 1 read jobs - - Owner
}

@test "a collector's list is whole or fails" {
    for n in 1 2 3; do
        printf '%s\n' 'MyType = "Machine"' "Name = \"slot$n@localhost\"" "MyAddress = \"<127.0.0.1:$POOL_PORT?sock=gone>\"" ''
    done >slots
    condor_advertise -multiple UPDATE_STARTD_AD slots
    wait_until sh -c 'condor_status -af Name | grep -q slot3'
    _CONDOR_SEC_CLIENT_ENCRYPTION=REQUIRED sweep 1 slots - - Name
}

@test "a stall at any request ends at the time limit" {
    for message in 2 3 5 6; do
        _CONDOR_SEC_CLIENT_AUTHENTICATION=REQUIRED run -1 through_proxy stall "1:$message" -- reads -limit 200 read jobs - - Owner
        assert_output --partial 'no answer in the time allowed'
    done
}

@test "cancelling ends a wait at any step, and a commit that was sent stays unsettled" {
    export _CONDOR_Q_QUERY_TIMEOUT=3600
    cancel='kill -USR1 "$(<pid)"'
    steps=(as_user1 probe -cancel pid write set 1.0 Colour 1 commit)
    for message in 2 3 5 6; do
        run -1 through_proxy run "1:$message" "$cancel" stall "1:$message" -- "${steps[@]}"
        assert_output --regexp '^cancelled: '
    done
    assert_equal "$(condor_q 1.0 -af Colour)" undefined
    run -1 through_proxy run write:commit "$cancel" stall-reply write:commit 0 -- "${steps[@]}"
    assert_output --regexp '^unsettled: '
    wait_until sh -c '[ "$(condor_q 1.0 -af Colour)" = 1 ]'
}

@test "a slow link changes nothing" {
    assert_equal "$(through_proxy delay 30 -- reads read read jobs - - -)" "$(through_proxy -- reads read read jobs - - -)"
}

# while_paused COMMAND STEP...: run the command when probe pauses.
while_paused() {
    local line
    rm -f input
    mkfifo input
    as_user1 probe -debug "${@:2}" <>input 2>&1 | while read -r line; do
        echo "$line"
        if [[ $line == paused ]]; then "$1" && echo >input; fi
    done
    return "${PIPESTATUS[0]}"
}

move_schedd() {
    pool_end_daemon schedd QUIT
    pool_start_daemon schedd "_moved$RANDOM"
    wait_until test -s "$POOL/spool/.schedd_address"
    wait_until sh -c 'condor_status -schedd -af MyAddress | grep -qF "$(sed -n "1s/.*\(sock=[^&>]*\).*/\1/p" "$1")"' - "$POOL/spool/.schedd_address"
}

@test "a schedd that restarts on a new address is found again, by its file or the collector" {
    run -0 while_paused move_schedd write commit pause write set 1.0 Moved 1 commit
    assert_line --partial 'the schedd has moved to'
    run -0 while_paused move_schedd -pool "127.0.0.1:$POOL_PORT" summary pause write set 1.0 Moved 2 commit
    assert_line --partial 'the schedd has moved to'
    assert_equal "$(condor_q 1.0 -af Moved)" 2
}

@test "a session that has expired is not offered again" {
    restart_schedd 'SEC_DEFAULT_SESSION_DURATION = 1'
    # shellcheck disable=SC2317 # while_paused calls it
    outlast() {
        wait_until sh -c '[ "$(date +%s)" -ge "$1" ]' - $((EPOCHSECONDS + 2))
    }
    run -0 while_paused outlast write commit pause write commit
    assert_equal "$(grep -c 'AUTHORIZED.*by TOKEN' <<<"$output")" 2
}

@test "the daemons have survived all this" {
    run -1 grep -E 'ERROR "|Stack dump|Caught signal' "$POOL"/log/{Sched,Collector,SharedPort}Log
    assert_equal "$(condor_q -allusers -af ProcId | wc -l)" 5
}
