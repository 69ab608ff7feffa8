#!/usr/bin/env bats
# `run --reuse`, in the lab. tests/support/knobs.sh has the true gains.
load ../support/common
load ../support/findings
load ../support/runs

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs sshd
    echo 1 >day
    knobs_matrix 'a b c' 'rounds: 4' "env: {DAY_DIR: $PWD, PAUSE: 0}" </dev/null
}

own_trials() {
    sql "SELECT count(*) FROM trials WHERE run = $1 AND testbed <> 'reused' AND NOT replaced"
}

@test "a new factor takes over the old trials, and a slower day is not taken for its effect" {
    run -0 perfexp run m.yaml --only a,b
    echo 0.8 >day
    run -0 --separate-stderr perfexp run m.yaml --reuse 1 --format json
    equals "$(own_trials 2)" 24
    holds '(.effects.c.pct + 12 | fabs) < 2 and (.pairs["a:b"].pct - 15 | fabs) < 3 and (.baseline - 800 | fabs) < 20'
    holds '.reused | .trials == 16 and .cells == 4 and (.shift.pct + 20 | fabs) < 2'
    run -0 perfexp analyze
    contains "$(said)" "16 trials of 4 cells are reused"
    run -0 perfexp report
    run -0 perfexp run m.yaml --reuse 1 --set rounds=5
    contains "$output" "Extending run 2"
    equals "$(own_trials 2)" 32
}

@test "a search starts from a fixed design's trials, but not the other way round" {
    run -0 perfexp run m.yaml --set design=one-at-a-time --set rounds=2
    run -0 --separate-stderr perfexp run m.yaml --reuse test --set design=search --set budget=20 --format json
    holds '.reused.trials == 8 and .best.cell == {a: "on", b: "on", c: "off"}'
    (($(own_trials 2) >= 19))
    run -2 perfexp run m.yaml --reuse 2
    contains "$output" "run 2 cannot be reused: \`design: search\` chose its cells"
}

@test "cells are matched by their settings, where a factor takes over a key" {
    matrix 'server: none' 'rounds: 2' 'env: {N: 2, M: 1}' "load: {command: 'echo METRIC rps \$((N * M * 100 + ROUND))'}" \
        <<<'factors: {m: {set: env.M, values: [1, 3, 5]}}'
    run -0 perfexp run m.yaml
    sed -i 's/5\]}}/7]}, n: {set: env.N, values: [1, 2]}}/' m.yaml
    run -0 perfexp run m.yaml --reuse 1
    equals "$(sql "SELECT DISTINCT name FROM trials t JOIN cells c ON c.id = cell WHERE testbed = 'reused' ORDER BY 1" | xargs)" \
        "m=1,n=2 m=3,n=2"
}

@test "trials of other settings, files or hosts are refused" {
    run -0 perfexp run m.yaml --only a --set rounds=1
    run -2 perfexp run m.yaml --reuse 1 --set env.PAUSE=0.01
    contains "$output" "none of its cells"
    run -2 perfexp run m.yaml --reuse 7
    sqlite3 perfexp.db "UPDATE facts SET value = 'another' WHERE name = 'cpu_model'"
    run -2 perfexp run m.yaml --reuse 1
    contains "$output" "run 1 cannot be reused: the CPU"
    echo '# edited' >>knobs.sh
    run -2 perfexp run m.yaml --reuse 1
    contains "$output" "'knobs.sh' has changed since"
    equals "$(sql 'SELECT count(*) FROM runs')" 1
}

@test "trials are reused under a looser max_errors, but not under a stricter one" {
    matrix 'server: none' 'rounds: 2' 'max_errors: 10%' 'factors: {a: {env: {A: x}}}' \
        <<<"load: {command: 'echo METRIC rps 100; echo METRIC requests 95; echo METRIC errors 5'}"
    run -0 perfexp run m.yaml
    run -2 perfexp run m.yaml --reuse 1 --set max_errors=1%
    contains "$output" "\`max_errors\` was 10% and is now 1%"
    run -0 perfexp run m.yaml --reuse 1 --set max_errors=20%
    equals "$(sql "SELECT count(*) FROM trials WHERE testbed = 'reused'")" 4
}

@test "a search for a latency goal is not reused under a looser max_errors, since it could have gone higher" {
    matrix 'rounds: 1' 'max_errors: 10%' 'metric: slo_rps' \
        <<<'load: {connections: 2, warmup: 0, duration: 100ms, slo: {p50: 1s}}'
    run -0 perfexp run m.yaml
    run -2 perfexp run m.yaml --reuse 1 --set max_errors=20%
    contains "$output" "\`max_errors\` was 10% and is now 20%"
}
