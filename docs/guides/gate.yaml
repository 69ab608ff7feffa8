name: gate
server: none
build:
  source: {git: ., ref: main}
  command: make bench
load:
  command: '"$BUILD_DIR/bench"'   # prints a line such as: METRIC time_ms 412.5
factors:
  commit:
    levels:
      main: {}
      pull-request: {build: {source: {ref: HEAD}}}
metric: time_ms
margin: 5%
rounds: auto   # stops after 5, 10 or 20 rounds, as soon as the answer is clear
