#!/usr/bin/env bats
# `analyze --gate` and `compare` as gates for CI.
# shellcheck disable=SC2016 # commands in a matrix are for the hosts' shells
load ../support/common
load ../support/findings
load ../support/repository
load ../support/runs

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$ROOT"/tests/fixtures/answers/*.csv .
}

@test "a gate fails on a loss under a condition, and on failures that follow the change" {
    run -3 --separate-stderr perfexp analyze diluted-gate.csv --gate d
    contains "${lines[0]}" "The gate failed: d=1 is worse than d=0 with all 3 other changes, at -29.3%"
    run -3 --separate-stderr perfexp analyze crashes.csv --gate a --format json
    holds '.gate == {verdict: "failed", reasons: ["8 of the 20 trials with a=1 failed, against 0 of 20 with a=0"]}'
    run -0 perfexp analyze crashes.csv --format json
    holds '.gate == null'
}

@test "a pass says whether it is proved and what loss is possible, and --strict wants proof" {
    run -0 perfexp analyze gate-miss.csv --gate a
    contains "${lines[0]}" "The gate passed without proof: a=1 measured -6%, and could be as bad as -18%."
    run -3 --separate-stderr perfexp analyze gate-miss.csv --gate a --strict --format json
    holds '.gate.verdict == "unproved"'
    run -0 perfexp analyze many-metrics.csv --gate a --metric '*.rps'
    contains "${lines[0]}" "without proof: for m0.rps, a=1 measured -11%"
    run -0 perfexp analyze rare-stalls.csv --gate a --strict
    contains "${lines[0]}" "The gate passed with proof"
    contains "$(lead)" "rests on 5 trials with a, which could miss a stall in up to 45% of trials"
    plant a=1.2 --rounds 1 >once.csv
    run -2 --separate-stderr perfexp analyze once.csv --gate a
    contains "${lines[0]}" "The gate has nothing to go by"
    run -2 perfexp analyze rare-stalls.csv --strict
    contains "$output" "give --gate FACTOR too"
}

@test "compare fails on a loss in one cell, and on trials that fail more often" {
    run -3 --separate-stderr perfexp compare one-cell-before.csv one-cell-after.csv --format json
    holds '.regressed and .gate.verdict == "failed" and (.gate.reasons[0] | contains("one cell, a + b, is at -31%"))'
    holds '[.cell_losses[].cell] == [{a: "1", b: "1", c: "0", d: "0"}]'
    plant a=1.2 b=1.1 --rounds 10 >before.csv
    awk -F, -v OFS=, 'NR > 1 && NR % 3 == 0 { $NF = "" } 1' before.csv >after.csv
    run -3 perfexp compare before.csv after.csv
    contains "${lines[0]}" "trials failed, against 0 of 40 before"
    plant a=1.2 --noise 0.1 >noisy.csv
    run -0 perfexp compare noisy.csv noisy.csv
    contains "${lines[0]}" "The gate passed without proof"
    run -3 perfexp compare noisy.csv noisy.csv --strict
}

@test "two runs alone keep their verdict and caution, and a history tells a day from a loss" {
    run -3 perfexp compare days-before.csv days-after.csv
    contains "$(said)" "leave out shifts from day to day"
    local base
    for base in 1000 950 1040 970 1030 960 1050 980 1020 940; do
        plant a=1.2 --base "$base" --seed "$base" >night.csv
        perfexp import night.csv >/dev/null
    done
    run -0 perfexp compare night~1 night
    contains "$(said)" "judged against the spread between 9 past runs"
    plant a=1.2 --base 700 >night.csv
    perfexp import night.csv
    run -3 --separate-stderr perfexp compare night~1 night --format json
    holds '.past_runs == 10'
}

@test "compare fails on a newer run that broke, and warns of one that is running or was interrupted" {
    needs sshd git
    repository_matrix
    commit one 1000
    perfexp run m.yaml && perfexp run m.yaml
    start run m.yaml --set 'load.command=echo METRIC rps 1; sleep 1' --set rounds=100
    eventually has_trials 11
    run -0 perfexp compare nightly~1 nightly
    contains "$output" "run 3 of nightly is newer, but is still running"
    kill -INT "$PID" && finish
    run -0 perfexp compare nightly~1 nightly
    contains "$output" "run 3 of nightly is newer, but was interrupted"
    commit two broken
    run -1 perfexp run m.yaml
    run -3 perfexp compare nightly~1 nightly
    contains "$(said)" "The gate failed: run 4 of nightly is newer, and ended in failure"
    run -0 perfexp compare 1 2
    perfexp edit 4 --set-aside "it never built"
    run -0 perfexp compare nightly~1 nightly
}

@test "rounds: auto goes on while failures are lopsided" {
    needs sshd
    matrix 'server: none' 'rounds: auto' 'factors: {a: {levels: [off, on]}}' <<'END'
load: {command: '[ "$FACTOR_A$ROUND" != on2 ] && echo METRIC rps $((10000 + $$ % 7))'}
END
    run -1 perfexp run m.yaml
    equals "$(sql 'SELECT max(round) FROM results')" 10
}

@test "each look after the first is stricter, and a run that is cut short says so" {
    needs sshd
    counting_matrix 0
    alpha() {
        perfexp run m.yaml --set "rounds=$1" --format json 2>/dev/null | jq '.alpha * 1e6 | round'
    }
    equals "$(alpha 4) $(alpha 5) $(alpha 6)" "50000 12500 4167"
    counting_matrix 0.05 'rounds: 50'
    start run m.yaml
    eventually has_trials 36
    kill -INT "$PID" && finish
    run -0 --separate-stderr perfexp run m.yaml --set "rounds=$(sql 'SELECT max(round) FROM results WHERE run = 2')"
    contains "$(lead)" "The run was cut short, from 50 to"
}

@test "--format markdown is a comment with the verdict as its heading, in which levels stay text" {
    needs cmark-gfm
    plant 'build=<b>x*y*:0.8' >trials.csv
    run -3 --separate-stderr perfexp analyze trials.csv --gate build --format markdown
    html=$(cmark-gfm --extension table <<<"$output")
    contains "$html" "<h3>The gate failed: build=&lt;b&gt;x*y* is worse than build=off"
    contains "$html" "<table>"
    run -3 --separate-stderr perfexp compare days-before.csv days-after.csv --format markdown
    contains "${lines[0]}" "### The gate failed"
}

@test "the guide's workflow passes actionlint" {
    needs_from_conda actionlint
    actionlint "$ROOT/docs/guides/gate-workflow.yml"
}
