"""Awkward clients of perfexp-server: http_clients.py SCENARIO PORT PID. A scenario fails by raising."""

import email.utils
import http.client
import os
import resource
import socket
import sys
import threading
import time

PORT, PID = int(sys.argv[2]), int(sys.argv[3])
JSON = b'{"message":"Hello, World!"}'


def request(path, fields=""):
    return f"GET {path} HTTP/1.1\r\nHost: a\r\n{fields}\r\n".encode()


def connect(receive_buffer=None):
    client = socket.socket()
    client.settimeout(60)
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if receive_buffer:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
    client.connect(("127.0.0.1", PORT))
    return client


def read_reply(stream):
    status = int(stream.readline().split()[1])
    fields = http.client.parse_headers(stream)
    return status, fields, stream.read(int(fields["Content-Length"]))


def assert_served(client):
    client.sendall(request("/json"))
    status, fields, body = read_reply(client.makefile("rb"))
    assert (status, body) == (200, JSON)
    return fields


def resident_mb():
    with open(f"/proc/{PID}/statm") as statm:
        return int(statm.read().split()[1]) * resource.getpagesize() / 1e6


def cpu_s():
    with open(f"/proc/{PID}/stat") as stat:
        return sum(map(int, stat.read().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def dates_are_true():
    client = connect()
    for pause in (0, 1.1):
        time.sleep(pause)
        before = int(time.time())
        date = email.utils.parsedate_to_datetime(assert_served(client)["Date"]).timestamp()
        assert before <= date <= time.time()


def one_byte_at_a_time():
    client = connect()
    for byte in request("/json"):
        client.send(bytes([byte]))
        time.sleep(0.001)
    assert read_reply(client.makefile("rb"))[2] == JSON


def deep_pipeline_then_half_close():
    """The replies outgrow every buffer on the way, and must all come, in order, before the end."""
    sizes = [i * 7919 % 3000 if i % 500 else 3_000_000 for i in range(3000)]
    client = connect(receive_buffer=32768)

    def send():
        client.sendall(b"".join(request(f"/bytes/{size}") for size in sizes))
        client.shutdown(socket.SHUT_WR)

    threading.Thread(target=send, daemon=True).start()
    time.sleep(0.1)
    stream = client.makefile("rb")
    for size in sizes:
        assert read_reply(stream)[2] == b"x" * size
    assert stream.read() == b""


def closing_loses_no_reply():
    for data, status in (
        (request("/json", "Connection: close\r\n") + request("/json"), 200),
        (b"GET /json HTTP/1.0\r\n\r\n", 200),
        (request("/json", "X: " + "a" * 500_000 + "\r\n"), 431),
    ):
        client = connect()
        client.sendall(data)
        stream = client.makefile("rb")
        assert read_reply(stream)[0] == status
        assert stream.read() == b""


def never_reading():
    before = resident_mb()
    deaf, sent = connect(), 0
    deaf.settimeout(0.5)
    try:
        while sent < 500e6:
            deaf.sendall(request("/json") * 10000)
            sent += len(request("/json")) * 10000
        raise AssertionError("the server never stopped reading")
    except TimeoutError:
        pass
    greedy = connect()
    greedy.sendall(request("/bytes/1000000000") * 100)
    assert_served(connect())
    assert resident_mb() - before < 30


def idle_connections():
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    clients = []
    for _ in range(10000):
        clients.append(connect())
        clients[-1].sendall(request("/json"))
        assert clients[-1].recv(1000).endswith(JSON)
    print(f"{resident_mb():.1f} MB")
    assert resident_mb() < 50


def out_of_descriptors():
    first = connect()
    assert_served(first)
    crowd = [connect() for _ in range(100)]
    last = connect()
    before = cpu_s()
    time.sleep(0.5)
    assert cpu_s() - before < 0.25, "the server spins"
    assert_served(first)
    for client in crowd:
        client.close()
    assert_served(last)


globals()[sys.argv[1]]()
