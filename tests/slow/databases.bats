#!/usr/bin/env bats
# pgbench, sysbench and k6 against real servers: warm-up, rates, errors and several clients.
# shellcheck disable=SC2016 # commands in a matrix are for the hosts' shells
load ../support/common
load ../support/programs
load ../support/postgresql
load ../support/users

teardown() {
    [[ -z ${open:-} ]] || rm -rf "$open"
}

# pgbench_script SQL LOAD [FLAG...]
pgbench_script() {
    printf '%s\n' "$1" >script.sql
    postgresql_study --set 'files_client={script.sql: script.sql}' \
        --set "load={tool: pgbench, args: [-f, \$FILES_DIR/script.sql], $2}" "${@:3}"
}

# sysbench_script BODY LOAD [FLAG...]: each event runs BODY with a connection `con`.
sysbench_script() {
    needs sysbench
    printf '%s\n' 'function thread_init() con = sysbench.sql.driver():connect() end' "function event() $1 end" >test.lua
    postgresql_study --set 'files_client={test.lua: test.lua}' "${@:3}" --set \
        "load={tool: sysbench, args: [\$FILES_DIR/test.lua, --db-driver=pgsql, --pgsql-user=bench, --pgsql-db=bench], $2}"
}

@test "the study postgresql runs as it is, with one set of data" {
    needs pgbench
    perfexp init postgresql
    perfexp run matrix.yaml --set 'setup.packages=[]' --set 'setup_client.packages=[]' --set rounds=1 --set design=ladder \
        --without clients --set load.warmup=0 --set load.duration=1s
    equals "$(query 'select count(*) from trials where cause not null') $(observed server.data | wc -l)" '0 1'
    equals "$(observed server.verify.synchronous_commit | xargs), $(observed server.verify.wal_compression | xargs)" 'off on, off on'
    equals "$(observed server.verify.max_wal_size | xargs)" '1GB 8GB'
    equals "$(observed server.verify.shared_buffers | xargs)" '128MB 4GB'
}

@test "the study postgresql runs on release 13, which Rocky Linux 9 has" {
    local old=$BUILD/conda/postgresql-13
    needs micromamba
    [[ -d $old ]] || micromamba create --quiet --yes --prefix "$old" --channel conda-forge postgresql=13 >/dev/null ||
        skip "PostgreSQL 13 cannot be installed"
    perfexp init postgresql
    sed -i "s|/usr/lib/postgresql/\*/bin|$old/bin|" matrix.yaml
    perfexp run matrix.yaml --set 'setup.packages=[]' --set 'setup_client.packages=[]' --set rounds=1 --set design=ladder \
        --set "env.PATH=$old/bin:/usr/bin:/bin" --set env.SCALE=1 --without clients --without buffers --set load.duration=1s \
        --set "server.verify.release={command: '\"\$FILES_DIR/show\" server_version | cut -d . -f 1', expect: '13'}"
    equals "$(observed server.verify.wal_compression | xargs)" 'off on'
    contains "$(query "select observed from evidence where setting = 'load.tool'")" ' 13.'
}

@test "an ordinary user runs the study postgresql" {
    needs pgbench
    enter_open_folder "$BUILD/perfexp"
    [[ -e as_other ]] || skip "only root can become an ordinary user"
    perfexp() {
        as_other perfexp "$@"
    }
    postgresql_study
    equals "$(observed server.user)" lab
}

@test "pgbench's percentiles are those of its transactions, over two clients" {
    pgbench_script $'\\set n random(1, 10)\nSELECT pg_sleep(CASE :n WHEN 1 THEN 0.2 ELSE 0.02 END);' 'warmup: 1s, duration: 3s' \
        --set 'testbed={lab: {clients: 2}}'
    holds "$(metric p50_us) > 20000 && $(metric p50_us) < 100000 && $(metric p99_us) > 199000"
    holds "$(metric rps) * $(metric mean_us) / 1e6 > 3.3 && $(metric rps) * $(metric mean_us) / 1e6 < 4.2"
}

@test "pgbench times a rate from when it was due, and its failures are errors" {
    pgbench_script 'SELECT pg_sleep(0.05);' 'warmup: 0, duration: 2s, rate: 200'
    holds "$(metric rps) < 90 && $(metric p99_us) > 500000"
    local failing='DO $$ BEGIN IF random() < 0.5 THEN RAISE serialization_failure; END IF; END $$;'
    run -1 pgbench_script "$failing" 'warmup: 0, requests: 200'
    said "serialization or deadlock failures"
    pgbench_script "$failing" 'warmup: 0, requests: 200' --set max_errors=90%
    holds "$(metric requests) + $(metric errors) == 200 && $(metric errors) > 50"
    run -1 pgbench_script 'SELECT * FROM nowhere;' 'warmup: 1s, duration: 1s'
    said "while warming up: a connection aborted"
    said '"nowhere" does not exist'
}

