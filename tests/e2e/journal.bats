# However a run ends, its hosts are as they were found.
# shellcheck disable=SC2016
load ../support/common
load ../support/sshd
load ../support/tuned

sleeper_is_gone() {
    on_a "[ ! -e /proc/$(<sleeper)/exe ]"
}

# Kills the guard, as a power cut would, but by its id.
kill_guard() {
    local pid
    for pid in $(family_of "$(<"$SSH_DIR/network/pid")"); do
        # shellcheck disable=SC2046
        [[ $(ps -ww -o args= -p "$pid") != *perfexp-guard* ]] || kill -s KILL $(family_of "$pid") 2>/dev/null || true
    done
}

@test "Ctrl-C restores the host before perfexp exits" {
    hold_tuned
    kill -s TERM "${CONTROLLER[0]}"
    wait "${CONTROLLER[0]}" || equals $? 130
    snapshot | diff before -
    sleeper_is_gone
}

@test "a host restores itself when its controller is killed, long before the lease lapses" {
    PERFEXP_LEASE=1h hold_tuned
    kill -s KILL "${CONTROLLER[0]}"
    eventually is_as_before
    sleeper_is_gone
    run -0 in_network perfexp restore matrix.yaml
    equals "$output" 'server (a): nothing to undo'
}

@test "a host restores itself when its controller falls silent, and that trial gives no number" {
    PERFEXP_LEASE=5s hold_tuned
    kill -s STOP "${CONTROLLER[@]}"
    eventually is_as_before
    kill -s CONT "${CONTROLLER[@]}"
    wait "${CONTROLLER[0]}" || equals $? 1
    contains "$(<log)" 'has restored itself'
    equals "$(sqlite3 perfexp.db 'SELECT count(*) FROM results')" 0
}

@test "heartbeats keep the hold through a trial that outlasts the lease" {
    echo 'sleep 7' >load.sh
    factors 'tune: {sysctl: {net.core.somaxconn: 77}}' <<<'{}'
    PERFEXP_LEASE=5s run -0 in_network perfexp run matrix.yaml
}

@test "a second run and restore are refused while a run holds the host, and disturb nothing" {
    hold_tuned
    run -1 in_network perfexp run matrix.yaml --db other.db
    contains "$output" "the host is held by another run, 'run tuned' (pid "
    run -1 in_network perfexp restore --testbed testbed.yaml
    contains "$output" 'held by another run'
    equals "$(on_a 'cat /proc/sys/net/core/somaxconn')" 77
}

@test "a login with a journal of its own is refused too" {
    hold_tuned
    ssh-keygen -q -t ed25519 -N '' -f other
    echo "command=\"XDG_STATE_HOME=$PWD/elsewhere sh -c \\\"\$SSH_ORIGINAL_COMMAND\\\"\" $(<other.pub)" >>"$SSH_DIR/authorized_keys"
    echo 'server: {ssh: a, zone: test, identity: other}' >other.yaml
    run -1 in_network perfexp run matrix.yaml --db other.db --testbed other.yaml
    contains "$output" 'a run that logged in as another user holds it'
    equals "$(on_a 'cat /proc/sys/net/core/somaxconn')" 77
}

@test "a dead holder's lock is taken over at once, though the host never heard it go" {
    PERFEXP_LEASE=1h hold_tuned
    ((EUID == 0)) || skip "only root can drop the controller's packets"
    in_network nft 'add table inet mute; add chain inet mute out { type filter hook output priority 0; }
        add rule inet mute out tcp sport '"$(in_network ss -Htn | awk '{ sub(/.*:/, "", $4); print $4; exit }')"' drop'
    kill -s KILL "${CONTROLLER[@]}"
    eventually none_alive "${CONTROLLER[@]}"
    wait "${CONTROLLER[0]}" || true
    eventually eval '! kill -0 "${CONTROLLER[@]}" 2>/dev/null'
    equals "$(on_a 'cat /proc/sys/net/core/somaxconn')" 77
    run -0 in_network perfexp run matrix.yaml
    snapshot | diff before -
}

