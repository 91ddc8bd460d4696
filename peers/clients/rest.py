"""A REST client that records how each call ended: ok, fail or unknown."""

import base64
from collections.abc import Callable, Collection, Mapping

import httpx
import trio

from peers.clients.records import CallEnded, CallInvoked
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
        on_sent: Callable[[], object] | None = None,
    ) -> CallEnded:
        """`call` is the number of its record. `also_ok` lists error statuses with which it still takes effect."""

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
            ended = _answered(call, response, also_ok)
        except trio.TooSlowError:
            ended = CallEnded(call, "unknown", None, "", "timeout")
        except httpx.ConnectError:
            ended = CallEnded(call, "fail", None, "", "refused")
        except httpx.RequestError:
            ended = CallEnded(call, "unknown", None, "", "reset")
        finally:
            self._record(ended)
        return ended


def _answered(call: int, response: httpx.Response, also_ok: Collection[int]) -> CallEnded:
    status = response.status_code
    outcome = "ok" if status < 300 or status in also_ok else "fail" if status < 500 else "unknown"
    try:
        return CallEnded(call, outcome, status, response.content.decode())
    except UnicodeDecodeError:
        return CallEnded(call, outcome, status, base64.b64encode(response.content).decode(), binary=True)
