name: json-tuning
testbed: lab

build: {cflags: [-O0]}
server: {options: {threads: 1}}
load: {warmup: 2s, duration: 10s}

factors:
  o3:
    about: Build with -O3
    build: {cflags: [-O3]}
  reno:
    cost: 2
    tune: {sysctl: {net.ipv4.tcp_congestion_control: reno}}
  backend:
    levels:
      epoll: {}
      uring: {server: {options: {backend: io_uring}}}
  connections:
    set: load.connections
    values: [64, 256]
    context: true

exclude: [{backend: uring, o3: off}]
rounds: 5
