#!/usr/bin/env bats
# Changing the queue over a link that is cut, stalls or corrupts, or while the schedd restarts; a full disk.
# shellcheck disable=SC2016,SC2154 # quoted text is meant literally; `run` sets $stderr
# shellcheck disable=SC2030,SC2031,SC2317 # each test defines the steps that `sweep` calls

load helpers
load analysis
load qedit # whose `job` is the one that we use

setup_file() {
    # In the clear, nothing could tell a damaged value from a true one.
    start_pool -d 'collector schedd' 'SEC_CLIENT_ENCRYPTION = REQUIRED' 'SEC_CLIENT_AUTHENTICATION = REQUIRED'
}

setup() {
    export _CONDOR_SEC_CLIENT_AUTHENTICATION_METHODS=IDTOKENS
    round=0
}

# Print a rule on each line: every kind of harm at each message, and at as many places in the replies.
all_rules() {
    local connection messages bytes i fault
    while read -r connection messages bytes; do
        for ((i = 1; i <= messages; i++)); do
            for fault in cut cut-after corrupt stall; do echo "$fault $connection:$i"; done
            for fault in cut corrupt stall; do
                echo "$fault-reply $connection:1 $(((bytes - 1) * i / messages))"
            done
        done
    done < <(sort -n census)
}

# Of each kind, $HTQ_FAULT_PLACES from the end backwards. A stall takes a second, so by default it gets one.
chosen_rules() {
    all_rules | awk -v places="${HTQ_FAULT_PLACES:-}" -v shift="$BATS_TEST_NUMBER" '
        { rule[$1, ++count[$1]] = $0 }
        END {
            for (kind in count) {
                step = int(count[kind] / (places ? places : kind ~ /stall/ ? 1 : 3)) + 1
                for (i = count[kind] - (shift + length(kind)) % (step < 4 ? step : 4); i > 0; i -= step)
                    print rule[kind, i]
            }
        }'
}

# attempt RULE...: `act` must take `state` all the way to `wanted`, or leave it and fail, or say that it cannot
# tell. `prepare` comes first. Every step may use $round.
attempt() {
    local before after
    round=$((round + 1))
    prepare
    before=$(state)
    _CONDOR_Q_QUERY_TIMEOUT=${patience:-20} run --separate-stderr through_proxy "$@" -- act
    after=$(state)
    if ((status == 0)); then
        [[ $after == "$(wanted)" ]] || fail "$*: a success that left $after"
    elif ((status == 1)) && [[ $stderr ]]; then
        failures=$((failures + 1))
        [[ $after == "$before" || $after == "$(wanted)" && $stderr =~ may\ or\ may\ not|or\ none ]] ||
            fail "$*: $stderr, which left $after"
    else
        fail "$*: status $status: $stderr"
    fi
}

sweep() {
    local rules rule failures=0
    attempt census census
    assert_success
    mapfile -t rules < <(chosen_rules)
    for rule in "${rules[@]}"; do
        # shellcheck disable=SC2086 # a list
        patience=1 attempt $rule
    done
    echo "$failures of ${#rules[@]} faults ended the command" >&2
    assert [ "$failures" -gt 0 ]
    attempt
    assert_success
}

prepare() {
    :
}

# Each job gets a value of its own, a shared one and one less, so that every kind of request is sent.
edit() {
    qedit "$id" -eval Own "$round * 10 + ProcId" Shared "$round" "New$round" 1 -unset "New$((round - 1))"
}

edited() {
    printf "${round}%s $round 1 undefined\n" 0 1 2
}

edit_state() {
    values "$id" Own Shared "New$round" "New$((round - 1))"
}

@test "an edit is whole or nothing" {
    id=$(job 'queue 3')
    prepare() { as_user1 condor_qedit "$id" "New$((round - 1))" 1 >/dev/null; }
    act() { edit; }
    state() { edit_state; }
    wanted() { edited; }
    sweep
}

@test "so is one that is planned from a sample" {
    job 'queue 3'
    act() { qedit "$USER1" Wide "$round"; }
    state() { values "$USER1" Wide | uniq; }
    wanted() { echo "$round"; }
    sweep
}

@test "an undo is whole or nothing" {
    id=$(job '+Own = 0' 'queue 3')
    prepare() {
        original=$(edit_state)
        through_proxy -- edit >/dev/null
        number=$(last_edit edit)
    }
    act() { qedit -undo "$number"; }
    state() { edit_state; }
    wanted() { echo "$original"; }
    sweep
}

submitted() {
    condor_q -allusers -constraint "Sweep == $BATS_TEST_NUMBER && Round == $round" "$@"
}

submit_round() {
    printf '%s\n' 'executable = /bin/true' 'arguments = $(item)' "+Sweep = $BATS_TEST_NUMBER" "+Round = $round" "$@" |
        as_user1 _CONDOR_SUBMIT_PREVENT_MULTI_QUEUE=false submit -
}

