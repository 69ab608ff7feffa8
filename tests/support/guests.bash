# shellcheck shell=bash
# QEMU guests that outlive the perfexp under test, so that they can be looked at before and after it, and after it is
# killed. They stand in for a user's own hosts: the aliases `server` and `client` in $GUESTS/config, and the test bed
# $GUESTS/testbed.yaml. A suite that loads this has them for all its tests; to try again without booting anew, call
# guests_start yourself and name its folder in KEPT_GUESTS.

guests_are_up() {
    [[ $(grep -c '^ssh-' "$GUESTS/log") == 2 ]]
}

# guests_start: in the folder $GUESTS.
guests_start() {
    local name port admit
    mkdir -p "$GUESTS/bin"
    ssh-keygen -q -t ed25519 -N '' -f "$GUESTS/id"
    # The guest's own file of keys is written anew at each boot.
    admit="echo '$(<"$GUESTS/id.pub")' >/etc/ssh/test_keys
        echo AuthorizedKeysFile /etc/ssh/perfexp_authorized_keys /etc/ssh/test_keys >/etc/ssh/sshd_config.d/0-test.conf
        systemctl reload ssh; ssh-keygen -yf /etc/ssh/perfexp_host_key"
    DEADLINE=7200 "$BUILD/tests/on_hosts" '{vm: {memory_mb: 768}}' "root@server:$admit" "root@client:$admit" \
        'client:sleep 7200' >"$GUESTS/log" 2>&1 3>&- &
    echo $! >"$GUESTS/pid"
    until guests_are_up; do
        kill -0 $! 2>/dev/null || { cat "$GUESTS/log" >&2 && return 1; }
        sleep 1
    done
    for name in server client; do
        port=$(ps -ww -o args= -p "$(family_of $! | paste -sd ,)" |
            sed -n "s/.*perfexp-$name .*hostfwd=tcp:127.0.0.1:\([0-9]*\).*/\1/p")
        printf '%s\n' "Host $name" "HostName 127.0.0.1" "Port $port" "User admin" "IdentityFile $GUESTS/id" \
            "UserKnownHostsFile $GUESTS/known_hosts" "ConnectTimeout 20" "ServerAliveInterval 10" >>"$GUESTS/config"
        grep '^ssh-' "$GUESTS/log" | sed "s/^/[127.0.0.1]:$port /" >>"$GUESTS/known_hosts"
    done
    printf '#!/bin/sh\nexec %q -F %q "$@"\n' "$(command -v ssh)" "$GUESTS/config" >"$GUESTS/bin/ssh"
    chmod +x "$GUESTS/bin/ssh"
    printf '%s\n' 'server: {ssh: server, address: 10.0.0.1}' 'client: {ssh: client, address: 10.0.0.2}' \
        'allow: [reboot, insecure]' >"$GUESTS/testbed.yaml"
    grep -v ^client "$GUESTS/testbed.yaml" >"$GUESTS/server.yaml"
}

guests_stop() {
    [[ ! -f $GUESTS/pid ]] || kill "$(<"$GUESTS/pid")"
}

export GUESTS=${KEPT_GUESTS:-$BATS_FILE_TMPDIR/guests}

setup_file() {
    needs qemu-system-x86_64 mmdebstrap sqlite3
    [[ -n ${KEPT_GUESTS:-} ]] || guests_start
}

teardown_file() {
    [[ -n ${KEPT_GUESTS:-} ]] || guests_stop
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    [[ -x $GUESTS/bin/ssh ]] || return # the aliases must not reach the user's own ssh configuration
    PATH=$GUESTS/bin:$PATH
    snapshot >before
}

# The kernel derives a few defaults from its free memory, anew at each boot.
snapshot() {
    ssh server sudo sh <"$ROOT/tests/support/snapshot.sh" | grep -vE '/(inet_peer_threshold|tcp_[rw]mem):'
}

is_as_before() {
    snapshot >after 2>/dev/null && cmp -s before after
}

# Emulated reboots take minutes.
patiently() {
    local deadline=$((SECONDS + 900))
    until "$@"; do
        ((SECONDS < deadline)) || { echo "never became true: $*" >&2 && return 1; }
        sleep 5
    done
}

# guest_installs PACKAGE...: in the server, without starting them.
guest_installs() {
    ! ssh server dpkg -s "$@" >/dev/null 2>&1 || return 0
    apt-config dump | grep '^Acquire::Check' | ssh server sudo tee /etc/apt/apt.conf.d/dates >/dev/null
    printf '#!/bin/sh\nexit 101\n' | ssh server sudo install /dev/stdin /usr/sbin/policy-rc.d
    ssh server "[ -e updated ] || sudo apt-get update -qq --error-on=any && touch updated" ||
        skip "the guest cannot reach Debian's archive"
    ssh server sudo DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# factors <<<YAML: a matrix that only tunes the server.
factors() {
    printf '%s\n' 'name: guest' "testbed: $GUESTS/server.yaml" 'server: none' 'load: {command: echo METRIC rps 1}' \
        'rounds: 1' 'design: ladder' "$@" 'factors:' >matrix.yaml
    sed 's/^/  /' >>matrix.yaml
}

evidence() {
    sqlite3 perfexp.db "SELECT DISTINCT setting, observed, status FROM evidence WHERE phase = 'after'"
}
