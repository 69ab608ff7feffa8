"""tier.py PORT: an HTTP backend with a known service time, for tests/e2e/services.bats.

A request takes 80 ms. It takes a fifth less if this host's somaxconn is 4096, a fifth less if the proxy sends
`X-Fast: on`, and with both is 15% faster still.
"""
import http.server
import sys
import time

with open("/proc/sys/net/core/somaxconn", encoding="ascii") as setting:
    TUNED = setting.read().strip() == "4096"


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        fast = self.headers.get("X-Fast") == "on"
        time.sleep(0.080 * 0.8 ** (TUNED + fast) / (1.15 if TUNED and fast else 1))
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


http.server.ThreadingHTTPServer(("", int(sys.argv[1])), Handler).serve_forever()
