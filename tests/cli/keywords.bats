#!/usr/bin/env bats
# What submit's keywords mean, with condor_submit -dump of the pool's version as the oracle.
# shellcheck disable=SC2016,SC2154 # $(...) in single quotes is submit's, and bats sets $stderr
load helpers

setup_file() {
    start_pool 'EXTENDED_SUBMIT_COMMANDS @=end' 'Long_Job = true' 'Project = "text"' 'Sites = "a,b"' \
        'Keys = "filename"' 'Offset = -1' 'Slots = 1' 'Formula = a + b' 'Ignored = undefined' 'Banned = error' '@end'
    mkdir -p dir/deep
    head -c 3000000 /dev/zero >big
    head -c 1500 /dev/zero | tee dir/{inner,tool,image.sif} >dir/deep/file
    ln -s ../big dir/link
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 1 \
        -keyout key.pem -out certificate.pem 2>/dev/null
    cat certificate.pem key.pem >proxy.pem
    export X509_USER_PROXY=$PWD/proxy.pem KW_ONE=1 KW_TWO='a "b"; c' KW_SECRET=3

    # Each case starts with a comment that names it.
    mkdir cases
    awk '/^# / { close(file); file = sprintf("cases/%03d.sub", ++n); print > file; $0 = "executable = /bin/true" }
         { print > file }' "$BATS_TEST_DIRNAME/../fixtures/keywords.cases"
    grep -L '^queue' cases/*.sub | while read -r file; do echo 'queue 3' >>"$file"; done
}

# The ads less times and the tool's own stamps, with each line under its ad's number.
comparable() {
    awk '!NF { ad++; next } /^(::|  )/ { next } # notes on job sets
        !/^(QDate|EnteredCurrentStatus|CondorVersion|SubmitVersion|CondorPlatform) ?=/ { print ad, $0 }' "$1" | sort
}

# agrees FILE [OPTION...]: both tools give the same ads, or both refuse. Sets $outcome to which.
agrees() {
    local ours=0 theirs=0 out=$BATS_TEST_TMPDIR
    as_user1 condor_submit -dump - "${@:2}" "$1" >"$out/theirs" 2>"$out/their-errors" || theirs=$?
    as_user1 submit -dump - "${@:2}" "$1" >"$out/ours" 2>"$out/our-errors" || ours=$?
    outcome=refused
    ((theirs != 0 && ours == 2)) && return
    outcome=accepted
    diff <(comparable "$out/theirs") <(comparable "$out/ours") >"$out/diff" && ((theirs + ours == 0)) && return
    echo "$(head -1 "$1"): condor_submit gave $theirs and submit gave $ours"
    head -n 12 "$out"/{their-errors,our-errors,diff}
    return 1
}

job() {
    printf '%s\n' 'executable = /bin/true' "$@" >job.sub
    grep -q '^queue' job.sub || echo 'queue 2' >>job.sub
}

# same_under [SETTING=VALUE...] -- LINE...
same_under() {
    local settings=()
    while [[ $1 != -- ]]; do
        settings+=("_CONDOR_$1")
        shift
    done
    job "${@:2}"
    (
        export "${settings[@]?}"
        agrees job.sub && assert_equal "$outcome" accepted
    )
}

# The warnings or the error of a dump, in $stderr.
check() {
    job "$@"
    run --separate-stderr as_user1 submit -dump - job.sub
    output=$stderr
}

@test "every spelling of every keyword has a case" {
    local word missing=()
    for word in $(keywords | cut -d ' ' -f 1,3-); do
        grep -q "^$word =" "$BATS_TEST_DIRNAME/../fixtures/keywords.cases" || missing+=("$word")
    done
    assert_equal "${missing[*]}" ''
    assert [ "$(keywords | wc -l)" -gt 200 ]
}

@test "each case gives condor_submit's ads, or is refused by both" {
    local file wanted faults=0
    for file in cases/*.sub; do
        wanted=accepted
        [[ $(<"$file") == '# refused'* ]] && wanted=refused
        [[ $HTQ_CONDOR == forky && $(<"$file") == *'which 25.14 refuses'* ]] && wanted=refused
        if ! agrees "$file"; then
            faults=$((faults + 1))
        elif [[ $outcome != "$wanted" && ($HTQ_CONDOR == forky || $wanted == refused) ]]; then
            echo "$(head -1 "$file"): $outcome by both"
            faults=$((faults + 1))
        fi
    done
    assert_equal "$faults" 0
}

@test "keywords spelt as attributes give condor_submit's ads" {
    local file faults=0
    keywords | awk '$2 != "-" { print "s/^" $1 " =/" $2 " =/" }' >respell.sed
    for file in cases/*.sub; do
        grep -q '^# refused\|^# later' "$file" && continue
        sed -f respell.sed "$file" >respelt.sub
        cmp -s "$file" respelt.sub || agrees respelt.sub || faults=$((faults + 1))
    done
    assert_equal "$faults" 0
}

@test "the site's attributes are defaults, unless they have a plus" {
    same_under 'SUBMIT_ATTRS=Site, JobPrio +Forced MY.Rank Unset Bad' 'SUBMIT_EXPRS=RequestMemory' 'Site="here"' \
        JobPrio=4 'Forced=1+1' Rank=7 'Bad=two words' RequestMemory=99 -- 'priority = 1' 'rank = 2' '+Site = "mine"'
}

@test "the site adds to requirements and rank" {
    same_under 'APPEND_REQUIREMENTS=Arch=="A" || B' APPEND_RANK=Mips -- 'requirements = C' 'rank = Memory'
    same_under APPEND_REQUIREMENTS=A APPEND_REQ_VANILLA=B DEFAULT_RANK=C APPEND_RANK_VANILLA=D --
    same_under APPEND_REQUIREMENTS=A APPEND_REQ_VANILLA=B DEFAULT_RANK_VANILLA=C APPEND_RANK=D -- 'universe = local'
}

@test "the site's defaults apply" {
    same_under JOB_DEFAULT_REQUESTMEMORY=128 JOB_DEFAULT_REQUESTDISK=1G JOB_DEFAULT_REQUESTCPUS=2 \
        JOB_DEFAULT_REQUESTGPUS=1 JOB_DEFAULT_NOTIFICATION=complete JOB_DEFAULT_LEASE_DURATION=60 \
        SUBMIT_DEFAULT_SHOULD_TRANSFER_FILES=YES \
        SUBMIT_SHOULD_SET_LOCAL_OWNER=true -- 'gpus_minimum_memory = 1G'
    same_under DEFAULT_UNIVERSE=local DEFAULT_JOB_MAX_RETRIES=9 SCHEDD_INTERVAL=20 NICE_USER_ACCOUNTING_GROUP_NAME=idle \
        -- 'retry_until = 1' 'cron_hour = 1' 'nice_user = true'
    same_under SUBMIT_GENERATE_CUSTOM_RESOURCE_REQUIREMENTS=false SIGN_S3_URLS=false \
        ON_EVICT_CHECK_RequestMemory_REQUIREMENTS=Always -- 'request_gpus = 1' 'request_tokens = 1' \
        'transfer_input_files = s3://a/b' 'retry_request_memory = 1G'
    same_under SUBMIT_GENERATE_CONDOR_C_REQUIREMENTS=false -- 'universe = grid' 'grid_resource = condor a b'
    same_under CONTAINER_SHARED_FS=/a,/b SUBMIT_CONTAINER_NEVER_XFER_ABSOLUTE_CMD=true -- 'container_image = /b/c'
    same_under 'CONTAINER_REGEX_COMMON_BY_DEFAULT=.*[.]sif' -- 'container_image = dir/image.sif'
}

@test "the site can ask for default policy expressions" {
    job
    export _CONDOR_SUBMIT_INSERT_DEFAULT_POLICY_EXPRS=true
    # The condor_submit of 23.9 looks for this setting before it has read any.
    run grep '^Periodic\|^OnExit' <(as_user1 "$(stock25 condor_submit)" -dump - job.sub)
    assert_line 'OnExitRemove=true'
    assert_output "$(as_user1 submit -dump - job.sub | grep '^Periodic\|^OnExit')"
}

@test "the schedd's extended commands give the attributes that condor_submit gives" {
    local ours theirs attributes=(Long_Job Project Sites Keys Offset Slots Formula Ignored)
    job 'long_job = 1' 'Project = "stars"' 'Sites = a b,c' 'Keys = dir/inner' 'Offset = -2' 'Slots = 1+1' \
        'Formula = A+B' 'Ignored = 1' queue
    theirs=$(as_user1 condor_submit -terse job.sub)
    ours=$(as_user1 submit -terse job.sub)
    run as_user1 condor_q "${ours%%.*}" -af:r "${attributes[@]}"
    assert_output "true \"stars\" \"a,b,c\" \"$PWD/dir/inner\" -2 2 A + B undefined"
    assert_output "$(as_user1 condor_q "${theirs%%.*}" -af:r "${attributes[@]}")"
    job 'Banned = 1'
    run as_user1 submit job.sub
    assert_failure 2
    assert_output --partial "line 2: Banned: the schedd's administrator has disabled"
}

@test "the site can forbid getenv and sizes without units" {
    _CONDOR_SUBMIT_ALLOW_GETENV=false check 'getenv = true'
    assert_failure 2
    assert_output --partial 'job.sub, line 2: getenv: this site does not allow'
    _CONDOR_SUBMIT_REQUEST_MISSING_UNITS=error check 'request_memory = 2048'
    assert_failure 2
    assert_output --partial 'requires a unit, as in 2048MB'
}

@test "spooled and interactive jobs give condor_submit's ads" {
    job 'output = dir/a=b' 'error = dir/err' 'transfer_input_files = big, dir/deep/' \
        'transfer_output_remaps = "a=b"' 'arguments = one' queue
    agrees job.sub -spool
    assert_equal "$outcome" accepted
    # After the dump, condor_submit would log in to job 1.0.
    mkdir stubs
    ln -s /bin/true stubs/condor_ssh_to_job
    as_user1 PATH="$PWD/stubs:$PATH" timeout 20 condor_submit -dump - -interactive job.sub >theirs
    as_user1 submit -dump - -interactive job.sub >ours
    diff <(comparable theirs) <(comparable ours)
}

@test "a job that needs OAuth services is not submitted" {
    job 'use_oauth_services = box'
    run as_user1 submit job.sub
    assert_failure
    assert_output --partial 'OAuth services'
}

@test "a near miss of a standard request is refused, but only warned of in a dump" {
    local line
    for line in 'request_memroy = 4096' 'request_mem = 100'; do
        check "$line"
        assert_success
        assert_output --regexp "job.sub, line 2: ${line%% *}: .*did you mean request_memory"
        agrees job.sub
        run as_user1 submit job.sub
        assert_failure 2
        assert_output --partial 'did you mean request_memory'
    done
    job 'request_gpu = 1'
    agrees job.sub
    run as_user1 submit job.sub
    assert_failure 2
    assert_output --partial 'did you mean request_gpus'
    run as_user1 condor_q -constraint 'RequestMemroy > 0 || RequestMem > 0' -af ClusterId
    assert_output ''
    as_user1 submit -force job.sub
    job 'request_tpus = 1'
    as_user1 submit job.sub
}

@test "a request that is no amount is warned of" {
    check 'request_memory = $(nothing)GB' 'request_cpus = -1' 'request_gpus = Wanted' '+Wanted = 1'
    assert_output --partial 'line 2: request_memory: GB is neither a number nor an attribute'
    assert_output --partial 'line 3: request_cpus: -1 is negative'
    refute_output --partial Wanted
    agrees job.sub
    job 'request_ram = 4GB'
    run -2 as_user1 submit job.sub
    assert_output --partial 'did you mean request_memory'
}

@test "a keyword behind a plus is warned of" {
    check '+request_gpus = 1' '+Description = "mine"'
    assert_success
    assert_output --regexp '^[^|]*job.sub, line 2: \+request_gpus: .*write request_gpus = \.\.\.$'
    agrees job.sub
}

@test "a small size without a unit is warned of" {
    check 'request_memory = 8' 'request_disk = 10'
    assert_output --partial 'job.sub, line 2: request_memory: 8 has no unit, so it means 8 MB'
    assert_output --partial 'job.sub, line 3: request_disk: 10 has no unit, so it means 10 KB'
    agrees job.sub
    check 'request_memory = 2048' 'request_disk = 8K'
    assert_output ''
}

@test "GiB is a unit" {
    job 'request_memory = 4 GiB'
    run as_user1 submit -dump - job.sub
    assert_line --regexp '^RequestMemory ?= ?4096$'
}

@test "an unused line names the keyword that was meant, or why it does nothing" {
    check 'should_transfer_file = YES' 'num_retries = 3' 'TransferInput = a' 'mine = 1' 'used = 2' \
        'arguments = $(used)' 'require_gpus = true'
    assert_success
    assert_output --regexp 'line 2: should_transfer_file: [^:]*did you mean should_transfer_files'
    assert_output --regexp 'line 3: num_retries: [^:]*did you mean max_retries'
    assert_output --regexp 'line 4: TransferInput: [^:]*did you mean transfer_input_files'
    assert_output --partial 'line 5: mine: this is not a keyword, and nothing uses it'
    assert_output --partial 'line 8: require_gpus: ignored: the job has no request_gpus'
    refute_output --partial 'line 6'
}

@test "a keyword that is newer than the schedd is named" {
    check 'output_directory = results'
    if [[ $HTQ_CONDOR == trixie ]]; then
        assert_output --partial 'line 2: output_directory: ignored: it needs HTCondor 25.5'
    else
        assert_output ''
    fi
}

@test "a job that inherits a value it left empty is warned of, once" {
    check 'v0 = first' 'arguments = $(v$(Process))' 'queue 3'
    assert_output --partial 'line 3: arguments: it is empty for job 1.1, which therefore keeps the value of job 1.0'
    refute_output --partial 'job 1.2'
}

@test "the vm universe is refused by name" {
    check 'universe = vm'
    assert_failure 2
    assert_output --partial 'job.sub, line 2: universe: the vm universe is not supported'
}

@test "too many requests or variables are refused" {
    check "$(seq -f 'request_thing%g = 1' 1001)"
    assert_failure 2
    assert_output --partial 'more than 1000 requests'
    check "environment = \"$(seq -s ' ' -f 'V%g=1' 10001)\""
    assert_failure 2
    assert_output --partial 'line 2: environment: it has more than 10000 variables'
}

@test "a real submission checks its files and writes none" {
    printf '#!/bin/sh\r\ntrue\r\n' >windows.sh
    job 'executable = windows.sh'
    run as_user1 submit job.sub
    assert_failure 2
    assert_output --partial 'CRLF'
    job 'executable = absent'
    run as_user1 submit job.sub
    assert_failure 2
    assert_output --regexp 'executable: .*/absent: No such file'

    job 'transfer_input_files = big, absent' 'output = kept' 'error = nowhere/err'
    as_user1 tee kept <<<precious
    _CONDOR_SUBMIT_SKIP_FILECHECKS=false run as_user1 submit job.sub
    assert_failure 2
    run as_user1 submit job.sub
    assert_success
    assert_output --regexp 'line 2: transfer_input_files: [^ ]*/absent: No such file'
    assert_output --regexp 'line 4: error: [^ ]*/nowhere/err: cannot be written'
    assert_equal "$(<kept)" precious
}
