"""What of a schedule `serve` can honour. It runs no agent, so it refuses whatever would set one up or act on it."""

from collections.abc import Iterator

from lab.errors import InputError
from lab.schedule.document import Items, Pairs, parse_document
from lab.schedule.model import Schedule

_OF_A_SCHEDULE = ("format", "about", "exercises", "conversations", "when")
_OF_A_CONVERSATION = ("replies", "secrets", "strict", "dialect")
_OF_A_WHEN = ("at", "hold", "optional")


def check_servable(text: str, schedule: Schedule, origin: str) -> None:
    top = parse_document(text)
    if refused := sorted(_refused(top, schedule)) if isinstance(top, Pairs) else []:
        listed = ", ".join(f"{what} (line {line})" for line, what in refused)
        raise InputError(
            f"{origin}:{refused[0][0]}: `serve` plays one conversation's replies, and cannot honour {listed}. "
            "Take that out, or play the file with `faultlab run`"
        )


def _refused(top: Pairs, schedule: Schedule) -> Iterator[tuple[int, str]]:
    yield from _other_keys(top, _OF_A_SCHEDULE)
    if isinstance(conversations := top.values.get("conversations"), Pairs):
        for number, (name, node) in enumerate(conversations.values.items()):
            line = conversations.key_lines[name]
            if number:
                yield line, f"the conversation {name!r}"
                continue
            yield from _other_keys(node, _OF_A_CONVERSATION)
            ways = {use.via for use in schedule.conversations[name].uses}
            yield from ((line, f"`via: {way}`") for way in ("file", "mcp") if way in ways)
    if isinstance(entries := top.values.get("when"), Items):
        for when, node in zip(schedule.when, entries.items, strict=True):
            yield from _other_keys(node, _OF_A_WHEN)
            if not when.at.startswith(("provider/", "effect/")):
                yield node.line, f"the point {when.at.removesuffix('#1')}"


def _other_keys(node: object, honoured: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    if isinstance(node, Pairs):
        for key, value in node.values.items():
            if key not in honoured and not (key == "steps" and isinstance(value, Items) and not value.items):
                yield node.key_lines[key], f"`{key}`"


def named_dialect(text: str, schedule: Schedule) -> str | None:
    """Return the dialect that the file names, if any. The parsed conversation has one either way."""
    [(name, spec)], node = schedule.conversations.items(), parse_document(text)
    for key in ("conversations", name, "dialect"):
        if not isinstance(node, Pairs) or key not in node.values:
            return None
        node = node.values[key]
    return spec.dialect
