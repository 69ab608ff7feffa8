# shellcheck shell=sh
# The host's side of process.h.
#
# A process's id is its soft limit on file locks. The kernel has ignored that limit since 2.4, yet passes it to every
# descendant and shows it to everyone in /proc. A daemon sheds its session and its parent, and nginx and Redis
# overwrite their environment, but none of them sheds this. PAM does, under sudo and su. So a command also gets a
# reaper (reaper.sh) as its parent, which keeps the id: whatever descends from that belongs to the command too.
#
# A STATE file gets the pid of the command, then a line for how it ended. STATE.signal and STATE.log lie beside it.

# Found now, because a command's own variables may change PATH.
# shellcheck disable=SC2034
process_setsid=$(command -v setsid) process_taskset=$(command -v taskset || echo taskset)

# process_tag ID: gives it to this shell and all that it starts.
process_tag() {
    # shellcheck disable=SC3045 # dash calls the limit -w, and bash and BusyBox -x
    ulimit -S -w "$1" 2>/dev/null || ulimit -S -x "$1"
}

# Sets $process_newest to the pid that was given out last.
process_mark() {
    read -r _ _ _ _ process_newest </proc/loadavg
}

# process_recent MARK: sets $ids to the pids that were given out since, threads among them. Fails if those are not few.
process_recent() {
    ids=
    process_mark
    [ -n "$1" ] && [ "$process_newest" -gt "$1" ] && [ $((process_newest - $1)) -le 200 ] || return
    process_each=$1
    while [ $((process_each += 1)) -le "$process_newest" ]; do
        [ ! -e "/proc/$process_each" ] || ids="$ids $process_each"
    done
}

# process_children PID...: sets $process_child_ids to their children.
process_children() {
    process_child_ids=
    if [ -e "/proc/$$/task/$$/children" ]; then
        for process_each; do
            for process_file in "/proc/$process_each"/task/*/children; do
                process_line=
                { read -r process_line <"$process_file"; } 2>/dev/null
                process_child_ids="$process_child_ids $process_line"
            done
        done
    else
        process_child_ids=$(IFS='|' && grep -lsE "^PPid:.($*)\$" /proc/[0-9]*/status | cut -d / -f 3)
    fi
}

# Moves the reapers from $ids to $process_reapers, and adds all that descend from them.
process_follow_reapers() {
    process_all=$ids ids=
    for process_each in $process_all; do
        { read -r process_line <"/proc/$process_each/comm"; } 2>/dev/null || continue
        case $process_line in
        perfexp-reaper) process_reapers="$process_reapers $process_each" ;;
        *) ids="$ids $process_each" ;;
        esac
    done
    # shellcheck disable=SC2086
    set -- $process_reapers
    while [ $# != 0 ]; do
        process_children "$@"
        # shellcheck disable=SC2086
        set -- $process_child_ids
        for process_each; do
            case "$ids " in *" $process_each "*) ;; *) ids="$ids $process_each" ;; esac
        done
    done
}

# process_find ID [MARK]: sets $ids to the pids that belong to ID, a pattern. Reading every process's limits takes
# milliseconds, so with a MARK from before its start only the recent ones are read.
process_find() {
    process_pattern="^Max file locks  *$1 " process_reapers=
    if process_recent "${2-}"; then
        [ -n "$ids" ] || return 0
        set --
        for process_each in $ids; do
            set -- "$@" "/proc/$process_each/limits"
        done
    else
        set -- /proc/[0-9]*/limits
    fi
    ids=
    # shellcheck disable=SC2013
    for process_each in $(exec grep -ls "$process_pattern" "$@"); do
        process_each=${process_each#/proc/}
        ids="$ids ${process_each%/limits}"
    done
    process_follow_reapers
}

# Drops from $ids the dead that nobody has waited for. A dead main thread with live threads is not one of them.
process_drop_zombies() {
    process_all=$ids ids=
    for process_each in $process_all; do
        { read -r process_stat <"/proc/$process_each/stat"; } 2>/dev/null || continue
        # shellcheck disable=SC2086
        set -- ${process_stat##*) }
        [ "$1" = Z ] && [ "${18}" -le 1 ] || ids="$ids $process_each"
    done
}

# process_drop_with_threads PID: drops that process and its threads from $ids.
process_drop_with_threads() {
    process_all=$ids ids=
    for process_each in $process_all; do
        [ -e "/proc/$1/task/$process_each" ] || ids="$ids $process_each"
    done
}

# process_signal NAME: fails if all refuse it. One that needs sudo is one that the command ran through sudo.
process_signal() {
    process_refused=1
    for process_each in $ids; do
        if kill -s "$1" "$process_each" 2>/dev/null || [ ! -e "/proc/$process_each" ] ||
            sudo -n kill -s "$1" "$process_each" 2>/dev/null || [ ! -e "/proc/$process_each" ]; then
            process_refused=0
        fi
    done
    return $process_refused
}

# process_give_up CAUSE: names $ids, and fails with the status that process.c knows.
process_give_up() {
    process_line=
    for process_each in $ids; do
        process_line="$process_line, $process_each ($(cat "/proc/$process_each/comm" 2>/dev/null))"
    done
    echo "cannot end the process ${process_line#, }: $1" >&2
    return 77
}

# Sleeps for longer each time since $process_pauses was 0: most waits are over within a millisecond.
process_pause() {
    case $((process_pauses += 1)) in
    1) ;;
    [2-5]) sleep 0.001 ;;
    [6-9] | 1?) sleep 0.01 ;;
    *) sleep 0.1 ;;
    esac
}

