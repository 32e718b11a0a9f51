#!/usr/bin/env bats
# qedit's command line, values and output.
# shellcheck disable=SC2016,SC2028,SC2154 # quoted text is meant literally; `run` sets $stderr

load helpers
load qedit

@test "stock's command lines give stock's output and stock's jobs" {
    local ours theirs form
    printf '%s\n' 'Zeta = "a b"' 'alpha = 1 + 2' >edits.long
    echo '[ Zeta = "a\tb"; alpha = { 1, [ x = 2.5 ] } ]' >edits.new
    printf '%s\n' '[' '{"Zeta": "x", "alpha": "\/Expr(Foo + 1)\/", "Foo": 1.0}' ']' >edits.json
    printf '%s\n' '<?xml version="1.0"?>' '<classads>' \
        '<c><a n="Zeta"><s>x &amp; y</s></a><a n="alpha"><i>4</i></a></c>' '</classads>' >edits.xml
    local forms=(
        'C Foo 1' 'C.1 Foo 1' 'C.0 C.2 Foo=1 alpha=-2' 'C Zeta=1 alpha 2 Foo -3' "C 'Foo = 1+2' alpha '\"x=y\"'"
        'C foo 1.10 JobPrio 5' "-constraint 'ClusterId == C && ProcId > 0' Foo 1" "-c 'ClusterId == C' -c ProcId Foo TRUE"
        '-jobids C.0,C.2 Foo 1' "-j 'C.0 C.1' Foo=2" "-owner $USER1 -jobids C Foo 1" "C -o $USER1 Foo 1"
        "$USER1 -const 'ClusterId == C' Foo 1" "C -constraint 'ProcId == 1' Foo 1" 'C Foo 1 -forward' 'C Foo 1 Foo 2'
        'C -edits edits.long' 'C.1 -ed:long edits.long Foo 1' '-edits edits.long C' 'C -edits - <edits.long'
        'C -edits edits.new' 'C -edits:new edits.new' 'C -edits edits.json' 'C -edits:json - <edits.json'
        'C -edits:xml edits.xml' 'C -edits:auto edits.xml' "C Foo '\"C:\\dir\\\"'" "C Foo '\"größe\"'" 'C. Foo 1'
    )
    for form in "${forms[@]}"; do
        ours=$(job 'queue 3') theirs=$(job 'queue 3')
        form=$(sed -E 's/\bC([^:l]|$)/$id\1/g; s/'"'"'([^'"'"']*\$id[^'"'"']*)'"'"'/"\1"/g' <<<"$form")
        run -0 --separate-stderr as_user1 id="$ours" bash -c "qedit $form"
        assert_output "$(as_user1 id="$theirs" bash -c "$(stock25 condor_qedit) $form")"
        assert_values "$(values "$theirs" Foo Zeta alpha JobPrio)" "$ours" Foo Zeta alpha JobPrio
    done
}

@test "the GPU clause goes and the CPU clause comes, with a grouped diff" {
    id=$(job 'request_gpus = 1' 'queue 200')
    XDG_STATE_HOME=$PWD/first run -0 --separate-stderr qedit "$id" request_gpus=0 request_cpus=4 -verbose
    assert_output - <<END
Set attribute "RequestCpus" for 200 matching jobs.
Set attribute "RequestGPUs" for 200 matching jobs.
$id.0-199
  RequestGPUs   1 -> 0
  RequestCpus   1 -> 4
  Requirements  - (TARGET.GPUs >= RequestGPUs)
                + (TARGET.Cpus >= RequestCpus)
Undo with: qedit -undo 1
END
    assert_like_submitted "$id.199" 'request_gpus = 0' 'request_cpus = 4'
}

@test "a first GPU request adds its clause; a script sees stock's lines and one more on standard error" {
    id=$(job)
    run -0 --separate-stderr qedit "$id" RequestGPUs 1
    assert_output 'Set attribute "RequestGPUs" for 1 matching jobs.'
    assert_equal "$stderr" 'qedit: Requirements re-derived for 1 job: added (TARGET.GPUs >= RequestGPUs)'
    assert_like_submitted "$id" 'request_gpus = 1'
}

@test "a stale Requirements beside the request is re-derived, unless -no-derive is given" {
    id=$(job 'request_gpus = 1')
    stale=$(values "$id" Requirements)
    condor_q -allusers "$id" -af:lrng Requirements RequestGPUs | sed 's/^RequestGPUs = 1/RequestGPUs = 0/' >edits
    run -0 --separate-stderr qedit "$id" -edits edits
    assert_said 'the given Requirements was re-derived'
    assert_like_submitted "$id" 'request_gpus = 0'
    qedit "$id" -edits edits -no-derive
    assert_values "$stale 0" "$id" Requirements RequestGPUs
}

