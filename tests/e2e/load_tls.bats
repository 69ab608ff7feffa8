#!/usr/bin/env bats
# shellcheck disable=SC2016 # commands in a matrix are for the hosts' shells
# TLS in a matrix: the run's certificate, and each load tool.
load ../support/common
load ../support/programs

BRIEF='connections: 2, threads: 1, warmup: 0, timeout: 30s'

# nginx_tls LISTEN LOAD [LINES]
nginx_tls() {
    needs nginx
    matrix <<END
files:
  nginx.conf:
    expand: [PORT, TLS_CERT, TLS_KEY]
    text: |
      daemon off; master_process off; pid pid; error_log stderr; events {}
      http { access_log off; keepalive_requests 100000000; ssl_protocols TLSv1.2 TLSv1.3;
        client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
        ssl_certificate "\${TLS_CERT}"; ssl_certificate_key "\${TLS_KEY}";
        server { listen \${PORT} $1; location / { return 200 "\$ssl_server_name \$host"; } } }
server: {command: 'nginx -p "\$TRIAL_DIR" -c "\$FILES_DIR/nginx.conf"'}
load: {$BRIEF, $2}
${3-}
END
}

certify() {
    needs openssl
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=own -out cert.pem -keyout key.pem \
        -addext subjectAltName=DNS:own.test 2>/dev/null
}

@test "perfexp-server and perfexp-load speak TLS with the run's certificate, whose key is not stored" {
    matrix <<END
server: {options: {tls: on, verify_client: on, threads: 1}}
load: {$BRIEF, requests: 20, requests_per_connection: 2, tls: {client_certificate: on, resumption: on, groups: P-256}}
hooks: {after_ready: [{host: server, run: 'cat "\$TLS_KEY" | tee $PWD/key; stat -c "mode %a" "\$TLS_KEY" >$PWD/mode'}]}
factors:
  old: {certificate: rsa, load: {tls: {version: 1.2}}}
END
    run -0 perfexp run m.yaml
    equals "$(observed load.tls.version | xargs) $(observed load.tls.key_type | xargs)" '1.2 1.3 ecdsa-256 rsa-2048'
    equals "$(observed load.tls.group) $(observed server.options.tls)" 'P-256 on'
    equals "$(metric resumed_handshakes)" "$(metric handshakes)"
    holds "$(metric handshakes | head -n 1) >= 8 && $(metric handshake_p99_us | head -n 1) > 0"
    equals "$(<mode)" 'mode 600'
    run -1 grep -aF "$(sed -n 3p key)" perfexp.db
    grep -aqF 'BEGIN PRIVATE KEY-----***-----END' perfexp.db
}

@test "the variables are set only with TLS, and the matrix's own stand" {
    certify
    matrix <<END
server: none
load: {command: 'echo "METRIC rps 1\${TLS_CERT:+1}\$(grep -c BEGIN "\${TLS_KEY:-/dev/null}")"'}
factors: {made: {certificate: ecdsa-384}}
END
    run -0 perfexp run m.yaml
    equals "$(metric rps | sort -g | xargs)" '10.0 111.0'
    nginx_tls ssl "scheme: https, requests: 4, expect: own.test own.test,
        tls: {ca: cert.pem, sni: own.test, client_certificate: {cert: cert.pem, key: key.pem}}" \
        "env: {TLS_CERT: $PWD/cert.pem, TLS_KEY: $PWD/key.pem}"
    run -0 perfexp run m.yaml --set 'server.ready={http: /}'
    sed -i 's/ca: cert.pem, //' m.yaml
    fails_with "certificate is refused: self-signed certificate"
    run -0 perfexp run m.yaml --set load.tls.verify=off
}

@test "wrk loads a TLS server, once its certificate has been verified" {
    needs wrk
    certify
    nginx_tls ssl 'tool: wrk, scheme: https, duration: 1s'
    run -0 perfexp run m.yaml
    holds "$(metric rps) > 0"
    equals "$(observed load.tls.probe.key_type)" ecdsa-256
    nginx_tls ssl 'tool: wrk, scheme: https, tls: {ca: cert.pem}'
    fails_with "certificate is refused"
}