@test "a submission is whole or nothing" {
    act() { submit_round 'queue in (a, b)' 'executable = /bin/false' 'queue in (c)'; }
    state() { submitted -af Cmd Args; }
    wanted() { printf '%s\n' '/bin/true a' '/bin/true b' '/bin/false c'; }
    sweep
}

@test "a factory is whole or nothing" {
    act() { submit_round 'max_materialize = 1' 'queue in (a, b, c)'; }
    state() {
        submitted -factory -af TotalSubmitProcs JobMaterializeItemsFile | while read -r jobs items; do
            echo "$jobs" && cat "$items"
        done
    }
    wanted() { printf '%s\n' 3 a b c; }
    sweep
}

@test "a hold is whole or nothing" {
    id=$(job 'queue 3')
    prepare() { as_user1 condor_release "$id" &>/dev/null || true; }
    act() { as_user1 qctl hold "$id"; }
    state() { values "$id" JobStatus; }
    wanted() { printf '%s\n' 5 5 5; }
    sweep
}

@test "the negotiator's settings are its own, or are labelled as assumed" {
    local rule rules assumed=0
    # It is listed only by the ad below, which leads to the proxy.
    _CONDOR_COLLECTOR_HOST='' _CONDOR_NEGOTIATOR_PRE_JOB_RANK=4242 pool_start_daemon negotiator
    wait_until test -S "$POOL/sock/negotiator"
    slot e 8 8192 "MyAddress = \"<127.0.0.1:$POOL_PORT?sock=gone>\"" >slot.ad
    condor_advertise -tcp UPDATE_STARTD_AD slot.ad
    printf '%s\n' 'ClusterId = 1' 'ProcId = 0' 'JobStatus = 1' 'JobUniverse = 5' 'Requirements = true' \
        Request{Cpus,Memory,Disk}' = 1' >job.ad
    lists() { [[ $(condor_status -negotiator -af MyAddress) == "$1"* ]]; }
    act() {
        printf '%s\n' 'MyType = "Negotiator"' 'Name = "n"' "MyAddress = \"${_CONDOR_SCHEDD_HOST%%\?*}?sock=negotiator>\"" >n.ad
        condor_advertise -tcp UPDATE_NEGOTIATOR_AD n.ad >/dev/null
        wait_until lists "${_CONDOR_SCHEDD_HOST%%\?*}"
        as_user1 better-analyze -jobads job.ad -rank
    }
    run -0 through_proxy census census -- act
    assert_line "Pre-job rank (the negotiator's) = 4242"
    mapfile -t rules < <(chosen_rules)
    for rule in "${rules[@]}"; do
        # shellcheck disable=SC2086 # a list
        _CONDOR_Q_QUERY_TIMEOUT=1 run -0 through_proxy $rule -- act
        if [[ $output == *'the negotiator did not answer'* ]]; then
            assumed=$((assumed + 1))
        else
            assert_line "Pre-job rank (the negotiator's) = 4242"
        fi
    done
    echo "$assumed of ${#rules[@]} faults were noticed" >&2
    assert [ "$assumed" -gt 0 ]
}

@test "a schedd that dies in mid-edit comes back with none of the edit, and the journal agrees" {
    local message failures=0
    id=$(job 'queue 3')
    act() { edit; }
    state() { edit_state; }
    wanted() { edited; }
    # The proxy's shell has none of the pool's functions.
    crash="source ${POOL_SCRIPTS@Q}/pool.bash; pool_end_daemon schedd KILL; pool_start_daemon schedd _$$;"
    crash+=' wait_until test -s "$POOL/spool/.schedd_address"'
    eval "$crash"
    for message in 12 commit; do
        attempt run "write:$message" "$crash"
        assert_failure 1
        assert_equal "$(through_proxy -- last_state)" 'not made'
    done
    attempt
    assert_success
}

@test "a full disk under standard output is an error in every command, and a change that was made is told" {
    local line
    id=$(job 'hold = true')
    printf '%s\n' 'executable = /bin/true' queue >job.sub
    while read -r line; do
        run -1 as_user1 bash -c "$line >/dev/full"
        assert_output --partial 'No space left on device'
    done <<EOF
q
q -json
q -af ProcId
q -totals
q -help
qslots -json
better-analyze $id
better-analyze $id -json
qedit $id Foo 1 -dry-run
qedit $id Foo 2 -json
qedit -history
qedit -undo
qctl release $id -dry-run
qctl release $id
submit -dump - job.sub
submit -dry-run - job.sub
submit job.sub
qshell -c help
qshell -c 'q; q'
qshell -version
EOF
    run -1 as_user1 bash -c 'submit job.sub >/dev/full'
    assert_output --regexp 'cluster [0-9]+ was queued'
}

@test "the daemons have survived all this" {
    run -1 grep -E 'ERROR "|Stack dump|Caught signal' "$POOL"/log/{Sched,Collector,SharedPort}Log
}
