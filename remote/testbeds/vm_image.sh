# shellcheck shell=sh
# Builds the guests' disk in the current folder, as disk.img, with vmlinuz and initrd.img for its first boot.
# vm_guest.sh is beside it. No step needs root: mmdebstrap has a user namespace, and fakeroot keeps the owners.
set -eu
PATH=$PATH:/usr/sbin:/sbin

packages='linux-image-cloud-amd64 initramfs-tools zstd grub-pc-bin grub2-common systemd-sysv udev dbus kmod
    openssh-server sudo ifupdown isc-dhcp-client iproute2 ethtool nftables iptables auditd irqbalance kexec-tools
    procps gcc libc6-dev make liburing-dev libssl-dev curl ca-certificates'

# This machine's way to Debian's archive holds for the build, and is then taken out of the image.
apt-config dump | grep -E '^Acquire::(https?::Proxy|Check-Valid-Until|Check-Date)' >apt.conf || true

as_root='fakeroot' apart='env'
if [ "$(id -u)" = 0 ]; then
    as_root='env'
    export TMPDIR="$PWD"
    # Root's mmdebstrap mounts /proc and /dev in the tree, where a build that is killed would leave them.
    ! unshare --mount true || apart='unshare --mount'
fi

# shellcheck disable=SC2016
$apart mmdebstrap --variant=apt --architectures=amd64 --include="$packages" --aptopt=./apt.conf \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
    --dpkgopt='path-exclude=/usr/share/locale/*' \
    --essential-hook='upload vm_guest.sh /usr/local/sbin/perfexp-guest' \
    --essential-hook='chroot "$1" sh /usr/local/sbin/perfexp-guest before-packages' \
    --customize-hook='chroot "$1" sh /usr/local/sbin/perfexp-guest after-packages' \
    bookworm root.tar

# One bootable partition, from 1 MiB to the end of 4 GiB, most of which stays a hole in the file.
truncate -s 4G disk.img
printf '\200\0\0\0\203\0\0\0\0\010\0\0\0\370\177\0' | dd of=disk.img bs=1 seek=446 conv=notrunc status=none
printf '\125\252' | dd of=disk.img bs=1 seek=510 conv=notrunc status=none
mkdir root
$as_root sh -ec '
    tar -xpf root.tar --numeric-owner -C root
    rm -f root.tar root/etc/apt/apt.conf.d/99mmdebstrap
    echo nameserver 10.0.2.3 >root/etc/resolv.conf
    mke2fs -q -t ext4 -E offset=1048576 -d root disk.img 4095M'
cp root/boot/vmlinuz-* vmlinuz
cp root/boot/initrd.img-* initrd.img
