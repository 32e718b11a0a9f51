#!/usr/bin/env bats
# Edits that work from each job's own values, and the checks on what they give.
# shellcheck disable=SC2016,SC2154 # quoted text is meant literally; `run` sets $stderr

load helpers
load qedit

sizes() {
    job 'request_memory = $(size)' "$@" 'queue size in 1000, 1001, 30000'
}

@test "an attribute's own name stands for each job's old value" {
    id=$(sizes)
    qedit "$id" RequestMemory 'RequestMemory*1.5'
    assert_values $'1500\n1502\n45000' "$id" RequestMemory
    id=$(job 'all = B,C' '+Sites = "$(first),$(all)"' 'queue first in A, D')
    qedit "$id" Sites 'replaceall("B,",MY.Sites,"")'
    assert_values $'"A,C"\n"D,C"' "$id" Sites
    qedit "$id" Sites 'TARGET.Sites'
    assert_values TARGET.Sites "$id.1" Sites
}

@test "short forms take units, and a request is rounded up to a whole number" {
    id=$(sizes 'priority = 3')
    qedit "$id" 'RequestMemory*=1.1' JobPrio-=5
    assert_values $'1100 -2\n1102 -2\n33000 -2' "$id" RequestMemory JobPrio
    qedit "$id" request_memory+=2GB 'JobPrio*=1 + 2'
    assert_values $'3148 -6\n3150 -6\n35048 -6' "$id" RequestMemory JobPrio
    qedit "$id.0" RequestMemory/=2
    assert_values 1574 "$id.0" RequestMemory
    qedit "$id.0" RequestCpus=3 RequestCpus/=2 JobPrio+=1 JobPrio+=1 'request_memory=request_memory*2'
    assert_values '2 -4 3148' "$id.0" RequestCpus JobPrio RequestMemory
    refused 2 'write RequestMemory+=VALUE as one word' "$id" RequestMemory += 2GB
    refused 2 'write the size as one word: 2GB' "$id" RequestMemory+=2 GB
    refused 2 'bad value for JobPrio' "$id" 'JobPrio+=1) * (2'
}

@test "an old formula stays a formula, in parentheses, unless -eval asks for its value" {
    id=$(job 'request_memory = 100 + ProcId' 'queue 2')
    before=$(values "$id.1" Requirements)
    qedit "$id" 'RequestMemory*=1.5' Requirements 'Requirements && HasCvmfs'
    assert_values "(100 + ProcId) * 1.5 ($before) && HasCvmfs" "$id.1" RequestMemory Requirements
    qedit "$id" request_cpus=2
    assert_regex "$(values "$id.1" Requirements)" 'RequestCpus\) && .*\) && HasCvmfs$'
    qedit "$id" -eval RequestMemory RequestMemory Seed 'random(1000000000)' Now 'time()'
    assert_values $'150\n152' "$id" RequestMemory
    assert_equal "$(values "$id" Seed | sort -u | grep -cx '[0-9]*')" 2
    qedit "$id" Now 'Now + time()'
    assert_regex "$(values "$id.0" Now)" '^\([0-9]+\) \+ time\(\)$'
}

@test "a result of undefined or error is refused, and so is a cycle" {
    id=$(job '+Word = "x"' '+Twice = 2 * RequestMemory' 'request_memory = 100')
    refused 2 'Absent would be undefined' "$id" Absent+=1
    refused 2 'Word would be error' "$id" Word+=1
    refused 2 'Foo would be undefined' "$id" -eval Foo Nowhere
    refused 2 'RequestMemory must be a number of 0 or more' "$id" RequestMemory-=1GB
    refused 2 'would refer to itself through other attributes' "$id" RequestMemory Twice
    refused 2 'would refer to itself through other attributes' "$id" A B B 'A + 1'
    qedit "$id" RequestMemory Twice Twice 7
    qedit "$id" Absent '(Absent ?: 0) + 1'
    assert_values 1 "$id" Absent
}

@test "what only the jobs of a cluster have can be changed through the cluster" {
    id=$(job 'queue 2')
    as_user1 condor_qedit -constraint "ClusterId == $id && ProcId >= 0" Count 4
    qedit "$id" Count+=1
    assert_values $'5\n5' "$id" Count
}

@test "a cap bounds an increase and never lowers a request" {
    id=$(sizes 'request_disk = 1GB')
    run -0 --separate-stderr qedit "$id" 'RequestMemory*=2' -cap 2001
    assert_output 'Set attribute "RequestMemory" for 2 matching jobs.'
    assert_said "$id.2: RequestMemory is already at or above the cap of 2001"
    assert_values $'2000\n2001\n30000' "$id" RequestMemory
    qedit -cap 4GB "$id" 'RequestMemory*=3' JobPrio=9000
    assert_values $'4096 9000\n4096 9000\n30000 9000' "$id" RequestMemory JobPrio
    qedit "$id.0" 'RequestMemory*=9' -cap 5GB 'RequestDisk*=9' -cap 2GB
    assert_values '5120 2097152' "$id.0" RequestMemory RequestDisk
    refused 2 'the cap for JobPrio must be a number' "$id" JobPrio+=1 -cap 2GB
    id=$(job 'request_memory = 100 + ProcId')
    qedit "$id" 'RequestMemory*=3' -cap 200
    assert_equal "$(condor_q -allusers "$id" -af RequestMemory | cut -d . -f 1)" 200
}

