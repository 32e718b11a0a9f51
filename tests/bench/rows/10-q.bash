# shellcheck shell=bash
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
