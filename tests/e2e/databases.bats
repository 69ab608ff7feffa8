#!/usr/bin/env bats
# pgbench, sysbench and k6, briefly. slow/databases.bats has their errors, rates and several clients.
load ../support/common
load ../support/programs
load ../support/postgresql

@test "the study postgresql proves its settings, and pgbench's numbers are its own" {
    postgresql_study --set 'load={tool: pgbench, warmup: 0, requests: 40}' --set env.MAX_WAL_SIZE=2048MB
    equals "$(observed server.verify.max_wal_size) $(metric requests) $(metric errors)" '2GB 40.0 0.0'
    equals "$(observed load.connections)" "$(perfexp show --trial 1 | sed -n 's/^number of clients: //p')"
    holds "$(observed load.connections) == 4"
    holds "$(metric rps) == $(perfexp show --trial 1 | awk '/^tps/ { print $3 }')"
    ordered_latencies
}

@test "sysbench needs no server for its test of the CPU" {
    needs sysbench
    matrix <<<'server: none
load: {tool: sysbench, threads: 2, warmup: 0, requests: 300, args: [cpu]}'
    perfexp run m.yaml
    equals "$(metric requests)" 300.0
    contains "$(perfexp show --trial 1)" 'Number of threads: 2'
    ordered_latencies
}

@test "k6 sends the load's request" {
    needs_from_conda k6
    matrix <<<'load: {tool: k6, connections: 2, warmup: 0, requests: 50}'
    perfexp run m.yaml
    equals "$(metric requests) $(metric errors)" '50.0 0.0'
    ordered_latencies
}

@test "plan refuses what these tools cannot do" {
    local load cause
    while IFS='|' read -r load cause; do
        matrix <<<"load: {$load}"
        refused "$cause"
    done <<'END'
tool: pgbench, duration: 1500ms|pgbench counts in whole seconds
tool: pgbench, connections: 4, requests: 10|a multiple of 4
tool: pgbench, args: [-T5]|use 'load.duration'
tool: pgbench, path: /|pgbench cannot honour 'path'
tool: sysbench|sysbench needs a test
tool: sysbench, args: [cpu, prepare]|remove 'prepare'
tool: sysbench, args: [cpu], threads: 2, connections: 4|either 'threads' or 'connections'
tool: k6, args: [a.js], path: /|your script makes k6's requests
tool: k6, duration: 200ms|a second at least
END
}
