#!/usr/bin/env bats
# Mixes, arrivals and connections that come and go, in a matrix and over several clients.
load ../support/common
load ../support/programs

@test "two clients send a mix, and its entries' metrics are merged" {
    printf '/bytes/%s\n' 1 2 3 >queries.txt
    echo '{}' >order.json
    matrix <<'END'
testbed: {lab: {clients: 2}}
metric: order.p99_us
load:
  mix:
    browse: {weight: 7}
    search: {path: {file: queries.txt}, weight: 2}
    order: {path: /plaintext, body: {file: order.json}, expect_status: 405}
    never: {path: /absent, weight: 0}
  connections: 4
  threads: 1
  rate: 20k
  arrivals: poisson
  requests_per_connection: 100
  requests: 2000
  warmup: 0
  timeout: 60s
END
    run -0 perfexp run m.yaml
    holds "$(metric browse.requests) + $(metric search.requests) + $(metric order.requests) == 2000"
    holds "$(metric browse.requests) > 1300 && $(metric order.requests) > 140 && $(metric order.p99_us) > 0"
    holds "$(metric handshakes) >= 16 && $(metric handshakes) <= 22 && $(metric handshake_p50_us) > 0"
    equals "$(query "select count(*) from results where metric like 'never%' or metric like 'client-%.%'")" 0
    sed -i 's/expect_status: 405/weight: 0.05/; s/^metric.*/max_errors: 50%/' m.yaml
    fails_with "the mix's entry 'order' got no right answer"
}

@test "entries inherit from load, and files and expectations work without a mix" {
    printf 'a\0b' >body
    echo /line >lines
    { tiny && cat <<END; } | matrix
env: {REQUEST_LOG: $PWD/requests}
load: {connections: 1, warmup: 0, requests: 20, requests_per_connection: 1,
       headers: {A: common, B: common}, path: {file: lines}, body: {file: body}}
factors:
  mix: {load: {mix: {one: {path: /one, body: "it's text", headers: {B: own}}, two: {method: PUT}}}}
END
    run -0 perfexp run m.yaml
    local seen
    seen=$(tr -d '\r' <requests | tr '\n\0' '|0')
    [[ $seen =~ POST\ /line[^/]*/1.1[^/]*B:\ common\|Content-Length:\ 3\|Connection:\ close\|\|a ]]
    [[ $seen =~ POST\ /one[^/]*/1.1[^/]*A:\ common\|B:\ own\|Content-Length:\ 9\|Connection:\ close\|\|it\'s\ text ]]
    contains "$seen" 'PUT /line'
    matrix <<<'load: {connections: 1, warmup: 0, requests: 4, path: /absent, expect_status: 404}'
    run -0 perfexp run m.yaml
    matrix <<<'load: {connections: 1, warmup: 0, requests: 4, expect: other}'
    fails_with "a wrong body"
}

@test "two clients search for one rate together" {
    matrix <<'END'
testbed: {lab: {clients: 2}}
metric: slo_rps
load: {connections: 2, threads: 1, warmup: 0, duration: 50ms, timeout: 60s, slo: {p99: 30s}, arrivals: poisson,
       mix: {a: {}, b: {path: /plaintext}}}
END
    run -0 perfexp run m.yaml
    holds "$(metric slo_rps) > 0 && $(metric a.rps) > 0"
    equals "$(query "select count(*) from evidence where setting = 'load.threads'")" 2
    sed -i 's/p99: 30s/p99: 1us/; s/50ms/20ms/' m.yaml
    fails_with "requests a second"
}

@test "plan refuses traffic that cannot be sent" {
    printf '/a\nb\n' >lines
    matrix <<<'load: {mix: {a: {path: {file: lines}}}}'
    refused "lines:2: this line is not a path"
    matrix <<<'load: {mix: {a: {weight: 0}}}'
    refused "the mix has nothing to send"
    matrix <<<'load: {mix: {"a b": {}}}'
    refused "cannot name an entry"
    matrix <<<'load: {mix: {a: {headers: {A: {secret: TOKEN}}}}}'
    refused "not among the matrix's secrets"
    matrix <<<'load: {arrivals: poisson}'
    refused "no effect on a closed loop"
    matrix <<<'load: {tool: wrk, mix: {a: {}}}'
    refused "wrk cannot honour 'mix'"
    echo /a >lines
    matrix <<<'load: {tool: wrk, path: {file: lines}}'
    refused "wrk asks for one path only"
}
