"""The OpenHands Agent Server as an adapter. Each method leads to the module that does the work."""

import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from lab.agents import extras
from lab.agents.incidents import Found
from lab.agents.openhands import (
    actors,
    api,
    building,
    clients,
    companions,
    configured,
    incidents,
    install,
    launch,
    patches,
    settings,
    skeletons,
    storage,
    tampering,
    views,
    wire,
)
from lab.agents.openhands.activity import Activity
from lab.agents.openhands.source import find_source
from lab.agents.openhands.target import DEFAULT_RELEASE, NAMESPACE, PACKAGES, PYTHON
from lab.agents.optional import EventFile, Lease, LeaseTerms, WarmStart
from lab.agents.protocol import Ask, Command, HttpRequest, Site, Stream, Subscription, Wire
from lab.agents.seen import RawFrame, SeenAnswer, SeenEvent, SeenFrame
from lab.agents.target import Installing, Target
from lab.history import facts
from lab.history.capabilities import Capabilities, StreamKind
from lab.history.configuration import Configuration
from lab.history.json_fields import load_json
from lab.history.kinds import OPS, FileKind, Op, SideActor
from lab.hosts.confining.surroundings import PROGRAMS
from lab.hosts.installing.npm import NODE_TOOLS
from lab.hosts.installing.python import check_python, installed_python
from lab.schedule.catalog import SHIPPED
from lab.schedule.model import Conversation, Schedule
from peers.provider.dialects import DIALECTS
from peers.provider.script import Prompt

_MOST_PAGES = 10_000


def _installer(how: Installing) -> install.Installer:
    return install.Installer(python=how.python, baseline=how.baseline, say=how.say)


class _Required:
    name = "openhands"
    data = SHIPPED
    default_target = DEFAULT_RELEASE
    capabilities = Capabilities(
        ops=OPS,
        streams=(StreamKind("session", "cursor", syncs=True), StreamKind("legacy", "ids")),
        own_stream="legacy",  # every release has it
        dialects=tuple(DIALECTS),
        keys=("secrets", "tools", "terminal", "mcp", "stuck_detection", "llm", "with", "max_steps"),
        model_config="conversation",
        send_while_running="join",
        consent_by=("approve", "run"),
        survives_restart=True,
        tool_blocks_calls=True,
        keeps_shell=True,
        harmless_tools=("finish", "think"),
    )

    def install(self, target: str, how: Installing) -> Target:
        return _installer(how).install(target)

    def launch(self, target: Target, site: Site) -> Command:
        return launch.command(target, site)

    def effect_call(self, command: str) -> tuple[str, Mapping[str, Any]]:
        return "terminal", {"command": command}

    async def invoke(self, ask: Ask, wire: Wire) -> None:
        if ask.op == "create":
            await wire.http(api.create(settings.create_body(ask.target, ask.conversation)))
            return
        answer = await wire.http(first := api.request(ask))
        asked: set[str] = set()
        while ask.op == "history" and answer.outcome == "ok" and len(asked) < _MOST_PAGES:
            following = api.next_page(first, answer.body)
            if following is None or following.path in asked:
                return
            asked.add(following.path)
            answer = await wire.http(following, next_page=True)

    def subscribe(self, subscription: Subscription) -> Stream:
        conversation_id = subscription.conversation.id
        if subscription.transport == "session":
            return Stream(api.session_socket(conversation_id, subscription.after))
        return Stream(api.legacy_socket(conversation_id, replay=subscription.replay, since=subscription.since))

    def read_answer(self, op: Op, body: str) -> SeenAnswer:
        return api.read_answer(op, body)

    def read_frame(self, frame: RawFrame) -> SeenFrame:
        return wire.read_frame(frame.text, frame.transport)


