#!/usr/bin/env bats
# Ads from http and https URLs, and the JSON of htcondor-restd, through tests/tools/probe.

load helpers
load services

setup_file() {
    start_pool -d schedd
    unset {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY CURL_CA_BUNDLE SSL_CERT_DIR
    make_authority ca
    make_certificate server ca 'subjectAltName = DNS:localhost'
    PLAIN=http://localhost:$(start_web plain)
    SECURE=https://localhost:$(start_web secure server)
    export PLAIN SECURE SSL_CERT_FILE=$POOL/pki/ca.pem
    publish ads <<<'A = 1'
}

gives_the_ad() {
    run -0 "$@"
    assert_output 'A = 1'
}

@test "ads come over http and https, compressed or not" {
    gives_the_ad probe load "$PLAIN/ads"
    gives_the_ad probe load "${SECURE/https/HTTPS}/ads?x=1"
    gzip <<<'[{"A": 1}]' | publish packed '200 OK' 'Content-Encoding: gzip'
    gives_the_ad probe load "$SECURE/packed"
}

@test "https works after a handshake with the schedd has started OpenSSL in its own way" {
    publish job <<<$'ClusterId = 1\nProcId = 0\nA = 7'
    run -0 as_user1 SSL_CERT_FILE="$SSL_CERT_FILE" qshell <<<"q -af A
q -allusers -jobads $SECURE/job -af A"
    assert_output 7
}

@test "a server's certificate and name are verified" {
    run -1 env -u SSL_CERT_FILE probe load "$SECURE/ads"
    assert_output --regexp "^network: cannot fetch $SECURE/ads: .*certificate"
    run -1 probe load "${SECURE/localhost/127.0.0.1}/ads"
    assert_output --regexp 'subject name'
    gives_the_ad env -u SSL_CERT_FILE CURL_CA_BUNDLE="$SSL_CERT_FILE" probe load "$SECURE/ads"
}

@test "a redirect is followed, but not out of https or to another scheme, and not for ever" {
    redirect() { publish "$1" '302 Found' "Location: $2" <<<'B = 2'; }
    redirect up "$SECURE/ads"
    redirect down "$PLAIN/ads"
    redirect disk "file://$POOL/web/ads.body"
    redirect ftp "${PLAIN/http/ftp}/ads"
    redirect loop /loop
    gives_the_ad probe load "$PLAIN/up"
    for url in "$SECURE/down" "$PLAIN/disk" "$PLAIN/ftp"; do
        run -1 probe load "$url"
        assert_output --regexp 'Protocol "(http|file|ftp)"'
    done
    run -1 probe load "$PLAIN/loop"
    assert_output --partial redirects
}

@test "the environment's proxy is used" {
    gives_the_ad env http_proxy="$PLAIN" probe load "${SECURE/https/http}/ads"
    grep -qF "GET ${SECURE/https/http}/ads" "$POOL/log/plain.out"
}

@test "a refusal, a cut, a fault in the text and too much are errors, which show no password" {
    publish v1/jobs/other '400 BAD REQUEST' <<<'{"message": "Schedd not found: other"}'
    run -1 probe -debug load "${PLAIN/\/\////ana:secret@}/v1/jobs/other?token=secret"
    assert_line "network: cannot fetch $PLAIN/v1/jobs/other: the server answered with status 400: {\"message\": \"Schedd not found: other\"}"
    refute_output --partial secret
    printf '%s\n' 'printf "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nA = 1\n\n"' >"$POOL/web/cut"
    run -1 probe load "$PLAIN/cut"
    assert_output --regexp '^network: cannot fetch [^=]*$'
    sed 's/99/9999999999/' "$POOL/web/cut" >"$POOL/web/huge"
    run -1 probe load "$PLAIN/huge"
    assert_output --partial 'longer than the limit of 1024 MiB'
    publish bad <<<$'A = 1\nB = ('
    run -1 probe load "$PLAIN/bad"
    assert_output --regexp "^input: $PLAIN/bad, line 2: "
}

@test "waiting for a silent server can be cancelled or limited" {
    echo 'cat >/dev/null' >"$POOL/web/silent"
    run -1 probe -limit 200 load "$PLAIN/silent"
    assert_output --partial 'no answer in the time allowed'
    echo "kill -USR1 \$(<$SCRATCH/pid); cat >/dev/null" >"$POOL/web/cancel"
    run -1 probe -cancel "$SCRATCH/pid" load "$PLAIN/cancel"
    assert_output --regexp '^cancelled: '
}

@test "the jobs of htcondor-restd get their expressions and ids back" {
    publish v1/jobs/DEFAULT <<'END'
[{"classad": {"requirements": "/Expr((TARGET.Arch == \"X86_64\") && (a / 2))/", "cmd": "/bin/true", "gone": null,
  "name": "mine", "type": "odd", "set": [1.0, "/Expr(b + 1)/"]}, "jobid": "12.0"},
 {"jobid": "12.1", "classad" : {"clusterid": 12, "procid": 1}}, {"classad": {}, "jobid": "13.0"}]
END
    run -0 probe load "$SECURE/v1/jobs/DEFAULT"
    assert_equal "${output//$'\n'/|}" 'ClusterId = 12|cmd = "/bin/true"|gone = undefined|name = "mine"|ProcId = 0|requirements = (TARGET.Arch == "X86_64") && (a / 2)|set = { 1.0,b + 1 }|type = "odd"||ClusterId = 12|procid = 1||ClusterId = 13|ProcId = 0'
    run -1 probe load - <<<'{"classad": {"a": 1}, "jobid": "12"}'
    assert_output --partial 'not of the form CLUSTER.PROC'
    run -1 probe load - <<<'[{"classad": {"a": 1}'
    assert_output --partial 'but the file ends'
}

@test "of the status of htcondor-restd only the slots are kept" {
    run -0 probe load - <<'END'
[{"classad": {"cpus": 4}, "name": "slot1@a", "type": "Machine"}, {"classad": {"cpus": 9}, "name": "a", "type": "DaemonMaster"}]
END
    assert_output $'cpus = 4\nMyType = "Machine"\nname = "slot1@a"'
}

@test "other JSON is not taken for that of htcondor-restd" {
    run -0 probe load - <<<'{"A": "/Expr(1)/", "classad": {"b": 1}, "jobid": "1.0"}'
    assert_output $'A = "/Expr(1)/"\nclassad = [ b = 1 ]\njobid = "1.0"'
}
