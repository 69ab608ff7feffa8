# shellcheck shell=sh
# login_host.sh FOLDER: the first process of sshd_start_login's namespaces. FOLDER/root is laid over /etc and /usr.
set -eu
mount -t tmpfs -o mode=755 tmpfs /run
mount -t tmpfs -o mode=755 tmpfs /home
mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
[ ! -d /var/lib/sudo ] || mount -t tmpfs tmpfs /var/lib/sudo
mkdir /run/sshd /run/layer
cp -a "$1/root/." /run/layer
install -d -o 54321 -g 54321 /home/tester
install -m 644 "$1/../authorized_keys" /run/authorized_keys
for folder in etc usr; do
    mkdir -p /run/layer/$folder
    mount -t overlay -o "lowerdir=/run/layer/$folder:/$folder" overlay /$folder
done
"$(command -v sshd)" -D -E "$1/log" -f "$1/sshd_config" &
wait
