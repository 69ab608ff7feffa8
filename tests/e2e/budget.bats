#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # backticks are text, and run sets $stderr
# The designs that choose their cells, numeric ranges and limits, in the lab. tests/support/knobs.sh has the true gains.
load ../support/common
load ../support/findings
load ../support/runs

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs sshd
}

@test "search finds the best cell, measures it afresh, and recommends only what earns its place" {
    knobs_matrix 'a b c d risky' 'design: search' 'budget: 50' 'exclude: [{c: on, d: on}]' <<<'  size: {range: {from: 1, to: 256, scale: log}}'
    run -1 --separate-stderr perfexp run m.yaml --format json
    contains "$stderr" "The best so far has rps of about"
    lacks "$stderr" retry-failed
    holds '.recommended.cell | .a == "on" and .b == "on" and .c == "off" and .d == "off" and .risky == "off"'
    holds '.recommended.cell.size | tonumber | . >= 7 and . <= 36'
    holds '.best.gain | .tier == "measured" and .pct > 140 and .pct < 165'
    holds '.recommended.adds.a.pct | . > 20 and . < 55'
    equals "$(sql 'SELECT count(*) FROM trials')" 50
    (($(sql 'SELECT count(cause) FROM trials') <= 12))
    equals "$(sql "SELECT count(*) FROM results WHERE cell LIKE '%c=on,d=on%'")" 0
    fresh=$(sql "SELECT exp(sum(ln(value) * iif(cell LIKE 'a=on%', 1, -1)) / 4) FROM
        (SELECT * FROM results WHERE metric = 'rps' ORDER BY trial DESC LIMIT 8)")
    holds "((.best.gain.est | exp) - $fresh | fabs) < 1e-9"
    run -0 perfexp analyze
    contains "$(lead)" "measured afresh"
    run -0 perfexp report -o report.html
    grep -q 'What each recommended change adds' report.html
    run -0 perfexp export --chart effects
    equals "$(grep -o '>size=[0-9]*<' <<<"$output" | wc -l)" 1
    run -0 perfexp why --cell best --format json
    holds '.cells[0].cell | startswith("a=on,b=on")'
    run -0 perfexp show
    run -0 perfexp export --table trials -o trials.csv
    run -0 perfexp analyze trials.csv --format json
    holds "((.best.gain.est | exp) - $fresh | fabs) < 1e-9"
}

@test "limits keep a search and a recommendation within bounds" {
    knobs_matrix 'a fast' 'limits: {p99_us: 2000}' 'rounds: 3' </dev/null
    run -0 --separate-stderr perfexp run m.yaml --format json
    holds '.recommended.cell == {a: "on", fast: "off"}'
    run -0 perfexp analyze --limits p99_us=4000 --format json
    holds '.recommended.cell == {a: "on", fast: "on"}'
    run -0 perfexp analyze --limits p99_us=500 --format json
    holds '.recommended == null'
    contains "$(codes)" limits
    run -0 --separate-stderr perfexp run m.yaml --set design=search --set budget=20 --format json
    holds '.best.cell == {a: "on", fast: "off"}'
    run -2 perfexp run m.yaml --set design=search --set budget=20 --set 'limits={p98_us: 5}'
    contains "$output" "no trial has the metric 'p98_us'"
}

@test "adaptive stops when no verdict is open, in each context" {
    knobs_matrix 'a b d' 'design: adaptive' 'budget: 300' <<<'  fast: {levels: [off, on], context: true}'
    run -0 --separate-stderr perfexp run m.yaml --format json
    holds '[.parts[].context.fast] == ["off", "on"]'
    holds 'all(.parts[]; .effects.a.verdict == "better" and .effects.d.verdict == "equivalent" and
        .pairs["a:b"].verdict == "synergy" and (.pairs["a:b"].pct - 15 | fabs) < 4)'
    (($(stored_trials) < 150))
}

