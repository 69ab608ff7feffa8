#!/usr/bin/env bats
# A trial that goes wrong is stored with its cause, never as a number, and the other cells go on.
# shellcheck disable=SC2016 # commands in single quotes are for the hosts
load ../support/common
load ../support/runs

# cause LEVEL: why the trial of that level of the factor `case` failed.
cause() {
    sql "SELECT cause FROM trials JOIN cells ON cells.id = trials.cell WHERE cells.name = 'case=$1'"
}

only_good_worked() {
    equals "$(sql 'SELECT DISTINCT cell FROM results')" case=good
}

@test "loads and hooks that go wrong" {
    matrix 'server: none' 'rounds: 1' <<'EOF'
load: {command: 'echo METRIC rps 1'}
factors:
  case:
    levels:
      good: {load: {command: 'yes flood | head -c 30000000; yes flood | head -c 9000000 >&2; echo; echo METRIC rps 1'}}
      killed: {load: {command: 'echo METRIC rps 1; kill -9 $$'}}
      hangs: {load: {command: 'echo METRIC rps 1; sleep 600'}, deadlines: {load: 500ms}}
      infinite: {load: {command: 'echo METRIC rps inf'}}
      silent: {load: {command: 'true'}}
      hook: {hooks: {after_ready: [{host: client, run: 'echo no database; exit 4'}]}}
      slow-hook: {hooks: {after_stop: [{host: server, run: 'sleep 600'}]}, deadlines: {hook: 500ms}}
EOF
    run -1 perfexp run m.yaml
    contains "$output" "6 trials failed"
    only_good_worked
    contains "$(cause killed)" SIGKILL
    lacks "$(cause killed)" "is full"
    contains "$(cause hangs)" "500 ms"
    contains "$(cause infinite)" inf
    contains "$(cause silent)" rps
    contains "$(cause hook)" "hook 1 of after_ready on 'client' exited with status 4: no database"
    contains "$(cause slow-hook)" "did not end within 500 ms"
    (($(stat -c %s perfexp.db) < 2000000))
}

@test "servers that go wrong" {
    needs_namespaces
    matrix 'rounds: 1' <<EOF
env: {SERVER: $BUILD/perfexp-server}
server: {command: 'exec "\$SERVER" --port "\$PORT"'}
load: {connections: 2, warmup: 0, duration: 300ms, timeout: 20s}
factors:
  case:
    levels:
      good: {}
      crashes: {server: {command: 'echo bad config >&2; exit 3'}}
      mute: {server: {command: 'sleep 600'}, deadlines: {ready: 300ms}}
      daemon: {server: {command: 'setsid "\$SERVER" --port "\$PORT" &'}}
      dies:
        server: {command: 'echo \$\$ >pid; exec "\$SERVER" --port "\$PORT"'}
        hooks: {after_ready: [{host: server, run: 'kill -9 \$(cat pid)'}]}
        load: {timeout: 300ms}
      errors: {load: {path: /missing}}
      held:
        hooks:
          before_start: [{run: '"\$SERVER" --port "\$PORT" >log & until grep -q ready log; do sleep 0.05; done'}]
      no-library: {server: {preload: /nonexistent/libfast.so}}
      unproved: {server: {verify: {version: 'echo 6.2; false'}}}
EOF
    run -1 perfexp run m.yaml
    only_good_worked
    contains "$(cause crashes)" "exited with status 3: bad config"
    contains "$(cause mute)" "no right answer on port 8080 within 300 ms"
    contains "$(cause daemon)" "went into the background"
    contains "$(cause dies)" "the server on 'server' was killed by SIGKILL"
    contains "$(cause errors)" 404
    contains "$(cause held)" "port 8080 on 'server' is already in use by perfexp-server"
    contains "$(cause no-library)" "not in the memory map"
    contains "$(cause unproved)" "server.verify.version on 'server' exited with status 1: 6.2"
}

@test "a preloaded library, the server's CPUs and its checks are evidence" {
    [[ $(ldconfig -p) == *libmimalloc.so.2* ]] || skip "libmimalloc2.0 is not installed"
    needs_namespaces
    local cpu
    cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
    matrix 'rounds: 1' <<EOF
server: {preload: libmimalloc.so.2, cpus: "$cpu", ready: {http: /json}, verify: 'echo "on \$PORT"'}
load: {connections: 2, warmup: 0, duration: 300ms, timeout: 20s}
EOF
    run -0 perfexp run m.yaml
    contains "$(sql "SELECT observed FROM evidence WHERE setting = 'server.preload'")" /libmimalloc.so.2.
    equals "$(sql "SELECT observed, status FROM evidence WHERE setting = 'server.cpus'")" "$cpu|applied"
    equals "$(sql "SELECT observed FROM evidence WHERE setting = 'server.verify'")" "on 8080"
    equals "$(sql "SELECT count(*) FROM results WHERE metric = 'server_peak_memory_bytes' AND value > 100000")" 1
}

