# shellcheck shell=bash
# What `make bench` times: row LABEL FIELD=VALUE...
#
#   ours, stock  the two commands, run as $USER1 and with no shell. {turn} becomes a number that is new for
#                every run of either, so that an edit always has something to change.
#   same         in their place: arguments for both q and condor_q, whose outputs must be equally long
#   goal         the least ratio of stock's time to ours; by default 1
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
