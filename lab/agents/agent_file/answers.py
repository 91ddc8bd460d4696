"""Reads the answer to an operation, whose form the agent file does not say: JSON, server-sent events or lines."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import jmespath

from lab.history.json_fields import load_json
from peers.sse import fields_of

_KIND_KEYS = ("type", "event", "kind")
_MOST_DEPTH = 30


@dataclass(frozen=True)
class Message:
    """One event or line of an answer, or all of it."""

    value: object  # its JSON, or else its text
    kind: str = ""


def messages_in(body: str) -> list[Message]:
    if (whole := load_json(body)) is not None:
        return [Message(whole)]
    if re.match(r"\s*(data|event|id|retry|):", body):
        events = [fields_of(event) for event in body.split("\n\n")]
        return [_message(each.get("data", ""), each.get("event", "")) for each in events if each]
    return [_message(line) for line in body.split("\n") if line.strip()]


def _message(text: str, event: str = "") -> Message:
    value = load_json(text)
    if isinstance(value, dict):
        return Message(value, " ".join([event, *(str(value[key]) for key in _KIND_KEYS if key in value)]).strip())
    return Message(value if isinstance(value, list | str) else text, event)


def pieces_of(messages: list[Message]) -> list[tuple[int, str, str]]:
    """Return each text, after its message's number and its channel: that message's kind, and the text's place in it."""
    return [
        (number, f"{message.kind[:60]}{place}", text)
        for number, message in enumerate(messages)
        for place, text in _texts(message.value, "", _MOST_DEPTH)
    ]


def _texts(value: object, place: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, dict | list) and depth:
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(each, f"{place}.{key}", depth - 1)


def kept_from(messages: list[Message], keep: Mapping[str, str]) -> dict[str, object]:
    """Return each value from the last message that has it."""
    kept = {}
    for name, path in keep.items():
        for message in messages:
            with contextlib.suppress(jmespath.exceptions.JMESPathError):  # a function of the path got another type
                if (value := jmespath.search(path, message.value)) is not None:
                    kept[name] = value
    return kept


def from_the_worker(body: str) -> tuple[str, str | None]:
    """Return the output of a process or a function, and its error: "" if it succeeded, and None if it never ended."""
    output, error = "", None
    for line in map(load_json, body.split("\n")):
        if isinstance(line, dict):
            output += str(line.get("out", ""))
            error = str(line["error"]) if "error" in line else error
    return output, error
