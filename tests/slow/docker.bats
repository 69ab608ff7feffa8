#!/usr/bin/env bats
# shellcheck disable=SC2016 # commands in a matrix are for the host's shell
# A real Docker daemon, on a host with a network, a /run and a cgroup of its own, so that its bridge and firewall rules
# never reach this machine's.
load ../support/common
load ../support/programs
load ../support/image
load ../support/sshd

box() {
    in_network ssh box "$@"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs dockerd docker containerd runc iptables
    ((EUID == 0)) || skip "the Docker daemon needs root"
    CGROUP=$(findmnt -n -t cgroup2 -o TARGET | head -n 1)/perfexp-test-$$
    { [[ $CGROUP != /perfexp* ]] && mkdir "$CGROUP"; } || skip "there is no cgroup2 file system to write in"
    sshd_start_network box
    ln -s "$(command -v docker)" "$SSH_DIR/box/bin/"
    echo '{}' >daemon.json
    cat >daemon.sh <<END
[ "\$(hostname)" = box ] || exit
mount -t cgroup2 none /sys/fs/cgroup
for folder in /etc/docker /opt; do mkdir -p \$folder && mount -t tmpfs none \$folder; done
PATH='$PATH' exec dockerd --config-file '$PWD/daemon.json' --data-root '$PWD/docker' --storage-driver vfs
END
    # shellcheck disable=SC2094 # the cgroup's list is only handed over
    nsenter --target "$(pgrep -f "sshd.*$SSH_DIR/box/sshd_config" | head -n 1)" --all \
        sh -c 'echo 0 >&4 && exec unshare --cgroup --mount sh "$0" 4>&-' "$PWD/daemon.sh" \
        4>"$CGROUP/cgroup.procs" >daemon.log 2>&1 3>&- &
    eventually box docker info >/dev/null 2>&1 || { cat daemon.log && false; }
    make_image "$PWD/image.tar"
    box docker load -q -i "$PWD/image.tar"
    { tiny | grep ^build && cat <<'END'; } | matrix
testbed: {server: {ssh: box}}
server: {command: '"$BUILD_DIR/tiny" $PORT', preload: libm.so.6, container: {image: localhost/perfexp-test}}
load: {connections: 2, warmup: 0, duration: 200ms, timeout: 30s}
END
}

teardown() {
    sshd_stop_all
    [[ ! -d ${CGROUP-} ]] || eventually find "$CGROUP" -depth -type d -exec rmdir {} + 2>/dev/null
}

containers_are() {
    [[ $(box docker ps "$2" -q | wc -l) == "$1" ]]
}

@test "Docker runs the server with each network and seccomp profile, and keeps no container" {
    cat >>m.yaml <<'END'
factors:
  bridge: {server: {container: {network: bridge}}}
  open: {server: {container: {seccomp: unconfined}}}
END
    run -0 in_network perfexp run m.yaml
    contains "$(observed server.container.engine)" Docker
    equals "$(observed server.container.network | xargs) $(observed server.container.seccomp | xargs)" \
        "bridge host filtered unconfined"
    equals "$(observed server.container.image)" "$(box docker images -q --no-trunc)"
    containers_are 0 --all
}

@test "the host removes the container when perfexp is killed" {
    in_network perfexp run m.yaml --set load.duration=1h >log 2>&1 3>&- &
    eventually containers_are 1 --no-trunc || { cat log && false; }
    kill -s KILL $!
    eventually containers_are 0 --all
}
