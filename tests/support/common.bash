# shellcheck shell=bash
# What every bats suite loads. Each test starts in an empty folder, with the built programs on PATH.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
BUILD=${BUILD:-$ROOT/build-test}
export ROOT BUILD
# The system's own programs come before any that the user has put in their place, such as a version manager's python3.
export PATH="$BUILD:/usr/bin:$PATH:/usr/sbin:/sbin"
export XDG_CACHE_HOME="$BUILD/cache"
# Each test's hosts are new and compile the same programs, so they share a ccache.
export HOST_PATH=/usr/lib/ccache:/usr/local/bin:/usr/bin:/bin HOST_CCACHE=$XDG_CACHE_HOME/ccache
export LC_ALL=C.UTF-8
# A sanitizer's report must not pass for perfexp's own exit status 1.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
unset SSH_AUTH_SOCK NO_COLOR http_proxy https_proxy HTTP_PROXY HTTPS_PROXY

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] || { printf 'expected: %s\n      in: %s\n' "$2" "$1" >&2 && return 1; }
}

# lacks TEXT PART
lacks() {
    [[ $1 != *"$2"* ]] || { printf 'unexpected: %s\n        in: %s\n' "$2" "$1" >&2 && return 1; }
}

# equals ACTUAL EXPECTED
equals() {
    [[ $1 == "$2" ]] || { printf 'expected: %s\n     got: %s\n' "$2" "$1" >&2 && return 1; }
}

# needs PROGRAM...: skips the test unless all are installed.
needs() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# needs_from_conda PROGRAM: for one that Debian lacks. Unless it is installed, it is fetched into the build folder.
needs_from_conda() {
    local prefix=$BUILD/conda/$1
    PATH=$PATH:$prefix/bin
    command -v "$1" >/dev/null && return
    needs micromamba
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$1" >/dev/null || skip "$1 cannot be installed"
}

# eventually COMMAND...: retries for up to a minute.
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || { echo "never became true: $*" >&2 && return 1; }
        sleep 0.05
    done
}

# Prints a loopback port that nothing listens on.
free_port() {
    python3 -IS -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}
