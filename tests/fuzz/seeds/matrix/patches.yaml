.shared: &shared {A: 1, B: two}
name: patches
testbed: {server: {ssh: a}, client: {ssh: b}, allow: [reboot]}
secrets: [TOKEN]
env: {<<: *shared, C: "3"}
files: {conf: {text: "${PORT}", expand: [PORT]}}
hooks: {before_start: [{host: server, run: "true"}]}
factors:
  a: {env: {A: !unset}, build: {cflags: !replace []}, requires: {c: y}}
  b: {env: {A: 2}, overrides: [a], deadlines: {ready: 1s}}
  c: {levels: [x, y, z], target: y}
  d: {set: env.B, values: [!unset , 4], context: on}
design: [fraction, permutations, first-and-last, one-at-a-time, {pair: [a, b]}, {ladder: [b]}]
rounds: auto
