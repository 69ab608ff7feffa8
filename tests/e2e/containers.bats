#!/usr/bin/env bats
# shellcheck disable=SC2016 # commands in a matrix are for the hosts' shells
# Real Podman, inside the lab's namespaces, with an image made of this machine's own shell and C library.
load ../support/common
load ../support/programs
load ../support/image

setup_file() {
    make_image "$BATS_FILE_TMPDIR/image.tar"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs podman crun
    ((EUID == 0)) || skip "the lab runs containers only as root"
    unshare -nmpCf true || skip "namespaces are denied"
    IMAGE=docker-archive:$BATS_FILE_TMPDIR/image.tar
}

# contained COMMAND [KEYS]: tiny, started by COMMAND in a container.
contained() {
    { tiny | grep ^build && cat <<END; } | matrix
server: {command: '$1', container: {image: '$IMAGE'}, ${2-}}
load: {connections: 2, warmup: 0, duration: 200ms, timeout: 30s}
END
}

@test "network and seccomp are factors, and each is proved" {
    contained 'test -d "$FILES_DIR" && test ! -e /etc/debian_version && "$BUILD_DIR/tiny" $PORT'
    cat >>m.yaml <<'END'
factors:
  bridge: {server: {container: {network: bridge}}}
  open: {server: {container: {seccomp: unconfined}}}
END
    run -0 perfexp run m.yaml
    equals "$(observed server.container.network | xargs)" "bridge host"
    equals "$(observed server.container.seccomp | xargs)" "filtered unconfined"
    equals "$(observed server.container.image | grep -c ^sha256:)" 1
    contains "$(perfexp show --format json | jq -r '.sources[] | select(.kind == "image") | .id')" sha256:
    # The engine's own program is many times larger than the server.
    holds "$(query "select max(value) from results where metric like 'server%bytes'") < 15e6"
}

@test "perfexp-server runs in a container, under a profile from a file" {
    echo '{"defaultAction": "SCMP_ACT_ALLOW", "syscalls": [{"names": ["listen"], "action": "SCMP_ACT_ERRNO"}]}' >deaf.json
    matrix <<END
server: {container: {image: '$IMAGE'}, options: {threads: 1}}
load: {connections: 2, warmup: 0, duration: 200ms, timeout: 30s}
factors: {deaf: {server: {container: {seccomp: deaf.json}}}}
END
    run -1 perfexp run m.yaml
    equals "$(query "select cell from results where metric = 'rps'")" deaf=off
    said "not permitted"
}

@test "a preload and a secret reach the server in its container" {
    export TOKEN=s3cret
    contained 'test ${#TOKEN} = 6 && "$BUILD_DIR/tiny" $PORT' 'preload: libm.so.6'
    echo 'secrets: [TOKEN]' >>m.yaml
    run -0 perfexp run m.yaml
    contains "$(observed server.preload)" libm.so.6
}

@test "a server that dies, and an image that cannot be had, are named" {
    contained '"$BUILD_DIR/tiny" $PORT die'
    fails_with SIGABRT
    { tiny && echo "factors: {boxed: {server: {container: {image: 'docker-archive:$PWD/absent.tar'}}}}"; } | matrix
    run -1 perfexp check m.yaml
    said "cannot pull it"
    said "--without boxed"
}
