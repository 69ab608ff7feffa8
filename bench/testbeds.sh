#!/usr/bin/env bash
# How much sooner 8 labs finish 16 rounds than one, with a load that only sleeps. The times are
# those of the whole command, with making and restoring the hosts.
#   bench/testbeds.sh [SECONDS OF LOAD (1.5)]
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

cat >m.yaml <<EOF
name: labs
rounds: 16
server: none
load: {command: 'sleep ${1:-1.5}; echo METRIC rps \$((100 + ROUND))'}
factors: {a: {env: {A: 1}}}
EOF

# seconds PAIRS
seconds() {
    local start=$EPOCHREALTIME
    quietly perfexp run m.yaml --testbed "{lab: {count: $1}}" || return
    awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { print end - start }'
}

before=$(seconds 8)
one=$(seconds 1)
after=$(seconds 8)
awk -v one="$one" -v a="$before" -v b="$after" 'BEGIN {
    printf "1 test bed %.1f s, 8 test beds %.1f s and %.1f s: %.1f times as fast; the target is 6\n", one, a, b, 2 * one / (a + b) }'
