#!/usr/bin/env bats
load ../support/common
load ../support/runs
load ../support/sshd

teardown() {
    [[ -z ${PID:-} ]] || kill -KILL "$PID" 2>/dev/null || true
    sshd_stop_all
}

needs_kernel_stacks() {
    needs perf
    ((EUID == 0)) || skip "kernel stacks need root"
    perf record -q -B -N -g -e cpu-clock:k -o - -- true >/dev/null 2>&1 || skip "perf cannot sample the kernel here"
}

server_matrix() {
    matrix 'rounds: 1' 'load: {connections: 8, warmup: 0s, duration: 1s}'
}

# fake_perf SCRIPT: runs before the real perf, on every lab host.
fake_perf() {
    mkdir bin
    printf '#!/bin/sh\n%s\nexec %s "$@"\n' "$1" "$(command -v perf)" >bin/perf
    chmod +x bin/perf
    PATH=$PWD/bin:$PATH
}

@test "nf_hook_slow vanishes with the firewall, and no measured number is touched" {
    needs_kernel_stacks
    needs_namespaces
    needs nft
    server_matrix <<EOF
tune:
  nftables:
    slow: |
      chain out {
        type filter hook output priority 0
$(seq -f '        tcp sport %g drop' 1000 2000)
      }
factors:
  open: {tune: {nftables: {slow: !unset }}}
EOF
    perfexp run m.yaml --profile
    each_once 2 1
    equals "$(sql "SELECT count(*) FROM results WHERE metric LIKE 'profile%'")" 0
    perfexp export --table functions --format json >functions.json
    jq -e '.rows[] | select(.function == "nf_hook_slow") | .space == "kernel" and .before_us > 0 and .after_us == 0' functions.json
    perfexp report
    contains "$(cat report.html)" '<title>nf_hook_slow'
    perfexp export --chart flame --cell open=on --format folded | # perfexp-server's stacks can be walked
        awk '{ all += $NF } /;main;/ { whole += $NF } END { exit !(whole > 0.8 * all) }'
}

@test "without the right to kernel stacks, the kernel is one block" {
    needs perf
    needs_namespaces
    perf record -q -B -N -e cpu-clock:u -o - -- true >/dev/null 2>&1 || skip "perf cannot sample here"
    fake_perf 'case $* in *cpu-clock:k*) exit 255 ;; esac'
    server_matrix </dev/null
    run -0 perfexp profile m.yaml --cell baseline
    contains "$output" 'kernel stacks need root'
    run -0 perfexp export --chart flame --format folded
    equals "$(grep -F '_[k]' <<<"$output" | cut -d' ' -f1)" '[kernel]_[k]'
}

@test "without a working perf, it says why and parts user time from kernel time" {
    needs_namespaces
    fake_perf 'echo "perf not found for this kernel" >&2; exit 2'
    server_matrix </dev/null
    run -0 --separate-stderr perfexp profile m.yaml --format json
    # shellcheck disable=SC2154 # run sets it
    contains "$stderr" 'perf cannot be used there (perf not found for this kernel)'
    jq -e '.rows | any(.function == "[kernel]" and .total_us > 0)' <<<"$output"
}

@test "on a host of its own every CPU is sampled, and an interrupt leaves no perf behind" {
    needs_kernel_stacks
    sshd_start host
    matrix 'testbed: {server: {ssh: host}}' 'server: none' <<EOF
load:
  command: |
    touch $PWD/loading
    [ ! -e $PWD/slow ] || sleep 600
    dd if=/dev/zero of=/dev/null bs=1M count=5000
    echo METRIC rps 1
EOF
    run -0 perfexp profile m.yaml
    contains "$output" 'The costliest functions, in ms per trial'
    contains "$output" "Every CPU of the server's host was sampled."
    perfexp export --chart flame --format folded | grep -q '^dd;.*_\[k\] '

    rm loading
    touch slow
    start profile m.yaml
    eventually test -e loading
    mapfile -t perfs < <(ps -o pid=,comm= -p "$(family_of "$(<"$SSH_DIR/host/pid")" | xargs)" | awk '$2 == "perf" { print $1 }')
    equals "${#perfs[@]}" 1
    kill -INT "$PID"
    finish
    equals "$status" 130
    eventually none_alive "${perfs[@]}"
}

@test "only the window's samples are folded, without idling, and names stay whole" {
    run -0 awk -v from=10.0 -v to=20.0 -f "$ROOT/experiments/trial/profile/fold.awk" <(
        sample() { printf '%s:    1001001 \n' "$1" && printf '\t%s\n' "${@:2}" && echo; }
        kernel='([kernel.kallsyms])'
        sample 'early     9.999999' '4011 main (/srv/httpd)'
        for time in 10.000000 19.5; do
            sample "my worker;1 $time" "ffffffff81a00010 nf_hook_slow $kernel" '    7f01 [unknown] (/lib/libc.so.6)' \
                '    4011 run<a;b> (int) const (/srv/my httpd (deleted))' '0 [unknown] ([unknown])'
        done
        sample 'swapper    11.0' "ffffffff81a00010 default_idle $kernel"
        sample 'swapper    12.0' "ffffffff81a00020 net_rx_action $kernel" "ffffffff81a00030 __do_softirq $kernel"
        sample 'late     20.0' '4011 main (/srv/httpd)'
    )
    equals "$(LC_ALL=C sort <<<"$output")" '1001001 0
[interrupts while idle];__do_softirq_[k];net_rx_action_[k] 1
my worker:1;[unknown];run<a:b> (int) const;[libc.so.6];nf_hook_slow_[k] 2'
}

@test "a bad request is refused before any host is reached" {
    counting_matrix 0 'exclude: [{a: on, b: on}]'
    refused() {
        run -2 perfexp profile m.yaml "${@:2}"
        contains "$output" "$1"
    }
    refused "'c'" --cell c=on
    refused 'ruled out' --pair a,b
    refused "'a' is not one" --pair a,a
    refused 'give --repeats' --cell baseline --cell a=off
    refused 'from 1 to 100' --repeats 0
    [[ ! -e perfexp.db ]]
    needs sshd
    perfexp run m.yaml
    refused "names 'b=on' twice" --cell b=on --cell recommended
}
