#!/usr/bin/env bats
# perfexp-load against perfexp-server, nginx, and a server whose delays and faults are known.
# shellcheck disable=SC2154 # bats sets stderr
load ../support/common
load ../support/http

start_fake() {
    serve python3 "$ROOT/tests/support/http_fake.py"
}

# measure STATUS ARGUMENT...: leaves the result in $output. A loaded machine must not look like a timeout.
measure() {
    run "-$1" --separate-stderr perfexp-load --format json --timeout 60s --backend "${BACKEND-auto}" "${@:2}"
}

counts_what_the_server_counts() {
    needs_backend "$BACKEND"
    start_server
    measure 0 -t2 -c7 --pipeline 16 --requests 10001 --expect '{"message":"Hello, World!"}' "$URL/json"
    holds "$output" ".requests == 10001 and .errors == 0 and .failure == null and .settings.backend == \"$BACKEND\""
    holds "$output" '(.rps * .duration_s - .requests | fabs) < 1 and .received_bytes == 10001 * 152 and .cpu_s > 0'
    stop_server
    holds "$STOPPED" '.requests == "10001" and .connections == "7"'
}

# Both sides' socket buffers fill, so a client that stopped reading while it wrote would never finish.
moves_large_bodies_both_ways() {
    needs_backend "$BACKEND"
    start_server --backend "$BACKEND"
    head -c 1000000 /dev/zero >body
    measure 0 -c2 --pipeline 16 --requests 64 --body-file body "$URL/bytes/1000000"
    holds "$output" '.requests == 64 and .errors == 0 and .received_bytes > 64e6'
}

reads_every_framing_and_reconnects() {
    needs_backend "$BACKEND"
    start_fake
    local path
    for path in chunked close until-close quiet-close; do
        measure 0 -c3 --pipeline 4 --requests 60 --expect hello "$URL/$path"
        holds "$output" ".requests == 60 and .errors == 0 and (.reconnects > 0) == (\"$path\" != \"chunked\")"
    done
}

names_each_kind_of_error() {
    needs_backend "$BACKEND"
    start_fake
    local pair
    for pair in busy:status cut:closed hang-up:closed garbage:malformed ok:body; do
        measure 1 -c2 --requests 10 --expect other "$URL/${pair%:*}"
        holds "$output" ".requests == 0 and .rps == 0 and .errors == 10 and .errors_by_kind.${pair#*:} == 10"
        contains "$stderr" "no right answer"
    done
    measure 1 -c2 -d 50ms --timeout 500ms "$URL/silent"
    holds "$output" '.errors_by_kind.timeout >= 2 and .min_us >= 500e3'
    measure 1 -c2 "http://127.0.0.1:$(free_port)/"
    holds "$output" '.errors_by_kind.connect == 2 and (.failure | contains("Connection refused"))'
}

# 200 requests in 2 s, and the server stops for 1 s: half of them are due meanwhile, and wait from 1 s down to nothing.
shows_a_stall() {
    needs_backend "$BACKEND"
    start_fake
    measure 0 -c1 --rate 100 -d 2s "$URL/stall"
    holds "$output" '.max_us >= 1e6 and .p99_us >= 0.97e6 and .p90_us >= 0.79e6 and .p75_us >= 0.49e6 and .errors == 0'
    equals "$(grep -c ^GET requests.log)" 200
}

@test "epoll counts what the server counts" { BACKEND=epoll counts_what_the_server_counts; }
@test "io_uring counts what the server counts" { BACKEND=io_uring counts_what_the_server_counts; }
@test "epoll moves large bodies both ways" { BACKEND=epoll moves_large_bodies_both_ways; }
@test "io_uring moves large bodies both ways" { BACKEND=io_uring moves_large_bodies_both_ways; }
@test "epoll reads every framing, and reconnects" { BACKEND=epoll reads_every_framing_and_reconnects; }
@test "io_uring reads every framing, and reconnects" { BACKEND=io_uring reads_every_framing_and_reconnects; }
@test "epoll names each kind of error" { BACKEND=epoll names_each_kind_of_error; }
@test "io_uring names each kind of error" { BACKEND=io_uring names_each_kind_of_error; }
@test "an open loop on epoll shows a stall" { BACKEND=epoll shows_a_stall; }
@test "an open loop on io_uring shows a stall" { BACKEND=io_uring shows_a_stall; }

