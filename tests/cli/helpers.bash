# shellcheck shell=bash
# What every bats file loads. docs/testing.md describes it.

bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert
# shellcheck source=tests/pool.bash
source "${BASH_SOURCE[0]%/*}/../pool.bash"

# Make a scratch folder and put our programs and the stock 25.x tools on PATH.
start_without_pool() {
    : "${HTQ_BUILD:?run this file through tests/run}" "${HTQ_CONDOR:?}" "${HTQ_RUN:?}"
    FILE_DIR=$(mktemp -d "$HTQ_RUN/file.XXXXXX")
    STOCK_PREFIX=$(condor_prefix forky)
    export FILE_DIR STOCK_PREFIX SCRATCH=$FILE_DIR/scratch CONDOR_CONFIG=ONLY_ENV
    export PATH=$HTQ_RUN/bin:$STOCK_PREFIX/bin:$PATH
    chmod 755 "$FILE_DIR"
    mkdir -m 777 "$SCRATCH" "$FILE_DIR/reports"
    # UBSan cannot write to a file beside ASan, but ASan reports its abort.
    export ASAN_OPTIONS=log_path=$FILE_DIR/reports/sanitizer:handle_abort=1
    export UBSAN_OPTIONS=log_path=$FILE_DIR/reports/sanitizer:abort_on_error=1:print_stacktrace=1
    unset "${!_CONDOR_@}" "${!_condor_@}" XDG_STATE_HOME
    umask 022
    cd "$SCRATCH" || return
}

# start_pool [-d 'DAEMON...'] [SETTING...]
start_pool() {
    local daemons=schedd
    if [[ ${1:-} == -d ]]; then
        daemons=$2
        shift 2
    fi
    start_without_pool
    pool_start -d "$daemons" "$HTQ_CONDOR" "$@"
    PATH=$HTQ_RUN/bin:$PATH
}

stop_pool() {
    pool_stop
}

# Print the path of a stock program of HTCondor 25, whatever the daemons' version.
stock25() {
    echo "$STOCK_PREFIX/bin/$1"
}

# submit_as USER LINE...: submit these lines after `executable = /bin/true`, and print the cluster's id.
submit_as() {
    local user=$1 ids
    shift
    ids=$(printf '%s\n' 'executable = /bin/true' "$@" | as_user "$user" condor_submit -terse -) || return
    echo "${ids%%.*}"
}

# through_proxy RULE... -- COMMAND...: run one of our commands with tests/tools/proxy before the schedd.
through_proxy() {
    local rules=() folder port sock input pid status=0
    while [[ $1 != -- ]]; do
        rules+=("$1")
        shift
    done
    shift
    export -f as_user as_user1 as_user2 as_admin submit_as
    folder=$(mktemp -d "$FILE_DIR/proxy.XXXXXX")
    mkfifo "$folder"/{in,out}
    proxy "$POOL_PORT" "${rules[@]}" <"$folder/in" >"$folder/out" 2>"$folder/log" &
    pid=$!
    exec {input}>"$folder/in"
    read -r port <"$folder/out"
    sock=$(sed -n '1s/.*\(sock=[^&>]*\).*/\1/p' "$POOL/spool/.schedd_address")
    # Channel binding exists to stop just such a relay.
    _CONDOR_SCHEDD_HOST="<127.0.0.1:$port?$sock>" _CONDOR_SEC_FS_ENFORCE_CHANNEL_BINDING=false "$@" {input}>&- ||
        status=$?
    exec {input}>&-
    if ! wait "$pid"; then
        cat "$folder/log" >&2
        return 99
    fi
    return "$status"
}

assert_no_sanitizer_report() {
    local reports=("$FILE_DIR"/reports/*)
    [[ -e ${reports[0]} ]] || return 0
    cat "${reports[@]}"
    rm -f "${reports[@]}"
    return 1
}

# A file may replace any of these three.
setup_file() {
    start_pool -d schedd
}

teardown_file() {
    stop_pool
}

teardown() {
    assert_no_sanitizer_report
}
