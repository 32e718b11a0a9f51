# shellcheck shell=bash
# A private HTCondor pool on the loopback address. docs/testing.md lists the functions and variables.
# The daemons run without a master, whose timers would add seconds to every start and stop.

POOL_SCRIPTS=$(cd "${BASH_SOURCE[0]%/*}" && pwd)
# Accounts that every Debian system has. Without root they are only names in tokens.
export USER1=games USER2=news

# wait_until [-t SECONDS] COMMAND...
wait_until() {
    local limit=30
    if [[ $1 == -t ]]; then
        limit=$2
        shift 2
    fi
    local deadline=$((SECONDS + limit))
    until "$@"; do
        if ((SECONDS > deadline)); then
            echo "still not true after $limit seconds: $*" >&2
            return 1
        fi
        sleep 0.05
    done
}

# Print the folder above bin and sbin. "any" is the host's own HTCondor if it has one, else forky.
condor_prefix() {
    local schedd
    if [[ $1 != host && $1 != any ]]; then
        "$POOL_SCRIPTS/unpack-condor" "$1"
    elif schedd=$(PATH=$PATH:/usr/sbin command -v condor_schedd); then
        schedd=$(realpath "$schedd")
        echo "${schedd%/*/*}"
    elif [[ $1 == any ]]; then
        condor_prefix forky
    else
        echo "this host has no condor_schedd" >&2
        return 1
    fi
}

pool_settings() {
    local libexec=$POOL_PREFIX/libexec
    [[ ! -d $libexec/condor ]] || libexec+=/condor
    ((EUID != 0)) || echo "CONDOR_IDS = $(id -u daemon).$(id -g daemon)"
    printf '%s\n' "RELEASE_DIR = $POOL_PREFIX" "LIBEXEC = $libexec" "LOCAL_DIR = $POOL" "POOL_ADMIN = $(id -un)"
    cat "$POOL_SCRIPTS/pool.conf"
}

# Each daemon leads a session, so that Ctrl-C passes it by and its children can be found.
pool_spawn() {
    local name=$1
    shift
    (
        cd "$POOL" || exit
        # bats waits for whoever holds its pipes.
        for fd in {3..20}; do exec {fd}>&-; done
        setsid "$@" </dev/null &>>"$POOL/log/$name.out" &
        echo $! >"$POOL/pids/$name"
    )
}

pool_session_ended() {
    ! pgrep --session "$1" --runstates D,R,S,T >/dev/null
}

# pool_end_daemon NAME SIGNAL
pool_end_daemon() {
    local pid
    [[ -e $POOL/pids/$1 ]] || return 0
    pid=$(<"$POOL/pids/$1")
    kill "-$2" "$pid" 2>/dev/null || true
    [[ $2 == KILL ]] || wait_until -t 10 pool_session_ended "$pid" || true
    pkill -KILL --session "$pid" || true
    wait_until pool_session_ended "$pid"
    rm -f "$POOL/pids/$1"
}

pool_start_daemon() {
    rm -f "$POOL/log/.$1_address" "$POOL/spool/.$1_address"
    pool_spawn "$1" env ${POOL_PRELOAD:+"LD_PRELOAD=$POOL_PRELOAD"} "$POOL_PREFIX/sbin/condor_$1" -f -sock "$1${2:-}"
}

pool_advertises() {
    [[ -n $("$POOL_PREFIX/bin/condor_status" "-$1" -af Name 2>/dev/null) ]]
}

# pool_token NAME [condor_token_create options]: print a token for NAME@pool.test.
pool_token() {
    "$POOL_PREFIX/bin/condor_token_create" -identity "$1@pool.test" "${@:2}"
}

pool_make_folders() {
    local user
    chmod 755 "$POOL" && mkdir -m 755 "$POOL"/{log,spool,execute,lock,run,sock,pids,home} &&
        mkdir -m 700 "$POOL"/{passwords.d,tokens.d} || return
    (umask 077 && head -c 48 /dev/urandom | base64 >"$POOL/passwords.d/POOL")
    ((EUID != 0)) || chown daemon: "$POOL"/{log,spool,execute,lock,run,sock}
    pool_settings >"$CONDOR_CONFIG"
    : >"$POOL/local"
    chmod 644 "$CONDOR_CONFIG" "$POOL/local"
    for user in "$USER1" "$USER2"; do
        mkdir -m 700 "$POOL/home/$user"{,/tokens.d}
        (umask 077 && pool_token "$user" >"$POOL/home/$user/tokens.d/pool") || return
        ((EUID != 0)) || chown -R "$user:" "$POOL/home/$user"
    done
}

