#!/usr/bin/env bats
# What was released keeps working: add to tests/fixtures/promises, and change nothing that is there.
# store.bats keeps the other promise, about databases.
load ../support/common
load ../support/runs
load ../support/promises

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$ROOT"/tests/fixtures/promises/* "$ROOT/tests/fixtures/format-1.db" .
}

@test "every released command, flag and choice is still there" {
    still_offered flags.txt <(flags)
}

@test "every released key and choice of a matrix is still there" {
    still_offered keys.txt <(keys)
}

# In command-lines.txt, a line '$ STATUS ARGUMENT...' is followed by the fields of its JSON. They run in order.
@test "released command lines give their exit statuses and JSON fields" {
    local step words
    csplit --quiet --elide-empty-files --digits 3 --prefix step- command-lines.txt '/^\$/' '{*}'
    for step in step-*; do
        read -ra words <"$step"
        echo "perfexp ${words[*]:2}"
        run "-${words[1]}" --separate-stderr perfexp "${words[@]:2}"
        [[ ${words[*]} != *'--format json'* ]] || still_offered <(tail -n +2 "$step") <(fields <<<"$output")
    done
}

@test "a released matrix still means the same cells and settings" {
    equals "$(perfexp plan language.yaml --format json | jq -c '[.cells, .trials]')" '[40,160]'
    perfexp plan language.yaml --cell o3=on,native=on,open=on,backend=uring,depth=16 --format json >cell.json
    equals "$(jq -c '[.build.cflags, .load.connections, .load.pipeline, .load.warmup, .env.MODE,
        .server.options.backend, .tune.nftables.base]' cell.json)" \
        '[["-O3","-march=native"],"1k","16","500ms","010","io_uring",null]'
}

@test "a released matrix keeps its identity and its order, so a later release resumes its runs" {
    run -0 perfexp run counting.yaml --set rounds=2
    equals "$(sql 'SELECT identity FROM runs')" 21eec1a77ef9165ce64acb480beb4c206fbe2250ac6a0da48066321a3bcae9a2
    equals "$(sql "SELECT CAST(value AS INTEGER) FROM results WHERE metric = 'rps' ORDER BY trial" | xargs)" \
        '101 201 301 601 302 202 102 602'
}

@test "a run that the first release left unfinished is resumed" {
    needs_namespaces
    export DB=interrupted.db
    local before
    before=$(sql 'SELECT * FROM results')
    equals "$(stored_trials)" 3
    run -0 perfexp run interrupted.yaml --db $DB
    contains "$output" 'Resuming run 1'
    each_once 4 2
    equals "$(sql 'SELECT * FROM results WHERE trial <= 3')" "$before"
    equals "$(sql "SELECT CAST(value AS INTEGER) FROM results WHERE metric = 'rps' ORDER BY value" | xargs)" \
        '101 102 201 202 301 302 601 602'
}

@test "a script that was written for the first release prints what it printed then" {
    needs git make jq sqlite3
    run -0 sh job.sh
    diff job.txt - <<<"$output"
}
