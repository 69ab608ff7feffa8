#!/usr/bin/env bats
# TLS in perfexp-load and perfexp-server, each alone. load_tls.bats has it in a matrix.
# shellcheck disable=SC2154 # bats sets stderr
load ../support/common
load ../support/http
load ../support/tls

carries_requests() {
    needs_backend "$BACKEND"
    start_tls_server
    measure 0 --ca cert.pem -t2 -c7 --pipeline 16 --requests 2001 --expect '{"message":"Hello, World!"}' "$URL/json"
    holds "$output" '.requests == 2001 and .errors == 0 and .received_bytes == 2001 * 152 and .handshakes == 0'
    holds "$output" '.tls == {version: "1.3", cipher: "TLS_AES_256_GCM_SHA384", group: "X25519", key_type: "ecdsa-256"}'
    head -c 1000000 /dev/zero >body
    measure 0 --ca cert.pem -c2 --pipeline 8 --requests 16 --body-file body "$URL/bytes/1000000"
    holds "$output" '.requests == 16 and .errors == 0 and .received_bytes > 16e6'
    python3 "$ROOT/tests/support/tls_clients.py" "$PORT"
    start_proxy bytewise both 0
    measure 0 --ca cert.pem -c1 --requests 1 --expect 'Hello, World!' "$THROUGH/plaintext"
    stop_server
    holds "$STOPPED" '.handshakes == "12" and .failed_handshakes == "0" and .requests == "2023"'
}

@test "epoll carries requests over TLS, large, small and a byte at a time" { BACKEND=epoll carries_requests; }
@test "io_uring carries requests over TLS, large, small and a byte at a time" { BACKEND=io_uring carries_requests; }
@test "epoll survives connections that are split, closed and reset" { BACKEND=epoll survives_disturbance 59; }
@test "io_uring survives connections that are split, closed and reset" { BACKEND=io_uring survives_disturbance 61; }

@test "a stalled handshake times out, and holds up no other" {
    start_tls_server
    start_proxy stall up 20
    measure 1 --ca cert.pem -c4 --timeout 200ms "$THROUGH/json"
    contains "$stderr" "did not finish the TLS handshake in time"
    measure 0 --ca cert.pem -c1 --requests 5 "$URL/json"
    stop_server
}

@test "a changed bit is an error of TLS, and never an answer" {
    start_tls_server
    start_proxy flip down 4000
    run -1 perfexp-load --probe tcp --ca cert.pem --timeout 60s "$THROUGH/" # the first is changed at once
    measure 0 --ca cert.pem -c1 --requests 40 "$THROUGH/json"
    holds "$output" '.errors == 1 and .errors_by_kind.tls == 1 and (.first_error | contains("bad record mac"))'
}

@test "the version, ciphers and groups that are offered are the ones agreed" {
    start_tls_server
    agrees() {
        measure 0 --ca cert.pem -c1 --requests 1 "${@:2}" "$URL/json"
        holds "$output" ".tls | $1"
    }
    agrees '.version == "1.2"' --tls-version 1.2
    agrees '.version == "1.2" and .cipher == "ECDHE-ECDSA-AES128-GCM-SHA256"' --ciphers ECDHE-ECDSA-AES128-GCM-SHA256
    agrees '.cipher == "TLS_CHACHA20_POLY1305_SHA256" and .group == "P-384"' --ciphers TLS_CHACHA20_POLY1305_SHA256 \
        --groups P-384
    measure 1 --ca cert.pem --ciphers ECDHE-RSA-AES128-GCM-SHA256 -c1 "$URL/json"
    contains "$stderr" "shares no cipher or group"
}

@test "sessions are resumed only if both sides want that, whichever worker answers" {
    start_tls_server --threads 2 --model processes
    local version churn=(--ca cert.pem -c1 --requests 11 --requests-per-connection 1)
    for version in 1.2 1.3; do
        measure 0 "${churn[@]}" --tls-version "$version" --resumption "$URL/json"
        holds "$output" '.handshakes == 10 and .resumed_handshakes == 10 and .handshake.min_us > .connect.min_us'
    done
    measure 0 "${churn[@]}" "$URL/json"
    holds "$output" '.handshakes == 10 and .resumed_handshakes == 0'
    stop_server
    holds "$STOPPED" '.handshakes == "33" and .resumed == "20"'
    start_tls_server --resumption off
    measure 0 "${churn[@]}" --resumption "$URL/json"
    holds "$output" '.handshakes == 10 and .resumed_handshakes == 0'
}

