# shellcheck shell=bash
# For suites that make tables, charts and reports.
export PYTHONDONTWRITEBYTECODE=1

# sample NAME...: writes NAME.csv for each of the made-up experiments in samples.py.
sample() {
    local name
    for name; do
        python3 "$ROOT/tests/support/writeup/samples.py" "$name" >"$name.csv"
    done
}

# Writes perfexp.db; tests/programs/sample_run.c says what is in it.
# shellcheck disable=SC2120
sample_run() {
    "$BUILD/tests/sample_run" perfexp.db "$@"
}

# page NAME [FLAG...]: the report of a sample, as NAME.html.
page() {
    sample "$1"
    perfexp report "$1.csv" -o "$1.html" "${@:2}"
}

# readback FORMAT FILE COLUMN
readback() {
    python3 "$ROOT/tests/support/writeup/readback.py" "$@"
}

# drive CHECK ARGUMENT...
drive() {
    local python=python3 browser=chromium
    [[ ${TEST_BROWSER-} != firefox ]] || python=/usr/bin/python3 browser=firefox-esr # which sees Debian's modules
    needs "$browser"
    "$python" "$ROOT/tests/support/writeup/drive.py" "$@" 3>&-
}

# choices FLAG: what export allows for it.
choices() {
    perfexp export "--$1" '' 2>&1 | sed 's/.*choose from //; s/,//g'
}

# As GitHub renders it, raw HTML included.
gfm() {
    cmark-gfm --unsafe -e table -e strikethrough -e autolink -e footnotes "$@"
}
