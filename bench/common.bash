# shellcheck shell=bash
# For the benchmarks of whole runs. Each works in a scratch folder, with the programs of $BUILD (build/) on PATH.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=$(realpath "${BUILD:-$ROOT/build}")
[[ -x $BUILD/perfexp ]] || { echo "there is no $BUILD/perfexp; run scripts/build first" >&2 && exit 2; }
"$ROOT/scripts/packages" bench
export PATH=$BUILD:$PATH:/usr/sbin:/sbin LC_ALL=C.UTF-8

SCRATCH=$(mktemp -d "$BUILD/bench-XXXXXX") # beside the build, since /tmp may be memory, where fsync is free
trap 'rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH"

# quietly COMMAND...: shows its output only if it fails.
quietly() {
    "$@" >log 2>&1 || { cat log >&2 && return 1; }
}

# Seconds from the start of a run's first trial to the end of its last: span_s DATABASE
span_s() {
    sqlite3 "$1" 'SELECT max(started + duration) - min(started) FROM trials'
}

median() {
    sort -g | awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}
