#!/usr/bin/env bash
# How closely many clients start: bench/clients.sh [CLIENTS [ROUNDS]]. Each client of a lab reads the clock and sleeps;
# the spread of a trial is its last start less its first. The target is 50 ms with 16 clients.
set -euo pipefail
perfexp=${PERFEXP:-$(cd "$(dirname "$0")/.." && pwd)/build/perfexp}
clients=${1:-16} rounds=${2:-30}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cat >matrix.yaml <<END
name: clients
testbed: {lab: {clients: $clients}}
server: none
load: {command: 'echo "METRIC start \$(date +%s.%N)"; sleep 0.1; echo METRIC rps 1'}
rounds: $rounds
END
"$perfexp" run matrix.yaml >log 2>&1 || { cat log >&2 && exit 1; }
sqlite3 perfexp.db "select 1000 * (max(value) - min(value)) from results where metric like '%.start' group by trial" |
    sort -n | awk -v clients="$clients" '{ spread[NR] = $1 }
        END { printf "%d clients, %d trials: the starts lie within %.1f ms (median), %.1f ms (worst)\n",
                     clients, NR, spread[int((NR + 1) / 2)], spread[NR] }'
