# Logging in as ssh would, against real sshds on loopback.
# shellcheck disable=SC2154 # `run` sets $stderr
load ../support/common
load ../support/sshd

PATH=$BUILD/tests:$PATH

teardown() {
    [[ -z ${agent:-} ]] || kill "$agent"
    sshd_stop_all
}

# log_in [KEYS]: to the host `a`, with more keys for its mapping.
log_in() {
    run --separate-stderr on_hosts "{server: {ssh: a${1:+, $1}}}" 'server:echo in'
}

gets_in() {
    log_in "$@"
    equals "$status $output $stderr" '0 in '
}

# is_refused PART [KEYS]
is_refused() {
    log_in "${@:2}"
    equals "$status" 1
    contains "$stderr" "cannot use 'server' (a): "
    contains "$stderr" "$1"
}

# only_key FILE OPTION...: makes a key, and lets no other in.
only_key() {
    ssh-keygen -q -N '' "${@:2}" -f "$1"
    cp "$1.pub" "$SSH_DIR/authorized_keys"
}

start_agent() {
    export SSH_AUTH_SOCK=$BATS_TEST_TMPDIR/agent
    ssh-agent -D -a "$SSH_AUTH_SOCK" >/dev/null 3>&- &
    agent=$!
    eventually test -S "$SSH_AUTH_SOCK"
}

