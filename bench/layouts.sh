#!/usr/bin/env bash
# How much the layout of a program's code alone moves its speed. The rounds take the layouts of one build in turn, and
# an analysis of variance of the logarithms parts the layouts' share from the noise, within each pass through them.
#   bench/layouts.sh [MATRIX [METRIC]]    by default perfexp-server, pipelined so that its own code counts
# LAYOUTS (8) and PASSES (45) may be set in the environment. MATRIX has a `build` and no factors.
matrix=${1:+$(realpath "$1")} metric=${2:-rps} layouts=${LAYOUTS:-8} passes=${PASSES:-45}
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

if [[ -z $matrix ]]; then
    matrix=m.yaml
    printf '%s\n' 'name: layouts' 'load: {connections: 64, pipeline: 64, warmup: 20ms, duration: 120ms}' >$matrix
fi
quietly perfexp run "$matrix" --set "build.layouts=$layouts" --set "rounds=$((layouts * passes))"
for name in "$metric" server_cpu_per_request_us; do
    sqlite3 -separator ' ' perfexp.db "SELECT round - 1, value FROM results WHERE metric = '$name'" |
        awk -v name="$name" -v n="$layouts" -v k="$passes" '
        { z = log($2); layout[$1 % n] += z / k; pass[int($1 / n)] += z / n; mean += z / n / k; all[$1] = z }
        END {
            for (i in layout) between += k * (layout[i] - mean) ^ 2 / (n - 1)
            for (r in all) within += (all[r] - layout[r % n] - pass[int(r / n)] + mean) ^ 2 / (n - 1) / (k - 1)
            printf "%s: sd %.1f%% between layouts, %.1f%% between trials; F(%d, %d) = %.2f; means of layouts:", name,
                (between > within ? 100 * sqrt((between - within) / k) : 0), 100 * sqrt(within), n - 1, (n - 1) * (k - 1), between / within
            for (i = 0; i < n; i++) printf " %+.1f%%", 100 * (layout[i] - mean)
            # The 5% point of F, by Wilson and Hilferty, which is close enough with many passes and four layouts.
            most = between / (1 - 2 / 9 / (n - 1) - 1.645 * sqrt(2 / 9 / (n - 1))) ^ 3
            if (n >= 4) printf "\n    with 95%% confidence the first is under %.1f%%", (most > within ? 100 * sqrt((most - within) / k) : 0)
            print ""
        }'
done
