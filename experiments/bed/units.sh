# shellcheck shell=sh
# Prints the services and containers that systemd runs: it keeps a control group for each, and only while it runs.
for units_root in /sys/fs/cgroup /sys/fs/cgroup/systemd; do
    for units_slice in "$units_root"/system.slice "$units_root"/system.slice/*.slice "$units_root"/machine.slice \
        "$units_root"/user.slice/user-*.slice/user@*.service/*.slice; do
        for units_each in "$units_slice"/*.service "$units_slice"/*.scope; do
            case ${units_each##*/} in
            ssh@* | sshd@*) ;; # one for each login
            *) [ ! -d "$units_each" ] || printf '%s\n' "${units_each##*/}" ;;
            esac
        done
    done
done
