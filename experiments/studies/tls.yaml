# What a request over TLS costs nginx. perfexp makes the certificate, as $TLS_CERT and $TLS_KEY, and the load verifies it.
name: tls
about: Which of key type, resumption, keep-alive and HTTP/2 save a TLS server the most

testbed: lab

setup: {packages: [nginx]}
setup_client:   # h2load, and the headers that give perfexp-load TLS
  packages: {apt: [nghttp2-client, libssl-dev], dnf: [nghttp2, openssl-devel], pacman: [nghttp2, openssl]}

certificate: rsa

files:
  nginx.conf:
    expand: [PORT, TLS_CERT, TLS_KEY]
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

          access_log off;
          keepalive_requests 100000000;
          server {
              listen ${PORT} ssl http2 backlog=4096;   # the client chooses the protocol
              ssl_protocols TLSv1.2 TLSv1.3;
              ssl_ecdh_curve X25519:P-256;
              ssl_certificate "${TLS_CERT}";
              ssl_certificate_key "${TLS_KEY}";
              location / { return 200 "A small answer.\n"; }
          }
      }

server:
  command: >-
    nginx -p "$TRIAL_DIR" -c "$FILES_DIR/nginx.conf" -g "worker_processes $(nproc); user $(id -un) $(id -gn);"
  ready: {http: /}

# The worst case: a new connection and a full handshake for every request.
load:
  scheme: https
  path: /
  tls: {ciphers: TLS_AES_128_GCM_SHA256, groups: X25519}
  requests_per_connection: 1
  connections: 32
  warmup: 500ms
  duration: 2s

# A handshake can cost the client more than the server, and HTTP/2 takes another load tool, so rps would compare clients.
metric: server_cpu_per_request_us

factors:
  ecdsa:
    about: A P-256 key in place of RSA 2048
    certificate: ecdsa
  resumption:
    about: A new connection resumes an earlier session
    load: {tls: {resumption: on}}
  keep-alive:
    about: Keep each connection for all of its requests
    load: {requests_per_connection: !unset }
  http2:
    about: HTTP/2, with ten requests at a time on each connection
    requires: {keep-alive: on}
    overrides: [resumption]   # h2load never connects again
    load: {tool: h2load, pipeline: 10, tls: {resumption: !unset }}

rounds: 5
