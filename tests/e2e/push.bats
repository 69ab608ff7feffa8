load ../support/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export WARP10_TOKEN=good-token
    unset INFLUX_TOKEN
    # Two of the trials share a cell and have no round, so only their times keep them apart.
    cat >x.csv <<'CSV'
factor:time=off,metric:rps,"metric:p99, ""µs"""
off,100,0.0000001
off,101.5,1e21
"a b,c=d+e~{f}|\g 中文",-3,
off,,
CSV
    touch -d @1700000000 x.csv
}

teardown() {
    [[ ${server-} ]] || return 0
    kill "$server"
    wait "$server" || true
}

start_warp10() {
    python3 "$ROOT/tests/support/fake_warp10.py" . "$@" >warp10.log 2>&1 3>&- &
    server=$!
    eventually test -s port
    url=http://127.0.0.1:$(<port)
}

start_influx() {
    needs influxd curl
    url=http://127.0.0.1:$(free_port)
    cat >influx.conf <<CONF
reporting-enabled = false
reporting-disabled = true
bind-address = "127.0.0.1:0"
[meta]
dir = "$PWD/meta"
[data]
dir = "$PWD/data"
wal-dir = "$PWD/wal"
[monitor]
store-enabled = false
[http]
bind-address = "${url#http://}"
CONF
    influxd -config influx.conf >influx.log 2>&1 3>&- &
    server=$!
    eventually curl -sf "$url/query" -o /dev/null --data-urlencode 'q=CREATE DATABASE bench'
}

influx_rows() {
    curl -sf -G "$url/query?db=bench&epoch=ms" --data-urlencode "q=$1" | jq -c '.results[0].series[0].values'
}

@test "a dry run prints each database's lines, and needs no address or token" {
    unset WARP10_TOKEN
    run -0 perfexp push x.csv --to influx --dry-run
    equals "${lines[0]}" 'perfexp,experiment=x,factor_time=off rps=100,p99\,\ "µs"=1e-07 1700000000002000000'
    run -0 perfexp push x.csv --to warp10 --dry-run --time-unit ms
    equals "${lines[0]}" '1700000000002// perfexp.rps{experiment=x,factor_time=off} 100.0'
    equals "${#lines[@]}" 5
}

@test "InfluxDB holds every value and level once, however often it is pushed" {
    start_influx
    perfexp push x.csv --to influx --url "$url/write?db=bench"
    run -0 perfexp push x.csv --to influx --url "$url/write?db=bench"
    contains "$output" "Pushed 5 values of 3 trials"
    equals "$(influx_rows 'SELECT factor_time, rps, "p99, \"µs\"" FROM perfexp')" \
        '[[1700000000002,"off",100,1e-07],[1700000000003,"off",101.5,1e+21],[1700000000004,"a b,c=d+e~{f}|\\g 中文",-3,null]]'

    printf '%s\n' 'factor:a=,metric:time' '"x' 'perfexp y=1",1' 'end\,2' ',3' >odd.csv
    run -0 perfexp push odd.csv --to influx --url "$url/write?db=bench"
    contains "$output" "were written as %0A"
    equals "$(influx_rows 'SELECT a, metric_time FROM perfexp' | jq -c 'map(.[1:])')" \
        '[["x%0Aperfexp y=1",1],["end%5C",2],[null,3]]'

    run -1 perfexp push x.csv --to influx --url "$url/write?db=nowhere&p=hunter2"
    contains "$output" "status 404"
    contains "$output" "0 of 3 trials had been stored"
    lacks "$output" hunter2
}

