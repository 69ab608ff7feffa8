# shellcheck shell=sh disable=SC2154,SC2016

# For the journal, whose entries stand alone. Others may have come to hold the module since it was loaded, a legacy
# iptables table holds its module while it has rules, and the kernel lets go of some only a moment after their last use.
MODULE_UNLOAD='unload() {
    for holder in /sys/module/"$1"/holders/*; do
        [ ! -e "$holder" ] || unload "${holder##*/}" || return
    done
    [ -e "/sys/module/$1/initstate" ] || return 0
    case $1 in iptable_* | ip6table_*)
        printf "*%s\nCOMMIT\n" "${1#*_}" | "$(command -v "${1%%_*}s-legacy" || echo "${1%%_*}s")-restore" ;;
    esac
    rmmod "$1" || { sleep 2 && rmmod "$1"; }
}'

# module_show NAME: sets $module_state, and $module_builtin.
module_show() {
    module_state=loaded module_builtin=
    [ ! -e "/sys/module/$1/initstate" ] || return 0
    module_pattern=$(echo "$1" | sed 's/_/[-_]/g')
    if [ -d "/sys/module/$1" ] || grep -qs "/$module_pattern\\.ko\$" "/lib/modules/$(uname -r)/modules.builtin"; then
        module_builtin=yes
    else
        module_state=absent
    fi
}

# module_reload_command NAME: sets $module_command to what loads it as it is now. Legacy iptables loses its rules with
# its modules, so they are part of that.
module_reload_command() {
    module_command="modprobe $1"
    for module_file in "/sys/module/$1"/parameters/*; do
        module_value=$(cat "$module_file" 2>/dev/null) || continue
        case $module_value in '' | '(null)' | *[!A-Za-z0-9_,.:/-]*) continue ;; esac
        module_command="$module_command ${module_file##*/}=$module_value"
    done
    module_command="{ [ -e /sys/module/$1/initstate ] || $module_command || modprobe $1; }"
    case $1 in iptable_* | ip6table_*) ;; *) return 0 ;; esac
    module_program=${1%%_*}s-legacy
    command -v "$module_program" >/dev/null || module_program=${1%%_*}s
    module_rules=$("$module_program-save" 2>/dev/null | sed -n "/^\\*${1#*_}\$/,/^COMMIT\$/p")
    tuning_words "$module_rules"
    [ -z "$module_rules" ] || module_command="$module_command && printf '%s\\n' $words | $module_program-restore"
}

# module_unload SETTING NAME: its holders first, each with its own way back.
module_unload() {
    for module_holder in "/sys/module/$2"/holders/*; do
        [ ! -e "$module_holder" ] || module_unload "$1" "${module_holder##*/}" || return
    done
    module_reload_command "$2"
    tuning_record "$1" "$module_command" &&
        tuning_try "$1" eval "$MODULE_UNLOAD; unload $2"
}

# module_load SETTING NAME PARAMETER...: the undo unloads all that modprobe brings.
module_load() {
    module_setting=$1
    shift
    module_needs=$(modprobe --show-depends "$1" 2>&1) ||
        { say unsupported "$module_setting" "$module_needs" && return 1; }
    for module_name in $(echo "$module_needs" | sed -n 's|^insmod [^ ]*/\([^/ ]*\)\.ko.*|\1|p' | tr - _); do
        [ -e "/sys/module/$module_name/initstate" ] ||
            tuning_record "$module_setting" "$MODULE_UNLOAD; unload $module_name" || return
    done
    tuning_try "$module_setting" modprobe "$@"
}

# module_has SETTING NAME PARAMETER...: whether it has those values now, which are reported as the old ones.
module_has() {
    module_setting=$1 module_name=$2 module_same=yes
    shift 2
    for module_word; do
        module_value=$(cat "/sys/module/$module_name/parameters/${module_word%%=*}" 2>/dev/null) &&
            say old "$module_setting.${module_word%%=*}" "$module_value"
        case ${module_word#*=}:$module_value in
        "$module_value:$module_value" | 1:Y | 0:N) ;;
        *) module_same= ;;
        esac
    done
    [ -n "$module_same" ]
}

# module_apply SETTING NAME STATE PARAMETER...
module_apply() {
    module_show "$2"
    say old "$1" "$module_state"
    module_wanted=$3 module_full=$1 module_own=$2
    shift 3
    if [ "$module_wanted" = "$module_state" ] && module_has "$module_full" "$module_own" "$@"; then
        return
    elif [ -n "$module_builtin" ]; then
        say unsupported "$module_full" "it is built into the kernel; only \`kernel_args\` can give it parameters"
        return
    fi
    tuning_needs "$module_full" modprobe || return
    [ "$module_state" = absent ] || module_unload "$module_full" "$module_own" || return
    [ "$module_wanted" = absent ] || module_load "$module_full" "$module_own" "$@"
}

# module_read SETTING NAME
module_read() {
    module_show "$2"
    say "$now" "$1" "$module_state"
}
