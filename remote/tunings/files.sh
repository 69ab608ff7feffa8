# shellcheck shell=sh disable=SC2154
# Knobs that are files under /proc and /sys. Kinds gather them, and then one grep reads them all: a fork costs more
# than twenty writes, and the shell's own `read` takes a byte at a time, which gets only the first digit of a sysctl.

# files_add SETTING PATH VALUE [set|unsaved|keep]
#   unsaved  the caller has journalled the undo
#   keep     not written, but a write to a file that is added later may change it
files_add() {
    files_list="$files_list${4:-set}$NL$1$NL$2$NL=$3$NL" files_paths="$files_paths$2$NL"
}

# files_keep SETTING PATH...
files_keep() {
    files_setting=$1
    shift
    for files_path; do
        [ ! -f "$files_path" ] || files_add "$files_setting" "$files_path" '' keep
    done
}

# files_glob SETTING PATTERN VALUE
files_glob() {
    IFS=
    # shellcheck disable=SC2086
    for files_path in $2; do
        files_add "$1" "$files_path" "$3"
    done
    unset IFS
}

# files_each FUNCTION: empties the list, calling FUNCTION for each file that can be read, with its content in
# $files_text and its value in $files_value. Of "always [madvise] never", that is the word in brackets.
# shellcheck disable=SC2086,SC2013
files_each() {
    [ -n "$files_list" ] || return 0
    files_function=$1 files_said='' IFS=$NL
    set -f
    set -- $files_list
    for files_line in $(exec grep -asH -m 1 '' $files_paths) ''; do
        while [ $# -gt 0 ]; do
            files_mode=$1 files_setting=$2 files_path=$3 files_wanted=${4#=}
            shift 4
            case $files_line in
            "$files_path":*)
                files_text=${files_line#"$files_path":}
                files_value=$files_text
                case $files_line in /sys/*:*\[*\]*) files_value=${files_text#*\[} files_value=${files_value%%\]*} ;; esac
                $files_function
                break
                ;;
            *) files_unreadable ;;
            esac
        done
    done
    printf %s "$files_said"
    set +f
    unset IFS
    files_list='' files_paths=''
}

# files_say TAG VALUE: as `say`, but in one write for all files, since each write becomes a packet.
files_say() {
    files_said="$files_said@$TAB$1$TAB$files_setting$TAB$files_path$TAB$2$NL"
}

files_unreadable() {
    [ "$files_mode" != keep ] || return 0
    if [ -e "$files_path" ]; then
        say unsupported "$files_setting" "$files_path cannot be read, so a change could not be proved or undone"
    else
        say unsupported "$files_setting" "there is no $files_path"
    fi
}

# A write that the kernel refused needs no undo, and neither does a file that has gone with its module or queue.
files_save() {
    journal_quote "$files_path"
    files_word=$journal_quoted
    journal_quote "$files_text"
    files_same="[ ! -e $files_word ] || [ \"\$(cat $files_word)\" = $journal_quoted ]"
    [ "$files_value" = "$files_text" ] || journal_quote "$files_value"
    case $files_mode in
    set) tuning_record "$files_setting" "printf '%s\\n' $journal_quoted >$files_word || $files_same" ;;
    keep) tuning_record "$files_setting" "$files_same || printf '%s\\n' $journal_quoted >$files_word" ;;
    esac
}

files_write() {
    [ "$files_mode" = keep ] || files_say old "$files_value"
    files_save || return
    [ "$files_mode" != keep ] || return 0
    files_say want "$files_wanted"
    { printf '%s\n' "$files_wanted" >"$files_path"; } 2>/dev/null && return
    # The shell does not say why a write failed; cat does.
    files_error=$({ printf '%s\n' "$files_wanted" | cat >"$files_path"; } 2>&1) && return
    case $files_error in
    *'Permission denied' | *'Read-only file system')
        say unsupported "$files_setting" "$files_path is read-only here (${files_error##*: })"
        ;;
    *) say failed "$files_setting" "the kernel refused '$files_wanted' for $files_path: ${files_error##*: }" ;;
    esac
}

# With $files_unwritten set, no write came before to say what each file should hold.
files_report() {
    [ "$files_mode" != keep ] || return 0
    [ -z "${files_unwritten-}" ] || [ -z "$files_wanted" ] || files_say want "$files_wanted"
    files_say "$now" "$files_value"
}

files_apply() {
    files_each files_write
}

files_read() {
    files_each files_report
}
