# Settings of a configuration file as factors. Each level sets a variable, and `expand` writes it into the file; nginx's
# own $variables are left alone. Copy this for any server that reads a file.
name: nginx
about: Which of nginx's usual tuning settings matter for a small static file

testbed: lab

setup: {packages: [nginx]}

env:   # nginx's defaults
  ACCESS_LOG: access.log
  OPEN_FILE_CACHE: "off"
  SENDFILE: "off"
  KEEPALIVE_REQUESTS: "1000"

files:
  page.html:
    text: |
      <!doctype html>
      <title>perfexp</title>
      <p>A small static page.</p>
  nginx.conf:
    expand: [PORT, FILES_DIR, ACCESS_LOG, OPEN_FILE_CACHE, SENDFILE, KEEPALIVE_REQUESTS]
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
          open_file_cache ${OPEN_FILE_CACHE};
          sendfile ${SENDFILE};
          keepalive_requests ${KEEPALIVE_REQUESTS};
          server {
              listen ${PORT} backlog=4096;
              root "${FILES_DIR}";
          }
      }

server:
  # One worker for each CPU that the server was given, as the login user, who can read FILES_DIR.
  command: >-
    nginx -p "$TRIAL_DIR" -c "$FILES_DIR/nginx.conf" -g "worker_processes $(nproc); user $(id -un) $(id -gn);"
  ready: {http: /page.html}

load: {path: /page.html, connections: 128, warmup: 500ms, duration: 2s}

factors:
  no-log:
    about: Keep no access log
    env: {ACCESS_LOG: "off"}
  file-cache:
    about: Keep files open between requests
    env: {OPEN_FILE_CACHE: max=1000}
  sendfile:
    about: Send files with sendfile
    env: {SENDFILE: "on"}
  keepalive:
    about: Keep a connection for any number of requests
    env: {KEEPALIVE_REQUESTS: "100000000"}

rounds: 5
