#!/usr/bin/env bats
# Our reading of the configuration, against condor_config_val's.

load helpers

setup_file() {
    start_without_pool
    # `if version` follows the stock tools, whichever they are.
    _CONDOR_CONDOR_VERSION=$(condor_config_val CONDOR_VERSION)
    export _CONDOR_CONDOR_VERSION
}

setup() {
    cd "$(mktemp -d "$SCRATCH/test.XXXXXX")" && chmod 755 .
}

# show NAME...: make SHOW a setting that holds all of these.
show() {
    local name
    export _CONDOR_SHOW=
    for name; do _CONDOR_SHOW+="$name=[\$($name)]"$'\n'; done
}

# Our defaults, the settings that the sources name, and those whose names they put together.
show_what_we_read() {
    local names top=$BATS_TEST_DIRNAME/../..
    mapfile -t names < <(
        configval -defaults
        grep -rhoE --include='*.[ch]' --exclude-dir=config '"[A-Z]+(_[A-Z0-9]+)+"' "$top"/{libqueue,cmd} | tr -d '"'
    )
    show "${names[@]}" SEC_{DEFAULT,CLIENT,READ,WRITE}_{AUTHENTICATION,ENCRYPTION,INTEGRITY,NEGOTIATION} \
        SEC_{DEFAULT,CLIENT,READ,WRITE}_{AUTHENTICATION_METHODS,AUTHENTICATION_TIMEOUT,CRYPTO_METHODS} \
        {,SYSTEM_}{IMMUTABLE,PROTECTED,SECURE}_JOB_ATTRS APPEND_{REQUIREMENTS,REQ_VANILLA,RANK} \
        CONDOR_HOST SCHEDD_{NAME,HOST} SUBMIT_ATTRS SECURITY_MODEL FIPS SEC_CREDENTIAL_PRODUCER
}

# agree [OPTION...]: both tools succeed under ${wrapper[@]}, with the same SHOW. Ours is left in `ours`.
agree() {
    "${wrapper[@]}" condor_config_val "$@" SHOW >stock && "${wrapper[@]}" configval "$@" SHOW >ours &&
        diff stock ours
}

# Print SHOW, or "refused", for the generated case in this folder. A crash fails.
outcome() {
    local run status=0
    mapfile -t run <run
    rm -f cache
    # shellcheck disable=SC2016
    env CONDOR_CONFIG="$PWD/root" FROM_ENV='e $(LETTER)' "${run[0]}" "$1" "${run[@]:1}" SHOW 2>"$1.err" || status=$?
    ((status == 0)) || echo refused
    ((status <= 1))
}

stock_templates() {
    local category
    for category in ROLE SECURITY FEATURE POLICY EXPERIMENTAL; do
        condor_config_val use "$category" | sed -n "s/^  */$category:/p"
    done
}

@test "generated configurations" {
    local count=${HTQ_CONFIG_CASES:-150} refused
    configgen "${HTQ_SEED:-1}" "$count"
    for ((i = 1; i <= count; i++)); do
        if ! (cd "$i" && outcome condor_config_val >stock && outcome configval >ours && diff stock ours); then
            tail -n +1 "$i"/{run,root,part,first,second,*.err}
            fail "case $i differs"
        fi
    done
    refused=$(cat ./*/ours | grep -cx refused)
    ((refused > 0 && refused < count / 4))
}

@test "defaults" {
    show_what_we_read
    for subsystem in TOOL SUBMIT SCHEDD; do
        agree -subsystem "$subsystem"
    done
    grep -qxF 'COLLECTOR_PORT=[9618]' ours
}

@test "every template" {
    show_what_we_read
    for template in $(stock_templates); do
        echo "use $template(A, 2, C, D, E)" | tee root
        CONDOR_CONFIG=root agree
    done
    grep -qxF 'COLLECTOR_HOST=[]' ours
    printf 'use %s\n' ROLE:Personal FEATURE:HPC_ANNEX >root
    CONDOR_CONFIG=root agree
    grep -q '^COLLECTOR_HOST=.*:9618]' ours
}

@test "our templates are among the stock ones" {
    run comm -23 <(configval -templates | tr '[:lower:]' '[:upper:]' | sort) <(stock_templates | tr '[:lower:]' '[:upper:]' | sort)
    assert_output ""
}

@test "Debian's own configuration" {
    show_what_we_read
    for suite in trixie forky; do
        tree=$(dirname "$(condor_prefix "$suite")")
        sed -E "/^(LOCAL_CONFIG_|ETC)/ s#([ ,])/(etc|usr)/#\\1$tree/\\2/#g" "$tree/etc/condor/condor_config" >root
        CONDOR_CONFIG=$PWD/root agree
        grep -qxF 'SCHEDD_ADDRESS_FILE=[/var/spool/condor/.schedd_address]' ours
        grep -qxF 'SEC_DEFAULT_AUTHENTICATION=[required]' ours
    done
}

@test "detected values" {
    show ARCH OPSYS{,LEGACY,LONGNAME,NAME,SHORTNAME,MAJORVER,VER,ANDVER} UNAME_{ARCH,OPSYS} \
        UTSNAME_{MACHINE,NODENAME,RELEASE,SYSNAME,VERSION} DETECTED_{CORES,CPUS,CPUS_LIMIT,PHYSICAL_CPUS} \
        CondorIsAdmin TILDE USERNAME REAL_{UID,GID} PPID {,FULL_}HOSTNAME IP{,V4,V6}_ADDRESS IP_ADDRESS_IS_IPV6
    agree
    OMP_THREAD_LIMIT=1 agree
    _CONDOR_COUNT_HYPERTHREAD_CPUS=false agree
    for settings in 'ENABLE_IPV6 = false\nDEFAULT_DOMAIN_NAME = .pool.test' 'NETWORK_INTERFACE = '{lo,'none, 127.*'} \
        'NETWORK_INTERFACE = 127.0.0.1\nNO_DNS = true\nDEFAULT_DOMAIN_NAME = pool.test'; do
        printf '%b\n' "$settings" | tee root
        CONDOR_CONFIG=root agree
    done
    grep -qxF 'FULL_HOSTNAME=[127-0-0-1.pool.test]' ours
    assert_equal "$(configval DETECTED_MEMORY)" "$(awk '/^MemTotal/ { print int($2 / 1024) }' /proc/meminfo)"
}

@test "a user's own file comes after the site's and before the environment" {
    show ORDER
    # shellcheck disable=SC2016
    {
        printf '%s\n' 'ORDER = root' 'LOCAL_CONFIG_FILE = site' "USER_CONFIG_FILE = $PWD/mine" >root
        echo 'ORDER = $(ORDER) site' >site
        echo 'ORDER = $(ORDER) user' >mine
        export CONDOR_CONFIG=$PWD/root _CONDOR_ORDER='$(ORDER) environment'
    }
    if ((EUID == 0)); then
        agree
        grep -qxF 'ORDER=[root site environment]' ours
        wrapper=(setpriv --reuid "$USER1" --regid "$(id -g "$USER1")" --clear-groups)
    fi
    agree
    grep -qxF 'ORDER=[root site user environment]' ours
}

@test "a command in the configuration cannot take our input" {
    echo 'include command : cat' >root
    run bash -c 'echo "A = stolen" | { CONDOR_CONFIG=root configval A; cat; }'
    assert_output $'\nA = stolen'
}
