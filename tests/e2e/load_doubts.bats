#!/usr/bin/env bats
# What perfexp-load would not count as a right answer is no throughput under another tool either.
# shellcheck disable=SC2016
load ../support/common
load ../support/programs

LOADS=$ROOT/tests/fixtures/loads

flags() {
    query "select distinct c.name || ' ' || f.name from trial_flags f join trials t on t.id = f.trial
           join cells c on c.id = t.cell where f.name not in ('client-bound', 'throttled', 'neighbour', 'unsteady') order by 1" | xargs
}

cells_with_numbers() {
    query 'select distinct cell from results' | xargs
}

@test "redirects are no throughput under h2load" {
    needs h2load /usr/bin/python3
    run -1 perfexp run "$LOADS/redirects.yaml" --set rounds=1
    said 'redirects)'
    equals "$(cells_with_numbers)" mode=ok
}

@test "nor under wrk" {
    needs wrk /usr/bin/python3
    run -1 perfexp run "$LOADS/redirects.yaml" --set rounds=1 --set load.tool=wrk --set 'load.args=[]' --set load.duration=1s
    said '8 of the first 8 replies'
    said 'had the status 302'
    equals "$(cells_with_numbers)" mode=ok
}

@test "connections that are never served are errors under wrk and h2load" {
    needs wrk h2load ss /usr/bin/python3
    run -1 perfexp run "$LOADS/starved.yaml" --set rounds=1
    said '7 on connections that the server never answered'
    equals "$(cells_with_numbers)" mode=ok
    rm perfexp.db*
    run -0 perfexp run "$LOADS/starved.yaml" --set rounds=1 --set load.tool=h2load --set 'load.args=[--h1]' \
        --set load.timeout=5s --set load.duration=1s --set max_errors=50%
    equals "$(flags)" 'mode=one starved'
    said 'was starved'
}

@test "requests that are dropped and sent again are counted and flagged" {
    run -0 perfexp run "$LOADS/drop.yaml" --set rounds=1
    holds "$(metric resent) > 0.8 * $(metric requests) && $(metric reconnects) >= $(metric resent)"
    said 'was dropping'
}

# printing SED_SCRIPT: twrk's recorded output, edited.
printing() {
    mkdir -p stand-in
    sed "$1" "$ROOT/tests/support/recorded/twrk.txt" >stand-in/output
    printf '#!/bin/sh\nsleep 0.2\ncat "${0%%/*}/output"\n' >stand-in/twrk
    chmod +x stand-in/twrk
    { tiny && echo 'load: {tool: twrk, build: {source: stand-in}, connections: 1, warmup: 0, duration: 1s}'; } | matrix
}

@test "impossible latencies are not stored, and unreadable ones are flagged" {
    printing 's/ 99\.00%.*/ 99.00% 0.00us/'
    run -0 perfexp run m.yaml
    said 'was mistimed'
    equals "$(metric p99_us)$(metric mean_us) $(metric rps)" ' 26181.52'
    echo 'metric: p99_us' >>m.yaml
    fails_with 'twrk gave a p99_us of 0 beside a mean_us of'
    printing 's/ 99\.00%.*/ 99.00% -nanus/'
    run -0 perfexp run m.yaml
    said 'was mistimed'
}

@test "Redis tests that only miss are flagged" {
    needs redis-server redis-benchmark redis-cli
    matrix <<'END'
server: {command: 'exec redis-server --port $PORT --protected-mode no --save ""'}
load: {tool: redis-benchmark, warmup: 0s, requests: 5k, connections: 1, threads: 1, tests: [get]}
metric: '*.rps'
factors:
  data:
    levels:
      none: {}
      set: {load: {tests: !replace [set, get]}}
      hook: {hooks: {after_ready: [{run: 'redis-cli -p $PORT set key:__rand_int__ x'}]}}
      pop: {load: {tests: !replace [lpop]}}
END
    run -0 perfexp run m.yaml
    equals "$(flags)" 'data=none missing data=pop missing'
}

@test "a rate that rests on a few steps of the tool's clock is flagged" {
    needs redis-server redis-benchmark
    matrix <<'END'
server: {command: 'exec redis-server --port $PORT --protected-mode no --save ""'}
load: {tool: redis-benchmark, warmup: 0s, requests: 2k, connections: 2, threads: 2, tests: [set]}
metric: SET.rps
END
    run -0 perfexp run m.yaml
    said "was coarse (one step of the load tool's clock is 5% or more)"
}

@test "a client that cannot look at its connections is warned about" {
    needs wrk
    mkdir bin
    ln -s "$(command -v wrk)" "$(command -v sleep)" "$(command -v head)" bin
    { tiny && echo "load: {tool: wrk, connections: 1, threads: 1, warmup: 0, duration: 1s}"; } | matrix
    run -0 perfexp run m.yaml --set "env.PATH=$PWD/bin"
    said 'has no ss, so connections'
}
