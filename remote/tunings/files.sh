# shellcheck shell=sh disable=SC2154
# Knobs that are files under /proc and /sys. Kinds gather them, and then one grep reads them all: a fork costs more
# than twenty writes, and the shell's own `read` takes a byte at a time, which gets only the first digit of a sysctl.

# files_add SETTING PATH VALUE [set|unsaved|keep]
#   unsaved  the caller has journalled the undo
#   keep     not written, but a write to a file that is added later may change it
files_add() {
    files_list="$files_list${4:-set}$TAB$1$TAB$2$TAB$3$NL"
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

files_split() {
    files_mode=${1%%"$TAB"*} files_wanted=${1#*"$TAB"}
    files_setting=${files_wanted%%"$TAB"*} files_wanted=${files_wanted#*"$TAB"}
    files_path=${files_wanted%%"$TAB"*} files_wanted=${files_wanted#*"$TAB"}
}

# files_each FUNCTION: empties the list, calling FUNCTION for each file that can be read, with its content in
# $files_text and its value in $files_value. Of "always [madvise] never", that is the word in brackets.
files_each() {
    [ -n "$files_list" ] || return 0
    files_function=$1 IFS=$NL
    set -f --
    for files_line in $files_list; do
        files_split "$files_line"
        set -- "$@" "$files_path"
    done
    # shellcheck disable=SC2046
    set -- $(exec grep -asH -m 1 '' "$@")
    for files_line in $files_list; do
        files_split "$files_line"
        case ${1-} in
        "$files_path":*)
            files_text=${1#"$files_path":} files_value=${1#"$files_path":}
            case $1 in /sys/*:*\[*\]*) files_value=${files_text#*\[} files_value=${files_value%%\]*} ;; esac
            shift
            $files_function
            ;;
        *) files_unreadable ;;
        esac
    done
    set +f
    unset IFS
    files_list=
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
    tuning_words "$files_path"
    files_word=$words
    tuning_words "$files_text"
    files_same="[ ! -e $files_word ] || [ \"\$(cat $files_word)\" = $words ]"
    tuning_words "$files_value"
    case $files_mode in
    set) tuning_record "$files_setting" "printf '%s\\n' $words >$files_word || $files_same" ;;
    keep) tuning_record "$files_setting" "$files_same || printf '%s\\n' $words >$files_word" ;;
    esac
}

files_write() {
    [ "$files_mode" = keep ] || say old "$files_setting" "$files_value" "$files_path"
    files_save || return
    [ "$files_mode" != keep ] || return 0
    say want "$files_setting" "$files_wanted" "$files_path"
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

files_report() {
    [ "$files_mode" = keep ] || say "$now" "$files_setting" "$files_value" "$files_path"
}

files_apply() {
    files_each files_write
}

files_read() {
    files_each files_report
}
