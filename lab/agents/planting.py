"""The controls of the adapter in force: those that contracts list for it, and those in its own `controls.yaml`."""

from collections.abc import Iterator

from msgspec import structs

from lab.agents.optional.controls import Controls
from lab.agents.protocol import Agent
from lab.agents.registry import adapter
from lab.errors import InputError, unknown
from lab.verdicts.contracts import Contract, Control, contracts, read_data, yaml_file


def controls() -> dict[str, tuple[Contract, Control]]:
    agent = adapter()
    listed = [(owner, each) for owner in contracts().values() for each in owner.controls if agent.name in each.adapters]
    return {control.name: (owner, control) for owner, control in (*listed, *_its_own(agent))}


def _its_own(agent: Agent) -> Iterator[tuple[Contract, Control]]:
    file, seen = yaml_file(agent.data, "controls"), set()
    planted = [*agent.patches, *agent.tampers] if isinstance(agent, Controls) else []
    for name, listed in read_data(file, dict[str, list[Control]]).items() if file.exists() else ():
        if name not in contracts():
            raise InputError(f"{file}: {unknown('contract', name, contracts())}")
        for control in listed:
            if control.code not in contracts()[name].codes:
                raise InputError(f"{file}: {unknown(f'code of {name}', control.code, contracts()[name].codes)}")
            if control.name not in planted:
                raise InputError(f"{file}: {unknown('patch or tamper of the adapter', control.name, planted)}")
            if control.name in seen:
                raise InputError(f"{file}: the control {control.name!r} is there twice")
            seen.add(control.name)
            beside = agent.data / control.scenario
            yield contracts()[name], structs.replace(control, scenario=str(beside)) if beside.is_file() else control
