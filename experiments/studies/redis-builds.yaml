# Does it pay to compile Redis yourself? This follows a comparison that Kalvad published on their blog: five flavours
# of Redis under redis-benchmark's 20 tests. The question, the flavours and the method (FLUSHALL before each run, values
# of 1,000 bytes, one benchmark binary for all) are theirs. The compiler flags, the rounds and the intervals are not.
#
# `perfexp check` tries each flavour, and prints the --without for any that your hosts cannot have.
name: redis-builds
about: Whether compiling Redis yourself pays, over five flavours and redis-benchmark's 20 tests

testbed: lab

# The zig flavour also needs zig on the server's PATH, the container flavour Docker or Podman, and the mimalloc flavour
# libmimalloc.so.2 (Debian: libmimalloc2.0).
setup:
  packages:
    apt: [redis-server, gcc, libc6-dev, make, pkg-config, tcl, procps]
    dnf: [redis, gcc, make, pkgconf, tcl, procps-ng, which]
    pacman: [redis, gcc, make, pkgconf, tcl, procps-ng, which]
  commands:
    # Amazon Linux 2023 calls the programs redis6-server and redis6-cli.
    - |
      for name in server cli; do
        command -v "redis-$name" || sudo -n ln -s "$(command -v "redis6-$name")" "/usr/local/bin/redis-$name" || exit
      done
setup_client:
  packages: {apt: [redis-tools], dnf: [redis], pacman: [redis]}

# Compare like with like: this is the release in Debian 12. Change it, and the image's tag, to match your package.
.redis: &redis
  source:
    url: https://github.com/redis/redis/archive/refs/tags/7.0.15.tar.gz
    sha256: 4b1dc4ee6d622a09fff9c6777191209750fb5e5a725ef78ea012d6eef4c22982
  # Where code happens to lie changes its speed, so each round gets a build with other padding between the files.
  layouts: 8
  # Redis reads MALLOC and OPTIMIZATION only as arguments of make. V=1 puts the real commands in the build's log.
  command: |
    echo "__asm__(\".pushsection .text; .skip $((80 * LAYOUT)); .popsection\");" >layout.h
    make -C src -j"$(nproc)" V=1 MALLOC="$ALLOCATOR" OPTIMIZATION="$OPTIMIZATION" REDIS_CFLAGS="-include $PWD/layout.h"
  # Its tests put Unix sockets in tests/tmp, and a socket's whole path may have only 107 bytes.
  # One of them expects the real path to end in tests/tmp too.
  check: |
    [ "$LAYOUT" = 1 ] || exit 0   # the others differ only in padding
    short=$(mktemp -d /tmp/redis.XXXXXX) || exit
    trap 'rm -rf "$short" tests/tmp' EXIT
    mkdir -p "$short/tests/tmp" && rm -rf tests/tmp && ln -s "$short/tests/tmp" tests/tmp || exit
    LD_PRELOAD="$TEST_PRELOAD" make -C src test MALLOC="$ALLOCATOR" OPTIMIZATION="$OPTIMIZATION" REDIS_CFLAGS="-include $PWD/layout.h"

.built: &built >-
  "$BUILD_DIR/src/redis-server" --port "$PORT" --protected-mode no --save '' --appendonly no

server:
  # With protected mode off, anyone who can reach this port can use Redis: keep the hosts on a private network.
  command: redis-server --port "$PORT" --protected-mode no --save '' --appendonly no
  port: 6390   # a package may have started a Redis of its own on 6379
  verify:      # kept as evidence
    version: redis-cli -p "$PORT" INFO server | grep -E '^(redis_version|redis_build_id|gcc_version):'
    # A MALLOC that Redis does not know silently gives libc.
    allocator: redis-cli -p "$PORT" INFO memory | grep "^mem_allocator:$ALLOCATOR"

hooks:
  after_warmup:
    - {host: server, run: 'test "$(redis-cli -p "$PORT" FLUSHALL)" = OK'}

load:
  tool: redis-benchmark
  connections: 50
  threads: 1     # with more, it notices the end of a test only every 250 ms, and each would have to take 25 s
  args: [-d, "1000"]
  warmup: 1s
  duration: 1s   # of each test

factors:
  flavour:
    about: Where the Redis binary comes from
    levels:
      package: {}
      container:
        server: {container: {image: "docker.io/library/redis:7.0.15", network: bridge}}
      optimised:
        build:
          <<: *redis
          cflags: [-march=native]
          env: {ALLOCATOR: jemalloc, OPTIMIZATION: -O3 -flto=auto}
        server: {command: *built}
        env: {ALLOCATOR: jemalloc}
      zig:
        # For libc's allocator: the bundled jemalloc's configure script is untried with zig.
        build:
          <<: *redis
          cc: zig cc   # Clang, for the host's own CPU
          cflags: [-fno-sanitize=undefined]
          env: {ALLOCATOR: libc, OPTIMIZATION: -O3}
        server: {command: *built}
        env: {ALLOCATOR: libc}
      mimalloc:
        # A preload cannot replace the bundled jemalloc, so this one is built for libc's allocator.
        build:
          <<: *redis
          cflags: [-march=native]
          env: {ALLOCATOR: libc, OPTIMIZATION: -O3 -flto=auto, TEST_PRELOAD: libmimalloc.so.2}
        server: {command: *built, preload: libmimalloc.so.2}
        env: {ALLOCATOR: libc}

metric: '*.rps'   # or '*.p99_us'; every test keeps all seven figures
rounds: 8
