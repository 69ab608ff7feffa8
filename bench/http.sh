#!/usr/bin/env bash
# Compares perfexp-server and perfexp-load with their peers. docs/server.md gives the method.
#
#     bench/http.sh build                              installs the peers and builds; the others do so when needed
#     bench/http.sh server [PIPELINE [NAME=PATH]...]   against nginx, and any server that takes its port from $PORT
#     bench/http.sh load [PIPELINE]                    against wrk
#     bench/http.sh parsing                            the server's own work, with and without the vector scanner
#
# ROUNDS (30) may be set in the environment.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
export WORK=$root/build-bench/http PATH=$PATH:/usr/sbin
mode=${1-} pipeline=${2-1} rounds=${ROUNDS-30} connections=256
# shellcheck disable=SC2016 # each round's shell fills in the port
url='http://127.0.0.1:$PORT/json'

build() (
    cd "$root"
    mkdir -p "$WORK"
    [[ -x $WORK/http_speed && -z $(find server base bench/http* -newer "$WORK/http_speed") ]] && return
    scripts/packages gcc libc6-dev liburing-dev libgsl-dev nginx-light wrk
    local fastest=(-O3 -march=native -flto -g)
    CFLAGS=${fastest[*]} sh server/build.sh server "$WORK/perfexp-server"
    CFLAGS=${fastest[*]} sh server/build.sh load "$WORK/perfexp-load"
    local sources=(server/net/{http,body,json}.c server/httpd/{session,answer}.c base/{arena,buffer,memory}.c)
    cc "${fastest[@]}" -D_GNU_SOURCE -I. bench/http_parsing.c "${sources[@]}" -o "$WORK/vector"
    cc "${fastest[@]}" -D_GNU_SOURCE -DPERFEXP_PORTABLE -I. bench/http_parsing.c "${sources[@]}" -o "$WORK/portable"
    sources+=(server/net/{loop,epoll,system,uring/ring,uring/uring}.c server/httpd/{listeners,pool,steering,worker}.c)
    cc -O2 -flto -D_GNU_SOURCE -I. bench/http_speed.c "${sources[@]}" base/{cpus,error,text,units}.c \
        -o "$WORK/http_speed" -pthread -luring -lgsl -lm
)

write_nginx_starter() {
    cat >"$WORK/nginx.sh" <<'EOF'
cat >"$WORK/nginx.conf" <<CONF
daemon off; master_process off; pid nginx.pid;
events { worker_connections 4096; multi_accept on; }
http {
    access_log off; server_tokens off; keepalive_requests 1000000000; default_type application/json;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    server { listen 127.0.0.1:$PORT backlog=4096; location = /json { return 200 '{"message":"Hello, World!"}'; } }
}
CONF
exec nginx -p "$WORK" -e stderr -c nginx.conf
EOF
}

# shellcheck disable=SC2016 # as above
compare_servers() {
    local server='"$WORK/perfexp-server" --address 127.0.0.1 --port $PORT --threads 1' peer peers=()
    for peer; do
        peers+=("${peer%%=*}=$(printf %q "${peer#*=}")")
    done
    write_nginx_starter
    "$WORK/http_speed" server "$rounds" \
        "$load --warmup 20ms -d 80ms --expect '{\"message\":\"Hello, World!\"}' --announce --format json $url" \
        "perfexp-server=$server --backend io_uring" "perfexp-server, epoll=$server --backend epoll" \
        'nginx=sh "$WORK/nginx.sh"' "${peers[@]}"
}

compare_loads() {
    local wrk="wrk -t 1 -c $connections -d 60"
    if ((pipeline > 1)); then
        echo "function init() batch = wrk.format():rep($pipeline) end function request() return batch end" \
            >"$WORK/pipeline.lua"
        wrk+=" -s \"\$WORK/pipeline.lua\""
    fi
    "$WORK/http_speed" load "$rounds" "$connections" "perfexp-load=$load -d 60 --backend io_uring $url" \
        "perfexp-load, epoll=$load -d 60 --backend epoll $url" "wrk=$wrk $url"
}

load="\"\$WORK/perfexp-load\" -t 1 -c $connections --pipeline $pipeline"
case $mode in
build) build ;;
server)
    build
    compare_servers "${@:3}"
    ;;
load)
    build
    compare_loads
    ;;
parsing)
    build
    "$WORK/portable"
    "$WORK/vector"
    ;;
*) sed -n '2,9s/^# \?//p' "$0" >&2 && exit 2 ;;
esac