@test "a failed build, a missing knob and a rewritten setting each name the host" {
    needs_namespaces
    matrix 'rounds: 1' <<'EOF'
load: {connections: 2, warmup: 0, duration: 300ms, timeout: 20s}
factors:
  case:
    levels:
      good: {}
      build: {build: {cflags: [-fno-such-flag]}}
      knob: {tune: {sysctl: {net.ipv4.tcp_no_such_knob: 1}}}
      rewritten:
        tune: {sysctl: {net.core.somaxconn: 777}}
        hooks: {after_ready: [{host: server, run: 'echo 5 >/proc/sys/net/core/somaxconn'}]}
EOF
    run -1 perfexp run m.yaml
    only_good_worked
    for level in build knob rewritten; do [[ $(cause $level) =~ ^server:|\'server\' ]]; done
    contains "$(cause knob)" tcp_no_such_knob
    contains "$(cause rewritten)" somaxconn

    run -1 perfexp check m.yaml
    contains "$output" "--without 'case=build' --without 'case=knob'"
    run -0 perfexp check m.yaml --without case=build --without case=knob
    contains "$output" "Nothing stands in the way"
}

@test "a run in which nothing works stops early, and --retry-failed replaces the failures" {
    matrix 'server: none' 'rounds: 20' <<EOF
load: {command: 'cat $PWD/answer'}
factors: {a: {env: {X: 1}}}
EOF
    run -1 perfexp run m.yaml
    contains "$output" "nothing has worked and 2 trials failed"
    echo 'METRIC rps 5' >answer
    run -0 perfexp run m.yaml --retry-failed --set rounds=2
    each_once 2 2
    equals "$(sql 'SELECT count(*) FROM trials WHERE attempt = 2')" 2
}

@test "hold keeps a cell until Ctrl-C" {
    needs_namespaces
    matrix <<EOF
hooks: {after_stop: [{host: server, run: 'touch $PWD/stopped'}]}
factors: {backlog: {tune: {sysctl: {net.core.somaxconn: 777}}}}
EOF
    run -2 perfexp hold m.yaml --cell backlog=maybe
    start hold m.yaml --cell backlog=on
    eventually grep -q 'Holding backlog=on' out
    grep -E 'somaxconn +777 +applied' out
    local logins
    mapfile -t logins < <(sed -n 's/^  To log in: //p' out)
    equals "$(${logins[0]} cat /proc/sys/kernel/hostname /proc/sys/net/core/somaxconn)" $'server\n777'
    equals "$(${logins[1]} cat /proc/sys/kernel/hostname)" client
    [[ ! -e stopped ]]
    kill -INT "$PID"
    finish
    equals "$status" 130
    [[ -e stopped ]]
}

@test "a factor that changes nothing on the host is said to be so" {
    needs_namespaces
    counting_matrix 0 'rounds: 1'
    echo '  sack: {tune: {sysctl: {net.ipv4.tcp_sack: 1}}}' >>m.yaml
    run -0 --separate-stderr perfexp run m.yaml
    contains "$output" "sack=on changes nothing on this host"
}

@test "a file that is edited during a run stops it, and is never measured" {
    echo 1 >slow && echo 2 >fast
    matrix 'server: none' 'rounds: 3' <<EOF
files_client: {n: slow}
load: {command: 'echo "METRIC rps \$(cat "\$FILES_DIR/n")"; [ -e $PWD/calm ] || echo 9 | tee $PWD/slow >$PWD/fast'}
factors: {a: {files_client: {n: fast}}}
EOF
    run -2 perfexp run m.yaml
    contains "$output" "has changed since the run began"
    equals "$(stored_trials)" 1
    echo 1 >slow && echo 2 >fast && touch calm
    run -0 perfexp run m.yaml
    contains "$output" "Resuming run 1"
    equals "$(sql "SELECT DISTINCT cell, value FROM results WHERE metric = 'rps' ORDER BY 1")" $'a=off|1.0\na=on|2.0'
}

@test "a secret that is cut or has several lines reaches no message, database, table or report" {
    matrix 'rounds: 1' 'secrets: [KEY]' <<'EOF'
server: {command: 'echo "$KEY"; exec sleep 600', ready: {command: 'true'}, verify: 'echo "key $KEY"'}
load: {command: 'echo METRIC rps 1'}
factors:
  case:
    levels:
      good: {}
      lines: {load: {command: 'echo "$KEY" >&2; false'}}
      cut: {load: {command: 'printf "METRIC %090d%s" 0 "$KEY"'}}
EOF
    export KEY=$'hunter2-hunter2-hunter2-hunter2-hunter2\nhunter2-again\n'
    run -1 perfexp run m.yaml
    contains "$output" '*** / ***'
    echo "$output" >printed
    perfexp show --logs >>printed
    perfexp report -o report.html
    start hold m.yaml
    eventually grep -q Holding out
    kill -INT "$PID"
    finish
    contains "$(<out)" 'key ***'
    run -1 grep -a hunter2 printed out err report.html perfexp.db
}
