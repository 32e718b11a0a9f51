#!/usr/bin/env bats
# q against a real schedd, beside the stock condor_q of HTCondor 25.

load helpers
load compare

# shellcheck disable=SC2016 # macros of submit
setup_file() {
    start_pool -d 'collector schedd' 'SCHEDD_NAME = queue@pool.test'
    {
        submit_as "$USER1" 'arguments = $(Process)' 'request_memory = 2 * Base' 'MY.Base = 100 + $(Process)' 'queue 12'
        submit_as "$USER2" 'hold = true' 'batch_name = café <&> "x"' 'MY.List = { 1.0, "a\b", [ x = 1; Yy = {} ] }' \
            'MY.Moment = absTime("2020-01-02T03:04:05+01:00")' 'MY.Huge = 9007199254740993' 'queue 2'
        for _ in {3..10}; do submit_as "$USER1" queue; done
    } >/dev/null
    # Attributes that the schedd adds a moment later would make two listings differ.
    wait_until queue_has_settled
    export RUN_AS=as_user1
}

queue_lacks() {
    [[ -z $(condor_q "$1" -af ProcId) ]]
}

queue_has_settled() {
    [[ $(condor_q -allusers -long | grep -v ^ServerTime) == "$(sleep 1 && condor_q -allusers -long | grep -v ^ServerTime)" ]]
}

@test "whole ads in every form" {
    for form in -long -long:new -long:newl -long:jsonl -json -xml; do
        lists_as_stock -allusers "$form"
    done
    lists_as_stock 2.1 -long
    lists_as_stock 1.3 2 -json
}

@test "-attributes prints those attributes alone" {
    lists_as_stock -allusers -long -attributes ClusterId,ProcId,requestmemory,Nope
    lists_as_stock 1.3 -json -attributes RequestMemory,ServerTime
    lists_as_stock 2.0 -xml -attributes List
    lists_as_stock 2.0 -json -attributes Nope
}

@test "-af follows references, and sorts by id" {
    lists_as_stock -allusers -af:jh Owner RequestMemory JobBatchName List Huge 'Base / 2.0' Nope
    lists_as_stock -allusers -af:lrng Requirements RequestMemory Moment
    lists_as_stock 1.11 -af:V, Args RequestMemory
    lists_as_stock -allusers -af 1
}

@test "-af sees the schedd's clock, and attributes that only eval() names" {
    for jobs in 1.2 -allusers; do
        run -0 q "$jobs" -constraint 'ProcId == 2' -af 'ServerTime >= QDate'
        assert_output true
        for expression in 'eval(strcat("Request", "Memory"))' '[ a = eval("RequestMemory") ].a' 'MY[strcat("Request", "Memory")]'; do
            run -0 q "$jobs" -constraint 'ProcId == 2' -af "$expression"
            assert_output 204
        done
    done
}

@test "ids and owners add up, and constraints narrow" {
    for selection in 2 1.10 '10 2.1 1.1' "$USER2" "$USER2 1.3" "$USER1 $USER2" '1 2 -constraint ProcId==1' \
        "$USER2 3 -constraint ProcId==0" '-allusers -constraint ProcId==1 -constraint JobStatus==5'; do
        # shellcheck disable=SC2086 # several words
        lists_as_stock $selection -af:j Owner
    done
    same_as_stock 99 1.99 nobody -af:j Owner
}

@test "ranges and lists of ids" {
    run -0 as_user1 q 1.9-20 -jobids 2.1,4 -jobids - -af:j JobStatus <<<$'10.0\n1.10'
    assert_output $'1.9 1\n1.10 1\n1.11 1\n2.1 5\n4.0 1\n10.0 1'
    refused 2 'empty' -jobids - -long </dev/null
}

@test "whose jobs are listed by default" {
    for RUN_AS in as_user1 as_user2; do
        lists_as_stock -af:j Owner
        lists_as_stock -constraint 'ProcId == 1' -af:j Owner
    done
    # HTCondor 23 takes a superuser who has never submitted for an ordinary user.
    RUN_AS=as_admin same_as_stock -af:j Owner
    run -0 as_user2 q -af:j Owner
    assert_output "2.0 $USER2"$'\n'"2.1 $USER2"
    RUN_AS=as_user2 _CONDOR_CONDOR_Q_ONLY_MY_JOBS=false lists_as_stock -af:j Owner
    assert_equal "$(wc -l <ours.out)" 22
}

@test "an owner may have a domain, and no name can change the constraint" {
    run -0 q "$USER2@pool.test" -af ProcId
    assert_output $'0\n1'
    run -0 q "x\" || true || \"" -af Owner
    assert_output ''
}

@test "no match is an empty listing and a success" {
    run -0 q 9999 -json
    assert_output '[]'
    same_as_stock 9999 -xml
    same_as_stock 9999 -af:h Owner
}

@test "-name and -pool" {
    lists_as_stock -name queue@pool.test -af:j Owner
    _CONDOR_COLLECTOR_HOST=127.0.0.1:1 lists_as_stock -pool "127.0.0.1:$POOL_PORT" -name queue@pool.test 2 -af:j Owner
    refused 1 nowhere@pool.test -name nowhere@pool.test -long
}

@test "a saved listing answers as the schedd does" {
    q -allusers -json >jobs.json
    diff <(q -allusers -af:jV Owner RequestMemory List) <(q -jobads jobs.json -af:jV Owner RequestMemory List)
}

@test "a reader that stalls holds no connection" {
    mkfifo stalled
    # More than a pipe holds.
    q -allusers -xml >stalled 3>&- &
    local pid=$! sockets
    {
        read -r
        sockets=$(find "/proc/$pid/fd" -lname 'socket:*' ! -name '[012]')
        cat >rest.xml
    } <stalled
    wait "$pid"
    (($(wc -c <rest.xml) > 65536))
    assert_equal "$sockets" ''
}

@test "a reply that is cut short lists nothing" {
    through_proxy cut-reply 1:2 20000 -- refused 1 'closed the connection' -allusers -long
}

# Last, since it makes the queue long.
@test "every route to a large cluster, or a DAG of many, finds the jobs that stock finds" {
    local large medium
    large=$(submit_as "$USER1" 'queue 25000')
    medium=$(submit_as "$USER1" 'queue 300')
    for _ in {1..257}; do submit_as "$USER2" "MY.DAGManJobId = $medium" 'MY.DAGNodeName = "n"' queue; done >/dev/null
    condor_rm "$large.0" "$medium.255" "$medium.299" >/dev/null
    wait_until queue_lacks "$medium.299"
    for words in -allusers "$large" "$medium" "$medium -nobatch" "$medium.7 $large -af:j Owner" "$medium -dag -nobatch"; do
        # shellcheck disable=SC2086 # several words
        lists_as_stock $words
        # shellcheck disable=SC2086
        from_afar lists_as_stock $words
    done
    from_afar lists_as_stock -batch
    from_afar same_as_stock "$medium" -debug 2>trace
    assert_equal "$(grep -c ' command [0-9]* to the schedd' trace)" 1
}
