# shellcheck shell=sh
# The host's side of container.h.

# container_find_engine NAME...: prints the first that works as four lines: its name, the words that run it, its
# version, and the flags that it needs. Otherwise it fails, with the cause.
container_find_engine() (
    cause="it has neither docker nor podman"
    [ $# -gt 1 ] || cause="it has no $1"
    for name; do
        program=$(command -v "$name") || continue
        for engine in "$program" "sudo -n -E $program"; do
            if ! about=$($engine info 2>&1); then
                [ "$engine" != "$program" ] || cause="$name does not work: $(printf '%s\n' "$about" | grep -iE -m 1 'error|cannot|denied')"
                continue
            fi
            # Files that the server writes in TRIAL_DIR must be the login user's to remove.
            flags=--user=$(id -u):$(id -g)
            ! printf '%s\n' "$about" | grep -qE '^ *rootless(: true)?$' || flags=
            printf '%s\n' "$name" "$engine" "$($engine --version 2>/dev/null)" "$flags"
            exit 0
        done
    done
    echo "$cause"
    exit 1
)

# container_confine FOLDER: sets Podman up for a lab host, and prints as container_find_engine does. The lab's /run and
# pids are its own, so to the machine's Podman state it would look like a reboot. It therefore gets a store of its own,
# which only reads the machine's images, and makes no cgroups.
container_confine() (
    program=$(command -v podman) || { echo "the lab runs containers only with podman, which is not installed" && exit 1; }
    [ "$(id -u)" = 0 ] || { echo "the lab runs containers only as root" && exit 1; }
    if [ ! -e "$1/containers.conf" ]; then
        images=/var/lib/containers/storage driver=vfs
        [ ! -d $images/overlay-images ] || driver=overlay
        [ -d "$images/$driver-images" ] && images="\"$images\"" || images=
        mkdir -p "$1" || exit
        for state in /var/lib/cni /var/lib/containers/cache; do
            mkdir -p $state && mount -t tmpfs perfexp $state || exit
        done
        # The runtime insists on a cgroup file system, though it will not write there.
        unshare -C mount -t cgroup2 -o ro perfexp /sys/fs/cgroup || exit
        printf '%s\n' '[storage]' "driver = \"$driver\"" "graphroot = \"$1/store\"" 'runroot = "/run/perfexp-containers"' \
            '[storage.options]' "additionalimagestores = [$images]" >"$1/storage.conf"
        printf '%s\n' '[containers]' 'cgroups = "disabled"' 'log_driver = "k8s-file"' \
            '[engine]' 'cgroup_manager = "cgroupfs"' 'events_logger = "none"' 'lock_type = "file"' 'runtime = "crun"' \
            '[network]' "network_config_dir = \"$1/networks\"" >"$1/containers.conf"
    fi 2>&1
    # Podman's own limits are higher than a process that is itself confined may ask for.
    flags=$(awk '/^Max open files/ { printf "--ulimit=nofile=%s:%s ", $5, $5 }
                 /^Max processes/ { printf "--ulimit=nproc=%s:%s ", $4, $4 }' /proc/self/limits | sed 's/unlimited/-1/g')
    printf '%s\n' podman "env CONTAINERS_CONF=$1/containers.conf CONTAINERS_STORAGE_CONF=$1/storage.conf $program" \
        "$($program --version)" "$flags"
)

# container_resolve IMAGE ENGINE...: prints the image's id, and the digest by which another host can pull it.
container_resolve() (
    image=$1 format='{{.Id}} {{range .RepoDigests}}{{.}} {{end}}'
    shift
    "$@" image inspect --format "$format" "$image" 2>/dev/null && exit
    # An archive's path is not the name that its image then has, so go by what the pull prints.
    pulled=$("$@" pull -q "$image") && "$@" image inspect --format "$format" "$(printf '%s\n' "$pulled" | tail -n 1)"
)

# container_enter PID...: points service_proof.sh at the network of the first that is in the container. Fails if none is yet.
container_enter() {
    for container_pid; do
        # shellcheck disable=SC3013 # every shell that is /bin/sh on Linux has it
        if [ -d "/proc/$container_pid" ] && ! [ "/proc/$container_pid/ns/mnt" -ef /proc/self/ns/mnt ]; then
            proof_net=/proc/$container_pid/net
            return 0
        fi
    done
    return 1
}

# container_listens PORT PID...
container_listens() (
    port=$1
    shift
    container_enter "$@" && [ -n "$(proof_listeners "$port")" ]
)

# container_serving PORT PID...: proof_serving, inside the container.
container_serving() {
    container_port=$1
    shift
    container_enter "$@" && proof_serving "$container_port" "$@"
    container_status=$?
    # shellcheck disable=SC2034
    proof_net=
    return $container_status
}

# container_filters PID: how many seccomp filters it has. Before Linux 5.9 there is only the mode, 0 or 2.
container_filters() {
    awk '/^Seccomp(_filters)?:/ { count = $2 } END { print count + 0 }' "/proc/$1/status"
}

# container_observe: the network and the seccomp state of the process that container_serving entered. A network's
# files have inodes of their own, and unlike its namespace's link, anyone may look at them.
container_observe() {
    if [ "$(stat -c %i "/proc/$container_pid/net/dev")" = "$(stat -c %i "/proc/$$/net/dev")" ]; then
        echo host
    else
        echo bridge
    fi
    if [ "$(container_filters "$container_pid")" -gt "$(container_filters $$)" ]; then
        echo filtered
    else
        echo unconfined
    fi
}
