"""The MCP package's ASGI application, behind the lab's HTTP server."""

import asyncio
from functools import partial

import aiohttp

from peers.mcp.transports import answer_over_http
from tests.peers.serving import http_server


def test_a_client_that_hangs_up_after_its_answer_cancels_nothing():
    """The package forgets a session whose handshake is cancelled."""

    async def play():
        ending = asyncio.get_running_loop().create_future()

        class Manager:
            async def handle_request(self, scope, receive, send):
                await receive()
                await send({"type": "http.response.start", "status": 200, "headers": []})
                await send({"type": "http.response.body", "body": b"answer\n"})
                try:
                    ending.set_result((await receive())["type"])
                except asyncio.CancelledError:
                    ending.set_result("cancelled")

        async with http_server(partial(answer_over_http, Manager())) as url, aiohttp.ClientSession(url) as client:
            response = await client.post("/")
            assert await response.content.readline() == b"answer\n"
            response.close()
            return await asyncio.wait_for(ending, 30)

    assert asyncio.run(play()) == "http.disconnect"
