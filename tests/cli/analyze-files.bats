#!/usr/bin/env bats
# What better-analyze says, on files of ads.

load helpers
load analysis

setup_file() {
    start_without_pool
    {
        slot small 4 8192 'Site = "north"'
        slot big 16 65536 'Memory = 2048' 'Site = "south"' 'HasCvmfs = true'
        gpu_slot gpu 'Site = "north"'
    } >usual.ads
}

setup() {
    cd "$SCRATCH" || return
    cp usual.ads slots.ads
}

filter='countMatches(MY.RequireGPUs,TARGET.AvailableGPUs) >= RequestGPUs'
plain_gpus='TARGET.GPUs >= RequestGPUs'

# Every usual report must fit a terminal of 80 by 24, with the prompt.
analyze() {
    run -0 better-analyze -jobads jobs.ads -slotads slots.ads "$@"
    (($# > 0)) || assert [ "$(fold -w 80 <<<"$output" | wc -l)" -lt 24 ]
    (($# > 0)) || assert_equal "$(grep -vE '^ +q(edit|ctl) ' <<<"$output" | grep '.\{81\}')" ''
}

# says START: the report begins so, wherever its lines break.
says() {
    analyze
    local flat
    flat=$(tr -s ' \n' ' ' <<<"$output")
    assert_equal "${flat:0:${#1}}" "$1"
}

# suggests COMMAND...: these fixes, in this order.
suggests() {
    analyze -json
    assert_equal "$(jq -r '.[0].suggestions[].argv | join(" ")' <<<"$output")" "$(printf '%s\n' "$@")"
}

@test "the report on a job that can run" {
    job 1.0 HasCvmfs '' >jobs.ads
    analyze
    assert_output - <<'END'
1.0 can run now: 1 of 3 slots has room

  Whose Condition, and how many of 3 slots pass                     now if empty
  job   HasCvmfs                                                      1        1
  job   TARGET.Arch == "X86_64"                                       3        3
  job   TARGET.OpSys == "LINUX"                                       3        3
  job   TARGET.Disk >= RequestDisk                                    3        3
  job   TARGET.Memory >= RequestMemory                                3        3
  job   TARGET.HasFileTransfer                                        3        3
        All of them                                                   1        1

It starts at the next negotiation, if its owner's share of the pool allows.
END
}

@test "the report on a job that must wait" {
    job 1.0 '' '' 'RequestMemory = 40000' >jobs.ads
    analyze
    assert_output - <<'END'
1.0 must wait: the only slot that fits is busy

  Whose Condition, and how many of 3 slots pass                     now if empty
  job   TARGET.Arch == "X86_64"                                       3        3
  job   TARGET.OpSys == "LINUX"                                       3        3
  job   TARGET.Disk >= RequestDisk                                    3        3
> job   TARGET.Memory >= RequestMemory                                0        1
      Memory is 8192 MB to 65536 MB in the pool; the most free now is 32768 MB
  job   TARGET.HasFileTransfer                                        3        3
> slot  RequestMemory <= Memory                                       0        1
        All of them                                                   0        1
END
}

@test "the report on a job that can never run" {
    job 1.0 '' '' 'RequestDisk = 2147483648' >jobs.ads
    analyze
    assert_output - <<'END'
1.0 can never run: RequestDisk is 2 TB, but the largest slot has 100 GB

  Whose Condition, and how many of 3 slots pass                     now if empty
  job   TARGET.Arch == "X86_64"                                       3        3
  job   TARGET.OpSys == "LINUX"                                       3        3
> job   TARGET.Disk >= RequestDisk                                    0        0
      Disk is 100 GB in the pool
  job   TARGET.Memory >= RequestMemory                                3        3
  job   TARGET.HasFileTransfer                                        3        3
  slot  RequestDisk <= Disk                                           0        0
        All of them                                                   0        0

Fix (gains 3 slots, 3 with room now), only if the job can live with less:
  qedit 1.0 RequestDisk=104857600
END
}

@test "the report on a job that is held for memory" {
    job 1.0 '' '' 'JobStatus = 5' 'HoldReasonCode = 34' 'MemoryUsage = 1500' >jobs.ads
    analyze
    assert_output - <<'END'
1.0 is held: it used 1500 MB of its 1024 MB of memory
Fix (fits 3 slots, 2 with room now):
  qedit 1.0 RequestMemory=2304 -release

  Whose Condition, and how many of 3 slots pass                     now if empty
  job   TARGET.Arch == "X86_64"                                       3        3
  job   TARGET.OpSys == "LINUX"                                       3        3
  job   TARGET.Disk >= RequestDisk                                    3        3
  job   TARGET.Memory >= RequestMemory                                3        3
  job   TARGET.HasFileTransfer                                        3        3
        All of them                                                   3        3
END
}

@test "the report on a job that was submitted on hold, with its rank" {
    job 1.0 '' '' 'JobStatus = 5' 'HoldReasonCode = 15' 'HoldReason = "submitted on hold"' 'Rank = Memory' >jobs.ads
    analyze
    assert_output - <<'END'
1.0 is held: submitted on hold
If released as it is, it can run now: 3 of 3 slots have room

  Whose Condition, and how many of 3 slots pass                     now if empty
  job   TARGET.Arch == "X86_64"                                       3        3
  job   TARGET.OpSys == "LINUX"                                       3        3
  job   TARGET.Disk >= RequestDisk                                    3        3
  job   TARGET.Memory >= RequestMemory                                3        3
  job   TARGET.HasFileTransfer                                        3        3
        All of them                                                   3        3

Rank = Memory gets no say: the assumed pre-job rank decides for slot1@small
  (pre-job 591808, Rank 8192) over slot1@gpu (pre-job 267232, Rank 32768). To
  keep off a slot, exclude it in Requirements.
To release it:
  qctl release 1.0
END
}

@test "the report on RequireGPUs, by property and by device" {
    job 1.0 '' "$filter" 'RequestGPUs = 1' 'GPUsMinCapability = 9.0' 'GPUsMinMemory = 10000' 'RequireGPUs = Capability >= GPUsMinCapability && GlobalMemoryMb >= GPUsMinMemory' >jobs.ads
    analyze
    assert_output - <<'END'
1.0 can never run: no slot has enough GPUs that meet its RequireGPUs

  Whose Condition, and how many of 3 slots pass                     now if empty
  job   TARGET.Arch == "X86_64"                                       3        3
  job   TARGET.OpSys == "LINUX"                                       3        3
  job   TARGET.Disk >= RequestDisk                                    3        3
  job   TARGET.Memory >= RequestMemory                                3        3
> job   countMatches(MY.RequireGPUs,TARGET.AvailableGPUs) >= ...      0        0
      Capability >= GPUsMinCapability: 0 of 2 GPUs, 0 free
      GlobalMemoryMb >= GPUsMinMemory: 2 of 2 GPUs, 1 free
      unfit: 1 x A100: Capability 8.0, GlobalMemoryMb 40000 (0 free)
      unfit: 1 x V100: Capability 7.0, GlobalMemoryMb 16000 (1 free)
  job   TARGET.HasFileTransfer                                        3        3
        All of them                                                   0        0

Fix (gains 1 slot, 0 with room now), only if the job can live with less:
  qedit 1.0 GPUsMinCapability=8.0
END
}

@test "the report on conditions that exclude every slot only together" {
    job 1.0 'HasCvmfs && Memory > 10 && Site == "north"' '' >jobs.ads
    analyze
    assert_output - <<'END'
1.0 can never run: no slot meets both HasCvmfs and Site == "north"

  Whose Condition, and how many of 3 slots pass                     now if empty
> job   HasCvmfs                                                      1        1
      this is undefined for 2 slots
      HasCvmfs is true on 1 slot, undefined on 2
  job   Memory > 10                                                   3        3
> job   Site == "north"                                               2        2
      Site is "north" on 2 slots, "south" on 1
  job   TARGET.Arch == "X86_64"                                       3        3
  job   TARGET.OpSys == "LINUX"                                       3        3
  job   TARGET.Disk >= RequestDisk                                    3        3
  job   TARGET.Memory >= RequestMemory                                3        3
  job   TARGET.HasFileTransfer                                        3        3
        All of them                                                   0        0

Fix (gains 2 slots, 2 with room now), only if the job can do without it (if that
  clause is your own):
  qedit 1.0 -unrequire HasCvmfs
Or (gains 1 slot, 1 with room now), only if the job can do without it (if that
  clause is your own):
  qedit 1.0 -unrequire 'Site == "north"'
END
}

many_jobs() {
    for proc in 0 1 2; do job "1.$proc" '' '' "Args = \"$proc\"" 'JobBatchName = "fine"'; done
    job 2.0 '' '' 'JobStatus = 2'
    job 3.0 '' '' 'RequestMemory = 40000'
    job 4.0 '' '' 'RequestMemory = 100000' 'JobBatchName = "mixed"'
    job 4.1 '' '' 'JobBatchName = "mixed"'
    job 5.0 '' '' 'JobStatus = 5' 'HoldReasonCode = 13' 'HoldReason = "no input"'
    job 6.0 '' '' 'JobStatus = 4'
    job 7.0 '' '' 'JobStatus = 3'
    job 8.0 '' '' 'JobUniverse = 9'
}

@test "the report on many jobs has like ones together, worst first" {
    many_jobs >jobs.ads
    analyze
    assert_output - <<'END'
Of 11 jobs: 1 can never run, 1 is held, 1 must wait, 4 can run now, 1 is a grid
  job, 1 is running, 1 has completed, 1 is being removed

4.0 can never run: RequestMemory is 100000 MB, but the largest slot has 65536 MB
  Fix (gains 1 slot, 0 with room now), only if the job can live with less:
    qedit 4.0 RequestMemory=65536
5.0 is held: no input
3.0 must wait: the only slot that fits is busy
1.0-2 4.1 (4 jobs) can run now: 3 of 3 slots have room
8.0 is a grid job: it goes to another system and needs no slot here
2.0 is running
6.0 has completed
7.0 is being removed

Name a job for the evidence. -summary lists every group; -verbose explains each.
END
}

@test "-why has a line for each idle or held batch" {
    many_jobs >jobs.ads
    analyze -why
    assert_output - <<'END'
mixed: 4.0 can never run: RequestMemory is 100000 MB, but the largest slot has 65536 MB (1 more of the batch differs)
5.0 is held: no input
3.0 must wait: the only slot that fits is busy
fine: 1.0-2 can run now: 3 of 3 slots have room
8.0 is a grid job: it goes to another system and needs no slot here
END
}

@test "-summary has a line for each group" {
    many_jobs >jobs.ads
    analyze -summary 1 2 3
    assert_output - <<'END'
JOBS                       COUNT VERDICT   FIT_NOW FIT_EMPTY  REASON
3.0                            1 must-wait       0         1  the only slot that fits is busy
1.0-2                          3 can-run         3         3  3 of 3 slots have room
2.0                            1 running         3         3
END
}

@test "-rank shows the three ranks and forecasts a cycle" {
    for proc in 0 1 2 3; do job "1.$proc" '' '' 'Rank = Cpus'; done >jobs.ads
    analyze -rank -post-job-rank '' -pre-job-rank '0 - Memory'
    assert_output - <<'END'
1.0-3 can run now: 3 of 3 slots have room

  3 slots, best first                   pre-job rank    job's Rank post-job rank
> slot1@big                                    -2048            16             0
  slot1@small                                  -8192             4             0
  slot1@gpu                                   -32768             7             0
The pre-job rank decides; the others count only when it ties.
Pre-job rank (on trial) = 0 - Memory
Post-job rank (on trial) = none
HTCondor's defaults are assumed, since the slots come from a file.

One negotiation cycle would start 4 of 4 jobs, matching each slot once:
  2 on slot1@big
  1 on slot1@small
  1 on slot1@gpu
1 would take room on slots with GPUs, though the job asks for none. Rank only
  orders the slots that have had no match yet; try -depth-first.
END
}

@test "-reverse says why a slot takes or refuses each job" {
    many_jobs >jobs.ads
    analyze -reverse -machine big 1 3 4.0
    assert_output - <<'END'
slot1@big takes 3 of 5 jobs now, and 4 when it is free and empty
  refuses 4.0, even when empty
    the job's TARGET.Memory >= RequestMemory is false
      RequestMemory = 100000, Memory = 65536
    the slot's RequestMemory <= Memory is false
      RequestMemory = 100000, Memory = 65536
  would take 3.0 if it were empty
    the job's TARGET.Memory >= RequestMemory is false
      RequestMemory = 40000, Memory = 2048
    the slot's RequestMemory <= Memory is false
      RequestMemory = 40000, Memory = 2048
  takes 1.0-2
END
}

@test "jobs that are past matching get one line" {
    many_jobs >jobs.ads
    for expected in '2.0 is running' '6.0 has completed' '7.0 is being removed' \
        '8.0 is a grid job: it goes to another system and needs no slot here'; do
        analyze "${expected%% *}"
        assert_output "$expected"
    done
}

@test "-json has the fields that scripts rely on" {
    many_jobs >jobs.ads
    analyze -json
    assert_json 'map([.jobs, .count, .verdict, (.slots | .total, .fit_now, .fit_when_empty)])[:4]' \
        '[[["4.0"],1,"never",3,0,0],[["5.0"],1,"held",3,3,3],[["3.0"],1,"must-wait",3,0,1],[["1.0-2","4.1"],4,"can-run",3,3,3]]'
    assert_json '.[0].suggestions | map([.argv, .fit_when_empty])' '[[["qedit","4.0","RequestMemory=65536"],1]]'
    analyze -json -rank 1
    assert_json '.[0].rank | [.best, .decided_by, .assumed]' '["slot1@small","pre_job_rank",true]'
    analyze -json -pre-job-rank 1 -post-job-rank Cpus 1
    assert_json '.[0].rank | [.best, .decided_by]' '["slot1@big","post_job_rank"]'
    # These differ by less than single precision holds.
    analyze -json -pre-job-rank '1e12 + Cpus' -post-job-rank 0 1
    assert_json '.[0].rank.decided_by' '"tie"'
    analyze -json -reverse 3
    assert_json '.[0].by_slot | map(.fits)' '["when-empty","never","never"]'
}

@test "a clause that a request left behind, or that it lacks, is named and repaired" {
    slot plain 4 8192 >slots.ads
    job 1.0 '' "$plain_gpus" 'RequestGPUs = 0' >jobs.ads
    says "1.0 can never run: its Requirements is stale for its requests, and still has $plain_gpus"
    assert_line --partial 'this is undefined for 1 slot'
    suggests 'qedit 1.0 -repair'
    cp usual.ads slots.ads
    job 1.0 '' '' 'RequestGPUs = 1' >jobs.ads
    says '1.0 can run now'
    assert_line --partial 'Its Requirements is stale for its requests, and lacks TARGET.GPUs >='
    suggests 'qedit 1.0 -repair'
}

@test "a request that only the slots test is named" {
    job 1.0 '' '' 'RequestCpus = 64' >jobs.ads
    says '1.0 can never run: RequestCpus is 64, but the largest slot has 16'
    suggests 'qedit 1.0 -repair RequestCpus=16'
    job 1.0 '' '' | sed '/^RequestMemory/d; s/(TARGET.Memory >= RequestMemory) && //' >jobs.ads
    says '1.0 can never run: RequestMemory is undefined, and must be a number'
    suggests 'qedit 1.0 RequestMemory=128'
}

@test "disk is named when each version of startd tests it in its own way" {
    awk -v slots=30 -v seed=1 -f "$BATS_TEST_DIRNAME/../slots.awk" >slots.ads
    job 1.0 '' '' 'RequestDisk = 966367641600' |
        sed 's/(TARGET.Disk >= RequestDisk)/(versionGE(split(TARGET.CondorVersion)[1],"25.12.0") || &)/' >jobs.ads
    says '1.0 can never run: RequestDisk is 900 TB, but the largest slot has'
}

@test "a wrong type is no shortage" {
    job 1.0 '' '' 'RequestMemory = "4GB"' >jobs.ads
    says '1.0 can never run: RequestMemory is not a number but "4GB"'
    suggests 'qedit 1.0 RequestMemory=4096'
    job 1.0 'Site > 3' '' >jobs.ads
    says '1.0 can never run: Site > 3 gives an error; check the types of its values'
}

@test "names that no slot defines get their near misses" {
    job 1.0 'HasCvmsf' '' >jobs.ads
    says '1.0 can never run: no slot defines HasCvmsf; did you mean HasCvmfs?'
    suggests 'qedit 1.0 -unrequire HasCvmsf -require HasCvmfs' 'qedit 1.0 -unrequire HasCvmsf'
    job 1.0 'TARGET.CUDACapability > 3.0' "$plain_gpus" 'RequestGPUs = 1' >jobs.ads
    says '1.0 can never run: no slot defines CUDACapability; each GPU now has its own Capability'
    assert_line --partial "'RequireGPUs=Capability > 3.0'"
    job 1.0 '' 'TARGET.memroy >= Requestmemroy' 'Requestmemroy = 4096' >jobs.ads
    says '1.0 can never run: Requestmemroy is 4096, but no slot has memroy; did you mean RequestMemory?'
    assert_line '  qedit 1.0 RequestMemory=4096 Requestmemroy=0'
    job 1.0 '' '' 'Rank = Memroy' >jobs.ads
    analyze
    assert_line 'Rank = Memroy does not work: no slot defines Memroy; did you mean Memory?'
    analyze -json
    assert_json '.[0].rank_warning | test("did you mean Memory")' true
    job 1.0 '' '' 'Rank = (Optional ?: 0) - Cpus' >jobs.ads
    analyze
    refute_output --partial Rank
}

@test "the only suitable GPU being busy means waiting" {
    job 1.0 '' "$filter" 'RequestGPUs = 1' 'RequireGPUs = Capability >= 7.5' >jobs.ads
    says '1.0 must wait: the only slot that fits is busy'
}

@test "RequireGPUs counts even behind a plain GPU clause" {
    job 1.0 '' "$plain_gpus" 'RequestGPUs = 1' 'RequireGPUs = Capability >= 9.5' >jobs.ads
    says '1.0 can never run: no slot that suits it has enough GPUs that meet its RequireGPUs'
    suggests 'qedit 1.0 -repair RequireGPUs=Capability >= 8.0'
}

@test "draining, offline and claimed slots are counted once, and never as free" {
    job 1.0 '' '' >jobs.ads
    slot a 4 8192 'State = "Drained"' 'Draining = true' 'Requirements = false' >slots.ads
    says '1.0 must wait: the only slot that fits is draining'
    {
        slot b 4 8192 'Offline = true'
        slot c 4 8192 'Cpus = 0'
        slot c_1 4 8192 'PartitionableSlot = false' 'DynamicSlot = true' 'State = "Claimed"'
        slot d 4 8192 'PartitionableSlot = false' 'State = "Claimed"'
    } >>slots.ads
    says '1.0 must wait: the 4 slots that fit are busy (2), draining (1) or offline (1)'
    slot e 4 8192 'PartitionableSlot = false' 'State = "Claimed"' 'Rank = TARGET.Owner == "ann"' >>slots.ads
    says '1.0 can run now: 1 busy slot would give up a job for it'
}

@test "a local job is judged by the access point, not by the pool" {
    job 1.0 '' "$plain_gpus" 'RequestGPUs = 1' 'JobUniverse = 12' >jobs.ads
    says '1.0 can never run: RequestGPUs is 1, but the access point, where it would run, offers no GPUs'
    suggests 'qedit 1.0 RequestGPUs=0'
    job 1.0 '' '' 'JobUniverse = 12' >jobs.ads
    says '1.0 can run now: it runs on the access point and needs no slot'
}

@test "a slot's policy is named, and bounds the largest request" {
    job 1.0 '' '' >jobs.ads
    slot a 4 8192 'Start = TARGET.Project =?= "x"' >slots.ads
    says '1.0 can never run: the slots refuse it by their own Start'
    assert_line --partial 'the job has Project = undefined'
    suggests
    slot a 4 8192 'Start = TARGET.RequestMemory <= 700' >slots.ads
    suggests 'qedit 1.0 RequestMemory=700'
}

@test "the policy that is blamed is that of the slots that would otherwise do" {
    {
        slot large 8 16000 'Start = TARGET.RequestGPUs > 0'
        slot a 2 4000 'Start = TARGET.Project =?= "x"'
        slot b 2 4000 'Start = TARGET.Project =?= "x"'
        slot c 2 4000
    } >slots.ads
    job 1.0 '' '' 'RequestMemory = 12000' >jobs.ads
    analyze -json
    assert_json '[.[0].conditions[] | select(.blocks).text]' \
        '["TARGET.Memory >= RequestMemory","Start of 1: TARGET.RequestGPUs > 0"]'
    analyze -json -mconstraint 'Machine != "c"'
    assert_json '[.[0].conditions[] | select(.blocks)] | length' 2
}

@test "a parallel job needs a dedicated slot, and submit's own names are not taken for slips" {
    job 1.0 '' '' 'JobUniverse = 11' >jobs.ads
    says '1.0 can never run: none of the slots is set aside for parallel jobs'
    slot a 4 8192 'DedicatedScheduler = "DedicatedScheduler@ap"' 'HasJova = true' >>slots.ads
    says '1.0 can run now: 1 of 4 slots has room'
    assert_line --partial 'This is for one node.'
    job 1.0 '' '' 'JobUniverse = 10' | sed 's/(TARGET.Arch.*"LINUX")/TARGET.HasJava/' >jobs.ads
    says '1.0 can never run: no slot defines HasJava Whose'
}

@test "a fix for all of a factory's jobs names its cluster" {
    for proc in 0 1; do
        job "1.$proc" '' '' 'RequestMemory = 100000' 'JobMaterializeDigestFile = "/spool/1"'
    done >jobs.ads
    suggests 'qedit 1 RequestMemory=65536'
    analyze -json 1.1
    assert_json '.[0].suggestions[0].argv[1]' '"1.1"'
}

@test "jobs that are not queued get no command that would edit others" {
    printf '%s\n' 'executable = /bin/true' 'request_memory = 100TB' 'requirements = Arch != "" && OpSys != ""' queue >job.sub
    run --separate-stderr submit -check -json -slotads slots.ads job.sub
    assert_json '.[0].suggestions[0] | [.argv, .changes]' '[null,["RequestMemory=65536"]]'
}

@test "jobs that are not queued are judged as their submitter's" {
    printf '%s\n' 'executable = /bin/true' 'requirements = Arch != "" && OpSys != ""' queue >job.sub
    slot a 4 8192 "Start = TARGET.Owner == \"$(id -un)\" && regexp(\"^$(id -un)@.\", TARGET.User)" >slots.ads
    run -0 submit -check -slotads slots.ads job.sub
    assert_line --partial 'The job can run now'
}

@test "-wide keeps the counts beside their conditions" {
    job 1.0 '' '' >jobs.ads
    analyze -wide
    assert_equal "$(grep '.\{81\}' <<<"$output")" ''
}

@test "a policy about a machine's other jobs means waiting, and a deadline that has passed does not" {
    job 1.0 '' '' >jobs.ads
    for policy in 'DynamicSlot =?= true || NumDynamicSlots < 2' 'size(ChildRemoteUser ?: {}) < 1' \
        'slot2_State == "Unclaimed"' 'time() > Retires * 1e9'; do
        slot a 4 8192 'NumDynamicSlots = 2' 'ChildRemoteUser = { "a","b" }' 'slot2_State = "Claimed"' 'Retires = 9' \
            "Start = $policy" >slots.ads
        says '1.0 must wait'
    done
    # The last is undefined on the dynamic slot, so every claim fails.
    for policy in 'time() < Retires' 'Retires - CurrentTime > 60' 'NumDynamicSlots < 2'; do
        slot a 4 8192 'NumDynamicSlots = 0' 'Retires = 9' "Start = $policy" >slots.ads
        says '1.0 can never run'
    done
}

@test "a long hold reason keeps its end" {
    for proc in 0 1; do
        job "1.$proc" '' '' 'JobStatus = 5' "HoldReason = \"$(seq -s ' ' 100) no such file$proc\""
    done >jobs.ads
    analyze -why
    assert_line --regexp '^1.0 is held: 1 2 3 .* [.]{3} .* 100 no such file0'
    analyze 1.1
    assert_output --regexp ' 40[[:space:]]+41.*file1'
}

@test "a request is raised for a policy that wants more" {
    job 1.0 '' '' >jobs.ads
    slot a 4 8192 'Start = TARGET.RequestMemory > 3000' >slots.ads
    suggests 'qedit 1.0 RequestMemory=3001'
    slot a 4 8192 'Start = TARGET.RequestCpus == 2' >slots.ads
    suggests 'qedit 1.0 RequestCpus=2'
}

@test "a word is quoted where that helps, and never replaced by a guess" {
    job 1.0 'Site == north' '' >jobs.ads
    suggests 'qedit 1.0 -unrequire Site == north -require Site == "north"' 'qedit 1.0 -unrequire Site == north'
    job 1.0 '' '' 'RequestMemory = GB' >jobs.ads
    says '1.0 can never run: RequestMemory is not a number but GB'
    assert_line 'Set that request to the number that the job needs.'
    job 1.0 '' 'TARGET.cores >= Requestcores' 'Requestcores = 4' >jobs.ads
    analyze
    assert_line '  qedit 1.0 RequestCpus=4 Requestcores=0'
    job 1.0 '' '' 'Project = cms' 'Rank = "Memory"' >jobs.ads
    slot a 4 8192 'Start = TARGET.Project == "cms"' >slots.ads
    suggests 'qedit 1.0 Project="cms"'
    assert_json '.[0].rank_warning | test("leave out the quotes")' true
}

@test "a verdict on some slots says so" {
    job 1.0 HasCvmfs '' >jobs.ads
    analyze -machine small
    assert_line --index 0 --partial '1.0 can never run on the selected slots:'
}

@test "what time can mend is no reason to say never" {
    job 1.0 '' '' >jobs.ads
    slot a 4 8192 'KeyboardIdle = 5' 'Start = KeyboardIdle > 900' >slots.ads
    says '1.0 must wait: it needs KeyboardIdle > 900, which may come true with time'
    cp usual.ads slots.ads
    job 1.0 '' '' "JobCoolDownExpiration = $((EPOCHSECONDS + 3600))" >jobs.ads
    says '1.0 must wait: it is cooling down'
}

@test "one fix mends all that is wrong, and spares the site's clause" {
    job 1.0 'Site == "east") && (Site =!= "south"' '' 'RequestMemory = 100000' >jobs.ads
    suggests 'qedit 1.0 -unrequire Site == "east" RequestMemory=32768'
    job 1.0 'Memory > 1) && (Site == "east"' '' >jobs.ads
    suggests
}

@test "held jobs that used different amounts get their own fixes, up to the largest slot" {
    for used in 0:1500 1:60000 2:70000; do
        job "1.${used%:*}" '' '' 'JobStatus = 5' 'HoldReasonCode = 34' "MemoryUsage = ${used#*:}"
    done >jobs.ads
    analyze -json
    assert_json 'map(.suggestions[0].argv[2])' '["RequestMemory=2304","RequestMemory=65536",null]'
}

@test "a job with many conditions still fits the screen, and -verbose shows them all" {
    job 1.0 "$(seq -f 'Cpus != 4 + 0 * %g' -s ' && ' 40) && Site == \"east\"" '' >jobs.ads
    says '1.0 can never run: no slot meets Site == "east"'
    suggests 'qedit 1.0 -unrequire Site == "east"'
    analyze -verbose
    assert_equal "$(grep -c 'job  *Cpus != ' <<<"$output")" 40
}

@test "text from ads stays text" {
    job 1.0 $'Site == "it\'s $(x) %s\e[2J"' '' 'JobStatus = 5' 'HoldReasonCode = 1' $'HoldReason = "\e[31m%n"' >jobs.ads
    analyze
    refute_output --partial $'\e'
    assert_line --index 0 '1.0 is held: \x1b[31m%n'
    eval "words=($(grep '^  qedit' <<<"$output"))"
    # shellcheck disable=SC2154 # set by the eval
    assert_equal "${words[3]}" $'Site == "it\'s $(x) %s\e[2J"'
    analyze -json
    assert_json '.[0].reason' '"\u001b[31m%n"'
}

@test "on a terminal the counts are drawn as bars" {
    job 1.0 '' '' 'RequestMemory = 30000' >jobs.ads
    run -0 env NO_COLOR=1 script -qec 'better-analyze -jobads jobs.ads -slotads slots.ads' /dev/null
    assert_line --regexp 'Memory >= RequestMemory +1 +2  ####[+]{3}[.]{3}'
}

@test "bad usage is refused by name" {
    job 1.0 '' '' >jobs.ads
    for refusal in '-userprios|lacks' '-analyze:priority|lacks' '-analyze:bogus|not a qualifier' '-wide:3|a width' \
        '-pre-job-rank 1+|bad -pre-job-rank' '-machine nowhere|no slot meets' '-why -rank|choose one'; do
        # shellcheck disable=SC2086 # some are two words
        run -2 better-analyze -jobads jobs.ads -slotads slots.ads ${refusal%|*}
        assert_output --partial "${refusal#*|}"
    done
}
