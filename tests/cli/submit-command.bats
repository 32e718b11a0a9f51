#!/usr/bin/env bats
# submit's command line, and what it prints when it queues nothing.
# shellcheck disable=SC2016,SC2154 # macros are not the shell's, and run sets stderr

load helpers
load submit

setup() {
    cd "$(mktemp -d "$SCRATCH/test.XXXXXX")" || return
    write_job 'arguments = $(Process) $(word)' 'priority = 1' 'queue 2'
}

@test "assignments come before the file, and appended lines after it" {
    same_output -dump - job.sub word=hi hold=true priority=7
    same_output -du - -fi job.sub -a 'priority = 7' -append '+Extra = "$(word)"' -a word=late
    same_output -dump - job.sub -a 'hold true' -a "word = ends\\"
    same_output -dump - job.sub -a 'batch_name = loses' -b 'run $(Cluster)' -batch-id '"quoted"'
    same_output -dump - job.sub -batch-name "C:\\runs\\"
    assert_equal "$(dumped JobBatchName -batch-name 'say "hi"')" 'say "hi" say "hi"'
    assert_equal "$(dumped Extra +Extra=3)" '3 3'
}

@test "the queue statement may come from the command line" {
    write_job 'arguments = $(Item)'
    printf '%s\n' x y >items
    same_output -dump - job.sub -queue 2 in a b -a priority=1
    same_output -dump - job.sub -a 'queue from items'
    INPUT=items same_output -dump - -q from - job.sub
    run -0 submit -dump - executable=/bin/true -queue 1
    assert_line 'Cmd="/bin/true"'
    run -2 submit -dump - job.sub -queue 1 -queue 2
    echo queue >>job.sub
    run -2 submit -dump - job.sub -queue 1
    assert_output --partial 'line 3: the file has a queue statement'
}

@test "the file may be standard input" {
    INPUT=job.sub same_output -dump - -
    INPUT=job.sub same_output -dump - -terse -
    printf '%s\n' 'executable = /bin/true' 'arguments = $(Item)' 'queue from -' a b >both
    INPUT=both same_output -dump - -
}

@test "-dry-run, -terse and -verbose print what stock prints" {
    same_output -dry-run - job.sub
    same_output -dry out job.sub
    same_output -dry-run:full - job.sub
    same_output -dry-run:cluster=70 - -terse job.sub
    same_output -dump out -terse job.sub
    same_output -dry-run out -verbose job.sub
    same_output -dump - -factory job.sub
    same_output -dry-run - -a max_idle=1 job.sub
}

@test "a dump to a file is stock's, and claims no submission" {
    condor_submit -dump stock.ads job.sub
    run -0 submit -dump ours.ads job.sub
    assert_output $'Storing job ClassAd(s)..\n2 job(s) written to ours.ads; nothing was queued.'
    diff <(without_stamps <stock.ads) <(without_stamps <ours.ads)
    run -0 submit -dump ours.ads job.sub
    run -1 submit -dump /dev/full job.sub
    assert_output --partial 'cannot write /dev/full'
}

@test "a dump never overwrites a submit file, nor an old dump with nothing" {
    cp job.sub kept.sub
    run -0 submit -dump job.sub
    assert_line 'ProcId=1'
    run -2 submit -dump job.sub job.sub
    run -2 submit -dry-run job.sub kept.sub
    assert_output --partial 'would overwrite the submit file job.sub'
    cmp job.sub kept.sub
    echo old >old.ads
    run -2 submit -dump old.ads job.sub -a 'requirements = ('
    assert_equal "$(<old.ads)" old
}

@test "-json gives whole ads, however many" {
    write_job 'arguments = $(Process)' 'queue 1100'
    run -0 jq -c '[length, .[1099].Args, .[1099].Cmd, .[1099].ClusterId]' <(submit -dump - -json job.sub)
    assert_output '[1100,"1099","/bin/true",1]'
    run -0 jq -c . <(submit -dump out.json -json job.sub)
    assert_output '[{"cluster":1,"first":0,"last":1099,"jobs":1100}]'
    assert_equal "$(jq length out.json)" 1100
}

@test "a dump follows the newest version when no schedd is in reach" {
    _CONDOR_SCHEDD_ADDRESS_FILE=$PWD/absent run -0 submit -dump - job.sub
    assert_line 'RequestMemory=128'
    run -0 submit -dump - job.sub -name "<127.0.0.1:$POOL_PORT?sock=absent>"
    assert_line 'RequestMemory=128'
    assert_line --partial 'warning: following the newest HTCondor'
}

@test "a dump for a named schedd asks it for its version" {
    condor_submit -dump - job.sub | without_stamps >stock.out
    address=$(head -n 1 "$POOL/spool/.schedd_address")
    _CONDOR_SCHEDD_ADDRESS_FILE=$PWD/absent submit -dump - job.sub -address "$address" | without_stamps | diff stock.out -
}

@test "limits on the number of jobs" {
    run -0 submit -dump - job.sub -maxjobs 2 -single-cluster
    run -1 submit -dump - job.sub -maxjobs 1
    assert_output 'submit: 2 jobs are more than -maxjobs allows'
    _CONDOR_SUBMIT_MAX_PROCS_IN_CLUSTER=1 run -1 submit -dump - job.sub
    assert_output --partial SUBMIT_MAX_PROCS_IN_CLUSTER
}

@test "-unused turns the warning of unused lines off" {
    run -0 --separate-stderr submit -dump - job.sub -a 'spare = 1'
    [[ $stderr == *spare* ]]
    run -0 --separate-stderr submit -dump - job.sub -a 'spare = 1' -unused
    assert_equal "$stderr" ''
    write_job 'n = 2' 'on = true' 'if $(on)' 'endif' 'queue $(n)'
    run -0 --separate-stderr submit -dump - job.sub
    assert_equal "$stderr" ''
}

@test "spooled and interactive jobs can be dumped" {
    same_output -dump - job.sub -spool
    # Stock goes on to log in to the job, and fails.
    run condor_submit -dump stock.ads job.sub -interactive
    submit -dump ours.ads job.sub -interactive
    diff <(without_stamps <stock.ads) <(without_stamps <ours.ads)
}

@test "what we lack, and what makes no sense, is refused by name" {
    local option
    for option in -capabilities -digest -force-mpi-universe -dry-run:hash; do
        run -2 submit "$option" - job.sub
        assert_output --partial -- "$option"
    done
    run -2 submit -dump - job.sub other.sub
    run -2 submit -dump - -check job.sub
    run -2 submit -dump -terse job.sub
    run -2 submit -dump - job.sub 'no good=1'
    run -2 submit -dump absent.sub
    assert_output --partial 'cannot read absent.sub'
    assert [ ! -e absent.sub ]
}
