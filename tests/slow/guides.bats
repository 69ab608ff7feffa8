#!/usr/bin/env bats
# The tutorial, and the guides that take too long for tests/e2e/guides.bats, with their runs at full length.
load ../support/common
load ../support/manual

@test "the tutorial finds that pipelining pays" {
    needs sshd
    unshare --user --net --map-root-user true || skip "namespaces are denied here"
    follow docs/tutorial.md
    perfexp analyze --format json | jq -e '.recommended.cell.pipelining == "on"'
}

@test "tune a database" {
    needs sshd pgbench
    compgen -G '/usr/lib/postgresql/*/bin/postgres' >/dev/null || needs postgres
    follow docs/guides/tune-a-database.md
}

@test "why is it faster?" {
    needs sshd nginx perf
    ((EUID == 0)) || skip "counting system calls needs root"
    follow docs/guides/why-is-it-faster.md
    run -0 perfexp why --change buffer --format json
    jq -e '(.moved[] | select(.metric == "server_syscalls_per_request") | .difference.est + 1 | fabs < 0.2) and
        (.functions | length > 0)' <<<"$output"
}
