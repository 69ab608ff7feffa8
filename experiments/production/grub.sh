# shellcheck shell=sh
# perfexp_without NAME LINE: prints LINE without the arguments of that name. To the kernel, - and _ are the same.
perfexp_without() {
    printf ' %s \n' "$2" |
        sed -e :again -e "s/ $(echo "$1" | sed 's/[-_]/[-_]/g; s/[.]/[.]/g')\(=[^ ]*\)\{0,1\} / /" -e 't again' \
            -e 's/^ *//; s/ *$//'
}

# perfexp_argument NAME WORDS: puts WORDS in the place of those arguments.
perfexp_argument() {
    GRUB_CMDLINE_LINUX=$(perfexp_without "$1" "${GRUB_CMDLINE_LINUX-}")
    GRUB_CMDLINE_LINUX_DEFAULT="$(perfexp_without "$1" "${GRUB_CMDLINE_LINUX_DEFAULT-}") $2"
}
