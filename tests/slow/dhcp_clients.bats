# The DHCP clients that distributions use, each on a link of its own inside a guest. The guest needs Debian's archive.
load ../support/common
load ../support/sshd
load ../support/guests

# provide PACKAGE...: without starting them, and with a DHCP server for the interface `taker`.
provide() {
    ssh server sudo sh -e <<END
mkdir -p /run/systemd/network && cd /run/systemd/network && rm -f taker.network
printf '[Match]\\nName=giver\\n[Network]\\nAddress=10.7.0.1/24\\nDHCPServer=yes\\n[DHCPServer]\\nEmitRouter=no\\n' >giver.network
[ ! -e /sys/class/net/giver ] || ip link del giver
ip link add giver type veth peer name taker
systemctl restart systemd-networkd
END
    (($# == 0)) || guest_installs "$@"
}

teardown() {
    [[ ! -x $GUESTS/bin/ssh ]] || ssh server sudo systemctl stop dhcpcd NetworkManager 2>/dev/null || true
}

has_address() {
    [[ $(ssh server ip -o -4 addr show dev taker) == *10.7.0.*"$1"* ]]
}

# stops_and_returns PROGRAM LIFETIME: the trials say whether it runs, and how long the address has.
stops_and_returns() {
    patiently has_address "$2"
    factors <<<'quiet: {tune: {dhcp_client: {interface: taker, state: stopped}}}'
    run -0 perfexp run matrix.yaml --set rounds=2 --set "load.command=echo METRIC rps 1; ! pgrep -x $1; r=\$?
        echo METRIC running \$r; echo METRIC lasting \$(ip -o -4 addr show dev taker | grep -c 'valid_lft forever')"
    contains "$(evidence)" 'dhcp_client.state|stopped|applied'
    equals "$(sqlite3 perfexp.db "SELECT DISTINCT cell, metric, value FROM results
        WHERE metric = 'running' OR metric = 'lasting' AND cell = 'quiet=on' ORDER BY 1, 2")" \
        $'quiet=off|running|1.0\nquiet=on|lasting|1.0\nquiet=on|running|0.0'
    ssh server pgrep -x "$1"
    patiently has_address "$2"
}

@test "systemd-networkd is stopped with its lease kept, and started again" {
    provide
    printf '[Match]\nName=taker\n[Network]\nDHCP=ipv4\n' | ssh server sudo tee /run/systemd/network/taker.network
    ssh server sudo systemctl restart systemd-networkd
    stops_and_returns systemd-network dynamic
}

@test "so is dhcpcd" {
    provide dhcpcd
    printf '%s\n' 'allowinterfaces taker' 'nohook resolv.conf' ipv4only | ssh server sudo tee -a /etc/dhcpcd.conf
    ssh server sudo systemctl start dhcpcd
    stops_and_returns dhcpcd dynamic
}

@test "so is NetworkManager" {
    provide network-manager
    printf '%s\n' '[main]' dns=none '[keyfile]' 'unmanaged-devices=*,except:interface-name:taker' '[device]' \
        match-device=interface-name:taker managed=1 | ssh server sudo tee /etc/NetworkManager/conf.d/taker.conf
    ssh server 'sudo systemctl start NetworkManager && sudo nmcli connection add type ethernet ifname taker'
    stops_and_returns NetworkManager dynamic
}

# Last, since its script takes the guest's name server away.
@test "so is udhcpc" {
    provide udhcpc
    ssh server 'sudo ip link set taker up && sudo udhcpc -i taker -p /run/udhcpc.pid'
    stops_and_returns udhcpc forever
    ssh server 'sudo pkill -F /run/udhcpc.pid'
}
