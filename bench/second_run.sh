#!/usr/bin/env bash
# How soon a run whose builds are cached reaches its first trial: bench/second_run.sh [MATRIX [FLAG...]]. The first run
# fills the cache, and five more are timed up to a hook of their first trial. The target is 2 s.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
perfexp=${PERFEXP:-$root/build/perfexp}
matrix=${1:-$root/matrix.yaml}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The hook fails, so that no time goes into measuring.
hook="hooks.before_start=[{host: server, run: 'date +%s.%N >>$work/reached; false'}]"
for attempt in {0..5}; do
    rm -f "$work/reached"
    start=$EPOCHREALTIME
    "$perfexp" run "$matrix" "${@:2}" --fresh --db "$work/runs.db" --set rounds=1 --set "$hook" >"$work/log" 2>&1 || true
    [[ -s $work/reached ]] || { cat "$work/log" >&2 && exit 1; }
    ((attempt > 0)) || continue
    awk -v start="$start" -v builds="$(grep -c Building "$work/log")" \
        'NR == 1 { printf "first trial after %.2f s, with %d builds\n", $1 - start, builds }' "$work/reached"
done
