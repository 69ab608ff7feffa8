#!/usr/bin/env bats
# A study's first check on a server and a client that have only Debian 12's base system, sshd and sudo, with the real
# apt. They share this machine's network, so the studies that tune anything are not here.
# shellcheck disable=SC2016
load ../support/common
load ../support/sshd

TREE=$BATS_FILE_TMPDIR/debian

setup_file() {
    needs mmdebstrap
    if ((EUID != 0)) || ! unshare --mount --pid --fork true || ! grep -qw overlay /proc/filesystems; then
        skip "these hosts need root, namespaces and overlayfs"
    fi
    apt-config dump | grep -E '^Acquire::(https?::Proxy|Check-Valid-Until|Check-Date)' >"$TREE.conf" || true
    unshare --mount mmdebstrap --quiet --variant=important --include=openssh-server,sudo --aptopt="$TREE.conf" \
        --dpkgopt=force-unsafe-io --customize-hook='chroot "$1" useradd --create-home --password "*" --uid 54321 admin' \
        bookworm "$TREE"
    echo 'admin ALL=(ALL) NOPASSWD: ALL' >"$TREE/etc/sudoers.d/admin"
    printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$TREE/usr/sbin/policy-rc.d"
    cp /etc/hosts "$TREE/etc"
}

teardown() {
    sshd_stop_all
}

stock_host() {
    sshd_prepare
    sshd_configure "$1" 127.0.0.1 "$(free_port)" 'AuthorizedKeysFile /run/authorized_keys' 'SetEnv LANG=C'
    echo 'User admin' >>"$SSH_DIR/config"
    unshare --mount --pid --fork --kill-child sh "$ROOT/tests/support/stock_host.sh" "$TREE" "$SSH_DIR/$1" \
        </dev/null >"$SSH_DIR/$1/start.log" 2>&1 3>&- &
    echo $! >"$SSH_DIR/$1/pid"
    disown
    eventually sshd_listens "$1" || { cat "$SSH_DIR/$1/start.log" >&2 && return 1; }
    run -127 ssh "$1" cc
}

# first_check_passes STUDY [FLAG...]
first_check_passes() {
    stock_host a
    stock_host b
    perfexp init "$1" --server a --client b
    run -0 perfexp check matrix.yaml --set testbed.server.address=127.0.0.1 "${@:2}"
}

@test "the first check of the study starter passes" {
    first_check_passes starter --set "server.port=$(free_port)"
}

@test "the first check of the study command passes" {
    first_check_passes command
}

@test "the first check of the study nginx passes" {
    first_check_passes nginx --set "server.port=$(free_port)"
}

@test "the first check of the study tls passes" {
    first_check_passes tls --set "server.port=$(free_port)"
}

@test "the first check of the study postgresql passes" {
    first_check_passes postgresql --set "server.port=$(free_port)" --set env.SCALE=1
}
