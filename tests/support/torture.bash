# shellcheck shell=bash
# Breaks one small run in a chosen way, and checks all that docs/running.md guarantees.
# Load common, runs and sshd first.
#
# `torture CASE` takes one of these, and sets $MET to whether the fault came before the run's end:
#   ssh:N store:N alloc:N   the Nth such operation fails; with N+, so do all later ones
#   kill:N int:N cut:N      SIGKILL, SIGINT or a cut connection, after N thousandths of an undisturbed run's time
#   db-disk:N               the database's disk holds N pages
#   a-disk:N b-disk:N       so does the disk of the server's or the client's journal
# shellcheck disable=SC2016,SC2154 # commands in single quotes are for the hosts; `finish` sets $status

RIGHT_ANSWER=$'1|tuned=off|100.0\n1|tuned=on|1777.0\n2|tuned=off|100.0\n2|tuned=on|1777.0'

# No fault here is a cell's own, so none may be stored as a trial's failure. But a connection that is lost just as a
# network setting is tried looks like that setting's doing, and a full disk may stop a trial's commands.
LOCKED_OUT='SSH stopped working after setting' NO_ROOM='disk .*is full|No space left'
declare -gA EXCUSES=([ssh]=$LOCKED_OUT [cut]=$LOCKED_OUT [a-disk]=$NO_ROOM [b-disk]=$NO_ROOM)

# The load reports what the server's host was really set to, so a trial in the wrong state gives a wrong number.
# While the file `gate` exists, it waits.
write_victim() {
    mkdir source
    printf '%s\n' '#!/bin/sh' 'tables=$(/usr/sbin/nft list tables | wc -l)' \
        "echo \$((\$(cat /proc/sys/net/core/somaxconn) + 1000 * tables)) >'$PWD/state'" \
        "exec '$BUILD/perfexp-server' --port \"\$PORT\"" >source/serve
    matrix 'rounds: 2' 'secrets: [TOKEN]' <<END
testbed: {server: {ssh: a, zone: test}, client: {ssh: b, zone: test}}
build: {source: source, command: 'chmod +x serve'}
server:
  command: 'echo "\$TOKEN"; test -s "\$FILES_DIR/token" && exec "\$BUILD_DIR/serve"'
  ready: {command: '"$BUILD/perfexp-load" --probe http "http://\$SERVER_ADDR:\$PORT/json"'}
files: {token: {text: '\${TOKEN}', expand: [TOKEN]}}
tune: {sysctl: {net.core.somaxconn: 100}}
load:
  command: 'cd "$PWD"; while [ -e gate ]; do touch waiting; sleep 0.1; done; echo "METRIC rps \$(cat state)"; rm state'
factors:
  tuned: {tune: {sysctl: {net.core.somaxconn: 777}, nftables: {ours: empty}}}
END
}

setup() {
    needs sqlite3 nft
    cd "$BATS_TEST_TMPDIR" || return
    sshd_start_network a b c
    export TOKEN=tortured-0123456789-secret PERFEXP_LEASE=20s
    write_victim
    OWN_PROCESSES=$(host_processes)
    export LISTENER_a LISTENER_b LISTENER_c
    LISTENER_a=$(awk '/\/a\/sshd_config/ { print $1 }' <<<"$OWN_PROCESSES")
    LISTENER_b=$(awk '/\/b\/sshd_config/ { print $1 }' <<<"$OWN_PROCESSES")
    LISTENER_c=$(awk '/\/c\/sshd_config/ { print $1 }' <<<"$OWN_PROCESSES")
    AS_FOUND=$(host_states)
}

# Gives the run a third host, whose service is tuned by the factor too, and as root runs as another account.
add_service() {
    SERVICE=yes
    sed -i -e 's/^testbed: {/&services: {db: {ssh: c, zone: test}}, /' \
        -e 's/^  tuned: {/&services: {db: {tune: {sysctl: {net.core.somaxconn: 555}, nftables: {ours: empty}}}}, /' m.yaml
    cat >>m.yaml <<END
services:
  db:
    $( ((EUID != 0)) || echo 'user: nobody')
    build: {source: source, command: 'cp "$BUILD/perfexp-server" .'}
    command: 'mkdir -m 700 data && touch data/file && exec "\$BUILD_DIR/perfexp-server" --port "\$PORT"'
    ready: {command: '"$BUILD/perfexp-load" --probe http "http://\$DB_ADDR:\$PORT/json"'}
    files: {token: {text: '\${TOKEN}', expand: [TOKEN]}}
    tune: {sysctl: {net.core.somaxconn: 55}}
END
    AS_FOUND=$(host_states)
}

