#!/usr/bin/env bats
# run --slurm on a real Slurm cluster of one machine, inside a private network. Its four nodes are SSH hosts there.
# shellcheck disable=SC2016 # commands in single quotes are for the hosts
load ../support/common
load ../support/runs
load ../support/sshd

all_idle() {
    [[ -s $SLURM_CONF && $(in_network sinfo --noheader --format=%A 2>/dev/null) == 0/4 ]]
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs slurmctld slurmd sbatch munged
    ((EUID == 0)) || skip "slurmd needs root"
    sshd_start_network n1 n2 n3 n4
    export SLURM_CONF=$PWD/slurm/slurm.conf
    mkdir slurm
    in_network unshare --mount --pid --fork --kill-child --mount-proc sh "$ROOT/tests/support/slurm.sh" "$PWD/slurm" \
        >slurm/log 2>&1 3>&- &
    CLUSTER=$!
    disown
    eventually all_idle || { cat slurm/log >&2 && return 1; }
    matrix 'server: none' 'rounds: 6' <<'EOF'
load: {command: 'sleep 1; echo "METRIC rps $((100 + ROUND))"'}
factors: {backlog: {tune: {sysctl: {net.core.somaxconn: 777}}}}
EOF
}

teardown() {
    kill -KILL ${CLUSTER:+"$CLUSTER"} ${PID:+"$PID"} 2>/dev/null || true
    sshd_stop_all
}

start_on_slurm() {
    env --default-signal=INT in_network perfexp run m.yaml --slurm "$1" >out 2>err 3>&- &
    PID=$!
}

backlogs() {
    for node in n1 n2 n3 n4; do in_network ssh "$node" cat /proc/sys/net/core/somaxconn; done
}

some_node_is_tuned() {
    [[ $(backlogs) == *777* ]]
}

queue_is_empty() {
    [[ -z $(in_network squeue --noheader) ]]
}

@test "a shard that gets SIGTERM, as at its time limit, is submitted again, and the shards become one run" {
    start_on_slurm 2
    eventually some_node_is_tuned
    in_network scancel --signal=TERM --batch "$(in_network squeue --noheader --array --format=%i | grep '_1$')"
    finish
    equals "$status" 0
    contains "$(<err)" "Submitted shards 1 as job"
    each_once 2 6
    lacks "$(backlogs)" 777
}

@test "a service takes a node more" {
    echo 'services: {db: {verify: "echo $DB_ADDR $SERVER_ADDR"}}' >>m.yaml
    run -0 in_network perfexp run m.yaml --slurm 1 --set rounds=1
    each_once 2 1
    equals "$(sql "SELECT DISTINCT observed FROM evidence WHERE setting = 'services.db.verify'")" '10.9.0.4 10.9.0.3'
}

@test "Ctrl-C cancels the job, and the nodes are restored" {
    start_on_slurm 2
    eventually some_node_is_tuned
    kill -INT "$PID"
    finish
    equals "$status" 130
    eventually queue_is_empty
    lacks "$(backlogs)" 777
}

@test "a shard that never gets anywhere ends the run with its log" {
    : >"$SSH_DIR/known_hosts"
    run -1 in_network perfexp run m.yaml --slurm 1
    contains "$output" "shard 1 has ended 3 times without a new trial"
}
