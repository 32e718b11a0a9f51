#!/usr/bin/env bats
# q beside the stock condor_q of HTCondor 25, on a pool with two schedds and jobs in every state.

load helpers
load compare

advertised() {
    [[ $(condor_status "${@:2}" -af Name | wc -l) == "$1" ]]
}

start_second_schedd() {
    mkdir -m 755 "$POOL/spool2" "$POOL/log2"
    ((EUID != 0)) || chown daemon: "$POOL/spool2" "$POOL/log2"
    _CONDOR_SCHEDD_NAME=two@pool.test _CONDOR_SPOOL=$POOL/spool2 _CONDOR_LOG=$POOL/log2 \
        pool_spawn schedd2 "$POOL_PREFIX/sbin/condor_schedd" -f -sock schedd_two
    wait_until advertised 2 -schedd
}

has_jobs() {
    [[ $(condor_q -allusers -constraint "$2" -af ProcId | wc -l) == "$1" ]]
}

# Real DAGMan would go on changing its ad, so these jobs only carry what it would have set.
submit_dag() {
    local manager=('universe = scheduler' 'executable = /bin/sleep' 'arguments = 3000') node=('MY.JobBatchId = "1.0"' 'batch_name = top.dag+1')
    submit_as "$USER1" "${manager[@]}" "${node[@]}" 'MY.DAG_NodesTotal = 12' 'MY.DAG_NodesDone = 5' queue
    submit_as "$USER1" "${node[@]}" 'MY.DAGManJobId = 1' 'MY.DAGNodeName = "a_node_with_a_long_name"' 'queue 2'
    submit_as "$USER1" "${manager[@]}" "${node[@]}" 'MY.DAGManJobId = 1' 'MY.DAGNodeName = "inner"' 'MY.DAG_NodesTotal = 3' \
        'MY.DAG_NodesDone = 1' queue
    submit_as "$USER1" "${node[@]}" 'MY.DAGManJobId = 3' 'MY.DAGNodeName = "leaf"' 'hold = true' queue
}

# shellcheck disable=SC2016 # macros of submit
submit_jobs() {
    local runs=('executable = /bin/sleep' 'arguments = 3000' 'MY.Runs = true' 'request_memory = 20' 'request_disk = 5000'
        'should_transfer_files = YES' 'transfer_executable = false')
    submit_dag
    submit_as "$USER1" "${runs[@]}" 'queue 1'
    submit_as "$USER2" "${runs[@]}" 'description = a short nap' 'priority = -1000' 'queue 1'
    submit_as "$USER1" 'batch_name = sweep' 'arguments = --seed $(Process)' 'request_memory = 100 * (ProcId + 1)' 'queue 11'
    submit_as "$USER2" 'batch_name = sweep' 'hold = true' 'queue 3'
    submit_as "$USER1" 'batch_name = sweep' 'image_size = 1250000' 'MY.TransferQueued = true' 'jobset = group' 'queue 2'
    submit_as "$USER2" 'batch_name = a batch whose name is far too long for a narrow screen' 'queue'
    submit_as "$USER1" 'MY.DAGManJobId = 999' 'MY.DAGNodeName = "orphan"' queue
    submit_as "$USER1" 'max_materialize = 3' 'queue 40'
    submit_as "$USER2" 'universe = grid' 'grid_resource = condor far@pool.test 127.0.0.1:1' 'hold = true' queue
    _CONDOR_SCHEDD_HOST=two@pool.test submit_as "$USER2" 'queue 2'
    _CONDOR_SCHEDD_HOST=two@pool.test submit_as "$USER1" 'hold = true' 'queue 1'
    condor_rm 7.0 7.5
    condor_hold 7.3 7.4 -subcode 7 -reason 'a 100% odd reason'
}

save_jobs() {
    condor_q -allusers -long >jobs.ads
    grep -v ^ServerTime jobs.ads | cmp -s - <(sleep 1 && condor_q -allusers -long | grep -v ^ServerTime)
}

