# shellcheck shell=sh

# sysctl_keep_interfaces SETTING ipv4|ipv6 KNOB: "all" and "default" spread to the interfaces, so they are saved last,
# to be set back first.
sysctl_keep_interfaces() {
    for sysctl_path in "/proc/sys/net/$2"/conf/*/"$3"; do
        case $sysctl_path in
        */conf/all/* | */conf/default/*) ;;
        *) files_keep "$1" "$sysctl_path" ;;
        esac
    done
    files_keep "$1" "/proc/sys/net/$2/conf/default/$3"
}

# sysctl_save_pair SETTING RATIO AMOUNT: only the one in force can be written back. An amount of 0 is refused, and only
# a ratio that changes clears the amount, hence the detour through 1.
sysctl_save_pair() {
    sysctl_amount=$(cat "/proc/sys/$3") && sysctl_ratio=$(cat "/proc/sys/$2") || return
    if [ "$sysctl_amount" = 0 ]; then
        set -- "$1" "/proc/sys/$2" "$sysctl_ratio" "echo 1 >/proc/sys/$2 && "
    else
        set -- "$1" "/proc/sys/$3" "$sysctl_amount" ''
    fi
    tuning_record "$1" "{ ${4}echo $3 >$2; } || [ \"\$(cat $2)\" = $3 ]"
}
