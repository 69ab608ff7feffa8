# shellcheck shell=sh disable=SC2154
# The files of an interface's queues and of their interrupts, for files.sh. They are looked up afresh each time, since
# a change of channels makes new ones.

# queues_add SETTING QUEUE|all NUMBER PATH VALUE...: gives queue NUMBER its value, if it is the queue asked for.
queues_add() {
    [ "$2" = all ] || [ "$2" = "$3" ] || return 0
    queues_setting=$1 queues_path=$4 queues_found=yes
    shift $((4 + $3 % ($# - 4)))
    files_add "$queues_setting" "$queues_path" "$1"
}

# queues_sysfs tx|rx FILE SETTING INTERFACE QUEUE|all VALUE...
queues_sysfs() {
    queues_side=$1 queues_file=$2 queues_name=$3 queues_asked=$5 queues_found='' queues_number=0
    tuning_queue_interface "$3" "$4" || return
    shift 5
    if [ "$queues_side" = tx ] && [ ! -d "/sys/class/net/$dev/queues/tx-1" ]; then
        say unsupported "$queues_name" "$dev has only one transmit queue, so there is none to choose"
        return
    fi
    while [ -d "/sys/class/net/$dev/queues/$queues_side-$queues_number" ]; do
        queues_add "$queues_name" "$queues_asked" $queues_number \
            "/sys/class/net/$dev/queues/$queues_side-$queues_number/$queues_file" "$@"
        queues_number=$((queues_number + 1))
    done
    [ -n "$queues_found" ] || say unsupported "$queues_name" "$dev has no queue $queues_asked; it has $queues_number, from 0"
}

# Prints "QUEUE:IRQ" for each interrupt that serves a queue of $dev. Drivers name them after the interface
# (eth0-Tx-Rx-0), the virtio device (virtio1-input.0) or themselves (mlx5_comp0@pci:...), always with the queue's
# number last. Interrupts for management (ena-mgmnt, virtio1-config, mlx5_async0) are left out. gVNIC
# numbers its N notify blocks instead: the first half send, and block N/2 + i receives for queue i.
queues_interrupts() {
    queues_device=$(readlink "/sys/class/net/$dev/device") || :
    queues_own=
    for queues_path in "/sys/class/net/$dev"/device/msi_irqs/*; do
        queues_own="$queues_own ${queues_path##*/}:"
    done
    awk -v dev="$dev" -v device="${queues_device##*/}" -v own="$queues_own" '{
        name = $NF
        sub(/@.*/, "", name)
        if (!match(name, /[0-9]+$/) || name == dev) next
        queue = substr(name, RSTART)
        if (index("-" name, "-" dev "-") || (device != "" && index(name, device "-") == 1) ||
            (index(own, " " $1) && tolower(name) ~ /comp|queue|ntfy|rx|tx/)) {
            queues[++count] = queue + 0
            irqs[count] = $1 + 0
            blocks += name ~ /ntfy-bl/
        }
    }
    END { for (i = 1; i <= count; i++) print (blocks > 1 ? queues[i] % int(blocks / 2) : queues[i]) ":" irqs[i] }' /proc/interrupts
}

# queues_irqs SETTING INTERFACE QUEUE|all VALUE...
queues_irqs() {
    queues_name=$1 queues_asked=$3 queues_found=
    tuning_queue_interface "$1" "$2" || return
    shift 3
    for queues_pair in $(queues_interrupts); do
        queues_add "$queues_name" "$queues_asked" "${queues_pair%:*}" "/proc/irq/${queues_pair#*:}/smp_affinity_list" "$@"
    done
    [ -n "$queues_found" ] || say unsupported "$queues_name" "/proc/interrupts shows no interrupt for such a queue of $dev"
}
