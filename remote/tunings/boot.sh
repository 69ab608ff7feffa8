# shellcheck shell=sh disable=SC2154,SC2016
# One-shot boots of the running kernel with other arguments. The journal's group 050 removes the boot entry and the
# timer; the entry 000-reboot, which is replayed last, ends a boot of ours.

boot_fail() {
    echo "$1" >&2
    return 1
}

boot_record() {
    journal_write "050-$1" lasting "$2" "$3"
}

# Sets $boot_kernel and $boot_initrd, which is empty if the host boots without one.
boot_find_kernel() {
    boot_release=$(uname -r)
    boot_kernel=/boot/vmlinuz-$boot_release boot_initrd=
    for boot_file in "/boot/initrd.img-$boot_release" "/boot/initramfs-$boot_release.img" "/boot/initrd-$boot_release"; do
        [ ! -f "$boot_file" ] || boot_initrd=$boot_file
    done
    [ -f "$boot_kernel" ] ||
        boot_fail "there is no $boot_kernel; a container or a directly booted VM cannot take kernel arguments"
}

# boot_grub_forgets grub|grub2: GRUB forgets a one-shot entry by writing to its environment block. Where it cannot, the
# entry would stay the default.
boot_grub_forgets() {
    command -v "$1-reboot" >/dev/null && [ -f "/boot/$1/grubenv" ] || return
    case $("$1-probe" --target=abstraction "/boot/$1/grubenv" 2>/dev/null; stat -Lfc %T "/boot/$1/grubenv") in
    *lvm* | *raid* | *diskfilter* | *btrfs* | *zfs*) return 1 ;;
    esac
}

# boot_grub_choose grub|grub2
boot_grub_choose() {
    boot_record 3 "the choice of the next boot" "$1-editenv /boot/$1/grubenv unset next_entry" || return
    "$1-reboot" perfexp >&2 || return
    grep -q '^next_entry=perfexp$' "/boot/$1/grubenv" || boot_fail "$1-reboot did not set next_entry"
}

# boot_with_grub WORD...: GRUB reads custom.cfg as it boots, so update-grub is not needed. It quotes as the shell does.
boot_with_grub() {
    boot_config=/boot/grub/custom.cfg boot_undo='rm -f /boot/grub/custom.cfg'
    [ ! -e $boot_config ] || boot_undo="sed -i '/^# perfexp begins\$/,/^# perfexp ends\$/d' $boot_config"
    boot_uuid=$(grub-probe --target=fs_uuid "$boot_kernel") || return
    boot_record 2 "the boot entry in $boot_config" "$boot_undo" || return
    tuning_words "$@"
    [ ! -s $boot_config ] || [ -z "$(tail -c 1 $boot_config)" ] || echo >>$boot_config
    {
        echo '# perfexp begins'
        echo 'menuentry perfexp --id perfexp --unrestricted {'
        echo "    search --no-floppy --fs-uuid --set=root $boot_uuid"
        printf '    linux %s %s\n' "$(grub-mkrelpath "$boot_kernel")" "$words"
        [ -z "$boot_initrd" ] || echo "    initrd $(grub-mkrelpath "$boot_initrd")"
        echo '}'
        echo '# perfexp ends'
    } >>$boot_config && boot_grub_choose grub
}

# boot_join WORD...: sets $boot_line to them as the kernel reads them.
boot_join() {
    boot_line=
    for boot_word; do
        case $boot_word in *' '*) boot_word=\"$boot_word\" ;; esac
        boot_line="${boot_line:+$boot_line }$boot_word"
    done
}

# With no valid saved_entry the first entry is the default, and ours has become the first. This is undone after that.
boot_save_default() {
    boot_saved=$(grep '^saved_entry=' /boot/grub2/grubenv) boot_undo='unset saved_entry'
    [ -z "$boot_saved" ] || { tuning_words "$boot_saved" && boot_undo="set $words"; }
    boot_record 1a "GRUB's saved entry" "grub2-editenv /boot/grub2/grubenv $boot_undo" &&
        grub2-editenv /boot/grub2/grubenv set "saved_entry=$boot_default" >&2
}

# Our entry is removed by its index: by its kernel, grubby would remove the host's own entries too.
boot_with_grubby() {
    boot_join "$@"
    boot_default=$(grubby --default-title) || return
    boot_record 2 "grubby's boot entry" 'index=$(grubby --info=ALL | tr -d \" |
    awk -F= '\''$1 == "index" { last = $2 } $0 == "title=perfexp" { print last; exit }'\'')
