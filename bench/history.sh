#!/usr/bin/env bash
# The time of a history of 1,000 runs, each of 8 cells in 5 rounds with 14 metrics. Exits 1 unless it is under 1 s. The
# runs are made once, and kept.
# shellcheck source=bench/common.bash
. "$(dirname "$0")/common.bash"

if [[ ! -e $BUILD/1000-runs.db ]]; then
    for _ in {1..1000}; do
        "$BUILD/bench/made_up_run" runs.db 3 5 full
    done
    mv runs.db "$BUILD/1000-runs.db"
fi

seconds=$(for _ in 1 2 3 4 5; do
    env time -f %e perfexp history made-up --db "$BUILD/1000-runs.db" 2>&1 >/dev/null
done | median)
echo "1,000 runs take $seconds s. Target: 1 s"
awk -v seconds="$seconds" 'BEGIN { exit seconds >= 1 }'
