#!/usr/bin/env bats
# Whole runs over SSH in the lab: what is stored, and how a run begins, resumes and ends.
# shellcheck disable=SC2016,SC2154 # commands in single quotes are for the hosts; bats sets $stderr
load ../support/common
load ../support/runs

@test "our server and load are built, tuned, measured and proved" {
    needs_namespaces
    matrix 'rounds: 2' <<'EOF'
load: {connections: 4, warmup: 20ms, duration: 300ms, timeout: 20s}
tune_client: {sysctl: {net.ipv4.tcp_autocorking: 0}}
factors:
  backlog: {tune: {sysctl: {net.core.somaxconn: 777}}, server: {options: {threads: 99}}}
EOF
    run -0 --separate-stderr perfexp run m.yaml
    contains "$output" backlog
    contains "$stderr" "The server ran 99 workers"
    each_once 2 2
    equals "$(sql "SELECT count(*) FROM results WHERE metric = 'p99_us' AND value > 0")" 4
    equals "$(sql "SELECT DISTINCT host, phase, observed FROM evidence WHERE setting LIKE '%somaxconn' ORDER BY 2")" \
        $'server|after|777\nserver|before|777'
    equals "$(sql "SELECT DISTINCT host FROM evidence WHERE setting LIKE '%autocorking'")" client
    equals "$(sql "SELECT count(*) FROM evidence WHERE setting = 'server.options.threads' AND observed = '99'")" 2
    (($(sql "SELECT count(*) FROM results WHERE metric IN ('server_cpu_pct', 'client_cpu_pct')") > 0))
    equals "$(sql "SELECT value FROM facts WHERE host = 'server' AND name = 'kernel'")" "$(uname -r)"
    equals "$(sql "SELECT host FROM facts WHERE name = 'round_trip_us' AND value + 0 > 0")" client
}

@test "the memory of our server's forked workers counts too" {
    matrix 'rounds: 1' 'metric: server_peak_memory_bytes' "load: {command: 'echo METRIC rps 1'}" <<'EOF'
server: {options: {threads: 16}}
factors: {forked: {server: {options: {model: processes}}}}
EOF
    run -0 perfexp run m.yaml
    equals "$(sql "SELECT cell FROM results WHERE metric = 'server_peak_memory_bytes'
        AND value > 2 * (SELECT min(value) FROM results WHERE metric = 'server_peak_memory_bytes')")" forked=on
}

@test "brackets in a metric's pattern stand for themselves, in a trial as in the findings" {
    matrix 'rounds: 2' 'server: none' "metric: '*[ms]'" <<<"load: {command: 'echo METRIC get[ms] 5; echo METRIC sum 7'}"
    run -0 perfexp run m.yaml
    contains "$output" 'get[ms]'
    lacks "$output" sum
    run -1 perfexp run m.yaml --set "load.command=echo METRIC sum 7"
    contains "$output" "did not report the metric '*[ms]'"
}

@test "each round has every cell once, in an order that depends only on the seed" {
    counting_matrix 0 'rounds: 4'
    run -0 perfexp run m.yaml
    each_once 4 4
    equals "$(sql "SELECT value FROM results WHERE metric = 'rps' AND round = 3 AND cell = 'a=on,b=on'")" 603.0
    run -0 perfexp run m.yaml
    run -0 perfexp run m.yaml --set seed=2
    order() { sql "SELECT cell FROM results WHERE metric = 'rps' AND run = $1 ORDER BY trial"; }
    equals "$(order 2)" "$(order 1)"
    [[ $(order 3) != "$(order 1)" && $(order 1 | head -n 4) != "$(order 1 | tail -n 4)" ]]
}

@test "after SIGKILL the same command resumes, and each trial is stored once" {
    counting_matrix 0.1 'rounds: 6'
    for stored in 2 7; do
        start run m.yaml
        eventually has_trials "$stored"
        kill -KILL "$PID"
        finish
    done
    echo '# a comment changes nothing' >>m.yaml
    run -0 perfexp run m.yaml
    contains "$output" "Resuming run 1"
    each_once 4 6
}

@test "an edited level starts a new run, and so does --fresh" {
    counting_matrix 0.05 'rounds: 100'
    start run m.yaml
    eventually has_trials 1
    kill -INT "$PID"
    finish
    equals "$status" 130
    contains "$(<err)" "Run 1 is unfinished"
    sed 's/B: 3/B: 4/' m.yaml >edited.yaml
    run -0 perfexp run edited.yaml --set rounds=1
    contains "$output" "Starting run 2"
    run -0 perfexp run m.yaml --set rounds=1 --fresh
    contains "$output" "Starting run 3"
}

@test "more rounds extend a finished run, and the findings say so" {
    counting_matrix 0 'rounds: 2'
    run -0 perfexp run m.yaml
    run -0 --separate-stderr perfexp run m.yaml --set rounds=4
    contains "$stderr" "Extending run 1"
    contains "$output" "extended"
    each_once 4 4
}

@test "rounds: auto stops at the first look that decides everything" {
    counting_matrix 0 'rounds: auto'
    run -0 --separate-stderr perfexp run m.yaml --format json
    equals "$(jq .rounds <<<"$output")" 5
    matrix 'rounds: auto' 'server: none' <<'EOF'
load: {command: 'case $FACTOR_A$((ROUND % 2)) in on0) n=150 ;; on1) n=66 ;; *) n=100 ;; esac; echo METRIC rps $n'}
factors: {a: {env: {X: 1}}}
EOF
    run -0 --separate-stderr perfexp run m.yaml --format json
    equals "$(jq .rounds <<<"$output")" 20
    contains "$stderr" "After 10 rounds 1 verdict is undecided"
}

