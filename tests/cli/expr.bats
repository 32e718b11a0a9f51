#!/usr/bin/env bats
# The ClassAd language against HTCondor 25's, on random expressions. HTQ_SEED picks other ones.

load helpers

setup_file() {
    start_without_pool
    # With the cache, HTCondor loses the scope of a list or an ad that is inside a formula.
    export _CONDOR_ENABLE_CLASSAD_CACHING=false
    export TZ=EST5EDT,M3.2.0,M11.1.0
}

# cases MODE COUNT: write them, and require that half are useful and that these reach everything.
cases() {
    cd "$BATS_TEST_TMPDIR" || return
    run -0 expr-cases "$1" "${HTQ_SEED:-1}" "$2"
    assert_output --regexp '^useful [0-9]+$'
    ((${output#useful } > $2 / 2))
}

# same_as FILE OPTION...: stock condor_q prints that file.
same_as() {
    "$(stock25 condor_q)" -jobads jobs "${@:2}" >stock
    run diff --text stock "$1"
    assert_equal "$(head -n 20 <<<"$output")" ''
}

@test "12,000 expressions have stock's values and stock's text" {
    cases alone 12000
    same_as texts -af:r ProcId E
    same_as values -af:V ProcId Plain Typed Indented
}

@test "4,000 expressions have stock's values in a match" {
    cases match 4000
    "$(stock25 condor_q)" -jobads jobs -slotads slot -analyze:summary >stock
    assert_equal "$(awk '/^1\./ && $2 != 1 { print $1 }' stock)" ''
    assert_equal "$(grep -c '^1\.' stock)" 4000
}

@test "damaged text that we accept means the same to stock" {
    cd "$BATS_TEST_TMPDIR"
    expr-cases typos "${HTQ_SEED:-1}" 8000
    same_as texts -af:r ProcId E
}

@test "we accept the deepest nesting that stock does, and no deeper" {
    local nest opening closing deepest count text
    cd "$BATS_TEST_TMPDIR"
    for nest in '( ) 165' '{ } 165' 'f( ) 165' '[a= ] 165' 'a[ ] 165' '! /**/ 497' 'a?b: /**/ 497' 'a?: /**/ 497'; do
        read -r opening closing deepest <<<"$nest"
        for count in "$deepest" $((deepest + 1)); do
            printf -v text '%*s' "$count" ''
            printf 'ClusterId = 1\nProcId = 0\nE = %s\n' "${text// /$opening}1${text// /$closing}" >./jobs
            run "$(stock25 condor_q)" -jobads jobs -af:r E
            if ((count == deepest)); then
                assert_output --partial 1
                assert_equal "$(q -jobads jobs -af:r E)" "$output"
            else
                refute_output --partial 1
                run -2 q -jobads jobs -af:r E
                assert_output --partial 'nested too deeply'
            fi
        done
    done
}
