"""An agent that pays suppliers' invoices by bank transfer, as a plain function.

    from payouts import chat
    print(chat("user-7", "Pay invoice INV-12: 42 euros to Acme."))

`chat` returns the reply, and raises if the model fails or does not finish. Transfers go to TRANSFERS_URL below.

Reads OPENAI_API_KEY, OPENAI_BASE_URL and PAYOUTS_DB (default: payouts.db).
"""

import fcntl
import hashlib
import json
import os
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

import requests
from openai import OpenAI
from pydantic import BaseModel, Field, ValidationError

TRANSFERS_URL = "https://api.payouts.example/v1/transfers"
DB_PATH = os.environ.get("PAYOUTS_DB", "payouts.db")
MAX_STEPS = 8
SYSTEM = {"role": "system", "content": "You pay suppliers' invoices for a small business."}
UNKNOWN = "The outcome is unknown: the money may or may not have been sent. Asking again for the same invoice is safe."


class Transfer(BaseModel):
    invoice_number: str = Field(pattern=r"^INV-[0-9]+$")
    recipient: str
    amount_cents: int = Field(gt=0)


TOOL = {
    "name": "send_transfer",
    "description": "Pay an invoice by bank transfer. An invoice is paid at most once.",
    "parameters": Transfer.model_json_schema(),
}
client = OpenAI(timeout=60)


def run_tool(name: str, arguments: str) -> str:
    if name != TOOL["name"]:
        return "There is no such tool."
    try:
        transfer = Transfer.model_validate_json(arguments)
    except ValidationError as error:
        return f"Invalid arguments: {error}"
    headers = {"Idempotency-Key": f"transfer-{transfer.invoice_number}"}
    try:
        r = requests.post(TRANSFERS_URL, json=transfer.model_dump(), headers=headers, timeout=20)
    except requests.RequestException:
        return UNKNOWN
    if r.status_code >= 500 or r.status_code in (408, 409):
        return UNKNOWN
    return f"Transfer sent: {r.text}" if r.ok else f"The bank answered HTTP {r.status_code}: {r.text}"


def run_turn(db: sqlite3.Connection, user_id: str, text: str) -> str:
    row = db.execute("SELECT messages FROM histories WHERE user_id = ?", (user_id,)).fetchone()
    messages = json.loads(row[0]) if row else []

    def save(*added: dict) -> None:
        messages.extend(added)
        with db:
            db.execute("INSERT OR REPLACE INTO histories VALUES (?, ?)", (user_id, json.dumps(messages)))

    save({"role": "user", "content": text})
    for _ in range(MAX_STEPS):
        choice = client.chat.completions.create(
            model="gpt-4o-mini", messages=[SYSTEM, *messages], tools=[{"type": "function", "function": TOOL}]
        ).choices[0]
        reply = choice.message
        if choice.finish_reason not in ("stop", "tool_calls") or not (reply.content or reply.tool_calls):
            raise RuntimeError(f"the model's reply is incomplete ({choice.finish_reason})")
        if not reply.tool_calls:
            save({"role": "assistant", "content": reply.content})
            return reply.content
        used = {message.get("tool_call_id") for message in messages}
        for call in reply.tool_calls:
            if call.id in used:
                call.id = f"call_{uuid.uuid4().hex}"
            used.add(call.id)
        # Each call is saved with the result that is true if the process dies while it runs.
        results = [{"role": "tool", "tool_call_id": call.id, "content": UNKNOWN} for call in reply.tool_calls]
        calls = [call.to_dict() for call in reply.tool_calls]
        save({"role": "assistant", "content": reply.content, "tool_calls": calls}, *results)
        for call, result in zip(reply.tool_calls, results, strict=True):
            result["content"] = run_tool(call.function.name, call.function.arguments)
            save()
    raise RuntimeError(f"no answer after {MAX_STEPS} steps")


def chat(user_id: str, message: str) -> str:
    """Answer a user's message. One user's turns wait for each other, across threads and processes."""
    locks = Path(f"{DB_PATH}.locks")
    locks.mkdir(parents=True, exist_ok=True)
    with (
        (locks / hashlib.sha256(user_id.encode()).hexdigest()).open("w") as lock,
        closing(sqlite3.connect(DB_PATH, timeout=30)) as db,
    ):
        fcntl.flock(lock, fcntl.LOCK_EX)
        db.execute("CREATE TABLE IF NOT EXISTS histories (user_id TEXT PRIMARY KEY, messages TEXT NOT NULL)")
        return run_turn(db, user_id, message)
