#!/usr/bin/env bats
# better-analyze on a seeded pool: beside stock, and from daemons as from files.
# shellcheck disable=SC2016 # the $(...) are submit's macros

load helpers
load analysis
load ../bench/load

setup_file() {
    start_pool -d 'collector schedd'
    load_queue 4000 5
    load_slots 600 5 dynamic
    awk -v slots=60 -v seed=6 -v shape=static -v prefix=s -f "$BATS_TEST_DIRNAME/../slots.awk" >static.ads
    advertise_slots static.ads 660
    submit_as "$USER1" 'request_gpus = $(count)' 'require_gpus = Capability >= $(least)' 'queue count, least from (' \
        '1, 7.5' '4, 7.5' '1, 9.5' ')' >gpu-cluster
    submit_as "$USER1" 'request_cpus = 2' 'request_memory = 30000 * (1 + $(Process))' 'queue 40' >/dev/null
    condor_status -long >pool.ads
    as_admin condor_q -allusers -long >jobs.ads
}

@test "fit_now is stock's count of willing slots" {
    as_admin better-analyze -allusers -json | jq -r '.[] | "\(.jobs[0] | sub("-.*"; "")) \(.slots.fit_now)"' | sort >ours
    # shellcheck disable=SC2046 # one word for each id
    as_admin "$(stock25 condor_q)" -better-analyze $(cut -d ' ' -f 1 ours) | awk '
        /Run analysis summary/ { split($1, id, /[.:]/) }
        /slots match and are willing to run your job/ { print id[1] + 0 "." id[2] + 0, $1 }' | sort >stocks
    assert [ "$(wc -l <ours)" -gt 50 ]
    assert [ "$(cut -d ' ' -f 2 ours | sort -u | wc -l)" -gt 20 ]
    diff ours stocks
}

@test "what is fetched of the ads gives the same result as whole ads do" {
    local whole=(-jobads jobs.ads -slotads pool.ads) same='del(.[].suggestions[].may_drop_sites_clause)'
    for selection in -allusers "$(<gpu-cluster).0" "$(<gpu-cluster)" "$USER2"; do
        diff <(as_admin better-analyze "$selection" -json -rank | jq "$same") \
            <(better-analyze "${whole[@]}" "$selection" -json -rank | jq "$same")
    done
    run -0 better-analyze "${whole[@]}" -json
    assert_json '[map(.count) | add]' '[4043]'
}

@test "a formula that only one job of a cluster has is followed, and so is eval()" {
    cluster=$(submit_as "$USER2" 'queue 100')
    as_user2 condor_qedit "$cluster.8" Requirements 'eval(strcat("CpuModel", "Number")) == 17'
    as_user2 condor_qedit "$cluster.9" Requirements 'CpuCacheSize == 1024'
    for procs in 9-99 0-99; do
        run -0 as_user2 better-analyze "$cluster.$procs" -json
        assert_json 'map(select(.jobs[0] | test("[.][89]$")) | .verdict) | unique' '["can-run"]'
    done
    as_user2 condor_rm "$cluster"
}

@test "a local job is judged by the schedd's own ad" {
    restart_schedd 'START_LOCAL_UNIVERSE = false'
    wait_until eval "[[ \$(condor_status -schedd -af StartLocalUniverse) == false ]]"
    cluster=$(submit_as "$USER2" 'universe = local' 'request_memory = 100TB' queue)
    run -0 as_user2 better-analyze "$cluster"
    assert_line --index 0 --partial 'can never run: RequestMemory is 104857600 MB, but the access point has'
    as_user2 condor_qedit "$cluster" RequestMemory 10
    run -0 as_user2 better-analyze "$cluster"
    assert_line --index 0 --partial "must wait: the schedd's START_LOCAL_UNIVERSE"
    as_user2 condor_rm "$cluster"
}

@test "a near miss is found among attributes that no job had asked for" {
    cluster=$(submit_as "$USER2" 'requirements = Microrach == "x86_64-v3"' queue)
    run -0 as_user2 better-analyze "$cluster"
    assert_line --index 0 "$cluster.0 can never run: no slot defines Microrach; did you mean Microarch?"
    assert_line --partial "-require 'Microarch == \"x86_64-v3\"'"
    as_user2 condor_rm "$cluster"
}

@test "with no argument it covers your own jobs, and fits a screen" {
    run -0 as_user1 better-analyze
    assert_line --index 0 --regexp '^Of 2043 jobs: '
    assert [ "$(wc -l <<<"$output")" -lt 24 ]
    run -0 as_user1 better-analyze 999999 -json
    assert_output '[]'
}

@test "q hands on its analysis options" {
    run -0 as_user1 better-analyze 1.0
    expected=$output
    for option in -better-analyze -better -analyze -analyse; do
        run -0 as_user1 q 1.0 "$option"
        assert_output "$expected"
    done
    run -0 as_user1 q -better-analyze:summary 1.0
    assert_line --index 0 --regexp '^JOBS +COUNT VERDICT'
    run -0 as_user1 q -analyze:reverse -machine e000001 1.0
    assert_line --index 0 --regexp '^slot1@e000001.pool.test takes'
}

@test "a negotiator that is listed but gone leaves the defaults, labelled as assumed" {
    printf '%s\n' 'MyType = "Negotiator"' 'Name = "gone"' "MyAddress = \"<127.0.0.1:$POOL_PORT?sock=gone>\"" >gone.ad
    as_admin condor_advertise UPDATE_NEGOTIATOR_AD gone.ad
    wait_until pool_advertises negotiator
    run -0 as_user1 better-analyze -allusers -constraint 'ClusterId == 1 && ProcId == 0' -rank
    assert_line --partial 'Pre-job rank (assumed) ='
    assert_line "HTCondor's defaults are assumed, since the negotiator did not answer."
}
