"""The server that the peers share, against curl and against h11 as a client."""

import asyncio
import gzip
import zlib
from urllib.parse import urlsplit

import h11
import pytest
import uvloop
from hypothesis import given
from hypothesis import strategies as st

from tests.peers.serving import http_server

GET = b"GET /last HTTP/1.1\r\nHost: h\r\nConnection: close\r\n\r\n"


async def echo(request):
    request.begin(200, {})
    request.write(f"{request.method} {request.path} ".encode())
    request.end(request.body)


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


def answers(raw, method="GET"):
    """The status and the body of each."""
    found = []
    while raw:
        client, status, body = h11.Connection(h11.CLIENT), None, b""
        client.send(h11.Request(method=method, target="/", headers=[("Host", "h")]))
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


EXTRAS = [(), (("Connection", "Upgrade"), ("Upgrade", "h2c")), (("X-Empty", ""),)]


@given(
    st.lists(st.tuples(st.binary(max_size=40), st.sampled_from(EXTRAS), st.booleans()), max_size=4),
    st.integers(1, 300),
)
def test_requests_are_answered_in_order_however_they_are_framed_and_cut(requests, size):
    sent = b"".join(post(body, *headers, chunked=chunked) for body, headers, chunked in requests) + GET
    heard = exchange(*(sent[start : start + size] for start in range(0, len(sent), size)))
    assert answers(heard) == [*((200, b"POST /a b " + body) for body, _, _ in requests), (200, b"GET /last ")]


@pytest.mark.parametrize(
    "options",
    [
        ["--http1.0"],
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


def test_head_gets_no_body():
    assert answers(exchange(GET.replace(b"GET", b"HEAD")), "HEAD") == [(200, b"")]


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("gzip", gzip.compress(b"one ") + gzip.compress(b"two")),
        ("GZIP", gzip.compress(b"one two")),
        ("deflate", zlib.compress(b"one two")),
        ("deflate", zlib.compress(b"one two", wbits=-15)),
        ("identity", b"one two"),
    ],
    ids=["two members", "capitals", "deflate", "bare deflate", "identity"],
)
def test_a_body_is_decompressed(name, body):
    assert answers(exchange(post(body, ("Content-Encoding", name)), GET))[0] == (200, b"POST /a b one two")


REFUSED = {
    "no HTTP": (b"\x16\x03\x01 hello", 400, b"not valid HTTP"),
    "a tunnel": (b"CONNECT 127.0.0.1:1 HTTP/1.1\r\nHost: h\r\n\r\n", 405, b"not a proxy"),
    "a large head": (b"GET / HTTP/1.1\r\nX: " + b"x" * 2**21, 431, b"head is larger"),
    "a large length": (b"POST / HTTP/1.1\r\nContent-Length: 101\r\n\r\n", 413, b"larger than 100 bytes"),
    "large chunks": (post(b"x" * 101, chunked=True), 413, b"larger than 100 bytes"),
    "chunks without end": (post(b"x" * 2**21, chunked=True)[:-9], 413, b"larger than 100 bytes"),
    "large once unpacked": (post(gzip.compress(b"x" * 9999), ("Content-Encoding", "gzip")), 413, b"larger than 100"),
}


@pytest.mark.parametrize(("sent", "status", "words"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_says_why_and_follows_the_earlier_answers(sent, status, words):
    first, (got, said) = answers(exchange(post(b"fine"), sent, most_bytes=100))
    assert (first, got) == ((200, b"POST /a b fine"), status)
    assert words in said


def test_a_failing_handler_gives_500_or_an_answer_that_is_plainly_cut(capsys):
    async def fail(request):
        if request.body:
            request.begin(200, {})
            request.write(b"half")
        raise ConnectionError("not the caller's")

    assert answers(exchange(post(b""), handler=fail))[0][0] == 500
    with pytest.raises(h11.RemoteProtocolError, match="incomplete"):
        answers(exchange(post(b"begin"), handler=fail))
    assert capsys.readouterr().err.count("ConnectionError: not the caller's") == 2


@pytest.mark.parametrize("leaver", ["caller", "server"])
def test_a_parked_handler_is_cancelled_when_either_side_leaves(leaver):
    async def main():
        parked, cancelled = asyncio.Event(), asyncio.Event()

        async def park(_):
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
