# shellcheck shell=sh
# perf on the server's host. It records from before the load starts, and the window is cut out afterwards by the
# samples' times: starting takes too long to do at the window's edge, and old releases cannot be told when to begin.

# profile_ability: prints kernel, user, or else why perf cannot be used.
# perf falls back to user mode in silence unless that is excluded, hence :k.
profile_ability() {
    if ! command -v perf >/dev/null; then
        echo 'perf is not installed'
    elif perf record -q -B -N -g -e cpu-clock:k -o - -- true >/dev/null 2>&1; then
        echo kernel
    elif profile_why=$(perf record -B -N -g --user-callchains -e cpu-clock:u -o - -- true 2>&1 >/dev/null); then
        echo user
    else
        printf '%s\n' "$profile_why" | sed -n '/^Error:$/d; /./{p;q;}'
    fi
}

# profile_start FOLDER OPTION...: returns once perf is sampling. perf lasts as long as its workload, which waits on
# FOLDER/hold, so that ending it needs no signal and no pid.
profile_start() {
    profile_folder=$1
    shift
    mkdir -m 700 "$profile_folder" && mkfifo "$profile_folder/hold" || return
    # shellcheck disable=SC2016 # the workload's shell expands $1
    perf record -B -N -g -F 999 -k CLOCK_REALTIME -o "$profile_folder/data" "$@" -- \
        sh -c ': >"$1/ready"; read -r _ <"$1/hold"; :' sh "$profile_folder" </dev/null >"$profile_folder/log" 2>&1 &
    profile_pid=$!
    until [ -e "$profile_folder/ready" ]; do
        kill -0 "$profile_pid" 2>/dev/null || { cat "$profile_folder/log" >&2 && return 1; }
        sleep 0.02
    done
}

# profile_mark PID...: prints the time, the clock ticks in a second, and the processes' user and system ticks.
profile_mark() {
    profile_user=0 profile_system=0
    printf '%s %s ' "$(date +%s.%N)" "$(getconf CLK_TCK 2>/dev/null || echo 100)"
    for profile_entry; do
        read -r profile_line 2>/dev/null <"/proc/$profile_entry/stat" || continue
        # shellcheck disable=SC2086 # the fields after the name, which may hold anything
        set -- ${profile_line##*) }
        profile_user=$((profile_user + ${12} + ${14})) profile_system=$((profile_system + ${13} + ${15}))
    done
    echo "$profile_user $profile_system"
}

# profile_finish FOLDER FROM TO PROGRAM: ends perf, and folds the samples between the two times with the awk PROGRAM.
profile_finish() {
    { echo >&3 && wait "$profile_pid"; } 3<>"$1/hold" || { cat "$1/log" >&2 && return 1; }
    { perf script -i "$1/data" --no-inline --show-lost-events -F comm,time,period,ip,sym,dso || echo PERF_FAILED; } |
        LC_ALL=C awk -v from="$2" -v to="$3" "$4"
}
