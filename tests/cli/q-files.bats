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
    refused 2 '-af needs at least one' -af -long
    refused 2 '-af: bad expression "1 +"' -af Owner '1 +'
    refused 2 "'x' is not a modifier" -af:x Owner
    refused 2 '"yaml" is not a form' -long:yaml
    refused 2 '"yaml" is not a form' -jobads:yaml values.ads -long
    refused 2 'either -json or -xml' -json -xml
    refused 2 'bad constraint' -constraint 'true) || (true' -long
    refused 2 '12.3.4' 12.3.4 -long
    refused 2 'at least one name' -attributes , -long
    refused 2 'only once' -jobads a -jobads b -long
    refused 2 'cannot both read standard input' -jobids - -jobads - -long <<<1
    refused 2 '-nonsense is not an option' -nonsense
}

@test "stock's abbreviations keep their meaning" {
    lists_as_stock -j values.ads -c 'ProcId > 0' -al -l -at Owner
    lists_as_stock -job values.ads -js --attributes Owner
    lists_as_stock --jobads values.ads -all-users -autof:j Owner
    for pair in u:userlog dry:dry-run prof:profile D:D; do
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

@test "wide ids, long names and large sizes get room" {
    printf 'ClusterId = %s\nProcId = %s\nOwner = "%s"\nImageSize = %s\nJobStatus = %s\nJobUniverse = 5\nQDate = 1700000000\nCmd = "/a/b"\nRemoteUserCpu = 90000.0\nServerTime = 1700000100\nShadowBday = 1700000000\n%s\n\n' \
        9 0 ann 100 2 'TransferringInput = true' 123456 12345 an_owner_with_a_very_long_name 99000000 6 'TransferQueued = true' \
        7 1 bob 0 7 'Arguments = "x  y"' 8 1 bob 0 1 'JobCoolDownExpiration = 9999999999' >wide.ads
    for view in -batch -nobatch '-nobatch -wide:100' '-nobatch -wide:85' '-nobatch -dag -wide:90' -run -idle '-batch -wide:75'; do
        # shellcheck disable=SC2086 # several words
        lists_as_stock -jobads wide.ads $view
    done
    # Stock cuts the ids short with -cputime, and a size of five digits where nothing else is wide.
    run -0 q -jobads wide.ads -nobatch -cputime 123456
    assert_line --index 2 --regexp '^123456\.12345 .* 1\+01:00:00 q> .* 96679\.7 b$'
    run -0 q -jobads - -nobatch <<<$'ClusterId = 1\nProcId = 0\nMemoryUsage = 12345'
    assert_line --index 2 --partial ' 12345.0'
}

@test "grid jobs are described as stock describes them" {
    printf 'ClusterId = %s\nProcId = 0\nOwner = "ann"\nJobUniverse = 9\nJobStatus = 2\nCmd = "x"\nGridResource = "%s"\nGridJobId = "%s"\nGridJobStatus = %s\n\n' \
        1 'condor s@far.test cm.test:9618' 'condor s@far.test cm.test 7.0' 2 2 'batch slurm' 'batch slurm 20/1' '"IDLE"' \
        3 'ec2 https://ec2.test/x' 'ec2 https://ec2.test/ key i-12' 77 4 'arc https://ce.test:443/arex a b' 'arc https://ce.test/j/1' 5 >grid.ads
    for view in -grid -grid:ec2 -run; do
        lists_as_stock -jobads grid.ads "$view"
    done
}

@test "a DAG that is its own parent, or very deep, is still listed" {
    awk 'BEGIN { for (i = 1; i <= 20000; i++)
        printf "ClusterId = %d\nProcId = 0\nOwner = \"a\"\nJobStatus = 1\nDAGManJobId = %d\nDAGNodeName = \"n\"\n\n", i, i - (i > 1) }' >deep.ads
    run -0 q -jobads deep.ads
    assert_line --index 2 --regexp ' 20000 +_ 1\.0 \.\.\. 20000\.0$'
    assert_equal "$(q -jobads deep.ads -dag -nobatch | grep -c '^ *[0-9]*\.0 ')" 20000
}

@test "a format is never handed to printf as it came" {
    run -0 q -jobads values.ads 12 -format '%n%s|' Owner -format '%*d|' ProcId -format '%d|' Huge -format '\101\x42%s' Owner
    assert_output "%n%s|%*d|$(q -jobads values.ads 12 -af Huge)|ABann"
    refused 2 'has a second %' -jobads values.ads -format '%s %s' Owner
    refused 2 'wider than 10000' -jobads values.ads -format '%99999999999999999999d' ProcId
    refused 2 'needs a format and an expression' -format %d
}

