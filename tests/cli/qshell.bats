#!/usr/bin/env bats
# qshell, from scripts and on a terminal.

load helpers
load qedit
load terminal

setup_file() {
    start_pool -d 'collector schedd'
    wait_until has_schedd_ad
}

has_schedd_ad() {
    [[ -n $(condor_status -schedd -af Name) ]]
}

teardown() {
    close_terminal
    assert_no_sanitizer_report
}

qshell() {
    as_user1 qshell "$@"
}

open_shell() {
    open_terminal env XDG_STATE_HOME="$SCRATCH/state.$BATS_TEST_NUMBER" "$@" qshell
    assert_typed 'htq> '
}

@test "words are quoted as in sh" {
    local c line
    c=$(job)
    read -r line <<'END'
-af '"a  b"' "\"c'd\"" 1\ +\ 2 $'"e\tf\047"' '"g'\''h"'"" '"#;|"' # no more
END
    run -0 qshell -c "q $c $line"
    assert_output "$(as_user1 bash -c "q $c $line")"
    assert_output --partial 'a  b'
}

@test "a script stops at its first failure, with that status and its line" {
    local c
    c=$(job)
    printf '%s\n' '# a comment' "qedit $c \\" ' JobPrio 1' '' 'qedit 9999 JobPrio 2' "qedit $c JobPrio 3" >script
    run -3 --separate-stderr qshell script
    assert_said 'script, line 5: stopped here'
    run -3 qshell <script
    run -2 qshell -c "q -bogus; qedit $c JobPrio 3"
    run -0 qshell -c "quit; qedit $c JobPrio 3"
    run -2 qshell -c bogus
    assert_output $'qshell: bogus is not a command\nTry: help'
    assert_values 1 "$c" JobPrio
}

@test "a command that cannot be read whole is not run" {
    local c text
    c=$(job)
    for text in "qctl hold $c \\" "qctl hold $c -reason 'x" "qctl hold $c > log" "qctl hold $c | cat" \
        "qctl hold $c\\rq" "qctl hold $c\\0.1"; do
        printf '%b\n' "${text/%\\/\\\\}" >script
        run -2 qshell script
        assert_output --partial 'script, line 1: '
    done
    assert_values 1 "$c" JobStatus
}

@test "a script may have a byte-order mark, CRLF and no last newline" {
    local c
    c=$(job)
    run -0 qshell < <(printf '\xef\xbb\xbfq %s \\\r\n\t-af ProcId\r\n\r\nq %s -af ClusterId' "$c" "$c")
    assert_output "0"$'\n'"$c"
}

@test "commands default to the selection, on its own schedd only" {
    local c name
    c=$(job 'queue 3')
    name=$(condor_status -schedd -af Name)
    run -0 qshell -c "select $c.1-2; qedit JobPrio=7; qctl hold; select $c -constraint 'ProcId < 2'; q -af ProcId"
    assert_equal "${lines[*]: -2}" '0 1'
    assert_values $'0 1\n7 5\n7 5' "$c" JobPrio JobStatus
    run -0 qshell -c "select $c.1; q $c.2 -af ProcId"
    assert_output 2
    run -2 qshell -c "select $c; qctl rm -name $name"
    assert_output --partial 'the current selection is not for -name'
    run -2 qshell -c "select $c; use $name; qctl rm"
    assert_output --partial 'say which jobs'
    run -2 qshell -c "select $c; select; qctl rm"
    run -2 qshell -c "select $c $USER1"
    assert has_jobs "$c" 3
}

@test "use chooses the schedd" {
    local c
    c=$(job)
    run -1 as_user1 _CONDOR_SCHEDD_HOST=absent@pool.test qshell -c "q $c -af ProcId"
    run -0 as_user1 _CONDOR_SCHEDD_HOST=absent@pool.test qshell -c "use $(condor_status -schedd -af Name); q $c -af ProcId"
    assert_output 0
    run -1 qshell -c 'use absent@pool.test'
}

@test "undo takes back the last edit" {
    local c
    c=$(job)
    run -0 qshell -c "qedit $c JobPrio 4; qedit $c JobPrio 5; undo"
    assert_values 4 "$c" JobPrio
}

@test "every program is a command of the shell" {
    local program
    run -0 qshell -c help
    for program in "$HTQ_BUILD"/bin/*; do
        program=${program##*/}
        [[ $program != qshell ]] || continue
        assert_line --regexp "^  $program  +[A-Z]"
        assert_equal "$(qshell -c "help $program")" "$("$program" -help)"
    done
}

@test "a closed pipe ends a command quietly" {
    local c
    c=$(job 'queue 200')
    run -141 as_user1 bash -o pipefail -c "q $c -long | head -c 0"
    assert_output ''
    run -141 as_user1 bash -o pipefail -c "qshell -c 'q $c -long; qctl hold $c' | head -c 0"
    assert_output ''
    assert_values 1 "$c.0" JobStatus
}

# start_shell [VAR=VALUE...]: a shell that `tell` gives commands to, and whose process is $shell.
start_shell() {
    rm -f commands replies
    mkfifo -m 666 commands
    # shellcheck disable=SC2016
    as_user1 "$@" sh -c 'echo $$; exec qshell' <commands >replies 2>&1 3>&- &
    exec {commands}>commands
    told=0
    tell
    read -r shell <replies
}

has_replied() {
    [[ $(grep -c '^Usage: quit' replies) == "$told" ]] || grep -q 'stopped here' replies
}

