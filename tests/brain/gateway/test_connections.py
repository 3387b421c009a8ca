"""The server's HTTP connections, in front of an application that echoes."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager, suppress

import pytest

from brain._gateway.server import connections
from brain._gateway.server.ports import Port
from brain._gateway.server.server import _configure, _Server

HOST = b"Host: localhost\r\n"
CLOSE = b"Connection: close\r\n"
CHUNKED = b"POST / HTTP/1.1\r\n" + HOST + CLOSE + b"Transfer-Encoding: chunked\r\n"
H2C = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"
WEBSOCKET = b"Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
WEBSOCKET += b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"


def request(path="/", body=b"", headers=b"", method="POST"):
    line = f"{method} {path} HTTP/1.1\r\nContent-Length: {len(body)}\r\n".encode()
    return line + HOST + headers + b"\r\n" + body


class Echo:
    def __init__(self):
        self.connections = set()
        self.is_holding, self.may_go_on, self.heard_hang_up = (asyncio.Event() for _ in range(3))

    async def __call__(self, scope, receive, send):
        if scope["type"] == "websocket":
            await receive()
            return await send({"type": "websocket.accept"})
        path, body, has_more = scope["path"], b"", scope["path"] != "/refuse"
        while has_more:
            message = await receive()
            body, has_more = body + message.get("body", b""), message.get("more_body")
        if path == "/hold":
            self.is_holding.set()
            await self.may_go_on.wait()
        names = [name.decode() for name, _ in scope["headers"]]
        answer = json.dumps({"path": path, "body": body.decode(), "headers": names}).encode() + b"\n"
        length = [] if path in ("/stream", "/follow") else [(b"content-length", b"%d" % len(answer))]
        await send({"type": "http.response.start", "status": 200, "headers": length})
        if path == "/follow":
            await receive()
            return self.heard_hang_up.set()
        if path == "/fail":
            raise RuntimeError
        await send({"type": "http.response.body", "body": answer[:5], "more_body": True})
        return await send({"type": "http.response.body", "body": answer[5:]})


@asynccontextmanager
async def connected(keep_alive_seconds=75):
    echo, port = Echo(), Port(socket.create_server(("127.0.0.1", 0)))
    server = _Server(_configure(echo, port))
    server.config.timeout_keep_alive = keep_alive_seconds
    serving = asyncio.create_task(server.serve([port.socket]))
    reader, writer = await asyncio.open_connection(*port.socket.getsockname())
    try:
        async with asyncio.timeout(8):  # Under the time for a head, so that closes nothing by chance.
            yield echo, reader, writer
    finally:
        writer.transport.abort()
        server.stopping.set()
        await serving


def exchange(sent):
    async def run():
        async with connected() as (_, reader, writer):
            writer.write(sent)
            return await reader.read()

    return asyncio.run(run())


def echoes(heard):
    return [json.loads(line) for line in heard.split(b"\n") if line.startswith(b"{")]


@pytest.mark.parametrize(
    "sent",
    [
        b"GET / HTTP/1.1\r\n" + HOST + b"Padding: " + b"x" * 40_000,
        b"GET / HTTP/1.1\r\n" + HOST + b"A: b\r\n" * 7000,
        CHUNKED + b"\r\n0\r\nPadding: " + b"x" * 40_000,
        b"GET / HTTP/1.1\r\n" + HOST * 2 + b"\r\n",
        CHUNKED.replace(b"chunked", b"gzip, chunked") + b"\r\n",
        CHUNKED + b"Content-Length: 1\r\n\r\n",
        CHUNKED + b"\r\nnot a size\r\n",
        request("/?name=é"),
        request("localhost:1", method="CONNECT"),
    ],
    ids=lambda sent: ascii(sent[:100][-30:]),
)
def test_what_is_not_valid_or_has_no_end_is_refused(sent):
    assert exchange(sent).startswith(b"HTTP/1.1 400")


def test_the_limit_on_a_head_counts_neither_bodies_nor_earlier_heads():
    large = request(body=b"x" * 100_000, headers=b"Padding: " + b"x" * 30_000 + b"\r\n")
    assert len(echoes(exchange(large * 3 + request(headers=CLOSE)))) == 4


def test_a_trailer_does_not_become_a_header():
    [echo] = echoes(exchange(CHUNKED + b"\r\n2\r\nhi\r\n0\r\nAuthorization: late\r\n\r\n"))
    assert echo["body"] == "hi" and "authorization" not in echo["headers"]


@pytest.mark.parametrize("size", [2, 10_000])
def test_a_request_that_offers_http_2_keeps_its_body(size):
    heard = exchange(request(body=b"x" * size, headers=H2C) + request("/next", headers=CLOSE))
    assert [(echo["path"], len(echo["body"])) for echo in echoes(heard)] == [("/", size), ("/next", 0)]


def test_http_1_0_gets_no_chunks():
    head, _, body = exchange(b"GET /stream HTTP/1.0\r\n\r\n").partition(b"\r\n\r\n")
    assert b"chunked" not in head and json.loads(body)["path"] == "/stream"


@pytest.mark.parametrize("sent", [request(method="HEAD", headers=CLOSE), request("/fail")])
def test_a_head_that_no_body_follows_is_sent(sent):
    heard = exchange(sent)
    assert heard.startswith(b"HTTP/1.1 200") and heard.endswith(b"\r\n\r\n")


@pytest.mark.parametrize("wrong", [b"junk\r\n\r\n", request(method="GET", headers=WEBSOCKET)])
def test_a_request_is_answered_before_the_wrong_one_behind_it(wrong):
    first, second = exchange(request() + wrong).split(b"HTTP/1.1 ")[1:]
    assert (first[:3], second[:3]) == (b"200", b"400")


def test_pipelined_requests_wait_in_the_socket_and_are_answered_in_order():
    paths = [f"/{number}" for number in range(12_000)]

    async def run():
        async with connected() as (echo, reader, writer):
            writer.write(request("/hold") + b"".join(map(request, paths)) + request(headers=CLOSE))
            await echo.is_holding.wait()
            [connection] = echo.connections
            assert len(connection.pipeline) < 100 and not connection.transport.is_reading()
            echo.may_go_on.set()
            return await reader.read()

    assert [echo["path"] for echo in echoes(asyncio.run(run()))] == ["/hold", *paths, "/"]


def test_a_stream_hears_that_its_client_has_gone_though_a_request_waits_behind_it():
    async def run():
        async with connected() as (echo, reader, writer):
            writer.write(request("/follow") + request())
            await reader.readuntil(b"\r\n\r\n")
            writer.close()
            await echo.heard_hang_up.wait()
            assert not echo.connections

    asyncio.run(run())


def test_a_websocket_does_not_count_as_an_http_connection():
    async def run():
        async with connected() as (echo, reader, writer):
            writer.write(b"GET / HTTP/1.1\r\n" + HOST + WEBSOCKET + b"\r\n")
            assert (await reader.readline()).startswith(b"HTTP/1.1 101") and not echo.connections

    asyncio.run(run())


@pytest.mark.parametrize(
    "opening",
    [request() + b"GET /", b"POST /refuse HTTP/1.1\r\n" + HOST + b"Content-Length: 99999\r\n\r\n"],
    ids=["a second head", "the body of a refused request"],
)
def test_a_client_that_trickles_is_cut_off(monkeypatch, opening):
    async def run():
        async with connected() as (echo, reader, writer):
            writer.write(opening)
            await reader.readuntil(b"}\n")
            monkeypatch.setattr(connections, "_HEAD_SECONDS", 0.2)
            while echo.connections:
                writer.write(b"x")
                await asyncio.sleep(0.02)
            with suppress(ConnectionError):
                assert await reader.read() == b""

    asyncio.run(run())


def test_a_connection_is_closed_when_it_is_idle_and_not_while_it_is_served():
    async def run():
        async with connected(keep_alive_seconds=0.2) as (echo, reader, writer):
            writer.write(request() + request("/hold"))
            await echo.is_holding.wait()
            [connection] = echo.connections
            connection._close_if_due()  # As the timer of an earlier deadline does.
            echo.may_go_on.set()
            return await reader.read()

    assert len(echoes(asyncio.run(run()))) == 2
