#!/usr/bin/env bats
# server/build.sh with other compilers than the usual one, and what the programs that it makes then do.
load ../support/common
load ../support/http

# builds_and_runs [EMULATOR...]: with CC and CFLAGS as set. No warning is allowed.
builds_and_runs() {
    export CC CFLAGS="$CFLAGS -Wall -Wextra -Werror"
    sh "$ROOT/server/build.sh" server "a server"
    sh "$ROOT/server/build.sh" load "a load"
    serve "$@" "./a server" --address 127.0.0.1 --port 0 --threads 2 --pin
    run -0 "$@" "./a load" -c8 --pipeline 8 --requests 2000 --timeout 60s --max-errors 0 --format json \
        -H 'Accept: application/json,text/html;q=0.9,application/xhtml+xml;q=0.9' \
        --expect '{"message":"Hello, World!"}' "$URL/json?a-query-that-is-longer-than-one-vector"
    holds "$output" '.requests == 2000'
    local scenario
    for scenario in one_byte_at_a_time deep_pipeline_then_half_close closing_loses_no_reply; do
        python3 "$ROOT/tests/support/http_clients.py" "$scenario" "$PORT" "$SERVER"
    done
    stop_server
}

@test "an old compiler with old headers builds both, without io_uring" {
    [[ ${PERFEXP_OLD_CC-} ]] || skip "set PERFEXP_OLD_CC to a gcc 7 whose kernel headers are from Linux 4.14 or before"
    # gcc 7 wrongly gives that warning for designated initialisers that hold a compound literal.
    CC=$PERFEXP_OLD_CC CFLAGS='-O3 -march=native -flto -Wno-missing-field-initializers' builds_and_runs
    holds "$output" '.settings.backend == "epoll"'
    run -1 "./a server" --address 127.0.0.1 --port 0 --backend io_uring
    contains "$output" "this build has no io_uring"
    serve "./a server" --address 127.0.0.1 --port 0 --threads 2 --steer --seccomp
    perfexp-load --requests 100 "$URL/json"
}

@test "both work on arm64" {
    needs aarch64-linux-gnu-gcc qemu-aarch64
    CC=aarch64-linux-gnu-gcc CFLAGS=-O2 builds_and_runs qemu-aarch64 -L /usr/aarch64-linux-gnu
    holds "$READY" '.scanner == "neon"'
}

@test "clang builds the portable scanner, and the server reports its flags" {
    needs clang
    CC=clang CFLAGS="-O2 -O1 -DPERFEXP_PORTABLE '-DWORDS=a b'" builds_and_runs
    holds "$READY" '.scanner == "portable" and .optimization == "-O1" and .lto == "off" and (.compiler | test("^clang"))'
}

@test "without OpenSSL both build, and refuse TLS" {
    mkdir -p hidden/openssl
    echo '#error absent' >hidden/openssl/ssl.h
    CC=cc CFLAGS='-O0 -Ihidden' builds_and_runs
    run -1 "./a server" --address 127.0.0.1 --port 0 --tls --cert cert.pem --key key.pem
    contains "$output" "this build has no TLS"
    run -1 "./a load" --insecure "https://127.0.0.1:$PORT/"
    contains "$output" "this build has no TLS"
}

@test "the request path allocates nothing" {
    needs valgrind
    sh "$ROOT/server/build.sh" server server
    local requests allocations=()
    for requests in 100 20000; do
        serve valgrind --log-file=valgrind.log ./server --address 127.0.0.1 --port 0 --threads 1
        perfexp-load -c8 --pipeline 4 --requests "$requests" --timeout 60s "$URL/json"
        stop_server
        allocations+=("$(grep -o '[0-9,]* allocs' valgrind.log)")
    done
    equals "${allocations[1]}" "${allocations[0]}"
}
