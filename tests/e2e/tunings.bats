# The kinds that a network namespace has, against the real kernel.
# shellcheck disable=SC2016
load ../support/common
load ../support/sshd
load ../support/tuned

@test "sysctls are compared as values, are in force during the trial, and are undone with what they drag along" {
    on_a 'echo 1 >/proc/sys/net/ipv4/conf/eth0/forwarding'
    snapshot >before
    echo 'echo "$FACTOR_BIG $(cat /proc/sys/net/core/somaxconn)" >>seen' >load.sh
    factors 'tune: {sysctl: {net.core.somaxconn: 100}}' <<'Y'
big:
  tune:
    sysctl:
      net.core.somaxconn: 0x800
      net/ipv4/tcp_rmem: 8192 65536
      net.ipv4.ip_forward: 1
      net.ipv4.ip_local_reserved_ports: 8080,8081,8082
      net.ipv4.tcp_syn_retries: 010
      net.ipv4.tcp_sack: 1
Y
    run -0 in_network perfexp run matrix.yaml
    equals "$(sort seen)" $'off 100\non 2048'
    has_evidence 'somaxconn|2048|applied' 'tcp_rmem|8192 65536 ' 'reserved_ports|8080-8082|applied' \
        'syn_retries|8|applied' 'tcp_sack|1|already'
    equals "$(evidence before)" "$(evidence after)"
    snapshot | diff before -
}

@test "features, channels, qdiscs and firewalls are applied and undone, in any order of cells" {
    needs iptables
    snapshot >before
    echo '{ ethtool -k eth0; tc qdisc show dev eth0; nft list ruleset; } >"seen-$FACTOR_NIC-$FACTOR_WALL"' >load.sh
    factors <<'Y'
nic:
  tune:
    ethtool: {features: {generic-receive-offload: on, sg: off}, channels: {tx: 2}}
    qdisc: {root: mq, children: pfifo limit 77}
wall:
  tune:
    nftables:
      body: 'chain input { type filter hook input priority 0; tcp dport 23 drop comment "it''s } $(odd)"; }'
      whole: "# as saved\r\ntable ip whole {\r\n  chain out { type filter hook output priority 0; counter; }\r\n}\r\n"
    iptables: {filter: -A INPUT -p tcp --dport 24 -j DROP, raw: empty}
Y
    run -0 in_network perfexp run matrix.yaml --set design=full --set rounds=2
    has_evidence 'features.sg|off|applied' 'channels.tx|2|applied' 'qdisc.children|pfifo limit 77p|applied' \
        'nftables.body|1 chain, 1 rule' 'nftables.whole|1 chain, 1 rule' 'iptables.raw|2 chains, 0 rules'
    for part in 'generic-receive-offload: on' 'tx-tcp-segmentation: off' 'parent 1:2 limit 77p' \
        "it's } \$(odd)" 'table ip whole' 'dport 24'; do
        contains "$(<seen-on-on)" "$part"
        lacks "$(<seen-off-off)" "$part"
    done
    snapshot | diff before -
}

@test "queues get their CPUs, and a value that the kernel rounds is told apart" {
    ((EUID == 0)) || skip "only root may write to sysfs"
    (($(nproc) > 1)) || skip "there is only one CPU"
    snapshot >before
    echo 'cat /sys/class/net/eth0/queues/tx-?/xps_cpus >"seen-$FACTOR_STEER"' >load.sh
    factors <<'Y'
steer:
  tune:
    xps: {queues: per-cpu, cpus: 0-1}
    rps: {queues: {1: 0-1, 2: off}, flows: 1000}
    file: {/sys/class/net/eth*/gro_flush_timeout: 20}
Y
    run -0 in_network perfexp run matrix.yaml
    contains "$output" 'adjusted rps.flows from 1000 to 1024'
    equals "$(sed 's/^[0,]*//' seen-on | xargs)" '1 2 1 2'
    has_evidence 'xps.queues|0; 1; 0; 1|applied' 'rps.queues.1|0-1|applied' 'rps.queues.2|off|already' \
        'rps.flows|1024|adjusted' 'gro_flush_timeout|20|applied'
    snapshot | diff before -
}

@test "a DHCP client is stopped with its address kept, and started again" {
    needs dhclient
    ((EUID == 0)) || skip "dhclient needs root"
    on_a 'ip addr change 10.9.0.2/24 dev eth0 valid_lft 3000 preferred_lft 3000
        dhclient -d --no-pid -sf /bin/true -lf /dev/null eth0 >/dev/null 2>&1 3>&- &
        until grep -q " 0003 " /proc/net/packet; do sleep 0.05; done'
    snapshot >before
    echo '{ ip addr show dev eth0; cat /proc/net/packet; } >"seen-$FACTOR_QUIET"' >load.sh
    factors <<<'quiet: {tune: {dhcp_client: {state: stopped}}}'
    run -0 in_network perfexp run matrix.yaml
    has_evidence 'dhcp_client.state|stopped|applied'
    lacks "$(<seen-on)" dynamic
    lacks "$(<seen-on)" ' 0003 '
    contains "$(<seen-off)" ' 0003 '
    eventually is_as_before
}

@test "a base can start a DHCP client for a factor to stop" {
    needs dhclient
    ((EUID == 0)) || skip "dhclient needs root"
    snapshot >before
    echo 'grep -c " 0003 " /proc/net/packet >"seen-$FACTOR_QUIET"' >load.sh
    factors 'tune: {dhcp_client: {state: running}}' <<<'quiet: {tune: {dhcp_client: {state: stopped}}}'
    run -0 in_network perfexp run matrix.yaml
    equals "$(cat seen-off seen-on | xargs)" '1 0'
    snapshot | diff before -
}

