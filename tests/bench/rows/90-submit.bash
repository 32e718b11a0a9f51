# shellcheck shell=bash
# Submissions come last, since they make the queue longer.
echo data >sweep.in
cat >sweep.sub <<'END'
executable = /bin/sleep
arguments = --seed $(Process) --run $(Cluster)
output = sweep.$(Cluster).$(Process).out
error = sweep.$(Cluster).$(Process).err
transfer_input_files = sweep.in
request_cpus = 2
request_memory = 2GB
request_disk = 1GB
requirements = OpSysMajorVer >= 9
+Project = "sweep"
queue $(jobs)
END

# submit_row LABEL ARGUMENTS FIELD=VALUE...
submit_row() {
    row "$1" ours="submit $2" stock="condor_submit $2" "${@:3}"
}

submit_row 'submit -dump, one job' '-dump - sweep.sub jobs=1' goal=2 runs=25
submit_row 'submit -dump, 10,000 jobs' '-dump - sweep.sub jobs=10000' goal=10
# Stock would take over a minute, so it does a hundredth of the work.
row 'submit -dump, 1,000,000 (stock 10,000)' goal=none runs=1 megabytes=12 \
    ours='submit -dump - sweep.sub jobs=1000000' stock='condor_submit -dump - sweep.sub jobs=10000'
submit_row 'submit, one job' 'sweep.sub jobs=1' runs=25
# Stock waits for the schedd once for each job, which over a slow link takes minutes.
((BENCH_DELAY > 0)) || submit_row 'submit, 10,000 jobs' 'sweep.sub jobs=10000' goal=2 runs=3
