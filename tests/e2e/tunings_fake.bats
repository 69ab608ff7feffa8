# What neither a namespace nor a QEMU guest has, against a fake /proc, /sys and tools in the host's mount namespace.
# shellcheck disable=SC2016
load ../support/common
load ../support/sshd
load ../support/tuned

fake_ena() {
    ln -s "$ROOT/tests/support/fake_ethtool.sh" "$SSH_DIR/a/bin/ethtool"
    printf '%s\n' '           CPU0       CPU1' ' 24:    9    0   PCI-MSI 81920-edge      ena-mgmnt@pci:0000:00:05.0' \
        ' 25:    9    0   PCI-MSI 81921-edge      eth0-Tx-Rx-0' ' 26:    9    0   PCI-MSI 81922-edge      eth0-Tx-Rx-1' \
        ' 27:    9    0   PCI-MSI 81923-edge      eth0-Tx-Rx-2' ' 28:    9    0   PCI-MSI 98305-edge      veth0-Tx-Rx-0' \
        'NMI:    0    0   Non-maskable interrupts' >interrupts
    on_a 'set -e; mount --bind interrupts /proc/interrupts; mount -t tmpfs tmpfs /proc/irq
        for irq in 24 25 26 27 28; do mkdir /proc/irq/$irq; echo 0-63 >/proc/irq/$irq/smp_affinity_list; done
        mkdir /run/ena; cd /run/ena; echo off >adaptive-rx; echo 20 >rx-usecs; echo 64 >tx-usecs; echo 1024 | tee rx >tx'
    STATE='cat /proc/irq/*/* /run/ena/* | xargs'
}

@test "ENA's interrupts, coalescing and rings" {
    fake_ena
    echo "$STATE"' >"seen-$FACTOR_ENA"' >load.sh
    factors <<'Y'
ena:
  tune:
    irq_affinity: {queues: per-cpu, cpus: "4,40"}
    ethtool: {coalesce: {adaptive-rx: on, tx-usecs: 256, rx-usecs: 20}, rings: {rx: 5000}}
Y
    run -0 in_network perfexp run matrix.yaml
    equals "$(<seen-on)" '0-63 4 40 4 0-63 on 4096 20 1024 256'
    has_evidence 'irq_affinity.queues|4; 40; 4|applied' 'adaptive-rx|on|applied' 'rx-usecs|20|already' 'rings.rx|4096|adjusted'
    equals "$(on_a "$STATE")" '0-63 0-63 0-63 0-63 0-63 off 1024 20 1024 64'

    perfexp show --cell ena=on --script >script.sh
    on_a "PATH=$SSH_DIR/a/bin:\$PATH sh -e script.sh"
    equals "$(on_a "$STATE")" "$(<seen-on)"
}

@test "irqbalance at work fails the trial, with the cure" {
    fake_ena
    echo 'echo 1 >/proc/irq/25/smp_affinity_list' >load.sh
    factors 'tune: {irq_affinity: {queues: "0"}}' <<<'{}'
    run -1 in_network perfexp run matrix.yaml
    contains "$output" "something changed it from '0' to '1; 0; 0'"
    contains "$output" 'service: {irqbalance: stopped}'
}

@test "each CPU gets its own governor back" {
    on_a 'set -e; cd /sys/devices/system; online=$(cat cpu/online); mount -t tmpfs tmpfs cpu; cd cpu; echo $online >online
        mkdir -p cpu0/cpufreq cpu1/cpufreq; echo powersave >cpu0/cpufreq/scaling_governor
        echo schedutil >cpu1/cpufreq/scaling_governor'
    local state='cat /sys/devices/system/cpu/*/cpufreq/* | xargs'
    echo "$state"' >"seen-$FACTOR_FAST"' >load.sh
    factors <<<'fast: {tune: {governor: {all: performance}}}'
    run -0 in_network perfexp run matrix.yaml
    equals "$(<seen-on)" 'performance performance'
    equals "$(on_a "$state")" 'powersave schedutil'
    perfexp show --cell fast=on --script >script.sh
    equals "$(on_a "sh -e script.sh && $state")" 'performance performance'
}

fake_red_hat() {
    local name
    for name in grubby grub2-reboot grub2-editenv grub2-probe systemctl reboot; do
        ln -s "$ROOT/tests/support/fake_boot.sh" "$SSH_DIR/a/bin/$name"
    done
    on_a 'set -e; mount -t tmpfs tmpfs /boot; cd /boot; mkdir grub2 flaws; touch grub2/grubenv "vmlinuz-$(uname -r)"
        echo "own root=/dev/x quiet -- single" >entries; echo "root=/dev/x quiet -- single" >cmdline; echo first >boot_id
        mount --bind cmdline /proc/cmdline; mount --bind boot_id /proc/sys/kernel/random/boot_id
        echo "Not affected" >flaws/meltdown; echo "Mitigation: Retpolines" >flaws/spectre_v2
        mount --bind flaws /sys/devices/system/cpu/vulnerabilities'
    echo 'allow: [reboot, insecure]' >>testbed.yaml
}

@test "grubby boots each group afresh, once, and the host ends on its own entry" {
    fake_red_hat
    factors <<<'pti: {tune: {kernel_args: {pti: off, quiet: absent}}}'
    run -0 in_network perfexp run matrix.yaml --set rounds=2
    has_evidence 'kernel_args.pti|pti=off (meltdown: Not affected)|no-effect' 'kernel_args.quiet|absent|applied'
    run -0 on_a 'cat /boot/boots'
    equals "${#lines[@]}" 5
    equals "$(grep -c '^root=/dev/x pti=off panic=10 .* -- single$' <<<"$output")" 2
    equals "$(on_a 'cat /proc/cmdline /boot/entries /boot/grub2/grubenv')" $'root=/dev/x quiet -- single\nown root=/dev/x quiet -- single'
}

