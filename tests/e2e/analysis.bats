#!/usr/bin/env bats
# analyze, orderings and compare, on CSV files with planted gains.
load ../support/common
load ../support/findings

# agree_with_r FOLDER
agree_with_r() {
    local case arguments count=0
    for case in "$1"/*.json; do
        mapfile -t arguments < <(jq -r '.args[]' "$case")
        perfexp analyze "${case%.json}.csv" "${arguments[@]}" --format json >result.json
        python3 "$ROOT/tests/support/reference.py" "$case" <result.json
        count=$((count + 1))
    done
    ((count >= 6))
}

@test "the synthetic reference cases agree with R" {
    agree_with_r "$ROOT/tests/fixtures/reference"
}

@test "the reference cases of real data agree with R" {
    local cases=${PERFEXP_SHARED:-$ROOT/../shared}/oracle
    [[ -d $cases ]] || skip "there are no reference cases in $cases"
    agree_with_r "$cases"
}

@test "the findings lead with what to do, then what helps most and when" {
    plant a=1.25 b=1.3 c=1.1 a:b=1.12 b:c=0.7 --noise 0.002 >trials.csv
    run -0 perfexp analyze trials.csv
    contains "${lines[0]}" "- Use b, then a: rps goes from 999 to 1,820, +82"
    contains "${lines[1]}" "- a helps most: +40.0% (+39.7 to +40.3) with b, and +25.10% without b."
    contains "$(said)" "on average without c. The two overlap."
}

@test "the text fits a screen for any number of factors" {
    local count design gains
    for count in 0 1 3 9 16 40; do
        design=$( ((count > 9)) && echo first-and-last || echo full)
        mapfile -t gains < <(seq -f 'change%g=1.07' "$count")
        plant "${gains[@]}" change1:change2=1.2 change2:change3=0.9 --design "$design" --noise 0.03 --rounds 3 >trials.csv
        perfexp analyze trials.csv --metric rps >screen.txt
        (($(wc -l <screen.txt) <= 50 && $(wc -L <screen.txt) <= 100))
        (($(sed '/^$/q' screen.txt | wc -l) <= 10))
        perfexp orderings trials.csv --metric rps >/dev/null
    done
}

@test "above sixteen factors there are effects and credit, but no best order" {
    mapfile -t gains < <(seq -f 'f%g=1.1' 17)
    plant "${gains[@]}" --design first-and-last --rounds 2 >trials.csv
    run -0 perfexp analyze trials.csv --format json
    holds '[has("order", "smallest_set")] | all'
    holds '[.order, .smallest_set] == [null, null]'
    holds '[.effects[], .shapley[] | .tier == "predicted" and (.pct - 10 | fabs) < 4] | length == 34 and all'
    holds '.gap.f17.tier == "measured"'
}

@test "flags set the baseline, the direction, the margin, alpha and the costs" {
    plant a=1.25 b=1.03 size=m:1.1/l:1.3 --noise 0.002 >trials.csv
    run -0 perfexp analyze trials.csv --format json
    holds '.effects.b.verdict == "equivalent" and .order.best.sequence[0] == "size"'
    run -0 perfexp analyze trials.csv --baseline SIZE=M,a=on --margin 1% --alpha 0.01 --format json
    holds '.factors.size == {baseline: "m", target: "l"} and .effects.a.verdict == "worse"'
    holds '.effects.b.verdict == "better" and .alpha == 0.01'
    run -0 perfexp analyze trials.csv --better lower --format json
    holds '.effects.a.verdict == "worse" and .factors.size.target == "m"'
    run -0 perfexp analyze trials.csv --cost size=3 --format json
    holds '.order.best.sequence[0] == "a"'
}

@test "a wrong flag is refused with its cause and cure, before any output" {
    plant threads=1.25 b=1.1 >trials.csv
    local command message
    while IFS='|' read -r command message; do
        read -ra words <<<"$command"
        run -2 --separate-stderr perfexp "${words[@]}" trials.csv
        equals "$output" ""
        # shellcheck disable=SC2154 # bats sets it
        contains "$stderr" "$message"
    done <<'CASES'
analyze --baseline thread=on|unknown factor 'thread'; did you mean 'threads'?
analyze --baseline threads=maybe|threads has no level 'maybe'; its levels are off, on
analyze --baseline threads|must have the form FACTOR=LEVEL
analyze --cost b=2,threads=0|the cost of threads is '0'
analyze --cost b=nan|the cost of b is 'nan'
analyze --margin 5|such as 5%
analyze --margin -5%|such as 5%
analyze --alpha 95|such as 0.05
analyze --gate nothing|--gate: unknown factor 'nothing'; trials.csv has threads, b
orderings --order b,b|'b' comes twice
orderings --order b,x --format json|unknown factor 'x'
CASES
}

@test "a level cannot send commands to the terminal" {
    printf 'round,cc,rps\n1,off,10\n1,\033[2Jx,20\n2,off,11\n2,\033[2Jx,21\n' >trials.csv
    run -0 perfexp analyze trials.csv
    lacks "$output" $'\033'
    contains "$output" 'cc=\x1b[2Jx is better'
}

@test "orderings sets the declared, best, worst and given orders side by side" {
    plant a=1.1 b=1.5 c=1.25 a:c=1.12 --noise 0 >trials.csv
    run -0 perfexp orderings trials.csv --order c,a,b --order c --format json
    holds '[.orders[].name] == ["declared", "best", "worst", "c,a,b", "c"]'
    holds '.orders[1].sequence == ["b", "c", "a"] and .orders[4].sequence == ["c", "a", "b"]'
    holds '[.orders[3].steps[].gain.pct | round] == [25, 23, 50]'
    holds '[.orders[].steps[-1].value.value | round] | unique == [2310]'
    holds '[.credit.c.least_pct, .credit.c.most_pct | round] == [25, 40]'
    run -0 perfexp orderings trials.csv
    contains "$(said)" "c gives +25% first and +40% last"
    contains "$(said)" "declared best"
}

@test "compare exits 3 on a regression, 0 without one, and 2 with nothing to go by" {
    plant a=1.2 b=1.3 >before.csv
    plant b=1.3 a=1.2 --seed 2 >same.csv
    plant a=1.2 b=1.3 --base 900 >slower.csv
    plant a=1.2 b=1.3 --fail a >broken.csv
    plant a=1.2 b=1.3 --rounds 1 >once.csv
    plant x=1.2 >other.csv
    run -0 perfexp compare before.csv same.csv
    contains "$output" "The gate passed with proof"
    contains "$(said)" "leave out shifts from day to day"
    run -3 --separate-stderr perfexp compare before.csv slower.csv --format json
    holds '.regressed and (.values.mean.pct | round) == -10'
    run -0 perfexp compare before.csv slower.csv --margin 15%
    run -0 perfexp compare before.csv slower.csv --better lower
    contains "$output" "Improved: the baseline"
    run -3 perfexp compare before.csv broken.csv
    contains "$output" "a alone worked before, and now always fails"
    run -2 perfexp compare before.csv once.csv
    run -2 perfexp compare before.csv other.csv
}

@test "a pattern analyses each match and their geometric mean, in gates too" {
    plant zig=1.21 --metrics GET.rps,SET.rps:0,GET.p99_us:-1 --noise 0.002 >good.csv
    plant zig=1.21 --metrics GET.rps,SET.rps:-0.5,GET.p99_us:-1 --noise 0.002 >mixed.csv
    run -0 perfexp analyze good.csv --factors zig --metric '*.rps' --gate zig --format json
    holds '[.parts[].metric] == ["geometric mean", "GET.rps", "SET.rps"] and .geometric_mean'
    holds '[.parts[].effects.zig.pct | round | fabs] == [10, 21, 0]'
    run -3 perfexp analyze mixed.csv --factors zig --metric '*.rps' --gate zig
    contains "$output" "gate failed: for SET.rps, zig=on is worse than zig=off"
    run -3 perfexp compare good.csv mixed.csv --factors zig --metric '*.rps'
    contains "$(said)" "for SET.rps, the all-on cell is at -"
    run -0 perfexp analyze good.csv --factors zig --metric GET.rps,GET.p99_us --format json
    holds '[.parts[] | .better, .effects.zig.verdict] == ["higher", "better", "lower", "better"]'
}
