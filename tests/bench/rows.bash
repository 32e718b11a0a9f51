# shellcheck shell=bash
# What `make bench` times: row LABEL FIELD=VALUE...
#
#   ours, stock  the two commands, run as $USER1 and with no shell. {turn} becomes a number that is new for
#                every run of either, so that an edit always has something to change.
#   same         in their place: arguments for both q and condor_q, whose outputs must be equally long
#   goal         the least ratio of stock's time to ours, or none; by default 1
#   megabytes    the most memory that ours may take; by default any
#   runs         how many times each is timed; by default $BENCH_RUNS

row 'q -af, 3 attributes' goal=4 same='-allusers -af Owner JobStatus RequestMemory'
row 'q -af, own jobs' same='-af Owner JobStatus RequestMemory'
row 'q -long' goal=4 megabytes=150 same='-allusers -long'
row 'q -json' goal=4 megabytes=150 same='-allusers -json'
row 'q -xml' same='-allusers -xml'
row 'q -long, one job' goal=3 runs=25 same='1.0 -long'
for form in long new json xml; do
    label="q -jobads -af, $form form"
    wanted "$label" || continue
    q -allusers "-long:$form" >jobs.ads
    row "$label" runs=3 same="-jobads:$form jobs.ads -af Owner JobStatus RequestMemory"
done

# Edits come last, since they make the ads longer.
q -allusers "$USER1" -af:j ProcId | awk -v seed="$BENCH_SEED" 'BEGIN { srand(seed) } rand() < 0.4 { print $1 }' >ids
cat >listed <<'END'
exec "$1" $(cat ids) Mark "$2"
END
row 'qedit, one job' goal=none runs=25 ours='qedit 1.0 Mark {turn}' stock='condor_qedit 1.0 Mark {turn}'
row 'qedit, a fifth of the jobs, by id' goal=none ours='sh listed qedit {turn}' stock='sh listed condor_qedit {turn}'
row 'qedit, a constant on half of the jobs' goal=none ours="qedit $USER1 Mark {turn}" \
    stock="condor_qedit $USER1 Mark {turn}"
