#!/usr/bin/env bats
# perfexp-server as its clients and perfexp see it. tests/unit/server covers HTTP itself.
load ../support/common
load ../support/http

client() {
    python3 "$ROOT/tests/support/http_clients.py" "$1" "$PORT" "$SERVER"
}

survives_awkward_clients() {
    needs_backend "$1"
    start_server --threads 1 --backend "$1" --syscalls "$2"
    holds "$READY" ".backend == \"$1\" and .syscalls == \"$2\""
    client one_byte_at_a_time
    client deep_pipeline_then_half_close
    client closing_loses_no_reply
    client never_reading
    stop_server
}

outlasts_a_shortage_of_descriptors() {
    needs_backend "$1"
    serve prlimit --nofile=32:32 perfexp-server --address 127.0.0.1 --port 0 --threads 1 --backend "$1"
    client out_of_descriptors
    stop_server
}

holds_idle_connections() {
    needs_backend "$1"
    (($(ulimit -Hn) > 10100)) || skip "the limit on descriptors is $(ulimit -Hn)"
    start_server --threads 1 --backend "$1"
    client idle_connections
    stop_server
}

# Prints the CPUs that each of the server's threads and child processes may use.
worker_cpus() {
    local pid
    for pid in "$SERVER" $(<"/proc/$SERVER/task/$SERVER/children"); do
        awk '/^Cpus_allowed_list/ { print $2 }' "/proc/$pid"/task/*/status
    done
}

# Sets FIRST and SECOND to two CPUs that the test may use.
needs_two_cpus() {
    read -r FIRST SECOND _ < <(python3 -c 'import os; print(*sorted(os.sched_getaffinity(0)))')
    [[ $SECOND ]] || skip "there is only one CPU"
}

@test "curl gets JSON by TechEmpower's rules, with a true date" {
    needs curl
    start_server --identity 'a "token"'
    run -0 curl -si "$URL/json"
    contains "$output" $'HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nServer: perfexp\r\nDate: '
    equals "${lines[-1]}" '{"message":"Hello, World!"}'
    equals "$(curl -s "$URL/identity")" 'a "token"'
    client dates_are_true
    stop_server
    holds "$STOPPED" '.event == "stopped" and .connections == "3" and .requests == "4"'
}

@test "epoll survives awkward clients" { survives_awkward_clients epoll recv-send; }
@test "epoll with read and write survives awkward clients" { survives_awkward_clients epoll read-write; }
@test "io_uring survives awkward clients" { survives_awkward_clients io_uring recv-send; }
@test "io_uring with read and write survives awkward clients" { survives_awkward_clients io_uring read-write; }
@test "epoll outlasts a shortage of descriptors" { outlasts_a_shortage_of_descriptors epoll; }
@test "io_uring outlasts a shortage of descriptors" { outlasts_a_shortage_of_descriptors io_uring; }
@test "10,000 idle connections cost epoll under 50 MB" { holds_idle_connections epoll; }
@test "10,000 idle connections cost io_uring under 50 MB" { holds_idle_connections io_uring; }

@test "a port that another server holds is refused, though both use SO_REUSEPORT" {
    start_server --threads 2
    run -1 perfexp-server --address 127.0.0.1 --port "$PORT"
    contains "$output" "port $PORT is already in use"
}

@test "the port is free as soon as an io_uring server has exited" {
    needs_backend io_uring
    start_server --backend io_uring
    for _ in 1 2 3; do
        perfexp-load -c 4 --requests 10 "$URL/json"
        stop_server
        start_server --backend io_uring --port "$PORT"
    done
}

@test "one worker is one thread, unless an idle thread is asked for" {
    start_server --threads 1
    equals "$(worker_cpus | wc -l)" 1
    start_server --threads 1 --idle-thread
    equals "$(worker_cpus | wc -l)" 2
    start_server --threads=3 --model=processes --idle_thread=yes
    holds "$READY" '.threads == "3" and .model == "processes" and .idle_thread == "on"'
    equals "$(wc -w <"/proc/$SERVER/task/$SERVER/children")" 2
    equals "$(worker_cpus | wc -l)" 6
    perfexp-load -c 30 --requests 300 "$URL/json"
    stop_server
    holds "$STOPPED" '.requests == "300"'
}

@test "auto is one worker for each allowed CPU, and pin gives each its own" {
    needs_two_cpus
    serve taskset -c "$SECOND" perfexp-server --address 127.0.0.1 --port 0
    holds "$READY" ".threads == \"1\" and .cpus == \"$SECOND\" and .pin == \"off\""
    serve taskset -c "$FIRST,$SECOND" perfexp-server --address 127.0.0.1 --port 0 --pin
    equals "$(worker_cpus | sort -n | xargs)" "$FIRST $SECOND"
}

@test "steering sends each connection to a worker of the CPU that it arrived on" {
    needs_two_cpus
    local threads steer
    for threads in 2 5; do
        for steer in on off; do
            serve taskset -c "$FIRST,$SECOND" perfexp-server --address 127.0.0.1 --port 0 --pin --steer="$steer" \
                --threads "$threads"
            taskset -c "$FIRST,$SECOND" perfexp-load --pin -c 200 --requests 200 "$URL/json"
            stop_server
            holds "$STOPPED" "(.incoming_cpu_share | tonumber > 0.95) == (\"$steer\" == \"on\")"
        done
    done
}

@test "steering follows the CPU's number, not its place in the set" {
    needs_two_cpus
    # Were the number used as an index, the second CPU's connections would all go to one of these two workers.
    serve taskset -c "$SECOND" perfexp-server --address 127.0.0.1 --port 0 --steer --threads 2 --model processes
    taskset -c "$SECOND" perfexp-load -c 64 --wait-signal "$URL/json" >load.out 3>&- &
    adopt $!
    eventually grep -q READY load.out
    has_connections() { (($(find "/proc/$1/fd" -lname 'socket:*' | wc -l) > 8)); }
    eventually has_connections "$SERVER"
    eventually has_connections "$(xargs <"/proc/$SERVER/task/$SERVER/children")"
}

@test "the seccomp filter is in force, and both backends work under it" {
    local backend
    for backend in epoll io_uring; do
        needs_backend "$backend"
        start_server --seccomp --backend "$backend"
        holds "$READY" '.seccomp == "on"'
        grep -q $'^Seccomp:\t2' "/proc/$SERVER/status"
        perfexp-load --requests 100 --max-errors 0 "$URL/json"
        stop_server
    done
}

@test "busy polling is read back from the kernel, or refused" {
    local backend
    for backend in epoll io_uring; do
        needs_backend "$backend"
        perfexp-server --address 127.0.0.1 --port 0 --backend "$backend" --busy-poll 0.05ms >"$backend.out" 2>&1 3>&- &
        adopt $!
        eventually test -s "$backend.out"
        if grep -q 'cannot turn on busy polling.*Linux 6.9' "$backend.out"; then skip "$(<"$backend.out")"; fi
        holds "$(<"$backend.out")" '.busy_poll == "50us"'
    done
}

@test "the death of a worker process ends the server with its cause" {
    # shellcheck disable=SC2016 # for the inner shell
    serve sh -c 'exec "$@" 2>server.err' - perfexp-server --address 127.0.0.1 --port 0 --threads 2 --model processes
    kill -KILL "$(xargs <"/proc/$SERVER/task/$SERVER/children")"
    local status=0
    wait "$SERVER" || status=$?
    equals "$status" 1
    contains "$(<server.err)" "died: Killed"
}

@test "the end of a child that the server inherited does not stop it" {
    # shellcheck disable=SC2016 # for the inner shell
    serve sh -c 'sleep 600 & echo $! >other; exec "$@"' - perfexp-server --address 127.0.0.1 --port 0 --threads 2 \
        --model processes
    kill "$(<other)"
    eventually grep -q '^State:.Z' "/proc/$(<other)/status"
    perfexp-load --requests 100 --max-errors 0 --timeout 60s "$URL/json"
    stop_server
}

@test "bad usage exits 2 with the cure" {
    run -2 perfexp-server --thraeds 2
    contains "$output" "unknown flag '--thraeds'; did you mean '--threads'?"
    run -2 perfexp-server --threads 0
    contains "$output" "give a whole number from 1 to 1024, or auto"
    run -2 perfexp-server --backend kqueue
    contains "$output" "give epoll or io_uring"
    run -2 perfexp-server --port
    run -2 perfexp-server --port 65536
    run -2 perfexp-server --address nowhere
    run -0 perfexp-server --help
    contains "$output" "--busy-poll"
}