@test "a bad certificate is named, on either side" {
    start_tls_server
    certify other-
    measure 1 -c2 "$URL/json"
    contains "$stderr" "certificate is refused: self-signed certificate; name its CA with --ca"
    measure 1 -c2 --ca other-cert.pem "$URL/json"
    measure 1 -c2 --ca cert.pem --sni elsewhere.test "$URL/json"
    contains "$stderr" "hostname mismatch"
    measure 0 -c1 --requests 1 --insecure --sni elsewhere.test "$URL/json"
    measure 0 -c1 --requests 1 --ca cert.pem "https://localhost:$PORT/json"
    start_tls_server --verify-client --ca other-cert.pem
    measure 1 -c2 --requests 4 --ca cert.pem "$URL/json"
    contains "$stderr" "the server wants a client certificate"
    measure 1 -c2 --requests 4 --ca cert.pem --cert cert.pem --key key.pem "$URL/json"
    contains "$stderr" "does not trust the client certificate"
    measure 0 -c2 --requests 4 --ca cert.pem --cert other-cert.pem --key other-key.pem "$URL/json"
}

@test "a plain request to a TLS port, and the reverse, name their cause at once" {
    start_tls_server
    measure 1 -c1 --requests 2 "http://127.0.0.1:$PORT/json"
    contains "$stderr" "the server speaks TLS on this port, so use https://"
    run -1 perfexp-load --probe http --timeout 1h "http://127.0.0.1:$PORT/json"
    contains "$output" "the server speaks TLS on this port"
    start_server
    measure 1 -c1 --insecure "https://127.0.0.1:$PORT/json"
    contains "$stderr" "does not speak TLS on this port; use http://"
    run -1 perfexp-load --probe tcp --insecure --timeout 1h "https://127.0.0.1:$PORT/"
    contains "$output" "does not speak TLS"
}

@test "kernel TLS is in force or refused" {
    certify ''
    if ! grep -qw tls /proc/sys/net/ipv4/tcp_available_ulp; then
        # Asking as root could load the module.
        run -1 unshare --user perfexp-server --address 127.0.0.1 --port 0 --tls --ktls --cert cert.pem --key key.pem
        contains "$output" "cannot turn on kernel TLS"
        skip "this kernel has no TLS loaded, so only the refusal was tested"
    fi
    start_tls_server --ktls
    measure 0 --ca cert.pem -c2 --requests 20 "$URL/bytes/100000"
    python3 "$ROOT/tests/support/tls_clients.py" "$PORT"
}

@test "bad settings of TLS exit 2 with the cure" {
    certify ''
    certify other-
    refuses() {
        run -2 "${@:2}"
        contains "$output" "$1"
    }
    local url
    url=https://127.0.0.1:$(free_port)/
    refuses "no cipher 'TLS_NONE'" perfexp-load --insecure --ciphers TLS_AES_128_GCM_SHA256:TLS_NONE "$url"
    refuses "is for TLS 1.2" perfexp-load --insecure --tls-version 1.2 --ciphers TLS_AES_128_GCM_SHA256 "$url"
    refuses "groups 'X1'" perfexp-load --insecure --groups X1 "$url"
    refuses "cannot read the CA file 'absent'" perfexp-load --ca absent "$url"
    refuses "exclude each other" perfexp-load --ca cert.pem --insecure "$url"
    refuses "no effect on an http:// URL" perfexp-load --insecure "${url/https/http}"
    refuses "needs --cert and --key" perfexp-server --address 127.0.0.1 --port 0 --tls
    refuses "is not the key of" perfexp-server --address 127.0.0.1 --port 0 --tls --cert cert.pem --key other-key.pem
    refuses "no effect without 'tls'" perfexp-server --address 127.0.0.1 --port 0 --ktls
}
