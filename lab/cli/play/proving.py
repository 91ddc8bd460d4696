"""`controls` and `track-record`."""

from argparse import Namespace
from collections.abc import Sequence

from lab import plugins
from lab.agents import planting
from lab.agents.optional.controls import Controls
from lab.agents.registry import adapter, require
from lab.cli.options import check_names, target_of
from lab.cli.output import print_json
from lab.cli.play.playing import options_of, play
from lab.errors import InputError
from lab.report.proofs import print_proofs
from lab.report.terminal import console
from lab.runner.batch import Options, Runner, Wanted
from lab.schedule.catalog import select
from lab.verdicts.contracts import contracts
from lab.verdicts.following import Followed
from lab.verdicts.proofs import Proofs, conclude, past_bugs, prove_control, prove_past_bug


def controls(arguments: Namespace) -> int:
    """Play each control on the adapter in force. Where no agent was chosen, on the first that the control names."""
    names, in_force = arguments.names, plugins.in_force()
    declared = [(contract.id, each) for contract in contracts().values() for each in contract.controls]
    check_names(
        "control or contract", names, {*(each.name for _, each in declared), *planting.controls(), *contracts()}
    )
    if in_force.adapter != plugins.DEFAULT_ADAPTER or arguments.target is not None:
        return _print(prove_controls(names, target_of(arguments), options_of(arguments)), arguments, "Control")
    by_adapter: dict[str, list[str]] = {}
    for contract, control in declared:
        if not names or {contract, control.name} & set(names):
            by_adapter.setdefault(control.adapters[0], []).append(control.name)
    parts = []
    for name, own in by_adapter.items():
        with plugins.using(plugins.Plugins(name, in_force.contracts)):
            parts.append(prove_controls(own, target_of(arguments), options_of(arguments)))
        if any(reason.startswith("interrupted") for reason in parts[-1].blocked):
            break
    proofs, runs = [each for part in parts for each in part.proofs], [run for part in parts for run in part.runs]
    return _print(conclude(proofs, runs, [each for part in parts for each in part.blocked]), arguments, "Control")


def prove_controls(names: Sequence[str], target: str, options: Options) -> Proofs:
    """Play each scenario with and without its control, which proves nothing if it fails that way by itself."""
    require(Controls, "controls")
    declared = planting.controls()
    if not declared:
        raise InputError(f"the adapter {adapter().name!r} has no control; list some in {adapter().data}/controls.yaml")
    for name in names:
        if not any(name in (contract.id, control.name) for contract, control in declared.values()):
            raise InputError(f"the adapter {adapter().name!r} has no control for {name!r}; see `faultlab list`")
    chosen = [(owner, each) for owner, each in declared.values() if not names or {owner.id, each.name} & set(names)]
    batch = _play([(c.scenario, target, name) for _, c in chosen for name in (c.name, None)], options)
    results = {(run.scenario, run.control): run for run in batch.results}
    proofs = [
        prove_control(
            control.name,
            Followed(contract.id, control.code),
            control.scenario,
            target,
            results.get((control.scenario, control.name)),
            results.get((control.scenario, None)),
        )
        for contract, control in chosen
    ]
    return conclude(proofs, batch.results, batch.blocked)


def track_record(arguments: Namespace) -> int:
    names, contract = [name.upper() for name in arguments.names], arguments.contract
    recorded = past_bugs(adapter().data)
    check_names("past bug", names, recorded)
    check_names("contract", [contract] if contract else [], contracts())
    bugs = [bug for bug in recorded.values() if (bug.id in names if names else contract in (None, bug.contract))]
    followed = {}
    for bug in bugs:
        code = arguments.code or (bug.code if contract in (None, bug.contract) else None)
        followed[bug.id] = chosen = Followed(contract or bug.contract, code)
        check_names(f"code of {chosen.contract}", [code] if code else [], contracts()[chosen.contract].codes)
    arguments.stock = True  # with a run or two on each release, a fork server would save nothing
    batch = _play(
        [(bug.scenario, release, None) for bug in bugs for release in (bug.bad, bug.good)], options_of(arguments)
    )
    results = {(run.scenario, run.target): run for run in batch.results}
    proofs = [
        prove_past_bug(
            bug, followed[bug.id], results.get((bug.scenario, bug.bad)), results.get((bug.scenario, bug.good))
        )
        for bug in bugs
    ]
    return _print(conclude(proofs, batch.results, batch.blocked), arguments, "Bug")


def _play(runs: Sequence[tuple[str, str, str | None]], options: Options) -> Runner:
    wanted = [
        Wanted(scenario=select([name], contracts())[0], target=target, control=control)
        for name, target, control in dict.fromkeys(runs)
    ]
    return play(wanted, options)


def _print(outcome: Proofs, arguments: Namespace, title: str) -> int:
    if arguments.json:
        print_json(outcome)
    else:
        print_proofs(console(), outcome, title)
    return outcome.exit_code
