# shellcheck shell=sh disable=SC2016
# The host's side of counters.h. It runs while the server is measured, so a sample is one awk, and the rest is builtins.
# sample.c reads what it prints.

# Its arguments are described at counters_sample. mawk ends at a failed read, as of a process that has just gone, so
# the processes come last, and a role is printed only when it is whole.
counters_program='
function first(file) {
    n = (getline line <file) > 0 ? split(line, f) : 0
    close(file)
    return n
}
function row(file) {
    if ((getline line <file) > 0) {
        if (file ~ /dev$/)
            sub(/:/, " ", line)
        n = split(line, f)
        return 1
    }
    close(file)
    return 0
}
function read_interrupts(   cpu, cpus, i) {
    while (row("/proc/interrupts"))
        if (!cpus)
            for (cpus = 0; cpus < n; cpus++)
                cpu[cpus + 2] = tolower(f[cpus + 1])
        else if (n > cpus && f[1] !~ /^(ERR|MIS|Err):/)
            for (i in cpu)
                interrupts[cpu[i]] += f[i]
}
function read_cpus() {
    while ((getline line <("/proc/stat")) > 0) {
        split(substr(line, 1, 240), f)
        if (f[1] ~ /^cpu[0-9]/)
            print f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8], f[9], f[1] in interrupts ? sprintf("%.0f", interrupts[f[1]]) : ""
        else if (f[1] == "ctxt" || f[1] == "intr")
            total[f[1] == "ctxt" ? "context_switches" : "interrupts"] = f[2]
    }
    while (row("/proc/vmstat"))
        if (f[1] == "pgfault" || f[1] == "pgmajfault")
            total[f[1] == "pgfault" ? "page_faults" : "major_faults"] = f[2]
}
# A bond, a bridge or a VLAN would count the packets of its device again.
function read_interfaces(   name, lines, real, any) {
    while (row("/proc/net/dev"))
        if (n > 16) {
            lines[name = f[1]] = line
            any += real[name] = first("/sys/class/net/" name "/device/uevent") > 0
        }
    for (name in lines)
        if (real[name] || !any || name == "lo") {
            split(lines[name], f)
            total["bytes_in"] += f[2]; total["packets_in"] += f[3]
            total["bytes_out"] += f[10]; total["packets_out"] += f[11]
            total["drops"] += f[5] + f[13]
        }
}
function read_protocols(file,   names, i) {
    while ((getline line <file) > 0)
        if (line ~ /^(Tcp|TcpExt|Udp): [A-Z]/)
            split(line, names)
        else if (line ~ /^(Tcp|TcpExt|Udp):/)
            for (i = split(line, f); i > 1; i--)
                if (names[i] in wanted)
                    total[wanted[names[i]]] += f[i]
}
function read_disks() {
    while (row("/proc/diskstats"))
        if (f[3] ~ /^((sd|vd|xvd|hd|dasd)[a-z]+|nvme[0-9]+n[0-9]+|(mmcblk|rbd|nbd|pmem)[0-9]+)$/) {
            total["disk_read_bytes"] += 512 * f[6]; total["disk_write_bytes"] += 512 * f[10]
            total["disk_operations"] += f[4] + f[8]; total["disk_wait_ms"] += f[7] + f[11]
            print "disk", f[13]
        }
}
function throttled_us(process,   file, value) {
    while (row(process "/cgroup"))
        if (sub(/^[0-9]+:([^:]*,)?cpu(,[^:]*)?:/, "", line))
            file = "/cpu" line
        else if (sub(/^0::/, "", line) && file == "")
            file = line
    while (row("/sys/fs/cgroup" file "/cpu.stat"))
        if (f[1] == "throttled_usec" || f[1] == "throttled_time")
            value = sprintf("%.0f", f[2] / (f[1] == "throttled_time" ? 1000 : 1))
    return value
}
# Parents come first. A child that has gone by its turn may or may not be in its parent, so all are read again.
function read_role(name, from, to,   i, text, ticks, faults, major, last) {
    for (i = from; i < to; i++)
        if (ARGV[i] ~ /\/task\//) {
            if (first(ARGV[i] "/schedstat") == 3 && f[3] > 0)
                text = text "\nthread " substr(ARGV[i], match(ARGV[i], /[0-9]+$/)) " " line
        } else if (ARGV[i] == "unknown") {
            return
        } else if (ARGV[i] != "") {
            if (!first(ARGV[i] "/stat") || !sub(/^.*\) /, "", line) || split(line, f) < 15 || f[1] == "X") {
                ARGV[i] = ""
                return read_role(name, from, to)
            }
            ticks += f[12] + f[13] + f[14] + f[15]; faults += f[8] + f[9]; major += f[10] + f[11]
            last = ARGV[i]
        }
    if (ARGV[from] != "")
        printf "role %s %.0f %.0f %.0f %s%s\n", name, ticks, faults + major, major, throttled_us(last), text
}
BEGIN {
    wanted["RetransSegs"] = "retransmits"; wanted["ListenOverflows"] = "listen_overflows"
    wanted["TCPBacklogDrop"] = wanted["TCPRcvQDrop"] = wanted["RcvbufErrors"] = "drops"
    first("/proc/uptime")
    print "sample", f[1]
    if (shared)
        read_interrupts()
    read_cpus(); read_interfaces(); read_protocols("/proc/net/snmp"); read_protocols("/proc/net/netstat"); read_disks()
    for (i = split(pressure ? "cpu memory io" : "", kinds); i > 0; i--)
        if (first("/proc/pressure/" kinds[i]))
            total[kinds[i] "_pressure_pct"] = substr(f[5], 7)
    for (name in total)
        printf "%s %.0f\n", name, total[name]
    for (from = 1; from < ARGC; from = to) {
        for (to = from + 1; to < ARGC && ARGV[to] !~ /^[0-9]/; to++)
            continue
        read_role(ARGV[from], from + 1, to)
    }
}'

