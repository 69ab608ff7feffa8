# shellcheck shell=bash
# shellcheck disable=SC2154,SC2034,SC2119,SC2120 # bats sets output, and the suites read URL and give arguments
# TLS between perfexp-load and perfexp-server, for suites that load http.bash too.

export OPENSSL_CONF=/dev/null # a host's own may choose other groups and ciphers

# certify [NAME [ARGUMENT...]]: makes NAME's cert.pem and key.pem, for localhost.
certify() {
    needs openssl
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj "/CN=test ${1-}" -out "${1-}cert.pem" \
        -keyout "${1-}key.pem" -addext subjectAltName=DNS:localhost,IP:127.0.0.1 "${@:2}" 2>/dev/null
}

start_tls_server() {
    [[ -f cert.pem ]] || certify ''
    start_server --threads 1 --tls --cert cert.pem --key key.pem --backend "${BACKEND-epoll}" "$@"
    URL=https://127.0.0.1:$PORT
}

# measure STATUS ARGUMENT...: leaves the result in $output.
measure() {
    run "-$1" --separate-stderr perfexp-load --format json --timeout 60s --backend "${BACKEND-auto}" -t1 "${@:2}"
}

# start_proxy MODE DIRECTION STRIDE: in front of the server, as $THROUGH.
start_proxy() {
    "${PYTHON-python3}" "$ROOT/tests/support/tls_proxy.py" "$PORT" "$@" >"proxy-$1-$2.out" 3>&- &
    adopt $!
    eventually grep -qs '}$' "proxy-$1-$2.out"
    THROUGH=https://127.0.0.1:$(jq .port "proxy-$1-$2.out")
}

# A handshake and one exchange are under 1,400 bytes in either direction. The last connections are left alone.
# survives_disturbance STRIDE [ARGUMENT...]
survives_disturbance() {
    needs_backend "$BACKEND"
    start_tls_server
    local count=$((1400 / $1 + 8)) mode direction
    local load=(--ca cert.pem -c8 --requests-per-connection 1 --expect 'Hello, World!' "${@:2}")
    for direction in up down; do
        start_proxy split "$direction" "$1"
        measure 0 "${load[@]}" --requests "$count" "$THROUGH/plaintext"
        holds "$output" ".requests == $count and .errors == 0 and .warmup_errors == 0"
        for mode in close reset; do
            start_proxy "$mode" "$direction" "$1"
            until perfexp-load "${load[@]}" -t1 --backend "$BACKEND" --timeout 60s --format json --requests "$count" \
                "$THROUGH/plaintext" >>"$mode-$direction.json"; do
                (($? == 1)) # all of its first connections were cut
            done
            holds "$(jq -s . "$mode-$direction.json")" '(map(.errors + .warmup_errors) | add) >= 4 and
                all(.[].errors_by_kind; .body + .status + .malformed + .timeout == 0)'
        done
    done
    stop_server
}
