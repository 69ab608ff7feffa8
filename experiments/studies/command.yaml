# Any program that prints a number. The command runs once in each trial, and reports with lines `METRIC name value`.
# This one times sort(1): replace the command and the factors with your own.
name: command
about: Any program that prints a number; here, how long sort takes

testbed: lab

server: none

env: {LC_ALL: C.UTF-8, BUFFER: 1M, KEY: -k1}

load:
  # It runs in an empty folder. It sees `env`, and each factor's level as FACTOR_<NAME>.
  command: |
    set -e
    awk -v seed="$ROUND" 'BEGIN { srand(seed); for (i = 0; i < 200000; i++) printf "%08x line %d\n", rand() * 2^31, i }' >input
    start=$(date +%s%N)
    sort -S "$BUFFER" $KEY -T . input >sorted
    echo "METRIC sort_ms $(( ($(date +%s%N) - start) / 1000 ))e-3"

factors:
  bytes:
    about: Compare bytes, not characters
    env: {LC_ALL: C}
  memory:
    about: Sort in memory, not through temporary files
    env: {BUFFER: 100M}
  whole-line:
    about: Compare whole lines, without looking for a key
    env: {KEY: ""}

metric: sort_ms   # a name that ends in _us, _ms, _s or _bytes is better when lower
rounds: 10
