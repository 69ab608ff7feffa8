# shellcheck shell=sh disable=SC2030,SC2031
# The host's side of journal.h. It is loaded into every shell, and kept as $journal/library.sh for the guard.
#
#   $journal/lock       flock(1) on it is the hold; the guard keeps it open
#   $journal/token      the holder's token; emptied to end the hold
#   $journal/holder     who that is
#   $journal/lease      the uptime at which the hold lapses
#   $journal/confirm-by an earlier one, while a change that could cut SSH is not confirmed
#   $journal/lifeline   a FIFO that the heartbeat's shell keeps open; a line wakes the guard
#   $journal/busy       the shell that is in the middle of a change
#   $journal/rebooting  the id of a boot that is about to end
#   $journal/entries/*  scripts, replayed from the last name to the first; an empty one is done with
#
# What runs for each trial uses only builtins, since a fork costs more than all the rest.

read -r journal_boot </proc/sys/kernel/random/boot_id
JOURNAL_LOST=74 JOURNAL_HELD=75 JOURNAL_REBOOTING=76

# journal_read NAME: sets $journal_line to the first line of that file, or to nothing.
journal_read() {
    journal_line=
    [ ! -s "$journal/$1" ] || read -r journal_line <"$journal/$1"
}

journal_clock() {
    read -r journal_now _ </proc/uptime
    journal_now=${journal_now%.*}
}

# journal_held FOLDER TOKEN: every script starts with this.
journal_held() {
    journal=$1
    journal_read token
    [ "$journal_line" = "$2" ] || return $JOURNAL_LOST
}

journal_wake() {
    [ ! -p "$journal/lifeline" ] || echo wake 1<>"$journal/lifeline"
}

journal_rebooting() {
    journal_read rebooting
    [ "$journal_line" = "$journal_boot" ]
}

# journal_quote TEXT: sets $journal_quoted to TEXT as one shell word.
journal_quote() {
    journal_quoted=\'
    while :; do
        case $1 in
        *\'*)
            journal_quoted="$journal_quoted${1%%\'*}'\\''"
            set -- "${1#*\'}"
            ;;
        *)
            journal_quoted="$journal_quoted$1'"
            return
            ;;
        esac
    done
}

# journal_write NAME runtime|lasting ABOUT COMMAND
# The entry will be run by whoever owns its file. It is appended to an empty file, because ext4 flushes one that is
# truncated and written through the same descriptor.
journal_write() {
    [ -n "${journal-}" ] || { echo "this shell holds no journal" >&2 && return 1; }
    [ ! -s "$journal/entries/$1" ] || { echo "the journal's entry $journal/entries/$1 is still in use" >&2 && return 1; }
    if [ "$2" = lasting ]; then
        printf '# lasting %s\n%s\n' "$3" "$4" >>"$journal/entries/$1" &&
            sync "$journal/entries/$1" "$journal/entries" "$journal" "$journal/library.sh"
    else
        printf '# %s %s\n%s\n' "$journal_boot" "$3" "$4" >>"$journal/entries/$1"
    fi
}

# journal_run PATH: runs an entry and drops it, or says why not.
journal_run() {
    read -r _ journal_scope journal_about <"$1" || return
    if [ "$journal_scope" = lasting ] || [ "$journal_scope" = "$journal_boot" ]; then
        journal_as=
        # shellcheck disable=SC3067 # every shell on Linux has -O
        [ -O "$1" ] || journal_as='sudo -n'
        # A daemon that an entry starts must inherit neither the locks nor our output.
        if ! $journal_as timeout 120 env PATH="$PATH" sh "$1" </dev/null >"$journal/output" 2>&1 7<&- 8>&- 9>&-; then
            printf 'cannot undo %s: %s (mend it by hand, then remove %s)\n' \
                "$journal_about" "$(tail -c 400 "$journal/output")" "$1" >&2
            return 1
        fi
        echo "undid $journal_about"
    fi
    rm -f "$1"
}

# Waits for a change that was under way when the hold ended, so that none comes after its own undo.
journal_await_change() {
    journal_read busy
    [ "${journal_line% *}" = "$journal_boot" ] || return 0
    journal_tries=0
    while [ -s "$journal/busy" ] && [ -d "/proc/${journal_line#* }" ] && [ $((journal_tries += 1)) -le 600 ]; do
        sleep 0.1
    done
    true >"$journal/busy"
}

