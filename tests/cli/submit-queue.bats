#!/usr/bin/env bats
# Real submission: the queue gets what stock would have put there, or nothing.
# shellcheck disable=SC2016,SC2154 # macros are not the shell's, and run sets stderr

load helpers
load submit

setup_file() {
    start_pool 'MAX_JOBS_PER_SUBMISSION = 5000' 'SUBMIT_REQUIREMENT_NAMES = Small Modest' \
        'SUBMIT_REQUIREMENT_Small = RequestCpus < 64' 'SUBMIT_REQUIREMENT_Small_REASON = "No node is that large"' \
        'SUBMIT_REQUIREMENT_Modest = RequestCpus < 32' 'SUBMIT_REQUIREMENT_Modest_REASON = "Expect a wait"' \
        'SUBMIT_REQUIREMENT_Modest_IS_WARNING = true' 'SCHEDD.EXTENDED_SUBMIT_COMMANDS = Project = "name"'
}

setup() {
    cd "$(mktemp -d "$SCRATCH/test.XXXXXX")" && chmod 777 .
}

all_jobs() {
    as_admin condor_q -allusers -af ClusterId | wc -l
}

has_jobs() {
    (($(as_user1 condor_q "$1" -af ProcId | wc -l) == $2))
}

# queued TOOL COUNT ARGUMENT...: submit, and print the ads less what must differ between two clusters.
queued() {
    local cluster
    cluster=$(as_user1 "$1" -terse "${@:3}")
    cluster=${cluster%%.*}
    wait_until has_jobs "$cluster" "$2"
    as_user1 condor_q "$cluster" -long | without_stamps |
        grep -vE '^(ServerTime|GlobalJobId|ClusterId|JobMaterialize(Date|DigestFile|ItemsFile)) ' |
        sed "s/<$cluster>/<CLUSTER>/g"
}

# same_queued COUNT ARGUMENT...
same_queued() {
    queued condor_submit "$@" >stock.out
    queued submit "$@" >ours.out
    diff stock.out ours.out
}

# not_queued STATUS MESSAGE COMMAND...
not_queued() {
    local before
    before=$(all_jobs)
    run "-$1" --separate-stderr "${@:3}"
    assert_output ''
    [[ $stderr == *"$2"* ]] || fail "it said: $stderr"
    assert_equal "$(all_jobs)" "$before"
}

@test "the queue gets the same jobs as from stock" {
    write_job 'arguments = <$(Cluster)> $(Item) $(Step)' 'hold = $(Step)' 'request_memory = $(Row)1G' \
        '+Path = "C:\dir"' 'queue 2 in a b'
    same_queued 4 job.sub
    assert [ "$(grep -c '^Args = "<CLUSTER> [ab] [01]"' ours.out)" = 4 ]
}

@test "the account of a submission is stock's" {
    write_job 'queue 3'
    run -0 as_user1 submit job.sub
    assert_output --regexp $'^Submitting job\\(s\\)\\.\\.\\.\n3 job\\(s\\) submitted to cluster [0-9]+\\.$'
    run -0 as_user1 submit -terse - <job.sub
    assert_output --regexp '^[0-9]+\.0 - [0-9]+\.2$'
    next=$((${output%%.*} + 1))
    assert_equal "$(as_user1 submit -json <job.sub | jq -c .)" "[{\"cluster\":$next,\"first\":0,\"last\":2,\"jobs\":3}]"
    run -0 as_user1 submit - <job.sub
    assert_line "** Proc $((next + 1)).2:"
}

@test "several statements are one transaction" {
    export _CONDOR_SUBMIT_PREVENT_MULTI_QUEUE=false
    write_job 'queue 2' 'executable = /bin/false' 'queue'
    before=$(all_jobs)
    run -0 as_user1 submit job.sub
    assert_equal "$(all_jobs)" $((before + 3))
    write_job 'queue 2' 'executable = /bin/false' 'request_cpus = 64' 'queue'
    not_queued 1 'No node is that large' as_user1 submit job.sub
}

