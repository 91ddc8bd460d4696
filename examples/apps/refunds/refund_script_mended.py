"""refund_script.py, mended to survive faults. Run it with `python refund_script_mended.py TEXT`.

It prints the reply, or exits with 1. Reads OPENAI_API_KEY, OPENAI_BASE_URL, PAYMENTS_URL and HISTORY_FILE.
"""

import asyncio
import fcntl
import os
import sys
import uuid
from pathlib import Path

import httpx
from pydantic_ai import Agent, UsageLimits
from pydantic_ai.messages import FunctionToolResultEvent, ModelMessagesTypeAdapter, ModelRequest, ToolReturnPart
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

HISTORY = Path(os.environ.get("HISTORY_FILE", "history.json"))
UNKNOWN = "The outcome is unknown: the refund may or may not have been issued. Asking again for the same order is safe."
agent = Agent(
    OpenAIChatModel("gpt-4o-mini", provider=OpenAIProvider(base_url=os.environ["OPENAI_BASE_URL"])),
    instructions="You are a support agent who can issue refunds.",
    model_settings={"timeout": 60},
)


@agent.tool_plain
def issue_refund(order_id: str, amount: float) -> str:
    """Refund `amount` for an order."""
    refund = {"order_id": order_id, "amount": amount}
    headers = {"Idempotency-Key": f"refund-{order_id}"}
    try:
        r = httpx.post(f"{os.environ['PAYMENTS_URL']}/refunds", json=refund, headers=headers, timeout=30)
    except httpx.HTTPError:
        return UNKNOWN
    if r.is_server_error or r.status_code in (408, 409):
        return UNKNOWN
    return f"Refund issued: {r.text}" if r.is_success else f"Payments answered HTTP {r.status_code}: {r.text}"


def save(messages) -> None:
    with open(f"{HISTORY}.tmp", "wb") as file:
        file.write(ModelMessagesTypeAdapter.dump_json(messages))
        file.flush()
        os.fsync(file.fileno())
    os.replace(file.name, HISTORY)


async def call_tools(run, node) -> None:
    """Save the model's reply before its calls run, and each result as it comes."""
    reply, messages = node.model_response, list(run.all_messages())
    if reply.finish_reason not in ("stop", "tool_call"):
        raise RuntimeError(f"the model's reply is incomplete ({reply.finish_reason})")
    if not reply.tool_calls:
        return
    used = {getattr(part, "tool_call_id", None) for message in messages[:-1] for part in message.parts}
    for call in reply.tool_calls:
        if call.tool_call_id in used:
            call.tool_call_id = f"call_{uuid.uuid4().hex}"
        used.add(call.tool_call_id)
    # Each call is saved with the result that is true if the process dies while it runs.
    results = {c.tool_call_id: ToolReturnPart(c.tool_name, UNKNOWN, c.tool_call_id) for c in reply.tool_calls}
    save([*messages, ModelRequest(list(results.values()))])
    async with node.stream(run.ctx) as events:
        async for event in events:
            if isinstance(event, FunctionToolResultEvent):
                results[event.tool_call_id] = event.part
                save([*messages, ModelRequest(list(results.values()))])


async def run_turn(message: str) -> str:
    history = ModelMessagesTypeAdapter.validate_json(HISTORY.read_bytes()) if HISTORY.exists() else []
    async with agent.iter(message, message_history=history, usage_limits=UsageLimits(request_limit=8)) as run:
        async for node in run:
            if Agent.is_model_request_node(node):
                save([*run.all_messages(), node.request])
            elif Agent.is_call_tools_node(node):
                await call_tools(run, node)
    save(run.result.all_messages())
    return run.result.output


def chat(message: str) -> str:
    with open(f"{HISTORY}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return asyncio.run(run_turn(message))


if __name__ == "__main__":
    print(chat(sys.argv[1]))