@test "Warp 10's stand-in gets doubles and whole labels, once, through a lost reply and a busy server" {
    start_warp10
    printf '%s\n' 0 429 >script
    perfexp import x.csv --label first --scale linear
    run -0 perfexp push --to warp10 --url "$url" --format json
    equals "$(jq -c . <<<"$output")" '{"trials":3,"values":5,"failed":1}'
    equals "$(xargs <requests)" "0 429 200"
    equals "$(jq -c 'map(.value)' points.json)" '[100,1e-07,101.5,1e+21,-3]'
    equals "$(jq -c '.[4].labels' points.json)" '{"experiment":"x","run":"1","label":"first","factor_time":"a b,c=d+e~{f}|\\g 中文"}'
}

@test "a refusal names the status and what was stored, and never the token" {
    start_warp10
    WARP10_TOKEN=hunter2 run -1 perfexp push x.csv --to warp10 --url "$url"
    contains "$output" "status 403 (Invalid token ***.); check the token in WARP10_TOKEN; 0 of 3 trials"

    { echo rps && seq 20000; } >many.csv
    printf '%s\n' 200 400 >script
    run -1 perfexp push many.csv --to warp10 --url "$url"
    contains "${output//,/}" "status 400 (As scripted.); $(jq length points.json) of 20000 trials had been stored; some of"

    echo 307 >script
    run -1 perfexp push x.csv --to warp10 --url "$url"
    equals "$(xargs <requests)" "403 200 400 307"
}

@test "retries are bounded" {
    start_warp10
    printf '503\n%.0s' {1..9} >script
    run -1 perfexp push x.csv --to warp10 --url "$url"
    contains "$output" "after 4 tries"
    equals "$(wc -l <requests)" 4
}

@test "the server's certificate and name are verified" {
    needs openssl
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -days 2 \
        -subj /CN=test -addext subjectAltName=IP:127.0.0.1 2>/dev/null
    start_warp10 cert.pem key.pem
    run -1 perfexp push x.csv --to warp10 --url "https://127.0.0.1:$(<port)"
    contains "$output" "--ca-file"
    run -1 perfexp push x.csv --to warp10 --url "https://localhost:$(<port)" --ca-file cert.pem
    contains "$output" "certificate"
    [[ ! -e requests ]]
    run -0 perfexp push x.csv --to warp10 --url "https://127.0.0.1:$(<port)" --ca-file cert.pem
}

@test "a request that could only go wrong is refused before anything is sent" {
    closed=http://127.0.0.1:$(free_port)
    run -2 perfexp push x.csv --to influx --url "$closed"
    contains "$output" "/write?db=NAME"
    run -2 perfexp push x.csv --to influx --url "$closed/write?db=x&precision=s"
    contains "$output" "nanoseconds"
    run -2 perfexp push x.csv --to warp10 --url "file://$PWD/out"
    WARP10_TOKEN=$'a\r\nX-Other: b' run -2 perfexp push x.csv --to warp10 --url "$closed"
    contains "$output" "line end"
    WARP10_TOKEN='' run -2 perfexp push x.csv --to warp10 --url "$closed"
    contains "$output" "WARP10_TOKEN is not set"
}

# start_page STATUS: a server that answers with a page which quotes the address that was asked for.
start_page() {
    python3 - "$1" >page.log 2>&1 3>&- <<'END' &
import http.server, pathlib, sys, urllib.parse
class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(int(sys.argv[1]))
        self.end_headers()
        self.wfile.write(f"<html>Sign in for {self.path} ({urllib.parse.unquote(self.path)})</html>".encode())
server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
pathlib.Path("port").write_text(str(server.server_port))
server.serve_forever()
END
    server=$!
    eventually test -s port
    url=http://127.0.0.1:$(<port)
}

@test "a sign-in page is no success, and a password that it quotes is not shown" {
    start_page 200
    run -1 perfexp push x.csv --to influx --url "$url/write?db=bench&u=me&p=hunter%402"
    output=$(tr -s ' \n' ' ' <<<"$output")
    contains "$output" 'db=bench&u=me&p=*** ('
    contains "$output" 'a page and not a receipt'
    contains "$output" '0 of 3 trials had been stored'
    lacks "$output" hunter
}
