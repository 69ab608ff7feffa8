#!/usr/bin/env bats
# shellcheck disable=SC2016 # commands in a matrix are for the hosts' shells
load ../support/common
load ../support/programs

export TOKEN="s3 'cr\$t"

# measure COMMAND [LINES]: a matrix whose load is COMMAND.
measure() {
    matrix <<END
server: none
metric: ${METRIC:-score}
load:
  command: |
    $1
${2-}
END
}

redis() {
    needs redis-server redis-benchmark
    matrix <<END
server: {command: 'redis-server --port \$PORT --protected-mode no --save "" ${2-}'}
metric: '*.rps'
load: {tool: redis-benchmark, connections: 4, threads: 1, $1}
END
}

# nginx_h2 KEEPALIVE_REQUESTS LOAD
nginx_h2() {
    needs nginx h2load
    matrix <<END
files:
  nginx.conf:
    expand: [PORT]
    text: |
      daemon off; master_process off; pid pid; error_log stderr; events {}
      http { access_log off; keepalive_requests $1;
        client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
        server { listen \${PORT} http2; location / { return 200 hi; } location /bad { return 500; } } }
server: {command: 'nginx -p "\$TRIAL_DIR" -c "\$FILES_DIR/nginx.conf"'}
load: {tool: h2load, connections: 2, threads: 1, warmup: 0, $2}
END
}

# recorded TOOL LOAD: TOOL is a stand-in that notes its arguments and prints what the real one once did.
recorded() {
    mkdir -p stand-in
    printf '#!/bin/sh\necho "$*" >%q\nsleep 0.2\ncat %q\n' "$PWD/arguments" "$ROOT/tests/support/recorded/$1.txt" >"stand-in/$1"
    chmod +x "stand-in/$1"
    { tiny && echo "load: {tool: $1, build: {source: stand-in}, connections: 2, threads: 1, duration: 1s, $2}"; } | matrix
}

@test "a command's metrics are found inside a flood" {
    measure 'yes noise | head -c 3000000; echo; echo METRIC score 4.5; yes noise | head -c 3000000 | tee /dev/stderr'
    run -0 perfexp run m.yaml
    equals "$(metric score)" 4.5
    holds "$(stat -c %s perfexp.db) < 2000000"
}

@test "a command that goes wrong fails its trial with the cause" {
    measure 'echo METRIC score 1; kill -9 $$'
    fails_with "killed by SIGKILL"
    measure 'echo METRIC score 1; echo no disk >&2; exit 3'
    fails_with "exited with status 3: no disk"
    measure 'echo METRIC score 1; sleep 600' 'deadlines: {load: 300ms}'
    fails_with "raise deadlines.load"
    measure 'echo METRIC score inf'
    fails_with "'METRIC score inf': the value is not a finite number"
    measure 'echo METRIC scor 1'
    fails_with "did not report the metric 'score'"
    measure 'echo METRIC score 1; echo METRIC requests 99; echo METRIC errors 1'
    fails_with "more than max_errors"
}

@test "perfexp-load gets the method, headers, secret and body as they were typed" {
    { tiny && cat <<END; } | matrix
secrets: [TOKEN]
env: {REQUEST_LOG: $PWD/requests}
load: {connections: 2, warmup: 0, requests: 20, method: PUT, path: '/a?b=\$(c)&d', body: "it's \$HOME", backend: epoll,
       pin: on, headers: {X-Plain: '"\`x\`"', Authorization: {secret: TOKEN}}}
END
    run -0 perfexp run m.yaml
    for part in 'PUT /a?b=$(c)&d HTTP/1.1' 'X-Plain: "`x`"' "Authorization: $TOKEN" "it's \$HOME"; do
        contains "$(cat requests)" "$part"
    done
    equals "$(metric requests) $(observed load.backend) $(observed load.pin)" "20.0 epoll on"
    run -1 grep -aF "$TOKEN" perfexp.db
}

@test "a search for a latency goal gives slo_rps" {
    matrix <<<'metric: slo_rps
load: {connections: 2, warmup: 0, duration: 100ms, slo: {p50: 1s}}'
    run -0 perfexp run m.yaml
    holds "$(metric slo_rps) > 0 && $(metric p50_us) <= 1e6"
}

