#!/usr/bin/env bats
# The authentication methods beyond FS and IDTOKENS, with a real schedd, munged, KDC, CA and token issuer.

load helpers
load services

setup_file() {
    start_pool
    submit_as "$USER1" queue
    export PKI=$POOL/pki no_proxy=localhost
    unset BEARER_TOKEN BEARER_TOKEN_FILE XDG_RUNTIME_DIR X509_USER_PROXY
    make_authority ca
    make_authority stranger
    make_certificate server ca 'subjectAltName = DNS:localhost, DNS:*.pool.test'
    DAYS=-1 make_certificate expired ca 'subjectAltName = DNS:localhost'
    make_certificate user ca
    make_certificate outsider stranger
    start_munge m
    start_munge n
    start_kdc
    start_issuer server
    private_copy "$POOL_PREFIX"/lib/*-linux-gnu*/libcurl.so.4 /etc/ssl/certs/ca-certificates.crt "$PKI/ca.pem" "$POOL"
    export POOL_PRELOAD="$POOL/m/libmunge.so.2 $POOL/libcurl.so.4"
    printf '%s\n' "SSL \"/CN=user\" $USER1@pool.test" "SCITOKENS \"$ISSUER,ana\" $USER1@pool.test" >"$POOL/map"
    echo 'POOL.TEST = pool.test' >"$POOL/realms"
    mkdir -m 1777 "$POOL/shared"
    restart_schedd "CERTIFICATE_MAPFILE = $POOL/map" "KERBEROS_MAP_FILE = $POOL/realms" \
        'SEC_DEFAULT_AUTHENTICATION_METHODS = FS, IDTOKENS, KERBEROS, SCITOKENS, SSL, MUNGE, FS_REMOTE, CLAIMTOBE, ANONYMOUS' \
        "KERBEROS_SERVER_KEYTAB = $POOL/kdc/keytab" "FS_REMOTE_DIR = $POOL/shared" 'SCITOKENS_SERVER_AUDIENCE = pool.test' \
        "AUTH_SSL_SERVER_CERTFILE = $PKI/server.pem" "AUTH_SSL_SERVER_KEYFILE = $PKI/server.key" \
        "AUTH_SSL_SERVER_CAFILE = $PKI/ca.pem" "AUTH_SSL_CLIENT_CAFILE = $PKI/ca.pem" \
        "SEC_SCITOKENS_CACHE = $POOL/run/cache"
}

setup() {
    HERE=$(mktemp -d "$SCRATCH/test.XXXXXX")
    chmod 777 "$HERE"
    export KRB5CCNAME=$HERE/tickets _CONDOR_SEC_KNOWN_HOSTS=$HERE/known_hosts
    ADDRESS=$(head -n 1 "$POOL/spool/.schedd_address")
    certified=(_CONDOR_AUTH_SSL_CLIENT_{CERTFILE="$PKI/user.pem",KEYFILE="$PKI/user.key"})
    no_authority=_CONDOR_AUTH_SSL_CLIENT_CAFILE=$PKI/stranger.pem
}

# by METHODS [VARIABLE=VALUE...] PROGRAM...
by() {
    _CONDOR_SEC_CLIENT_AUTHENTICATION_METHODS=$1 as_user1 "${@:2}"
}

# edits METHODS [VARIABLE=VALUE...]: the edit is made, by the last of these methods.
edits() {
    local value=$RANDOM
    run -0 by "$@" probe -debug -name "$ADDRESS" write set 1.0 Colour "$value" commit
    assert_line --regexp "AUTHORIZED: [^ ]*@pool.test, by ${1##*,}; the connection is encrypted"
    assert_equal "$(condor_q 1.0 -af Colour)" "$value"
}

# fails PATTERN METHODS [VARIABLE=VALUE...]
fails() {
    run -1 by "${@:2}" probe -name "$ADDRESS" write set 1.0 Colour 0 commit
    assert_output --regexp "$1"
}

get_ticket() {
    as_user1 kinit "$@" "$USER1" <<<secret >/dev/null
}

@test "SSL authenticates with a certificate or a proxy file, in TLS 1.3 and 1.2" {
    edits SSL "${certified[@]}"
    cat "$PKI"/user.{pem,key} >"$HERE/proxy"
    edits SSL _CONDOR_AUTH_SSL_USE_CLIENT_PROXY_ENV_VAR=true X509_USER_PROXY="$HERE/proxy"
    printf '%s\n' 'openssl_conf = a' '[a]' 'ssl_conf = b' '[b]' 'system_default = c' '[c]' 'MaxProtocol = TLSv1.2' >"$HERE/old"
    edits SSL "${certified[@]}" OPENSSL_CONF="$HERE/old"
}

