# shellcheck shell=sh
# A host's cache of builds, which several runs may be using at once.
#
# Each attempt at a build has a folder of its own, ENTRY.XXXXXX, which holds `tree` (BUILD_DIR), `sums` and `log`.
# A good one is published by making ENTRY a link to it. Making a link is atomic and fails if another attempt was first,
# so that is all that safety needs; the lock only saves doing the work twice.

# What a binary depends on besides its source and its compiler.
cache_machine() {
    uname -m
    sed -nE '/^$/q; /^(model name|flags|Features|CPU (implementer|part))/p' /proc/cpuinfo
    getconf GNU_LIBC_VERSION 2>/dev/null
    [ ! -e /usr/include/liburing.h ] || cksum /usr/include/liburing.h
    [ ! -e /usr/include/openssl/opensslv.h ] || cksum /usr/include/openssl/opensslv.h
    return 0
}

# cache_find ENTRY: prints the published folder and its sums. Prints nothing if there is none, or a program is damaged.
cache_find() (
    cd -P "$1" 2>/dev/null && [ -f sums ] && [ -d tree ] && cache_intact . || exit 0
    pwd
    cat sums
)

# cache_lock ENTRY: held by this shell until cache_unlock or its end.
cache_lock() {
    mkdir -p "${1%/*}" || return
    cache_locked=
    command -v flock >/dev/null || return 0
    true >>"$1.lock" || return
    exec 6>>"$1.lock"
    ! flock 6 || cache_locked=yes
}

cache_unlock() {
    exec 6>&-
}

# cache_begin ENTRY: prints a new attempt's folder. Under the lock, earlier attempts are known to be dead or failed.
cache_begin() (
    [ -n "$(cache_find "$1")" ] || rm -f "$1"
    [ -z "$cache_locked" ] || rm -rf "$1".?????? 2>/dev/null
    attempt=$(mktemp -d "$1.XXXXXX") && chmod 755 "$attempt" && cd -P "$attempt" && mkdir tree && pwd
)

# cache_unpack FOLDER: turns `archive` into `tree`. An archive that holds one folder is that folder.
cache_unpack() (
    cd "$1" && mkdir unpacked && tar -xof archive -C unpacked && rm archive && rmdir tree || exit
    only=$(ls -A unpacked)
    if [ -n "$only" ] && [ -d "unpacked/$only" ] && [ ! -L "unpacked/$only" ]; then
        mv "unpacked/$only" tree && rmdir unpacked
    else
        mv unpacked tree
    fi
)

# cache_sum FOLDER: notes the checksum of every program and shared library in the tree.
cache_sum() (
    cd "$1/tree" || exit
    # shellcheck disable=SC2016
    find . -type f \( -perm -100 -o -name '*.so' -o -name '*.so.*' \) -exec sh -c '
        for file; do
            [ "$(head -c 4 "$file" | tr -cd ELF)" != ELF ] || sha256sum "$file" || exit
        done' sh {} + >../unsorted && LC_ALL=C sort -k 2 ../unsorted >../sums && rm ../unsorted
)

# cache_code FOLDER: a checksum of their machine code alone, since a path or a date makes whole files differ anyway.
cache_code() (
    cd "$1/tree" && command -v readelf >/dev/null || exit
    while read -r _ file; do readelf -x .text "$file" 2>/dev/null; done <../sums | sha256sum
)

# cache_intact FOLDER
cache_intact() (
    cd "$1/tree" && { [ ! -s ../sums ] || sha256sum -c ../sums >/dev/null 2>&1; }
)

# cache_publish ENTRY FOLDER, then as cache_find.
cache_publish() {
    ln -sn "${2##*/}" "$1" 2>/dev/null || [ ! -L "$1" ] || rm -rf "$2"
    cache_find "$1"
}