# Spins for a millisecond or two while any of $ids is there. Most go within that, sooner than `sleep` could start.
process_spin() {
    process_spins=0
    for process_each in $ids; do
        while [ $((process_spins += 1)) -le 400 ] && [ -e "/proc/$process_each" ]; do :; done
    done
}

# process_end ID [MARK [TOLD]]: SIGTERM, then after 5 s SIGKILL. The process TOLD has had its SIGTERM. A reaper gets
# neither: it leaves when the last of the others has, which proves that none was missed.
process_end() {
    process_find "$@"
    process_pauses=0 process_told=
    while [ -n "$ids$process_reapers" ]; do
        if [ $process_pauses -ge 170 ]; then
            ids=${ids:-$process_reapers}
            process_give_up "it or a child of it outlasted SIGKILL" || return
        elif [ -z "$ids" ]; then
            :
        # sudo passes a signal on to a command that refuses ours, so that gets half a second.
        elif [ $process_pauses -ge 23 ] && [ $((process_pauses % 10)) = 3 ] && ! process_signal 0; then
            process_give_up "it is another account's, and 'sudo -n kill' is refused; allow that, or end it by hand" ||
                return
        elif [ $process_pauses -ge 70 ]; then
            process_signal KILL
        elif [ -z "$process_told" ]; then
            process_drop_with_threads "${3:-none}"
            process_signal TERM
            process_spin
            process_told=yes
        fi
        process_pause
        process_find "$@"
        process_living=$ids ids=$process_reapers
        process_drop_zombies
        process_reapers=$ids ids=$process_living
        process_drop_zombies
    done
}

# process_watch_reaped STATE ID FOLDER TEXT: as process_watch, under a reaper. TEXT may hold secrets, so it is no
# argument.
process_watch_reaped() {
    {
        process_ending=$(
            {
                # shellcheck disable=SC2154
                if ! process_tag "$2" || [ ! -s "$journal/token" ]; then
                    echo exited 126 >&4
                    exit
                fi
                export PERFEXP_START="$4"
                # shellcheck disable=SC2016
                reaper_exec /bin/sh -c 'echo $$ >>"$1" && cd "$2" || exit 126
                    process_setsid=$3 process_taskset=$4
                    set -- "$PERFEXP_START" && unset PERFEXP_START && eval "$1"' \
                    sh "$1" "$3" "$process_setsid" "$process_taskset"
            } 4>&1 >&3 3>&- &
        )
    } 3>&1
    : "${process_ending:=killed 9}"
}

# process_watch STATE ID FOLDER TEXT [reaped]: runs TEXT, which ends in an exec, and sets $process_ending.
# $? is the same after `exit 137` and after SIGKILL. But only after a signal does the shell print a word such as
# "Killed", so its error output is kept apart from the command's.
process_watch() {
    if [ -n "${5-}" ] && reaper_find; then
        process_watch_reaped "$@"
        return
    fi
    {
        (
            exec 2>&3 3>&-
            # The guard empties the token and then looks for ids, so one of us sees the other.
            # shellcheck disable=SC2154
            process_tag "$2" && [ -s "$journal/token" ] || exit 126
            read -r process_pid _ </proc/self/stat
            echo "$process_pid" >>"$1"
            cd "$3" || exit 126
            eval "$4"
        )
        process_ending=$?
    } 3>&2 2>>"$1.signal"
    if [ -s "$1.signal" ] && [ $process_ending -gt 128 ]; then
        process_ending="killed $((process_ending - 128))"
    else
        process_ending="exited $process_ending"
    fi
}

# process_prepare STATE [ID FOLDER TEXT [reaped]]
process_prepare() {
    [ -z "${5-}" ] || reaper_find
    true >"$1" && true >"$1.signal" && true >"$1.log" && process_mark
}

# process_run STATE ID FOLDER TEXT [reaped]. Its error output ends with how it ended. It leaves the name of STATE where
# those who know only this shell's pid can find it.
process_run() {
    process_prepare "$@" && echo "$1" >"$journal/process-of-$$" || return
    process_since=$process_newest
    process_watch "$@"
    process_end "$2" "$process_since" || return
    printf '\nprocess-end %s\n' "$process_ending" >&2
}

# process_start STATE ID FOLDER TEXT [reaped]: prints the mark, and the pid of what drains the output. tail keeps no
# more than it will print, so a flood costs neither disk nor memory.
process_start() {
    process_prepare "$@" || return
    {
        exec 2>&1
        process_watch "$@"
        echo "$process_ending" >>"$1"
    } | exec tail -c 65536 >>"$1.log" 2>&1 &
    echo "$process_newest $!"
}

