# shellcheck shell=sh
# network.sh NAME...: the first process of sshd_start_network's namespaces. It makes a bridge and runs each host.
set -eu

read_only() {
    mount --bind "$1" "$1"
    [ $# = 1 ] || mount --bind "$2" "$2"
    mount -o remount,bind,ro,nosuid,nodev,noexec "$1"
}

if [ "$1" = --host ]; then
    name=$2 number=$3
    hostname "$name"
    mount -t sysfs sysfs /sys
    read_only /sys /sys/devices/virtual/net
    mount -t tmpfs -o mode=755 tmpfs /run
    mkdir /run/sshd
    ip link add eth0 numtxqueues 4 numrxqueues 4 type veth peer name "port$number" netns 1
    nsenter --net=/proc/1/ns/net ip link set "port$number" master switch up
    printf '%s\n' 'link set lo up' "address add 10.9.0.$number/24 dev eth0" 'link set eth0 up' \
        'route add default via 10.9.0.1' | ip -batch -
    exec "$(command -v sshd)" -D -E "$SSH_DIR/$name/log" -f "$SSH_DIR/$name/sshd_config"
fi

read_only /proc/sys /proc/sys/net
read_only /proc/irq
# The real account may be locked or have no shell.
{ echo "$(id -un):*:$(id -u):$(id -g)::/:/bin/sh" && cat /etc/passwd; } >"$SSH_DIR/network/passwd"
mount --bind "$SSH_DIR/network/passwd" /etc/passwd
# systemd's name service makes up a locked shadow entry for nobody.
echo 'shadow: files' >"$SSH_DIR/network/nsswitch.conf"
[ ! -f /etc/nsswitch.conf ] || mount --bind "$SSH_DIR/network/nsswitch.conf" /etc/nsswitch.conf
printf '%s\n' 'link set lo up' 'link add name switch up type bridge' 'address add 10.9.0.1/24 dev switch' | ip -batch -
number=2
for name; do
    unshare --net --mount --uts sh "$0" --host "$name" $number &
    number=$((number + 1))
done
wait
