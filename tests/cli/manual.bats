#!/usr/bin/env bats
# The manual and -help agree with the programs.

load helpers

setup_file() {
    start_without_pool
}

# The options of a page's lists, outside a section on the shell's own commands.
documented() {
    awk '/^\.Sh/ { skip = $2 == "COMMANDS" }
        !skip && /^\.It / { for (i = 2; i < NF; i++) if ($i == "Fl") print $(i + 1) }' "$1" |
        sed 's/\\&//g; s/\\-/-/g; s/:.*//' | sort -u
}

@test "every option is in its man page, and the other way round" {
    local program name differences=''
    for program in "$HTQ_BUILD"/bin/*; do
        name=${program##*/}
        run -0 "$program" --list-options
        assert_line version
        differences+=$(diff <(sort -u <<<"$output") <(documented "$HTQ_BUILD/man/$name.1") |
            sed -n "s/^< /$name.1 lacks -/p; s/^> /$name lacks -/p" | tr '\n' ';')
    done
    assert_equal "$differences" ''
}

@test "every page has examples, and no name left to fill in" {
    local page
    for page in "$HTQ_BUILD"/man/*; do
        assert grep -q '^\.Sh EXAMPLES' "$page"
        run -1 grep -E '@(q[a-z]*|submit|better-analyze)@' "$page"
    done
}

@test "-help fits two screens, and a usage error is a cause and a hint" {
    local program name
    for program in "$HTQ_BUILD"/bin/*; do
        name=${program##*/}
        run -0 "$program" -help
        ((${#lines[@]} <= 80)) || fail "$name -help has ${#lines[@]} lines"
        run -0 "$program" -version
        assert_output --regexp "^$name \\(htq\\) [0-9.]+\$"
        run -2 "$program" -zzz
        assert_output "$name: -zzz is not an option"$'\n'"Try: $name -help"
    done
}
