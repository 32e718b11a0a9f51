# shellcheck shell=bash
# Comparing q with the stock condor_q of HTCondor 25. $OURS and $STOCK name another pair.

# The schedd's clock, the time in a title, and the run time of a job that is running.
without_clocks() {
    sed -E 's/(ServerTime[^0-9]{1,6})[0-9]{10}/\1NOW/; /^-- /s/ @ [0-9/]{8} [0-9:]{8}/ @ NOW/
        /^ +[0-9]+\.[0-9]+ /s/ 0\+00:(00:(0[1-9]|[1-9].)|0[1-9]:..|[1-9].:..)/ 0+RUNNING!/'
}

same_output() {
    cmp -s stock.out ours.out || diff -a <(without_clocks <stock.out) <(without_clocks <ours.out) ||
        fail "${OURS:-q} $* differs from stock"
}

# Put $RUN_AS, such as as_user1, before both. Only readings of a clock may differ.
same_as_stock() {
    "${RUN_AS:-env}" "$(stock25 "${STOCK:-condor_q}")" "$@" >stock.out || fail "stock failed on $*" || return
    "${RUN_AS:-env}" "${OURS:-q}" "$@" >ours.out || fail "${OURS:-q} $* failed" || return
    same_output "$@"
}

# The same, where the listing must not be empty.
lists_as_stock() {
    same_as_stock "$@" || return
    [[ -s ours.out ]] || fail "${OURS:-q} $* printed nothing"
}

# same_on_terminal COLUMNS ARGUMENT...
same_on_terminal() {
    "${RUN_AS:-env}" script -qec "stty cols $1; $(stock25 "${STOCK:-condor_q}") ${*:2}" /dev/null >stock.out
    "${RUN_AS:-env}" script -qec "stty cols $1; ${OURS:-q} ${*:2}" /dev/null >ours.out
    [[ -s ours.out ]] && same_output "$@"
}

# table_is_as_stock FILE LEAST: compare each of the file's command lines, of which there are at least so many.
table_is_as_stock() {
    local line lines failures=0
    mapfile -t lines < <(grep -v '^#\|^$' "$1")
    for line in "${lines[@]}"; do
        eval "same_as_stock $line" || failures=$((failures + 1))
    done
    ((failures == 0 && ${#lines[@]} >= $2)) || fail "$failures of ${#lines[@]} command lines differ"
}

# from_afar COMMAND...: run a comparison over a link on which even two round trips make the schedd far.
from_afar() {
    through_proxy delay 40 -- by_address_file "$@"
}

# Stock drops the socket's name from SCHEDD_HOST.
by_address_file() {
    local port=${_CONDOR_SCHEDD_HOST#*:}
    sed "s/\([:-]\)$POOL_PORT/\1${port%%\?*}/g" "$POOL/spool/.schedd_address" >far.address
    _CONDOR_SCHEDD_HOST='' _CONDOR_SCHEDD_ADDRESS_FILE=$PWD/far.address _CONDOR_SCHEDD_DAEMON_AD_FILE=/dev/null "$@"
}

# refused STATUS MESSAGE ARGUMENT...: ours says this, and prints no listing.
refused() {
    local status=0
    "${OURS:-q}" "${@:3}" >ours.out 2>ours.err || status=$?
    [[ $status == "$1" && $(<ours.err) == *"$2"* && ! -s ours.out ]] ||
        fail "${OURS:-q} ${*:3}: status $status, output '$(<ours.out)', message '$(<ours.err)'"
}
