#!/usr/bin/env bats
# Runs with failures and flags, what `plan` warns of, and the recommended cell in other commands.
load ../support/common
load ../support/findings
load ../support/runs

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$ROOT"/tests/fixtures/answers/*.yaml .
}

warnings() {
    perfexp plan m.yaml --format json "$@" | jq -r '[.warnings[].code] | join(" ")'
}

@test "a level or a context that always fails is set aside, and the rest is analysed and charted" {
    needs sshd
    run -1 --separate-stderr perfexp run dead-factor.yaml --format json
    holds '.effects.big.verdict == "better" and .recommended.cell == {big: "on", broken: "off"}'
    contains "$(codes)" level-always-fails
    lacks "$(codes)" ruled-out
    perfexp export --chart ladder | grep -q big
    run -1 --separate-stderr perfexp run dead-context.yaml
    contains "$(said)" "so this context is set aside"
    perfexp export --chart effects | grep -q rate=low
}

@test "a main metric of 0 fails its trial, which can be retried" {
    needs sshd
    run -1 perfexp run zero.yaml
    contains "$output" "rps was 0, and the log scale needs a value above 0"
    run -0 perfexp report
    run -1 perfexp run zero.yaml --retry-failed
    contains "$output" "rps was 0"
    run -0 perfexp run zero.yaml --set scale=linear --fresh
}

@test "factors named like other columns read back from an export" {
    needs sshd
    run -0 perfexp run names.yaml
    perfexp export --table trials --format csv >trials.csv
    run -0 perfexp analyze trials.csv --format json
    holds '(.factors | keys) == ["mean", "notes", "round", "trial"] and .method == "residuals"'
}

@test "a stored run's flags reach the findings, with the cells that they touch" {
    plant a=1.2 b=1.3 | sed '1s/$/,trial:flags/; 1!s/$/,/; /,on,on,/s/$/throttled/' >trials.csv
    perfexp import trials.csv
    run -0 perfexp analyze
    contains "$(lead)" "5 of the 20 trials were throttled (a host was held back), in a + b. That puts in doubt the total"
    run -0 perfexp analyze --format json
    holds '.flagged.throttled.cells == [{a: "on", b: "on"}]'
    contains "$(codes)" throttled
}

@test "--cell recommended is the cell that the matrix's latest run recommends" {
    needs sshd
    counting_matrix 0 'rounds: 4'
    echo '  c: {env: {C: 1}}' >>m.yaml
    run -2 perfexp plan m.yaml --cell recommended
    contains "$output" "--cell recommended is read from a run"
    run -0 perfexp run m.yaml --db other.db
    run -0 --separate-stderr perfexp plan m.yaml --cell recommended --db other.db
    holds '.env | [.A, .B, .C] == ["2", "3", null]'
    run -0 --separate-stderr perfexp show --db other.db --cell recommended --script --format json
    holds '.cell == "a=on,b=on,c=off"'
    start hold m.yaml --cell recommended --db other.db
    eventually grep -q "Holding a=on,b=on,c=off" out
    kill -INT "$PID"
    finish
    equals "$status" 130
    run -0 perfexp run m.yaml --set rounds=1 --set design=ladder
    run -2 perfexp show --cell recommended
    contains "$output" "recommends no cell"
}

@test "plan warns of a guessed direction, few rounds and levels that no cell has" {
    counting_matrix 0
    equals "$(warnings)" ""
    equals "$(warnings --set metric=score)" direction-guessed
    equals "$(warnings --set metric=score --set better=lower)" ""
    equals "$(warnings --set rounds=2)" few-rounds
    equals "$(warnings --set rounds=3)" ""
    run -0 perfexp plan m.yaml --set metric=score
    contains "$(said)" "Warning: It is a guess that a higher score is better."
    run -0 perfexp plan m.yaml --set metric=score --format json
    holds .better_guessed
    echo '  size: {set: env.SIZE, values: [1, 2, 3]}' >>m.yaml
    equals "$(warnings --set design=first-and-last)" levels-unmeasured
    needs sshd
    run -0 --separate-stderr perfexp run m.yaml --set design=ladder --set rounds=2 --format json
    contains "$(codes)" levels-unmeasured
}

@test "plan says when a pair cannot be answered" {
    counting_matrix 0 'design: {pair: [a, b]}'
    equals "$(warnings)" ""
    run -0 perfexp plan m.yaml --set 'exclude=[{a: on, b: on}]'
    contains "$(said)" "\`pair: [a, b]\` cannot be answered: the constraints forbid"
    seq -f '  f%g: {levels: [off, on]}' 15 >>m.yaml
    run -0 --separate-stderr perfexp run m.yaml --set rounds=2 --format json
    holds '.pairs["a:b"].tier != "unknown"'
}

@test "a matrix with more levels than can be analysed is refused before it runs" {
    counting_matrix 0 'design: one-at-a-time'
    echo "  size: {set: env.SIZE, values: [$(seq -s, 2100)]}" >>m.yaml
    for command in plan run; do
        run -2 perfexp "$command" m.yaml
        contains "$output" "m.yaml:9"
        contains "$output" "no more than 2,048 can be analysed; give 'size' fewer levels"
    done
}
