# shellcheck shell=bash
# Comparing q with the stock condor_q of HTCondor 25.

# Put $RUN_AS, such as as_user1, before both. Only the reading of the schedd's clock may differ.
same_as_stock() {
    local clock='s/(ServerTime[^0-9]{1,6})[0-9]{10}/\1NOW/'
    "${RUN_AS:-env}" "$(stock25 condor_q)" "$@" >stock.out || fail "condor_q $* failed"
    "${RUN_AS:-env}" q "$@" >ours.out || fail "q $* failed"
    cmp -s stock.out ours.out || diff -a <(sed -E "$clock" stock.out) <(sed -E "$clock" ours.out) ||
        fail "q $* differs from stock"
}

# The same, where the listing must not be empty.
lists_as_stock() {
    same_as_stock "$@"
    [[ -s ours.out ]] || fail "q $* printed nothing"
}

# refused STATUS MESSAGE ARGUMENT...: q says this, and prints no listing.
refused() {
    local status=0
    q "${@:3}" >ours.out 2>ours.err || status=$?
    [[ $status == "$1" && $(<ours.err) == *"$2"* && ! -s ours.out ]] ||
        fail "q ${*:3}: status $status, output '$(<ours.out)', message '$(<ours.err)'"
}
