#!/usr/bin/env bats
# Other tools' result files, and which way their metrics are better.
load ../support/common
load ../support/findings

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$ROOT"/tests/fixtures/result-files/*.csv .
}

left_out() {
    jq -r '.findings[] | select(.code == "column-left-out") | .text' <<<"$output"
}

@test "a metric's name gives its direction, and a guess is called one" {
    local name
    analyse() {
        printf 'round,a,metric:%s\n1,off,10\n1,on,20\n2,on,21\n2,off,11\n' "$1" >trials.csv
        run -0 perfexp analyze trials.csv --format json "${@:2}"
    }
    for name in rps qps iops throughput ops_per_s MB/s hit_rate speedup; do
        analyse "$name"
        holds '.better == "higher" and (.better_guessed | not)'
    done
    for name in time_ns latency seconds ms p99 ns/op errors rss_bytes energy cycles server_cpu_pct client_steal_pct; do
        analyse "$name"
        holds '.better == "lower" and (.better_guessed | not)'
    done
    analyse score
    holds '.better == "higher" and .better_guessed'
    contains "$(codes)" direction-guessed
    analyse score --better higher
    lacks "$(codes)" direction-guessed
    run -3 perfexp analyze names.csv --metric time_ns --gate build
    run -0 perfexp analyze names.csv --metric ops_per_s --gate build
}

@test "a CPU percentage has no good direction among all metrics" {
    run -0 perfexp export "$ROOT/tests/fixtures/answers/demo.csv" --table metrics --format json
    holds '[.rows[] | select(.metric == "client_cpu_pct") | .verdict] | any(IN("higher", "lower")) and
        all(IN("better", "worse") | not)'
}

@test "JMH: constant columns are left out, and the unit gives the direction" {
    run -0 perfexp analyze jmh.csv --metric Score --format json
    holds '.better == "lower" and [.effects[].verdict] == ["worse"]'
    contains "$(left_out)" "'Benchmark', 'Mode', 'Threads' and 'Samples' were left out, as they never change"
    run -0 perfexp analyze jmh.csv --metric Score
    equals "$(grep -c 'is worse than old' <<<"$output")" 1
}

@test "Google Benchmark: aggregate rows are no levels, and units are converted" {
    run -0 perfexp analyze google-benchmark.csv --metric real_time --format json
    holds '(.effects | keys) == ["name"] and (.effects.name.pct | round) == -20 and .trials == 6'
    contains "$(codes)" rows-left-out
    run -0 perfexp analyze mixed-units.csv --metric real_time --format json
    holds '.effects.name | .verdict == "worse" and (.pct | round) == 100'
    contains "$(codes)" units-converted
}

@test "hyperfine: statistics are no factors" {
    needs hyperfine
    hyperfine -N --runs 2 --style none -L pause 0.01,0.2 'sleep {pause}' --export-csv real.csv
    run -0 perfexp analyze real.csv --metric mean --format json
    holds '.better == "lower" and (.factors | keys) == ["parameter_pause"] and .effects.parameter_pause.pct > 0'
    run -0 perfexp analyze hyperfine.csv --metric mean --format json
    holds '(.factors | keys) == ["parameter_threads"]'
    contains "$(left_out)" "'stddev'"
}

@test "Optuna: the trial counter is no factor, and a trial that did not complete has failed" {
    run -0 perfexp analyze optuna.csv --metric value --format json
    holds '(.factors | keys) == ["params_batch", "params_workers"]'
    sed '1s/$/,state/; 2s/$/,PRUNED/; 3,$s/$/,COMPLETE/' optuna.csv >pruned.csv
    run -0 perfexp analyze pruned.csv --metric value --format json
    holds '.failed == 1'
}

@test "JMeter: a row that is marked as failed does not count, and that is said first" {
    echo timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success,bytes,allThreads,Latency >jmeter.csv
    for i in {1..12}; do
        echo "17000000000$((10 + i)),$((100 + i % 5)),old,200,OK,Group 1-$((i % 3)),text,true,$((900 + i)),3,$((90 + i))"
        echo "17000000000$((40 + i)),$((200 + i % 5)),new,200,OK,Group 1-$((i % 3)),text,true,$((930 + i)),3,$((190 + i))"
    done >>jmeter.csv
    echo "1700000000099,1,new,503,Service Unavailable,Group 1-1,text,false,80,3,1" >>jmeter.csv
    run -0 perfexp analyze jmeter.csv --metric elapsed --format json
    holds '(.factors | keys) == ["label"] and .failed == 1 and (.effects.label | .verdict == "worse" and .pct > 95)'
    run -0 perfexp analyze jmeter.csv --metric elapsed
    contains "$(lead)" "Column 'success' marks 1 row as failed"
}

@test "SPL Conqueror: alternatives that exclude each other are never combined" {
    run -0 perfexp analyze one-hot.csv --format json
    holds '.never_together | any(. == {auth_a: "1", auth_b: "1"})'
    holds '.factors.auth_none.baseline == "1"'
    run -0 perfexp analyze one-hot.csv --factors zip,auth_a,auth_b --format json
    holds '.order.best == null'
}

@test "a column that --factors leaves out is named, and first if it differs between levels" {
    printf '%s\n' build,host,rps old,x,100 old,x,101 old,x,99 new,y,120 new,y,121 new,y,119 >trials.csv
    run -0 perfexp analyze trials.csv --factors build
    contains "$(lead)" "Column 'host' was left out, but it differs between the levels of 'build'"
    plant a=1.2 b=1.3 >even.csv
    run -0 perfexp analyze even.csv --factors a --format json
    equals "$(left_out)" "Column 'b' was left out, as --factors does not name it."
}
