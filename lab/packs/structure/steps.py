"""Steps that look at the target's structure and surface. They write down the rules and what is there."""

import contextlib
import json
from pathlib import Path

import httpx
import msgspec
import trio

from lab.agents.code import reader_command
from lab.agents.optional.controls import Controls
from lab.agents.optional.surface import SDK_ALONE, Surface
from lab.agents.target import Target
from lab.conductor.step_context import StepContext
from lab.conductor.steps.calls import declare
from lab.errors import Blocked
from lab.history.facts import TEXT_CHARS
from lab.history.json_fields import load_json
from lab.history.records import ApiDescribed, ProgramEnded, RulesStated
from lab.history.routes import operations, route_key
from lab.hosts.processes.launch import log_tail
from lab.schedule import steps
from peers.clients.knocking import knock
from peers.clients.program import Program
from witnesses.records import SourceRead

_PROGRAM_WITHIN_S = 180  # with no bytecode yet, on a busy machine
_KNOCKS_AT_ONCE = 8


async def layers(context: StepContext, step: steps.Layers) -> None:
    target, record = context.server.target, context.bench.clock.record
    rules = [("layer", *each) for each in step.may_use.items()] + [("owner", *each) for each in step.owners.items()]
    read = await _read(
        target, namespace=_surface(context).namespace, beside=bool(target.sources), classes=list(step.owners)
    )
    record(RulesStated(tuple(rules)))
    record(read)


async def routes(context: StepContext, step: steps.Routes) -> None:
    bench, server = context.bench, context.server
    if step.release and server.target.release not in (None, step.release):
        raise Blocked(f"this route manifest is that of {step.release}, and says nothing of {server.target.release}")
    if not server.headers:
        raise Blocked(f"`routes` needs a server with a key: give it {_surface(context).key_variable} under `env`")
    read, document = await _read(server.target, package=_surface(context).server_package), await _describe(context)
    rules: list[tuple[str, str, tuple[str, ...]]] = [("computed", each, ()) for each in step.computed]
    for kind, marks in (("route", step.marks), ("optional-route", step.optional)):
        rules += [(kind, route, (mark,)) for route, mark in marks.items()]
    bench.clock.record(RulesStated(tuple(rules)))
    bench.clock.record(read)
    public = {route_key(route) for _, route, mark in rules if "public" in mark}
    found = [
        *step.marks,
        *dict(operations(load_json(document))),
        *(f"{method} {path}" for method, path, _ in read.routes),
    ]
    limit = trio.CapacityLimiter(_KNOCKS_AT_ONCE)

    async def one(method: str, path: str) -> None:
        filled = _surface(context).filled_in(path, context.conversation.id)
        async with contextlib.nullcontext() if method == "SOCKET" else limit:
            bench.clock.record(await knock(bench.rest.http, server.port, method, path, filled, step.within_s))

    async with trio.open_nursery() as nursery:
        for key, route in {route_key(each): each for each in found}.items():
            method, _, path = route.partition(" ")
            if key not in public and path.strip().startswith("/"):
                nursery.start_soon(one, method, path.strip())


async def compare_api(context: StepContext, step: steps.CompareApi) -> None:
    baseline = context.bench.setup.api_baseline
    assert baseline
    if baseline.missing:
        raise Blocked(f"there is no OpenAPI baseline: {baseline.missing}")
    await _describe(context)
    context.bench.clock.record(ApiDescribed("baseline", baseline.text))


async def standalone(context: StepContext, step: steps.Standalone) -> None:
    bench, conversation, client = context.bench, context.conversation, context.bench.setup.clients[SDK_ALONE]
    folder, log, sdk = bench.scratch / "alone", bench.setup.folder.client_log("sdk"), client.installed_in
    if bench.setup.control in bench.setup.adapter_as(Controls).patches:
        sdk = msgspec.structs.replace(sdk, code=context.server.target.code)
    if not conversation.declared:
        declare(context, conversation)
    env = bench.client_environment(sdk, folder)
    argv = bench.confined([*client.argv, conversation.handle().provider_url, conversation.model_key, step.text], folder)
    exit_code, answer = None, b""
    async with Program(argv, env, folder, log).running() as process:
        with trio.move_on_after(max(step.within_s, _PROGRAM_WITHIN_S)):
            async for data in process.output:
                answer = (answer + data)[:TEXT_CHARS]
            exit_code = await process.exit_code()
    ended = ProgramEnded(
        conversation=conversation.name,
        message=step.text,
        packages=tuple(name for name in sdk.packages if name.startswith(f"{_surface(context).namespace}-")),
        exit_code=exit_code,
        answer=answer.decode(errors="replace"),
        error=log_tail(log) if exit_code else "",
    )
    bench.clock.record(ended)


def _surface(context: StepContext) -> Surface:
    return context.bench.setup.adapter_as(Surface)


async def _read(target: Target, **asked: object) -> SourceRead:
    """Read the source in the Python that the target's environment was made from, with none of that environment."""
    if target.image:
        raise Blocked("this step reads the target's source, which an image does not give")
    roots = sorted(map(str, Path(target.sources).iterdir())) if target.sources else [target.code]
    with trio.move_on_after(_PROGRAM_WITHIN_S):
        done = await trio.run_process(
            reader_command(target),
            stdin=json.dumps({"roots": roots, **asked}).encode(),
            capture_stdout=True,
            capture_stderr=True,
            check=False,
        )
        if done.returncode:
            raise Blocked(f"the source could not be read: {done.stderr.decode(errors='replace')[-200:].strip()}")
        return msgspec.convert(json.loads(done.stdout) | {"type": "source_read"}, SourceRead)
    raise Blocked(f"the source could not be read in {_PROGRAM_WITHIN_S} s")


async def _describe(context: StepContext) -> str:
    server, why = context.server, "no answer"
    with trio.move_on_after(context.step.within_s), contextlib.suppress(httpx.RequestError):
        url = f"http://127.0.0.1:{server.port}{_surface(context).openapi_path}"
        response = await context.bench.rest.http.get(url, headers=server.headers)
        if response.status_code == 200:
            context.bench.clock.record(ApiDescribed("live", response.text))
            return response.text
        why = str(response.status_code)
    raise Blocked(f"the server gives no OpenAPI document: {_surface(context).openapi_path} gave {why}")


HANDLERS = {steps.Layers: layers, steps.Standalone: standalone, steps.Routes: routes, steps.CompareApi: compare_api}
