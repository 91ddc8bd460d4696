"""HTTP for httpx, with a connection of its own for each request, to loopback.

It takes the place of httpx's pool, which the lab has no use for, and which cost a third of its CPU.
"""

import contextlib
from collections.abc import AsyncIterator, Iterator

import h11
import httpx
import trio

from peers import tcp

_MOST_HEAD_BYTES = 2**20


@contextlib.contextmanager
def _as_httpx_errors() -> Iterator[None]:
    try:
        yield
    except tcp.BROKEN as error:
        raise httpx.ReadError(str(error)) from error
    except h11.ProtocolError as error:
        raise httpx.ProtocolError(str(error)) from error


class _Answer(httpx.AsyncByteStream):
    def __init__(self, stream: trio.SocketStream, connection: h11.Connection) -> None:
        self._stream, self._connection = stream, connection

    async def next_event(self) -> object:
        with _as_httpx_errors():
            while (event := self._connection.next_event()) is h11.NEED_DATA:
                self._connection.receive_data(await self._stream.receive_some(2**18))
            return event

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while isinstance(event := await self.next_event(), h11.Data):
            yield bytes(event.data)

    async def aclose(self) -> None:
        self._stream.socket.close()


class Loopback(httpx.AsyncBaseTransport):
    """A transport whose refusal proves that nothing was sent. It calls the extension `on_sent` once all has been."""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        connection = h11.Connection(h11.CLIENT, max_incomplete_event_size=_MOST_HEAD_BYTES)
        with _as_httpx_errors():
            head = h11.Request(method=request.method, target=request.url.raw_path, headers=request.headers.raw)
            events = (head, h11.Data(await request.aread()), h11.EndOfMessage())
            data = b"".join(connection.send(event) or b"" for event in events)
        try:
            stream = await tcp.connect(request.url.port or 80)
        except OSError as error:
            raise httpx.ConnectError(str(error)) from error
        answer = _Answer(stream, connection)
        try:
            with contextlib.suppress(*tcp.BROKEN):  # a server may answer, and hang up, before it has read all
                await stream.send_all(data)
                if on_sent := request.extensions.get("on_sent"):
                    on_sent()
            while isinstance(event := await answer.next_event(), h11.InformationalResponse):
                pass
            if not isinstance(event, h11.Response):
                raise httpx.RemoteProtocolError("the server sent no answer")
        except BaseException:
            await answer.aclose()
            raise
        return httpx.Response(event.status_code, headers=event.headers.raw_items(), stream=answer)
