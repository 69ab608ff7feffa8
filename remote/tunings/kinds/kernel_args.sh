# shellcheck shell=sh disable=SC2154

# kernel_args_say TAG SETTING NAME LINE: reports the words of the command line LINE that have this name. To the kernel,
# - and _ in a name are the same.
kernel_args_say() {
    kernel_args_words=$(printf '%s\n' "$4" | NAME=$3 awk '
        function plain(word) { sub(/=.*/, "", word); gsub(/-/, "_", word); return word }
        { for (i = 1; i <= NF && $i != "--"; i++) if (plain($i) == plain(ENVIRON["NAME"])) print $i }')
    say "$1" "$2" "${kernel_args_words:-absent}"
}

# kernel_args_apply SETTING NAME: the boot has done it. What is old is the host's own command line.
kernel_args_apply() {
    kernel_args_say old "$1" "$2" "$tuning_own_cmdline"
}

kernel_args_read() {
    read -r kernel_args_line </proc/cmdline
    kernel_args_say "$now" "$1" "$2" "$kernel_args_line"
}

# kernel_args_flaws SETTING FLAWS: each must read "Vulnerable", unless the CPU never had it or no argument can change it.
# The words are those of arch/x86/kernel/cpu/bugs.c and arch/arm64/kernel/proton-pack.c.
kernel_args_flaws() {
    kernel_args_open='' kernel_args_spared=''
    for kernel_args_flaw in $2; do
        kernel_args_file=/sys/devices/system/cpu/vulnerabilities/$kernel_args_flaw
        [ -r "$kernel_args_file" ] || continue
        read -r kernel_args_line <"$kernel_args_file"
        case $kernel_args_line in
        'Vulnerable: Clear CPU buffers attempted'*) # the kernel pays for it, in case the hypervisor hides the microcode
            say failed "$1" "it was passed, but $kernel_args_flaw still reads '$kernel_args_line', which means that the mitigation is on; it goes only with all of \`mds: off\`, \`tsx_async_abort: off\` and \`mmio_stale_data: off\`" ;;
        'Vulnerable: '*[Uu]'nprivileged eBPF'*)
            say failed "$1" "it was passed, but $kernel_args_flaw still reads '$kernel_args_line', which means that a mitigation is on; use \`mitigations: off\`" ;;
        'Mitigation: TSX disabled' | 'Mitigation: __user pointer sanitization')
            kernel_args_spared="$kernel_args_spared, $kernel_args_flaw: $kernel_args_line" ;;
        Vulnerable* | 'Mitigation: CSV2, but not BHB') kernel_args_open="$kernel_args_open, $kernel_args_flaw" ;;
        Mitigation*) say failed "$1" "it was passed, but $kernel_args_flaw still reads '$kernel_args_line'; this kernel may need further arguments, or \`mitigations: off\`" ;;
        *) kernel_args_spared="$kernel_args_spared, $kernel_args_flaw: $kernel_args_line" ;;
        esac
    done
    if [ -n "$kernel_args_open" ]; then
        say note "$1" "Vulnerable:${kernel_args_open#,}"
    else
        kernel_args_spared=${kernel_args_spared#, }
        say note "$1" "${kernel_args_spared:=the kernel knows of no such flaw}"
        say inert "$1" "$kernel_args_spared"
    fi
}

# kernel_args_shown SETTING PATH VALUE
kernel_args_shown() {
    kernel_args_line=$(cat "$2" 2>&1)
    case $kernel_args_line in
    "$3" | *"[$3]"*) ;;
    *) say failed "$1" "it was passed, but $2 reads '$kernel_args_line'" ;;
    esac
}

kernel_args_nosmt() {
    case $(cat /sys/devices/system/cpu/smt/control 2>/dev/null) in
    off | forceoff) ;;
    on) say failed "$1" "it was passed, but SMT is still on" ;;
    *) say inert "$1" "the CPU has no SMT" ;;
    esac
}

# kernel_args_known SETTING WORD: since 5.14, the kernel's log names the arguments that it does not know.
kernel_args_known() {
    kernel_args_line=$(dmesg 2>/dev/null | sed -n 's/.*Unknown kernel command line parameters "\(.*\)".*/ \1 /p')
    case $kernel_args_line in
    *" $2 "*) say inert "$1" "the kernel does not know it, and has only passed it on to init" ;;
    esac
}
