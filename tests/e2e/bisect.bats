#!/usr/bin/env bats
# `bisect` in real repositories, in the lab.
load ../support/common
load ../support/findings
load ../support/repository
load ../support/runs

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs sshd git
    commit good 1000
    in_repository tag v1
}

bisect() {
    run -0 --separate-stderr perfexp bisect m.yaml --good v1 --bad main "$@"
}

@test "it finds the commit and its condition, and steps over commits that do not build" {
    commits 4 1000
    commits 3 broken
    commits 2 1000
    commit "Sync every write" 1000 820
    guilty=$(in_repository rev-parse HEAD)
    commits 6 1000 820
    repository_matrix 'factors: {fsync: {levels: [off, on]}, other: {levels: [off, on]}}'
    bisect --format json
    holds ".commit == \"$guilty\" and .when == {fsync: [\"on\"]} and (.gain.pct + 18 | fabs) < 2"
    equals "$(sql "SELECT count(*) FROM results WHERE round > 10 AND cell LIKE 'fsync=off%'")" 0
    bisect
    contains "${lines[0]}" "${guilty:0:12} costs 1"
    contains "${lines[0]}" "%, only with fsync=on: Sync every write"
    contains "$(perfexp show nightly-bisect)" "Sync every write"
    run -0 perfexp report nightly-bisect
    run -0 perfexp analyze nightly-bisect --format json
    lacks "$(codes)" extended
}

@test "it gives a range where the commits before the step do not build" {
    commits 2 1000
    commits 2 broken
    commits 3 800
    repository_matrix
    bisect --format json --set "build.source.git=file://$PWD/r"
    holds '.commit == null and (.gain.pct + 20 | fabs) < 2'
    equals "$(jq -r '.range[]' <<<"$output")" "$(in_repository rev-list --reverse main~5..main~2)"
}

@test "--only holds the matrix's other factors, and not the commits" {
    commit guilty 800
    guilty=$(in_repository rev-parse HEAD)
    commits 1 800
    repository_matrix 'factors: {a: {levels: [off, on]}, b: {levels: [off, on]}}'
    bisect --only a --budget 60 --format json
    holds ".commit == \"$guilty\" and (.gain.pct + 20 | fabs) < 2"
}

@test "it blames no commit where the ends are the same" {
    commits 5 1000
    repository_matrix
    bisect --format json
    holds '.commit == null and .gain == null and .range == []'
    holds '.findings[0].text | contains("the same to within 5%")'
}

@test "it keeps to its budget, and resumes after that and after SIGKILL with no trial lost" {
    commits 9 1000
    commit guilty 1300
    guilty=$(in_repository rev-parse HEAD)
    commits 6 1300
    repository_matrix 'budget: 11'
    bisect --format json
    holds '.commit == null and .out_of_budget and .trials <= 11 and (.range | length) > 1'
    start bisect m.yaml --good v1 --bad main --budget 1h
    eventually has_trials 12
    kill -KILL "$PID" && finish
    kept=$(sql 'SELECT * FROM results ORDER BY trial, metric')
    bisect --budget 1h
    contains "${lines[0]}" "${guilty:0:12} gains "
    contains "$(sql 'SELECT * FROM results ORDER BY trial, metric')" "$kept"
    equals "$(sql 'SELECT DISTINCT run FROM results')" 1
}

@test "a search that cannot be made is refused with its cure" {
    commits 2 1000
    repository_matrix
    refused() {
        run -2 perfexp bisect m.yaml "${@:2}"
        contains "$output" "$1"
    }
    refused "as in --good v1.0 --bad main" --good v1
    refused "it has no 'v0'" --good v0 --bad main
    refused "'main' is no ancestor of 'v1'" --good main --bad v1
    refused "are the same commit" --good v1 --bad v1
    refused "give 6 or more" --good v1 --bad main --budget 3
    refused "a time such as 8h" --good v1 --bad main --budget soon
    refused "no repository to search" --good v1 --bad main --set 'build={source: r, command: "true"}'
    [[ ! -e perfexp.db ]]
    commit last broken
    run -1 perfexp bisect m.yaml --good v1 --bad main
    contains "$output" "no cell works at both 'v1' and 'main'"
}
