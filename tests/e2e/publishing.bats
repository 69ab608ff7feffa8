#!/usr/bin/env bats
# What a report of a real run tells its reader, and what --public keeps from them.
# shellcheck disable=SC2016 # commands in a matrix are for the hosts' shells
load ../support/common
load ../support/programs

# commands FILE.md N: the Nth block of shell.
commands() {
    awk -v wanted="$2" '/^```/ { inside = $0 == "```sh" && ++seen == wanted; next } inside' "$1"
}

@test "the report's commands measure it anew, and write it again" {
    matrix <<'END'
env: {N: 100}
load: {command: 'sleep 0.1; echo METRIC rps $((N + ROUND)); echo METRIC p99_us $((900 - N + ROUND))'}
server: {command: 'while :; do :; done', ready: {command: "true"}}
factors: {more: {env: {N: 200}}}
END
    local flags=(m.yaml --set rounds=2 --set "about=it's mine" --db 'my runs.db')
    perfexp run "${flags[@]}"
    perfexp profile "${flags[@]}" --cell more=on --repeats 2
    perfexp report --db 'my runs.db' --metric p99_us --margin 1% -o first.md
    cp first.md kept.md
    mkdir elsewhere && cp m.yaml elsewhere
    (cd elsewhere && commands ../kept.md 1 | sh -e)
    equals "$(grep '^#\|^\*\*' elsewhere/first.md)" "$(grep '^#\|^\*\*' kept.md)"
    contains "$(cat elsewhere/first.md)" 'The costliest functions'
    equals "$(commands elsewhere/first.md 1)" "$(commands kept.md 1)"
    perfexp run "${flags[@]}" --set rounds=1 --set env.N=7 # which is now the latest
    rm first.md
    commands kept.md 2 | sh -e
    cmp first.md kept.md
}

@test "a firewall that was removed is read back, and evidence names its cells" {
    needs nft
    matrix <<'END'
load: {command: 'echo METRIC rps 1'}
server: {command: exec sleep 600, ready: {command: "true"}, verify: 'date +%N'}
tune: {nftables: {wall: 'chain input { type filter hook input priority 0; }'}}
factors: {open: {tune: {nftables: {wall: !unset }}}}
END
    perfexp run m.yaml --set rounds=4
    run -0 perfexp export --table evidence --format markdown
    [[ $output =~ 'nftables.wall | loaded | 1 chain'[^$'\n']*'| open=off |' ]]
    [[ $output =~ 'nftables.wall (not set) |  | absent | observed'[^$'\n']*'| open=on |' ]]
    equals "$(grep -c 'server.verify.* to .*| 8 | 8 | all |' <<<"$output")" 1
}

@test "--public leaves out names, addresses, paths, boot ids and the kernel's command line" {
    mkdir -p 'alice work'
    cat >'alice work/m.yaml' <<'END'
name: m
# At work: testbed: {server: {ssh: carol@tank7, address: db.corp.example, identity: ~/.ssh/id_tank}}
# Or: testbed: {server: {ssh: db}}
# tank7 is fd00:1::7 or 192.0.2.7; ask carol. Build with -I/opt/acme/include and conf/acme.h.
env: {WHERE: /srv/acme/one, SOURCE: "https://git.acme.test/x.git"}
server: {command: exec sleep 600, ready: {command: "true"},
         verify: {boot: cat /proc/sys/kernel/random/boot_id, args: cat /proc/cmdline, at: 'echo "$SERVER_ADDR $FILES_DIR"'}}
load: {command: 'echo METRIC rps $ROUND; [ "$WHERE$ROUND" != /srv/acme/two2 ] || ls "$WHERE" "$TRIAL_DIR/no"'}
factors: {where: {set: env.WHERE, values: [/srv/acme/one, /srv/acme/two]}}
rounds: 2
END
    run -1 perfexp run "$PWD/alice work/m.yaml" --db "$PWD/alice work/r.db" --label 'on tank7'
    local private=(alice carol tank 'ssh: db' acme corp.example fd00: 192.0.2 10.0.0. "$PWD" "$(cat /proc/cmdline)"
        "$(cat /proc/sys/kernel/random/boot_id)") word
    perfexp report "$PWD/alice work/r.db" -o private.html
    mkdir out
    perfexp report "$PWD/alice work/r.db" --public -o "$PWD/out/r.html"
    perfexp report "$PWD/alice work/r.db" --public -o "$PWD/out/r.md"
    for word in setup evidence trials failures; do
        perfexp export "$PWD/alice work/r.db" --public --table $word -o out/$word.csv
    done
    for word in "${private[@]}"; do
        grep -qF -- "$word" private.html
        equals "$(grep -rF -- "$word" out)" ''
    done
    equals "$(commands out/r.md 2)" 'perfexp report r.db:1 --public -o r.md'
    contains "$(cat out/setup.csv)" "$(uname -r)"
    contains "$(cat out/evidence.csv)" 'cat /proc/sys/kernel/random/boot_id,ID-1'
    equals "$(perfexp export "$PWD/alice work/r.db" --public --table cells --format json | jq -c '[.rows[].mean]')" \
        "$(perfexp export "$PWD/alice work/r.db" --table cells --format json | jq -c '[.rows[].mean]')"
}
