#!/usr/bin/env bats
# Every case of tests/support/torture.bash. TORTURE_SEED chooses other moments.
# shellcheck disable=SC2154 # `finish` sets $status
load ../support/common
load ../support/runs
load ../support/sshd
load ../support/torture

# sweep KIND STEP [+]: cases 1, 1 + STEP and so on, until one meets no fault.
sweep() {
    local n=1 count=0
    while :; do
        torture "$1:$n${3:-}"
        [[ $MET == yes ]] || break
        n=$((n + $2)) count=$((count + 1))
    done
    echo "# $1${3:-}: $count faults" >&3
    ((count > 0))
}

# moments KIND COUNT
moments() {
    sample "$1" "$2" 1000
    echo "# $1: $MET_COUNT of $2 moments came before the run's end" >&3
    ((MET_COUNT > 0))
}

@test "replay the cases in TORTURE_CASES" {
    [[ -n ${TORTURE_CASES:-} ]] || skip "TORTURE_CASES is not set"
    local each
    [[ -z ${TORTURE_SERVICE:-} ]] || add_service
    for each in $TORTURE_CASES; do
        torture "$each"
        echo "# $each: met $MET" >&3
    done
}

@test "each SSH operation fails" {
    sweep ssh 1
}

@test "each SSH operation fails, with all that follow" {
    sweep ssh 1 +
}

@test "each database operation fails" {
    sweep store 1
}

@test "each database operation fails, with all that follow" {
    sweep store 1 +
}

@test "allocations fail, each one if TORTURE_ALLOC_STEP is 1" {
    sweep alloc "${TORTURE_ALLOC_STEP:-7}"
}

@test "SIGKILL at 200 moments" {
    moments kill 200
}

@test "SIGKILL at 100 moments of a run with a service on a third host" {
    add_service
    moments kill 100
}

@test "Ctrl-C at 50 moments" {
    moments int 50
}

@test "a connection is cut at 50 moments" {
    moments cut 50
}

@test "the database's disk fills at each page" {
    sweep db-disk 1
}

@test "the server's disk fills at each page" {
    sweep a-disk 1
}

@test "the client's disk fills at each page" {
    sweep b-disk 1
}

@test "a host that freezes is given up long before the load's deadline, and restores itself" {
    local host frozen
    for host in a b; do
        rm -f perfexp.db* waiting
        launch_to_gate
        mapfile -t frozen < <(sessions_of $host)
        kill -s STOP "${frozen[@]}"
        [[ $host == b ]] || rm gate
        eventually grep -q '^perfexp: .*has not answered' err
        finish
        equals "$status" 1
        kill -s CONT "${frozen[@]}"
        rm -f gate
        check_aftermath
        check_resumption
    done
}

@test "a network that goes silent loses the host, which restores itself unheard" {
    ((EUID == 0)) || skip "only root can look at a host that has no network"
    launch_to_gate
    on_host b 'ip link set eth0 down'
    on_host a 'ip link set eth0 down'
    eventually grep -q "^perfexp: lost the connection" err
    finish
    equals "$status" 1
    is_restored() { [[ $(host_states) == "$AS_FOUND" ]]; }
    eventually is_restored
}
