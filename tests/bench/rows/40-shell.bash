# shellcheck shell=bash
# shellcheck disable=SC2154 # tests/bench/run sets the variables

# completion LABEL LINE: stock has no counterpart, so the goal is a time.
completion() {
    local label="completion, $1" command="${2%% *} --complete \"$2\" \"${2##* }\"" run took verdict=met
    wanted "$label" || return 0
    rm -f ours.times
    warm_up ours "$command"
    for ((run = 0; run < 3 * BENCH_RUNS; run++)); do time_once ours "$command"; done
    took=$(printf %.1f "$(median ours.times)")
    if ((${took%.*} >= 100 || $(<ours.bytes) == 0)); then
        verdict=MISSED
        missed=$((missed + 1))
    fi
    # shellcheck disable=SC2059
    printf "$layout" "$label" '' "$took" '' 100ms '' $(($(<ours.kilobytes) / 1024)) "$verdict"
}

largest=$(q "$USER1" -af ClusterId | uniq -c | sort -n | awk 'END { print $2 }')
completion 'clusters' 'qedit '
completion "a cluster's jobs" "qedit $largest."
completion 'owners' "qedit ${USER2:0:1}"
completion "a cluster's attributes" "qedit $largest Req"
completion "an owner's attributes" "q $USER2 -constraint req"
completion 'a value' "qedit $largest RequestMemory "
completion 'machines' 'qslots '
completion "slots' attributes" 'qslots -constraint tot'

seq -f "q $largest.%g -af JobStatus" 0 99 >listing
sed 's/^/condor_/' listing >listing.sh
row 'qshell, 100 listings of one job' goal=3 ours='qshell listing' stock='sh listing.sh'