@test "a custom knob gets its values as text, and its own undo" {
    printf '%s\n' "it's \$old" >knob
    echo 'cat knob >"seen-$FACTOR_MINE"' >load.sh
    factors <<Y
mine:
  tune:
    custom:
      knob:
        value: a "b"; \`c\`
        read: cat $PWD/knob
        apply: printf '%s\n' "\$VALUE" >$PWD/knob
        undo: printf '%s\n' "\$OLD" >$PWD/knob; touch $PWD/undone
Y
    run -0 in_network perfexp run matrix.yaml
    equals "$(<seen-on)" 'a "b"; `c`'
    equals "$(<knob)" "it's \$old"
    [[ -f undone ]]
}

@test "a setting that something rewrites fails that trial, and is applied anew for the next" {
    echo '[ $ROUND != 2 ] || { echo 5 >/proc/sys/net/core/somaxconn; nft flush table inet ours; }' >load.sh
    factors 'tune: {sysctl: {net.core.somaxconn: 77}, nftables: {ours: "chain c { counter; }"}}' <<<'{}'
    snapshot >before
    run -1 in_network perfexp run matrix.yaml --set rounds=3
    contains "$output" "sysctl.net.core.somaxconn: something changed it from '77' to '5'"
    contains "$(evidence)" 'nftables.ours|1 chain, 0 rules'
    equals "$(sqlite3 perfexp.db "SELECT round FROM results WHERE metric = 'rps' ORDER BY 1" | xargs)" '1 3'
    snapshot | diff before -
}

@test "check reports all that the host lacks or refuses, and leaves it as it was" {
    on_a 'nft add table inet theirs; tc qdisc add dev eth0 root pfifo'
    snapshot >before
    factors <<'Y'
one:
  tune:
    sysctl: {net.ipv4.no_such_knob: 1, net.ipv4.tcp_syn_retries: 9999, net.core.somaxconn: 99}
    ethtool: {features: {netns-local: on, vlan-challenged: on}, coalesce: {rx-usecs: 5}}
    qdisc: {root: bfifo}
    nftables: {theirs: absent, typo: "chain c {\n tcp dprot 1 drop\n}"}
    rps: {interface: eth9, queues: all}
    custom: {broken: {value: 1, read: echo 0, apply: echo no way >&2; exit 3}}
Y
    run -1 in_network perfexp check matrix.yaml
    contains "$output" 'no_such_knob is unsupported: there is no /proc/sys/net/ipv4/no_such_knob'
    contains "$output" "the kernel refused '9999' for /proc/sys/net/ipv4/tcp_syn_retries: Invalid argument"
    contains "$output" 'vlan-challenged is unsupported: the driver of eth0 has it fixed at off'
    contains "$output" 'rx-usecs is unsupported: eth0 has no such knob'
    contains "$output" 'a qdisc that someone set up'
    contains "$output" "the host's own table inet theirs; if that is acceptable, put \`allow: [insecure]\`"
    contains "$output" 'nftables.typo: nft refused it: ./rules:2:'
    contains "$output" 'there is no interface eth9'
    contains "$output" '`apply` exited with status 3: no way'
    contains "$output" 'the hosts are as they were found'
    snapshot | diff before -
}

@test "with consent, the host's own firewall is taken away and put back" {
    needs iptables
    on_a 'nft "add table inet theirs; add chain inet theirs c; add rule inet theirs c tcp dport 23 drop"
        iptables -t mangle -A INPUT -p tcp --dport 24 -j DROP'
    echo 'allow: [insecure]' >>testbed.yaml
    snapshot >before
    echo 'nft list ruleset >"seen-$FACTOR_BARE"' >load.sh
    factors <<<'bare: {tune: {nftables: {theirs: absent}, iptables: {mangle: absent}}}'
    run -0 in_network perfexp run matrix.yaml
    equals "$(<seen-on)" ''
    on_a 'nft list ruleset' | grep -c 'dport 2[34]' | grep -x 2
}

@test "a factor that changes nothing on this host is said to be so, and one that restores its default is not" {
    factors 'tune: {sysctl: {net.ipv4.tcp_dsack: 0}}' <<'Y'
idle: {tune: {sysctl: {net.ipv4.tcp_sack: 1}}}
real: {tune: {sysctl: {net.ipv4.tcp_dsack: 1}}}
Y
    run -0 in_network perfexp run matrix.yaml
    output=$(xargs -0 <<<"$output" | tr -s ' \n' ' ')
    contains "$output" 'sysctl.net.ipv4.tcp_sack is 1 anyway'
    lacks "$output" tcp_dsack
}

@test "the plain script gives a host the cell's settings" {
    needs iptables
    echo '[ "$FACTOR_ALL" = off ] || sh '"$ROOT"'/tests/support/snapshot.sh >tuned' >load.sh
    local queues=
    ((EUID != 0)) || queues='xps: {queues: per-cpu}, rps: {queues: all, flows: 64}, file: {/sys/class/net/e*/mtu: 1600},'
    factors <<Y
all:
  tune: {sysctl: {net.ipv4.tcp_rmem: 8192 65536}, ethtool: {features: {gro: on}}, $queues
    qdisc: {root: mq, children: pfifo limit 77}, nftables: {ours: "chain c { counter; }"}, iptables: {raw: empty}}
Y
    run -0 in_network perfexp run matrix.yaml
    perfexp show --cell all=on --script >script.sh
    on_a 'sh -e script.sh'
    snapshot | diff tuned -
}
