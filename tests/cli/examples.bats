#!/usr/bin/env bats
# Run the ```console blocks of the README and the recipes. docs/testing.md gives the convention.
# shellcheck disable=SC2016 # backquotes and $(...) are text here

load helpers

setup_file() {
    :
}

teardown_file() {
    :
}

setup() {
    start_pool -d 'collector schedd'
    who=alice
}

teardown() {
    stop_pool
    assert_no_sanitizer_report
}

account() {
    case $1 in
    alice) echo "$USER1" ;;
    bob) echo "$USER2" ;;
    esac
}

# These three are for a page's setup blocks.
become() {
    who=$1
}

admin() {
    as_admin "$@"
}

# jobs USER CLUSTER LINE...: clusters below it are used up first.
jobs() {
    local user
    user=$(account "$1")
    while ((${last_cluster:=0} + 1 < $2)); do
        last_cluster=$(submit_as "$user" 'hold = true' queue) || return
        as_admin condor_rm "$last_cluster" >/dev/null
    done
    [[ ${*: -1} == queue* ]] || set -- "$@" queue
    last_cluster=$(submit_as "$user" "${@:3}")
    assert_equal "$last_cluster" "$2"
    wait_until has_no_removed_job
}

has_no_removed_job() {
    [[ -z $(condor_q -allusers -constraint 'JobStatus == 3' -af ClusterId) ]]
}

# A pattern for bash: "..." is any text within a line, or alone on its line any lines.
pattern_for() {
    local line any=$'*([^\n])'
    while IFS= read -r line; do
        if [[ $line == ... ]]; then
            printf '*'
        else
            # shellcheck disable=SC2001
            line=$(sed 's/[][\\*?+@!()|]/\\&/g' <<<"$line")
            printf '%s\n' "${line//.../$any}"
        fi
    done
}

# check_example COMMAND OUTPUT
check_example() {
    local wanted=0 as=(as_user "$(account "$who")") pattern
    [[ $who != admin ]] || as=(as_admin XDG_STATE_HOME="$SCRATCH/admin")
    [[ ! $1 =~ \#\ exit\ ([0-9]+)$ ]] || wanted=${BASH_REMATCH[1]}
    run "${as[@]}" bash -c "umask 0; $(sed -E "s/\\balice\\b/$USER1/g; s/\\bbob\\b/$USER2/g" <<<"$1")" </dev/null
    output=$(sed -E "s/\\b$USER1\\b/alice/g; s/\\b$USER2\\b/bob/g; s/ +\$//" <<<"$output")
    pattern=$(printf '%s' "$2" | pattern_for && echo $)
    # shellcheck disable=SC2053
    [[ $status == "$wanted" && ${output:+$output$'\n'}$ == $pattern ]] ||
        fail "\$ $1"$'\n'"should end with $wanted and print:"$'\n'"$2but ended with $status and printed:"$'\n'"$output"
    checked=$((checked + 1))
}

check_page() {
    local line within='' command='' text=''
    checked=0
    while IFS= read -r -u 4 line; do
        if [[ $within == '```console' && -n $command && ($line == '$ '* || $line == '```') ]]; then
            check_example "$command" "$text"
        fi
        case $within:$line in
        ':```console' | ':<!-- setup') within=$line command='' text='' ;;
        '<!-- setup:-->')
            eval "$text"
            within=''
            ;;
        '```console:```') within='' ;;
        '```console:$ '*) command=${line#\$ } text='' ;;
        :*) ;;
        *) if [[ $command == *\\ ]]; then command+=$'\n'$line; else text+=$line$'\n'; fi ;;
        esac
    done 4<"$BATS_TEST_DIRNAME/../../$1"
    assert_equal "$within" ''
    assert [ "$checked" -gt 0 ]
}

@test "the README's examples print what it shows" {
    check_page README.md
}

@test "the recipes print what they show" {
    check_page docs/recipes.md
}
