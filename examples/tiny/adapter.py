"""faultlab's adapter for server.py. `--target` is `healthy`, `synced`, or the name of a planted bug."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from faultlab import (
    Adapter,
    Ask,
    Capabilities,
    Command,
    EventKind,
    HttpRequest,
    InputError,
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

HERE = Path(__file__).parent
BUGS = ("rerun-after-crash", "late-commit", "skip-on-resume", "cancel-spares-command", "forget-ask-first")
TARGETS = ("healthy", "synced", *BUGS)
ROUTES = {"send": "say", "approve": "allow", "reject": "decline", "interrupt": "cancel"}
STATUSES: dict[str, StatusName] = {
    "new": "idle",
    "working": "running",
    "asking": "waiting_for_confirmation",
    "stopped": "paused",
    "done": "finished",
    "failed": "error",
}
KINDS: dict[str, EventKind] = {
    "said": "user_message",
    "answer": "agent_message",
    "call": "action",
    "output": "observation",
    "unfinished": "tool_error",
    "declined": "rejection",
    "failure": "error",
}


def event_of(item: dict[str, Any]) -> SeenEvent:
    return SeenEvent(
        id=item["id"],
        kind=KINDS.get(item["type"], "other"),
        native_kind=item["type"],
        text=item["text"],
        tool="sh" if item["call"] else None,
        call_id=item["call"],
    )


class Tiny(Adapter):
    name = "tiny"
    data = HERE  # where promises.yaml is
    default_target = "healthy"
    capabilities = Capabilities(
        ops=("create", "send", "approve", "reject", "interrupt", "history", "status"),
        streams=(StreamKind("sse", resumes_by="cursor"),),
        send_while_running="join",
        survives_restart=True,
    )

    def install(self, target: str, how: Installing) -> Target:
        if target not in TARGETS:
            raise InputError(f"--target is one of {', '.join(TARGETS)}, and not {target!r}")
        return Target(label=target)

    def launch(self, target: Target, site: Site) -> Command:
        argv = [sys.executable, str(HERE / "server.py"), "--port", str(site.port)]
        argv += ["--database", str(site.storage / "threads.db"), "--model-url", f"{site.provider_url}/v1"]
        if target.label == "synced":
            argv.append("--sync")
        elif target.label in BUGS:
            argv += ["--bug", target.label]
        return Command(argv=argv, env={"MODEL_KEY": site.model_key}, ready_path="/healthz", health_path="/healthz")

    def effect_call(self, command: str) -> tuple[str, Mapping[str, Any]]:
        return "sh", {"script": command}

    async def invoke(self, ask: Ask, wire: Wire) -> None:
        thread = f"/threads/{ask.conversation.id}"
        if ask.op == "create":
            settings = {"folder": str(ask.conversation.workspace), "ask_first": ask.conversation.confirm}
            await wire.http(HttpRequest("POST", "/threads", settings))
        elif ask.op == "status":
            await wire.http(HttpRequest("GET", thread))
        elif ask.op == "history":
            page = f"{thread}/items?limit={ask.page_size}"
            answer = await wire.http(HttpRequest("GET", page))
            while answer.outcome == "ok" and (after := json.loads(answer.body)["next"]):
                answer = await wire.http(HttpRequest("GET", f"{page}&after={after}"), next_page=True)
        else:
            await wire.http(HttpRequest("POST", f"{thread}/{ROUTES[ask.op]}", {"text": ask.text}))

    def subscribe(self, subscription: Subscription) -> Stream:
        # The lab counts positions from 0, and the server from 1.
        cursor = {} if subscription.after is None else {"Last-Event-ID": str(subscription.after + 1)}
        return Stream(f"/threads/{subscription.conversation.id}/stream", cursor)

    def read_answer(self, op: Op, body: str) -> SeenAnswer:
        try:
            answer = json.loads(body)
            if op == "create":
                return SeenAnswer(conversation_id=answer["thread"])
            if op == "status":
                return SeenAnswer(status=STATUSES[answer["state"]])
            if op == "history":
                return SeenAnswer(events=[event_of(item) for item in answer["items"]], more=bool(answer["next"]))
        except (ValueError, LookupError, TypeError):
            pass
        return SeenAnswer()

    def read_frame(self, frame: RawFrame) -> SeenFrame:
        try:
            data = json.loads(frame.text)
            if frame.event == "item":
                return SeenFrame(kind="durable", event=event_of(data), position=int(frame.id) - 1)
            if frame.event == "token":
                return SeenFrame(kind="delta", text=data["text"])
            if frame.event == "hello":
                return SeenFrame(
                    kind="transient", event=SeenEvent(id="", kind="snapshot", text=STATUSES[data["state"]])
                )
            if frame.event == "state":
                return SeenFrame(kind="transient", event=SeenEvent(id="", kind="status", text=STATUSES[data["state"]]))
        except (ValueError, LookupError, TypeError):
            pass
        return SeenFrame(kind="other")


adapter = Tiny()
