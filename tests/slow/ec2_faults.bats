# Every call of a launch and of its removal is refused in turn, and perfexp is killed after each.
load ../support/common
load ../support/runs
load ../support/sshd
load ../support/ec2

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ec2_start
    ec2_matrix
    run -1 perfexp run m.yaml --yes
}

teardown() {
    ec2_stop
}

@test "whichever call is refused, nothing is left" {
    each_call 1 survives_refusal
}

@test "after a kill at any call, ec2 down leaves nothing" {
    each_call 1 survives_kill
}
