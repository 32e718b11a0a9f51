#!/usr/bin/env bats
# The language of submit files, against the stock tool of the schedd's version.
# shellcheck disable=SC2016,SC1003,SC1111,SC1112,SC2154 # macros, backslashes and odd quotes are the subject

load helpers
load submit

setup() {
    cd "$(mktemp -d "$SCRATCH/test.XXXXXX")" || return
}

@test "macros, defaults, nesting and references to themselves" {
    same_dump 'a = 1' 'A = $(a)2' 'b_12 = nested' 'empty =' 'late = $(defined_later)' 'key = priority' \
        '$(key) = 4' 'SUBMIT.shadow = prefixed' 'shadow = plain' \
        '+Text = "$(a) $(b_$(a)) $(none:other) $(empty:filled) $(none:$(a)) $(late) $(shadow)"' \
        '+Money = "$(DOLLAR)(a) $5 $$(Memory) $$([Memory * $(a)]) $$(Missing:0)"' 'defined_later = yes' 'queue'
    ! is_newest || same_dump 'list = x' 'list += y' 'list +,= z' 'list +&&= w' 'arguments = $(list)' 'queue'
}

@test "the macros that every file has" {
    same_dump 'RequestMemory = 512' 'request_cpus = 2' \
        '+Host = "$(ARCH) $(OPSYS) $(OPSYSANDVER) $(OPSYSMAJORVER) $(OPSYSVER) $(SPOOL) $(IsLinux)$(IsWindows)"' \
        '+Job = "$(Cluster) $(ClusterId) $(Process) $(ProcId) $(JobId) $(Row) $(ItemIndex) $(Step) $(Node)"' \
        '+More = "$(SUBMIT_FILE) $(Request_Memory) $(VM_MEMORY) $(VM_VCPUS) $(Item) $(FACTORY.Iwd)"' 'queue 2'
    same_dump 'Cluster = mine' 'Step = 9' 'Year = 1999' 'Item = own' \
        '+Job = "$(Cluster) $(ClusterId) $(Step) $(Year) $(Item)"' 'queue 2'
    same_dump 'universe = parallel' 'machine_count = 2' 'arguments = $(Node)' 'queue'
    write_job '+When = "$(SUBMIT_TIME) $(Year)-$(Month)-$(Day)"' 'queue'
    read -r seconds day < <(dumped When)
    assert_equal "$day" "$(date -d "@$seconds" +%F)"
}

@test "the macro functions" {
    mkdir -p deep/er
    export FROM_OUTSIDE='out side'
    same_dump 'n = $(Process) * 3 + 1' 'path = /data/set/run.tar.gz' 'near = ./sub/file.txt' 'names = a, b, c' \
        'quoted = strcat("x", "y")' 'initialdir = deep/er' \
        '+Numbers = "$INT(n) $INT(n,%04d) $INT(7/2) $REAL(n) $REAL(n,%.2f) $EVAL(n) $STRING(quoted)"' \
        '+Paths = "$Fp(path) $Fd(path) $Fdb(path) $Fn(path) $Fx(path) $Fxb(path) $Fnx(path) $Fqa(path)"' \
        '+Full = "$Ff(near) $Ff(path) $Ffp(near) $BASENAME(path) $DIRNAME(path)"' \
        '+Picked = "$CHOICE(Process, names) $CHOICE(Step, x, y, z) $SUBSTR(path, 1, 4) $SUBSTR(path, -2)"' \
        '+Outside = "$ENV(FROM_OUTSIDE) $ENV(NOT_SET:fallback) $RANDOM_CHOICE(only) $RANDOM_INTEGER(4,4)"' \
        'queue 3'
}

@test "chance is drawn anew for each job" {
    write_job '+Seed = $RANDOM_INTEGER(10, 1000000, 10)' '+Side = "$RANDOM_CHOICE(heads, tails)"' 'queue 200'
    run -0 dumped Seed
    assert_output --regexp '^([0-9]+0 ?){200}$'
    (($(tr ' ' '\n' <<<"$output" | sort -u | wc -l) > 150))
    assert_equal "$(dumped Side | tr ' ' '\n' | sort -u | xargs)" 'heads tails'
}

