# shellcheck shell=bash
row 'qslots -long' goal=3 ours='qslots -long' stock='condor_status -long'
row 'qslots -json' ours='qslots -json' stock='condor_status -json'
row 'qslots' ours=qslots stock=condor_status
row 'qslots -af, 3 attributes' ours='qslots -af Name Cpus Memory' stock='condor_status -af Name Cpus Memory'
row 'qslots -gpus' goal=none ours='qslots -gpus' stock='condor_status -gpus'
