# shellcheck shell=sh disable=SC2154,SC2016

# Finds what speaks DHCP on $dev: $dhcp_pids, clients that name it in their arguments, or else $dhcp_unit, a manager.
dhcp_find() {
    dhcp_pids='' dhcp_unit='' dhcp_net=$(readlink /proc/self/ns/net)
    # shellcheck disable=SC2013
    for dhcp_pid in $(grep -lsxE 'dhclient|udhcpc' /proc/[0-9]*/comm); do
        dhcp_pid=${dhcp_pid%/comm}
        [ "$(readlink "$dhcp_pid/ns/net")" != "$dhcp_net" ] || ! grep -qszxF "$dev" "$dhcp_pid/cmdline" ||
            grep -qszx -e -6 "$dhcp_pid/cmdline" || dhcp_pids="$dhcp_pids ${dhcp_pid#/proc/}"
    done
    dhcp_leased=$(ip -o -4 addr show dev "$dev" dynamic)
    [ -n "$dhcp_leased" ] && [ -d /run/systemd/system ] || return 0
    for dhcp_each in NetworkManager dhcpcd systemd-networkd; do
        ! systemctl -q is-active $dhcp_each || { dhcp_unit=$dhcp_each && return; }
    done
}

# Whether a socket for all protocols is bound to $dev or to every interface.
dhcp_is_tapped() {
    read -r dhcp_index <"/sys/class/net/$dev/ifindex"
    grep -qsE "^[^ ]+ +[0-9]+ +[0-9]+ +0003 +($dhcp_index|0) " /proc/net/packet
}

dhcp_show() {
    dhcp_find
    if [ -n "$dhcp_pids$dhcp_unit" ]; then
        dhcp_state=running
        # That socket is the whole cost of a client, and systemd-networkd has none.
        dhcp_is_tapped || dhcp_state='running, but with no packet socket for all protocols'
    elif [ -n "$dhcp_leased" ]; then
        dhcp_state='stopped, but the address will expire'
    elif dhcp_is_tapped; then
        dhcp_state='stopped, but something else has a packet socket'
    else
        dhcp_state=stopped
    fi
}

# dhcp_pin SETTING [dev NAME]: makes leased addresses last for ever.
dhcp_pin() {
    dhcp_setting=$1
    shift
    # shellcheck disable=SC2046
    set -- $(ip -o -4 addr show "$@" dynamic | awk '{ sub(/sec/, "", $(NF - 2)); print $2, $4, $(NF - 2) }')
    while [ $# -ge 3 ]; do
        tuning_words "$2" dev "$1"
        tuning_record "$dhcp_setting" "ip addr change $words valid_lft $3 preferred_lft $3" &&
            tuning_try "$dhcp_setting" ip addr change "$2" dev "$1" valid_lft forever preferred_lft forever || return
        shift 3
    done
}

# dhcp_stop_client SETTING PID. Any gentler end may run a script that takes the address away.
dhcp_stop_client() {
    dhcp_command=$(tr '\0' '\n' <"/proc/$2/cmdline")
    dhcp_setting=$1 dhcp_pid=$2 dhcp_started=$(cut -d ' ' -f 22 "/proc/$2/stat") IFS=$NL
    set -f
    # shellcheck disable=SC2086
    tuning_words $dhcp_command
    set +f
    unset IFS
    tuning_record "$dhcp_setting" "[ \"\$(cut -d ' ' -f 22 /proc/$dhcp_pid/stat 2>/dev/null)\" = $dhcp_started ] &&
    [ -e /proc/$dhcp_pid/exe ] || { (cd / && exec setsid $words </dev/null >/dev/null 2>&1 &) && sleep 1; }" || return
    kill -s KILL "$dhcp_pid"
    process_pauses=0
    while [ -e "/proc/$dhcp_pid/exe" ] && [ "$process_pauses" -lt 70 ]; do
        process_pause
    done
}

# dhcp_stop_manager SETTING: it takes the addresses and routes of all its interfaces with it, so they are put back.
dhcp_stop_manager() {
    dhcp_pin "$1" && ip -4 addr save >"$journal/addresses" && ip -4 route save table all >"$journal/routes" || return
    dhcp_units=$dhcp_unit
    ! systemctl -q is-active "$dhcp_unit.socket" || dhcp_units="$dhcp_unit.socket $dhcp_unit"
    # Once started, it may drop the address until it has a lease again, which the next trial must not run into.
    tuning_words "$dev"
    tuning_record "$1" "systemctl reset-failed $dhcp_units 2>/dev/null; systemctl start $dhcp_units &&
    for second in \$(seq 60); do [ -z \"\$(ip -4 addr show dev $words dynamic)\" ] || break; sleep 1; done" || return
    # shellcheck disable=SC2086
    tuning_try "$1" systemctl stop $dhcp_units
    ip addr restore <"$journal/addresses" >/dev/null 2>&1
    ip route restore <"$journal/routes" >/dev/null 2>&1
}

# dhcp_start SETTING: a client whose script does nothing has the cost of one, and cannot touch the addresses.
dhcp_start() {
    tuning_needs "$1" dhclient || return
    journal_read token
    dhcp_id=${journal_line%?}
    tuning_words "$journal/library.sh"
    tuning_record "$1" ". $words && process_end $dhcp_id" || return
    (process_tag "$dhcp_id" && cd / && exec setsid dhclient -4 -d --no-pid -sf /bin/true -lf /dev/null "$dev" \
        </dev/null >/dev/null 2>&1 &)
    process_pauses=0
    until dhcp_is_tapped || [ "$process_pauses" -ge 120 ]; do
        process_pause
    done
}

# dhcp_apply SETTING INTERFACE STATE
dhcp_apply() {
    tuning_interface "$1" "$2" || return
    dhcp_show
    say old "$1" "$dhcp_state"
    if [ "$3" = running ]; then
        [ "$dhcp_state" = running ] || dhcp_start "$1"
        return
    fi
    if [ -n "$dhcp_unit" ] && { [ -z "$dhcp_pids" ] || [ "$dhcp_unit" = NetworkManager ]; }; then
        dhcp_stop_manager "$1"
    else
        dhcp_pin "$1" dev "$dev"
    fi || return
    for dhcp_each in $dhcp_pids; do
        [ ! -e "/proc/$dhcp_each/exe" ] || dhcp_stop_client "$1" "$dhcp_each"
    done
}

dhcp_read() {
    tuning_interface "$1" "$2" || return
    dhcp_show
    [ "${dhcp_state%%,*}" = running ] || [ -n "$(ip -o -4 addr show dev "$dev")" ] || dhcp_state='stopped, with no address left'
    say "$now" "$1" "$dhcp_state"
}
