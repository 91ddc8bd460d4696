"""An adapter that declares a step limit, MCP, hooks and controls, on public names alone."""

import sys
from dataclasses import dataclass
from pathlib import Path

import faultlab as fl

HERE = Path(__file__).parent
KINDS = {"user": "user_message", "assistant": "agent_message", "call": "action", "result": "observation"}
KINDS |= {"failed": "tool_error", "denied": "rejection", "limit": "error"}
BUGS = {
    "ignore-guard": ("        if denied:", "        if False:"),
    "keep-first-tools": (
        "= (await server.list_tools()).tools",
        '= chat.setdefault("first", (await server.list_tools()).tools)',
    ),
    "one-step-more": ('range(chat["steps"])', 'range(chat["steps"] + 1)'),
}


@dataclass(frozen=True, kw_only=True)
class Event(fl.SeenEvent):
    raw: dict

    def report(self):
        if self.raw["kind"] != "guard":
            return None
        return fl.facts.Hook(
            seq=0, moment="action", denied=self.raw["denied"], tool=self.tool, action_id=self.raw["action"]
        )


class Calls(fl.Session):
    async def perform(self, ask, wire):
        path, spec = f"/chats/{ask.conversation.id}", ask.conversation.spec
        if ask.op == "create":
            settings = {
                "mcp": spec.mcp["desk"]["url"],
                "steps": spec.max_steps or 25,
                "guard": spec.settings.get("guard"),
            }
            await wire.http(fl.HttpRequest("PUT", path, settings))
        elif ask.op == "history":
            await wire.http(fl.HttpRequest("GET", path))
        else:
            await wire.stream(fl.HttpRequest("POST", path, {"text": ask.text}), wait=False)


class Answers(fl.StreamedRuns):
    def read_line(self, raw):
        return fl.field_of(fl.load_json(raw.text), "error", str)


class Desk(fl.Agent, fl.Controls, fl.Settings):
    name, data, default_target, patches = "desk", HERE, "local", tuple(BUGS)
    capabilities = fl.Capabilities(
        ops=("create", "send", "history"), keys=("max_steps", "mcp", "with"), features=("hooks",), stores_on_ack=False
    )

    def install(self, target, how):
        return fl.Target(label=target, code=str(HERE))

    def launch(self, target, site):
        env = {"OPENAI_BASE_URL": f"{site.provider_url}/v1", "OPENAI_API_KEY": site.model_key}
        return fl.Command(argv=[sys.executable, f"{target.code}/server.py", str(site.port)], env=env)

    def tool_call(self, effect, offered):
        raise fl.Blocked("its tools are all an MCP server's, so a call needs `via: mcp`")

    def connect(self, io):
        return Calls(io)

    def decoder(self):
        return Answers()

    def configuration(self, target, spec):
        hooks = ["action"] if "guard" in spec.settings else []
        return fl.Configuration(max_steps=spec.max_steps, hooks=hooks, guarded_tools=[".*"])

    def read_answer(self, op, body):
        if not isinstance(log := fl.load_json(body), list):
            return fl.SeenAnswer()
        return fl.SeenAnswer(events=[event_of(each) for each in log if fl.field_of(each, "id", str)])

    def patched(self, target, control, folder):
        folder.mkdir(parents=True)
        (folder / "server.py").write_text((HERE / "server.py").read_text().replace(*BUGS[control]))
        return fl.Target(label=target.label, code=str(folder))


def event_of(raw):
    kind, note = KINDS.get(raw["kind"], "other"), "limit" if raw["kind"] == "limit" else None
    return Event(
        id=raw["id"], kind=kind, text=raw["text"], tool=raw.get("tool"), call_id=raw.get("call"), note=note, raw=raw
    )


adapter = Desk()