@test "SSL finds the CA in a list of files, a folder or the system's store" {
    edits SSL "${certified[@]}" _CONDOR_AUTH_SSL_CLIENT_CAFILE="$PKI/ca.pem, /nonexistent"
    cp "$PKI/ca.pem" "$HERE" && openssl rehash "$HERE"
    edits SSL "${certified[@]}" "$no_authority" _CONDOR_AUTH_SSL_CLIENT_CADIR="$HERE"
    edits SSL "${certified[@]}" "$no_authority" SSL_CERT_FILE="$PKI/ca.pem"
    fails 'unknown CA' SSL "${certified[@]}" "$no_authority" SSL_CERT_FILE="$PKI/ca.pem" \
        _CONDOR_AUTH_SSL_CLIENT_USE_DEFAULT_CAS=false
}

@test "SSL with no certificate of ours reads, and does not write" {
    run -0 by SSL _CONDOR_SEC_CLIENT_AUTHENTICATION=REQUIRED probe -debug read jobs 1 - Owner
    assert_line --partial 'AUTHORIZED: unauthenticated@unmapped, by SSL'
    fails 'SSL: AUTH_SSL_CLIENT_CERTFILE and _KEYFILE name no certificate' SSL
}

@test "a certificate of ours that will not do is explained" {
    fails 'SSL: it refused our certificate' SSL _CONDOR_AUTH_SSL_CLIENT_{CERTFILE="$PKI/outsider.pem",KEYFILE="$PKI/outsider.key"}
    fails 'SSL: cannot use .* the key .*outsider.key' SSL "${certified[0]}" _CONDOR_AUTH_SSL_CLIENT_KEYFILE="$PKI/outsider.key"
    openssl pkey -in "$PKI/user.key" -aes128 -passout pass:secret >"$HERE/locked"
    fails 'SSL: cannot use .with no passphrase. the key' SSL "${certified[0]}" _CONDOR_AUTH_SSL_CLIENT_KEYFILE="$HERE/locked"
    fails 'SSL' SSL _CONDOR_AUTH_SSL_CLIENT_{CERTFILE="$PKI/server.pem",KEYFILE="$PKI/server.key"}
    assert_output --regexp 'permission denied to ssl@unmapped|may not have mapped'
}

@test "a certificate must name the host" {
    ADDRESS=${ADDRESS/alias=localhost/alias=ap.pool.test} edits SSL "${certified[@]}"
    for name in ap.other.test a.b.pool.test .pool.test ''; do
        ADDRESS=${ADDRESS/alias=localhost/alias=$name} fails "SSL: its certificate ./CN=server. is not for the host ${name:-127.0.0.1}$" \
            SSL "${certified[@]}"
    done
    ADDRESS=${ADDRESS/alias=localhost/alias=ap.other.test} edits SSL "${certified[@]}" _CONDOR_SSL_SKIP_HOST_CHECK=true
}

@test "an unknown CA is refused until known_hosts lists the certificate" {
    fingerprint=$(openssl x509 -in "$PKI/ca.pem" -noout -sha256 -fingerprint)
    fails "unknown CA.*${fingerprint#*=}, remove the # before localhost in $HERE/known_hosts" SSL "${certified[@]}" "$no_authority"
    fails 'unknown CA' SSL "${certified[@]}" "$no_authority"
    assert_equal "$(wc -l <"$HERE/known_hosts")" 1
    sed -i 's/^#//' "$HERE/known_hosts"
    edits SSL "${certified[@]}" "$no_authority"
    by SSL "${certified[@]}" "$no_authority" condor_qedit 1.0 Colour 1
    printf '\xef\xbb\xbf%s\r' "$(<"$HERE/known_hosts")" >"$HERE/saved"
    edits SSL "${certified[@]}" "$no_authority" _CONDOR_SEC_KNOWN_HOSTS="$HERE/saved"
    sed -i 's/^/!/' "$HERE/known_hosts"
    fails 'known_hosts, line 1 refuses the host' SSL "${certified[@]}" "$no_authority" _CONDOR_BOOTSTRAP_SSL_SERVER_TRUST=true
    echo "localhost SSL $(openssl x509 -in "$PKI/user.pem" -outform der | base64 -w 0)" >"$HERE/known_hosts"
    fails 'line 1 lists another for the host' SSL "${certified[@]}" "$no_authority" _CONDOR_BOOTSTRAP_SSL_SERVER_TRUST=true
}

