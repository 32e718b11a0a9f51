#!/usr/bin/env bats
# Input that is endless, too deep or refers to itself, through the commands, under caps on memory and time.
# shellcheck disable=SC2016 # the $(...) are HTCondor's macros

load helpers
load analysis

setup_file() {
    start_without_pool
    slot e 8 8192 >slot.ads
}

# repeat COUNT FORMAT: the format may use the number of its turn, and then twice the number before.
repeat() {
    awk -v count="$1" -v format="$2" 'BEGIN { for (i = 1; i <= count; i++) printf format, i, i - 1, i - 1 }'
}

# ends STATUS TEXT COMMAND: within 20 seconds of processor time and 1.5 GB, even under the sanitizers.
ends() {
    local caps='ulimit -t 20'
    # ASan reserves terabytes of addresses, so it has to watch the memory itself.
    grep -q __asan_init "$HTQ_RUN/bin/q" || caps+=' -v 1500000'
    ASAN_OPTIONS+=:hard_rss_limit_mb=1500 run "-$1" bash -c "$caps; $3"
    assert_output --partial "$2"
}

# submits TEXT: the lines on standard input are refused so.
submits() {
    { echo 'executable = /bin/true' && cat && echo queue; } >job.sub
    ends 2 "$1" 'submit -dump - job.sub'
}

# configures TEXT: the same as configuration, in which the setting `arguments` is read.
configures() {
    { cat && echo 'SCHEDD_HOST = $(arguments)'; } >config
    ends 2 "$1" 'CONDOR_CONFIG=config q'
}

@test "macros that refer to themselves, double or nest are refused with their place" {
    local reader
    for reader in submits configures; do
        "$reader" 'a refers to itself through b' < <(printf '%s\n' 'a = $(b)' 'b = $(a)' 'arguments = $(a)')
        "$reader" 'too many steps' < <(echo 'a0 =' && repeat 80 'a%d = $(a%d)$(a%d)\n' && echo 'arguments = $(a80)')
        "$reader" 'limit of 1 MiB' < <(echo 'a = x' && repeat 80 'a = $(a)$(a)\n')
        "$reader" 'more than 100 deep' < <(repeat 101 'a%d = $(a%d)\n' && echo 'arguments = $(a101)')
        "$reader" 'more than 63 deep' < <(repeat 64 'if true\n')
        "$reader" 'limit of 1 MiB' < <(printf 'a = ' && repeat 110000 0123456789 && echo)
    done
    repeat 90 'a%d = $(a%d)\n' >job.sub
    ends 0 'Args="x"' 'submit -dump - a0=x executable=/bin/true job.sub -a "arguments = \$(a90)" -queue 1'
}

@test "includes that repeat, double or never end are refused" {
    local reader i
    echo 'include : self' >self
    for i in {1..18}; do repeat 2 "include : twice$((i - 1))\n" >"twice$i"; done
    : >twice0
    for reader in submits configures; do
        "$reader" 'does a file include itself?' <<<'include : self'
        "$reader" '10000' <<<'include : twice18'
        "$reader" 'longer than the limit' <<<'include command : yes'
    done
}

@test "attributes that refer to themselves or double, and runaway patterns, give a value" {
    local attributes
    for attributes in 'A80 = A80 + eval("A80")' \
        "$(echo 'A0 = 1' && repeat 80 'A%d = A%d + A%d\n')" \
        "$(echo 'A0 = "x"' && repeat 80 'A%d = strcat(A%d, A%d)\n')" \
        "$(repeat 2000 'B%d = B%d\n' && echo 'A80 = B2000')" \
        "A80 = regexp(\"(a+)+\$\", \"$(repeat 60 a)b\")" \
        "A80 = regexp(\"(a|aa)*c\$\", \"$(repeat 20000 a)cb\")"; do
        job 1.0 A80 '' "$attributes" >job.ads
        ends 0 '' 'q -jobads job.ads -af A80'
        assert_output --regexp '^(error|undefined)$'
        ends 0 '1.0 can never run' 'better-analyze -jobads job.ads -slotads slot.ads'
    done
}

@test "deep expressions are refused wherever they are given, and long chains are not" {
    local deep
    deep=$(repeat 200 '(')1$(repeat 200 ')')
    job 1.0 '' '' >job.ads
    ends 2 'nested too deep' "q -jobads job.ads -constraint '$deep'"
    ends 2 'nested too deep' "q -jobads job.ads -af '$(repeat 600 '!')1'"
    ends 2 'nested too deep' "qedit 1.0 Foo '$deep'"
    ends 2 'nested too deep' "echo '[ A = $deep ]' | q -jobads -"
    submits 'nested too deep' <<<"requirements = $deep"
    job 1.0 '' '' "Sum = 0$(repeat 100000 ' + 1')" >job.ads
    ends 0 100000 'q -jobads job.ads -af Sum'
}

@test "an endless ad, value or nesting is refused in each form" {
    local start again text
    while IFS='|' read -r start again text; do
        ends 2 "$text" "{ printf '$start'; yes '$again'; } | q -jobads -"
    done <<'END'
|A = 1|more than the limit of 1048576 attributes
[|A = 1;|more than the limit of 1048576 attributes
[ A = |100000000 +|an attribute is longer than the limit
[{ "A": |[[[[[[[[[[|an attribute is longer than the limit
<classads><c><a n="A"><s>|0123456789|an attribute is longer than the limit
<classads><c><a n="A">|<l>|deeper than the limit of 100
END
    ends 2 'an attribute is longer than the limit' 'tr "\0" x </dev/zero | q -jobads -'
    ends 2 'deeper than the limit of 100' "echo '{ \"A\": $(repeat 101 '[')$(repeat 101 ']') }' | q -jobads -"
    ends 2 'cannot make declarations' "echo '<!DOCTYPE classads [ <!ENTITY a \"b\"> ]><classads/>' | q -jobads -"
}

@test "every other endless input is refused" {
    job 1.0 '' '' >job.ads
    ends 2 'longer than the limit' 'yes | submit -dump - -'
    ends 2 'limit of 1 MiB' 'head -c 2000000 /dev/zero | tr "\0" x >items; submit -dump - executable=/bin/true -queue "from items"'
    ends 2 'out of range' 'submit -dump - executable=/bin/true -queue 2147483647'
    ends 2 'longer than the limit' 'yes 1.0 | q -jobads job.ads -jobids -'
    ends 2 'longer than the limit' 'yes | q -jobads job.ads -print-format -'
    ends 2 'wider than 10000' 'q -jobads job.ads -format %999999999d ProcId'
    ends 2 'more than the limit' 'yes A=1 | qedit 1.0 -edits -'
    ends 2 'at most 16 MiB' 'head -c 17000000 /dev/zero | tr "\0" x >script; qshell script'
    ends 2 'over 1000 lines' '{ echo "q \""; yes; } | qshell'
}
