# shellcheck shell=sh disable=SC2154,SC2016

# Prints "present" if a listed rule has the same parts as $AUDIT_RULE, in any order, else "absent".
AUDIT_MATCHER='
function parts(rule, set,    words, count, i, size) {
    split("", set)
    gsub(/-k +/, "key=", rule)
    gsub(/-S +all|^-a |-[FS] /, " ", rule)
    gsub(/=(unset|4294967295)/, "=-1", rule)
    count = split(rule, words, /[ ,]+/)
    for (i = 1; i <= count; i++)
        if (words[i] != "" && !(words[i] in set)) {
            set[words[i]]
            size++
        }
    return size
}
BEGIN { size = parts(ENVIRON["AUDIT_RULE"], wanted) }
/^-a / && parts($0, listed) == size {
    same = 1
    for (part in wanted) if (!(part in listed)) same = 0
    if (same) found = 1
}
END { print found ? "present" : "absent" }'

# audit_status SETTING: sets $audit_level to 0, 1, or 2 for locked.
audit_status() {
    tuning_needs "$1" auditctl || return
    audit_level=$(auditctl -s 2>&1)
    case $audit_level in
    *enabled[\ =][012]*) ;;
    *) say unsupported "$1" "the kernel offers no auditing: $audit_level" && return 1 ;;
    esac
    audit_level=${audit_level#*enabled?}
    audit_level=${audit_level%"${audit_level#?}"}
}

audit_unlocked() {
    [ "$audit_level" != 2 ] && return
    say unsupported "$1" "the audit configuration is locked until the next boot; remove '-e 2' from /etc/audit/rules.d"
    return 1
}

# audit_enabled_say TAG SETTING
audit_enabled_say() {
    case $audit_level in
    0) say "$1" "$2" off ;;
    *) say "$1" "$2" on ;;
    esac
}

# audit_enabled_apply SETTING 0|1
audit_enabled_apply() {
    audit_status "$1" || return
    audit_enabled_say old "$1"
    [ "$audit_level" = "$2" ] ||
        { audit_unlocked "$1" && tuning_record "$1" "auditctl -e $audit_level" && tuning_try "$1" auditctl -e "$2"; }
}

audit_enabled_read() {
    audit_status "$1" && audit_enabled_say "$now" "$1"
}

# audit_rule_show RULE: sets $audit_listing and $audit_state.
audit_rule_show() {
    audit_listing=$(auditctl -l 2>/dev/null)
    audit_state=$(printf '%s\n' "$audit_listing" | AUDIT_RULE=$1 awk "$AUDIT_MATCHER")
}

# audit_rule_apply SETTING RULE STATE -a|-A WORDS: WORDS is RULE, quoted. The undo looks first, so that it never deletes
# a rule of the host's own that was listed in other words.
audit_rule_apply() {
    audit_status "$1" || return
    audit_rule_show "$2"
    say old "$1" "$audit_state"
    [ "$audit_state" != "$3" ] && audit_unlocked "$1" || return
    audit_do=$4 audit_undo=-d
    [ "$3" = present ] || audit_do=-d audit_undo=$4
    tuning_words "$audit_listing"
    tuning_record "$1" "[ \"\$(auditctl -l)\" = $words ] || auditctl $audit_undo$5 2>&1 | { ! grep -ivE 'exists|no such|no match|warning'; }" &&
        tuning_try "$1" eval "auditctl $audit_do$5"
}

audit_rule_read() {
    audit_rule_show "$2"
    say "$now" "$1" "$audit_state"
}
