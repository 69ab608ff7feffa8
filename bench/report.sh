#!/usr/bin/env bash
# The time and size of a large report, and the memory of a large export. Exits 1 unless the report of 512 cells in 10
# rounds takes under 2 s and 3 MB, and a million trials are exported in under 100 MB. The runs are made once, and kept.
# shellcheck source=bench/common.bash
. "$(dirname "$0")/common.bash"

# made_up NAME ARGUMENT...
made_up() {
    [[ ! -e $BUILD/$1 ]] || return 0
    [[ -x $BUILD/bench/made_up_run ]] || { echo "configure $BUILD with -DPERFEXP_BENCH=ON and build it" >&2 && exit 2; }
    "$BUILD/bench/made_up_run" "$@"
    mv "$1" "$BUILD"
}

# measure LABEL ARGUMENT...: runs perfexp, prints a line, and sets seconds and megabytes.
measure() {
    env time -f '%e %M' -o usage perfexp "${@:2}" >/dev/null
    read -r seconds kibibytes <usage
    megabytes=$((kibibytes * 1024 / 1000000))
    printf '%-34s %7s %8s\n' "$1" "$seconds" "$megabytes"
}

made_up 512-cells.db 9 10 full
made_up million-trials.db 9 1954 bare

met=true
printf '%-34s %7s %8s\n' '' Seconds 'Peak MB'
for _ in 1 2 3; do
    measure 'analyze, 5,120 trials' analyze --db "$BUILD/512-cells.db"
    measure 'report, 5,120 trials' report --db "$BUILD/512-cells.db"
    ((${seconds%.*} < 2)) || met=false
done
measure 'export, 1,000,448 trials as CSV' export --db "$BUILD/million-trials.db" --table trials --format csv
((megabytes < 100)) || met=false
bytes=$(wc -c <report.html)
((bytes < 3000000)) || met=false
echo "The report has $bytes bytes. Targets (2 s, 3 MB, 100 MB) met: $met"
$met
