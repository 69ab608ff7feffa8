#!/usr/bin/env bats
# What to use, when each change pays, and why: on files whose truth is known.
load ../support/common
load ../support/findings

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$ROOT"/tests/fixtures/answers/*.csv .
}

@test "a run of the demo tells its true story in the first lines" {
    run -0 perfexp analyze demo.csv
    contains "$(lead)" "Use pipelining, then no-firewall, then o3: rps goes from 14,000 to 1,250,000, 89 times"
    contains "$(lead)" "o3 gives +96% (+70 to +126) with no-firewall and pipelining, and at most +9.4% otherwise."
    contains "$(lead)" "Each change saves a fixed time per request"
    contains "$(lead)" "41 of the 120 trials were client-bound"
    contains "$(said)" "Of the 71.2 µs per request, pipelining saves 64.9 µs, then no-firewall 4.79 µs"
    lacks "$output" "synergy"
    run -0 perfexp analyze demo.csv --format json
    holds '.conditions.o3[-1] | .when == {"no-firewall": ["on"], pipelining: ["on"]} and .comparisons == 1'
    holds '.groups == [["o3", "no-firewall", "pipelining"]] and .pairs["o3:pipelining"].in_group'
    holds '.account == "time-adds" and [.pairs[].explained_by] == ["time-adds", "time-adds", null]'
    holds '.flagged["client-bound"] | .trials == 41 and .doubted == ["o3", "no-firewall", "pipelining"]'
    run -0 perfexp export demo.csv --chart conditions
    contains "$output" ">×10<"
    run -0 perfexp export demo.csv --table pairs --format json
    holds '.rows[0] | [.a, .b] == ["no-firewall", "pipelining"]'
}

@test "a change that pays only with four others depends, and is recommended" {
    run -0 perfexp analyze diluted.csv --format json
    holds '.effects.e.verdict == "depends" and .recommended.cell.e == "1" and .account == "none"'
    holds '[.conditions.e[] | select(.gain.pct > 5)] | length == 1 and (.[0] | (.when | length) == 4 and
        .gain.pct_lo < 30 and 30 < .gain.pct_hi)'
    holds '[.conditions.e[].comparisons] | add == 16'
    run -0 perfexp analyze diluted.csv
    contains "$(lead)" "with all 4 other changes, and little otherwise. These five act together."
    run -0 perfexp export diluted.csv --table conditions --format csv
    contains "$output" "rps,e,with all 4 other changes,28."
    run -0 perfexp export diluted.csv --chart conditions
    contains "$output" "with all 4 other changes"
    perfexp report diluted.csv -o report.md
    contains "$(<report.md)" "When each change pays"
    [[ -s report-conditions.svg ]]
}

@test "gains that multiply have no conditions" {
    plant a=1.25 b=1.5 c=1.1 --noise 0.005 >trials.csv
    run -0 perfexp analyze trials.csv --format json
    holds '.account == "multiplies" and ([.conditions[] | length == 1 and .[0].when == {}] | all)'
    holds '.conditions.b[0] | .comparisons == 4 and (.gain.pct | round) == 50'
    contains "$(jq -r '.findings[].text' <<<"$output")" "The gains multiply"
}

@test "savings that add in time are named, with their sizes" {
    run -0 perfexp analyze additive.csv --format json
    holds '.account == "time-adds" and ([.pairs[] | .verdict == "synergy" and .explained_by == "time-adds"] | all)'
    holds '.savings | .unit == "us" and [.baseline, .changes[] | . * 10 | round] == [100, 30, 20, 15, 10]'
    run -0 perfexp analyze additive.csv
    contains "$(lead)" "a saves 2.99 µs, b 1.99 µs, c 1.51 µs and d 1.01 µs; 2.49 µs is left."
    sed '1s/rps/score/' additive.csv >unitless.csv
    run -0 perfexp analyze unitless.csv --metric score --format json
    holds '.savings | .unit == "share" and (.changes.a * 100 | round) == 30'
}

@test "gains that add in the metric's units are named" {
    awk 'BEGIN { srand(1); print "round,a,b,c,rps"; for (r = 1; r <= 5; r++) for (i = 0; i < 8; i++) {
        a = i % 2; b = int(i / 2) % 2; c = int(i / 4)
        print r "," a "," b "," c "," (100 + 90 * a + 60 * b + 40 * c) * (1 + 0.01 * rand()) } }' >trials.csv
    run -0 perfexp analyze trials.csv --format json
    holds '.account == "units-add" and .pairs["a:b"].verdict == "overlap"'
}

@test "a ceiling is named with its height, and the changes that it hides are kept" {
    run -0 perfexp analyze ceiling.csv --format json
    holds '.account == "ceiling" and (.ceiling / .baseline - 1.7 | fabs) < 0.05'
    holds '[.recommended.cell[]] == ["1", "1", "1", "1"]'
    contains "$(codes)" ceiling
}

