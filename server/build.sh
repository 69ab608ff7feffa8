#!/bin/sh
# Builds perfexp-server or perfexp-load with nothing but a C compiler, as perfexp does on a test host:
#
#     sh server/build.sh server|load OUTPUT [LAYOUT]
#
# CC, CFLAGS and LDFLAGS are read as make reads them, shell quoting included. The io_uring backend is built in where
# liburing 2.3 or later is installed, and TLS where OpenSSL 3 or later is, unless PERFEXP_TLS is off. Each LAYOUT, a
# number, has a link order and padding of its own.
set -eu

case $#:${1-} in
[23]:server) parts='server/httpd/*.c server/contract/server.c' ;;
[23]:load) parts='server/load/*.c server/contract/load.c base/histogram.c' ;;
*) echo "usage: sh server/build.sh server|load OUTPUT [LAYOUT]" >&2 && exit 2 ;;
esac
output=$2 layout=${3-}
root=$(dirname "$0")/..
: "${CC:=cc}" "${CFLAGS=-O2}" "${LDFLAGS=}"

objects=$(mktemp -d "$output.XXXXXX")
trap 'rm -rf "$objects"' EXIT
trap 'exit 130' INT TERM HUP

# perf walks stacks by frame pointers.
compile() {
    eval "$CC -std=c11 -D_GNU_SOURCE -pipe -pthread -fno-omit-frame-pointer -I\"\$root\" $CFLAGS \"\$@\""
}

# The server reports these two, which the compiler does not tell it.
optimization=-O0 lto=off
eval "set -- $CC $CFLAGS"
for flag; do
    case $flag in
    -O*) optimization=$flag ;;
    -flto | -flto=*) lto=on ;;
    -fno-lto) lto=off ;;
    esac
done

# links HEADER STATEMENTS LIBRARIES
links() {
    printf '#include <%s>\nint main(void) { %s }\n' "$1" "$2" >"$objects/trial.c"
    eval "compile \"\$objects/trial.c\" -o \"\$objects/trial\" $LDFLAGS $3" 2>/dev/null
}

libraries=-lm
if links liburing.h 'struct io_uring ring;
    return io_uring_queue_init(1, &ring, IORING_SETUP_DEFER_TASKRUN) + io_uring_get_events(&ring);' -luring; then
    parts="$parts server/net/uring/ring.c server/net/uring/uring.c" libraries="-luring $libraries"
else
    parts="$parts server/net/uring/absent.c"
fi
if [ "${PERFEXP_TLS-}" != off ] &&
    links openssl/ssl.h 'return !SSL_get0_peer_certificate(SSL_new(0)) + OPENSSL_VERSION_MAJOR;' '-lssl -lcrypto'; then
    parts="$parts server/net/tls/context.c server/net/tls/failure.c server/net/tls/session.c"
    libraries="-lssl -lcrypto $libraries"
else
    parts="$parts server/net/tls/absent.c"
fi

# drawn WORD: a number that the layout and WORD decide; nothing without a layout.
drawn() {
    [ -z "$layout" ] || echo $((0x$(echo "$layout $1" | sha256sum | cut -c 1-7)))
}

if [ -n "$layout" ]; then
    printf '__asm__(".pushsection .text; .skip %d; .popsection");\n' $((16 * (1 + $(drawn padding) % 255))) >"$objects/0.c"
    compile -c "$objects/0.c" -o "$objects/0.o"
fi

# Each file is its own unit, so that -flto has work to do, and all are compiled at once.
jobs=
# shellcheck disable=SC2086 # the patterns are meant to expand
for source in $(cd "$root" && echo $parts server/net/*.c) \
    base/arena.c base/buffer.c base/cpus.c base/error.c base/memory.c base/text.c base/units.c; do
    folder=${source%/*}
    compile "-DPERFEXP_OPTIMIZATION=\"$optimization\"" "-DPERFEXP_LTO=\"$lto\"" \
        -c "$root/$source" -o "$objects/$(drawn "$source")${folder##*/}-${source##*/}.o" &
    jobs="$jobs $!"
done
failed=0
for job in $jobs; do
    wait "$job" || failed=1
done
[ "$failed" = 0 ] || exit 1

eval "compile \"\$objects\"/*.o -o \"\$output\" $LDFLAGS $libraries"
