# shellcheck shell=bash
# Follows a page of the manual as its reader would. A code block's language says what happens to it:
#   console  Each line that starts with `$ ` is run, and must succeed. The lines below it must be among those that it
#            printed, in any order. In them `...` stands for any text.
#   yaml     If its first line is `# FILE`, it is saved as that file. Otherwise each of its lines must be in a matrix
#            that is already there.
#   sh       Commands that need more than an empty folder, such as a host to reboot. See `commands_of`.
#   text     What one run printed, which no other run repeats.

# commands_of PAGE: the commands of its sh blocks, without their comments. Other suites run those.
commands_of() {
    awk '/^```/ { inside = $0 == "```sh"; next } inside { sub(/ +#.*/, ""); print }' "$ROOT/$1"
}

# has_line TEXT LINE: LINE may hold `...`, and spaces around either do not count.
has_line() {
    local pattern
    # shellcheck disable=SC2016 # for sed
    pattern=$(sed -E 's/[][\\.*^$+?(){}|]/\\&/g; s/ *\\\.\\\.\\\. */.*/g; s/^ +//' <<<"$2")
    grep -qE -- "^ *$pattern *$" <<<"$1" || { printf 'expected the line: %s\nin: %s\n' "$2" "$1" >&2 && return 1; }
}

# shorten FLAG...: from here on, `perfexp run` also gets these flags, so that a page's long runs suit the fast tier.
shorten() {
    mkdir -p "$BATS_TEST_TMPDIR/bin"
    # shellcheck disable=SC2016 # for the script
    printf '#!/bin/sh\n[ "$1" != run ] || set -- "$@" %s\nexec %q "$@"\n' "$*" "$BUILD/perfexp" \
        >"$BATS_TEST_TMPDIR/bin/perfexp"
    chmod +x "$BATS_TEST_TMPDIR/bin/perfexp"
    PATH=$BATS_TEST_TMPDIR/bin:$PATH
}

# follow PAGE [WRAPPER...]: the wrapper, such as in_network, runs each command.
follow() {
    local line language='' file='' printed='' commands=0
    while IFS= read -r line; do
        case $language:$line in
        *:'```'*) language=${line#'```'} file='' ;;
        'console:$ '*)
            echo "$line"
            printed=$("${@:2}" bash -o pipefail -c "${line#$ }" </dev/null) || { echo "$printed" && return 1; }
            commands=$((commands + 1))
            ;;
        console:*) has_line "$printed" "$line" ;;
        'yaml:# '*.yaml) file=${line#'# '} && : >"$file" ;;
        yaml:*) if [[ -n $file ]]; then echo "$line" >>"$file"; else has_line "$(cat ./*.yaml)" "$line"; fi ;;
        esac
    done <"$ROOT/$1"
    ((commands > 0))
}