@test "units, quoted sizes and submit's spellings" {
    id=$(job)
    for edit in 'RequestMemory=4GB' 'RequestMemory=4 GiB' 'requestmemory=4g' 'request_memory=4096' \
        'Request_Memory=4095.5' 'RequestMemory="4GB"' 'RequestMemory="4096"' 'RequestMemory=4194304K'; do
        qedit "$id" RequestMemory 5
        qedit "$id" "$edit"
        assert_values '4096 undefined' "$id" RequestMemory request_memory
        qedit "$id" RequestMemory 5
        echo "${edit/=/ = }" | qedit "$id" -edits -
        assert_values '4096 undefined' "$id" RequestMemory request_memory
    done
    qedit "$id" request_disk 1.5GB +request_note 4
    assert_values '1572864 4 undefined' "$id" RequestDisk request_note Requestnote
    refused 2 'bad value for Foo' "$id" Foo 4GB
}

@test "a line of which only the start parses is refused with its place" {
    id=$(job)
    printf '%s\n' 'Foo = 1' 'Bar = 4 cores' >edits
    refused 2 'edits, line 2' "$id" -edits edits
}

@test "an edits file as Windows saves it gives the same edit" {
    id=$(job)
    printf '\xef\xbb\xbf# sizes\r\nRequestMemory\t= 2GB \r\nFoo = "x"' >edits
    qedit "$id" -edits edits
    assert_values '2048 "x"' "$id" RequestMemory Foo
}

@test "edits that are empty, several ads, or beyond the wire are refused" {
    id=$(job)
    : >edits
    refused 2 'edits holds no edits' "$id" -edits edits
    printf 'Foo = 1\n\nFoo = 2\n' >edits
    refused 2 'ad 1 of 2 has no whole numbers as ClusterId and ProcId' "$id" -edits edits
    echo '{"Foo": "a\nb"}' >edits
    refused 2 'line break' "$id" -edits:json edits
    echo '[ Foo = strcat("a\\", "b\\") ]' >edits
    refused 2 'ends in a backslash' "$id" -edits:new edits
    condor_q -allusers "$id" -json -attributes Requirements | jq . >edits
    refused 2 'a JSON tool dropped its backslashes' "$id" -edits edits
    printf 'RequestMemory = 4GB\rFoo = 1\r' >edits
    refused 2 'lines end in CR alone' "$id" -edits edits
    refused 2 'cannot read absent' "$id" -edits absent
}

@test "ranges, lists and gaps" {
    id=$(job 'queue 5')
    run -0 qedit "$id.0-2" Foo 1
    assert_output 'Set attribute "Foo" for 3 matching jobs.'
    run -0 --separate-stderr qedit -jobids - Foo 2 <<<"$id.2-3"$'\r\n'"$id.7,$id.8"
    assert_said "skipped, since not in the queue: $id.7-8"
    assert_values $'1\n1\n2\n2\nundefined' "$id" Foo
    refused 2 'is not a job id' "$id.2-1" Foo 3
    refused 2 'is not a job id' "${id}x" Foo 3
    refused 2 'list of job ids is empty' -jobids - Foo 3 </dev/null
}

@test "no such job, no match and not permitted each have their own message" {
    id=$(job)
    other=$(submit_as "$USER2" queue)
    refused 3 'no such job in the queue: 9999.0' 9999.0 Foo 1
    refused 3 'no such job in the queue: 9999' 9999 Foo 1
    refused 3 "no such job in the queue: $id.1" "$id.0" "$id.1" Foo 1
    refused 3 'no job of yours matches (ProcId < 0)' -constraint 'ProcId < 0' Foo 1
    refused 3 'no job matches Owner == "nobody"' nobody Foo 1
    refused 1 "not permitted: cluster $other belongs to $USER2@" "$other" Foo 1
}

@test "bad values and names change nothing, not even the good edits beside them" {
    id=$(job)
    refused 2 'bad value for Bar' "$id" Foo 1 Bar '1 +'
    refused 2 'use -unset' "$id" Foo 1 Bar ''
    refused 2 'line break' "$id" Foo $'1 +\n2'
    refused 2 'is not an attribute name' "$id" Foo 1 'a-b' 2
    refused 2 'Bar needs a value' "$id" Foo 1 Bar
    refused 2 'bad constraint' -constraint 'true) || (true' Foo 1
    refused 1 'Owner cannot be edited' "$id" Foo 1 Owner '"root"'
    refused 1 'x509userProxySubject cannot be edited' "$id" x509userProxySubject '"x"'
    refused 2 'Foo needs a value' "$id" Foo -dry-run
    refused 2 'write the size as one word: 4GB' "$id" RequestMemory 4 GB Foo
}

