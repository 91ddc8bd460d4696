"""The means by which a scripted call causes its effect: the terminal, the lab's MCP server, or a file."""

import json
import secrets
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from lab.agents.optional.surface import FileEditor
from lab.agents.protocol import Agent, Call, Effect, Shell
from lab.conductor.model import edits
from lab.errors import Blocked
from lab.history.json_fields import field_of
from lab.hosts.confining.files import write_beneath
from lab.hosts.layout import ROOT
from lab.schedule import model
from peers.mcp.records import EFFECT_TOOL
from peers.provider.script import ToolCall
from witnesses.effects import EffectSink
from witnesses.records import EffectIssued
from witnesses.workspace import WorkspaceWitness


@dataclass(frozen=True, kw_only=True)
class Scene:
    """Who makes a call."""

    conversation: str
    spec: model.Conversation
    workspace: Path
    call_id: str
    tools: Sequence[str]  # those that the model was offered
    definitions: object = None  # their JSON


@dataclass(frozen=True)
class EffectCalls:
    adapter: Agent
    sink: EffectSink
    workspaces: WorkspaceWitness | None = None  # `serve` has none

    def call(self, use: model.ToolUse, scene: Scene) -> Call:
        """Return the tool, and its arguments, with which the model causes an effect."""
        if use.via == "file":
            return self._write(use, scene)
        has_shell = isinstance(self.adapter, Shell)
        via = use.via or ("terminal" if has_shell else "service" if self.adapter.service else "tool")
        command = self.sink.issue(
            use.effect or "",
            conversation=scene.conversation,
            call_id=scene.call_id,
            secret=use.secret,
            hold_before=use.hold_before,
            hold_after=use.hold,
            via=via,
            fails=use.fails,
            again=use.again,
            answer=use.answer,
        )
        if via == "service":
            effect = Effect(number=int(command), tools=scene.definitions, confirm=scene.spec.confirm == "always")
            return self.adapter.tool_call(effect, scene.tools)
        if use.via == "mcp":  # an agent may put its server's name before a tool's
            return next((tool for tool in scene.tools if tool.endswith(EFFECT_TOOL)), EFFECT_TOOL), {"effect": command}
        url = next(word for word in command.split() if "/effect/" in word)
        return self.cause(scene, url=url, command=command if has_shell else "")

    def cause(self, scene: Scene, *, command: str, url: str = "") -> Call:
        effect = Effect(url=url, command=command, confirm=scene.spec.confirm == "always")
        return self.adapter.tool_call(effect, scene.tools)

    def watch_edits(self, calls: Sequence[tuple[model.ToolUse, ToolCall]], conversation: str, workspace: Path) -> None:
        """Watch the files that the calls of one answer name, in the place of those of the answer before."""
        if not self.workspaces:
            return
        self.workspaces.forget_edits(workspace)
        for use, call in calls:
            if use.effect or "/effect/" in call.arguments:  # it has a witness of its own
                continue
            if use.shell:
                found = edits.in_command(use.shell.replace("${workspace}", str(workspace)), workspace)
            else:
                found = edits.in_arguments(json.loads(call.arguments), workspace)
            alone = len(calls) == 1 and not use.shell
            self.workspaces.watch_edit(workspace, *found, conversation=conversation, call_id=call.id, alone=alone)

    def repeat(self, call_id: str, new_id: str) -> None:
        self.sink.repeat(call_id, new_id)
        if self.workspaces:
            self.workspaces.repeat(call_id, new_id)

    def succeeded(self, call_id: str) -> bool:
        return any(witness.succeeded(call_id) for witness in (self.sink, self.workspaces) if witness)

    def _write(self, use: model.ToolUse, scene: Scene) -> Call:
        """Return a call that adds to a file: by the agent's editor if it has one and is to succeed, or by shell."""
        assert self.workspaces and use.effect
        token, path = secrets.token_hex(8), scene.workspace / "effects" / f"{use.effect}.txt"
        if not path.exists():
            write_beneath(scene.workspace.parent, path, b"Each line below is one effect.\n")
        line = f"/effect/{token}"
        edit = None
        if isinstance(self.adapter, FileEditor) and not use.fails:
            edit = self.adapter.insert_call(scene.spec, path, line)
        if edit and edit[0] not in scene.tools:
            edit = None
        command = line if edit else f"echo {line} >> {shlex.quote(str(path))}" + (" && false" if use.fails else "")
        issued = EffectIssued(token, use.effect, command, scene.conversation, scene.call_id, embedded=False, via="file")
        self.workspaces.watch(path, structs.replace(issued, fails=use.fails, again=use.again))
        return edit or self.cause(scene, command=command)


def with_mcp_on_stdio(name: str, spec: model.Conversation, port: int, *, in_image: bool) -> model.Conversation:
    """Have a conversation start the lab's MCP server as a process, unless it names that server by its URL."""
    if spec.names_the_mcp_server:
        return spec
    if in_image:
        raise Blocked('an image cannot start the lab\'s MCP server on stdio; give it `mcp: {lab: {url: "${mcp}"}}`')
    ours: Any = {"command": sys.executable, "args": ["-ISB", str(ROOT / "peers/mcp/stdio_main.py"), str(port), name]}
    theirs: Any = field_of(dict(spec.mcp), "mcpServers", dict) or spec.mcp
    return replace(spec, mcp={**theirs, "faultlab": ours})
