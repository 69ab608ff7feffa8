"""Stands between a TLS client and its server: tls_proxy.py PORT MODE DIRECTION STRIDE. It prints its own port.

Connection N is disturbed N * STRIDE bytes into what goes `up` to the server, or `down`. `split` pauses there, `close`
and `reset` end both sides there, `stall` passes nothing more, and `flip` changes a bit. `bytewise` pauses everywhere.
"""

import asyncio
import itertools
import json
import socket
import struct
import sys

PORT, MODE, DIRECTION, STRIDE = int(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4])
points = itertools.count(0, STRIDE)


async def disturb(data, point, writer):
    """Passes on DATA, which holds the point. Returns whether the connection goes on."""
    writer.write(data[:point])
    await asyncio.sleep(3600 if MODE == "stall" else 0.002)
    if MODE in ("split", "flip"):
        writer.write(bytes([data[point] ^ (MODE == "flip")]) + data[point + 1 :])
    return MODE in ("split", "flip")


async def pump(reader, writer, point):
    while data := await reader.read(65536):
        if MODE == "bytewise":
            for byte in data:
                writer.write(bytes([byte]))
                await asyncio.sleep(0.0001)
        elif not 0 <= point < len(data):
            writer.write(data)
        elif not await disturb(data, point, writer):
            return
        point -= len(data)


async def relay(client_reader, client):
    point = next(points)
    server_reader, server = await asyncio.open_connection("127.0.0.1", PORT)
    pumps = [
        asyncio.create_task(pump(client_reader, server, point if DIRECTION == "up" else -1)),
        asyncio.create_task(pump(server_reader, client, point if DIRECTION == "down" else -1)),
    ]
    await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
    for task in pumps:
        task.cancel()
    await asyncio.gather(*pumps, return_exceptions=True)
    for writer in (client, server):
        if MODE == "reset" and not writer.is_closing():
            writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        writer.close()


async def main():
    listener = await asyncio.start_server(relay, "127.0.0.1", 0, backlog=1024)
    print(json.dumps({"port": listener.sockets[0].getsockname()[1]}), flush=True)
    await listener.serve_forever()


asyncio.run(main())
