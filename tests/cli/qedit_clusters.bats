#!/usr/bin/env bats
# What qedit does to clusters, procs, factories and jobs that a site has transformed.
# shellcheck disable=SC2016

load helpers
load qedit

setup_file() {
    start_pool 'JOB_TRANSFORM_NAMES = Wrap Reads Sets Filter' \
        'JOB_TRANSFORM_Wrap @=end' 'REQUIREMENTS Site =?= "wrap"' \
        'SET Requirements ($(MY.Requirements)) && TARGET.SiteOk' '@end' \
        'JOB_TRANSFORM_Reads @=end' 'REQUIREMENTS Site =?= "reads" && RequestGPUs > 0' \
        'SET Requirements ($(MY.Requirements)) && (TARGET.GPUs > 0)' '@end' \
        'JOB_TRANSFORM_Sets @=end' 'REQUIREMENTS Site =?= "sets"' 'SET RequestCpus 8' 'SET RequestTokens 1' '@end' \
        'JOB_TRANSFORM_Filter @=end' 'REQUIREMENTS Site =?= "filter"' \
        'SET RequireGPUs ($(MY.RequireGPUs)) && Capability > 6' '@end'
}

crash_schedd() {
    pool_end_daemon schedd KILL
    restart_schedd
}

@test "procs with different requests each get their own Requirements" {
    id=$(job 'request_gpus = $(Process)' 'request_cpus = $CHOICE(Process, 1, 1, 4)' 'queue 3')
    qedit "$id" RequestMemory 1
    assert_like_submitted "$id.0" 'request_memory = 1'
    assert_like_submitted "$id.1" 'request_memory = 1' 'request_gpus = 1'
    assert_like_submitted "$id.2" 'request_memory = 1' 'request_gpus = 2' 'request_cpus = 4'
}

@test "a request that is a formula of the proc is derived proc by proc" {
    id=$(job 'queue 4')
    qedit "$id" RequestGPUs 'ProcId % 2'
    for proc in 0 1 2 3; do
        assert_like_submitted "$id.$proc" "request_gpus = $((proc % 2))"
    done
}

@test "an edit of one proc leaves the others alone" {
    id=$(job 'request_gpus = 1' 'queue 3')
    qedit "$id.0" request_gpus=0
    assert_like_submitted "$id.0" 'request_gpus = 0'
    assert_like_submitted "$id.1" 'request_gpus = 1'
}

@test "a proc that keeps its Requirements does not inherit the cluster's new one" {
    id=$(job 'queue 2')
    # Only the cluster ad and proc 0 come to need a clause for the device.
    qedit "$id.1" -no-derive Wanted 0
    qedit "$id" RequestGPUs Wanted
    crash_schedd
    assert_like_submitted "$id.0" 'request_gpus = Wanted'
    assert_like_submitted "$id.1" 'request_gpus = 0'
}

@test "many jobs are set by constraint, and exactly those" {
    id=$(job 'request_gpus = $INT(odd)' 'odd = $(Process) >= 700' 'queue 1500')
    run -0 qedit "$id.1-1498" request_gpus=0 request_cpus=2
    assert_line 'Set attribute "RequestCpus" for 1498 matching jobs.'
    assert_equal "$(values "$id" RequestCpus RequestGPUs | uniq -c | xargs)" '1 1 0 1498 2 0 1 1 1'
    assert_equal "$(values "$id" Requirements | uniq -c | awk '{ print $1 }' | xargs)" '1 1498 1'
    assert_like_submitted "$id.1000" 'request_cpus = 2'
    condor_rm "$id"
}

@test "scattered jobs of many clusters are set by constraint, and exactly those" {
    local ids=() expected=()
    for _ in {1..6}; do
        id=$(job +Scattered=1 'queue 200')
        ids+=("$id.1-50" "$id.52-150" "$id.199")
        expected+=(1 undefined 50 7 1 undefined 99 7 48 undefined 1 7)
    done
    qedit "${ids[@]}" Foo 7
    assert_equal "$(condor_q -allusers -constraint Scattered -af Foo | uniq -c | xargs)" "${expected[*]}"
    condor_rm -constraint Scattered
}

@test "-unset removes an attribute from a whole cluster for good" {
    id=$(job 'request_gpus = 1' '+Foo = $(Process)' 'gpus_minimum_memory = 8GB' 'queue 3')
    run -0 qedit "$id" -unset Foo -unset request_gpus -unset GPUsMinMemory
    assert_line 'Unset attribute "Foo" for 3 matching jobs.'
    for _ in before after; do
        run -0 condor_q -allusers "$id" -long
        refute_line --regexp '^(Foo|RequestGPUs|RequireGPUs|GPUsMinMemory) ='
        assert_like_submitted "$id.2"
        crash_schedd
    done
}

