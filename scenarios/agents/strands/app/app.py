"""A refund agent on Strands, with one agent object for each conversation, and its sessions in files.

SAVE is the snapshots' `save_latest_on`. RECIPE=1 turns on the recipe.
"""

import asyncio
import os
from collections import defaultdict
from functools import cache

import httpx
from strands import Agent, session, tool
from strands.models.anthropic import AnthropicModel

try:
    from strands.vended_interventions.hitl import HumanInTheLoop
except ImportError:  # before 1.44
    HumanInTheLoop = None

RECIPE = bool(os.environ.get("RECIPE"))
running = defaultdict(set)  # by conversation, the tasks that run its turns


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


def session_manager(conversation):
    if not hasattr(session, "SnapshotSessionManager"):  # before 1.51
        return session.FileSessionManager(conversation, storage_dir=os.environ["DATA_DIR"])
    from strands.storage import LocalFileStorage

    storage, save = LocalFileStorage(os.environ["DATA_DIR"]), os.environ.get("SAVE", "invocation")
    return session.SnapshotSessionManager(conversation, storage=storage, save_latest_on=save)


@cache
def agent(conversation):
    tools, options = [issue_refund], {}
    if HumanInTheLoop:
        tools.append(issue_large_refund)
        options["interventions"] = [HumanInTheLoop(allowed_tools=["issue_refund"])]
    model, manager = AnthropicModel(model_id="claude-sonnet-4-5", max_tokens=1024), session_manager(conversation)
    return Agent(model=model, tools=tools, session_manager=manager, callback_handler=None, **options)


async def run(conversation, given):
    running[conversation].add(task := asyncio.current_task())
    try:
        result = await agent(conversation).invoke_async(given)
    finally:
        running[conversation].remove(task)
    if result.stop_reason == "interrupt":
        return {"approval": [each.id for each in result.interrupts]}
    return {"reply": str(result)}


def drop_open_question(agent):
    """The recipe: let a new message take the place of an approval. Strands then closes the open call by itself."""
    snapshot = agent.take_snapshot(include=["interrupt_state"])
    snapshot.data["interrupt_state"] |= {
        "activated": False,
        "interrupts": {},
        "context": {},
        "pending_tool_execution": None,
    }
    agent.load_snapshot(snapshot)


async def send(conversation, text):
    if RECIPE and not running[conversation]:
        drop_open_question(agent(conversation))
    return await run(conversation, text)


async def decide(conversation, interrupts, approved):
    answers = [{"interruptResponse": {"interruptId": each, "response": approved}} for each in interrupts]
    return await run(conversation, answers)


async def resume(conversation):
    return await run(conversation, None)


async def cancel(conversation):
    agent(conversation).cancel()
    if running[conversation]:
        await asyncio.wait(running[conversation])
