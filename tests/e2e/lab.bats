# The lab, as whoever runs the tests and, if that is root, as an ordinary user too.
# shellcheck disable=SC2016,SC2154
load ../support/common
load ../support/sshd
load ../support/users

setup() {
    needs sshd ip
    enter_open_folder "$BUILD"/tests/{on_hosts,deny_namespaces}
}

teardown() {
    rm -rf "${open:-}"
}

needs_namespaces() {
    [[ $("as_$1" on_hosts lab describe) == *isolation=namespaces* ]] || skip "namespaces are denied here"
}

fact() {
    sed -n "s/^$1=//p" <<<"$output"
}

# dies_whole USER [COMMAND...]: kills a lab in which a daemon runs.
dies_whole() {
    local ready=$open/$1.ready family controller
    rm -f "$ready"
    "as_$1" "${@:2}" on_hosts lab 'client:(setsid sleep 1234 >/dev/null 2>&1 &)' "server:: >$ready; sleep 1000" 3>&- &
    controller=$!
    eventually test -e "$ready"
    mapfile -t family < <(family_of $controller)
    contains "$(ps -o args= -p "${family[*]}")" 'sleep 1234'
    contains "$(ls "$1".cache/perfexp/running/*)" host_key
    kill -s KILL $controller
    eventually none_alive "${family[@]}"
    equals "$(ls -A "$1.cache/perfexp/running")" ''
}

@test "the hosts have networks of their own, which they can tune and cross" {
    local user before
    before=$(cat /proc/sys/net/core/somaxconn)
    for user in "${users[@]}"; do
        needs_namespaces "$user"
        run -0 "as_$user" on_hosts lab describe rtt \
            'root@server:echo 77 >/proc/sys/net/core/somaxconn && ip link set eth0 mtu 9000' \
            'server:echo server.tuned=$(cat /proc/sys/net/core/somaxconn /sys/class/net/eth0/mtu)' \
            'client:echo client.tuned=$(cat /proc/sys/net/core/somaxconn /sys/class/net/eth0/mtu)' \
            'server:echo listening=$(ss -Hltun)'
        equals "$(fact server.tuned)" '77 9000'
        [[ $(fact client.tuned) == [1-9]??*' 1500' ]]
        equals "$(fact server.hostname) $(fact client.hostname) $(fact server.address)" 'server client 10.0.0.1'
        equals "$(fact listening)" ''
        equals "$(fact server.cache)" "$open/$user.cache/perfexp/lab"
        contains "$(fact client.rtt)" 0.
        equals "$(ls -A "$user.cache/perfexp/running")" ''
    done
    equals "$(cat /proc/sys/net/core/somaxconn)" "$before"
}

@test "nothing that belongs to the whole machine is writable" {
    local user
    for user in "${users[@]}"; do
        needs_namespaces "$user"
        run -0 "as_$user" on_hosts lab 'root@server:find /proc/sys /proc/irq /proc/sysrq-trigger /sys \
            -path /proc/sys/net -prune -o -path /sys/devices/virtual/net -prune -o -type f -writable -print 2>/dev/null
            [ -w /proc/sys/net/ipv4/tcp_sack ] && [ -e /proc/sys/vm/swappiness ]'
        equals "$output" ''
    done
    ((EUID != 0)) || as_self on_hosts lab 'root@server:[ -w /sys/class/net/eth0/queues/tx-3/xps_cpus ]'
}

@test "the server has CPUs of its own, or a notice says that it has not" {
    local first
    first=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
    run -0 as_self taskset -c "$first" on_hosts lab describe
    contains "$output" "with 1 CPU for 2 hosts, the lab's server shares its CPU with the load"
    (($(nproc) > 1)) || skip 'there is one CPU'
    run -0 as_self on_hosts lab describe
    lacks "$output" 'shares its CPU'
    [[ $(fact server.cpus) != "$(fact client.cpus)" ]]
}

@test "several clients reach one server" {
    local user
    for user in "${users[@]}"; do
        needs_namespaces "$user"
        run -0 "as_$user" on_hosts '{lab: {clients: 3}}' describe rtt
        equals "$(fact client-3.address)" 10.0.0.4
        contains "$(fact client-3.rtt)" 0.
    done
}

@test "several labs run at once" {
    needs_namespaces self
    mkfifo meeting
    INDEX=0 as_self on_hosts '{lab: {count: 2}}' 'server:cd; echo first >name' "server:cat $open/meeting name" >seen 3>&- &
    INDEX=1 as_self on_hosts '{lab: {count: 2}}' 'server:cd; echo second >name' "server:cat name >$open/meeting"
    wait $!
    equals "$(<seen)" $'second\nfirst'
}

@test "SIGKILL leaves no process and no key" {
    local user
    for user in "${users[@]}"; do
        dies_whole "$user"
    done
}

@test "whichever SSH step fails, it is named and nothing is left" {
    local step
    for ((step = 1; ; step++)); do
        PERFEXP_FAULT=ssh:$step run as_self on_hosts lab 'root@server::' login
        equals "$(ls -A self.cache/perfexp/running)" ''
        ((status != 0)) || break
        equals "$status" 1
        [[ $output == *\'@(server|client)\'*'injected fault'* ]]
    done
    ((step > 4))
    lacks "$output" injected
}

@test "a folder that a power cut left is removed" {
    mkdir -p self.cache/perfexp/running/stale/hosts
    as_self on_hosts lab
    equals "$(ls -A self.cache/perfexp/running)" ''
}

@test "a cache with awkward characters in its path works" {
    XDG_CACHE_HOME="$open/it's \"50%\" full" run -0 on_hosts lab describe rtt
    equals "$(fact server.cache)" "$open/it's \"50%\" full/perfexp/lab"
    equals "$(fact testbed.isolation)" "$(as_self on_hosts lab describe | sed -n 's/^testbed.isolation=//p')"
}

@test "where namespaces are denied it says why and runs on loopback" {
    [[ $(getent passwd "$EUID") == *sh ]] || skip 'sshd lets no account in that has no shell'
    local user machine
    for user in "${users[@]}"; do
        for machine in docker ubuntu; do
            run -0 "as_$user" deny_namespaces $machine on_hosts lab describe rtt
            contains "$output" 'the lab cannot use namespaces here (making '
            contains "$output" "not permitted), so its hosts share this machine's loopback and nothing can be tuned"
            equals "$(fact testbed.isolation) $(fact server.address)" 'none 127.0.0.1'
            contains "$(fact client.traits)" unisolated
            [[ $(fact server.work) != "$(fact client.work)" ]]
        done
        dies_whole "$user" deny_namespaces docker
    done
    run -1 as_self deny_namespaces docker on_hosts '{lab: {count: 2}}'
    contains "$output" "leave out 'count'"
}
