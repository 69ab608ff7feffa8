# EC2 test beds, against a fake. Without ec2_real_hosts a run launches, is refused its login, and cleans up.
load ../support/common
load ../support/runs
load ../support/sshd
load ../support/ec2

NO_LOGIN='a test build logs in only to a mock'

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ec2_start
    ec2_matrix
}

teardown() {
    ec2_stop
}

@test "a whole run goes through launched instances, stores what they were, and leaves nothing" {
    ec2_real_hosts
    ec2_matrix 'client_type: c7g.large' 'image: {owner: "1234", name: "debian-*"}'
    run -0 perfexp run m.yaml --yes
    each_once 1 2
    equals "$(sql "SELECT group_concat(value, ' ') FROM (SELECT value FROM facts WHERE name LIKE '%image'
                   OR (host = 'client' AND name LIKE 'zone%') ORDER BY name)")" 'ami-arm ami-new us-east-1a use1-az6'
    nothing_left
    echo "$output" >said
    run -1 grep -rlF -e our/secret -e our-session -e AKIDOURS .
}

@test "a service gets an instance like the server's" {
    ec2_real_hosts
    ec2_matrix 'client_type: c7g.large' 'image: {owner: "1234", name: "debian-*"}'
    echo "services: {db: {port: $(free_port)}}" >>m.yaml
    contains "$(perfexp plan m.yaml)" '2 c5n.xlarge servers and 1 c7g.large client'
    run -0 perfexp run m.yaml --yes
    each_once 1 2
    equals "$(sql "SELECT host, value FROM facts WHERE name = 'instance_type' ORDER BY 1" | xargs)" \
        'client|c7g.large db|c5n.xlarge server|c5n.xlarge'
    nothing_left
}

@test "plan shows the instance-hours, and nothing is launched without consent" {
    ec2_matrix 'count: 2' 'clients: 2' 'lifetime: 90m'
    run -0 perfexp plan m.yaml --format json
    equals "$(jq -c '.ec2 | [.instances, .most_instance_hours]' <<<"$output")" '[6,9]'
    printf '%s\n' 'name: timed' 'rounds: 4' 'load: {duration: 15m, warmup: 0}' 'testbed: m.yaml' >timed.yaml
    run -0 perfexp plan timed.yaml
    contains "$output" 'Instance-hours: about 3.0'
    local command
    for command in run check hold profile; do
        run -2 perfexp "$command" m.yaml </dev/null
        contains "$output" 'add --yes'
    done
    run -1 script -qec 'perfexp run m.yaml' /dev/null <<<n
    contains "$output" 'at most 9.0'
    contains "$output" 'nothing was launched'
    equals "$(<ec2/calls)" ''
    run -1 script -qec 'perfexp hold m.yaml' /dev/null <<<y
    contains "$output" "$NO_LOGIN"
    nothing_left
}

@test "mistakes are refused before anything is made" {
    local option mistake
    while IFS='|' read -r option mistake; do
        ec2_matrix "$option"
        run -2 perfexp run m.yaml --yes
        contains "$output" "$mistake"
    done <<'END'
region: example.invalid/|is not a region
zone:|give it 'zone' or 'subnet'
subnet: subnet-1|keep one of
zone: eu-west-1a|is not a zone of us-east-1
zone: us-east-1f|no default subnet in 'us-east-1f'
ssh_from: 192.0.2.7|is not a range
image: {name: debian-*}|owner
image: ami-none|no image 'ami-none'
client_type: c7g.large|no image 'ami-new' for arm64
server_type: c5n.huge|no instance type 'c5n.huge'
server_type: t3.micro|cannot be in a cluster placement group
END
    run -1 grep -v ^Describe ec2/calls
}

@test "a test build fails without the endpoint of a mock" {
    run -2 env -u AWS_ENDPOINT_URL_EC2 perfexp run m.yaml --yes
    contains "$output" 'reaches no cloud'
}

