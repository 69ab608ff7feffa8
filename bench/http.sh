#!/usr/bin/env bash
# Compares perfexp-server and perfexp-load with their peers. docs/figures.md gives the method.
#
#     bench/http.sh build                              installs the peers and builds; the others do so when needed
#     bench/http.sh server [PIPELINE [NAME=PATH]...]   against nginx, and any server that takes its port from $PORT
#     bench/http.sh load [PIPELINE]                    against wrk
#     bench/http.sh tls-server                         over TLS, against nginx
#     bench/http.sh tls-load                           over TLS, against wrk
#     bench/http.sh handshakes                         full handshakes, against wrk and h2load
#     bench/http.sh mix                                a mix of three requests, against one
#     bench/http.sh since COMMIT                       both programs, against themselves at that commit
#     bench/http.sh queueing                           Poisson arrivals, against queueing theory
#     bench/http.sh parsing                            the server's own work, with and without the vector scanner
#
# ROUNDS (30) may be set in the environment.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
export WORK=$root/build-bench/http PATH=$PATH:/usr/sbin
export TLS_CERT=$WORK/cert.pem TLS_KEY=$WORK/key.pem OPENSSL_CONF=/dev/null
mode=${1-} pipeline=${2-1} rounds=${ROUNDS-30} connections=256
# shellcheck disable=SC2016 # each round's shell fills in the port
url='http://127.0.0.1:$PORT/json'
fastest=(-O3 -march=native -flto -g)

build() (
    cd "$root"
    mkdir -p "$WORK"
    [[ -x $WORK/http_speed && -z $(find server base bench/http* bench/queueing.c -newer "$WORK/http_speed") ]] && return
    scripts/packages gcc libc6-dev liburing-dev libssl-dev libgsl-dev openssl nginx-light wrk nghttp2-client
    CFLAGS=${fastest[*]} sh server/build.sh server "$WORK/perfexp-server"
    CFLAGS=${fastest[*]} sh server/build.sh load "$WORK/perfexp-load"
    local sources=(server/net/{http,body,json}.c server/httpd/{session,answer}.c base/{arena,buffer,memory}.c)
    cc "${fastest[@]}" -D_GNU_SOURCE -I. bench/http_parsing.c "${sources[@]}" -o "$WORK/vector"
    cc "${fastest[@]}" -D_GNU_SOURCE -DPERFEXP_PORTABLE -I. bench/http_parsing.c "${sources[@]}" -o "$WORK/portable"
    sources+=(server/net/{loop,epoll,encryption,system,uring/ring,uring/uring}.c server/net/tls/{context,failure,session}.c)
    sources+=(server/httpd/{listeners,pool,steering,worker}.c base/{cpus,error,text,units}.c)
    local libraries=(-pthread -luring -lssl -lcrypto -lgsl -lm)
    cc -O2 -flto -D_GNU_SOURCE -I. bench/queueing.c "${sources[@]}" -o "$WORK/queueing" "${libraries[@]}"
    cc -O2 -flto -D_GNU_SOURCE -I. bench/http_speed.c "${sources[@]}" -o "$WORK/http_speed" "${libraries[@]}"
)

use_tls() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=bench \
        -addext subjectAltName=IP:127.0.0.1 -out "$TLS_CERT" -keyout "$TLS_KEY" 2>/dev/null
    url=${url/http/https}
    # shellcheck disable=SC2016 # as above
    load+=' --ca "$TLS_CERT" --ciphers TLS_AES_128_GCM_SHA256 --groups X25519'
    server+=' --tls'
    export NGINX_SSL=ssl
}

write_nginx_starter() {
    cat >"$WORK/nginx.sh" <<'EOF'
cat >"$WORK/nginx.conf" <<CONF
daemon off; master_process off; pid nginx.pid;
events { worker_connections 4096; multi_accept on; }
http {
    access_log off; server_tokens off; keepalive_requests 1000000000; default_type application/json;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    ${NGINX_SSL:+ssl_protocols TLSv1.3; ssl_certificate "$TLS_CERT"; ssl_certificate_key "$TLS_KEY";}
    server { listen 127.0.0.1:$PORT $NGINX_SSL backlog=4096; location = /json { return 200 '{"message":"Hello, World!"}'; } }
}
CONF
exec nginx -p "$WORK" -e stderr -c nginx.conf
EOF
}

