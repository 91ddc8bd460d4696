"""The refund agent on Pydantic AI under DBOS, on SQLite. Each turn is a workflow, which DBOS takes up after a crash.

It goes with the agent file of the plain app, and the line `recovers: 3s`.
"""

import asyncio
import os
from collections import defaultdict
from pathlib import Path

import httpx
from dbos import DBOS
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults
from pydantic_ai.durable_exec.dbos import DBOSDurability
from pydantic_ai.messages import ModelMessagesTypeAdapter
from pydantic_ai.models.openai import OpenAIChatModel

DBOS(config={"name": "refunds", "system_database_url": f"sqlite:///{os.environ['DATA_DIR']}/dbos.sqlite"})
agent = Agent(
    OpenAIChatModel("gpt-4o-mini"),
    name="refunds",
    output_type=[str, DeferredToolRequests],
    capabilities=[DBOSDurability()],
)
running = defaultdict(set)  # by conversation, the ids of its workflows


@DBOS.step()
async def pay(order: str, amount: float) -> str:
    async with httpx.AsyncClient(timeout=30) as client:
        refund = {"order": order, "amount": amount}
        answer = await client.post(f"{os.environ['PAYMENTS_URL']}/refunds", json=refund)
    return answer.raise_for_status().text


@agent.tool_plain
async def issue_refund(order: str, amount: float) -> str:
    """Refund a small amount."""
    return await pay(order, amount)


@agent.tool_plain(requires_approval=True)
async def issue_large_refund(order: str, amount: float) -> str:
    """Refund a large amount. A person must approve it."""
    return await pay(order, amount)


@DBOS.step()
async def load(conversation):
    file = Path(os.environ["DATA_DIR"], f"{conversation}.json")
    return file.read_bytes() if file.exists() else b"[]"


@DBOS.step()
async def save(conversation, messages):
    Path(os.environ["DATA_DIR"], f"{conversation}.json").write_bytes(messages)


@DBOS.workflow()
async def turn(conversation, prompt, decisions):
    history = ModelMessagesTypeAdapter.validate_json(await load(conversation))
    result = await agent.run(prompt, message_history=history, deferred_tool_results=decisions)
    await save(conversation, result.all_messages_json())
    if isinstance(result.output, DeferredToolRequests):
        return {"approval": [call.tool_call_id for call in result.output.approvals]}
    return {"reply": result.output}


async def run(conversation, prompt=None, decisions=None):
    handle = await DBOS.start_workflow_async(turn, conversation, prompt, decisions)
    ended = asyncio.ensure_future(handle.get_result())
    running[conversation].add((handle.workflow_id, ended))
    return await asyncio.shield(ended)


async def send(conversation, text):
    return await run(conversation, text)


async def decide(conversation, calls, approved):
    return await run(conversation, decisions=DeferredToolResults(approvals=dict.fromkeys(calls, approved)))


async def resume(conversation):
    return await run(conversation)


async def cancel(conversation):
    for workflow, ended in running.pop(conversation, ()):
        if not ended.done():
            await DBOS.cancel_workflow_async(workflow)
            await asyncio.wait([ended])


DBOS.launch()
