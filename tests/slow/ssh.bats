# What takes a minute to notice.
load ../support/common
load ../support/sshd

PATH=$BUILD/tests:$PATH

teardown() {
    sshd_stop_all
}

@test "a link that goes silent is found long before the command's deadline" {
    sshd_start_network a
    DEADLINE=1000 run -1 in_network on_hosts '{server: {ssh: a}}' 'root@server:ip route add blackhole 10.9.0.1'
    contains "$output" "lost the connection to 'server' (a): Connection timed out"
}

@test "a silent command outlasts the keepalives of both sides" {
    sshd_start a 'ClientAliveInterval 2'
    DEADLINE=1000 run -0 on_hosts '{server: {ssh: a}}' 'server:sleep 70; echo awake'
    equals "$output" awake
}
