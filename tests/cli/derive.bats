#!/usr/bin/env bats
# Re-derivation against stock condor_submit: a job submitted from A and edited to B must equal B.
# HTQ_SEED and HTQ_ROUNDS choose other and more pairs.

load helpers

# shellcheck disable=SC2016
transforms=(
    'SET Requirements $(MY.Requirements) && TARGET.SiteOk'
    'SET Requirements ($(MY.Requirements)) && TARGET.SiteOk'
    'SET Requirements TARGET.SiteOk && ($(MY.Requirements))'
    'SET Requirements TARGET.SiteOk && $(MY.Requirements)'
    'SET Requirements ($(MY.Requirements)) || TARGET.Overflow'
    'SET Requirements ($(MY.Requirements)) && (TARGET.OpSys == "LINUX")'
    'SET Requirements $(MY.Requirements) && (TARGET.Arch == "X86_64") && (TARGET.Cpus > 0)'
    'SET Requirements (TARGET.GPUs =?= undefined || TARGET.Cpus > 1) && (($(MY.Requirements)) || TARGET.Overflow)'
    'SET Requirements ifThenElse(isUndefined(TARGET.Foo), $(MY.Requirements), false)'
    'SET Requirements TARGET.Foo ? TARGET.Bar : $(MY.Requirements)'
    $'COPY Requirements Original\nSET Requirements Original && TARGET.SiteOk'
)

universes=(
    '' '' '' 'universe = vanilla'
    $'universe = docker\ndocker_image = debian'
    $'universe = docker\ndocker_image = debian\ndocker_network_type = lab'
    'container_image = docker://debian'
    $'universe = container\ncontainer_image = /images/a.sif\ntransfer_container = false'
    $'universe = java\narguments = Main'
    $'universe = parallel\nmachine_count = 2'
    'universe = local'
    'universe = scheduler'
    $'universe = grid\ngrid_resource = condor ap.pool.test cm.pool.test'
    $'universe = grid\ngrid_resource = batch slurm'
    $'universe = vm\nvm_type = kvm\nvm_memory = 512\nvm_disk = /bin/true:vda:r\nvm_networking = true\nvm_checkpoint = false'
)

own_clauses=(
    '' '' '' 'TARGET.HasCvmfs' 'Foo > 1 || Bar' 'TARGET.GPUs >= RequestGPUs' '(TARGET.GPUs >= RequestGPUs)'
    'TARGET.Memory >= RequestMemory' 'TARGET.Disk >= RequestDisk' 'Disk > 5' 'cpus > 2' 'MY.Cpus =?= undefined'
    'TARGET.Arch == "X86_64"' 'TARGET.OpSys == "LINUX"' 'OpSysAndVer == "AlmaLinux9"' 'eval("Cpus") > 0'
    '(TARGET.Arch == "X86_64") && (TARGET.OpSys == "LINUX")' 'TARGET.HasFileTransfer' 'TARGET.HasDocker'
    '(Arch == "X86_64") && (OpSys == "LINUX") && (TARGET.Disk >= RequestDisk) && (TARGET.Memory >= RequestMemory)'
    'TARGET.FileSystemDomain == MY.FileSystemDomain' 'Machine != "a && b" ? Zebra > 0 : false'
)

extras=(
    '' '' '' 'should_transfer_files = NO' 'should_transfer_files = YES' 'should_transfer_files = IF_NEEDED'
    $'should_transfer_files = YES\ntransfer_input_files = https://data.pool.test/a'
    $'should_transfer_files = YES\nencrypt_input_files = a\npreserve_relative_paths = true'
    'deferral_time = 4000000000' 'cuda_version = 11.2' 'checkpoint_exit_code = 85' '+Wanted = 2'
)

# Each request: its line in a submit file, its name for qedit, and its values; "-" leaves it out.
requests=(
    'request_cpus|request_cpus|1|1|2|4|1+0|(1)|0|1.5|MY.Wanted'
    'request_memory|RequestMemory|1|128|4GB|1.5 g|100K|ifThenElse(NumJobStarts > 0, 4096, 2048)'
    'request_disk|request_disk|0|0|100|1GB|2.5|DiskUsage * 2|undefined'
    'request_gpus|request_gpus|-|-|0|1|1|2|1-1|0.5|MY.Wanted|TARGET.GPUs'
    'require_gpus|RequireGPUs|-|-|-|DriverVersion > 12|Capability > 7|A || B|A && B|A ? B : C|TARGET.Capability > 1'
    'gpus_minimum_capability|GPUsMinCapability|-|-|-|7.5'
    'gpus_maximum_capability|GPUsMaxCapability|-|-|-|9.0'
    'gpus_minimum_memory|GPUsMinMemory|-|-|-|16GB|8000'
    'gpus_minimum_runtime|GPUsMinRuntime|-|-|-|12010|12.1|11'
    'request_foo|request_foo|-|-|0|1|3|"abc"|""|true'
    '+Requirefoo|Requirefoo|-|-|-|Size > 1'
    'request_Zebra|RequestZebra|-|-|-|0|2'
    '+RequestAa|RequestAa|-|-|-|1|{1}'
)

