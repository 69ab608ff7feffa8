#!/usr/bin/env bats
# The browser's checks of e2e/report.bats, in Firefox.
load ../support/common
load ../support/writeup

export TEST_BROWSER=firefox

@test "the explorer and the copy buttons work in Firefox" {
    page four
    drive explorer four.html
    perfexp export four.csv --table ladder -o ladder.md
    drive copying four.html ladder.md
}

@test "cells are traced, and flame graphs zoom and search, in Firefox" {
    sample_run
    perfexp report
    drive tracing report.html
    drive constraints report.html
    drive flames report.html
}

@test "no text is cut off or lies on another in Firefox" {
    page failed
    page hostile
    page steep
    page flavours --metric '*.rps'
    sample_run
    perfexp report
    page sweep --metric rps --limits p99_us=800
    drive layout ./*.html
}
