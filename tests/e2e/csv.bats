load ../support/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cat >clean.csv <<'CSV'
round,cc,lto,rps,p99_us
1,gcc,off,1000.5,910
1,gcc,on,1100.25,820
1,-O3 =x,off,1210,730
1,-O3 =x,on,1500,640
2,gcc,off,1010,950
2,gcc,on,NA,NA
2,-O3 =x,off,1190.75,770
2,-O3 =x,on,1520,680
3,gcc,off,990,990
3,gcc,on,1120,801
3,-O3 =x,off,1200,712
3,-O3 =x,on,1490,623
CSV
}

numbers() {
    perfexp analyze "$@" --format json | jq -ce '{metric, better, scale, trials, failed, factors, effects, pairs, order}'
}

@test "a spreadsheet's own form, from a pipe, gives the clean file's analysis" {
    { printf '\xef\xbb\xbfResults;;;;\r\n\r\n' && sed 's/,/;/g; s/\./,/; s/rps/RPS/; s/NA/#DIV\/0!/; s/$/;\r/' clean.csv; } >saved.csv
    expected=$(numbers clean.csv)
    equals "$(numbers - <saved.csv)" "$expected"
    equals "$(jq -c '[.trials, .failed]' <<<"$expected")" "[11,1]"
}

@test "an imported run keeps its flags and its other metrics" {
    flags=(--baseline lto=on --cost cc=3 --scale linear --factors "lto,cc")
    run -0 perfexp import clean.csv --label by-hand "${flags[@]}"
    contains "$output" "12 trials (1 failed) with 2 factors and 2 metrics as run 1"
    expected=$(numbers clean.csv "${flags[@]}")
    equals "$(numbers by-hand)" "$expected"
    expected=$(numbers clean.csv --metric p99_us "${flags[@]}")
    equals "$(numbers clean --metric p99_us)" "$expected"
    equals "$(sqlite3 perfexp.db "SELECT cell FROM results WHERE value = 1500")" 'lto=on,cc=-O3 %3Dx'
}

@test "exported trials read back to the same analysis" {
    perfexp export clean.csv --baseline lto=on --table trials --format csv >trials.csv
    contains "$(<trials.csv)" "'-O3 =x"
    expected=$(numbers clean.csv --baseline lto=on)
    equals "$(numbers trials.csv)" "$expected"
}

@test "a file that is refused imports nothing" {
    echo '4,gcc,on,"1,234",5' >>clean.csv
    run -2 perfexp import clean.csv
    contains "$output" "clean.csv: row 14, column 4 (rps): '1,234' is ambiguous"
    [[ ! -e perfexp.db ]]
    run -0 perfexp import clean.csv --decimal point
    equals "$(sqlite3 perfexp.db "SELECT value FROM results WHERE round = 4 AND metric = 'rps'")" 1234.0
}

@test "an import that meets a fault at any step stores all or nothing" {
    head -3 clean.csv | cut -d, -f3,4 >small.csv
    for ((step = 1; ; step++)); do
        rm -f perfexp.db*
        PERFEXP_FAULT=store:$step run perfexp import small.csv
        ((status != 0)) || break
        equals "$status" 1
        contains "$output" "cannot write to 'perfexp.db'"
        equals "$(perfexp runs --format json 2>/dev/null | jq -c .runs)" "[]"
    done
    ((step > 20))
    equals "$(sqlite3 perfexp.db 'SELECT count(*) FROM results')" 2
}
