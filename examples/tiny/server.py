"""A small agent server: threads in SQLite, one model, a shell tool, and server-sent events.

README.md says what it promises. Each `--bug` breaks one of those promises.
"""

import argparse
import asyncio
import contextlib
import json
import os
import secrets
import signal
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator
from typing import Any

import aiohttp
from aiohttp import web

BUGS = ("rerun-after-crash", "late-commit", "skip-on-resume", "cancel-spares-command", "forget-ask-first")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS threads (id TEXT PRIMARY KEY, folder TEXT, ask_first INTEGER, state TEXT);
CREATE TABLE IF NOT EXISTS items (
    thread TEXT, n INTEGER, id TEXT, type TEXT, text TEXT, call TEXT, PRIMARY KEY (thread, n)
);
PRAGMA secure_delete = ON;
"""
_UNSYNCED = "PRAGMA synchronous = OFF;"  # it survives its own death, and not the machine's
_SYNCED = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
_PARAMETERS = {"type": "object", "properties": {"script": {"type": "string"}}, "required": ["script"]}
_TOOL = {"type": "function", "function": {"name": "sh", "description": "Run a script.", "parameters": _PARAMETERS}}
_RESULTS = ("output", "unfinished", "declined")

Item = dict[str, Any]


class ModelError(Exception):
    pass


class Agent:
    def __init__(self, options: argparse.Namespace, http: aiohttp.ClientSession) -> None:
        self.options, self.bug, self.http = options, options.bug, http
        self.db = sqlite3.connect(options.database)
        self.db.row_factory = sqlite3.Row
        self.db.executescript((_SYNCED if options.sync else _UNSYNCED) + _SCHEMA)
        self.turns: dict[str, asyncio.Task[None]] = {}
        self.listeners: dict[str, set[asyncio.Queue[bytes]]] = defaultdict(set)

    def recover(self) -> None:
        """A command that was under way may or may not have happened, so it is not run again."""
        if self.bug == "forget-ask-first":
            self.db.execute("UPDATE threads SET ask_first = 0")
        for (thread,) in self.db.execute("SELECT id FROM threads WHERE state = 'working'").fetchall():
            if self.bug != "rerun-after-crash":
                self.close_calls(thread, "unfinished", "The server restarted. The outcome is unknown.")
            self.set_state(thread, "stopped")

    def thread(self, thread: str) -> sqlite3.Row:
        if not (row := self.db.execute("SELECT * FROM threads WHERE id = ?", [thread]).fetchone()):
            raise web.HTTPNotFound(text="no such thread")
        return row  # type: ignore[no-any-return]

    def items(self, thread: str, after: int = 0, limit: int = -1) -> list[Item]:
        query = "SELECT n, id, type, text, call FROM items WHERE thread = ? AND n > ? ORDER BY n LIMIT ?"
        return [dict(row) for row in self.db.execute(query, [thread, after, limit])]

    def add(self, thread: str, kind: str, text: str, call: str | None = None) -> None:
        [(count,)] = self.db.execute("SELECT count(*) FROM items WHERE thread = ?", [thread])
        item = {"n": count + 1, "id": f"it_{secrets.token_hex(6)}", "type": kind, "text": text, "call": call}
        self.db.execute("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?)", [thread, *item.values()])
        if not (self.bug == "late-commit" and kind == "said"):
            self.db.commit()
        self.publish(thread, sse("item", item, item["n"]))

    def set_state(self, thread: str, state: str) -> None:
        with self.db:
            self.db.execute("UPDATE threads SET state = ? WHERE id = ?", [state, thread])
        self.publish(thread, sse("state", {"state": state}))

    def publish(self, thread: str, event: bytes) -> None:
        for queue in self.listeners[thread]:
            queue.put_nowait(event)

    def open_calls(self, thread: str) -> list[Item]:
        items = self.items(thread)
        closed = {item["call"] for item in items if item["type"] in _RESULTS}
        return [item for item in items if item["type"] == "call" and item["call"] not in closed]

    def close_calls(self, thread: str, kind: str, text: str) -> None:
        for item in self.open_calls(thread):
            self.add(thread, kind, text, item["call"])

    def start_turn(self, thread: str) -> None:
        if thread not in self.turns:
            self.set_state(thread, "working")
            self.turns[thread] = asyncio.create_task(self._turn(thread))

    def cancel_turn(self, thread: str) -> None:
        if turn := self.turns.pop(thread, None):
            turn.cancel()
            self.close_calls(thread, "unfinished", "Cancelled. The outcome is unknown.")
            self.set_state(thread, "stopped")

    async def _turn(self, thread: str) -> None:
        try:
            state = await self._work(thread)
        except (ModelError, aiohttp.ClientError, TimeoutError, ValueError, LookupError) as error:
            self.add(thread, "failure", f"The model failed: {error}")
            state = "failed"
        del self.turns[thread]
        self.set_state(thread, state)

    async def _work(self, thread: str) -> str:
        while True:
            for item in self.open_calls(thread):
                self.add(thread, "output", await self._shell(thread, item["text"]), item["call"])
            shown = self.items(thread)
            text, calls = await self._ask_model(thread, shown)
            overtaken = bool(self.items(thread, after=len(shown)))  # a message came while the model thought
            if text or not calls:
                self.add(thread, "answer", text)
            for call, script in calls:
                self.add(thread, "call", script, call)
            if calls and self.thread(thread)["ask_first"]:
                return "asking"
            if not (calls or overtaken):
                return "done"

    async def _shell(self, thread: str, script: str) -> str:
        folder = self.thread(thread)["folder"]
        with tempfile.TemporaryFile("w+", errors="replace") as output:  # a background job would hold a pipe open
            process = await asyncio.create_subprocess_shell(
                script, cwd=folder, process_group=0, stdout=output, stderr=output
            )
            try:
                await process.wait()
            finally:
                if self.bug != "cancel-spares-command":
                    with contextlib.suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
            output.seek(0)
            return output.read()

    async def _ask_model(self, thread: str, items: list[Item]) -> tuple[str, list[tuple[str, str]]]:
        """Its text, and each call's id and script."""
        body = {"model": "tiny", "stream": True, "tools": [_TOOL], "messages": prompt(items)}
        key = {"Authorization": f"Bearer {os.environ['MODEL_KEY']}"}
        text, finished = "", False
        calls: dict[int, dict[str, str]] = {}
        async with self.http.post(f"{self.options.model_url}/chat/completions", json=body, headers=key) as response:
            if response.status != 200:
                raise ModelError(f"status {response.status}")
            async for line in response.content:
                for choice in json.loads(line[6:])["choices"] if line.startswith(b"data: {") else ():
                    finished |= choice.get("finish_reason") in ("stop", "tool_calls")
                    if piece := choice["delta"].get("content"):
                        text += piece
                        self.publish(thread, sse("token", {"text": piece}))
                    for part in choice["delta"].get("tool_calls") or ():
                        call = calls.setdefault(part["index"], {"id": part.get("id"), "arguments": ""})
                        call["arguments"] += part["function"].get("arguments", "")
        if not finished:
            raise ModelError("its answer was cut short")
        return text, [(call["id"], json.loads(call["arguments"])["script"]) for call in calls.values()]


