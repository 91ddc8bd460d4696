"""The MCP package's ASGI application, behind the lab's aiohttp server."""

import asyncio

from aiohttp import web
from aiohttp.test_utils import TestClient as Client
from aiohttp.test_utils import TestServer as Server

from peers.mcp.transports import answer_over_http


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

        async def handle(request):
            return await answer_over_http(Manager(), request)

        app = web.Application()
        app.add_routes([web.post("/", handle)])
        async with Client(Server(app)) as client:
            response = await client.post("/")
            assert await response.content.readline() == b"answer\n"
            response.close()
            return await asyncio.wait_for(ending, 30)

    assert asyncio.run(play()) == "http.disconnect"
