"""An agent that issues the invoice for an order, as an async generator on the OpenAI Agents SDK (Responses API).

    from invoices import reply
    async for text in reply("customer-7", "Invoice order ORD-12 for 42 euros."):
        print(text, end="")

`reply` raises if the model fails or does not finish; the text yielded until then is no answer. Closing the generator
stops the turn.

Reads OPENAI_API_KEY, OPENAI_BASE_URL, BILLING_URL and INVOICES_DB (default: invoices.db).
"""

import asyncio
import fcntl
import hashlib
import os
import uuid
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, closing
from pathlib import Path
from typing import Annotated

import httpx
from agents import Agent, OpenAIResponsesModel, RunHooks, Runner, SQLiteSession, function_tool, set_tracing_disabled
from openai import AsyncOpenAI
from pydantic import Field

BILLING_URL = os.environ["BILLING_URL"]
DB_PATH = os.environ.get("INVOICES_DB", "invoices.db")
MAX_STEPS = 8
UNKNOWN = "The outcome is unknown: the invoice may or may not exist. Asking again for the same order is safe."

set_tracing_disabled(True)


@function_tool
async def issue_invoice(
    order_id: Annotated[str, Field(pattern=r"^ORD-[0-9]+$")], amount_cents: Annotated[int, Field(gt=0)]
) -> str:
    """Issue the invoice for an order. An order has at most one."""
    invoice = {"order_id": order_id, "amount_cents": amount_cents}
    try:
        async with httpx.AsyncClient(timeout=20) as http:
            r = await http.post(
                f"{BILLING_URL}/invoices", json=invoice, headers={"Idempotency-Key": f"invoice-{order_id}"}
            )
    except httpx.HTTPError:
        return UNKNOWN
    if r.is_server_error or r.status_code in (408, 409):
        return UNKNOWN
    return f"Invoice issued: {r.text}" if r.is_success else f"Billing answered HTTP {r.status_code}: {r.text}"


class Model(OpenAIResponsesModel):
    """Gives a call a new id if the model has used its id before, since results are matched to calls by id."""

    async def stream_response(self, system_instructions, input, *args, **kwargs):
        used = {item.get("call_id") for item in input}
        async with aclosing(super().stream_response(system_instructions, input, *args, **kwargs)) as events:
            async for event in events:
                if event.type == "response.completed":
                    for call in (item for item in event.response.output if item.type == "function_call"):
                        if call.call_id in used:
                            call.call_id, call.id = f"call_{uuid.uuid4().hex}", f"fc_{uuid.uuid4().hex}"
                        used.add(call.call_id)
                yield event


class Journal(RunHooks):
    """Saves each call before it runs and each result at once. Given the session, the runner saves only whole steps."""

    def __init__(self, session: SQLiteSession) -> None:
        self.session = session

    async def on_llm_end(self, context, agent, response) -> None:
        if not response.output:
            raise RuntimeError("the model's reply is empty")
        await self.session.add_items(response.to_input_items())

    async def on_tool_end(self, context, agent, tool, result) -> None:
        await self.session.add_items([output(context.tool_call_id, str(result))])

    async def prompt(self) -> list:
        """The history, with exactly one result after each call."""
        items = await self.session.get_items()
        results = {item["call_id"]: item for item in items if item.get("type") == "function_call_output"}
        prompt = []
        for item in items:
            if item.get("type") == "function_call":
                prompt += [item, results.get(item["call_id"]) or output(item["call_id"], UNKNOWN)]
            elif item.get("type") != "function_call_output":
                prompt.append(item)
        return prompt


def output(call_id: str, text: str) -> dict:
    return {"type": "function_call_output", "call_id": call_id, "output": text}


@asynccontextmanager
async def locked(session_id: str):
    """Let one turn at a time into a conversation, across tasks and processes."""
    locks = Path(f"{DB_PATH}.locks")
    locks.mkdir(parents=True, exist_ok=True)
    with (locks / hashlib.sha256(session_id.encode()).hexdigest()).open("w") as lock:
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                await asyncio.sleep(0.05)
        yield


async def reply(session_id: str, text: str) -> AsyncIterator[str]:
    """Answer a message, yielding the text as it streams."""
    async with locked(session_id), AsyncOpenAI(timeout=60) as client:
        agent = Agent(
            name="Billing",
            instructions="You issue invoices for a shop's orders.",
            model=Model("gpt-4o-mini", client),
            tools=[issue_invoice],
        )
        with closing(SQLiteSession(session_id, DB_PATH)) as session:
            journal = Journal(session)
            await session.add_items([{"role": "user", "content": text}])
            run = Runner.run_streamed(agent, await journal.prompt(), hooks=journal, max_turns=MAX_STEPS)
            try:
                async for event in run.stream_events():
                    if event.type == "raw_response_event" and event.data.type == "response.output_text.delta":
                        yield event.data.delta
            finally:
                if not run.is_complete:  # the caller left: keep the lock until the run has stopped
                    run.cancel()
                    await asyncio.gather(run.run_loop_task, return_exceptions=True)
