#!/bin/sh
# Runs inside the guests' image, as /usr/local/sbin/perfexp-guest STAGE.
set -eu
export PATH=/usr/sbin:/usr/bin:/sbin:/bin

# An initramfs with only the disk's and the network's drivers is quicker to make and to boot.
before_packages() {
    mkdir -p /etc/initramfs-tools/conf.d
    printf '%s\n' MODULES=list RESUME=none >/etc/initramfs-tools/conf.d/perfexp.conf
    mkdir -p /usr/share/initramfs-tools/modules.d
    printf '%s\n' virtio_pci virtio_blk virtio_net >/usr/share/initramfs-tools/modules.d/perfexp
}

# The guest is laid out like a cloud's: an ordinary user with sudo, and DHCP on the interface that SSH uses.
after_packages() {
    chmod 755 "$0"
    useradd --create-home --shell /bin/bash --password '*' admin
    echo 'admin ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/admin
    rm /etc/ssh/ssh_host_*
    printf '%s\n' 'HostKey /etc/ssh/perfexp_host_key' 'AuthorizedKeysFile /etc/ssh/perfexp_authorized_keys' \
        'PasswordAuthentication no' >/etc/ssh/sshd_config.d/perfexp.conf
    echo '/dev/vda1 / ext4 defaults 0 0' >/etc/fstab
    # An emulator translates code anew for each address that it is loaded at, hence norandmaps. On a busy machine its
    # timer misses the kernel's test at boot, which then panics, hence no_timer_check.
    printf '%s\n' GRUB_TIMEOUT=0 GRUB_TERMINAL=console GRUB_DISABLE_LINUX_UUID=true GRUB_DISABLE_RECOVERY=true \
        'GRUB_CMDLINE_LINUX="console=ttyS0 net.ifnames=0 norandmaps no_timer_check"' \
        GRUB_CMDLINE_LINUX_DEFAULT=quiet >/etc/default/grub
    # On a busy machine an emulated boot can outlast systemd's 90 seconds.
    echo DefaultTimeoutStartSec=15min >>/etc/systemd/system.conf
    cat >/etc/systemd/system/perfexp-guest.service <<END
[Unit]
Description=Take this guest's name, address and keys from its second disk
DefaultDependencies=no
After=systemd-remount-fs.service
Before=networking.service ssh.service

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=$0 boot

[Install]
WantedBy=multi-user.target
END
    systemctl enable perfexp-guest.service
    # Nothing may wake up by itself in a trial, and the kexec package must not turn a reboot into a kexec.
    systemctl mask apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer e2scrub_all.timer fstrim.timer \
        e2scrub_reap.service getty.target kexec-load.service kexec.service
    # It waits for udev to find interfaces that the initramfs has found already.
    systemctl mask ifupdown-pre.service
}

# GRUB can only be installed on a real disk, so the image is booted once with this in the place of init.
first_boot() {
    grub-install /dev/vda
    update-grub
    sync
    mount -o remount,ro /
    echo 'perfexp: the image is ready'
    echo b >/proc/sysrq-trigger
}

# The second disk holds a few shell assignments.
boot() {
    eval "$(cat /dev/vdb)"
    echo "${name:?}" | tee /etc/hostname >/proc/sys/kernel/hostname
    echo "127.0.0.1 localhost $name" >/etc/hosts
    printf '%s\n' 'auto eth0 eth1' 'iface eth0 inet dhcp' 'iface eth1 inet static' "    address ${address:?}/24" \
        >/etc/network/interfaces
    echo "${user_key:?}" >/etc/ssh/perfexp_authorized_keys
    umask 077
    printf %s "${host_key:?}" >/etc/ssh/perfexp_host_key
}

case $1 in
before-packages) before_packages ;;
after-packages) after_packages ;;
first-boot) first_boot ;;
boot) boot ;;
esac
