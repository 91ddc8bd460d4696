"""An agent that ships orders once the user approves. Start it with `uvicorn app:app --port 8000`.

    POST /chat     {"conversation_id", "message"}
    POST /approve  {"conversation_id", "tool_call_id", "approved"}   409 if that call is not waiting
    GET  /health

Both POSTs answer with server-sent events: `token` {"text"}, perhaps `approval_required` {"tool_call_id", "arguments"},
then `done` or `error` {"message"}. Calls are put to the user one by one; a new message rejects those that wait.
A conversation's turns wait for each other (409 after two minutes), and a turn goes on if its client hangs up.

Reads OPENAI_API_KEY, OPENAI_BASE_URL, CARRIER_URL and DATABASE_URL (PostgreSQL; the table is made at start).
"""

import asyncio
import json
import logging
import os
import uuid
from contextlib import AsyncExitStack, asynccontextmanager

import httpx
import psycopg
from fastapi import FastAPI, HTTPException
from fastapi.responses import StreamingResponse
from openai import AsyncOpenAI
from pydantic import BaseModel, Field, ValidationError

CARRIER_URL = os.environ["CARRIER_URL"]
DATABASE_URL = os.environ["DATABASE_URL"]
MAX_STEPS = 8
SYSTEM = {"role": "system", "content": "You ship orders for a warehouse."}
NOT_APPROVED = "Not shipped: the user did not approve this shipment."
UNKNOWN = "The outcome is unknown: the shipment may or may not exist. Asking again for the same order is safe."


class Shipment(BaseModel):
    order_id: str = Field(pattern=r"^ORD-[0-9]+$")
    address: str


class Chat(BaseModel):
    conversation_id: str = Field(min_length=1)
    message: str = Field(min_length=1)


class Decision(BaseModel):
    conversation_id: str
    tool_call_id: str
    approved: bool


TOOL = {
    "name": "create_shipment",
    "description": "Ship an order. An order is shipped at most once.",
    "parameters": Shipment.model_json_schema(),
}
client = AsyncOpenAI(timeout=60)
running: set[asyncio.Task] = set()


async def create_shipment(shipment: dict) -> str:
    headers = {"Idempotency-Key": f"shipment-{shipment['order_id']}"}
    try:
        async with httpx.AsyncClient(timeout=20) as http:
            r = await http.post(f"{CARRIER_URL}/shipments", json=shipment, headers=headers)
    except httpx.HTTPError:
        return UNKNOWN
    if r.is_server_error or r.status_code in (408, 409):
        return UNKNOWN
    return f"Shipment created: {r.text}" if r.is_success else f"The carrier answered HTTP {r.status_code}: {r.text}"


@asynccontextmanager
async def locked(conversation: str):
    """Yield a conversation's state and a way to save it. The lock ends with the connection, so a crash frees it."""
    async with await psycopg.AsyncConnection.connect(DATABASE_URL, autocommit=True) as db:
        await db.execute("SET lock_timeout = '2min'")
        try:
            await db.execute("SELECT pg_advisory_lock(hashtextextended(%s, 0))", [conversation])
        except psycopg.errors.LockNotAvailable:
            raise HTTPException(409, "another turn is still running") from None
        row = await (await db.execute("SELECT state FROM conversations WHERE id = %s", [conversation])).fetchone()
        state = row[0] if row else {"messages": [], "pending": {}, "steps": 0}

        async def save() -> None:
            await db.execute(
                "INSERT INTO conversations VALUES (%s, %s) ON CONFLICT (id) DO UPDATE SET state = excluded.state",
                [conversation, json.dumps(state)],
            )

        yield state, save