@test "keys come from a profile too, and a refused signature does not reveal them" {
    AWS_SECRET_ACCESS_KEY=wrong run -1 perfexp ec2 list --region us-east-1
    contains "$output" 'x-amz-security-token:***'
    lacks "$output" AKIDOURS
    unset AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY
    run -2 perfexp ec2 list --region us-east-1
    contains "$output" "no AWS keys for the profile 'default'"
    printf '\xef\xbb\xbf[a]\r\naws_access_key_id = AKIDOURS\r\n# no\r\naws_secret_access_key=our/secret+key \r\n' >credentials
    printf '[b]\naws_secret_access_key = wrong\n' >>credentials
    printf '[profile c]\naws_access_key_id=AKIDOURS\naws_secret_access_key=our/secret+key\n' >config
    run -0 perfexp ec2 list --region us-east-1 --profile c
    AWS_PROFILE=a strand
    run -0 perfexp ec2 down
    nothing_left
}

@test "throttling, and a lost or cut reply to any call, make nothing twice" {
    local action fault list
    for fault in throttle lose cut; do
        list=()
        for action in {Import,Delete}KeyPair AuthorizeSecurityGroupIngress {Run,Terminate}Instances \
            Describe{Subnets,Images,Instances} {Create,Delete}{Security,Placement}Group; do
            list+=("$action:1 $fault" "$action:2 $fault" "$action:3 $fault")
        done
        faults "${list[@]}"
        run -1 perfexp run m.yaml --yes
        contains "$output" "$NO_LOGIN"
        equals "$(calls TerminateInstances)" 5 # two instances, and three tries again
        nothing_left
    done
}

@test "a launch that half fails is undone" {
    ec2_matrix 'client_type: c7g.large' 'image: {owner: "1234", name: "debian-*"}'
    faults 'RunInstances:4 full'
    run -1 perfexp run m.yaml --yes --keep
    contains "$output" 'InsufficientInstanceCapacity'
    equals "$(calls TerminateInstances)" 1
    nothing_left
    faults 'RunInstances:4 stillborn'
    run -1 perfexp run m.yaml --yes
    contains "$output" 'is terminated: Client.VolumeLimitExceeded'
    nothing_left
}

# These two leave out calls that repeat an earlier look. tests/slow/ec2_faults.bats tries every one.
@test "whichever call fails, nothing is left" {
    run -1 perfexp run m.yaml --yes
    # shellcheck disable=SC2016
    each_call '!/^Describe/ || !seen[$0]++' survives_refusal
}

@test "after a kill at any call that changes something, ec2 down leaves nothing" {
    run -1 perfexp run m.yaml --yes
    each_call '!/^Describe/' survives_kill
}

@test "Ctrl-C during a launch removes it, and ec2 down spares it until then" {
    faults 'DescribeInstances:1 hang'
    start run m.yaml --yes
    eventually test -e ec2/hung
    run -0 perfexp ec2 down
    contains "$output" 'in use'
    equals "$(instances)" 2
    kill -INT "$PID"
    finish
    equals "$status" 130
    nothing_left
}

@test "instances that cannot be removed are reported, and stay on record" {
    faults 'TerminateInstances deny'
    run -1 perfexp run m.yaml --yes
    contains "$output" "may still be running, until their deadline; run 'perfexp ec2 down'"
    faults
    run -2 perfexp run m.yaml </dev/null
    contains "$output" 'was left behind'
    AWS_ACCESS_KEY_ID=AKIDOTHER AWS_SECRET_ACCESS_KEY=other-secret run -1 perfexp ec2 down
    contains "$output" "may be another account's"
    run -0 perfexp ec2 list --format json
    equals "$(jq -r '[.resources[] | select(.use == "left behind") | .kind] | join(" ")' <<<"$output")" \
        'instance instance key-pair placement-group security-group'
    run -0 perfexp ec2 down
    nothing_left
}

@test "another's launch is removed only by name, and ours without its record" {
    XDG_STATE_HOME=$PWD/theirs strand
    local theirs
    theirs=$(basename theirs/perfexp/ec2/????????????????)
    strand
    rm -r state/perfexp/ec2/????????????????
    run -0 perfexp ec2 list --region us-east-1
    run -0 perfexp ec2 down --region us-east-1
    contains "$output" 'not ours'
    equals "$(instances)" 2
    run -2 perfexp ec2 down "$theirs"
    run -0 perfexp ec2 down "$theirs" --region us-east-1
    nothing_left
}

