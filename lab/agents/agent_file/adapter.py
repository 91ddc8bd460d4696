"""The adapter that an agent file describes."""

import hashlib
import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

from lab.agents.agent_file.arguments import make_arguments, schema_of
from lab.agents.agent_file.grammar import read_description
from lab.agents.agent_file.model import TURNS
from lab.agents.agent_file.placeholders import fill, fill_text, names_in
from lab.agents.agent_file.protocols.session import ProtocolSession
from lab.agents.agent_file.python import find_python, python_words
from lab.agents.agent_file.reading import Turns
from lab.agents.agent_file.session import Operations
from lab.agents.agent_file.site import PROVIDER_VARIABLES, Place, program_named, search_path
from lab.agents.decoder import Decoder
from lab.agents.optional.details import Actors, Project
from lab.agents.optional.packaging import WarmStart
from lab.agents.protocol import Agent, Call, Command, Effect
from lab.agents.session import IO, Session
from lab.agents.target import Installing, Site, Target
from lab.errors import Blocked, InputError
from lab.history.capabilities import Capabilities, Extra
from lab.history.kinds import Op, SideActor
from lab.hosts.confining.surroundings import PROXY_VARIABLES, TRUST_VARIABLES
from lab.plugins import DEFAULT_ADAPTER, NO_ADAPTER
from peers.provider.dialects import DIALECTS
from peers.provider.script import Prompt
from witnesses.service import Service

_HERE = Path(__file__).parent
_FORKS_FROM = (3, 11)


