# shellcheck shell=sh
# The host's side of service_user.h.
#
# The service's three folders lie in the login's home, which the account may not be allowed into. The home's permissions
# are left alone: the service gets a mount namespace in which the home is empty but for those three.

# user_find NAME [if-root]: prints its uid, its gid, its home, the uid of this shell, and its name. With if-root, any
# login but root stands in for it.
user_find() (
    [ -z "${2-}" ] || [ "$(id -u)" = 0 ] || set -- "$(id -un)"
    entry=$(getent passwd "$1") || exit
    printf '%s\n' "$entry" | awk -F : 'NR == 1 { print $3; print $4; print ($6 == "" ? "/" : $6) }'
    id -u
    printf '%s\n' "$1"
)

# user_prepare UID GID TRIAL_DIR FILES_DIR BUILD_DIR, as root: prints the path of unshare, and root's PATH. The
# login's group keeps its way into TRIAL_DIR, for the hooks.
user_prepare() (
    { command -v setpriv >/dev/null && command -v unshare; } ||
        { echo "setpriv or unshare is missing; install util-linux" >&2 && exit 1; }
    setpriv --reuid "$1" --regid "$2" --init-groups true ||
        { echo "this host cannot change accounts; the lab can only when perfexp runs as root" >&2 && exit 1; }
    rm -rf "$3" && mkdir -m 770 "$3" && chown "$1:$(stat -c %g "${3%/*}")" "$3" &&
        chgrp -hR "$2" "$4" && chmod -R g+rX "$4" && printf '%s\n' "$PATH"
)

# user_barrier UID GID FOLDER: prints the first folder above FOLDER that the account may not enter, if there is one.
user_barrier() {
    # shellcheck disable=SC2016
    setpriv --reuid "$1" --regid "$2" --init-groups sh -c '
        above=${1%/*} barrier=
        while [ -n "$above" ]; do
            [ -x "$above" ] || barrier=$above
            above=${above%/*}
        done
        printf %s "$barrier"' sh "$3"
}

# user_reveal UID GID FOLDER DESCRIPTOR: covers what bars the way with an empty folder, and puts FOLDER, which is
# open as DESCRIPTOR, back in its place.
user_reveal() {
    user_covered=$(user_barrier "$@")
    [ -z "$user_covered" ] || [ ! -d "$3" ] || mount -t tmpfs -o mode=755 perfexp "$user_covered" || return
    [ -d "$3" ] || { mkdir -p "$3" && mount --no-canonicalize --bind "/proc/self/fd/$4" "$3"; }
}

# user_enter PATH UID GID TRIAL_DIR FILES_DIR BUILD_DIR COMMAND...: becomes COMMAND. Call it as root, in a mount
# namespace of its own. PATH is root's, since the service's variables may have changed that.
user_enter() {
    # shellcheck disable=SC2094 # the folders are only held open
    (
        PATH=$1
        umask 022
        user_reveal "$2" "$3" "$4" 3 && user_reveal "$2" "$3" "$5" 4 && user_reveal "$2" "$3" "$6" 5
    ) 3<"$4" 4<"$5" 5<"$6" && cd "$4" || exit 126
    user_setpriv=$(PATH=$1 && command -v setpriv) user_uid=$2 user_gid=$3
    shift 6
    exec "$user_setpriv" --reuid "$user_uid" --regid "$user_gid" --init-groups "$@"
}
