# shellcheck shell=bash
# What this build offers, in the words of the lists in tests/fixtures/promises. A line there is a place and then some
# words, all of which must still be offered at that place. A release adds lines and words, and never takes one away.

# fields <JSON: for each kind of object, its path and its fields as NAME:TYPE. A null may be of any type, so is left out.
fields() {
    jq -r '[paths(. != null) as $path | select($path[-1] | type == "string") |
            {place: ($path[:-1] | map(if type == "number" then "[]" else "." + . end) | join("")),
             word: "\($path[-1]):\(getpath($path) | type)"}] |
        group_by(.place)[] | "json\(.[0].place) \(map(.word) | unique | join(" "))"'
}

# Each command's flags, and each flag's choices, as the shell's completion has them.
flags() {
    perfexp manual bash | awk -F "'" '
        /^    [a-z0-9]+\)$/ { command = $0; gsub(/[ )]/, "", command) }
        /^        flags=/ { print command, $2 }
        /^        words=/ && $2 != "" { print command "/operand", $2 }
        /^        --.*\) flags=/ && $4 != "" { split($1, flag, /[ )]+/); print command "/" flag[2], $4 }'
}

# Each mapping of a matrix with its keys, and each key with its choices. Patches repeat the base, so are left out.
keys() {
    perfexp manual schema | jq -r '
        def place: [range(1; length) as $i | select(.[$i - 1] == "properties" or .[$i - 1] == "definitions") | .[$i]];
        [paths(type == "object" and (.properties or .enum)) as $path | getpath($path) |
            {place: ($path | place), word: ((.properties // {} | keys[]), (.enum // [])[] | tostring)}] +
        [{place: [], word: (.properties | keys[])}] |
        map(select(.word != "" and .word != "null")) |
        map(select(.place[0] != "factors" or (.place | length) == 1)) |
        group_by(.place)[] | "\(["matrix"] + .[0].place | join(".")) \(map(.word) | unique | join(" "))"'
}

# still_offered PROMISED OFFERED: two files of such lines. Prints what has gone.
still_offered() {
    awk 'FILENAME == ARGV[1] { for (i = 2; i <= NF; i++) offered[$1, $i]; next }
        { promised++ }
        { for (i = 2; i <= NF; i++) if (!(($1, $i) in offered)) { print "no longer offered:", $1, $i; gone = 1 } }
        END { exit gone || !promised }' "$2" "$1"
}
