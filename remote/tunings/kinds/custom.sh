# shellcheck shell=sh disable=SC2154

# custom_show SETTING VALUE READ: sets $custom_value.
custom_show() {
    custom_errors=/dev/null # on a host that is only read, which has no journal
    [ -z "$journal" ] || custom_errors=$journal/custom
    custom_value=$(VALUE=$2 sh -c "$3" 2>"$custom_errors") && return
    say failed "$1" "\`read\` exited with status $?${journal:+: }$(tail -c 400 "$custom_errors")"
    return 1
}

# custom_apply SETTING VALUE READ APPLY UNDO runtime|lasting
# The undo runs only if the knob has changed, so that an `apply` that always fails cannot jam the journal. Output goes to
# a file, which a daemon may keep open without holding us up.
custom_apply() {
    custom_show "$@" || return
    say old "$1" "$custom_value"
    [ "$custom_value" != "$2" ] || return 0
    tuning_words "VALUE=$2" sh -c "$3"
    custom_reading=$words
    if [ -n "$5" ]; then
        tuning_words "OLD=$custom_value" "VALUE=$2" sh -c "$5"
    else
        tuning_words "OLD=$2" "VALUE=$custom_value" sh -c "$4"
    fi
    journal_quote "$custom_value"
    tuning_record "$1" "[ \"\$(env $custom_reading)\" = $journal_quoted ] || env $words" "$6" || return
    OLD=$custom_value VALUE=$2 sh -c "$4" >"$journal/custom" 2>&1 ||
        say failed "$1" "\`apply\` exited with status $?: $(tail -c 400 "$journal/custom")"
}

custom_read() {
    custom_show "$@" && say "$now" "$1" "$custom_value"
}
