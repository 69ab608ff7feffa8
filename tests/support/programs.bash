# shellcheck shell=bash
# For the suites that build software and run load tools in the lab.

# matrix: writes m.yaml, for one round, from standard input.
matrix() {
    { printf 'name: m\nrounds: 1\n' && cat; } >m.yaml
}

query() {
    sqlite3 perfexp.db "$1"
}

# metric NAME: its values in the latest run, by cell.
metric() {
    query "select value from results where metric = '$1' and run = (select max(run) from results) order by cell"
}

# observed SETTING
observed() {
    query "select distinct observed from evidence where setting = '$1' order by host, observed"
}

# holds CONDITION: arithmetic on real numbers.
holds() {
    awk "BEGIN { exit !($1) }" || { echo "does not hold: $1" >&2 && return 1; }
}

# tiny [ARGUMENT]: the sections that build tests/support/tiny and start it.
tiny() {
    cat <<END
build: {source: "$ROOT/tests/support/tiny", command: '\$CC \$CFLAGS -o tiny tiny.c'}
server: {command: '"\$BUILD_DIR/tiny" \$PORT ${1-}'}
END
}

# Messages are wrapped, so these look for PART in all that was printed, as one line.
# shellcheck disable=SC2154 # bats sets $output
said() {
    contains "$(tr -s ' \n' ' ' <<<"$output")" "$1"
}

# fails_with PART: m.yaml's trials fail for that cause, and give no number.
fails_with() {
    rm -f perfexp.db*
    run -1 perfexp run m.yaml
    said "$1"
    equals "$(query 'select count(*) from results')" 0
}

# refused PART: `plan` refuses m.yaml for that cause, at a place in the file.
refused() {
    run -2 perfexp plan m.yaml
    said "$1"
    said "m.yaml:"
}

# ordered_latencies: those of the latest run are all there, and in order.
ordered_latencies() {
    holds "0 < $(metric min_us) && $(metric min_us) <= $(metric p50_us) && $(metric p50_us) <= $(metric p99_us) &&
        $(metric p99_us) <= $(metric max_us) && $(metric mean_us) <= $(metric max_us)"
}
