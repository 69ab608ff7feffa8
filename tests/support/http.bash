# shellcheck shell=bash
# Servers for the tests of perfexp-server and perfexp-load. Each listens on a loopback port of the kernel's choice.

STARTED=()

# Has the process ended when the test does.
adopt() {
    STARTED+=("$1")
}

teardown() {
    local pid
    for pid in "${STARTED[@]}"; do
        kill -KILL "$pid" 2>/dev/null && wait "$pid" 2>/dev/null
    done
    return 0
}

# serve COMMAND...: runs a server whose first line is JSON with its port. Sets SERVER, READY, PORT and URL.
serve() {
    : >server.out
    "$@" >>server.out 3>&- &
    SERVER=$!
    adopt "$SERVER"
    eventually grep -q '}$' server.out
    READY=$(head -n 1 server.out)
    PORT=$(jq -r .port <<<"$READY")
    # shellcheck disable=SC2034 # for the suites
    URL=http://127.0.0.1:$PORT
}

start_server() {
    serve perfexp-server --address 127.0.0.1 --port 0 "$@"
}

# Sets STOPPED to the server's last line, and fails unless it exits with 0.
stop_server() {
    kill "$SERVER"
    wait "$SERVER"
    # shellcheck disable=SC2034 # for the suites
    STOPPED=$(tail -n 1 server.out)
}

# holds JSON CONDITION: the jq expression is true.
holds() {
    jq -e "$2" <<<"$1" >/dev/null || { printf 'expected: %s\n      of: %.1500s\n' "$2" "$1" >&2 && return 1; }
}

# Skips the test if the kernel, or the build, lacks that backend.
needs_backend() {
    local said
    said=$(perfexp-load --backend "$1" -t 1 "http://127.0.0.1:$(free_port)/" 2>&1 >/dev/null) || true
    [[ $said != *io_uring* ]] || skip "$said"
}
