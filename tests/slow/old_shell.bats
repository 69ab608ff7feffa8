#!/usr/bin/env bats
# bash 4 as the host's sh, as on Amazon Linux 2 and RHEL 8.
load ../support/common
load ../support/sshd
load ../support/runs

teardown() {
    sshd_stop_all
}

@test "a whole matrix runs with bash 4 as sh" {
    local old=$HOME/.cache/perfexp-tests/bash-4.4 usr
    [[ -x $old/bin/bash ]] || skip "bash 4.4 is not installed; scripts/packages slow gets it with micromamba"
    sshd_prepare
    usr=$SSH_DIR/a/root/usr
    mkdir -p "$usr/bin" "$usr/old/bin" "$usr/old/lib"
    cp "$old/bin/bash" "$usr/old/bin"
    cp -a "$old"/lib/*.so* "$usr/old/lib"
    ln -s ../old/bin/bash "$usr/bin/sh"
    sshd_start_login a 'tester ALL=(ALL) NOPASSWD: ALL'
    contains "$(ssh a '/bin/sh --version')" 'version 4.'
    matrix 'testbed: {server: {ssh: a, address: 127.0.0.1}}' 'rounds: 2' "server: {port: $(free_port)}" <<'END'
load: {connections: 2, warmup: 0s, duration: 200ms}
factors:
  workers: {server: {options: {model: processes}}}
  neighbour:
    hooks: {before_start: [{run: 'sudo -n sh -c "sleep 301 >/dev/null 2>&1 &"'}]}
    tune: {custom: {knob: {value: '1', read: 'cat /run/knob 2>/dev/null || echo 0', apply: 'echo $VALUE >/run/knob'}}}
END
    run -0 perfexp run m.yaml
    each_once 4 2
    equals "$(sql "SELECT count(*) FROM results WHERE metric = 'server_peak_memory_bytes'")" 8
    equals "$(ssh a 'cat /run/knob; pgrep -xf "sleep 301"')" 0
}