tell() {
    printf '%s\n' "$@" 'help quit' >&"$commands"
    told=$((told + 1))
    wait_until -t 100 has_replied
    ! grep -q 'stopped here' replies || fail "$(tail replies)"
}

stop_shell() {
    exec {commands}>&-
    wait $!
}

descriptors() {
    as_user1 ls "/proc/$shell/fd"
}

kilobytes() {
    awk '/^RssAnon/ { print $2 }' "/proc/$shell/status"
}

@test "1,000 commands keep no memory and no descriptor" {
    local c batch=() i before open
    c=$(job 'queue 2')
    for ((i = 0; i < 10; i++)); do
        batch+=("select $c.0" 'q -af ProcId' "qedit JobPrio=$i" 'qctl hold' 'qctl release' "q $c.1 -json" 'help q'
            "qedit $c RequestMemory=2GB -dry-run" "qctl rm $c -dry-run" use)
    done
    # Memory that ASan keeps aside would look like growth.
    start_shell ASAN_OPTIONS="$ASAN_OPTIONS:quarantine_size_mb=0:thread_local_quarantine_size_kb=0"
    open=$(descriptors)
    tell "${batch[@]}" "${batch[@]}"
    before=$(kilobytes)
    for ((i = 0; i < 8; i++)); do tell "${batch[@]}"; done
    assert_equal "$(descriptors)" "$open"
    assert [ "$(kilobytes)" -lt $((before + 1024)) ]
    stop_shell
}

@test "the security session is reused, and replaced after a restart" {
    local c
    c=$(job)
    start_shell
    tell "qctl hold $c.0" "qctl release $c.0 -debug"
    run -0 grep -ci 'resum' replies
    run -1 grep 'we propose' replies
    restart_schedd 'SEC_DEFAULT_SESSION_DURATION = 1'
    tell "qedit $c JobPrio 3"
    wait_until later_than $((EPOCHSECONDS + 2))
    tell "qedit $c JobPrio 4"
    stop_shell
    assert_values 4 "$c" JobPrio
    restart_schedd 'SEC_DEFAULT_SESSION_DURATION ='
}

later_than() {
    ((EPOCHSECONDS > $1))
}

@test "the prompt shows the selection, outlasts failures and Ctrl-C, and ends with Ctrl-D" {
    local c
    c=$(job)
    open_shell
    enter "select $c"
    enter bogus
    assert_screen 'bogus is not a command'
    enter "qctl hold -reason 'two"
    assert_typed '> '
    press C-c
    assert_typed "htq [$c]> "
    press C-r
    type_text sel
    assert_screen 'reverse-i-search'
    press C-c
    assert_typed "htq [$c]> "
    enter "q $c -af '40 +"
    enter "2'"
    assert_screen $'\n42\n'
    press C-d
    assert_screen 'ended with 0'
    assert_values 1 "$c" JobStatus
}

@test "the history lasts, and is private" {
    open_shell
    enter 'help quit'
    enter "help \\"
    enter select
    enter ' help use'
    assert_screen 'Usage: use'
    press C-d
    assert_screen 'ended with 0'
    close_terminal
    assert_equal "$(stat -c %a "state.$BATS_TEST_NUMBER"/htq{,/history})" $'700\n600'
    wait_until open_shell
    press Up Up
    assert_typed 'htq> help quit'
}

@test "long output is paged, and short output is not" {
    local c
    c=$(job)
    open_shell PAGER="sed -n 's/^ProcId/paged: &/p'"
    enter "q $c -af '\"ProcId\"'"
    assert_screen $'\nProcId\n'
    enter "q $c -long"
    assert_screen 'paged: ProcId = 0'
    refute screen_has 'ClusterId ='
}

@test "removing more than is named one by one needs a yes" {
    local c
    c=$(job 'queue 3')
    open_shell
    enter "qctl rm $c.0"
    assert_screen "Job $c.0 marked for removal"
    enter "qctl rm $c"
    assert_typed "Remove 2 jobs of $USER1? [y/N] "
    press C-c
    assert_screen 'nothing was changed'
    assert_values 1 "$c.1" JobStatus
    enter "qctl rm $c"
    assert_typed "Remove 2 jobs of $USER1? [y/N] "
    enter y
    assert_screen "All jobs in cluster $c have been marked for removal"
}

@test "Ctrl-C in the middle of an edit changes nothing, and keeps the prompt" {
    local c
    c=$(job 'queue 400')
    # shellcheck disable=SC2317
    session() {
        open_shell
        enter "qedit $c.0-299 JobPrio 9 -yes"
        wait_until test -e stalled
        press C-c
        assert_screen cancelled
        touch resume
        assert_typed 'htq> '
        enter "q $c.0 -af '\"prio\"' JobPrio"
        assert_screen 'prio 0'
    }
    through_proxy run write:8 "touch stalled; $UNTIL_RESUMED" -- session
    assert_equal "$(values "$c" JobPrio | sort -u)" 0
}

@test "a slow command shows a line of progress, which its output erases" {
    local c
    c=$(job)
    rm -f resume
    # shellcheck disable=SC2317
    session() {
        open_terminal qctl hold "$c.0"
        assert_typed 'Reading the jobs...'
        touch resume
        assert_screen 'ended with 0'
        assert_equal "$(screen | head -n 1)" "Job $c.0 held"
    }
    through_proxy run 1:2 "$UNTIL_RESUMED" -- session
}
