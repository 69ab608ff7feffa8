# Host-wide tunings and reboots, against the real kernel, systemd and GRUB of a QEMU guest.
# shellcheck disable=SC2016
load ../support/common
load ../support/sshd
load ../support/guests

@test "host-wide kinds are applied, proved and undone" {
    ssh server 'sudo iptables-legacy -t raw -F && sudo iptables-legacy -t raw -A OUTPUT -p udp --dport 9 -j ACCEPT'
    snapshot >before
    factors <<'Y'
all:
  tune:
    module: {ip_tables: absent, dummy: loaded, ifb: absent, tcp_vegas: {alpha: 3}}
    service: {irqbalance: stopped, no-such-unit: stopped}
    sysctl: {vm.dirty_bytes: 50000000, net.core.default_qdisc: fq_codel, net.core.busy_poll: 1}
    thp: {enabled: never, defrag: defer}
    ethtool: {features: {gro: off}, coalesce: {tx-frames: 1}, rings: {rx: 128}}
    qdisc: {root: fq limit 1000}
    irq_affinity: {queues: "1"}
    rps: {queues: all}
    iptables: {backend: legacy, ipv6: {mangle: -A OUTPUT -p udp --dport 9 -j ACCEPT}}
    audit: {rules: {"never,task": present, "always,exit -F arch=b64 -S mount,umount2 -k disks": present}}
    dhcp_client: {interface: eth0, state: stopped}
    custom:
      note: {value: tuned, read: cat /etc/note || true, apply: echo "$VALUE" >/etc/note, undo: rm /etc/note, lasting: on}
Y
    run -0 perfexp run matrix.yaml
    snapshot | diff before -
    ssh server 'sudo iptables-legacy -t raw -F && sudo rmmod iptable_raw'
    run -0 evidence
    local line
    for line in 'module.ip_tables|absent|applied' 'module.dummy|loaded|applied' 'module.ifb|absent|already' \
        'module.tcp_vegas.alpha|3|applied' 'service.irqbalance|stopped|applied' 'service.no-such-unit|stopped|already' \
        'sysctl.vm.dirty_bytes|50000000|applied' 'thp.enabled|never|applied' 'ethtool.features.gro|off|applied' \
        'ethtool.coalesce.tx-frames|1|already' 'ethtool.rings.rx|128|applied' 'iptables.ipv6.mangle|5 chains, 1 rule' \
        'qdisc.root|fq limit 1000p' 'irq_affinity.queues|1|applied' \
        'rps.queues|0-1|applied' 'audit.rules.never,task|present|applied' '-k disks|present|applied' \
        'dhcp_client.state|stopped|applied' 'custom.note|tuned|applied'; do
        contains "$output" "$line"
    done
}

@test "mq gets children with no queue, and the kernel's default comes back whatever the sysctl was meanwhile" {
    ssh server 'sudo ip link add many up numtxqueues 4 type ifb'
    snapshot >before
    factors <<'Y'
sysctl: {tune: {sysctl: {net.core.default_qdisc: fq}, qdisc: {interface: many, root: mq}}}
bare: {tune: {qdisc: {children: noqueue}}}
Y
    run -0 perfexp run matrix.yaml
    snapshot | diff before -
    ssh server 'sudo ip link del many && sudo rmmod ifb'
    run -0 evidence
    contains "$output" 'qdisc.root|mq over fq|applied'
    contains "$output" 'qdisc.children|noqueue|applied'
}

@test "check names all that virtio lacks at once" {
    factors <<'Y'
lacking:
  tune:
    module: {no_such_module: loaded, ext4: absent}
    service: {no-such-unit: running}
    governor: {all: performance}
    ethtool: {coalesce: {adaptive-rx: on}, features: {highdma: off}}
    qdisc: {root: mq}
    xps: {queues: per-cpu}
Y
    run -1 perfexp check matrix.yaml
    local name
    for name in module.no_such_module module.ext4 service.no-such-unit governor.all ethtool.coalesce.adaptive-rx \
        ethtool.features.highdma qdisc.root xps.queues; do
        contains "$output" "$name is unsupported"
    done
    snapshot | diff before -
}

@test "a firewall rule that locks SSH out is undone by the host, and the run goes on" {
    factors <<'Y'
lock: {tune: {iptables: {filter: -A INPUT -p tcp --dport 22 -j DROP}}}
Y
    run -1 perfexp run matrix.yaml
    contains "$output" 'SSH stopped working after setting iptables.filter'
    equals "$(sqlite3 perfexp.db "SELECT cell FROM results WHERE metric = 'rps'")" lock=off
    snapshot | diff before -
}

