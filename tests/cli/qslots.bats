#!/usr/bin/env bats
# qslots beside the stock condor_status of HTCondor 25, on a real startd with GPUs and some advertised slots.

load helpers
load compare
load ../bench/load

write_inventory() {
    cat >"$POOL/inventory" <<'END'
#!/bin/sh
echo 'DetectedGPUs = "GPU-aaaa0001, GPU-bbbb0002"'
echo 'Common = [ Capability = 8.0; DeviceName = "A100"; GlobalMemoryMb = 40960; ]'
echo 'GPU_aaaa0001 = [ id = "GPU-aaaa0001"; DeviceUuid = "aaaa0001-1111-2222-3333-444444444444"; ]'
echo 'GPU_bbbb0002 = [ id = "GPU-bbbb0002"; DeviceUuid = "bbbb0002-1111-2222-3333-444444444444"; ]'
END
    chmod 755 "$POOL/inventory"
    printf '%s\n' "MACHINE_RESOURCE_INVENTORY_GPUs = $POOL/inventory" 'use FEATURE : PartitionableSlot' 'NUM_CPUS = 4' \
        >>"$POOL/local"
}

job_is_advertised() {
    [[ -n $(condor_status -constraint 'JobId == "1.0"' -af Name) ]]
}

slots_have_settled() {
    [[ $(condor_status -long) == "$(sleep 1 && condor_status -long)" ]]
}

