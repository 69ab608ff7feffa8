#!/usr/bin/env bats
# Each limit that the docs state is refused by name, however far the input goes past it, within a cap on memory and
# CPU time. The sanitizers reserve terabytes of addresses, so the cap on memory is their own.
load ../support/common

capped() {
    ASAN_OPTIONS=$ASAN_OPTIONS:quarantine_size_mb=4:hard_rss_limit_mb=${CAP_MB:-200} prlimit --cpu=20 perfexp "$@"
}

# refuses WORDS ARGUMENT...
refuses() {
    run -2 capped "${@:2}"
    contains "$output" "$1"
}

# refuses_matrix WORDS [LINE...] <REST
refuses_matrix() {
    { printf '%s\n' 'name: big' "${@:2}" && cat; } >m.yaml
    refuses "$1" plan m.yaml
}

# numbered FORMAT COUNT [SEPARATOR]
numbered() {
    seq -f "$1" -s "${3-$'\n'}" "$2"
}

@test "the cap on memory bites" {
    CAP_MB=5 run -99 capped analyze - --metric rps < <(sleep 3)
    contains "$output" 'hard rss limit exhausted'
}

@test "a matrix: its size, depth, nodes and text" {
    refuses 'limit of 1 MiB' plan /dev/zero
    refuses_matrix 'depth limit of 64' < <(printf '.a: ' && head -c 1000000 /dev/zero | tr '\0' '[')
    refuses_matrix 'limit of 100,000 nodes' '.a0: &a0 [x, x]' < <(
        for i in {1..50}; do echo ".a$i: &a$i [*a$((i - 1)), *a$((i - 1))]"; done
    )
    refuses_matrix 'limit of 16 MiB' ".a: &a $(numbered %g 90000 '')" <<<".b: [$(numbered '*a#%g' 90000 $'\n,' | tr -d '#0-9\n')]"
}

@test "a plan: its factors, levels, cells and orders" {
    refuses_matrix 'limit of 64' factors: < <(numbered ' f%g: {}' 30000)
    refuses_matrix 'limit of 65,535' <<<"factors: {f: {levels: [$(numbered %g 90000 ,)]}}"
    refuses_matrix 'limit of 1,048,576 cells' factors: < <(numbered ' f%g: {}' 64)
    refuses_matrix 'from 1 to 1,000,' 'design: {permutations: 1000000000}' factors: < <(numbered ' f%g: {}' 64)
}

@test "a test bed: its clients and its count" {
    refuses_matrix 'from 1 to 32,' <<<'testbed: {lab: {clients: 1000000000}}'
    refuses_matrix 'from 1 to 64,' <<<'testbed: {lab: {count: 1000000000}}'
    refuses_matrix 'from 1 to 8,' <<<'testbed: {vm: {clients: 1000000000}}'
    refuses_matrix 'from 1 to 16,' <<<'testbed: {vm: {count: 1000000000}}'
}

@test "a CSV file: its size, rows, row and columns" {
    truncate -s 100G huge.csv
    refuses 'limit of 1 GiB' analyze huge.csv --metric rps
    refuses 'limit of 4,000,000' analyze - --metric rps < <(echo a,rps && yes x,1 | head -n 20000000)
    refuses 'limit of 1 MiB' analyze - --metric rps < <(echo a,rps && yes x | tr -d '\n' | head -c 250M)
    refuses 'limit of 1 MiB' analyze - --metric rps < <(printf 'a,rps\n"' && yes x | head -c 250M)
    refuses 'limit of 2,000 columns' analyze - --metric rps < <(numbered c%g 100000 ,)
}

@test "a data set: its factors, levels and changes" {
    refuses 'the limit is 64' analyze - --metric rps < <(
        echo "$(numbered f%g 1900 ,),rps"
        for level in on off on off; do echo "$(numbered "$level#%g" 1900 , | tr -d '#0-9'),1"; done
    )
    refuses '65,534' analyze - --metric rps --factors a < <(echo a,rps && numbered x%g,1 900000)
    refuses '4,096 bytes' analyze - --metric rps --factors a < <(printf 'a,rps\nx,1\n%s,2\n' "$(numbered %g 9000 '')")
    refuses 'may have 2048' analyze - --metric rps --factors a < <(echo a,rps && numbered x%g,1 60000)
}
