#!/usr/bin/env bats
# What a run remembers of its sources, the history of a name, and looking after runs.
load ../support/common
load ../support/findings
load ../support/repository
load ../support/runs

# nights BASE...: imports a run called `night` for each. $GAINS are those of plant.py.
nights() {
    local base
    for base; do
        # shellcheck disable=SC2086 # several words
        plant ${GAINS:-a=1.2 b=1.1} --base "$base" --seed "$((++SEED))" --rounds 3 >night.csv
        perfexp import night.csv >/dev/null
    done
}

@test "a run keeps its commit and subject, which runs, show, the report and push give" {
    needs sshd git
    repository_matrix 'rounds: 2'
    commit 'Make <it> faster, "really"' 1000
    id=$(in_repository rev-parse HEAD)
    perfexp run m.yaml --set "build.source.git=file://$PWD/r"
    run -0 perfexp runs --format json
    holds ".runs[0] | .commit == \"$id\" and .metric == \"rps\" and (.value - 1000 | fabs) <= 10"
    contains "$(perfexp runs)" "${id:0:12}"
    run -0 perfexp show --format json
    holds ".sources[0] | [.ref, .id, .subject] == [\"main\", \"$id\", \"Make <it> faster, \\\"really\\\"\"]"
    contains "$(perfexp report -o -)" "$id Make &lt;it&gt; faster"
    contains "$(perfexp push --to influx --dry-run)" "source_commit=$id,source_subject=Make\\ <it>"
}

@test "history marks a lasting step, and tells it from a bad night and from the latest run" {
    nights 1000 1010 990 700 1005 995 1000 900 905 895 910 890 1200
    run -0 perfexp history night --format json
    holds '.steps | length == 1 and (.[0] | .run == 8 and (.pct | round) == -10 and .verdict == "regressed")'
    holds '[.runs[] | select(.odd) | .run] == [4, 13]'
    run -0 perfexp history night
    contains "${lines[0]}" "At run 8, rps (the mean of 4 cells) regressed from 1,150 to 1,030"
    contains "$(lead)" "The latest run, 13 (1,3"
    contains "$(lead)" "stood apart, and that did not last"
    perfexp history night -o history.svg && perfexp history night -o history.html && perfexp history night -o history.md
    contains "$(<history.svg)" "stands apart"
    contains "$(<history.html)" "At run 8"
    [[ -s history-history.svg ]]
    perfexp edit 4 --set-aside "a backup ran"
    run -0 perfexp history night --format json
    holds '[.runs[].run] | index(4) == null'
}

@test "history follows a cell, a gain or another metric, across a factor that was added" {
    GAINS="a=1.2 --metrics rps,p99_us:-1" nights 1000 1000 1000 1000
    GAINS="a=1 b=2 --metrics rps,p99_us:-1" nights 1000 1000 1000 1000
    run -0 perfexp history night --change a --format json
    holds '.steps | length == 1 and (.[0] | .run == 5 and (.before - 20 | fabs) < 2 and (.after | fabs) < 2)'
    holds '.steps[0].changed[0] | .kind == "matrix" and (.text | contains("factors.b"))'
    run -0 perfexp history night --cell baseline
    contains "${lines[0]}" "No lasting step"
    run -0 perfexp history night --cell a=on --metric p99_us --format json
    holds '.better == "lower" and (.steps[0] | .verdict == "regressed" and (.pct - 20 | fabs) < 2)'
    run -2 perfexp history nigth
    contains "$output" "did you mean 'night'"
    run -2 perfexp history night --change c
    run -2 perfexp history night -o perfexp.db
}

@test "history says that the source, the matrix or the hosts changed at a step" {
    needs sshd git
    repository_matrix 'rounds: 2'
    commit fast 1000
    for _ in 1 2 3; do perfexp run m.yaml >/dev/null; done
    commit slow 700
    for _ in 1 2 3; do perfexp run m.yaml --set env.MODE=safe >/dev/null; done
    sqlite3 perfexp.db "UPDATE facts SET value = '4.19' WHERE name = 'kernel' AND host = 'server' AND run < 4"
    run -0 perfexp history nightly
    contains "$(said)" "At that run, the hosts changed: the server's kernel from 4.19 to"
    contains "$(said)" "to $(in_repository rev-parse --short=12 HEAD) (slow)."
    contains "$(said)" "the matrix changed in env"
}

