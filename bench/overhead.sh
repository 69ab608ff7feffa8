#!/usr/bin/env bash
# perfexp's own time for a trial, against a script that takes five steps through an OpenSSH ControlMaster. Both use the
# same two sshds over TCP, the same server and the same 1 ms of load, in alternating batches. Logins are left out on
# both sides: the script's two, and perfexp's first round, in which it confirms each new setting over a new connection.
# A window that short has no counters, so each batch repeats both sides with 100 ms of load, which has. It also runs
# the matrix with a service on a third host, with that host tuned as the server's is, and with the server started by a
# `command`, which perfexp must watch as it would any other program.
#   bench/overhead.sh [SYSCTLS (1, at most 20)] [BATCHES (9)]
# shellcheck disable=SC2029 # remote commands are put together here
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"
count=${1:-1} batches=${2:-9} trials=20

# The test suites' hosts, without bats.
BATS_TEST_TMPDIR=$SCRATCH HOST_PATH=/usr/local/bin:/usr/bin:/bin HOST_CCACHE=$SCRATCH/ccache
needs() { :; }
skip() { echo "$1" >&2 && exit 2; }
eventually() { for _ in {1..200}; do "$@" && return || sleep 0.05; done && false; }
# shellcheck source=tests/support/sshd.bash
source "$ROOT/tests/support/sshd.bash"
trap 'sshd_stop_all; rm -rf "$SCRATCH"' EXIT
sshd_start_network server client backend

knobs=(fin_timeout keepalive_time keepalive_intvl keepalive_probes max_syn_backlog max_tw_buckets orphan_retries
    reordering comp_sack_nr retries1 retries2 syn_retries synack_retries min_tso_segs pacing_ca_ratio pacing_ss_ratio
    probe_threshold min_rtt_wlen tso_win_divisor app_win)
knobs=("${knobs[@]:0:count}")
knobs=("${knobs[@]/#/net.ipv4.tcp_}")

# Each cell has its own value, so that every trial of the timed round changes every knob, as each of the script's does.
# write_matrix [SERVICE [tuned]]
write_matrix() {
    local hosts='' services='' value tune
    (($# == 0)) || hosts=", services: {$1: {ssh: $1}}" services="services: {$1: {options: {threads: 1}}}"
    cat <<EOF
name: overhead
testbed: {server: {ssh: server, address: 10.9.0.2}, client: {ssh: client}$hosts}
rounds: 2
server: {options: {threads: 1}}
$services
load: {connections: 1, threads: 1, backend: epoll, warmup: 0, duration: 1ms}
factors:
  knobs:
    levels:
EOF
    for value in $(seq 9 $((9 + trials))); do
        tune="tune: {sysctl: {$(printf "%s: $value, " "${knobs[@]}")}}"
        (($# < 2)) || tune+=", services: {$1: {$tune}}"
        echo "      v$value: {$tune}"
    done
}
write_matrix >m.yaml
write_matrix | sed 's/duration: 1ms/duration: 100ms/' >counted.yaml
write_matrix | sed "s|^server: .*|server: {command: 'exec $BUILD/perfexp-server --port \$PORT --threads 1'}|" >command.yaml
write_matrix backend >service.yaml
write_matrix backend tuned >tuned.yaml

cat >peer <<EOF
#!/bin/sh
set -e
# The wrapper on PATH would cost the peer a process for each step.
on() { /usr/bin/ssh -F "$SSH_DIR/config" -o ControlMaster=auto -o ControlPersist=60 -o ControlPath=master-%n "\$@"; }
on server true && on client true
start=\$(date +%s%N)
for trial in \$(seq $trials); do
    value=\$((9 + trial % 2))
    on server "/sbin/sysctl -qw $(printf "%s=\$value " "${knobs[@]}")"
    on server "/sbin/sysctl -n ${knobs[*]}" >/dev/null
    pid=\$(on server "$BUILD/perfexp-server --port 8080 --threads 1 >/dev/null 2>&1 & echo \\\$!")
    on client "$BUILD/perfexp-load -t 1 -c 1 -d \${1}ms --backend epoll http://10.9.0.2:8080/json" >/dev/null 2>&1 || true
    on server "kill \$pid"
done
echo \$(((\$(date +%s%N) - start) / $trials))
on -O exit server 2>/dev/null && on -O exit client 2>/dev/null
EOF

# overhead_ms MATRIX WINDOW_MS
overhead_ms() {
    rm -f perfexp.db*
    # In 1 ms an answer may not come at all. Such a trial takes every step all the same.
    in_network perfexp run "$1" >log 2>&1 || grep -q 'trials\? failed;' log || { cat log >&2 && exit 1; }
    sqlite3 perfexp.db "SELECT 1000 * (max(started) - min(started)) / (count(*) - 1) - $2 FROM trials WHERE round > 1"
}

# peer_ms WINDOW_MS
peer_ms() {
    in_network sh peer "$1" | awk -v window="$1" '{ print $1 / 1e6 - window }'
}

for ((batch = 0; batch < batches; batch++)); do
    ours=$(overhead_ms m.yaml 1)
    theirs=$(peer_ms 1)
    command=$(overhead_ms command.yaml 1)
    counted=$(overhead_ms counted.yaml 100)
    (($(sqlite3 perfexp.db 'SELECT count(*) FROM series') > 0)) || { echo 'the trials have no counters' >&2 && exit 1; }
    theirs_long=$(peer_ms 100)
    service=$(overhead_ms service.yaml 1)
    tuned=$(overhead_ms tuned.yaml 1)
    echo "$ours $theirs $service $tuned $counted $theirs_long $command" |
        awk '{ print $1, $2, $1 / $2, $3, $3 / $1 - 1, $4, $4 / $1 - 1, $5, $6, $5 / $6, $7, $7 / $2 }' >>times.txt
done

column() { cut -d ' ' -f "$1" times.txt; }
# spread COLUMN [TARGET]
spread() {
    printf "%.2f (%.2f to %.2f); the target is ${2-0.50} or less" \
        "$(column "$1" | median)" "$(column "$1" | sort -g | head -n 1)" "$(column "$1" | sort -g | tail -n 1)"
}
printf 'sysctls: %d; medians of %d alternating batches of %d trials\n' "$count" "$batches" "$trials"
printf 'perfexp %.1f ms, script %.1f ms, ratio %s\n' "$(column 1 | median)" "$(column 2 | median)" "$(spread 3)"
printf 'with counters %.1f ms, script %.1f ms, ratio %s\n' "$(column 8 | median)" "$(column 9 | median)" "$(spread 10 0.60)"
printf 'with a command %.1f ms, ratio %s\n' "$(column 11 | median)" "$(spread 12)"
printf 'with a service %.1f ms, which adds %s\n' "$(column 4 | median)" "$(spread 5)"
printf 'with a tuned service %.1f ms, which adds %s\n' "$(column 6 | median)" "$(spread 7)"