def prompt(items: list[Item]) -> list[Item]:
    """A result follows its call, even if a message was stored between them."""
    results = {item["call"]: item["text"] for item in items if item["type"] in _RESULTS}
    messages: list[Item] = []
    for item in items:
        if item["type"] in ("said", "answer"):
            messages.append({"role": "user" if item["type"] == "said" else "assistant", "content": item["text"]})
        elif item["type"] == "call":
            function = {"name": "sh", "arguments": json.dumps({"script": item["text"]})}
            call = {"id": item["call"], "type": "function", "function": function}
            messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": item["call"], "content": results[item["call"]]})
    return messages


def sse(event: str, data: object, number: int | None = None) -> bytes:
    cursor = "" if number is None else f"id: {number}\n"
    return f"event: {event}\n{cursor}data: {json.dumps(data)}\n\n".encode()


AGENT = web.AppKey("agent", Agent)
routes = web.RouteTableDef()


def addressed(request: web.Request) -> tuple[Agent, str]:
    agent = request.app[AGENT]
    return agent, agent.thread(request.match_info["id"])["id"]


@routes.get("/healthz")
async def health(request: web.Request) -> web.Response:
    return web.json_response({})


@routes.post("/threads")
async def create(request: web.Request) -> web.Response:
    body, thread = await request.json(), f"th_{secrets.token_hex(6)}"
    with request.app[AGENT].db as db:
        db.execute("INSERT INTO threads VALUES (?, ?, ?, 'new')", [thread, body["folder"], body["ask_first"]])
    return web.json_response({"thread": thread}, status=201)