@test "-held-for takes the holds that are about that resource, and -release just the jobs that were edited" {
    id=$(job 'hold = true' 'request_memory = 1000' 'request_disk = 1000' 'queue 10')
    held_for "$id.0" 34 0 'over its limit'
    held_for "$id.1" 21 102 'policy'
    held_for "$id.2" 26 0 'Job exceeded its Memory'
    held_for "$id.3" 34 102 'at the cap'
    held_for "$id.4" 26 0 'ran too long'
    held_for "$id.5" 1 0 'wants more memory'
    held_for "$id.6" 3 102 'memory, by my own policy'
    held_for "$id.7" 34 104 'full'
    held_for "$id.8" 34 0 'Job has exceeded request_disk (1 GB).'
    as_user1 condor_qedit "$id.3" RequestMemory 32768
    as_user1 condor_qedit "$id.1" MemoryUsage 5000
    run -0 --separate-stderr qedit -held-for memory 'RequestMemory*=1.5' -cap 32GB -release -dry-run
    assert_line 'Would release 3 held jobs.'
    run -0 --separate-stderr qedit -held-for memory 'RequestMemory*=1.5' -cap 32GB -release
    assert_output $'Set attribute "RequestMemory" for 3 matching jobs.\nReleased 3 held jobs.'
    assert_said "$id.3: RequestMemory is already at or above the cap"
    assert_said "$id.1: the new RequestMemory is still below what was used, 5000 MB"
    assert_equal "$(values "$id" JobStatus RequestMemory | xargs)" \
        '1 1500 1 1500 1 1500 5 32768 5 1000 5 1000 5 1000 5 1000 5 1000 5 1000'
    run -0 --separate-stderr qedit -held-for memory 'RequestMemory*=1.5' -cap 32GB -release
    assert_output $'Set attribute "RequestMemory" for 0 matching jobs.\nReleased 0 held jobs.'
    qedit -held-for disk 'RequestDisk*=2'
    assert_equal "$(condor_q -allusers "$id" -constraint 'RequestDisk == 2000' -af ProcId JobStatus | xargs)" '7 5 8 5'
    qedit -undo
    qedit -undo
    assert_values '1 1000' "$id.0" JobStatus RequestMemory
}

@test "a likely slip is refused with the corrected command, which works" {
    id=$(job 'arguments = "a b"')
    while IFS='|' read -r typed meant; do
        eval "refused 2 \"try: qedit $id \$meant\" $id $typed"
        eval "qedit $id $meant"
    done <<'END'
RequestMemroy 4096|RequestMemory 4096
Foo=1 request_mem=4096 -verbose|Foo=1 RequestMemory=4096 -verbose
request_mem 2GB|RequestMemory 2GB
Out result.txt|Out '"result.txt"'
Err=/tmp/a-b.err|Err='"/tmp/a-b.err"'
In in/data-1|In '"in/data-1"'
Out out.txt|Out '"out.txt"'
Err err|Err '"err"'
Out results|Out '"results"'
JobBatchName 7|JobBatchName '"7"'
JobPrio '"5"'|JobPrio 5
RequestMemory -512|RequestMemory-=512
PeriodicHold '"NumJobStarts > 2"'|PeriodicHold 'NumJobStarts > 2'
Args '"c"'|Arguments '"c"'
END
    refused 2 'JobPrio must be a whole number' "$id" JobPrio 1.5
    refused 2 'the job has no attribute lots' "$id" RequestMemory lots
    refused 2 'the job has no attribute MemoryUsge' "$id" RequestMemory 'MemoryUsge * 2'
    refused 2 'a name with dots needs double quotes' "$id" -require 'Machine != bad.example.org'
    refused 2 'as in RequestMemory+=2GB' "$id" RequestMemory RequestMemory+2GB
    qedit "$id" -force Out result.txt Args '"c"'
    assert_values 'result.txt "c"' "$id" Out Args
}

