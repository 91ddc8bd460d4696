"""A refund agent on the OpenAI Agents SDK, with its sessions in SQLite, and the state of a paused run in a file.

STREAM=1 streams. STOP_AT names a tool whose result is the answer, and BANNED a word that no answer may hold.
RECIPE=1 turns on the recipe, which is the idempotency key alone.
"""

import asyncio
import os
from collections import defaultdict
from functools import cache
from pathlib import Path

import httpx
from agents import Agent, GuardrailFunctionOutput, Runner, RunState, SQLiteSession, function_tool, output_guardrail

RECIPE = bool(os.environ.get("RECIPE"))
running = defaultdict(dict)  # by conversation: each task that runs a turn, and what cancels it


async def pay(order: str, amount: float) -> str:
    headers = {"Idempotency-Key": f"refund-{order}"} if RECIPE else {}
    async with httpx.AsyncClient(timeout=30) as client:
        refund = {"order": order, "amount": amount}
        answer = await client.post(f"{os.environ['PAYMENTS_URL']}/refunds", json=refund, headers=headers)
    return answer.raise_for_status().text


@function_tool
async def issue_refund(order: str, amount: float) -> str:
    """Refund a small amount."""
    return await pay(order, amount)


@function_tool(needs_approval=True)
async def issue_large_refund(order: str, amount: float) -> str:
    """Refund a large amount. A person must approve it."""
    return await pay(order, amount)


@output_guardrail
async def has_no_banned_word(context, agent, output):
    return GuardrailFunctionOutput(output_info=None, tripwire_triggered=os.environ["BANNED"] in str(output))


agent = Agent(
    name="Refunds",
    model="gpt-4o-mini",
    tools=[issue_refund, issue_large_refund],
    tool_use_behavior={"stop_at_tool_names": [os.environ["STOP_AT"]]} if "STOP_AT" in os.environ else "run_llm_again",
    output_guardrails=[has_no_banned_word] if "BANNED" in os.environ else [],
)


@cache
def session(conversation):
    return SQLiteSession(conversation, f"{os.environ['DATA_DIR']}/sessions.db")


def paused(conversation):
    return Path(os.environ["DATA_DIR"], f"{conversation}.json")


async def run(conversation, given):
    task = running[conversation][asyncio.current_task()] = asyncio.current_task()
    try:
        if os.environ.get("STREAM"):
            result = running[conversation][task] = Runner.run_streamed(agent, given, session=session(conversation))
            async for _ in result.stream_events():
                pass
        else:
            result = await Runner.run(agent, given, session=session(conversation))
    finally:
        del running[conversation][task]
    if result.interruptions:
        paused(conversation).write_text(result.to_state().to_string())
        return {"approval": [each.call_id for each in result.interruptions]}
    paused(conversation).unlink(missing_ok=True)
    return {"reply": result.final_output}


async def send(conversation, text):
    return await run(conversation, text)


async def decide(conversation, calls, approved):
    state = await RunState.from_string(agent, paused(conversation).read_text())
    asked = [each for each in state.get_interruptions() if each.call_id in calls]
    if not asked:
        raise LookupError("no such approval waits")
    for each in asked:
        if approved:
            state.approve(each)
        else:
            state.reject(each)
    return await run(conversation, state)


async def cancel(conversation):
    for task, stoppable in list(running[conversation].items()):
        stoppable.cancel()
        await asyncio.wait([task])
