#!/usr/bin/env bats
# q on files of ads, which needs no pool.

load helpers
load compare

setup_file() {
    start_without_pool
    cp "$BATS_TEST_DIRNAME/../fixtures/values.ads" .
    export TZ=America/Chicago
}

@test "every form is printed as stock prints it" {
    for form in -long -long:{long,auto,new,newl,json,jsonl,xml} -json -xml; do
        lists_as_stock -jobads values.ads "$form"
        lists_as_stock -jobads values.ads "$form" -attributes 'whole,Nested  Nope'
    done
    lists_as_stock -jobads values.ads -long -af Sum 'Half + Whole'
    lists_as_stock -jobads values.ads -json -long
}

@test "each form that stock writes is recognised, and read as stock reads it" {
    for form in long new newl json jsonl xml; do
        condor_q -jobads values.ads "-long:$form" >"$form.ads"
        condor_q "-jobads:$form" "$form.ads" -long:new >expected
        q -jobads "$form.ads" -long:new | diff expected -
        q "-jobads:$form" - -long:new <"$form.ads" | diff expected -
    done
}

@test "values survive a trip through all four forms" {
    # JSON and XML turn a relative time into its seconds.
    grep -v '^Span' values.ads >start.ads
    q -jobads start.ads -long:new | q -jobads - -json | q -jobads - -xml | q -jobads - -long >end.ads
    condor_q -jobads start.ads -long | diff - end.ads
}

@test "strings and names that the long form cannot hold survive the other forms" {
    cat >odd.ads <<'END'
[ 'odd "name" <&>' = { "line\nbreak\033", "ends\\", "\\\"" }; Plain = "\r\t" ]
END
    q -jobads odd.ads -json | jq -e '.[0]["odd \"name\" <&>"] == ["line\nbreak\u001b", "ends\\", "\\\""]'
    lists_as_stock -jobads odd.ads -json
    q -jobads odd.ads -json | q -jobads - -xml | q -jobads - -long:newl >end.ads
    condor_q -jobads odd.ads -long:newl | diff - end.ads
}

@test "what -af:lrng and condor_submit -dump write can be read" {
    condor_q -jobads values.ads -af:lrng ClusterId ProcId Formula Text Folder >columns.ads
    lists_as_stock -jobads columns.ads -long
    # shellcheck disable=SC2016 # a macro of submit
    printf '%s\n' 'executable = /bin/true' 'arguments = $(Process)' 'queue 3' >job.sub
    local ordinary=()
    ((EUID != 0)) || ordinary=(setpriv --reuid "$USER1" --regid "$USER1" --clear-groups)
    "${ordinary[@]}" condor_submit job.sub -dump - >dump.ads
    lists_as_stock -jobads dump.ads -long
}

@test "each modifier of -af, alone and combined" {
    local columns=(Owner Text Folder Empty Huge Half Whole Tiny Infinite Flag Broken List Nested Formula sum Moment Span
        Nope MY.Owner Nested.zz 'Sum * 2' '"text"' 'eval("Owner")' ClaimId)
    for modifiers in '' j l h V r o ',' t n g lrng jh jlh hV hr 'h,' ht hn hg gt tg ',n' 'n,' jlV 'jl,t' rV; do
        lists_as_stock -jobads values.ads "-af:$modifiers" "${columns[@]}"
    done
    for modifiers in T Y hT hY lT jlY TY VT 'Y,'; do
        lists_as_stock -jobads values.ads "-af:$modifiers" QDate Negative Half Flag Owner Nope Span
    done
}

@test "several -af options, and words after them" {
    lists_as_stock -jobads values.ads -af:j, Owner -af:lV Owner -autoformat:rt Sum
    lists_as_stock -jobads values.ads -af:h Owner -af:j Sum '1 + 2 + 3 + 4 + 5 + 6'
    lists_as_stock -af Owner - 3 -jobads values.ads
    lists_as_stock -jobads values.ads -af Owner -attributes Sum
}

@test "selection from a file" {
    for selection in 3 3.9 '3.9 12' ann 'bob 12' '3 -constraint ProcId>9' 'ann bob -const Sum<0 -const QDate>0' \
        '-constraint Negative' -allusers; do
        # shellcheck disable=SC2086 # several words
        lists_as_stock -jobads values.ads $selection -af:j Owner
    done
    run q -jobads values.ads 3.0-9 -jobids - -af:j Owner <<<12.0
    assert_output $'3.9 Ann\n12.0 ann'
}

@test "an empty listing is a whole document" {
    for form in -long -long:new -long:jsonl -xml '-af:jh Owner'; do
        # shellcheck disable=SC2086 # several words
        same_as_stock -jobads values.ads 99 $form
    done
    run -0 q -jobads values.ads 99 -json
    assert_output '[]'
    run -0 q -jobads - -json <<<'[]'
    assert_output '[]'
}

