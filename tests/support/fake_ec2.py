"""fake_ec2.py FOLDER [MOTO_PORT]: the EC2 API on loopback, which checks signatures and injects faults.

With MOTO_PORT it passes requests on to moto, but for placement groups, which moto lacks, and replaces every address
that moto invents. Files in FOLDER:
  port       written once it listens
  calls      each request's action, one on a line; empty it to count from 1 again
  alive      what exists, one on a line
  faults     read for each request: lines "WHEN FAULT", where WHEN is a call's number, ACTION, or ACTION:NTH
  hung       appears when a `hang` has begun, and goes when the caller has
  sshd       if it exists, instances are real sshds, from this configuration; if not, their address is "localhost"
  bootcmd    that of the latest instance
"""
import hashlib
import hmac
import http.client
import itertools
import re
import shutil
import subprocess
import sys
import threading
import time
from base64 import b64decode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl
from xml.sax.saxutils import escape

from fake_ec2_cloud import Cloud, Parameters, Refusal, cloud_config

FOLDER = Path(sys.argv[1]).resolve()
SECRETS = {"AKIDOURS": "our/secret+key", "AKIDOTHER": "other-secret"}
REFUSALS = {
    "deny": Refusal("UnauthorizedOperation", status=403),
    "throttle": Refusal("RequestLimitExceeded", status=503),
    "full": Refusal("InsufficientInstanceCapacity", status=500),
}
host_numbers = itertools.count(2)


def boot(config, user_key):
    (FOLDER / "bootcmd").write_text(config["bootcmd"][0])
    if not (FOLDER / "sshd").exists():
        return "localhost"
    address = f"127.0.0.{next(host_numbers)}"
    host = FOLDER / address
    (host / "home").mkdir(parents=True)
    (host / "key").touch(0o600)
    (host / "key").write_text(config["ssh_keys"]["ed25519_private"])
    (host / "authorized_keys").write_text(user_key + "\n")
    (host / "config").write_text((FOLDER / "sshd").read_text().replace("@HOST@", str(host)).replace("@IP@", address))
    (host / "log").touch()
    sshd = subprocess.Popen([shutil.which("sshd"), "-D", "-E", host / "log", "-f", host / "config"])
    while sshd.poll() is None and "Server listening" not in (host / "log").read_text():
        time.sleep(0.01)
    return address


def xml(value):
    if isinstance(value, dict):
        return "".join(f"\n<{name}>{xml(part)}</{name}>" for name, part in value.items())
    if isinstance(value, list):
        return "".join(xml({"item": item}) for item in value)
    return escape(str(value))


def signer(headers, path, body):
    """The access key whose secret signed the request."""
    form = r"AWS4-HMAC-SHA256 Credential=(\w+)/(\d{8}/us-east-1/ec2/aws4_request), SignedHeaders=(\S+), Signature=(\w+)"
    found = re.fullmatch(form, headers.get("Authorization", ""))
    if not found or found[1] not in SECRETS:
        raise Refusal("AuthFailure", status=401)
    key_id, scope, signed, signature = found.groups()
    lines = "".join(f"{name}:{headers[name].strip()}\n" for name in signed.split(";"))
    canonical = "\n".join(["POST", path, "", lines, signed, hashlib.sha256(body).hexdigest()])
    text = "\n".join(["AWS4-HMAC-SHA256", headers["X-Amz-Date"], scope, hashlib.sha256(canonical.encode()).hexdigest()])
    key = f"AWS4{SECRETS[key_id]}".encode()
    for part in [*scope.split("/"), text]:
        key = hmac.digest(key, part.encode(), "sha256")
    unsigned = {name.lower() for name in headers if re.match("(?i)host|x-amz-", name)} - set(signed.split(";"))
    if key.hex() != signature or unsigned:
        raise Refusal("SignatureDoesNotMatch", f"{key_id} should have signed: {canonical}", 403)
    return key_id


class Moto:
    def __init__(self, port):
        self.port, self.addresses, self.user_key = port, {}, None

    def relay(self, action, parameters, headers, body):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request("POST", "/", body, dict(headers))
        reply = connection.getresponse()
        text = reply.read().decode()
        if action == "ImportKeyPair":
            self.user_key = b64decode(parameters["PublicKeyMaterial"]).decode()
        if action == "RunInstances":
            self.config = cloud_config(parameters["UserData"])
        return reply.status, re.sub(r"<(ipAddress|privateIpAddress)>([^<]+)<", self.replace_address, text)

    def replace_address(self, found):
        if found[1] == "ipAddress" and found[2] not in self.addresses:
            self.addresses[found[2]] = boot(self.config, self.user_key)
        return f"<{found[1]}>{self.addresses.get(found[2], '127.0.0.1')}<"


def count_call(action):
    """Records the call, and returns the fault that is due."""
    with open(FOLDER / "calls", "a") as log:
        print(action, file=log)
    calls = (FOLDER / "calls").read_text().split()
    faults = dict(line.split() for line in (FOLDER / "faults").read_text().splitlines())
    return faults.get(str(len(calls))) or faults.get(f"{action}:{calls.count(action)}") or faults.get(action)


def write_alive():
    (FOLDER / "alive.new").write_text("".join(line + "\n" for line in cloud.alive()))
    (FOLDER / "alive.new").replace(FOLDER / "alive")


class Handler(BaseHTTPRequestHandler):
    def answer(self, action, parameters, body, fault):
        key_id = signer(self.headers, self.path, body)
        parameters.take("Version", "2016-11-15")
        if fault in REFUSALS:
            raise REFUSALS[fault]
        if moto and "PlacementGroup" not in action:
            return moto.relay(action, parameters, self.headers, body)
        reply = getattr(cloud, action)(parameters) if key_id == "AKIDOURS" else {}
        if parameters and key_id == "AKIDOURS":
            raise Refusal("UnknownParameter", " ".join(parameters))
        if fault == "stillborn":
            cloud.all("instance")[-1]["state"] = "terminated"
            cloud.all("instance")[-1]["shown"]["stateReason"] = {"message": "Client.VolumeLimitExceeded"}
        return 200, f'<{action}Response xmlns="http://ec2.amazonaws.com/doc/2016-11-15/">{xml(reply)}</{action}Response>'

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        parameters = Parameters(parse_qsl(body.decode(), strict_parsing=True))
        action = parameters.take("Action")
        with lock:
            fault = count_call(action)
            try:
                status, text = self.answer(action, parameters, body, fault)
            except Refusal as refusal:
                error = {"Code": refusal.code, "Message": refusal.message}
                status, text = refusal.status, xml({"Response": {"Errors": {"Error": error}}})
            write_alive()
        if fault == "hang":
            (FOLDER / "hung").touch()
            self.rfile.read(1)
            (FOLDER / "hung").unlink()
        elif fault != "lose":
            self.send_response(status)
            self.end_headers()
            self.wfile.write(text.encode()[: 60 if fault == "cut" else None])

    def log_message(self, *_):
        pass


lock, cloud = threading.Lock(), Cloud(boot)
moto = Moto(int(sys.argv[2])) if sys.argv[2:] else None
server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
write_alive()
(FOLDER / "port").write_text(str(server.server_port))
server.serve_forever()
