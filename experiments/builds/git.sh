# shellcheck shell=sh
# git.sh REPOSITORY CACHE archive REF, on the controller: prints "COMMIT SUBJECT" for the commit that REF stands for, and
# leaves its files in CACHE/git-COMMIT.tar.gz.
# git.sh REPOSITORY CACHE line FROM TO: prints such a line for FROM, and for each first parent on the way to TO.
# On failure it prints the cause instead.
repository=$1 cache=$2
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

describe() {
    git -C "$1" -c log.showSignature=false log --format='%H %s' "$2" "$3" "$4" --
}

archive() {
    ref=$1
    resolve
    [ -n "$commit" ] || fail "it has no such branch, tag or commit"
    kept=$cache/git-$commit
    if [ ! -s "$kept.tar.gz" ]; then
        # Not every server hands out a commit by its id.
        { start_checkout && { git -C "$checkout" fetch -q --depth 1 origin "$commit" 2>/dev/null || fetch_everything; } &&
            git -C "$checkout" -c core.autocrlf=false checkout -q --detach "$commit" &&
            git -C "$checkout" submodule -q update --init --recursive &&
            describe "$checkout" -n 1 "$commit" >"$scratch/line" && mv "$scratch/line" "$kept.txt" &&
            tar -C "$scratch" --exclude=.git -czf "$scratch/archive" source && sync "$scratch/archive" &&
            mv "$scratch/archive" "$kept.tar.gz"; } >&2 || fail "it cannot be fetched"
    fi
    if [ -d "$repository" ]; then
        describe "$repository" -n 1 "$commit"
    else
        grep . "$kept.txt" || echo "$commit"
    fi
}

line() {
    ref=$1
    resolve
    from=$commit ref=$2
    [ -n "$from" ] || fail "it has no '$1'"
    resolve
    [ -n "$commit" ] || fail "it has no '$2'"
    history=$repository
    if [ ! -d "$history" ]; then
        history=$checkout
        { start_checkout && fetch_everything; } >&2 || fail "it cannot be fetched"
    fi
    git -C "$history" merge-base --is-ancestor "$from" "$commit" || fail "'$1' is no ancestor of '$2'"
    describe "$history" -n 1 "$from" && describe "$history" --first-parent --reverse "$from..$commit"
}

case $3 in
archive) archive "$4" ;;
line) line "$4" "$5" ;;
esac
