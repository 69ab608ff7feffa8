#!/usr/bin/env bats
# `why` and the curves, on trials whose numbers are made up. tests/slow/limits.bats has real ones.
load ../support/common
load ../support/programs

# counted: writes t.csv, in which `fast` lifts the server's limit until the client is the limit, and o3 saves the
# server a fifth of its time.
counted() {
    awk 'BEGIN {
        srand(1)
        printf "round,fast,o3,metric:rps,metric:window_s"
        for (r = 0; r < 2; r++)
            for (c = split("cpu softirq user system", kinds); c > 0; c--)
                printf ",metric:%s_%s_pct", r ? "client" : "server", kinds[c]
        print ",metric:server_syscalls_per_request,metric:server_interrupts_per_request"
        for (round = 1; round <= 6; round++)
            for (cell = 0; cell < 4; cell++) {
                fast = cell > 1; o3 = cell % 2; most = (fast ? 4000 : 1000) * (o3 ? 1.25 : 1)
                rps = (most < 2000 ? most : 2000) * (0.995 + rand() / 100)
                printf "%d,%s,%s,%f,10", round, fast ? "on" : "off", o3 ? "on" : "off", rps
                for (r = 0; r < 2; r++) {
                    busy = 99 * rps / (r ? 2000 : most)
                    printf ",%f,%f,%f,%f", busy / 2, busy / 4, busy / 4, busy
                }
                printf ",%f,%f\n", (fast ? 1 : 3) + rand() / 100, 1 + rand()
            }
    }' >t.csv
}

@test "each cell's limit is named, and the findings say which change it holds back" {
    counted
    run -0 perfexp why t.csv --format json
    equals "$(jq -r '.cells[] | .cell + " " + .limit' <<<"$output" | xargs)" \
        'fast=off,o3=off server-cpu fast=off,o3=on server-cpu fast=on,o3=off client-cpu fast=on,o3=on client-cpu'
    contains "$(jq -r '.cells[3].evidence' <<<"$output")" "the client's CPUs were 99% busy"
    run -0 perfexp why t.csv
    said "fast moves the limit from the server's CPU to the client's CPU"
    run -0 perfexp analyze t.csv
    said "o3 gains nothing while the client's CPU is the limit"
    said "where the server's CPU is"
    run -0 perfexp analyze t.csv --metric server_syscalls_per_request --format json
    lacks "$output" held-back
    contains "$(perfexp export t.csv --table why --format csv)" '"fast=on,o3=on",client-cpu,'
}

@test "what moved is listed with its interval, and noise is not" {
    counted
    for request in '--change fast' '--cell baseline --cell recommended'; do
        read -ra request <<<"$request"
        run -0 perfexp why t.csv "${request[@]}" --format json
        jq -e '.moved[0] | .metric == "server_syscalls_per_request" and .difference.lo < -2 and .difference.hi > -2 and
            .difference.hi < -1.9' <<<"$output"
        equals "$(jq -c '[.unsure[].metric]' <<<"$output")" '["server_interrupts_per_request"]'
    done
    run -0 perfexp why t.csv --change o3
    said "While the server's CPU is the limit, o3 gives +25"
}

@test "why says what it cannot do" {
    counted
    run -2 perfexp why t.csv --change o4
    said "did you mean 'o3'"
    run -2 perfexp why t.csv --change o3=off
    said 'other than the baseline'
    run -2 perfexp why t.csv --change o3 --cell baseline
    run -2 perfexp why t.csv --cell baseline --cell o3=off
    said 'two different cells'
    run -0 perfexp why "$ROOT/tests/fixtures/format-1.db" --format json
    equals "$(jq -c '[.cells[] | .limit, .evidence] | unique' <<<"$output")" \
        '["its trials have no counters of their hosts","unknown"]'
}

# swept: writes s.csv. The server can do 3,000 requests a second, or 6,000 with `fast`; rounds differ by a factor of 1.01.
swept() {
    awk 'BEGIN {
        print "round,rate,fast,rps,p50_us,p99_us"
        for (round = 1; round <= 3; round++)
            for (i = split("8000 1000 4000 2000", rates); i > 0; i--)
                for (fast = 0; fast < 2; fast++) {
                    rate = rates[i]; most = 3000 * (1 + fast); drift = 1.01 ^ (round - 2)
                    p50 = rate < most ? 100 / (1 - rate / most) : 500000
                    printf "%d,%d,%s,%f,%f,%f\n", round, rate, fast ? "on" : "off", (rate < most ? rate : most) * drift, p50, 3 * p50
                }
    }' >s.csv
}

rows() {
    perfexp export s.csv --factors rate,fast --table "${@:2}" --format json | jq -c "$1"
}

@test "a curve has its levels in order, and t intervals" {
    swept
    equals "$(rows '[.rows[] | select(.by == "on") | [.x, (.mean | round)]]' curve)" \
        '[[1000,1000],[2000,2000],[4000,4000],[8000,6000]]'
    # 1000 * 1.01 ^ (4.303 / sqrt(3))
    equals "$(rows '.rows[0].mean_hi | round' curve --x rate --by fast)" 1025
    run -2 perfexp export s.csv --chart curve --x fast
    said 'three or more numbers'
    run -2 perfexp export s.csv --chart effects --x rate
}

@test "a trade-off has the Pareto front and the limits" {
    swept
    equals "$(rows '[.rows[] | select(.pareto == "yes") | .cell + " " + .within_limits]' tradeoff --limits p99_us=800)" \
        '["rate=8000,fast=on no","rate=4000,fast=on no","rate=2000,fast=on yes","rate=1000,fast=on yes"]'
    run -0 perfexp export s.csv --factors rate,fast --chart tradeoff --limits p99_us=800
    contains "$output" 'limit: p99_us at most 800 µs'
}

@test "each context has a Pareto front of its own" {
    "$BUILD/tests/sample_run" perfexp.db
    run -0 perfexp export --table tradeoff --format json
    equals "$(jq -r '.rows[] | select(.pareto == "yes").cell | sub(".*tuned"; "tuned")' <<<"$output" | xargs)" \
        'tuned=on,fast=on,clients=64 tuned=on,fast=on,clients=256'
}

@test "a curve's axis is logarithmic for a wide range, unless that would bend a straight line" {
    swept
    contains "$(perfexp export s.csv --factors rate,fast --metric p99_us --chart curve)" 'p99_us, on a log scale'
    contains "$(perfexp export s.csv --factors rate,fast --chart tradeoff)" 'p99_us (lower is better), on a log scale'
    { echo threads,rps && seq 12 | sed 's/.*/&,&000/'; } >even.csv
    run -0 perfexp export even.csv --factors threads --chart curve
    lacks "$output" 'log scale'
}

@test "a load curve marks its saturated points, and the report has every curve that the data allow" {
    swept
    equals "$(rows '[.rows[] | select(.saturated == "yes") | [.line, .offered_rps]]' load-curve)" \
        '[["baseline",4000],["baseline",8000],["fast=on",8000]]'
    run -0 perfexp report s.csv --factors rate,fast -o s.md
    xmllint --noout s-curve.svg s-tradeoff.svg s-load-curve.svg
    equals "$(grep -c 'class="series. hollow"' s-load-curve.svg)" 3
    [[ ! -e s-timeline.svg ]]
    run -2 perfexp export s.csv --chart timeline
    said "only a run's good trials have them"
}