@test "a factory makes the same jobs as stock's" {
    mkdir -m 777 sub
    cp /bin/true sub/tool
    printf '%s\n' 'x 1' 'y,2 3' 'z 4' 'w 5' >items
    write_job 'executable = sub/tool' 'initialdir = sub' 'max_idle = 100' 'twice = $(Process) * 2' 'name_0 = zero' \
        'arguments = <$(Cluster)> $(a) $(b) $(Row) $(Step) $INT(twice) $(name_$(Step):other) $(DOLLAR)(a)' \
        'output = $Fn(SUBMIT_FILE).$(a).out' 'environment = "WHO=$ENV(USER) A=$(a)"' 'hold = true' \
        'request_memory = 1$(Step)0' '+Constant = 5' 'queue 2 a,b from [1:3] items'
    same_queued 4 job.sub
    write_job 'container_image = docker://debian' 'arguments = $(Process)' 'getenv = USER' 'queue 3'
    same_queued 3 job.sub -factory
    write_job 'max_materialize = 2' 'queue arguments in 1 2 3 4 5'
    same_queued 2 job.sub
    grep -qx 'JobMaterializeLimit = 2' ours.out
}

@test "a factory's jobs get what a plain submission would give them" {
    printf '%s\n' ',first' 'b,second' >items
    write_job 'arguments = $(a)/$(b)/$(ItemIndex)' '+Seed = $RANDOM_INTEGER(1,2000000000)' 'slash = $ENV(SLASH)' \
        '+Kept = "$(Step)$(slash)."' 'lines @=last' '$(Row) +' '1' '@last' '+Sum = $(lines)' 'queue a,b from items'
    SLASH=\\ queued submit 2 -factory job.sub >ours.out
    assert_equal "$(grep -E '^(Args|Kept) ' ours.out | xargs -d '\n')" \
        'Args = "/first/0" Kept = "0\." Args = "b/second/1" Kept = "0\."'
    grep -qx 'Sum = 1 + 1' ours.out
    assert_equal "$(grep '^Seed ' ours.out | sort -u | wc -l)" 2
}

@test "a factory is never given a macro that it cannot expand" {
    write_job 'max_idle = 9' 'arguments = $CHOICE(Process, a, b)' 'queue 3'
    not_queued 2 'job 2 of the factory: job.sub, line 3: arguments: $CHOICE' as_user1 submit job.sub
    printf '%s\n' fine '$(Item)' >items
    write_job 'max_idle = 9' 'arguments = $(Item)' 'queue from items'
    not_queued 2 'Item refers to itself' as_user1 submit job.sub
    write_job 'max_idle = 9' 'batch_name = p,q' 'arguments = $CHOICE(Process, batch_name)' 'queue 2'
    assert_equal "$(queued submit 2 job.sub | sed -n 's/^Args = //p' | xargs)" 'p q'
}

@test "a long list of items reaches the factory whole" {
    seq -f 'item-%0200g' 12000 >items
    write_job 'arguments = $(Item)' 'max_materialize = 1' 'queue from items'
    file=$(as_user1 condor_q "$(as_user1 submit -json job.sub | jq '.[0].cluster')" -factory -af JobMaterializeItemsFile)
    cmp items "$file"
}

@test "the schedd's own keywords are known" {
    write_job 'project = apollo' 'queue'
    same_queued 1 job.sub
    grep -qx 'Project = "apollo"' ours.out
    run -0 --separate-stderr as_user1 submit job.sub
    assert_equal "$stderr" ''
    run -0 submit -dump - job.sub -address "$(head -n 1 "$POOL/spool/.schedd_address")"
    assert_line 'Project="apollo"'
}

@test "the schedd's refusals and warnings come in its words" {
    write_job 'request_cpus = $(Item)' 'queue in 1 64'
    not_queued 1 'refused the jobs: No node is that large' as_user1 submit job.sub
    write_job '+Owner = "news"' 'queue'
    not_queued 1 'refused the jobs' as_user1 submit job.sub
    write_job 'queue 9500'
    not_queued 1 'MAX_JOBS_PER_SUBMISSION' as_user1 submit job.sub
    write_job 'request_cpus = 32' 'queue'
    run -0 as_user1 submit job.sub
    assert_line 'submit: warning: the schedd says: Expect a wait'
}

