# shellcheck shell=bash
# For suites that run matrices.

# matrix [LINE...]: writes m.yaml from a name, the lines given and standard input.
matrix() {
    { echo 'name: test' && printf '%s\n' "$@" && cat; } >m.yaml
}

# counting_matrix SECONDS [LINE...]: no server, and a load that takes that long to print a number, which the factors
# a and b double and triple.
counting_matrix() {
    matrix 'server: none' "env: {A: 1, B: 1, PAUSE: $1}" "${@:2}" <<'EOF'
load: {command: 'echo "METRIC rps $((100 * A * B + ROUND))"; sleep "$PAUSE"'}
factors:
  a: {env: {A: 2}}
  b: {env: {B: 3}}
EOF
}

# knobs_matrix 'SWITCH...' [LINE...]: no server, and knobs.sh as the load. Standard input has more factors.
knobs_matrix() {
    local switches
    read -ra switches <<<"$1"
    cp "$ROOT/tests/support/knobs.sh" .
    { echo factors: && printf '  %s: {levels: [off, on]}\n' "${switches[@]}" && cat; } |
        matrix 'server: none' 'files_client: {knobs.sh: knobs.sh}' "load: {command: 'sh \"\$FILES_DIR/knobs.sh\"'}" "${@:2}"
}

sql() {
    sqlite3 -readonly -cmd '.timeout 10000' "${DB:-perfexp.db}" "$1"
}

stored_trials() {
    sql 'SELECT count(DISTINCT trial) FROM results' 2>/dev/null || echo 0
}

has_trials() {
    (($(stored_trials) >= $1))
}

# start ARGUMENT...: runs perfexp in the background as $PID, with its output in out and err. A shell's background
# job ignores SIGINT, unlike a command at a terminal.
start() {
    env --default-signal=INT perfexp "$@" >out 2>err 3>&- &
    PID=$!
}

# finish: waits for that perfexp, and sets $status.
finish() {
    status=0
    wait "$PID" || status=$?
    PID=
    cat err
    echo "exit status $status"
}

teardown() {
    [[ -z ${PID:-} ]] || kill -KILL "$PID" 2>/dev/null || true
}

# Every cell of every round is there once: each_once CELLS ROUNDS
each_once() {
    equals "$(sql "SELECT count(*), count(DISTINCT round || cell) FROM results WHERE metric = 'rps'")" \
        "$(($1 * $2))|$(($1 * $2))"
}

needs_namespaces() {
    unshare --user --net --map-root-user true 2>/dev/null || skip "namespaces are denied here"
}