setup_file() {
    start_pool -d 'collector schedd startd' 'SCHEDD_NAME = one@pool.test' 'START = TARGET.Runs =?= true' \
        'NUM_CPUS = 4' 'USE_JOBSETS = true' 'SCHEDD_INTERVAL = 2' 'STARTER_UPDATE_INTERVAL = 3000' \
        'SHADOW_QUEUE_UPDATE_INTERVAL = 1'
    start_second_schedd
    submit_jobs >/dev/null
    # Only now: while jobs arrive, it and the schedd can wait on each other for 20 seconds.
    pool_start_daemon negotiator
    wait_until -t 90 has_jobs 4 'JobStatus == 2 && (JobUniverse == 7 || MemoryUsage isnt undefined)'
    wait_until has_jobs 3 'ClusterId == 12'
    wait_until advertised 2 -schedd -constraint 'TotalJobAds > 0'
    wait_until advertised 4 -submitters
    # It would go on writing into the jobs why they are idle.
    pool_end_daemon negotiator KILL
    wait_until save_jobs
    cp "$BATS_TEST_DIRNAME"/../fixtures/formats/* .
    export RUN_AS=as_user1
}

@test "each command line of the table prints what stock prints" {
    table_is_as_stock "$BATS_TEST_DIRNAME/../fixtures/q-lines" 150
}

@test "so does each over a slow link, where jobs are asked for in another way" {
    # With -name, stock takes the collector's address for the schedd.
    grep -v -e '^-name' "$BATS_TEST_DIRNAME/../fixtures/q-lines" >far-lines
    from_afar table_is_as_stock far-lines 140
}

@test "another user sees what stock shows that user" {
    for view in -batch -nobatch -totals -hold -global; do
        RUN_AS=as_user2 lists_as_stock "$view"
    done
}

@test "on a terminal, tables fit its width as stock's do" {
    for columns in 60 80 132; do
        for view in -batch -nobatch '-nobatch -dag' -hold -run '-pr jobs.cpf' '-nobatch -wide'; do
            # shellcheck disable=SC2086 # several words
            same_on_terminal "$columns" -allusers $view
        done
    done
}

@test "the settings that choose a view are honoured" {
    _CONDOR_CONDOR_Q_DASH_BATCH_IS_DEFAULT=false lists_as_stock
    _CONDOR_CONDOR_Q_ONLY_MY_JOBS=false lists_as_stock
    _CONDOR_CONDOR_Q_SHOW_OLD_SUMMARY=true lists_as_stock
    _CONDOR_CONDOR_Q_SHOW_OLD_SUMMARY=true lists_as_stock -totals
    export _CONDOR_Q_DEFAULT_PRINT_FORMAT_FILE=jobs.cpf _CONDOR_Q_DEFAULT_HOLD_PRINT_FORMAT_FILE=absent.cpf
    lists_as_stock -nobatch
    grep -q SCALED ours.out
    lists_as_stock -nobatch -pr '!'
    lists_as_stock -hold
}

@test "-sort orders jobs, batches and nodes, and -limit then takes the first" {
    run -0 q 7 -sort:desc RequestMemory -limit 3 -af:j RequestMemory
    assert_output $'7.10 1100\n7.9 1000\n7.8 900'
    run -0 q 5 6 8 -sort:desc Owner -sort -ProcId -af:j Owner
    assert_output $'8.2 news\n8.1 news\n6.0 news\n8.0 news\n5.0 games'
    run -0 q 7 8 10 -sort JobBatchName -batch
    assert_line --index 2 --partial 'a batch whose'
    run -0 q 1 -dag -constraint 'ProcId == 0' -sort:desc ClusterId -af ClusterId DAGManJobId
    assert_output $'1 undefined\n3 1\n4 3\n2 1'
}

@test "-usage puts requests beside what was given" {
    run -0 q 5 7.10 -usage
    assert_line --index 1 ' ID      OWNER       ST  CPUS GIVEN  USED  MEMORY GIVEN  USED   DISK GIVEN  USED'
    assert_line --index 2 --regexp '^   5\.0   games       R      1     1 +[-0-9.]+     20M  128M +[-0-9M]+   4\.9M +[0-9.]+M +[0-9.]+[KM]$'
    assert_line --index 3 --regexp '^   7\.10  games       I      1     -     -    1\.1G     -     - +[0-9.]+[KMG]     -     -$'
    q 5 -usage -json | jq -e '.[0] | .MemoryProvisioned == 128 and .ProcId == 0 and .Cmd == null'
}

@test "-progress draws each batch's share of done, running, idle and held jobs" {
    run -0 q 7 9 12 5 -progress
    assert_line --index 1 'OWNER BATCH_NAME #DONE =RUN .IDLE !HOLD DONE RUN IDLE HOLD TOTAL JOB_IDS'
    assert_line --index 2 'games ID: 5      [====================]    _   1    _    _     1 5.0'
    assert_line --index 3 'games sweep      [####............!!!!]    2   _    9    2    13 7.1 ... 9.1'
    assert_line --index 4 'games ID: 12     [..                  ]    _   _    3    _    40 12.0-2'
    TERM=xterm run -0 script -qec 'q 5 -progress' /dev/null
    assert_output --partial $'[\033[36m====================\033[m]'
    NO_COLOR=1 run -0 script -qec 'q 5 -progress' /dev/null
    refute_output --partial $'\033'
}

@test "a list of ids may be of any length, with the nodes of its DAGs" {
    seq 1 2 60001 >ids
    for view in -batch '-nobatch -dag' -totals '-nobatch -limit 99' 'news -nobatch'; do
        # shellcheck disable=SC2086 # several words
        diff <(q 1 3 5 7 9 11 13 $view | without_clocks) <(q -jobids - $view <ids | without_clocks)
    done
}

@test "an empty listing on a terminal names an attribute that no job has" {
    for source in -allusers '-jobads jobs.ads'; do
        run -0 script -qec "q $source -constraint 'RequestMemroy > 1 && HoldReasonSubCode == 7'" /dev/null
        assert_output --partial 'no job has an attribute RequestMemroy: did you mean RequestMemory?'
        refute_output --partial 'attribute HoldReason'
    done
    run -0 q -constraint 'RequestMemroy > 1' -af Owner
    assert_output ''
}

@test "-better-analyze, -analyze and -why are better-analyze's, wherever they stand" {
    for words in '7.1 -better-analyze' '-verbose -rank 7.1 -an' '-analyze:summary -allusers' '-why -allusers'; do
        # shellcheck disable=SC2086 # several words
        run -0 q $words
        # shellcheck disable=SC2086 # several words
        assert_output "$(better-analyze $words)"
        refute_output --partial 'Total for query'
    done
    run -0 q -jobids - -better -json <<<7.1
    assert_equal "$(jq -r '.[0].jobs[0]' <<<"$output")" 7.1
}

@test "-unmatchable lists the jobs that no slot would take" {
    condor_status -long | sed 's/^\(Start\|Requirements\) = .*/\1 = TARGET.RequestMemory < 950/I' >slots.ads
    for source in -allusers '-jobads jobs.ads'; do
        # shellcheck disable=SC2086 # several words
        run -0 q $source 7 -unmatchable -slotads slots.ads -af:j RequestMemory
        assert_output $'7.9 1000\n7.10 1100'
    done
    run -0 q 7.1 -unmatchable -slotads slots.ads -af Owner
    assert_output ''
    run -0 q 10 -unmatchable
    assert_line --index 2 --regexp '^  10\.0 '
}

