#!/usr/bin/env bats
# perfexp-load's mixes, arrivals and connections that come and go. load_traffic.bats has them in a matrix.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck disable=SC2154 # bats sets stderr
load ../support/common
load ../support/http
load ../support/tls

start_fake() {
    serve python3 "$ROOT/tests/support/http_fake.py"
}

paths() {
    awk '/^[A-Z]+ \// { print $2 }' requests.log
    : >requests.log
}

@test "a mix follows its weights, and each entry is judged and counted by itself" {
    start_server
    measure 0 -t2 -c4 --pipeline 8 --requests 10000 --entry json --weight 7 --expect '{"message":"Hello, World!"}' \
        --entry large --weight 2 --path /bytes/5000 --method HEAD --entry absent --path /absent --expect-status 404 \
        --entry wrong --weight 0.1 --path /plaintext --expect other "$URL/json"
    holds "$output" '[.mix[].requests] as [$a, $b, $c, $d] | $a + $b + $c == .requests and $d == 0 and
        ($a - 6931 | fabs) < 200 and ($b - 1980 | fabs) < 200 and ($c - 990 | fabs) < 150'
    holds "$output" '.errors == .mix.wrong.errors and .errors == .errors_by_kind.body and .errors + .requests == 10000'
    holds "$output" '(.first_error | endswith("for '\''wrong'\''")) and ([.mix[].rps] | add) - .rps < 0.01'
}

@test "an entry's latencies are its own" {
    start_fake
    measure 0 -c1 --requests 40 --entry slow --path /serial --entry quick "$URL/"
    holds "$output" '.mix.slow.min_us >= 10e3 and .mix.quick.min_us < 10e3 and .min_us == .mix.quick.min_us'
}

@test "an entry takes the common flags that it does not replace" {
    start_fake
    printf 'from a file' >body
    measure 0 -c1 --requests 1 -H 'A: 1' -H 'B: 1' --body common --method PUT --entry only -H 'b: 2' --body-file body \
        --path '/a b' "$URL/"
    equals "$(tr -d '\r' <requests.log)" \
        $'PUT /a%20b HTTP/1.1\nHost: '"${URL#*//}"$'\nA: 1\nb: 2\nContent-Length: 11\n\nfrom a file'
}

@test "each line of a file is asked for once before any comes again, in the order of the seed" {
    start_fake
    { printf '\xef\xbb\xbf' && seq -f $'/%g\r' 30 && echo; } >lines
    measure 0 -c1 --requests 30 --path-file lines "$URL/"
    local first
    first=$(paths)
    equals "$(sort <<<"$first")" "$(seq -f /%g 30 | sort)"
    [[ $first != "$(seq -f /%g 30)" ]]
    measure 0 -c1 --requests 30 --path-file lines "$URL/"
    equals "$(paths)" "$first"
    measure 0 -c1 --requests 30 --path-file lines --seed 2 "$URL/"
    [[ $(paths) != "$first" ]]
    measure 0 -t2 -c4 --pipeline 3 --requests 30 --path-file lines "$URL/"
    equals "$(paths | sort)" "$(sort <<<"$first")"
}

@test "a connection carries its number of requests, and the last says so" {
    start_fake
    measure 0 -c1 --pipeline 4 --requests 30 --requests-per-connection 10 "$URL/"
    holds "$output" '.requests == 30 and .handshakes == 2 and .handshake.p99_us > 0 and .resent == 0 and .errors == 0'
    equals "$(awk '/^GET/ { n++ } /^Connection: close/ { printf "%d ", n }' requests.log)" '10 20 30 '
    start_server
    measure 0 -c4 --rate 2000 --requests 200 --requests-per-connection 1 "$URL/json"
    stop_server
    holds "$STOPPED" '.requests == "200" and (.connections | tonumber | . >= 200 and . <= 204)'
}

@test "Poisson arrivals keep the rate on average, and their count varies with the seed" {
    start_fake
    local seed counts=()
    for seed in 1 2 3 4; do
        measure 1 -t2 -c2 --rate 4000 -d 100ms --timeout 100ms --arrivals poisson --seed "$seed" "$URL/silent"
        counts+=("$(jq .errors_by_kind.timeout <<<"$output")")
    done
    holds "$(jq -s . <<<"${counts[*]}")" 'all(.[]; . > 320 and . < 480) and (unique | length) > 2'
}

@test "running out of ports ends the load, and is not the server's error" {
    unshare --user --net --map-root-user true 2>/dev/null || skip "namespaces are denied here"
    # shellcheck disable=SC2016 # for the inner shell
    run -1 unshare --user --net --map-root-user sh -c 'ip link set lo up
        echo 40000 40009 >/proc/sys/net/ipv4/ip_local_port_range
        perfexp-server --address 127.0.0.1 --threads 1 >/dev/null 3>&- &
        trap "kill $!" EXIT
        perfexp-load --probe tcp --timeout 60s http://127.0.0.1:8080/
        perfexp-load -c2 --requests 200 --requests-per-connection 1 --timeout 60s http://127.0.0.1:8080/json || exit 3
        perfexp-load -c20 --slo p99=1s --format json http://127.0.0.1:8080/json'
    contains "$output" "this client ran out of local ports"
    contains "$output" '"errors":0,'
}

@test "bad traffic exits 2 with the cure" {
    refuses() {
        run -2 perfexp-load "${@:2}" "http://127.0.0.1:$port/"
        contains "$output" "$1"
    }
    local port
    port=$(free_port)
    printf '/a\n\nb\n' >lines
    refuses "the entry 'x': lines:3: this line is not a path" --entry x --path-file lines
    refuses "holds no path" --path-file /dev/null
    refuses "two entries are named 'x'" --entry x --entry x
    refuses "cannot name an entry" --entry a.b
    refuses "no effect without --entry" --weight 2
    refuses "no effect without --rate" --arrivals poisson
}
