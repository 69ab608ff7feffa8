# shellcheck shell=bash
# For tests that tune the host `a` of sshd_start_network, which outlives perfexp and can be looked at from outside.

setup() {
    needs sqlite3 nft ethtool tc
    cd "$BATS_TEST_TMPDIR" || return
    sshd_start_network a
    echo 'server: {ssh: a, zone: test}' >testbed.yaml
    # Root can enter the namespaces of the host's sshd, which is quicker than a login.
    local pid
    for pid in $(family_of "$(<"$SSH_DIR/network/pid")"); do
        [[ $(ps -ww -o args= -p "$pid") != *"$SSH_DIR/a/sshd_config"* ]] || HOST_PID=$pid
    done
}

teardown() {
    [[ -z ${CONTROLLER:-} ]] || kill -s KILL -- "${CONTROLLER[@]}" 2>/dev/null || true
    sshd_stop_all
}

# on_a SCRIPT
on_a() {
    if ((EUID == 0)); then
        nsenter --target "$HOST_PID" --net --mount --pid --wd="$PWD" sh -c "$1"
    else
        in_network ssh a "cd '$PWD'; PATH=\$PATH:/usr/sbin:/sbin; $1"
    fi
}

snapshot() {
    on_a "sh '$ROOT/tests/support/snapshot.sh'"
}

is_as_before() {
    snapshot | cmp -s before -
}

# factors [LINE...] <<<YAML: writes a matrix that only tunes, in a ladder. Its load runs load.sh, if there is one.
factors() {
    printf '%s\n' 'name: tuned' 'testbed: testbed.yaml' 'server: none' 'rounds: 1' 'design: ladder' \
        "load: {command: 'cd $PWD; PATH=\$PATH:/usr/sbin; [ ! -f load.sh ] || . ./load.sh; echo METRIC rps 1'}" \
        "$@" 'factors:' >matrix.yaml
    sed 's/^/  /' >>matrix.yaml
}

# evidence [PHASE]: lines "setting|observed|status".
evidence() {
    sqlite3 perfexp.db "SELECT DISTINCT setting, observed, status FROM evidence WHERE phase = '${1:-after}'"
}

# has_evidence LINE...
has_evidence() {
    local all line
    all=$(evidence after)
    for line; do
        contains "$all" "$line" || return
    done
}

# hold_tuned: starts a run that stays in its first trial, tuned, with its processes in CONTROLLER.
hold_tuned() {
    echo 'echo $$ >sleeper; exec sleep 600' >load.sh
    factors 'tune: {sysctl: {net.core.somaxconn: 77}, nftables: {ours: empty}}' <<<'{}'
    snapshot >before
    in_network perfexp run matrix.yaml >log 2>&1 3>&- &
    CONTROLLER=($!)
    eventually test -s sleeper
    mapfile -t CONTROLLER < <(family_of $!)
    equals "$(on_a 'cat /proc/sys/net/core/somaxconn')" 77
    rm load.sh
}
