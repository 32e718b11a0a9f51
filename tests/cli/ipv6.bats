#!/usr/bin/env bats
# A pool that listens on ::1 alone.

load helpers

setup_file() {
    start_pool -d 'collector schedd' 'ENABLE_IPV6 = true' 'ENABLE_IPV4 = false' 'NETWORK_INTERFACE = ::1' 'CONDOR_HOST = ::1'
    submit_as "$USER1" queue
}

@test "FS and tokens work over IPv6" {
    for method in FS IDTOKENS; do
        run -0 as_admin _CONDOR_SEC_CLIENT_AUTHENTICATION_METHODS=$method _CONDOR_SEC_TOKEN_DIRECTORY="$(own_token)" \
            probe -debug write set 1.0 Colour "\"$method\"" commit
        assert_line --partial 'connecting to ::1'
        assert_equal "$(condor_q 1.0 -af Colour)" "$method"
    done
}

own_token() {
    mkdir -p tokens
    (umask 077 && pool_token "$USER1" >tokens/mine)
    echo "$PWD/tokens"
}

@test "the collector leads to the schedd, and an IPv6 alternative is taken when IPv4 is refused" {
    run -0 as_user1 probe -pool "[::1]:$POOL_PORT" describe summary
    assert_line --regexp '^<\[::1\]:'
    assert_line 'jobs 1'
    run -0 as_user1 _CONDOR_ENABLE_IPV4=auto probe -debug -name "${lines[1]/\[::1\]/127.0.0.1}" summary
    assert_output --regexp 'connecting to 127.0.0.1.*refused.*connecting to ::1'
}
