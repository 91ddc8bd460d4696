"""`list` and `schema`."""

from argparse import Namespace

from rich.table import Table

from lab.agents.agent_file import grammar as agent_file
from lab.agents.features import declared, playable
from lab.agents.optional.controls import Controls
from lab.agents.planting import controls
from lab.agents.registry import adapter
from lab.cli.output import print_bare_json, print_json
from lab.report.terminal import console, text
from lab.schedule.catalog import select
from lab.schedule.grammar import json_schema
from lab.verdicts.contracts import contracts
from lab.verdicts.exceptions import known_defects
from lab.verdicts.guarantees import GUARANTEES


def list_all(arguments: Namespace) -> int:
    scenarios, skipped = playable(select([], contracts()), adapter())
    defects, planted = known_defects(adapter().data), controls() if isinstance(adapter(), Controls) else {}
    if arguments.json:
        listed = [
            {"name": each.name, "about": each.schedule.about, "exercises": each.schedule.exercises}
            for each in scenarios
        ]
        print_json(
            scenarios=listed,
            contracts=list(contracts().values()),
            guarantees=[{"id": name, "title": each.title} for name, each in GUARANTEES.items()],
            exceptions=defects,
            adapter=adapter().name,
            features=declared(adapter()).features,
            skipped=skipped,
        )
        return 0
    sections = {
        "Scenario": [(each.name, each.schedule.about) for each in scenarios],
        "Guarantee": [(name, each.title) for name, each in GUARANTEES.items()],
        "Contract": [(each.id, each.requirement) for each in contracts().values()],
        "Control": [
            (name, f"makes {each.scenario} fail {owner.id} with {each.code}") for name, (owner, each) in planted.items()
        ],
        "Known defect": [(each.id, f"{each.reason} ({each.scenario})") for each in defects],
    }
    out = console()
    for title, rows in sections.items():
        table = Table(box=None, pad_edge=False)
        table.add_column(title, no_wrap=True, style="cyan")
        table.add_column("")
        for row in rows:
            table.add_row(*map(text, row))
        out.print(table, "", soft_wrap=False)
    return 0


def schema(arguments: Namespace) -> int:
    print_bare_json(agent_file.json_schema() if arguments.of == "agent" else json_schema())
    return 0