@test "conditions, with the schedd's version" {
    same_dump 'on = true' 'size = 5 > 3' 'if $(on)' 'a = 1' 'else' 'a = 2' 'endif' \
        'if defined nothing' 'b = 1' 'elif ! defined on' 'b = 2' 'elif $INT(size)' 'if false' 'b = 3' 'else' \
        'b = 4' 'endif' 'endif' 'if version >= 24.0' 'c = new' 'else' 'c = old' 'endif' \
        'arguments = $(a) $(b) $(c)' 'queue'
}

@test "includes of files and commands" {
    printf '%s\n' 'a = file' 'include : $(second)' >first.inc
    echo '+Deep = 2' >second.inc
    same_dump 'second = second.inc' 'include : first.inc' 'include ifexist : absent.inc' \
        'include : /bin/echo b = piped |' 'include command : /bin/echo c = named' \
        'include command into kept.inc : /bin/echo d = kept' 'arguments = $(a) $(b) $(c) $(d)' 'queue'
}

@test "blocks, continued lines, comments and attributes" {
    same_dump '+Sum = 1 + \' '  # 100 + \' '  2' '# no continuation \' 'priority = 3' 'block @=end' ' 1 +' \
        '# gone' ' 2' '@end' '+Block = $(block)' 'MY.Dotted = "x # y"' 'my.lower = $(MY.Dotted)' '+Gone = 1' \
        '-Gone =' '+Empty =' 'name = Built' '+$(name) = true' 'JobPrio = 9' 'NiceUser = false' 'queue'
}

@test "templates of the site, with arguments" {
    export _CONDOR_SUBMIT_TEMPLATE_NAMES='Big Plain' _CONDOR_SITE=north
    export _CONDOR_SUBMIT_TEMPLATE_Plain='+Plain = "$(SITE) $(Process) $(mine)"'
    export _CONDOR_SUBMIT_TEMPLATE_Big=$'request_memory = $(1:100)\n+Got = "$(0#) $(2?) $(3?) $(2+) $(0)"'
    same_dump 'mine = own' 'use TEMPLATE : Big(2048, b), Plain' 'queue 2'
    same_dump 'use template : big' 'queue'
    refused 'line 2: there is no template TEMPLATE:Small' 'use TEMPLATE : Small' 'queue'
}

@test "queue with a count, a list or a slice" {
    local statement
    for statement in 'queue' 'QUEUE 3' 'queue $(two) * 2' 'queue $(undefined)' 'queue in a, b c' \
        'queue 2 a in (x y)' 'queue a,b in (x y)' $'queue a in (x\n y, z\n# not\n)' 'queue in [1:] (p q r)' \
        'queue in [:-1] p q r' 'queue 2 in [::2] (p q r s t)' 'queue in [-2:9] (p q r)' 'queue in(p)' \
        'queue priority in 4 5' 'queue a in ($(two) x$(Step))'; do
        same_dump 'two = 2' 'arguments = $(a)/$(b)/$(Item)/$(Row)/$(ItemIndex)/$(Step)' "$statement"
    done
}

@test "queue from a file, a command, standard input or the lines that follow" {
    local statement
    printf '%s\n' 'one 1' 'two,2 and more' $' three\t, 3' 'fo\' 'ur 4' >items
    ! is_newest || printf 'fi ve\x1f5, 5\n' >>items
    for statement in 'queue a,b from items' 'queue from items' 'queue 2 a, b from [1:3] items' \
        'queue a b from cat items |' 'queue a,b from -' 'queue a,b from (x y z)' \
        $'queue a,b from (\n x 1\n # not\n y,2\n)'; do
        INPUT=items same_dump '+Text = "$(a)/$(b)/$(Item)/$(Row)"' "$statement"
    done
}

@test "queue from a table, and iterate" {
    printf '%s\n' 'name, size' 'big one, 10' 'small,' >table.csv
    write_job '+Text = "$(name)/$(size)/$(Row)"' 'iterate from table table.csv'
    assert_equal "$(dumped Text)" 'big one/10/0 small//1'
    ! is_newest || same_output -dump - job.sub
    write_job '+Text = "$(a)/$(b)"' 'queue a,b from table(header=none, sep=;) (x y;z)'
    assert_equal "$(dumped Text)" 'x y/z'
    ! is_newest || same_output -dump - job.sub
}

