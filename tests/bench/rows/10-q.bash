# shellcheck shell=bash
row 'q' goal=4 same='-allusers'
row 'q -nobatch' goal=4 runs=15 same='-allusers -nobatch'
row 'q -af, 3 attributes' goal=4 runs=15 same='-allusers -af Owner JobStatus RequestMemory'
row 'q -long' goal=4 megabytes=150 same='-allusers -long'
row 'q -json' goal=4 megabytes=150 same='-allusers -json'
row 'q -xml' same='-allusers -xml'
row 'q, one job' goal=3 runs=25 same='1.0'
row 'q -nobatch, one job' goal=3 runs=25 same='1.0 -nobatch'
row 'q -long, one job' goal=3 runs=25 same='1.0 -long'
row 'q, own jobs' same='-batch'
row 'q -af, own jobs' same='-af Owner JobStatus RequestMemory'
row 'q -hold' same='-allusers -hold'
row 'q -totals' same='-totals'
row 'q -global' same='-global -allusers'
for form in long new json xml; do
    label="q -jobads -af, $form form"
    wanted "$label" || continue
    q -allusers "-long:$form" >jobs.ads
    row "$label" runs=3 same="-jobads:$form jobs.ads -af Owner JobStatus RequestMemory"
done
