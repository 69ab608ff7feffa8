#!/usr/bin/env bats
# A service's `data`, and `verify` with a value to expect.
# shellcheck disable=SC2016 # commands in a matrix are for the hosts' shells
load ../support/common
load ../support/programs

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export XDG_CACHE_HOME=$PWD/cache
}

# serving KEYS: a matrix whose server only waits, with those keys and the rest from standard input.
serving() {
    { printf '%s\n' "load: {command: 'echo METRIC rps 1'}" 'server:' '  command: exec sleep 600' \
        '  ready: {command: "true"}' "  $1" && cat; } | matrix
}

@test "data is made once for each value of what it names, and every trial gets a fresh copy" {
    serving "data: '\"\$FILES_DIR/fill\"; echo >>$PWD/made'" <<'END'
  verify: {rows: 'cd "$DATA_DIR" && cat rows && echo changed >>rows'}
env: {ROWS: 1, CACHE: 1}
files:
  fill: {text: "#!/bin/sh\necho \"$ROWS $(env | grep -c '^CACH[E]=')\" >rows"}
  conf: {text: '${CACHE}', expand: [CACHE]}
factors: {rows: {env: {ROWS: 2}}, cache: {env: {CACHE: 2}}}
END
    perfexp run m.yaml --set rounds=2
    equals "$(observed server.verify.rows | xargs)" '1 0 2 0'
    equals "$(wc -l <made) $(observed server.data | grep -c '^a fresh')" '2 2'
    equals "$(stat -c %a cache/perfexp/lab/data)" 700
    perfexp run m.yaml --without rows --without cache
    equals "$(wc -l <made)" 2
    sed -i 's/>rows"/>rows #"/' m.yaml
    perfexp run m.yaml --without rows --without cache
    equals "$(wc -l <made)" 3
}

@test "data is made anew when its version or a local file changes, and belongs to the service's user" {
    echo one | tee version >rows.csv
    serving "data: {command: 'cp \"\$FILES_DIR\"/*.csv .; id -un >maker', version: 'cat $PWD/version'}" <<'END'
  user: {if_root: nobody}
  verify: 'cd "$DATA_DIR" && echo $(cat rows.csv maker) $(stat -c %U . maker)'
files: {rows.csv: rows.csv}
END
    local account=lab
    ((EUID != 0)) || account=nobody
    perfexp run m.yaml
    echo two >version
    perfexp run m.yaml
    echo three >rows.csv
    perfexp run m.yaml
    equals "$(observed server.data | wc -l)" 3
    equals "$(observed server.verify | xargs)" "one $account $account $account three $account $account $account"
    equals "$(find cache/perfexp/lab/data ! -uid "$EUID")" ''
}

@test "a trial's copy of the data is on the disk before its server starts" {
    needs filefrag
    head -c 1M /dev/zero >dirty
    filefrag -v dirty | grep -q delalloc || skip "this file system does not show what is yet to be written"
    serving "data: 'head -c 1M /dev/urandom >rows'" <<END
  verify: {command: '$(command -v filefrag) -v "\$DATA_DIR/rows" | grep -o "delalloc\\|extents\\? found" | cut -c -6', expect: extent}
END
    perfexp run m.yaml --set rounds=2
}

@test "data that is not whole is never kept" {
    serving "data: 'touch half; echo no room >&2; false; true'" </dev/null
    fails_with "server.data on 'server' exited with status 1: no room"
    serving "data: 'touch half; sleep 600 &'" </dev/null
    fails_with "left a program running"
    serving "data: 'touch half; sleep 600'" <<<'deadlines: {build: 300ms}'
    fails_with "raise deadlines.build"
    equals "$(find cache -name half)" ''
    serving "data: 'true'" <<<'env: {DATA_DIR: /srv}'
    refused "perfexp sets the variable 'DATA_DIR' itself"
}

@test "verify compares what a command prints with the value to expect" {
    serving 'verify:' <<'END'
    size: {command: echo 1GB, expect: '${SIZE}MB'}
    time: {command: echo 1s, expect: 1000ms}
    switch: {command: echo " true ", expect: "on"}
    text: {command: 'echo "a\$b"', expect: a$$b}
env: {SIZE: 1024}
END
    perfexp run m.yaml
    equals "$(query "select phase, wanted, observed, status from evidence where setting = 'server.verify.size'" | xargs)" \
        'server|1024MB|1GB|applied after|1024MB|1GB|applied'
    sed -i 's/SIZE: 1024/SIZE: 1000/' m.yaml
    fails_with "server.verify.size on 'server' printed '1GB', not '1000MB'"
    sed -i 's/{SIZE}/{SIZES}/' m.yaml
    refused "no variable 'SIZES' to expect; did you mean 'SIZE'?"
    serving 'verify: {command: echo 1.10, expect: "1.1"}' </dev/null
    fails_with "server.verify on 'server' printed '1.10', not '1.1'"
    serving "verify: {command: 'echo >>seen; wc -l <seen', expect: 1}" </dev/null
    fails_with "something changed the setting during the trial"
}