@test "h2load agrees on HTTP/2, or the trial fails" {
    needs h2load
    local load='tool: h2load, scheme: https, requests: 20'
    nginx_tls 'ssl http2' "$load, tls: {ciphers: TLS_CHACHA20_POLY1305_SHA256, groups: P-256, sni: www.test}"
    run -0 perfexp run m.yaml
    equals "$(observed load.tls.protocol) $(observed load.tls.cipher) $(metric requests)" 'h2 TLS_CHACHA20_POLY1305_SHA256 20.0'
    nginx_tls ssl "$load"
    fails_with "did not agree to HTTP/2"
    nginx_tls 'ssl http2' "$load, tls: {ciphers: ECDHE-ECDSA-AES128-GCM-SHA256}"
    fails_with "it agreed on the cipher TLS_"
}

@test "redis-benchmark loads Redis over TLS, with a client certificate" {
    needs redis-server redis-benchmark
    matrix <<'END'
server:
  command: >-
    redis-server --port 0 --tls-port $PORT --protected-mode no --save "" --tls-cert-file "$TLS_CERT"
    --tls-key-file "$TLS_KEY" --tls-ca-cert-file "$TLS_CERT"
metric: GET.rps
load: {tool: redis-benchmark, scheme: https, tls: {client_certificate: on}, connections: 2, threads: 1, warmup: 0,
       requests: 2000, tests: [get]}
END
    run -0 perfexp run m.yaml
    holds "$(metric GET.rps) > 0"
    lacks "$output" redis-cli
}

@test "the wrong scheme is named, by the probe and by each tool" {
    needs h2load
    nginx_tls ssl 'requests: 4' 'certificate: ecdsa'
    fails_with "the server speaks TLS on this port"
    run -1 perfexp run m.yaml --set 'server.ready={http: /}' --set deadlines.ready=1h
    said "cannot be probed from 'client': the server speaks TLS on this port"
    nginx_tls ssl 'tool: h2load, args: [--h1], requests: 4' 'certificate: ecdsa'
    fails_with 'so add `scheme: https` to the load'
    nginx_tls '' 'scheme: https, requests: 4'
    fails_with "does not speak TLS on this port"
}

@test "plan refuses settings of TLS that would have no effect" {
    local own='server: {options: {tls: on}}'
    matrix <<<'load: {scheme: https}'
    refused "perfexp-server does not speak TLS here"
    matrix <<<"$own"$'\nload: {scheme: http}'
    refused "takes no plain requests"
    matrix <<<'load: {tls: {version: 1.3}}'
    refused "'tls' has no effect on plain requests"
    matrix <<<"$own"$'\nload: {tool: wrk, tls: {resumption: on}}'
    refused "wrk cannot honour 'tls.resumption'"
    matrix <<<"$own"$'\nload: {tls: {version: 1.2, ciphers: TLS_AES_128_GCM_SHA256}}'
    refused "none of these ciphers is for TLS 1.2"
    matrix <<<"$own"$'\nload: {tls: {sni: "a,IP:1"}}'
    refused "is not a host's name"
    matrix <<<"$own"$'\nenv: {TLS_CERT: /cert.pem}'
    refused "belong together"
    matrix <<<'server: {options: {ktls: on}}'
    refused "'ktls' has no effect without TLS"
}

@test "the study tls runs from full handshakes to HTTP/2" {
    needs nginx h2load
    perfexp init tls
    run -0 perfexp run matrix.yaml --set 'setup.packages=[]' --set rounds=1 --set load.warmup=0 --set load.duration=200ms \
        --set load.connections=2 --set load.timeout=30s --set design=ladder --set metric=rps
    equals "$(metric rps | wc -l) $(observed load.tls.protocol) $(observed load.tls.key_type | xargs)" '5 h2 ecdsa-256 rsa-2048'
}
