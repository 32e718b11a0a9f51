#!/usr/bin/env bats
# Edits that come from clauses, a submit file, the jobs themselves, per-job ads or an editor.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # quoted text is meant literally; `run` sets $stderr

load helpers
load qedit

setup_file() {
    start_pool 'JOB_TRANSFORM_NAMES = Site' 'JOB_TRANSFORM_Site @=end' 'REQUIREMENTS Transform =?= true' \
        'SET Requirements $(MY.Requirements) && TARGET.SiteOk' 'SET Billed "physics"' 'SET JobLeaseDuration 77' '@end'
}

# write_file LINE...: job.sub, for /bin/true.
write_file() {
    printf '%s\n' 'executable = /bin/true' "$@" >job.sub
}

@test "-require and -unrequire give the Requirements that submit gives" {
    local old clause new
    while IFS=';' read -r old clause new; do
        id=$(job ${old:+"requirements = $old"} 'request_cpus = 2' 'request_gpus = 1')
        before=$(values "$id" Requirements)
        qedit "$id" -require "$clause"
        assert_like_submitted "$id" "requirements = $new" 'request_cpus = 2' 'request_gpus = 1'
        qedit "$id" -require "$clause"
        qedit "$id" -unrequire "$clause"
        # A clause for disk keeps the form that it has.
        [[ $clause == Disk* ]] || assert_equal "$(values "$id" Requirements | tr -d '()')" "$(tr -d '()' <<<"$before")"
    done <<'END'
;HasCvmfs;HasCvmfs
Mips > 1;A && B;Mips > 1 && A && B
A || B;C || D;(A || B) && (C || D)
Mips > 1;Cpus > 8 && TARGET.GPUs > 1;Mips > 1 && Cpus > 8 && TARGET.GPUs > 1
Mips > 1;Disk > 1;Mips > 1 && Disk > 1
;TARGET.Arch == "aarch64";TARGET.Arch == "aarch64"
Mips > 1;OpSysAndVer == "AlmaLinux9";Mips > 1 && OpSysAndVer == "AlmaLinux9"
Mips > 1;HasFileTransfer;Mips > 1 && HasFileTransfer
END
}

@test "-unrequire takes only the user's own clauses" {
    id=$(_CONDOR_APPEND_REQUIREMENTS=Site job 'requirements = A && (B && C)' '+Transform = true')
    for clause in Site TARGET.SiteOk 'TARGET.Memory >= RequestMemory'; do
        refused 3 "stays: it is outside the first operand" "$id" -unrequire "$clause"
    done
    refused 3 'Requirements has no clause D' "$id" -unrequire D
    run -0 --separate-stderr qedit "$id" -unrequire b
    refute_regex "$stderr" APPEND_REQUIREMENTS
    assert_regex "$(values "$id" Requirements)" '^\(A && \(C\)\) && \(Site\) && .* && TARGET.SiteOk$'
    id=$(_CONDOR_APPEND_REQUIREMENTS=Site job)
    run -0 --separate-stderr qedit "$id" -require A
    assert_said "it is the site's APPEND_REQUIREMENTS"
}

@test "-repair mends what a stock edit left behind, and nothing else" {
    gone=$(job 'request_gpus = 1' 'queue 2') new=$(job) fine=$(job 'request_cpus = 2' 'request_foo = 1')
    own=$(job '+Requirements = true' 'request_gpus = 1')
    as_user1 condor_qedit "$gone.1" RequestGPUs 0
    as_user1 condor_qedit "$new" RequestGPUs 1 RequestTokens 2
    run -0 --separate-stderr qedit -repair
    assert_output 'Set attribute "Requirements" for 2 matching jobs.'
    assert_like_submitted "$gone.0" 'request_gpus = 1'
    assert_like_submitted "$gone.1"
    assert_like_submitted "$new" 'request_gpus = 1' 'request_Tokens = 2'
    assert_values true "$own" Requirements
    run -0 --separate-stderr qedit -repair "$gone" "$fine"
    assert_said '3 jobs looked at, and none needs a change'
}

@test "ads with a ClusterId and ProcId edit their own jobs" {
    id=$(job 'request_memory = 100' 'queue 3')
    printf 'ClusterId = %d\nProcId = %d\n%s\n\n' "$id" 0 'RequestMemory = 4GB' "$id" 2 $'request_gpus = 1\nRequestMemory = RequestMemory + 1' >edits
    run -0 --separate-stderr qedit -edits edits
    assert_output $'Set attribute "RequestGPUs" for 1 matching jobs.\nSet attribute "RequestMemory" for 2 matching jobs.'
    assert_values $'4096\n100\n101' "$id" RequestMemory
    assert_like_submitted "$id.2" 'request_gpus = 1'
    qedit "$id" -edits edits
    run -0 --separate-stderr qedit "$id.0-1" -edits edits
    assert_said "$id.2: in the file, but not among the selected jobs"
    assert_values $'4096\n100\n102' "$id" RequestMemory
    cat edits edits >twice
    refused 2 "there are two ads for job $id.0" -edits twice
}

@test "a dump as the edits points to -from" {
    id=$(job)
    write_file queue
    as_user1 condor_submit -dump dump.ad job.sub
    refused 2 'qedit JOBS -from job.sub' "$id" -edits dump.ad
}

