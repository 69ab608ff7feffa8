# shellcheck shell=sh disable=SC2016
# The host's side of events.h. perf starts too slowly to do so at the window's edge, so it runs from before the load and
# prints its counts ten times a second.

# events_usable EVENT...: prints those that perf counts here, in the kernel too. Without the right to, it would count
# user mode alone in silence, and add :u to the name.
events_usable() {
    for events_name; do
        case " ${events_good-} " in *" $events_name "*) echo "$events_name" && continue ;; esac
        case " ${events_bad-} " in *" $events_name "*) continue ;; esac
        if LC_ALL=C perf stat -x , -e "$events_name" true 2>&1 | grep -q "^[0-9][^,]*,[^,]*,$events_name,"; then
            events_good="${events_good-} $events_name" && echo "$events_name"
        else
            events_bad="${events_bad-} $events_name"
        fi
    done
}

# events_family PID: prints it and its descendants, parted by commas.
events_family() {
    events_all=$1
    # shellcheck disable=SC2154,SC2086
    while process_children "$@" && set -- $process_child_ids && [ $# != 0 ]; do
        for events_name; do events_all=$events_all,$events_name; done
    done
    echo "$events_all"
}

# events_await FILE: returns once perf has started its workload, which writes the time there, or after five seconds.
events_await() {
    events_waits=0
    while [ ! -s "$1.start" ] && [ $((events_waits += 1)) -le 250 ]; do sleep 0.02; done
}

# events_sum FILE FROM TO STEP POINTS: prints "EVENT POINT COUNT" for that window, whose edges are times since the boot.
# A count is shared among the points that its tenth of a second overlaps. Nothing is printed if perf ended early.
events_sum() {
    sleep 0.15
    read -r events_start _ <"$1.start" && LC_ALL=C awk -F , -v start="$events_start" -v from="$2" -v to="$3" \
        -v step="$4" -v points="$5" '
        $1 + 0 > 0 {
            if ($1 + 0 != now) { before = now; now = $1 + 0 }
            low = start + before - from; high = start + now - from
            for (at = low < 0 ? 0 : low; at < high && at < to - from; at = edge) {
                point = int(at / step) < points ? int(at / step) : points - 1
                edge = point == points - 1 ? to - from : (point + 1) * step
                if (edge > high) edge = high
                sums[$4 " " point] += $2 * (edge - at) / (high - low)
            }
        }
        END { if (start + now >= to) for (key in sums) printf "%s %.0f\n", key, sums[key] }' "$1"
    rm -f "$1" "$1.start"
} 2>/dev/null