class AgentFile(Agent, Actors, Project):
    default_target = "local"
    suite = ("portable",)

    def __init__(self, path: Path) -> None:
        description = self.description = read_description(path)
        self.name = f"{path.stem}-file" if path.stem in (DEFAULT_ADAPTER, NO_ADAPTER) else path.stem
        self.data = path.parent
        self.allow = description.allow
        self.writable = [str(path.parent / os.path.expanduser(each)) for each in description.writable]
        if missing := [each for each in self.writable if not os.path.exists(each)]:
            raise InputError(f"{path}: `writable` names {missing[0]}, and there is no such folder")
        features: tuple[Extra, ...] = ("answers", "slow-disk")
        features += ("named-approvals",) if self._approvals_name_a_call() else ()
        features += ("client-history", cast(Extra, description.protocol)) if description.protocol else ("own-history",)
        self.capabilities = Capabilities(
            ops=(*description.operations, "hangup"),
            dialects=tuple(DIALECTS),
            survives_restart=True,
            tool_blocks_calls=True,
            stores_on_ack=False,
            features=features,
        )
        if description.tool:
            spec = description.service
            self.service = Service(lambda number: fill(spec.reply, {"n": number}), spec.hosts, spec.idempotency)

    def _approvals_name_a_call(self) -> bool:
        """Return whether `approve` uses a value that a turn's answer gave, and that is not just the conversation's."""
        operations = self.description.operations
        kept = {name for op in TURNS if op in operations for name in operations[op].keep}
        kept -= set(names_in(operations["send"].templates))
        return "approve" in operations and not kept.isdisjoint(names_in(operations["approve"].templates))

    def install(self, target: str, how: Installing) -> Target:
        if target != self.default_target:
            raise InputError(f"--target {target[:80]!r}: an agent file tests the code beside it, and takes no target")
        description = self.description
        python, version = find_python(how.python, description.folder)
        commands = [description.start, *(each.run for each in description.operations.values())]
        if not python and (description.functions or any(each[:1] in (("python",), ("python3",)) for each in commands)):
            raise Blocked("the agent needs a Python, and there is no .venv and none on PATH; name it with --python")
        # A fork server is kept for as long as its target stays equal.
        variables = hashlib.sha256(repr(description.env).encode()).hexdigest()[:12]
        return Target(label=target, python=python, packages={"python": version, "variables": variables})

    def launch(self, target: Target, site: Site) -> Command:
        description, place = self.description, Place(self.description, site)
        site.storage.mkdir(exist_ok=True)
        env = {"PATH": search_path(description, target.python)} | place.provider_variables()
        env |= place.own_variables(place.values) | ({"FAULTLAB_IMPORT_LOG": site.import_log} if site.import_log else {})
        if description.start:
            argv = place.command(description.start, place.values, target.python)
            if (site.forked or site.import_log) and (words := python_words(argv, target.python)):
                argv = [target.python, str(_HERE / "python_main.py"), *words]
        else:
            is_own = description.functions or site.forked
            python = [target.python] if is_own else [os.path.realpath(sys.executable), "-IS"]
            argv = [
                *python,
                str(_HERE / "turns_main.py"),
                str(site.port),
                str(int(site.forked)),
                *description.functions,
            ]
        return Command(
            argv=argv,
            env=env,
            ready_path=description.ready,
            cwd=description.folder,
            group=True,
            recovery_s=description.recovery_s,
        )

    def connect(self, io: IO) -> Session:
        return (ProtocolSession if self.description.protocol else Operations)(io, self.description)

    def decoder(self) -> Decoder:
        return Turns(self.description)

    def tool_call(self, effect: Effect, offered: Sequence[str]) -> Call:
        tool = (effect.confirm and self.description.tool_with_approval) or self.description.tool
        assert tool
        if tool.name not in offered:
            others = f"it offers {', '.join(offered)}" if offered else "it offers none"
            raise Blocked(f"the agent offers the model no tool {tool.name!r}: {others}")
        if tool.arguments is not None:
            return tool.name, fill(tool.arguments, {"n": effect.number})
        try:
            return tool.name, make_arguments(schema_of(tool.name, effect.tools), effect.number)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, re.error) as error:
            raise Blocked(f"no arguments can be made from the schema of {tool.name!r} ({error}); give them") from None

    def side_actor(self, prompt: Prompt) -> SideActor | None:
        """Take a request with no tools and no earlier turn, from an agent that has tools, for a title or the like."""
        is_bare = not prompt.tools and all(each.role in ("system", "user") for each in prompt.messages)
        return "question" if self.description.tool and is_bare and not prompt.unreadable else None

    def lacks(self, target: Target, *, asked: bool) -> dict[Op, str]:
        """Return why a target lacks each operation that it does. `asked`: in its first turn, it asked for approval."""
        if self.description.protocol and not (asked or self.description.tool_with_approval):
            return {"approve": "it needs a tool that asks for approval; name one as `tool_with_approval`"}
        return {}

    def why_no_forks(self, target: Target) -> str | None:
        """Return why its starts cannot be forks, as far as the file shows."""
        description = self.description
        commands = filter(None, [description.start, *(each.run for each in description.operations.values())])
        argvs = [[program_named(first, description, target.python), *rest] for first, *rest in commands]
        if not (description.functions or any(python_words(argv, target.python) for argv in argvs)):
            return "its command is not `python SCRIPT`, `python -m MODULE` or a program of its Python's environment"
        if tuple(map(int, target.packages["python"].split("."))) < _FORKS_FROM:
            return f"its Python is {target.packages['python']}, and a fork takes 3.11"
        return None

    def warm_start(self, target: Target, env: Mapping[str, str]) -> WarmStart:
        own = self.description.env
        fixed = {name: fill_text(value, {}) for name, value in own.items() if not list(names_in(value))}
        fixed = {name: value for name, value in fixed.items() if not any(each in value for each in self.allow)}
        varying = [*(own.keys() - fixed.keys()), *PROVIDER_VARIABLES, *PROXY_VARIABLES]
        varying += TRUST_VARIABLES if self.description.service.hosts else ()
        env = {name: value for name, value in {**env, **fixed}.items() if name not in (*varying, "PYTHONPATH")}
        env |= {"PATH": search_path(self.description, target.python), "FAULTLAB_VARYING": " ".join(varying)}
        return WarmStart(target.python, _HERE / "preload_main.py", env)

    def forks_faithfully(self, schedule_env: Mapping[str, str]) -> bool:
        return not schedule_env
