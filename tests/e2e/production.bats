#!/usr/bin/env bats
# A cell's settings as files, and `verify`. tests/slow/production.bats gives the files to systemd, TuneD and Ansible.
# shellcheck disable=SC2016
load ../support/common
load ../support/sshd
load ../support/tuned

# Messages and comments are wrapped, so this looks for PART in TEXT as one line.
says() {
    contains "$(tr -s ' \n#' ' ' <<<"$1")" "$2"
}

# measured <<<YAML: a run in which `a` gives +25%, `b` +100% and `c` nothing. Its cells are then given
# the settings on standard input, in the stored matrix alone, so that host-wide ones need no guest.
measured() {
    local common=('name: web' 'rounds: 3' 'testbed: testbed.yaml' 'secrets: [TOKEN]')
    printf '%s\n' "${common[@]}" 'server: none' 'env: {A: 100, B: 10}' \
        "load: {command: 'echo METRIC rps \$((A * B + \$\$ % 7))'}" \
        'factors: {a: {env: {A: 125}}, b: {env: {B: 20}}, c: {env: {C: 1}}}' >matrix.yaml
    if [[ -f $BATS_FILE_TMPDIR/measured.db ]]; then
        cp "$BATS_FILE_TMPDIR/measured.db" perfexp.db
    else
        TOKEN=s3cr3t-t0ken in_network perfexp run matrix.yaml >log 2>&1
        sqlite3 perfexp.db ".backup '$BATS_FILE_TMPDIR/measured.db'"
    fi
    { printf '%s\n' "${common[@]}" && cat; } >stored.yaml
    sqlite3 perfexp.db "UPDATE runs SET matrix_text = CAST(readfile('stored.yaml') AS TEXT)"
}

