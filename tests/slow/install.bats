#!/usr/bin/env bats
# perfexp in a fresh Debian root, as an ordinary user and far from any checkout: from a clone, and from the .deb.
# shellcheck disable=SC2016 # commands in single quotes are for the fresh root
load ../support/common

setup_file() {
    needs debootstrap
    ((EUID == 0)) || skip "debootstrap needs root"
    export FRESH=$BATS_FILE_TMPDIR/fresh
    local mirror
    mirror=$(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' | awk '$2 == "bookworm" { print $1; exit }')
    [[ -n $mirror ]] || skip "apt knows no mirror of Debian 12"
    debootstrap --variant=minbase --include=sudo,git,ca-certificates bookworm "$FRESH" "$mirror" >/dev/null
    apt-config dump | grep -E '^Acquire::' >"$FRESH/etc/apt/apt.conf.d/network" || true
    chroot "$FRESH" useradd --create-home user
    echo 'user ALL=(ALL) NOPASSWD: ALL' >"$FRESH/etc/sudoers.d/user"
    git clone --quiet --bare "$ROOT" "$FRESH/srv/perfexp.git"
    chroot "$FRESH" chown -R user /srv/perfexp.git
}

# inside ROOT COMMAND: as `user`, in that root. The kernel gives no user namespace to a process in a chroot, so this
# is a mount namespace with its own root.
inside() {
    unshare --mount --pid --fork --kill-child sh -ec '
        mount --bind "$1" "$1" && cd "$1"
        mount -t proc proc proc && mount --rbind /sys sys && mount --rbind /dev dev
        pivot_root . mnt && cd / && umount --lazy /mnt
        exec env -i PATH=/usr/sbin:/usr/bin runuser --login user --command "$2"' sh "$@" 3>&-
}

@test "from a clone, the demo works and leaves no service enabled" {
    cp -a "$FRESH" root
    run -0 inside root 'git clone --quiet file:///srv/perfexp.git && perfexp/scripts/demo --set rounds=3'
    contains "$output" "Using sudo to install"
    contains "$output" "no-firewall"
    lacks "$output" "runs without it"
    [[ -s root/home/user/perfexp/report.html ]]
    equals "$(find root/etc/systemd/system root/etc/rc?.d -name '*ssh*' -not -name 'K*')" ""
    [[ ! -e root/usr/sbin/policy-rc.d ]]

    run -0 inside root 'cd perfexp && sudo apt-get install -qq -y dpkg-dev file && cd build && cpack'
    cp root/home/user/perfexp/build/*.deb "$FRESH/srv/perfexp.deb"
    run -0 inside root 'sudo cmake --install perfexp/build && mkdir far && cd far && perfexp init && perfexp plan matrix.yaml'
}

@test "from a clone, scripts/test passes" {
    cp -a "$FRESH" root
    run -0 inside root 'git clone --quiet file:///srv/perfexp.git && perfexp/scripts/test'
}

@test "the .deb brings what a first run needs" {
    [[ -f $FRESH/srv/perfexp.deb ]] || skip "the first test makes the package"
    cp -a "$FRESH" root
    printf '#!/bin/sh\nexit 101\n' >root/usr/sbin/policy-rc.d # this root shares the machine's network
    chmod +x root/usr/sbin/policy-rc.d
    run -0 inside root 'sudo apt-get update -qq && sudo DEBIAN_FRONTEND=noninteractive apt-get install -qq -y /srv/perfexp.deb'
    run -0 inside root 'perfexp init && perfexp run matrix.yaml --set rounds=2 --set load.duration=200ms --set load.warmup=0'
    contains "$output" "16 trials of 8 cells in 2 rounds"
    for file in man/man1/perfexp.1 man/man5/perfexp-matrix.5 bash-completion/completions/perfexp \
        zsh/vendor-completions/_perfexp fish/vendor_completions.d/perfexp.fish perfexp/matrix.schema.json; do
        [[ -s root/usr/share/$file ]]
    done
}
