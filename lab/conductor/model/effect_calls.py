"""The means by which a scripted call causes its effect: the terminal, the lab's MCP server, or a file."""

import json
import secrets
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from lab.agents.extras import refinements
from lab.agents.protocol import Adapter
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


@dataclass(frozen=True)
class EffectCalls:
    adapter: Adapter
    sink: EffectSink
    workspaces: WorkspaceWitness | None = None  # `serve` has none

    def call(self, use: model.ToolUse, scene: Scene) -> tuple[str, Mapping[str, Any]]:
        """The tool and its arguments."""
        if use.via == "file":
            return self._write(use, scene)
        command = self.sink.issue(
            use.effect or "",
            conversation=scene.conversation,
            call_id=scene.call_id,
            secret=use.secret,
            hold_before=use.hold_before,
            hold_after=use.hold,
            via=use.via or "terminal",
            fails=use.fails,
            again=use.again,
        )
        if use.via == "mcp":  # an agent may put its server's name before a tool's
            return next((tool for tool in scene.tools if tool.endswith(EFFECT_TOOL)), EFFECT_TOOL), {"effect": command}
        return self.shell(command, scene)

    def shell(self, command: str, scene: Scene) -> tuple[str, Mapping[str, Any]]:
        own = refinements(self.adapter).shell_call(command, scene.tools, confirm=scene.spec.confirm == "always")
        return own or self.adapter.effect_call(command)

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

    def _write(self, use: model.ToolUse, scene: Scene) -> tuple[str, Mapping[str, Any]]:
        """With the agent's own editor if it has one and the call is to succeed, or else with the shell."""
        assert self.workspaces and use.effect
        token, path = secrets.token_hex(8), scene.workspace / "effects" / f"{use.effect}.txt"
        if not path.exists():
            write_beneath(scene.workspace.parent, path, b"Each line below is one effect.\n")
        line = f"/effect/{token}"
        edit = None if use.fails else refinements(self.adapter).insert_call(scene.spec, path, line)
        if edit and edit[0] not in scene.tools:
            edit = None
        command = line if edit else f"echo {line} >> {shlex.quote(str(path))}" + (" && false" if use.fails else "")
        issued = EffectIssued(token, use.effect, command, scene.conversation, scene.call_id, embedded=False, via="file")
        self.workspaces.watch(path, structs.replace(issued, fails=use.fails, again=use.again))
        return edit or self.shell(command, scene)


def with_mcp_on_stdio(name: str, spec: model.Conversation, port: int, *, in_image: bool) -> model.Conversation:
    """A conversation that does not name the lab's MCP server by its URL starts it as a process."""
    if spec.names_the_mcp_server:
        return spec
    if in_image:
        raise Blocked('an image cannot start the lab\'s MCP server on stdio; give it `mcp: {lab: {url: "${mcp}"}}`')
    ours: Any = {"command": sys.executable, "args": ["-ISB", str(ROOT / "peers/mcp/stdio_main.py"), str(port), name]}
    theirs: Any = field_of(dict(spec.mcp), "mcpServers", dict) or spec.mcp
    return replace(spec, mcp={**theirs, "faultlab": ours})