# counters_walk MAX PID: adds the folders of that process, its descendants and their threads to $counters_words.
counters_walk() {
    counters_left=$1
    shift
    [ -e "/proc/$1/task/$1/children" ] || counters_left=0
    while [ $# != 0 ]; do
        counters_words="$counters_words /proc/$1"
        for counters_task in "/proc/$1"/task/*; do
            [ $((counters_left -= 1)) -ge 0 ] || { counters_words="$counters_words unknown" && return; }
            counters_words="$counters_words $counters_task" counters_line=
            read -r counters_line <"$counters_task/children"
            # shellcheck disable=SC2086
            set -- "$@" $counters_line
        done
        shift
    done
}

# counters_sample SHARED MAX [ROLE:PID]...: the machine's counters, and those of each role's processes, which are PID
# and its descendants, unless they have more than MAX threads. SHARED is 1 to count interrupts for each CPU.
# ROLE:in:PID stands for the command that the shell PID is running; $counters_runs starts the name of its file.
counters_sample() {
    counters_shared=$1 counters_max=$2 counters_words='' counters_pressure=1
    shift 2
    read -r _ <"/proc/pressure/cpu" || counters_pressure=0
    for counters_role; do
        process_pid=${counters_role##*:}
        case $counters_role in *:in:*) process_root_in "${counters_runs-}$process_pid" || continue ;; esac
        counters_words="$counters_words ${counters_role%%:*}"
        counters_walk "$counters_max" "$process_pid"
    done
    # shellcheck disable=SC2086
    LC_ALL=C awk -v shared="$counters_shared" -v pressure=$counters_pressure \
        "$counters_program" $counters_words || :
} 2>/dev/null

# Sets $counters_now to the hundredths of a second since the boot.
counters_clock() {
    read -r counters_now _ </proc/uptime
    counters_now=$((${counters_now%.*} * 100 + 1${counters_now#*.} - 100))
}

# counters_follow FILE ARGUMENT...: until counters_collect, or the end of this shell, adds a sample to FILE just before
# each second ends; at its very end a load would have gone. After 128 seconds it takes every second one, and so on.
counters_follow() {
    counters_file=$1
    shift
    counters_clock
    (
        trap 'kill $! 2>/dev/null; exit' TERM
        due=$((counters_now - 5)) second=0 stride=1
        while [ -e /proc/$$ ]; do
            counters_clock
            left=$(((due += 100) - counters_now))
            [ $left -le 0 ] || { sleep $((left / 100)).$((left / 10 % 10))$((left % 10)) & wait $!; }
            [ $(((second += 1) % stride)) != 0 ] || [ $left -le 0 ] || counters_sample "$@"
            [ $second != $((128 * stride)) ] || stride=$((2 * stride))
        done
    ) >"$counters_file" 2>/dev/null &
    echo $! >"$counters_file.pid"
}

# counters_collect FILE: stops that, and prints the samples.
counters_collect() {
    counters_pid=
    read -r counters_pid <"$1.pid"
    [ -z "$counters_pid" ] || { kill "$counters_pid" && wait "$counters_pid"; }
    true >"$1.pid"
    [ -z "$counters_pid" ] || [ ! -s "$1" ] || cat "$1"
} 2>/dev/null

# counters_allowances: how often EC2 has throttled the network.
counters_allowances() {
    for counters_entry in /sys/bus/pci/drivers/ena/*/net/*; do
        [ -e "$counters_entry" ] || continue
        ethtool -S "${counters_entry##*/}" 2>/dev/null | sed -n 's/^ *\([a-z_]*_allowance_exceeded\): */allowance \1 /p'
    done
}
