#!/usr/bin/env bash
# Whether a run of 10,000 trials costs more memory, or more time for each trial, than one of 1,000.
#   bench/long-run.sh [TRIALS...]
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"
(($#)) || set -- 1000 10000

cat >m.yaml <<'EOF'
name: long
server: none
load: {command: 'echo METRIC rps $((100 + ROUND % 7))'}
factors:
  a: {tune: {sysctl: {net.core.somaxconn: 777}}}
  b: {env: {B: 1}}
EOF

# The peak resident memory of the coordinator and its worker together, until they end.
peak_kb() {
    local peak=0 now
    while now=$(for pid in "$1" $(pgrep --parent "$1"); do cat "/proc/$pid/status"; done 2>/dev/null |
        awk '/^VmHWM/ { sum += $2 } END { print sum + 0 }') && ((now > 0)); do
        ((now < peak)) || peak=$now
        sleep 0.5
    done
    echo "$peak"
}

for trials; do
    rm -f perfexp.db*
    perfexp run m.yaml --set rounds=$((trials / 4)) >log 2>&1 &
    peak=$(peak_kb $!)
    wait $! || { cat log >&2 && exit 1; }
    awk -v n="$trials" -v s="$(span_s perfexp.db)" -v kb="$peak" \
        'BEGIN { printf "%6d trials: %.2f ms each, %.1f MB at the peak\n", n, 1000 * s / n, kb / 1024 }'
done