@test "a sweep of commits keeps its order, and the findings name the step" {
    needs sshd git
    commit first 1000
    commits 2 1000
    commit guilty 800
    commit worst 780
    commits 1 800
    repository_matrix 'factors: {at: {set: build.source.ref, values: [main~5, main~4, main~3, main~2, main~1, main]}}'
    run -0 --separate-stderr perfexp run m.yaml
    contains "${lines[0]}" "at at=main~2."
    lacks "$(lead)" "main~1"
    equals "$(perfexp export --chart effects | grep -o '>at=main[~0-9]*<' | xargs)" \
        ">at=main~4< >at=main~3< >at=main~2< >at=main~1< >at=main<"
    run -0 perfexp analyze --format json
    holds '.commit_steps | length == 1 and (.[0] | .level == "main~2" and (.gain.pct + 20.7 | fabs) < 1.5)'
    contains "$(perfexp push --to influx --dry-run | grep -m 1 'at=main~2')" "source_subject=guilty "
}

@test "a run gets a label and a note afterwards" {
    nights 1000 900
    perfexp edit 1 --label before --note "The fan was off."
    run -0 perfexp analyze before --format json
    holds '.findings[] | select(.code == "user-note") | .text == "The fan was off."'
    run -2 perfexp edit 1 --note "" --label 12
    contains "$(perfexp show before)" "The fan was off."
    perfexp edit before --note "" --label ""
    lacks "$(perfexp show 1)" "fan"
    run -2 perfexp show before
    run -2 perfexp edit 1 --label x --db missing.db
    [[ ! -e missing.db ]]
}

@test "what is set aside leaves the numbers and the names, stays in the view, and can come back" {
    nights 1000 900
    perfexp edit 2 --trial 13 --trial 14 --set-aside "a backup ran"
    run -0 perfexp analyze --format json
    holds '.trials == 10'
    contains "$(perfexp report -o -)" "Trials 13 and 14 are set aside: a backup ran"
    equals "$(sql 'SELECT count(*) FROM results')" 24
    run -2 perfexp edit 2 --trial 15 --trial 1 --set-aside "of another run"
    perfexp edit 2 --trial 13 --bring-back
    equals "$(perfexp show --format json | jq -c .trials_set_aside)" '[{"trial":14,"reason":"a backup ran"}]'
    perfexp edit 2 --set-aside "wrong kernel"
    contains "$(perfexp analyze night)" "run 1 (night)"
    run -0 perfexp analyze 2
    contains "$(lead)" "This run is set aside: wrong kernel"
    perfexp edit 2 --bring-back
    contains "$(perfexp analyze night)" "run 2 (night)"
    run -2 perfexp edit 2 --bring-back
}

@test "a run is deleted only when named and confirmed, whole or not at all, and its number is not used again" {
    nights 1000
    before=$(sqlite3 perfexp.db .dump)
    nights 900
    both=$(sqlite3 perfexp.db .dump)
    run -2 perfexp delete --yes
    run -2 perfexp delete perfexp.db --yes
    run -2 perfexp delete 2 </dev/null
    contains "$output" "give --yes"
    run -2 script --quiet --return --command "perfexp delete 2" /dev/null <<<n
    for ((step = 1; ; step++)); do
        PERFEXP_FAULT=store:$step run perfexp delete 2 --yes
        ((status != 0)) || break
        equals "$(sqlite3 perfexp.db .dump)" "$both"
    done
    ((step > 3))
    equals "$(sqlite3 perfexp.db .dump | grep -v 'INSERT INTO deleted_runs')" "$before"
    nights 800
    equals "$(sql 'SELECT DISTINCT run FROM results' | xargs)" "1 3"
    run -0 script --quiet --return --command "perfexp delete 3" /dev/null <<<y
    equals "$(sql 'SELECT DISTINCT run FROM results')" 1
}

@test "a run that is running is not deleted" {
    needs sshd
    counting_matrix 0.2 'rounds: 100'
    start run m.yaml
    eventually has_trials 1
    run -1 perfexp delete 1 --yes
    contains "$output" "run 1 is running"
    kill -INT "$PID" && finish
}
