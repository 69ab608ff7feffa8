# shellcheck shell=sh
# Run once after logging in: makes the folders and prints a line NAME=VALUE for each thing that perfexp needs to know.
# $work, $cache and $address are empty unless the test bed has set them.

word_after() {
    sed -n "s/.* $1 \\([^ ]*\\).*/\\1/p" | head -n 1
}

# `ip route get` only asks the kernel, and sends nothing.
default_address() {
    for family in -4 -6; do
        route=$(ip $family route show default | head -n 1)
        [ -n "$route" ] || continue
        found=$(echo "$route" | word_after src)
        device=$(echo "$route" | word_after dev)
        if [ -z "$found" ] && [ $family = -4 ]; then
            found=$(ip route get "$(echo "$route" | word_after via)" dev "$device" | word_after src)
        fi
        [ -n "$found" ] || found=$(ip $family -o address show dev "$device" scope global | word_after 'inet6*')
        [ -z "$found" ] || { echo "${found%/*}" && return; }
    done
    # With no default route, or no ip, the address at which SSH arrived is the best that is known.
    echo "$SSH_CONNECTION" | cut -d ' ' -f 3
}

# Machines may share a home folder, so the name of the machine is part of the path.
read -r machine </proc/sys/kernel/hostname
: "${work:=${XDG_STATE_HOME:-$HOME/.local/state}/perfexp/$machine}"
: "${cache:=${XDG_CACHE_HOME:-$HOME/.cache}/perfexp}"
[ -d "$work" ] && [ -d "$cache" ] || mkdir -p "$work" "$cache" || return
read -r boot_id </proc/sys/kernel/random/boot_id
printf '%s\n' "work=$work" "cache=$cache" "boot_id=$boot_id" "network=$(readlink /proc/$$/ns/net)" \
    "address=${address:-$(default_address 2>/dev/null)}"
while read -r name value rest; do
    case $name in
    Uid:) echo "uid=$value" ;;
    Cpus_allowed_list:) echo "allowed=$value" ;;
    esac
done </proc/$$/status
read -r online rest </sys/devices/system/cpu/online
echo "online=$online"
