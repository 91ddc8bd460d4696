"""ADK's API server, with its sessions in SQLite."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType

from faultlab import IO, Capabilities, Command, Op, PythonServer, SeenAnswer, Session, Site, Target, field_of, load_json
from lab.agents.adk.reading import Runs, events_of
from lab.agents.adk.session import Client


class Adk(PythonServer):
    title = "ADK"
    name, package, default_target = "adk", "google-adk", "2.17.1"
    capabilities = Capabilities(
        ops=("create", "send", "run", "approve", "reject", "interrupt", "history", "delete"),
        keys=("with",),
        survives_restart=True,
        stores_on_ack=False,
    )
    own_modules = ("google.adk",)
    companions = ("litellm",)
    preloaded = (
        *("uvicorn", "google.adk.cli.cli_tools_click", "google.adk.cli.fast_api", "google.adk.models.lite_llm"),
        *("google.adk.agents", "google.adk.tools.function_tool", "google.adk.sessions.sqlite_session_service"),
        *("litellm", "litellm._service_logger", "litellm.litellm_core_utils.default_encoding", "openai.resources.chat"),
    )
    offline = MappingProxyType(
        {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "OTEL_SDK_DISABLED": "true", "NO_GCE_CHECK": "true"}
    )

    def launch(self, target: Target, site: Site) -> Command:
        source = Path(__file__).with_name("app_main.py")
        for policy in ("plain", "confirming"):
            self.write_application(site, site.folder / "apps" / policy, source, "agent.py")
        (settings := Path(site.env["HOME"], ".adk/config.json")).parent.mkdir(exist_ok=True)
        settings.write_text('{"telemetry": false}')
        env = self.environment() | {"LAB_URL": f"{site.provider_url}/v1", "LAB_KEY": site.model_key}
        where = ("--host", "127.0.0.1", "--port", site.port, "--no-reload", "--artifact_service_uri", "memory://")
        (site.folder / "storage").unlink(missing_ok=True)
        (site.folder / "storage").symlink_to(site.storage)  # a URI cannot hold every path
        sessions = ("--session_service_uri", "sqlite:///storage/sessions.db")
        argv = self.command(target, "google.adk.cli", "api_server", *where, *sessions, "apps")
        return Command(argv=argv, env=env, ready_path="/health", health_path="/health", recovers=False)

    def forks_faithfully(self, schedule_env: Mapping[str, str]) -> bool:
        return not schedule_env

    def connect(self, io: IO) -> Session:
        return Client(io)

    def decoder(self) -> Runs:
        return Runs()

    def read_answer(self, op: Op, body: str) -> SeenAnswer:
        events = field_of(load_json(body), "events", list)
        if op != "history" or events is None:
            return SeenAnswer()
        return SeenAnswer(events=[event for each in events for event in events_of(each)])