teardown() {
    [[ -z ${PID:-} ]] || kill -s KILL "$PID" 2>/dev/null || true
    sshd_stop_all
    [[ -z ${CASE:-} ]] || echo "replay: ${SERVICE:+TORTURE_SERVICE=yes }TORTURE_CASES=$CASE bats --filter replay tests/slow/torture.bats"
}

listener_of() {
    local name=LISTENER_$1
    echo "${!name}"
}

# on_host NAME SCRIPT. Root can enter the host's namespaces, which is quicker than a login.
on_host() {
    if ((EUID == 0)); then
        HOME=$SSH_DIR/$1/home nsenter --target "$(listener_of "$1")" --net --mount --pid sh -c "$2"
    else
        in_network ssh -n "$1" "PATH=\$PATH:/usr/sbin:/sbin; $2"
    fi
}

host_states() {
    local leftovers='find "$HOME" -name current -o -path "*/entries/*" -size +0'
    on_host a "cat /proc/sys/net/core/somaxconn; nft list ruleset; $leftovers"
    on_host b "$leftovers"
    [[ -z ${SERVICE:-} ]] || on_host c "cat /proc/sys/net/core/somaxconn; nft list ruleset; $leftovers"
}

# The living processes of the hosts, whose orphans stay under the network's first process.
host_processes() {
    ps -e -ww -o pid=,ppid=,stat=,args= | awk -v root="$(<"$SSH_DIR/network/pid")" '
        { parent[$1] = $2; if ($3 !~ /^Z/) line[$1] = $1 " " $4 " " $5 " " $6 " " $7 " " $8 " " $9 " " $10 }
        END {
            for (pid in line) {
                for (above = pid; above in parent && above != root;) above = parent[above]
                if (above == root) print line[pid]
            }
        }' | sort -n
}

# sessions_of NAME: the sshd processes that serve the host's connections.
sessions_of() {
    local pid
    for pid in $(family_of "$(listener_of "$1")" | tail -n +2); do
        [[ $(cat "/proc/$pid/comm" 2>/dev/null) != sshd* ]] || echo "$pid"
    done
}

nothing_runs() {
    [[ $(ps -o stat= --sid "$SESSION") != *[RSDT]* ]] &&
        [[ $(host_processes | cut -d ' ' -f 1) == "$(cut -d ' ' -f 1 <<<"$OWN_PROCESSES")" ]] && return
    sleep 0.2 # looking is costly, and the wait may be a whole lease
    false
}

# launch [WRAPPER...]: starts the run in a session of its own, as $PID, with the flag $FLAG if there is one.
launch() {
    setsid env --default-signal=INT in_network "$@" perfexp run m.yaml ${FLAG:+"$FLAG"} >out 2>err 3>&- &
    PID=$! SESSION=$!
}

# launch_to_gate: returns once the run is tuned, and waits in its first load.
launch_to_gate() {
    touch gate
    launch
    eventually test -e waiting
}

# The run has ended. With no help from a later one, the hosts must come back, and nothing stored may be wrong.
check_aftermath() {
    eventually nothing_runs || { host_processes && ps -f --sid "$SESSION"; false; }
    equals "$(host_states)" "$AS_FOUND"
    equals "$(grep -asE "Sanitizer|runtime error|$TOKEN" out err perfexp.db*)" ""
    [[ -e perfexp.db ]] || return 0
    equals "$(sqlite3 perfexp.db 'PRAGMA integrity_check; PRAGMA foreign_key_check')" ok
    equals "$(answer 2>/dev/null | grep -vxF "$RIGHT_ANSWER")" ""
}

answer() {
    sql "SELECT round, cell, value FROM results WHERE metric = 'rps' ORDER BY 1, 2"
}

# One line for each failed trial.
causes() {
    sql "SELECT replace(cause, char(10), ' ') FROM trials WHERE cause NOT NULL" 2>/dev/null || true
}

# Resumes the run unless it has finished. Then there must be one run, with each trial once, and with its evidence.
check_resumption() {
    local FLAG=
    [[ -z $(causes) ]] || FLAG=--retry-failed
    if [[ -n $FLAG || $(sql 'SELECT count(ended) FROM runs' 2>/dev/null) != 1 ]]; then
        launch
        finish
        equals "$status" 0
        check_aftermath
    fi
    equals "$(answer)" "$RIGHT_ANSWER"
    equals "$(sql "SELECT count(*), count(ended) FROM runs; SELECT count(*) FROM trials WHERE NOT replaced;
        SELECT count(DISTINCT trial) FROM evidence WHERE phase = 'after' AND setting LIKE '%somaxconn'
            AND trial IN (SELECT trial FROM results)")" $'1|1\n4\n4'
}

