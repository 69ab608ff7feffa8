#!/usr/bin/env bats
# What every trial records of its hosts, and the layouts of builds.
# shellcheck disable=SC2016
load ../support/common
load ../support/programs

@test "a trial has its hosts' counters, for the window, for each request and for each second" {
    matrix <<'END'
load: {connections: 4, rate: 200, warmup: 0, duration: 2s}
counters: [syscalls]
hooks:
  after_stop: [{run: 'echo METRIC depth 7; echo METRIC rps 1; echo METRIC size 3 kB'}]
END
    run -0 perfexp run m.yaml
    said 'A METRIC line of hook 1 of after_stop'
    [[ $output == *'cannot count syscalls'* ]] || holds "$(metric server_syscalls_per_request) >= 2"
    equals "$(metric depth)$(metric size)" 7.0
    holds "$(metric rps) > 100"
    holds "$(metric server_packets_in_per_request) >= 0.9 && $(metric server_packets_in_per_request) < 3"
    holds "$(metric server_bytes_out) > 100 * $(metric requests)"
    equals "$(metric server_listen_overflows)" 0.0
    for name in rps errors p50_us p99_us server_packets_in client_user_pct server_context_switches; do
        equals "$name $(query "select group_concat(second) from series where metric = '$name'")" "$name 0,1"
    done
    holds "$(query "select sum(value) from series where metric = 'rps'") == $(metric requests)"
    contains "$(perfexp push --to influx --dry-run)" server_retransmits
    contains "$(perfexp export --table metrics)" server_packets_in_per_request

    run -0 perfexp analyze --metric '*_pct' --scale linear --format json
    equals "$(jq -c '[.parts[] | select(.geometric_mean | not).metric] | sort' <<<"$output")" \
        '["client_cpu_pct","client_steal_pct","server_cpu_pct","server_steal_pct"]'
    run -0 perfexp export --table timeline --format json
    equals "$(jq '[.rows[] | select(.metric == "rps").mean] | add' <<<"$output")" "$(metric requests | cut -d. -f1)"
    run -0 perfexp report -o -
    contains "$output" 'Second by second: baseline'
    contains "$output" 'What limits each cell'
    perfexp run m.yaml --set load.duration=500ms --set 'counters=[]'
    run -2 perfexp export --chart timeline
    said 'only one second each'
}

@test "a rate that cannot be met is marked in a sweep, and fails a trial outside one" {
    needs /usr/bin/python3
    matrix <<END
files: {planted.py: {path: $ROOT/tests/fixtures/limits/planted.py}}
server: {command: 'PLANT=sleep exec /usr/bin/python3 "\$FILES_DIR/planted.py"'}
load: {connections: 2, warmup: 0, duration: 1s, timeout: 400ms}
factors:
  offer: {levels: {low: {load: {rate: 10}}, high: {load: {rate: 1000}}}}
END
    run -0 perfexp run m.yaml
    said 'saturated'
    run -0 perfexp export --table load-curve --format json
    equals "$(jq -c '.rows[1] | [.offered_rps, .saturated]' <<<"$output")" '[1000,"yes"]'
    sed -i 's/low: {load: {rate: 10}}/low: {}/' m.yaml
    run -1 perfexp run m.yaml
    said 'more than max_errors'
}

@test "random arrivals that are few by chance have still met their rate" {
    matrix <<'END'
seed: 1
load: {connections: 4, arrivals: poisson, warmup: 0, duration: 500ms}
factors:
  offer: {levels: {low: {load: {rate: 40}}, mid: {load: {rate: 60}}, high: {load: {rate: 80}}}}
END
    run -0 perfexp run m.yaml --set rounds=2
    run -0 perfexp export --table load-curve --format json
    jq -e '.rows | any(.rps < 0.95 * .offered_rps) and all(.saturated == "no")' <<<"$output"
    equals "$(perfexp why --format json | jq -c '[.cells[] | [.limit, .agreeing]] | unique')" '[["rate",2]]'
}

# padded SIZE: a program that is no server, whose build pads its code by that much.
padded() {
    mkdir -p app
    echo 'int main(void) { return 0; }' >app/app.c
    matrix <<END
server: none
build:
  source: app
  layouts: 3
  command: |
    echo "__asm__(\\".pushsection .text; .skip \$(($1)); .popsection\\");" >layout.h
    \$CC -g -include layout.h -o app app.c && echo \$LAYOUT >layout
load: {command: 'echo METRIC rps \$(cat "\$BUILD_DIR/layout"); echo METRIC stack \${#PERFEXP_STACK_PADDING}'}
END
}

@test "the rounds take a build's layouts in turn, each trial with a stack of its own" {
    padded '80 * LAYOUT'
    equals "$(perfexp plan m.yaml --format json | jq .builds)" 3
    run -0 perfexp run m.yaml --set rounds=4
    equals "$(query "select value from results where metric = 'rps' order by round" | xargs)" '1.0 2.0 3.0 1.0'
    equals "$(observed load.layout | xargs)" '1 2 3'
    equals "$(query "select count(distinct value) from results where metric = 'stack'")" 4
}

@test "layouts with the same machine code are refused, though their files differ" {
    padded 80
    fails_with 'layouts 1 and 2 of the build'
    sed -i 's/  layouts: 3/&\n  env: {LAYOUT: x}/' m.yaml
    refused 'perfexp sets LAYOUT itself'
}

# lucky [KEY]: two builds, of which the second is 4% faster in its first layout and 4% slower in its second.
lucky() {
    mkdir -p app
    echo 'int main(void) { return SPEED; } int number(void) { return N; }' >app/app.c
    matrix <<END
server: none
build:
  source: app
  env: {LUCK: 0}
  command: '\$CC -DSPEED=\$((100 + LUCK * (3 - 2 * \${LAYOUT-1}))) -DN=\${LAYOUT-0} -o app app.c'
  ${1-}
load: {command: '"\$BUILD_DIR/app"; echo METRIC rps \$((\$? * 100 * GAIN + ROUND * GAIN * GAIN))'}
env: {GAIN: 1}
factors:
  flag: {build: {env: {LUCK: 4}}}
  other: {env: {GAIN: 2}}
END
}

@test "a small gain of one layout gets a caution, and rounds that share a layout count as one" {
    lucky
    run -0 --separate-stderr perfexp run m.yaml --set rounds=4 --format json
    contains "$(jq -r '.findings[] | select(.code == "one-layout").text' <<<"$output")" 'flag (+4'
    lucky 'layouts: 2'
    run -0 --separate-stderr perfexp run m.yaml --set rounds=6 --format json
    lacks "$output" one-layout
    jq -e '.effects | .flag.df == 1 and (.flag.se - 0.04 | fabs) < 0.001 and .other.df == 5' <<<"$output"
}
