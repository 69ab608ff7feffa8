#!/usr/bin/env bash
# The time and size of a large report, and the memory of a large export. Exits 1 unless the report of 512 cells in 10
# rounds takes under 2 s and 3 MB, and a million trials are exported in under 100 MB.
#
#     bench/report.sh [prepare]      with `prepare`, only builds and makes the runs
set -euo pipefail
cd "$(dirname "$0")/.."
build=build-bench work=build-bench/report

prepare() {
    scripts/packages build time
    cmake -S . -B "$build" -G Ninja -DPERFEXP_BENCH=ON >/dev/null
    cmake --build "$build" --target perfexp bench.made_up_run >/dev/null
    rm -rf "$work"
    mkdir -p "$work"
    "$build/bench/made_up_run" "$work/large.db" 9 10 full
    "$build/bench/made_up_run" "$work/million.db" 9 1954 bare
    touch "$work/ready"
}

# measure LABEL ARGUMENT...: runs perfexp, prints a line, and sets seconds and megabytes.
measure() {
    env time -f '%e %M' -o "$work/time" "$build/perfexp" "${@:2}" >/dev/null
    read -r seconds kibibytes <"$work/time"
    megabytes=$((kibibytes * 1024 / 1000000))
    printf '%-34s %7s %8s\n' "$1" "$seconds" "$megabytes"
}

[[ ${1-} != prepare && -e $work/ready ]] || prepare
[[ ${1-} != prepare ]] || exit 0

met=true
printf '%-34s %7s %8s\n' '' Seconds 'Peak MB'
for _ in 1 2 3; do
    measure 'analyze, 5,120 trials' analyze --db "$work/large.db"
    measure 'report, 5,120 trials' report --db "$work/large.db" -o "$work/report.html"
    ((${seconds%.*} < 2)) || met=false
done
for format in csv json text; do
    measure "export, 1,000,448 trials, $format" export --db "$work/million.db" --table trials --format "$format"
    ((megabytes < 100)) || met=false
done
bytes=$(wc -c <"$work/report.html")
((bytes < 3000000)) || met=false
echo "The report has $bytes bytes. Targets (2 s, 3 MB, 100 MB) met: $met"
$met