@test "clients share the connections and the requests, and are merged" {
    matrix <<<'testbed: {lab: {clients: 3}}
load: {connections: 8, warmup: 20ms, requests: 1000}'
    run -0 perfexp run m.yaml
    equals "$(metric requests)" 1000.0
    equals "$(query "select observed from evidence where setting = 'load.connections' order by host" | xargs)" "3 3 2"
    holds "$(metric min_us) <= $(metric p99_us) && $(metric p99_us) <= $(metric max_us)"
}

@test "clients share the rate" {
    matrix <<<'testbed: {lab: {clients: 2}}
load: {connections: 3, warmup: 0, duration: 500ms, rate: 400, timeout: 30s}'
    run -0 perfexp run m.yaml
    holds "$(metric requests) > 0 && $(metric requests) <= 203"
}

@test "commands on several clients add up, and one that fails fails the trial" {
    METRIC=rps measure 'echo METRIC rps $CLIENT; echo METRIC p99_us $CLIENTS' 'testbed: {lab: {clients: 3}}'
    run -0 perfexp run m.yaml
    equals "$(metric rps) $(metric client-2.p99_us)/$(metric p99_us)" "6.0 3.0/"
    METRIC=rps measure 'echo METRIC rps 1; test $CLIENT != 2' 'testbed: {lab: {clients: 3}}'
    fails_with "on 'client-2': it exited with status 1"
    METRIC=rps measure '[ $CLIENT = 2 ] || echo METRIC rps 1' 'testbed: {lab: {clients: 2}}'
    fails_with "but not on 'client-2'"
}

@test "a client that cannot start does not leave the others waiting" {
    mkdir wrapper
    printf '#!/bin/sh\n[ "$CLIENT" != 2 ] || { echo no sockets >&2; exit 1; }\nexec %q "$@"\n' "$BUILD/perfexp-load" >wrapper/perfexp-load
    chmod +x wrapper/perfexp-load
    matrix <<<'testbed: {lab: {clients: 2}}
load: {build: {source: wrapper}, connections: 2, warmup: 0, duration: 1h}'
    fails_with "on 'client-2': it exited with status 1: no sockets"
}

@test "wrk gets the request, and its metrics have the common names" {
    needs wrk
    { tiny && cat <<END; } | matrix
secrets: [TOKEN]
env: {REQUEST_LOG: $PWD/requests}
load: {tool: wrk, connections: 2, warmup: 0, duration: 1s, timeout: 30s, pipeline: 2, body: 'a"]]\\b',
       headers: {X-Plain: a b, Authorization: {secret: TOKEN}}}
END
    run -0 perfexp run m.yaml
    for part in 'POST /json' 'X-Plain: a b' "Authorization: $TOKEN" 'a"]]\bPOST'; do
        contains "$(cat requests)" "$part"
    done
    holds "$(metric rps) > 0 && $(metric min_us) <= $(metric p999_us) && $(metric p999_us) <= $(metric max_us)"
    contains "$(observed load.tool)" wrk
}

@test "wrk's broken runs fail, though it exits with 0" {
    needs wrk
    wrk='load: {tool: wrk, connections: 2, warmup: 0, duration: 1s'
    { tiny 500 && echo "$wrk}"; } | matrix
    fails_with "with a status above 399"
    { tiny silent && echo "$wrk}"; } | matrix
    fails_with "never answered"
    { tiny && echo "$wrk, args: [-s, \$FILES_DIR/absent.lua]}"; } | matrix
    fails_with "ran without its script"
    { tiny die && echo "$wrk}"; } | matrix
    fails_with "SIGABRT"
}

@test "twrk warms up and pins by its own flags" {
    recorded twrk 'warmup: 0, pin: on'
    run -0 perfexp run m.yaml
    contains "$(cat arguments)" "--pin-cpus -t1 -c2 -d1s"
    equals "$(metric rps) $(metric p9999_us)" "26181.52 6400.0"
}

@test "wrk2 must reach its rate" {
    recorded wrk2 'warmup: 0, rate: 200'
    run -0 perfexp run m.yaml
    contains "$(cat arguments)" "-R200 "
    said "too short for wrk2"
    recorded wrk2 'warmup: 0, rate: 300'
    fails_with "reached only 200 of its 300"
}

