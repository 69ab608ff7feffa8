# shellcheck shell=sh
# Prints a line NAME=VALUE for each fact of facts.h that the host reveals.

from_file() {
    value=
    read -r value <"$2"
    printf '%s=%s\n' "$1" "$value"
}

cpu_model() {
    model=$(sed -n '/^model name/{s/^[^:]*: *//p;q;}' /proc/cpuinfo)
    # On Arm the kernel gives only numbers, which lscpu knows by name.
    [ -n "$model" ] || model=$(LC_ALL=C lscpu | sed -n '/^Model name/{s/^[^:]*: *//p;q;}')
    [ -n "$model" ] || model=$(sed -n '/^CPU part/{s/[[:space:]]*://p;q;}' /proc/cpuinfo)
    echo "$model"
}

{
    from_file hostname /proc/sys/kernel/hostname
    # shellcheck disable=SC1091
    echo "os=$(. /etc/os-release && echo "$PRETTY_NAME")"
    from_file kernel /proc/sys/kernel/osrelease
    from_file kernel_args /proc/cmdline
    echo "arch=$(uname -m)"
    echo "cpu_model=$(cpu_model)"
    echo "cpu_count=$(grep -c '^processor' /proc/cpuinfo)"
    read -r _ kibibytes _ </proc/meminfo && echo "memory_bytes=$((kibibytes * 1024))"
    from_file boot_id /proc/sys/kernel/random/boot_id
    echo "compiler=$(cc --version | head -n 1)"
    from_file vendor /sys/class/dmi/id/sys_vendor
    vendor=$value
    from_file product /sys/class/dmi/id/product_name
    [ "$vendor" != 'Amazon EC2' ] || echo "instance_type=$value"
    echo "virtualization=$(systemd-detect-virt)"
    echo "user=$(id -un)"
} 2>/dev/null
