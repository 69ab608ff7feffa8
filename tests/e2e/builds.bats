#!/usr/bin/env bats
# shellcheck disable=SC2016 # commands in a matrix are for the hosts' shells
load ../support/common
load ../support/programs

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
    mkdir source
    printf '#include <stdio.h>\nint main(void) { return printf("METRIC n %%d\\n", N) < 0; }\n' >source/n.c
}

# program SOURCE [KEYS]: a matrix that builds n.c and runs it, and counts its builds in the file `built`.
program() {
    matrix <<END
server: none
metric: n
build:
  source: $1
  cflags: [-DN=1]
  command: 'test ! -e n && echo x >>"$PWD/built" && \$CC \$CFLAGS -w -o n n.c'
  ${2-}
load: {command: '"\$BUILD_DIR/n"'}
END
}

builds() {
    wc -l <built
}

archive_source() {
    echo "{url: 'file://$PWD/$1', sha256: '$(sha256sum <"$1" | cut -c-64)'}"
}

commit() {
    git -C source add . && git -C source -c user.name=t -c user.email=t@example.org commit -qm "$1"
}

@test "each distinct build is made once, in a fresh tree, and a second run makes none" {
    program source
    echo 'factors: {two: {build: {cflags: [-DN=2]}}, other: {env: {A: b}}}' >>m.yaml
    run -0 perfexp run m.yaml
    equals "$(metric n | xargs)" "1.0 1.0 2.0 2.0"
    equals "$(builds)" 2
    run -0 perfexp run m.yaml
    lacks "$output" Building
    equals "$(builds)" 2
    run -0 perfexp show --format json
    said "$(cc --version | head -n 1)"
    said "-DN=1 -DN=2"
    said "$(cat cache/perfexp/*/builds/*.??????/sums | head -c 64)"
}

@test "an edited source or a damaged program is built again" {
    program source
    run -0 perfexp run m.yaml
    sed -i 's/, N)/, N + 6)/' source/n.c
    run -0 perfexp run m.yaml
    equals "$(metric n)" 7.0
    find cache -name n -exec truncate -s 10 {} +
    run -0 perfexp run m.yaml
    equals "$(metric n) $(builds)" "7.0 3"
}

@test "runs that share a cache at the same time build once" {
    program source "check: sleep 1"
    perfexp run m.yaml --db other.db >other.log 2>&1 &
    run -0 perfexp run m.yaml
    wait $!
    equals "$(metric n) $(builds)" "1.0 1"
}

@test "a level that fails to build or fails its check is not measured, and the others are" {
    program source "check: 'echo checking; test \"\$(./n)\" != \"METRIC n 3\"'"
    cat >>m.yaml <<'END'
factors:
  flavour:
    levels:
      good: {}
      broken: {build: {cflags: [-DN=nonsense]}}
      wrong: {build: {cflags: [-DN=3]}}
      exotic: {build: {cc: no-such-cc -x}}
END
    run -1 perfexp run m.yaml
    equals "$(query "select cell from results where metric = 'n'")" flavour=good
    said "undeclared"
    said "its check exited with status 1: checking"
    said "the compiler 'no-such-cc -x' is not installed"
    run -1 perfexp check m.yaml
    contains "${output//\'/}" "--without flavour=broken --without flavour=wrong --without flavour=exotic"
}

@test "a failed build is quoted from the compiler's first error, and a failed check from its end" {
    program source "check: 'echo \"n.c:1: error: provoked\"; seq 20; echo one test failed; false'"
    fails_with "one test failed"
    sed -i "s|^  command: .*|  command: 'echo \"checking: errors.h\"; seq 20; cc n.c; seq 20; false'|" m.yaml
    fails_with "undeclared"
}

@test "a build that hangs, or whose check changes the program, fails" {
    program source "check: sleep 600"
    echo 'deadlines: {build: 3s}' >>m.yaml
    fails_with "still running after 3"
    program source "check: cc -DN=9 -o n n.c"
    fails_with "its check replaced"
}

@test "two levels that give the same binary are pointed out" {
    program source
    echo 'factors: {idle: {build: {cflags: [-DUNUSED]}}}' >>m.yaml
    run -0 perfexp run m.yaml
    said "idle=off and idle=on gave the same binary"
}

