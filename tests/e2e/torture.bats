#!/usr/bin/env bats
# A seeded sample of tests/slow/torture.bats, and the faults that need no sweep.
# shellcheck disable=SC2016,SC2154 # commands in single quotes are for the hosts; `finish` sets $status
load ../support/common
load ../support/runs
load ../support/sshd
load ../support/torture

@test "a sample of failed operations, signals, cuts and full disks" {
    local kind
    for kind in ssh:50 store:100 alloc:1500 db-disk:40 a-disk:8; do
        sample "${kind%:*}" 1 "${kind#*:}"
        equals "$MET_COUNT" 1
    done
    for kind in kill int cut; do
        sample $kind 1 800
    done
}

@test "a disk that fills while the hosts are prepared is named" {
    torture a-disk:11 # enough to take the host, and no more
    equals "$MET" yes
}

@test "a disk that is full at the start is not blamed on an earlier run" {
    fill_host_disk a 1
    contains "$(<err)" "starting the journal on 'server'"
    lacks "$(<err)" "earlier run"
}

@test "SIGKILL and Ctrl-C leave a service's host restored too" {
    add_service
    launch_to_gate
    equals "$(on_host c 'cut -c 1-2 /proc/sys/net/core/somaxconn')" 55
    kill -s KILL "$PID"
    finish
    rm gate
    check_aftermath
    check_resumption
    sample int 1 800
}

@test "while a run holds the hosts, others are refused or share its database, and no process shows its secret" {
    launch_to_gate
    run -1 in_network perfexp run m.yaml --db other.db
    contains "$output" "held by another run"
    run -1 in_network perfexp run m.yaml
    contains "$output" "another perfexp"
    printf '%s\n' 'name: other' 'server: none' 'rounds: 3' 'metric: n' "load: {command: 'echo METRIC n 5'}" >other.yaml
    run -0 perfexp run other.yaml
    lacks "$(ps -e -ww -o args=)" "$TOKEN"
    rm gate
    finish
    equals "$status" 0
    check_aftermath
    equals "$(answer)" "$RIGHT_ANSWER"
    equals "$(sql "SELECT run, count(*) FROM results WHERE metric = 'n'")" '2|3'
}

@test "after a host has undone a lock-out, later trials still have their files, and none is left behind" {
    local rules='chain in { type filter hook input priority 0; tcp dport 22022 tcp flags syn reject with tcp reset; }'
    run -1 in_network perfexp run m.yaml --set "factors.tuned.tune.nftables.ours=$rules"
    equals "$(causes | grep -c "$LOCKED_OUT")" 2
    equals "$(answer)" "$(grep tuned=off <<<"$RIGHT_ANSWER")"
    equals "$(host_states)" "$AS_FOUND"
}