@test "restore replays a journal that was left behind" {
    hold_tuned
    kill_guard
    kill -s KILL "${CONTROLLER[@]}"
    equals "$(on_a 'cat /proc/sys/net/core/somaxconn')" 77
    run -0 in_network perfexp restore matrix.yaml --format json
    contains "$output" '"nftables.ours"'
    contains "$output" '"sysctl.net.core.somaxconn"'
    snapshot | diff before -
    sleeper_is_gone
}

@test "a reboot voids runtime entries but not lasting ones, and an entry that fails is kept and named" {
    local entries=$SSH_DIR/a/home/.local/state/perfexp/a/journal/entries
    mkdir -p "$entries"
    printf '%s\n' '# 00000000-another-boot the void one' "touch $PWD/void" >"$entries/103-1"
    printf '%s\n' '# lasting the lasting one' "touch $PWD/lasting" >"$entries/116-1"
    printf '%s\n' '# lasting the hard one' "cat $PWD/cure" >"$entries/116-2"
    run -1 in_network perfexp restore testbed.yaml
    contains "$output" "cannot undo the hard one: cat: $PWD/cure: No such file"
    [[ -f lasting && ! -f void ]]
    touch cure
    run -0 in_network perfexp restore testbed.yaml
    equals "$output" 'server (a): undid the hard one'
}

@test "a rule that locks SSH out fails its trial, the host undoes it, and the other cells go on" {
    snapshot >before
    factors <<'Y'
lock:
  levels:
    open: {}
    all: {tune: {nftables: {lock: "chain input { type filter hook input priority 0; policy drop; }"}}}
    new: {tune: {nftables: {lock: "chain input { type filter hook input priority 0; tcp flags syn reject; }"}}}
Y
    PERFEXP_LEASE=5s run -1 in_network perfexp run matrix.yaml --set design=full
    contains "$output" 'SSH stopped working after setting nftables.lock'
    equals "$(sqlite3 perfexp.db "SELECT cell FROM results WHERE metric = 'rps'")" lock=open
    equals "$(sqlite3 perfexp.db "SELECT count(*) FROM trials")" 3
    snapshot | diff before -
}

@test "two names for one machine are one host, under one hold" {
    sed 's/^Host a$/Host b/' "$SSH_DIR/config" >aliases
    cat aliases >>"$SSH_DIR/config"
    echo 'client: {ssh: b, zone: test}' >>testbed.yaml
    snapshot >before
    factors <<<'big: {tune: {sysctl: {net.core.somaxconn: 77}}}'
    run -0 in_network perfexp run matrix.yaml
    snapshot | diff before -
}

is_stopped() {
    [[ $(ps -o stat= -p "$1") == T* ]]
}

# Starts a run as a job of its own, as a terminal's shell does, and presses Ctrl-Z in its first trial.
suspend_tuned() {
    echo 'echo trial >>trials; [ -e sleeper ] || { echo $$ >sleeper; sleep 1; }' >load.sh
    factors 'tune: {sysctl: {net.core.somaxconn: 77}}' <<<'{}'
    snapshot >before
    set -m
    in_network perfexp run matrix.yaml --fresh >log 2>&1 3>&- &
    set +m
    CONTROLLER=($!)
    eventually test -s sleeper
    kill -s TSTP -- "-${CONTROLLER[0]}"
    eventually is_stopped "${CONTROLLER[0]}"
}

goes_on_rightly() {
    kill -s CONT -- "-${CONTROLLER[0]}"
    wait -f "${CONTROLLER[0]}" || { cat log && return 1; }
    equals "$(wc -l <trials) $(sqlite3 perfexp.db 'SELECT count(*), max(run), count(cause) FROM trials')" '2 1|1|0'
    snapshot | diff before -
}

@test "after Ctrl-Z the lease restores the host, and fg takes it again" {
    PERFEXP_LEASE=3s suspend_tuned
    eventually is_as_before
    goes_on_rightly
    contains "$(<log)" 'restored themselves while the run was suspended'
}

@test "a trial that Ctrl-Z only paused is run again" {
    suspend_tuned
    goes_on_rightly
    lacks "$(<log)" 'restored themselves'
}