@test "values with which no job can run are refused unless forced" {
    id=$(job)
    for name in Requirements request_cpus RequestMemory RequestDisk JobStatus Cmd Iwd ShouldTransferFiles \
        WhenToTransferOutput; do
        refused 2 'a job cannot run without' "$id" -unset "$name"
        refused 2 'a job cannot run without' "$id" "$name" undefined
    done
    qedit "$(job)" ShouldTransferFiles '"NO"' -unset WhenToTransferOutput
    refused 2 'it would be the string "lots"' "$id" RequestMemory '"lots"'
    refused 2 'Requirements must be an expression' "$id" Requirements '"true"'
    qedit "$id" request_gpus='"1"' RequestCpus '"2"'
    assert_like_submitted "$id" 'request_gpus = 1' 'request_cpus = 2'
    qedit "$id" -unset Iwd -force
    assert_values undefined "$id" Iwd
}

@test "a slip in a request's name is refused, since it would stop the job from running" {
    id=$(job)
    refused 2 'did you mean RequestMemory' "$id" RequestMemroy 4096
    refused 2 'did you mean RequestGPUs' "$id" request_gpu 1
    qedit "$id" request_mem 1 -force
    qedit "$id" request_mem 2 request_tpus 1
    assert_like_submitted "$id" 'request_mem = 2' 'request_tpus = 1'
}

@test "usage errors name the cause and one hint" {
    refused 2 'say which jobs' Foo=1
    refused 2 'say what to change' 1
    refused 2 'RequestMemory is taken for an owner' RequestMemory 4096
    refused 2 $'-bogus is not an option\nTry: qedit -help' 1 Foo 1 -bogus
    refused 2 '-diagnostic is an option of the stock tool' -diag 1 Foo 1
    refused 2 'only one option can read standard input' -jobids - -edits - <<<1
    refused 2 'one owner only' -owner a -owner b Foo 1
    run -0 env CONDOR_CONFIG=/nonexistent qedit -help
    assert_line --partial -- '-no-derive'
}

@test "an owner's name stays a name" {
    job
    refused 3 'no job matches' 'x" || "a' Foo 1
    refused 3 'no job matches' -owner "x\\" Foo 1
}

@test "-dry-run shows the diff and checks permission, but writes nothing" {
    id=$(job 'request_memory = $INT(size)' 'size = 100 * (1 + $(Process) % 2)' 'queue 4')
    before=$(whole_queue)
    run -0 qedit -dry-run "$id" RequestMemory 200
    assert_output - <<END
Can Set attribute "RequestMemory" for 4 matching jobs.
$id.0 $id.2 (2 jobs of $USER1)
  RequestMemory  100 -> 200
$id.1 $id.3 (2 jobs of $USER1)
  RequestMemory  200, as before
END
    assert_equal "$(whole_queue)" "$before"
    refused 1 'not permitted' -dry-run "$(submit_as "$USER2" queue)" Foo 1
}

@test "-json describes each group" {
    id=$(job 'request_gpus = 1' 'queue 2')
    run -0 --separate-stderr qedit "$id" -json -unset RequestGPUs Note '"a\"b"'
    run -0 jq -c '.[] | .jobs, .count, (.changes[] | [.attribute, .dropped]), (.changes[:2][] | [.old, .new])' <<<"$output"
    assert_output - <<END
["$id.0-1"]
2
["RequestGPUs",[]]
["Note",[]]
["Requirements",["(TARGET.GPUs >= RequestGPUs)"]]
["1",null]
[null,"\\"a\\\\\\"b\\""]
END
}

@test "-jobads needs no pool" {
    id=$(job 'request_gpus = 1' 'queue 3')
    condor_q -allusers -long >ads
    run -0 env CONDOR_CONFIG=/nonexistent qedit -jobads ads "$id" -constraint 'ProcId > 0' request_gpus=0
    assert_line --index 1 "$id.1-2 (2 jobs of $USER1)"
    assert_line '  Requirements  - (TARGET.GPUs >= RequestGPUs)'
}

@test "a terminal gets the diff, in colour unless NO_COLOR is set, and no control characters from an ad" {
    id=$(job $'+Note = "\e]0;title\a"')
    run -0 as_user1 TERM=xterm script -qec "qedit $id Note 1" /dev/null
    assert_output --partial $'\e[31m"\\x1b]0;title\\x07"\e[0m -> \e[32m1\e[0m'
    run -0 as_user1 TERM=xterm NO_COLOR=1 script -qec "qedit $id Note 2" /dev/null
    assert_output --partial '  Note  1 -> 2'
}

@test "output that cannot be written is a failure that says the edit was made" {
    id=$(job)
    run -1 as_user1 bash -c "qedit $id Foo 1 >/dev/full"
    assert_line 'qedit: the edit itself was made'
    assert_values 1 "$id" Foo
}
