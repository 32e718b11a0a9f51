# shellcheck shell=bash
# What the tests of qedit share.

qedit() {
    as_user1 qedit "$@"
}

# Submit one job, or as many as a last line `queue N` says, as the first user.
job() {
    if [[ ${*: -1} == queue* ]]; then submit_as "$USER1" "$@"; else submit_as "$USER1" "$@" queue; fi
}

# values JOBS ATTR...: the attributes' text as stock shows it, a line for each job.
values() {
    condor_q -allusers "$1" -af:r "${@:2}"
}

has_gone() {
    [[ -z $(values "$1" ProcId) ]]
}

# The queue, less what changes by itself.
whole_queue() {
    condor_q -allusers -long | grep -vE '^(ServerTime|AutoCluster)'
}

# tally JOBS ATTR...: how many jobs hold each combination of values.
tally() {
    values "$@" | sort | uniq -c | sed 's/^ *//'
}

assert_values() {
    assert_equal "$(values "${@:2}")" "$1"
}

# assert_like_submitted JOB LINE...: the job's generated attributes are those that stock gives these lines.
assert_like_submitted() {
    assert_values "$(values "$(job "${@:2}")" Requirements RequireGPUs)" "$1" Requirements RequireGPUs
}

# refused STATUS TEXT ARGUMENT...: qedit fails so, says so on standard error, and changes nothing.
refused() {
    local before
    before=$(whole_queue)
    run "-$1" --separate-stderr qedit "${@:3}"
    assert_output ''
    assert_said "$2"
    assert_equal "$(whole_queue)" "$before"
}

assert_said() {
    # shellcheck disable=SC2154
    [[ $stderr == *"$1"* ]] || fail "expected '$1' on standard error: $stderr"
}

has_jobs() {
    [[ $(values "$1" ProcId | wc -l) == "$2" ]]
}

has_job() {
    has_jobs "$1" 1
}

# meanwhile COMMAND ARGUMENT...: the command comes between qedit's read and its write. A single job is read on
# a write connection too.
meanwhile() {
    local writer=1
    [[ $2 != *.* ]] || writer=2
    run --separate-stderr through_proxy run "write$writer:2" "{ $1; } >/dev/null" -- qedit "${@:2}"
}

# last_edit FIELD, last_state: from the journal's newest entry.
last_edit() {
    qedit -history -json | jq -r ".[-1].$1"
}

last_state() {
    last_edit state
}

# The attributes that a job holds itself, and does not inherit.
owns() {
    [[ $(condor_q -allusers "$1" -constraint "stringListIMember(\"$2\", string(self), \" \")" -af ProcId) ]]
}

# held_for JOB CODE SUBCODE REASON: a held job, as a daemon would have left it.
held_for() {
    as_admin condor_qedit "$1" HoldReasonCode "$2" HoldReasonSubCode "$3" HoldReason "\"$4\"" >/dev/null
}

# Each job's lines in order, less what the schedd keeps up by itself.
snapshot() {
    condor_q -allusers -long | awk -v RS= '{ gsub(/\n/, "\n" NR " "); print NR " " $0 }' |
        grep -vE '^[0-9]+ (ServerTime|AutoCluster|ScheddBday|[A-Za-z]*_RAW)' | sort
}

assert_queue_is() {
    diff <(echo "$1") <(snapshot)
}
