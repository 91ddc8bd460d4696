"""Tells faultlab what to send to this agent, and how to read it. Each TODO marks a guess."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from faultlab import (
    Adapter,
    Ask,
    Blocked,
    Capabilities,
    Command,
    EventKind,
    HttpRequest,
    Installing,
    Op,
    RawFrame,
    SeenAnswer,
    SeenEvent,
    SeenFrame,
    Site,
    StatusName,
    Stream,
    StreamKind,
    Subscription,
    Target,
    Wire,
)

# TODO: the command that starts your server.
PROGRAM: list[str] = []
# TODO: your server's words, on the left.
STATUSES: dict[str, StatusName] = {"idle": "idle", "running": "running", "done": "finished", "failed": "error"}
KINDS: dict[str, EventKind] = {
    "user": "user_message",
    "assistant": "agent_message",
    "tool_call": "action",
    "tool_result": "observation",
}


def event_of(data: dict[str, Any]) -> SeenEvent:
    # TODO: where an event keeps these. `call_id` is the id that the model's provider gave the call.
    kind = KINDS.get(data["type"], "other")
    return SeenEvent(id=data["id"], kind=kind, text=data["text"], tool=data.get("tool"), call_id=data.get("call_id"))


class Agent(Adapter):
    name = "my-agent"
    data = Path(__file__).parent  # where exceptions.yaml and promises.yaml may be
    default_target = "local"
    # TODO: declare more as `invoke` learns it. Each operation brings more contracts into play.
    capabilities = Capabilities(ops=("create", "send", "history"), streams=(StreamKind("sse"),))

    def install(self, target: str, how: Installing) -> Target:
        if not PROGRAM:
            raise Blocked(f"{__file__} is still a skeleton: fill in each TODO")
        return Target(label=target)

    def launch(self, target: Target, site: Site) -> Command:
        # TODO: how your server is told its port, where to keep its data, and its model's address.
        env = {"OPENAI_BASE_URL": f"{site.provider_url}/v1", "OPENAI_API_KEY": site.model_key}
        argv = [*PROGRAM, "--port", str(site.port), "--data", str(site.storage)]
        return Command(argv=argv, env=env, ready_path="/health")

    def effect_call(self, command: str) -> tuple[str, Mapping[str, Any]]:
        # TODO: the tool with which your agent's model runs a shell command.
        return "shell", {"command": command}

    async def invoke(self, ask: Ask, wire: Wire) -> None:
        # TODO: your server's routes.
        path = f"/conversations/{ask.conversation.id}"
        if ask.op == "create":
            await wire.http(HttpRequest("POST", "/conversations", {"cwd": str(ask.conversation.workspace)}))
        elif ask.op == "send":
            await wire.http(HttpRequest("POST", f"{path}/messages", {"text": ask.text}))
        elif ask.op == "history":
            await wire.http(HttpRequest("GET", f"{path}/events"))

    def subscribe(self, subscription: Subscription) -> Stream:
        # TODO: a stream that begins with the current status, and then tells each event and each change of status.
        return Stream(f"/conversations/{subscription.conversation.id}/stream")

    def read_answer(self, op: Op, body: str) -> SeenAnswer:
        try:
            if op == "create":
                return SeenAnswer(conversation_id=json.loads(body)["id"])
            if op == "history":
                return SeenAnswer(events=[event_of(each) for each in json.loads(body)["events"]])
        except (ValueError, LookupError, TypeError):  # what a broken server sends is for the oracles to judge
            pass
        return SeenAnswer()

    def read_frame(self, frame: RawFrame) -> SeenFrame:
        try:
            data = json.loads(frame.text)
            if frame.event == "status":
                return SeenFrame(kind="transient", event=SeenEvent(id="", kind="status", text=STATUSES[data["status"]]))
            return SeenFrame(kind="durable", event=event_of(data))
        except (ValueError, LookupError, TypeError):
            return SeenFrame(kind="other")


adapter = Agent()
