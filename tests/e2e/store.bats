load ../support/common

FIXTURES=$BATS_TEST_DIRNAME/../fixtures

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$FIXTURES/format-1.db" perfexp.db
}

shown() {
    local filter=$1
    shift
    perfexp show "$@" --format json | jq -c "$filter"
}

# in_own_mounts SCRIPT
in_own_mounts() {
    unshare -rm true 2>/dev/null || skip "mount namespaces are denied"
    run unshare -rm sh -ec "$1"
}

views() {
    sqlite3 "$1" 'SELECT * FROM results ORDER BY trial, metric; SELECT * FROM evidence ORDER BY trial, host, phase, setting'
}

@test "a database of each format gives the results that it always gave, before and after a write" {
    printf 'a,rps\nx,1\ny,2\n' >more.csv
    for fixture in "$FIXTURES"/format-*.db; do
        cp "$fixture" old.db
        for step in read written; do
            perfexp analyze old.db:1 --format json >analysis.json
            # The estimates stay; how their errors are found, and the words, may improve.
            jq -e --slurpfile kept "${fixture%.db}.json" '. as $now | $kept[0] | [paths(scalars) as $path |
                select(any($path[]; IN("method", "se", "df", "lo", "hi", "pct_lo", "pct_hi", "p", "p_holm", "verdict",
                    "rounds_needed", "firm", "findings")) | not) |
                getpath($path) as $was | ($now | getpath($path)) as $is |
                if ($was | type) == "number" then ($was - $is | fabs) <= 1e-9 * ($was | fabs) else $was == $is end] |
                length > 20 and all' analysis.json
            [[ $step == written ]] || { cmp "$fixture" old.db && perfexp import more.csv --db old.db; }
        done
        views old.db | grep '^1|' | diff - "${fixture%.db}.txt"
    done
}

@test "the view of series has format 2's seconds, and format 1's rates after a migration" {
    cp "$FIXTURES/format-2.db" .
    equals "$(sqlite3 format-2.db 'SELECT * FROM series' | xargs)" \
        '1|1|server|server_retransmits|0|3.0 1|1|server|server_retransmits|4|0.5'
    sqlite3 perfexp.db "INSERT INTO trial_artefacts VALUES (1, 'timeline', CAST('1010' || char(10) || '1020' || char(10) AS BLOB))"
    perfexp edit 1 --note migrated
    equals "$(sqlite3 perfexp.db 'SELECT * FROM series' | xargs)" '1|1|client|rps|0|1010.0 1|1|client|rps|1|1020.0'
}

@test "every reading command works on a read-only file system, and leaves a writable folder as it was" {
    # shellcheck disable=SC2016 # for the inner shell
    commands='for command in runs show "show --logs" analyze "export --table trials" "push --to influx --dry-run"; do
        perfexp $command >/dev/null
    done'
    sh -ec "$commands"
    equals "$(ls)" perfexp.db
    cmp perfexp.db "$FIXTURES/format-1.db"
    in_own_mounts "mount --bind . \"\$PWD\"; mount -o remount,bind,ro \"\$PWD\"; cd \"\$PWD\"; test ! -w .; $commands"
    equals "$status" 0
}

@test "a full disk is named, loses nothing, and the same command works once there is room" {
    { echo rps && seq 5000; } >many.csv
    mkdir small
    in_own_mounts 'mount -t tmpfs -o size=600k none small; cp perfexp.db small
        perfexp import many.csv --db small/perfexp.db || echo "status $?"
        sqlite3 small/perfexp.db "PRAGMA integrity_check; SELECT count(*) || \" run\" FROM runs"
        mount --options-mode ignore -o remount,size=8m small; perfexp import many.csv --db small/perfexp.db'
    contains "$output" "cannot write to 'small/perfexp.db': the disk is full"
    contains "$output" $'status 1\nok\n1 run'
    contains "$output" "as run 2"
}

@test "a damaged file is an error and never a crash" {
    for page in 1 5 9 14 22 30; do
        cp "$FIXTURES/format-1.db" perfexp.db
        head -c 4096 /dev/zero | tr '\0' '\377' | dd of=perfexp.db bs=4096 seek="$page" conv=notrunc status=none
        run perfexp show
        ((status == 0)) || { equals "$status" 2 && contains "$output" "cannot read 'perfexp.db'"; }
    done
    truncate -s 20000 perfexp.db
    run -2 perfexp runs
    cp "$FIXTURES/format-1.db" perfexp.db
    sqlite3 perfexp.db "UPDATE cells SET levels = '9 9'"
    run -2 perfexp analyze
    contains "$output" "is damaged"
}

@test "runs lists each run with its counts" {
    run -0 perfexp runs --format json
    equals "$(jq -c '.runs[] | [.run, .name, .label, .state, .rounds, .trials, .failed]' <<<"$output")" \
        '[1,"fixture","first","finished",3,12,1]'
    run -0 perfexp runs
    contains "$output" "fixture"
    run -2 perfexp runs --db none.db
    [[ ! -e none.db ]]
}

