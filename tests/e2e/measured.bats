#!/usr/bin/env bats
# Real systems that other people measured in every configuration. The tables are not part of this project.
load ../support/common
load ../support/findings

setup() {
    local tables=${PERFEXP_SHARED:-$ROOT/../shared}/measured
    [[ -d $tables ]] || skip "there are no measured tables in $tables"
    cd "$tables" || return
}

@test "nginx: gains under their conditions, from a baseline that exists" {
    local source
    for source in "nginx.csv time_s" "nginx-as-published.csv performance --better lower"; do
        read -ra words <<<"$source"
        run -0 perfexp analyze "${words[0]}" --metric "${words[@]:1}"
        contains "$(lead)" "goes from 2.86 to 2.06, -28%."
        contains "$(lead)" "keepalive helps most: -98% on average with tls, and -14% on average without tls."
        contains "$(lead)" "processCount=4 gives -75% with basicAuth but without tls"
        contains "$(said)" "The baseline here has multiAccept="
    done
}

@test "MariaDB: a gain that changes sign, and one constraint" {
    run -0 perfexp analyze mariadb.csv --metric time_s
    contains "$(lead)" "+21% on average with flush_method=dsync, and -50% otherwise."
    run -0 perfexp analyze mariadb.csv --metric time_s --format json
    holds '.never_together == [{delayedInnodbLogFlush: "off", delayedInnodbLogWrite: "on"}]'
}

@test "PostgreSQL: small effects are called small" {
    run -0 perfexp analyze postgresql.csv --metric time_ms
    contains "$(lead)" "Keep the baseline"
    contains "$(lead)" "On average, less than 5%"
}

@test "a random sample of Redis yields no constraint, and no advice from noise" {
    run -0 perfexp analyze redis-sampled.csv --format json
    holds '.never_together == [] and .recommended.cell == (.factors | map_values(.baseline))'
    run -0 perfexp analyze redis-sampled.csv
    contains "$(lead)" "No value of replBacklogSize"
}
