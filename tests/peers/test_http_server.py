"""The server that the peers share, against curl and against h11 as a client."""

import asyncio
import gzip
import tracemalloc
from urllib.parse import urlsplit

import h11
import pytest
import uvloop

from peers.http import abort, stream_response
from tests.peers.serving import http_server

GET = b"GET /last HTTP/1.1\r\nHost: h\r\nConnection: close\r\n\r\n"


async def echo(request, body):
    response = stream_response(request, 200, {})
    await response.prepare(request)
    await response.write(f"{request.method} {request.path} ".encode())
    await response.write_eof(body)
    return response


async def connect(url):
    return await asyncio.open_connection("127.0.0.1", urlsplit(url).port)


def exchange(*pieces, handler=echo, **limit):
    """Sends the pieces on one connection, and returns all that comes back before it ends."""

    async def main():
        async with http_server(handler, **limit) as url:
            reader, writer = await connect(url)
            for piece in pieces:
                writer.write(piece)
                await writer.drain()
                await asyncio.sleep(0)  # the server's turn to read
            try:
                return await reader.read()
            finally:
                writer.close()

    return uvloop.run(main())


def answers(raw):
    """The status and the body of each."""
    found = []
    while raw:
        client, status, body = h11.Connection(h11.CLIENT), None, b""
        client.send(h11.Request(method="GET", target="/", headers=[("Host", "h")]))
        client.receive_data(raw)
        client.receive_data(b"")
        while not isinstance(event := client.next_event(), h11.EndOfMessage):
            status, body = getattr(event, "status_code", status), body + getattr(event, "data", b"")
        found.append((status, body))
        raw = client.trailing_data[0]
    return found


def post(body, *headers, chunked=False):
    client = h11.Connection(h11.CLIENT)
    framing = ("Transfer-Encoding", "chunked") if chunked else ("Content-Length", str(len(body)))
    head = h11.Request(method="POST", target="/a%20b?q=1", headers=[("Host", "h"), framing, *headers])
    return b"".join(map(client.send, (head, *[h11.Data(body)] * bool(body), h11.EndOfMessage())))


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("size", [1, 1000])
def test_an_offer_of_http2_is_ignored_and_its_body_is_read(size, chunked):
    async def main():
        sent = post(b"hello", ("Connection", "Upgrade"), ("Upgrade", "h2c"), chunked=chunked)
        async with http_server(echo) as url:
            reader, writer = await connect(url)
            for start in range(0, len(sent), size):
                writer.write(sent[start : start + size])
                await asyncio.sleep(0)  # the server's turn to read
            first = await reader.readuntil(b"\r\n0\r\n\r\n")
            writer.write(GET)
            heard = first + await reader.read()
            writer.close()
            return heard

    assert answers(uvloop.run(main())) == [(200, b"POST /a b hello"), (200, b"GET /last ")]


@pytest.mark.parametrize(
    "options",
    [
        ["--http1.0"],
        ["--http1.0", "--header", "Connection: keep-alive"],
        ["--http2"],
        ["--header", "Expect: 100-continue", "--expect100-timeout", "60"],
        ["--header", "Transfer-Encoding: chunked"],
        ["--request-target", "http://127.0.0.1/x"],
    ],
    ids=" ".join,
)
def test_curl_is_answered(options):
    async def main():
        async with http_server(echo) as url:
            argv = ["curl", "-qsS", "--noproxy", "*", *options, "--data", "hello", f"{url}/x"]
            curl = await asyncio.create_subprocess_exec(*argv, stdout=asyncio.subprocess.PIPE)
            return (await curl.communicate())[0], curl.returncode

    assert asyncio.run(main()) == (b"POST /x hello", 0)


REFUSED = {
    "no HTTP": (b"hello there\r\n\r\n", 400, b"Invalid method"),
    "a tunnel": (b"CONNECT 127.0.0.1:1 HTTP/1.1\r\nHost: h\r\n\r\n", 405, b"not a proxy"),
    "a large head": (b"GET / HTTP/1.1\r\nX: " + b"x" * (2**20 + 1), 400, b"more than 1048576 bytes"),
    "a large length": (b"POST / HTTP/1.1\r\nHost: h\r\nContent-Length: 101\r\n\r\n", 413, b"larger than 100 bytes"),
    "large chunks": (post(b"x" * 101, chunked=True), 413, b"larger than 100 bytes"),
    "chunks without end": (post(b"x" * 2**21, chunked=True)[:-9], 413, b"larger than 100 bytes"),
    "large once unpacked": (post(gzip.compress(b"x" * 9999), ("Content-Encoding", "gzip")), 413, b"larger than 100"),
}


@pytest.mark.parametrize(("sent", "status", "words"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_says_why_and_prints_nothing(sent, status, words, caplog, capsys):
    [(got, said)] = answers(exchange(sent, most_bytes=100))
    assert got == status
    assert words in said
    assert not caplog.records and not capsys.readouterr().err


def test_a_compressed_body_is_not_unpacked_far_beyond_the_limit():
    sent = post(gzip.compress(bytes(2**26), 1), ("Content-Encoding", "gzip"))
    tracemalloc.start()
    try:
        [(status, _)] = answers(exchange(sent, most_bytes=2**20))
        assert status == 413
        assert tracemalloc.get_traced_memory()[1] < 2**24
    finally:
        tracemalloc.stop()


def test_a_broken_compressed_body_is_empty_and_ends_the_connection():
    heard = exchange(post(b"not compressed", ("Content-Encoding", "gzip")))
    assert answers(heard) == [(200, b"POST /a b ")]
    assert b"Connection: close" in heard


def test_a_write_does_not_wait_for_the_caller_to_read():
    happened = []

    async def flood(request, _):
        response = stream_response(request, 200, {})
        await response.prepare(request)
        asyncio.get_running_loop().call_soon(happened.append, "something else")
        await response.write(bytes(2**24))
        happened.append("written")
        return response

    assert len(exchange(GET, handler=flood)) > 2**24
    assert happened == ["written", "something else"]


def test_an_abort_with_reset_reaches_the_caller_as_one():
    async def reset(request, _):
        abort(request, reset=True)
        return stream_response(request, 200, {})

    with pytest.raises(ConnectionResetError):
        exchange(GET, handler=reset)


def test_a_failing_handler_gives_500_or_an_answer_that_is_plainly_cut(capsys):
    async def fail(request, body):
        if body:
            response = stream_response(request, 200, {})
            await response.prepare(request)
            await response.write(b"half")
        raise ConnectionError("not the caller's")

    assert answers(exchange(post(b""), handler=fail))[0][0] == 500
    with pytest.raises(h11.RemoteProtocolError, match="incomplete"):
        answers(exchange(post(b"begin"), handler=fail))
    assert capsys.readouterr().err.count("ConnectionError: not the caller's") == 2


@pytest.mark.parametrize("leaver", ["caller", "server"])
def test_a_parked_handler_is_cancelled_when_either_side_leaves(leaver):
    async def main():
        parked, cancelled = asyncio.Event(), asyncio.Event()

        async def park(*_):
            parked.set()
            try:
                await asyncio.Future()
            finally:
                cancelled.set()

        async with http_server(park) as url:
            reader, writer = await connect(url)
            writer.write(GET)
            await parked.wait()
            if leaver == "caller":
                writer.close()
                await cancelled.wait()
        heard = await asyncio.wait_for(reader.read(), 30)
        writer.close()
        return cancelled.is_set(), heard

    assert uvloop.run(main()) == (True, b"")