journal_replay() {
    journal_await_change
    set --
    for journal_entry in "$journal"/entries/*; do
        [ ! -s "$journal_entry" ] || set -- "$journal_entry" "$@"
    done
    journal_failed=0
    for journal_entry; do
        journal_run "$journal_entry" || journal_failed=1
    done
    [ $journal_failed = 0 ] || return
    rm -f "$journal"/entries/* "$journal"/process-*
    ! journal_rebooting || return $JOURNAL_REBOOTING
}

# Sets $journal_left to the seconds until the lease lapses or a confirmation is due, and fails if the hold is over.
journal_time_left() {
    journal_clock
    journal_read lease
    journal_left=$((journal_line - journal_now))
    journal_read confirm-by
    [ -z "$journal_line" ] || [ $((journal_line - journal_now)) -ge $journal_left ] ||
        journal_left=$((journal_line - journal_now))
    [ -s "$journal/token" ] && [ $journal_left -gt 0 ]
}

# Sleeps until the hold ends, then restores the host. It keeps the lifeline open itself until the heartbeat's shell
# has it; from then on, the end of its input is the end of the connection.
journal_guard() {
    exec <"$journal/lifeline"
    while journal_time_left; do
        # shellcheck disable=SC2016
        journal_word=$(timeout $journal_left sh -c 'read -r word; echo "${word:-closed}"' 7<&- 8>&- 9>&-)
        case $journal_word in
        attached) exec 9>&- ;;
        closed) break ;;
        esac
    done
    # A reboot that the holder asked for closes the connection too, and ends this sleep with everything else.
    if [ -s "$journal/token" ] && journal_rebooting; then
        sleep 300 7<&- 8>&- || exit
        true >"$journal/rebooting"
    fi
    true >"$journal/token"
    journal_replay
}

# journal_renew SECONDS. The file is overwritten in place, so the guard never finds it empty.
journal_renew() {
    journal_clock
    echo $((journal_now + $1 + 1)) 1<>"$journal/lease"
}

# journal_beat FOLDER TOKEN SECONDS: the heartbeat.
journal_beat() {
    journal_held "$1" "$2" || return
    journal_renew "$3"
    if [ "${journal_attached-}" != "$2" ]; then
        exec 9<>"$journal/lifeline"
        echo attached >&9
        journal_attached=$2
    fi
}

# journal_confirm_within SECONDS: ends the hold then, whatever the heartbeat says, unless journal_confirm comes first.
journal_confirm_within() {
    journal_clock
    echo $((journal_now + $1 + 1)) >"$journal/confirm-by" && journal_wake
}

journal_confirm() {
    true >"$journal/confirm-by"
}

# journal_evict FOLDER TOKEN: ends that hold, if it is the one in force.
journal_evict() {
    ! journal_held "$1" "$2" || { true >"$journal/token" && journal_wake; }
}

# Locks descriptor 8, waiting for a guard that is restoring the host but not for a holder.
journal_lock() {
    journal_tries=0
    until timeout 1 flock 8; do
        [ ! -s "$journal/token" ] || return $JOURNAL_HELD
        [ $((journal_tries += 1)) -le 600 ] || { echo "an earlier run is still being undone" >&2 && return 1; }
    done
}

# Other logins have journals of their own, but the file of the network namespace is the same for all. Logins over
# loopback are left out: they are test hosts, which share a machine on purpose.
journal_lock_machine() {
    case ${SSH_CONNECTION-} in
    '' | UNKNOWN* | 127.* | ::1*) return 0 ;;
    esac
    exec 7</proc/self/ns/net
    timeout 2 flock 7 || { echo "a run that logged in as another user holds it; wait until that ends" >&2 && return 1; }
}

# journal_survey FOLDER: what the controller needs to know before it takes the host.
journal_survey() {
    journal=$1
    for journal_tool in flock setsid timeout mkfifo grep tail; do
        command -v $journal_tool >/dev/null ||
            { echo "$journal_tool is missing; install util-linux, coreutils and grep" >&2 && return 1; }
    done
    echo "boot $journal_boot"
    echo "network $(readlink /proc/self/ns/net)"
    read -r journal_line </proc/cmdline
    case $journal_line in *perfexp.boot=*) echo "one-shot yes" ;; esac
    [ ! -s "$journal/holder" ] || cat "$journal/holder"
}

# journal_take FOLDER TOKEN SECONDS HOLDER LIBRARY CARRIED alone|beside
# The entries of the hold CARRIED are kept: it is the caller's own, from before a reboot. "beside" means that the
# caller has this machine already, under another login.
journal_take() (
    journal=$1
    umask 077
    mkdir -p "$journal/entries" || exit
    exec 8>>"$journal/lock"
    journal_lock || exit
    [ "$7" = beside ] || journal_lock_machine || exit
    if [ -z "$6" ] || ! journal_held "$1" "$6"; then
        true >"$journal/token"
        journal_replay || exit
    else
        for journal_entry in "$journal"/entries/*; do
            [ ! -s "$journal_entry" ] || grep -q '^# lasting ' "$journal_entry" || rm -f "$journal_entry"
        done
    fi
    cd "$journal" && rm -f lifeline lease && mkfifo lifeline && true >confirm-by && true >busy && true >rebooting &&
        printf '%s\n' "$5" >library.sh && printf '%s\n' "$4" >holder && journal_renew "$3" && echo "$2" >token || exit
    # shellcheck disable=SC2016
    setsid sh -c 'journal=$1 && . "$journal/library.sh" && journal_guard' perfexp-guard "$journal" \
        >guard.log 2>&1 9<>lifeline &
)

# journal_release FOLDER TOKEN. The guard replays; what is replayed here is what it failed at, or all if it was killed.
journal_release() (
    journal_evict "$1" "$2"
    exec 8>>"$journal/lock"
    journal_lock || exit
    journal_replay
)