@test "the study runs, with a real reboot for its mitigations" {
    perfexp init http-1.2m
    # What virtio lacks: coalescing by time, and several queues.
    sed -i -e '/coalesce:.*usecs/d' -e '/xps:/d' -e 's/{root: mq, children: noqueue}/{root: noqueue}/' \
        -e '/overrides:/d' matrix.yaml
    run -0 perfexp run matrix.yaml --testbed "$GUESTS/testbed.yaml" --set rounds=1 --set load.warmup=1s \
        --set load.duration=2s --set load.connections=16 --set load.threads=2 --set load.timeout=30s
    equals "$(sqlite3 perfexp.db "SELECT count(*) FROM results WHERE metric = 'rps' AND value > 0")" 26
    run -0 evidence
    contains "$output" 'kernel_args.nospectre_v2|nospectre_v2 (Vulnerable: spectre_v2)|applied'
    contains "$output" 'Not affected)|no-effect'
    contains "$output" 'dhcp_client.state|running|applied'
    contains "$output" 'dhcp_client.state|stopped|'
    contains "$output" 'irq_affinity.queues|0|' # irqbalance may have chosen that CPU already
    snapshot | diff before -
}

is_tuned() {
    [[ $(ssh server cat /proc/sys/vm/swappiness 2>/dev/null) == 7 ]]
}

@test "a host whose controller is killed restores itself, and leaves a boot that kexec made" {
    ssh server sudo mv /usr/sbin/grub-reboot /usr/sbin/grub-reboot.away
    factors 'tune: {kernel_args: {transparent_hugepage: never, quiet: absent}, sysctl: {vm.swappiness: 7}}' <<<'{}'
    perfexp run matrix.yaml --set 'load.command=sleep 1000' >log 2>&1 3>&- &
    local controller=$!
    patiently is_tuned
    run -0 ssh server 'sudo mv /usr/sbin/grub-reboot.away /usr/sbin/grub-reboot; cat /proc/cmdline'
    contains "$output" ' transparent_hugepage=never '
    lacks "$output" quiet
    kill -s KILL $controller
    patiently is_as_before
}

is_rebooting() {
    ssh server 'grep -qsf /proc/sys/kernel/random/boot_id .local/state/perfexp/*/journal/rebooting' 2>/dev/null ||
        (($? == 255))
}

is_on_our_boot() {
    ssh server grep -q perfexp.boot /proc/cmdline 2>/dev/null
}

@test "a host whose controller dies during a reboot boots back by itself" {
    factors 'tune: {kernel_args: {nosmt: present}}' 'deadlines: {boot: 100s}' <<<'{}'
    perfexp run matrix.yaml >log 2>&1 3>&- &
    local controller=$!
    patiently is_rebooting
    kill -s KILL $controller
    patiently is_on_our_boot
    patiently is_as_before
}

has_booted_tuned() {
    ssh server 'grep -q transparent_hugepage=never /proc/cmdline && systemctl is-system-running' 2>/dev/null
}

# This one is last, since it leaves the guest changed.
@test "show --script gives a host, for good, what the cell had" {
    factors <<'Y'
all:
  tune:
    kernel_args: {transparent_hugepage: never}
    module: {dummy: loaded, tcp_vegas: {alpha: 3}, ip_tables: absent}
    service: {irqbalance: stopped}
    thp: {defrag: defer}
    irq_affinity: {interface: eth1, queues: "1"}
    audit: {enabled: on, rules: {"never,task": present, "always,exit -F arch=b64 -S mount -k disks": absent}}
    dhcp_client: {interface: eth0, state: stopped}
    custom: {note: {value: it's tuned, read: cat /etc/note || true, apply: echo "$VALUE" >/etc/note}}
Y
    run -0 perfexp run matrix.yaml
    perfexp show --cell all=on --script >script.sh
    ssh server sudo sh -e <script.sh
    ssh server sudo systemctl reboot || true
    patiently has_booted_tuned
    ssh server 'sudo modprobe -a ip_tables tcp_vegas && sudo sh -e' <script.sh
    ssh server sudo sh -e <script.sh
    run -0 ssh server 'sudo sh -c "ls -d /sys/module/dummy /sys/module/ip_tables; cat /sys/module/tcp_vegas/parameters/alpha
        systemctl is-active irqbalance; auditctl -l; cat /etc/note; pgrep -c dhclient; ip -4 addr show eth0 dynamic
        grep -o \"\[.*\]\" /sys/kernel/mm/transparent_hugepage/defrag" 2>/dev/null'
    equals "$output" $'/sys/module/dummy\n3\ninactive\n-a never,task\nit\'s tuned\n0\n[defer]'
}
