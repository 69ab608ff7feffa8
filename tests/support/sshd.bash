# shellcheck shell=bash
# Real sshds over TCP, standing in for a user's own hosts. `load ../support/sshd`, and call sshd_stop_all in teardown.
#
# Each host NAME is an alias in $SSH_DIR/config, which the `ssh` on PATH reads instead of the real one, so a test bed
# is just `server: {ssh: NAME}`. Its key is in $SSH_DIR/known_hosts, it lets $SSH_DIR/id in, and its home and its
# log are $SSH_DIR/NAME/home and $SSH_DIR/NAME/log.

sshd_prepare() {
    [[ -z ${SSH_DIR:-} ]] || return 0
    needs sshd ssh ssh-keygen
    export SSH_DIR=${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}/ssh
    mkdir -p "$SSH_DIR/bin"
    ssh-keygen -q -t ed25519 -N '' -f "$SSH_DIR/id"
    cp "$SSH_DIR/id.pub" "$SSH_DIR/authorized_keys"
    : >"$SSH_DIR/config"
    printf '#!/bin/sh\nexec %q -F %q "$@"\n' "$(command -v ssh)" "$SSH_DIR/config" >"$SSH_DIR/bin/ssh"
    chmod +x "$SSH_DIR/bin/ssh"
    export PATH=$SSH_DIR/bin:$PATH
}

# sshd_configure NAME ADDRESS PORT [SSHD_CONFIG_LINE...]
sshd_configure() {
    local name=$1 address=$2 port=$3 folder=$SSH_DIR/$1 known_as="[$2]:$3"
    shift 3
    mkdir -p "$folder/home" "$folder/bin"
    ssh-keygen -q -t ed25519 -N '' -f "$folder/key"
    printf '%s\n' "$@" "HostKey $folder/key" "ListenAddress $address:$port" "PidFile none" "StrictModes no" \
        "AuthorizedKeysFile $SSH_DIR/authorized_keys" "PasswordAuthentication no" "KbdInteractiveAuthentication no" \
        "PermitUserRC no" "SetEnv HOME=$folder/home CCACHE_DIR=$HOST_CCACHE PATH=$folder/bin:$HOST_PATH" >"$folder/sshd_config"
    echo "$known_as $(cut -d ' ' -f 1,2 "$folder/key.pub")" >>"$SSH_DIR/known_hosts"
    printf '%s\n' "Host $name" "HostName $address" "Port $port" "IdentityFile $SSH_DIR/id" \
        "UserKnownHostsFile $SSH_DIR/known_hosts" "GlobalKnownHostsFile /dev/null" >>"$SSH_DIR/config"
}

sshd_listens() {
    grep -qs 'Server listening' "$SSH_DIR/$1/log"
}

# sshd_start NAME [SSHD_CONFIG_LINE...]: on loopback, at the port that it leaves in $SSHD_PORT. This is the machine
# itself, so tune nothing through it. Programs put in $SSH_DIR/NAME/bin come first on the host's PATH.
sshd_start() {
    sshd_prepare
    [[ $(getent passwd "$EUID") == *sh ]] || skip "sshd lets no account in that has no shell"
    SSHD_PORT=$(free_port)
    sshd_configure "$1" 127.0.0.1 "$SSHD_PORT" "${@:2}"
    ((EUID != 0)) || mkdir -p /run/sshd
    sshd_restart "$1"
}

# sshd_restart NAME: after sshd_stop.
sshd_restart() {
    : >"$SSH_DIR/$1/log"
    "$(command -v sshd)" -D -E "$SSH_DIR/$1/log" -f "$SSH_DIR/$1/sshd_config" </dev/null >/dev/null 2>&1 3>&- &
    echo $! >"$SSH_DIR/$1/pid"
    disown
    eventually sshd_listens "$1"
}