@test "where stock is wrong or silent" {
    run -0 q -jobads values.ads 12 -af:l 'Negative % 2'
    assert_output 'Negative % 2 = -1'
    TZ=UTC run -0 q -jobads values.ads 12 -af:Y Moment
    assert_output ' 1/2  02:04'
    run -0 q -jobads values.ads 3.10 -af Owner -af:h ProcId
    assert_output $' ProcId\nbob 10    '
    run -0 q -jobads - -af A <<<$'A = 1\n\nClusterId = 1\nProcId = 0\nA = 2\n\nA = 3\n\nClusterId = 1\nProcId = 0\nA = 4'
    assert_output $'2\n4\n1\n3'
    printf 'A = "\xff"\n' | q -jobads - -json | iconv -f UTF-8 -t UTF-8 | jq -e '.[0].A == "\ufffd"'
}

@test "no configuration is needed" {
    CONDOR_CONFIG=/nonexistent run -0 q -jobads values.ads 3.9 -af Owner
    assert_output Ann
}

@test "a bad file gives its name and line, and no listing" {
    printf 'ClusterId = 1\nProcId = 0\n\nClusterId = 2\nRequestMemory = 4096 extra\n' >bad.ads
    refused 2 'bad.ads, line 5: RequestMemory' -jobads bad.ads -long
    q -jobads values.ads -json | head -n 20 >cut.json
    refused 2 'but the file ends' -jobads cut.json -long
    refused 2 'values.ads, line 2' -jobads:json values.ads -long
    refused 2 'cannot read nowhere: No such file' -jobads nowhere -long
    refused 2 'cannot read .: Is a directory' -jobads . -long
    iconv -f UTF-8 -t UTF-16 values.ads >wide.ads
    refused 2 'save it as UTF-8' -jobads wide.ads -long
}

@test "bad command lines are refused with their cause" {
    refused 2 '-af ATTRIBUTE..., -long, -json or -xml' 12
    refused 2 '-af needs at least one' -af -long
    refused 2 'bad -af expression "1 +"' -af Owner '1 +'
    refused 2 "'x' is not a modifier" -af:x Owner
    refused 2 '"yaml" is not a form' -long:yaml
    refused 2 '"yaml" is not a form' -jobads:yaml values.ads -long
    refused 2 'either -json or -xml' -json -xml
    refused 2 'bad constraint' -constraint 'true) || (true' -long
    refused 2 '12.3.4' 12.3.4 -long
    refused 2 'at least one name' -attributes , -long
    refused 2 'only once' -name a -name b -long
    refused 2 'cannot both read standard input' -jobids - -jobads - -long <<<1
    refused 2 '-nonsense is not an option' -nonsense
}

@test "stock's abbreviations keep their meaning" {
    lists_as_stock -j values.ads -c 'ProcId > 0' -al -l -at Owner
    lists_as_stock -job values.ads -js --attributes Owner
    lists_as_stock --jobads values.ads -all-users -autof:j Owner
    for pair in a:address au:autocluster auto:autocluster an:analyze be:better-analyze d:direct \
        f:format g:global gr:group-by ho:hold jobse:jobset lim:limit pr:print-format r:run s:submitter; do
        refused 2 "-${pair#*:} is an option of the stock tool" "-${pair%:*}"
    done
    run -0 q -v
    assert_output --partial '(htq)'
}

@test "every option in stock's help is ours or refused by name" {
    local options
    options=$(condor_q -help | grep -oE '^\s+-[a-z][-a-z]+' | sort -u)
    (($(wc -l <<<"$options") > 30))
    for option in $options; do
        q "$option" >ours.out 2>&1 || true
        [[ $(<ours.out) != *'is not an option'* ]] || fail "$option is unknown"
    done
}

@test "control characters reach a terminal spelled out, and JSON stays JSON there" {
    printf 'Name = "a\033[31m\177\302\233b"\n' >hostile.ads
    run -0 script -qec 'q -jobads hostile.ads -af Name; q -jobads hostile.ads -long' /dev/null
    assert_line --index 0 $'a\\x1b[31m\\x7f\\x9bb\r'
    refute_output --partial $'\033'
    script -qec 'q -jobads hostile.ads -json' /dev/null | jq -e '.[0].Name == "a\u001b[31m\u007f\u009bb"'
    lists_as_stock -jobads hostile.ads -af Name
}

@test "a full disk is an error" {
    run -1 bash -c 'q -jobads values.ads -long >/dev/full'
    assert_output --partial 'cannot write the output'
}
