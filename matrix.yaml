# The demo: three changes to an HTTP server, in every combination, on two lab hosts made for the run.
name: demo
testbed: lab

build: {cflags: [-O0]}
load: {connections: 64, warmup: 100ms, duration: 400ms}
tune:
  nftables:
    # A long-neglected firewall: each packet meets 2,000 rules, and none of them matches.
    demo: |
      chain ports {
        tcp dport 21 drop;  tcp dport 23 drop;  tcp dport 25 drop;  tcp dport 69 drop;  tcp dport 111 drop
        tcp dport 135 drop; tcp dport 139 drop; tcp dport 445 drop; tcp dport 512 drop; tcp dport 513 drop
      }
      chain teams {
        jump ports; jump ports; jump ports; jump ports; jump ports
        jump ports; jump ports; jump ports; jump ports; jump ports
      }
      chain input {
        type filter hook input priority 0; policy accept
        jump teams; jump teams; jump teams; jump teams; jump teams; jump teams; jump teams; jump teams
        jump teams; jump teams; jump teams; jump teams; jump teams; jump teams; jump teams; jump teams
        jump teams; jump teams; jump teams; jump teams
      }

factors:
  o3:
    about: Build with -O3
    build: {cflags: [-O3]}
  no-firewall:
    about: Remove the firewall
    tune: {nftables: {demo: !unset }}
  pipelining:
    about: Send 16 requests at a time
    load: {pipeline: 16}

# Single trials on shared cores are noisy, so many short rounds tell more than a few long ones.
rounds: 15
