#!/usr/bin/env bats
# What `plan` and `init` say of services, with no host.
load ../support/common
load ../support/runs

# refused PLACE MESSAGE LINE...: the lines, after the matrix's name, are refused there.
refused() {
    matrix "${@:3}" </dev/null
    run -2 perfexp plan m.yaml
    contains "$output" "m.yaml:$1: $2"
}

accepted() {
    matrix "$@" </dev/null
    run -0 perfexp plan m.yaml
}

@test "an unknown host" {
    refused 2:23 "there is no host 'sever'; did you mean 'server'?" 'services: {db: {host: sever}}'
    refused 2:23 "there is no host 'client-2'; name one of: db, server, client" 'services: {db: {host: client-2}}'
    refused 2:29 "there is no host 'elsewhere'; name one of: server, client" "hooks: {after_stop: [{host: elsewhere, run: 'true'}]}"
    refused 2:29 "there is no host 'client-2'" "hooks: {after_stop: [{host: client-2, run: 'true'}]}"
    refused 2:22 "the services' 'host' keys lead in a circle" 'services: {a: {host: b, port: 1}, b: {host: a}}'
    refused 2:29 "a planned cell has 'b' but not the service 'a'" 'services: {a: {}, b: {host: a, port: 1}}' \
        'factors: {bare: {services: {a: !unset }}}'
    accepted 'services: {a: {host: b, port: 1}, b: {host: c, port: 2}, c: {host: c}, d: {host: client-1}}'
}

@test "a name that is taken, or is none" {
    local name
    for name in server client client-3 load hooks; do
        refused 2:12 "the name '$name' is taken" "services: {$name: {}}"
    done
    for name in Db 1st 'a b' a/b "$(printf 'a%.0s' {1..33})"; do
        refused 2:12 "'$name' cannot name a service" "services: {$name: {}}"
    done
    refused 2:21 "the variable 'A_B_ADDR' of the service 'a_b' is taken" 'services: {a-b: {}, a_b: {}}'
    refused 3:7 "perfexp sets the variable 'DB_PORT' itself" 'services: {db: {}}' 'env: {DB_PORT: 1}'
    refused 2:23 "perfexp sets the variable 'PORT' itself" 'services: {db: {env: {PORT: 1}}}'
    refused 2:23 "'KEY' is a secret" 'services: {db: {env: {KEY: 1}}}' 'secrets: [KEY]'
    accepted 'env: {DB_PORT: 1, SERVER_PORT: 2, CLIENT: 3}'
    matrix "services: {$(printf 's%d: {}, ' {1..33})}" </dev/null
    run -2 perfexp plan m.yaml
    contains "$output" 'at most 32 services'
}

@test "a port that is used twice on one host" {
    local twice="the service 'db' and the server share a host, and both listen on port 8080"
    refused 2:12 "$twice" 'services: {db: {host: server}}'
    refused 2:12 "$twice" 'services: {db: {}}' 'testbed: {server: {ssh: a}, services: {db: {ssh: a}}}'
    refused 2:45 "the service 'a' and the service 'b' share a host" 'services: {a: {port: 1}, b: {host: a, port: 1}}'
    accepted 'services: {a: {}, b: {}}'
    accepted 'services: {db: {host: server}}' 'server: none' "load: {command: 'true'}"
    accepted 'services: {db: {}}' 'testbed: {server: {ssh: a}, services: {db: {ssh: a, port: 2222}}}'
}

@test "a test bed that lacks a host, or has it in another zone" {
    refused 2:12 "the test bed has no host for the service 'db'; add 'services: {db: {ssh: USER@HOST}}'" \
        'services: {db: {}}' 'testbed: {server: {ssh: a}}'
    refused 3:71 "'server' is in zone 'x' and 'db' in zone 'y'" 'services: {db: {}}' \
        'testbed: {server: {ssh: a, zone: x},    services: {db: {ssh: b, zone: y}}}'
    refused 2:40 "'client' is no service" 'testbed: {server: {ssh: a}, services: {client: {ssh: b}}}'
    accepted 'services: {db: {host: server, port: 1}}' 'testbed: {server: {ssh: a}}'
}

@test "tunings that clash on one host" {
    refused 3:44 "the load and the server (line 2) share a host, but tune 'sysctl.net.core.somaxconn' differently" \
        'tune: {sysctl: {net.core.somaxconn: 1}}' 'tune_client: {sysctl: {net.core.somaxconn: 2}}' \
        'testbed: {server: {ssh: a}, client: {ssh: a}}'
    refused 3:15 "the server and the service 'db' (line 2) share a host, but tune 'qdisc.interface' differently" \
        'services: {db: {host: server, port: 1, tune: {qdisc: {interface: lo, root: pfifo}}}}' 'tune: {qdisc: {root: pfifo}}'
    refused 2:33 "'sysctl.vm.swappiness' is host-wide" 'services: {db: {tune: {sysctl: {vm.swappiness: 1}}}}'
}

@test "patches that would not do what they seem to" {
    refused 3:26 "this patches the service 'backnd', which a planned cell does not have; did you mean 'backend'?" \
        'services: {backend: {}}' 'factors: {a: {services: {backnd: {env: {A: 1}}}}}'
    refused 3:31 "'setup' is done once for each host" 'services: {db: {}}' \
        'factors: {a: {services: {db: {setup: {packages: [redis]}}}}}'
    accepted 'factors: {a: {services: {db: {command: x, setup: {packages: [redis]}}}}}'
    refused 2:29 "'options' are perfexp-server's" 'services: {db: {command: x, options: {threads: 1}}}'
    refused 2:10 "'user' is an account of the host" 'server: {user: a, container: {image: b}}'
    refused 2:16 "'-x' is not the name of an account" 'server: {user: -x}'
}

@test "a misspelt key of a service in --set" {
    accepted 'services: {db: {}}'
    run -2 perfexp plan m.yaml --set services.db.prot=1
    contains "$output" "unknown key 'prot' in 'services.db.prot'; did you mean 'port'?"
}

@test "a service's kernel arguments make boot groups" {
    accepted 'testbed: vm' 'rounds: 3' 'services: {db: {}}' 'factors: {a: {services: {db: {tune: {kernel_args: {pti: off}}}}}}'
    contains "$output" 'There are 7 boots'
}

@test "init gives a study's services their hosts" {
    perfexp init proxy --server a --client b --service backend=c -o three.yaml
    contains "$(<three.yaml)" $'  services:\n    backend: {ssh: "c"}'
    perfexp plan three.yaml
    perfexp init proxy --server a -o one.yaml
    contains "$(<one.yaml)" 'backend: {ssh: "a"}'
    perfexp plan one.yaml
    run -2 perfexp init proxy --server a --service db=c
    contains "$output" 'write backend=HOST'
    run -2 perfexp init nginx --server a --service db=c
    contains "$output" 'has no services'
    run -2 perfexp init proxy --service backend=c
    contains "$output" '--service needs --server'
}
