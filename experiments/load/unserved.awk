# Reads `ss -tin`, and prints how many connections sent a request `waited_ms` or longer ago and have never had a byte.
# ss leaves out a counter that is 0. If none has had a byte, the kernel may be too old to count them.
/bytes_received:/ { served++; next }
match($0, /lastsnd:[0-9]+/) && substr($0, RSTART + 8, RLENGTH - 8) + 0 >= waited_ms { unserved++ }
END { if (served && unserved) print label, unserved }
