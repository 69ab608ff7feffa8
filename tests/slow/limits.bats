#!/usr/bin/env bats
# Limits and doubts that are planted in the lab. They need a machine that does nothing else.
# shellcheck disable=SC2016
load ../support/common
load ../support/programs

PLANTED=$ROOT/tests/fixtures/limits

flagged() {
    query "select c.name || ': ' || f.detail from trial_flags f join trials t on t.id = f.trial
           join cells c on c.id = t.cell where f.name = '$1' order by 1"
}

@test "planted limits are named rightly, and at most one not at all" {
    needs /usr/bin/python3 nft
    run -0 perfexp run "$PLANTED/planted.yaml"
    run -0 perfexp why --format json
    equals "$(jq -c '[.cells[] | select(.limit != "unknown" and .cell != "limit=" + .limit)]' <<<"$output")" '[]'
    (($(jq '[.cells[] | select(.cell == "limit=" + .limit)] | length' <<<"$output") >= 8))
}

@test "a rising rate and a stall are flagged, and an automatic warm-up waits the rise out" {
    needs /usr/bin/python3
    run -0 perfexp run "$PLANTED/unsteady.yaml" --format json
    contains "$output" '"code": "unsteady"'
    run flagged unsteady
    equals "${#lines[@]}" 2
    contains "${lines[0]}" 'plant=rising: the rate rose'
    contains "${lines[1]}" 'plant=stall: the rate stalled'
    holds "$(metric warmup_s) >= 8"
}

@test "a warm-up that reaches its limit flags the trial" {
    needs /usr/bin/python3
    run -0 perfexp run "$PLANTED/unsteady.yaml" --without plant=rising --without plant=stall \
        --set load.duration=1s --set 'factors.plant.levels.waited.load.warmup_limit=5s'
    contains "$(flagged unsteady)" 'plant=waited: the rate was still changing'
}

@test "another process on the client's CPUs is a neighbour, and no limit of the client's" {
    matrix <<'END'
load: {connections: 1, rate: 100, warmup: 0, duration: 2s}
factors:
  noisy: {hooks: {after_ready: [{host: client, run: 'while :; do :; done &'}]}}
END
    run -0 perfexp run m.yaml --format json
    contains "$output" '"code": "neighbour"'
    run flagged neighbour
    equals "${#lines[@]}" 1
    contains "$output" 'noisy=on: other processes took'
}

@test "a load that keeps its own CPUs busy is no neighbour" {
    needs wrk
    matrix <<<'load: {tool: wrk, connections: 64, warmup: 0, duration: 2s}'
    run -0 perfexp run m.yaml
    equals "$(flagged neighbour)" ''
    holds "$(metric client_own_cpu_pct) > 0.8 * $(metric client_cpu_pct)"
}

@test "a search draws a load curve from its steps" {
    matrix <<<'load: {connections: 8, slo: {p99: 50ms}, warmup: 0, duration: 200ms}'
    run -0 perfexp run m.yaml --set rounds=2
    run -0 perfexp export --table load-curve --format json
    jq -e '.rows | length >= 2 and any(.met_goal == "yes") and all(.p99_us >= .p50_us)' <<<"$output"
    run -0 perfexp export --chart load-curve
    contains "$output" 'the steps of the searches'
}

@test "perfexp-server has layouts of its own" {
    matrix <<<$'build: {layouts: 2, cflags: [-O0]}\nload: {warmup: 0, duration: 100ms}'
    run -0 perfexp run m.yaml --set rounds=2
    equals "$(observed server.layout | xargs)" '1 2'
}
