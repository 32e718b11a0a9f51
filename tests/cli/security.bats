#!/usr/bin/env bats
# Finding real daemons, and authenticating to them, through tests/tools/probe.

load helpers

setup_file() {
    start_pool -d 'collector schedd' 'SCHEDD_NAME = main@localhost'
    submit_as "$USER1" queue
    SCHEDD_ID=$(sed -n '1s/.*sock=\([^&>]*\).*/\1/p' "$POOL/spool/.schedd_address")
    export SCHEDD_ID
}

edit=(write set 1.0 Colour 1 commit)
query=(read jobs 1 - Owner)

# with_tokens TEXT STEP...: probe as the first user, whose only way in is a file with this text.
with_tokens() {
    local folder=$POOL/home/$USER1/test.d
    # shellcheck disable=SC2016 # the inner shell expands them
    printf '%s' "$1" | as_user1 sh -c 'umask 077; mkdir -p "$1"; cat >"$1/${2:-mine}"' - "$folder" "${TOKEN_FILE:-}"
    shift
    as_user1 _CONDOR_SEC_TOKEN_DIRECTORY="$folder" _CONDOR_SEC_CLIENT_AUTHENTICATION_METHODS=IDTOKENS probe "$@"
}

setup() {
    rm -rf "$POOL/home/$USER1/test.d"
}

@test "FS authenticates, whatever the umask" {
    as_admin _CONDOR_SEC_CLIENT_AUTHENTICATION_METHODS=FS sh -c 'umask 277; exec "$@"' - probe "${edit[@]}"
}

@test "a token authenticates, however its file was saved" {
    with_tokens "$(pool_token "$USER1")" "${edit[@]}"
    with_tokens $'\xef\xbb\xbf# a comment\r\n\r\nnonsense\r\n\t'"$(pool_token "$USER1")"$' \r\n' "${edit[@]}"
    run -1 with_tokens "$(pool_token "$USER2")" "${edit[@]}"
    assert_output --partial "User $USER2@pool.test may not change"
}

