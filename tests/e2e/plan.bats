# `plan` and `init`, with the real rows of every section.
load ../support/common

# field EXPRESSION: evaluates Python on the JSON in $output, which is p.
field() {
    python3 -c 'import json, sys; p = json.load(sys.stdin); print(eval(sys.argv[1]))' "$1" <<<"$output"
}

# switches COUNT: a matrix with so many factors.
switches() {
    printf 'name: t\nfactors:\n'
    for ((i = 0; i < $1; i++)); do
        echo "  f$i: {build: {cflags: [-DF$i]}}"
    done
}

@test "plan counts cells, trials, builds and time" {
    cat >m.yaml <<'EOF'
name: t
load: {warmup: 1s}
factors:
  o3: {build: {cflags: [-O3]}}
  window: {set: load.duration, values: [2s, 4s, 9s]}
exclude: [{o3: off, window: 9s}]
rounds: 3
EOF
    run -0 perfexp plan m.yaml --format json
    # The server twice, and the load generator. A round is (3 + 5) + (3 + 5 + 10) seconds.
    equals "$(field 'p["cells"], p["trials"], p["builds"], p["boots"], p["seconds"]')" "(5, 15, 3, 0, 78.0)"
    run -0 perfexp plan m.yaml --format json --set rounds=4 --without o3 --testbed lab --testbed lab
    equals "$(field 'p["cells"], p["trials"], p["seconds"], p["held"]')" "(2, 8, 16.0, ['o3=off'])"
    run -0 perfexp plan m.yaml --set rounds=auto
    contains "$output" "5 cells in up to 20 rounds, up to 100 trials"
}

@test "plan counts a boot for each group in each round, and one to go back" {
    cat >m.yaml <<'EOF'
name: t
testbed: vm
load: {warmup: 0, duration: 1s}
factors:
  a: {env: {A: 1}}
  pti: {tune: {kernel_args: {pti: off}}}
rounds: 3
EOF
    run -0 perfexp plan m.yaml --format json
    equals "$(field 'p["boots"], p["seconds"], [f["reboot"] for f in p["factors"]]')" "(7, 432.0, [False, True])"
}

@test "plan does not make up the time of a command" {
    echo '{name: t, server: none, load: {command: echo METRIC rps 1}}' >m.yaml
    run -0 perfexp plan m.yaml --format json
    equals "$(field 'p["cells"], p["builds"], p["seconds"]')" "(1, 0, None)"
}

@test "plan sets the designs side by side, and names the one that would answer more" {
    switches 9 >m.yaml
    run -0 perfexp plan m.yaml --set design=ladder --format json
    equals "$(field '[(d["design"], d["cells"], d["answers"]["pairs"]) for d in p["designs"]][:4]')" \
        "[('ladder', 10, 'unknown'), ('full', 512, 'measured'), ('one-at-a-time', 10, 'unknown'), ('first-and-last', 20, 'unknown')]"
    run -0 perfexp plan m.yaml --set design=ladder
    contains "$output" "which changes depend on the order, use \`design: first-and-last\` (20 cells)"
}

@test "plan promises effects and credit for more than 16 factors, but no order" {
    switches 17 >m.yaml
    run -0 perfexp plan m.yaml --set design=first-and-last
    contains "$output" "steps, effects, credit  pairs, order"
}

@test "plan takes a million cells, and refuses more" {
    switches 21 >m.yaml
    run -0 perfexp plan m.yaml --without f0 --format json
    equals "$(field 'p["cells"], p["trials"]')" "(1048576, 5242880)"
    run -2 perfexp plan m.yaml
    contains "$output" "limit of 1,048,576 cells"
}

@test "plan lists the cells, and shows the settings of one" {
    switches 2 >m.yaml
    run -0 perfexp plan m.yaml --cells --set design=ladder
    equals "$output" $'f0=off,f1=off\nf0=on,f1=off\nf0=on,f1=on'
    run -0 perfexp plan m.yaml --cells --format json
    equals "$(field 'len(p), p[1]')" "(4, 'f0=off,f1=on')"
    run -0 perfexp plan m.yaml --cell f1=on,f0=on
    equals "$(field 'p["build"]["cflags"]')" "['-DF0', '-DF1']"
    run -2 perfexp plan m.yaml --cell f2=on
    contains "$output" "no factor 'f2'"
}

