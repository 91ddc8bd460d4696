"""Attaches the server's own Python client to a conversation. A script for that client's Python.

    python_client_main.py URL CONVERSATION

It speaks the lines that `peers/clients/consumer.py` describes, and ends when its input does.
"""

import contextlib
import importlib
import json
import os
import sys
import threading
import time
import urllib.request
import uuid
from typing import Any

_LOOK_EVERY_S = 0.02
_out, _writing = os.fdopen(os.dup(1), "w"), threading.Lock()


def tell(**news: object) -> None:
    with _writing:
        print(json.dumps(news), file=_out, flush=True)


def attach(sdk: Any, url: str, conversation_id: str) -> Any:
    agent = sdk.Agent(llm=sdk.LLM(model="openai/lab", api_key="unused"), tools=[])
    workspace = sdk.Workspace(host=url, working_dir=".")
    options = {"conversation_id": uuid.UUID(conversation_id), "visualizer": None, "delete_on_close": False}
    return sdk.Conversation(agent, workspace=workspace, **options)


def perform(conversation: Any, order: dict[str, Any]) -> None:
    """Carry out an order. The client approves by running, and has no other way."""
    try:
        if order["op"] == "queue":
            conversation.send_message(order["text"])
        elif order["op"] in ("run", "approve"):
            conversation.run(blocking=False)
        else:
            getattr(conversation, {"reject": "reject_pending_actions"}.get(order["op"], order["op"]))()
    except Exception as error:
        response = getattr(error.__cause__ or error, "response", None)
        tell(done=order["id"], error=repr(error), status=getattr(response, "status_code", None))
    else:
        tell(done=order["id"])


def watch(url: str, conversation_id: str, attached: list[Any]) -> None:
    sdk = importlib.import_module("openhands.sdk")
    info = json.load(urllib.request.urlopen(f"{url}/api/conversations/{conversation_id}"))
    for tool in info["agent"]["tools"]:  # as an application imports the tools that it uses
        with contextlib.suppress(ImportError):
            importlib.import_module(f"openhands.tools.{tool['name']}")
    try:
        attached.append(attach(sdk, url, conversation_id))
    except Exception as error:
        tell(failed=f"{type(error).__name__}: {error}")
        return
    tell(attached=True)
    told: set[str] = set()
    while True:
        if new := [event.id for event in list(attached[0].state.events) if event.id not in told]:
            told.update(new)
            tell(held=new)
        time.sleep(_LOOK_EVERY_S)


if __name__ == "__main__":
    os.dup2(2, 1)
    threading.excepthook = lambda failure: (print(repr(failure.exc_value), file=sys.stderr), os._exit(1))
    conversations: list[Any] = []
    threading.Thread(target=watch, args=(*sys.argv[1:3], conversations), daemon=True).start()
    for line in sys.stdin:
        threading.Thread(target=perform, args=(conversations[0], json.loads(line)), daemon=True).start()
    os._exit(0)