@test "-unset on some procs outlasts a crash of the schedd" {
    id=$(job 'request_gpus = 1' 'queue 2')
    qedit "$id.1" Own 1
    qedit "$id.1" -unset RequestGPUs -unset Own
    crash_schedd
    assert_values $'1\nundefined' "$id" RequestGPUs
    assert_like_submitted "$id.1"
    run -0 condor_q -allusers "$id" -long
    refute_line --regexp '^Own ='
}

@test "a factory's later jobs get the edit, also where the request varied or was custom" {
    id=$(job 'max_materialize = 2' 'request_gpus = 1 + $(Process)' 'request_foo = 1' 'queue 5')
    wait_until has_jobs "$id" 2
    run -0 qedit "$id" request_gpus=0 request_cpus=4 -unset request_foo -verbose
    assert_line "$id.0 and jobs to come"
    condor_rm "$id.0"
    wait_until has_job "$id.2"
    assert_equal "$(values "$id" RequestGPUs RequestCpus Requestfoo | uniq)" '0 4 undefined'
    assert_like_submitted "$id.2" 'request_cpus = 4'
    assert_like_submitted "$id.1" 'request_cpus = 4'
}

@test "a factory's later jobs keep their own require_gpus when a limit comes and goes" {
    local proc=1 edit expected=('gpus_minimum_memory = 8GB' '')
    id=$(job 'max_materialize = 1' 'request_gpus = 1' 'require_gpus = Capability == $(Process)' 'queue 3')
    wait_until has_job "$id.0"
    for edit in GPUsMinMemory=8GB '-unset GPUsMinMemory'; do
        # shellcheck disable=SC2086
        qedit "$id" $edit
        condor_rm "$id.$((proc - 1))"
        wait_until has_job "$id.$proc"
        assert_like_submitted "$id.$proc" 'request_gpus = 1' "require_gpus = Capability == $proc" "${expected[proc - 1]}"
        proc=$((proc + 1))
    done
}

@test "a factory's later jobs lose a limit that varied" {
    id=$(job 'max_materialize = 1' 'request_gpus = 1' 'gpus_minimum_memory = 1$(Process)GB' 'queue 2')
    wait_until has_job "$id.0"
    qedit "$id" -unset GPUsMinMemory
    condor_rm "$id.0"
    wait_until has_job "$id.1"
    assert_like_submitted "$id.1" 'request_gpus = 1'
    run -0 --separate-stderr qedit "$id" RequestGPUs 'ProcId % 2'
    assert_said 'the jobs to come all get the same Requirements'
}

@test "a factory with no job at the moment is edited by id and by owner" {
    id=$(submit_as "$USER2" 'max_idle = 0' 'request_gpus = 1' 'queue 2')
    run -0 as_user2 qedit "$id" request_gpus=0 -verbose
    assert_line 'Set attribute "RequestGPUs" for 1 matching jobs.'
    assert_line "$id, jobs to come"
    as_user2 qedit "$USER2" request_cpus=2 JobMaterializeMaxIdle 2
    wait_until has_jobs "$id" 2
    assert_like_submitted "$id.1" 'request_cpus = 2'
}

@test "a transformed factory keeps the site's clause in present and later jobs" {
    id=$(job 'max_materialize = 1' '+Site = "wrap"' 'request_gpus = 1' 'queue 2')
    other=$(job 'max_materialize = 1' '+Site = "wrap"' 'request_gpus = 0' 'queue 2')
    wait_until has_jobs "$id" 1
    qedit "$id" request_gpus=0
    wait_until has_jobs "$other" 1
    assert_values "$(values "$other.0" Requirements)" "$id.0" Requirements
    condor_rm "$id.0" "$other.0"
    wait_until has_job "$id.1"
    wait_until has_job "$other.1"
    assert_values "$(values "$other.1" Requirements)" "$id.1" Requirements
}

@test "a clause that a transform based on the old request stays, with a note" {
    id=$(job '+Site = "reads"' 'request_gpus = 1')
    run -0 --separate-stderr qedit "$id" request_gpus=0
    assert_said 'Requirements keeps this test of GPUs: TARGET.GPUs > 0'
    assert_values "($(values "$(job)" Requirements)) && (TARGET.GPUs > 0)" "$id" Requirements
}

@test "requests that a transform set get a clause only when the edit names them" {
    id=$(job '+Site = "sets"')
    qedit "$id" request_memory=1GB
    assert_like_submitted "$id"
    qedit "$id" RequestTokens 2
    assert_like_submitted "$id" 'request_Tokens = 2'
}

