#!/usr/bin/env bats
# `setup` on a host over real SSH. Its package managers are stand-ins that keep their packages in a folder.
# shellcheck disable=SC2016
load ../support/common
load ../support/programs
load ../support/sshd

teardown() {
    sshd_stop_all
}

# host_with MANAGER QUERY: a host whose PATH has no other package manager, and which has the package `present`.
host_with() {
    mkdir bin installed
    touch installed/present
    cp -rs /usr/bin/. bin
    rm -f bin/{apt-get,dpkg-query,dnf,yum,rpm,pacman,sudo}
    printf '#!/bin/sh\nshift\nexec "$@"\n' >bin/sudo
    cat >"bin/$1" <<END
#!/bin/sh
for last; do :; done
case \$1 in
-W | -T | -q) [ "\$2" = update ] || [ "\$2" = -o ] || { [ -e "$PWD/installed/\$last" ] && echo install ok installed; exit; } ;;
esac
echo "\$*" >>"$PWD/calls"
[ "\$last" != unknown ] || { echo "no such package" >&2; exit 100; }
touch "$PWD/installed/\$last"
END
    chmod +x bin/sudo "bin/$1"
    [[ $1 == "$2" ]] || ln -s "$1" "bin/$2"
    sshd_start box "SetEnv HOME=$PWD PATH=$PWD/bin"
}

# with_setup SECTION
with_setup() {
    matrix <<END
testbed: {server: {ssh: box, address: 127.0.0.1}}
server: none
load: {command: echo METRIC rps 1}
setup: $1
END
}

# installs CALL: only the missing package is installed, and only once.
installs() {
    with_setup '{packages: {apt: [present, for-apt], dnf: [present, for-dnf], pacman: [present, for-pacman]}}'
    run -0 perfexp run m.yaml
    run -0 perfexp run m.yaml
    equals "$(grep -v update calls)" "$1"
}

@test "apt installs what is missing" {
    host_with apt-get dpkg-query
    installs "-q -o DPkg::Lock::Timeout=300 install -y --no-install-recommends for-apt"
    with_setup '{packages: [unknown]}'
    run -1 perfexp run m.yaml
    said "no such package"
}

@test "yum takes the list of dnf" {
    host_with yum rpm
    installs "install -y for-dnf"
}

@test "pacman installs what is missing" {
    host_with pacman pacman
    installs "-Sy --noconfirm --needed for-pacman"
}

@test "a command runs until it has succeeded once" {
    host_with dnf rpm
    with_setup "{commands: ['echo a >>log', 'echo b >>log; test -e allowed']}"
    run -1 perfexp run m.yaml
    said "the setup command 'echo b >>log; test -e allowed' on 'server' exited with status 1"
    touch allowed
    run -0 perfexp run m.yaml
    run -0 perfexp run m.yaml
    equals "$(xargs <log)" "a b b"
}

@test "a package's name is never an option or a command" {
    for name in '--purge' 'a;b' 'a b' 'sudo-'; do
        with_setup "{packages: ['$name']}"
        refused "is not a package's name"
    done
}

@test "apt's lists are updated once their lock is free" {
    host_with apt-get dpkg-query
    sed -i '2i [ "$2" != update ] || [ -e ~/tried ] || { touch ~/tried; echo "E: Could not get lock" >&2; exit 100; }' bin/apt-get
    with_setup '{packages: [new]}'
    run -0 perfexp run m.yaml
    equals "$(head -n 1 calls)" '-q update'
}

@test "check gives the cure of the host's own distribution, and no --without that would not help" {
    host_with dnf rpm
    rm -f bin/cc bin/h2load
    matrix <<END
testbed: {server: {ssh: box, address: 127.0.0.1}}
factors: {fast: {build: {cflags: [-O3]}}}
END
    run -1 perfexp check m.yaml
    said 'install it there with: sudo dnf install gcc glibc-devel'
    lacks "$output" --without
    matrix <<END
testbed: {server: {ssh: box, address: 127.0.0.1}}
server: {command: sleep 9, ready: {command: 'true'}}
load: {tool: h2load}
END
    run -1 perfexp check m.yaml
    said 'sudo dnf install nghttp2, or name that in setup_client.packages'
}

@test "a study that init wrote for bare hosts installs the compiler, and only with that consent" {
    host_with dnf rpm
    rm -f bin/cc
    perfexp init firewalls --server box -o m.yaml
    run -1 perfexp check m.yaml --without firewall --set "server.port=$(free_port)"
    equals "$(sort -u calls)" 'install -y gcc glibc-devel'
    rm calls
    sed -i '/allow: .install/d' m.yaml
    run -1 perfexp check m.yaml --without firewall --set "server.port=$(free_port)"
    said 'sudo dnf install gcc glibc-devel'
    [[ ! -e calls ]]
}

# bare_host PLATFORM: a host of that name with dnf, which has no package and can get none.
bare_host() {
    sshd_prepare
    local layer=$SSH_DIR/$1/root
    mkdir -p "$layer/etc" "$layer/usr/bin"
    echo "PLATFORM_ID=\"platform:$1\"" >"$layer/etc/os-release"
    : >"$layer/usr/bin/apt-get"
    printf '#!/bin/sh\necho "asked to $*" >&2\nexit 1\n' >"$layer/usr/bin/dnf"
    chmod +x "$layer/usr/bin/dnf"
    ln -s false "$layer/usr/bin/rpm"
    sshd_start_login "$1" 'tester ALL=(ALL) NOPASSWD: ALL'
}

@test "Rocky Linux 9 and Amazon Linux 2023 are asked for packages by their own names" {
    bare_host el9
    perfexp init postgresql --server el9
    run -1 perfexp run matrix.yaml
    said 'asked to install -y postgresql postgresql-server postgresql-contrib'
    bare_host al2023
    sed -i 's|postgresql-server,|& redis,|' matrix.yaml
    run -1 perfexp run matrix.yaml --testbed '{server: {ssh: al2023}}'
    said 'asked to install -y postgresql15 postgresql15-server redis6 postgresql15-contrib'
}
