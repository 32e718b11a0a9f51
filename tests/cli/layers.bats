#!/usr/bin/env bats
# The rules of docs/architecture.md.

load helpers

setup_file() {
    start_without_pool
}

root=$BATS_TEST_DIRNAME/../..

@test "each folder of the library uses only the folders that the docs allow" {
    local folder allowed symbols=$SCRATCH/symbols
    for folder in "$HTQ_BUILD"/obj/libqueue/*; do
        nm --defined-only --extern-only "$folder"/*.o | awk -v f="${folder##*/}" 'NF == 3 { print $3, f }'
    done | sort >"$symbols"
    for folder in "$root"/libqueue/*; do
        folder=${folder##*/}
        [[ $folder != include ]] || continue
        allowed=$(grep "^| \`$folder\` |" "$root/docs/architecture.md" | cut -d '|' -f 4)
        run -0 bash -c "nm --undefined-only '$HTQ_BUILD/obj/libqueue/$folder'/*.o | awk '{ print \$2 }' | sort -u |
            join - '$symbols' | cut -d ' ' -f 2 | sort -u"
        for used in "${lines[@]}"; do
            [[ "$allowed \`util\` \`$folder\`" == *"\`$used\`"* ]] || fail "$folder uses $used"
        done
    done
    assert [ -s "$symbols" ]
}

@test "the library never prints or exits, and keeps to its prefix" {
    run -0 nm --undefined-only "$HTQ_BUILD/libqueue.a"
    assert_line --regexp ' U malloc$'
    refute_line --regexp ' U (_?exit|abort|stdout|stderr|(__)?printf(_chk)?|puts|perror|__assert_fail)$'
    run -0 nm --defined-only --extern-only --format=just-symbols "$HTQ_BUILD/libqueue.a"
    assert_equal "$(grep -vE '^(lq_|__odr_asan|$)|\.o:$' <<<"$output")" ''
}

@test "the programs load only the libraries that start quickly" {
    local program
    for program in "$HTQ_BUILD"/bin/*; do
        run -0 bash -c "readelf -d '$program' | sed -n 's/.*NEEDED.*\[lib\([^.]*\)\..*/\1/p'"
        assert_line c
        [[ $program != */qshell ]] || output=$(grep -vx readline <<<"$output")
        assert_equal "$(grep -vxE 'c|m|crypto|pcre2-8|cjson|expat|asan|ubsan' <<<"$output")" ''
    done
}
