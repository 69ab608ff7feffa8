# What the study redis-builds cannot ask. Each of its flavours changes several things at once; here the compiler, the
# optimisation, the allocator and pipelining are separate factors, so the findings say what each is worth, and whether
# they interact. Without pipelining Redis mostly waits for the kernel, which may hide all that a compiler can do.
name: redis-factorial
about: Compiler, optimisation, allocator and pipelining for Redis, and how they interact

testbed: lab

setup:
  packages:
    apt: [gcc, clang, libc6-dev, make, pkg-config, tcl, procps, libmimalloc2.0]
    # Red Hat's family has mimalloc only in EPEL, and Amazon Linux 2023 not among its own packages. Install it by hand
    # there, or run --without mimalloc.
    dnf: [gcc, clang, make, pkgconf, tcl, procps-ng, which]
    pacman: [gcc, clang, make, pkgconf, tcl, procps-ng, which, mimalloc]
setup_client:
  packages: {apt: [redis-tools], dnf: [redis], pacman: [redis]}

# Four builds, in five layouts each. Each is for libc's allocator, which a preload can replace without building again.
build:
  source:
    url: https://github.com/redis/redis/archive/refs/tags/7.0.15.tar.gz
    sha256: 4b1dc4ee6d622a09fff9c6777191209750fb5e5a725ef78ea012d6eef4c22982
  cc: gcc
  env: {OPTIMIZATION: -O2}
  # Where code happens to lie changes its speed, so each round gets a build with other padding between the files.
  layouts: 5
  # Redis reads MALLOC and OPTIMIZATION only as arguments of make. V=1 puts the real commands in the build's log.
  command: |
    echo "__asm__(\".pushsection .text; .skip $((80 * LAYOUT)); .popsection\");" >layout.h
    make -C src -j"$(nproc)" V=1 MALLOC=libc OPTIMIZATION="$OPTIMIZATION" REDIS_CFLAGS="-include $PWD/layout.h"
  # Its tests put Unix sockets in tests/tmp, and a socket's whole path may have only 107 bytes.
  # One of them expects the real path to end in tests/tmp too.
  check: |
    [ "$LAYOUT" = 1 ] || exit 0   # the others differ only in padding
    short=$(mktemp -d /tmp/redis.XXXXXX) || exit
    trap 'rm -rf "$short" tests/tmp' EXIT
    mkdir -p "$short/tests/tmp" && rm -rf tests/tmp && ln -s "$short/tests/tmp" tests/tmp || exit
    make -C src test MALLOC=libc OPTIMIZATION="$OPTIMIZATION" REDIS_CFLAGS="-include $PWD/layout.h"

server:
  # With protected mode off, anyone who can reach this port can use Redis: keep the hosts on a private network.
  command: >-
    "$BUILD_DIR/src/redis-server" --port "$PORT" --protected-mode no --save '' --appendonly no
  port: 6390
  verify:
    allocator: '"$BUILD_DIR/src/redis-cli" -p "$PORT" INFO memory | grep ^mem_allocator:libc'

hooks:
  after_warmup:
    - {host: server, run: 'test "$("$BUILD_DIR/src/redis-cli" -p "$PORT" FLUSHALL)" = OK'}

load:
  tool: redis-benchmark
  tests: [set, get, lpush, hset, zadd]
  connections: 50
  threads: 1                       # with more, it notices the end of a test only every 250 ms
  args: [-d, "100", -r, "100000"]  # random keys give the allocator work to do
  warmup: 1s
  duration: 2s                     # of each test

factors:
  clang:
    about: Compile with Clang in place of GCC
    build: {cc: clang}
  o3:
    about: Compile with -O3 -march=native in place of -O2
    build: {env: {OPTIMIZATION: -O3 -march=native}}
  mimalloc:
    about: Preload mimalloc over libc's allocator
    server: {preload: libmimalloc.so.2}
  pipeline:
    about: Send 16 commands at a time
    cost: 5   # it means changing the application
    load: {pipeline: 16}

metric: '*.rps'
rounds: 5
