# shellcheck shell=sh
# The host's side of service_data.h. Its cache is laid out as that of builds/cache.sh, and kept by the same functions.

# data_flush FOLDER: writes out all that is dirty on its file system.
data_flush() {
    sync -f "$1" 2>/dev/null || sync
}

# data_copy FROM TO OWNER SAMPLE: makes TO anew, and prints how. OWNER may be empty. SAMPLE is a small file of the
# cache, with which a reflink is tried.
data_copy() (
    rm -rf "$2" || exit
    how=copy flags=-a
    ! cp --reflink=always "$4" "$2" 2>/dev/null || how=reflink flags='-a --reflink=auto'
    # shellcheck disable=SC2086
    rm -f "$2" && cp $flags "$1" "$2" && { [ -z "$3" ] || chown -hR "$3" "$2"; } && data_flush "$2" && echo "$how"
)

# data_begin DATA_DIR SCRATCH OWNER: two empty folders for the command.
data_begin() {
    rm -rf "$1" "$2" && mkdir -m 700 "$1" "$2" && { [ -z "$3" ] || chown "$3" "$1" "$2"; }
}

# data_attempt ENTRY: as cache_begin. No program's checksum is kept.
data_attempt() (
    attempt=$(cache_begin "$1") && : >"$attempt/sums" && date >"$attempt/log" && printf '%s\n' "$attempt"
)

# data_keep DATA_DIR SCRATCH ATTEMPT OWNER: with an OWNER this is root, and the cache is to stay the login's.
data_keep() {
    rm -rf "$2" && data_copy "$1" "$3/tree" "${4:+$(stat -c %u:%g "$3")}" "$3/log"
}
