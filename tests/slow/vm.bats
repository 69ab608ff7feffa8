# QEMU guests. The first run builds their image, which needs Debian's archive.
# shellcheck disable=SC2016
load ../support/common
load ../support/sshd

PATH=$BUILD/tests:$PATH
export DEADLINE=600

setup() {
    needs qemu-system-x86_64 mmdebstrap
    cd "$BATS_TEST_TMPDIR" || return
}

@test "guests reach each other, boot through GRUB, and keep their disk over a reboot" {
    run -0 on_hosts '{vm: {clients: 2, cpus: 1, memory_mb: 512}}' describe rtt \
        'server:echo "running: $(systemctl is-system-running --wait)" $(systemctl is-active auditd)' \
        'root@server:echo "as $(id -un)"; echo kept >/etc/note' \
        'root@server:sed -i "s/ quiet/ quiet marked/" /boot/grub/grub.cfg' \
        reboot 'root@server:echo "after: $(cat /etc/note) $(grep -o marked /proc/cmdline)"' \
        'client-2:echo "elsewhere: $(ls /etc/note 2>/dev/null)."' rtt
    contains "$output" 'its timings mean nothing'
    contains "$output" 'server.os=Debian GNU/Linux 12'
    contains "$output" 'server.user=admin'
    contains "$output" 'server.cpu_count=1'
    contains "$output" 'server.compiler=cc '
    contains "$output" 'client-2.hostname=client-2'
    contains "$output" $'running: running active\nas root\nafter: kept marked\nelsewhere: .\nclient.rtt=0.'
}

@test "hold says how to log in to a guest, which then has the cell's settings" {
    printf '%s\n' 'name: look' 'testbed: {vm: {cpus: 1, memory_mb: 512}}' 'server: none' 'load: {command: "true"}' \
        'factors: {swap: {tune: {sysctl: {vm.swappiness: 7}}}}' >m.yaml
    perfexp hold m.yaml --cell swap=on >out 3>&- &
    local controller=$!
    until grep -q Holding out; do kill -0 $controller && sleep 1; done
    run sh -c "$(sed -n 's/^  To log in: //p' out | head -n 1) -n 'hostname; cat /proc/sys/vm/swappiness'"
    kill $controller
    wait $controller || true
    equals "$output" $'server\n7'
}

@test "a service has a guest of its own, which alone is rebooted, and runs there as another account through sudo" {
    cat >m.yaml <<'END'
name: tiers
testbed: {vm: {cpus: 1, memory_mb: 512}}
rounds: 1
deadlines: {ready: 5m}
server: none
services:
  db:
    user: nobody
    setup: {commands: ['chmod 700 ~']}
    tune: {kernel_args: {transparent_hugepage: never}}
    options: {threads: 1}
    ready: tcp
load: {command: 'echo METRIC rps 1'}
END
    run -0 perfexp run m.yaml
    equals "$(grep Rebooting <<<"$output")" "Rebooting 'db'"
    equals "$(sqlite3 perfexp.db "SELECT DISTINCT host, observed FROM evidence
        WHERE setting IN ('services.db.user', 'kernel_args.transparent_hugepage') ORDER BY 2" | xargs)" \
        'db|nobody db|transparent_hugepage=never'
}

has_guests() {
    [[ $(ps -o args= -p "$(family_of "$1" | paste -sd ,)") == *perfexp-server*perfexp-client* ]]
}

@test "guests die with a controller that is killed" {
    on_hosts vm 'server:sleep 1000' 3>&- &
    local controller=$! family
    eventually has_guests $controller
    mapfile -t family < <(family_of $controller)
    kill -s KILL $controller
    eventually none_alive "${family[@]}"
}

@test "a guest's kernel encrypts for perfexp-server, on both backends" {
    cat >m.yaml <<'END'
name: ktls
testbed: {vm: {cpus: 1, memory_mb: 768}}
rounds: 1
max_errors: 0%
deadlines: {ready: 5m}
build: {cflags: [-O0]}
tune: {module: {tls: loaded}}
server: {options: {tls: on, ktls: on}}
load:
  mix: {small: {path: /plaintext, expect: 'Hello, World!'}, large: {path: /bytes/1000000}}
  connections: 2
  requests_per_connection: 5
  warmup: 0
  requests: 30
  timeout: 1m
hooks:
  after_ready: [{run: 'grep TlsTxSw /proc/net/tls_stat >"$TRIAL_DIR/before"'}]
  after_stop: [{run: 'grep TlsTxSw /proc/net/tls_stat | cat "$TRIAL_DIR/before" - | awk "{ n = \$2 - n } END { print \"METRIC offloaded\", n }"'}]
factors:
  uring: {server: {options: {backend: io_uring}}}
  old: {load: {tls: {version: 1.2}}}
END
    run -0 perfexp run m.yaml
    equals "$(sqlite3 perfexp.db "SELECT metric, count(*) FROM results
        WHERE metric IN ('large.requests', 'offloaded', 'small.requests') AND value >= 2 GROUP BY 1" | xargs)" \
        'large.requests|4 offloaded|4 small.requests|4'
}
