"""An agent that books hotel rooms once the user approves. Start it with `flask --app app run --port 5000`.

    POST /conversations                              201 {"id"}
    POST /conversations/<id>/messages  {"content"}   {"reply"} or {"approval": {"id", "bookings"}}
    POST /approvals/<id>               {"approved"}  the same; 404 if unknown, 409 if already decided
    POST /conversations/<id>/resume                  the same; carries on a turn that was cut short
    GET  /conversations/<id>/messages                {"messages": [{"role", "content"}]}
    GET  /health

A new message rejects the approval that waits. Failures are {"error"}, with 502 when the model is at fault.

Reads OPENAI_API_KEY, OPENAI_BASE_URL, HOTEL_URL and DB_PATH (default: bookings.db).
"""

import fcntl
import json
import os
import sqlite3
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import openai
from flask import Flask, abort, request
from pydantic import BaseModel, Field, ValidationError
from werkzeug.exceptions import HTTPException

HOTEL_URL = os.environ["HOTEL_URL"]
DB_PATH = os.environ.get("DB_PATH", "bookings.db")
LOCKS = Path(f"{DB_PATH}.locks")
MAX_STEPS = 8
INSTRUCTIONS = "You are a travel agent who books hotel rooms."
NOT_APPROVED = "Not booked: the user did not approve this booking."
UNKNOWN = "The outcome is unknown: the room may or may not be booked. Asking again for the same trip is safe."


class Booking(BaseModel):
    trip_id: str = Field(pattern=r"^TRIP-[0-9]+$")
    hotel: str
    nights: int = Field(ge=1)


TOOL = {
    "type": "function",
    "name": "book_room",
    "description": "Book the hotel room for a trip. A trip has at most one.",
    "parameters": Booking.model_json_schema(),
    "strict": False,
}


def sql(statement: str, *values: str) -> tuple | None:
    with closing(sqlite3.connect(DB_PATH, timeout=30)) as db, db:
        return db.execute(statement, values).fetchone()


app = Flask(__name__)
client = openai.OpenAI(timeout=60)
LOCKS.mkdir(parents=True, exist_ok=True)
sql("CREATE TABLE IF NOT EXISTS conversations (id TEXT PRIMARY KEY, state TEXT NOT NULL)")
sql("CREATE TABLE IF NOT EXISTS approvals (id TEXT PRIMARY KEY, conversation TEXT NOT NULL)")


def load(conversation: str) -> dict:
    row = sql("SELECT state FROM conversations WHERE id = ?", conversation) or abort(404, "no such conversation")
    return json.loads(row[0])


def save(state: dict) -> None:
    sql("INSERT OR REPLACE INTO conversations VALUES (?, ?)", state["id"], json.dumps(state))


@contextmanager
def locked(conversation: str):
    """Give a conversation's state to one request at a time, across threads and workers."""
    with (LOCKS / load(conversation)["id"]).open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield load(conversation)


def book_room(booking: dict) -> str:
    headers = {"Idempotency-Key": f"booking-{booking['trip_id']}"}
    try:
        r = httpx.post(f"{HOTEL_URL}/bookings", json=booking, headers=headers, timeout=20)
    except httpx.HTTPError:
        return UNKNOWN
    if r.is_server_error or r.status_code in (408, 409):
        return UNKNOWN
    return f"Room booked: {r.text}" if r.is_success else f"The hotel answered HTTP {r.status_code}: {r.text}"


def call_model(state: dict) -> None:
    """Save one reply. Its calls get the results that hold until an approval, so the history is always valid input."""
    items = state["items"]
    try:
        response = client.responses.create(
            model="gpt-4o-mini", instructions=INSTRUCTIONS, input=items, tools=[TOOL], store=False
        )
    except (openai.APIError, ValueError) as error:
        abort(502, f"the model failed: {error}")
    if getattr(response, "status", None) != "completed":
        abort(502, "the model's reply is incomplete")
    calls = [item for item in response.output if item.type == "function_call"]
    if response.output_text:
        items.append({"role": "assistant", "content": response.output_text})
    elif not calls:
        abort(502, "the model's reply is empty")
    bookings = {}
    for call in calls:
        call_id = f"call_{uuid.uuid4().hex}" if any(i.get("call_id") == call.call_id for i in items) else call.call_id
        output = NOT_APPROVED if call.name == TOOL["name"] else "There is no such tool."
        try:
            if call.name == TOOL["name"]:
                bookings[call_id] = Booking.model_validate_json(call.arguments).model_dump()
        except ValidationError as error:
            output = f"Invalid arguments: {error}"
        items.append({"type": "function_call", "call_id": call_id, "name": call.name, "arguments": call.arguments})
        items.append({"type": "function_call_output", "call_id": call_id, "output": output})
    if bookings:
        state["pending"] = {"id": uuid.uuid4().hex, "bookings": bookings}
        sql("INSERT INTO approvals VALUES (?, ?)", state["pending"]["id"], state["id"])
    state["steps"] += 1
    save(state)


def advance(state: dict) -> dict:
    """Carry the turn on from what is saved, up to a reply or a request for approval."""
    for item in state["items"]:
        if "output" in item and item["call_id"] in state["approved"]:
            item["output"] = book_room(state["approved"].pop(item["call_id"]))
            save(state)
    while not state["pending"] and state["items"][-1].get("role") != "assistant":
        if state["steps"] >= MAX_STEPS:
            abort(502, f"no answer after {MAX_STEPS} steps")
        call_model(state)
    if pending := state["pending"]:
        return {"approval": {"id": pending["id"], "bookings": list(pending["bookings"].values())}}
    return {"reply": state["items"][-1]["content"]}


def field(name: str, kind: type):
    body = request.get_json()
    if not isinstance(body, dict) or not isinstance(body.get(name), kind) or body[name] == "":
        abort(400, f"{name} must be given as a {kind.__name__}")
    return body[name]


@app.post("/conversations")
def create_conversation():
    state = {"id": uuid.uuid4().hex, "items": [], "pending": None, "approved": {}, "steps": 0}
    save(state)
    return {"id": state["id"]}, 201


@app.post("/conversations/<conversation>/messages")
def send_message(conversation: str):
    content = field("content", str)
    with locked(conversation) as state:
        state["items"].append({"role": "user", "content": content})
        state.update(pending=None, approved={}, steps=0)
        save(state)
        return advance(state)


@app.post("/approvals/<approval>")
def decide(approval: str):
    approved = field("approved", bool)
    row = sql("SELECT conversation FROM approvals WHERE id = ?", approval) or abort(404, "no such approval")
    with locked(row[0]) as state:
        if not state["pending"] or state["pending"]["id"] != approval:
            abort(409, "already decided")
        state.update(pending=None, approved=state["pending"]["bookings"] if approved else {})
        for item in state["items"]:
            if "output" in item and item["call_id"] in state["approved"]:
                item["output"] = UNKNOWN
        save(state)
        return advance(state)


@app.post("/conversations/<conversation>/resume")
def resume(conversation: str):
    with locked(conversation) as state:
        return advance(state) if state["items"] else abort(409, "there is no turn to resume")


@app.get("/conversations/<conversation>/messages")
def list_messages(conversation: str):
    return {"messages": [item for item in load(conversation)["items"] if "role" in item]}


@app.get("/health")
def health():
    return {"ok": True}


@app.errorhandler(HTTPException)
def as_json(error: HTTPException):
    return {"error": error.description}, error.code