@test "the user's own clauses about GPUs stay, with a note" {
    id=$(job 'request_gpus = 1' 'requirements = CUDACapability > 3')
    run -0 --separate-stderr qedit "$id" request_gpus=0
    assert_said '(CUDACapability > 3)'
    assert_like_submitted "$id" 'requirements = CUDACapability > 3'
}

@test "a clause that stock's edit left behind goes with the next edit of a request" {
    id=$(job 'request_gpus = 1')
    as_user1 condor_qedit "$id" RequestGPUs 0
    qedit "$id" Foo 1
    assert_like_submitted "$id" 'request_gpus = 1'
    qedit "$id" request_memory=1GB
    assert_like_submitted "$id"
}

@test "a custom request keeps the job's own spelling" {
    id=$(job 'request_foo = 0')
    qedit "$id.0" REQUESTFOO 1
    assert_like_submitted "$id" 'request_foo = 1'
}

@test "a hand-written Requirements is left alone, with a note" {
    id=$(job '+Requirements = TARGET.Cpus > 1 && TARGET.HasCvmfs')
    run -0 --separate-stderr qedit "$id" request_gpus=1
    assert_said 'Requirements is left alone'
    assert_said 'may run where there are no GPUs, unless Requirements gets (TARGET.GPUs >= RequestGPUs)'
    assert_values '1 TARGET.Cpus > 1 && TARGET.HasCvmfs' "$id" RequestGPUs Requirements
    run -0 --separate-stderr qedit "$(job '+Requirements = HasCvmfs && TARGET.GPUs >= RequestGPUs')" request_gpus=0
    assert_said 'keeps this test of GPUs: TARGET.GPUs >= RequestGPUs'
}

@test "words that only start with Request are no resources, and a new resource is pointed out" {
    id=$(job)
    qedit "$id" Requestor '"ana"' RequestedMemory 4096 Requester_id 7 Request5G 1 RequestError 1
    assert_like_submitted "$id"
    run -0 --separate-stderr qedit "$id" request_fpgas 4
    assert_said 'needs a slot with a custom resource named fpgas'
}

@test "DAGMan itself gets no clause; another job on the access point does, with a note" {
    printf 'executable = /bin/true\nhold = true\nqueue\n' >node.sub
    echo 'JOB A node.sub' >a.dag
    as_user1 condor_submit_dag -no_submit a.dag
    id=$(as_user1 condor_submit -terse hold=true a.dag.condor.sub)
    id=${id%%.*} before=$(values "$id" Requirements)
    run -0 --separate-stderr qedit "$id" request_gpus=1
    assert_said 'this is DAGMan itself'
    assert_values "1 $before" "$id" RequestGPUs Requirements
    run -0 --separate-stderr qedit "$(job 'universe = local' 'hold = true')" request_gpus=1
    assert_said "only if the schedd's ad offers GPUs"
}

@test "a limit that the site's part of RequireGPUs refers to cannot be removed" {
    id=$(job '+Site = "filter"' 'request_gpus = 1' 'gpus_minimum_memory = 4GB')
    refused 2 'no GPU would match without GPUsMinMemory' "$id" -unset GPUsMinMemory
}

@test "the ambiguous case shows its proposal and needs -force or -no-derive" {
    common=('requirements = Arch == "X86_64" && OpSys == "LINUX"' 'request_disk = 0' 'request_memory = 1')
    id=$(_CONDOR_APPEND_REQUIREMENTS='TARGET.GPUs >= RequestGPUs' job "${common[@]}" 'request_gpus = 1')
    before=$(values "$id" Requirements)
    refused 2 $'leave it alone:\n  - (TARGET.GPUs >= RequestGPUs)' "$id" request_gpus=0
    qedit "$id" request_gpus=0 -no-derive
    assert_values "0 $before" "$id" RequestGPUs Requirements

    id=$(job "${common[@]}")
    refused 2 '+ (TARGET.GPUs >= RequestGPUs)' "$id" request_gpus=1
    qedit "$id" request_gpus=1 -force
    assert_like_submitted "$id" "${common[@]}" 'request_gpus = 1'
}

@test "GPU properties rebuild RequireGPUs, and say when they have no effect" {
    id=$(job 'request_gpus = 1' 'gpus_minimum_memory = 8GB')
    qedit "$id" RequireGPUs 'A || B'
    assert_like_submitted "$id" 'request_gpus = 1' 'gpus_minimum_memory = 8GB' 'require_gpus = A || B'
    run -0 --separate-stderr qedit "$id" RequireGPUs 'GlobalMemoryMb > 1'
    assert_said 'GPUsMinMemory adds no test'
    run -0 --separate-stderr qedit "$(job)" GPUsMinMemory 1GB
    assert_said 'GPUsMinMemory has no effect while the job requests no GPU'
}
