# shellcheck shell=sh
# Prints what the program of round_trip.txt prints, whose text is $source, for $address and $port. It is kept as
# $program. With no compiler ping stands in, and with neither nothing is printed.
program=${program:?}-$(uname -m)
if [ ! -x "$program" ]; then
    # Hosts that share the cache may be building it at the same moment.
    folder=$(mktemp -d "$program.XXXXXX") || exit
    printf %s "${source:?}" | cc -std=gnu99 -x c -o "$folder/program" - && mv -f "$folder/program" "$program"
    rm -rf "$folder"
fi
if [ -x "$program" ]; then
    "$program" "${address:?}" "${port:?}"
else
    LC_ALL=C ping -n -c 5 -i 0.2 -w 3 "$address" | sed -n 's/.*time=\([0-9.]*\) ms.*/\1/p' | sort -n |
        sed -n '3s/.*/seconds=&e-3/p'
fi