setup_file() {
    local i settings=("JOB_TRANSFORM_NAMES = $(printf 'T%d ' "${!transforms[@]}")")
    for i in "${!transforms[@]}"; do
        settings+=("JOB_TRANSFORM_T$i @=end" "REQUIREMENTS Transform =?= $i" "${transforms[i]}" '@end')
    done
    start_pool "${settings[@]}"
}

# pick VARIABLE CHOICE...; not in a subshell, which would lose the state of RANDOM.
pick() {
    local choices=("${@:2}")
    printf -v "$1" %s "${choices[RANDOM % ${#choices[@]}]}"
}

# Fill the arrays a and b with the values of two jobs that differ in some requests.
pick_requests() {
    local i fields
    for i in "${!requests[@]}"; do
        IFS='|' read -ra fields <<<"${requests[i]//||/¦}"
        fields=("${fields[@]//¦/||}")
        pick "a[$i]" "${fields[@]:2}"
        b[i]=${a[i]}
        ((RANDOM % 2)) || pick "b[$i]" "${fields[@]:2}"
        # Submit ignores GPU properties without request_gpus.
        ((i < 4 || i > 8)) || [[ ${a[3]} != - ]] || a[i]=-
        ((i < 4 || i > 8)) || [[ ${b[3]} != - ]] || b[i]=-
    done
    # The site's copy of the disk clause passes for submit's own where the job has none.
    if [[ $site == 'TARGET.Disk >= RequestDisk' ]]; then
        a[2]=${a[2]/undefined/1} b[2]=${b[2]/undefined/1}
    fi
    # Or a transform's platform clause for submit's, which docs/requirements.md describes.
    if [[ "$own $site" == *Arch* && $context == *'Transform = '[56] ]]; then
        a[2]=100 b[2]=1GB
    fi
    # Without a clause for disk or memory, a job can be the ambiguous case, which has a test of its own.
    # So can one without file transfer, if a transform wraps it or adds to it.
    if [[ "$own $site" == *Arch* || $context == *@(local|scheduler|grid)*'Transform = '[0-9]* ]]; then
        [[ ${a[1]} != 1 && ${a[1]} != 100K ]] || a[1]=2
        [[ ${b[1]} != 1 && ${b[1]} != 100K ]] || b[1]=2
    fi
}

submit_with() {
    local i lines=() values=("$@")
    for i in "${!requests[@]}"; do
        [[ ${values[i]} == - ]] || lines+=("${requests[i]%%|*} = ${values[i]}")
    done
    printf '%s\n' 'executable = /bin/true' 'hold = true' "$context" "${lines[@]}" queue |
        as_user1 "_CONDOR_APPEND_REQUIREMENTS=$site" condor_submit -terse - 2>submit.err | sed 's/\..*//'
}

# Print qedit's arguments, one a line, for the way from one array of values to the other.
edits_between() {
    local -n from=$1 to=$2
    local i name
    for i in "${!requests[@]}"; do
        name=${requests[i]#*|}
        name=${name%%|*}
        if [[ ${from[i]} == "${to[i]}" ]]; then
            continue
        elif [[ ${to[i]} == - ]]; then
            printf '%s\n' -unset "$name"
        else
            echo "$name=${to[i]}"
        fi
    done
}

generated() {
    condor_q -allusers "$1" -af:rn Requirements Original RequireGPUs
}

# edit_and_compare JOB EXPECTED FROM TO
edit_and_compare() {
    local edits
    mapfile -t edits < <(edits_between "$3" "$4")
    ((${#edits[@]} > 0)) || return 0
    [[ ${edits[*]} != *disk=undefined* ]] || edits+=(-force)
    as_user1 qedit "$1" "${edits[@]}" &>qedit.out && [[ $(generated "$1") == "$2" ]] && return
    printf '%s\n' "round $round: qedit $1 ${edits[*]@Q}" "$context" "site: $site" "$(<qedit.out)" \
        "expected: $2" "found:    $(generated "$1")"
    return 1
}

@test "an edit gives the Requirements that submit gives, and editing back restores them" {
    local round universe own site extra transform job other a=() b=() first second changed=0
    RANDOM=${HTQ_SEED:-1}
    for ((round = 0; round < ${HTQ_ROUNDS:-120}; round++)); do
        pick universe "${universes[@]}"
        pick own "${own_clauses[@]}"
        pick site '' "${own_clauses[@]}"
        ((RANDOM % 2)) || site=
        pick extra "${extras[@]}"
        pick transform -1 -1 -1 -1 -1 "${!transforms[@]}"
        # These universes allow no choice in file transfer.
        [[ $universe != *@(docker|container|vm|grid|local|scheduler)* || $extra != *@(transfer|deferral)* ]] || extra=
        context=$(printf '%s\n' "$universe" "${own:+requirements = $own}" "$extra" "+Transform = $transform")
        pick_requests
        job=$(submit_with "${a[@]}") other=$(submit_with "${b[@]}")
        [[ $job && $other ]] || fail "stock refused round $round: $context $(<submit.err)"
        first=$(generated "$job") second=$(generated "$other")
        [[ $first == "$second" ]] || changed=$((changed + 1))
        ((RANDOM % 2)) || job+=.0
        edit_and_compare "$job" "$second" a b
        edit_and_compare "$job" "$first" b a
    done
    ((changed * 2 > round))
}
