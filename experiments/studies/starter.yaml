# A matrix is a base configuration, and factors that change it.
#   perfexp plan matrix.yaml    what would run, and for how long
#   perfexp check matrix.yaml   whether the hosts can do it
#   perfexp run matrix.yaml     run it, and print the findings
name: starter
about: Three changes to a small HTTP server, as a matrix to start from

testbed: lab   # two hosts made on this machine; `perfexp init --server A --client B` writes real ones

# The base: every cell starts from these sections.
build: {cflags: [-O0]}
server: {options: {threads: 1}}   # perfexp's own server; `command:` starts any other
load: {connections: 64, warmup: 200ms, duration: 1s}   # short, for a first look; use 2s and 10s to publish

# A factor that holds sections is a switch: off is the base, and on adds its patch.
# Mappings merge, lists append, and a scalar replaces the base's.
factors:
  o3:
    about: Build with -O3
    build: {cflags: [-O3]}
  pipelining:
    about: Keep 16 requests in flight on each connection
    cost: 3   # relative effort, for the best order
    load: {pipeline: 16}
  processes:
    about: Fork the workers in place of threads
    server: {options: {model: processes}}

  # reno:   # a setting of the host: applied, read back in every trial, and undone
  #   tune: {sysctl: {net.ipv4.tcp_congestion_control: reno}}
  # backend:   # named levels; the first is the baseline
  #   levels:
  #     epoll: {}
  #     uring: {server: {options: {backend: io_uring}}}
  # connections:   # a sweep of one key
  #   set: load.connections
  #   values: [64, 256]
  #   context: true   # a condition to compare under, not a change to make

design: full   # every combination; `perfexp plan` shows the cheaper designs
rounds: 5      # each cell runs once a round, in a fresh random order
metric: rps