@test "kept instances serve the next command, unless their deadline is near" {
    ec2_real_hosts
    ec2_matrix 'count: 2'
    run -0 perfexp run m.yaml --yes --keep
    contains "$output" 'are kept, and billed'
    equals "$(instances)" 4
    faults
    run -0 perfexp check m.yaml --yes
    contains "$output" 'using the kept instances'
    equals "$(calls RunInstances) $(instances)" '0 2'
    printf %s $(($(date +%s) + 60)) >"$(echo state/perfexp/ec2/*/deadline)"
    echo 'exit 3' >>ec2/bin/systemctl
    run -1 perfexp run m.yaml --yes --keep
    contains "$output" 'replacing the kept instances: their deadline is near'
    contains "$output" 'has not armed its deadline'
    nothing_left
}

@test "an instance powers itself off at its deadline, however late it boots" {
    ec2_matrix 'lifetime: 2h'
    local before=$EPOCHSECONDS deadline
    run -1 perfexp run m.yaml --yes
    deadline=$(sed -n '1s/^etc=\/etc deadline=//p' ec2/bootcmd)
    ((deadline >= before + 7200 && deadline <= EPOCHSECONDS + 7201))
    # Its PATH holds only these, so nothing can reach this machine's systemd.
    mkdir -p bin etc/systemd/system
    ln -s "$(command -v cat)" bin/cat
    printf '#!/bin/sh\necho "$*" >>log\n' >bin/systemctl
    printf '#!/bin/sh\ncat now\n' >bin/date
    # shellcheck disable=SC2016
    printf '#!/bin/sh\necho "sleep $1" >>log; echo $(($(cat now) + $1)) >now\n' >bin/sleep
    chmod +x bin/{systemctl,date,sleep}
    sed "1s|^etc=/etc|etc=$PWD/etc|" ec2/bootcmd | PATH=$PWD/bin /bin/sh
    contains "$(<log)" 'enable perfexp-deadline.service'
    contains "$(<etc/systemd/system/perfexp-deadline.service)" "ExecStart=/bin/sh $PWD/etc/perfexp-deadline"
    rm log
    echo $((deadline - 500)) >now
    PATH=$PWD/bin /bin/sh etc/perfexp-deadline
    echo $((deadline + 9)) >now
    PATH=$PWD/bin /bin/sh etc/perfexp-deadline
    equals "$(<log)" $'sleep 500\npoweroff\npoweroff'
}

@test "a resumed run keeps its image, though its name now matches a newer one" {
    ec2_real_hosts
    ec2_matrix 'image: {owner: "1234", name: "debian-*"}'
    touch ec2/unreleased
    run -0 perfexp run m.yaml --yes
    rm ec2/unreleased
    run -0 perfexp run m.yaml --yes --set rounds=3
    contains "$output" 'Extending run 1'
    equals "$(sql "SELECT DISTINCT value FROM facts WHERE name LIKE '%image'")" ami-mid
}

@test "a first boot that cannot be waited for is an error" {
    ec2_real_hosts
    printf '#!/bin/sh\necho "PermissionError: /run/cloud-init/cloud.cfg" >&2\nexit 1\n' >ec2/bin/cloud-init
    run -1 perfexp run m.yaml --yes
    contains "$output" 'cannot wait for the first boot'
    nothing_left
}

@test "a launched instance gets the compiler that perfexp's own programs need" {
    ec2_real_hosts
    cp -rsn /usr/bin/. ec2/bin
    rm ec2/bin/cc ec2/bin/apt-get
    printf '#!/bin/sh\necho "$*" >>%q\n' "$PWD/installs" >ec2/bin/apt-get
    chmod +x ec2/bin/apt-get
    sed -i "s|:$HOST_PATH||" ec2/sshd
    sed -i '/^server: none/d' m.yaml
    run -1 perfexp check m.yaml --yes
    contains "$(<installs)" 'install -y --no-install-recommends gcc libc6-dev'
}
