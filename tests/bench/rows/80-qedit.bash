# shellcheck shell=bash
# Edits come late, since they make the ads longer.
q -allusers "$USER1" -af:j ProcId | awk -v seed="$BENCH_SEED" 'BEGIN { srand(seed) } rand() < 0.4 { print $1 }' >ids
cat >listed <<'END'
exec "$1" $(cat ids) Mark "$2"
END
# What stock's tools need to change a request and its clause: a read and an edit for each cluster.
cat >recipe <<'END'
for cluster in $(condor_q -constraint 'ProcId == 0' -af ClusterId); do
    old=$(condor_q "$cluster.0" -af:r Requirements)
    condor_qedit "$cluster" RequestCpus 2 Requirements \
        "$(echo "$old" | sed 's/(TARGET.Memory >= RequestMemory)/& \&\& (TARGET.Cpus >= RequestCpus)/')"
done
END

# held LIMIT_MS ARGUMENT...: how long one more such edit keeps its write connection open.
held() {
    as_user1 qedit -debug "${@:2}" 2>&1 | awk -v limit="$1" '
        / command 1112 / { start = $3; open = 1 }
        / closing/ && open { total += $3 - start; open = 0 }
        END {
            printf "  the schedd was held for %d ms%s\n", total, !limit ? "" : total < limit ? ": met" : ": MISSED"
            exit limit && total >= limit
        }' || missed=$((missed + 1))
}

# request_row LABEL GOAL LIMIT_MS: every job gains or loses its clause for cpus in every run.
request_row() {
    local run
    rm -f ours.times
    warm_up ours "qedit $USER1 request_cpus=2"
    for ((run = 0; run < BENCH_RUNS; run++)); do
        time_once ours "qedit $USER1 request_cpus=$((1 + run % 2))"
    done
    # The recipe comes second, since it leaves each job with a Requirements of its own.
    if [[ ! -e recipe.timed ]]; then
        as_user1 qedit "$USER1" request_cpus=1 &>/dev/null
        held "$3" "$USER1" request_cpus=2 >held.txt
        as_user1 qedit "$USER1" request_cpus=1 &>/dev/null
        as_user1 time -f '%e %M' -o recipe.timed sh recipe >/dev/null
    else
        held "$3" "$USER1" request_cpus=$((1 + run % 2)) >held.txt
    fi
    awk '{ print $1 * 1000 >"stock.times"; print $2 >"stock.kilobytes" }' recipe.timed
    report "$1" "$2" ''
    cat held.txt
} 2>/dev/null

label='qedit, one job'
row "$label" goal=1.5 runs=101 ours='qedit 1.0 Mark {turn}' stock='condor_qedit 1.0 Mark {turn}'
! wanted "$label" || held 0 1.0 Mark 0
label='qedit, a fifth of the jobs, by id'
row "$label" goal=2 ours='sh listed qedit {turn}' stock='sh listed condor_qedit {turn}'
! wanted "$label" || held 0 -jobids - Mark 0 <ids
label='qedit, a constant on half of the jobs'
row "$label" goal=0.6 runs=21 ours="qedit $USER1 Mark {turn}" stock="condor_qedit $USER1 Mark {turn}"
! wanted "$label" || held 0 "$USER1" Mark 0
row 'qedit, a constant, with its diff' goal=none ours="qedit -verbose $USER1 Mark {turn}" stock="condor_qedit $USER1 Mark {turn}"
row 'qedit, a constant, past a stray value' goal=none prepare="condor_qedit $(sed -n 2p ids) Mark 0" \
    ours="qedit $USER1 Mark {turn}" stock="condor_qedit $USER1 Mark {turn}"
# The recipe would take most of an hour on a DAG's clusters.
if wanted 'qedit, a request and its clause' && [[ $BENCH_QUEUE != nodes ]]; then
    request_row 'qedit, a request and its clause' 20 1000
    request_row '  where no job inherits Requirements' none 0
fi
