#!/usr/bin/env bats
# The README, the tutorial and the guides, followed as they are written. tests/slow/guides.bats has the longer ones.
load ../support/common
load ../support/manual
load ../support/sshd

teardown() {
    sshd_stop_all
}

brief=(--set rounds=2 --set load.warmup=0 --set load.duration=50ms --set load.timeout=20s)

# They share the lab's cache, so that the builds of other tests serve them too.
start_hosts() {
    local host
    sshd_start_network web loader
    mkdir -p "$XDG_CACHE_HOME/perfexp/lab"
    for host in web loader; do
        mkdir "$SSH_DIR/$host/home/.cache" && ln -s "$XDG_CACHE_HOME/perfexp/lab" "$SSH_DIR/$host/home/.cache/perfexp"
    done
}

@test "the README's matrix runs on two hosts" {
    start_hosts
    shorten "${brief[@]}"
    follow README.md in_network
    [[ -s report.html ]]
}

@test "the tutorial, and publish a result" {
    needs sshd
    unshare --user --net --map-root-user true || skip "namespaces are denied here"
    shorten "${brief[@]}"
    follow docs/tutorial.md
    follow docs/guides/publish.md
    contains "$(<run.html)" "Both hosts shared one machine."
    lacks "$(cat first.html run.html post/* setup.md trials.csv)" "$PWD"
    equals "$(perfexp analyze trials.csv --format json | jq '.total.pct * 1000 | round')" \
        "$(perfexp analyze --format json | jq '.total.pct * 1000 | round')"
}

@test "find the best order from a spreadsheet" {
    cp "$ROOT"/docs/guides/five-changes.csv .
    follow docs/guides/order-from-a-spreadsheet.md
}

@test "tune an nginx on two hosts, and take the result to production" {
    needs nginx
    start_hosts
    follow docs/guides/tune-nginx.md in_network
    follow docs/guides/go-to-production.md in_network
}

@test "take 25 knobs to a recommendation" {
    cp "$ROOT"/docs/guides/many-knobs.{yaml,awk} .
    follow docs/guides/many-knobs.md
    perfexp analyze 1 --format json |
        jq -e '.recommended.cell | .keepalive == "on" and .nodelay == "on" and .batching == "off"'
}

@test "gate a pull request" {
    needs git make
    commit() {
        # shellcheck disable=SC2016
        printf '#!/bin/sh\necho "METRIC time_ms $((%d + $$ %% 7))"\n' "$1" >bench.sh
        git add --all && git -c user.name=test -c user.email=test@localhost commit --quiet --message "$1 ms"
    }
    git init --quiet --initial-branch=main
    printf 'bench:\n\tinstall bench.sh bench\n' >Makefile
    commit 400
    git checkout --quiet -b slower
    commit 800
    follow docs/guides/gate-a-pull-request.md
}

@test "a page fails if a command does, or if it shows what is not so" {
    echo 'rounds: 5' >m.yaml
    # shellcheck disable=SC2016 # Markdown, and a script
    follows() {
        printf '```%s\n%b\n```\n```console\n$ true\n```\n' "$1" "$2" >page.md
        bash -ec 'source "$ROOT/tests/support/manual.bash"; ROOT=.; follow page.md'
    }
    run -0 follows console '$ echo "a (1.5) b"\na (1.5) ...'
    run -1 follows console '$ echo "a (125) b"\na (1.5) ...'
    run -1 follows console '$ echo "a b"\na'
    run -1 follows console '$ false | cat'
    run -0 follows yaml 'rounds: 5'
    run -1 follows yaml 'rounds: 6'
}

@test "some test follows each of those pages, and runs each command that following leaves out" {
    local page command
    for page in "$ROOT"/{README.md,docs/tutorial.md,docs/guides/*.md}; do
        page=${page#"$ROOT/"}
        contains "$(cat "$ROOT"/tests/{e2e,slow}/guides.bats)" "follow $page"
        while read -r command; do
            grep -q -- "${command// / .*}" "$ROOT"/tests/slow/*.bats || { echo "no test runs: $command" && return 1; }
        done < <(commands_of "$page")
    done
}

@test "every link leads to a page and a heading, and the README leads to every page" {
    cd "$ROOT"
    run -0 python3 - README.md docs/*.md docs/guides/*.md <<'END'
import os, re, sys
pages = {page: open(page).read() for page in sys.argv[1:]}
for page, text in pages.items():
    if page != "README.md" and f"({page})" not in pages["README.md"]:
        print("the README lacks", page)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = os.path.normpath(os.path.join(os.path.dirname(page), path)) if path else page
        headings = re.findall(r"^#+ (.*)", pages.get(target, ""), re.M)
        anchors = [""] + [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
        if not os.path.exists(target) or anchor not in anchors:
            print(page, "links to", path, anchor)
END
    equals "$output" ""
}

@test "every page that the source names is there" {
    cd "$ROOT"
    while read -r page; do
        [[ -f $page ]] || { echo "$page is named, and missing" && return 1; }
    done < <(grep -rhoE 'docs/[a-z/0-9-]+\.md' base bench cmd experiments remote scripts server store tests | sort -u)
}