@test "in a fraction, three changes that act together are not reported as a pair of two others" {
    run -0 perfexp analyze three-way.csv --format json
    holds '.pairs["d:e"] | .verdict == "undecided" and .lo < 0 and .hi > 0'
    run -0 perfexp analyze three-way.csv
    contains "$(said)" "only more cells would tell"
    lacks "$(said)" "longer trials"
    lacks "$output" "d and e reinforce"
}

@test "the recommendation holds no useless change, and none is made on noise" {
    run -0 perfexp analyze best-cell.csv --format json
    holds '.recommended | [.cell[] | select(. == "1")] == ["1"] and .gain.pct_lo < 20 and 20 < .gain.pct_hi'
    plant a=1 b=1 c=1 --noise 0.1 >noise.csv
    run -0 perfexp analyze noise.csv
    contains "${lines[0]}" "No change has yet been shown to improve rps."
    plant a=1.3 b=1.2 --rounds 1 --design ladder >once.csv
    run -0 perfexp analyze once.csv --format json
    holds '.recommended == null'
}

@test "the interval of the best of several levels allows for the picking" {
    plant size=s:1.2/m:1.2/l:1.2/xl:1.2 --noise 0.02 >trials.csv
    run -0 perfexp analyze trials.csv --format json
    # shellcheck disable=SC2016 # for jq
    holds '.effects["size=" + .recommended.cell.size] as $plain | .recommended.gain |
        (.est - $plain.est | fabs) < 1e-9 and .lo < $plain.lo - 0.005'
}

@test "failures that follow a change are named, and it is neither equivalent nor recommended" {
    run -0 perfexp analyze timeouts.csv --format json
    holds '.effects.c.verdict == "undecided" and .recommended.cell.c == "0"'
    holds '.findings[] | select(.code == "failures-follow-change") | .text | contains("trials with c failed")'
}

@test "a file that repeats one order gets a caution" {
    run -0 perfexp analyze fixed-order.csv --format json
    holds '.flags.fixed_order'
    contains "$(codes)" fixed-order
    run -0 perfexp analyze demo.csv --format json
    lacks "$(codes)" fixed-order
}

@test "two rounds find a pair from the residuals, unless their trials share boots" {
    plant a=1.25 b=1.1 c=1.04 d=1 a:b=1.12 --rounds 2 --noise 0.02 >trials.csv
    run -0 perfexp analyze trials.csv --format json
    holds '.method == "residuals" and .pairs["a:b"].verdict == "synergy" and (.flags.few_rounds | not)'
    run -0 perfexp export trials.csv --table setup
    contains "$(said)" "less the drift between rounds"
    { echo "$(head -1 trials.csv),trial:boot" && tail -n +2 trials.csv | sort -s -t, -k1,2 | awk -F, '{ print $0 "," $1 $2 }'; } >boots.csv
    run -0 perfexp analyze boots.csv --format json
    holds '.method == "by_round" and .flags.few_rounds'
    contains "$(codes)" few-rounds
}

@test "constraints are found in a file's cells, but not in a ladder or a fraction" {
    plant a=1.2 b=1.3 c=1.1 d=1.15 e=1.2 f=1.1 | grep -v '^.,on,on' >apart.csv
    run -0 perfexp analyze apart.csv --format json
    holds '.never_together == [{a: "on", b: "on"}] and (.recommended.cell | [.a, .b]) == ["off", "on"]'
    holds '.pairs["a:b"].ruled_out'
    contains "$(codes)" constraints-found
    plant a=1.2 b=1.3 c=1.1 d=1.15 e=1.2 f=1.1 --design ladder >ladder.csv
    for file in ladder.csv three-way.csv; do
        run -0 perfexp analyze "$file" --format json
        holds '.never_together == []'
    done
}

@test "a baseline that always failed gives way to one that works, but not under a gate" {
    plant a=1.2 b=1.3 | sed -E 's/^(.,off,[a-z]+),.*/\1,/' >trials.csv
    run -0 perfexp analyze trials.csv --format json
    holds '.factors.a.baseline == "on" and .effects.b.verdict == "better"'
    contains "$(codes)" baseline-moved
    run --separate-stderr perfexp analyze trials.csv --gate a --format json
    holds '.factors.a.baseline == "off"'
}

@test "every code that a finding can have is in the manual" {
    local code count=0
    while read -r code; do
        grep -q "\`$code\`" "$ROOT/docs/json.md" || { echo "$code is missing" && return 1; }
        count=$((count + 1))
    done < <(grep -rhoE '(X\([A-Z_]+, |_note\([a-z>*-]+, )"[a-z-]+"' "$ROOT"/{experiments,cmd} | cut -d'"' -f2 | sort -u)
    ((count > 50))
}
