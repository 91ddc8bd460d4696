"""The service's ports: one for plain HTTP, and one for HTTPS under an authority that lasts for one run."""

import contextlib
import socket
import ssl
from collections.abc import AsyncIterator
from pathlib import Path

from aiohttp import web

from lab.conductor.serving.guest import on_asyncio
from lab.hosts.confining.containment import note_refusal
from lab.hosts.confining.surroundings import TRUST_VARIABLES
from peers.http import HttpServer, abort, text_response
from witnesses.service import Asked, ServiceWitness

_MOST_REQUEST_BYTES = 2**24
_LOCAL = ("127.0.0.1", "localhost")


class ServicePorts:
    def __init__(self, witness: ServiceWitness, scratch: Path, run_folder: Path) -> None:
        self._witness, self._run_folder, self._authority = witness, run_folder, scratch / "authority.pem"
        self._hosts = witness.service.hosts
        self._plain, self._secure = (socket.create_server(("127.0.0.1", 0)) for _ in range(2))
        self.port: int = self._plain.getsockname()[1]
        self._secure_port: int = self._secure.getsockname()[1]

    @property
    def environment(self) -> dict[str, str]:
        """Return the variables with which the usual clients use the proxy, and trust the authority."""
        trust = dict.fromkeys(TRUST_VARIABLES, str(self._authority))
        return trust | {"NODE_USE_ENV_PROXY": "1"} if self._hosts else {}

    def port_for(self, host: str, port: int, *, is_tunnel: bool) -> int | None:
        """Return where the proxy is to pass a request on to, or None if the service does not stand in for its host."""
        if host not in self._hosts:
            return None
        return self._secure_port if is_tunnel and port != 80 else self.port

    @contextlib.asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        async with contextlib.AsyncExitStack() as stack:
            for listener in (self._plain, self._secure):
                stack.enter_context(listener)
                if listener is self._plain or self._hosts:
                    server = HttpServer(self._answer, most_bytes=_MOST_REQUEST_BYTES)
                    await on_asyncio(server.open(listener, self._tls() if listener is self._secure else None))
                    stack.push_async_callback(lambda each: on_asyncio(each.close()), server)
            yield

    def _tls(self) -> ssl.SSLContext:
        import trustme  # most agents have no fixed host

        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.cert_pem.write_to_path(self._authority)
        authority.issue_cert(*self._hosts).configure_cert(context)
        return context

    async def _answer(self, request: web.BaseRequest, body: bytes) -> web.StreamResponse:
        if (host := request.url.raw_host) not in (*_LOCAL, *self._hosts):  # on a connection to the proxy that was kept
            note_refusal(self._run_folder, "address", f"{host}:{request.url.port}")
            return text_response("The lab does not stand in for this host.", 502)
        key = request.headers.get(self._witness.service.idempotency)
        headers = " ".join(request.headers.values())
        asked = Asked(request.method, request.rel_url.path_qs, body.decode(errors="replace"), key, headers)
        if answer := await self._witness.take(asked):
            return web.json_response(answer[1], status=answer[0])
        abort(request, reset=True)
        return web.Response()