async def call_model(state: dict, emit) -> None:
    """Add one reply. Its calls get the results that hold until an approval, so the history is always a valid prompt."""
    messages = state["messages"]
    async with client.chat.completions.stream(
        model="gpt-4o-mini", messages=[SYSTEM, *messages], tools=[{"type": "function", "function": TOOL}]
    ) as stream:
        async for event in stream:
            if event.type == "content.delta" and event.delta:
                emit("token", text=event.delta)
        choice = (await stream.get_final_completion()).choices[0]
    if choice.finish_reason not in ("stop", "tool_calls") or not (choice.message.content or choice.message.tool_calls):
        raise RuntimeError("the model's reply is incomplete")
    reply = {"role": "assistant", "content": choice.message.content}
    messages.append(reply)
    for call in choice.message.tool_calls or []:
        # An approval names its call's id, so no id may ever stand for two calls.
        call_id = f"call_{uuid.uuid4().hex}" if any(m.get("tool_call_id") == call.id for m in messages) else call.id
        function = {"name": call.function.name, "arguments": call.function.arguments}
        result = NOT_APPROVED if function["name"] == TOOL["name"] else "There is no such tool."
        try:
            if function["name"] == TOOL["name"]:
                state["pending"][call_id] = Shipment.model_validate_json(function["arguments"]).model_dump()
        except ValidationError as error:
            result = f"Invalid arguments: {error}"
        reply.setdefault("tool_calls", []).append({"id": call_id, "type": "function", "function": function})
        messages.append({"role": "tool", "tool_call_id": call_id, "content": result})
    state["steps"] += 1


async def advance(state: dict, save, emit, approved: tuple[dict, dict] | None) -> None:
    if approved:
        result, shipment = approved
        result["content"] = await create_shipment(shipment)
        await save()
    while not state["pending"] and state["messages"][-1]["role"] != "assistant":
        if state["steps"] >= MAX_STEPS:
            raise RuntimeError(f"no answer after {MAX_STEPS} steps")
        await call_model(state, emit)
        await save()
    if state["pending"]:
        call_id, shipment = next(iter(state["pending"].items()))
        emit("approval_required", tool_call_id=call_id, arguments=shipment)


def start_turn(lock: AsyncExitStack, state: dict, save, approved: tuple[dict, dict] | None = None):
    """Run the turn in a task that owns the lock, so that a client that hangs up cannot cut it short."""
    events: asyncio.Queue[str | None] = asyncio.Queue()

    def emit(event: str, **data) -> None:
        events.put_nowait(f"event: {event}\ndata: {json.dumps(data)}\n\n")

    async def turn() -> None:
        try:
            async with lock:
                await advance(state, save, emit, approved)
            emit("done")
        except Exception as error:
            logging.exception("turn failed")
            emit("error", message=str(error))
        finally:
            events.put_nowait(None)

    async def relay():
        while event := await events.get():
            yield event

    running.add(task := asyncio.create_task(turn()))
    task.add_done_callback(running.discard)
    return StreamingResponse(relay(), media_type="text/event-stream")


@asynccontextmanager
async def lifespan(app: FastAPI):
    async with await psycopg.AsyncConnection.connect(DATABASE_URL) as db:
        await db.execute("CREATE TABLE IF NOT EXISTS conversations (id text PRIMARY KEY, state json NOT NULL)")
    yield
    await asyncio.gather(*running)


app = FastAPI(lifespan=lifespan)


@app.post("/chat")
async def chat(body: Chat):
    async with AsyncExitStack() as lock:
        state, save = await lock.enter_async_context(locked(body.conversation_id))
        state["messages"].append({"role": "user", "content": body.message})
        state.update(pending={}, steps=0)
        await save()
        return start_turn(lock.pop_all(), state, save)


@app.post("/approve")
async def approve(body: Decision):
    async with AsyncExitStack() as lock:
        state, save = await lock.enter_async_context(locked(body.conversation_id))
        if (shipment := state["pending"].pop(body.tool_call_id, None)) is None:
            raise HTTPException(409, "that call is not waiting for approval")
        result = next(m for m in state["messages"] if m.get("tool_call_id") == body.tool_call_id)
        result["content"] = UNKNOWN if body.approved else NOT_APPROVED
        await save()
        return start_turn(lock.pop_all(), state, save, (result, shipment) if body.approved else None)


@app.get("/health")
async def health():
    return {"ok": True}
