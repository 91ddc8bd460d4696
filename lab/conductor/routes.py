"""Which peer or witness answers a request to the lab's port."""

from typing import TYPE_CHECKING

from lab.errors import Blocked
from lab.history.records import Obstructed
from lab.plugins import blame
from peers.http.request import Request
from witnesses.effects import EffectSink

if TYPE_CHECKING:
    from lab.conductor.bench import Bench


async def answer(bench: "Bench", request: Request) -> None:
    """A failure of the lab or of a plug-in is recorded, or the server would be blamed for what follows the 500."""
    try:
        await _route(bench, request)
    except Exception as error:
        if blamed := str(error) if isinstance(error, Blocked) else blame(error):
            bench.clock.record(Obstructed(blamed, voids=True))
        raise


async def _route(bench: "Bench", request: Request) -> None:
    match request.method, request.path.split("/")[1:]:
        case _, ["provider", key, *path]:
            await bench.provider.answer(request, key, "/" + "/".join(path))
        case "POST", ["effect", token]:
            await answer_effect(bench.sink, request, token)
        case "POST", ["webhook", *path]:
            request.respond_json({}, status=await bench.webhooks.take("/".join(path), request.text, request.headers))
        case "POST", ["store", server]:
            request.respond(await bench.probe.ask(server, request.body))
        case "POST", ["code", server]:
            request.respond(await bench.code.ask(server, request.body))
        case _, ["mcp", *_] if bench.mcp:
            await bench.mcp.answer(request)
        case _:
            request.respond("There is no such route.", status=404)


async def answer_effect(sink: EffectSink, request: Request, token: str) -> None:
    if said := await sink.take(token, request.text):
        request.respond(said)
    else:
        request.respond("There is no such effect.", status=404)
