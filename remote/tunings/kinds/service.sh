# shellcheck shell=sh disable=SC2154

# service_show SETTING UNIT: sets $service_state, and $service_facts to systemd's lines.
service_show() {
    [ -d /run/systemd/system ] || { say unsupported "$1" "the host does not run systemd; use \`custom\`" && return 1; }
    service_facts=$NL$(exec systemctl show -p LoadState -p ActiveState -p TriggeredBy -- "$2" 2>&1)$NL
    service_state=${service_facts#*"${NL}ActiveState="}
    service_state=${service_state%%"$NL"*}
    case $service_state in
    active | reloading) service_state=running ;;
    inactive | failed) service_state=stopped ;;
    '') say failed "$1" "systemctl said: $service_facts" && return 1 ;;
    esac
}

# service_apply SETTING UNIT STATE
# Starting and stopping for each trial would trip the limit on starts, which reset-failed clears. Red Hat's auditd can
# be stopped only by its init script. A unit that a socket or timer starts is masked until the undo or a reboot.
service_apply() {
    service_show "$@" || return
    say old "$1" "$service_state"
    [ "$service_state" != "$3" ] || return 0
    tuning_words "$2"
    service_start="systemctl reset-failed $words 2>/dev/null; systemctl start $words"
    service_stop="systemctl stop $words || service $words stop"
    case $3$service_facts in
    running*LoadState=not-found*) say unsupported "$1" "there is no such unit; install its package" ;;
    running*) tuning_record "$1" "$service_stop" && tuning_try "$1" eval "$service_start" ;;
    *TriggeredBy=[!$NL]*)
        tuning_record "$1" "systemctl unmask --runtime $words; $service_start" &&
            tuning_try "$1" eval "systemctl mask --runtime $words && { $service_stop; }"
        ;;
    *) tuning_record "$1" "$service_start" && tuning_try "$1" eval "$service_stop" ;;
    esac
}

service_read() {
    service_show "$@" && say "$now" "$1" "$service_state"
}
