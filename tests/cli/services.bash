# shellcheck shell=bash
# What a site runs beside HTCondor, on loopback. Each lives in the pool's folder and ends with the pool.

PATH+=:/usr/sbin

free_port() {
    proxy 1 </dev/null
}

listens() {
    (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null
}

# make_certificate NAME ISSUER [EXTENSION...]: $POOL/pki/NAME.{pem,key}, valid for ${DAYS:-2} days.
# A certificate that is its own issuer can be a CA.
make_certificate() {
    local name=$POOL/pki/$1 issuer=$POOL/pki/$2 signer
    mkdir -p "$POOL/pki"
    signer=(-CA "$issuer.pem" -CAkey "$issuer.key")
    [[ $1 != "$2" ]] || signer=(-signkey "$name.key")
    openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout "$name.key" -subj "/CN=$1" 2>/dev/null |
        openssl x509 -req "${signer[@]}" -set_serial "$RANDOM" -days "${DAYS:-2}" -out "$name.pem" \
            -extfile <(printf '%s\n' 'subjectKeyIdentifier = hash' "${@:3}") 2>/dev/null
    chmod 644 "$name.key"
}

make_authority() {
    make_certificate "$1" "$1" 'basicConstraints = critical, CA:true'
}

# start_web NAME [CERTIFICATE]: print the port of a server that answers GET /PATH by running $POOL/web/PATH.
# It logs each request in $POOL/log/NAME.out.
start_web() {
    local port listener=TCP4-LISTEN
    port=$(free_port)
    mkdir -p "$POOL/web"
    # shellcheck disable=SC2016 # for the server's shell
    [[ -e $POOL/answer ]] || printf '%s\n' 'read -r _ target _ || exit 0; echo "GET $target" >&2' \
        'while read -r header && [[ ${#header} -gt 1 ]]; do echo "$header" >&2; done' \
        'path=${target#*://*/}; path=web/${path%%\?*}' \
        'if [[ -f $path ]]; then . "$path"; else printf "HTTP/1.1 404 Not Found\r\n\r\n"; fi' >"$POOL/answer"
    [[ -z ${2:-} ]] || listener=OPENSSL-LISTEN
    pool_spawn "$1" socat "$listener:$port,bind=127.0.0.1,fork,reuseaddr${2:+,verify=0,cert=pki/$2.pem,key=pki/$2.key}" \
        'EXEC:bash answer'
    wait_until listens "$port" && echo "$port"
}

# publish PATH [STATUS [HEADER...]]: serve standard input there.
publish() {
    local file=$POOL/web/$1
    mkdir -p "${file%/*}"
    cat >"$file.body"
    printf '%s\r\n' "HTTP/1.1 ${2:-200 OK}" 'Connection: close' "Content-Length: $(wc -c <"$file.body")" "${@:3}" '' >"$file.head"
    echo "cat '$file.head' '$file.body'" >"$file"
}

# private_copy LIBRARY OLD NEW FOLDER: for a library whose only way to find a file is a path built into it.
private_copy() {
    local new=$3
    while ((${#new} < ${#2})); do new=/$new; done
    ((${#new} == ${#2})) && grep -qF "$2" "$1" && LC_ALL=C sed "s|$2|$new|g" "$1" >"$4/${1##*/}"
}

# start_munge FOLDER: a munged with a key of its own, and a libmunge.so.2 in $POOL/FOLDER that talks to it.
start_munge() {
    local home=$POOL/$1
    mkdir -m 755 "$home"
    (umask 077 && head -c 128 /dev/urandom >"$home/key")
    private_copy "$(ldd "$(command -v munge)" | awk '/libmunge/ { print $3 }')" /run/munge/munge.socket.2 "$home/s" "$home"
    pool_spawn "munged-$1" munged --foreground --force --socket="$home/s" --key-file="$home/key" \
        --pid-file="$home/pid" --seed-file="$home/seed" --origin=127.0.0.1 --group-update-time=-1
    wait_until munge --socket="$home/s" --no-input --output=/dev/null 2>/dev/null
}

# The realm POOL.TEST, with $USER1 (password "secret") and host/localhost (keys in $POOL/kdc/keytab).
start_kdc() {
    local home=$POOL/kdc port
    port=$(free_port)
    mkdir -m 755 "$home"
    export KRB5_CONFIG=$home/krb5.conf KRB5_KDC_PROFILE=$home/krb5.conf KRB5RCACHETYPE=none
    cat >"$KRB5_CONFIG" <<END
[libdefaults]
default_realm = POOL.TEST
dns_lookup_kdc = false
dns_lookup_realm = false
dns_canonicalize_hostname = false
qualify_shortname = ""
[realms]
POOL.TEST = {
kdc = 127.0.0.1:$port
kdc_listen = 127.0.0.1:$port
kdc_tcp_listen = 127.0.0.1:$port
database_name = $home/principals
key_stash_file = $home/stash
}
[logging]
default = STDERR
END
    kdb5_util create -s -P master >/dev/null
    printf '%s\n' "addprinc -pw secret $USER1" 'addprinc -randkey host/localhost' 'addprinc -randkey other/localhost' \
        "ktadd -k $home/keytab host/localhost" | kadmin.local &>"$home/log"
    chmod 644 "$home/keytab"
    pool_spawn kdc krb5kdc -n
    wait_until listens "$port"
}

base64url() {
    basenc --base64url -w 0 | tr -d =
}

# start_issuer CERTIFICATE: publish a signing key over HTTPS, and set $ISSUER.
start_issuer() {
    local modulus
    ISSUER=https://localhost:$(start_web issuer "$1")
    export ISSUER
    openssl genrsa -out "$POOL/pki/issuer.key" 2048 2>/dev/null
    modulus=$(openssl rsa -in "$POOL/pki/issuer.key" -noout -modulus | cut -d = -f 2 | tr -d '\n' | basenc -d --base16 | base64url)
    publish .well-known/openid-configuration <<<"{\"issuer\": \"$ISSUER\", \"jwks_uri\": \"$ISSUER/keys\"}"
    publish keys <<<"{\"keys\": [{\"kty\": \"RSA\", \"alg\": \"RS256\", \"kid\": \"one\", \"n\": \"$modulus\", \"e\": \"AQAB\"}]}"
}

# scitoken SUBJECT [SECONDS]
scitoken() {
    local body
    body=$(printf '{"alg":"RS256","typ":"JWT","kid":"one"}' | base64url).$(
        printf '{"iss":"%s","sub":"%s","aud":"pool.test","ver":"scitoken:2.0","jti":"%s","scope":"%s","iat":%d,"nbf":%d,"exp":%d}' \
            "$ISSUER" "$1" "$RANDOM" 'condor:/READ condor:/WRITE' $((EPOCHSECONDS - 600)) $((EPOCHSECONDS - 600)) \
            $((EPOCHSECONDS + ${2:-600})) | base64url
    )
    echo "$body.$(printf %s "$body" | openssl dgst -sha256 -sign "$POOL/pki/issuer.key" | base64url)"
}