@test "a tool must come from its build, if it has one" {
    needs wrk
    { tiny && echo 'load: {tool: wrk, build: {command: "true"}}'; } | matrix
    run -1 perfexp run m.yaml
    said "load.build made no program 'wrk'"
    ! command -v twrk || skip "twrk is installed"
    { tiny && echo 'load: {tool: twrk}'; } | matrix
    run -1 perfexp run m.yaml
    said "'twrk' is not installed on 'client'"
}

@test "redis-benchmark gives seven metrics for each of its twenty tests" {
    redis 'warmup: 100ms, requests: 1000'
    run -0 perfexp run m.yaml
    equals "$(query "select count(distinct metric) from results where metric glob '[A-Z]*.*'")" 140
    holds "$(metric LPUSH.rps) > 0 && $(metric LPUSH_LRANGE.rps) > 0 && $(metric GET.min_us) <= $(metric GET.p99_us)"
}

@test "a duration becomes one count for each test, the same in every trial" {
    redis 'warmup: 0, duration: 50ms, tests: [GET, lrange_100]'
    echo 'factors: {other: {env: {A: b}}}' >>m.yaml
    run -0 perfexp run m.yaml --set rounds=2
    equals "$(query "select distinct metric from results where metric like '%.rps' order by 1" | xargs)" \
        "GET.rps LPUSH_LRANGE.rps LRANGE_100.rps"
    equals "$(query "select count(*), count(distinct observed) from evidence where setting = 'load.requests.GET'")" "4|1"
}

@test "redis-benchmark runs a command of the user's, and fails on an error reply" {
    redis "warmup: 0, requests: 2000, args: [-d, '5', echo, 'a\"b,c']"
    run -0 perfexp run m.yaml
    holds "$(metric ECHO.rps) > 0"
    redis 'warmup: 0, requests: 2000, tests: [get]' '--rename-command GET ""'
    fails_with "unknown command"
    redis 'warmup: 1s, requests: 2000, tests: [get]' '--rename-command GET ""'
    fails_with "while warming up"
}

@test "h2load's percentiles come from its log, over several clients" {
    nginx_h2 100000 'requests: 500, pipeline: 2'
    echo 'testbed: {lab: {clients: 2}}' >>m.yaml
    run -0 perfexp run m.yaml
    equals "$(metric requests)" 500.0
    holds "0 < $(metric p50_us) && $(metric p50_us) <= $(metric p99_us)"
}

@test "h2load's broken runs fail, though it exits with 0" {
    nginx_h2 10 'duration: 2s'
    fails_with "Process Request Failure"
    nginx_h2 100000 'requests: 10, path: /bad'
    fails_with "no request got a right answer"
}

@test "plan refuses what a tool cannot honour" {
    while IFS='|' read -r load cause rest; do
        printf 'server: {command: x}\nload: {%s}\n%b\n' "$load" "$rest" | matrix
        refused "$cause"
    done <<'END'
tool: wrk, rate: 10|wrk cannot honour 'rate'
tool: wrk, duration: 1500ms|whole seconds
tool: wrk, connections: 5, threads: 2|only 4 of 5
tool: wrk, args: [-d5s]|use 'load.duration'
tool: wrk, body: x, args: [-s, my.lua]|runs one script
tool: wrk|cannot be merged|testbed: {lab: {clients: 2}}
tool: wrk2|add load.rate
tool: h2load, headers: {A: {secret: S}}|a secret would show|secrets: [S]
tool: redis-benchmark|no metric 'rps'
tool: redis-benchmark, path: /|cannot honour 'path'|metric: GET.rps
tool: redis-benchmark, tests: [gett]|did you mean 'get'|metric: GET.rps
command: x, connections: 2|cannot honour 'connections'
command: x|cannot be merged over 2|metric: p99_us\ntestbed: {lab: {clients: 2}}
duration: 1s, requests: 100|both 'duration' and 'requests'
headers: {A: {secret: S}}|not among the matrix's secrets
headers: {A: "b\r\nC: d"}|line break
path: /a b|%20
slo: {p100: 1ms}|not a latency goal
END
}
