# shellcheck shell=sh disable=SC2154

QDISC_DEFAULT=/proc/sys/net/core/default_qdisc

# Reads the qdiscs of $dev, without their handles and counts, into $qdisc_root and $qdisc_children (one a line).
# $qdisc_handle is 0: for the kernel's default, and $qdisc_leaf the kind that the kernel chose for it.
qdisc_show() {
    qdisc_root='' qdisc_children='' qdisc_handle='' qdisc_leaf=''
    qdisc_lines=$(exec tc qdisc show dev "$dev" 2>/dev/null)
    IFS=$NL
    set -f
    for qdisc_line in $qdisc_lines; do
        unset IFS
        # shellcheck disable=SC2086
        qdisc_note $qdisc_line
    done
    unset IFS
    set +f
}

# qdisc_note qdisc KIND HANDLE root|parent PARENT...
qdisc_note() {
    [ "$1" = qdisc ] && [ $# -ge 4 ] || return 0
    qdisc_kind=$2
    case $2.$4 in
    ingress.* | clsact.*) ;;
    *.root)
        qdisc_handle=$3 qdisc_leaf=${qdisc_leaf:-$2}
        shift 4
        [ "${1-}" != refcnt ] || shift 2
        qdisc_root="$qdisc_kind $*"
        ;;
    *)
        qdisc_leaf=$2
        shift 5
        qdisc_children="$qdisc_children$qdisc_kind $*$NL"
        ;;
    esac
}

# qdisc_report TAG ROOT CHILDREN. An mq is told by its children, and the kernel lists none that is noqueue.
qdisc_report() {
    [ "$qdisc_root" != 'mq ' ] || [ -n "$qdisc_children" ] || qdisc_children=noqueue$NL qdisc_leaf=noqueue
    if [ "$2" = default ] && [ "$qdisc_handle" = 0: ]; then
        say "$1" qdisc.root "default ${qdisc_root%% *}"
    elif [ "$qdisc_root" = 'mq ' ]; then
        say "$1" qdisc.root "mq over $qdisc_leaf"
    else
        # htb counts packets among its options.
        say "$1" qdisc.root "${qdisc_root%% direct_packets_stat*}"
    fi
    [ -n "$3" ] || return 0
    [ -n "$qdisc_children" ] || say "$1" qdisc.children none
    IFS=$NL
    for qdisc_line in $qdisc_children; do
        say "$1" qdisc.children "$qdisc_line"
    done
    unset IFS
}

# qdisc_lacks CHILDREN REASON
qdisc_lacks() {
    say unsupported qdisc.root "$2"
    [ -z "$1" ] || say unsupported qdisc.children "$2"
    return 1
}

# Deleting our root makes the kernel build its default anew, from the sysctl as it is by then. A `sysctl` of the same
# cell is undone only later, so for that moment the sysctl is given the kind that was found.
qdisc_record() {
    tuning_words "$dev"
    qdisc_undo="! tc qdisc show dev $words | grep ' root' | grep -qv ' 0: root' || tc qdisc del dev $words root"
    qdisc_sysctl=
    if [ "$tuning_confined" = no ] && [ -w $QDISC_DEFAULT ]; then
        qdisc_sysctl=$(cat $QDISC_DEFAULT)
        qdisc_undo="echo $qdisc_leaf >$QDISC_DEFAULT$NL{ $qdisc_undo; } && echo $qdisc_sysctl >$QDISC_DEFAULT"
    fi
    tuning_record qdisc.root "$qdisc_undo"
}

# qdisc_set SETTING ARGUMENT...
qdisc_set() {
    qdisc_setting=$1
    shift
    qdisc_error=$(tc qdisc replace dev "$dev" "$@" 2>&1) && return
    case $qdisc_error in
    *'kind is unknown'* | *'not supported'*) say unsupported "$qdisc_setting" "$dev cannot have it: $qdisc_error" ;;
    *) say failed "$qdisc_setting" "tc refused it: $qdisc_error" ;;
    esac
    return 1
}

# tc cannot attach noqueue to a queue, but a new mq gives its queues the kernel's default.
qdisc_set_noqueue() {
    [ -n "$qdisc_sysctl" ] || qdisc_lacks yes "this needs net.core.default_qdisc, which is host-wide; use \`root: noqueue\`" ||
        return
    echo noqueue >$QDISC_DEFAULT && qdisc_set qdisc.root root handle 1: mq
    echo "$qdisc_sysctl" >$QDISC_DEFAULT
}

# qdisc_apply INTERFACE ROOT CHILDREN
qdisc_apply() {
    tuning_needs qdisc.root tc && tuning_queue_interface qdisc.root "$1" || return
    qdisc_show
    qdisc_report old "$2" "$3"
    [ "$qdisc_handle" = 0: ] ||
        qdisc_lacks "$3" "$dev has a qdisc that someone set up, which could not be put back; remove it first" || return
    case $2 in
    default) return ;;
    mq) [ -d "/sys/class/net/$dev/queues/tx-1" ] || qdisc_lacks "$3" "mq needs several transmit queues, and $dev has one" || return ;;
    "${qdisc_root%% *}") return ;;
    esac
    qdisc_record || return
    [ "$3" != noqueue ] || { qdisc_set_noqueue; return; }
    # shellcheck disable=SC2086 # only plain words pass the matrix's check
    qdisc_set qdisc.root root handle 1: $2 && [ -n "$3" ] || return
    for qdisc_queue in "/sys/class/net/$dev"/queues/tx-*; do
        # shellcheck disable=SC2086
        qdisc_set qdisc.children parent "1:$(printf %x $((${qdisc_queue##*-} + 1)))" $3 || return
    done
}

qdisc_read() {
    tuning_queue_interface qdisc.root "$1" || return
    qdisc_show
    qdisc_report "$now" "$2" "$3"
}
