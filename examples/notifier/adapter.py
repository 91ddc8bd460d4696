"""faultlab's adapter for server.py, which has no shell, no create route, no stream of statuses and no event log."""

import sys
from collections.abc import Sequence
from pathlib import Path

import faultlab as fl

HERE = Path(__file__).parent


class Chat(fl.Session):
    async def perform(self, ask: fl.Ask, wire: fl.Wire) -> None:
        body = {"thread": ask.conversation.id, "message": ask.text, "max_steps": ask.conversation.spec.max_steps}
        await wire.stream(fl.HttpRequest("POST", "/chat", body, also_busy=(409,)))


class Events(fl.StreamedRuns):
    def read_line(self, raw: fl.Raw) -> str | None:
        return fl.field_of(fl.load_json(raw.text.removeprefix("data:")), "error", str)


class Notifier(fl.Agent, fl.Controls):
    name, data, default_target = "notifier", HERE, "local"
    capabilities = fl.Capabilities(
        ops=("send",), keys=("max_steps",), send_while_running="reject", survives_restart=True
    )
    patches = ("call-twice", "one-step-more")  # for controls.yaml

    def install(self, target: str, how: fl.Installing) -> fl.Target:
        return fl.Target(label=target, code=str(HERE))

    def launch(self, target: fl.Target, site: fl.Site) -> fl.Command:
        env = {"OPENAI_BASE_URL": f"{site.provider_url}/v1", "OPENAI_API_KEY": site.model_key}
        return fl.Command(argv=[sys.executable, f"{target.code}/server.py", str(site.port), str(site.storage)], env=env)

    def tool_call(self, effect: fl.Effect, offered: Sequence[str]) -> fl.Call:
        return "call_webhook", {"url": effect.url}

    def connect(self, io: fl.IO) -> fl.Session:
        return Chat(io)

    def decoder(self) -> fl.Decoder:
        return Events()

    def patched(self, target: fl.Target, control: str, folder: Path) -> fl.Target:
        sound, broken = {
            "call-twice": ('in reply["tool_calls"]:', 'in reply["tool_calls"] * 2:'),
            "one-step-more": ("range(max_steps)", "range(max_steps + 1)"),
        }[control]
        folder.mkdir(parents=True)
        (folder / "server.py").write_text((HERE / "server.py").read_text().replace(sound, broken))
        return fl.Target(label=target.label, code=str(folder))


adapter = Notifier()