@test "sysbench loads PostgreSQL over two clients, at a rate, and with errors" {
    sysbench_script 'con:query("SELECT pg_sleep(0.02)")' 'warmup: 1s, duration: 2s' --set 'testbed={lab: {clients: 2}}'
    holds "$(metric p50_us) > 19600 && $(metric rps) > 60 && $(metric rps) <= 200 && $(metric query_rps) == $(metric rps)"
    sysbench_script 'con:query("SELECT pg_sleep(0.05)")' 'warmup: 0, duration: 2s, rate: 200'
    holds "$(metric rps) < 90 && $(metric p99_us) > 500000"
    run -1 sysbench_script 'con:query("DO $$ BEGIN IF random() < 0.5 THEN RAISE serialization_failure; END IF; END $$")' \
        'warmup: 0, requests: 100'
    said "transactions that failed and were begun again"
    run -1 sysbench_script 'con:query("SELECT * FROM nowhere")' 'warmup: 0, requests: 100'
    said '"nowhere" does not exist'
}

@test "sysbench's MySQL driver gets the server's address" {
    needs sysbench
    matrix <<<'server: {command: exec sleep 600, port: 3310, ready: {command: "true"}}
load: {tool: sysbench, connections: 1, warmup: 0, duration: 1s, args: [oltp_read_only]}'
    fails_with "port 3310"
}

@test "k6 sends the method, body and secret header, at a rate, and counts a redirect as an error" {
    needs_from_conda k6
    needs nginx
    matrix <<'END'
secrets: [TOKEN]
files:
  nginx.conf:
    expand: [PORT]
    text: |
      daemon off; master_process off; pid pid; error_log stderr; events {}
      http { access_log off;
        client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
        server { listen ${PORT}; set $seen "$request_method $content_length $http_x_token $http_x_plain";
          if ($seen ~ '^PUT 5 open.sesame a"b$') { return 200; } return 302 /; } }
server: {command: 'nginx -p "$TRIAL_DIR" -c "$FILES_DIR/nginx.conf"'}
load: {tool: k6, connections: 50, warmup: 1s, duration: 2s, rate: 50, method: PUT, body: hello,
       headers: {X-Token: {secret: TOKEN}, X-Plain: 'a"b'}}
END
    TOKEN=open-sesame perfexp run m.yaml
    holds "$(metric rps) > 45 && $(metric rps) < 52 && $(metric errors) == 0"
    TOKEN=wrong-token fails_with "no request got a right answer"
}

@test "k6 runs a script, and its checks and exceptions are errors" {
    needs_from_conda k6
    cat >shop.js <<'END'
import { check } from "k6";
import execution from "k6/execution";
import http from "k6/http";
export const options = { vus: 9, duration: "1h", thresholds: { http_req_duration: ["max<0"] } };
const url = `http://${__ENV.SERVER_ADDR}:${__ENV.PORT}/json`;
export const setup = () => ({ status: http.get(url).status });
export default function (data) {
    const number = execution.scenario.iterationInTest;
    check(http.get(number < 3 ? url + "-not" : url), { right: () => data.status === 200 && number !== 10 });
    if (number === 20) throw new Error("broken");
}
END
    matrix <<<'files_client: {shop.js: shop.js}
load: {tool: k6, connections: 2, warmup: 0, requests: 100, args: [$FILES_DIR/shop.js]}'
    fails_with "3 failed requests, 1 failed checks, 1 exceptions in the script"
    perfexp run m.yaml --set max_errors=10%
    equals "$(metric requests) $(metric errors)" '97.0 5.0'
    sed -i 's/vus: 9/stages: []/' shop.js
    fails_with "the script has scenarios or stages"
}

@test "data is a reflink on XFS" {
    ((EUID == 0)) || skip "only root can mount a file system"
    needs mkfs.xfs
    truncate -s 320M disk && mkfs.xfs -q disk && mkdir cache
    unshare --mount mount -o loop disk cache || skip "XFS cannot be mounted here"
    matrix <<'END'
load: {command: 'echo METRIC rps 1'}
server:
  command: exec sleep 600
  ready: {command: "true"}
  data: head -c 200M /dev/urandom >rows # two copies would not fit
  verify: {command: 'echo >>"$DATA_DIR/rows"; stat -c %s "$DATA_DIR/rows" | cut -c -8', expect: 20971520}
END
    XDG_CACHE_HOME=$PWD/cache unshare --mount sh -c 'mount -o loop disk cache && perfexp run m.yaml --set rounds=2'
    contains "$(observed server.data)" 'a fresh reflink'
}
