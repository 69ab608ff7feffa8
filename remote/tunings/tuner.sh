# shellcheck shell=sh disable=SC2154,SC2034
# What the shell of every kind stands on. It runs as root, with journal.sh loaded and $journal set.
#
# The host reports in records: "@", a tag, a setting's name, an item and a value, parted by tabs. Lines that are no
# record continue the last one's value. An item is one of several things that a setting stands for, such as a queue.
#   old, now      a value before the change, and when read back
#   want          the value that this item was given, where the host works that out
#   undone        a value after the undo
#   note          more to show beside the observed value
#   inert         why the setting means nothing on this host
#   unsupported   what the host lacks, and the cure
#   failed        why the change or its proof failed

TAB='	'
NL='
'

# say TAG SETTING VALUE [ITEM]
say() {
    printf '@\t%s\t%s\t%s\t%s\n' "$1" "$2" "${4-}" "$3"
}

# tuning_prepare ADDRESS INSECURE CONFINED: the last two are the host's traits, as yes or no.
tuning_prepare() {
    tuning_address=$1 tuning_insecure=$2 tuning_confined=$3 files_list='' files_paths=''
    umask 022 # the guard reads our entries
    export LC_ALL=C
    set +f
}

# tuning_enter ADDRESS INSECURE CONFINED: starts a change.
tuning_enter() {
    tuning_prepare "$@"
    echo "$journal_boot $$" >>"$journal/busy"
}

# tuning_leave: keeps the status.
tuning_leave() {
    set -- $?
    true >"$journal/busy"
    return "$1"
}

# tuning_begin GROUP: the entries that follow belong to it.
tuning_begin() {
    tuning_group=$1 tuning_entry=100000
}

# tuning_record SETTING COMMAND [lasting]: journals the undo of a change. If this fails, do not make the change.
# COMMAND may run in this very shell, so it must not exit.
tuning_record() {
    journal_write "$tuning_group-$((tuning_entry += 1))" "${3:-runtime}" "$1" "$2" && return
    say failed "$1" "cannot write to the journal in $journal"
    return 1
}

# tuning_undo GROUP: runs its entries, newest first, and stops at one that fails.
tuning_undo() {
    tuning_group=$1
    set --
    for tuning_file in "$journal/entries/$tuning_group"-*; do
        [ ! -s "$tuning_file" ] || set -- "$tuning_file" "$@"
    done
    for tuning_file; do
        # shellcheck disable=SC1090
        if ! command . "$tuning_file" >&2; then
            read -r _ _ tuning_about <"$tuning_file"
            echo "cannot undo $tuning_about" >&2
            return 1
        fi
        true >"$tuning_file"
    done
}

# tuning_words WORD...: sets $words to them, quoted.
tuning_words() {
    words=
    for tuning_word; do
        journal_quote "$tuning_word"
        words="${words:+$words }$journal_quoted"
    done
}

# tuning_try SETTING COMMAND...: reports its output if it fails.
tuning_try() {
    tuning_setting=$1
    shift
    tuning_output=$("$@" 2>&1) && return
    say failed "$tuning_setting" "${tuning_output:-$1 failed}"
    return 1
}

# tuning_needs SETTING PROGRAM
tuning_needs() {
    command -v "$2" >/dev/null && return
    say unsupported "$1" "$2 is not installed; $(packages_cure "$2")"
    return 1
}

# tuning_consent SETTING DEED: for a loss of security that only the host can foresee.
tuning_consent() {
    [ "$tuning_insecure" = yes ] || [ "$tuning_confined" = yes ] && return
    say failed "$1" "this would $2; if that is acceptable, put \`allow: [insecure]\` in the test bed"
    return 1
}

# Sets $tuning_load_dev to the interface that holds the host's address, which may be a name.
tuning_find_interface() {
    tuning_load_dev=$(ip -o addr show to "$tuning_address" 2>/dev/null ||
        ip -o addr show to "$(getent hosts "$tuning_address" | sed -n '1s/ .*//p')" 2>/dev/null)
    tuning_load_dev=${tuning_load_dev#* }
    tuning_load_dev=${tuning_load_dev%% *}
}

# tuning_interface SETTING NAME: sets $dev to NAME, or if that is empty to the interface that carries the load.
tuning_interface() {
    dev=$2
    if [ -z "$dev" ]; then
        tuning_needs "$1" ip || return
        [ -n "${tuning_load_dev-}" ] || tuning_find_interface
        dev=$tuning_load_dev
    fi
    if [ -z "$dev" ]; then
        say unsupported "$1" "no interface has the address $tuning_address; name one with \`interface\`"
    elif [ ! -e "/sys/class/net/$dev" ]; then
        say unsupported "$1" "there is no interface $dev; \`ip link\` lists them"
    else
        return 0
    fi
    return 1
}

# tuning_queue_interface SETTING NAME: likewise, for what belongs to a device's queues. On Hyper-V the address is a
# synthetic device's, but the traffic takes the virtual function below it, if there is one.
tuning_queue_interface() {
    tuning_interface "$@" || return
    [ -z "$2" ] && [ -e "/sys/class/net/$dev/device/driver" ] || return 0
    for tuning_file in "/sys/class/net/$dev"/lower_*; do
        [ -e "$tuning_file" ] || continue
        case $(readlink "/sys/class/net/$dev/device/driver") in */hv_netvsc) dev=${tuning_file##*/lower_} ;; esac
    done
}
