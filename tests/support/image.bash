# shellcheck shell=bash

# make_image FILE [PROGRAM...]: writes the image localhost/perfexp-test as `docker save` would, with no engine and no
# registry. It holds a shell, the PROGRAMs, and the libraries that they and perfexp-server need.
make_image() {
    local archive=$1 work file
    work=$(mktemp -d)
    for file in /bin/sh "${@:2}" $(ldd /bin/sh "${@:2}" | grep -o '[[:space:]]/[^ ]*') \
        $(/sbin/ldconfig -p | awk '$1 ~ /^lib(m|uring)\.so\.[0-9]+$/ { print $NF }'); do
        install -D "$file" "$work/root$file"
    done
    tar -C "$work/root" -cf "$work/layer.tar" .
    printf '{"architecture": "%s", "os": "linux", "config": {"Env": ["PATH=/usr/bin:/bin"]},
             "rootfs": {"type": "layers", "diff_ids": ["sha256:%s"]}}' \
        "$(dpkg --print-architecture)" "$(sha256sum <"$work/layer.tar" | cut -c-64)" >"$work/config.json"
    echo '[{"Config": "config.json", "RepoTags": ["localhost/perfexp-test:latest"], "Layers": ["layer.tar"]}]' \
        >"$work/manifest.json"
    tar -C "$work" -cf "$archive" manifest.json config.json layer.tar
    rm -rf "$work"
}
