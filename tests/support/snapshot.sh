# shellcheck shell=sh
# Prints the state of all that the tests tune, read with other commands than perfexp's own. Run as root on the host.
export PATH="$PATH:/usr/sbin:/sbin" LC_ALL=C
exec 2>/dev/null

grep -r '' /proc/sys/net/core /proc/sys/net/ipv4 /proc/sys/vm/dirty_* /proc/sys/vm/swappiness \
    /sys/kernel/mm/transparent_hugepage/enabled /sys/kernel/mm/transparent_hugepage/defrag |
    grep -vE 'rss_key|fastopen_key|tcp_available|_mem:' | sort
for dev in /sys/class/net/eth*; do
    grep -H '' "$dev"/mtu "$dev"/gro_flush_timeout "$dev"/queues/*/?ps_cpus "$dev"/queues/*/rps_flow_cnt
    for option in -k -c -g -l; do
        ethtool $option "${dev##*/}"
    done
done
tc qdisc show | sed 's/ [1-9a-f][0-9a-f]*: / /' | sort
ip -o -4 addr show | sed 's/ *valid_lft.*//; s/ brd [^ ]*//'
ip route show
nft -s list ruleset
ss -H --packet | wc -l
[ -d /run/systemd/system ] || exit 0

cat /proc/cmdline /boot/grub/custom.cfg /sys/kernel/kexec_loaded /etc/note
grub-editenv list | grep -v '^next_entry=$'
ls /etc/systemd/system
ls -d /sys/module/dummy /sys/module/tcp_vegas /sys/module/ip_tables /sys/module/iptable_raw /sys/module/ip6table_mangle
iptables-legacy-save | grep -v '^#' | sed 's/\[.*//'
systemctl is-active irqbalance auditd
auditctl -l
auditctl -s | head -n 1
