# shellcheck shell=bash
# shellcheck disable=SC2154 # tests/bench/run sets the variables
# From a file of the queue's jobs to one of ten times as many, time and memory may grow tenfold at most.

# growth LABEL COMMAND: the small file stands in the columns for stock.
growth() {
    rm -f {ours,stock}.times
    warm_up stock "${2/FILE/once.ads}"
    warm_up ours "${2/FILE/tenfold.ads}"
    for _ in {1..5}; do
        time_once stock "${2/FILE/once.ads}"
        time_once ours "${2/FILE/tenfold.ads}"
    done
    report "10x the jobs: $1" 0.08 $(($(<stock.kilobytes) * 10 / 1024 + 1))
}

if wanted '10x the jobs'; then
    q -allusers -long -attributes "$(echo ClusterId ProcId Owner User JobStatus JobUniverse JobBatchName QDate Cmd Args \
        Out Err Request{Cpus,Memory,Disk,GPUs} Requirements Rank ImageSize TotalSubmitProcs FileSystemDomain | tr ' ' ,)" >once.ads
    for copy in {0..9}; do
        awk -v copy="$copy" '$1 == "ClusterId" { $3 += copy * 100000 } $1 == "Out" { sub(/"$/, copy "\"") } 1' once.ads
    done >tenfold.ads
    growth q 'q -jobads FILE'
    growth 'q -json' 'q -jobads FILE -json'
    growth qedit 'qedit -jobads FILE -constraint true request_cpus=3'
    growth better-analyze 'better-analyze -jobads FILE -slotads slots.ads'
    rm once.ads tenfold.ads
fi