@test "show gives cells, failures and evidence, and narrows to a cell and a trial" {
    equals "$(shown '.cells | map(.failed) | sort')" "[0,0,0,1]"
    equals "$(shown '.failures[0].cell')" '"backlog=on,mode=a%2Cb"'
    contains "$(shown '.evidence[] | [.setting, .wanted, .observed, .trials]')" '["sysctl.net.core.somaxconn","512","512",6]'
    equals "$(shown '.attempts | map(.outcome) | sort' first --cell mode=a%2Cb,backlog=on)" '["failed","good","good","replaced"]'
    trial=$(shown '.failures[0].first_trial')
    equals "$(shown '[.outcome, .round, .attempt, .metrics]' --trial "$trial")" '["failed",2,2,[]]'
    run -0 perfexp show
    contains "$output" "--trial $trial"
    run -2 perfexp show --trial 999
    equals "$(perfexp show --cell baseline --format json | jq -r '.cells[].cell')" \
        "$(perfexp show --cell backlog=off --format json | jq -er '.cells[].cell')"
    run -2 perfexp show --cell backlgo=on
    contains "$output" "backlog"
}

@test "logs of any bytes are valid JSON and cannot drive the terminal" {
    contains "$(shown '.logs[].text' --logs --cell backlog=on,mode=a%2Cb)" 'caf� \u001b[2J'
    run -0 perfexp show --logs
    contains "$output" 'caf� \x1b[2J'
    lacks "$output" $'\e'
}

@test "show prints the matrix as typed, and a cell's script without it" {
    perfexp show --matrix >m.yaml
    contains "$(<m.yaml)" "# A run of format 1"
    perfexp show --cell backlog=on --script >cell.sh
    sh -n cell.sh
    contains "$(grep -v '^#' cell.sh)" "somaxconn"
    lacks "$(perfexp show --cell backlog=off --script)" "somaxconn"
    lacks "$(perfexp show --cell backlog=on --script --host client)" "somaxconn"
    run -2 perfexp show --script
}

@test "shards of a real run merge into the whole" {
    cat >m.yaml <<'YAML'
name: sharded
server: none
load: {command: 'echo METRIC rps $((100 + ROUND + 10 * ${#FACTOR_A}))'}
factors: {a: {env: {A: x}}}
rounds: 4
YAML
    perfexp run m.yaml --shard 1/2 --db a.db
    perfexp run m.yaml --shard 2/2 --db b.db
    run -0 perfexp merge -o all.db a.db
    contains "$output" "Missing rounds: 2, 4"
    run -0 perfexp merge -o all.db a.db b.db --format json
    equals "$(jq -c '[.run, .finished, .trials, .copied, .missing_rounds]' <<<"$output")" '[1,true,8,4,[]]'
    equals "$(perfexp analyze all.db --format json | jq -c '[.trials, .rounds]')" "[8,4]"
    run -2 perfexp merge -o all.db a.db perfexp.db
}

# Writes m.yaml, whose load is the script ./load.sh.
scripted_matrix() {
    echo "echo METRIC rps \$((100 + ROUND))" >load.sh
    printf '%s\n' 'name: scripted' 'server: none' "load: {command: 'sh $PWD/load.sh'}" 'factors: {a: {env: {A: x}}}' \
        'rounds: 2' >m.yaml
}

@test "merging again brings what a shard has set aside since, and keeps what the merged run has" {
    scripted_matrix
    perfexp run m.yaml --shard 1/2 --db a.db
    perfexp run m.yaml --shard 2/2 --db b.db
    perfexp merge -o all.db a.db b.db
    perfexp edit 1 --db all.db --trial 1 --set-aside "in the whole"
    perfexp edit 1 --db b.db --trial 2 --set-aside "in the shard"
    perfexp merge -o all.db a.db b.db
    equals "$(sqlite3 all.db 'SELECT trial, reason FROM set_aside ORDER BY 1' | xargs)" "1|in the whole 4|in the shard"
}

@test "shards that ran different scripts are not merged, together or in turn" {
    scripted_matrix
    perfexp run m.yaml --shard 1/2 --db a.db
    sed -i s/100/200/ load.sh
    perfexp run m.yaml --shard 2/2 --db b.db
    run -2 perfexp merge -o all.db a.db b.db
    contains "$output" "'b.db' was measured with another '$PWD/load.sh' than run 1 of 'a.db'"
    [[ ! -e all.db ]]
    perfexp merge -o all.db a.db
    run -2 perfexp merge -o all.db b.db
    contains "$output" "than run 1 of 'all.db'"
}

@test "a pilot leaves a run's limits alone, and measuring changes them" {
    scripted_matrix
    limits() { sqlite3 m.db "SELECT value FROM state WHERE key = 'limits'"; }
    perfexp run m.yaml --db m.db --set limits.rps=500
    sqlite3 m.db 'UPDATE runs SET ended = NULL'
    run -0 perfexp run m.yaml --db m.db --pilot --set limits.rps=700
    contains "$output" "Adding to run 1"
    contains "$(limits)" 500
    perfexp run m.yaml --db m.db --set limits.rps=700
    contains "$(limits)" 700
}

@test "--slurm gives its tasks a linked matrix by the name of the link" {
    scripted_matrix
    mkdir bin elsewhere
    mv m.yaml elsewhere
    ln -s elsewhere/m.yaml m.yaml
    printf '#!/bin/sh\n' >bin/squeue
    printf '#!/bin/sh\necho "$@" >submitted\nexit 1\n' >bin/sbatch
    chmod +x bin/*
    PATH=$PWD/bin:$PATH run -1 perfexp run m.yaml --slurm 2
    contains "$(<submitted)" " run $(pwd -P)/m.yaml"
}
