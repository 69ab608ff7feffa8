#!/usr/bin/env bats
load ../support/common
load ../support/writeup

@test "the explorer follows the mouse and the keyboard, with the numbers of orderings" {
    page four --alpha 0.2
    drive explorer four.html
}

@test "the explorer keeps to the matrix's constraints, in each context" {
    sample_run
    perfexp report
    drive constraints report.html
}

@test "flame graphs zoom and search, in the page and in a file of their own" {
    sample_run
    perfexp export --chart flame --cell baseline -o flame.svg
    drive flames flame.svg
    perfexp report
    drive flames report.html
}

@test "a row or a mark leads to its cell's trials and readings" {
    sample_run
    perfexp report
    drive tracing report.html
    page sweep --metric rps
    equals "$(awk '/<figure/ { name = $0 } /<svg.*class="chart"/ { charts[name] } /data-cells|data-trial/ { traced[name] }
        END { for (name in charts) if (!(name in traced)) print name }' sweep.html)" ''
}

@test "the page opens with the answer, and shows commands as code" {
    page ladder
    drive reading ladder.html 'Use all-vcpus'
    perfexp report ladder.csv -o ladder.md
    equals "$(sed -n '3p; 5,9{/^!/p}' ladder.md | cut -c -5 | xargs)" '**Use ![The'
    run -1 grep -F '\`' ladder.md
}

@test "where a limit rules out every gain, the answer says so, and its picture is the trade-off" {
    printf '%s\n' round,a,rps,p99_us {1,2,3},off,100,50 1,on,200,900 2,on,201,900 3,on,202,900 >limited.csv
    perfexp report limited.csv --metric rps --limits p99_us=100 -o limited.md
    contains "$(head -n 9 limited.md)" 'improve rps within the limits'
    contains "$(head -n 9 limited.md)" 'at most 100 (it has 50)'
    contains "$(grep -m 1 '^!' limited.md)" '(limited-tradeoff.svg)'
    equals "$(grep -c 'tradeoff.svg' limited.md)" 1
}

@test "the answer's picture gives the answer's gain and interval" {
    local round level answer
    echo round,a,b,rps >picked.csv
    for round in 1 2 3 4 5; do
        for level in 0 1 2 3; do
            echo "$round,l$level,off,$((1000 + 200 * level + (round * round * (level + 3)) % 47))"
            echo "$round,l$level,on,$((1500 + 300 * level + (round * round * (level + 5)) % 59))"
        done
    done >>picked.csv
    perfexp report picked.csv --metric rps -o two.md
    answer=$(grep -m 1 -o '+[0-9.]*% (.*)' two.md)
    contains "$(cat two-recommended.svg)" ">$answer<"
    grep -v ',on,' picked.csv | cut -d , -f 1,2,4 >one.csv
    perfexp report one.csv --metric rps -o one.md
    answer=$(grep -m 1 -o '(+.* to +.*)' one.md | tr -d '()')
    contains "$(cat one-adds.svg)" ">$answer<"
}

@test "the first picture is of a context in which something is recommended" {
    sample_run
    sqlite3 perfexp.db "DELETE FROM trials WHERE cell IN (SELECT id FROM cells WHERE name LIKE '%=on%=64')"
    perfexp report -o run.md
    contains "$(grep -m 1 '^!' run.md)" 'at clients=256'
}

@test "nothing holds only question marks, a wide range gets a log axis, and an average says that it is one" {
    page ladder
    lacks "$(cat ladder.html)" 'data-chart="pairs"'
    contains "$(cat ladder.html)" 'cannot tell enough for “How each pair interacts'
    page steep
    contains "$(cat steep.html)" 'rps (on a log scale)'
    contains "$(perfexp export steep.csv --chart trials)" 'rps, on a log scale'
    contains "$(perfexp export steep.csv --chart interaction)" '>×10<'
    contains "$(perfexp export steep.csv --table metrics)" 'The average effect of each change on each metric'
    lacks "$(cat steep.html)" 'change from the baseline'
}

@test "stacks that lack their callers are aligned, and the costliest functions are listed" {
    sample_run unwalked
    run -0 perfexp export --chart flame-diff
    contains "$output" 'The stacks of firewall=on,tuned=on lack their callers'
    contains "$output" 'ip_output (-88%)'
    lacks "$output" '(new)'
    lacks "$output" '>main'
    perfexp report
    contains "$(cat report.html)" 'The costliest functions, in µs per request: baseline'
}

