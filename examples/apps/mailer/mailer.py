"""A command-line agent that e-mails payment reminders, with a process for each turn.

    python mailer.py say THREAD TEXT
    python mailer.py approve THREAD [REQUEST]
    python mailer.py reject THREAD [REQUEST]

A turn prints the reply, or a line "APPROVAL REQUIRED <request>: <mails>". Naming the request makes a decision safe to
repeat: it cannot fall on a later one. A new message rejects the request that waits. A failure exits with 1.

Reads ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL, MAIL_URL and MAILER_DIR (default: threads).
"""

import argparse
import fcntl
import hashlib
import json
import os
import sys
import uuid
from pathlib import Path

import anthropic
import httpx
from pydantic import BaseModel, Field, ValidationError

MAIL_URL = os.environ["MAIL_URL"]
MAILER_DIR = Path(os.environ.get("MAILER_DIR", "threads"))
MAX_STEPS = 8
SYSTEM = "You help an accounts team to remind customers of unpaid invoices."
NOT_APPROVED = "Not sent: the user did not approve this mail."
UNKNOWN = "The outcome is unknown: the mail may or may not have gone out. Asking again for the same invoice is safe."


class Reminder(BaseModel):
    invoice_number: str = Field(pattern=r"^INV-[0-9]+$")
    to: str
    body: str


TOOL = {
    "name": "send_reminder",
    "description": "E-mail the payment reminder for an invoice. An invoice gets at most one.",
    "input_schema": Reminder.model_json_schema(),
}


def send_reminder(mail: dict) -> str:
    headers = {"Idempotency-Key": f"reminder-{mail['invoice_number']}"}
    try:
        r = httpx.post(f"{MAIL_URL}/messages", json=mail, headers=headers, timeout=20)
    except httpx.HTTPError:
        return UNKNOWN
    if r.is_server_error or r.status_code in (408, 409):
        return UNKNOWN
    return f"Mail sent: {r.text}" if r.is_success else f"The mail service answered HTTP {r.status_code}: {r.text}"


def save(path: Path, thread: dict) -> None:
    with path.with_suffix(".tmp").open("w") as file:
        json.dump(thread, file)
        file.flush()
        os.fsync(file.fileno())
    os.replace(file.name, path)


def ask(path: Path, thread: dict) -> None:
    pending = thread["pending"]
    print(f"APPROVAL REQUIRED {pending['id']}: {json.dumps(list(pending['mails'].values()))}", flush=True)
    pending["shown"] = True
    save(path, thread)


def advance(path: Path, thread: dict) -> None:
    """Call the model until it answers or wants to send mail."""
    client = anthropic.Anthropic(timeout=60)
    messages = thread["messages"]
    while thread["steps"] < MAX_STEPS:
        reply = client.messages.create(
            model="claude-sonnet-4-6", max_tokens=2048, system=SYSTEM, tools=[TOOL], messages=messages
        )
        blocks = [b.to_dict() for b in reply.content if b.type == "tool_use" or (b.type == "text" and b.text)]
        if reply.stop_reason not in ("end_turn", "tool_use") or not blocks:
            sys.exit(f"error: the model's reply is incomplete ({reply.stop_reason})")
        used = {b.get("id") for m in messages if m["role"] == "assistant" for b in m["content"]}
        results, mails = [], {}
        for call in (b for b in blocks if b["type"] == "tool_use"):
            if call["id"] in used:
                call["id"] = f"toolu_{uuid.uuid4().hex}"
            used.add(call["id"])
            result = NOT_APPROVED if call["name"] == TOOL["name"] else "There is no such tool."
            try:
                if call["name"] == TOOL["name"]:
                    mails[call["id"]] = Reminder.model_validate(call["input"]).model_dump()
            except ValidationError as error:
                result = f"Invalid arguments: {error}"
            results.append({"type": "tool_result", "tool_use_id": call["id"], "content": result})
        # Calls are saved with the results that hold until an approval, so the history is always a valid prompt.
        messages.append({"role": "assistant", "content": blocks})
        if results:
            messages.append({"role": "user", "content": results})
        thread["steps"] += 1
        thread["pending"] = {"id": uuid.uuid4().hex[:12], "mails": mails, "shown": False} if mails else None
        save(path, thread)
        if text := "".join(b["text"] for b in blocks if b["type"] == "text"):
            print(text)
        if mails:
            ask(path, thread)
        if mails or not results:
            return
    sys.exit(f"error: no answer after {MAX_STEPS} steps")


def decide(path: Path, thread: dict, approved: bool, request: str | None) -> None:
    pending = thread["pending"]
    if not pending or request not in (None, pending["id"]):
        sys.exit("error: no such request is waiting")
    if approved and not request and not pending["shown"]:  # a crash hid it, so this approval was meant for another
        ask(path, thread)
        sys.exit("error: this request had not been shown; approve again if you want it")
    thread["pending"] = None
    results = [r for r in thread["messages"][-1]["content"] if approved and r["tool_use_id"] in pending["mails"]]
    for result in results:
        result["content"] = UNKNOWN
    save(path, thread)
    for result in results:
        result["content"] = send_reminder(pending["mails"][result["tool_use_id"]])
        save(path, thread)


def main() -> None:
    parser = argparse.ArgumentParser(description="E-mail payment reminders.")
    parser.add_argument("command", choices=["say", "approve", "reject"])
    parser.add_argument("thread")
    parser.add_argument("text", nargs="?", help="the message, or the request to decide")
    args = parser.parse_args()
    if args.command == "say" and not (args.text or "").strip():
        parser.error("say needs a message")
    MAILER_DIR.mkdir(parents=True, exist_ok=True)
    path = MAILER_DIR / f"{hashlib.sha256(args.thread.encode()).hexdigest()}.json"
    with path.with_suffix(".lock").open("w") as lock:
        try:  # a decision does not wait: the running turn may end in a request that its author has not seen
            fcntl.flock(lock, fcntl.LOCK_EX | (0 if args.command == "say" else fcntl.LOCK_NB))
        except BlockingIOError:
            sys.exit("error: a turn is running in this thread")
        thread = json.loads(path.read_text()) if path.exists() else {"messages": [], "pending": None}
        if args.command == "say":
            thread["messages"].append({"role": "user", "content": args.text})
            thread.update(pending=None, steps=0)
            save(path, thread)
        else:
            decide(path, thread, args.command == "approve", args.text)
        try:
            advance(path, thread)
        except anthropic.APIError as error:
            sys.exit(f"error: the model failed: {error}")


if __name__ == "__main__":
    main()
