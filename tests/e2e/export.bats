#!/usr/bin/env bats
load ../support/common
load ../support/writeup

# Three rounds of exactly 100, 125, 200 and 280, the second 2% faster and the third 2% slower.
by_hand() {
    printf '%s\n' round,a,b,rps 1,off,off,100 1,on,off,125 1,off,on,200 1,on,on,280 \
        2,off,off,102 2,on,off,127.5 2,off,on,204 2,on,on,285.6 \
        3,off,off,98 3,on,off,122.5 3,off,on,196 3,on,on,274.4 >hand.csv
}

# rows ARGUMENT... FILTER: the rows of a JSON table through jq, with numbers rounded to six places.
rows() {
    perfexp export "${@:1:$#-1}" --format json |
        jq -c ".rows | ${!#} | walk(if type == \"number\" then . * 1e6 | round / 1e6 else . end)"
}

@test "tables give the numbers that were worked by hand" {
    by_hand
    equals "$(rows hand.csv --table ladder 'map([.change, .gain_pct, .total_pct])')" \
        '[["baseline",null,null],["a",25,25],["b",124,180]]'
    equals "$(rows hand.csv --table ladder --order b,a 'map(.gain_pct)')" '[null,100,40]'
    equals "$(rows hand.csv --table credit 'map([.first_pct, .last_pct, .gap_pct])')" '[[25,40,12],[100,124,12]]'
    equals "$(rows hand.csv --table pairs 'map([.expected_pct, .observed_pct, .interaction_pct, .verdict])')" \
        '[[150,180,12,"synergy"]]'
    equals "$(rows hand.csv --table cells '.[3] | [.cell, .trials, .median, .min, .max]')" '["a=on,b=on",3,280,274.4,285.6]'
    equals "$(rows hand.csv --table orderings 'map(select(.order == "best") | .change)')" '["baseline","b","a"]'
    equals "$(rows hand.csv --table ladder --scale linear 'map(.gain)')" '[null,25,155]'
}

@test "a table for people has intervals, the sample, and marks for what was not measured" {
    sample failed ladder
    run -0 perfexp export failed.csv --table ladder --format markdown
    contains "$output" '| 1 | all-vcpus | 279,000 (272,000 to 285,000) | +24% (+21 to +27) |'
    contains "$output" '314,000† !'
    contains "$output" '95% intervals from 71 trials in 5 rounds, not counting 9 that failed.'
    contains "$output" '† Predicted in part'
    run -0 perfexp export ladder.csv --table effects
    contains "$output" '‡ Assumes that the changes do not interact'
}

@test "a ladder has latency beside throughput, each in its own direction" {
    sample four
    run -0 perfexp export four.csv --table ladder --metric rps,p99_us --order best
    contains "$output" 'Higher is better, except for p99_us.'
    equals "$(rows four.csv --table ladder --metric rps,p99_us '.[1] | [."rps:gain_pct" > 0, ."p99_us:gain_pct" < 0]')" '[true,true]'
}

@test "the metrics table has a row for each test and a column for each flavour" {
    sample flavours
    run -0 perfexp export flavours.csv --metric '*.rps' --table metrics --format markdown
    contains "$output" '| Metric | Better | Baseline (package) | container | optimised | zig-cc | mimalloc |'
    equals "$(grep -c '\.rps | higher' <<<"$output")" 20
    equals "$(rows flavours.csv --metric '*.rps' --table metrics length)" 84
}

@test "every table comes in every format, and every chart is well-formed SVG" {
    local elsewhere='why|curve|load-curve|shapes' # why.bats and budget.bats have data for these
    needs xmllint
    sample_run
    for name in $(choices table | xargs -n 1 | grep -vxE "$elsewhere"); do
        perfexp export --table "$name" -o table.json
        jq -e '.rows | length > 0' table.json
        perfexp export --table "$name" | grep -q -e '---'
    done
    for extension in md csv tex html adoc org; do
        perfexp export --table orderings -o "table.$extension"
        grep -q firewall "table.$extension"
    done
    equals "$(cksum table.* | cut -d' ' -f1 | sort -u | wc -l)" 7
    for name in $(choices chart | xargs -n 1 | grep -vxE "$elsewhere"); do
        perfexp export --chart "$name" -o chart.svg
        xmllint --noout chart.svg
    done
}

@test "levels come back intact from Markdown, HTML, CSV and JSON, and never as markup or a formula" {
    needs cmark-gfm xmllint
    sample hostile
    for format in markdown html csv json; do
        perfexp export hostile.csv --table cells --format "$format" -o "$format"
    done
    gfm markdown >rendered
    readback html rendered level
    readback html html level
    readback csv csv level
    readback json json level
    grep -q ',-[0-9]' csv
    lacks "$(cat csv)" "'-5"
    perfexp export hostile.csv --chart effects | xmllint --noout -
}

