"""A refund agent on LangGraph, with its checkpoints in SQLite.

DURABILITY is sync, async or exit. EVENTS=v3 streams with `astream_events`. RECIPE=1 turns on the recipe.
"""

import asyncio
import os
from collections import defaultdict
from functools import cache

import aiosqlite
import httpx
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_model_call
from langchain.messages import ToolMessage
from langchain.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.types import Command

RECIPE = bool(os.environ.get("RECIPE"))
running = defaultdict(dict)  # by thread: each task that runs a turn, and its v3 stream if it has one


async def pay(order: str, amount: float) -> str:
    headers = {"Idempotency-Key": f"refund-{order}"} if RECIPE else {}
    async with httpx.AsyncClient(timeout=30) as client:
        refund = {"order": order, "amount": amount}
        answer = await client.post(f"{os.environ['PAYMENTS_URL']}/refunds", json=refund, headers=headers)
    return answer.raise_for_status().text


@tool
async def issue_refund(order: str, amount: float) -> str:
    """Refund a small amount."""
    return await pay(order, amount)


@tool
async def issue_large_refund(order: str, amount: float) -> str:
    """Refund a large amount. A person must approve it."""
    return await pay(order, amount)


@wrap_model_call
async def close_open_calls(request, handler):
    """The recipe: show each call with one result, which says that the outcome is unknown if there is none."""
    results = defaultdict(list)
    for result in (m for m in request.messages if m.type == "tool"):
        results[result.tool_call_id].append(result)
    messages = []
    for message in (m for m in request.messages if m.type != "tool"):
        messages.append(message)
        for call in getattr(message, "tool_calls", ()):
            unknown = ToolMessage("The outcome is unknown.", tool_call_id=call["id"])
            messages.append(results[call["id"]].pop(0) if results[call["id"]] else unknown)
    return await handler(request.override(messages=messages))


@cache
def agent():
    approval = HumanInTheLoopMiddleware(interrupt_on={"issue_large_refund": True})
    return create_agent(
        ChatOpenAI(model="gpt-4o-mini"),
        tools=[issue_refund, issue_large_refund],
        middleware=[close_open_calls, approval] if RECIPE else [approval],
        checkpointer=AsyncSqliteSaver(aiosqlite.connect(f"{os.environ['DATA_DIR']}/checkpoints.db")),
    )


def config(thread):
    return {"configurable": {"thread_id": thread}}


async def run(thread, given):
    task, durability = asyncio.current_task(), os.environ.get("DURABILITY")
    running[thread][task] = None
    try:
        if os.environ.get("EVENTS") == "v3":
            stream = await agent().astream_events(given, config(thread), version="v3", durability=durability)
            running[thread][task] = stream
            state, interrupts = await stream.output(), await stream.interrupts()
        else:
            state = await agent().ainvoke(given, config(thread), durability=durability)
            interrupts = state.get("__interrupt__")
    finally:
        del running[thread][task]
    return {"approval": interrupts[0].id} if interrupts else {"reply": state["messages"][-1].text}


async def send(thread, text):
    return await run(thread, {"messages": [{"role": "user", "content": text}]})


async def decide(thread, approval, approved):
    state = await agent().aget_state(config(thread))
    asked = [each for each in state.interrupts if each.id == approval]
    if not asked:
        raise LookupError("no such approval waits")
    decisions = [{"type": "approve" if approved else "reject"} for _ in asked[0].value["action_requests"]]
    return await run(thread, Command(resume={approval: {"decisions": decisions}}))


async def resume(thread):
    return await run(thread, None)


async def cancel(thread):
    for task, stream in list(running[thread].items()):
        if stream:
            await stream.abort()
        else:
            task.cancel()
            await asyncio.wait([task])
