"""Installs what runs need, once: targets, released clients and OpenAPI documents."""

from collections.abc import Iterable
from difflib import get_close_matches

from packaging.version import Version

from lab.agents.code import Code, code_of
from lab.agents.optional.surface import SDK_ALONE, ApiBaseline, ClientProgram, ReleasedClients, Surface
from lab.agents.protocol import Agent
from lab.agents.target import Installing, Target
from lab.errors import Blocked, InputError
from lab.schedule.model import Schedule
from lab.schedule.steps import CompareApi, Connect, Standalone


class Supplies:
    def __init__(self, adapter: Agent, how: Installing) -> None:
        self._adapter, self.how = adapter, how
        self.targets: dict[str, Target] = {}  # by what `--target` says
        self._code: dict[str, Code] = {}
        self._clients: dict[tuple[str, str], ClientProgram] = {}

    def install(self, spec: str) -> Target:
        if spec not in self.targets:
            target = self._adapter.install(spec, self.how)
            if not isinstance(target, Target):
                raise Blocked(f"the adapter {self._adapter.name!r} must return a Target from `install`")
            self.targets[spec] = target
        return self.targets[spec]

    def code(self, spec: str) -> Code:
        if spec not in self._code:
            self._code[spec] = code_of(self._adapter, self.install(spec))
        return self._code[spec]

    def missing_function(self, schedule: Schedule, specs: Iterable[str]) -> str | None:
        """Return why a code point can never be reached on these targets."""
        if not schedule.code_points:
            return None
        try:
            names = {function.name for spec in specs for function in self.code(spec).functions}
        except Blocked as error:
            return str(error)
        for _, point in schedule.code_points:
            if point.function not in names:
                ending = [name for name in sorted(names) if name.endswith("." + point.function.rpartition(".")[2])]
                nearest = dict.fromkeys([*get_close_matches(point.function, names, n=3, cutoff=0.3), *ending[:3]])
                return f"the target has no function {point.function!r}; the nearest are {', '.join(nearest) or 'none'}"
        return None

    def adopt(self, target: Target, sdk: ClientProgram) -> None:
        """Add a target that was installed in some other way, with its SDK alone."""
        self.targets[target.label], self._clients[SDK_ALONE, target.label] = target, sdk

    def clients(self, schedule: Schedule, spec: str) -> dict[str, ClientProgram]:
        if not isinstance(self._adapter, ReleasedClients):
            return {}
        names = {step.client for step in schedule.all_steps() if isinstance(step, Connect) and step.client}
        if schedule.has(Standalone):
            names.add(SDK_ALONE)
        return {name: self._client(self._adapter, name, spec) for name in names}

    def _client(self, adapter: ReleasedClients, name: str, spec: str) -> ClientProgram:
        """Install a released client, once. One that cannot be had blocks only the runs that need it."""
        if (name, spec) not in self._clients:
            try:
                client = adapter.released_client(name, self.targets[spec], self.how, self.install)
            except (Blocked, InputError) as error:
                client = ClientProgram(label=name, missing=str(error))
            self._clients[name, spec] = client
        return self._clients[name, spec]

    def api_baseline(self, schedule: Schedule, target: Target) -> ApiBaseline | None:
        """Return the API to compare with. Unless one is named, a release is not held to a later one."""
        default = self._adapter.default_target
        if not (schedule.has(CompareApi) and isinstance(self._adapter, Surface)):
            return None
        usual = min(target.release or default, default, key=Version)
        return self._adapter.api_baseline(self.how.baseline or usual, self.install)
