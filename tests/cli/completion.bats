#!/usr/bin/env bats
# Completion: the engine against a real pool, and then the three shells that use it.
# shellcheck disable=SC2016 # backquotes and $(...) are text here

load helpers
load qedit
load terminal

setup_file() {
    start_pool -d 'collector schedd startd'
    {
        job "batch_name = first batch" '+Project = "a b"' '+Nasty = "it'\''s $(DOLLAR)(touch x) !"' 'requirements = false' 'queue 12'
        job $'batch_name = \e[31m`touch x`' 'requirements = false' 'queue 300'
        submit_as "$USER2" '+OnlyTheirs = 1' 'requirements = false' queue
    } >/dev/null
    as_user1 condor_rm 1.10 >/dev/null
    mkdir 'my folder'
    touch 'my folder/job1 1.ads'
    printf '%s\n' 'ClusterId = 1' 'ProcId = 0' 'Chosen = true' >'my folder/job1 0.ads'
    wait_until has_jobs 1 11
    wait_until has_ads
}

has_ads() {
    [[ -n $(condor_status -schedd -af Name) && -n $(condor_status -af Name) ]]
}

teardown() {
    close_terminal
    assert_no_sanitizer_report
}

# offers LINE EXPECTED...: the texts that may stand for the line's last word.
offers() {
    run -0 as_user1 "${1%% *}" --complete "$1" "${1##* }"
    assert_equal "$(cut -f 2 <<<"$output")" "$(printf '%s\n' "${@:2}")"
}

@test "options, verbs and choices come from the command's table" {
    offers 'qctl r' release rm
    offers 'qctl -name x h' hold
    offers 'qctl rm -he' -held -held-for -help
    offers 'qctl rm --dr' --dry-run
    offers 'qctl rm -tr'
    offers 'qctl rm -held-for ' disk memory
    offers 'qctl rm -reason '
}

@test "job ids are those in the queue, with their batch names" {
    offers 'qctl hold 3' 3
    offers 'qctl hold 1.1' 1.1 1.11
    offers 'qctl hold -jobids 1.0,2.29' 1.0,2.29 1.0,2.29{0..9}
    offers 'qctl hold 9.'
    offers 'qctl hold 2.' 2.{0..49} 2.{250..299} 2.
    run -0 as_user1 qctl --complete 'qctl hold ' ''
    assert_line $'.1  (first batch)\t1'
    refute_output --partial $'\e'
}

@test "owners, schedds and machines are the pool's" {
    offers "q ${USER2:0:2}" "$USER2"
    offers 'q -name ' "$(condor_status -schedd -af Name)"
    offers 'qslots ' "$(condor_status -af Machine | sort -u)"
}

@test "attributes are those of the selected jobs, in any case and inside expressions" {
    offers 'q 3 -af ProcId onlyt' OnlyTheirs
    offers 'q 1 -af onlyt'
    offers "qedit $USER2 OnlyT" OnlyTheirs
    offers "q 1 -constraint 'ProcId>1&&proj" "'ProcId>1&&Project"
    offers "q 1 -constraint 'Cmd==\"Proj"
    offers "qedit 1 Requirements 'TARGET.totalcp" "'TARGET.TotalCpus"
    offers 'qslots -constraint totalcp' TotalCpus
}

@test "keywords and files are offered together" {
    offers 'qedit 1 request_cp' request_cpus
    offers 'submit request_cp' request_cpus=
    offers 'submit my\ folder/j' "folder/j'ob1 0.ads'" "folder/j'ob1 1.ads'"
}

@test "a value is the present one, and stays one word" {
    local word
    offers 'qedit 1 request_cpus ' 1
    offers 'qedit 1.3 JobPrio=' JobPrio=0
    for word in '' "'" '"'; do
        run -0 as_user1 qedit --complete "qedit 1 Nasty $word" ''
        assert_equal "$(eval "echo $word${output#*$'\t'}$word")" "$(values 1.0 Nasty)"
    done
    assert [ ! -e x ]
}

@test "-undo offers the journal's entries" {
    qedit 2.0 Marked 1
    run -0 as_user1 qedit --complete 'qedit -undo ' ''
    assert_output --regexp $'^\\.1  \\(.*Marked.*\\)\t1$'
}

@test "a pool that is down or silent gives nothing, and no message" {
    _CONDOR_SCHEDD_HOST="<127.0.0.1:$POOL_PORT?sock=absent>" offers 'q 1'
    stalled() {
        offers 'q 1'
        touch resume
    }
    # Without its own limit, completion would wait as long as the proxy does.
    _CONDOR_Q_QUERY_TIMEOUT=3600 through_proxy run 1:2 "$UNTIL_RESUMED" -- stalled
}

completes_at() {
    assert_completes "$1" qctl\ rel 'qctl release '
    assert_completes "$1" 'qedit 1.11' 'qedit 1.11 '
    assert_completes "$1" "q 1 -constraint 'ProcId > 1 && proj" "q 1 -constraint 'ProcId > 1 && Project"
    assert_completes "$1" 'qedit 1 Project=' "qedit 1 Project='\"a b\"' "
    press C-u
    type_text 'q -af:l Chosen -jobads my'
    press Tab Tab 0 Tab Enter
    assert_screen 'Chosen = true'
    assert_completes "$1" 'qctl hold ' 'qctl hold '
    press Tab
    assert_screen '1  (first batch)'
    assert [ ! -e x ]
}

@test "qshell completes" {
    open_terminal qshell
    completes_at 'htq> '
    assert_completes 'htq> ' 'help sel' 'help select '
    press C-u
    enter 'select 3'
    assert_completes 'htq [3]> ' 'help; qedit onlyt' 'help; qedit OnlyTheirs '
}

@test "bash completes" {
    install -m 644 "$HTQ_BUILD/completions/htq.bash" .
    open_terminal env PS1='% ' bash --norc
    enter 'source htq.bash'
    completes_at '% '
}

@test "zsh completes" {
    install -D -m 644 "$HTQ_BUILD/completions/htq.zsh" functions/_htq
    open_terminal env PS1='%% ' zsh -f
    # shellcheck disable=SC2016
    enter 'bindkey -e; fpath=($PWD/functions $fpath); autoload -U compinit; compinit -u -D; unsetopt auto_menu; echo $((6 * 7))'
    assert_screen 42
    completes_at '% '
}
