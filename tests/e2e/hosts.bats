# Test beds of existing hosts, over TCP.
load ../support/common
load ../support/runs
load ../support/sshd

PATH=$BUILD/tests:$PATH

teardown() {
    sshd_stop_all
}

@test "mistakes in a test bed are refused with their place before any host is touched" {
    local mistake
    while IFS='|' read -r bed mistake; do
        echo "$bed" >bed.yaml
        run -2 on_hosts bed.yaml
        contains "$output" 'bed.yaml:1:'
        contains "$output" "$mistake"
    done <<'END'
{client: {ssh: 127.0.0.1, port: 1}}|has no server
{server: {ssh: "127.0.0.1:1"}}|write 'ssh: 127.0.0.1' and 'port: 1'
{server: {ssh: -oProxyCommand=false}}|is not a host as ssh takes it
{server: {ssh: 127.0.0.1, port: 1, address: "127.0.0.1:80"}}|with no port
{server: {ssh: 127.0.0.1, port: 1}, clients: []}|'clients' is empty
{server: {ssh: 127.0.0.1, port: 1}, client: {ssh: 127.0.0.1}, clients: [{ssh: 127.0.0.1}]}|keep one of them
{server: {ssh: 127.0.0.1, port: 1}, allow: [rebot]}|reboot
{server: {ssh: 127.0.0.1, port: 1}, lab: {}}|'server' does not go with 'lab'
{lab: {}, allow: [reboot]}|need no consent
{lab: {clients: 0}}|clients
END
}

@test "hosts declared in two zones are refused unless that is allowed" {
    sshd_start a
    sshd_start b
    local hosts='server: {ssh: a, zone: east-1a}, clients: [{ssh: b, zone: east-1b}]'
    run -2 on_hosts "{$hosts}"
    contains "$output" "'server' is in zone 'east-1a' and 'client' in zone 'east-1b'"
    lacks "$(cat "$SSH_DIR/a/log")" Accepted
    run -0 on_hosts "{$hosts, allow: [cross-zone, reboot]}" describe
    contains "$output" client.zone=east-1b
    contains "$output" $'server.traits=local,reboot,cross-zone,\n'
}

@test "with no client, or the server again as the client, load runs on the server" {
    sshd_start a
    run -0 on_hosts '{server: {ssh: a, address: 127.0.0.1}}' describe rtt
    contains "$output" 'load from server'
    contains "$output" 'server.rtt=0.'
    contains "$output" "server.work=$SSH_DIR/a/home/.local/state/perfexp/$(hostname)"
    run -0 on_hosts '{server: {ssh: a}, client: {ssh: a}}' describe
    contains "$output" 'the server and the client are the same host'
    contains "$output" 'load from server'
    run -2 on_hosts '{server: {ssh: a}, clients: [{ssh: a}, {ssh: a}]}'
    contains "$output" 'name each host once'
}

@test "each host's address is the one on its default route, and clients time the network to the server" {
    sshd_start_network a b c
    run -0 in_network on_hosts '{server: {ssh: a}, clients: [{ssh: b}, {ssh: c}]}' describe rtt
    contains "$output" $'load from client\nload from client-2'
    contains "$output" client-2.hostname=c
    contains "$output" server.address=10.9.0.2
    contains "$output" client-2.address=10.9.0.4
    contains "$output" client-2.rtt=0.
    run -0 in_network on_hosts '{server: {ssh: a}}' \
        'root@server:ip address add 10.9.1.2/24 dev eth0 && ip route replace default via 10.9.1.1'
    run -0 in_network on_hosts '{server: {ssh: a}}' describe
    contains "$output" server.address=10.9.1.2
}

@test "a matrix runs on the hosts of a test bed file, and the round trip is stored" {
    sshd_start_network a b
    printf '%s\n' 'server: {ssh: a}' 'client: {ssh: b}' >bed.yaml
    matrix 'rounds: 2' 'load: {connections: 2, warmup: 0s, duration: 100ms}' <<<'factors: {deep: {load: {pipeline: 4}}}'
    run -0 in_network perfexp run m.yaml --testbed bed.yaml
    each_once 2 2
    equals "$(sql "SELECT host FROM facts WHERE name = 'round_trip_us' AND CAST(value AS REAL) > 0")" client
}

@test "a blocked port is named with its cure, and a new login notices a lock-out" {
    needs nft
    sshd_start_network a b
    local chain='add table inet t; add chain inet t c { type filter hook input priority 0; }; add rule inet t c'
    run -1 in_network on_hosts '{server: {ssh: a}, client: {ssh: b}}' \
        "root@server:nft '$chain tcp dport 8080 drop'" rtt
    contains "$output" "'client' cannot reach port 8080 of 'server' at 10.9.0.2: Connection timed out"
    contains "$output" '-s 10.9.0.3 --dport 8080 -j ACCEPT'
    run -1 in_network on_hosts '{server: {ssh: a}}' "root@server:nft '$chain tcp flags syn drop'" 'server:echo kept' login
    contains "$output" $'kept\n'
    contains "$output" "'server' (a) takes no new login: cannot connect to 10.9.0.2 port 22022: no answer"
}

@test "without a compiler or ping the round trip is unknown, not a number" {
    sshd_start a
    ln -s /bin/false "$SSH_DIR/a/bin/cc"
    ln -s /bin/false "$SSH_DIR/a/bin/ping"
    run -0 on_hosts '{server: {ssh: a, address: 127.0.0.1}}' rtt
    equals "$output" server.rtt=nan
}

@test "sudo that wants a password is named with its cure" {
    ((EUID != 0)) || skip 'root needs no sudo'
    sshd_start a
    printf '#!/bin/sh\necho "sudo: a password is required" >&2; exit 1\n' >"$SSH_DIR/a/bin/sudo"
    chmod +x "$SSH_DIR/a/bin/sudo"
    run -1 on_hosts '{server: {ssh: a}}' 'server:echo plain' 'root@server:echo privileged'
    contains "$output" $'plain\ncannot become root on \'server\' (a): sudo: a password is required'
    contains "$output" "$(id -un) ALL=(ALL) NOPASSWD: ALL"
}
