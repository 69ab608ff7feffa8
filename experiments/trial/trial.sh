# shellcheck shell=sh
# What a trial asks of a host. Every fork costs about a millisecond of every trial, hence the builtins.

# trial_empty FOLDER: leaves it there and empty.
trial_empty() {
    for trial_entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
        if [ -e "$trial_entry" ] || [ -L "$trial_entry" ]; then
            rm -rf "$1" 2>/dev/null || { chmod -R u+rwx "$1" && rm -rf "$1"; } || return
            break
        fi
    done
    [ -d "$1" ] || mkdir "$1" # its parent may have gone with the journal's replay, and must stay gone
}

# trial_counters [ROOT]: each CPU's times, and how often EC2 has throttled the network.
trial_counters() {
    # The line after the last CPU's lists every interrupt, and the shell reads a byte at a time.
    { read -r trial_last <"${1:-}/sys/devices/system/cpu/online"; } 2>/dev/null || trial_last=none
    while read -r trial_line; do
        case $trial_line in
        "cpu${trial_last##*[,-]} "*) printf '%s\n' "$trial_line" && break ;;
        cpu*) printf '%s\n' "$trial_line" ;;
        *) break ;;
        esac
    done <"${1:-}/proc/stat"
    for trial_entry in "${1:-}"/sys/bus/pci/drivers/ena/*/net/*; do
        [ -e "$trial_entry" ] || continue
        ethtool -S "${trial_entry##*/}" 2>/dev/null | sed -n 's/^ *\([a-z_]*_allowance_exceeded\): */allowance \1 /p'
    done
}

# trial_listeners PORT: the inodes of the sockets that listen on it. The kernel lists listeners first, and reading
# on would walk every connection.
trial_listeners() {
    for trial_entry in "${trial_net:-/proc/net}/tcp" "${trial_net:-/proc/net}/tcp6"; do
        [ -r "$trial_entry" ] || continue
        awk -v port="$1" 'NR > 1 && $4 != "0A" { exit }
            NR > 1 && substr($2, length($2) - 4) == sprintf(":%04X", port) { print $10 }' "$trial_entry"
    done
}

# trial_port_free PORT: fails if something listens there, and says what if it can.
trial_port_free() {
    [ -n "$(trial_listeners "$1")" ] || return 0
    ss -Hltnp "sport = :$1" 2>/dev/null | sed -n 's/.*users:(("\([^"]*\)",pid=\([0-9]*\).*/\1, pid \2/p' | head -n 1
    return 1
}

# trial_serving PORT PID...: sets trial_pids to those that hold the port's listeners, or to all if none can be seen to.
# Fails if a listener is certainly another program's.
trial_serving() {
    trial_inodes=$(trial_listeners "$1")
    shift
    trial_pids='' trial_held='' trial_hidden=''
    for trial_pid; do
        [ -d "/proc/$trial_pid" ] || continue
        [ -r "/proc/$trial_pid/fd" ] || trial_hidden=yes
        trial_open=$(ls -l "/proc/$trial_pid/fd" 2>/dev/null)
        trial_before=$trial_held
        for trial_entry in $trial_inodes; do
            case $trial_open in *"socket:[$trial_entry]"*) trial_held="$trial_held $trial_entry " ;; esac
        done
        [ "$trial_held" = "$trial_before" ] || trial_pids="$trial_pids $trial_pid"
    done
    [ -n "$trial_pids" ] || trial_pids=$*
    for trial_entry in $trial_inodes; do
        case $trial_held in *" $trial_entry "*) ;; *) [ -n "$trial_hidden" ] || return 1 ;; esac
    done
}

# trial_mapped LIBRARY: prints the file that stands for it in the memory map of each of trial_pids, and fails if one
# lacks it. A bare name is a link to a file with a longer version, such as libmimalloc.so.2.0.
trial_mapped() {
    case $1 in
    */*) trial_file=$(readlink -f "$1") || return ;;
    *) trial_file=/$1 ;;
    esac
    trial_line=''
    for trial_pid in $trial_pids; do
        [ -d "/proc/$trial_pid" ] || continue
        trial_line=$(grep -F -m 1 -e "$trial_file" "/proc/$trial_pid/maps") || return
    done
    [ -n "$trial_line" ] && printf '/%s\n' "${trial_line#*/}"
}

# trial_cpus: the CPUs on which each of trial_pids may run, one list a line.
trial_cpus() {
    for trial_pid in $trial_pids; do
        sed -n 's/^Cpus_allowed_list:[[:space:]]*//p' "/proc/$trial_pid/status" 2>/dev/null || :
    done
}
