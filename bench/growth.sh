#!/usr/bin/env bash
# Whether time and memory grow faster than the job: each dimension of a run at a usual size, and at ten times that.
#   bench/growth.sh
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

cat >m.yaml <<'EOF'
name: growth
server: none
rounds: 1
env: {METRICS: 0, BYTES: 0}
load:
  command: |
    [ "$BYTES" = 0 ] || { yes flood | head -c "$BYTES"; echo; }
    [ "$METRICS" = 0 ] || seq -f "METRIC m%g $ROUND" "$METRICS"
    echo "METRIC rps $((100 + ROUND % 7))"
factors:
  a: {env: {A: 1}}
  b: {set: env.B, values: [1, 2]}
EOF

# measure DIMENSION SIZE FLAG...: one run, with its closing findings. The peak is that of the largest process.
measure() {
    quietly /usr/bin/time -o usage -f '%e %M' perfexp run m.yaml "${@:3}"
    awk -v name="$1" -v size="$2" '{ printf "%-12s %10d  %6.2f s  %5.1f MB\n", name, size, $1, $2 / 1024 }' usage
    rm perfexp.db*
}

quietly perfexp run m.yaml # to fill the caches
rm perfexp.db*
{ echo a,rps && seq -f 'x,%g' 50 && seq -f 'y,%g' 50; } >trials.csv

for times in 1 10; do
    measure trials $((100 * times)) --set rounds=$((25 * times))
    measure cells $((64 * times)) --set "factors.b.values=[$(seq -s , $((32 * times)))]"
    measure metrics $((190 * times)) --set rounds=5 --set env.METRICS=$((190 * times))
    measure 'output bytes' $((5000000 * times)) --set env.BYTES=$((5000000 * times))
    for ((i = 0; i < 20 * times; i++)); do
        quietly perfexp import trials.csv
    done
    measure 'earlier runs' $((20 * times))
done | sort --stable --key 1,1
