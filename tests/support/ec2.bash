# shellcheck shell=bash
# The fake EC2 of fake_ec2.py, in ./ec2. Load common, runs and sshd first.

# ec2_start [MOTO_PORT]: also leaves this shell with no way to the real one, and with no real keys.
ec2_start() {
    needs python3
    # Only a test build refuses every endpoint but loopback, and every address that a mock invents.
    grep -q PERFEXP_TEST_EC2_SSH_PORT "$(command -v perfexp)" || { echo 'perfexp is not a test build' && return 1; }
    unset "${!AWS_@}" no_proxy NO_PROXY
    mkdir ec2
    touch ec2/faults ec2/calls
    python3 -B "$ROOT/tests/support/fake_ec2.py" ec2 "$@" </dev/null >ec2/log 2>&1 3>&- &
    FAKE=$!
    disown
    eventually test -s ec2/port
    AWS_ENDPOINT_URL_EC2=http://127.0.0.1:$(<ec2/port)
    export AWS_ENDPOINT_URL_EC2 https_proxy=http://127.0.0.1:1 XDG_STATE_HOME=$PWD/state PERFEXP_TEST_EC2_PACE=0.001
    export AWS_ACCESS_KEY_ID=AKIDOURS AWS_SECRET_ACCESS_KEY=our/secret+key AWS_SESSION_TOKEN=our-session-token
    export AWS_SHARED_CREDENTIALS_FILE=$PWD/credentials AWS_CONFIG_FILE=$PWD/config
}

ec2_stop() {
    local family
    [[ -z ${PID:-} ]] || kill -KILL "$PID" 2>/dev/null || true
    [[ -n ${FAKE:-} ]] || return 0
    cat ec2/log
    mapfile -t family < <(family_of "$FAKE")
    kill -s KILL "${family[@]}" 2>/dev/null || true
}

# From now on instances are real sshds on loopback. They are this machine, so tune nothing through them. Their
# cloud-init, sudo and systemctl are stand-ins in ec2/bin.
ec2_real_hosts() {
    needs sshd
    [[ $(getent passwd "$EUID") == *sh ]] || skip "sshd lets no account in that has no shell"
    ((EUID != 0)) || mkdir -p /run/sshd
    mkdir ec2/bin
    printf '#!/bin/sh\n' >ec2/bin/systemctl
    printf '#!/bin/sh\necho status: done\n' >ec2/bin/cloud-init
    printf '#!/bin/sh\nshift\nexec "$@"\n' >ec2/bin/sudo
    chmod +x ec2/bin/*
    PERFEXP_TEST_EC2_SSH_PORT=$(free_port)
    export PERFEXP_TEST_EC2_SSH_PORT
    printf '%s\n' 'HostKey @HOST@/key' "ListenAddress @IP@:$PERFEXP_TEST_EC2_SSH_PORT" 'PidFile none' 'StrictModes no' \
        'AuthorizedKeysFile @HOST@/authorized_keys' 'PasswordAuthentication no' 'KbdInteractiveAuthentication no' \
        'PermitUserRC no' "SetEnv HOME=@HOST@/home CCACHE_DIR=$HOST_CCACHE PATH=$PWD/ec2/bin:$HOST_PATH" >ec2/sshd
}

# ec2_matrix [OPTION...]: writes m.yaml. An option such as 'count: 2' replaces the usual one, and 'zone:' removes it.
ec2_matrix() {
    local option key
    local -A options=([region]=us-east-1 [zone]=us-east-1a [server_type]=c5n.xlarge [image]=ami-new [disk_gb]=20
        [user]=$(id -un) [ssh_from]=192.0.2.7/32)
    for option; do
        options[${option%%:*}]=${option#*:}
    done
    {
        printf '%s\n' 'name: test' 'rounds: 2' 'server: none' "load: {command: 'echo METRIC rps 1'}" 'testbed:' '  ec2:'
        for key in "${!options[@]}"; do
            [[ -z ${options[$key]} ]] || echo "    $key: ${options[$key]}"
        done
    } >m.yaml
}

# faults [FAULT...]: as fake_ec2.py reads them, with calls counted from now.
faults() {
    : >ec2/calls
    : >ec2/faults
    (($# == 0)) || printf '%s\n' "$@" >ec2/faults
}

calls() {
    grep -cx "$1" ec2/calls || true
}

instances() {
    grep -c '^instance i-[0-9]' ec2/alive || true
}

# Nothing of perfexp's is left, in the cloud or on record, and all that is not perfexp's is.
nothing_left() {
    equals "$(<ec2/alive)" $'instance i-bystander\nkey-pair perfexp-bystander'
    equals "$(find state -mindepth 3 -not -name owner 2>/dev/null)" ''
}

# strand [WHEN]: leaves a launch behind, by killing perfexp once EC2 has carried out that call; by default, once it has
# instances.
strand() {
    faults "${1:-DescribeInstances} hang"
    start run m.yaml --yes
    eventually test -e ec2/hung
    kill -KILL "$PID"
    finish
    eventually test ! -e ec2/hung
    faults
}

# each_call AWK_CONDITION FUNCTION: gives the function each call so far whose action meets the condition, as ACTION:NTH.
# The last looks are left out, since their number depends on the clock.
each_call() {
    local call chosen
    mapfile -t chosen < <(tac ec2/calls | sed -n '/^Delete/,$p' | tac | awk "{ nth[\$0]++ } $1 { print \$0 \":\" nth[\$0] }")
    ((${#chosen[@]} >= 10))
    for call in "${chosen[@]}"; do
        echo "at $call"
        "$2" "$call"
    done
}

survives_refusal() {
    faults "$1 deny"
    run -1 perfexp run m.yaml --yes
    (($(calls "${1%:*}") >= ${1#*:}))
    nothing_left
}

survives_kill() {
    strand "$1"
    perfexp ec2 down
    nothing_left
}
