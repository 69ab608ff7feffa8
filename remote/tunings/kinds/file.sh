# shellcheck shell=sh

# file_apply SETTING PATTERN VALUE: a file of several lines could not be written back as it was.
file_apply() {
    IFS=
    # shellcheck disable=SC2086
    file_long=$(grep -acsH '' $2 | grep -v ':[01]$')
    unset IFS
    if [ -n "$file_long" ]; then
        say unsupported "$1" "${file_long%%:*} has several lines, so it is no plain knob; use \`custom\`"
    else
        files_glob "$@"
    fi
}

file_read() {
    files_glob "$@"
}
