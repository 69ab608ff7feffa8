#!/bin/sh
# ethtool for an ENA device, which no test host has: it prints the driver's fields in ethtool 6.1's layout, takes only
# what the driver takes, and rounds rings down to a power of two. Its state is the files in /run/ena.
cd /run/ena || exit
option=$1 dev=$2
shift 2
case $option in
-c)
    printf 'Coalesce parameters for %s:\nAdaptive RX: %s  TX: n/a\nstats-block-usecs: n/a\nsample-interval: n/a\n\n' \
        "$dev" "$(cat adaptive-rx)"
    printf 'rx-usecs: %s\nrx-frames: n/a\n\ntx-usecs: %s\ntx-frames: n/a\n\nCQE mode RX: n/a  TX: n/a\n' \
        "$(cat rx-usecs)" "$(cat tx-usecs)"
    ;;
-g)
    printf 'Ring parameters for %s:\nPre-set maximums:\nRX:\t\t16384\nRX Mini:\tn/a\nTX:\t\t1024\n' "$dev"
    [ -e ../ethtool-6.15 ] || echo 'Current hardware settings:'
    printf 'RX:\t\t%s\nRX Mini:\tn/a\nTX:\t\t%s\nRX Buf Len:\t\tn/a\n' "$(cat rx)" "$(cat tx)"
    [ ! -f tx-push-buf-len ] || printf 'TX push buff len:\t%s\n' "$(cat tx-push-buf-len)"
    ;;
-C | -G)
    while [ $# -gt 0 ]; do
        [ -f "$1" ] || { echo "netlink error: $1: Operation not supported" >&2 && exit 1; }
        value=$2
        while [ "$option" = -G ] && [ $((value & (value - 1))) != 0 ]; do
            value=$((value & (value - 1)))
        done
        echo "$value" >"$1"
        shift 2
    done
    ;;
*) exit 1 ;;
esac
