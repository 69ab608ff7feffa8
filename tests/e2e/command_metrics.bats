#!/usr/bin/env bats
# load.metrics, with the real programs of docs/load-tools.md.
# shellcheck disable=SC2016 # commands in a matrix are for the hosts' shells
load ../support/common
load ../support/programs

# documented NAME: runs that matrix of the page.
documented() {
    needs "$1"
    awk -v first="name: $1" '$0 == first { inside = 1 } /^```/ { inside = 0 } inside' "$ROOT/docs/load-tools.md" >m.yaml
    perfexp run m.yaml --set rounds=1 "${@:2}"
}

@test "ab's numbers are taken by patterns, and its errors count" {
    documented ab
    local log
    log=$(perfexp show --trial 1)
    equals "$(metric requests) $(metric errors)" '5000.0 0.0'
    holds "$(metric rps) == $(awk '/^Requests per second/ { print $4 }' <<<"$log")"
    holds "$(metric p99_us) == 1000 * $(awk '$1 == "99%" { print $2 }' <<<"$log")"
    holds "$(metric mean_us) * $(metric rps) / 8e6 > 0.9"
    sed -i 's,/json,/nowhere,; s/5000/50/' m.yaml
    fails_with "more than max_errors"
}

@test "fio's numbers are taken by paths" {
    documented fio
    holds "$(metric iops) > 0"
    holds "int(1000 * $(metric p99_us) + 0.5) == $(perfexp show --trial 1 | awk -F '[ ,]+' '/"99.000000"/ { print $4; exit }')"
}

@test "iperf3's bits a second become gigabits" {
    documented iperf3
    holds "$(metric gbps) > 0.001 && $(metric gbps) < 1000 && $(metric retransmits) >= 0"
}

@test "a metric's unit and direction reach the plan and the findings" {
    matrix <<'END'
server: none
env: {N: 100}
load:
  command: 'yes noise | head -c 400000; echo "score $N"; yes noise | head -c 400000; echo "waste $N" >&2'
  metrics:
    score: {pattern: 'score (\d+)', unit: points, better: lower}
    waste: {pattern: 'waste (\d+)', unit: ms}
metric: score
factors: {half: {env: {N: 50}}}
END
    equals "$(perfexp plan m.yaml --format json | jq .better_guessed)" false
    run -0 perfexp run m.yaml
    said "score, in points, lower is better"
    run -0 perfexp analyze --metric waste
    said "waste, in ms, lower is better"
}

@test "a number that is missing fails the trial, and a mistake is refused in plan" {
    metrics() {
        printf '%s\n' 'server: none' "load: {command: 'echo rate 5', metrics: {$1}}" "${2-}" | matrix
    }
    metrics "rps: {pattern: 'rate (\d)'}, p99_us: {pattern: 'p99 (\d)'}"
    fails_with "its output gave no 'p99_us' for load.metrics: no line matches"
    metrics "rps: {pattern: 'rate \d'}"
    refused "put that part in parentheses"
    metrics "rps: {pattern: 'rate ([0-9'}"
    refused "no POSIX extended regular expression"
    metrics "rps: {json: 'a[0'}"
    refused "is no path in JSON"
    metrics "rps: {unit: req/s}"
    refused "either 'pattern' or 'json'"
    metrics "rps: {json: a, unit: MB}"
    refused "cannot convert 'MB'"
    metrics "wait: {json: a, unit: ms}" 'factors: {f: {load: {metrics: {wait: {unit: us}}}}}'
    refused "another 'unit' in some cells"
    matrix <<<'load: {tool: wrk, metrics: {rps: {json: a}}}'
    refused "'metrics' is for load.command"
}
