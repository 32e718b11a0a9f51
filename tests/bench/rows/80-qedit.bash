# shellcheck shell=bash
# Edits come late, since they make the ads longer.
q -allusers "$USER1" -af:j ProcId | awk -v seed="$BENCH_SEED" 'BEGIN { srand(seed) } rand() < 0.4 { print $1 }' >ids
cat >listed <<'END'
exec "$1" $(cat ids) Mark "$2"
END
row 'qedit, one job' goal=none runs=25 ours='qedit 1.0 Mark {turn}' stock='condor_qedit 1.0 Mark {turn}'
row 'qedit, a fifth of the jobs, by id' goal=none ours='sh listed qedit {turn}' stock='sh listed condor_qedit {turn}'
row 'qedit, a constant on half of the jobs' goal=none ours="qedit $USER1 Mark {turn}" \
    stock="condor_qedit $USER1 Mark {turn}"
