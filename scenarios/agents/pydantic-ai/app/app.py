"""A refund agent on Pydantic AI. It has no store, so each conversation is a file, which is saved after each run.

SAVE=node saves after each node. STREAM=1 streams. RECIPE=1 turns on the recipe.
"""

import asyncio
import os
from collections import defaultdict
from pathlib import Path

import httpx
import pydantic_ai
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults
from pydantic_ai.messages import ModelMessagesTypeAdapter, ModelRequest, ToolReturnPart
from pydantic_ai.models.openai import OpenAIChatModel

RECIPE = bool(os.environ.get("RECIPE"))
agent = Agent(OpenAIChatModel("gpt-4o-mini"), output_type=[str, DeferredToolRequests])
running = defaultdict(dict)  # by conversation: each task that runs a turn, and what cancels it


async def pay(order: str, amount: float) -> str:
    headers = {"Idempotency-Key": f"refund-{order}"} if RECIPE else {}
    async with httpx.AsyncClient(timeout=30) as client:
        refund = {"order": order, "amount": amount}
        answer = await client.post(f"{os.environ['PAYMENTS_URL']}/refunds", json=refund, headers=headers)
    return answer.raise_for_status().text


@agent.tool_plain
async def issue_refund(order: str, amount: float) -> str:
    """Refund a small amount."""
    return await pay(order, amount)


@agent.tool_plain(requires_approval=True)
async def issue_large_refund(order: str, amount: float) -> str:
    """Refund a large amount. A person must approve it."""
    return await pay(order, amount)


def load(conversation):
    file = Path(os.environ["DATA_DIR"], f"{conversation}.json")
    return ModelMessagesTypeAdapter.validate_json(file.read_bytes()) if file.exists() else []


def save(conversation, messages):
    Path(os.environ["DATA_DIR"], f"{conversation}.json").write_bytes(ModelMessagesTypeAdapter.dump_json(messages))


def close_open_calls(history):
    """The recipe: before a new message, give each open call a result which says that its outcome is unknown."""
    calls = [part for message in history[-1:] for part in message.parts if part.part_kind == "tool-call"]
    results = [ToolReturnPart(call.tool_name, "The outcome is unknown.", call.tool_call_id) for call in calls]
    return [*history, ModelRequest(results)] if results else history


async def play(conversation, prompt, **options):
    if os.environ.get("STREAM"):
        async with agent.run_stream(prompt, **options) as result:
            return await result.get_output(), result.all_messages()
    if os.environ.get("SAVE") == "node":
        async with agent.iter(prompt, **options) as nodes:
            async for _ in nodes:
                save(conversation, nodes.all_messages())
        return nodes.result.output, nodes.result.all_messages()
    result = await agent.run(prompt, **options)
    return result.output, result.all_messages()


async def run(conversation, prompt, history, **options):
    task = running[conversation][asyncio.current_task()] = asyncio.current_task()
    if hasattr(pydantic_ai, "CancellationToken"):  # before that, a cancel is the task's
        options["cancellation_token"] = running[conversation][task] = pydantic_ai.CancellationToken()
    try:
        output, messages = await play(conversation, prompt, message_history=history, **options)
    except getattr(pydantic_ai, "RunCancelled", ()) as cancelled:
        save(conversation, cancelled.all_messages())
        raise
    finally:
        del running[conversation][task]
    save(conversation, messages)
    if isinstance(output, DeferredToolRequests):
        return {"approval": [call.tool_call_id for call in output.approvals]}
    return {"reply": output}


async def send(conversation, text):
    history = load(conversation)
    return await run(conversation, text, close_open_calls(history) if RECIPE else history)


async def decide(conversation, calls, approved):
    decisions = DeferredToolResults(approvals=dict.fromkeys(calls, approved))
    return await run(conversation, None, load(conversation), deferred_tool_results=decisions)


async def resume(conversation):
    return await run(conversation, None, load(conversation))


async def cancel(conversation):
    for task, token in list(running[conversation].items()):
        token.cancel()
        await asyncio.wait([task])
