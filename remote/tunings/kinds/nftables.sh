# shellcheck shell=sh disable=SC2154

# nftables_apply SETTING TITLE TEXT: nft loads all of TEXT or none of it.
nftables_apply() {
    tuning_needs "$1" nft || return
    nftables_undo="add table $2; delete table $2"
    if nftables_old=$(exec nft -s "list table $2" 2>&1); then
        tuning_consent "$1" "replace the host's own table $2" || return
        nftables_undo=$nftables_undo$NL$nftables_old
    else
        case $nftables_old in
        *'No such file'* | *'does not exist'*) ;;
        *) say unsupported "$1" "nft cannot list tables here: $nftables_old" && return ;;
        esac
    fi
    say old "$1" "$nftables_old"
    tuning_words "$nftables_undo"
    case $nftables_undo in
    *"$NL"*) tuning_record "$1" "printf '%s\\n' $words | nft -f /dev/stdin" ;;
    *) tuning_record "$1" "nft $words" ;;
    esac || return
    true >"$journal/rules"
    printf '%s\n' "$3" >>"$journal/rules"
    nftables_error=$(cd "$journal" && exec nft -f ./rules 2>&1) || say failed "$1" "nft refused it: $nftables_error"
}

# nftables_read SETTING TITLE OPTIONS
nftables_read() {
    say "$now" "$1" ''
    nft "$3" "list table $2" 2>/dev/null
}