class _Optional:
    own_modules = (NAMESPACE,)

    def folder_name(self, conversation_id: str) -> str:
        return conversation_id.replace("-", "")

    def event_files(self, names: Iterable[str]) -> list[EventFile]:
        return storage.event_files(names)

    def read_stored(self, text: str) -> SeenEvent | None:
        return wire.read_event(load_json(text))

    def file_kind(self, name: str) -> FileKind | None:
        return storage.file_kind(name)

    def read_lease(self, folder: Path) -> Lease | None:
        return storage.read_lease(folder)

    def lease_terms(self, env: Mapping[str, str]) -> LeaseTerms:
        return launch.lease_terms(env)

    def lease_environment(self, seconds: float) -> dict[str, str]:
        return {launch.LEASE_VARIABLE: f"{seconds:g}"}

    def release_named(self, word: str) -> str | None:
        match = install.RELEASE.fullmatch(word)
        return match[1] if match else None

    def releases_between(self, low: str, high: str, how: Installing) -> list[str]:
        return _installer(how).releases(low, high)

    def warm_start(self, target: Target, env: Mapping[str, str]) -> WarmStart | None:
        return None if target.image else launch.warm_start(target, env)

    def forks_faithfully(self, schedule_env: Mapping[str, str]) -> bool:
        return launch.forks_faithfully(schedule_env)


class _Extras:
    namespace, server_package = NAMESPACE, launch.MODULE
    openapi_path, key_variable = api.OPENAPI_PATH, api.KEY_VARIABLE
    patches: Collection[str] = tuple(patches.PATCHES)
    tampers: Collection[str] = tuple(tampering.FRAME_TAMPERS)

    def released_client(
        self, word: str, target: Target, how: Installing, install: extras.Install
    ) -> extras.ClientProgram:
        transport, _, version = word.partition("@")
        if transport == "typescript":
            return clients.typescript_client(version, how.say)
        if word == extras.SDK_ALONE:
            return companions.sdk_alone(target, how.say)
        if version or target.image or target.held_to:  # an image or a candidate lends no client of its own
            return clients.python_client(install(version or how.baseline or DEFAULT_RELEASE))
        return clients.python_client(target)

    def client_version(self, transport: str, baseline: str) -> str:
        return clients.TYPESCRIPT_VERSION if transport == "typescript" else baseline

    def client_environment(self, installed_in: Target, env: Mapping[str, str]) -> dict[str, str]:
        return launch.environment(installed_in, env)

    def unknown_event(self, event_id: str) -> object:
        return clients.unknown_event(event_id)

    def filled_in(self, path: str, conversation_id: str) -> str:
        return api.filled_in(path, conversation_id)

    def unknown_settings(self, spec: Conversation, document: object) -> list[str]:
        return settings.unknown_settings(spec, document)

    def api_baseline(self, release: str, install: extras.Install) -> extras.ApiBaseline:
        return companions.api_baseline(release, install)

    def every_view(self, conversation_id: str, events: Sequence[SeenEvent]) -> Iterator[HttpRequest]:
        return views.every_view(conversation_id, events)

    def next_page(self, first: HttpRequest, body: str) -> HttpRequest | None:
        return api.next_page(first, body)

    def read_view(self, path: str, conversation: str | None, server: str) -> facts.View | None:
        return views.read_view(path, conversation, server)

    def add_to_view(self, view: facts.View, body: str, *, whole: bool) -> None:
        views.add_answer(view, body, whole=whole)

    def webhook_environment(self, url: str) -> dict[str, str]:
        return launch.webhook_environment(url)

    def webhook_queue(self, env: Mapping[str, str]) -> int:
        return launch.webhook_queue(env)

    def read_webhook(self, path: str, body: str) -> tuple[str, Sequence[SeenEvent] | None]:
        return api.read_webhook(path, body)

    def patched(self, target: Target, control: str, folder: Path) -> Target:
        return patches.patched(target, control, folder)

    @property
    def in_memory(self) -> Collection[str]:
        return patches.IN_MEMORY

    def planter(self, target: Target, control: str) -> list[str]:
        return patches.planter(target, control)

    def tamper(self, control: str, transport: str) -> extras.Tamper:
        return partial(tampering.Connection(transport).tamper, tampering.FRAME_TAMPERS[control])

    def find_conversations(self, paths: Sequence[Path]) -> Iterator[Found]:
        return incidents.find(paths)

    def skeleton(self, raw: dict[str, Any], label: Callable[[str], str]) -> dict[str, Any]:
        return skeletons.skeleton(raw, label)

    def projects_in(self, root: Path, label: str) -> tuple[Sequence[Path], Sequence[Path]]:
        source = find_source(root, label)
        return source.projects, source.others

    def build_candidate(
        self, label: str, projects: Sequence[Path], baseline: Target, scratch: Path, how: Installing, *, confined: bool
    ) -> extras.Built:
        builder = building.Builder(scratch, baseline, confined=confined, say=how.say)
        day = _installer(how).day_of(baseline.label if projects else label.removeprefix("v"))
        return building.build_candidate(builder, label, projects, day)