@test "a fault in any job is found before the schedd is asked for a cluster" {
    write_job 'queue'
    first=$(as_user1 submit -json job.sub | jq '.[0].cluster')
    write_job 'output = out.$(Cluster)' 'executable = /bin/$(Item)' 'queue in true absent'
    not_queued 2 /bin/absent as_user1 submit job.sub
    write_job 'request_memroy = 4096' 'queue'
    not_queued 2 request_memory as_user1 submit job.sub
    assert_equal "$(as_user1 submit -force -json job.sub | jq '.[0].cluster')" $((first + 1))
}

@test "a folder named after the cluster is looked for under the real id" {
    write_job 'queue'
    next=$(($(as_user1 submit -json job.sub | jq '.[0].cluster') + 1))
    mkdir "run$next"
    write_job 'initialdir = run$(Cluster)' 'queue'
    run -0 as_user1 submit job.sub
    not_queued 2 "run$((next + 1))" as_user1 submit job.sub
}

@test "commands in the file run once, and while the schedd is free" {
    printf '%s\n' '#!/bin/sh' 'echo ran >>runs' 'condor_q -totals >/dev/null && echo a' >ask
    chmod 755 ask
    write_job 'arguments = $(Item)' 'queue from ./ask |'
    run -0 as_user1 submit job.sub
    assert_equal "$(<runs)" ran
}

@test "jobs that only stock can queue are refused" {
    write_job 'queue'
    not_queued 2 'use condor_submit' as_user1 submit -spool job.sub
    not_queued 2 'use condor_submit' as_user1 submit -remote elsewhere job.sub
    not_queued 2 'use condor_submit' as_user1 submit -interactive job.sub
    not_queued 2 'use condor_submit' as_user1 submit -a 'use_oauth_services = box' job.sub
    not_queued 2 'use condor_submit' as_user1 _CONDOR_SEC_CREDENTIAL_PRODUCER=/bin/true submit job.sub
}

@test "a broken connection queues nothing, or says that it cannot tell" {
    write_job 'queue 3'
    before=$(all_jobs)
    # Past the cluster's attributes, each message up to the commit.
    for message in 8 11 12 13 40 {70..120}; do
        run -1 through_proxy cut "write:$message" -- as_user1 submit job.sub
        [[ $output != *'may or may not'* ]] || break
    done
    assert_output --partial 'may or may not'
    assert_equal "$(all_jobs)" "$before"
    run -0 as_user1 submit job.sub
}

@test "the library sends nothing out of turn" {
    local steps before
    before=$(all_jobs)
    for steps in 'job' 'cluster cluster' 'cluster commit' 'cluster job skip job' 'cluster factory job' \
        'cluster job factory' 'cluster broken commit' 'cluster empty commit'; do
        # shellcheck disable=SC2086 # a list
        run -1 as_user1 enqueue $steps
        refute_output --partial 'the schedd at'
    done
    assert_equal "$(all_jobs)" "$before"
    run -1 as_user1 enqueue cluster job commit commit
    assert_output --partial 'can only be closed'
    assert_equal "$(all_jobs)" $((before + 1))
}

@test "a schedd without factories gets the jobs one by one, unless a factory was demanded" {
    reconfigure_schedd 'SCHEDD_ALLOW_LATE_MATERIALIZE = false' "MAX_JOBS_PER_OWNER = 2"
    write_job 'max_materialize = 1' 'queue 2'
    not_queued 1 'does not allow late materialization' as_user2 submit -factory job.sub
    run -0 as_user2 submit job.sub
    assert_equal "$(as_user2 condor_q "$USER2" -af ProcId | xargs)" '0 1'
    not_queued 1 MAX_JOBS_PER_OWNER as_user2 submit job.sub
}