# process_read STATE: sets $process_pid and $process_ending, either of which may not be known yet.
process_read() {
    process_pid='' process_ending=''
    { read -r process_pid && read -r process_ending; } <"$1"
    case $process_pid in
    *[!0-9]*) process_ending=$process_pid process_pid='' ;;
    esac
}

# process_judge STATE ID: sets $process_ending, to "running" if it has none yet.
process_judge() {
    process_pauses=0
    process_read "$1"
    # Just after its start and just after its end, the file lags behind. If it stays so, its watcher was killed.
    until [ -n "$process_ending" ] || { [ -n "$process_pid" ] && [ -e "/proc/$process_pid" ]; }; do
        [ $process_pauses -lt 70 ] || { process_ending="killed 9" && return; }
        process_pause
        process_read "$1"
    done
    case $process_ending in
    '') process_ending=running ;;
    'exited 0')
        process_find "$2"
        process_drop_zombies
        [ -z "$ids" ] || process_ending=daemonised
        ;;
    esac
}

# process_poll STATE ID
process_poll() {
    process_judge "$1" "$2"
    echo "process-end $process_ending"
}

# Moves $process_pid on to its reaper, if it has one. Fails if it has ended.
process_move_to_reaper() {
    [ -n "$process_pid" ] && { read -r process_stat <"/proc/$process_pid/stat"; } 2>/dev/null || return
    # shellcheck disable=SC2086
    set -- ${process_stat##*) }
    { read -r process_line <"/proc/$2/comm"; } 2>/dev/null && [ "$process_line" = perfexp-reaper ] && process_pid=$2
    return 0
}

# process_root STATE ID: prints the pid of its reaper or, without one, its own; or 0.
process_root() {
    process_judge "$1" "$2"
    process_move_to_reaper || process_pid=0
    echo "$process_pid"
}

# process_root_in FILE: sets $process_pid likewise, from what process_run left there. Fails if that has ended.
process_root_in() {
    read -r process_file <"$1" && process_read "$process_file" && process_move_to_reaper
}

# process_show PID: as process_usage's grep would, for a process that is known to be ours.
process_show() {
    while read -r process_line; do
        case $process_line in VmHWM:*) break ;; esac
    done <"/proc/$1/status"
    read -r process_stat <"/proc/$1/stat" &&
        printf "/proc/$1/%s\n" "status:Tgid: $1" "status:$process_line" "stat:$process_stat"
}

# process_usage STATE ID MARK [single]: the lines from which usage.c picks each process's times and peak memory. The
# server is being measured meanwhile, so a lone process costs no fork.
process_usage() {
    if [ -n "${4-}" ]; then
        process_judge "$1" "$2"
        [ "$process_ending" != running ] || process_show "$process_pid" 2>/dev/null
        return 0
    fi
    task_clock_read "$1"
    process_find "$2" "$3"
    echo "process-newest $process_newest"
    set --
    for process_each in $process_reapers $ids; do
        set -- "$@" "/proc/$process_each/status" "/proc/$process_each/stat"
    done
    [ $# = 0 ] || LC_ALL=C grep -asHE '^(Tgid:|VmHWM:|[0-9]+ \()' "$@" || :
}

# process_wait STATE ID HUNDREDTHS
process_wait() {
    read -r process_clock _ </proc/uptime
    process_until=$((${process_clock%.*} * 100 + 1${process_clock#*.} + $3)) process_waits=0
    while process_judge "$1" "$2" && [ "$process_ending" = running ]; do
        read -r process_clock _ </proc/uptime
        [ $((${process_clock%.*} * 100 + 1${process_clock#*.})) -lt $process_until ] || break
        process_pauses=$process_waits
        process_pause
        process_waits=$process_pauses
    done
    echo "process-end $process_ending"
}

# process_await_drain PID: it ends when the last writer has. One that is still there was handed the output.
process_await_drain() {
    process_pauses=0
    while ids=$1 && process_drop_zombies && [ -n "$ids" ]; do
        if [ $process_pauses -ge 40 ]; then
            kill "$1"
            echo "a process that perfexp cannot find still holds the command's output; end it by hand" >&2
            return 77
        fi
        process_pause
    done
}

# process_stop STATE ID MARK DRAIN [single]: prints how it stood, then its log.
process_stop() {
    process_poll "$1" "$2"
    task_clock_stop "$1"
    if [ "$process_ending" = running ]; then
        # Most servers are one process. Once that has gone, there is nothing recent left to search.
        ids=$process_pid process_since=$3
        [ -z "${5-}" ] || process_since=$((process_pid - 1))
        process_signal TERM
        process_spin
        process_end "$2" "$process_since" "$process_pid" || return
        # The pids may have gone all the way round since, so a server that was missed is looked for everywhere.
        [ ! -e "/proc/$process_pid" ] || process_end "$2" '' "$process_pid" || return
    else
        process_end "$2" "$3" || return
    fi
    [ -n "${5-}" ] || process_await_drain "$4" || return
    wait "$4" 2>/dev/null
    [ ! -s "$1.log" ] || cat "$1.log"
}