@test "the trials, as CSV, read back to the same analysis" {
    sample failed hostile flavours
    same() {
        perfexp export "$@" --table trials --format csv -o again.csv
        diff <(perfexp analyze "$@" --format json | jq -S "$numbers") \
            <(perfexp analyze again.csv "${again[@]}" --format json | jq -S "$numbers")
    }
    numbers='{metric, method, trials, failed, factors, baseline, total, effects, pairs, shapley, order}'
    again=()
    same failed.csv
    same hostile.csv
    same failed.csv --baseline reno=on
    again=(--metric '*.rps')
    same flavours.csv --metric '*.rps'
}

@test "a stored run gives its setup, evidence, failures and latency histograms" {
    sample_run
    equals "$(rows --table setup 'map(select(.item == "kernel"))')" '[{"subject":"server","item":"kernel","value":"6.1.0-made-up"}]'
    equals "$(rows --table evidence length)" 222
    run -0 perfexp export --table evidence --format markdown
    contains "$output" '| server | sysctl.tuned | on | on | applied | 40 | 80 | tuned=on |'
    contains "$output" '| server.reported.requests |  | 1,000 to 5,015 | observed | 60 | 60 | all |'
    equals "$(rows --table failures 'map([.trials, (.cause | startswith("a|b =1+1"))])')" '[[1,true]]'
    run -0 perfexp export --chart latency --cell recommended
    contains "$output" "tuned=on"
    run -0 perfexp export --chart latency --cell baseline --cell tuned=on
    contains "$output" "all requests of each cell's trials together"
    contains "$output" '>5 ms<'
    contains "$output" '>99.99%<'
}

@test "profiles are compared in CPU time per request, and inlining is no change" {
    sample_run
    equals "$(rows --table functions '.[:3] | map([.function, .before_us, .after_us, .own_change_us])')" \
        '[["(all)",6.5,4.5,null],["nf_hook_slow",2,0,-0.5],["nft_do_chain",1.5,0,-1.5]]'
    equals "$(rows --table functions 'map(select(.function == "inlined"))')" '[]'
    equals "$(rows --table functions --cell baseline '.[1] | [.function, .total_us, .own_us]')" '["ip_output",5,3]'
    equals "$(rows --table mechanism --pair tuned,firewall '.[1] | [.function, .expected_us, .both_us, .departure_us]')" \
        '["nf_hook_slow",-2,0,2]'
    run -0 perfexp export --chart flame-diff
    contains "$output" 'nf_hook_slow (gone)'
    lacks "$output" 'parse (gone)'
}

@test "stacks are exported for speedscope, and folded" {
    sample_run
    perfexp export --chart flame -o stacks.json
    equals "$(jq -c '.shared.frames as $frames | .profiles[0] | [.unit, (.weights | add), [$frames[.samples[-1][]].name]]' stacks.json)" \
        '["microseconds",6.5,["httpd","main","send","ip_output","nf_hook_slow","nft_do_chain"]]'
    run -0 perfexp export --chart flame --format folded --cell tuned=on
    contains "$output" 'httpd;main;send;ip_output_[k] 3000000'
}

@test "a bad request is refused with its cause, and leaves the output file as it was" {
    sample four no-factors
    sample_run
    echo precious >out
    refused() {
        run -2 perfexp export "${@:2}" -o out
        contains "$output" "$1"
    }
    refused 'give one of --table, --chart and --config' four.csv
    refused 'did you mean --chart?' four.csv --table ladder --format svg
    refused 'give --format svg' four.csv --chart ladder --format csv
    refused '--table effects takes no --order' four.csv --table effects --order o3
    refused 'o4' four.csv --table ladder --order o4
    refused "there is no pair 'o3,o3'" four.csv --chart interaction --pair o3,o3
    refused 'there are no factors' no-factors.csv --chart effects
    refused 'four.csv has no profiles' four.csv --chart flame
    refused "did you mean 'tuned=on'?" --chart flame --cell tuned=onn
    refused 'perfexp profile MATRIX --cell' --chart flame --cell tuned=on,fast=on
    equals "$(cat out)" precious
}

@test "a failed write leaves the old file, and the source is never overwritten" {
    sample four
    echo precious >out.csv
    run -1 bash -c "trap '' XFSZ; ulimit -f 1; perfexp export four.csv --table trials -o out.csv"
    contains "$output" "cannot write 'out.csv'"
    equals "$(cat out.csv*)" precious
    run -1 bash -c 'perfexp export four.csv --table trials >/dev/full'
    run -2 perfexp export four.csv --table cells -o ./four.csv
    contains "$output" 'would be overwritten'
}
