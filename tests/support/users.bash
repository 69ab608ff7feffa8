# shellcheck shell=bash

# enter_open_folder FILE...: an ordinary user may be unable to reach the build or the test's own folder, so this goes to
# a new one, $open, which is on PATH and holds copies of the files. Remove it in teardown. For each NAME in $users,
# `as_NAME COMMAND` runs the command: as whoever runs the tests and, if that is root, as an ordinary user too.
enter_open_folder() {
    open=$(mktemp -d)
    chmod 777 "$open"
    cp "$@" "$open"
    cd "$open" || return
    PATH=$open:$PATH
    users=(self)
    printf '#!/bin/sh\nXDG_CACHE_HOME=%s/self.cache exec "$@"\n' "$open" >as_self
    if ((EUID == 0)) && unshare --mount true; then
        users+=(other)
        { cat /etc/passwd && echo "tester:*:54321:54321::$open:/bin/sh"; } >passwd
        cat >as_other <<END
#!/bin/sh
XDG_CACHE_HOME=$open/other.cache exec unshare --mount sh -c 'mount --bind $open/passwd /etc/passwd &&
    exec setpriv --reuid 54321 --regid 54321 --clear-groups "\$@"' sh "\$@"
END
    fi
    chmod 755 as_* && chmod -R a+r .
}
