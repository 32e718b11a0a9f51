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

# The queue, less what changes by itself.
whole_queue() {
    condor_q -allusers -long | grep -vE '^(ServerTime|AutoCluster)'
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