@test "where stock is wrong or silent" {
    run -0 as_user1 q -constraint false -af Owner
    assert_output ''
    run -0 q 5 6
    assert_line --index 3 --partial 'ID: 6'
    run -0 q -name one@pool.test -name two@pool.test 1.0 -af Owner
    assert_output $'games\nnews'
    run -0 q -submitter news@pool.test -constraint 'ProcId == 1' -af Owner
    assert_output $'news\nnews'
    run -0 q -schedd-constraint false -json
    assert_output '[]'
    run -0 q 12 -limit 1
    assert_line --index 2 --regexp ' _ +_ +1 +40 12\.[0-2]$'
    diff <(q -stream-results 7 | without_clocks) <(q -nobatch 7 | without_clocks)
    diff <(q -aaf Owner 7 | without_clocks) <(q -nobatch -aaf Owner 7 | without_clocks)
    q -address "$(condor_status -schedd two@pool.test -af MyAddress)" -allusers | grep -q '^-- Schedd: two@pool.test '
}

# The last two tests spoil the pool.
@test "schedds are asked side by side" {
    local first second pid
    { read -r first && read -r second; } < <(q -global -allusers -totals | awk '/^-- / { print $3 }')
    first=$(<"$POOL/pids/$([[ $first == one* ]] && echo schedd || echo schedd2)")
    kill -STOP "$first"
    q -global -allusers >global.out 3>&- &
    pid=$!
    # The worker for the second has finished, and waits to be collected, while the first is silent.
    wait_until pgrep --parent "$pid" --runstates Z >/dev/null || pid=
    kill -CONT "$first"
    wait "$pid"
    assert_equal "$(grep -c '^-- Schedd' global.out)" 2
    grep '^-- ' global.out | tail -n 1 | grep -qF "$second"
}

@test "a schedd that is down is reported, and the rest are still listed" {
    pool_end_daemon schedd2 KILL
    run -1 --separate-stderr q -global -allusers -json -attributes ClusterId
    # shellcheck disable=SC2154 # set by run
    [[ $stderr == 'q: two@pool.test: '* ]]
    assert_equal "$(jq length <<<"$output")" "$(grep -c ^ProcId jobs.ads)"
}
