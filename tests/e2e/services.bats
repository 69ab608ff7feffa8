#!/usr/bin/env bats
# The section `services`, on hosts. services_refused.bats has what needs none.
# shellcheck disable=SC2016,SC2154 # commands in single quotes are for the hosts; `finish` sets $status
load ../support/common
load ../support/runs
load ../support/sshd
load ../support/users

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs_namespaces
}

teardown() {
    [[ -z ${PID:-} ]] || kill -KILL "$PID" 2>/dev/null || true
    sshd_stop_all
    [[ -z ${open:-} ]] || rm -rf "$open"
}

BRIEF='load: {connections: 2, threads: 1, warmup: 0s, duration: 200ms, timeout: 30s}'
NUMBER="load: {command: 'echo METRIC rps 1'}"

# evidence SETTING: each host and value that was seen.
evidence() {
    sql "SELECT DISTINCT host, observed FROM evidence WHERE setting = '$1' ORDER BY 1, 2" | xargs
}

cause() {
    sql 'SELECT DISTINCT cause FROM trials WHERE cause NOT NULL'
}

@test "services start in order before the server, stop in reverse, and every command sees their addresses" {
    cat >serve <<'END'
#!/bin/sh
echo "start $1 on $(hostname): $PORT $DB_ADDR:$DB_PORT $MY_CACHE_ADDR:$MY_CACHE_PORT $SERVER_ADDR:$SERVER_PORT $WHO" >>"$LOG"
trap 'echo "stop $1" >>"$LOG"; exit' TERM
perfexp-server --port "$PORT" --threads 1 &
while :; do sleep 1000 & wait $!; done
END
    matrix 'rounds: 1' "env: {LOG: $PWD/log, SERVE: $PWD/serve, WHO: all}" <<'END'
services:
  db: {command: 'exec sh "$SERVE" db', port: 5432, env: {WHO: db}, ready: {command: 'test $PORT$WHO$(hostname) = 5432dbdb &&
    perfexp-load --probe tcp "http://$DB_ADDR:$PORT/"'}}
  my-cache: {command: 'exec sh "$SERVE" cache', host: db, ready: {http: /json}}
server: {command: 'exec sh "$SERVE" server', port: 80}
load: {command: 'echo "load $PORT $DB_ADDR:$DB_PORT $WHO" >>"$LOG"; echo METRIC rps 1'}
END
    run -0 perfexp run m.yaml
    equals "$(<log)" 'start db on db: 5432 10.0.0.2:5432 10.0.0.2:8080 10.0.0.1:80 db
start cache on db: 8080 10.0.0.2:5432 10.0.0.2:8080 10.0.0.1:80 all
start server on server: 80 10.0.0.2:5432 10.0.0.2:8080 10.0.0.1:80 all
load 80 10.0.0.2:5432 all
stop server
stop cache
stop db'
    equals "$(sql "SELECT host FROM facts WHERE name = 'round_trip_us' ORDER BY 1" | xargs)" 'client db'
}

@test "a service has its own build, files, tunings, proof, log and metrics" {
    matrix 'rounds: 1' "$BRIEF" 'metric: app_cpu_pct' <<END
services:
  app:
    build: {source: "$ROOT/tests/support/tiny", command: '\$CC \$CFLAGS -o tiny tiny.c'}
    command: 'cat "\$FILES_DIR/note"; exec "\$BUILD_DIR/tiny" \$PORT'
    files: {note: {text: 'app at \${APP_ADDR}', expand: [APP_ADDR]}}
    verify: 'ls "\$FILES_DIR"'
    tune: {sysctl: {net.core.somaxconn: 128}}
  own: {options: {threads: 2}, host: server, port: 9000}
files: {other: {text: none}}
server: {options: {threads: 1}}
factors:
  queue: {services: {app: {tune: {sysctl: {net.core.somaxconn: 999}}, build: {cflags: [-O1]}}}}
END
    equals "$(perfexp plan m.yaml --format json | jq .builds)" 5
    run -0 perfexp run m.yaml --set metric=app_peak_memory_bytes
    equals "$(evidence sysctl.net.core.somaxconn)" 'app|128 app|999'
    equals "$(evidence services.app.verify)" 'app|note'
    equals "$(evidence services.own.options.threads) $(evidence server.options.threads)" 'server|2 server|1'
    equals "$(sql "SELECT count(*) FROM builds WHERE host = 'app' AND role = 'app'")" 2
    contains "$(perfexp show --logs)" 'app at 10.0.0.2'
    equals "$(sql "SELECT count(*) FROM results WHERE metric IN ('app_cpu_pct', 'app_steal_pct', 'own_cpu_pct')")" 6
    # The load never reaches the server's neighbour, which must not be given the server's time.
    equals "$(sql "SELECT DISTINCT metric FROM results WHERE metric LIKE '%per_request_us'")" server_cpu_per_request_us

    run -0 perfexp show --cell queue=on --script --host app
    contains "$output" 'net.core.somaxconn=999'
    contains "$output" 'Not set here: services.app'
    contains "$(perfexp show --cell queue=on --script)" 'add --host app'
    run -2 perfexp show --cell queue=on --script --host db
    contains "$output" 'give one of: app, own, server, client'
}

@test "factors add, move and remove a service, and its hooks go with it" {
    matrix 'rounds: 1' 'server: none' "env: {LOG: $PWD/log}" <<'END'
services: {cache: {port: 9000}}
load: {command: 'echo "$FACTOR_LAYOUT ${CACHE_ADDR-none} ${EXTRA_ADDR-none}" >>"$LOG"; echo METRIC rps 1'}
hooks: {after_ready: [{host: cache, run: 'echo "$FACTOR_LAYOUT hook on $(hostname)" >>"$LOG"'}]}
factors:
  layout:
    levels:
      apart: {}
      beside: {services: {cache: {host: server}}}
      gone: {services: {cache: !unset }}
      more: {services: {extra: {options: {threads: 1}}}}
END
    run -0 perfexp run m.yaml
    equals "$(sort log)" 'apart 10.0.0.2 none
apart hook on cache
beside 10.0.0.1 none
beside hook on server
gone none none
more 10.0.0.2 10.0.0.3
more hook on cache'
}

@test "a cell that is not planned is refused if it needs a host that the plan does not" {
    matrix 'design: ladder' 'server: none' "$NUMBER" <<'END'
factors:
  beside: {services: {cache: {host: server, port: 9000}}}
  cache: {services: {cache: {port: 9000}}}
END
    run -2 perfexp hold m.yaml --cell cache=on
    contains "$output" "needs the host 'cache', which no planned cell has"
}

@test "hooks run on any one host, and see which client they are on" {
    matrix 'rounds: 1' 'testbed: {lab: {clients: 2}}' 'server: none' "$NUMBER" "env: {LOG: $PWD/log}" <<'END'
.say: &say 'echo "$(hostname) ${CLIENT-none}/${CLIENTS-none}" >>"$LOG"'
hooks:
  before_start: [{host: client-2, run: *say}, {host: client-1, run: *say}, {run: *say}, {host: client, run: *say}]
END
    run -0 perfexp run m.yaml
    equals "$(xargs <log)" 'client-2 2/2 client 1/2 server none/none client 1/2 client-2 2/2'
}

@test "a service that dies, never answers or lets another answer fails the trial by name" {
    matrix 'rounds: 1' 'server: none' 'deadlines: {ready: 20s}' "env: {MARK: $PWD/mark}" <<'END'
services:
  db: {command: 'perfexp-server --port $PORT & until [ -e "$MARK" ]; do sleep 0.05; done; echo out of memory; exit 7'}
load: {command: 'touch "$MARK"; sleep 1; echo METRIC rps 1'}
END
    run -1 perfexp run m.yaml
    contains "$(cause)" "the service 'db' on 'db' exited with status 7"
    contains "$(cause)" 'out of memory'
    equals "$(stored_trials)" 0
    rm perfexp.db*
    run -1 perfexp run m.yaml --set 'services.db.command=sleep 100' --set deadlines.ready=300ms
    contains "$(cause)" "the service 'db' on 'db' gave 'client' no right answer on port 8080"
    rm perfexp.db*
    run -1 perfexp run m.yaml --set 'hooks.before_start=[{host: db, run: "perfexp-server --port $PORT &
        perfexp-load --probe tcp --timeout 20s http://$DB_ADDR:$PORT/"}]'
    contains "$(cause)" "port 8080 on 'db' is already in use"
    contains "$(cause)" 'services.db.port'
}

@test "check tries each level of a service, and hold keeps it running" {
    matrix "$BRIEF" <<'END'
services: {backend: {port: 9000, tune: {sysctl: {net.core.somaxconn: 321}}}}
factors:
  broken: {services: {backend: {command: 'echo no such flag; exit 2'}}}
END
    run -1 perfexp check m.yaml
    contains "$output" 'server reaches 10.0.0.2'
    contains "$output" "the service 'backend' on 'backend' exited with status 2: no such flag"
    contains "$output" '--without broken'
    start hold m.yaml
    eventually grep -q Holding out
    contains "$(<out)" "The service 'backend' answers on port 9000 of 10.0.0.2."
    local enter
    enter=$(grep -A 1 '^backend: ' out | sed -n 's/^  To log in: //p')
    equals "$($enter cat /proc/sys/net/core/somaxconn)" 321
    kill -INT "$PID"
    finish
    equals "$status" 130
}

@test "profile --host samples that service, and never mixes its stacks with the server's" {
    matrix 'rounds: 1' "load: {command: 'sleep 0.5; echo METRIC rps 1'}" <<'END'
services:
  busy: {command: 'perfexp-server --port $PORT & while :; do :; done'}
server: {command: 'perfexp-server --port $PORT & exec dd if=/dev/zero of=/dev/null'}
factors: {a: {env: {A: 1}}}
END
    run -0 perfexp profile m.yaml --cell a=on
    contains "$(tr -s '\n ' ' ' <<<"$output")" "the server's"
    run -0 perfexp profile m.yaml --cell baseline --host busy
    contains "$(tr -s '\n ' ' ' <<<"$output")" "the busy's"
    run -2 perfexp export --table functions --cell a=on
    contains "$output" 'has no profile of a=on'
    run -2 perfexp profile m.yaml --host client
    contains "$output" 'give one of: busy, server'
}

@test "existing hosts serve by name, and restore finds them all" {
    sshd_start_network a b c
    matrix 'rounds: 1' 'server: none' "$NUMBER" <<'END'
testbed: {server: {ssh: a}, client: {ssh: b}, services: {db: {ssh: c}, unused: {ssh: a}}}
services: {db: {tune: {sysctl: {net.core.somaxconn: 321}}, verify: 'echo $DB_ADDR', setup: {commands: ['touch set-up']}}}
END
    run -0 in_network perfexp run m.yaml
    equals "$(evidence services.db.verify) $(evidence sysctl.net.core.somaxconn)" 'db|10.9.0.4 db|321'
    equals "$(cd "$SSH_DIR" && echo */home/set-up)" c/home/set-up
    equals "$(in_network perfexp restore m.yaml --format json | jq -r '.hosts[].host' | xargs)" 'server db client'
}

@test "roles on one host have all their tunings, and a clash is refused even where only the login shows it" {
    sshd_start_network a
    matrix 'rounds: 1' 'server: none' <<'END'
testbed: {server: {ssh: a}, client: {ssh: a}}
tune: {sysctl: {net.core.somaxconn: 300}}
services: {db: {host: server, tune: {sysctl: {net.core.somaxconn: 300, net.ipv4.tcp_syn_retries: 3}}}}
load: {command: 'cd /proc/sys/net; echo METRIC rps $(cat core/somaxconn ipv4/tcp_syn_retries ipv4/tcp_fin_timeout | tr -d "\n")'}
factors: {fin: {tune_client: {sysctl: {net.ipv4.tcp_fin_timeout: 17}}}}
END
    run -0 in_network perfexp run m.yaml
    equals "$(sql "SELECT CAST(value AS INTEGER) FROM results WHERE metric = 'rps' ORDER BY cell" | xargs)" '300360 300317'
    run -0 perfexp show --cell fin=on --script
    contains "$output" tcp_syn_retries=3
    run -2 in_network perfexp run m.yaml --set tune_client.sysctl.net.core.somaxconn=400 \
        --testbed "{server: {ssh: a}, client: {ssh: $(id -un)@a}}"
    contains "$output" "share a host, but tune 'sysctl.net.core.somaxconn' differently"
}

@test "user runs the server and a service as those accounts, which reach their folders through a private home" {
    ((EUID == 0)) || skip "only root can change accounts"
    matrix 'rounds: 2' "$BRIEF" 'secrets: [TOKEN]' <<END
services:
  db:
    host: server
    port: 9000
    user: nobody
    build: {source: "$ROOT/tests/support/tiny", command: '\$CC -o tiny tiny.c'}
    files: {conf: {text: readable}}
    command: 'mkdir -m 700 data && echo "\$(id -un) \$USER \$(cat "\$FILES_DIR/conf") \${#TOKEN}" | tee data/x >seen &&
      exec "\$BUILD_DIR/tiny" \$PORT'
    verify: 'cat "\$TRIAL_DIR/seen"'
server: {user: daemon, options: {threads: 1}}
END
    export TOKEN=0123456789-secret
    mkdir -m 700 private
    XDG_CACHE_HOME=$PWD/private run -0 perfexp run m.yaml
    equals "$(evidence server.user) $(evidence services.db.user)" 'server|daemon server|nobody'
    equals "$(evidence services.db.verify)" 'server|nobody nobody readable 17'
    equals "$(sql "SELECT count(*) FROM results WHERE metric = 'db_peak_memory_bytes'")" 2
    equals "$(stat -c %a private)" 700
    rm perfexp.db*
    run -1 perfexp run m.yaml --set services.db.user=nemo
    contains "$(cause)" "'server' has no account 'nemo' for the service 'db'"
}

@test "the login's own account needs no privilege, and another is refused with the cure where there is none" {
    enter_open_folder "$BUILD/perfexp"
    [[ -e as_other ]] || skip "only root can become an ordinary user"
    matrix 'rounds: 1' 'server: none' "$NUMBER" <<<'services: {db: {user: lab}}'
    chmod a+r m.yaml
    run -0 as_other perfexp run m.yaml
    equals "$(evidence services.db.user)" 'db|lab'
    run -1 as_other perfexp run m.yaml --set services.db.user=nobody
    contains "$output" 'the lab can only when perfexp runs as root'
}

@test "a 15% interaction that is planted across two tiers is found" {
    needs nginx python3
    perfexp init proxy
    sed -i -e 's/proxy_http_version .*/proxy_set_header X-Fast ${FACTOR_FAST};/' -e 's/expand: \[/&FACTOR_FAST, /' \
        -e '/^factors:/,$d' matrix.yaml
    cat >>matrix.yaml <<'END'
factors:
  fast: {levels: ["off", "on"]}
  queue: {services: {backend: {tune: {sysctl: {net.core.somaxconn: 4096}}}}}
metric: min_us # a busy machine only ever adds time, so the quickest request is the nearest to what was planted
END
    run -0 --separate-stderr perfexp run matrix.yaml --format json --set 'setup.packages=[]' \
        --set "services.backend={command: 'exec python3 $ROOT/tests/support/tier.py \$PORT', tune: {sysctl: {net.core.somaxconn: 128}}}" \
        --set 'load={connections: 1, threads: 1, warmup: 0s, requests: 10, timeout: 30s}'
    jq .pairs <<<"$output"
    # The time falls by 13%, less the proxy's own share of it.
    jq -e '.pairs["fast:queue"] | .verdict == "synergy" and .pct > -17 and .pct < -8' <<<"$output"
}
