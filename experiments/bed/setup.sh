# shellcheck shell=sh
# A host's package manager.

# Prints the manager's name, or nothing.
setup_manager() {
    for setup_each in apt-get dnf yum pacman; do
        if command -v "$setup_each" >/dev/null; then
            echo "${setup_each%-get}"
            break
        fi
    done
}

# setup_missing MANAGER PACKAGE...: prints those that are not installed.
setup_missing() (
    manager=$1
    shift
    for package; do
        case $manager in
        apt) dpkg-query -W -f '${Status}\n' "${package%%=*}" 2>/dev/null | grep -q ' installed$' ;;
        dnf | yum) rpm -q --whatprovides "$package" >/dev/null 2>&1 ;;
        pacman) pacman -T "$package" >/dev/null 2>&1 ;;
        esac || printf '%s\n' "$package"
    done
)

# setup_install MANAGER PACKAGE..., as root. A new machine often runs its own updates at first, hence the wait for
# apt's lock; one broken source should not stop packages from the others.
setup_install() (
    manager=$1
    shift
    case $manager in
    apt)
        export DEBIAN_FRONTEND=noninteractive
        apt-get -q update
        apt-get -q -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "$@"
        ;;
    dnf | yum) "$manager" install -y "$@" ;;
    pacman) pacman -Sy --noconfirm --needed "$@" ;;
    esac
)