# ended_saying PATTERN: the run succeeded, or failed and said why.
ended_saying() {
    ((status == 0)) || { equals "$status" 1 && grep -v '^injected fault' err | grep -qE "$1"; }
}

# Each case builds anew, so that the build's steps are broken too.
forget_runs() {
    rm -rf perfexp.db* state "$SSH_DIR"/[ac]/home/.cache/perfexp/builds
}

# Sets $RUN_MS from a run that nothing disturbs. The first on these hosts is slower, as it compiles the round-trip timer.
calibrate() {
    local began
    for _ in first timed; do
        forget_runs
        began=${EPOCHREALTIME/./}
        launch
        finish
        RUN_MS=$(((${EPOCHREALTIME/./} - began) / 1000))
        equals "$status" 0
    done
    check_aftermath
    check_resumption
}

fail_operation() {
    local -A words=([ssh]="^perfexp: .*(server|client).*injected fault|$LOCKED_OUT" [store]="^perfexp: .*'perfexp.db'"
        [alloc]='^perfexp: out of memory')
    launch env PERFEXP_FAULT="$1:$2"
    finish
    ! grep -q '^injected fault' err || MET=yes
    ended_saying "${words[$1]}"
}

# at_moment THOUSANDTHS
at_moment() {
    if [[ -z ${RUN_MS:-} ]]; then
        calibrate
        forget_runs
    fi
    launch
    sleep "$((RUN_MS * $1 / 1000))e-3"
}

# signal_at SIGNAL THOUSANDTHS
signal_at() {
    at_moment "$2"
    kill -s "$1" "$PID" 2>/dev/null || true
    finish
    ((status != 0)) || return 0
    MET=yes
    equals "$status" $((128 + $(kill -l "$1")))
    # After Ctrl-C the hosts are restored before perfexp exits, not some time later.
    [[ $1 != INT ]] || equals "$(host_states)" "$AS_FOUND"
}

# The server's connection is cut at even moments, and the client's at odd ones.
cut_at() {
    local hosts=(a b)
    at_moment "$1"
    # shellcheck disable=SC2046
    kill -s KILL $(sessions_of "${hosts[$1 % 2]}") 2>/dev/null || true
    finish
    ((status == 0)) || MET=yes
    ended_saying "^perfexp: .*'(server|client)'|$LOCKED_OUT"
}

# The small disk lasts as long as its mount namespace, so the database is then copied to a roomy one.
fill_database_disk() {
    local user=()
    ((EUID == 0)) || user=(--map-current-user --keep-caps)
    mkdir -p small
    launch unshare "${user[@]}" --mount sh -c 'mount -t tmpfs -o nr_blocks=$0 none small || exit 9
        "$@" --db small/perfexp.db; status=$?; cp -r small/. . && exit $status' "$1"
    finish
    ((status == 0)) || MET=yes
    ended_saying "^perfexp: .*small/perfexp.db.*($NO_ROOM)"
}

# fill_host_disk NAME PAGES
fill_host_disk() {
    on_host "$1" "mkdir -p ~/.local/state && mount -t tmpfs -o nr_blocks=$2 none ~/.local/state"
    launch
    finish
    ((status == 0)) || MET=yes
    ended_saying "(server|client).*($NO_ROOM)"
    check_aftermath
    on_host "$1" 'umount ~/.local/state'
}

torture() {
    CASE=$1 MET=no
    local kind=${1%:*} n=${1#*:}
    echo "--- $CASE"
    forget_runs
    case $kind in
    ssh | store | alloc) fail_operation "$kind" "$n" ;;
    kill) signal_at KILL "$n" ;;
    int) signal_at INT "$n" ;;
    cut) cut_at "$n" ;;
    db-disk) fill_database_disk "$n" ;;
    [ab]-disk) fill_host_disk "${kind%-disk}" "$n" ;;
    *) echo "there is no case $CASE" && false ;;
    esac
    check_aftermath
    equals "$(causes | grep -vE "${EXCUSES[$kind]:-^$}")" ""
    check_resumption
    CASE=
}

# draw BELOW: sets $DRAWN to the next number from 1 to BELOW of the sequence that TORTURE_SEED starts.
draw() {
    SEED=$(((${SEED:-${TORTURE_SEED:-1}} * 1103515245 + 12345) % 2147483648))
    DRAWN=$((SEED / 65536 % $1 + 1))
}

# sample KIND COUNT BELOW: seeded cases, of which $MET_COUNT met their fault.
sample() {
    local left
    MET_COUNT=0
    for ((left = $2; left > 0; left--)); do
        draw "$3"
        torture "$1:$DRAWN"
        [[ $MET == no ]] || MET_COUNT=$((MET_COUNT + 1))
    done
}
