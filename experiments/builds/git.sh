# shellcheck shell=sh
# git.sh REPOSITORY REF CACHE, on the controller: prints the commit that REF stands for, and leaves its files in
# CACHE/git-COMMIT.tar.gz. On failure it prints the cause instead.
repository=$1 ref=$2 cache=$3
# Inside a git hook these would point every command at the user's own repository.
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
export GIT_TERMINAL_PROMPT=0 LC_ALL=C

scratch=$(mktemp -d "$cache/git.XXXXXX" 2>&1) || { echo "$scratch" && exit 1; }
trap 'rm -rf "$scratch"' EXIT
exec 2>"$scratch/errors"
checkout=$scratch/source

fail() {
    grep -m 2 -E '^(fatal|error|tar|ssh):' "$scratch/errors" || echo "$1"
    exit 1
}

fetch_everything() {
    git -C "$checkout" fetch -q --tags origin '+refs/heads/*:refs/remotes/origin/*'
}

start_checkout() {
    [ -d "$checkout" ] || { git init -q "$checkout" && git -C "$checkout" remote add origin "$repository"; }
}

# Sets $commit, to nothing if there is no such ref. A tag comes before a branch, as in git itself.
resolve() {
    if [ -d "$repository" ]; then
        repository=$(cd "$repository" && pwd)
        commit=$(git -C "$repository" rev-parse -q --verify "$ref^{commit}")
        return
    fi
    case $ref in
    *[!0-9a-f]*) ;;
    *) [ ${#ref} -ne 40 ] || { commit=$ref && return; } ;;
    esac
    refs=$(git ls-remote "$repository" "$ref" "$ref^{}") || fail "it cannot be reached"
    for name in "$ref^{}" "$ref" "refs/tags/$ref^{}" "refs/tags/$ref" "refs/heads/$ref"; do
        commit=$(printf '%s\n' "$refs" | awk -v name="$name" '$2 == name { print $1 }')
        [ -z "$commit" ] || return
    done
    case $ref in
    *[!0-9a-f]*) ;;
    *) start_checkout && fetch_everything && commit=$(git -C "$checkout" rev-parse -q --verify "$ref^{commit}") ;;
    esac
}

resolve
[ -n "$commit" ] || fail "it has no such branch, tag or commit"
archive=$cache/git-$commit.tar.gz
if [ ! -s "$archive" ]; then
    # Not every server hands out a commit by its id.
    { start_checkout && { git -C "$checkout" fetch -q --depth 1 origin "$commit" 2>/dev/null || fetch_everything; } &&
        git -C "$checkout" -c core.autocrlf=false checkout -q --detach "$commit" &&
        git -C "$checkout" submodule -q update --init --recursive &&
        tar -C "$scratch" --exclude=.git -czf "$scratch/archive" source && sync "$scratch/archive" &&
        mv "$scratch/archive" "$archive"; } >&2 || fail "it cannot be fetched"
fi
echo "$commit"