class OpenHands(_Required, _Optional, _Extras, extras.Refinements):
    has_state_model = knows_actors = True
    mask = "<secret-hidden>"
    ciphertext = "gAAAAA[A-Za-z0-9_-]{80,}"  # how every Fernet token begins
    core_files = (
        "agent_server/conversation_service.py",
        "agent_server/event_service.py",
        "agent_server/conversation_lease.py",
        "agent_server/*socket*.py",
        "sdk/conversation/impl/local_conversation.py",
        "sdk/conversation/event_store.py",
        "sdk/agent/agent.py",
    )
    main_packages = (*PACKAGES, "litellm")

    def classify(self, method: str, path: str, body: str | None) -> extras.Classified:
        return api.classify(method, path, body)

    def classify_socket(self, path: str) -> tuple[str, bool, int | None]:
        return api.read_socket_path(path)

    def read_error(self, body: str) -> tuple[str, str | None]:
        return api.error_in(body), api.error_cause(body)

    def event_in(self, value: object) -> SeenEvent | None:
        return wire.read_event(value)

    def delta_texts(self, text: str) -> dict[str, str]:
        return wire.delta_texts(text)

    def risk_in(self, arguments: str) -> str:
        return api.risk_in(arguments)

    def side_actor(self, prompt: Prompt) -> SideActor | None:
        return actors.side_actor(prompt)

    def default_answer(self, actor: SideActor) -> str:
        return actors.DEFAULT_ANSWERS[actor]

    def approves(self, answer: str) -> bool | None:
        return actors.approves(answer)

    def intent(self, tool: str, arguments: str) -> extras.Intent:
        return actors.intent(tool, arguments)

    def insert_call(self, spec: Conversation, path: Path, line: str) -> tuple[str, Mapping[str, Any]] | None:
        arguments = {"command": "insert", "path": str(path), "insert_line": 1, "new_str": line}
        return ("file_editor", arguments) if "file_editor" in spec.tools else None

    def subagent_log(self, name: str) -> str | None:
        return storage.subagent_log(name)

    def effective(self, spec: Conversation) -> Conversation:
        return configured.effective(spec)

    def configuration(self, target: Target, spec: Conversation) -> Configuration:
        return configured.configuration(target, spec)

    def caller_id(self, headers: Mapping[str, str]) -> str | None:
        return api.caller_id(headers)

    def timed_out(self, answer: str) -> bool:
        return api.bash_timed_out(answer)

    def patience(self, spec: Conversation) -> extras.Patience:
        return settings.patience(spec.llm)

    def keeps_secrets(self, environments: Iterable[Mapping[str, str]]) -> bool:
        return settings.keeps_secrets(environments)

    def needed_programs(self, schedule: Schedule) -> set[str]:
        return launch.needed_programs(schedule)

    def requirements(self, python: str | None) -> list[extras.Requirement]:
        found = check_python(python, PYTHON) if python else installed_python(PYTHON)
        fix = "`run` tries to fetch one with uv or micromamba; or install one, or give --python"
        needs = [extras.Requirement("python 3.12", str(found) if found else None, "installing a server", fix)]
        for name, blocks in PROGRAMS.items():
            needs.append(extras.Requirement(name, shutil.which(name), blocks, f"install your system's {name} package"))
        for name in NODE_TOOLS:
            fix = "install Node 18 or newer, with npm"
            needs.append(extras.Requirement(name, shutil.which(name), "transport: typescript", fix, required=False))
        return needs

    def installed_releases(self) -> list[str]:
        return install.installed_releases()

    def run_tracker(self) -> Activity:
        return Activity()
