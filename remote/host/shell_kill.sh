# shellcheck shell=sh
# Ends the process group $group. It gets two seconds to end by itself, so that a package manager can drop its lock.
signal_until_gone() {
    kill -s "$1" -- "-${group:?}" || return 0
    for pause in 0.002 0.01 0.02 0.05 0.1 0.2 0.2 0.4 0.5 0.5; do
        sleep $pause
        # Zombies do not count: where nothing reaps orphans they stay for ever.
        cat /proc/[0-9]*/stat | grep -q ") [^Z] [0-9]* $group " || return 0
    done
    return 1
}
signal_until_gone TERM || signal_until_gone KILL
