#!/bin/sh
# Red Hat's boot tools, by the name that it is called by, for a host of sshd_start_network whose /proc/cmdline and boot
# id are bound to the files in /boot. /boot/entries has a line "TITLE ARGUMENTS" for each entry; the default is
# the saved one, or else the first. With /boot/newest-first, a new entry goes before the others.
cd /boot || exit
saved=$(sed -n 's/^saved_entry=//p' grub2/grubenv)
case ${0##*/}:$1 in
grubby:--default-title) { grep "^$saved " entries || cat entries; } | sed -n '1s/ .*//p' ;;
grubby:--info=ALL) awk '{ print "index=" NR - 1; print "title=\"" $1 "\"" }' entries ;;
grubby:--remove-kernel=*) sed -i "$((${1#*=} + 1))d" entries ;;
grubby:--add-kernel=*)
    for word; do
        case $word in --args=*) echo "perfexp ${word#*=}" >>entries ;; esac
    done
    [ ! -e newest-first ] || sort -r -o entries entries
    ;;
grub2-reboot:*) echo "next_entry=$1" >>grub2/grubenv ;;
grub2-editenv:*)
    sed -i "/^${3%%=*}=/d" grub2/grubenv
    [ "$2" = unset ] || echo "$3" >>grub2/grubenv
    ;;
grub2-probe:*) ;;
systemctl:reboot | reboot:*)
    title=$(sed -n 's/^next_entry=//p' grub2/grubenv)
    sed -i '/^next_entry=/d' grub2/grubenv
    sed -n "s/^${title:-own} //p" entries | tee -a boots >cmdline
    # Ends every process of this host but sshd, which takes no login meanwhile. The pid namespace is the test's own.
    own=$(readlink /proc/$$/ns/net) listener=''
    for each in /proc/[0-9]*; do
        [ "$(readlink "$each/ns/net")" != "$own" ] || ! grep -qs listener "$each/cmdline" || listener=${each#/proc/}
    done
    kill -s STOP "$listener"
    # shellcheck disable=SC2016
    setsid sh -c 'sleep 0.3
        for each in /proc/[0-9]*; do
            [ "$(readlink "$each/ns/net")" = "$1" ] && [ "$each" != /proc/$$ ] &&
                ! grep -qs sshd "$each/cmdline" && kill -s KILL "${each#/proc/}"
        done
        [ -f dead ] || cat /proc/sys/kernel/random/uuid >boot_id
        kill -s CONT "$2"' sh "$own" "$listener" </dev/null >/dev/null 2>&1 7<&- 8>&- 9>&- &
    ;;
*) exit 1 ;;
esac