@test "queue matching files and folders" {
    local statement
    mkdir d1 d2
    touch d3 a.dat b.dat
    for statement in 'queue matching d*' 'queue matching files d*' 'queue matching dirs d*' \
        'queue matching any [1:] (*.dat d?)' 'queue matching *.dat a.* none*' $'queue matching (\n d1\n b*\n)' \
        $'submit_match_directories = only\nqueue matching d*' \
        $'submit_allow_duplicate_matches = true\nqueue matching a* *.dat'; do
        same_dump 'arguments = $(Item)' "$statement"
    done
    refused "line 3: nothing matches 'none*'" 'use STRICT : true' 'queue matching none*'
}

@test "several queue statements, where the version or the site allows them" {
    local statements=('arguments = $(a)$(Step)' 'queue 2' 'priority = 5' 'hold = true' 'queue a in x y' \
        'hold = false' 'arguments = last' 'queue')
    if is_newest; then
        refused "line 4: 'priority = 5' comes after the queue statement" "${statements[@]}"
        export _CONDOR_SUBMIT_PREVENT_MULTI_QUEUE=false
    fi
    same_dump "${statements[@]}"
    cp /bin/true other
    same_dump 'queue 2' 'executable = other' 'queue'
    refused 'when the schedd makes the jobs' 'max_idle = 2' 'queue' 'queue'
}

@test "a file with no queue statement" {
    if is_newest; then same_dump; else refused 'job.sub has no queue statement'; fi
}

@test "nothing to queue makes no job" {
    local statement
    for statement in 'queue 0' 'queue in ()' 'queue in [5:] a b' 'queue matching none*'; do
        write_job "$statement"
        run -0 --separate-stderr submit -dump - -json job.sub
        assert_output '[]'
        [[ $stderr == *'makes no jobs'* ]]
    done
}

@test "a blank line is no item, and a short one repeats nothing" {
    printf 'a 1\n\nb\n  \n' >items
    write_job 'arguments = $(x)=$(y)' 'queue x,y from items'
    run -0 --separate-stderr dumped Args
    assert_output 'a=1 b='
    [[ $stderr == *"items, line 3: the item 'b' has no value for y"* ]]
    refused 'has no value for y' 'use STRICT : harsh' 'queue x,y from items'
}

@test "commas that a spreadsheet left are named" {
    write_job 'arguments = $(x)=$(y)' 'queue x,y from items'
    printf '%s\n' a,1 b,2, >items
    run -0 submit -dump - job.sub
    assert_line "submit: warning: items, line 2: y gets '2,', with the comma"
    printf '%s\n' 'a 1;' 'b; 2' >items
    run -0 submit -dump - job.sub
    assert_line "submit: warning: items, line 2: x gets 'b;', since a semicolon separates nothing"
    printf '%s\n' a,1 , >items
    run -0 submit -dump - job.sub
    assert_line 'submit: warning: items, line 2: a line of only commas makes a job too'
    write_job 'arguments = $(x)=$(y)=$(z)' 'queue x,y,z from items'
    printf '%s\n' 'a, 1, 2' a,,3 'b , 4,5' >items
    run -0 submit -dump - job.sub
    assert_line 'submit: warning: items, line 3: y is left empty by the blank before the comma'
}

@test "a resource that no clause could name is refused" {
    for name in 5G true is a.b; do
        refused "request_$name: a resource's name has only" "request_$name = 1" queue
    done
}

@test "appended lines apply to each of very many statements" {
    write_job "$(seq -f $'arguments = %g\nqueue' 10100)"
    run -0 jq -c '.[-1] | [.Args, .JobBatchName]' \
        <(_CONDOR_SUBMIT_PREVENT_MULTI_QUEUE=false submit -dump - -json -batch-name many job.sub)
    assert_output '["10100","many"]'
}

