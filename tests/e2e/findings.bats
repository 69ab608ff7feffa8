#!/usr/bin/env bats
# From a matrix, over SSH in the lab, to the findings. The load only prints a number whose truth is known.
load ../support/common
load ../support/findings

# matrix LINE...: vcpu gives +25% first and +40% last. Each trial is off by up to 1%, and each round drifts by 3%.
matrix() {
    cat >matrix.yaml <<'YAML'
name: planted
testbed: lab
server: none
load:
  command: |
    awk 'BEGIN {
      vcpu = ENVIRON["FACTOR_VCPU"] == "on"; irq = ENVIRON["FACTOR_IRQ"] == "on"; round = ENVIRON["ROUND"]
      gain = (vcpu ? 1.25 : 1) * (irq ? 1.3 : 1) * (vcpu && irq ? 1.12 : 1)
      if (ENVIRON["FACTOR_SIZE"] == "large") gain = 1 / gain
      noise = 1 + 0.01 * sin(round * (7 + 3 * vcpu + 11 * irq))
      print "METRIC rps", 1000 * gain * noise * (1 + 0.03 * round)
      print "METRIC GET.rps", 2000 * gain * noise
      print "METRIC SET.rps", 500 * noise
    }'
factors:
  vcpu: {env: {VCPU: all}}
YAML
    printf '%s\n' "$@" >>matrix.yaml
}

@test "a planted interaction is found at its size" {
    needs sshd
    matrix '  irq: {env: {IRQ: pinned}}'
    run -0 --separate-stderr perfexp run matrix.yaml
    contains "$(said)" "without irq. The two reinforce each other."
    run -0 perfexp analyze --format json
    holds '.method == "by_round" and .trials == 20 and .flags.drift'
    holds '.pairs["vcpu:irq"] | .verdict == "synergy" and .pct_lo < 12 and 12 < .pct_hi and (.pct - 12 | fabs) < 1'
    holds '[.first.vcpu.pct - 25, .last.vcpu.pct - 40 | fabs] | max < 1'

    run -0 perfexp analyze --metric '*.rps' --format json
    holds '[.parts[].pairs["vcpu:irq"].verdict] == ["synergy", "synergy", "independent"]'
    run -0 perfexp analyze --factors irq
    contains "$(said)" "--factors leaves out vcpu"
    run -0 perfexp compare 1 planted
    run -3 perfexp analyze --better lower --gate irq

    run -0 perfexp run matrix.yaml --set rounds=6
    run -0 perfexp analyze
    contains "$(said)" "24 trials"
    contains "$(said)" "extended"
}

@test "a matrix's contexts, constraints and costs reach the findings" {
    needs sshd
    matrix '  irq: {env: {IRQ: pinned}, requires: {vcpu: on}, cost: 2}' \
        '  size: {set: env.SIZE, values: [small, large], context: true}' 'rounds: 3'
    run -0 perfexp run matrix.yaml
    run -0 perfexp analyze --format json
    holds '[.parts[].context.size] == ["small", "large"] and [.parts[].total.pct > 0] == [true, false]'
    holds '.order.best.sequence == ["vcpu", "irq"] and .pairs["vcpu:irq"].ruled_out'
    holds '(.first.irq.pct - 45.6 | fabs) < 2 and (.order.best.score * 3 / 2 - .first.vcpu.est | fabs) < 1e-9'
    run -0 perfexp analyze
    contains "$(said)" "size=small: Use vcpu, then irq"
    contains "$(said)" "size=large: Keep the baseline"
    run -2 perfexp orderings --order irq,vcpu
    contains "$output" "forbids 'irq' at step 1"
}
