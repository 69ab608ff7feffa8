# What `manual` prints, given to the programs that read it.
load ../support/common

@test "the man pages format with no warning, and hold every flag and the keys" {
    needs man groff
    for page in perfexp.1 perfexp-matrix.5; do
        perfexp manual "$page" -o "$page"
        run -0 groff -man -Tutf8 -ww -z "$page"
        equals "$output" ""
    done
    text=$(MANWIDTH=2000 man -l perfexp.1)
    for command in $(perfexp --help | sed -n 's/^  \([a-z0-9]\+\) .*/\1/p'); do
        contains "$text" "   $command"
        for flag in $(perfexp "$command" --help | grep -oE '^  (-., )?--[a-z-]+' | grep -oE -- '--.*'); do
            contains "$text" "$flag"
        done
    done
    text=$(MANWIDTH=2000 man -l perfexp-matrix.5)
    for key in load.connections server.options.backend tune.sysctl factors.NAME.requires design.pair testbed.server.ssh; do
        contains "$text" "$key:"
    done
}

# Each prints the completions of the line in $1.
complete_bash() {
    perfexp manual bash >completion.bash
    # shellcheck disable=SC2016 # for the inner shell
    bash -c 'source completion.bash; read -ra COMP_WORDS <<<"$1"; [[ $1 != *" " ]] || COMP_WORDS+=("")
             COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _perfexp; printf "%s\n" "${COMPREPLY[@]}"' bash "$1"
}

complete_fish() {
    perfexp manual fish >completion.fish
    # shellcheck disable=SC2016 # for fish
    HOME=$PWD XDG_CACHE_HOME=$PWD fish --no-config -c 'source completion.fish; complete -C $argv[1]' "$1" | cut -f 1
}

# zsh completes only in its line editor, so it gets a terminal, and a key that prints the word that Tab left.
complete_zsh() {
    mkdir -p functions
    perfexp manual zsh >functions/_perfexp
    cat >.zshrc <<'EOF'
fpath=($PWD/functions $fpath)
autoload -U compinit && compinit -u
finish() { print -r -- ${${(z)BUFFER}[-1]} >word; exit }
zle -N finish && bindkey '^B' finish
print ready
EOF
    # shellcheck disable=SC2016 # for zsh
    ZDOTDIR=$PWD timeout 120 zsh -f -c 'zmodload zsh/zpty; zpty z zsh -d -i; zpty -r z line "*ready*"
                                        zpty -wn z "$1"$'"'\t\C-B'"'; zpty -r z >/dev/null; cat word' zsh "$1"
}

completes() {
    touch my-matrix.yaml
    equals "$("complete_$1" 'perfexp pla')" plan
    equals "$("complete_$1" 'perfexp plan my-')" my-matrix.yaml
    contains "$("complete_$1" 'perfexp plan --witho')" --without
    equals "$("complete_$1" 'perfexp plan --format j')" json
    equals "$("complete_$1" 'perfexp plan --testbed my-')" my-matrix.yaml
    equals "$("complete_$1" 'perfexp init fire')" firewalls
}

@test "bash completes commands, flags, choices, studies and files" {
    completes bash
}

@test "fish completes commands, flags, choices, studies and files" {
    needs fish
    completes fish
}

@test "zsh completes commands, flags, choices, studies and files" {
    needs zsh
    completes zsh
}

# validate MATRIX...: prints what the JSON Schema finds wrong.
validate() {
    perfexp manual schema -o schema.json
    /usr/bin/python3 - "$@" <<'EOF'
import json, sys
import jsonschema, yaml

def replaced(loader, node):
    return loader.construct_sequence(node, True) if node.id == "sequence" else loader.construct_mapping(node, True)

yaml.SafeLoader.add_constructor("!unset", lambda loader, node: None)
yaml.SafeLoader.add_constructor("!replace", replaced)
schema = json.load(open("schema.json"))
jsonschema.Draft7Validator.check_schema(schema)
for path in sys.argv[1:]:
    for error in jsonschema.Draft7Validator(schema).iter_errors(yaml.safe_load(open(path))):
        print(path, ".".join(map(str, error.path)), error.message[:200])
EOF
}

@test "the JSON Schema accepts every study, and refuses mistakes" {
    /usr/bin/python3 -c 'import jsonschema, yaml' 2>/dev/null || skip "python3-jsonschema or python3-yaml is not installed"
    cat >tags.yaml <<'EOF'
.shared: &shared {connections: 10k}
name: t
testbed: bed.yaml
load: {<<: *shared, warmup: 0}
design: [ladder, {pair: [a, b]}]
factors:
  a: {load: {connections: !unset }, build: {cflags: !replace []}}
  b:
EOF
    run -0 validate tags.yaml "$ROOT"/experiments/studies/*.yaml
    equals "$output" ""
    echo '{name: t, rounds: few, load: {durtion: 1s, warmup: 2}, factors: {a: {setup: {}}}}' >bad.yaml
    run -0 validate bad.yaml
    for part in "bad.yaml rounds" "'durtion' was unexpected" "bad.yaml load.warmup" "bad.yaml factors"; do
        contains "$output" "$part"
    done
}

@test "an unknown page lists the known ones" {
    run -2 perfexp manual tcsh
    contains "$output" "bash zsh fish"
}

@test "help on the help is the overview" {
    for word in help --help -h; do
        equals "$(perfexp help "$word")" "$(perfexp --help)"
    done
}

@test "the help groups the commands by task" {
    perfexp --help | awk '/^[A-Z].*:$/ { task = $1 } /^  [a-z]/ { print task, $1 }' >tasks
    equals "$(grep -E ' (init|check|run|analyze|bisect|verify)$' tasks | xargs)" \
        'Prepare init Prepare check Measure: run Understand analyze Catch bisect Publish verify'
    run -1 grep '^ ' tasks
}