@test "a search survives SIGKILL with every trial, and goes on when its budget is raised" {
    knobs_matrix 'a b c' 'design: search' 'budget: 24' 'env: {PAUSE: 0.03}' </dev/null
    start run m.yaml
    eventually has_trials 6
    kill -KILL "$PID"
    finish
    before=$(sql 'SELECT id, round, cell FROM trials')
    run -0 perfexp run m.yaml
    contains "$output" "Resuming run 1"
    contains "$(sql 'SELECT id, round, cell FROM trials WHERE NOT replaced')" "$before"
    (($(stored_trials) >= 23 && $(stored_trials) <= 24))
    run -0 --separate-stderr perfexp run m.yaml --set budget=40 --set rounds=2 --format json
    contains "$stderr" "Extending run 1"
    lacks "$(codes)" extended
    holds '.best.cell == {a: "on", b: "on", c: "off"}'
    (($(stored_trials) >= 39 && $(stored_trials) <= 40))
    equals "$(sql 'SELECT count(*) FROM runs')" 1
}

@test "a budget of time is shared among test beds, and ends with the confirming trials" {
    knobs_matrix 'a c' 'design: search' 'budget: 12s' 'env: {PAUSE: 0.1}' </dev/null
    run -0 --separate-stderr perfexp run m.yaml --testbed lab --testbed lab --format json
    [[ $stderr != *bought* ]] || skip "this machine is too busy to finish a search in 12 s"
    holds '.best.cell.a == "on"'
    equals "$(sql 'SELECT count(DISTINCT testbed) FROM trials')" 2
    equals "$(sql 'SELECT max(started) - min(started) < 24 FROM trials')" 1
    equals "$(sql 'SELECT count(*) FROM (SELECT 1 FROM trials GROUP BY round HAVING count(DISTINCT testbed) > 1)')" 0
}

@test "a search makes only the builds that it chooses, and keeps to one for a batch" {
    mkdir src
    knobs_matrix 'a b c d' 'design: search' 'budget: 30' \
        "build: {source: src, command: 'echo \$N >made', env: {N: 1}}" \
        <<<'  n: {set: build.env.N, range: {from: 1, to: 200}}'
    run -0 perfexp plan m.yaml --format json
    holds '.builds == 30 and .builds_at_most'
    run -0 perfexp run m.yaml
    (($(sql 'SELECT count(*) FROM builds') <= 8))
}

@test "plan says what a budget buys, and refuses one that is too small" {
    knobs_matrix 'a b c d e f' 'design: search' 'budget: 100' </dev/null
    run -0 perfexp plan m.yaml
    contains "$(said)" "a budget of 100 trials. The search looks for the best cell, and its last 14 trials measure"
    run -0 perfexp plan m.yaml --format json
    holds '.trials == 100 and .cells == null and .budget.least_trials == 18'
    run -2 perfexp plan m.yaml --set budget=17
    contains "$output" "give 18 or more"
    run -2 perfexp plan m.yaml --set 'design=[search, ladder]'
    contains "$output" "cannot stand in a list"
    run -2 perfexp run m.yaml --shard 1/2
    contains "$output" "a shard cannot see"
    run -2 perfexp run m.yaml --retry-failed
    matrix 'design: adaptive' 'load: {warmup: 2s, duration: 8s}' <<<'factors: {a: {server: {options: {threads: 2}}}, b: {load: {connections: 8}}}'
    run -2 perfexp plan m.yaml
    contains "$output" 'needs a `budget`'
    run -2 perfexp plan m.yaml --set budget=1m
    contains "$output" "takes 10 trials; give 100s or more"
    run -0 perfexp plan m.yaml --set budget=1h --format json
    holds '.trials == 360 and .seconds == 3600'
}

@test "a range gives a fixed design its points, in order, and the findings its shape" {
    knobs_matrix a 'rounds: 4' <<<'  size: {range: {from: 1, to: 256, scale: log, unit: MB, points: 5}, baseline: 4}'
    run -0 perfexp run m.yaml --only size
    contains "$(said)" 'The matrix was run without a.'
    contains "$(said)" "size has a peak, and is best at 16"
    run -0 perfexp export --chart shapes
    contains "$output" "The average effect of size, against 4MB"
    equals "$(sql 'SELECT count(DISTINCT cell) FROM results')" 5
    run -0 perfexp analyze --format json
    holds '.factors | keys == ["size"] and .size.baseline == "4MB"'
    holds '(.effects | keys_unsorted) == ["size=1MB", "size=16MB", "size=64MB", "size=256MB"]'
    run -2 perfexp plan m.yaml --only sise
    contains "$output" "size"
    run -2 perfexp plan m.yaml --set factors.size.range.from=0
    run -2 perfexp plan m.yaml --set factors.size.range.to=1
}
