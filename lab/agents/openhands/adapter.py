"""The OpenHands Agent Server as an adapter. Most methods are those of the module that does the work."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

import faultlab as fl
from faultlab import hosting, kinds, language, load_json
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
    settings,
    skeletons,
    storage,
    tampering,
    views,
    wire,
)
from lab.agents.openhands import patches as patching
from lab.agents.openhands.activity import Activity
from lab.agents.openhands.generators import walk
from lab.agents.openhands.generators.variations import VARIATIONS
from lab.agents.openhands.source import find_source
from lab.agents.openhands.target import DEFAULT_RELEASE, NAMESPACE, PACKAGES, PYTHON

_MOST_PAGES = 10_000


def _installer(how: fl.Installing) -> install.Installer:
    return install.Installer(python=how.python, baseline=how.baseline, say=how.say)


class OpenHands(fl.Adapter, fl.Actors, fl.Controls, fl.Project, fl.RawTraffic, fl.Settings):
    name, title = "openhands", "OpenHands"
    data = language.SHIPPED
    default_target = DEFAULT_RELEASE
    capabilities = fl.Capabilities(
        ops=tuple(op for op in kinds.OPS if op != "hangup"),
        streams=(fl.StreamKind("session", "cursor", syncs=True), fl.StreamKind("legacy", "ids")),
        own_stream="legacy",  # every release has it
        dialects=tuple(language.DIALECTS),
        keys=("secrets", "tools", "terminal", "mcp", "stuck_detection", "llm", "with", "max_steps"),
        model_config="conversation",
        send_while_running="join",
        consent_by=("approve", "run"),
        survives_restart=True,
        tool_blocks_calls=True,
        keeps_shell=True,
        harmless_tools=("finish", "think"),
        features=("actors", "hooks", "state-model"),
    )
    own_modules, namespace, server_package = (NAMESPACE,), NAMESPACE, launch.MODULE
    openapi_path, key_variable, final_tool = api.OPENAPI_PATH, api.KEY_VARIABLE, "finish"
    in_memory, patches, tampers = patching.IN_MEMORY, tuple(patching.PATCHES), tampering.TAMPERS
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

    read_answer = staticmethod(api.read_answer)
    event_files = staticmethod(storage.event_files)
    file_kind = staticmethod(storage.file_kind)
    read_lease = staticmethod(storage.read_lease)
    subagent_log = staticmethod(storage.subagent_log)
    lease_terms = staticmethod(launch.lease_terms)
    forks_faithfully = staticmethod(launch.forks_faithfully)
    client_environment = staticmethod(launch.environment)
    webhook_environment = staticmethod(launch.webhook_environment)
    webhook_queue = staticmethod(launch.webhook_queue)
    needed_programs = staticmethod(launch.needed_programs)
    launch = staticmethod(launch.command)
    unknown_event = staticmethod(clients.unknown_event)
    api_baseline = staticmethod(companions.api_baseline)
    filled_in = staticmethod(api.filled_in)
    next_page = staticmethod(api.next_page)
    read_webhook = staticmethod(api.read_webhook)
    classify = staticmethod(api.classify)
    classify_socket = staticmethod(api.read_socket_path)
    risk_in = staticmethod(api.risk_in)
    caller_id = staticmethod(api.caller_id)
    timed_out = staticmethod(api.bash_timed_out)
    every_view = staticmethod(views.every_view)
    read_view = staticmethod(views.read_view)
    add_to_view = staticmethod(views.add_answer)
    patched = staticmethod(patching.patched)
    planter = staticmethod(patching.planter)
    find_conversations = staticmethod(incidents.find)
    skeleton = staticmethod(skeletons.skeleton)
    event_in = staticmethod(wire.read_event)
    delta_texts = staticmethod(wire.delta_texts)
    side_actor = staticmethod(actors.side_actor)
    approves = staticmethod(actors.approves)
    intent = staticmethod(actors.intent)
    effective = staticmethod(configured.effective)
    configuration = staticmethod(configured.configuration)
    unknown_settings = staticmethod(settings.unknown_settings)
    keeps_secrets = staticmethod(settings.keeps_secrets)
    installed_releases = staticmethod(install.installed_releases)
    schedules = staticmethod(walk.schedules)

    def install(self, target: str, how: fl.Installing) -> fl.Target:
        return _installer(how).install(target)

    def effect_call(self, command: str) -> tuple[str, Mapping[str, Any]]:
        return "terminal", {"command": command}

    async def invoke(self, ask: fl.Ask, wire: fl.Wire) -> None:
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

    def subscribe(self, subscription: fl.Subscription) -> fl.Stream:
        conversation_id = subscription.conversation.id
        if subscription.transport == "session":
            return fl.Stream(api.session_socket(conversation_id, subscription.after))
        return fl.Stream(api.legacy_socket(conversation_id, replay=subscription.replay, since=subscription.since))

    def read_frame(self, frame: fl.RawFrame) -> fl.SeenFrame:
        return wire.read_frame(frame.text, frame.transport)

    def folder_name(self, conversation_id: str) -> str:
        return conversation_id.replace("-", "")

    def read_stored(self, text: str) -> fl.SeenEvent | None:
        return wire.read_event(load_json(text))

    def lease_environment(self, seconds: float) -> dict[str, str]:
        return {launch.LEASE_VARIABLE: f"{seconds:g}"}

    def release_named(self, word: str) -> str | None:
        match = install.RELEASE.fullmatch(word)
        return match[1] if match else None

    def releases_between(self, low: str, high: str, how: fl.Installing) -> list[str]:
        return _installer(how).releases(low, high)

    def warm_start(self, target: fl.Target, env: Mapping[str, str]) -> fl.WarmStart | None:
        return None if target.image else launch.warm_start(target, env)

    def released_client(
        self, word: str, target: fl.Target, how: fl.Installing, install: fl.Install
    ) -> fl.ClientProgram:
        transport, _, version = word.partition("@")
        if transport == "typescript":
            return clients.typescript_client(version, how.say)
        if word == fl.SDK_ALONE:
            return companions.sdk_alone(target, how.say)
        if version or target.image or target.held_to:  # an image or a candidate lends no client of its own
            return clients.python_client(install(version or how.baseline or DEFAULT_RELEASE))
        return clients.python_client(target)

    def client_version(self, transport: str, baseline: str) -> str:
        return clients.TYPESCRIPT_VERSION if transport == "typescript" else baseline

    def projects_in(self, root: Path, label: str) -> tuple[Sequence[Path], Sequence[Path]]:
        source = find_source(root, label)
        return source.projects, source.others

    def build_candidate(
        self,
        label: str,
        projects: Sequence[Path],
        baseline: fl.Target,
        scratch: Path,
        how: fl.Installing,
        *,
        confined: bool,
    ) -> fl.Built:
        builder = building.Builder(scratch, baseline, confined=confined, say=how.say)
        day = _installer(how).day_of(baseline.label if projects else label.removeprefix("v"))
        return building.build_candidate(builder, label, projects, day)

    def read_error(self, body: str) -> tuple[str, str | None]:
        return api.error_in(body), api.error_cause(body)

    def read_listing(self, route: str, body: str) -> fl.facts.Listing | None:
        return views.read_listing(route, body)

    def default_answer(self, actor: kinds.SideActor) -> str:
        return actors.DEFAULT_ANSWERS[actor]

    def insert_call(self, spec: language.Conversation, path: Path, line: str) -> tuple[str, Mapping[str, Any]] | None:
        arguments = {"command": "insert", "path": str(path), "insert_line": 1, "new_str": line}
        return ("file_editor", arguments) if "file_editor" in spec.tools else None

    def patience(self, spec: language.Conversation) -> fl.Patience:
        return settings.patience(spec.llm)

    def requirements(self, python: str | None) -> list[fl.Requirement]:
        found = hosting.check_python(python, PYTHON) if python else hosting.installed_python(PYTHON)
        fix = "`run` tries to fetch one with uv or micromamba; or install one, or give --python"
        needs = [fl.Requirement("python 3.12", str(found) if found else None, "installing a server", fix)]
        for name, blocks in hosting.PROGRAMS.items():
            needs.append(fl.Requirement(name, shutil.which(name), blocks, f"install your system's {name} package"))
        for name in hosting.NODE_TOOLS:
            fix = "install Node 18 or newer, with npm"
            needs.append(fl.Requirement(name, shutil.which(name), "transport: typescript", fix, required=False))
        return needs

    def run_tracker(self) -> Activity:
        return Activity()

    def variations(self) -> Sequence[Callable[[language.Draft, Random], None]]:
        return VARIATIONS
