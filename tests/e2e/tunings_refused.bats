# What is said of tunings before any host is touched.
# shellcheck disable=SC2016
load ../support/common

# plan_of TESTBED TUNE
plan_of() {
    printf '%s\n' 'name: refused' "testbed: $1" 'factors:' "  one: {tune: $2}" >matrix.yaml
    perfexp plan matrix.yaml
}

@test "the lab refuses host-wide knobs by name, all at once" {
    run -2 plan_of lab '{sysctl: {vm.swappiness: 1, net.core.busy_poll: 1, net.core.somaxconn: 1}, thp: {enabled: never},
        kernel_args: {quiet: absent}, file: {/sys/kernel/mm/ksm/run: 1}, service: {cron: stopped}}'
    for name in sysctl.vm.swappiness sysctl.net.core.busy_poll thp.enabled kernel_args.quiet \
        file./sys/kernel/mm/ksm/run service.cron; do
        contains "$output" "'$name' is host-wide"
    done
    contains "$output" 'matrix.yaml:4:25: '
    lacks "$output" somaxconn
}

@test "reboots and losses of security need the test bed's consent" {
    local tune='{kernel_args: {mitigations: off}, audit: {rules: {"never,task": present}}, sysctl: {kernel.kptr_restrict: 0}}'
    run -2 plan_of '{server: {ssh: nowhere}}' "$tune"
    contains "$output" "'kernel_args.mitigations' needs a reboot"
    run -2 plan_of '{server: {ssh: nowhere}, allow: [reboot]}' "$tune"
    equals "$(grep -c 'allow: \[insecure\]' <<<"$output")" 3
    run -0 plan_of '{server: {ssh: nowhere}, allow: [reboot, insecure]}' "$tune"
}

@test "one-way knobs and mistakes are refused with their cure" {
    local tune expected
    while IFS='|' read -r tune expected; do
        run -2 plan_of vm "{$tune}"
        contains "$output" "$expected"
    done <<'END'
sysctl: {kernel.modules_disabled: 1}|cannot be set back
sysctl: {kernel/unprivileged_bpf_disabled: 0x1}|cannot be set back
sysctl: {vm.drop_caches: 3}|is an action
sysctl: {net/../vm/swappiness: 1}|is not the name of a sysctl
sysctl: {"net.//.vm.swappiness": 1}|is not the name of a sysctl
sysctl: {net.core.somaxconn: "1\n2"}|holds a line break
file: {/etc/hosts: x}|not a plain path under /sys or /proc
file: {/sys/../etc/hosts: x}|not a plain path
file: {/proc/sys/vm/swappiness: 1}|is a sysctl
file: {/sys/devices/system/cpu/smt/control: forceoff}|could not be set back
nftables: {t: "} flush ruleset table u {"}|do not pair up
nftables: {t: "table ip u { }"}|another table
nftables: {"ip\nguard": empty}|not the name of a table
nftables: {"ip\tguard": empty}|not the name of a table
iptables: {filter: "*nat"}|no chain or rule of the table filter
kernel_args: {mitigation: off}|did you mean 'mitigations'
kernel_args: {"pti=off": present}|holds its value
qdisc: {root: "fq; reboot"}|is not a qdisc
qdisc: {root: fq, children: pfifo}|add `root: mq`
xps: {queues: some}|no choice of CPUs
irq_affinity: {queues: off}|no choice of CPUs
module: {"a b": loaded}|not the name of a kernel module
audit: {rules: {"-D": present}}|is not an audit rule
END
}

@test "tunings lists every kind, with an example that passes the checks" {
    needs python3
    run -0 perfexp tunings
    contains "$output" 'Scope: host. Risk: '
    local kinds kind
    kinds=$(perfexp tunings --format json | python3 -c 'import json, sys; print(*(k["kind"] for k in json.load(sys.stdin)["kinds"]))')
    equals "$(wc -w <<<"$kinds")" 17
    printf '%s\n' 'name: examples' 'testbed: vm' 'tune:' >matrix.yaml
    for kind in $kinds; do
        perfexp tunings "$kind" | sed '1,/^  tune:/d' >>matrix.yaml
    done
    run -0 perfexp plan matrix.yaml
    run -2 perfexp tunings sysclt
    contains "$output" "did you mean 'sysctl'"
}

@test "tunings offers off for the queues that take it, and for no others" {
    contains "$(perfexp tunings xps)" 'all, off, one list'
    contains "$(perfexp tunings rps)" 'all, off, one list'
    contains "$(perfexp tunings irq_affinity)" 'all, one list'
}
