"""fake_metadata.py ADDRESS FOLDER: the metadata services of EC2, GCP and Azure.

The file FOLDER/CLIENT_ADDRESS holds "ZONE DETAIL" for that client: the zone's id on EC2, the region on Azure.
The port goes to FOLDER/port, and each request to FOLDER/requests.
"""
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

folder = Path(sys.argv[2])
EC2 = ("X-aws-ec2-metadata-token", "a-token")
GCP = ("Metadata-Flavor", "Google")
AZURE = ("Metadata", "true")
COMPUTE = "/metadata/instance/compute/%s?api-version=2021-02-01&format=text"
ANSWERS = {
    ("PUT", "/latest/api/token"): (("X-aws-ec2-metadata-token-ttl-seconds", "60"), "a-token"),
    ("GET", "/latest/meta-data/placement/availability-zone"): (EC2, "{zone}"),
    ("GET", "/latest/meta-data/placement/availability-zone-id"): (EC2, "{detail}"),
    ("GET", "/latest/meta-data/instance-type"): (EC2, "c5n.xlarge"),
    ("GET", "/computeMetadata/v1/instance/zone"): (GCP, "projects/1/zones/{zone}"),
    ("GET", "/computeMetadata/v1/instance/machine-type"): (GCP, "projects/1/machineTypes/c3-standard-4"),
    ("GET", COMPUTE % "zone"): (AZURE, "{zone}"),
    ("GET", COMPUTE % "location"): (AZURE, "{detail}"),
    ("GET", COMPUTE % "vmSize"): (AZURE, "Standard_F4s_v2"),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        with open(folder / "requests", "a") as log:
            print(self.client_address[0], self.path, file=log)
        (header, value), text = ANSWERS[self.command, self.path]
        place = folder / self.client_address[0]
        if self.headers[header] != value or not place.exists():
            return self.send_error(401)
        zone, detail = place.read_text().rstrip("\n").split(" ")
        self.send_response(200)
        self.end_headers()
        self.wfile.write(text.format(zone=zone, detail=detail).encode())

    do_PUT = do_GET


class Server(HTTPServer):
    def server_bind(self):
        """Leaves out HTTPServer's reverse look-up of the address."""
        self.socket.bind(self.server_address)


server = Server((sys.argv[1], 0), Handler)
(folder / "port").write_text(str(server.socket.getsockname()[1]))
server.serve_forever()
