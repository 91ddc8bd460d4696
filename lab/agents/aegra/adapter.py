"""Aegra on a private PostgreSQL. `--target` is a release in worker mode, with Redis; `RELEASE+local` does without."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType

from msgspec import structs

import faultlab as fl
from faultlab import field_of, hosting, load_json
from lab.agents.aegra.reading import Polls, events_of
from lab.agents.aegra.session import Client

_LOCAL, _MODE = "+local", "REDIS_BROKER_ENABLED"
# Short enough that a dead worker's run is taken up in seconds. A lease must outlast two heartbeats.
_TIMERS = {
    "LEASE_DURATION_SECONDS": "5",
    "HEARTBEAT_INTERVAL_SECONDS": "2",
    "REAPER_INTERVAL_SECONDS": "1",
    "STUCK_PENDING_THRESHOLD_SECONDS": "5",
    "WORKER_DRAIN_TIMEOUT": "1",
}
_GRAPHS = {"dependencies": ["."], "graphs": {name: f"./graph.py:{name}" for name in ("plain", "confirming")}}


def _repeat_resumed(times: int) -> fl.Tamper:
    """Pass on the first piece of text of a resumed stream so many times. Only a new stream has `metadata`."""
    events: list[str] = []

    def tamper(text: str) -> list[str] | None:
        events.extend(found := re.findall(r"(?m)^event: ?(metadata|messages)\r?$", text))
        return [text] * times if found == events == ["messages"] else None

    return tamper


class Aegra(fl.PythonServer, fl.Controls):
    title = "Aegra"
    name, package, default_target = "aegra", "aegra-api", "0.11.0"
    capabilities = fl.Capabilities(
        streams=(fl.StreamKind("sse", resumes_by="last-id"),),
        ops=("create", "send", "approve", "reject", "interrupt", "history", "delete"),
        keys=("with",),
        survives_restart=True,
        stores_on_ack=False,
    )
    tampers = MappingProxyType(
        {"skip-on-resume": lambda _: _repeat_resumed(0), "stutter-on-resume": lambda _: _repeat_resumed(2)}
    )
    own_modules = ("aegra_api",)
    companions = ("langchain", "langchain-openai", "opentelemetry-instrumentation>=0.50b0")  # older ones do not import
    preloaded = (
        *("uvicorn", "fastapi", "sqlalchemy.ext.asyncio", "sqlalchemy.dialects.postgresql", "alembic.command"),
        *("asyncpg", "redis.asyncio", "structlog", "pydantic_settings", "langgraph_sdk", "langchain.agents.middleware"),
        *(
            "langgraph.checkpoint.postgres.aio",
            "langgraph.store.postgres.aio",
            "langchain_openai",
            "openai.resources.chat",
        ),
        *("opentelemetry.sdk.trace", "opentelemetry.exporter.otlp.proto.http.trace_exporter"),
        "openinference.instrumentation.langchain",
    )
    offline = MappingProxyType(
        {"AUTH_TYPE": "noop", "OTEL_TARGETS": "", "CRON_ENABLED": "false", "LANGSMITH_TRACING": "false"}
    )

    def install(self, target: str, how: fl.Installing) -> fl.Target:
        installed = super().install(target.removesuffix(_LOCAL), how)
        return structs.replace(installed, label=installed.label + _LOCAL) if target.endswith(_LOCAL) else installed

    def databases(self, target: fl.Target, schedule_env: Mapping[str, str]) -> list[str]:
        usual = "false" if target.label.endswith(_LOCAL) else "true"
        has_workers = schedule_env.get(_MODE, usual).lower() in ("true", "1", "yes", "on")
        return ["postgres", "redis"] if has_workers else ["postgres"]

    def launch(self, target: fl.Target, site: fl.Site) -> fl.Command:
        self.write_application(site, site.folder, Path(__file__).with_name("app_main.py"), "graph.py")
        (site.folder / "aegra.json").write_text(json.dumps(_GRAPHS))
        has_workers = "redis" in self.databases(target, site.schedule_env)
        env = self.environment() | _TIMERS | {"AEGRA_CONFIG": "aegra.json", _MODE: str(has_workers).lower()}
        env |= {"LAB_URL": f"{site.provider_url}/v1", "LAB_KEY": site.model_key, **site.schedule_env}
        env["DATABASE_URL"] = f"postgresql://postgres@127.0.0.1:{site.databases['postgres']}/postgres"
        if has_workers:
            env["REDIS_URL"] = f"redis://127.0.0.1:{site.databases['redis']}/0"
        argv = self.command(target, "uvicorn", "aegra_api.main:app", "--host", "127.0.0.1", "--port", site.port)
        return fl.Command(argv=argv, env=env, ready_path="/health", health_path="/live", recovers=has_workers)

    def forks_faithfully(self, schedule_env: Mapping[str, str]) -> bool:
        return schedule_env.keys() <= {_MODE, *_TIMERS}

    def connect(self, io: fl.IO) -> fl.Session:
        return Client(io)

    def decoder(self) -> Polls:
        return Polls()

    def subscribe(self, subscription: fl.Subscription) -> fl.Stream:
        """Return the stream of the latest run."""
        conversation, last = subscription.conversation, subscription.last_id
        if not (run := conversation.notes.get("run")):
            raise fl.Blocked("a stream of this server belongs to a run, so `connect` must come after a `send`")
        cursor = {"Last-Event-ID": last} if last and last.startswith(run) else {}
        return fl.Stream(f"/threads/{conversation.id}/runs/{run}/stream", cursor)

    def read_frame(self, frame: fl.RawFrame) -> fl.SeenFrame:
        data = load_json(frame.text)
        message = data[0] if frame.event == "messages" and isinstance(data, list) and data else None
        if field_of(message, "type", str) == "AIMessageChunk" and (text := field_of(message, "content", str)):
            return fl.SeenFrame(kind="delta", text=text, item=field_of(message, "id", str))
        return fl.SeenFrame(kind="error" if frame.event == "error" else "other")

    def read_answer(self, op: fl.Op, body: str) -> fl.SeenAnswer:
        values = field_of(load_json(body), "values", dict)
        if op != "history" or values is None:
            return fl.SeenAnswer()
        messages = field_of(values, "messages", list) or ()
        return fl.SeenAnswer(events=[event for each in messages for event in events_of(each)])

    def requirements(self, python: str | None) -> list[fl.Requirement]:
        needs = super().requirements(python)
        for name, each in hosting.DATABASES.items():
            blocks = "every run" if name == "postgres" else "worker mode"
            needs.append(fl.Requirement(each.program, each.find(), blocks, each.how_to_get))
        return needs
