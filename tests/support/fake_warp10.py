"""A strict stand-in for Warp 10's update endpoint, on loopback.

Usage: fake_warp10.py FOLDER [CERTIFICATE KEY]

It writes its port to FOLDER/port, what it holds to FOLDER/points.json, and a line for each request to FOLDER/requests.
FOLDER/script may list statuses for the next requests, one on each line; 200 means "as usual", and 0 "store it and hang up".
"""

import http.server
import json
import pathlib
import re
import ssl
import sys
import urllib.parse

TOKEN = "good-token"
NAME = r"(?:[A-Za-z0-9._-]|%[0-9A-F]{2})+"
LINE = re.compile(rf"(\d+)// ({NAME})\{{((?:{NAME}={NAME})(?:,{NAME}={NAME})*)\}} (-?\d+\.\d+)")

folder = pathlib.Path(sys.argv[1])
points = {}


def decode(text):
    return urllib.parse.unquote(text, errors="strict")


def store(body):
    """Stores the lines before the first bad one, as the real server may, and returns that one."""
    for line in body.decode("ascii").splitlines():
        match = LINE.fullmatch(line)
        if not match:
            return line
        time, name, pairs, value = match.groups()
        labels = dict(map(decode, pair.split("=")) for pair in pairs.split(","))
        if len(labels) != pairs.count("=") or any(key.startswith(".") for key in labels):
            return line
        point = {"time": int(time), "class": decode(name), "labels": labels, "value": float(value)}
        points[time, name, tuple(sorted(labels.items()))] = point
    return None


def scripted_status():
    script = folder / "script"
    statuses = script.read_text().split() if script.exists() else []
    script.write_text("\n".join(statuses[1:]))
    return int(statuses[0]) if statuses else 200


class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self, body, status):
        token = self.headers.get("X-Warp10-Token")
        if self.path != "/api/v0/update":
            return 404, ""
        if token != TOKEN:
            return 403, f"Invalid token {token}."
        if not self.headers.get("Content-Type", "").startswith("text/plain"):
            return 400, "Not text."
        if status not in (0, 200):
            return status, "As scripted."
        bad = store(body)
        (folder / "points.json").write_text(json.dumps(list(points.values())))
        return (400, f"Parse error at index 0 in '{bad}'") if bad else (status, "")

    def do_POST(self):
        status, text = self.answer(self.rfile.read(int(self.headers["Content-Length"])), scripted_status())
        with open(folder / "requests", "a", encoding="ascii") as log:
            print(status, file=log)
        if status:
            self.send_response(status)
            self.send_header("Location", self.path)
            self.end_headers()
            self.wfile.write(text.encode())


server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
if len(sys.argv) > 2:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[2], sys.argv[3])
    server.socket = context.wrap_socket(server.socket, server_side=True)
(folder / "port").write_text(str(server.server_port))
server.serve_forever()
