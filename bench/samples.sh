#!/usr/bin/env bash
# What a host's samples cost. perfexp-server and the sampler share CPU 0, and the load has CPU 1. Loads of one second
# alternate, with and without samples. So that the cost shows above the noise, it takes 20 in that second, not one.
#   bench/samples.sh [PAIRS (30)]
# shellcheck disable=SC2016 # for the inner shells
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"
pairs=${1:-30} samples=20 port=${PORT:-18431}

taskset -c 0 perfexp-server --port "$port" >/dev/null &
server=$!
trap 'kill $server; rm -rf "$SCRATCH"' EXIT
quietly perfexp-load --probe tcp "http://127.0.0.1:$port/json"

# on_host SCRIPT
on_host() {
    taskset -c 0 sh -c '. "$0/experiments/trial/counters/counters.sh"; server=$1; eval "$2"' "$ROOT" "$server" "$1"
}

# rate COMMAND: of a load during which that runs 20 times.
rate() {
    on_host "for each in $(seq -s ' ' $samples); do $1; done >/dev/null" &
    taskset -c 1 perfexp-load -t 1 -c 64 --pipeline 4 -d 1s --format json "http://127.0.0.1:$port/json" | jq .rps
    wait $!
}

for ((pair = 0; pair < pairs; pair++)); do
    echo "$(rate :) $(rate 'sleep 0.03; counters_sample 1 100 0:$server')"
done | awk -v samples=$samples '
    { loss = 100 * (1 - $2 / $1) / samples; sum += loss; squares += loss ^ 2 }
    END { printf "a sample each second costs %.2f%% of the throughput (standard error %.2f)\n", sum / NR,
          sqrt((squares - sum ^ 2 / NR) / (NR - 1) / NR) }'

start=$EPOCHREALTIME
on_host 'for each in $(seq 200); do
    counters_sample 1 100 0:$server; counters_follow samples 1 100 0:$server
    counters_sample 1 100 0:$server; counters_collect samples
done >/dev/null'
awk "BEGIN { printf \"the two edges of a window take %.1f ms together\\n\", ($EPOCHREALTIME - $start) * 5 }"
