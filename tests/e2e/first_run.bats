#!/usr/bin/env bats
# What the README tells a new user to do.
# shellcheck disable=SC2154,SC2030,SC2031 # users.bash sets $users, and bats $output
load ../support/common
load ../support/sshd
load ../support/users

teardown() {
    sshd_stop_all
    rm -rf "${open:-}"
}

@test "check names each obstacle of two fresh hosts with its cure" {
    needs nft
    sshd_start_network web loader
    run -0 perfexp init --server web --client loader
    set -- matrix.yaml --without o3 --without processes

    mv "$SSH_DIR/known_hosts" known_hosts && touch "$SSH_DIR/known_hosts"
    run -1 in_network perfexp check "$@"
    contains "$output" "accept it with: ssh web true"
    contains "$output" "accept it with: ssh loader true"
    mv known_hosts "$SSH_DIR/known_hosts"

    in_network ssh web '/usr/sbin/nft "table inet wall { chain in { type filter hook input priority 0; tcp dport 8080 drop; }; }"'
    run -1 in_network perfexp check "$@" --set build.cc=no-such-cc
    contains "$output" "--dport 8080 -j ACCEPT"
    contains "$output" "the compiler 'no-such-cc' is not installed; install it there"
    in_network ssh web /usr/sbin/nft delete table inet wall

    run -0 in_network perfexp check "$@"
    contains "$output" "Nothing stands in the way"
}

# demo USER [WRAPPER...]: a short scripts/demo in a checkout of that user's own.
demo() {
    mkdir -p "$1/scripts" && chmod 777 "$1"
    cp demo "$1/scripts" && cp matrix.yaml "$1"
    run -0 "as_$1" "${@:2}" env BUILD="$open" "$1/scripts/demo" --set rounds=2 --set load.warmup=0 --set load.duration=20ms \
        --set load.timeout=20s --without o3
    contains "$output" "rps, higher is better"
    [[ -s $1/report.html ]]
}

@test "the demo measures the firewall, and where namespaces are denied runs without it and says so" {
    needs sshd nft
    [[ $(getent passwd "$EUID") == *sh ]] || skip 'sshd lets no account in that has no shell'
    unshare --user --net --map-root-user true || skip "namespaces are denied here"
    enter_open_folder "$BUILD"/{perfexp,tests/deny_namespaces} "$ROOT"/{scripts/demo,matrix.yaml}
    ((${#users[@]} == 1)) || ln -s "$XDG_CACHE_HOME" self.cache # one user who compiles everything is enough
    for user in "${users[@]}"; do
        demo "$user"
        contains "$output" "8 trials of 4 cells"
        demo "$user" deny_namespaces docker
        contains "$output" "the lab cannot use namespaces here"
        contains "$output" "the demo runs without it"
        contains "$output" "4 trials of 2 cells"
    done
}