@test "a closed loop sees the same stall in one request only" {
    start_fake
    measure 0 -c1 --requests 200 "$URL/stall"
    holds "$output" '.max_us >= 1e6 and .p90_us < 0.5e6'
}

@test "percentiles follow known delays" {
    start_fake
    measure 0 -c20 --requests 200 "$URL/delays"
    holds "$output" '.min_us >= 10e3 and .p75_us < 400e3 and .p99_us >= 398e3 and .mean_us >= 49e3'
    holds "$output" '[.histogram | scan("([0-9]+):([0-9]+)") | map(tonumber)] | (map(.[1]) | add) == 200
        and (map(select(.[0] >= 396e6)[1]) | add) >= 20'
}

@test "error replies are not throughput, and fail the load only beyond --max-errors" {
    start_fake
    measure 0 -c2 --requests 100 "$URL/every-fourth-busy"
    holds "$output" '.requests == 75 and .errors_by_kind.status == 25 and .first_error == "status 503"'
    measure 1 -c2 --requests 100 --max-errors 24% "$URL/every-fourth-busy"
    contains "$stderr" "25 errors, 25% where 24% are allowed"
    measure 0 -c2 --requests 10 --expect-status 503 "$URL/busy"
}

@test "a request that is still unanswered when the window ends is a timeout, and is in the percentiles" {
    start_fake
    measure 0 -c5 -d 200ms --timeout 2s "$URL/fifth-unanswered"
    holds "$output" '.errors >= 1 and .errors_by_kind.timeout == .errors and .max_us >= 2e6'
}

@test "an open loop beyond the server's means accounts for every request that was due" {
    start_fake
    measure 1 -t2 -c2 --rate 100k -d 300ms --timeout 500ms "$URL/silent"
    holds "$output" '.errors_by_kind.timeout == 30000'
}

@test "a window shorter than any answer lasts until the answers come" {
    start_fake
    measure 0 -c1 -d 1ms "$URL/serial"
    holds "$output" '.requests == 1 and .duration_s >= 0.01 and .rps <= 100'
}

@test "the warm-up is not counted, and each second is" {
    start_server
    measure 0 -c4 --rate 200 --warmup 500ms -d 1.5 "$URL/json"
    holds "$output" '.duration_s == 1.5 and (.rps_by_second | length == 2) and .errors == 0'
    holds "$output" '.rps_by_second[0] + .rps_by_second[1] / 2 == .requests and .requests < 400'
    holds "$output" '.errors_by_second == [0, 0] and (.p99_us_by_second | length == 2)'
    holds "$output" '.p50_us_by_second[0] >= 0.99 * .min_us and .p99_us_by_second[0] >= .p50_us_by_second[0]'
    stop_server
    holds "$STOPPED" '.requests == "400"'
}

@test "a count of requests ends even if the server goes away" {
    start_server
    perfexp-load -c4 --requests 20 --wait-signal --format json "$URL/json" >load.out 3>&- &
    local load=$! status=0
    adopt "$load"
    eventually grep -q READY load.out
    stop_server
    kill -USR1 "$load"
    wait "$load" || status=$?
    equals "$status" 1
    holds "$(tail -n 1 load.out)" '.requests == 0 and .errors >= 20 and .errors_by_kind.connect > 0'
}

@test "the search finds a rate that meets the goal, below what the server can do" {
    start_fake
    measure 0 -c4 -d 300ms --slo p50=30s --slo max=50s --slo-steps 3 "$URL/serial"
    holds "$output" '.slo_rps > 0 and .slo_rps <= 110 and .slo_rps == .slo_steps[2].rate and all(.slo_steps[]; .met)'
    measure 1 -c4 -d 100ms --slo p99=5ms --slo-steps 2 "$URL/serial"
    holds "$output" '(has("slo_rps") | not) and .slo_steps[1].rate < .slo_steps[0].rate and all(.slo_steps[]; .met | not)'
    contains "$stderr" "no rate meets the goal"
}

@test "the method, headers, secrets and body are sent as given" {
    start_fake
    TOKEN='Bearer s3cr3t' measure 0 -c1 --requests 1 --method PUT -H 'host: example' -H 'X-A:b: c' \
        --secret-header Authorization=TOKEN --body 'a b' "$URL/p q?r=1#fragment"
    equals "$(tr -d '\r' <requests.log)" \
        $'PUT /p%20q?r=1 HTTP/1.1\nhost: example\nX-A: b: c\nAuthorization: Bearer s3cr3t\nContent-Length: 3\n\na b'
    TOKEN=$'s3cr3t\r\nX: y' measure 2 --secret-header Authorization=TOKEN "$URL/"
    lacks "$stderr" s3cr3t
}

