#!/usr/bin/env bats
# The Redis studies with real builds of Redis, shortened. Each build runs one unit of Redis's tests as its check.
# They download Redis's archive, unless REDIS_ARCHIVE is the absolute path of a copy.
load ../support/common
load ../support/programs

# shortened STUDY
shortened() {
    needs redis-server redis-benchmark make tclsh
    /sbin/ldconfig -p | grep -q libmimalloc.so.2 || skip "mimalloc is not installed"
    perfexp init "$1"
    sed -i -E 's|make -C src test (.*)|make -C src all \1 \&\& ./runtest --single unit/other --clients 1|' matrix.yaml
    sed -i -E 's/layouts: [0-9]+/layouts: 2/' matrix.yaml
    [[ -z ${REDIS_ARCHIVE-} ]] || sed -i "s|url: .*|url: file://$REDIS_ARCHIVE|" matrix.yaml
    run perfexp run matrix.yaml --set rounds=2 --set load.warmup=0 --set load.duration=100ms "${@:2}"
    [[ $output != *"cannot download"* ]] || skip "Redis's archive cannot be downloaded; set REDIS_ARCHIVE"
    equals "$status" 0
}

@test "redis-builds measures twenty tests of each flavour, and proves its allocator" {
    shortened redis-builds --without flavour=container --without flavour=zig --without flavour=optimised
    equals "$(query "select count(*) from results where metric like '%.rps'")" 80
    contains "$(observed server.verify.allocator)" mem_allocator:libc
    contains "$(observed server.preload)" libmimalloc
}

@test "redis-factorial crosses the allocator with pipelining" {
    needs clang
    shortened redis-factorial --without clang --without o3
    equals "$(query "select count(distinct cell), count(distinct metric) from results where metric like '%.rps'")" "4|5"
}