@test "trust on first use makes the entry that stock makes, and only on first use" {
    first_use=("${certified[@]}" _CONDOR_BOOTSTRAP_SSL_SERVER_TRUST=true)
    by SSL "${first_use[@]}" "$no_authority" _CONDOR_SEC_KNOWN_HOSTS="$HERE/stock" condor_qedit 1.0 Colour 1
    edits SSL "${first_use[@]}" "$no_authority"
    assert_equal "$(<"$HERE/known_hosts")" "$(<"$HERE/stock")"
    rm "$HERE/known_hosts"
    edits SSL "${first_use[@]}"
    fails 'lists another for the host' SSL "${first_use[@]}" "$no_authority"
}

@test "SCITOKENS finds its token in each of the usual places" {
    scitoken ana >"$HERE/token"
    edits SCITOKENS BEARER_TOKEN=" $(<"$HERE/token") "
    refute_output --partial eyJ
    edits SCITOKENS BEARER_TOKEN_FILE="$HERE/token"
    printf '\xef\xbb\xbf# mine\r\n%s\r\n' "$(<"$HERE/token")" >"$HERE/saved"
    edits SCITOKENS _CONDOR_SCITOKENS_FILE="$HERE/saved" BEARER_TOKEN=other
    as_user1 cp "$HERE/token" "$HERE/bt_u$(as_user1 id -u)"
    edits SCITOKENS XDG_RUNTIME_DIR="$HERE"
    grep -q 'GET /keys' "$POOL/log/issuer.out"
}

@test "a SciToken that will not do is explained" {
    good=$(scitoken ana) other=$(scitoken nobody)
    fails 'SCITOKENS: the token in .BEARER_TOKEN has expired' SCITOKENS BEARER_TOKEN="$(scitoken ana -5)"
    fails 'SCITOKENS: it refused the token in .BEARER_TOKEN' SCITOKENS BEARER_TOKEN="${good%.*}.${other##*.}"
    fails 'SCITOKENS: it refused the token' SCITOKENS BEARER_TOKEN="$other"
    fails 'SCITOKENS: cannot read /nonexistent' SCITOKENS _CONDOR_SCITOKENS_FILE=/nonexistent
}

@test "a SciToken is not sent to a daemon that is not believed" {
    reconfigure_schedd 'SCHEDD_DEBUG = D_SECURITY:2'
    token=BEARER_TOKEN=$(scitoken ana)
    fails 'SCITOKENS: its certificate is from an unknown CA' SCITOKENS "$token" "$no_authority"
    ADDRESS=${ADDRESS/alias=localhost/alias=ap.other.test} fails 'SCITOKENS: .* is not for the host' SCITOKENS "$token"
    run -1 grep 'Reading SciTokens round' "$POOL/log/SchedLog"
    edits SCITOKENS "$token"
    grep -q 'Reading SciTokens round' "$POOL/log/SchedLog"
    reconfigure_schedd 'SCHEDD_DEBUG ='
}

@test "KERBEROS authenticates with a ticket, and says what is wrong without one" {
    fails 'KERBEROS: No credentials cache found.*run kinit' KERBEROS
    get_ticket
    edits KERBEROS
    fails 'KERBEROS: Server absent/localhost@POOL.TEST not found' KERBEROS _CONDOR_KERBEROS_SERVER_SERVICE=absent
    fails 'KERBEROS: it refused our ticket for other/localhost' KERBEROS _CONDOR_KERBEROS_SERVER_SERVICE=other
    get_ticket -l 2s
    refused() { ! by KERBEROS probe write 2>/dev/null; }
    wait_until refused
    fails 'KERBEROS: .*expired.*run kinit' KERBEROS
}

@test "a KDC that is silent is given up on" {
    get_ticket
    kill -STOP "$(<"$POOL/pids/kdc")"
    run by KERBEROS _CONDOR_Q_QUERY_TIMEOUT=2 probe write
    kill -CONT "$(<"$POOL/pids/kdc")"
    assert_output --partial 'KERBEROS: while asking for a ticket: no answer in 2 seconds'
}

@test "MUNGE authenticates where both sides have one key" {
    edits MUNGE LD_LIBRARY_PATH="$POOL/m"
    fails 'MUNGE: it refused our credential' MUNGE LD_LIBRARY_PATH="$POOL/n"
    private_copy "$POOL/m/libmunge.so.2" "$POOL/m/s" "$POOL/m/x" "$HERE"
    fails 'MUNGE: munged gave no credential' MUNGE LD_LIBRARY_PATH="$HERE"
    : >"$HERE/libmunge.so.2"
    fails 'MUNGE: cannot load .*libmunge.so.2' MUNGE LD_LIBRARY_PATH="$HERE"
}

@test "FS_REMOTE authenticates through the shared folder, and leaves nothing there" {
    edits FS_REMOTE
    assert_equal "$(ls -A "$POOL/shared")" ''
    mv "$POOL"/{shared,away}
    run by FS_REMOTE probe write
    mv "$POOL"/{away,shared}
    assert_output --partial 'FS_REMOTE: it could not choose a folder; check its FS_REMOTE_DIR'
}

