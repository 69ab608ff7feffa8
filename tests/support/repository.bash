# shellcheck shell=bash
# A git repository in r/, whose bench.sh prints a rate, and a matrix that measures it.

in_repository() {
    git -C r -c user.name=test -c user.email=test@localhost "$@"
}

# commit SUBJECT RATE [RATE_WITH_FSYNC]: a rate of `broken` does not build. Each trial is off by up to 1%.
commit() {
    [[ -d r ]] || git init --quiet --initial-branch=main r
    cat >r/bench.sh <<END
# $1
rate=$2
[ "\$FACTOR_FSYNC" != on ] || rate=${3:-$2}
echo "METRIC rps \$((rate + rate * (\$\$ % 21 - 10) / 1000))"
END
    in_repository add --all && in_repository commit --quiet --message "$1"
}

# commits COUNT RATE [RATE_WITH_FSYNC]
commits() {
    local number
    for ((number = 0; number < $1; number++)); do
        commit "change $((++COMMITS))" "${@:2}"
    done
}

# repository_matrix [LINE...]
repository_matrix() {
    cat >m.yaml <<'END'
name: nightly
server: none
build: {source: {git: r, ref: main}, command: '! grep -q broken bench.sh'}
load: {command: 'sh "$BUILD_DIR/bench.sh"'}
END
    printf '%s\n' "$@" >>m.yaml
}
