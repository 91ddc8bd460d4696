"""refund_server.py, mended to survive faults. Start it, as one process, with `uvicorn refund_server_mended:app`.

The routes and events are the same. A new message rejects the approval that waits. /approve also takes the `id` of the
`approval_required` event, which makes a decision safe to repeat: it cannot fall on a later request.

Reads OPENAI_API_KEY, OPENAI_BASE_URL, PAYMENTS_URL and DB_PATH. The key always names the order, whatever REFUND_KEY is.
"""

import asyncio
import json
import os
import uuid
from collections import defaultdict
from contextlib import asynccontextmanager
from typing import Annotated

import httpx
from fastapi import FastAPI, HTTPException
from fastapi.responses import StreamingResponse
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_model_call
from langchain.messages import AIMessage, HumanMessage, RemoveMessage, ToolMessage
from langchain.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.types import Command
from pydantic import BaseModel, Field

PAYMENTS_URL = os.environ["PAYMENTS_URL"]
DB_PATH = os.environ.get("DB_PATH", "checkpoints.db")
MAX_STEPS = 8
REJECTED = "Not issued: the user did not approve this refund."
UNKNOWN = "The outcome is unknown: the refund may or may not have been issued. Asking again for the same order is safe."
locks = defaultdict(asyncio.Lock)
running = set()


@tool
async def issue_refund(order_id: Annotated[str, Field(pattern=r"^ORD-\d+$")], amount: float) -> str:
    """Refund `amount` for an order."""
    refund = {"order_id": order_id, "amount": amount}
    headers = {"Idempotency-Key": f"refund-{order_id}"}
    try:
        async with httpx.AsyncClient(timeout=30) as client:
            r = await client.post(f"{PAYMENTS_URL}/refunds", json=refund, headers=headers)
    except httpx.HTTPError:
        return UNKNOWN
    if r.is_server_error or r.status_code in (408, 409):
        return UNKNOWN
    return f"Refund issued: {r.text}" if r.is_success else f"Payments answered HTTP {r.status_code}: {r.text}"


@wrap_model_call
async def check_reply(request, handler):
    """Limit a turn's steps, keep a cut-off reply out of the history, and give each call an id of its own."""
    start = max(i for i, m in enumerate(request.messages) if isinstance(m, HumanMessage))
    if sum(isinstance(m, AIMessage) for m in request.messages[start:]) >= MAX_STEPS:
        raise RuntimeError(f"no answer after {MAX_STEPS} steps")
    response = await handler(request)
    reply = response.result[0]
    finished = reply.response_metadata.get("finish_reason") in ("stop", "tool_calls")
    if not finished or reply.invalid_tool_calls or not (reply.content or reply.tool_calls):
        raise RuntimeError("the model's reply is incomplete")
    used = {m.tool_call_id for m in request.messages if isinstance(m, ToolMessage)}
    for call in reply.tool_calls:
        if call["id"] in used:
            call["id"] = f"call_{uuid.uuid4().hex}"
        used.add(call["id"])
    return response


@asynccontextmanager
async def lifespan(app: FastAPI):
    async with AsyncSqliteSaver.from_conn_string(DB_PATH) as saver:
        app.state.agent = create_agent(
            ChatOpenAI(model="gpt-4o-mini", base_url=os.environ["OPENAI_BASE_URL"], timeout=60),
            tools=[issue_refund],
            system_prompt="You are a support agent who can issue refunds.",
            middleware=[check_reply, HumanInTheLoopMiddleware(interrupt_on={"issue_refund": True})],
            checkpointer=saver,
        )
        yield


app = FastAPI(lifespan=lifespan)


class Chat(BaseModel):
    thread_id: str
    message: str


class Approve(BaseModel):
    thread_id: str
    approved: bool = True
    id: str | None = None


def sse(event, data):
    return f"event: {event}\ndata: {json.dumps(data)}\n\n"


async def run(inp, thread_id):
    config = {"configurable": {"thread_id": thread_id}}
    last = sse("done", {})
    try:
        stream = app.state.agent.astream(inp, config, stream_mode=["messages", "updates"], durability="sync")
        async for mode, chunk in stream:
            if mode == "messages":
                msg, meta = chunk
                if meta["langgraph_node"] == "model" and msg.content:
                    yield sse("token", {"text": msg.content})
            elif "__interrupt__" in chunk:  # sent last, when it has been saved
                i = chunk["__interrupt__"][0]
                last = sse("approval_required", {"id": i.id, "actions": i.value["action_requests"]})
    except Exception as e:
        last = sse("error", {"message": str(e)})
    yield last


async def start_turn(thread_id, make_input):
    """Run one turn at a time in a thread, in a task that a client's hanging up does not cut short."""
    await locks[thread_id].acquire()
    try:
        inp = make_input(await app.state.agent.aget_state({"configurable": {"thread_id": thread_id}}))
    except BaseException:
        locks[thread_id].release()
        raise
    events = asyncio.Queue()

    async def turn():
        try:
            async for event in run(inp, thread_id):
                events.put_nowait(event)
        finally:
            locks[thread_id].release()
            events.put_nowait(None)

    async def relay():
        while event := await events.get():
            yield event

    running.add(task := asyncio.create_task(turn()))
    task.add_done_callback(running.discard)
    return StreamingResponse(relay(), media_type="text/event-stream")


def waiting(state):
    return bool(state.next and state.interrupts)


def close_calls(state, *added):
    """Input that answers every open call. Unlike a resume, it drops whatever a crashed run had left to do."""
    messages = state.values.get("messages", [])
    answered = {m.tool_call_id for m in messages if isinstance(m, ToolMessage)}
    calls = [c for m in messages if isinstance(m, AIMessage) for c in m.tool_calls if c["id"] not in answered]
    results = [ToolMessage(REJECTED if waiting(state) else UNKNOWN, tool_call_id=c["id"]) for c in calls]
    # The whole list is written again, because new input discards results that are not yet in a checkpoint.
    return {"messages": [RemoveMessage(REMOVE_ALL_MESSAGES), *messages, *results, *added]}


@app.post("/chat")
async def chat(body: Chat):
    return await start_turn(body.thread_id, lambda state: close_calls(state, HumanMessage(body.message)))


@app.post("/approve")
async def approve(body: Approve):
    def decide(state):
        if not waiting(state) or body.id not in (None, state.interrupts[0].id):
            raise HTTPException(409, "nothing to approve")
        n = len(state.interrupts[0].value["action_requests"])
        return Command(resume={"decisions": [{"type": "approve"}] * n}) if body.approved else close_calls(state)

    if locks[body.thread_id].locked():  # the running turn may end in a request that this user has not seen
        raise HTTPException(409, "a turn is running")
    return await start_turn(body.thread_id, decide)


@app.get("/health")
async def health():
    return {"ok": True}
