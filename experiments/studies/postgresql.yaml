# A database: `data` makes it once, every trial starts from a fresh copy, and SHOW proves each setting. On real hosts,
# raise SCALE until the tables are as large as yours, and measure for minutes, so that checkpoints fall in the window.
name: postgresql
about: Which of PostgreSQL's usual tuning settings matter for pgbench's transactions

testbed: lab

setup:
  packages: {apt: [postgresql], dnf: [postgresql, postgresql-server, postgresql-contrib], pacman: [postgresql]}
setup_client:   # pgbench and pg_isready
  packages: {apt: [postgresql], dnf: [postgresql, postgresql-contrib], pacman: [postgresql]}

env:   # PostgreSQL's defaults
  SHARED_BUFFERS: 128MB
  SYNCHRONOUS_COMMIT: "on"
  WAL_COMPRESSION: "off"
  MAX_WAL_SIZE: 1GB
  SCALE: "4"   # about 15 MB each
  PGUSER: bench
  PGDATABASE: bench

files:
  pg:   # runs a program of the newest release, which Debian keeps off the PATH
    text: |
      #!/bin/sh
      PATH=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1):$PATH
      exec "$@"
  show:
    text: |
      #!/bin/sh
      exec psql -X -A -t -h 127.0.0.1 -p "$PORT" -c "SHOW $1"

server:
  port: 54320          # not 5432, where the package starts a server of its own
  user: {if_root: postgres}
  data:
    version: '"$FILES_DIR/pg" postgres --version'
    # Whoever can reach the port may use the database bench, with no password and no other rights.
    command: |
      pg=$FILES_DIR/pg
      "$pg" initdb --no-sync --no-locale --username=postgres --pgdata="$DATA_DIR"
      printf '%s\n' "host $PGDATABASE $PGUSER all trust" >pg_hba.conf
      printf '%s\n' "CREATE ROLE $PGUSER LOGIN" "CREATE DATABASE $PGDATABASE OWNER $PGUSER" |
        "$pg" postgres --single -D "$DATA_DIR" -c exit_on_error=on postgres
      "$pg" pg_ctl start --wait --pgdata="$DATA_DIR" -o "-p $PORT -c unix_socket_directories= -c fsync=off"
      "$pg" pgbench --initialize --quiet --scale="$SCALE" --host=127.0.0.1 --port="$PORT"
      "$pg" pg_ctl stop --wait --pgdata="$DATA_DIR"
  command: >-
    exec "$FILES_DIR/pg" postgres -D "$DATA_DIR" -p "$PORT" -c listen_addresses='*' -c unix_socket_directories=
    -c shared_buffers="$SHARED_BUFFERS" -c synchronous_commit="$SYNCHRONOUS_COMMIT"
    -c wal_compression="$WAL_COMPRESSION" -c max_wal_size="$MAX_WAL_SIZE"
  ready: {command: 'pg_isready -q -h "$SERVER_ADDR" -p "$PORT"'}
  verify:
    shared_buffers: {command: '"$FILES_DIR/show" shared_buffers', expect: $SHARED_BUFFERS}
    synchronous_commit: {command: '"$FILES_DIR/show" synchronous_commit', expect: $SYNCHRONOUS_COMMIT}
    # From release 15, `on` is shown as pglz.
    wal_compression: {command: '"$FILES_DIR/show" wal_compression | sed s/pglz/on/', expect: $WAL_COMPRESSION}
    max_wal_size: {command: '"$FILES_DIR/show" max_wal_size', expect: $MAX_WAL_SIZE}

load: {tool: pgbench, warmup: 1s, duration: 2s}

factors:
  buffers:
    about: Memory for the database's own cache
    set: env.SHARED_BUFFERS
    range: {from: 16, to: 4096, scale: log, unit: MB, points: 5}
    baseline: 128
  async-commit:
    about: Answer before the commit is on the disk; a crash may lose the last transactions
    env: {SYNCHRONOUS_COMMIT: "off"}
  wal-compression:
    about: Compress whole pages in the write-ahead log
    env: {WAL_COMPRESSION: "on"}
  wal-size:
    about: Let the write-ahead log grow further between checkpoints
    env: {MAX_WAL_SIZE: 8GB}
  clients:
    context: true
    set: load.connections
    values: [4, 16]

# Each change alone, and last. `full` also tells which of them interact, in 96 cells where this has 28.
design: [first-and-last, one-at-a-time]
rounds: 3