# run_servers NAME=COMMAND...
run_servers() {
    "$WORK/http_speed" server "$rounds" \
        "$load --warmup 20ms -d 80ms --expect '{\"message\":\"Hello, World!\"}' --announce --format json $url" "$@"
}

# shellcheck disable=SC2016 # as above
compare_servers() {
    local peer peers=()
    for peer in "${@:2}"; do
        peers+=("${peer%%=*}=$(printf %q "${peer#*=}")")
    done
    write_nginx_starter
    run_servers "perfexp-server=$server --backend io_uring" "perfexp-server, epoll=$server --backend epoll" \
        'nginx=sh "$WORK/nginx.sh"' "${peers[@]}"
}

compare_loads() {
    local wrk="wrk -t 1 -c $connections -d 60"
    if ((pipeline > 1)); then
        echo "function init() batch = wrk.format():rep($pipeline) end function request() return batch end" \
            >"$WORK/pipeline.lua"
        wrk+=" -s \"\$WORK/pipeline.lua\""
    fi
    "$WORK/http_speed" "$mode" "$rounds" "$connections" "perfexp-load=$load -d 60 --backend io_uring $url" \
        "perfexp-load, epoll=$load -d 60 --backend epoll $url" "wrk=$wrk $url"
}

compare_handshakes() {
    local ours="$load -c 16 -d 60 --requests-per-connection 1" theirs="-t 1 -c 16 -H 'Connection: close'"
    "$WORK/http_speed" handshakes "$rounds" 16 "perfexp-load=$ours --backend io_uring $url" \
        "perfexp-load, epoll=$ours --backend epoll $url" "wrk=wrk $theirs -d 60 $url" \
        "h2load=h2load --h1 $theirs -n 1000000 $url"
}

compare_mix() {
    seq -f '/json?q=%g' 1000 >"$WORK/paths.txt"
    local mix="--entry a --weight 7 --entry b --weight 2 --path-file \"\$WORK/paths.txt\" --entry c --path /plaintext"
    "$WORK/http_speed" load "$rounds" "$connections" "a mix of three=$load -d 60 $mix $url" "one request=$load -d 60 $url"
}

# shellcheck disable=SC2016 # as above
compare_with_commit() {
    local commit old program
    commit=$(git -C "$root" rev-parse --short "$1^{commit}")
    old=$WORK/$commit
    for program in server load; do
        [[ ! -x $old/perfexp-$program ]] || continue
        mkdir -p "$old"
        git -C "$root" archive "$commit" server base | tar -x -C "$old"
        CFLAGS=${fastest[*]} sh "$old/server/build.sh" "$program" "$old/perfexp-$program"
    done
    run_servers "perfexp-server=$server --backend io_uring" \
        "at $commit=${server/WORK/WORK/$commit} --backend io_uring"
    "$WORK/http_speed" load "$rounds" "$connections" "perfexp-load=$load -d 60 $url" \
        "at $commit=${load/WORK/WORK/$commit} -d 60 $url"
}

[[ $mode == server || $mode == load ]] || pipeline=1
load="\"\$WORK/perfexp-load\" -t 1 -c $connections --pipeline $pipeline"
# shellcheck disable=SC2016 # as above
server='"$WORK/perfexp-server" --address 127.0.0.1 --port $PORT --threads 1'
case $mode in
build) steps=() ;;
server) steps=(compare_servers) ;;
load) steps=(compare_loads) ;;
tls-server) steps=(use_tls compare_servers) ;;
tls-load) steps=(use_tls compare_loads) ;;
handshakes) steps=(use_tls compare_handshakes) ;;
mix) steps=(compare_mix) ;;
since) steps=(compare_with_commit) ;;
parsing) steps=("$WORK/portable" "$WORK/vector") ;;
queueing) steps=("$WORK/queueing") ;;
*) sed -n '2,/^# ROUNDS/s/^# \?//p' "$0" >&2 && exit 2 ;;
esac
build
for step in "${steps[@]}"; do
    "$step" "${@:2}"
done