@test "-from gives the jobs that the corrected file would have made" {
    write_file 'request_gpus = 1' 'request_memroy = 9' 'arguments = old $(item)' 'requirements = A' 'max_retries = 2' \
        '+Transform = true' 'queue item in a, b, c'
    id=$(as_user1 condor_submit -terse job.sub | cut -d . -f 1)
    before=$(snapshot)
    write_file 'request_cpus = 1 + $(Process)' 'request_memory = 2GB' 'arguments = new $(item)' 'output = $(item).out' \
        'should_transfer_files = YES' 'requirements = B' '+Transform = true' '+New = 1' 'queue item in a, b, z'
    qedit "$id" -from job.sub
    run -0 --separate-stderr qedit "$id" -from job.sub
    assert_said 'none needs a change'
    qedit -undo
    assert_queue_is "$before"
    qedit "$id" -from job.sub
    fresh=$(as_user1 condor_submit -terse job.sub | cut -d . -f 1)
    local names=(Args RequestCpus RequestMemory RequestGPUs Requestmemroy Out New JobMaxRetries OnExitRemove Billed
        JobLeaseDuration ShouldTransferFiles TransferOut)
    assert_values "$(values "$fresh" "${names[@]}")" "$id" "${names[@]}"
    assert_regex "$(values "$id.2" Requirements)" '^\(B\) && .*RequestCpus\) && \(TARGET.HasFileTransfer\) && TARGET.SiteOk$'
}

@test "-from leaves run-time state alone, and refuses a file that cannot be the jobs'" {
    write_file 'arguments = $(Process)' 'queue 2'
    id=$(as_user1 condor_submit -terse job.sub | cut -d . -f 1)
    as_user1 condor_hold "$id.0"
    as_user1 condor_qedit "$id" NumJobStarts 3 ImageSize 5000 Mine 1
    write_file 'arguments = x$(Process)' 'queue 2'
    qedit "$id.1" -from job.sub
    assert_values $'"0" 5 3 5000 1\n"x1" 1 3 5000 1' "$id" Args JobStatus NumJobStarts ImageSize Mine
    mkdir -m 777 elsewhere
    (cd elsewhere && refused 2 'Run this where the jobs were submitted' "$id" -from ../job.sub)
    write_file queue
    refused 2 "says nothing about job $id.1" "$id" -from job.sub
    write_file 'queue 3'
    refused 2 'may not line up' "$id" -from job.sub
    write_file 'queue 2'
    refused 2 'came from another submit file or program' "$id" "$(job 'executable = /bin/false' 'queue 2')" -from job.sub
    id=$(as_user1 condor_submit -terse -spool job.sub | cut -d . -f 1)
    # The schedd releases it at a time of its own, so the journal has to show that nothing was written.
    journalled=$(qedit -history)
    run -2 --separate-stderr qedit "$id" -from job.sub
    assert_output ''
    assert_said 'was spooled'
    assert_equal "$(qedit -history)" "$journalled"
    condor_rm "$id"
    wait_until has_gone "$id"
    write_file queue
    refused 2 'a node of a DAG' "$(job '+DAGManJobId = 1')" -from job.sub
}

@test "-from keeps what the file takes from elsewhere" {
    local common=('arguments = $(data)' 'getenv = KEPT' '+Seed = $RANDOM_INTEGER(1,1000000000)' 'request_gpus = $(gpus)')
    for own in Mips '$(data)'; do
        write_file "${common[@]}" "requirements = $own" queue
        id=$(KEPT=1 as_user1 condor_submit -terse data=x gpus=1 job.sub | cut -d . -f 1)
        before=$(values "$id" Args Environment Seed RequestGPUs)
        write_file "${common[@]}" "requirements = $own" 'request_cpus = 2' queue
        run -0 --separate-stderr qedit "$id" -from job.sub
        assert_said 'job.sub, line 2: arguments depends on a macro'
        assert_values "$before 2" "$id" Args Environment Seed RequestGPUs RequestCpus
        assert_like_submitted "$id" 'data = x' "requirements = $own" 'request_cpus = 2' 'request_gpus = 1'
    done
}

@test "-editor applies what was changed, added and deleted" {
    id=$(job 'request_gpus = 1' '+Foo = 1' 'arguments = $(Process)' 'queue 2')
    export TMPDIR=$PWD/tmp
    mkdir -m 777 tmp
    EDITOR=false VISUAL='sh -c "cp \$0 seen; sed -i -e /^RequestGPUs/d -e \"s/^Foo.*/Foo = Foo + 1\n\nRequestMemory = 2GB/\" -e /^RequestMemory/d \$0"' \
        qedit "$id" -editor
    assert_values $'2 2048 "0"\n2 2048 "1"' "$id" Foo RequestMemory Args
    assert_like_submitted "$id.1"
    assert grep -qx '# Args differs from job to job' seen
    refute grep -E '^(ClusterId|Owner|JobStatus|QDate) ' seen
    EDITOR=true run -0 --separate-stderr qedit "$id" -editor
    assert_said 'nothing was changed'
    assert_equal "$(ls tmp)" ''
}

@test "a text that fails is kept for another try, and no one else's change is lost meanwhile" {
    id=$(job '+Foo = 1' '+Bar = 1')
    export TMPDIR=$PWD
    EDITOR='sed -i "s/^Foo.*/Foo = 2 +/"' refused 2 'your text is kept' "$id" -editor
    as_user1 condor_qedit "$id" Bar 5
    EDITOR='sed -i "s/^Foo.*/& 3/"' qedit "$id" "${stderr##* }"
    assert_values '2 + 3 5' "$id" Foo Bar
    EDITOR="condor_qedit $id Bar 6 >/dev/null; sed -i 's/^Bar.*/Bar = 7/'" run -4 --separate-stderr qedit "$id" -editor
    assert_said 'Bar has changed since: it is 6, not 5'
}