@test "a build sees its own section and nothing else" {
    program source "env: {OWN: 'a b'}"$'\n'"  check: 'test \"\$OWN/\$SHARED/\$ROUND/\$PWD\" = \"a b///\$BUILD_DIR\"'"
    echo 'env: {SHARED: x}' >>m.yaml
    run -0 perfexp run m.yaml
}

@test "an archive is downloaded once, and unpacked without its top folder" {
    touch source/café.txt
    tar czf n.tar.gz --format=pax source
    port=$(free_port)
    python3 -m http.server --bind 127.0.0.1 "$port" >/dev/null 2>&1 3>&- &
    eventually bash -c "true 2>/dev/null </dev/tcp/127.0.0.1/$port"
    program "$(archive_source n.tar.gz | sed "s|file://$PWD|http://127.0.0.1:$port|")"
    run perfexp run m.yaml
    kill $!
    equals "$status $(metric n)" "0 1.0"
    run -0 perfexp run m.yaml --set 'build.cflags=[-DN=4]'
    equals "$(metric n)" 4.0
}

@test "a wrong checksum, or what is no archive, is refused and not kept" {
    tar czf n.tar.gz source
    program "$(archive_source n.tar.gz)"
    echo tampered >>n.tar.gz
    run -2 perfexp run m.yaml
    said "wrong checksum: its sha256 is $(sha256sum <n.tar.gz | cut -c-64)"
    program "$(archive_source source/n.c)"
    run -2 perfexp run m.yaml
    said "tar archive"
    equals "$(ls cache/perfexp/sources)" ""
}

@test "an archive that would write outside its folder is refused" {
    python3 - <<'END'
import os, tarfile
def archive(name, *members):
    with tarfile.open(name, "w") as tar:
        for path, kind, target in members:
            member = tarfile.TarInfo(path)
            member.type, member.linkname = kind, target
            tar.addfile(member)
here = os.getcwd()
archive("up.tar", ("a/../../escaped", tarfile.REGTYPE, ""))
archive("absolute.tar", (here + "/escaped", tarfile.REGTYPE, ""))
archive("through.tar", ('a/"l', tarfile.SYMTYPE, here), ('./a//"l/escaped', tarfile.REGTYPE, ""))
archive("hard.tar", ("escaped", tarfile.LNKTYPE, here + "/source/n.c"))
END
    for name in up absolute through hard; do
        program "$(archive_source $name.tar)"
        run -2 perfexp run m.yaml
        said "would write outside its folder"
    done
    equals "$(find . -name escaped)" ""
}

@test "a git ref is built as committed, and a moved one is another run" {
    needs git
    git -C source init -q -b main && commit one
    git -C source -c user.name=t -c user.email=t@example.org tag -am v1 v1
    sed -i 's/, N)/, N + 1)/' source/n.c
    program "{git: source, ref: main}"
    run -0 perfexp run m.yaml
    equals "$(metric n)" 1.0
    commit two
    run -0 perfexp run m.yaml --set rounds=2
    equals "$(metric n | xargs)" "2.0 2.0"
    for ref in v1 "$(git -C source rev-parse --short v1^0)"; do
        program "{git: 'file://$PWD/source', ref: '$ref'}"
        run -0 perfexp run m.yaml
        equals "$(metric n)" 1.0
    done
    equals "$(builds)" 2
    program "{git: 'file://$PWD/source', ref: nowhere}"
    run -2 perfexp run m.yaml
    said "cannot get 'nowhere'"
}

@test "plan refuses builds that cannot mean what they say" {
    while IFS='|' read -r build cause; do
        matrix <<<"build: $build"
        refused "$cause"
    done <<'END'
none|perfexp-server has to be built
{source: source, command: make}|nothing starts it
{source: source, cflags: [-O3]}|nothing compiles this source
{cflags: [-DX=$FACTOR_X]}|cannot see FACTOR_
{env: {CFLAGS: -O3}}|comes from the build's 'cflags'
{source: {url: "https://example.org/a.tgz"}}|needs its 'sha256'
{source: {url: "https://example.org/a.tgz", git: a}}|a source is a folder
END
}

@test "the lab checks packages, and installs and runs nothing" {
    needs dpkg-query
    program source
    echo "setup: {packages: {apt: [dash]}, commands: ['touch $PWD/ran']}" >>m.yaml
    run -0 perfexp run m.yaml
    [ ! -e ran ]
    run -1 perfexp run m.yaml --set 'setup.packages.apt=[dash, perfexp-absent]'
    said "sudo apt install perfexp-absent"
}
