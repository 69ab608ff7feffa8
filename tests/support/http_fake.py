"""A server for perfexp-load's tests. The path chooses how it behaves, and each request is added to requests.log."""

import asyncio
import itertools
import json
import time

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello"
BUSY = b"HTTP/1.1 503 Busy\r\nContent-Length: 0\r\n\r\n"

# path: the reply, and whether to close after it
CANNED = {
    "chunked": (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n", False),
    "close": (b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 5\r\n\r\nhello", True),
    "until-close": (b"HTTP/1.0 200 OK\r\n\r\nhello", True),
    "quiet-close": (OK, True),
    "busy": (BUSY, False),
    "cut": (OK[:-1], True),
    "hang-up": (b"", True),
    "garbage": (b"SSH-2.0-OpenSSH\r\n", False),
    "silent": (b"", False),
}

numbers = itertools.count(1)
log = open("requests.log", "ab", buffering=0)


async def answer(path):
    number = next(numbers)
    if path == "delays":  # one in ten takes 400 ms, and the others 10 ms
        await asyncio.sleep(0.01 if number % 10 else 0.4)
    elif path == "stall" and number == 20:  # everything stops for a second
        time.sleep(1)
    elif path == "serial":  # 10 ms each and one at a time, so 100 a second at most
        time.sleep(0.01)
    elif path == "every-fourth-busy" and number % 4 == 0:
        return BUSY, False
    elif path == "fifth-unanswered" and number == 5:
        return b"", False
    return CANNED.get(path, (OK, False))


async def converse(reader, writer):
    try:
        closes = False
        while not closes:
            head = await reader.readuntil(b"\r\n\r\n")
            length = head.partition(b"Content-Length: ")[2].partition(b"\r")[0]
            log.write(head + await reader.readexactly(int(length or 0)))
            reply, closes = await answer(head.split()[1].decode()[1:])
            writer.write(reply)
        writer.write_eof()
        await reader.read()
    except (OSError, asyncio.IncompleteReadError):
        pass
    writer.close()


async def main():
    server = await asyncio.start_server(converse, "127.0.0.1", 0, backlog=1024)
    print(json.dumps({"port": server.sockets[0].getsockname()[1]}), flush=True)
    await server.serve_forever()


asyncio.run(main())