@test "an argument that is passed but leaves its mitigation on fails the trial" {
    fake_red_hat
    factors 'tune: {kernel_args: {nospectre_v2: present}}' <<<'{}'
    run -1 in_network perfexp run matrix.yaml
    contains "$output" "it was passed, but spectre_v2 still reads 'Mitigation: Retpolines'"
}

@test "a host that does not come back stops the run with what to do, and the run resumes" {
    fake_red_hat
    on_a 'touch /boot/dead'
    factors 'tune: {kernel_args: {pti: off}}' <<<'{}'
    run -1 in_network perfexp run matrix.yaml --set deadlines.boot=2s
    contains "$output" 'server did not come back from a reboot'
    contains "$output" 'run the same command'
    on_a 'rm /boot/dead; echo second >/boot/boot_id; sed -n "s/^own //p" /boot/entries >/boot/cmdline'
    run -0 in_network perfexp run matrix.yaml --set deadlines.boot=60s
    equals "$(on_a 'cat /boot/entries')" 'own root=/dev/x quiet -- single'
}

@test "grubby with no valid saved entry keeps the host's own as the default" {
    fake_red_hat
    on_a 'touch /boot/newest-first; echo saved_entry=gone >/boot/grub2/grubenv'
    factors 'tune: {kernel_args: {pti: off}}' <<<'{}'
    run -0 in_network perfexp run matrix.yaml
    equals "$(on_a 'cat /boot/entries /boot/grub2/grubenv')" $'own root=/dev/x quiet -- single\nsaved_entry=gone'
}

@test "buffers that are cleared without microcode are a mitigation that is on" {
    fake_red_hat
    on_a 'echo "Vulnerable: Clear CPU buffers attempted, no microcode; SMT Host state unknown" >/boot/flaws/mds'
    factors 'tune: {kernel_args: {mds: off}}' <<<'{}'
    run -1 in_network perfexp run matrix.yaml
    contains "$(tr -s ' \n' ' ' <<<"$output")" 'the mitigation is on; it goes only with all of'
}

@test "mitigations that no argument can turn off fail no trial" {
    fake_red_hat
    on_a 'cd /boot/flaws; echo "Mitigation: CSV2, but not BHB" >spectre_v2; echo "Mitigation: TSX disabled" >tsx_async_abort
        echo "Mitigation: __user pointer sanitization" >spectre_v1'
    factors 'tune: {kernel_args: {mitigations: off, nospectre_v1: present}}' <<<'{}'
    run -0 in_network perfexp run matrix.yaml
    has_evidence 'spectre_v2)|applied' 'sanitization)|no-effect'
}

@test "ethtool 6.15's rings are read, and the push buffer is set by its own name" {
    fake_ena
    on_a 'touch /run/ethtool-6.15; echo 128 >/run/ena/tx-push-buf-len'
    factors 'tune: {ethtool: {rings: {rx: 2048, tx-push-buf-len: 256}, coalesce: {adaptive-tx: off}}}' <<<'{}'
    run -0 in_network perfexp run matrix.yaml
    has_evidence 'rings.rx|2048|applied' 'tx-push-buf-len|256|applied' 'adaptive-tx|off|already'
    equals "$(on_a 'cat /run/ena/rx /run/ena/tx-push-buf-len' | xargs)" '1024 128'
}

@test "gVNIC's receiving blocks go with their queues" {
    fake_ena
    for block in 0 1 2 3; do
        echo " $((24 + block)):    9    0   PCI-MSI 6553$block-edge      eth0-ntfy-block.$block"
    done >interrupts
    echo 'cat /proc/irq/*/* | xargs >seen' >load.sh
    factors 'tune: {irq_affinity: {queues: per-cpu, cpus: 0-3}}' <<<'{}'
    run -0 in_network perfexp run matrix.yaml
    equals "$(<seen)" '0 1 0 1 0-63'
}

@test "on Azure the queues of the virtual function are tuned" {
    on_a 'set -e; mount -t tmpfs tmpfs /sys/class/net; cd /sys/class/net
        mkdir -p eth0/device eth0/queues/rx-0 vf1/queues/rx-0; ln -s ../vf1 eth0/lower_vf1
        mkdir -p drivers/hv_netvsc; ln -s ../../drivers/hv_netvsc eth0/device/driver
        echo 0 | tee eth0/queues/rx-0/rps_cpus >vf1/queues/rx-0/rps_cpus'
    local state='cat /sys/class/net/eth0/queues/*/rps_cpus /sys/class/net/vf1/queues/*/rps_cpus | xargs'
    echo "$state >seen" >load.sh
    factors 'tune: {rps: {queues: "0"}}' <<<'{}'
    run -0 in_network perfexp run matrix.yaml
    equals "$(<seen)" '0 1'
    perfexp show --cell '' --script >script.sh
    equals "$(on_a "sh -e script.sh && $state")" '0 1'
}

@test "a network manager without a packet socket does not pass for a running DHCP client" {
    needs dhclient
    printf '#!/bin/sh\n[ "$*" = "-q is-active systemd-networkd" ]\n' >"$SSH_DIR/a/bin/systemctl"
    chmod +x "$SSH_DIR/a/bin/systemctl"
    on_a 'mkdir -p /run/systemd/system; ip addr change 10.9.0.2/24 dev eth0 valid_lft 900 preferred_lft 900'
    echo 'grep -c " 0003 " /proc/net/packet >seen' >load.sh
    factors 'tune: {dhcp_client: {state: running}}' <<<'{}'
    run -0 in_network perfexp run matrix.yaml
    equals "$(<seen)" 1
    has_evidence 'dhcp_client.state|running|applied'
}
