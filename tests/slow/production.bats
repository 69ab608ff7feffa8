# A cell's exported settings, given to the real systemd, GRUB, TuneD and Ansible of a QEMU guest, and read back after a
# reboot. The guest needs Debian's archive. Each test finds the other level's values there, or the guest's own.
# shellcheck disable=SC2016,SC2029
load ../support/common
load ../support/sshd
load ../support/guests

# level NAME N POLICY: settings of every kind that a guest has.
level() {
    cat <<Y
    $1:
      env: {GAIN: ${2}00}
      tune:
        kernel_args: {transparent_hugepage: $3, loglevel: $2}
        module: {dummy: loaded, tcp_vegas: {alpha: $2}, ip_tables: absent}
        service: {irqbalance: stopped}
        sysctl: {vm.swappiness: $2, net.ipv4.tcp_rmem: 4096 ${2}0000 6000000, net.ipv4.tcp_congestion_control: vegas}
        thp: {defrag: $3}
        ethtool: {features: {gro: off}, coalesce: {adaptive-rx: off}, rings: {rx: 128}}
        qdisc: {root: fq limit ${2}000}
        irq_affinity: {queues: "$(($2 % 2))"}
        rps: {queues: all}
        file: {/sys/block/vda/queue/read_ahead_kb: ${2}00}
        nftables: {guard: "chain c { udp dport $2 counter; }"}
        iptables: {raw: -A OUTPUT -p udp --dport $2 -j ACCEPT}
        audit: {rules: {"always,exit -F arch=b64 -S swapon -k swap$2": present}}
        dhcp_client: {interface: eth0, state: stopped}
        custom: {note: {value: it's $2, read: cat /run/note || true, apply: echo "\$VALUE" >/run/note}}
Y
}

# The tests share one run, and the guest's programs.
prepare() {
    if [[ ! -f $GUESTS/measured.db ]]; then
        { printf 'set:\n  levels:\n    none: {}\n' && level three 3 madvise && level four 4 never; } |
            factors 'env: {GAIN: 100}' 'files: {app.conf: {text: "gain ${GAIN} {{ braces }}", expand: [GAIN]}}'
        perfexp run matrix.yaml --set design=full --set 'load.command=echo METRIC rps $GAIN'
        sqlite3 perfexp.db ".backup '$GUESTS/measured.db'"
    fi
    cp "$GUESTS/measured.db" perfexp.db
    guest_installs tuned ansible-core
}

# send FOLDER PATH
send() {
    tar -cC "$1" . | ssh server "sudo rm -rf $2 && sudo mkdir -p $2 && sudo tar -xC $2"
}

# has_booted_after BOOT_ID
has_booted_after() {
    ssh server "! grep -q $1 /proc/sys/kernel/random/boot_id && systemctl is-system-running" 2>/dev/null |
        grep -qE 'running|degraded'
}

reboot_guest() {
    local boot
    boot=$(ssh server cat /proc/sys/kernel/random/boot_id)
    ssh server sudo systemctl reboot || true
    patiently has_booted_after "$boot"
    equals "$(ssh server systemctl --failed --no-legend)" ''
}

# holds LEVEL N POLICY INTERFACE TESTBED: by perfexp, and then by other commands than its own.
holds() {
    run -0 perfexp verify --cell "set=$1" --testbed "$5"
    equals "$(grep -c ' same$' <<<"$output")" 23
    run -0 ssh server sudo dev="$4" sh <<'END'
grep -oE '(transparent_hugepage|loglevel)=[^ ]*' /proc/cmdline
ls -d /sys/module/dummy /sys/module/ip_tables 2>/dev/null
cat /sys/module/tcp_vegas/parameters/alpha
systemctl is-active irqbalance
sysctl -n vm.swappiness net.ipv4.tcp_rmem net.ipv4.tcp_congestion_control
grep -o '\[.*\]' /sys/kernel/mm/transparent_hugepage/defrag
ethtool -k $dev | grep ^generic-receive
ethtool -g $dev | grep ^RX: | tail -n 1
tc qdisc show dev $dev | grep -oE ' (fq|limit [0-9]+)'
device=$(basename "$(readlink /sys/class/net/$dev/device)")
cat "/proc/irq/$(awk -F '[ :]+' "/$device-input/ { print \$2 }" /proc/interrupts)/smp_affinity_list"
cat /sys/class/net/$dev/queues/rx-0/rps_cpus /sys/block/vda/queue/read_ahead_kb
nft list table inet guard | grep -o 'dport [0-9]*'
iptables -t raw -S | grep -o 'dport [0-9]*'
auditctl -l | grep -o 'swap[0-9]'
pgrep -c dhclient
cat /run/note
END
    equals "$(tr -s '\n\t ' ' ' <<<"$output")" "transparent_hugepage=$3 loglevel=$2 /sys/module/dummy $2 inactive $2 4096 ${2}0000 \
6000000 vegas [$3] generic-receive-offload: off RX: 128 fq limit ${2}000 $(($2 % 2)) 3 ${2}00 dport $2 dport $2 swap$2 0 it's $2 "
}

@test "a TuneD profile holds after a reboot, on the interface of the default route" {
    prepare
    run -3 perfexp verify --cell set=three --testbed '{server: {ssh: server}}'
    perfexp export --config tuned --cell set=three -o profile
    send profile /etc/tuned/perfexp
    ssh server 'sudo systemctl -q enable --now tuned && sudo tuned-adm --timeout 900 profile perfexp'
    reboot_guest
    patiently ssh server test -e /run/note # TuneD is "started" before it has applied its profile
    holds three 3 madvise eth0 '{server: {ssh: server}}'
    ssh server 'sudo tuned-adm --timeout 900 off && sudo systemctl -q disable --now tuned'
}

@test "files hold after a reboot" {
    prepare
    snapshot >before
    run -3 perfexp verify --cell set=four --testbed "$GUESTS/server.yaml"
    snapshot | diff before -
    perfexp export --config files --cell set=four -o files
    send files production
    ssh server 'echo DEV=eth1 | sudo tee /etc/default/perfexp && sudo production/install.sh'
    reboot_guest
    holds four 4 never eth1 "$GUESTS/server.yaml"
    equals "$(ssh server cat /etc/perfexp/server/files/app.conf)" 'gain 400 {{ braces }}'
    ssh server 'sudo rm /etc/default/perfexp; ! sudo modprobe ip_tables'
}

play() {
    ssh server sudo LC_ALL=C.UTF-8 ansible-playbook -c local -i localhost, /root/play/site.yml </dev/null 2>&1 | cat
}

@test "an Ansible role replaces an earlier export, holds after a reboot, and changes nothing a second time" {
    prepare
    run -3 perfexp verify --cell set=three --testbed "$GUESTS/server.yaml"
    perfexp export --config ansible --cell set=three -o play/roles/perfexp
    echo '[{hosts: all, gather_facts: false, roles: [perfexp], vars: {perfexp_interface: eth1}}]' >play/site.yml
    send play /root/play
    run play
    [[ $output =~ changed=[1-9].*failed=0 ]]
    contains "$output" 'change at the next boot'
    reboot_guest
    holds three 3 madvise eth1 "$GUESTS/server.yaml"
    equals "$(ssh server cat /etc/perfexp/server/files/app.conf)" 'gain 300 {{ braces }}'
    run play
    [[ $output =~ changed=0\ .*failed=0 ]]
}