@test "host names and IPv6 addresses work" {
    start_server
    measure 0 --requests 100 --method HEAD "http://localhost:$PORT/json"
    python3 -c 'import socket; socket.socket(socket.AF_INET6).bind(("::1", 0))' || skip "there is no IPv6 loopback"
    start_server --address ::1
    measure 0 --requests 100 "http://[::1]:$PORT/json"
}

@test "nginx can be loaded, though it closes every tenth request's connection" {
    needs nginx
    PORT=$(free_port)
    cat >nginx.conf <<EOF
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off; keepalive_requests 10;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
    server { listen 127.0.0.1:$PORT; location / { default_type text/html; ssi on; return 200 hello; } }
}
EOF
    nginx -p "$PWD" -e stderr -c nginx.conf 3>&- &
    adopt $!
    perfexp-load --probe http --timeout 60s "http://127.0.0.1:$PORT/"
    measure 0 -c4 --pipeline 3 --requests 1000 --expect hello "http://127.0.0.1:$PORT/"
    holds "$output" '.requests == 1000 and .errors == 0 and .reconnects >= 96'
}

@test "the window's edges are announced, after the signal or the time that starts the load" {
    start_fake
    perfexp-load -c2 -d 10ms --timeout 60s --wait-signal --announce --format json "$URL/" >load.out 3>&- &
    adopt $!
    eventually grep -q READY load.out
    [[ ! -s requests.log ]]
    kill -USR1 $!
    wait $!
    equals "$(head -n 3 load.out)" $'READY\nWINDOW start\nWINDOW end'
    local start=$((EPOCHSECONDS + 2))
    measure 0 -c1 --requests 1 --start-at "$start" "$URL/"
    ((EPOCHSECONDS >= start))
}

@test "an interrupted load prints what it has, and exits 130" {
    start_server
    perfexp-load -t2 -c2 --rate 100 -d 1h --announce --format json "$URL/json" >load.out 3>&- &
    local load=$! status=0
    adopt "$load"
    eventually grep -q 'WINDOW start' load.out
    kill "$load"
    wait "$load" || status=$?
    equals "$status" 130
    holds "$(tail -n 1 load.out)" '.failure == "interrupted"'
}

@test "a probe waits for a server that starts late" {
    PORT=$(free_port)
    perfexp-load --probe http --expect abc --timeout 60s --samples 3 --format json "http://127.0.0.1:$PORT/identity" \
        >probe.out 3>&- &
    local probe=$!
    adopt "$probe"
    sleep 0.1
    start_server --port "$PORT" --identity abc
    wait "$probe"
    holds "$(<probe.out)" '.rtt_us > 0'
}

@test "a probe that fails says why" {
    start_fake
    run -0 perfexp-load --probe tcp --timeout 60s "$URL/silent"
    says() { [[ $(perfexp-load --timeout 200ms --probe "${@:2}" 2>&1) == *"not ready within 200 ms: $1"* ]]; }
    eventually says "cannot connect: Connection refused" tcp "http://127.0.0.1:$(free_port)/"
    eventually says "no answer" http "$URL/silent"
    eventually says "status 503" http "$URL/busy"
    eventually says "a wrong body" http --expect other "$URL/"
    run -1 perfexp-load --probe http --timeout 10ms "$URL/busy"
}

@test "bad usage exits 2 with the cure" {
    refuses() {
        run -2 perfexp-load "${@:2}"
        contains "$output" "$1"
    }
    local url=http://127.0.0.1:1/
    refuses "no URL"
    refuses "is not a URL" http://127.0.0.1:65536/
    refuses "is not a URL" 'http://[::1/'
    refuses "lower -t or raise -c" -t4 -c2 "$url"
    refuses "give a duration" -d 10x "$url"
    refuses "from 1 to" -c 0 "$url"
    refuses "exclude each other" -d 1s --requests 5 "$url"
    refuses "write p99=1ms" --slo p99=1 "$url"
    refuses "write -H 'Name: value'" -H nonsense "$url"
    refuses "is not set" --secret-header A=PERFEXP_NO_SUCH_VARIABLE "$url"
    refuses "cannot read 'absent'" --body-file absent "$url"
    refuses "no effect on a probe" --probe tcp -c 5 "$url"
}
