#!/usr/bin/env bats
# Nothing that a trial starts outlives it unseen, with an ordinary login and real sudo and PAM.
# shellcheck disable=SC2016
load ../support/common
load ../support/sshd
load ../support/runs

HOSTS=$ROOT/tests/fixtures/hosts
ANYTHING='tester ALL=(ALL) NOPASSWD: ALL'

teardown() {
    [[ -z ${PID:-} ]] || kill -KILL "$PID" 2>/dev/null || true
    sshd_stop_all
}

login_host() {
    sshd_start_login a "$@"
    echo 'server: {ssh: a, address: 127.0.0.1}' >bed.yaml
}

# without PROGRAM...: call it before login_host.
without() {
    sshd_prepare
    mkdir -p "$SSH_DIR/a/root/usr/bin"
    local program
    for program; do
        : >"$SSH_DIR/a/root/usr/bin/$program"
    done
}

sleepers() {
    ssh a 'pgrep -cxf "sleep 301"' || true
}

has_sleepers() {
    equals "$(sleepers)" "$1" 2>/dev/null
}

hook_spoils_nothing() {
    run -0 perfexp run "$HOSTS/sudo-hook.yaml" --testbed bed.yaml
    equals "$(sql "SELECT DISTINCT cell, value FROM results WHERE metric = 'rps' ORDER BY 2" | cut -d '|' -f 2 | xargs)" \
        '900.0 1000.0'
    has_sleepers 0
}

@test "what a hook starts through sudo ends with its trial" {
    login_host "$ANYTHING"
    equals "$(ssh a 'ulimit -S -w 7; sudo -n sh -c "ulimit -w"')" unlimited
    hook_spoils_nothing
}

@test "the same holds on a host with Python and no Perl" {
    needs /usr/bin/python3
    without perl
    login_host "$ANYTHING"
    hook_spoils_nothing
}

@test "a host with neither is warned about" {
    without perl python3
    login_host "$ANYTHING"
    counting_matrix 0 'rounds: 1'
    run -0 perfexp run m.yaml --testbed bed.yaml
    contains "$output" "has neither perl nor python3"
}

@test "a server under sudo is the trial's own, and its CPU time is counted" {
    needs /usr/bin/python3
    login_host "$ANYTHING"
    matrix "files: {burn.py: $HOSTS/burn.py}" "server: {port: $(free_port), ready: {command: 'ss -Hltn | grep -q :\$PORT'}," <<'END'
  command: 'exec sudo -n env PORT="$PORT" python3 "$FILES_DIR/burn.py"'}
load: {command: 'curl -s "http://127.0.0.1:$PORT/[1-300]" >/dev/null; echo METRIC requests 300'}
metric: server_cpu_per_request_us
rounds: 2
END
    run -0 perfexp run m.yaml --testbed bed.yaml
    equals "$(sql "SELECT count(*) FROM results WHERE metric = 'server_cpu_per_request_us' AND value > 900")" 2
    run -1 ssh a 'pgrep python3'
}

@test "a daemon behind sudo, su and setsid is ended when perfexp is killed" {
    login_host "$ANYTHING"
    matrix 'server: none' 'rounds: 1' <<'END'
load: {command: 'sudo -n su -c "setsid sleep 301 >/dev/null 2>&1 &"; sleep 60'}
END
    start run m.yaml --testbed bed.yaml
    eventually has_sleepers 1
    kill -KILL "$PID"
    eventually has_sleepers 0
}

@test "a process that cannot be ended stops the run, by name" {
    login_host 'tester ALL=(ALL) NOPASSWD: /usr/bin/sh'
    run -1 perfexp run "$HOSTS/sudo-hook.yaml" --testbed bed.yaml
    contains "$output" "(sleep): it is another account's, and 'sudo -n kill' is refused"
    has_sleepers 1
    equals "$(sql "SELECT count(*) FROM results WHERE metric = 'rps' AND value < 1000")" 0
    run -1 perfexp restore --testbed bed.yaml
    contains "$output" 'cannot end the process'
}

@test "a unit that a hook leaves running is named, and later trials are flagged" {
    login_host "$ANYTHING"
    counting_matrix 0 'rounds: 2' \
        'hooks: {before_start: [{run: sudo -n mkdir -p /sys/fs/cgroup/system.slice/db.service}]}'
    run -0 perfexp check m.yaml --testbed bed.yaml
    contains "$output" "still running: db.service on 'server'"
    lacks "$output" 'as they were found'
    ssh a 'sudo -n rmdir /sys/fs/cgroup/system.slice/db.service'
    run -0 perfexp run m.yaml --testbed bed.yaml
    contains "$output" "db.service on 'server' was started during a trial and outlived it"
    contains "$output" '7 of the 8 trials were disturbed'
}

@test "the CPU time of workers that the kernel reaps is counted" {
    ((EUID == 0 || $(</proc/sys/kernel/perf_event_paranoid) <= 2)) || skip "this user may not open a task clock"
    run -0 perfexp run "$HOSTS/respawn.yaml" --set rounds=1
    equals "$(sql "SELECT count(*) FROM results WHERE metric = 'server_cpu_per_request_us' AND value BETWEEN 900 AND 2000")" 3
    contains "$output" '2 of the 3 trials were restarted'
}

@test "requiretty gets its own cure" {
    login_host "$ANYTHING"$'\nDefaults requiretty'
    counting_matrix 0 'rounds: 1' "tune: {custom: {knob: {value: '1', read: 'echo 1', apply: 'true'}}}"
    run -1 perfexp check m.yaml --testbed bed.yaml
    contains "$(tr -s ' \n' ' ' <<<"$output")" 'Defaults:tester !requiretty'
}

@test "ChannelTimeout and TMOUT do not end a silent trial" {
    sshd_prepare
    grep -qi channeltimeout "$(command -v sshd)" || skip "this sshd has no ChannelTimeout"
    mkdir -p "$SSH_DIR/a/root/usr/bin"
    ln -s bash "$SSH_DIR/a/root/usr/bin/sh"
    login_host "$ANYTHING" 'ChannelTimeout session:*=3s' 'SetEnv TMOUT=1'
    matrix 'server: none' 'rounds: 1' "load: {command: 'sleep 5; echo METRIC rps 1'}" </dev/null
    run -0 perfexp run m.yaml --testbed bed.yaml
    each_once 1 1
}
