"""An HTTP client that records how each call ended: ok, fail or unknown."""

import base64
import contextlib
from collections.abc import Callable, Collection, Mapping

import httpx
import trio

from peers.clients.records import CallEnded, CallInvoked, LineHeard, RequestAnswered, RequestClosed, RequestOpened
from peers.clients.transport import Loopback
from peers.hooks import Record

_JSON = {"Content-Type": "application/json"}


class RestClient:
    def __init__(self, record: Record) -> None:
        self._record = record
        self.http = httpx.AsyncClient(transport=Loopback(), trust_env=False, timeout=None)

    async def call(
        self,
        call: int,
        invoked: CallInvoked,
        *,
        port: int,
        within_s: float,
        headers: Mapping[str, str] | None = None,
        also_ok: Collection[int] = (),
        also_busy: Collection[int] = (),
        on_sent: Callable[[], object] | None = None,
    ) -> CallEnded:
        """Send a request, and record how it ended. `call` is the number of its record."""
        ended = CallEnded(call, "unknown", None, "", "abandoned")
        try:
            with trio.fail_after(within_s):
                response = await self.http.request(
                    invoked.method,
                    f"http://127.0.0.1:{port}{invoked.path}",
                    content=invoked.body,
                    headers={**(headers or {}), **({} if invoked.body is None else _JSON)},
                    extensions={"on_sent": on_sent},
                )
            ended = answered(call, response.status_code, response.content, also_ok, also_busy)
        except trio.TooSlowError:
            ended = CallEnded(call, "unknown", None, "", "timeout")
        except httpx.ConnectError:
            ended = CallEnded(call, "fail", None, "", "refused")
        except httpx.RequestError:
            ended = CallEnded(call, "unknown", None, "", "reset")
        finally:
            self._record(ended)
        return ended


class OpenRequest:
    """A request whose answer is recorded line by line, for as long as it lasts. To cancel `scope` is to hang up."""

    def __init__(self, server: str, call: int, record: Record, *, is_turn: bool = False) -> None:
        self._server, self._call, self._record, self._is_turn = server, call, record, is_turn
        self.scope = trio.CancelScope()
        self.status: int | None = None
        self.refusal = ""  # the body of an answer with an error's status
        self.closed = self.never_sent = False
        record(RequestOpened(call, is_turn))

    async def run(self, http: httpx.AsyncClient, request: httpx.Request) -> None:
        how = "dropped"
        try:
            with self.scope:
                async with contextlib.aclosing(await http.send(request, stream=True)) as response:
                    await self._read(response)
                how = "ended"
        except httpx.RequestError as error:
            self.never_sent = isinstance(error, httpx.ConnectError)
        finally:
            self.closed = True
            self._record(RequestClosed(self._call, "left" if self.scope.cancel_called else how))

    async def _read(self, response: httpx.Response) -> None:
        self.status = response.status_code
        self._record(RequestAnswered(self._call, self.status))
        is_sse = "event-stream" in response.headers.get("content-type", "")
        async for line in response.aiter_lines():
            if self._is_turn or not is_sse or line.startswith("data:"):
                self.refusal += line if self.status >= 300 else ""
                self._record(LineHeard(self._server, line, self._call))


def answered(call: int, status: int, body: bytes, also_ok: Collection[int], also_busy: Collection[int]) -> CallEnded:
    """Return the record of an answer. With a status in `also_ok`, the call still took effect."""
    busy = status == 429 or status in also_busy
    outcome = "ok" if status < 300 or status in also_ok else "fail" if status < 500 or busy else "unknown"
    try:
        return CallEnded(call, outcome, status, body.decode(), busy=busy)
    except UnicodeDecodeError:
        return CallEnded(call, outcome, status, base64.b64encode(body).decode(), binary=True, busy=busy)
