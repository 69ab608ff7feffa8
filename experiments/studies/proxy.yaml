# Two tiers: nginx as a reverse proxy, before a backend on a host of its own. There are factors on both, so the findings
# say whether a change to one tier is worth more once the other has been changed. Copy this for any service behind a server.
name: proxy
about: What pays in a reverse proxy, in its backend, and only in both together

testbed: lab

services:
  backend:   # perfexp-server; give it a `command` for a backend of your own
    port: 9000
    options: {threads: 1}
    # Without a pool, the proxy makes a connection for each request. This keeps the closed ones from piling up.
    tune: {sysctl: {net.ipv4.tcp_max_tw_buckets: 1000}}

setup: {packages: [nginx]}

env:   # nginx's defaults
  ACCESS_LOG: access.log
  POOL: ""
  HTTP_VERSION: "1.0"
  CONNECTION: close

files:
  nginx.conf:
    expand: [PORT, BACKEND_ADDR, BACKEND_PORT, ACCESS_LOG, POOL, HTTP_VERSION, CONNECTION]
    text: |
      daemon off;
      pid nginx.pid;
      error_log stderr;
      events { worker_connections 4096; }
      http {
          # Relative paths are in TRIAL_DIR, which is emptied for each trial.
          client_body_temp_path body;
          proxy_temp_path proxy;
          fastcgi_temp_path fastcgi;
          uwsgi_temp_path uwsgi;
          scgi_temp_path scgi;

          access_log ${ACCESS_LOG};
          keepalive_requests 100000000;
          upstream backend {
              server ${BACKEND_ADDR}:${BACKEND_PORT};
              ${POOL}
          }
          server {
              listen ${PORT} backlog=4096;
              location / {
                  proxy_pass http://backend;
                  proxy_http_version ${HTTP_VERSION};
                  proxy_set_header Connection "${CONNECTION}";
              }
          }
      }

server:
  # One worker for each CPU that the server was given, as the login user.
  command: >-
    nginx -p "$TRIAL_DIR" -c "$FILES_DIR/nginx.conf" -g "worker_processes $(nproc); user $(id -un) $(id -gn);"
  ready: {http: /json}

# Without a pool, the proxy would run out of ports.
tune: {sysctl: {net.ipv4.tcp_tw_reuse: 1}}

load: {path: /json, connections: 64, warmup: 500ms, duration: 2s}

factors:
  pool:
    about: The proxy keeps its connections to the backend
    env: {POOL: keepalive 128; keepalive_requests 100000000;, HTTP_VERSION: "1.1", CONNECTION: ""}
  no-log:
    about: The proxy keeps no access log
    env: {ACCESS_LOG: "off"}
  backend-o3:
    about: The backend is compiled with -O3 -flto
    services: {backend: {build: {cflags: [-O3, -flto]}}}
  backend-queue:
    about: The backend's host queues packets first in, first out
    services: {backend: {tune: {qdisc: {root: pfifo}}}}

rounds: 5
