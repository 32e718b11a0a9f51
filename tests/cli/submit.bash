# shellcheck shell=bash
# For the tests of submit.

# Leave out the times and each tool's own stamps.
without_stamps() {
    grep -avE '^(QDate|EnteredCurrentStatus|SubmitVersion|CondorVersion|CondorPlatform) ?=' || true
}

# write_job LINE...: job.sub, for /bin/true.
write_job() {
    printf '%s\n' 'executable = /bin/true' "$@" >job.sub
}

# same_output ARGUMENT...: both tools succeed, and print the same bytes apart from the stamps.
same_output() {
    condor_submit "$@" <"${INPUT:-/dev/null}" >stock.out
    submit "$@" <"${INPUT:-/dev/null}" >ours.out
    [[ -s stock.out ]]
    diff <(without_stamps <stock.out) <(without_stamps <ours.out)
}

# same_dump LINE...
same_dump() {
    write_job "$@"
    same_output -dump - job.sub
}

# dumped ATTRIBUTE [ARGUMENT...]: its value in each job of job.sub, on one line.
dumped() {
    submit -dump - -json job.sub "${@:2}" | jq -r "[.[].$1] | join(\" \")"
}

# refused MESSAGE LINE...: submit takes the lines for bad input, says this, and dumps nothing.
refused() {
    write_job "${@:2}"
    run -2 --separate-stderr submit -dump - job.sub
    assert_output ''
    # shellcheck disable=SC2154 # from run
    [[ $stderr == *"$1"* ]] || fail "it said: $stderr"
}

is_newest() {
    [[ $HTQ_CONDOR != trixie ]]
}
