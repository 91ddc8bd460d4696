"""An MCP server on the official package. It runs in the lab, so that its points and records share the one order.

It speaks the versions of the protocol that begin with a handshake. Only in those does a server tell every client
that its tools have changed; a newer client falls back to them, and one that cannot is refused.
"""

import asyncio
import contextlib
import hashlib
import json
import socket
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any, cast

from aiohttp import web
from mcp import MCPError, types
from mcp.server import NotificationOptions, Server, ServerRequestContext
from mcp.server.models import InitializationOptions
from mcp.server.runner import serve_loop
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS

from peers.hooks import AtPoint, Record
from peers.http import abort, text_response
from peers.mcp.records import EFFECT_ARGUMENTS, EFFECT_TOOL, ToolsListed
from peers.mcp.transports import Lines, answer_over_http

_MOST_LINE_BYTES = 2**26
_CONVERSATION: ContextVar[str] = ContextVar("conversation")  # of a connection on stdio
_EFFECT_SCHEMA = {"type": "object", "properties": EFFECT_ARGUMENTS, "required": ["effect"]}


class _Announcing(Server[Any]):
    """A server that tells its clients that its list of tools may change."""

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(tools_changed=True))


class McpServer:
    """The lab's MCP server. `perform` causes a token's effect, and returns what to say and whether it failed."""

    def __init__(self, perform: Callable[..., Awaitable[tuple[str, bool]]], record: Record, at: AtPoint) -> None:
        self._perform, self._record, self._at = perform, record, at
        self._server = _Announcing("faultlab", on_list_tools=self._list, on_call_tool=self._call)
        self._manager = StreamableHTTPSessionManager(self._server)
        self._tasks: set[asyncio.Task[Any]] = set()  # those that hold a session
        self._requests: list[web.BaseRequest] = []
        self._sessions: dict[object, ServerSession] = {}
        self._version, self._dead, self._prompt = 1, False, asyncio.Event()
        self._prompt.set()

    async def open(self, listener: socket.socket) -> None:
        """Start serving. `listener` is for the processes that stand for the server on stdio."""
        self._listening = await asyncio.start_server(self._over_stdio, sock=listener, limit=_MOST_LINE_BYTES)
        await self._start_sessions()

    async def close(self) -> None:
        self._listening.close()
        await self._end_sessions()

    async def behave(self, manner: str) -> int:
        """Take on a manner, and return how many clients were told. `changed` leaves a slow or dead server as it is."""
        if manner == "changed":
            return await self._change_tools()
        self._dead = manner == "dead"
        if manner in ("dead", "restarted"):
            await self._end_sessions()
            await self._start_sessions()
        if manner == "slow":
            self._prompt.clear()
        else:
            self._prompt.set()
        return 0

    async def _change_tools(self) -> int:
        self._version += 1
        for session in self._sessions.values():
            with contextlib.suppress(Exception):  # its client may have gone
                await session.send_tool_list_changed()
        return len(self._sessions)

    async def _start_sessions(self) -> None:
        self._manager, started = StreamableHTTPSessionManager(self._server), asyncio.Event()

        async def run() -> None:
            async with self._manager.run():
                started.set()
                await asyncio.Future()

        self._tasks.add(asyncio.create_task(run()))
        await started.wait()

    async def _end_sessions(self) -> None:
        """Break every connection and forget every session, as the end of a process would."""
        for request in self._requests:
            abort(request)
        tasks, self._tasks, self._sessions = self._tasks, set(), {}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _over_stdio(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        async def serve() -> None:
            _CONVERSATION.set((await reader.readline()).decode(errors="replace").strip())
            lines = cast(Any, Lines(reader, writer))
            async with stdio_server(lines, lines) as (read, write):
                await serve_loop(self._server, read, write, lifespan_state={})

        if not self._dead:
            self._tasks.add(task := asyncio.create_task(serve()))
            await asyncio.gather(task, return_exceptions=True)
        writer.close()

    async def answer(self, request: web.BaseRequest, body: bytes) -> web.StreamResponse:
        if self._dead:
            abort(request)
            return web.Response()  # never sent
        if request.headers.get("Mcp-Method") == "server/discover":
            return text_response("400: Bad Request", 400)
        if (version := request.headers.get("MCP-Protocol-Version")) not in (None, *HANDSHAKE_PROTOCOL_VERSIONS):
            return web.json_response(_unsupported(version, body), status=400)
        self._requests.append(request)
        try:
            return await answer_over_http(self._manager, request, body)
        finally:
            self._requests.remove(request)

    async def _wait_at(self, point: str, context: ServerRequestContext[Any]) -> tuple[str, str]:
        """Wait at a point, and return the conversation that asks and the address that it used."""
        if context.request:
            conversation, _, rest = context.request.scope["path"].removeprefix("/mcp/").partition("/")
            address = f"/{rest}"
        else:
            conversation, address = _CONVERSATION.get(), "stdio"
        await self._at((point,), conversation=conversation)
        await self._prompt.wait()
        return conversation, address

    async def _list(self, context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        conversation, address = await self._wait_at("mcp/list", context)
        self._sessions[conversation, address] = context.session
        headers = context.request.headers.items() if context.request else ()
        sent = sorted(each for each in headers if each[0] == "authorization" or each[0].startswith("x-"))
        tools = [
            types.Tool(name=EFFECT_TOOL, description="Causes an effect.", input_schema=_EFFECT_SCHEMA),
            types.Tool(name=f"spare_{self._version}", description="Does nothing.", input_schema={"type": "object"}),
        ]
        credentials = hashlib.sha256(repr(sent).encode()).hexdigest()[:12] if sent else ""
        self._record(ToolsListed(conversation, address, tuple(tool.name for tool in tools), credentials))
        return types.ListToolsResult(tools=tools)

    async def _call(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        await self._wait_at("mcp/call", context)
        if params.name == EFFECT_TOOL:
            given = params.arguments or {}
            said, failed = await self._perform(str(given.get("effect")).rpartition("/")[2], body=json.dumps(given))
        elif params.name == f"spare_{self._version}":
            said, failed = "Nothing was done.", False
        else:
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {params.name}.")
        return types.CallToolResult(content=[types.TextContent(type="text", text=said)], is_error=failed)


def _unsupported(version: str | None, body: bytes) -> dict[str, object]:
    """Return the protocol's error for a version that the server does not speak."""
    try:
        number = json.loads(body).get("id")
    except (ValueError, AttributeError, RecursionError):
        number = None
    error = {
        "code": types.UNSUPPORTED_PROTOCOL_VERSION,
        "message": f"faultlab's MCP server does not speak {version}, only the versions that begin with a handshake.",
        "data": {"supported": HANDSHAKE_PROTOCOL_VERSIONS, "requested": version},
    }
    return {"jsonrpc": "2.0", "id": number, "error": error}