@routes.get("/threads/{id}")
async def show(request: web.Request) -> web.Response:
    agent, thread = addressed(request)
    return web.json_response({"state": agent.thread(thread)["state"]})


@routes.get("/threads/{id}/items")
async def list_items(request: web.Request) -> web.Response:
    agent, thread = addressed(request)
    after, limit = int(request.query.get("after", 0)), int(request.query.get("limit", 100))
    items = agent.items(thread, after, limit + 1)
    return web.json_response({"items": items[:limit], "next": after + limit if items[limit:] else None})


@routes.post("/threads/{id}/say")
async def say(request: web.Request) -> web.Response:
    text = (await request.json())["text"]
    agent, thread = addressed(request)
    if agent.thread(thread)["state"] == "asking":
        agent.close_calls(thread, "declined", "The user said something else.")
    agent.start_turn(thread)
    agent.add(thread, "said", text)
    return web.json_response({}, status=202)


@routes.post("/threads/{id}/{decision:allow|decline}")
async def decide(request: web.Request) -> web.Response:
    agent, thread = addressed(request)
    if agent.thread(thread)["state"] != "asking":
        raise web.HTTPConflict(text="nothing waits for a decision")
    if request.match_info["decision"] == "allow":
        agent.start_turn(thread)
    else:
        agent.close_calls(thread, "declined", "The user declined.")
        agent.set_state(thread, "new")
    return web.json_response({}, status=202)


@routes.post("/threads/{id}/cancel")
async def cancel(request: web.Request) -> web.Response:
    agent, thread = addressed(request)
    agent.cancel_turn(thread)
    return web.json_response({})


@routes.get("/threads/{id}/stream")
async def stream(request: web.Request) -> web.StreamResponse:
    """The current state, the items after `Last-Event-ID` if that is given, and then all that happens."""
    agent, thread = addressed(request)
    queue: asyncio.Queue[bytes] = asyncio.Queue()
    queue.put_nowait(sse("hello", {"state": agent.thread(thread)["state"]}))
    if cursor := request.headers.get("Last-Event-ID"):
        after = int(cursor) + (agent.bug == "skip-on-resume" and cursor != "0")
        for item in agent.items(thread, after):
            queue.put_nowait(sse("item", item, item["n"]))
    agent.listeners[thread].add(queue)
    try:
        await (response := web.StreamResponse(headers={"Content-Type": "text/event-stream"})).prepare(request)
        with contextlib.suppress(ConnectionError):
            while True:
                await response.write(await queue.get())
        return response
    finally:
        agent.listeners[thread].discard(queue)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--database", required=True)
    parser.add_argument("--model-url", required=True, help="of an OpenAI chat API; its key is in MODEL_KEY")
    parser.add_argument("--sync", action="store_true", help="wait for the disk at each commit")
    parser.add_argument("--bug", choices=BUGS)
    options = parser.parse_args()

    async def with_agent(app: web.Application) -> AsyncIterator[None]:
        async with aiohttp.ClientSession() as http:
            app[AGENT] = Agent(options, http)
            app[AGENT].recover()
            yield

    app = web.Application(client_max_size=2**26)
    app.add_routes(routes)
    app.cleanup_ctx.append(with_agent)
    web.run_app(app, host="127.0.0.1", port=options.port, handler_cancellation=True, shutdown_timeout=0.1, print=None)


if __name__ == "__main__":
    main()
