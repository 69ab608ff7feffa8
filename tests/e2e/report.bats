#!/usr/bin/env bats
load ../support/common
load ../support/writeup

# page NAME [FLAG...]: the report of a sample, as NAME.html.
page() {
    sample "$1"
    perfexp report "$1.csv" -o "$1.html" "${@:2}"
}

@test "the explorer follows the mouse and the keyboard, with the numbers of orderings" {
    page four
    drive explorer four.html four.csv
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

@test "a copy button gives what export does" {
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
    page flavours --metric '*.rps'
    drive layout ./*.html
}

@test "the sections come in order, from the findings to the matrix" {
    sample_run
    run -0 perfexp report -o run.html
    equals "$output" run.html
    equals "$(sed -n 's/^<h2 id="\([^"]*\)".*/\1/p' run.html | xargs)" \
        'findings try-another-order charts flame-graphs tables limits-and-curves failures-and-warnings evidence to-reproduce-it'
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
