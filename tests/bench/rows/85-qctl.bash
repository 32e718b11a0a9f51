# shellcheck shell=bash
# shellcheck disable=SC2154 # the rows of completion set $largest
cat >hold-and-release <<'END'
{ ${1}hold "$2" && ${1}release "$2"; } 2>&1
END

# qctl_row LABEL JOBS FIELD=VALUE...
qctl_row() {
    row "$1" ours="sh hold-and-release 'qctl ' $2" stock="sh hold-and-release condor_ $2" "${@:3}"
}

# Its jobs may have been submitted on hold.
as_user1 qctl release "$largest" &>/dev/null || true
qctl_row 'qctl hold and release, one job' "$largest.0" runs=25
# Both sides wait for the same work of the schedd's, so chance would decide a goal of 1.
qctl_row 'qctl hold and release, a cluster' "$largest" goal=none
