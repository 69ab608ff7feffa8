"""A ProxyCommand to a loopback port that hangs up in place of passing on the server's piece number $PIECES."""
import os
import select
import socket
import sys

server = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
left = int(os.environ["PIECES"])
while True:
    if server in select.select([0, server], [], [])[0]:
        piece = server.recv(65536)
        left -= 1
        if not piece or left < 0:
            break
        sys.stdout.buffer.write(piece)
        sys.stdout.buffer.flush()
    elif piece := os.read(0, 65536):
        server.sendall(piece)
    else:
        break