@test "CLAIMTOBE and ANONYMOUS are used only where they are configured" {
    edits CLAIMTOBE _CONDOR_SEC_CLAIMTOBE_USER="$USER1"
    fails "User $USER2@pool.test may not change" CLAIMTOBE _CONDOR_SEC_CLAIMTOBE_USER="$USER2"
    run -0 by ANONYMOUS _CONDOR_SEC_CLIENT_AUTHENTICATION=REQUIRED probe -debug read jobs 1 - Owner
    assert_line --regexp 'AUTHORIZED: .*, by ANONYMOUS'
    fails "ANONYMOUS: this needs a user's name" ANONYMOUS
    run -0 env CONDOR_CONFIG=ONLY_ENV probe -debug -name "$ADDRESS" write
    assert_line --regexp 'answers authentication YES, methods FS,TOKEN,KERBEROS,SCITOKENS,SSL$'
}

@test "each method that fails gives way to the next, and each reason is given" {
    get_ticket
    failing=(_CONDOR_SEC_TOKEN_DIRECTORY="$HERE/none" _CONDOR_KERBEROS_SERVER_SERVICE=other BEARER_TOKEN="$(scitoken nobody)"
        _CONDOR_AUTH_SSL_CLIENT_{CERTFILE="$PKI/outsider.pem",KEYFILE="$PKI/outsider.key"} LD_LIBRARY_PATH="$POOL/n")
    edits IDTOKENS,KERBEROS,SCITOKENS,SSL,MUNGE,FS_REMOTE "${failing[@]}"
    edits SCITOKENS,SSL,FS_REMOTE "${failing[@]}" "$no_authority"
    fails '^denied: the schedd at [0-9.:]+: cannot authenticate: TOKEN: .*; KERBEROS: .*; SCITOKENS: .*; SSL: .*; MUNGE: .*account$' \
        MUNGE,SSL,SCITOKENS,KERBEROS,IDTOKENS "${failing[@]}"
}

@test "a reply that is cut or damaged in any method fails the command" {
    get_ticket
    credentials=("${certified[@]}" BEARER_TOKEN="$(scitoken ana)" LD_LIBRARY_PATH="$POOL/m" _CONDOR_SSL_SKIP_HOST_CHECK=true)
    for method in SSL SCITOKENS KERBEROS MUNGE FS_REMOTE; do
        run -0 through_proxy -- by "$method" "${credentials[@]}" probe -debug write commit
        size=$(sed -n 's/.* out, \([0-9]*\) bytes in.*/\1/p' <<<"$output")
        # The last few hundred bytes answer the commit.
        for ((offset = 300; offset < size - 400; offset += ${HTQ_FAULT_STEP:-290})); do
            for fault in cut corrupt; do
                run through_proxy "$fault-reply" 1:1 "$offset" -- by "$method" "${credentials[@]}" \
                    probe -limit 500 write set 1.0 Harmed 1 commit
                ((status == 1)) || fail "$method, $fault at $offset: status $status"
                assert_output --regexp '^(network|denied): '
            done
        done
    done
    assert_equal "$(condor_q 1.0 -af Harmed)" undefined
}

@test "a method's library is loaded only when its turn comes" {
    run -0 by FS,KERBEROS,SSL,MUNGE LD_DEBUG=files probe write
    refute_output --regexp 'lib(ssl|krb5|munge|curl)'
    run -0 by SSL,MUNGE "${certified[@]}" LD_DEBUG=files probe write
    assert_output --partial libssl
    refute_output --regexp 'lib(krb5|munge|curl)'
}

@test "a method that the daemon offers and cannot run gives way to the next" {
    mkdir "$HERE/lib"
    private_copy "$POOL/m/libmunge.so.2" munge_decode munge_absent "$HERE/lib"
    POOL_PRELOAD=$HERE/lib/libmunge.so.2 restart_schedd
    edits MUNGE,FS_REMOTE LD_LIBRARY_PATH="$POOL/m"
    assert_line --partial 'MUNGE: it offers that but cannot run it'
}

@test "an expired certificate is refused, even if known_hosts lists it" {
    restart_schedd "AUTH_SSL_SERVER_CERTFILE = $PKI/expired.pem" "AUTH_SSL_SERVER_KEYFILE = $PKI/expired.key"
    fails 'SSL: its certificate is not valid: certificate has expired' SSL "${certified[@]}"
    echo "localhost SSL $(openssl x509 -in "$PKI/ca.pem" -outform der | base64 -w 0)" >"$HERE/known_hosts"
    fails 'certificate has expired' SSL "${certified[@]}" "$no_authority"
}