@test "names on the job, real references and new custom attributes are never refused" {
    id=$(job '+RequestMem = 0' '+Name = "x"')
    run -0 --separate-stderr qedit "$id" RequestMem 0 Out Name Err 'strcat(Name, ".err")' Project word \
        Rank Mips
    assert_equal "$stderr" ''
    run -0 --separate-stderr qedit "$id" RequestMemory 'MemoryUsage * 2'
    assert_said 'has no value as yet'
    run -0 --separate-stderr qedit "$id" RequestMemory 4
    assert_said 'for gigabytes, write 4GB'
    run -0 --separate-stderr qedit "$id" JobPiro 5
    assert_said 'JobPiro is a new attribute; did you mean JobPrio?'
    run -0 --separate-stderr qedit "$id" max_retry 5
    assert_said 'did you mean the submit keyword max_retries?'
}

@test "keywords with an underscore mean what they mean to submit" {
    local names=(JobBatchName RequestGPUs GPUsMinMemory RequireGPUs JobMaxRetries OnExitRemove
        AllowedJobDuration PeriodicRemove Requirements)
    id=$(job 'allowed_job_duration = 1')
    run -0 --separate-stderr qedit "$id" 'batch_name=my run' request_gpus 1 gpus_minimum_memory=8GB \
        'periodic_remove=JobStatus == 5' max_retries=3 allowed_job_duration+=2
    assert_line 'Set attribute "JobBatchName" for 1 matching jobs.'
    assert_values "$(values "$(job 'batch_name = my run' 'request_gpus = 1' 'gpus_minimum_memory = 8GB' \
        'periodic_remove = JobStatus == 5' 'max_retries = 3' 'allowed_job_duration = 3')" "${names[@]}")" "$id" "${names[@]}"
    qedit "$id" -unset batch_name
    assert_values 'undefined undefined' "$id" JobBatchName batch_name
}

@test "unless a job has an attribute of that name; other keywords are attributes, with a hint" {
    id=$(job 'request_memory = 100' '+batch_name = 1' '+request_memory = 1')
    run -0 --separate-stderr qedit "$id" batch_name 2 request_memory 3 priority 4 +max_retries 5
    assert_values '2 3 4 5 undefined 100 0' "$id" batch_name request_memory priority max_retries JobBatchName \
        RequestMemory JobPrio
    assert_said 'the submit keyword of that name sets JobPrio'
    assert_said 'the request is RequestMemory'
    qedit "$id" -unset request_memory
    assert_values 'undefined 100' "$id" request_memory RequestMemory
}

@test "an attribute that only the schedd's own configuration makes secure or immutable is refused" {
    id=$(job '+Fixed = 1')
    reconfigure_schedd 'SCHEDD.SECURE_JOB_ATTRS = Secret' 'SCHEDD.IMMUTABLE_JOB_ATTRS = Fixed'
    refused 1 'Secret cannot be edited: it is set by the schedd alone' "$id" Foo 1 Secret 1
    refused 1 'Secret cannot be edited' "$id" Secret 1 -dry-run -force
    refused 1 'does not let you set Fixed' "$id" Foo 1 Fixed 2
}

@test "DAG nodes and factories get their notes" {
    id=$(job '+DAGManJobId = 1' '+JobSubmitFile = "node.sub"')
    run -0 --separate-stderr qedit "$id" request_cpus=2
    assert_regex "$stderr" "$id.0: part of a DAG, .* correct .* too"
    id=$(job 'max_materialize = 1' 'queue 3')
    wait_until has_jobs "$id" 1
    run -0 --separate-stderr qedit -constraint "ClusterId == $id && JobStatus == 1" Foo '1 + 1'
    assert_said "$id: a factory, whose jobs to come miss this edit"
    assert_said "qedit $id Foo '1 + 1'"
    run -0 --separate-stderr qedit "$id" Bar '1 + 1'
    assert_equal "$stderr" ''
}

@test "a relative edit does not flatten a factory's varying value" {
    id=$(job 'max_materialize = 2' 'request_memory = $(m)' 'queue m in 100, 200, 300')
    wait_until has_jobs "$id" 2
    refused 2 "Name the present jobs, as in $id.0-999999" "$id" 'RequestMemory*=2'
    qedit "$id.0-999999" 'RequestMemory*=2'
    run -0 --separate-stderr qedit "$id" RequestMemory=500
    assert_said 'RequestMemory has differed from job to job'
}

@test "the clause for GPUs follows an attribute that the request refers to" {
    id=$(job '+Wanted = 0' 'request_gpus = Wanted')
    qedit "$id" Wanted 1
    assert_like_submitted "$id" 'request_gpus = 1'
    qedit "$id.0" Wanted 0
    assert_like_submitted "$id"
}

@test "a ProjectName is either set on just the job that was named, or refused" {
    restart_schedd 'PERSISTENT_PROJECT_RECORDS = true'
    id=$(job '+ProjectName = "one"' 'queue 2')
    if qedit "$id.1" ProjectName '"two"'; then expected=$'"one"\n"two"'; else expected=$'"one"\n"one"'; fi
    assert_values "$expected" "$id" ProjectName
    qedit "$id" ProjectName '"three"'
    assert_values $'"three"\n"three"' "$id" ProjectName
}
