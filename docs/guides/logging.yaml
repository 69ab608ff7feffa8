name: logging
about: Whether nginx should buffer its access log
files:
  nginx.conf:
    expand: [PORT, TRIAL_DIR, BUFFER]
    text: |
      daemon off; master_process off; pid ${TRIAL_DIR}/pid;
      events {}
      http {
        access_log ${TRIAL_DIR}/access.log combined ${BUFFER};
        keepalive_requests 1000000;
        server { listen ${PORT}; return 200 hello; }
      }
server: {command: 'exec nginx -e stderr -c "$FILES_DIR/nginx.conf"'}
env: {BUFFER: ""}
load: {connections: 32, warmup: 500ms, duration: 2s}
counters: [syscalls]
factors:
  buffer: {env: {BUFFER: buffer=64k}}
rounds: 8
