# shellcheck shell=sh
# A new shell's first script. Its last word is the process group, which is killed when a script has to be cancelled.
read -r _ _ _ _ perfexp_shell_group _ </proc/$$/stat && printf ' %s' "$perfexp_shell_group"
