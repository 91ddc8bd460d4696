"""JUnit XML: a suite for each run and a case for each contract. A known failure is skipped; blocked is an error."""

from collections.abc import Sequence
from xml.etree import ElementTree

from lab.report.terminal import reproduce_command
from lab.report.text import inert
from lab.verdicts.outcome import Outcome


def junit_xml(outcome: Outcome, *, strict: bool) -> bytes:
    root = ElementTree.Element("testsuites", name="faultlab")
    if outcome.blocked:
        _case(
            ElementTree.SubElement(root, "testsuite", name="faultlab"),
            "faultlab",
            "setup",
            "error",
            outcome.blocked,
        )
    for skipped in outcome.skipped:
        suite = ElementTree.SubElement(root, "testsuite", name=inert(skipped.scenario))
        _case(suite, skipped.scenario, "run", "skipped", [skipped.reason])
    for run in outcome.runs:
        suite = ElementTree.SubElement(root, "testsuite", name=inert(run.scenario), id=run.id, time=str(run.seconds))
        if run.blocked:
            _case(suite, run.scenario, "run", "error", run.blocked)
        for contract in run.contracts:
            required = [
                f"{each.code}: {each.message}" + (f" (known as {each.exception})" if each.known else "")
                for each in sorted(contract.violations, key=lambda each: each.known)
                if not each.advisory
            ]
            if required:
                kind = "skipped" if contract.known and not strict else "failure"
                _case(suite, run.scenario, contract.id, kind, [*required, reproduce_command(run)])
            else:
                _case(suite, run.scenario, contract.id, "error" if contract.blocked else None, contract.blocked)
        if notes := [*(f"fixed: {each}" for each in run.fixed), *(f"unjudged: {each}" for each in run.unjudged)]:
            ElementTree.SubElement(suite, "system-out").text = inert("\n".join(notes))
    if outcome.differences:
        suite = ElementTree.SubElement(root, "testsuite", name="differences")
    for each in outcome.differences:
        sides = [f"{change.before or 'nothing'} -> {change.after or 'nothing'}" for change in each.changes]
        _case(suite, "differences", inert(each.title), "skipped" if each.known and not strict else "failure", sides)
    for holder in (root, *root):
        for name, tag in (
            ("tests", "testcase"),
            ("failures", "failure"),
            ("errors", "error"),
            ("skipped", "skipped"),
        ):
            holder.set(name, str(len(list(holder.iter(tag)))))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _case(suite: ElementTree.Element, scenario: str, name: str, kind: str | None, lines: Sequence[str]) -> None:
    case = ElementTree.SubElement(suite, "testcase", classname=inert(scenario), name=name)
    if kind:
        ElementTree.SubElement(case, kind, message=inert(lines[0])).text = inert("\n".join(lines))
