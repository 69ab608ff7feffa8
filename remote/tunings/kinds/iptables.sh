# shellcheck shell=sh disable=SC2154

# iptables_list PROGRAM TABLE. Asking for the one table would make the legacy backend load it.
iptables_list() {
    "$1-save" 2>/dev/null | sed -n "/^\\*$2\$/,/^COMMIT\$/p"
}

# iptables_removal SETTING PROGRAM TABLE: sets $iptables_remove to a command that takes the table away, hooks and all.
# With nf_tables, restoring no chains does that. A legacy table then goes only with its module.
iptables_removal() {
    iptables_remove="printf '*$3\\nCOMMIT\\n' | $2-restore"
    case $("$2" -V) in *nf_tables*) return 0 ;; esac
    iptables_module=${2%%s*}_$3
    iptables_remove="[ ! -e /sys/module/$iptables_module/initstate ] || { $iptables_remove && rmmod $iptables_module; }"
    [ "$tuning_confined" = no ] && modinfo -n "$iptables_module" 2>/dev/null | grep -q '\.ko' && return
    say unsupported "$1" "a legacy table goes only with the module $iptables_module, which cannot be unloaded here; use \`backend: nft\`"
    return 1
}

# iptables_apply SETTING PROGRAM TABLE TEXT: with no TEXT, removes the table.
iptables_apply() {
    tuning_needs "$1" "$2-save" || return
    iptables_old=$(iptables_list "$2" "$3")
    say old "$1" "$iptables_old"
    [ -n "$iptables_old$4" ] || return 0
    case $iptables_old in
    *"$NL-"* | *' DROP ['*) tuning_consent "$1" "replace the host's own rules in the table $3" || return ;;
    esac
    [ -n "$iptables_old" ] && [ -n "$4" ] || iptables_removal "$@" || return
    if [ -n "$iptables_old" ]; then
        tuning_words "$iptables_old"
        tuning_record "$1" "printf '%s\\n' $words | $2-restore"
    else
        tuning_record "$1" "$iptables_remove"
    fi || return
    if [ -n "$4" ]; then
        iptables_error=$(printf '%s\n' "$4" | "$2-restore" 2>&1) || say failed "$1" "$iptables_error"
    else
        tuning_try "$1" eval "$iptables_remove"
    fi
}

# iptables_read SETTING PROGRAM TABLE
iptables_read() {
    say "$now" "$1" ''
    iptables_list "$2" "$3"
}