setup_file() {
    start_pool -d 'collector schedd' 'UPDATE_INTERVAL = 1'
    load_slots 60 3 dynamic
    write_inventory
    pool_start_daemon startd
    submit_as "$USER1" 'executable = /bin/sleep' 'arguments = 3000' 'request_gpus = 1' 'request_disk = 5000' \
        'requirements = Machine == "localhost"' queue >/dev/null
    pool_start_daemon negotiator
    wait_until -t 90 job_is_advertised
    # Its ads would change between two listings.
    kill -STOP "$(<"$POOL/pids/startd")"
    wait_until slots_have_settled
    cp "$BATS_TEST_DIRNAME"/../fixtures/{formats/*,gpus.ads} .
    "$(stock25 condor_status)" -long >slots.ads
    "$(stock25 condor_status)" -json >slots.json
    printf '%s\n' 'Name = "slot10@m"' 'Machine = "m"' 'Arch = "aarch64"' 'OpSys = "A_LONG_SYSTEM"' 'State = "Drained"' '' \
        'Name = "slot9@m"' 'Machine = "m"' 'Arch = "X"' 'OpSys = "Y"' 'State = "Odd"' 'Activity = "Idle"' 'OCU = true' '' \
        'Machine = "n"' 'Memory = 12345678' >odd.ads
    SLOT=$(condor_status -af Name | tail -n 1)
    export SLOT OURS=qslots STOCK=condor_status
}

teardown_file() {
    kill -CONT "$(<"$POOL/pids/startd")"
    stop_pool
}

@test "each command line of the table prints what stock prints" {
    lists_as_stock
    table_is_as_stock "$BATS_TEST_DIRNAME/../fixtures/qslots-lines" 50
}

@test "on a terminal, the table fits its width as stock's does" {
    for columns in 60 80 101 132; do
        same_on_terminal "$columns"
        same_on_terminal "$columns" -wide
        same_on_terminal "$columns" -pr slots.cpf
    done
}

@test "a site's format replaces the table, and -pool names the collector" {
    _CONDOR_STATUS_DEFAULT_SLOTS_PRINT_FORMAT_FILE=slots.cpf lists_as_stock
    grep -q '^SLOT ' ours.out
    _CONDOR_COLLECTOR_HOST=127.0.0.1:1 lists_as_stock -pool "127.0.0.1:$POOL_PORT" -af Name
    refused 1 127.0.0.1:1 -pool 127.0.0.1:1
}

@test "a name needs no domain and no DNS, and cannot change the constraint" {
    run -0 qslots -ads gpus.ads full slot2@index 'x" || true || "' -af Name
    assert_output $'slot1@full.test\nslot1_1@full.test\nslot2@index.test'
}

@test "-sort keeps slots that lack the value, and -limit then takes the first" {
    run -0 qslots -ads gpus.ads -sort:desc TotalGPUs -af Name
    assert_line --index 0 slot1@full.test
    assert_line --index 5 slot1@plain.test
    run -0 qslots -sort:desc Memory -limit 1 -af Memory
    assert_output "$(condor_status -af Memory | sort -n | tail -n 1)"
}

@test "-json is a whole document, for no slots and for totals too" {
    run -0 qslots -constraint false -json
    assert_output '[]'
    qslots -total -json | jq -e '.[-1] | .Platform == "Total" and .Total == 62 and .Claimed + .Unclaimed + .Drain <= 62'
}

@test "-gpus lists a real startd's devices, and the job that holds one" {
    local held
    held=$(condor_status -constraint 'JobId == "1.0"' -af AssignedGPUs)
    run -0 qslots -gpus localhost
    assert_equal "${#lines[@]}" 3
    assert_line --regexp "^localhost $held $held-1111-2222-3333-444444444444 A100 +40G  8.0 Claimed slot1_1 1.0 $USER1@pool.test$"
    assert_line --regexp ' Free +slot1 +- +-$'
    assert_equal "$(qslots -gpus -json | jq length)" \
        "$(condor_status -constraint 'PartitionableSlot && TotalGPUs > 0' -af TotalGPUs | jq -s add)"
}

@test "-gpus flags short ids that collide, and machines that could be restarted" {
    diff - <(qslots -ads gpus.ads -gpus) <<'END'
MACHINE    SHORT_ID      UUID                                     MODEL MEMORY  CAP STATE   SLOT    JOB  USER
full.test  GPU-aaaa0001! GPU-aaaa0001-1111-2222-3333-444444444444 A100     40G  8.0 Free    slot1   -    -
full.test  GPU-aaaa0001! GPU-aaaa0001-5555-6666-7777-888888888888 T4       15G  7.5 Claimed slot1_1 12.3 ann@pool.test
full.test  GPU-bbbb0002  GPU-bbbb0002-1111-2222-3333-444444444444 -          -    - Offline -       -    -
index.test CUDA0         -                                        K80        -  3.7 Free    slot1   -    -
short.test GPU-aaaa0001* GPU-aaaa0001-9999-9999-9999-999999999999 L4       22G  8.9 Free    slot1   -    -

! Two GPUs have one short id, so these machines need full UUIDs:
  full.test

* An id is listed more than once: a GPU is shared, or two short ids collide:
  short.test

No slot is claimed, so restarting the startd would stop no job:
  short.test
END
    # A constraint picks machines, so it cannot hide who holds a device.
    qslots -ads gpus.ads -gpus -constraint 'PartitionableSlot && TotalGPUs == 3' -json |
        jq -e 'length == 3 and .[1].JobId == "12.3" and .[1].Collides and (.[2].Collides | not)'
}

@test "text from ads stays text on a terminal" {
    cat >hostile.ads <<'END'
[ Name = "s\033[2J\n%n@m"; Machine = "m\033[2J\nforged"; Arch = "\033[2J"; OpSys = "%s\nforged"; State = "Claimed";
  AssignedGPUs = "GPU-\033[2J,GPU-\033[2J"; JobId = "\nforged" ]
END
    for view in '' -total -gpus '-af:h Name' '-pr slots.cpf'; do
        run -0 script -qec "stty cols 200; qslots -ads hostile.ads $view" /dev/null
        refute_output --partial $'\033'
        refute_line --regexp '^(forged|%n)'
    done
    qslots -ads hostile.ads -gpus -json | jq -e '.[0].Machine == "m\u001b[2J\nforged"'
}

@test "stock's other options are refused by name, and bad command lines with their cause" {
    for option in $("$(stock25 condor_status)" -help 2>&1 | grep -oE '^\s+-[a-z][-a-z]+' | sort -u); do
        qslots "$option" >ours.out 2>&1 || true
        [[ $(<ours.out) != *'is not an option'* ]] || fail "$option is unknown"
    done
    refused 2 '-schedd is an option of the stock tool' -sc
    refused 2 'no other layout' -total -af Name
    refused 2 'only a schedd can group' -pr unique.cpf
    refused 2 'bad constraint' -constraint '1 +'
}