@test "a print format is read as people save it" {
    printf '%s\n' '# ids' 'SELECT NOTITLE' ' ClusterId AS ID # the cluster' " Owner \\" ' WIDTH -6' 'WHERE ClusterId > 0' 'AND ProcId != 9' \
        'GROUP BY Owner DESCENDING' >clean.cpf
    run -0 q -jobads values.ads -pr clean.cpf
    assert_output $'ID Owner \n3  bob   \n12 ann   '
    { printf '\xef\xbb\xbf' && sed 's/^ /\t/; s/$/\r/' clean.cpf | head -c -2; } >saved.cpf
    q -jobads values.ads -pr - <saved.cpf | diff - <(q -jobads values.ads -pr clean.cpf)
    tr '\n' '\r' <clean.cpf >old.cpf
    refused 2 'CR alone' -jobads values.ads -pr old.cpf
}

@test "a bad print format gives its name and line" {
    local line message
    while IFS=: read -r line message; do
        printf 'SELECT\n\n%s\n' "$line" >bad.cpf
        refused 2 "bad.cpf, line 3: $message" -jobads values.ads -pr bad.cpf
    done <<'END'
Owner + AS X:bad expression "Owner +"
Owner PRINTAS NOPE:there is no function NOPE
Owner WIDTH wide:WIDTH takes AUTO or a number
Owner WIDTH 10001:WIDTH takes AUTO or a number up to 10000
Owner OR x:OR takes
Owner AS:AS needs a word
WHERE true) || (true:bad constraint
GROUP BY 1 +:bad expression to sort by
JOIN Machine:cannot JOIN
END
    refused 2 'no column' -jobads values.ads -pr /dev/null
    refused 2 'needs 9 columns' -jobads values.ads -pr <(echo Owner) -batch
    run -0 --separate-stderr q -jobads values.ads 12 -pr - <<<$'SELECT BARE\nOwner AS X WDITH'
    assert_output ann
    # shellcheck disable=SC2154 # set by run
    assert_equal "$stderr" 'q: warning: standard input, line 2: WDITH means nothing here'
}

@test "options that contradict each other are refused" {
    refused 2 'one of -run, -idle and -hold' -run -hold
    refused 2 'cannot go with -af' -batch -af Owner
    refused 2 'use -aaf' -jobads values.ads -pr x -af Owner
    refused 2 '-aaf adds to a table' -jobads values.ads -long -aaf Owner
    refused 2 'either -currentrun or' -currentrun -cumulative-time
    refused 2 '-submitter cannot go with' -submitter a -global
    refused 2 'not a hold code' -hold:memory
    refused 2 'a number above 0' -limit 0
    refused 2 'goes with -better-analyze' -machine x
}

@test "text from ads stays text in every view" {
    local text='"%n\033[2J\nforged\t\302\233"'
    echo "[ ClusterId = 1; ProcId = 0; JobStatus = 5; JobUniverse = 9; DAGManJobId = 9; TransferQueued = true; Owner = $text;
        JobBatchName = $text; HoldReason = $text; Cmd = $text; Args = $text; DAGNodeName = $text; GridResource = $text;
        GridJobId = $text; JobPrio = $text; BytesSent = $text ]" >hostile.ads
    for view in -batch -progress -nobatch '-dag -nobatch' -hold -hold-codes -usage -io -grid '-af:h Owner' '-aaf Cmd'; do
        NO_COLOR=1 run -0 script -qec "stty cols 300; q -jobads hostile.ads $view" /dev/null
        assert_output --partial '%n\x1b[2J'
        refute_output --regexp $'\033|\t|\302\233|\nforged'
    done
}

@test "a closed pipe ends the listing quietly" {
    awk 'BEGIN { for (i = 0; i < 9000; i++) printf "ClusterId = 1\nProcId = %d\n\n", i }' >many.ads
    for pipe_signal in - ''; do
        # shellcheck disable=SC2016 # for the inner shell
        run -0 bash -c 'trap "$1" PIPE; q -jobads many.ads -nobatch | head -c 1 >/dev/null' - "$pipe_signal"
        assert_output ''
    done
}
