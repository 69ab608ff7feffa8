# shellcheck shell=sh
# The host's side of counters.h. It runs while the server is measured, so it uses builtins where it can.

# counters_read [ROOT]: each CPU's times, and how often EC2 has throttled the network.
counters_read() {
    # The line after the last CPU's lists every interrupt, and the shell reads a byte at a time.
    { read -r counters_last <"${1:-}/sys/devices/system/cpu/online"; } 2>/dev/null || counters_last=none
    while read -r counters_line; do
        case $counters_line in
        "cpu${counters_last##*[,-]} "*) printf '%s\n' "$counters_line" && break ;;
        cpu*) printf '%s\n' "$counters_line" ;;
        *) break ;;
        esac
    done <"${1:-}/proc/stat"
    for counters_entry in "${1:-}"/sys/bus/pci/drivers/ena/*/net/*; do
        [ -e "$counters_entry" ] || continue
        ethtool -S "${counters_entry##*/}" 2>/dev/null | sed -n 's/^ *\([a-z_]*_allowance_exceeded\): */allowance \1 /p'
    done
}
