# shellcheck shell=sh
# stock_host.sh TREE FOLDER: the first process of a host's mount and pid namespaces. It runs the sshd that FOLDER
# configures in a copy of TREE that ends with it. The network is this machine's, whose settings are read-only there.
set -eu
copy=$2/copy root=$2/copy/root
mkdir "$copy"
mount -t tmpfs tmpfs "$copy"
mkdir "$copy/changes" "$copy/work" "$root"
mount -t overlay -o "lowerdir=$1,upperdir=$copy/changes,workdir=$copy/work" overlay "$root"
mount -t proc proc "$root/proc"
mount --bind -o ro "$root/proc/sys" "$root/proc/sys"
mount --bind -o ro /sys "$root/sys"
mount -t devpts -o newinstance,ptmxmode=666 devpts "$root/dev/pts"
mount -t tmpfs tmpfs "$root/dev/shm"
mkdir -p "$root/run/sshd" "$root$2"
cp "$2/key" "$2/sshd_config" "$root$2"
install -m 644 "$2/../authorized_keys" "$root/run/authorized_keys"
chroot "$root" /usr/sbin/sshd -D -e -f "$2/sshd_config" 2>"$2/log" &
wait