# sshd_start_network NAME...: each host in namespaces of its own, at 10.9.0.2, 10.9.0.3 and so on, on eth0. Tunings of
# a network namespace are safe there, a firewall can lock SSH out, and the machine's own settings are read-only.
# Reach them with `in_network COMMAND`, which execs the command at 10.9.0.1.
sshd_start_network() {
    sshd_prepare
    needs unshare nsenter ip
    local name number=2 user=()
    ((EUID == 0)) || user=(--map-current-user --keep-caps)
    unshare "${user[@]}" --net --mount --pid --fork --mount-proc ip link add type bridge 2>/dev/null ||
        skip "namespaces are denied here"
    for name; do
        sshd_configure "$name" "10.9.0.$((number++))" 22022
        # Without root, the namespace's capabilities are all the privilege that there is.
        printf '#!/bin/sh\nshift\nexec "$@"\n' >"$SSH_DIR/$name/bin/sudo"
        chmod +x "$SSH_DIR/$name/bin/sudo"
    done
    mkdir "$SSH_DIR/network"
    unshare "${user[@]}" --net --mount --pid --fork --kill-child --mount-proc \
        sh "$ROOT/tests/support/network.sh" "$@" </dev/null >"$SSH_DIR/network/log" 2>&1 3>&- &
    echo $! >"$SSH_DIR/network/pid"
    disown
    printf '#!/bin/sh\nexec nsenter --target %s --net %s "$@"\n' $! "${user[*]:+--user --preserve-credentials}" \
        >"$SSH_DIR/bin/in_network"
    chmod +x "$SSH_DIR/bin/in_network"
    for name; do
        eventually sshd_listens "$name" || { cat "$SSH_DIR/network/log" >&2 && return 1; }
    done
}

# Puts Debian's sudo in the folder given, unless the machine has one. It is unpacked and never installed.
unpack_sudo() {
    [[ ! -u /usr/bin/sudo ]] || return 0
    local cache=$XDG_CACHE_HOME/sudo-package
    mkdir -p "$cache"
    compgen -G "$cache/*.deb" >/dev/null || (cd "$cache" && apt-get -qq download sudo 2>/dev/null) ||
        skip "sudo is not installed, and its package cannot be downloaded"
    dpkg-deb -x "$cache"/*.deb "$1"
}

# sshd_start_login NAME SUDOERS_LINE [SSHD_CONFIG_LINE...]: on loopback like sshd_start, but with mounts and pids of its
# own, in which the login is an ordinary user, `tester`, with real sudo and PAM. Files that are put in
# $SSH_DIR/NAME/root beforehand lie over /etc and /usr there, and /sys/fs/cgroup is an empty folder.
sshd_start_login() {
    sshd_prepare
    if ((EUID != 0)) || ! unshare --mount --pid --fork true || ! grep -qw overlay /proc/filesystems; then
        skip "real sudo needs root, namespaces and overlayfs"
    fi
    local name=$1 layer=$SSH_DIR/$1/root
    mkdir -p "$layer/etc"
    unpack_sudo "$layer"
    { cat /etc/passwd && echo 'tester:x:54321:54321::/home/tester:/bin/sh'; } >"$layer/etc/passwd"
    printf '%s:*:19000::::::\n' root tester >"$layer/etc/shadow"
    printf '%s\n' 'Defaults env_reset, !fqdn, !syslog, secure_path=/usr/sbin:/usr/bin:/sbin:/bin' 'root ALL=(ALL) ALL' "$2" \
        >"$layer/etc/sudoers"
    chmod 440 "$layer/etc/sudoers"
    SSHD_PORT=$(free_port)
    sshd_configure "$name" 127.0.0.1 "$SSHD_PORT" 'AuthorizedKeysFile /run/authorized_keys' "${@:3}" 'SetEnv LANG=C'
    echo 'User tester' >>"$SSH_DIR/config"
    unshare --mount --pid --fork --kill-child --mount-proc sh "$ROOT/tests/support/login_host.sh" "$SSH_DIR/$name" \
        </dev/null >"$SSH_DIR/$name/start.log" 2>&1 3>&- &
    echo $! >"$SSH_DIR/$name/pid"
    disown
    eventually sshd_listens "$name" || { cat "$SSH_DIR/$name/start.log" >&2 && return 1; }
}

# Prints a process and all that descend from it.
family_of() {
    ps -e -o pid=,ppid= | awk -v root="$1" '
        function walk(pid,   below, count, i) {
            print pid
            count = split(children[pid], below)
            for (i = 1; i <= count; i++) walk(below[i])
        }
        { children[$2] = children[$2] " " $1 }
        END { walk(root) }'
}

# none_alive PID...
none_alive() {
    [[ $(ps -o stat= -p "$*") != *[RSDT]* ]]
}

# sshd_stop NAME: kills a loopback sshd with its sessions, or with the name `network`, the whole network.
sshd_stop() {
    local family
    mapfile -t family < <(family_of "$(<"$SSH_DIR/$1/pid")")
    rm "$SSH_DIR/$1/pid"
    kill -s KILL "${family[@]}" 2>/dev/null || true
}

sshd_stop_all() {
    local file
    for file in "${SSH_DIR:-/nonexistent}"/*/pid; do
        [[ ! -f $file ]] || sshd_stop "$(basename "$(dirname "$file")")"
    done
}
