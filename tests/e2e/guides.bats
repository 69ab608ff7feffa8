#!/usr/bin/env bats
# The guides' commands, run as they are written, and the pages' links.
load ../support/common
load ../support/sshd

teardown() {
    sshd_stop_all
}

# follow GUIDE LEAST [WRAPPER]: runs each `$ ` line of the guide's console blocks, of which there must be LEAST, and
# looks for the lines below it in what it printed.
follow() {
    local line printed='' commands=0
    while IFS= read -r line; do
        if [[ $line == '$ '* ]]; then
            printed=$("${@:3}" bash -o pipefail -c "${line#$ }" </dev/null) || { echo "$printed" && return 1; }
            commands=$((commands + 1))
        elif [[ $line != ... ]]; then
            contains "$printed" "$line"
        fi
    done < <(awk '/^```/ { inside = /console/; next } inside' "$ROOT/docs/guides/$1.md")
    ((commands >= $2))
}

@test "find the best order from a spreadsheet" {
    cp "$ROOT"/docs/guides/five-changes.csv .
    follow order-from-a-spreadsheet 6
}

@test "tune an nginx on two existing hosts, and take the result to production" {
    needs nginx
    sshd_start_network web loader
    follow tune-nginx 7 in_network
    follow go-to-production 3 in_network
}

@test "take 25 knobs to a recommendation" {
    cp "$ROOT"/docs/guides/many-knobs.{yaml,awk} .
    follow many-knobs 3
    perfexp analyze 1 --format json | jq -e '.recommended.cell | .keepalive == "on" and .nodelay == "on" and .batching == "off"'
}

@test "gate a pull request" {
    needs git make
    cp "$ROOT/docs/guides/gate.yaml" .
    commit() {
        # shellcheck disable=SC2016
        printf '#!/bin/sh\necho "METRIC time_ms $((%d + $$ %% 7))"\n' "$1" >bench.sh
        git add --all && git -c user.name=test -c user.email=test@localhost commit --quiet --message "$1 ms"
    }
    git init --quiet --initial-branch=main
    printf 'bench:\n\tinstall bench.sh bench\n' >Makefile
    commit 400
    git checkout --quiet -b slower
    commit 800
    follow gate-a-pull-request 3
}

@test "every link between the pages leads somewhere" {
    local page target
    for page in "$ROOT"/README.md "$ROOT"/docs/*.md "$ROOT"/docs/guides/*.md; do
        while read -r target; do
            [[ -e $(dirname "$page")/$target ]] || { echo "$page links to $target" && return 1; }
        done < <(grep -oE '\]\([^)#]+' "$page" | cut -c 3- | grep -v ://)
    done
}
