# Marc Richards's "Extreme HTTP Performance Tuning: 1.2M API req/s on a 4 vCPU EC2 Instance" (2021),
# https://talawah.io/blog/extreme-http-performance-tuning-one-point-two-million/
# He took a JSON server from 224k to 1.2M requests a second in nine rungs, in one order, with a c5n.xlarge as the
# server and a c5n.4xlarge as the client. The ideas are his, and so is each gain in the comments below.
#
# The rungs change the whole host, so the lab cannot run them. Real hosts need `allow: [reboot, insecure]` in the test
# bed. `perfexp check` names the knobs that a host lacks, and `--without FACTOR` leaves a rung out.
name: http-1.2m
about: The nine rungs from 224k to 1.2M requests/s, each made first, made last and in the study's order

testbed: vm   # guests on this machine, to rehearse in; `perfexp init http-1.2m --server A --client B` writes real hosts

# Rung 0. A clean host today lacks most of the costs that the study removed, so the base puts them in place.
build: {cflags: [-O0, -flto]}
server:
  options:
    model: processes
    threads: 2              # on four vCPUs
    syscalls: read-write
    idle_thread: on         # a pool kept for DNS look-ups
    seccomp: on             # Docker's filter
tune:
  service: {irqbalance: running}
  dhcp_client: {state: running}
  ethtool: {coalesce: {adaptive-rx: off}}   # ENA has had it on by default since 2.8.3
  audit: {enabled: on, rules: {"never,task": absent}}
  # Docker's chains for its bridge, which bring connection tracking with them.
  iptables:
    filter: |
      -A FORWARD -m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT
    nat: |
      -A POSTROUTING -s 172.17.0.0/16 ! -o docker0 -j MASQUERADE
  sysctl:   # in force on every rung
    vm.swappiness: 0
    vm.dirty_ratio: 80
    net.core.somaxconn: 2048
    net.ipv4.tcp_max_syn_backlog: 10000

# The study's method.
load:
  connections: 256
  threads: 16
  pin: on
  warmup: 2s
  duration: 10s
  headers:
    Accept: application/json,text/html;q=0.9,application/xhtml+xml;q=0.9,application/xml;q=0.8,*/*;q=0.7
    Connection: keep-alive

factors:
  # Rung 1, +55%. `perfexp init app-switches` takes these five apart.
  application:
    about: All CPUs, -O3, -march=native, recv and send, no thread pool
    build: {cflags: [-O3, -march=native]}
    server: {options: {threads: auto, syscalls: recv-send, idle_thread: off}}

  # Rung 2, +28%. Defences against Spectre, Meltdown and MDS are paid at every system call. Newer CPUs gain far less.
  mitigations:
    about: Turn speculative execution mitigations off
    tune:
      kernel_args:
        nospectre_v1: present
        nospectre_v2: present
        pti: off
        mds: off
        tsx_async_abort: off
        mmio_stale_data: off   # newer than the study; on Skylake and Cascade Lake it would turn the last two back on
        nospectre_bhb: present   # likewise newer, and only on Arm

  # Rung 3, +11%. Auditing, even with no rules, and a seccomp filter each send system calls down a slower path.
  audit-seccomp:
    about: No system call auditing and no seccomp filter
    server: {options: {seccomp: off}}
    tune: {audit: {rules: {"never,task": present}}}

  # Rung 4, +22%. Every packet passed through netfilter's hooks.
  netfilter:
    about: No iptables
    tune:
      iptables: {filter: absent, nat: absent}
      module: {ip_tables: absent}

  # Rung 5, +38%. Queue i, its interrupt and worker i all stay on CPU i, so no packet crosses between CPUs.
  locality:
    about: Pin workers, interrupts and queues to matching CPUs
    server: {options: {pin: on, steer: on}}
    tune:
      service: {irqbalance: stopped}
      irq_affinity: {queues: per-cpu}
      xps: {queues: per-cpu}

  # Rung 6, +28%. The device interrupts less often, and workers poll it for a microsecond before they sleep.
  interrupts:
    about: Interrupt moderation and busy polling
    tune:
      ethtool: {coalesce: {adaptive-rx: on, tx-usecs: 256}}
      sysctl: {net.core.busy_poll: 1}

  # Rung 7, +6%. The DHCP client's raw socket is offered every packet. Safe only where the address is fixed.
  dhcp:
    about: Stop the DHCP client
    tune: {dhcp_client: {state: stopped}}

  # Rung 8, +2%. With no queueing discipline under mq, sending takes one lock fewer.
  qdisc:
    about: No queueing discipline
    tune: {qdisc: {root: mq, children: noqueue}}

  # Rung 9, +4%. These suit only this workload, in which a request is one packet and the load never lets up.
  twelve:
    about: No GRO, Reno congestion control, fixed interrupt moderation
    overrides: [interrupts]   # both set the moderation
    tune:
      ethtool:
        features: {gro: off}
        coalesce: {adaptive-rx: off, rx-usecs: 300, tx-usecs: 300}
      sysctl: {net.ipv4.tcp_congestion_control: reno}

# The ladder is the study's own table. First-and-last shows what that table hides: which gains depend on their place.
design: [first-and-last, ladder]
rounds: 5
