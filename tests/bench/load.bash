# shellcheck shell=bash
# The benchmark's pool. Two owners have half of the jobs each, in clusters of very different sizes and kinds.

# pick KEYWORD VALUE...: a submit line with one of the values, or none if that is empty.
pick() {
    local values=("${@:2}") value
    value=${values[RANDOM % ${#values[@]}]}
    [[ -z $value ]] || echo "$1 = $value"
}

# shellcheck disable=SC2016 # the $(...) are submit's macros
describe_cluster() {
    local name=run$RANDOM
    echo "executable = /bin/true"
    pick batch_name "$name" "$name" ''
    pick arguments "--seed \$(Process) --tag $name" "input_\$(Process).dat" '--all' ''
    pick output "$name.\$(Cluster).\$(Process).out" ''
    pick error "$name.\$(Cluster).\$(Process).err" '' ''
    pick request_cpus 1 1 1 2 4 8
    pick request_memory 512 1GB 2GB 4GB 16GB 'ifThenElse(isUndefined(MemoryUsage), 2048, 2 * MemoryUsage)' ''
    pick request_disk 1GB 10GB 100GB ''
    pick request_gpus 1 '' '' '' '' '' ''
    pick requirements 'HasCvmfs =?= true' 'OpSysMajorVer >= 8 && Machine != "bad.pool.test"' '' ''
    pick rank Memory 'Mips + 1000 * HasCvmfs' '' '' ''
    pick environment "\"RUN=$name OMP_NUM_THREADS=1 DATA=/data/$name\"" ''
    pick should_transfer_files YES IF_NEEDED NO
    pick max_retries 3 '' ''
    pick periodic_remove 'JobStatus == 5 && time() - EnteredCurrentStatus > 864000' '' ''
    pick MY.ProjectName '"physics"' '"genomics"' '"climate"' ''
    pick hold true '' '' '' '' '' '' '' '' ''
    [[ -z ${long_environment:-} ]] || echo "environment = \"RUN=$name$long_environment\""
    echo "queue $1"
}

# load_owner USER JOBS
load_owner() {
    local left=$2 clusters=$((($2 * 9 + 1999) / 2000)) weights=() total=0 weight size
    while ((${#weights[@]} < clusters)); do
        weights+=($(((1 + RANDOM % 10) ** 4)))
        total=$((total + weights[-1]))
    done
    for weight in "${weights[@]}"; do
        # One job is set aside for each cluster, and the rest are shared out by weight.
        size=$((1 + (left - clusters) * weight / total))
        left=$((left - size)) total=$((total - weight)) clusters=$((clusters - 1))
        # Not in a pipe, whose subshell would draw from another seed.
        describe_cluster "$size" >cluster.sub
        as_user "$1" condor_submit -terse -disable cluster.sub >/dev/null
    done
}

# load_nodes USER JOBS: a cluster for each job, as a DAG makes them. Stock would take minutes to submit these.
load_nodes() {
    local node
    for node in {0..19}; do describe_cluster 1 >"node$node.sub"; done
    for ((node = 0; node < $2; node++)); do
        echo "submit -terse -disable node$((RANDOM % 20)).sub -a arguments=$node -a MY.DAGNodeName=\\\"n$node\\\""
    done >nodes.txt
    as_user "$1" qshell nodes.txt >/dev/null
}

# load_queue JOBS SEED mixed|nodes|environment
load_queue() {
    local loader=load_owner long_environment=''
    RANDOM=$2
    [[ $3 != nodes ]] || loader=load_nodes
    [[ $3 != environment ]] || long_environment=$(printf ' PATH_%d=/cvmfs/software/release/lib/modules/x86' {101..300})
    $loader "$USER1" $(($1 / 2))
    $loader "$USER2" $(($1 - $1 / 2))
}

# load_slots SLOTS SEED SHAPE: advertise slots that no startd stands behind, and leave them in slots.ads.
load_slots() {
    awk -v slots="$1" -v seed="$2" -v shape="$3" -f "${BASH_SOURCE[0]%/*}/../slots.awk" >slots.ads
    advertise_slots slots.ads "$1"
}

# advertise_slots FILE TOTAL: wait until the collector has so many in all.
advertise_slots() {
    as_admin condor_advertise -multiple UPDATE_STARTD_AD "$1" >/dev/null
    wait_until -t 300 collector_has_slots "$2"
}

collector_has_slots() {
    (($(condor_status -af Name | wc -l) >= $1))
}
