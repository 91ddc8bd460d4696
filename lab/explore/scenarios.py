"""Between drafts, the scenarios that can be played, and their histories."""

from lab.history.history import History
from lab.schedule.catalog import Scenario
from lab.schedule.drafts import Draft, as_text, from_text
from lab.schedule.model import Schedule
from lab.schedule.parse import parse_schedule
from lab.verdicts.contracts import contracts


def scenario_of(name: str, draft: Draft) -> Scenario:
    """Parse a draft into a scenario. Raise InputError if it is no valid schedule."""
    text = as_text(draft)
    return Scenario(name, text, parse_schedule(text, origin=name, contracts=contracts()))


def beginnings(history: History, schedule: Schedule) -> list[int]:
    """Return the record at which each of a schedule's main steps began, for as many as did."""
    found: list[int] = []
    for began in history.steps:
        if len(found) < len(schedule.steps):
            step = schedule.steps[len(found)]
            if (began.lane, began.line, began.text) == (step.background or "steps", step.line, step.source):
                found.append(began.seq)
    return found


def in_dialect(scenario: Scenario, dialect: str) -> Scenario:
    draft = from_text(scenario.text)
    for conversation in draft["conversations"].values():
        conversation["dialect"] = dialect
    return scenario_of(f"{scenario.name} in {dialect}", draft)


def fix_points(draft: Draft, history: History) -> None:
    """Rename each counted point after what it belonged to in a run of the draft, so that it cannot move."""
    moments = {point.name: point.moment for point in history.points if point.moment}
    for when in draft.get("when", ()):
        when["at"] = moments.get(when["at"].removesuffix("#1"), when["at"])