@test "an inlined caller is aligned in a short profile too, and work that went is still gone" {
    sample_run sparse
    run -0 perfexp export --chart flame-diff
    contains "$output" 'tcp_sendmsg (-33%)'
    contains "$output" 'log (gone)'
    lacks "$output" '>inlined'
}

@test "the latency chart draws what there is" {
    printf '%s\n' a,b,rps,p99_us off,off,9, off,off,8, on,off,, on,off,, off,on,11,70 off,on,12,71 on,on,, on,on,, >one.csv
    contains "$(perfexp export one.csv --chart latency --cell baseline --cell b=on)" '>baseline (no data)<'
    contains "$(perfexp export one.csv --chart latency)" '>99%<'
    run -2 perfexp export one.csv --chart latency --cell a=on
    contains "$output" 'no trial of these cells worked'
    sample_run
    sqlite3 perfexp.db "UPDATE trials SET cause = 'refused' WHERE cell IN (SELECT id FROM cells WHERE name LIKE '%=64')"
    run -0 perfexp export --chart latency
    contains "$output" 'at clients=256'
    lacks "$output" 'at clients=64'
}

@test "a copy button gives what export does, on a double click too" {
    page two
    perfexp export two.csv --table ladder -o ladder.md
    drive copying two.html ladder.md
}

@test "levels stay text in the page, which also reads without JavaScript" {
    page hostile
    drive hostile hostile.html
    page two
    drive scriptless two.html
}

@test "no text is cut off or lies on another, on a desk or a phone" {
    page failed
    page hostile
    page one-round
    page steep
    sample_run
    perfexp report
    page flavours --metric '*.rps'
    page sweep --metric rps --limits p99_us=800
    drive layout ./*.html
}

@test "the sections come in order, from the findings to the matrix" {
    sample_run
    run -0 perfexp report -o run.html
    equals "$output" run.html
    equals "$(sed -n 's/^<h2 id="\([^"]*\)".*/\1/p' run.html | xargs)" \
        'findings try-another-order charts flame-graphs tables limits-and-curves cells-and-trials failures-and-warnings evidence to-reproduce-it'
    contains "$(cat run.html)" 'name: sample # &lt;/code&gt;&lt;/pre&gt;'
    contains "$(cat run.html)" 'perfexp run sample.yaml'
    contains "$(cat run.html)" 'Where firewall and tuned meet'
}

@test "failed cells, one round and no factors give a truthful page" {
    page failed
    contains "$(cat failed.html)" 'These numbers come with 9 failed trials'
    contains "$(cat failed.html)" '>always failed<'
    page all-failed
    contains "$(cat all-failed.html)" 'nothing to analyse'
    lacks "$(cat all-failed.html)" '<svg'
    page one-round
    contains "$(cat one-round.html)" '4 trials; no cell is repeated'
    lacks "$(cat one-round.html)" '95% intervals from'
    page no-factors
    contains "$(cat no-factors.html)" 'rps is 224,000'
    lacks "$(cat no-factors.html)" 'class="explorer"'
    run -1 grep -wiE 'nan|inf' ./*.html
}

@test "a Markdown report has its charts beside it, and keeps text as text" {
    needs cmark-gfm xmllint
    sample_run
    mkdir post
    perfexp report -o 'post/my run (1).md'
    gfm post/*.md >rendered.html
    equals "$(grep -c '<img' rendered.html)" "$(find post -name '*.svg' | wc -l)"
    contains "$(cat rendered.html)" '<img src="my%20run%20%281%29-ladder.svg"'
    xmllint --noout post/*.svg 'post/my run (1)-ladder.svg'
    contains "$(cat rendered.html)" 'a|b =1+1 &lt;b&gt;50%_&amp; &lt;/script&gt; ``` 优化<br>second line'
    contains "$(cat rendered.html)" '<code class="language-yaml">name: sample # &lt;/code&gt;&lt;/pre&gt; ```'
    lacks "$(cat rendered.html)" '</script>'
}

@test "if one file of a report cannot be written, none is replaced" {
    sample two
    echo precious | tee post.md >post-ladder.svg
    mkdir post-trials.svg
    run -1 perfexp report two.csv -o post.md
    contains "$output" "cannot write 'post-trials.svg'"
    equals "$(cat post.md post-ladder.svg | xargs)" 'precious precious'
    equals "$(echo post*)" 'post-ladder.svg post-trials.svg post.md'
    run -2 perfexp report two.csv -o post.pdf
    contains "$output" 'should end in .html or .md'
    run -2 perfexp report two.csv --order o4
    [[ ! -e report.html ]]
}
