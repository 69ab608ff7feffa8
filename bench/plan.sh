#!/usr/bin/env bash
# CPU time and peak memory of `perfexp plan` on the largest matrices, and on those past the limits.
# Usage: bench/plan.sh [PERFEXP]
set -euo pipefail
perfexp=$(realpath "${1:-build/perfexp}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# switches COUNT: each factor changes the build and the environment.
switches() {
    echo 'factors:'
    seq "$1" | sed 's/.*/  f&: {build: {cflags: [-DF&]}, env: {F&: 1}}/'
}

# measure LABEL: plans the matrix on standard input.
measure() {
    { echo 'name: bench' && cat; } >matrix.yaml
    /usr/bin/time -q -o time.txt -f '%U+%S s of CPU, %M KB, exit %x' "$perfexp" plan matrix.yaml >/dev/null 2>&1 || true
    printf '%-42s %s\n' "$1" "$(cat time.txt)"
}

switches 9 | measure '512 cells'
switches 13 | measure '8,192 cells'
switches 16 | measure '65,536 cells'
switches 20 | measure '1,048,576 cells'
printf 'factors:\n  a: {set: env.A, values: [%s]}\n  b: {set: env.B, values: [%s]}\n' \
    "$(seq -s , 1024)" "$(seq -s , 1024)" | measure '1,048,576 cells from two sweeps'
printf 'factors: {a: {set: env.A, values: [%s]}}\n' "$(seq -s , 65535)" | measure 'a sweep of 65,535 values'
{ echo 'design: first-and-last' && switches 64; } | measure '64 factors, first-and-last'
{ echo 'design: permutations' && switches 64; } | measure '64 factors, permutations'
{ echo 'env:' && seq 45000 | sed 's/.*/  V&: 1/' && switches 4; } | measure 'a mapping of 45,000 keys'

switches 21 | measure 'refused: cells'
{ switches 64 && echo 'exclude: [{f1: on, f64: on}]'; } | measure 'refused: cells, with a constraint'
{ printf '.a: ' && head -c 1000000 /dev/zero | tr '\0' '['; } | measure 'refused: depth'
{ echo '.0: &0 [x]' && seq 60 | awk '{ print "." $1 ": &" $1 " [*" $1 - 1 ", *" $1 - 1 "]" }'; } | measure 'refused: nodes'
seq 45000 | sed 's/.*/key&: 1/' | measure 'refused: 45,000 mistakes'
