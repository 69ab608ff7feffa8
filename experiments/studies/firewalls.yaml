# A side question of Marc Richards's "Extreme HTTP Performance Tuning: 1.2M API req/s on a 4 vCPU EC2 Instance" (2021),
# https://talawah.io/blog/extreme-http-performance-tuning-one-point-two-million/
# He found that iptables costs throughput even with no rules, and that nftables with none costs almost nothing.
name: firewalls
about: What a firewall with no rules costs, as iptables and as nftables

testbed: lab

server: {options: {threads: auto}}
load: {connections: 256, warmup: 1s, duration: 3s}

factors:
  firewall:
    about: The packet filter that is in place, with no rules
    levels:
      # The host as it is. On a real one, make sure that it has no firewall of its own.
      none: {}
      # A table of iptables hooks its built-in chains into every packet's path, rules or not.
      iptables:
        tune: {iptables: {filter: empty}}
      # A table of nftables hooks in only the chains that it is given, and this one has none.
      nftables:
        tune: {nftables: {study: ""}}

rounds: 10   # the differences are small