[ -z "$index" ] || grubby --remove-kernel="$index"' || return
    grubby --add-kernel="$boot_kernel" ${boot_initrd:+"--initrd=$boot_initrd"} --title=perfexp --args="$boot_line" >&2 ||
        return
    [ "$(grubby --default-title)" = "$boot_default" ] || boot_save_default || return
    if [ "$(grubby --default-title)" != "$boot_default" ]; then
        tuning_undo 050
        boot_fail "grubby made the new entry the default; set GRUB_DEFAULT=saved, and name the default with grub2-set-default"
        return
    fi
    boot_grub_choose grub2
}

# Secure Boot allows only -s, and old kernels lack it.
boot_with_kexec() {
    boot_join "$@"
    journal_write 050-2 runtime "the kernel loaded for kexec" \
        '[ "$(cat /sys/kernel/kexec_loaded)" = 0 ] || kexec -u || kexec -s -u' || return
    set -- "$boot_kernel" ${boot_initrd:+"--initrd=$boot_initrd"} --command-line="$boot_line"
    kexec -l "$@" >&2 || kexec -s -l "$@" >&2 || return
    [ "$(cat /sys/kernel/kexec_loaded)" = 1 ] || boot_fail "kexec did not load the kernel"
}

# boot_arm_timer SECONDS: between a boot of ours and the controller's return there is no guard. Only such a boot starts
# the timer, which replays the journal, as its owner, unless the host has been taken again.
boot_arm_timer() {
    boot_unit=/etc/systemd/system/perfexp-restore
    boot_record 1 "the timer perfexp-restore" "rm -f $boot_unit.timer $boot_unit.service $boot_unit.sh" || return
    journal_read token
    tuning_words "$journal"
    printf '. %s/library.sh && journal_release %s %s\n' "$words" "$words" "$journal_line" >$boot_unit.sh &&
        printf '[Timer]\nOnActiveSec=%s\nAccuracySec=1\n' "$1" >$boot_unit.timer &&
        printf '[Service]\nType=oneshot\nUser=%s\nExecStart=/bin/sh %s\n' "$(stat -c %u "$journal")" $boot_unit.sh \
            >$boot_unit.service
}

boot_clear() {
    tuning_undo 050
}

# boot_prepare SECONDS WORD...
boot_prepare() {
    boot_clear && boot_find_kernel || return
    if command -v grubby >/dev/null && boot_grub_forgets grub2; then
        boot_loader=grubby
    elif grep -qs custom.cfg /boot/grub/grub.cfg && boot_grub_forgets grub; then
        boot_loader=grub
    elif command -v kexec >/dev/null && [ -d /run/systemd/system ]; then
        boot_loader=kexec
    else
        boot_fail "there is no GRUB that can boot an entry just once, and no kexec; install the package kexec-tools"
        return
    fi
    tuning_words "$journal/rebooting"
    [ -s "$journal/entries/000-reboot" ] || journal_write 000-reboot lasting "the boot with other kernel arguments" \
        "! grep -qF perfexp.boot= /proc/cmdline ||
    { { systemctl reboot || reboot; } && cat /proc/sys/kernel/random/boot_id >$words; }" || return
    [ ! -d /run/systemd/system ] || boot_arm_timer "$1" || return
    shift
    "boot_with_$boot_loader" "$@" && sync
}

boot_go() {
    echo "$journal_boot" >"$journal/rebooting"
    if [ -s "$journal/entries/050-2" ] && [ "${boot_loader-}" = kexec ]; then
        systemctl kexec
    else
        systemctl reboot || reboot
    fi >&2 && return
    true >"$journal/rebooting"
    return 1
}

boot_is_own() {
    ! grep -qF perfexp.boot= /proc/cmdline || boot_fail "it has booted perfexp's entry again; look at its boot loader"
}

# Whatever still starts up would be measured with the first trials, so that is waited for.
boot_arrived() {
    grep -qF perfexp.boot= /proc/cmdline ||
        boot_fail "it came back on its own kernel arguments, so it ignored the entry or crashed on it; look at its console" ||
        return
    if [ -d /run/systemd/system ]; then
        systemctl stop perfexp-restore.timer
        boot_waits=0 # systemd 219 has no --wait
        while systemctl is-system-running | grep -qE '^(initializing|starting)' && [ $((boot_waits += 1)) -le 240 ]; do
            sleep 0.5
        done
    fi >/dev/null 2>&1
    boot_clear
}
