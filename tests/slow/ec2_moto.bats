# EC2 test beds against moto, a mock that others wrote from the same API. The fake stands in front of it, to replace
# the addresses that it invents.
load ../support/common
load ../support/runs
load ../support/sshd
load ../support/ec2

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    command -v moto_server >/dev/null || skip "moto_server is not installed; conda-forge's moto has it"
    MOTO_PORT=$(free_port)
    MOTO_ENABLE_KEYPAIR_VALIDATION=true MOTO_EC2_ENABLE_INSTANCE_TYPE_VALIDATION=true MOTO_ENABLE_AMI_VALIDATION=true \
        moto_server -H 127.0.0.1 -p "$MOTO_PORT" >moto.log 2>&1 3>&- &
    MOTO=$!
    eventually grep -q 'Running on' moto.log
    ec2_start "$MOTO_PORT"
    ec2_real_hosts
    ec2_matrix 'client_type: c5.large' 'image: {owner: amazon, name: "amzn2-ami-*"}'
}

teardown() {
    [[ -z ${MOTO:-} ]] || kill "$MOTO"
    ec2_stop
}

# ask_moto ACTION: past perfexp and the fake.
ask_moto() {
    curl -fsS --noproxy '*' --aws-sigv4 aws:amz:us-east-1:ec2 --user AKIDOURS:any -d "Action=$1&Version=2016-11-15" \
        "http://127.0.0.1:$MOTO_PORT/"
}

moto_is_clean() {
    local action all=
    for action in Instances KeyPairs SecurityGroups Volumes; do
        all+=$(ask_moto "Describe$action")
    done
    contains "$all" '<name>terminated<'
    lacks "$all" '<name>running<'
    lacks "$(ask_moto DescribeKeyPairs)$(ask_moto DescribeSecurityGroups)$(ask_moto DescribeVolumes)" perfexp
    nothing_left
}

@test "a run keeps its instances in moto, the next one uses and removes them, and ec2 down removes others" {
    run -0 perfexp run m.yaml --yes --keep
    each_once 1 2
    contains "$(ask_moto DescribeSecurityGroups)" '<cidrIp>192.0.2.7/32<'
    run -0 perfexp ec2 list # the fake hides its placement group from the first look
    run -0 perfexp ec2 list --format json
    equals "$(jq -r '[.resources[] | .instance_type // .kind] | sort | join(" ")' <<<"$output")" \
        'c5.large c5n.xlarge key-pair placement-group security-group'
    run -0 perfexp run m.yaml --yes
    contains "$output" 'using the kept instances'
    moto_is_clean
    run -0 perfexp check m.yaml --yes --keep
    run -0 perfexp ec2 down
    moto_is_clean
}