@test "the pilot measures the noise and adds nothing to the results" {
    matrix 'server: none' 'rounds: 1' <<EOF
load: {command: 'echo >>$PWD/calls; echo METRIC rps \$((100 + \$(wc -l <$PWD/calls) % 2 * 10))'}
factors: {a: {env: {X: 1}}, b: {env: {Y: 1}}}
EOF
    run -0 --separate-stderr perfexp run m.yaml --pilot --format json
    jq -e '.pilot_rounds == 10 and .sigma > 0.05 and .sigma < 0.075 and .rounds_needed > 20' <<<"$output"
    equals "$(stored_trials)" 0
    run -0 perfexp run m.yaml
    contains "$output" "Resuming run 1"
}

@test "a run does not go on with hosts unlike those that it began on" {
    counting_matrix 0 'rounds: 1'
    run -0 perfexp run m.yaml
    sqlite3 perfexp.db "UPDATE facts SET value = '2.6.32' WHERE name = 'kernel' AND host = 'server'"
    run -2 perfexp run m.yaml --set rounds=2
    contains "$output" "the kernel of 'server' was '2.6.32'"
    each_once 4 1
}

@test "commands get their variables, files and an empty folder, and hooks run in order" {
    printf 'listen ${PORT}; keep ${HOME} $PORT\n' >site.conf
    matrix 'server: none' 'rounds: 2' <<EOF
env: {TEXT: 'a "b" \$(touch $PWD/injected) ''c'''}
files: {conf/site.conf: {path: site.conf, expand: [PORT]}}
files_client: {n: {text: "5"}}
hooks:
  before_start: [{host: server, run: 'test -z "\$(ls -A)" && touch .left && cat "\$FILES_DIR/conf/site.conf" >>$PWD/log'}]
  after_ready: [{host: client, run: 'echo "ready \$ROUND \$FACTOR_BIG_N \$TEXT" >>$PWD/log'}]
  after_stop: [{host: server, run: 'echo stopped >>$PWD/log'}]
load: {command: 'test "\$PWD" = "\$TRIAL_DIR" && echo "METRIC rps \$(cat "\$FILES_DIR/n")"'}
factors: {big-n: {files_client: {n: {text: "7"}}}}
EOF
    run -0 perfexp run m.yaml
    equals "$(sql "SELECT DISTINCT cell, value FROM results WHERE metric = 'rps' ORDER BY 1")" $'big-n=off|5.0\nbig-n=on|7.0'
    equals "$(sed -n '1p;3p' log)" $'listen 8080; keep ${HOME} $PORT\nstopped'
    contains "$(<log)" "ready 2 on a \"b\" \$(touch $PWD/injected) 'c'"
    [[ ! -e injected ]]
}

@test "a secret reaches commands, and nothing that is stored or printed" {
    matrix 'server: none' 'rounds: 1' 'secrets: [TOKEN]' <<'EOF'
hooks: {before_start: [{host: server, run: 'echo "hook $TOKEN"'}]}
load: {command: 'echo "load $TOKEN" >&2; echo "METRIC rps ${#TOKEN}"; [ "$FACTOR_A" = off ]'}
factors: {a: {env: {X: 1}}}
EOF
    run -2 perfexp run m.yaml
    contains "$output" "the secret TOKEN is not set"
    TOKEN=hunter2-hunter2 run -1 perfexp run m.yaml
    contains "$output" 'load ***'
    lacks "$output" hunter2
    equals "$(sql "SELECT value FROM results WHERE metric = 'rps'")" 15.0
    run -1 grep -a hunter2 perfexp.db
}

@test "a test bed that dies gives its rounds to the others, and no round mixes two test beds" {
    counting_matrix 0.1 'rounds: 9' 'testbed: {lab: {count: 3}}'
    start run m.yaml
    last_testbed_worked() { (($(sql "SELECT count(*) FROM trials WHERE testbed = '3'" 2>/dev/null || echo 0) > 0)); }
    eventually last_testbed_worked
    kill -KILL "$(pgrep --newest --parent "$PID")"
    finish
    equals "$status" 0
    contains "$(<out)" "took over"
    each_once 4 9
    equals "$(sql 'SELECT count(*) FROM (SELECT DISTINCT round, testbed FROM trials WHERE NOT replaced)')" 9
}

@test "shards take their share of the rounds, and merge into one run" {
    counting_matrix 0 'rounds: 5'
    run -0 perfexp run m.yaml --shard 1/2
    run -0 perfexp run m.yaml --shard 2/2
    equals "$(DB=perfexp-2-of-2.db sql 'SELECT DISTINCT round FROM results ORDER BY 1')" $'2\n4'
    run -0 perfexp merge -o perfexp.db perfexp-1-of-2.db perfexp-2-of-2.db
    each_once 4 5
    run -2 perfexp run m.yaml --shard 3/2
}

@test "on a terminal the progress is a bar with the time left" {
    counting_matrix 0.1 'rounds: 2'
    TERM=xterm run -0 script --quiet --return --command 'perfexp run m.yaml' /dev/null </dev/null
    [[ $output =~ \[#+\.+\]\ [0-9]\ of\ 8\ trials,\ [0-9.]+\ s\ left ]]
    NO_COLOR=1 TERM=xterm run -0 script --quiet --return --command 'perfexp run m.yaml' /dev/null </dev/null
    lacks "$output" $'\033'
}
