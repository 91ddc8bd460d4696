"""Installs what runs need, once: targets, released clients and OpenAPI documents."""

from packaging.version import Version

from lab.errors import Blocked, InputError
from lab.schedule.model import Schedule
from lab.schedule.steps import CompareApi, Connect, Standalone
from lab.targets.extras import SDK_ALONE, ApiBaseline, ClientProgram, ReleasedClients, Surface
from lab.targets.protocol import Adapter
from lab.targets.target import Installing, Target


class Supplies:
    def __init__(self, adapter: Adapter, how: Installing) -> None:
        self._adapter, self.how = adapter, how
        self.targets: dict[str, Target] = {}  # by what `--target` says
        self._clients: dict[tuple[str, str], ClientProgram] = {}

    def install(self, spec: str) -> Target:
        if spec not in self.targets:
            target = self._adapter.install(spec, self.how)
            if not isinstance(target, Target):
                raise Blocked(f"the adapter {self._adapter.name!r} must return a Target from `install`")
            self.targets[spec] = target
        return self.targets[spec]

    def adopt(self, target: Target, sdk: ClientProgram) -> None:
        """One that was installed in some other way, with its SDK alone."""
        self.targets[target.label], self._clients[SDK_ALONE, target.label] = target, sdk

    def clients(self, schedule: Schedule, spec: str) -> dict[str, ClientProgram]:
        if not isinstance(self._adapter, ReleasedClients):
            return {}
        names = {step.client for step in schedule.all_steps() if isinstance(step, Connect) and step.client}
        if schedule.has(Standalone):
            names.add(SDK_ALONE)
        return {name: self._client(self._adapter, name, spec) for name in names}

    def _client(self, adapter: ReleasedClients, name: str, spec: str) -> ClientProgram:
        """One that cannot be had blocks only the runs that need it."""
        if (name, spec) not in self._clients:
            try:
                client = adapter.released_client(name, self.targets[spec], self.how, self.install)
            except (Blocked, InputError) as error:
                client = ClientProgram(label=name, missing=str(error))
            self._clients[name, spec] = client
        return self._clients[name, spec]

    def api_baseline(self, schedule: Schedule, target: Target) -> ApiBaseline | None:
        """Unless one is named, a release is not held to a later one."""
        default = self._adapter.default_target
        if not (schedule.has(CompareApi) and isinstance(self._adapter, Surface)):
            return None
        usual = min(target.release or default, default, key=Version)
        return self._adapter.api_baseline(self.how.baseline or usual, self.install)
