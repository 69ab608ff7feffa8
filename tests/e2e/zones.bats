# The zone look-up, on hosts whose DMI files and metadata service are stand-ins.
load ../support/common
load ../support/runs
load ../support/sshd

BED='server: {ssh: a}, client: {ssh: b}'

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs curl python3
    sshd_start_network a b
    mkdir service "$SSH_DIR"/{a,b}/home/dmi
    in_network python3 "$ROOT/tests/support/fake_metadata.py" 10.9.0.1 service >service/log 2>&1 3>&- &
    SERVICE=$!
    eventually test -s service/port
    PERFEXP_TEST_METADATA=http://10.9.0.1:$(<service/port)
    export PERFEXP_TEST_DMI=dmi PERFEXP_TEST_METADATA
    matrix 'server: none' 'rounds: 1' <<<"load: {command: 'echo METRIC rps 1'}"
}

teardown() {
    [[ -z ${SERVICE:-} ]] || kill "$SERVICE"
    sshd_stop_all
}

# cloud DMI_FILE TEXT SERVER_PLACE CLIENT_PLACE
cloud() {
    rm -f "$SSH_DIR"/{a,b}/home/dmi/*
    echo "$2" | tee "$SSH_DIR"/{a,b}/home/dmi/"$1" >/dev/null
    echo "$3" >service/10.9.0.2
    echo "$4" >service/10.9.0.3
}

facts() {
    sql "SELECT group_concat(value, ' ') FROM (SELECT value FROM facts WHERE host = '$1'
         AND name IN ('instance_type', 'zone', 'zone_id') ORDER BY name)"
}

@test "hosts in two zones of any cloud are refused with both names" {
    cloud sys_vendor 'Amazon EC2' 'us-east-1a use1-az6' 'us-east-1a use1-az2'
    run -2 in_network perfexp run m.yaml --testbed "{$BED}"
    contains "$output" "'server' is in zone 'us-east-1a' (use1-az6) and 'client' in zone 'us-east-1a' (use1-az2)"
    cloud product_name 'Google Compute Engine' 'us-west1-a -' 'us-west1-b -'
    run -2 in_network perfexp check m.yaml --testbed "{$BED}"
    contains "$output" "'server' is in zone 'us-west1-a' and 'client' in zone 'us-west1-b'"
    cloud chassis_asset_tag 7783-7084-3265-9085-8269-3286-77 '1 eastus' ' westus'
    run -2 in_network perfexp check m.yaml --testbed "{$BED}"
    contains "$output" "'server' is in zone 'eastus-1' and 'client' in region 'westus'"
    run -0 in_network perfexp run m.yaml --testbed "{$BED, allow: [cross-zone]}"
    contains "$output" 'so the numbers include the network between them'
    equals "$(facts server)" 'Standard_F4s_v2 eastus-1'
}

@test "one zone under two names is one zone, and what the cloud says is stored" {
    cloud bios_version 4.11.amazon 'us-east-1a use1-az6' 'us-east-1c use1-az6'
    run -0 in_network perfexp run m.yaml --testbed '{server: {ssh: a, zone: mars}, client: {ssh: b}}'
    contains "$output" "but EC2 says 'us-east-1a'"
    equals "$(facts server)" 'c5n.xlarge us-east-1a use1-az6'
    equals "$(facts client)" 'c5n.xlarge us-east-1c use1-az6'
}

@test "a host on no cloud asks nothing, and a zone that is not revealed is unknown" {
    cloud sys_vendor 'Amazon EC2' '<html> -' 'us-east-1a use1-az6'
    echo 'Dell Inc.' >"$SSH_DIR/b/home/dmi/sys_vendor"
    run -0 in_network perfexp run m.yaml --testbed "{$BED}"
    contains "$output" "zone of 'server' on EC2 is unknown"
    equals "$(facts server) $(facts client)" 'unknown unknown'
    lacks "$(<service/requests)" 10.9.0.3
}

@test "a loopback host is never asked" {
    sshd_start here
    mkdir "$SSH_DIR/here/home/dmi"
    echo 'Amazon EC2' >"$SSH_DIR/here/home/dmi/sys_vendor"
    PERFEXP_TEST_METADATA=http://127.0.0.1:$(free_port)
    run -0 perfexp run m.yaml --testbed '{server: {ssh: here}}'
    lacks "$output" zone
    lacks "$(facts server)" unknown
}
