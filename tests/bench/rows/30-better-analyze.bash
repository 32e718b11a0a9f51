# shellcheck shell=bash
# Stock needs over an hour for the queue, so every row is set against its time for one job.
one_job='condor_q -better-analyze 1.0'
row 'better-analyze, one job' goal=6 ours='better-analyze 1.0' stock="$one_job"
row 'better-analyze, the queue' ours='better-analyze -allusers' stock="$one_job"
row 'better-analyze, the queue as JSON' goal=none ours='better-analyze -allusers -json' stock="$one_job"

has_no_jobs() {
    [[ -z $(as_user2 condor_q "$1" -limit 1 -af ProcId) ]]
}

has_no_more_slots() {
    [[ -z $(condor_status -constraint 'Machine >= "x"' -limit 1 -af Name) ]]
}

# A fifth of them ask for more than any slot has, and each of those gets a fix.
label='better-analyze, 10,000 unlike jobs'
if wanted "$label"; then
    cat >unlike.sub <<'END'
executable = /bin/true
request_cpus = 1 + $(Process) % 16
request_memory = 100 + 128 * $(Process)
request_disk = 1000000 + 9973 * $(Process)
requirements = Machine != "e00$(Process).pool.test" && Mips > 20000 + $(Process)
queue 10000
END
    unlike=$(as_user2 condor_submit -terse -disable unlike.sub | cut -d . -f 1)
    row "$label" goal=none runs=3 ours="better-analyze $unlike -json" stock="$one_job"
    as_user2 condor_rm "$unlike" >/dev/null
    wait_until -t 300 has_no_jobs "$unlike"
fi

label='better-analyze, 10x slots'
if wanted "$label, one job" || wanted "$label, the queue"; then
    awk -v slots=$((9 * BENCH_SLOTS)) -v seed=$((BENCH_SEED + 1)) -v shape="$BENCH_SHAPE" -v prefix=x \
        -f "${BASH_SOURCE[0]%/*}/../../slots.awk" >more-slots.ads
    advertise_slots more-slots.ads $((10 * BENCH_SLOTS))
    row "$label, one job" goal=none runs=1 ours='better-analyze 1.0' stock="$one_job"
    row "$label, the queue" goal=none runs=1 ours='better-analyze -allusers' stock="$one_job"
    printf '%s\n' 'MyType = "Query"' 'TargetType = "Machine"' 'Requirements = Machine >= "x"' >more-slots.ads
    as_admin condor_advertise INVALIDATE_STARTD_ADS more-slots.ads >/dev/null
    wait_until -t 300 has_no_more_slots
fi
