#!/usr/bin/env bats
# A number means what its name says, and a run never mixes what differs.
# shellcheck disable=SC2016
load ../support/common
load ../support/sshd
load ../support/runs

HOSTS=$ROOT/tests/fixtures/hosts

teardown() {
    local pid
    for pid in ${PID:-} ${RELAY:-}; do
        kill -KILL "$pid" 2>/dev/null || true
    done
    sshd_stop_all
}

values() {
    sql "SELECT value FROM results WHERE metric = '$1' AND run = (SELECT max(run) FROM results) ORDER BY trial" | xargs
}

# interrupt_after TRIALS ARGUMENT...
interrupt_after() {
    start run "${@:2}"
    eventually has_trials "$1"
    kill -INT "$PID"
    finish
    equals "$status" 130
}

@test "over a link with a round trip of 200 ms, the counters are read at the window's edges" {
    needs /usr/bin/python3
    sshd_start a "SetEnv XDG_CACHE_HOME=$XDG_CACHE_HOME PATH=/usr/bin:/bin HOME=$PWD"
    local relay
    relay=$(free_port)
    python3 "$HOSTS/delay.py" "$relay" "$SSHD_PORT" 0.1 >/dev/null 2>&1 3>&- &
    RELAY=$!
    local arguments=(run "$HOSTS/slow-link.yaml" --testbed '{server: {ssh: a, address: 127.0.0.1}}' --set rounds=1
        --set "server.port=$(free_port)" --set load.duration=1s --set load.rate=300)
    run -0 perfexp "${arguments[@]}"
    local near
    near=$(values server_cpu_per_request_us)
    sed -i "s/\\b$SSHD_PORT\\b/$relay/" "$SSH_DIR/config" "$SSH_DIR/known_hosts"
    run -0 perfexp "${arguments[@]}"
    # Late readings would lose a fifth. The kernel's hundredths of a second are 3% of this, at each edge.
    echo "near: $near; far: $(values server_cpu_per_request_us)"
    awk "BEGIN { ratio = $(values server_cpu_per_request_us) / $near; exit !(ratio > 0.9 && ratio < 1.1) }"
}

@test "cpus is proved for every thread" {
    needs_namespaces
    (($(nproc) > 1)) || skip "there is only one CPU"
    run -1 perfexp run "$HOSTS/affinity.yaml"
    contains "$output" "a thread of the server on 'server' may run on CPUs 0-1, not only on 0"
}

@test "a source counts by what its links lead to, and a change there starts a new run" {
    mkdir src lib more
    ln -s ../lib/a src/a
    ln -s "$PWD/more" src/more
    ln -s .. src/above
    ln -s nowhere src/dangling
    echo 100 >lib/a
    echo 1 >more/b
    matrix 'server: none' 'rounds: 1' <<'END'
load:
  build: {source: src, command: 'echo METRIC rps $(($(cat a) + $(cat more/b))) >result; test -L dangling'}
  command: cat "$BUILD_DIR/result"
END
    run -0 perfexp run m.yaml
    equals "$(values rps)" 101.0
    echo 200 >lib/a
    run -0 perfexp run m.yaml --set rounds=2
    contains "$output" "Run 1 does not go on, as this has changed since it began: 'src'"
    equals "$(values rps)" '201.0 201.0'
    echo 2 >more/b
    run -0 perfexp run m.yaml
    equals "$(values rps)" 202.0
}

@test "a resume notices an edit of a script that a command names, but not the run's own output" {
    echo 'echo METRIC rps 100; sleep 0.2' >bench.sh
    touch log
    matrix 'server: none' 'rounds: 30' "load: {command: 'sh $PWD/bench.sh | tee -a $PWD/log'}" </dev/null
    interrupt_after 1 m.yaml
    contains "$(<err)" "'$PWD/log', which a command names, changed during the run"
    interrupt_after $(($(stored_trials) + 1)) m.yaml
    contains "$(<err)" 'Resuming run 1'
    echo 'echo METRIC rps 200' >bench.sh
    run -0 perfexp run m.yaml --set rounds=2
    contains "$output" "Run 1 does not go on, as this has changed since it began: '$PWD/bench.sh'"
    equals "$(values rps)" '200.0 200.0'
}

@test "an edit of the matrix that starts a new run is named" {
    counting_matrix 0.2 'rounds: 30'
    interrupt_after 1 m.yaml
    run -0 perfexp run m.yaml --set env.PAUSE=0 --set rounds=1
    contains "$output" 'Run 1 does not go on, as this has changed since it began: '
    contains "$output" 'env.PAUSE'
}

