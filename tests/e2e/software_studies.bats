#!/usr/bin/env bats
# The studies of other software that need no long build, shortened.
load ../support/common
load ../support/programs

@test "the study nginx runs with every setting off and on" {
    needs nginx
    perfexp init nginx
    run -0 perfexp run matrix.yaml --set 'setup.packages=[]' --set rounds=1 --set load.warmup=0 --set load.duration=50ms \
        --set load.timeout=30s --set design=ladder
    equals "$(metric rps | wc -l)" 5
}

@test "the study proxy runs nginx before a backend, with factors on both" {
    needs nginx
    perfexp init proxy
    run -0 perfexp run matrix.yaml --set 'setup.packages=[]' --set rounds=1 --set load.warmup=0 --set load.duration=300ms \
        --set load.timeout=30s --set design=ladder
    equals "$(metric rps | wc -l) $(metric backend_cpu_pct | wc -l)" '5 5'
    holds "$(metric backend_cpu_per_request_us | head -n 1) > 0"
    equals "$(query "select distinct host from evidence where setting like 'qdisc.%'")" backend
}

@test "the study command times sort" {
    perfexp init command
    run -0 perfexp run matrix.yaml --set rounds=1 --without memory --without whole-line
    holds "$(metric sort_ms | sort -g | head -n 1) > 0 && $(metric sort_ms | wc -l) == 2"
}

@test "the Redis studies plan their builds without fetching anything" {
    perfexp init redis-factorial
    run -0 perfexp plan matrix.yaml --format json
    equals "$(jq .cells <<<"$output")" 16
    rm matrix.yaml
    perfexp init redis-builds
    run -0 perfexp plan matrix.yaml --format json
    equals "$(jq .cells <<<"$output")" 5
}
