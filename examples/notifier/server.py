"""An agent with one tool, which calls a webhook. It streams its answer to the POST that brings a message.

python server.py PORT FOLDER
"""

import json
import os
import sys
import threading
import urllib.request
import uuid
from collections import defaultdict
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

PARAMETERS = {"type": "object", "properties": {"url": {"type": "string"}}, "required": ["url"]}
TOOLS = [{"type": "function", "function": {"name": "call_webhook", "parameters": PARAMETERS}}]
LOCKS: dict[uuid.UUID, threading.Lock] = defaultdict(threading.Lock)


def post(url: str, body: object, **headers: str) -> str:
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json", **headers})
    with urllib.request.urlopen(request, timeout=60) as response:
        return str(response.read().decode())


def ask_model(messages: list[Any]) -> Any:
    body = {"model": "gpt-4o-mini", "messages": messages, "tools": TOOLS}
    key = f"Bearer {os.environ['OPENAI_API_KEY']}"
    [choice] = json.loads(post(f"{os.environ['OPENAI_BASE_URL']}/chat/completions", body, Authorization=key))["choices"]
    if choice["finish_reason"] not in ("stop", "tool_calls"):
        raise ValueError(f"the model's answer ended with {choice['finish_reason']}")
    return choice["message"]


def run(file: Path, text: str, max_steps: int) -> Iterator[dict[str, str]]:
    messages = json.loads(file.read_text()) if file.exists() else []

    def add(message: object) -> None:
        messages.append(message)
        file.with_suffix(".new").write_text(json.dumps(messages))
        file.with_suffix(".new").replace(file)

    answered = {each.get("tool_call_id") for each in messages}
    for call in [call for each in messages for call in each.get("tool_calls") or () if call["id"] not in answered]:
        add({"role": "tool", "tool_call_id": call["id"], "content": "Interrupted. It may or may not have happened."})
    add({"role": "user", "content": text})
    for _ in range(max_steps):
        add(reply := ask_model(messages))
        if not reply.get("tool_calls"):
            yield {"text": reply["content"]}
            return
        for call in reply["tool_calls"]:
            result = post(json.loads(call["function"]["arguments"])["url"], {})
            add({"role": "tool", "tool_call_id": call["id"], "content": result})
            yield {"tool": result}
    yield {"error": f"no answer in {max_steps} steps"}


class Chat(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_error(404)

    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        thread = uuid.UUID(asked["thread"])
        if not LOCKS[thread].acquire(blocking=False):
            self.send_error(409, "Still working on the last message")
            return
        try:
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in run(Path(sys.argv[2], f"{thread}.json"), asked["message"], asked["max_steps"] or 25):
                self.send_event(event)
        except Exception as error:
            self.send_event({"error": str(error)})
        finally:
            LOCKS[thread].release()

    def send_event(self, event: object) -> None:
        self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Chat).serve_forever()