@test "a round never mixes two hosts, even after a resume that failed in its setup" {
    sshd_start_network a b
    matrix 'server: none' 'rounds: 1' "setup: {commands: ['test ! -e ~/broken']}" <<'END'
load: {command: 'echo METRIC rps $(hostname | tr ab 12); [ $(hostname) = b ] || sleep 0.5'}
factors: {n: {levels: [1, 2, 3, 4, 5, 6]}}
END
    env --default-signal=INT in_network perfexp run m.yaml --testbed '{server: {ssh: a}}' >out 2>err 3>&- &
    PID=$!
    eventually has_trials 1
    kill -INT "$PID"
    finish
    touch "$SSH_DIR/b/home/broken"
    run -1 in_network perfexp run m.yaml --testbed '{server: {ssh: b}}'
    rm "$SSH_DIR/b/home/broken"
    run -0 in_network perfexp run m.yaml --testbed '{server: {ssh: b}}'
    contains "$output" 'Resuming run 1'
    equals "$(values rps)" '2.0 2.0 2.0 2.0 2.0 2.0'
    equals "$(sql "SELECT value FROM facts WHERE name IN ('hostname', 'first_hosts') ORDER BY name" | xargs)" 'a b'
}

@test "check points out a level that sets only what nothing uses" {
    echo 'workers ${WORKERS}; depth ${DEPTH}' >conf
    matrix 'server: none' 'env: {WORKERS: 1, DEPTH: 1}' <<'END'
files: {conf: {path: conf, expand: [WORKERS, DEPTH]}}
load: {command: 'echo METRIC rps 5 # $FACTOR_MODE'}
factors:
  more: {env: {WORKRES: 4}}
  deep: {env: {DEPTH: 4}}
  arenas: {env: {MALLOC_ARENA_MAX: 1}}
  mode: {levels: [x, y]}
END
    run -0 perfexp check m.yaml
    output=$(tr -s ' \n' ' ' <<<"$output")
    contains "$output" 'more=on changes only WORKRES and FACTOR_MORE, which no command or file of the matrix uses'
    contains "$output" "did you mean 'WORKERS'?"
    equals "$(grep -o 'changes only' <<<"$output" | wc -l)" 1
}

@test "a METRIC line is read after a progress bar of any length, and refused with a NUL byte" {
    matrix 'server: none' 'rounds: 1' <<'END'
load: {command: 'seq 30000 | tr "\n" "\r"; printf "METRIC rps 7\r\n50%%\rMETRIC other 8\n"'}
END
    run -0 perfexp run m.yaml
    equals "$(values rps) $(values other)" '7.0 8.0'
    matrix 'server: none' 'rounds: 1' <<<"load: {command: 'printf \"METRIC rps 1\\00000\\n\"'}"
    run -1 perfexp run m.yaml
    contains "$output" 'a METRIC line with a NUL byte'
}

@test "a secret in a metric's name is not stored" {
    PW=S3cr3t-t0ken-ABCDEF run -0 perfexp run "$HOSTS/secret-metric.yaml"
    equals "$(values '/api?key=***.p99')" '3.0 3.0 3.0 3.0'
    run -1 grep -a S3cr3t perfexp.db
}

@test "a secret that is a word of the matrix is warned about, and gives no damaged script" {
    matrix 'server: none' 'secrets: [PW]' 'rounds: 1' "load: {command: 'echo METRIC rps 1'}" <<END
factors:
  tuned:
    tune: {custom: {knob: {value: '1', read: 'cat $PWD/postgres.knob', apply: 'echo \$VALUE >$PWD/postgres.knob'}}}
END
    echo 0 >postgres.knob
    PW=postgres run perfexp run m.yaml
    contains "${lines[0]}" 'The value of the secret PW is also text of the matrix'
    run -2 perfexp show --cell tuned=on --script
    contains "$output" 'the settings would be wrong'
    run -0 perfexp show --cell tuned=off --script
    PW=postgres run perfexp check m.yaml
    contains "$output" 'The value of the secret PW'
}

@test "a database that is moved stops the run, and holds what was stored" {
    counting_matrix 0.1 'rounds: 20'
    start run m.yaml
    eventually has_trials 2
    mv perfexp.db moved.db
    finish
    equals "$status" 1
    contains "$(<err)" "the database 'perfexp.db' was moved or removed"
    DB=moved.db has_trials 2
}
