# shellcheck shell=sh disable=SC2154,SC2016

# Turns what ethtool shows into lines "NAME VALUE ROLE SETTER", one for each name of a knob. SETTER is the name that
# sets it. ROLE is "fixed", "alias" (another name, or a heading over several knobs), or "saved=VALUE" with what
# restores it: a feature that reads "off [requested on]" comes back by itself when it can.
ETHTOOL_PARSER='
BEGIN {
    count = split("rx-checksumming rx rx-checksum  tx-checksumming tx -  scatter-gather sg - " \
        "tcp-segmentation-offload tso -  udp-fragmentation-offload ufo - " \
        "generic-segmentation-offload gso tx-generic-segmentation  generic-receive-offload gro rx-gro " \
        "large-receive-offload lro rx-lro  rx-vlan-offload rxvlan rx-vlan-hw-parse " \
        "tx-vlan-offload txvlan tx-vlan-hw-insert  ntuple-filters ntuple rx-ntuple-filter " \
        "receive-hashing rxhash rx-hashing", names, " ")
    for (i = 1; i < count; i += 3) {
        short[names[i]] = names[i + 1]
        kernel[names[i]] = names[i + 2]
    }
    shown = option == "k" || option == "c"
}
# The maximums come first. ethtool 6.15 has no heading after them.
/^Current hardware settings/ || (/^RX:/ && ++lists == 2) { shown = 1 }
!shown || !/:.*[^ \t]/ { next }
/^Adaptive RX:/ {
    if ($3 != "n/a") print "adaptive-rx", $3, "saved=" $3, "adaptive-rx"
    if ($5 != "n/a") print "adaptive-tx", $5, "saved=" $5, "adaptive-tx"
    next
}
/^CQE mode RX:/ {
    if ($4 != "n/a") print "cqe-mode-rx", $4, "saved=" $4, "cqe-mode-rx"
    if ($6 != "n/a") print "cqe-mode-tx", $6, "saved=" $6, "cqe-mode-tx"
    next
}
{
    name = tolower(substr($0, 1, index($0, ":") - 1))
    sub(/^[ \t]+/, "", name)
    gsub(/ /, "-", name)
    sub(/-frame-/, "-frames-", name)
    sub(/-buff-/, "-buf-", name)
    $0 = substr($0, index($0, ":") + 1)
    if ($1 == "n/a") next
    role = $2 == "[fixed]" ? "fixed" : "saved=" ($2 == "[requested" ? substr($3, 1, length($3) - 1) : $1)
    if (!(name in short)) {
        print name, $1, role, name
        next
    }
    other = role == "fixed" ? role : "alias"
    print short[name], $1, (kernel[name] == "-" ? other : role), short[name]
    print name, $1, other, short[name]
    if (kernel[name] != "-") print kernel[name], $1, other, short[name]
}'

# ethtool_show OPTION: sets $ethtool_knobs.
ethtool_show() {
    ethtool_knobs=$NL$(ethtool "-$1" "$dev" 2>/dev/null | awk -v option="$1" "$ETHTOOL_PARSER")
}

# ethtool_find NAME: sets $ethtool_value, $ethtool_role and $ethtool_setter.
ethtool_find() {
    ethtool_name=$1
    # shellcheck disable=SC2086
    set -- $ethtool_knobs
    while [ $# -ge 4 ] && [ "$1" != "$ethtool_name" ]; do
        shift 4
    done
    [ $# -ge 4 ] && ethtool_value=$2 ethtool_role=$3 ethtool_setter=$4
}

# ethtool_record SETTING OPTION SETTER CHANGED: journals every knob of the group, since one drags others along. Some
# drivers refuse knobs that they show, so then only CHANGED are set back. ethtool may fail for having nothing to do.
ethtool_record() {
    ethtool_all=
    for ethtool_word in $ethtool_knobs; do
        case $ethtool_word in
        saved=*) ethtool_all="$ethtool_all $ethtool_before ${ethtool_word#saved=}" ;;
        esac
        ethtool_before=${ethtool_last-} ethtool_last=$ethtool_word
    done
    tuning_words "$dev"
    ethtool_dev=$words
    tuning_words "$(ethtool "-$2" "$dev")"
    tuning_record "$1" "ethtool -$3 $ethtool_dev$ethtool_all || ethtool -$3 $ethtool_dev$4 ||
    [ \"\$(ethtool -$2 $ethtool_dev)\" = $words ]"
}

# ethtool_each GROUP PAIRS COMMAND...: runs COMMAND... SETTING NAME VALUE for each pair.
ethtool_each() {
    ethtool_group=$1 ethtool_pairs=$2 ethtool_key=
    shift 2
    for ethtool_item in $ethtool_pairs; do
        if [ -z "$ethtool_key" ]; then
            ethtool_key=$ethtool_item
        else
            "$@" "ethtool.$ethtool_group.$ethtool_key" "$ethtool_key" "$ethtool_item"
            ethtool_key=
        fi
    done
}

# ethtool_ready INTERFACE SETTING
ethtool_ready() {
    tuning_needs "$2" ethtool && tuning_queue_interface "$2" "$1" || dev=
}

# ethtool_is_moot NAME VALUE: a driver that cannot adapt its moderation has that off.
ethtool_is_moot() {
    [ "${1%-?x} $2" = 'adaptive off' ] && ! ethtool_find "$1"
}

# ethtool_plan OPTION SETTING NAME VALUE
ethtool_plan() {
    if ethtool_is_moot "$3" "$4"; then
        say old "$2" off
        return
    elif ! ethtool_find "$3"; then
        say unsupported "$2" "$dev has no such knob; \`ethtool -$1 $dev\` shows those that it has"
        return
    fi
    say old "$2" "$ethtool_value"
    if [ "$ethtool_value" = "$4" ]; then
        return
    elif [ "$ethtool_role" = fixed ]; then
        say unsupported "$2" "the driver of $dev has it fixed at $ethtool_value"
    else
        ethtool_new="$ethtool_new $ethtool_setter $4" ethtool_old="$ethtool_old $ethtool_setter $ethtool_value"
        ethtool_first=${ethtool_first:-$2}
    fi
}

# ethtool_blame ERROR SETTING
ethtool_blame() {
    say failed "$2" "ethtool refused$ethtool_new: $1"
}

# ethtool_apply GROUP OPTION SETTER INTERFACE PAIRS
ethtool_apply() {
    ethtool_each "$1" "$5" ethtool_ready "$4"
    [ -n "$dev" ] || return
    ethtool_show "$2"
    ethtool_new='' ethtool_old='' ethtool_first=''
    ethtool_each "$1" "$5" ethtool_plan "$2"
    [ -n "$ethtool_new" ] || return 0
    if [ "$1" = channels ]; then
        files_keep "$ethtool_first" "/sys/class/net/$dev"/queues/*/?ps_cpus
        files_apply
    fi
    ethtool_record "$ethtool_first" "$2" "$3" "$ethtool_old" || return
    # shellcheck disable=SC2086
    ethtool_error=$(ethtool "-$3" "$dev" $ethtool_new 2>&1) || ethtool_each "$1" "$5" ethtool_blame "$ethtool_error"
}

# ethtool_report SETTING NAME VALUE
ethtool_report() {
    ! ethtool_is_moot "$2" "$3" || say "$now" "$1" off
    ! ethtool_find "$2" || say "$now" "$1" "$ethtool_value"
}

ethtool_read() {
    ethtool_each "$1" "$5" ethtool_ready "$4"
    [ -n "$dev" ] || return
    ethtool_show "$2"
    ethtool_each "$1" "$5" ethtool_report
}
