# shellcheck shell=sh
# The host's side of process.h.
#
# A process's id is its soft limit on file locks. The kernel has ignored that limit since 2.4, yet passes it to every
# descendant and shows it to everyone in /proc. A daemon sheds its session and its parent, and nginx and Redis
# overwrite their environment, but none of them sheds this.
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

# process_find ID [MARK]: sets $ids to the pids that carry ID, a pattern. Reading every process's limits takes
# milliseconds, so with a MARK from before its start only the recent ones are read.
process_find() {
    process_pattern="^Max file locks  *$1 "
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

# process_drop_family PID: drops that process and its threads from $ids.
process_drop_family() {
    process_all=$ids ids=
    for process_each in $process_all; do
        [ -e "/proc/$1/task/$process_each" ] || ids="$ids $process_each"
    done
}

# process_signal NAME. A process that refuses is one that the command ran through sudo.
process_signal() {
    for process_each in $ids; do
        kill -s "$1" "$process_each" 2>/dev/null || [ ! -e "/proc/$process_each" ] ||
            sudo -n kill -s "$1" "$process_each" 2>/dev/null
    done
}

# Sleeps for longer each time since $process_naps was 0: most waits are over within a millisecond.
process_nap() {
    case $((process_naps += 1)) in
    1) ;;
    [2-5]) sleep 0.001 ;;
    [6-9] | 1?) sleep 0.01 ;;
    *) sleep 0.1 ;;
    esac
}

# Spins for a millisecond or two while any of $ids is there. Most go within that, sooner than `sleep` could start.
process_linger() {
    process_spins=0
    for process_each in $ids; do
        while [ $((process_spins += 1)) -le 400 ] && [ -e "/proc/$process_each" ]; do :; done
    done
}

# process_end ID [MARK [TOLD]]: SIGTERM, then after 5 s SIGKILL. The process TOLD has had its SIGTERM.
process_end() {
    process_find "$@"
    process_naps=0 process_told=
    while [ -n "$ids" ]; do
        if [ $process_naps -ge 170 ]; then
            echo "SIGKILL did not end the processes$ids" >&2
            return 1
        elif [ $process_naps -ge 70 ]; then
            process_signal KILL
        elif [ -z "$process_told" ]; then
            process_drop_family "${3:-none}"
            process_signal TERM
            process_linger
            process_told=yes
        fi
        process_nap
        process_find "$@"
        process_drop_zombies
    done
}

# process_watch STATE ID FOLDER TEXT: runs TEXT, which ends in an exec, and sets $process_fate.
# $? is the same after `exit 137` and after SIGKILL. But only after a signal does the shell print a word such as
# "Killed", so its error output is kept apart from the command's.
process_watch() {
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
        process_fate=$?
    } 3>&2 2>>"$1.signal"
    if [ -s "$1.signal" ] && [ $process_fate -gt 128 ]; then
        process_fate="killed $((process_fate - 128))"
    else
        process_fate="exited $process_fate"
    fi
}

# process_prepare STATE
process_prepare() {
    true >"$1" && true >"$1.signal" && true >"$1.log" && process_mark
}

# process_run STATE ID FOLDER TEXT. Its error output is framed by the shell's times before and after.
process_run() {
    process_prepare "$1" || return
    process_since=$process_newest
    times >&2
    process_watch "$@"
    process_end "$2" "$process_since" || return
    printf '\nprocess-end %s\n' "$process_fate" >&2
    times >&2
}

# process_start STATE ID FOLDER TEXT: prints the mark, and the pid of what drains the output. tail keeps no more than
# it will print, so a flood costs neither disk nor memory.
process_start() {
    process_prepare "$1" || return
    {
        exec 2>&1
        process_watch "$@"
        echo "$process_fate" >>"$1"
    } | exec tail -c 65536 >>"$1.log" 2>&1 &
    echo "$process_newest $!"
}

# process_read STATE: sets $process_pid and $process_fate, either of which may not be known yet.
process_read() {
    process_pid='' process_fate=''
    { read -r process_pid && read -r process_fate; } <"$1"
    case $process_pid in
    *[!0-9]*) process_fate=$process_pid process_pid='' ;;
    esac
}

# process_judge STATE ID: sets $process_fate, to "running" if it has none yet.
process_judge() {
    process_naps=0
    process_read "$1"
    # Just after its start and just after its end, the file lags behind. If it stays so, its watcher was killed.
    until [ -n "$process_fate" ] || { [ -n "$process_pid" ] && [ -e "/proc/$process_pid" ]; }; do
        [ $process_naps -lt 70 ] || { process_fate="killed 9" && return; }
        process_nap
        process_read "$1"
    done
    case $process_fate in
    '') process_fate=running ;;
    'exited 0')
        process_find "$2"
        process_drop_zombies
        [ -z "$ids" ] || process_fate=daemonised
        ;;
    esac
}

# process_poll STATE ID
process_poll() {
    process_judge "$1" "$2"
    echo "process-end $process_fate"
}

# process_show PID: as process_usage's grep would, for a process that is known to be ours.
process_show() {
    while read -r process_line; do
        case $process_line in VmHWM:*) break ;; esac
    done <"/proc/$1/status"
    read -r process_stat <"/proc/$1/stat" &&
        printf "/proc/$1/%s\n" limits: "status:Tgid: $1" "status:$process_line" "stat:$process_stat"
}

# process_usage STATE ID [single]: as process_poll, and then the lines from which process.c picks each process's times
# and peak memory. The server is being measured meanwhile, so a lone process costs no fork, and any others one grep.
process_usage() {
    process_poll "$1" "$2"
    [ -n "$process_pid" ] || return 0
    [ "$process_fate" != running ] || process_show "$process_pid" 2>/dev/null
    [ -z "${3-}" ] || return 0
    process_recent $((process_pid - 1)) || process_find "$2"
    process_drop_family "$process_pid"
    process_pattern="^(Max file locks +$2 |Tgid:|VmHWM:|[0-9]+ \\()"
    set --
    for process_each in $ids; do
        set -- "$@" "/proc/$process_each/limits" "/proc/$process_each/status" "/proc/$process_each/stat"
    done
    [ $# = 0 ] || LC_ALL=C grep -asHE "$process_pattern" "$@" || :
}

# process_wait STATE ID HUNDREDTHS
process_wait() {
    read -r process_clock _ </proc/uptime
    process_until=$((${process_clock%.*} * 100 + 1${process_clock#*.} + $3)) process_waits=0
    while process_judge "$1" "$2" && [ "$process_fate" = running ]; do
        read -r process_clock _ </proc/uptime
        [ $((${process_clock%.*} * 100 + 1${process_clock#*.})) -lt $process_until ] || break
        process_naps=$process_waits
        process_nap
        process_waits=$process_naps
    done
    echo "process-end $process_fate"
}

# process_stop STATE ID MARK DRAIN: prints how it stood, then its log.
process_stop() {
    process_poll "$1" "$2"
    if [ "$process_fate" = running ]; then
        # Most servers are one process. Once that has gone, there is nothing recent left to search.
        ids=$process_pid
        process_signal TERM
        process_linger
        process_end "$2" $((process_pid - 1)) "$process_pid" || return
        # The pids may have gone all the way round since, so a server that was missed is looked for everywhere.
        [ ! -e "/proc/$process_pid" ] || process_end "$2" '' "$process_pid" || return
    else
        process_end "$2" "$3" || return
    fi
    wait "$4" 2>/dev/null
    [ ! -s "$1.log" ] || cat "$1.log"
}
