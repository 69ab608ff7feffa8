# shellcheck shell=bash disable=SC2154
# For reading what an analysis printed, after the `run` of bats.

# said: the last output with its wrapped lines joined.
said() {
    tr -s '\n ' ' ' <<<"$output"
}

# holds FILTER: the last output is JSON of which the jq FILTER is true.
holds() {
    jq -e "$1" <<<"$output" >/dev/null || { echo "not true: $1" >&2 && return 1; }
}

# codes: the codes of the findings in the last output, which is JSON.
codes() {
    jq -r '[.findings[].code] | join(" ")' <<<"$output"
}

# lead: the lines of the last output that come before its first table, joined.
lead() {
    sed '/^$/q' <<<"$output" | tr -s '\n ' ' '
}

plant() {
    python3 "$ROOT/tests/support/plant.py" "$@"
}