host_wide() {
    measured <<'Y'
server: {command: serve --workers $WORKERS}
build: {source: ., command: make, cflags: [-O1]}
env: {WORKERS: 1, ODD: 'it''s "$HOME" `id` \'}
files:
  conf/app.conf: {text: 'workers ${WORKERS} in ${TRIAL_DIR} with ${TOKEN} $own', expand: [WORKERS, TRIAL_DIR, TOKEN]}
tune:
  sysctl: {vm.swappiness: 1, vm.dirty_ratio: 5}
factors:
  a:
    tune:
      kernel_args: {mitigations: off, quiet: absent, memmap: 4K$0x1000}
      sysctl: {net.core.somaxconn: 4096, net/ipv4/conf/eth0.7/rp_filter: 1, vm.dirty_ratio: !unset }
      module: {ip_tables: absent, tcp_vegas: {alpha: 3}}
  b:
    env: {WORKERS: 8}
    build: {cflags: [-march=native]}
    tune: {thp: {enabled: never}, nftables: {guard: empty}, service: {irqbalance: stopped}}
    tune_client: {sysctl: {net.ipv4.tcp_tw_reuse: 1}}
  c: {tune: {sysctl: {kernel.useless: 1}}}
Y
}

@test "files has each setting of the recommended cell in its own place, with its gain and its run" {
    host_wide
    TOKEN=s3cr3t-t0ken run -0 perfexp export --config files --cell recommended -o out
    says "$output" 'of the cell a=on,b=on of run 1 (web)'
    says "$output" 'kernel_args.mitigations, module.ip_tables and nftables.guard may lower'
    says "$output" 'server.command: it belongs to how you build or start the program'
    says "$output" 'sysctl.vm.dirty_ratio: only the baseline sets it'
    says "$output" 'export it with --host client'
    says "$output" 'Fill in ${TRIAL_DIR} and ${TOKEN} in root/etc/perfexp/server/files/conf/app.conf'
    cd out/root/etc
    equals "$(grep '^[a-z]' sysctl.d/*)" $'vm.swappiness = 1\nnet.core.somaxconn = 4096\nnet/ipv4/conf/eth0.7/rp_filter = 1'
    says "$(grep -B1 swappiness sysctl.d/*)" 'As in the baseline of run 1 (web), so it has no measured gain'
    [[ $(grep -B1 somaxconn sysctl.d/*) == '# a=on: rps +2'[45]*' to +2'*') against this cell without it, in run 1 (web).'* ]]
    says "$(grep -B1 'mitigations=off' default/grub.d/*)" "WARNING: this lowers the host's security"
    equals "$(grep '^[a-z]' modprobe.d/*)" $'blacklist ip_tables\ninstall ip_tables /bin/false\noptions tcp_vegas alpha=3'
    equals "$(grep '^[a-z]' modules-load.d/*)" tcp_vegas
    contains "$(grep -B1 transparent_hugepage perfexp/settings.sh)" '# b=on: rps +'
    equals "$(<perfexp/server/files/conf/app.conf)" 'workers 8 in ${TRIAL_DIR} with ${TOKEN} $own'
    equals "$(sh -c '. perfexp/server/run.env; . perfexp/server/build.env; printf %s "$WORKERS|$ODD|$CFLAGS|$FILES_DIR"')" \
        '8|it'\''s "$HOME" `id` \|-O1 -march=native|/etc/perfexp/server/files'
    equals "$(GRUB_CMDLINE_LINUX='quiet quiet mitigations=auto ro' GRUB_CMDLINE_LINUX_DEFAULT='quieter quiet' \
        sh -ec '. default/grub.d/*.cfg; printf %s "$GRUB_CMDLINE_LINUX|$GRUB_CMDLINE_LINUX_DEFAULT"')" \
        'ro|quieter mitigations=off memmap=4K\$0x1000'
    sh -n perfexp/settings.sh
    sh -n ../../install.sh
    run -1 grep -r -e s3cr3t -e useless ../..
}

@test "no format drops a setting: the README has each, and says which are left" {
    host_wide
    local format
    for format in files ansible tuned; do
        run -0 perfexp export --config "$format" -o "$format"
        grep -oE '^[a-z_]+\.[^ ]+:' "$format/README.txt" | sort >"$format.names"
    done
    equals "$(wc -l <files.names)" 20
    cmp files.names ansible.names
    cmp files.names tuned.names
    diff -r files/root ansible/files
    says "$output" 'kernel_args.quiet: TuneD can only add kernel arguments'
    says "$output" 'kernel_args.memmap: TuneD would misread'
    says "$output" 'env.WORKERS: tuned has no place for it; --config files has'
    equals "$(grep -E '^[^#]' tuned/tuned.conf | grep -vE '^(type|priority|summary)=' | xargs)" \
        '[main] [bootloader] cmdline_perfexp_1=+mitigations=off [script] script=${i:PROFILE_DIR}/script.sh [sysctl] vm.swappiness=1 net.core.somaxconn=4096 [script_4] script=${i:PROFILE_DIR}/script_4.sh [sysfs] /sys/kernel/mm/transparent_hugepage/enabled=never [script_6] script=${i:PROFILE_DIR}/script_6.sh'
    contains "$(<tuned/script_4.sh)" 'eth0.7/rp_filter=1'
    run -0 perfexp export --config files --host client -o client
    equals "$(grep -h '^[a-z]' client/root/etc/sysctl.d/*)" 'net.ipv4.tcp_tw_reuse = 1'
    says "$output" 'a=on: rps +2'
    says "$output" 'It sets nothing on this host'
}

@test "a certificate's key type is listed, and a firewall that only the baseline has is warned about" {
    measured <<'Y'
server: {command: serve $TLS_CERT}
certificate: rsa
tune: {nftables: {guard: "chain c { counter; }"}}
factors: {a: {certificate: ecdsa}, b: {tune: {nftables: {guard: !unset }}}, c: {env: {C: 1}}}
Y
    run -0 perfexp export --config files -o out
    says "$output" 'WARNING: nftables.guard may lower'
    lacks "$output" 'sets nothing'
    says "$(<out/README.txt)" 'certificate: ecdsa Left out: the run made its own; give yours a key of this type. a=on: rps +2'
    says "$(<out/README.txt)" 'WARNING: a host without this table'
}

@test "the README's command for verify can be pasted, however long the cell's name is" {
    local long
    long=$(printf 'x%.0s' {1..50})
    factors 'env: {A: 0, B: 0}' <<<"a: {levels: {none: {}, 'a  $long': {env: {A: 1}}}}"$'\n'"b$long: {env: {B: 1}}"
    run -0 in_network perfexp run matrix.yaml
    perfexp export --config files --cell "a=a  $long,b$long=on" -o out
    run -0 in_network sh -c "$(grep '^ *perfexp verify' out/README.txt | sed s/FILE/testbed.yaml/)"
    says "$output" 'There is no tuning to read'
}

@test "a later export replaces an earlier one, and no other folder is written to" {
    host_wide
    perfexp export --config files -o out
    echo mine >out/notes
    run -0 perfexp export --config files --cell baseline -o out
    [[ ! -e out/root/etc/default && -f out/notes ]]
    contains "$(<out/install.sh)" 'rm /etc/default/grub.d/zz-perfexp.cfg'
    run -2 perfexp export --config files -o .
    contains "$output" 'give -o a new or empty folder'
    run -2 perfexp export --config files
    contains "$output" 'name their folder with -o'
    run -2 perfexp export --config files --host db -o new
    contains "$output" 'give one of: server, client'
    run -2 perfexp export --config files --table cells -o new
    run -2 perfexp export --config files --public -o new
    contains "$output" '--config takes no --public'
    run -2 perfexp export "$ROOT/examples/http-1.2m.csv" --config files -o new
    contains "$output" 'holds numbers but no settings'
    sqlite3 perfexp.db "UPDATE runs SET matrix_text = replace(matrix_text, 'workers \${', '*** \${')"
    run -2 perfexp export --config files -o new
    contains "$output" 'the settings would be wrong'
    [[ ! -e new ]]
}

@test "where there is grubby, a later export takes an earlier one's kernel arguments away" {
    host_wide
    mkdir bin
    printf '#!/bin/sh\necho "$2"\n' >bin/grubby
    chmod +x bin/grubby
    grubby_calls() {
        perfexp export --config files --cell "$1" -o out >/dev/null
        sed -n "/command -v grubby/,/^ *fi/{s|/etc/perfexp/||g; p}" out/install.sh | PATH=$PWD/bin:/usr/bin sh -e
    }
    equals "$(grubby_calls a=on)" $'--remove-args=mitigations quiet memmap\n--args=mitigations=off memmap=4K\\$0x1000'
    equals "$(grubby_calls baseline)" '--remove-args=mitigations quiet memmap'
    equals "$(grubby_calls baseline)" ''
}

@test "a local file is exported only as the run measured it" {
    mkdir -p site/css
    echo 'body {}' >site/css/a.css
    echo 'size ${SIZE}' >app.conf
    chmod 600 app.conf
    factors 'env: {SIZE: 1}' 'files: {site: site, app.conf: {path: app.conf, expand: [SIZE]}}' <<<'big: {env: {SIZE: 9}}'
    run -0 in_network perfexp run matrix.yaml
    run -0 perfexp export --config files --cell big=on -o out
    local files=out/root/etc/perfexp/server/files
    equals "$(cat $files/app.conf $files/site/css/a.css | xargs) $(stat -c %a $files/app.conf)" 'size 9 body {} 600'
    says "$(grep -A2 '^files.app.conf' out/README.txt)" 'big=on: rps'
    echo edited >>app.conf
    run -0 perfexp export --config files --cell big=on -o out
    says "$output" "files.app.conf: 'app.conf' has changed since the run"
    [[ ! -e $files/app.conf && -f $files/site/css/a.css ]]
}

verify() {
    in_network perfexp verify --cell all=on --testbed testbed.yaml "$@"
}

differing() {
    verify --format json 2>/dev/null | jq -r '.settings[] | select(.status != "same") | .setting' | xargs
}

@test "verify changes nothing, passes a host that an exported script has set, and names what differs" {
    needs iptables jq
    local queues=
    ((EUID != 0)) || queues='xps: {queues: per-cpu}, rps: {queues: all, flows: 100},'
    echo 0 >knob
    factors <<Y
all:
  env: {MORE: 1}
  tune: {sysctl: {net.core.somaxconn: 3000}, ethtool: {features: {gro: on}, coalesce: {adaptive-rx: off}}, $queues
    qdisc: {root: mq, children: pfifo limit 77}, nftables: {ours: "chain c { counter; }"}, iptables: {raw: empty, nat: absent},
    custom: {knob: {value: "1", read: cat $PWD/knob, apply: echo \$VALUE >$PWD/knob}}}
Y
    run -0 in_network perfexp run matrix.yaml
    rm -r "$SSH_DIR"/a/home/.local
    snapshot >before
    find "$SSH_DIR/a/home" >home
    run -3 verify
    says "$output" 'sysctl.net.core.somaxconn 3000 4096 differs'
    says "$output" 'Not read: env.MORE'
    is_as_before
    find "$SSH_DIR/a/home" | cmp - home

    perfexp export --config tuned --cell all=on -o profile
    on_a 'sysctl -qw net.core.somaxconn=3000 && DEV=eth0 profile/script.sh start && DEV=eth0 profile/script.sh start'
    run -0 verify
    says "$output" 'Every tuning that was read is as in the cell all=on of run 1'

    on_a 'nft add rule inet ours c accept; tc qdisc del dev eth0 root; echo 2 >knob'
    equals "$(differing)" 'qdisc.root qdisc.children nftables.ours custom.knob'
    rm knob
    run -3 verify
    says "$output" '`read` exited with status 1.'
}

@test "verify reads each role on its own host, and refuses hosts that are made for a run" {
    measured <<'Y'
server: none
load: {command: 'true'}
services: {db: {command: sleep 9, tune: {sysctl: {net.core.somaxconn: 77}}}}
factors: {a: {tune: {nftables: {ours: empty}}}, b: {tune_client: {sysctl: {net.ipv4.tcp_sack: 1}}}, c: {env: {C: 1}}}
Y
    on_a 'nft add table inet ours'
    run -1 in_network perfexp verify --testbed testbed.yaml
    says "$output" 'no trial had these rules'
    says "$output" "Not read: sysctl.net.core.somaxconn on 'db', sysctl.net.ipv4.tcp_sack on 'client'"
    run -2 in_network perfexp verify --testbed testbed.yaml --host db
    says "$output" "no test bed has the host 'db'"
    local all='{server: {ssh: a}, client: {ssh: a}, services: {db: {ssh: a}}}'
    run -0 in_network perfexp verify --testbed "$all" --host client
    run -3 in_network perfexp verify --testbed "$all" --host db
    run -2 perfexp verify --testbed lab
    says "$output" 'name hosts of your own'
    run -2 perfexp verify
}