@test "files as people save them give the clean file's ads" {
    local form
    mkdir données
    printf '%s\n' 'é 1' 'b 2' >items.clean
    printf '%s\n' 'executable = /bin/true' 'initialdir = données' 'arguments = $(x) \' ' $(y)' \
        'queue x,y from items' >clean
    cp items.clean items
    cp clean job.sub
    same_output -dump - job.sub
    for form in 's/$/\r/' '1s/^/\xef\xbb\xbf/' 's/ = /\t=\t/;s/^/\t/;s/$/ \t/' '-z s/\n$//' '$s/$/\n\n/'; do
        [[ $form == -z* ]] && script=(-z "${form#-z }") || script=("$form")
        sed "${script[@]}" clean >job.sub
        sed "${script[@]}" items.clean >items
        submit -dump - job.sub | without_stamps | diff - <(without_stamps <stock.out)
    done
    iconv -t UTF-16 clean >job.sub
    run -2 submit -dump - job.sub
    assert_output --partial 'UTF-16'
    tr '\n' '\r' <items.clean >items
    refused 'items, line 1: the lines end in CR alone' 'queue from items'
}

@test "typographic quotes and non-breaking spaces are named" {
    refused 'line 2: typographic quotes (“ ”)' 'requirements = OpSys == “LINUX”' 'queue'
    refused 'line 2: a non-breaking space' $'priority\xc2\xa0= 1' 'queue'
    write_job 'arguments = ‘a b’' 'batch_name = Ada’s' 'queue'
    run -0 --separate-stderr submit -dump - job.sub
    assert_equal "$stderr" "submit: warning: job.sub, line 2: typographic quotes (‘ ’) do not quote; type ' instead"
}

@test "faults are refused with their file, line and cause" {
    echo 'queue' >inner.inc
    refused "job.sub, line 2: expected NAME = VALUE or a queue statement, not 'output out.txt'" 'output out.txt'
    refused 'a DAG is for condor_submit_dag' 'JOB A a.sub'
    refused "line 2: queue takes no '='" 'queue = 5'
    refused 'a comment needs a line of its own' 'queue 2 # two'
    refused 'a macro is written $(NAME)' 'n = 2' 'queue n'
    refused 'is out of range' 'queue -1'
    refused "nothing follows 'in'" 'queue x in'
    refused "'[::-1]' is not a slice" 'queue in [::-1] (a b)'
    refused "'files' belongs after 'matching'" 'queue in files dirs'
    refused "line 2: no line that starts with ')'" 'queue in (a b' 'c'
    refused 'line 2: cannot read absent' 'queue from absent'
    refused "the command 'false' failed" 'queue from false |'
    refused 'inner.inc, line 1: a queue statement must be in the submit file itself' 'include : inner.inc'
    refused "line 3: a queue statement cannot be inside 'if'" 'if true' 'queue' 'endif'
    refused 'line 2: error: stop here' 'error : stop here' 'queue'
    refused "line 2: arguments: \$INT(x): 'x' is not an integer" 'arguments = $INT(x)' 'queue'
    refused 'max_idle must be a number of jobs' 'max_idle = many' 'queue'
}

@test "input without end is refused promptly" {
    local doubling=('a0 = xxxxxxxx') i
    for i in {1..40}; do doubling+=("a$i = \$(a$((i - 1)))\$(a$((i - 1)))"); done
    refused 'limit' "${doubling[@]}" 'arguments = $(a40)' 'queue'
    refused 'refers to itself' 'a = $(b)' 'b = $(a)' 'arguments = $(a)' 'queue'
    refused 'does a file include itself?' 'include : job.sub'
    refused 'the jobs pass the limit' 'queue 2000000000 in a b'
    head -c 3000000 /dev/zero | tr '\0' x >items
    refused 'items, line 1: the line passes the limit' 'queue from items'
    _CONDOR_SUBMIT_TEMPLATE_NAMES=Loop _CONDOR_SUBMIT_TEMPLATE_Loop='use TEMPLATE : Loop' \
        refused 'nested more than' 'use TEMPLATE : Loop'
}

@test "a list too long to hold keeps its order" {
    seq -f 'item-%0200g' 12000 >items
    write_job 'arguments = $(Item)' 'queue from [1::3] items'
    submit -dump - job.sub | sed -n 's/^Args="\(.*\)"/\1/p' | diff - <(sed -n '2~3p' items)
}