pool_start_daemons() {
    local daemons=" ${1,,} " daemon place
    # The kernel picks the port.
    pool_spawn shared_port "$("$POOL_PREFIX/bin/condor_config_val" SHARED_PORT)" -f
    wait_until grep -qs MyAddress "$POOL/lock/shared_port_ad" || return
    place=$(sed -n 's/^MyAddress = "<\([^?>]*\).*/\1/p' "$POOL/lock/shared_port_ad")
    POOL_PORT=${place##*:}
    if [[ $daemons == *" collector "* ]]; then
        echo "COLLECTOR_HOST = $place" >>"$CONDOR_CONFIG"
        pool_start_daemon collector
        wait_until test -s "$POOL/log/.collector_address" || return
    fi
    for daemon in $daemons; do
        [[ $daemon == collector ]] || pool_start_daemon "$daemon" "_$$"
    done
    [[ $daemons != *" schedd "* ]] || wait_until test -s "$POOL/spool/.schedd_address" || return
    for daemon in schedd startd; do
        [[ $daemons != *" collector "* || $daemons != *" $daemon "* ]] ||
            wait_until pool_advertises "$daemon" || return
    done
}

# pool_start [-d 'DAEMON...'] VERSION [SETTING...]
pool_start() {
    local daemons=schedd
    if [[ $1 == -d ]]; then
        daemons=$2
        shift 2
    fi
    POOL_PREFIX=$(condor_prefix "$1") || return
    shift
    # Not under TMPDIR, which may be closed to other users or too long for a socket's name.
    POOL=$(mktemp -d /tmp/htq-pool.XXXXXX) || return
    unset "${!_CONDOR_@}" "${!_condor_@}"
    export POOL POOL_PREFIX POOL_PORT CONDOR_CONFIG=$POOL/condor_config PATH=$POOL_PREFIX/bin:$POOL_PREFIX/sbin:$PATH
    if ! pool_make_folders; then
        pool_stop
        return 1
    fi
    pool_spawn watchdog "$POOL_SCRIPTS/pool" --stop-after $$ "$POOL"
    printf '%s\n' "$@" >"$POOL/local"
    if ! pool_start_daemons "$daemons"; then
        tail -n 8 "$POOL"/log/*{Log,.out} >&2
        pool_stop
        return 1
    fi
}

# Stop the daemons and remove the folder. Harmless when there is no pool.
pool_stop() {
    local file watchdog=
    [[ -d ${POOL:-} ]] || return 0
    # These two must end their jobs themselves, since they have sessions of their own.
    pool_end_daemon startd QUIT
    if [[ -e $POOL/pids/schedd ]] && pgrep --parent "$(<"$POOL/pids/schedd")" >/dev/null; then
        pool_end_daemon schedd QUIT
    fi
    for file in "$POOL"/pids/*; do
        if [[ $file == */watchdog ]]; then watchdog=$(<"$file"); else pool_end_daemon "${file##*/}" KILL; fi
    done
    rm -rf "$POOL"
    # Last, in case we are killed on the way.
    [[ -z $watchdog ]] || kill -KILL -- "-$watchdog" 2>/dev/null || true
}

# Add these settings and restart the schedd, which keeps its queue and its address.
restart_schedd() {
    printf '%s\n' "$@" >>"$POOL/local"
    local id
    id=$(sed -n '1s/.*sock=schedd\([^&>]*\).*/\1/p' "$POOL/spool/.schedd_address")
    pool_end_daemon schedd QUIT
    pool_start_daemon schedd "$id"
    wait_until test -s "$POOL/spool/.schedd_address"
}

pool_schedd_has_generation() {
    [[ $("$POOL_PREFIX/bin/condor_config_val" -address "$(head -n 1 "$POOL/spool/.schedd_address")" \
        POOL_GENERATION 2>/dev/null) == "$1" ]]
}

# Add these settings and wait until the schedd has read them. `NAME =` takes one back.
reconfigure_schedd() {
    local generation=$EPOCHREALTIME
    printf '%s\n' "$@" "POOL_GENERATION = $generation" >>"$POOL/local"
    kill -HUP "$(<"$POOL/pids/schedd")"
    wait_until pool_schedd_has_generation "$generation"
}

# as_user NAME [VARIABLE=VALUE...] PROGRAM...
as_user() {
    local user=$1 home=$POOL/home/$1 become=()
    shift
    if ((EUID == 0)); then
        become=(setpriv --reuid "$user" --regid "$(id -g "$user")" --clear-groups)
    else
        set -- "_CONDOR_SEC_CLIENT_AUTHENTICATION_METHODS=${_CONDOR_SEC_CLIENT_AUTHENTICATION_METHODS:-IDTOKENS}" "$@"
    fi
    "${become[@]}" env HOME="$home" USER="$user" LOGNAME="$user" \
        _CONDOR_SEC_TOKEN_DIRECTORY="${_CONDOR_SEC_TOKEN_DIRECTORY:-$home/tokens.d}" "$@"
}

as_user1() {
    as_user "$USER1" "$@"
}

as_user2() {
    as_user "$USER2" "$@"
}

# Whoever started the pool is its queue superuser.
as_admin() {
    env "$@"
}
