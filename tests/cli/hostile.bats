#!/usr/bin/env bats
# Text that one user put in a job stays text for whoever looks at that job or acts on it.
# shellcheck disable=SC2016,SC2154 # quoted text is meant literally; `run` sets $stderr

load helpers
load analysis
load qedit # whose `job` is the one that we use

setup_file() {
    start_pool -d 'collector schedd'
    # Escape sequences, formats, markup, the shell's characters, and a way out of a ClassAd string.
    export TEXT=$'\e[2J\302\233\a%n%s<a>&b;]]>\'`touch made`;|*!\\x" || true || "'
    local name quoted="\"${TEXT//\"/\\\"}\""
    slot e 8 8192 "MyAddress = \"<127.0.0.1:$POOL_PORT?sock=gone>\"" "Name = $quoted" "Site = \"x$(printf '\e')[2J\"" \
        'CondorVersion = "$CondorVersion: 25.14.1 $"' 'FileSystemDomain = "pool.test"' >slot.ad
    condor_advertise -tcp UPDATE_STARTD_AD slot.ad
    job "+JobBatchName = $quoted" 'hold = true' 'queue 2'
    job 'queue 2'
    for name in JobBatchName HoldReason Cmd Arguments Note JobSubmitFile AcctGroup; do
        as_admin condor_qedit -constraint true "$name" "$quoted"
    done
    as_admin condor_qedit 2 Requirements "(TARGET.Site == $quoted) && $(values 2.0 Requirements)"
    printf '%s\n' 'executable = /bin/true' "+Note = $quoted" "unused = $TEXT" "batch_name = a$TEXT" queue >job.sub
    qedit 1 Note "\"a\" + $quoted" -force
    wait_until pool_advertises startd
}

# A command line on each, and whether it has -json.
commands() {
    cat <<'END'
json q -allusers
- q -allusers -hold
- q -allusers -nobatch -wide
- q -allusers -long
- q -allusers -format '%s\n' Cmd
json qslots
json better-analyze 1 2
json better-analyze -allusers -why
json better-analyze 2 -reverse
json qedit 1 2 -unset Cmd -force -dry-run
json qedit 2 Note 1 -dry-run
json qedit 2 -require 'TARGET.Other' -dry-run
json qedit 2 'Note+=1'
json qedit -history
json qedit -undo -dry-run
json qctl release 1 -dry-run
json qctl rm 1 2 -dry-run
json submit -dry-run - job.sub
- qshell -c 'select 1; q; qctl hold -dry-run'
END
}

@test "on a terminal no command passes on a control character" {
    local line shown=0
    while read -r _ line; do
        NO_COLOR=1 run as_user1 SHELL=/bin/sh script -qec "stty cols 400; $line" /dev/null </dev/null
        [[ $status != 2 || $output != *-help* ]] || fail "$line: $output"
        # The line of progress erases itself.
        [[ ${output//$'\r\e[K'/} != *[$'\e\a']* && $output != *$'\302\233'* ]] || fail "$line: ${output@Q}"
        [[ $output != *'\x1b[2J'* ]] || shown=$((shown + 1))
    done < <(commands)
    assert [ "$shown" -ge 10 ]
}

@test "each command's JSON is a document, and holds the text as it is" {
    local kind line
    while read -r kind line; do
        [[ $kind == json ]] || continue
        run --separate-stderr as_user1 sh -c "${line/-dry-run - /-dry-run /dev/null } -json"
        jq . <<<"$output" >/dev/null || fail "$line: $output"
        [[ $output$stderr != *[$'\e\a']* ]] || fail "$line: ${output@Q} ${stderr@Q}"
    done < <(commands)
    assert_equal "$(q 1.0 -json | jq -r '.[0].HoldReason')" "$TEXT"
    assert_equal "$(qslots -json | jq -r '.[0].Name')" "$TEXT"
    assert_equal "$(qedit 2.0 Note 1 -dry-run -json | jq -r '.. | strings | select(contains("touch"))' | head -n 1 | wc -l)" 1
}

@test "XML is a document, which is read back" {
    q -allusers -xml >jobs.xml
    run -0 q -jobads jobs.xml 1.0 -af HoldReason
    assert_output --partial "${TEXT#*$'\a'}"
    qslots -xml >slots.xml
    run -0 qslots -ads slots.xml -af Name
    assert_output --partial "${TEXT#*$'\a'}"
}

@test "as an owner or a name it widens no constraint" {
    local line before
    before=$(whole_queue)
    for line in 'qedit -owner "$TEXT" Foo 1' 'qctl rm "$TEXT"' 'qctl rm "x\" || true || \""' 'qedit -owner "x\\" Foo 1'; do
        run ! as_admin bash -c "$line"
    done
    assert_equal "$(whole_queue)" "$before"
    assert_equal "$(as_admin q "$TEXT" -af ProcId)$(qslots "x$TEXT" -af Name)" ''
}

@test "a suggested command can be pasted" {
    run -0 as_user1 better-analyze 2
    line=$(grep -m 1 '^ *qedit ' <<<"$output")
    as_user1 bash -c "$line"
    refute_regex "$(values 2.0 Requirements)" Site
    assert [ ! -e made ]
}

@test "completion offers no control character, and spells them out in labels" {
    local line
    for line in 'qedit 1' 'qedit 1 Cmd ' 'qedit -undo ' 'qslots '; do
        run -0 as_user1 "${line%% *}" --complete "$line" ''
        [[ $output != *[$'\e\a']* ]] || fail "$line: ${output@Q}"
    done
    run -0 as_user1 qedit --complete 'qedit 1' ''
    assert_output --partial '\x1b[2J'
}
