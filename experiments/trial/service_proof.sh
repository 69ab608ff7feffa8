# shellcheck shell=sh
# The host's side of service_proof.h.

# proof_listeners PORT: the inodes of the sockets that listen on it. The kernel lists listeners first, and reading
# on would walk every connection. With few connections it walks its whole table for each file, which takes
# milliseconds, so both are read at once.
proof_listeners() (
    for proof_entry in "${proof_net:-/proc/net}/tcp" "${proof_net:-/proc/net}/tcp6"; do
        [ -r "$proof_entry" ] || continue
        awk -v port="$1" 'NR > 1 && $4 != "0A" { exit }
            NR > 1 && substr($2, length($2) - 4) == sprintf(":%04X", port) { print $10 }' "$proof_entry" &
    done
    wait
)

# proof_port_free PORT: fails if something listens there, and says what if it can.
proof_port_free() {
    [ -n "$(proof_listeners "$1")" ] || return 0
    ss -Hltnp "sport = :$1" 2>/dev/null | sed -n 's/.*users:(("\([^"]*\)",pid=\([0-9]*\).*/\1, pid \2/p' | head -n 1
    return 1
}

# proof_serving PORT PID...: sets proof_pids to those that hold the port's listeners, or to all if none can be seen to.
# Fails if a listener is certainly another program's.
proof_serving() {
    proof_inodes=$(proof_listeners "$1")
    shift
    proof_pids='' proof_held='' proof_hidden=''
    for proof_pid; do
        [ -d "/proc/$proof_pid" ] || continue
        [ -r "/proc/$proof_pid/fd" ] || proof_hidden=yes
        proof_open=$(ls -l "/proc/$proof_pid/fd" 2>/dev/null)
        proof_before=$proof_held
        for proof_entry in $proof_inodes; do
            case $proof_open in *"socket:[$proof_entry]"*) proof_held="$proof_held $proof_entry " ;; esac
        done
        [ "$proof_held" = "$proof_before" ] || proof_pids="$proof_pids $proof_pid"
    done
    [ -n "$proof_pids" ] || proof_pids=$*
    for proof_entry in $proof_inodes; do
        case $proof_held in *" $proof_entry "*) ;; *) [ -n "$proof_hidden" ] || return 1 ;; esac
    done
}

# proof_mapped LIBRARY: prints the file that stands for it in the memory map of each of proof_pids, and fails if one
# lacks it. A bare name is a link to a file with a longer version, such as libmimalloc.so.2.0.
proof_mapped() {
    case $1 in
    */*) proof_file=$(readlink -f "$1") || return ;;
    *) proof_file=/$1 ;;
    esac
    proof_line=''
    for proof_pid in $proof_pids; do
        [ -d "/proc/$proof_pid" ] || continue
        proof_line=$(grep -F -m 1 -e "$proof_file" "/proc/$proof_pid/maps") || return
    done
    [ -n "$proof_line" ] && printf '/%s\n' "${proof_line#*/}"
}

# proof_cpus PID...: the CPUs on which their threads may run, one list a line. io_uring's workers are the kernel's.
proof_cpus() {
    for proof_pid; do
        grep -hs -e ^Name: -e ^Cpus_allowed_list: "/proc/$proof_pid"/task/*/status
    done | awk '$1 == "Name:" { own = $2 !~ /^iou-/; next } own && !seen[$2]++ { print $2 }'
}

# proof_user NAME: prints the account of proof_pids, and fails at one that has another.
proof_user() (
    wanted=$(id -u "$1") || exit
    for pid in $proof_pids; do
        uid=$(awk '/^Uid:/ { print $3 }' "/proc/$pid/status" 2>/dev/null) || continue
        [ "$uid" = "$wanted" ] || { id -nu "$uid" 2>/dev/null || echo "$uid"; exit 1; }
    done
    printf '%s\n' "$1"
)
