#!/usr/bin/env bats
# perfexp itself, built with another compiler and against another libssh2 than the fast tier's.
load ../support/common

# build_with CMAKE_ARGUMENT...: in ./build, with every warning an error.
build_with() {
    cmake -S "$ROOT" -B build -G Ninja -DPERFEXP_TESTS=ON -DPERFEXP_WERROR=ON "$@" >/dev/null
    cmake --build build --parallel "$(nproc)"
}

@test "clang builds all of it, and that build passes the unit tests and a first run" {
    needs clang
    build_with -DCMAKE_C_COMPILER=clang
    ctest --test-dir build --tests-regex '^unit\.|^e2e\.first_run$' --output-on-failure --no-tests=error 3>&-
}

@test "a build against libssh2 1.11 passes the tests of SSH" {
    [[ -n ${PERFEXP_LIBSSH2:-} ]] || skip "PERFEXP_LIBSSH2 does not name the prefix of a libssh2 1.11"
    PKG_CONFIG_PATH=$PERFEXP_LIBSSH2/lib/pkgconfig build_with
    contains "$(readlink -f "$(ldd build/perfexp | awk '/libssh2/ { print $3 }')")" "$(readlink -f "$PERFEXP_LIBSSH2")"
    contains "$(grep ^SSH2_VERSION: build/CMakeCache.txt)" =1.11
    ctest --test-dir build --tests-regex '^unit\.remote\.|^e2e\.(ssh|journal)$' --output-on-failure --no-tests=error 3>&-
}
