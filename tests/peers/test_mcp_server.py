"""The lab's MCP server, with the official client."""

import asyncio
import contextlib
import socket
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types

from peers.mcp import stdio_main
from peers.mcp.server import McpServer
from tests.peers.serving import http_server

TRANSPORTS = pytest.mark.parametrize("transport", ["http", "stdio"])


@contextlib.asynccontextmanager
async def connected(transport, **options):
    async def nothing(*_, **__):
        pass

    server, listener = McpServer(nothing, lambda _: 0, nothing), socket.create_server(("127.0.0.1", 0))
    arguments = ["-I", stdio_main.__file__, str(listener.getsockname()[1]), "main"]
    await server.open(listener)
    try:
        async with http_server(server.answer) as url:
            program = StdioServerParameters(command=sys.executable, args=arguments)
            address = f"{url}/mcp/main" if transport == "http" else stdio_client(program, sys.__stderr__)
            async with Client(address, **options) as client:
                yield server, client
    finally:
        await server.close()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@TRANSPORTS
def test_a_client_that_could_never_hear_of_a_change_is_refused(transport):
    async def play():
        async with connected(transport, mode="2026-07-28") as (server, client):
            with pytest.raises(MCPError) as refused:
                await client.list_tools()
            return refused.value.code, await server.behave("changed")

    code, told = asyncio.run(play())
    assert told == 0 and (transport == "stdio" or code == types.UNSUPPORTED_PROTOCOL_VERSION)


@TRANSPORTS
def test_a_new_client_falls_back_and_an_unknown_tool_is_an_error_of_the_protocol(transport):
    async def play():
        async with connected(transport) as (server, client):
            await client.list_tools()
            assert not (await client.call_tool("spare_1")).is_error
            assert await server.behave("changed") == 1
            with pytest.raises(MCPError, match="no tool spare_1") as refused:
                await client.call_tool("spare_1")
            return refused.value.code

    assert asyncio.run(play()) == types.INVALID_PARAMS
