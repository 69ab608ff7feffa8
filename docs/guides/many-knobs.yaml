name: knobs
about: A made-up server with 25 knobs, of which five matter
server: none
files_client: {model.awk: many-knobs.awk}
load:
  command: |                # the cell and the round decide the noise, so every run gives the same trials
    seed=$(env | grep -E '^(FACTOR_|ROUND=)' | sort | cksum | cut -c 1-7)
    awk -v seed="$seed" -f "$FILES_DIR/model.awk"
design: search
budget: 150
limits: {p99_us: 2000}
factors:
  workers: {range: {from: 1, to: 32}}
  buffers: {range: {from: 16, to: 4096, scale: log, unit: MB}, baseline: 32}
  backlog: {range: {from: 128, to: 65536, scale: log}}
  timeout: {range: {from: 1, to: 60, unit: s}}
  pool: {range: {from: 4, to: 256, scale: log}}
  nodelay: {levels: [off, on]}
  cork: {levels: [off, on]}
  reuseport: {levels: [off, on]}
  keepalive: {levels: [off, on]}
  sendfile: {levels: [off, on]}
  huge-pages: {levels: [off, on]}
  prefetch: {levels: [off, on]}
  batching: {levels: [off, on]}
  checksums: {levels: [off, on]}
  compress: {levels: [off, on]}
  inline-small: {levels: [off, on]}
  lazy-free: {levels: [off, on]}
  pin-threads: {levels: [off, on]}
  busy-poll: {levels: [off, on]}
  access-log: {levels: [off, on]}
  arena-pool: {levels: [off, on]}
  readahead: {levels: [off, on]}
  direct-io: {levels: [off, on]}
  fast-hash: {levels: [off, on]}
  warm-cache: {levels: [off, on]}