# follow_cure TEXT: runs the command that follows TEXT in the last message, answering yes.
follow_cure() {
    local cure=${stderr##*"$1"}
    eval "${cure/ssh /ssh -o StrictHostKeyChecking=accept-new }"
}

@test "an alias gives the host, port, key and known hosts" {
    sshd_start a
    gets_in
}

@test "a test bed file gives them itself, with paths relative to it" {
    sshd_start a
    : >"$SSH_DIR/config"
    echo "server: {ssh: $(id -un)@127.0.0.1, port: $SSHD_PORT, identity: id, known_hosts: known_hosts}" >"$SSH_DIR/bed.yaml"
    run -0 on_hosts "$SSH_DIR/bed.yaml" 'server:echo in'
    equals "$output" in
}

@test "key files of every usual kind work, an RSA .pem too" {
    sshd_start a
    local kind number=0
    for kind in 'rsa -b 2048 -m PEM' 'rsa -b 2048 -m PKCS8' 'rsa -b 2048' ecdsa 'ecdsa -b 521' 'ecdsa -b 384 -m PEM' ed25519; do
        # shellcheck disable=SC2086
        only_key "key$((++number))" -t $kind
        rm "key$number.pub"
        gets_in "identity: key$number"
    done
}

@test "a .pem that was saved with CRLF line ends works" {
    sshd_start a
    only_key key.pem -t rsa -b 2048 -m PEM
    sed -i 's/$/\r/' key.pem
    gets_in 'identity: key.pem'
}

@test "keys in the agent work, RSA too, unless IdentitiesOnly excludes them" {
    sshd_start a
    start_agent
    local kind
    for kind in rsa ecdsa ed25519; do
        only_key $kind -t $kind
        ssh-add -q $kind
        gets_in
    done
    echo 'IdentitiesOnly yes' >>"$SSH_DIR/config"
    is_refused "$SSH_DIR/id was refused; name the right key"
    gets_in 'identity: ed25519.pub'
}

@test "a key with a passphrase is sent to the agent, and then works" {
    sshd_start a
    only_key key -t ed25519
    cp -p key unlocked
    ssh-keygen -q -p -P '' -N secret -f key
    is_refused "key needs its passphrase; give it to an agent: eval \"\$(ssh-agent)\" && ssh-add " 'identity: key'
    start_agent
    ssh-add -q unlocked
    gets_in 'identity: key'
}

@test "a key that is refused, missing or no key is named" {
    sshd_start a
    only_key other -t ed25519
    is_refused "cannot log in as '$(id -un)': $SSH_DIR/id was refused"
    contains "$stderr" 'ssh-copy-id a'
    is_refused "missing': No such file" 'identity: missing'
    echo 'PuTTY-User-Key-File-3: ssh-rsa' >key.ppk
    is_refused "key.ppk' is not an Ed25519, ECDSA or RSA key in OpenSSH's format or PEM" 'identity: key.ppk'
}

@test "a certificate and a FIDO key are named as what cannot be used" {
    sshd_start a
    only_key authority -t ed25519
    ssh-keygen -q -s authority -I me "$SSH_DIR/id.pub"
    is_refused 'id-cert.pub is a certificate, which perfexp cannot use'
    # Making a real one takes the device.
    {
        echo '-----BEGIN OPENSSH PRIVATE KEY-----'
        printf 'openssh-key-v1\0\0\0\0\4none\0\0\0\4none\0\0\0\0\0\0\0\1\0\0\0\36\0\0\0\32%s' \
            sk-ssh-ed25519@openssh.com | base64
        echo '-----END OPENSSH PRIVATE KEY-----'
    } >fido
    is_refused 'fido is a FIDO key, which perfexp cannot use' 'identity: fido'
}

@test "an agent with too many keys is told to name one" {
    sshd_start a 'MaxAuthTries 2'
    start_agent
    for key in 1 2 3; do
        only_key $key -t ed25519
        ssh-add -q $key
    done
    is_refused "the host then hung up, so name the right key with 'identity:'"
    gets_in 'identity: "3"'
}

@test "a host that wants a password, alone or after the key, says so" {
    sshd_start a 'PubkeyAuthentication no' 'PasswordAuthentication yes'
    is_refused "for 'password', and perfexp logs in with a key alone"
    sshd_stop a
    sed -i '1s/.*/AuthenticationMethods publickey,password/' "$SSH_DIR/a/sshd_config"
    sshd_restart a
    is_refused "for 'password', and perfexp logs in with a key alone"
}

@test "an unknown host key is refused whatever ssh_config says, and the cure works" {
    sshd_start a
    echo 'StrictHostKeyChecking no' >>"$SSH_DIR/config"
    is_refused "its host key is not in $PWD/my hosts" "known_hosts: $PWD/my hosts"
    contains "$stderr" "$(ssh-keygen -lf "$SSH_DIR/a/key.pub" | cut -d ' ' -f 2)"
    lacks "$(cat "$SSH_DIR/a/log")" Accepted
    follow_cure 'accept it with: '
    gets_in "known_hosts: $PWD/my hosts"
    is_refused "give this host 'known_hosts: FILE'" 'known_hosts: /dev/null'
}

@test "a changed host key is refused, and the cure works" {
    sshd_start a
    echo "[127.0.0.1]:$SSHD_PORT $(<"$SSH_DIR/id.pub")" >"$SSH_DIR/known_hosts"
    is_refused 'its host key has changed'
    follow_cure 'rebuilt, run: '
    gets_in
}

@test "known_hosts is read as ssh reads it" {
    ssh-keygen -q -N '' -t ecdsa -f second_key
    sshd_start a "HostKey $PWD/second_key"
    local key known=$SSH_DIR/known_hosts name="[127.0.0.1]:$SSHD_PORT"
    key=$(<"$SSH_DIR/a/key.pub")
    ssh-keygen -q -H -f "$known" >/dev/null 2>&1
    gets_in
    printf '%s\n' 'a broken line' "[127.0.0.*]:$SSHD_PORT $key" >"$known"
    gets_in
    echo "$name $(<second_key.pub)" >"$known"
    gets_in
    echo "127.0.0.1 $key" >"$known"
    is_refused 'its host key is not in'
    printf '%s\n' "$name $key" "@revoked * $key" >"$known"
    is_refused 'is revoked in'
    echo "@cert-authority * $(<"$SSH_DIR/id.pub")" >"$known"
    is_refused 'by a certificate, which libssh2 cannot check'
    follow_cure 'accept it with: '
    gets_in
    echo 'HostKeyAlias nickname' >>"$SSH_DIR/config"
    echo "nickname $key" >"$known"
    gets_in
}

@test "a host that is known only by its RSA key gets in, at once or after the cure" {
    ssh-keygen -q -N '' -t rsa -b 2048 -f rsa_key
    sshd_start a "HostKey $PWD/rsa_key"
    echo "[127.0.0.1]:$SSHD_PORT $(<rsa_key.pub)" >"$SSH_DIR/known_hosts"
    log_in
    if ((status != 0)); then # libssh2 1.10
        contains "$stderr" 'has only its ssh-rsa key'
        follow_cure 'other keys with: '
    fi
    gets_in
}

@test "ProxyJump goes through each hop, and a broken hop is quoted" {
    sshd_start first
    sshd_start second
    sshd_start a
    echo 'ProxyJump first,second' >>"$SSH_DIR/config"
    gets_in
    contains "$(cat "$SSH_DIR/first/log")" Accepted
    contains "$(cat "$SSH_DIR/second/log")" Accepted
    sshd_stop first
    is_refused 'the jump host or proxy said: '
    contains "$stderr" 'Connection refused'
}

@test "ProxyCommand is run with its tokens filled in" {
    sshd_start jump
    sshd_start a
    echo 'ProxyCommand ssh -W %h:%p jump' >>"$SSH_DIR/config"
    gets_in
    contains "$(cat "$SSH_DIR/jump/log")" Accepted
}

@test "a connection that breaks at any point of the login is named, and leaks nothing" {
    sshd_start a
    echo "ProxyCommand python3 $ROOT/tests/support/cut_relay.py %p" >>"$SSH_DIR/config"
    local pieces
    for ((pieces = 0; pieces < 100; pieces++)); do
        PIECES=$pieces log_in
        ((status != 0)) || break
        equals "$status" 1
        contains "$stderr" "'server'"
    done
    ((pieces > 5 && pieces < 100))
}

@test "a closed port is named" {
    sshd_start a
    sshd_stop a
    is_refused "cannot connect to 127.0.0.1 port $SSHD_PORT: Connection refused"
}

@test "a host with no algorithm in common is told which to allow" {
    sshd_start a 'MACs umac-64@openssh.com' 'Ciphers aes128-ctr'
    is_refused 'shares no algorithm with libssh2'
}

@test "what login scripts print is no script's output" {
    sshd_start a "ForceCommand echo Welcome to 42; echo warning >&2; eval \"\$SSH_ORIGINAL_COMMAND\""
    gets_in
}

@test "an account that gives no shell is quoted" {
    sshd_start a 'ForceCommand echo Please login as the user admin; exit 142'
    is_refused 'gave no shell (status 142: Please login as the user admin)'
}

@test "bash serves as sh too" {
    sshd_start a
    ln -s "$(command -v bash)" "$SSH_DIR/a/bin/sh"
    # shellcheck disable=SC2016
    run -1 on_hosts '{server: {ssh: a}}' 'server:kept=${BASH_VERSION:+bash}' 'server:echo $kept' 'server:if ('
    contains "$output" $'bash\n'
    contains "$output" 'syntax error'
}

@test "scripts, floods and uploads get through a host that keeps changing its keys" {
    sshd_start a 'RekeyLimit 16K'
    local size steps=() copy
    copy=$SSH_DIR/a/home/.local/state/perfexp/$(hostname)/upload
    for size in 0 15000 17000 40000 3000000; do
        head -c $size /dev/urandom >"file$size"
        steps+=("upload file$size" "server:cat $copy >&2; cmp $copy $PWD/file$size && echo same")
    done
    # libssh2 1.10 leaks its copy of the host key at each exchange.
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 run -0 on_hosts '{server: {ssh: a}}' "${steps[@]}"
    equals "${lines[*]}" 'same same same same same'
}

@test "a host that freezes is lost, not waited for" {
    sshd_start a
    # shellcheck disable=SC2016
    DEADLINE=0.5 run -1 on_hosts '{server: {ssh: a}}' 'server:kill -s STOP $PPID'
    contains "$output" "lost the connection to 'server' (a): no answer in "
}

@test "Ctrl-C ends the script on the host" {
    sshd_start a
    on_hosts '{server: {ssh: a}}' "server:sleep 1000 & echo \$! >$PWD/pid; wait" 3>&- &
    eventually test -s pid
    kill -s TERM $!
    wait $! || status=$?
    equals "$status" 130
    lacks "$(ps -o stat= -p "$(<pid)")" S
}