@test "every mistake is reported at once on standard error, with exit status 2" {
    printf 'name: t\nload:\n    durtion: 1s\nrounds: few\n' >m.yaml
    run -2 --separate-stderr perfexp plan m.yaml
    equals "$output" ""
    # shellcheck disable=SC2154 # set by run
    equals "${stderr_lines[0]}" "m.yaml:3:5: unknown key 'durtion'; did you mean 'duration'?"
    contains "${stderr_lines[1]}" "m.yaml:4:9: 'rounds' must be"
    run -2 perfexp plan missing.yaml
    contains "$output" "cannot read 'missing.yaml'"
    run -2 perfexp plan /dev/zero
    contains "$output" "limit of 1 MiB"
}

@test "plan checks the cells against the test bed that is given" {
    echo '{name: t, factors: {a: {tune: {sysctl: {vm.swappiness: 1}}}}}' >m.yaml
    run -2 perfexp plan m.yaml
    contains "$output" "vm.swappiness"
    echo 'server: {ssh: 127.0.0.1, prot: 1}' >bed.yaml
    run -2 perfexp plan m.yaml --testbed bed.yaml --testbed bed.yaml
    contains "$output" "bed.yaml:1:26: unknown key 'prot'; did you mean 'port'?"
    echo 'server: {ssh: 127.0.0.1, port: 1}' >bed.yaml
    run -0 perfexp plan m.yaml --testbed bed.yaml
}

@test "plan accepts every study, on its own test bed and on given hosts" {
    run -0 perfexp init --list --format json
    equals "$(field 'all(s["about"] for s in p["studies"])')" True
    studies=$(field '" ".join(s["name"] for s in p["studies"])')
    contains "$studies" "http-1.2m"
    for study in $studies; do
        perfexp init "$study" -o "$study.yaml"
        perfexp plan "$study.yaml" >/dev/null
        perfexp init "$study" --server a --client b -o - | sed 's/allow: .install/&, reboot, insecure/' >hosts.yaml
        run -0 perfexp plan hosts.yaml --format json
        equals "$(field 'p["testbed"]')" hosts
    done
}

@test "the 1.2M study has nine rungs, and needs consent on real hosts" {
    perfexp init http-1.2m
    run -0 perfexp plan matrix.yaml --format json
    equals "$(field 'len(p["factors"]), p["cells"], p["answers"]["gap"], p["answers"]["steps"]')" \
        "(9, 26, 'measured', 'measured')"
    run -2 perfexp plan matrix.yaml --testbed '{server: {ssh: a}}'
    contains "$output" "reboot"
    contains "$output" "insecure"
}

@test "the published ladder gives its own gains, and no interaction" {
    run -0 --separate-stderr perfexp analyze "$ROOT/examples/http-1.2m.csv" --format json
    equals "$(field '[round(s["pct"]) for s in p["steps"].values()]')" "[55, 29, 11, 22, 38, 27, 6, 3, 4]"
    equals "$(field '{pair["verdict"] for pair in p["pairs"].values()}')" "{'unknown'}"
}

@test "init never overwrites a file, nor writes through a link" {
    echo mine >matrix.yaml
    run -2 perfexp init
    contains "$output" "already exists"
    equals "$(cat matrix.yaml)" mine
    ln -s elsewhere link.yaml
    run -2 perfexp init -o link.yaml
    [ ! -e elsewhere ]
}

@test "init writes hosts as they were typed" {
    perfexp init --server 'admin@[::1]' --client 'a"#b' --client c
    contains "$(cat matrix.yaml)" $'  server: {ssh: "admin@[::1]"}\n  clients:\n    - {ssh: "a\\"#b"}\n    - {ssh: "c"}\n'
    run -2 perfexp init --client c -o other.yaml
    contains "$output" "needs --server"
    run -2 perfexp init firewall -o other.yaml
    contains "$output" "did you mean 'firewalls'?"
    [ ! -e other.yaml ]
}

@test "the starter's commented factors work once uncommented" {
    perfexp init -o - | sed 's/^  # /  /' >m.yaml
    run -0 perfexp plan m.yaml --format json
    equals "$(field 'p["cells"]')" 64
}

@test "the matrix in the documentation is accepted" {
    awk '/^```$/ && on { exit } on; /^```yaml$/ { on = 1 }' "$ROOT/docs/matrix.md" >m.yaml
    run -0 perfexp plan m.yaml --format json
    equals "$(field 'p["name"], p["cells"]')" "('json-tuning', 12)"
}
