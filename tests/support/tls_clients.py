"""Awkward TLS clients of perfexp-server: tls_clients.py PORT. It fails by raising."""

import socket
import ssl
import sys

PORT = int(sys.argv[1])
CONTEXT = ssl.create_default_context(cafile="cert.pem")
CONTEXT.options &= ~getattr(ssl, "OP_IGNORE_UNEXPECTED_EOF", 0)


def converse(requests, says_goodbye):
    """Sends all at once, and returns what comes before the server's close_notify, which must come."""
    wire_in, wire_out = ssl.MemoryBIO(), ssl.MemoryBIO()
    session = CONTEXT.wrap_bio(wire_in, wire_out, server_hostname="localhost")
    with socket.create_connection(("127.0.0.1", PORT), timeout=60) as client:
        while True:
            try:
                session.do_handshake()
                break
            except ssl.SSLWantReadError:
                client.sendall(wire_out.read())
                wire_in.write(client.recv(65536))
        session.write(requests)
        if says_goodbye:
            try:
                session.unwrap()
            except ssl.SSLWantReadError:
                pass
        client.sendall(wire_out.read())
        plain = bytearray()
        while data := client.recv(1 << 20):
            wire_in.write(data)
            try:
                while piece := session.read(1 << 20):
                    plain += piece
                return plain
            except ssl.SSLZeroReturnError:
                return plain
            except ssl.SSLWantReadError:
                pass
    raise AssertionError("the server closed without close_notify")


large = b"GET /bytes/3000000 HTTP/1.1\r\nHost: a\r\n\r\n"
small = b"GET /plaintext HTTP/1.1\r\nHost: a\r\n"
replies = converse(large * 3 + small + b"\r\n", says_goodbye=True)
assert replies.count(b"200 OK") == 4 and len(replies) > 9e6 and replies.endswith(b"Hello, World!")
assert converse(small + b"Connection: close\r\n\r\n", says_goodbye=False).endswith(b"Hello, World!")
