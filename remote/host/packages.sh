# shellcheck shell=sh
# A host's package manager.

# Prints the manager's name, or nothing.
packages_manager() {
    for packages_each in apt-get dnf yum pacman; do
        if command -v "$packages_each" >/dev/null; then
            echo "${packages_each%-get}"
            break
        fi
    done
}

# packages_providing MANAGER PROGRAM: prints the packages that bring it.
packages_providing() {
    case $1:$2 in
    apt:cc) echo gcc libc6-dev ;;
    pacman:cc) echo gcc ;;
    *:cc) echo gcc glibc-devel ;;
    dnf:ip | yum:ip) echo iproute ;;
    dnf:tc | yum:tc) echo iproute-tc ;;
    *:ip | *:tc) echo iproute2 ;;
    apt:auditctl) echo auditd ;;
    *:auditctl) echo audit ;;
    apt:dhclient) echo isc-dhcp-client ;;
    dnf:dhclient) echo dhcp-client ;;
    dnf:ip*tables*) echo iptables-nft ;;
    *:ip*tables*) echo iptables ;;
    *:nft) echo nftables ;;
    *:modprobe) echo kmod ;;
    apt:openssl/ssl.h) echo libssl-dev ;;
    pacman:openssl/ssl.h) echo openssl ;;
    *:openssl/ssl.h) echo openssl-devel ;;
    apt:h2load) echo nghttp2-client ;;
    *:h2load) echo nghttp2 ;;
    dnf:pgbench | yum:pgbench) packages_local_name postgresql-contrib ;;
    *:pgbench) echo postgresql ;;
    apt:redis-benchmark) echo redis-tools ;;
    *:redis-benchmark) packages_local_name redis ;;
    *) echo "$2" ;;
    esac
}

# packages_local_name PACKAGE: Amazon Linux 2023 shares dnf's lists, but puts the release into some names.
packages_local_name() {
    case $(grep -sx 'PLATFORM_ID=.*' /etc/os-release):$1 in
    *:al2023\":redis) echo redis6 ;;
    *:al2023\":postgresql | *:al2023\":postgresql-*) echo "postgresql15${1#postgresql}" ;;
    *) printf '%s\n' "$1" ;;
    esac
}

# packages_lacking MANAGER PROGRAM...: prints the packages for those that are not there. A C header may be among them.
packages_lacking() (
    manager=$1
    shift
    for program; do
        command -v "$program" >/dev/null || [ -f "/usr/include/$program" ] || packages_providing "$manager" "$program"
    done
)

# packages_cure PROGRAM: prints what to do about its absence.
packages_cure() (
    manager=$(packages_manager)
    names=$(packages_providing "$manager" "$1")
    case $manager in
    '') echo "install $names" ;;
    pacman) echo "install it there with: sudo pacman -S $names" ;;
    *) echo "install it there with: sudo $manager install $names" ;;
    esac
)

# packages_missing MANAGER PACKAGE...: prints those that are not installed.
packages_missing() (
    manager=$1
    shift
    for package; do
        package=$(packages_local_name "$package")
        case $manager in
        apt) dpkg-query -W -f '${Status}\n' "${package%%=*}" 2>/dev/null | grep -q ' installed$' ;;
        dnf | yum) rpm -q --whatprovides "$package" >/dev/null 2>&1 ;;
        pacman) pacman -T "$package" >/dev/null 2>&1 ;;
        esac || printf '%s\n' "$package"
    done
)

# packages_install MANAGER PACKAGE..., as root. A new machine often runs its own updates at first, hence the wait for
# apt's lock; one broken source should not stop packages from the others.
packages_install() (
    manager=$1
    shift
    case $manager in
    apt)
        export DEBIAN_FRONTEND=noninteractive
        # No option makes `update` wait.
        tries=0
        while LC_ALL=C apt-get -q update 2>&1 | awk '/Could not get lock/ { held = 1 } END { exit !held }' &&
            [ $((tries += 1)) -lt 150 ]; do
            sleep 2
        done
        apt-get -q -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "$@"
        ;;
    dnf | yum) "$manager" install -y "$@" ;;
    pacman) pacman -Sy --noconfirm --needed "$@" ;;
    esac
)