@test "a token that will not do is explained, and never shown" {
    expired=$(pool_token "$USER1" -lifetime 1)
    foreign=$(_CONDOR_TRUST_DOMAIN=other.test pool_token "$USER1")
    good=$(pool_token "$USER1")
    forged=${good%.*}.${foreign##*.}
    sleep 1
    run -1 with_tokens "$expired"$'\n'"$foreign"$'\n'"${good//./}" "${edit[@]}"
    assert_output --regexp '^denied: the schedd at [0-9.:]+: cannot authenticate: TOKEN: no token in '
    assert_output --partial '(mine:1 has expired, mine:2 is from other.test, not pool.test, mine:3 is not an HTCondor token)'
    refute_output --partial eyJ
    run -1 with_tokens "$forged" "${edit[@]}"
    assert_output --regexp 'does not hold the key that signed the token in .*/mine$'
    with_tokens "$expired"$'\n'"$good" "${edit[@]}"
    chmod 644 "$POOL/home/$USER1/test.d/mine"
    run -1 with_tokens "$good" "${edit[@]}"
    assert_output --partial 'chmod 600'
}

@test "an editor's backup of a token file is passed over" {
    TOKEN_FILE='mine~' run -1 with_tokens "$(pool_token "$USER1")" "${edit[@]}"
    assert_output --partial 'there is no token in'
}

@test "a revoked token is refused" {
    restart_schedd "SEC_TOKEN_REVOCATION_EXPR = sub == \"gone@pool.test\""
    run -1 with_tokens "$(pool_token gone)" "${edit[@]}"
    assert_output --regexp '^denied: .*does not accept the token in .*/mine$'
}

@test "a read-only token reads and does not write" {
    run -1 with_tokens "$(pool_token "$USER1" -authz READ)" summary "${query[@]}" "${edit[@]}"
    assert_line "Owner = \"$USER1\""
    assert_line --regexp "^denied: .*permission denied to $USER1@pool.test .by TOKEN."
}

@test "with no way to authenticate we can still read, unless our settings forbid that" {
    run -0 with_tokens '' summary "${query[@]}"
    assert_line --regexp '^lists \(Owner == '
    _CONDOR_SEC_CLIENT_AUTHENTICATION=PREFERRED with_tokens '' "${query[@]}"
    _CONDOR_SEC_CLIENT_AUTHENTICATION=REQUIRED run -1 with_tokens '' "${query[@]}"
    assert_output --partial 'cannot authenticate: TOKEN: there is no token'
    _CONDOR_SEC_CLIENT_AUTHENTICATION=REQUIRED run -1 with_tokens '' summary
}

@test "settings that we cannot meet are named" {
    run -1 as_user1 _CONDOR_SEC_CLIENT_AUTHENTICATION_METHODS=PASSWORD probe "${edit[@]}"
    assert_output --partial 'no configured method (PASSWORD) is supported'
    run -1 as_user1 _CONDOR_SEC_CLIENT_AUTHENTICATION_METHODS=KERBEROS,SSL probe "${edit[@]}"
    assert_output --partial 'KERBEROS, SSL: it does not offer those; ask its administrator'
    as_user1 _CONDOR_SEC_CLIENT_AUTHENTICATION_METHODS=KERBEROS probe "${query[@]}"
    run -1 as_user1 _CONDOR_SEC_CLIENT_AUTHENTICATION=NEVER probe "${edit[@]}"
    assert_output --partial 'SEC_CLIENT_AUTHENTICATION forbids'
    run -1 as_user1 _CONDOR_SEC_CLIENT_ENCRYPTION=NEVER probe "${edit[@]}"
    assert_output --regexp 'at the start of the handshake.*encryption NEVER'
    run -1 as_user1 _CONDOR_SEC_CLIENT_CRYPTO_METHODS=BLOWFISH probe "${query[@]}"
    assert_output --partial 'only AES'
    run -1 as_user1 _CONDOR_SEC_CLIENT_INTEGRITY=maybe probe "${query[@]}"
    assert_output --partial '"maybe", not REQUIRED'
    for limit in ALLOW_CLIENT='*.pool.test' DENY_CLIENT='anonymous@*, 127.*'; do
        run -1 as_user1 "_CONDOR_$limit" probe "${query[@]}"
        assert_output --partial 'limits which daemons may be used'
    done
    echo 'DENY_CLIENT = *' | cat "$CONDOR_CONFIG" - >denying
    as_user1 CONDOR_CONFIG="$PWD/denying" _CONDOR_DENY_CLIENT= probe "${query[@]}"
    as_user1 _CONDOR_{ALLOW_CLIENT='a, *@*',DENY_CLIENT='anonymous@*'} probe "${query[@]}"
}

@test "a schedd is found by name, pool, address and setting" {
    address=$(head -n 1 "$POOL/spool/.schedd_address")
    elsewhere=(_CONDOR_SCHEDD_ADDRESS_FILE=/nonexistent _CONDOR_SCHEDD_DAEMON_AD_FILE=/nonexistent)
    finds() {
        run -0 as_user1 "$@" summary
        assert_line 'jobs 1'
    }
    finds _CONDOR_COLLECTOR_HOST= probe -name main@localhost
    assert_line 'name main@localhost'
    finds _CONDOR_COLLECTOR_HOST= _CONDOR_SCHEDD_NAME=main probe -name main@localhost
    finds "${elsewhere[@]}" probe
    finds "${elsewhere[@]}" _CONDOR_SCHEDD_NAME=other probe -name MAIN@localhost
    assert_line 'name main@localhost'
    finds "${elsewhere[@]}" _CONDOR_SCHEDD_NAME=other _CONDOR_SCHEDD_HOST=main@localhost probe
    finds "${elsewhere[@]}" _CONDOR_COLLECTOR_HOST= probe -name main@localhost -pool "localhost:$POOL_PORT"
    finds "${elsewhere[@]}" _CONDOR_COLLECTOR_HOST= probe -name "$address"
}

@test "a schedd that cannot be found or reached is explained" {
    run -1 as_user1 probe -name 'x" || true || "@localhost' summary
    assert_output --regexp '^network: the collector knows no schedd named x"'
    run -1 as_user1 _CONDOR_SCHEDD_ADDRESS_FILE=/nonexistent _CONDOR_COLLECTOR_HOST= probe summary
    assert_output --regexp "^network: cannot find this machine's schedd .*/nonexistent.*no collector is known"
    run -1 as_user1 probe -name "<127.0.0.1:$POOL_PORT?sock=gone>" read
    assert_output --partial 'it is not running'
    run -1 as_user1 probe -name "<127.0.0.1:$POOL_PORT?CCBID=127.0.0.1:$POOL_PORT%231>" read
    assert_output --partial 'connection broker (CCB)'
}

@test "a schedd that has stopped answering is given up on" {
    kill -STOP "$(<"$POOL/pids/schedd")"
    run as_user1 _CONDOR_Q_QUERY_TIMEOUT=1 probe "${query[@]}"
    kill -CONT "$(<"$POOL/pids/schedd")"
    assert_output --regexp '^network: .*no answer in 1 seconds'
}

@test "slots come from the first collector that answers" {
    for n in 1 2 3; do
        printf '%s\n' 'MyType = "Machine"' "Name = \"slot$n@localhost\"" "MyAddress = \"<127.0.0.1:$POOL_PORT?sock=gone>\"" \
            "Memory = $n * Unit" 'Unit = 1024' 'Cpus = 1' ''
    done >slots
    condor_advertise -multiple UPDATE_STARTD_AD slots
    wait_until sh -c 'condor_status -af Name | grep -q slot3'
    gone="127.0.0.1:$POOL_PORT?sock=gone"
    run -0 as_user1 _CONDOR_COLLECTOR_HOST="$gone, 127.0.0.1:$POOL_PORT" probe slots - 'Memory == 2048' Memory
    assert_output $'Memory = 2 * Unit\nName = "slot2@localhost"\nUnit = 1024'
    assert_equal "$(as_user1 probe slots - - - | sort)" "$(condor_status -long | sort)"
    run -1 as_user1 probe -pool "$gone,$gone" slots - - -
    assert_output --regexp '^network: the collector at .*; the collector at '
}

@test "a collector that is silent gives way to the next, and one on port 0 is found by its file" {
    asks=(probe -debug -pool "127.0.0.1:$POOL_PORT?sock=${SCHEDD_ID}, localhost:$POOL_PORT" from-ad schedd)
    kill -STOP "$(<"$POOL/pids/schedd")"
    run as_user1 _CONDOR_QUERY_TIMEOUT=2 "${asks[@]}"
    kill -CONT "$(<"$POOL/pids/schedd")"
    assert_success
    assert_equal "$(grep -c 'command 6 to the collector' <<<"$output")" 2
    for host in localhost:0 'localhost:0?sock=collector'; do
        as_user1 _CONDOR_COLLECTOR_HOST="$host" probe from-ad schedd
    done
}

@test "a schedd's ad and a submitter's both lead to it" {
    wait_until pool_advertises submitters
    for kind in schedd submitter; do
        run -0 as_user1 probe from-ad "$kind" describe summary
        assert_line -n 0 main@localhost
        assert_line -n 1 --partial "sock=$SCHEDD_ID"
        assert_line -n 2 "$(sed -n 2p "$POOL/spool/.schedd_address")"
        assert_line 'jobs 1'
    done
}

@test "an address's alternatives are tried, in the families that are enabled" {
    # Nothing listens at the first: the pool is bound to 127.0.0.1 alone.
    address="<127.0.0.2:$POOL_PORT?addrs=127.0.0.2-$POOL_PORT+127.0.0.1-$POOL_PORT&sock=$SCHEDD_ID>"
    as_user1 probe -name "$address" "${edit[@]}"
    run -1 as_user1 probe -name "<[::1]:$POOL_PORT?sock=$SCHEDD_ID>" read
    assert_output --partial 'ENABLE_IPV6 forbids'
}

@test "the trace shows each step and no secret" {
    token=$(pool_token "$USER1")
    run -0 with_tokens "$token" -debug "${edit[@]}" "${edit[@]}"
    assert_output --regexp 'connecting to 127.0.0.1.*we propose.*trying TOKEN.*AUTHORIZED.*closing.*resumed'
    refute_output --regexp '[A-Za-z0-9_+-]{32}|localhost:[0-9]+:[0-9]+'
}

@test "a command takes no more round trips than the protocol needs" {
    trips() { sed -n 's/.* and \([0-9]*\) round trips/\1/p' <<<"$output" | xargs; }
    run -0 with_tokens "$(pool_token "$USER1")" -debug summary "${query[@]}"
    assert_equal "$(trips)" '4 2'
    run -0 as_user1 probe -debug "${query[@]}"
    assert_equal "$(trips)" 2
}

@test "reads work where they need authentication and encryption" {
    restart_schedd SEC_READ_{AUTHENTICATION,ENCRYPTION}' = REQUIRED'
    as_user1 probe "${query[@]}" "${edit[@]}"
    with_tokens "$(pool_token "$USER1")" summary "${query[@]}"
    run -1 with_tokens '' "${query[@]}"
    assert_output --partial 'cannot authenticate'
}

@test "reads work where authentication is only preferred, and fails" {
    restart_schedd 'SEC_READ_AUTHENTICATION = PREFERRED' 'SEC_READ_ENCRYPTION = OPTIONAL'
    with_tokens '' "${query[@]}"
    as_user1 _CONDOR_SEC_CLIENT_ENCRYPTION=REQUIRED probe "${query[@]}"
}

@test "reads work where they may not be authenticated or encrypted" {
    restart_schedd SEC_READ_{AUTHENTICATION,ENCRYPTION,INTEGRITY}' = NEVER'
    as_user1 probe "${query[@]}" summary "${edit[@]}"
    run -1 as_user1 _CONDOR_SEC_CLIENT_AUTHENTICATION=REQUIRED probe "${query[@]}"
    run -1 as_user1 _CONDOR_SEC_CLIENT_ENCRYPTION=REQUIRED probe "${query[@]}"
}

@test "writes work where only authentication is required" {
    restart_schedd SEC_DEFAULT_{ENCRYPTION,INTEGRITY}' = OPTIONAL'
    as_user1 probe "${edit[@]}" "${edit[@]}"
    as_user1 _CONDOR_SEC_CLIENT_{ENCRYPTION,INTEGRITY}=NEVER probe "${edit[@]}" "${edit[@]}"
    restart_schedd 'SEC_WRITE_AUTHENTICATION_METHODS = FS'
    run -1 with_tokens "$(pool_token "$USER1")" summary "${edit[@]}"
    assert_output --partial 'TOKEN: it does not offer that'
}
