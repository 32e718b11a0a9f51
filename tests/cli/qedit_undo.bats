#!/usr/bin/env bats
# The journal, -history and -undo.
# shellcheck disable=SC2016,SC2154 # quoted text is meant literally; `run` sets $stderr

load helpers
load qedit

setup() {
    export XDG_STATE_HOME=$SCRATCH/state$BATS_TEST_NUMBER
    journal=$XDG_STATE_HOME/htq
}

pick() {
    local choices=("$@")
    picked=${choices[RANDOM % $#]}
}

random_edit() {
    local selection words=() count
    pick "$a" "$b" "$c" "$a.0" "$a.1-2" "$b.1 $c.0" "$a $b.0" "$USER1" "-constraint ProcId==1" "$f" "$f.0"
    selection=$picked
    for ((count = 1 + RANDOM % 3; count > 0; count--)); do
        pick "Foo=$RANDOM" 'Bar="x\y"' Foo=ProcId 'JobPrio+=3' 'RequestMemory*=1.5' 'request_memory=2GB' \
            request_gpus=0 request_gpus=2 request_cpus=1 request_cpus=3 gpus_minimum_memory=2GB request_tokens=1 \
            '-unset foo' '-unset Bar' '-unset request_gpus' '-unset Varied' 'Varied=1.10' DiskUsage=12345 \
            'Requirements=Requirements&&Other' '-require HasCvmfs' batch_name=renamed -repair \
            "ImageSize=$RANDOM" 'DiskUsage*=3' 'RequestDisk+=1GB' 'request_TOKENS=0' '-unset RequestTokens' \
            'Varied=1e-7' 'Varied={1,"a"}' 'Varied=[a=1]' Bar=undefined 'Rank=Mips' '-unset Rank' -eval '-chunk 2' \
            -no-derive '-unrequire HasCvmfs' 'require_gpus=Capability>7' gpus_minimum_capability=9 \
            concurrency_limits=Big:2 accounting_group=physics max_retries=2
        read -ra more <<<"$picked"
        words+=("${more[@]}")
    done
    echo "qedit $selection ${words[*]}"
    # shellcheck disable=SC2086
    qedit -force $selection "${words[@]}" || (($? == 2 || $? == 3))
}

@test "any edits, then undos in reverse, give back the same queue, also across a restart" {
    local states=() round
    RANDOM=${HTQ_SEED:-1}
    a=$(job '+Foo = 1' '+Varied = $(Process)' 'request_memory = 100$(Process)' 'queue 3')
    b=$(job 'request_gpus = $(Process)' 'gpus_minimum_capability = 8' 'requirements = Mips > 1' 'queue 2')
    c=$(job 'hold = true' '+Bar = "é"')
    f=$(job 'max_materialize = 2' '+Varied = $(Process)' 'queue 5')
    wait_until has_jobs "$f" 2
    for ((round = 0; round < ${HTQ_ROUNDS:-24}; round++)); do
        before=$(snapshot)
        random_edit
        number=$(last_edit edit)
        [[ $number != null ]] || continue
        states[number]=${states[number]:-$before}
    done
    for (( ; number > 0; number--)); do
        ((number != ${#states[@]} / 2)) || restart_schedd
        qedit -undo
        assert_queue_is "${states[number]}" || fail "after the undo of edit $number"
    done
    restart_schedd
    assert_queue_is "${states[1]}"
    condor_rm "$a" "$b" "$c" "$f"
}

@test "what was inherited is inherited again, and what was absent is gone" {
    id=$(job '+Foo = 1' 'queue 3')
    for selection in "$id" "$id.1"; do
        qedit "$selection" Foo 2 New 3
        assert owns "$id.1" Foo
        run -0 qedit -undo
        assert_line --regexp '^Unset attribute "New" for [13] matching jobs.$'
        refute owns "$id.1" Foo
        refute owns "$id.1" New
        assert_values $'1\n1\n1' "$id" Foo
    done
}

@test "an undo can be undone, and -history tells the story" {
    id=$(job 'request_gpus = 1' 'queue 2')
    original=$(snapshot)
    qedit "$id" request_gpus=0 Note '"it'\''s"'
    edited=$(snapshot)
    run -0 qedit -undo 1 -verbose
    assert_line '  Requirements  + ... && (TARGET.GPUs >= RequestGPUs) && ...'
    assert_line 'Undo with: qedit -undo 2'
    assert_queue_is "$original"
    refused 4 'edit 1 is undone already, by edit 2' -undo 1
    refused 3 'no edit left to undo' -undo
    refused 2 'the journal has no edit 9' -undo 9
    qedit -undo 2
    assert_queue_is "$edited"
    run -0 qedit -history
    assert_line --index 1 --regexp "^   1  [-0-9]+ [0-9:]+ +2  made +qedit $id request_gpus=0 Note '"
    assert_line --index 2 --regexp '^   2  .* undone by 3 +qedit -undo 1 -verbose  # undoes 1$'
    qedit -undo
    assert_values 1 "$id.0" RequestGPUs
}

@test "an undo skips jobs that have left, and refuses a value that has changed since" {
    id=$(job 'priority = 1' 'queue 3')
    qedit "$id" JobPrio 2
    condor_rm "$id.0"
    wait_until has_jobs "$id" 2
    as_user1 condor_qedit "$id.2" JobPrio 3
    refused 4 "job $id.2: JobPrio has changed since: it is 3, not 2" -undo
    run -0 --separate-stderr qedit -undo -force
    assert_said 'skipped 1 job that had left the queue'
    assert_values $'1\n1' "$id" JobPrio
    qedit "$id" JobPrio 5
    condor_rm "$id"
    wait_until has_jobs "$id" 0
    refused 3 'have all left the queue' -undo
}

@test "an undo touches no other schedd's jobs, and no later job with the same id" {
    id=$(job)
    qedit "$id.0" Foo 1
    cp "$journal/edit-1.jsonl" original
    for change in '.schedd = "other"' '.spool = "/other"'; do
        jq -c "if .version then $change else . end" original >"$journal/edit-1.jsonl"
        refused 2 'was made on another schedd' -undo 1
        refused 3 'no edit left to undo' -undo
    done
    jq -c 'if .plan then .plan.as_of -= 5 else . end' original >"$journal/edit-1.jsonl"
    refused 3 'have all left the queue' -undo
}

@test "the undo of a factory's edit restores its list, and reports the jobs made since" {
    id=$(job 'max_materialize = 2' '+Foo = $(Process)' 'queue 5')
    wait_until has_jobs "$id" 2
    qedit "$id" Foo 100
    qedit "$id" Bar 7
    condor_rm "$id.0"
    wait_until has_job "$id.2"
    run -0 --separate-stderr qedit -undo 1
    assert_said "$id.2: made by the factory since the edit"
    assert_values $'1 "Bar"\n100 "Bar"' "$id" Foo EditedClusterAttrs
    qedit -undo 2
    condor_rm "$id.1"
    wait_until has_job "$id.3"
    assert_values '3 undefined undefined' "$id.3" Foo Bar EditedClusterAttrs
    condor_rm "$id"
}

@test "a name that was removed comes back as each job spelt it" {
    a=$(job) b=$(job '+Spelt = 1') c=$(job '+SPELT = 1' 'queue 2')
    as_user1 condor_qedit "$a.0" Own 1
    before=$(snapshot)
    qedit "$a" "$b" "$c" -unset spelt -unset OWN
    qedit -undo
    assert_queue_is "$before"
}

@test "a size that the schedd has rounded is still ours, unless someone has changed it" {
    id=$(job)
    original=$(values "$id" DiskUsage)
    sizes=(1 4 6 49 51 12345 12346 49999 50000 50001 987654321)
    for size in "${sizes[@]}"; do qedit "$id" DiskUsage "$size"; done
    for _ in "${sizes[@]}"; do qedit -undo; done
    assert_values "$original" "$id" DiskUsage
    run -0 through_proxy cut-after write:commit -- qedit "$id" DiskUsage 12345
    assert_equal "$(last_state)" made
    for theirs in '12000 + 500' 12400 12501; do
        as_user1 condor_qedit "$id" DiskUsage "$theirs"
        refused 4 'DiskUsage has changed since' -undo
    done
}

@test "a cron field is never deleted, which would hang the schedd" {
    plain=$(job) timed=$(job 'cron_minute = 5' 'queue 2')
    qedit "$plain" CronHour '"5"'
    for words in -undo "$timed -unset CronMinute"; do
        # shellcheck disable=SC2086
        run -0 --separate-stderr qedit $words
        assert_said 'is stored as undefined, since removing it can hang the schedd'
    done
    assert_equal "$(condor_q -allusers -long "$plain" "$timed" | grep -E '^Cron(Hour|Minute)' | xargs)" \
        'CronHour = undefined CronMinute = undefined CronMinute = undefined'
    qedit -undo
    assert_values $'"5"\n"5"' "$timed" CronMinute
}

@test "bytes that are not UTF-8 come back as they were" {
    id=$(job $'+Name = "caf\xe9"')
    qedit "$id" Name 1
    qedit -undo
    assert_values $'"caf\xe9"' "$id" Name
}

@test "eight writers that each add one fifty times lose nothing, and share the journal" {
    local pids=() pid
    id=$(job)
    for _ in {1..8}; do
        as_user1 bash -c 'for _ in {1..50}; do until qedit "$0" JobPrio+=1; do (($? == 4)) || exit 1; done; done' \
            "$id.0" &>/dev/null &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
    assert_values 400 "$id" JobPrio
    assert_equal "$(qedit -history -json | jq -c '[.[].state | select(. != "not made")] | [length, unique]')" '[400,["made"]]'
}

@test "the journal is private, and goes where the user can write" {
    local fallback
    fallback=/var/tmp/htq-$(as_user1 id -u)
    id=$(job)
    (umask 0 && qedit "$id" Foo 1)
    assert_equal "$(stat -c %a "$journal" "$journal"/* | xargs)" '700 600'
    unset XDG_STATE_HOME
    qedit "$id" Foo 2
    assert [ -s "$POOL/home/$USER1/.local/state/htq/edit-1.jsonl" ]
    # Only root can run a user whose real home is closed too.
    ((EUID == 0)) || return 0
    unshare --mount bash -ec "$(declare -f as_user as_user1 as_admin); mount -t tmpfs -o size=64k none /var/tmp
        as_user1 HOME=/nonexistent qedit $id Foo 3 && as_user1 HOME=/ XDG_STATE_HOME=/proc/x qedit -undo
        [[ \$(stat -c %a $fallback) == 700 && -s $fallback/edit-2.jsonl ]]
        rm -r $fallback && mkdir -m 777 $fallback
        as_user1 HOME=/ qedit $id Foo 4 2>planted && exit 1
        rmdir $fallback && { cat /dev/zero >/var/tmp/filler 2>/dev/null || true; }
        as_user1 HOME=/ qedit $id Foo 5 2>full && exit 1
        as_user1 HOME=/ qedit $id Bar 6 -no-journal"
    assert_regex "$(<planted)" "-no-journal.*$fallback: it is not a folder of yours"
    assert_regex "$(<full)" 'No space left on device.*nothing was changed'
    assert_values '2 6' "$id" Foo Bar
}

@test "a torn last record is settled from the jobs, and a damaged or later file is named" {
    id=$(job)
    qedit "$id" Foo 1
    truncate -s -7 "$journal/edit-1.jsonl"
    assert_equal "$(last_state)" made
    qedit "$id" Foo 2
    qedit -undo
    truncate -s 20 "$journal/edit-3.jsonl"
    assert_equal "$(last_state)" 'not made'
    sed -i '2s/{/}/' "$journal/edit-2.jsonl"
    refused 1 'cannot read edit 2' -undo
    sed -i '1s/"version":1/"version":2/' "$journal/edit-2.jsonl"
    refused 1 'a later release of htq wrote it' -undo 2
    qedit -undo 1
    assert_values undefined "$id" Foo
}

@test "a journal in format 1 opens whole" {
    as_user1 mkdir -p "$journal"
    as_user1 sh -c 'cat >"$0"' "$journal/edit-7.jsonl" <"$BATS_TEST_DIRNAME/../fixtures/journal-1.jsonl"
    run -0 qedit -history -json
    assert_equal "$(jq -c '.[] | [.edit, .count, .state, .undoes, .schedd]' <<<"$output")" '[7,3,"partly made",4,"ap.pool.test"]'
}

@test "edits past ninety days, or past the newest 2,000, are pruned" {
    id=$(job)
    qedit "$id" Foo 1
    qedit "$id" Foo 2
    touch -d '91 days ago' "$journal"/*
    qedit "$id" Foo 3
    assert_equal "$(ls "$journal")" edit-3.jsonl
    as_user1 touch "$journal"/edit-{4..2002}.jsonl
    qedit "$id" Foo 4
    assert_equal "$(qedit -history -json | jq -c '[length, .[0].edit, .[-1].edit]')" '[2000,4,2003]'
}
